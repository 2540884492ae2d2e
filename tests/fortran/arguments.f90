! What procedures in device code get: copies, pointers, and storage of another type.
! RUN: mkdir -p %t.modules && %heddlefc -O2 -g -w -J %t.modules %s -o %t
! RUN: %host %t
! RUN: %eager %t
! RUN: %gpu %t
module callees
  type nothing
  end type
  type, extends(nothing) :: point
    real :: x, y
    integer :: k(0:3)
  end type
contains
  real function bumped(p, v)
    type(point), value :: p
    real, value :: v(3)
    p%x = p%x + 1
    v = 2 * v
    bumped = p%x + v(2)
  end function

  subroutine shift(from, to)
    type(point) :: from, to
    to%x = 7
    to%y = from%x
  end subroutine

  subroutine aim(p, a)
    real, pointer :: p(:)
    real, target :: a(:)
    p => a
  end subroutine

  real function total(a, mask)
    real :: a(:)
    logical, optional :: mask(:)
    total = sum(a, mask=mask)
  end function
end module

subroutine fill(k)
  use callees
  !$acc routine seq
  integer :: k(2)
  k(1) = 1065353216
end subroutine

program arguments
  use callees
  external fill
  !$acc routine(fill) seq
  type(point), target :: q(4)
  real, target :: x(4), y(4)
  real, pointer :: p(:)
  integer, pointer :: row(:)
  real :: r(4), v(3, 4), work(2, 4)
  complex :: z(4)

  q = point(1, 2, [1, 2, 3, 4]); v = 3
  !$acc parallel loop
  do i = 1, 4
    r(i) = bumped(q(i), v(:, i))
    call shift((q(i)), q(i))
    z(i) = v(1, i)
  end do
  if (any(r /= 8) .or. any(v /= 3) .or. any(q%y /= 1) .or. any(z /= 3)) stop 1

  x = 1; y = 2; p => x
  !$acc serial
  call aim(p, y)
  r(1) = p(1)
  r(2) = total(y) + total(y, y > 5)
  !$acc end serial
  if (r(1) /= 2 .or. r(2) /= 8) stop 2

  !$acc parallel loop private(row)
  do i = 1, 4
    row => q(i)%k
    work(1, i) = 0
    call fill(work(:, i))
    r(i) = row(1) + work(1, i)
  end do
  if (any(r /= 3)) stop 3
end program
