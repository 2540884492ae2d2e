! Kernels of workloads/kernels, as Fortran has them. fortran_twins.py compares the two.

subroutine triad_f64(n, a, b, out) bind(c)
  integer, value :: n
  real(8) :: a(n), b(n), out(n)
  !$acc parallel loop present(a, b, out)
  do i = 1, n
    out(i) = a(i) + 0.4d0*b(i)
  end do
end subroutine

function dot_f64(n, a, b) result(total) bind(c)
  integer, value :: n
  real(8) :: a(n), b(n), total
  total = 0
  !$acc parallel loop present(a, b) reduction(+:total)
  do i = 1, n
    total = total + a(i)*b(i)
  end do
end function

subroutine jacobi_f64(n, a, out) bind(c)
  integer, value :: n
  real(8) :: a(n,n), out(n,n)
  !$acc parallel loop present(a, out) collapse(2)
  do j = 2, n-1
    do i = 2, n-1
      out(i,j) = 0.25d0*(a(i,j-1) + a(i,j+1) + a(i-1,j) + a(i+1,j))
    end do
  end do
end subroutine

subroutine heat7_f64(n, a, out) bind(c)
  integer, value :: n
  real(8) :: a(n,n,n), out(n,n,n)
  !$acc parallel loop present(a, out) collapse(3)
  do k = 2, n-1
    do j = 2, n-1
      do i = 2, n-1
        out(i,j,k) = 0.4d0*a(i,j,k) + 0.1d0*(a(i,j,k-1) + a(i,j,k+1) + a(i,j-1,k) &
                                           + a(i,j+1,k) + a(i-1,j,k) + a(i+1,j,k))
      end do
    end do
  end do
end subroutine

subroutine gemm_f64(n, a, b, out) bind(c)
  integer, value :: n
  real(8) :: a(n,n), b(n,n), out(n,n), s
  !$acc parallel loop present(a, b, out) collapse(2) private(s)
  do j = 1, n
    do i = 1, n
      s = 0
      do k = 1, n
        s = s + a(k,j)*b(i,k)
      end do
      out(i,j) = s
    end do
  end do
end subroutine

subroutine transpose_f32(n, a, out) bind(c)
  integer, value :: n
  real(4) :: a(n,n), out(n,n)
  !$acc parallel loop present(a, out) collapse(2)
  do j = 1, n
    do i = 1, n
      out(i,j) = a(j,i)
    end do
  end do
end subroutine

subroutine colsum_f64(n, a, x, out) bind(c)
  integer, value :: n
  real(8) :: a(n,n), x(n), out(n), s
  !$acc parallel loop present(a, x, out) private(s)
  do i = 1, n
    s = 0
    do k = 1, n
      s = s + a(i,k)*x(k)
    end do
    out(i) = s
  end do
end subroutine

subroutine nbody_f32(n, m, x, y, z, out) bind(c)
  integer, value :: n, m
  real(4) :: x(n), y(n), z(n), out(n), s
  !$acc parallel loop present(x, y, z, out) private(s)
  do i = 1, n
    s = 0
    do k = 1, m
      s = s + 1/sqrt((x(k) - x(i))**2 + (y(k) - y(i))**2 + (z(k) - z(i))**2 + 0.01)
    end do
    out(i) = s
  end do
end subroutine

subroutine gather_f32(n, a, at, out) bind(c)
  integer, value :: n
  real(4) :: a(0:n-1), out(n)
  integer :: at(n)
  !$acc parallel loop present(a, at, out)
  do i = 1, n
    out(i) = a(at(i))
  end do
end subroutine

subroutine rank1_f64(n, a, u, w, out) bind(c)
  integer, value :: n
  real(8) :: a(n,n), u(n), w(n), out(n,n)
  !$acc parallel loop present(a, u, w, out) collapse(2)
  do j = 1, n
    do i = 1, n
      out(i,j) = a(i,j) + u(j)*w(i)
    end do
  end do
end subroutine
