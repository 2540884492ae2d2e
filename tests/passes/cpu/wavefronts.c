// The sweeps of a time loop run together, and every array ends as it would have.
// RUN: %build_both && %same_with_variants
// RUN: export OMP_NUM_THREADS=7 && %same_with_variants && %check_log
// RUN: %eager HEDDLE_LOG=unit HEDDLE_DISABLE=fuse %t 2>&1 | not grep 'wavefront of'
#include "Inputs/arrays.h"

enum { M = 211, N = 307, STEPS = 6 };
static double a[M * N], b[M * N], c[M * N];

static void show_all(void) {
    SHOW(a);
    SHOW(b);
    SHOW(c);
}

// CHECK: wavefront of 6 sweeps
static void rotated(int m, int n, double *past, double *now, double *next) {
    for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop collapse(2)
        for (int j = 2; j < m - 1; j++)
            for (int i = 1; i < n; i++)
                next[j * n + i] =
                    (now[(j - 2) * n + i] + now[(j + 1) * n + i - 1]) / 3 - past[j * n + i] + step;
        double *spare = past;
        past = now;
        now = next;
        next = spare;
    }
}

// CHECK: wavefront of 18 sweeps
static void periodic_in_place(int m, int n) {
    for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop collapse(2)
        for (int j = 0; j < m; j++)
            for (int i = 0; i < n; i++)
                a[j * n + i] += (b[(j + 1) % m * n + i] - b[j * n + (i + 1) % n]) / 8;
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            a[i] = -a[(m - 2) * n + i];
#pragma acc parallel loop collapse(2)
        for (int j = m - 1; j >= 0; j--)
            for (int i = 0; i < n; i++)
                b[j * n + i] -= (a[j * n + i] - a[(j > 0 ? j - 1 : 0) * n + i]) / 8;
    }
}

// CHECK-COUNT-3: wavefront of 4 sweeps
static void overlapping(int n, double *to, const double *from) {
    for (int step = 0; step < STEPS; step++) {
#pragma heddle wavefront(4)
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            c[i] = from[i] / 2 + step;
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            to[i] = c[i] - c[n - 1 - i] / 4;
    }
}

// CHECK-COUNT-6: wavefront of 2 sweeps
static void steered_by_sum(int n) {
    long sum = 0;
    for (int step = 0; step < STEPS; step++) {
        long shift = sum % 7;
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            a[i] = a[i] / 2 + (double)shift;
#pragma acc parallel loop reduction(+ : sum)
        for (int i = 1; i < n; i++)
            sum += (long)(a[i - 1] + 3 * a[i]);
    }
    printf("%ld\n", sum);
}

// CHECK: wavefront of 12 sweeps, in {{[0-9]+}} steps on each of {{[2-9]}} threads
static void boundary_first(int m, int n) {
    for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop
        for (int j = 0; j < m; j++)
            a[(long)j * n] = a[j * n + 1] + step;
#pragma acc parallel loop collapse(2)
        for (int j = 0; j < m; j++)
            for (int i = 1; i < n; i++)
                a[j * n + i] = (a[j * n + i] + a[(long)j * n]) / 2;
    }
}

// CHECK: wavefront of 12 sweeps
static void upwind(int m, int n) {
    for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop collapse(2)
        for (int j = 3; j < m - 4; j++)
            for (int i = 1; i < n; i++) {
                int row = j - 3, column = i;
                if ((i + j + step) % 3 == 0 && a[j * n + i] != 0)
                    row = j + 4;
                else
                    column = i - 1;
                b[j * n + i] = a[row * n + column] / 2 + step;
            }
#pragma acc parallel loop collapse(2)
        for (int j = 0; j < m; j++)
            for (int i = 0; i < n; i++)
                a[j * n + i] = a[j * n + i] / 4 - b[j * n + i];
    }
}

// CHECK-NOT: wavefront of
static void gathered(int n) {
    for (int step = 0; step < STEPS; step++) {
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            c[i] = i * 7 % n;
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            b[i] += c[(int)c[i]];
    }
}

int main(void) {
    FILL(a, 0);
    FILL(b, 1);
    rotated(M, N, a, b, c);
    show_all();
    periodic_in_place(M, N);
    show_all();
    overlapping(M * N - 500, a + 500, a);
    show_all();
    steered_by_sum(M * N);
    boundary_first(M, N);
    show_all();
    upwind(M, N);
    show_all();
    gathered(M * N);
    show_all();
    return 0;
}
