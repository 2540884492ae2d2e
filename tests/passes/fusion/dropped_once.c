// A region with a loop around its kernels is neither cut nor fused, and says so once.
// RUN: %heddlecc %s -o %t
// RUN: %emulated %t 2>&1 | FileCheck %s
// RUN: %heddle explain --details %s 2>&1 | FileCheck %s --implicit-check-not="not fused"
#include "../../check.h"

enum { N = 100, STEPS = 3 };
static int a[N], b[N];

// CHECK: 'fission' is dropped: {{.*}} a loop or a branch of the region stands around
// CHECK-NOT: 'fission' is dropped
int main(void) {
#pragma acc kernels
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < N; i++) {
            a[i] = b[N - 1 - i] + i;
#pragma heddle fission
            a[i] += 1;
        }
        for (int i = 0; i < N; i++)
            b[i] = a[i] - i;
    }
    for (int i = 0; i < N; i++)
        CHECK_AT(i, b[i], STEPS);
    return 0;
}
