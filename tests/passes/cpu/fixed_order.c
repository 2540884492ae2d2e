// A kernel that only adds up gives the same bits in every version, so the cache may change nothing.
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t > %t.generic
// RUN: %eager HEDDLE_LOG=plan %t 2> %t.log | diff %t.generic - && %check_log
// RUN: %heddlecc -O3 -march=native %s -o %t.native
// RUN: %host %t.native > %t.generic && %eager %t.native | diff %t.generic -
// RUN: %heddle explain %s --device host --set n=3000 | FileCheck %s --check-prefix=PLAN
// PLAN: schedule {{.*}}widening:1 {{coarsen\(1\) vector\(8|coarsen\(2\) vector\(4|coarsen\(4\) vector\(2}})
// RUN: env HEDDLE_DISABLE=coarsen %heddle explain %s --device host | FileCheck %s --check-prefix=PAIRS
// PAIRS: schedule {{.*}}widening:1 coarsen(4) vector(2)
#include "../../check.h"

#include <math.h>
#include <stdio.h>

enum { N = 3000 };
static float a[N];
static double b[N];

// CHECK-DAG: fixed_order.c:[[@LINE+4]]:{{.*}} every version adds in this order
static double widening(int n) {
    double sum = 0.1;
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += a[i];
    return sum;
}

// CHECK-DAG: fixed_order.c:[[@LINE+4]]:{{.*}} every version adds in this order
static double two_sums(long n) {
    double dot = 0, norm = 1;
#pragma acc parallel loop reduction(+ : dot, norm)
    for (long i = 3; i < n; i++) {
        dot += b[i] * b[i - 3];
        norm += b[i] * a[i];
    }
    return dot + norm;
}

/* The last trip of each lies outside the interior. */
static void check_boundaries(int n) {
    static int values[N + 1], weights[N];
    for (int i = 0; i < n; i++)
        values[i] = weights[i] = i;
    values[n] = -1;
    double wrapped = 0, clamped = 0, inner = 0;
    for (int i = 1; i < n; i++)
        inner += (double)i * (i - 1);
#pragma acc parallel loop reduction(+ : wrapped)
    for (int i = 0; i < n; i++)
        wrapped += values[(i + 1) % n] * weights[i];
#pragma acc parallel loop reduction(+ : clamped)
    for (int i = 0; i < n; i++) {
        int next = i + 1;
        clamped += values[next < n - 1 ? next : n - 1] * weights[i];
    }
    CHECK(wrapped, inner);
    CHECK(clamped, inner + (double)(n - 1) * (n - 1));
}

int main(void) {
    check_boundaries(N);
    for (int i = 0; i < N; i++)
        a[i] = (float)(b[i] = (i % 5 - 1.7) * (1 << i % 23) / (i + 3));
    for (int n = 0; n <= N; n += n < 40 ? 1 : 370) {
        long double first = 0.1, second = 1;
        for (int i = 0; i < n; i++) {
            first += a[i];
            second += i < 3 ? 0 : b[i] * b[i - 3] + b[i] * a[i];
        }
        double sums[] = {widening(n), two_sums(n)};
        CHECK(fabsl(sums[0] - first) < 1e-8 && fabsl(sums[1] / second - 1) < 1e-12, 1);
        printf("%a %a\n", sums[0], sums[1]);
    }
    return 0;
}
