! REQUIRES: flang
! OpenMP in Fortran: its rules for data and scalars, tasks, routines, and both source forms.
! RUN: rm -rf %t && mkdir %t && cd %t && %heddlefc -mp=gpu %s %S/Inputs/fixed.F -o program
! RUN: %host ./program && %emulated HEDDLE_LOG=launch ./program 2>&1 | grep 'launch .*fixed.F:7 '
! RUN: %emulated ./program
! RUN: sed 's/^!BAD //' %s > bad.f90 && not %heddlefc -mp=gpu -c bad.f90 2>&1 | FileCheck %s
module shifts
  implicit none
  integer :: offset = 7
  !$omp declare target(offset)
contains
  integer function shifted(x)
    !$omp declare target
    integer, intent(in) :: x
    shifted = x + offset
  end function
end module

program rules
  use omp_lib
  use shifts
  use iso_c_binding
  implicit none
  integer, parameter :: n = 300
  integer, target :: a(n)
  integer, allocatable :: b(:)
  integer :: i, present, base, total, last, after
  logical :: on_host
  type(c_ptr) :: address
  allocate(b(n))
  if (omp_get_num_devices() > 0) offset = -1 ! the device starts from the initial value
  present = 1
  total = 0
  !$omp target data map(to: present) map(alloc: a)
  present = 2
  !$OMP TARGET TEAMS DISTRIBUTE PARALLEL DO nowait &
  !$omp& depend(out: a) device(omp_get_default_device())
  fill: do i = 1, n; a(i) = shifted(i) + present; enddo fill
  !$omp target teams loop map(from: b) reduction(+: total) lastprivate(last) depend(in: a)
  do i = 1, n
    last = a(i)
    b(i) = last
    total = total + 1
  end do
  !$omp end target teams loop
  if (b(n) /= n + 9 .or. last /= n + 9 .or. total /= n) error stop 1
  a = 1
  base = 5
  !$omp target map(always, tofrom: a) map(from: on_host, after)
  !$omp parallel do firstprivate(base)
  do i = 1, n
    a(i) = a(i) + min(base, 1)
    base = i
  end do
  !$omp end parallel do
  !$omp simd safelen(4)
  do i = 5, n
    a(i) = a(i - 4) + 1
  end do
  ! CHECK: bad.f90:[[#@LINE+1]]:{{.*}} error: 'barrier' is not supported inside 'target'
!BAD !$omp barrier
  after = base + i
  on_host = omp_is_initial_device()
  !$omp end target
  if (a(n) /= n / 4 + 1 .or. after /= n + 6) error stop 2
  if (on_host .neqv. omp_get_num_devices() == 0) error stop 3
  address = c_loc(a(2))
  !$omp target data use_device_ptr(address)
  if (.not. c_associated(address, omp_get_mapped_ptr(c_loc(a(2)), omp_get_default_device()))) error stop 7
  !$omp end target data
  if (.not. c_associated(address, c_loc(a(2)))) error stop 8
  !$omp target exit data map(delete: a)
  if (on_host .neqv. omp_target_is_present(c_loc(a), omp_get_default_device()) /= 0) error stop 4
  !$omp end target data
  total = 0
  !$omp parallel num_threads(2) reduction(+: total)
  total = total + omp_get_thread_num() + 1
  !$omp end parallel
  if (total /= 3) error stop 5
  call count_up(n, total)
  if (total /= 3 + 2 * n) error stop 6
end program
