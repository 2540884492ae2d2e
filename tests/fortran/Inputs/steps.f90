! One loop a procedure, with each kind of array.
module steps
  implicit none
  real(8), allocatable :: field(:, :)
  !$acc declare create(field)
contains
  subroutine fill(a, n, value)
    integer, intent(in) :: n
    real(8) :: a(n, n), value
    integer :: i, j
    !$acc parallel loop collapse(2) present(a) async(1)
    do j = 1, n
      do i = 1, n
        a(i, j) = value + i
      end do
    end do
  end subroutine

  subroutine scale(a, n, factor)
    integer, intent(in) :: n
    real(8) :: a(:, :), factor
    integer :: i, j
    !$acc data present(a)
    !$acc kernels loop independent collapse(2) async(1)
    do j = 1, n
      do i = 1, n
        a(i, j) = a(i, j) * factor
      end do
    end do
    !$acc end data
  end subroutine

  subroutine accumulate(a, n)
    integer, intent(in) :: n
    real(8) :: a(n, n)
    integer :: i, j
    !$acc parallel loop collapse(2) present(a, field) async(1)
    do j = 1, n
      do i = 1, n
        field(i, j) = field(i, j) + a(i, j)
      end do
    end do
  end subroutine
end module
