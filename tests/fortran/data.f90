! `declare`, the routines, `host_data`, and locals that end while they are present.
! RUN: mkdir -p %t.modules && %heddlefc -J %t.modules %s -o %t
! RUN: %host %t
! RUN: %gpu %t
module tables
  real, allocatable :: weights(:)
  integer :: scale = 1
  !$acc declare create(weights, scale)
  type holder
    real, pointer :: p(:)
  end type
contains
  real function weighted(i)
    !$acc routine seq
    weighted = scale * weights(i)
  end function

  subroutine leave_behind(n)
    real :: local(n)
    local = n
    !$acc enter data copyin(local(2:))
    !$acc serial copyout(seen)
    seen = local(n)
    !$acc end serial
    if (seen /= n) stop 1
  end subroutine

  subroutine double_on_device(x)
    real :: x(10)
    !$acc parallel loop deviceptr(x)
    do i = 1, 10
      x(i) = 2 * x(i)
    end do
  end subroutine
end module

program data
  use accel_lib
  use tables
  type(holder) :: h
  real, target :: x(10)
  allocate(weights(-4:5))
  weights = [(i, i = 1, 10)]; scale = 3
  !$acc update device(weights, scale)
  h%p => x
  call acc_create(x)
  call acc_copyin(h)
  call acc_attach(h%p)
  !$acc parallel loop present(h)
  do i = 1, 10
    h%p(i) = weighted(i - 5)
  end do
  !$acc host_data use_device(x)
  call double_on_device(x)
  !$acc end host_data
  call acc_detach(h%p)
  call acc_copyout(x)
  if (any(x /= 6 * weights)) stop 2
  if (acc_get_free_memory() > acc_get_memory()) stop 3
  deallocate(weights)
  do n = 3, 4
    weights = [(i, i = 1, n)]
    !$acc update device(weights)
    weights = abs(weights)
    !$acc serial copyout(seen)
    seen = weighted(n)
    !$acc end serial
    if (seen /= 3 * n) stop 4
  end do
  call leave_behind(20)
  call leave_behind(50)
end program
