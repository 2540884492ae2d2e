! Regions in a row fuse, through calls and a swap of pointers; the host waits for what it reads.
! RUN: mkdir -p %t.modules && %heddlefc -J %t.modules %s -o %t
! RUN: %host %t
! RUN: %eager %t
! RUN: %gpu %t
! RUN: %emulated HEDDLE_LOG=launch %t 2>&1 | FileCheck %s
! CHECK-NOT: launch {{.*}} halve
! RUN: %heddlefc -J %t.modules --heddle-emit-ir %s | grep -c '^unit open' | grep -x 1
module steps
contains
  subroutine add_one(to, from)
    real :: to(:,:), from(:,:)
    !$acc parallel loop collapse(2) present(to, from)
    do j = 1, size(to, 2)
      do i = 1, size(to, 1)
        to(i, j) = 2*from(i, j) + 2
      end do
    end do
  end subroutine

  subroutine halve(x, n, m)
    real :: x(n, m)
    !$acc data present(x)
    !$acc kernels
    x = x / 2
    !$acc end kernels
    !$acc end data
  end subroutine

  subroutine copy_layers(x, n, m)
    real :: x(n, m)
    !$acc parallel loop present(x)
    do i = 1, n
      x(i, m) = 2
    end do
    do layer = 1, 3
      !$acc parallel loop present(x)
      do i = 1, n
        x(i, layer) = x(i, layer) + layer
      end do
    end do
  end subroutine
end module

program units
  use steps
  real, pointer :: old(:,:), new(:,:), spare(:,:)
  integer :: step, top, total
  n = 40; m = 24
  allocate(old(n, m), new(n, m), source=0.)
  !$acc enter data copyin(old, new)
  do step = 1, 7
    call add_one(new, old)
    !$acc parallel loop collapse(2)
    do j = 1, m
      do i = 1, n
        new(i, j) = new(i, j) / 2
      end do
    end do
    spare => old; old => new; new => spare
  end do
  total = 0
  do step = 1, 3
    top = 0
    !$acc kernels
    top = nint(maxval(old))
    !$acc end kernels
    total = total + top
    !$acc kernels
    old = old + top
    !$acc end kernels
  end do
  !$acc exit data copyout(old) delete(new)
  if (total /= 49 .or. any(old /= 56)) stop 1
  call in_a_row(n, m)
  call in_layers(n, m)
contains
  subroutine in_layers(n, m)
    real :: a(n, m)
    a = 1
    !$acc data copy(a)
    call copy_layers(a, n, m)
    call copy_layers(a, n, m)
    !$acc end data
    if (sum(a) /= n * (m + 13)) stop 3
  end subroutine

  subroutine in_a_row(n, m)
    real :: a(n, m), b(n, m)
    a = 3
    !$acc data copyin(a) copyout(b)
    call add_one(b, a)
    call halve(b, n, m)
    !$acc end data
    if (any(b /= 4)) stop 2
  end subroutine
end program
