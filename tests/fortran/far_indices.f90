! A loop may span more than its index holds, whichever sign its step turns out to have.
! RUN: %heddlefc -O2 %s -o %t
! RUN: %host %t && %eager %t && %emulated %t && %unoptimized %t
program far_indices
  implicit none
  integer, parameter :: far = 1000000000
  integer(8), parameter :: farther = 3*2_8**61

  call narrow(-far, far, far/2, 5, 3_8*far)
  call narrow(far, -far, -far/2, 5, 3_8*far)
  call narrow(-2*far, far + far/2, far/2, 8, 8_8*far)
  call narrow(2*far, -far, far/2, 0, 0_8)
  call narrow(1, 0, 2, 0, 0_8)
  call wide(-farther, farther - 1, farther/3, 6)
  call wide(farther, 1 - farther, -farther/3, 6)
  call wide(farther, -farther, 1_8, 0)
  call afterwards(-far, far)
  call until_exit(1)
  call until_exit(7)
  call across(3)
contains
  subroutine narrow(first, last, step, expected, distances)
    integer, value :: first, last, step, expected
    integer(8), value :: distances
    integer :: i, trips
    integer(8) :: total
    trips = 0; total = 0
    !$acc parallel loop reduction(+:trips, total)
    do i = first, last, step
      trips = trips + 1
      total = total + abs(i)
    end do
    if (trips /= expected .or. total /= distances) stop 1
  end subroutine

  subroutine wide(first, last, step, expected)
    integer(8), value :: first, last, step
    integer, value :: expected
    integer(8) :: i
    integer :: trips
    trips = 0
    !$acc parallel loop reduction(+:trips)
    do i = first, last, step
      trips = trips + 1
    end do
    if (trips /= expected) stop 2
  end subroutine

  subroutine afterwards(first, last)
    integer, value :: first, last
    integer :: i, j
    !$acc serial copyout(i, j)
    do i = first, last, far/2
    end do
    do j = 2*last, first
    end do
    !$acc end serial
    if (i /= far + far/2 .or. j /= 2*far) stop 3
  end subroutine

  subroutine until_exit(step)
    integer, value :: step
    integer :: i
    integer(8) :: j
    !$acc serial copyout(i, j)
    do i = 0, huge(i), step
      if (i >= 70) exit
    end do
    do j = 0, huge(j), step
      if (j >= 70) exit
    end do
    !$acc end serial
    if (i /= 70 .or. j /= 70) stop 4
  end subroutine

  subroutine across(step)
    integer, value :: step
    integer :: a(100), i
    a = 0
    !$acc kernels
    do i = 100, 1, -step
      a(i) = a(i) + i
    end do
    !$acc end kernels
    if (sum(a) /= 34*101/2) stop 5
  end subroutine
end program
