// Units look through branches, early returns, structs by value and functions that are not static.
// The host still gets each result before it reads it, whichever launch came last.
// RUN: %cc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t | diff - %t.expected
// RUN: %eager HEDDLE_LOG=unit %t 2> %t.log | diff - %t.expected
// RUN: FileCheck %s --check-prefix=HOST --input-file=%t.log
// RUN: %emulated HEDDLE_LOG=unit,plan %t 2> %t.log | diff - %t.expected
// RUN: grep "^case\|runs fused" %t.log | FileCheck %s
// RUN: FileCheck %s --check-prefix=PLAN --input-file=%t.log
// In a shared library, another definition may take the place of `scale`, which only the
// running program can rule out.
// RUN: %heddlecc -O2 -fPIC %s -o %t.shared
// RUN: %eager HEDDLE_LOG=unit %t.shared 2>&1 > %t.out | not grep "wavefront of"
// RUN: %emulated HEDDLE_LOG=unit %t.shared 2>&1 > %t.out | grep "runs fused"
// RUN: %heddlecc -O2 -fPIC -fno-semantic-interposition %s -o %t.bound
// RUN: %eager HEDDLE_LOG=unit %t.bound 2>&1 > %t.out | grep "wavefront of"
#include <stdio.h>

enum { N = 300 };
typedef struct {
    int n;
    double gain, *field;
} Block;

void scale(int n, double *x, double gain) {
    if (gain == 1)
        return;
#pragma acc parallel loop copy(x[0 : n])
    for (int i = 0; i < n; i++)
        x[i] *= gain;
}

__attribute__((weak)) void replaceable(int n, double *x) {
#pragma acc parallel loop copy(x[0 : n])
    for (int i = 0; i < n; i++)
        x[i] += 1;
}

void add_block(Block block) {
#pragma acc parallel loop present(block.field[0 : block.n])
    for (int i = 0; i < block.n; i++)
        block.field[i] += block.gain;
}

// Unrolled for its sweep, this sets `from` three times.
void spread(Block block, double *to) {
    static const int shifts[] = {0, 1, -1};
#pragma acc parallel loop present(block.field[0 : N], to[0 : N])
    for (int i = 0; i < block.n; i++)
        for (int k = 0; k < 3; k++) {
            int from = (i + shifts[k] + block.n) % block.n;
            to[i] += block.field[from];
        }
}

// Nothing is present, so each region's results come back only as it is launched.
static double first_after(double *x, double *y, int flags) {
    scale(N, x, 2);
    if (flags & 1)
        scale(N, y, 3);
    else if (flags & 2)
        scale(N, x, 1);
    double seen = x[0] + y[0];
    scale(N, y, seen);
    return seen;
}

static void chain(double *x, double gain, int is_long) {
    fprintf(stderr, "case chain\n");
    scale(N, x, gain);
    scale(N, x, 0.5);
    if (is_long)
        scale(N, x, 4);
}

static void blocks(Block first, Block second) {
    fprintf(stderr, "case blocks\n");
    add_block(first);
    add_block(second);
    add_block(first);
}

int main(void) {
    static double x[N], y[N];
    for (int i = 0; i < N; i++)
        x[i] = y[i] = i % 7 + 1;
    for (int flags = 0; flags < 3; flags++)
        printf("%g\n", first_after(x, y, flags));
#pragma acc data copy(x, y)
    {
        // CHECK:      case chain
        // CHECK-NEXT: runs fused; loops: 3
        chain(x, 2, 1);
        // CHECK-NEXT: case chain
        // CHECK-NEXT: runs fused; loops: 2
        chain(x, 1, 1);
        // CHECK-NEXT: case chain
        // CHECK-NEXT: case weak
        chain(x, 1, 0);
        fprintf(stderr, "case weak\n");
        // PLAN: not fused with the region at {{.*}}open_units.c:{{[0-9]+}}: {{.*}} no unit holds
        // CHECK-NEXT: runs fused; loops: 2
        // HOST: case weak
        // HOST-NEXT: case blocks
        replaceable(N, x);
        replaceable(N, x);
        // CHECK-NEXT: case blocks
        // HOST: wavefront of 3 sweeps
        blocks((Block){N, 0.25, x}, (Block){N, 3, y});
        Block left = {N, 0, x}, right = {N, 0, y};
        // HOST-NEXT: case periodic
        // HOST-NEXT: wavefront of 2 sweeps
        fprintf(stderr, "case periodic\n");
        spread(left, y);
        spread(right, x);
    }
    for (int i = 0; i < N; i++)
        printf("%g %g\n", x[i], y[i]);
    return 0;
}
