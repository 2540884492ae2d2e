// ThreadSanitizer sees where a region starts and ends, and so reports only real races.
// REQUIRES: thread-sanitizer
// UNSUPPORTED: sanitizers
// RUN: %heddlecc -O1 -g -fsanitize=thread %s -o %t && %host OMP_NUM_THREADS=3 %t
// RUN: %host OMP_NUM_THREADS=3 TSAN_OPTIONS=exitcode=1 not %t racy 2>&1 | FileCheck %s
// RUN: %heddlecc -O1 -g -fsanitize=thread -mp %s -o %t.omp && %host OMP_NUM_THREADS=3 %t.omp
// CHECK: data race
#include "../check.h"

enum { N = 100000 };
static int a[2 * N];

int main(int argc, char **argv) {
    (void)argv;
    int shift = argc > 1 ? N / 2 : N;
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < 2 * N; i++)
            a[i] = step;
#pragma acc parallel loop
        for (int i = 0; i < N; i++)
            a[i] += a[i + shift];
        CHECK(a[N - 1], 2 * step);
    }
    return 0;
}
