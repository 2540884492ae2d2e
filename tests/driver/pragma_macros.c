// RUN: %heddlecc --heddle-emit-ir %s | FileCheck %s
// RUN: env HEDDLE_HOST_CC=clang %heddlecc --heddle-emit-ir %s | FileCheck %s
// RUN: %heddlecc --heddle-emit-ir %S/Inputs/main.c | FileCheck %s --check-prefix=EMPTY
// CHECK: coarsen(2, 3)
// CHECK: coarsen(4)
// EMPTY: main.c
// EMPTY-NOT: region
/* Macros in a pragma have the values that they have at that pragma. */
#define FACTOR 2
#define PAIR(first) first, 3
#define STEPS 4

void fill(int n, float (*a)[64]) {
#pragma heddle coarsen(PAIR(FACTOR))
#pragma acc parallel loop collapse(FACTOR) copyout(a[0 : n])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < 64; j++)
            a[i][j] = 0;
#undef FACTOR
#define FACTOR 4
#pragma heddle coarsen(FACTOR)
#pragma acc parallel loop copy(a[0 : n])
    for (int i = 0; i < n; i++) {
#pragma unroll STEPS
        for (int j = 0; j < 64; j++)
            a[i][j] += 1;
    }
}
