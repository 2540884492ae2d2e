! A flat index from 1 is planned as a nest.
! RUN: %heddlefc -O2 "%s" -o "%t"
! RUN: %host "%t"
! RUN: %watched HEDDLE_LOG=plan "%t" 2>&1 | FileCheck "%s"
! CHECK: planned as a nest of 3 loops
! CHECK: heddle: plan {{.*}} block({{[0-9]+}}, {{[0-9]+}}
program flat_indices
  implicit none
  integer :: a(70, 40, 30), i, j, k
  call number(a, 70, 40, 30)
  if (any(a /= reshape([(((i + 100 * j + 10000 * k, i = 1, 70), j = 1, 40), k = 1, 30)], &
                       shape(a)))) error stop "wrong"
contains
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
