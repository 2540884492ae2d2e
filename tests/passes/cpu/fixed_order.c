// A kernel that only adds up gives the same bits in every version, so the cache may change nothing.
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t > %t.generic
// RUN: %eager HEDDLE_LOG=plan %t 2> %t.log | diff %t.generic - && %check_log
// RUN: %heddlecc -O3 -march=native %s -o %t.native
// RUN: %host %t.native > %t.generic && %eager %t.native | diff %t.generic -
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

int main(void) {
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
