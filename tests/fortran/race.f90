! The tools give an element's subscripts, whatever the array's bounds and strides.
! RUN: %heddlefc -w %s -o %t
! RUN: not %heddle verify -- %t 2>&1 | FileCheck %s --check-prefix=FIXED
! RUN: not %heddle verify -- %t 1 2>&1 | FileCheck %s --check-prefix=SIZED
! RUN: not %heddle verify -- %t 1 2 2>&1 | FileCheck %s --check-prefix=STRIDED
! RUN: not %heddle verify -- %t 1 2 3 2>&1 | FileCheck %s --check-prefix=MEMBER
! FIXED: reads p(2)%mass,
! SIZED: reads a(2,1),
! STRIDED: reads a(4,2),
! MEMBER: reads grid%f(-2,7),
type particle
  real :: x = 0, mass = 0
end type
type field
  real, allocatable :: f(:, :)
end type
type(particle) :: p(4)
type(field) :: grid
real :: b(6, 6) = 0
allocate(grid%f(-3:0, 5:9), source=0.)
select case (command_argument_count())
case (0)
  !$acc parallel loop
  do i = 1, 4
    p(2)%mass = p(2)%mass + i
  end do
case (1)
  call sized(b, 5)
case (2)
  call strided(b(::2, 2:))
case (3)
  !$acc parallel loop copy(grid, grid%f)
  do i = 1, 4
    grid%f(-2, 7) = grid%f(-2, 7) + i
  end do
end select
contains
  subroutine sized(a, n)
    real :: a(0:n, -1:*)
    !$acc parallel loop copy(a(:, -1:3))
    do i = 1, 4
      a(2, 1) = a(2, 1) + i
    end do
  end subroutine
  subroutine strided(a)
    real :: a(3:, :)
    !$acc parallel loop
    do i = 1, 4
      a(4, 2) = a(4, 2) + i
    end do
  end subroutine
end
