! Launches of another file's procedures fuse, though their arguments change meanwhile.
! RUN: rm -rf "%t.d" && mkdir "%t.d" && cd "%t.d"
! RUN: for level in 0 2; do \
! RUN:   %heddlefc -O$level "%S/Inputs/steps.f90" "%s" -o queue && %host ./queue && \
! RUN:   %watched HEDDLE_LOG=launch ./queue 2>&1 | FileCheck "%s" || exit 1; done
! CHECK-COUNT-5: heddle: launch
! CHECK-NEXT: between
! CHECK-NEXT: heddle: launch
! CHECK-NOT: heddle: launch
program queue
  use steps
  implicit none
  integer, parameter :: n = 40
  real(8) :: a(n, n), value
  integer :: step
  allocate (field(n, n))
  field = 0
  !$acc update device(field)
  !$acc data create(a)
  do step = 1, 4
    value = step
    call fill(a, n, value)
    value = 2
    call scale(a, n, value)
    value = 3
    call scale(a, n, value)
    call accumulate(a, n)
    !$acc wait
  end do
  call fill(a, n, 0d0)
  write (0, *) "between"
  call accumulate(a, n)
  !$acc update self(field)
  !$acc end data
  if (any(field(7, :) /= 6 * (10 + 4 * 7) + 7)) error stop "wrong"
end program
