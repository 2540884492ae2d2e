// A cut may lie inside the branch that ends an iteration, and after early exits. One that cannot
// free registers is not compiled.
// REQUIRES: nvrtc
// RUN: %heddlecc -O2 %s -o %t
// RUN: %emulated HEDDLE_LOG=plan %t 2>&1 | FileCheck %s
#include "../../check.h"

enum { SPECIES = 48, N = 2000003, FEW = 1000 };

static unsigned long vapour[N], dust[N], rain[N];
static int is_active[N];

#pragma acc routine seq
static unsigned long react(unsigned long seed) {
    unsigned long y[SPECIES], rate[SPECIES], total = 0;
    for (int s = 0; s < SPECIES; s++)
        y[s] = seed * (seed + s);
    for (int step = 0; step < 4; step++) {
        for (int s = 0; s < SPECIES; s++)
            rate[s] = y[(s + 7) % SPECIES] ^ y[(s + 29) % SPECIES] >> 3;
        for (int s = 0; s < SPECIES; s++)
            y[s] += rate[s];
    }
    for (int s = 0; s < SPECIES; s++)
        total = 3 * total + y[s];
    return total;
}

// The loop's bound is no option of the parts, though they compute with it.
static void guarded(int n) {
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
        if (is_active[i]) {
            unsigned long old = vapour[i];
            vapour[i] = old + dust[i];
            if (dust[i] % 61)
                continue;
            // CHECK: cuts.c:[[@LINE+3]]:{{.*}} the kernel is cut here: {{.*}} carries 'old'
            // CHECK: each thread tests
            // CHECK-NOT: specialized on
            rain[i] = react(old);
        }
}

static void asked(void) {
#pragma acc parallel loop
    for (int i = 0; i < FEW; i++) {
        if (!is_active[i])
            continue;
        unsigned long window[3] = {dust[i], vapour[i], 5};
        dust[i] = 0;
        if (window[0] % 2)
            continue;
            // CHECK: cuts.c:[[@LINE+1]]:{{.*}} the kernel is cut here, as asked
#pragma heddle fission
        dust[i] = window[i % 3];
    }
}

static void lopsided(void) {
    // CHECK: cuts.c:[[@LINE+1]]:{{.*}} not cut in two, {{.*}} one part would have nearly all
#pragma acc parallel loop
    for (int i = 0; i < FEW; i++) {
        rain[i] = react(i);
        is_active[i] = 2;
    }
}

int main(void) {
    for (int i = 0; i < N; i++)
        vapour[i] = 7UL * i, dust[i] = i, is_active[i] = i % 5;
    guarded(N);
    for (int i = 0; i < N; i++) {
        CHECK_AT(i, vapour[i], (i % 5 ? 8UL : 7UL) * i);
        CHECK_AT(i, rain[i], i % 5 && i % 61 == 0 ? react(7UL * i) : 0);
    }
    asked();
    for (int i = 0; i < FEW; i++)
        CHECK_AT(i, dust[i], i % 5 == 0 ? i : i % 2 ? 0 : ((int[]){i, 8 * i, 5})[i % 3]);
    lopsided();
    CHECK(rain[9] + is_active[9], react(9) + 2);
    // CHECK: passed
    puts("passed");
    return 0;
}
