! A routine's `atomic` is atomic among the host's threads too.
! RUN: %heddlefc -O2 -mp %s -o %t && %host OMP_NUM_THREADS=2 %t
program host_atomic
    implicit none
    integer :: total, last, k
    total = 0
    last = 0
    !$omp parallel do reduction(max:last)
    do k = 1, 2000000
        last = max(last, counted(total))
    end do
    if (total /= 4000000 .or. last /= 4000000) error stop 1
contains
    integer function counted(total)
        !$acc routine seq
        integer, volatile :: total
        !$acc atomic update
        total = total + 1
        !$acc atomic capture
        total = total + 1
        counted = total
        !$acc end atomic
    end function
end program
