! The indices of a collapsed `simd` have their last values after it.
! RUN: %heddlefc -mp=gpu %s -o %t
! RUN: %host %t
! RUN: %gpu %t
integer :: a(7, 5), last(2, 0:5)
!$omp target teams distribute private(i, j, a) map(from: last)
do n = 0, 5
  i = 0
  !$omp simd collapse(2)
  do j = 1, n
    do i = 7, 1, -2
      a(i, j) = i
    end do
  end do
  last(:, n) = [i, j]
end do
if (any(last(1, 1:) /= -1) .or. any(last(2, :) /= [1, 2, 3, 4, 5, 6])) stop 1
end
