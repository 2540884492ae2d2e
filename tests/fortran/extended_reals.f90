! Constants of kind 10 keep all their bits, also beyond a double's range.
! RUN: %heddlefc -O2 "%s" -o "%t"
! RUN: %host "%t"
program extended_reals
  implicit none
  real(10), parameter :: third = 1.0_10 / 3, large = -1.1e4000_10, small = 7.3e-4000_10
  real(10) :: got(4)
  !$acc serial copyout(got)
  got(1) = third
  got(2) = large
  got(3) = small
  got(4) = huge(third)
  !$acc end serial
  if (any(got /= [third, large, small, huge(third)])) error stop "wrong"
end program
