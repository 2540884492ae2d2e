! `!$heddle` lines steer as the pragmas do, and `explain` takes Fortran's names.
! RUN: %heddle explain --details %s --set n=4096 | FileCheck %s
! RUN: %heddlefc -acc -gpu=cc90 -Minfo=accel -fast -r8 %s -o %t
! RUN: %gpu %t
! CHECK: schedule {{.*}}twice:1 block(64) coarsen(4)
! CHECK-NEXT: launch 16 x 1 x 1
subroutine twice(a, n)
  real :: a(n)
  !$heddle block(64) coarsen(4)
  !$acc parallel loop
  do i = 1, n
    a(i) = _OPENACC / _OPENACC * 2 * a(i)
  end do
end subroutine

real :: a(300) = 1
call twice(a, 300)
if (any(a /= 2) .or. kind(a) /= 8) stop 1
end
