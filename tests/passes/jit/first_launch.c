// A long kernel is compiled once, unless more could repay the wait.
// REQUIRES: nvrtc
// RUN: rm -rf %t.cache
// RUN: env HEDDLE_CACHE_DIR=%t.cache HEDDLE_LOG=jit %heddle explain --details %s --set n=20000 > %t 2> %t.log
// RUN: FileCheck %s --input-file=%t
// RUN: grep -c '^heddle: compile .* in [0-9]* ms' %t.log | grep -x 4
//
// At a large size, fusion is worth a trial, and a short body is left to NVRTC.
// RUN: env HEDDLE_NVRTC=none %heddle explain --details %s --set n=200000000 > %t.large
// RUN: not grep 'a trial would not repay' %t.large
// RUN: env HEDDLE_NVRTC=none %heddle explain %s --emit cuda | grep -c 'pragma unroll 1$' | grep -x 1
#include <math.h>

#define FOUR(step, k) step(k) step(k + 1) step(k + 2) step(k + 3)
#define SIXTEEN(step, k) FOUR(step, k) FOUR(step, k + 4) FOUR(step, k + 8) FOUR(step, k + 12)
#define ALL(step) SIXTEEN(step, 0) SIXTEEN(step, 16) SIXTEEN(step, 32) SIXTEEN(step, 48)
#define LOAD(k) t[k] = exp(a[(k)*n + i]) / log(a[(k)*n + i] + 2);
#define MIX(k) sum = sum * t[k] + t[63 - (k)];
#define STORE(k) b[(k)*n + i] = sum * t[k];

void react(int n, const double *restrict a, double *restrict b, double *restrict c) {
    // CHECK: :[[@LINE+1]]:{{.*}} not cut in two{{.*}}{{nearly all of its code|to compile}}
#pragma acc parallel loop present(a, b)
    for (long i = 0; i < n; i++) {
        double t[64], sum = 0;
        ALL(LOAD) ALL(MIX) ALL(STORE)
    }
    // CHECK: :[[@LINE+1]]:{{.*}} not fused {{.*}} which a trial would not repay
#pragma acc parallel loop present(c)
    for (long i = 0; i < n; i++)
        c[i] = 0;
}

void series(int n, const double *restrict a, double *restrict b) {
#pragma heddle coarsen(1) inner_unroll(1)
#pragma acc parallel loop present(a, b)
    for (int i = 0; i < n; i++) {
        double sum = 0;
        // CHECK: :[[@LINE+1]]:{{.*}} not unrolled in full, which would take over a second
        for (int k = 0; k < 40; k++)
            sum = pow(sum, a[i + k]) + sin(a[i + k]) / cos(sum);
        b[i] = sum;
    }
}

void short_series(int n, const double *restrict a, double *restrict b) {
    // CHECK-NOT: not unrolled
#pragma heddle coarsen(1) inner_unroll(1)
#pragma acc parallel loop present(a, b)
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int k = 0; k < 40; k++)
            sum = sum * sum + a[i + k];
        b[i] = sum;
    }
}
