! A constant step may lead from the last trip past the largest integer.
! RUN: %heddlefc -O2 %s -o %t
! RUN: %host %t
! RUN: %gpu %t
program long_steps
  integer :: top, trips
  top = huge(top) - command_argument_count()
  trips = 0
  !$acc serial copy(trips)
  do i = 0, top, 500000000
    trips = trips + 1
  end do
  !$acc end serial
  !$acc parallel loop reduction(+:trips)
  do i = top, -top, -500000000
    trips = trips + 10
  end do
  if (trips /= 95) error stop
end program
