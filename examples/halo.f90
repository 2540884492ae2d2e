! Heat spreads over a ring of columns that MPI ranks share. Each rank takes a GPU, and sends the
! columns at its edges through the host.
!
!     OMPI_FC=heddlefc mpif90 -O2 halo.f90 -o halo && mpirun -n 4 ./halo
program halo
  use mpi
  use openacc
  implicit none
  integer, parameter :: rows = 32, columns = 24, steps = 50
  real(8), allocatable :: u(:,:), next(:,:)
  real(8) :: own, total
  integer :: rank, ranks, left, right, first, last, step, j, error

  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)
  call acc_set_device_num(mod(rank, acc_get_num_devices(acc_get_device_type())), acc_get_device_type())
  left = modulo(rank - 1, ranks)
  right = modulo(rank + 1, ranks)
  first = rank*columns/ranks + 1
  last = (rank + 1)*columns/ranks
  allocate(u(0:rows+1, first-1:last+1), next(rows, first:last), source=0d0)
  do j = first, last
    u(1:rows, j) = j
  end do

  !$acc data copyin(u) create(next)
  do step = 1, steps
    !$acc update self(u(:, first), u(:, last))
    call pass(u(:, first), left, u(:, last+1), right)
    call pass(u(:, last), right, u(:, first-1), left)
    !$acc update device(u(:, first-1), u(:, last+1))
    !$acc kernels
    next(:,:) = (u(0:rows-1, first:last) + u(2:rows+1, first:last) &
               + u(1:rows, first-1:last-1) + u(1:rows, first+1:last+1)) / 4
    u(1:rows, first:last) = next
    !$acc end kernels
  end do
  !$acc kernels
  own = sum(next**2)
  !$acc end kernels
  !$acc end data

  call mpi_reduce(own, total, 1, mpi_double_precision, mpi_sum, 0, mpi_comm_world, error)
  if (rank == 0) print '(a, f0.4)', 'sum of squares: ', total
  call mpi_finalize(error)
contains
  subroutine pass(sent, to, received, from)
    real(8), intent(in) :: sent(rows+2)
    real(8), intent(out) :: received(rows+2)
    integer, intent(in) :: to, from
    call mpi_sendrecv(sent, rows+2, mpi_double_precision, to, 0, received, rows+2, &
                      mpi_double_precision, from, 0, mpi_comm_world, mpi_status_ignore, error)
  end subroutine
end program
