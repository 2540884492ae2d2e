! A flat index from 1 is planned as a nest.
! RUN: %heddlefc -O2 "%s" -o "%t"
! RUN: %host "%t"
! RUN: %watched HEDDLE_LOG=plan "%t" 2>&1 | FileCheck "%s"
! CHECK: planned as a nest of 3 loops
! CHECK: heddle: plan {{.*}} block({{[0-9]+}}, {{[0-9]+}}
! CHECK: planned as a nest of 2 loops
! CHECK: heddle: plan {{.*}} block({{[0-9]+}}, {{[0-9]+}}
program flat_indices
  implicit none
  type extents
    integer :: nx, ny
  end type
  integer :: a(70, 40, 30), i, j, k
  call number(a, 70, 40, 30)
  if (any(a /= reshape([(((i + 100 * j + 10000 * k, i = 1, 70), j = 1, 40), k = 1, 30)], &
                       shape(a)))) error stop "wrong"
  call number_by_components(a(:, :, 1), extents(70, 40))
  if (any(a(:, :, 1) /= reshape([((i - 100 * j, i = 1, 70), j = 1, 40)], [70, 40]))) &
    error stop "wrong by components"
contains
  subroutine number_by_components(a, sizes)
    type(extents) :: sizes
    integer :: a(:, :), n, i, j
    !$acc parallel loop copyout(a)
    do n = 1, sizes%nx * sizes%ny
      i = mod(n - 1, sizes%nx) + 1
      j = (n - 1) / sizes%nx + 1
      a(i, j) = i - 100 * j
    end do
  end subroutine

  subroutine number(a, nx, ny, nz)
    integer :: nx, ny, nz, a(nx, ny, nz), n, i, j, k
    !$acc parallel loop copyout(a)
    do n = 1, nx * ny * nz
      i = mod(n - 1, nx) + 1
      j = mod((n - 1) / nx, ny) + 1
      k = (n - 1) / (nx * ny) + 1
      a(i, j, k) = i + 100 * j + 10000 * k
    end do
  end subroutine
end program
