/* Short rows are flattened, so that blocks are whole warps and few lanes idle. */
// RUN: %heddlecc -O2 %s -o %t
// RUN: %watched HEDDLE_LOG=plan,launch %t 2>&1 | FileCheck %s

// The schedule that is printed asks for the same kernels.
// DEFINE: %{explain} = %heddle explain --details %s --set n=30000 --set m=33
// RUN: %{explain} --emit schedule > %t.schedule && %{explain} --emit cuda > %t.cuda
// RUN: env HEDDLE_SCHEDULE=%t.schedule %{explain} --emit cuda | diff - %t.cuda
#include "../../check.h"

enum { POINTS = 30000, SIZE = POINTS * 33 };
static int a[SIZE];

// CHECK: plan {{.*}} corners {{.*}} split(p: *, w: *, x: *, y: *, z: *)
// CHECK: the loops over 'p', 'w', 'x', 'y' and 'z' are flattened into one of 480000 iterations
// CHECK: 100% of lanes have work
// CHECK: launch {{.*}} block({{64|128|256|512}}, 1, 1)
static void corners(int n) {
#pragma acc parallel loop collapse(5)
    for (int p = 0; p < n; p++)
        for (int w = 0; w < 2; w++)
            for (int x = 0; x < 2; x++)
                for (int y = 0; y < 2; y++)
                    for (int z = 0; z < 2; z++)
                        a[p * 16 + w * 8 + x * 4 + y * 2 + z] = p + 3 * w + 5 * x + 7 * y + 11 * z;
}

// A reduction needs whole warps, which rows of 33 would leave half idle.
// CHECK: plan {{.*}} rows {{.*}} split(i: *, j: *)
static long rows(int n, int m) {
    long total = 0;
#pragma acc parallel loop collapse(2) reduction(+ : total)
    for (int i = n - 1; i >= 0; i--)
        for (int j = 0; j < m; j++)
            total += a[i * m + j] * (j + 1L);
    return total;
}

// Idle lanes are counted against whole warps.
// CHECK: plan {{.*}} asked block(40)
// CHECK: 63% of lanes have work
static void asked(int n) {
#pragma heddle block(40) coarsen(1)
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
        a[i] = 0;
}

// The loops that are named go innermost.
// CHECK: plan {{.*}} named block(64) coarsen(3) {{.*}} order(j, k, i) split(k: *, j: *)
static void named(int m) {
#pragma heddle split(k : *, j : *) block(64) coarsen(3)
#pragma acc parallel loop collapse(3)
    for (int k = 0; k < m; k += 2)
        for (int j = 1; j < m; j++)
            for (int i = 0; i < m; i++)
                a[(k * m + j) * m + i] += k + 100 * j + 10000 * i;
}

int main(void) {
    corners(POINTS);
    long want = 0;
    for (int k = 0; k < POINTS * 16; k++) {
        CHECK_AT(k, a[k],
                 k / 16 + 3 * (k >> 3 & 1) + 5 * (k >> 2 & 1) + 7 * (k >> 1 & 1) + 11 * (k & 1));
        want += a[k] * (k % 33 + 1L);
    }
    CHECK(rows(POINTS, 33), want);
    CHECK(rows(POINTS, 0), 0);
    asked(40000);
    named(33);
    for (int at = 0; at < 33 * 33 * 33; at++) {
        int k = at / 33 / 33, j = at / 33 % 33;
        CHECK_AT(at, a[at], k % 2 || !j ? 0 : k + 100 * j + 10000 * (at % 33));
    }
    // CHECK: passed
    puts("passed");
    return 0;
}
