// In `kernels`, `sum = 0` between two loops goes ahead of both, unless the first may see it.
// RUN: %cc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t | diff - %t.expected
// RUN: %watched HEDDLE_LOG=unit %t 2> %t.log | diff - %t.expected
// RUN: grep "^case\|runs fused" %t.log | FileCheck %s
#include <stdio.h>

enum { N = 999 };
static double a[N], b[N], total = 5;

static void unused_before(void) {
    double sum = 7, top = 9e9;
#pragma acc kernels
    {
        for (int i = 0; i < N; i++)
            a[i] = 2 * b[i];
        sum = 0;
        top = -1;
        for (int i = 0; i < N; i++) {
            sum += a[i];
            top = a[i] > top ? a[i] : top;
        }
    }
    printf("%g %g\n", sum, top);
}

static void used_before(double sum, double other) {
#pragma acc kernels
    {
        for (int i = 0; i < N; i++) {
            a[i] = sum * b[i];
            other += b[i];
        }
        sum = 0;
        other = 1;
        for (int i = 0; i < N; i++) {
            sum += a[i];
            other += a[i];
        }
    }
    printf("%g %g\n", sum, other);
}

static void through_pointer(const double *gain) {
#pragma acc kernels present(gain[0 : 1])
    {
        for (int i = 0; i < N; i++)
            a[i] = *gain * b[i];
        total = 0;
        for (int i = 0; i < N; i++)
            total += a[i];
    }
}

int main(void) {
    for (int i = 0; i < N; i++)
        b[i] = i % 7;
#pragma acc data copy(a, b, total)
    {
        // CHECK:      case unused
        // CHECK-NEXT: runs fused; loops: 2
        // CHECK-NEXT: case used
        // CHECK-NOT:  runs fused
        fprintf(stderr, "case unused\n");
        unused_before();
        fprintf(stderr, "case used\n");
        used_before(3, 4);
        through_pointer(&total);
    }
    printf("%g\n", total);
    return 0;
}
