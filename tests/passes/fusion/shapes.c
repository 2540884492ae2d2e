// Nests that are written in different shapes fuse, if they have the same iterations.
// RUN: %cc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: %heddlecc %s -o %t
// RUN: %host %t | diff - %t.expected
// RUN: %eager HEDDLE_LOG=unit %t 2> %t.log | diff - %t.expected
// RUN: FileCheck %s --check-prefix=HOST --input-file=%t.log
// RUN: %emulated HEDDLE_NVRTC=none HEDDLE_LOG=unit,plan %t 2> %t.log | diff - %t.expected
// RUN: grep "fused;\|fails a\|not fused" %t.log | grep -v "at this launch\|comes between" | FileCheck %s
#include <stdio.h>

enum { ROWS = 13, COLUMNS = 37, SIZE = ROWS * COLUMNS };

// Two negative sizes have a positive product.
// CHECK: runs fused; loops: 3
// CHECK-NEXT: fails a check of its fusion; loops: 3
// HOST: wavefront of 3 sweeps
static void flat_and_turned(int n, int m, long *a, long *b) {
#pragma acc parallel loop present(a)
    for (long k = 0; k < n * m; k++)
        a[k] += k;
#pragma acc parallel loop collapse(2) present(a, b)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            b[i * m + j] += a[i * m + j] * i;
#pragma acc parallel loop collapse(2) present(a, b)
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++)
            a[i * m + j] += b[i * m + j] + j;
}

// Only the launch knows that the flat loop covers the interior and its halo.
// CHECK-NEXT: runs fused; loops: 2
// CHECK-NEXT: fails a check of its fusion; loops: 2
static void sized(int size, int n, int m, long *a, long *b) {
#pragma acc parallel loop collapse(2) present(a, b)
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < m - 1; j++)
            b[i * m + j] += a[i * m + j - 1] - a[(i + 1) * m + j];
#pragma acc parallel loop present(b)
    for (int k = 0; k < size; k++)
        b[k] += 3 * k;
}

// Rows with a gap between them are not where the flat loop has them.
// CHECK-NEXT: not fused {{.*}} what line [[@LINE+4]] writes of 'a', line [[@LINE+8]] may read
static void padded(int n, int m, long *a, long *b) {
#pragma acc parallel loop present(a)
    for (int k = 0; k < n * m; k++)
        a[k] += 7;
#pragma acc parallel loop collapse(2) present(a, b)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            b[i * m + j] += a[i * (m + 1) + j];
}

// Loops are renumbered: downward, from one, and unsigned. From -1, the last has no iteration.
// CHECK-NEXT: runs fused; loops: 4
// CHECK-NEXT: fails a check of its fusion; loops: 4
static void renumbered(int low, int n, long *a, long *b) {
#pragma acc parallel loop present(a)
    for (int i = low; i < n; i++)
        a[i] += i;
#pragma acc parallel loop present(a, b)
    for (int i = n - 1; i >= low; i--)
        b[i] += a[i] - i;
#pragma acc parallel loop present(a, b)
    for (int i = low + 1; i <= n; i++)
        a[i - 1] += b[i - 1] * i;
#pragma acc parallel loop present(a)
    for (size_t i = (size_t)low; i < (size_t)n + 1; i++)
        a[i] += (long)i;
}

// The flat loops take the nest's bounds.
// CHECK-NEXT: runs fused; loops: 3
static void borrowed(int top, int n, int m, long *a, long *b, long *c) {
#pragma acc parallel loop collapse(2) present(c)
    for (int i = top; i < top + n; i++)
        for (int j = 0; j < m; j++)
            for (int k = 0; k < top; k++)
                c[i * m + j] += k;
#pragma acc parallel loop present(a)
    for (int k = 0; k < n * m; k++)
        a[k] += k;
#pragma acc parallel loop present(a, b)
    for (int k = 0; k < n * m; k++)
        b[k] += a[k];
}

int main(void) {
    static long a[SIZE], b[SIZE], c[SIZE];
#pragma acc data copy(a, b, c)
    {
        flat_and_turned(ROWS, COLUMNS, a, b);
        fflush(stdout);
        flat_and_turned(-ROWS, -COLUMNS, a, b);
        fflush(stdout);
        sized(SIZE, ROWS, COLUMNS, a, b);
        fflush(stdout);
        sized(SIZE - 40, ROWS, COLUMNS, a, b);
        fflush(stdout);
        padded(ROWS, COLUMNS - 1, a, b);
        fflush(stdout);
        renumbered(0, SIZE - 1, a, b);
        fflush(stdout);
        renumbered(-1, SIZE - 2, a + 1, b + 1);
        fflush(stdout);
        borrowed(3, ROWS - 3, COLUMNS, a, b, c);
    }
    for (int k = 0; k < SIZE; k++)
        printf("%ld %ld %ld\n", a[k], b[k], c[k]);
    return 0;
}
