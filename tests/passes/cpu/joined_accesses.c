// An iteration keeps the order of its own accesses, which a compiler drops under `omp simd` where it
// joins strided ones.
// RUN: %build_both && %same_with_variants
// RUN: %host HEDDLE_DISABLE=all %t | diff %t.expected -
// RUN: %heddle explain %s --emit ir:host | FileCheck %s
#include "Inputs/arrays.h"

enum { N = 203 };
static float pairs[2 * N], others[2 * N], singles[N];

// CHECK-NOT: simd
static void load_after_store(int n, const float *from, float *to) {
#pragma heddle vector(1)
#pragma acc parallel loop
    for (long i = 0; i < n; i++) {
        to[2 * i] = from[2 * i + 1] + 1;
        to[2 * i + 1] = from[2 * i] * 3;
    }
    SHOW(pairs);
}

static void load_between_stores(int n, float *to, const float *from, float *copies) {
#pragma heddle vector(1)
#pragma acc parallel loop
    for (int i = 0; i < 2 * n; i += 2) {
        to[i] = (float)i;
        copies[i] = from[i];
        to[i + 1] = (float)-i;
    }
    SHOW(others);
}

static void within_one_array(int n, float *both, int field) {
#pragma heddle vector(1)
#pragma acc parallel loop
    for (long i = 0; i < n; i++) {
        both[2 * i + field] = both[2 * i] + 1;
        both[2 * i] = both[2 * i + 1] * 2;
    }
    SHOW(pairs);
}

// CHECK: heddle_region3_kernel0
// CHECK: simd
static void nothing_between(int n, float *both, const float *factors) {
#pragma acc parallel loop
    for (long i = 0; i < n; i++) {
        float factor = factors[i];
        both[2 * i] *= factor;
        both[2 * i + 1] -= factor;
    }
    SHOW(pairs);
}

int main(void) {
    FILL(pairs, 1);
    FILL(singles, 2);
    load_after_store(N, pairs, pairs);
    load_between_stores(N, pairs, pairs, others);
    within_one_array(N, pairs, 1);
    nothing_between(N, pairs, singles);
    return 0;
}
