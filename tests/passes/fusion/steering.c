// `fuse`, `nofuse` and `fission` are obeyed where they are legal, and dropped with a reason elsewhere.
// RUN: %heddlecc %s -o %t
// RUN: %host %t
// RUN: %emulated HEDDLE_LOG=launch %t 2>&1 | FileCheck %s
// RUN: echo "steering.c:kept_apart:2 fuse" > %t.schedule
// RUN: env HEDDLE_SCHEDULE=%t.schedule %heddle explain --details %s 2>&1 | FileCheck %s --check-prefix=FILE
#include "../../check.h"

#include <limits.h>

enum { N = 301 };
static int a[N], b[N], c[N];

// CHECK-COUNT-2: launch {{.*}} kept_apart
// FILE: fused the loops at lines [[@LINE+2]] and [[@LINE+6]]
static void kept_apart(void) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        a[i] = i;
#pragma heddle nofuse
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        b[i] = a[i] + 1;
}

// CHECK-NEXT: warning: 'fuse' is dropped; not fused {{.*}} writes of 'c'
// CHECK-COUNT-2: launch {{.*}} illegal
static void illegal(void) {
#pragma acc parallel loop
    for (int i = 1; i < N; i++)
        c[i] = b[i];
#pragma heddle fuse
#pragma acc parallel loop
    for (int i = 1; i < N; i++)
        b[i] = c[i - 1];
}

// The second part computes `twice` again, and loads `updated` from where the first has left it.
// CHECK-COUNT-2: launch {{.*}} cut
static long cut(int pick) {
    long sum = 0;
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < N; i++) {
        int twice = 2 * b[i], updated = a[i] + 5, table[4];
        a[i] = updated;
        sum += twice;
#pragma heddle fission
        for (int k = 0; k < pick; k++)
            table[k] = k * twice;
        c[i] = table[(i + 1) % pick] + updated;
        sum += c[i];
    }
    return sum;
}

// Only scratch memory can keep `old` and `digits`.
// CHECK-COUNT-2: launch {{.*}} carried
// FILE: the kernel is cut here, as asked; scratch memory carries 'digits', 'old', 16 bytes
static void carried(void) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        int old = a[i], digits[3] = {0};
        digits[old % 3] = old;
        a[i] = 0;
#pragma heddle fission
        b[i] = 2 * old - digits[(i + 5) % 3];
    }
}

// CHECK-NEXT: warning: 'fission' is dropped: the variable-length array 'row' would cross it
// CHECK-NEXT: launch {{.*}} lost
static void lost(int width) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        int row[width];
        row[i % width] = b[i];
        b[i] = 0;
#pragma heddle fission
        b[i] += row[i % width];
    }
}

// The first part would add to the total that the second reads as it was before the loop.
// CHECK-NEXT: warning: 'fission' is dropped: the first part may write {{.*}} of 'total'
// CHECK-NEXT: launch {{.*}} read_before
static void read_before(void) {
    int total = 5, before[N];
#pragma acc kernels
    {
        int old = total;
        for (int i = 0; i < N; i++) {
            total += i;
#pragma heddle fission
            before[i] = old;
        }
    }
    CHECK(total, 5 + N * (N - 1) / 2);
    CHECK(before[N - 1], 5);
}

// With LONG_MAX as its bound, the inner loop's reach would wrap round to nothing.
// CHECK-NEXT: warning: 'fuse' is dropped; not fused {{.*}} writes of 'line'
// CHECK-COUNT-2: launch {{.*}} without_limit
// CHECK-NOT: launch
static void without_limit(long most) {
    static int line[2 * N + 2], sums[N];
#pragma acc data copy(line, sums)
    {
#pragma acc parallel loop
        for (int i = 0; i < N; i++)
            line[2L * i] = i;
#pragma heddle fuse
#pragma acc parallel loop
        for (int i = 0; i < N; i++)
            for (long k = 0; k < most; k++) {
                if (k == 3)
                    break;
                sums[i] += line[2L * i + k];
            }
    }
    for (int i = 0; i < N - 1; i++)
        CHECK_AT(i, sums[i], 2 * i + 1);
}

int main(void) {
    long sum, wanted = 0;
#pragma acc data copy(a, b, c)
    {
        kept_apart();
        fflush(stdout);
        illegal();
        sum = cut(3);
        carried();
        lost(5);
    }
    for (int i = 0; i < N; i++) {
        int twice = 2 * (i == 0 ? 1 : i == 1 ? 0 : i);
        CHECK_AT(i, b[i], i + 5);
        CHECK_AT(i, c[i], (i + 1) % 3 * twice + i + 5);
        wanted += twice + c[i];
    }
    CHECK(sum, wanted);
    read_before();
    without_limit(LONG_MAX);
    return 0;
}
