! Jacobi's method for Poisson's equation on a square, checked against the exact solution.
!
!     heddlefc -O2 poisson.f90 -o poisson && ./poisson
program poisson
  implicit none
  integer, parameter :: n = 32
  real(8), parameter :: pi = acos(-1d0), h = 1d0/(n + 1)
  real(8) :: u(0:n+1, 0:n+1), next(n, n), exact(n, n), error
  integer :: i, j, step

  u = 0
  exact = reshape([((sin(pi*i*h)*sin(pi*j*h), i = 1, n), j = 1, n)], [n, n])

  !$acc data copy(u) copyin(exact) create(next)
  do step = 1, 1500
    !$acc parallel loop collapse(2)
    do j = 1, n
      do i = 1, n
        next(i, j) = (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1) + 2*(pi*h)**2*exact(i, j))/4
      end do
    end do
    !$acc kernels
    u(1:n, 1:n) = next
    !$acc end kernels
  end do
  !$acc end data

  error = maxval(abs(u(1:n, 1:n) - exact))
  print '(a, es8.1)', 'largest error:', error
  if (error > 1d-3) error stop 'that is too large'
end program
