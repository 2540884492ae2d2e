#define TWICE 2
      subroutine count_up(n, total)
      integer n, total, i, j
#if _OPENMP < 201511
c$omp target
#endif
c$omp target teams distribute
c$omp+ parallel do collapse(TWICE) map(total)
      do 10 i = 1, n
      do 10 j = 1, TWICE
c$omp atomic
      total = total + 1
   10 continue
      end
