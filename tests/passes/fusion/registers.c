// Real register counts decide: a heavy branch is cut from light work, and not fused with it.
// REQUIRES: nvrtc
// DEFINE: %{physics} = %root/bench/workloads/apps/split_physics.c -I%root/bench/workloads
// RUN: %heddle explain %{physics} --set n=33554432 --json | FileCheck %s --check-prefix=SPLIT
// SPLIT: "registers": {{([1-3][0-9]|4[0-8]),}}
// SPLIT: the kernel is cut here: whole it takes {{[12][0-9][0-9]}} registers
// SPLIT: "coarsen": [16, 1, 1]
// RUN: env HEDDLE_DISABLE=fission %heddle explain --details %{physics} | FileCheck %s --check-prefix=WHOLE
// WHOLE: 1 kernel,
//
// RUN: %heddle explain --details %s --set n=33554432 | FileCheck %s
// RUN: %heddlecc -O2 %s -o %t
// RUN: %emulated HEDDLE_LOG=plan %t 2>&1 | FileCheck %s --check-prefix=RUNS
#include "../../check.h"

enum { SPECIES = 48, N = 600011 };

#pragma acc routine seq
static unsigned long react(unsigned long seed) {
    unsigned long y[SPECIES], rate[SPECIES], total = 0;
    for (int s = 0; s < SPECIES; s++)
        y[s] = seed * (seed + s);
    for (int step = 0; step < 2; step++) {
        for (int s = 0; s < SPECIES; s++)
            rate[s] = y[(s + 7) % SPECIES] ^ y[(s + 29) % SPECIES] >> 3;
        for (int s = 0; s < SPECIES; s++)
            y[s] += rate[s];
    }
    for (int s = 0; s < SPECIES; s++)
        total = 3 * total + y[s];
    return total;
}

static void physics(int n, const long *wind, const char *cloudy, long *vapour,
                    unsigned long *rain) {
#pragma acc parallel loop present(wind, vapour)
    for (int i = 3; i < n; i++)
        vapour[i] += 2 * wind[i];
        // CHECK: not fused {{.*}} line [[@LINE-3]]: one kernel would take {{[12]..}} registers
        // RUNS: each thread tests {{[0-9]+}} iterations at once
#pragma acc parallel loop present(cloudy, vapour, rain)
    for (int i = 3; i < n; i++)
        if (cloudy[i])
            rain[i] += react(vapour[i]);
}

// The light part overwrites what the heavy one needs.
static void lagging(int n, const char *cloudy, long *vapour, unsigned long *rain) {
#pragma acc parallel loop present(cloudy, vapour, rain)
    for (int i = 3; i < n; i++) {
        long before = vapour[i];
        vapour[i] = before + i;
        // CHECK: the kernel is cut here: {{.*}} scratch memory carries 'before', 8 bytes
        if (cloudy[i])
            rain[i] -= react(before);
    }
}

// A sum just before the branch belongs to the light part.
static long summing(int n, const char *cloudy, long *vapour, unsigned long *rain) {
    long total = 0;
#pragma acc parallel loop present(cloudy, vapour, rain) reduction(+ : total)
    for (int i = 3; i < n; i++) {
        vapour[i] -= i;
        total += vapour[i];
        // CHECK: registers.c:[[@LINE+1]]:{{.*}} the kernel is cut here
        if (cloudy[i]) {
            rain[i] = react(vapour[i]);
            total++;
        }
    }
    return total;
}

int main(void) {
    static long wind[N], vapour[N];
    static unsigned long rain[N];
    static char cloudy[N];
    for (int i = 0; i < N; i++) {
        wind[i] = pattern(i);
        cloudy[i] = pattern(i + N) == 1 || i < 5 || i > N - 3;
    }
#pragma acc data copyin(wind, cloudy) copy(vapour, rain)
    physics(N, wind, cloudy, vapour, rain);
    for (int i = 0; i < N; i++)
        CHECK_AT(i, rain[i], cloudy[i] && i >= 3 ? react(2 * wind[i]) : 0);
#pragma acc data copyin(cloudy) copy(vapour, rain)
    lagging(N, cloudy, vapour, rain);
    for (int i = 3; i < N; i++)
        CHECK_AT(i, rain[i] + vapour[i], 2 * wind[i] + i);
    long total = 0;
#pragma acc data copyin(cloudy) copy(vapour, rain)
    total = summing(N, cloudy, vapour, rain);
    for (int i = 3; i < N; i++) {
        CHECK_AT(i, rain[i], cloudy[i] ? react(2 * wind[i]) : 0);
        total -= 2 * wind[i] + cloudy[i];
    }
    CHECK_AT(N, total, 0);
    // RUNS: passed
    puts("passed");
    return 0;
}
