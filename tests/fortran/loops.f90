! Loops, reductions and data directives.
! RUN: %heddlefc %s -o %t
! RUN: %host %t
! RUN: %gpu %t
! RUN: %watched %t
program loops
  use openacc
  implicit none
  integer, parameter :: n = 37, m = 21
  real(8), allocatable :: a(:,:)
  real(8) :: b(-2:n), total, row
  integer :: i, j, top, counts(0:3)
  logical :: all_there
  complex(8) :: z

  allocate(a(0:n, m))
  b = 0
  !$acc enter data create(a)
  if (.not. acc_is_present(a)) stop 1
  !$acc parallel loop collapse(2) default(present)
  do j = 1, m
    do i = n, 0, -1
      a(i, j) = i + 100*j
    end do
  end do
  !$acc update self(a(:, 2:3))
  if (a(5, 3) /= 305) stop 2

  total = 0; top = 0; all_there = .true.; z = 0; counts = 0
  !$acc data copy(b(1:m))
  !$acc parallel loop gang private(row) reduction(+:total, z) reduction(max:top) async(1) &
  !$acc& reduction(.and.:all_there)
  do j = 1, m
    row = 0
    !$acc loop vector reduction(+:row) private(i, j)
    do i = 0, n, 2
      row = row + a(i, j)
    end do
    b(j) = row
    total = total + row
    z = z + cmplx(j, -j, 8)
    top = max(top, nint(row))
    all_there = all_there .and. row > 0
    !$acc atomic
    counts(mod(j, 4)) = counts(mod(j, 4)) + 1
  end do
  !$acc wait(1)
  !$acc end data
  !$acc exit data copyout(a)
  if (total /= sum(a(::2, :)) .or. top /= b(m) .or. .not. all_there) stop 3
  if (z /= (231, -231) .or. any(counts /= [5, 6, 5, 5])) stop 4
end program
