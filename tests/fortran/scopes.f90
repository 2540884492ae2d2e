! Names of inner scopes hide outer ones inside constructs too.
! RUN: mkdir -p %t.modules && %heddlefc -J %t.modules %s -o %t
! RUN: %host %t
! RUN: %gpu %t
! RUN: sed 's/^ /      /' %s > %t.f && %heddlefc -J %t.modules %t.f -o %t && %emulated %t
 module shapes
  type shape
    real :: t = 0
  end type
  type, extends(shape) :: disk
    real :: radius = 2
  end type
 contains
  real function twice(t)
    twice = 2 * t
  end function
 end module

 program scopes
  use shapes
  class(shape), allocatable :: s
  real :: a(4), b(4, 2), t, e1
  integer :: i
  allocate(disk :: s)
  a = 0; b = 1; t = 5; e1 = 0; i = 7
!$acc data copy(b)
  associate(a => b(:, 2), e1 => a(2))
    a = 3; e1 = 1.e1
!$acc update device(a)
    associate(a => a(2:))
      if (size(a).ne.3) stop 1
    end associate
  end associate
  inner: block
    real t(2) ! t, a
    integer, save :: i = 1, k(2) = [1, 2]
    t = [(twice(t=real(i)), i = 1, 2)]
    select type (s)
    type is (disk)
      s%t = s%radius + t(2) + len('t;')
    end select
  end block inner
!$acc parallel loop
  do j = 1, 4
    block
      integer :: t
      t = 2.5
      b(j, 1) = t
    end block
  end do
!$acc end data
  if (any(a /= [0, 10, 0, 0]) .or. t /= 5 .or. i /= 7) stop 2
  if (any(b(:, 1) /= 2) .or. any(b(:, 2) /= 3)) stop 3
  if (s%t /= 8 .or. e1 /= 0) stop 4
 end program
