! Constants of kind 10 keep all their bits, also beyond a double's range, in and around regions.
! RUN: %heddlefc -O2 "%s" -o "%t"
! RUN: %host "%t"
program extended_reals
  implicit none
  real(10), parameter :: third = 1.0_10 / 3, large = -1.1e4000_10, small = 7.3e-4000_10
  real(10) :: got(4), wanted(4), table(2) = [third, large]
  complex(10) :: pairs(2) = [(third, small), (large, third)]
  character(80) :: text = "0.33333333333333333334 -1.1e4000 7.3e-4000 1.18973149535723176502e4932"
  !$acc serial copyout(got)
  got(1) = third
  got(2) = large
  got(3) = small
  got(4) = huge(third)
  !$acc end serial
  read (text, *) wanted
  if (any(got /= wanted)) error stop "wrong in the region"
  if (third /= wanted(1) .or. any(table /= wanted(1:2))) error stop "wrong on the host"
  if (any(pairs%re /= wanted(1:2)) .or. pairs(1)%im /= wanted(3)) error stop "wrong in pairs"
end program
