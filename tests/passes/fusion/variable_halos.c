// Loops fuse across a halo whose width only the launch knows, and with the sums of their results.
// RUN: %cc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t | diff - %t.expected
// RUN: %watched HEDDLE_LOG=unit %t 2> %t.log | diff - %t.expected
// RUN: grep "fused\|fails a" %t.log | FileCheck %s
// RUN: env HEDDLE_NVRTC=none %heddle explain --details %s | FileCheck %s --check-prefix=EXPLAIN
#include <stdio.h>

enum { ROWS = 44, WIDTH = 50, SIZE = ROWS * WIDTH };
static double a[SIZE], b[SIZE], c[SIZE];

// EXPLAIN: fused the loops at lines [[@LINE+2]] and [[@LINE+5]] {{.*}} under a mask
static void narrower(int n, int halo) {
#pragma acc parallel loop present(a, b)
    for (int i = 0; i < n; i++)
        b[i] += a[i];
#pragma acc parallel loop present(b, c)
    for (int i = halo; i < n - halo; i++)
        c[i + 20] += b[i];
}

static void shifted(int n, int halo) {
#pragma acc parallel loop present(a, b)
    for (int i = halo; i < n + halo; i++)
        b[i] += a[i];
#pragma acc parallel loop present(b, c)
    for (int i = 0; i < n; i++)
        c[i] += b[i + halo];
}

static long flat_sum(int rows, int width, int halo) {
#pragma acc parallel loop collapse(2) present(a, b)
    for (int y = halo; y < rows - halo; y++)
        for (int x = halo; x < width - halo; x++)
            b[y * width + x] = a[y * width + x + 1] + a[(y - 1) * width + x];
    long sum = 0;
#pragma acc parallel loop reduction(+ : sum) present(b)
    for (int k = 0; k < rows * width; k++)
        sum += (long)b[k];
    return sum;
}

static long row_sums(int rows, int width) {
#pragma acc parallel loop gang present(a, c)
    for (int y = 0; y < rows; y++) {
        double row = 0;
#pragma acc loop vector reduction(+ : row)
        for (int x = 0; x < width; x++)
            row += a[y * width + x];
        c[y] = row;
    }
    long sum = 0;
#pragma acc parallel loop reduction(+ : sum) present(c)
    for (int y = 0; y < rows; y++)
        sum += (long)c[y];
    return sum;
}

int main(void) {
    for (int i = 0; i < SIZE; i++)
        a[i] = i % 13;
    // CHECK-COUNT-2: runs fused; loops: 2
    // CHECK-COUNT-2: fails a check
    static const int halos[] = {2, 0, 400, 40};
#pragma acc data copy(a, b, c)
    {
        for (int k = 0; k < 4; k++) {
            narrower(1000, halos[k]);
            fflush(stdout);
        }
        // CHECK-COUNT-3: runs fused; loops: 2
        shifted(1000, 300);
        printf("%ld\n", flat_sum(ROWS, WIDTH, 3));
        printf("%ld\n", row_sums(ROWS, WIDTH));
    }
    for (int i = 0; i < SIZE; i++)
        printf("%g %g\n", b[i], c[i]);
    return 0;
}
