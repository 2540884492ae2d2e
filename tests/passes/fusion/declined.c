// A launch that declines what a pragma asks for warns once, with the reason. Under HEDDLE_LOG=plan it
// says why each other pair is not fused.
// RUN: %cc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: %heddlecc -O2 %s -o %t
// RUN: %emulated HEDDLE_NVRTC=none %t 2> %t.log | diff - %t.expected
// RUN: FileCheck %s --input-file=%t.log --implicit-check-not=warning --implicit-check-not=remark
// RUN: %emulated HEDDLE_NVRTC=none HEDDLE_LOG=plan %t 2> %t.log | diff - %t.expected
// RUN: FileCheck %s --input-file=%t.log --check-prefix=PLAN
#include <stdio.h>

enum { N = 500 };
static double u[N + 1], v[N + 1], w[N + 1];

__attribute__((noinline)) static void overlapping(int n, double *a, double *b) {
#pragma acc parallel loop present(a[0 : n])
    for (int i = 0; i < n; i++)
        a[i] += 1;
#pragma heddle fuse
        // CHECK: :[[@LINE+1]]:{{.*}}warning: 'fuse' is dropped; {{.*}} line [[@LINE-4]]: at this launch, 'a' and 'b' may overlap
#pragma acc parallel loop present(b[0 : n])
    for (int i = 0; i < n; i++)
        b[i] *= 2;
}

__attribute__((noinline)) static void moving(int n, double *a, double *b) {
#pragma acc parallel loop present(a[0 : n])
    for (int i = 0; i < n; i++)
        a[i] += 1;
#pragma heddle fuse
        // CHECK: :[[@LINE+1]]:{{.*}}warning: 'fuse' is dropped; {{.*}} 'b' must move
#pragma acc parallel loop present(a[0 : n]) copy(b[0 : n])
    for (int i = 0; i < n; i++)
        b[i] += a[i];
}

__attribute__((noinline)) static void cut(int n, double *a, double *b, double *c) {
    // CHECK: :[[@LINE+1]]:{{.*}}warning: 'fission' is dropped; {{.*}} its arrays may overlap
#pragma acc parallel loop present(a[0 : n], b[0 : n], c[0 : n])
    for (int i = 0; i < n; i++) {
        double x = a[i];
        b[i] = x + 1;
#pragma heddle fission
        c[i] = 2 * x;
    }
}

__attribute__((noinline)) static void unasked(int n, double *a, double *b) {
#pragma acc parallel loop present(a[0 : n])
    for (int i = 0; i < n; i++)
        a[i] += 1;
        // PLAN-DAG: :[[@LINE+1]]:{{.*}}remark: not fused {{.*}} of 'a', line [[@LINE+3]] may read
#pragma acc parallel loop present(a[0 : n], b[0 : n])
    for (int i = 0; i < n; i++)
        b[i] = a[n - 1 - i];
    fflush(stdout);
    // PLAN-DAG: :[[@LINE+1]]:{{.*}}remark: not fused {{.*}} no unit holds comes between
#pragma acc parallel loop present(b[0 : n])
    for (int i = 0; i < n; i++)
        b[i] += 1;
        // PLAN-DAG: :[[@LINE+1]]:{{.*}}remark: not fused {{.*}} 'if' or 'async' clauses differ
#pragma acc parallel loop present(b[0 : n]) async(n)
    for (int i = 0; i < n; i++)
        b[i] += 1;
#pragma acc wait
}

static void nothing_to_unroll(void) {
#pragma heddle inner_unroll(4)
    // CHECK: :[[@LINE+1]]:{{.*}}warning: 'inner_unroll' is ignored
#pragma acc parallel loop present(u)
    for (int i = 0; i < N; i++)
        u[i] += 1;
}

int main(void) {
    static double away[N];
#pragma acc data copy(u, v, w)
    for (int lap = 0; lap < 3; lap++) {
        overlapping(N, u, lap ? u + 1 : v);
        fflush(stdout);
        if (lap < 1)
            continue;
        moving(N, u, away);
        fflush(stdout);
        cut(N, u, lap == 1 ? v : u, w);
        fflush(stdout);
        unasked(N, u, v);
        if (lap == 2)
            nothing_to_unroll();
    }
    printf("%g %g %g %g\n", u[7], v[7], w[7], away[7]);
    return 0;
}
