/* `fuse` may mean a region of another file. It warns only where a launch finds none. */
// RUN: %heddlecc -O2 %s %S/Inputs/first.c %S/Inputs/second.c -o %t
// RUN: %emulated %t 2>&1 | FileCheck %s --implicit-check-not=warning
#include "../../check.h"
#include "Inputs/steps.h"

#include <openacc.h>

enum { N = 100 };
static double a[N];

static void twice(double *values) {
#pragma heddle fuse
#pragma acc parallel loop present(values[0:N]) async(1)
    for (int i = 0; i < N; i++)
        values[i] *= 2;
}

int main(void) {
    enter(N, a);
    shift(1, N, a, 1);
    twice(a);
    acc_wait_all();

    // CHECK: alone
    // CHECK-NEXT: warning: 'fuse' is dropped: at this launch, no region is held
    fputs("alone\n", stderr);
    twice(a);
    acc_wait_all();
    acc_update_self(a, sizeof a);
    CHECK(a[0], 16);
    return 0;
}
