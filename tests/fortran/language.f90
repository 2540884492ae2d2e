! Each routine runs on the host and in a region, and both must give the same.
! RUN: mkdir -p %t.modules && %heddlefc -J %t.modules %s -o %t
! RUN: %host %t | FileCheck %s
! RUN: %gpu %t | FileCheck %s
! CHECK: on the device 7
! CHECK-NEXT: done
module features
  type point
    real(8) :: x(3)
    integer :: tag
  end type
  integer, parameter :: primes(5) = [2, 3, 5, 7, 11]
contains
  real(8) function arrays(n) result(r)
    !$acc routine seq
    real(8) :: a(3, 3), b(3, 3), v(n + 2)
    a = reshape([(i * n - i * i, i = 1, 9)], [3, 3])
    b = matmul(a, transpose(a))
    v = [(i, i = 1, n + 2)]
    v = cshift(v, n) + eoshift(v, -1)
    forall (i = 1:3) b(i, i) = a(i, 1)
    r = sum(b, mask=b > 0) + dot_product(a(:, 1), b(2, :)) + sum(maxval(a, dim=2)) + v(2)
    r = r + sum(maxloc(a)) + minloc(v, 1) + product(v(:2)) + sum(v([1, 3]))
    if (any(a > 20) .neqv. all(v > 1)) r = -r
  end function

  real(8) function numbers(n) result(r)
    !$acc routine seq
    complex(8) :: z
    z = cmplx(n, 2, 8)**2 / conjg(cmplx(1, n, 8))
    r = abs(z) + z%im + 1.5d0**n + n**3 + atan2(1d0, 1d0 * n) + floor(-n / 3d0) + nint(n / 2d0)
    r = r + ishft(n, 2) + ieor(n, 5) + popcnt(n) + modulo(-n, 3) + primes(mod(n, 5) + 1)
    r = r + erf(n / 9d0) + log10(1d0 * n) + merge(1, 2, btest(n, 1)) + ceiling(sqrt(1d0 * n))
  end function

  real(8) function jumps(n, extra) result(r)
    !$acc routine seq
    integer, optional :: extra
    character(4) :: word
    r = 0; k = n
    do while (k /= 1)
      k = merge(k / 2, 3 * k + 1, mod(k, 2) == 0)
      r = r + 1
    end do
    outer: do i = 1, 5
      do j = 1, 5
        if (i * j > n) exit outer
        if (j > i) cycle outer
      end do
    end do outer
10  r = r + 10 * i + j
    if (r < 60) goto 10
    word = 'ab'
    if (n > 3) word(2:3) = 'cd'
    if (word == 'acd') r = r + ichar(word(3:3))
    if (present(extra)) r = r + extra
  end function

  type(point) function moved(p, by)
    !$acc routine seq
    type(point), intent(in) :: p
    real(8), intent(in) :: by(:)
    moved = point(p%x + by, p%tag + size(by))
  end function

  real(8) function everything(n)
    !$acc routine seq
    type(point) :: p
    real(8) :: w(6)
    w = [1, 2, 3, 4, 5, 6]
    p = moved(point([1d0, 2d0, 1d0 * n], n), w(::2))
    everything = arrays(n) + numbers(n) + jumps(n) + jumps(n + 1, n) + sum(p%x) * p%tag
  end function
end module

program language
  use features
  real(8) :: got(8), work(4), offset
  common /shared/ offset
  offset = 2
  !$acc parallel loop private(work)
  do n = 1, 8
    work = offset
    call add(work(2:3), n)
    got(n) = sum(work) - 8
  end do
  do n = 1, 8
    if (abs(got(n) - 2 * everything(n) - 2 * offset) > 1d-9) error stop n
  end do
  n = 7
  !$acc serial
  print *, 'on the device', n
  !$acc end serial
  print *, 'done'
contains
  subroutine add(x, k)
    real(8) :: x(2)
    x = x + everything(k) + 2
  end subroutine
end program
