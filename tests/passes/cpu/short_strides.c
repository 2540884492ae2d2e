// Loads a few elements apart are shuffled out of whole vectors, and repeated ones are made once.
// RUN: %build_both && %same_with_variants && %check_log
#include "Inputs/arrays.h"

enum { N = 203 };
static float points[3 * N], lengths[N];
static double pairs[2 * N], out[N];

// CHECK-DAG: short_strides.c:[[@LINE+5]]:{{.*}} loaded and stored once: 4 accesses, not 7
// CHECK-DAG: short_strides.c:[[@LINE+4]]:{{.*}} short strides are loaded by shuffles
static void squares(int n, const float *p) {
#pragma heddle vector(4)
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
        lengths[i] =
            p[3L * i] * p[3L * i] + p[3 * i + 1] * p[3 * i + 1] + p[3 * i + 2] * p[3 * i + 2];
    SHOW(lengths);
}

// CHECK: short_strides.c:[[@LINE+4]]:{{.*}} short strides are loaded by shuffles
static void backward(int n) {
#pragma heddle vector(4)
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
        out[i] = pairs[2 * (n - i) - 1] - 3 * pairs[n - 1 - i];
    SHOW(out);
}

int main(void) {
    FILL(points, 1);
    FILL(pairs, 2);
    squares(N, points);
    backward(N);
    return 0;
}
