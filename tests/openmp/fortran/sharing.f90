! REQUIRES: flang
! Which scalars are mapped, last values, team numbers, C pointers, and one table for all three models.
! RUN: rm -rf %t && mkdir %t && cd %t && %heddlefc -mp=gpu -stdpar -gpu=nomanaged %s -o program
! RUN: %host ./program && %emulated ./program
! RUN: sed 's/^!BAD //' %s > bad.f90 && not %heddlefc -mp=gpu -c bad.f90 2>&1 | FileCheck %s
subroutine scalars
  integer, target :: aimed_at
  integer :: plain, lost, total, seen
  aimed_at = 1; plain = 1; lost = 5; total = 5
  !$omp target map(from: seen)
  aimed_at = 2; plain = 2; seen = plain
  !$omp end target
  !$omp target defaultmap(firstprivate: scalar) map(from: seen)
  aimed_at = 3; seen = aimed_at
  !$omp end target
  if (aimed_at /= 2 .or. plain /= 1) error stop 1
  !$omp target map(total)
  !$omp teams num_teams(3) reduction(+: lost, total)
  lost = lost + 1; total = total + lost
  !$omp end teams
  !$omp end target
  !$omp target teams num_teams(2) reduction(+: total)
  total = total + 10
  !$omp end target teams
  if (lost /= 5 .or. total /= 28) error stop 2
end subroutine

subroutine copies
  integer :: i, j, x, a(9), b(9)
  x = 1
  !$omp target teams distribute parallel do collapse(2) firstprivate(x) lastprivate(x, i, j)
  do i = 1, 9, 3
    do j = 4, 1, -1
      if (i == 7 .and. j == 1) x = x + 4
    end do
  end do
  if (x /= 5 .or. i /= 10 .or. j /= 0) error stop 3
  !$omp target simd simdlen(4) map(i)
  do i = 1, 5
    a(i) = 0
  end do
  if (i /= 6) error stop 4
  !$omp target
  a = 2
  !$omp parallel do num_threads(1) firstprivate(a)
  do i = 1, 9
    a(1) = a(1) + 1
    b(i) = a(1)
  end do
  !$omp end target
  if (any(a /= 2) .or. b(9) /= 11) error stop 5
end subroutine

subroutine numbers
  use omp_lib
  integer :: i, owner(99)
  !$omp target teams distribute parallel do num_teams(4) dist_schedule(static, 3)
  do i = 1, 99
    owner(i) = OMP_GET_TEAM_NUM() + 10 * omp_get_num_teams()
  end do
  if (any(owner /= [(40 + mod((i - 1) / 3, 4), i = 1, 99)])) error stop 6
end subroutine

subroutine addresses(devices)
  use omp_lib
  use iso_c_binding
  type(c_ptr) :: memory
  integer :: devices, seen
  if (devices /= omp_get_num_devices()) error stop 7
  memory = omp_target_alloc(40_c_size_t, omp_get_default_device())
  !$omp target is_device_ptr(memory) map(from: seen)
  block
    integer, pointer :: values(:)
    call c_f_pointer(memory, values, [10])
    values(3) = 4
    seen = values(3)
  end block
  !$omp end target
  if (seen /= 4) error stop 8
  ! CHECK: bad.f90:[[#@LINE+1]]:{{.*}} error: a c_ptr is supported here only
!BAD !$omp target data use_device_addr(memory)
!BAD !$omp end target data
  call omp_target_free(memory, omp_get_default_device())
end subroutine

program sharing
  integer, external :: omp_get_num_devices
  integer :: a(50), i
  call scalars
  call copies
  call numbers
  call addresses(omp_get_num_devices())
  !$omp target enter data map(alloc: a)
  do concurrent (i = 1:50)
    a(i) = i
  end do
  !$acc parallel loop present(a)
  do i = 1, 50
    a(i) = 2 * a(i)
  end do
  !$omp target exit data map(from: a)
  if (a(50) /= 100) error stop 9
end program
