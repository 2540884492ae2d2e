// What fuses follows from dependences. Each refusal names its cause, and results are those of plain C.
// RUN: %heddle explain --details %s | grep fused | FileCheck %s
// RUN: %cc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: %heddlecc %s -o %t
// RUN: %host %t | diff - %t.expected
// RUN: %emulated HEDDLE_LOG=launch %t 2> %t.log | diff - %t.expected
// RUN: FileCheck %s --check-prefix=RUNS < %t.log
#include <stdio.h>

enum { N = 24, SIZE = N * N };

// RUNS: legality.c:[[@LINE+3]] halo
// RUNS-NEXT: flattened
static void halo(int n, long *a, long *b, long *c) {
#pragma acc parallel loop present(a, b)
    for (int i = 0; i < n; i++)
        b[i] = a[i] + 1;
        // CHECK: fused the loops at lines [[@LINE-3]] and [[@LINE+1]] {{.*}}some under a mask
#pragma acc parallel loop present(a, b, c)
    for (int k = 1; k <= n - 2; k++)
        c[k] = a[k - 1] + a[k + 1] + b[k];
}

// With rows that overlap, the condition on the subscript fails, and the loops run one by one.
// RUNS-NEXT: flattened
// RUNS-NEXT: flattened
// RUNS-NEXT: sums
static void flattened(int n, int m, int pitch, int odd, long *a, long *b) {
#pragma acc parallel loop collapse(2) present(a)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            if (!odd || i % 2 == 0)
                a[i * pitch + j] += i;
                // CHECK: fused the loops at lines [[@LINE-5]] and [[@LINE+1]]
#pragma acc parallel loop present(a, b)
    for (int y = 0; y < n; y++)
#pragma acc loop
        for (int x = 0; x < m; x++)
            b[y * m + x] = a[x + pitch * y];
}

// RUNS-NEXT: columns
static long sums(int n, long *a, long *b) {
    long sum = 0, most = 0;
#pragma acc parallel loop present(a) reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += a[i] *= 3;
        // CHECK: fused the loops at lines [[@LINE-3]] and [[@LINE+1]]
#pragma acc parallel loop present(a, b) reduction(max : most)
    for (int i = 0; i < n; i++)
        most = a[i] + b[i] > most ? a[i] + b[i] : most;
    return sum + most;
}

// RUNS-NEXT: neighbours
static void columns(int n, long *a, long *b) {
#pragma acc parallel present(a, b)
    {
#pragma acc loop
        for (int i = 0; i < n; i++)
#pragma acc loop seq
            for (int k = 1; k < n; k++)
                a[k * n + i] += a[(k - 1) * n + i];
                // CHECK: fused the loops at lines {{[0-9]+}} and
#pragma acc loop
        for (int i = 0; i < n; i++)
#pragma acc loop seq
            for (int k = n - 2; k >= 0; k--)
                b[k * n + i] = a[(k + 1) * n + i];
    }
}

// RUNS-NEXT: neighbours
// RUNS-NEXT: neighbours
// RUNS-NEXT: scale
static void neighbours(int n, long *a, long *b, long *c) {
#pragma acc parallel loop present(a, b)
    for (int i = 1; i < n; i++)
        b[i] = a[i] * 2;
#pragma acc parallel loop present(b, c)
    for (int i = 1; i < n; i++)
        // CHECK: not fused {{.*}} what line [[@LINE-3]] writes of 'b', line [[@LINE+1]] may read
        c[i] = b[i - 1];
#pragma acc parallel loop present(a, c)
    for (int i = 1; i < n; i++)
        // CHECK: not fused {{.*}} writes of 'c', line [[@LINE+1]] may read
        a[i] = c[a[i] % n];
        // CHECK: not fused {{.*}} differ by more than a halo
#pragma acc parallel loop present(b)
    for (int i = 1; i < n / 2; i++)
        b[i]++;
}

// CHECK: fused the loops at lines [[@LINE+2]], [[@LINE+9]] and [[@LINE+2]]
static void scale(int count, long factor, long *x) {
#pragma acc parallel loop present(x[0 : count])
    for (int i = 0; i < count; i++)
        x[i] *= factor;
}

static void add(int length, long *to, const long *from) {
    int i, last = length - 1;
#pragma acc kernels loop independent present(to, from)
    for (i = 0; i < length; i++)
        to[i] += from[i] + last;
}

// RUNS-NOT: launch
static void calls(int n, long *a, long *b) {
    scale(n, 2, a);
    add(n, b, a);
    scale(n, 5, b);
}

long normalized(int n, long *a) {
    long sum = 0;
#pragma acc parallel loop present(a) reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += a[i];
        // CHECK: not fused with the region at line [[@LINE-3]]: that one writes 'sum'
#pragma acc parallel loop present(a)
    for (int i = 0; i < n; i++)
        a[i] /= sum;
    return sum;
}

int main(void) {
    static long a[SIZE], b[SIZE], c[SIZE];
    for (int i = 0; i < SIZE; i++)
        a[i] = i * 7 % 31;
#pragma acc data copy(a, b, c)
    {
        puts("halo"), halo(SIZE, a, b, c);
        puts("flattened"), flattened(N, N, N, 0, a, b);
        puts("overlapping rows"), flattened(N, N, N / 2, 1, a, b);
        printf("%ld\n", sums(SIZE, a, b));
        puts("columns"), columns(N, a, c);
        puts("neighbours"), neighbours(SIZE, a, b, c);
        puts("calls"), calls(SIZE, a, b);
    }
    for (int i = 0; i < SIZE; i++)
        printf("%ld %ld %ld\n", a[i], b[i], c[i]);
    return 0;
}
