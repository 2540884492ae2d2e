! A lower bound that only shifts the elements is not called a stride.
! RUN: env HEDDLE_NVRTC=none %heddle explain "%s" | FileCheck "%s"
! CHECK: will specialize on
! CHECK-DAG: first_row, an offset
! CHECK-DAG: width, a stride
subroutine clear(a, width, first_row, last_row)
  integer :: width, first_row, last_row, i, j
  real :: a(width, first_row:last_row)
  !$acc parallel loop collapse(2) present(a)
  do j = 1, last_row
    do i = 1, width
      a(i, j) = 0
    end do
  end do
end subroutine
