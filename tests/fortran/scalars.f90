! Scalars that are named in other ways: by `associate`, by their common block, and by `read`.
! RUN: %heddlefc -O2 %s -o %t
! RUN: %host %t
! RUN: %gpu %t
program scalars
  type state
    real :: dt
    real, allocatable :: u(:)
  end type
  type(state) :: s
  real :: w(4, 3)
  integer :: found(4)
  common /shared/ c, d(4)

  allocate(s%u(4)); s%dt = 1
  !$acc enter data copyin(s, s%u)
  associate(dt => s%dt, u => s%u)
    dt = 3
    !$acc parallel loop present(u)
    do i = 1, 4
      u(i) = dt
    end do
    !$acc update self(u)
    if (any(u /= 3)) stop 1
  end associate

  c = 1
  !$acc data copy(/shared/)
  !$acc serial
  c = 5
  !$acc end serial
  !$acc parallel loop
  do i = 1, 4
    d(i) = c
  end do
  !$acc end data
  if (c /= 5 .or. any(d /= 5)) stop 2

  most = huge(most)
  !$acc parallel loop
  do i = 1, 4
    do j = 1, huge(j)
      if (j > i) exit
    end do
    do k = 1, most
      if (k > j) exit
    end do
    found(i) = k
  end do
  if (any(found /= [3, 4, 5, 6])) stop 3

  w = 1; n = 1
  call read_bound(w, n, '4')
contains
  subroutine read_bound(a, n, text)
    real :: a(n, 3), b(8)
    character :: text
    b = 0
    read(text, *) n
    !$acc parallel loop copy(b(1:n))
    do i = 1, n
      b(i) = a(1, 2)
    end do
    if (sum(b) /= 4) stop 4
  end subroutine
end program
