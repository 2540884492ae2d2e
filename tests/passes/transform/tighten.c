/* A few planes, each with a long loop after some set-up, are spread over the whole GPU. */
// RUN: %heddlecc -O2 %s -o %t
// RUN: %emulated HEDDLE_LOG=plan %t 2>&1 | FileCheck %s --implicit-check-not='whole GPU'
// RUN: env HEDDLE_NVRTC=none HEDDLE_DISABLE=split %heddle explain --details %s | not grep 'whole GPU'
#include "../../check.h"

enum { PLANES = 3, CELLS = 1500 };

static int out[PLANES][CELLS], weight[PLANES] = {2, 3, 5};

static void weighted(void) {
    long total = 0;
#pragma acc parallel loop gang reduction(+ : total)
    for (int k = 0; k < PLANES; k++) {
        int factor = weight[k];
#pragma acc loop vector reduction(+ : total)
        // CHECK: :[[@LINE+1]]:{{.*}} spread over the whole GPU, which the 3 iterations
        for (int i = 0; i < CELLS; i++) {
            out[k][i] = factor * (i + 1);
            total += factor;
        }
    }
    CHECK(total, 10 * CELLS);
    for (int k = 0; k < PLANES * CELLS; k++)
        CHECK_AT(k, out[k / CELLS][k % CELLS], weight[k / CELLS] * (k % CELLS + 1));
}

/* The loop overwrites what the set-up has read. */
static void normalized(void) {
#pragma acc parallel loop gang
    for (int k = 0; k < PLANES; k++) {
        int first = out[k][0];
#pragma acc loop vector
        for (int i = 0; i < CELLS; i++)
            out[k][i] /= first;
    }
    for (int k = 0; k < PLANES * CELLS; k++)
        CHECK_AT(k, out[k / CELLS][k % CELLS], k % CELLS + 1);
}

static void counted_once_a_plane(void) {
    int total = 0;
#pragma acc parallel loop gang reduction(+ : total)
    for (int k = 0; k < PLANES; k++) {
        total += weight[k];
#pragma acc loop vector
        for (int i = 0; i < CELLS; i++)
            out[k][i] = k;
    }
    CHECK(total, 10);
}

int main(void) {
    weighted();
    normalized();
    counted_once_a_plane();
    return 0;
}
