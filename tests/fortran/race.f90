! The tools count a Fortran array's elements from 1.
! RUN: %heddlefc -w %s -o %t
! RUN: not %heddle verify -- %t 2>&1 | FileCheck %s
! CHECK: reads p(element 2)%mass,
type particle
  real :: x = 0, mass = 0
end type
type(particle) :: p(4)
!$acc parallel loop
do i = 1, 4
  p(2)%mass = p(2)%mass + i
end do
end
