/* The interior of a nest runs without its boundary tests, and the boundary still gets them. */
// RUN: %heddlecc -O2 %s -o %t
// RUN: %emulated HEDDLE_LOG=plan %t 2>&1 | FileCheck %s --implicit-check-not='is split off'
// RUN: env HEDDLE_NVRTC=none HEDDLE_DISABLE=split %heddle explain --details %s --set n=2048 | not grep 'is split off'
// RUN: env HEDDLE_NVRTC=none %heddle explain %s --set n=2048 --emit cuda | FileCheck %s --check-prefix=WIDE
#include "../../check.h"

#include <limits.h>

enum { ROWS = 64, LONGEST = 2048 };

static int in[ROWS * LONGEST], out[ROWS * LONGEST];

static int masked_value(int n, int j, int i) {
    if (i == 0 || j == 0 || i == n - 1 || j == ROWS - 1)
        return -1;
    return in[j * n + i - 1] + 2 * in[j * n + i + 1] + in[(j - 1) * n + i] - in[(j + 1) * n + i];
}

static int clamped_value(int n, int j, int i) {
    int left = i - 1, right = i + 1 < n ? i + 1 : n - 1;
    if (left < 0)
        left = 0;
    return in[j * n + left] - in[j * n + right] + (i > 2 && in[j * n + i - 3] > 50);
}

static int periodic_value(int n, int j, int i) {
    return in[j * n + (i + 1) % n] + 3 * in[j * n + (i + n - 1) % n] - in[(j + 1) % ROWS * n + i];
}

static int blurred_value(int n, int j, int i) {
    int sum = 0;
    for (int down = -1; down <= 1; down++)
        for (int across = 2; across > -3; across--) {
            int y = j + down, x = i + across;
            if (y < 0 || y >= ROWS || x < 0 || x >= n)
                continue;
            sum += in[y * n + x] * (across + 3);
        }
    return sum;
}

static int checkered_value(int n, int j, int i) {
    return (i + j) % 2 ? in[j * n + i] : 0;
}

static void check_sweep(int n, int (*value)(int, int, int)) {
    for (int j = 0; j < ROWS; j++)
        for (int i = 0; i < n; i++)
            CHECK_AT(j * n + i, out[j * n + i], value(n, j, i));
}

static void masked(int n) {
#pragma heddle coarsen(2, 4) layout(adjacent)
// WIDE: void masked_
// WIDE: HD_LOAD_READ_ONLY(hd_u32x2,
// WIDE: void clamped_
// CHECK: :[[@LINE+1]]:{{.*}} the interior is split off
#pragma acc parallel loop collapse(2)
    for (int j = 0; j < ROWS; j++)
        for (int i = 0; i < n; i++)
            out[j * n + i] = masked_value(n, j, i);
    check_sweep(n, masked_value);
}

static void clamped(int n) {
#pragma heddle coarsen(4)
// CHECK: :[[@LINE+1]]:{{.*}} the interior is split off
#pragma acc parallel loop collapse(2)
    for (int j = 0; j < ROWS; j++)
        for (int i = n - 1; i >= 0; i--)
            out[j * n + i] = clamped_value(n, j, i);
    check_sweep(n, clamped_value);
}

static void periodic(int n) {
#pragma heddle coarsen(4, 2) layout(adjacent)
// CHECK: :[[@LINE+1]]:{{.*}} the interior is split off
#pragma acc parallel loop collapse(2)
    for (int j = 0; j < ROWS; j++)
        for (int i = 0; i < n; i++)
            out[j * n + i] = periodic_value(n, j, i);
    check_sweep(n, periodic_value);
}

static void blurred(int n) {
#pragma heddle coarsen(2, 2)
// CHECK: :[[@LINE+1]]:{{.*}} the interior is split off
#pragma acc parallel loop collapse(2)
    for (int j = 0; j < ROWS; j++)
        for (int i = 0; i < n; i++)
            out[j * n + i] = blurred_value(n, j, i);
    check_sweep(n, blurred_value);
}

static void flattened_with_a_sum(int n) {
    long total = 0, expected = 0;
#pragma heddle coarsen(4)
// CHECK: :[[@LINE+1]]:{{.*}} the interior is split off
#pragma acc parallel loop reduction(+ : total)
    for (int cell = 0; cell < ROWS * n; cell++) {
        if (cell % n == 0)
            continue;
        total += in[cell] * in[cell - 1];
    }
    for (int cell = 0; cell < ROWS * n; cell++)
        expected += cell % n ? in[cell] * in[cell - 1] : 0;
    CHECK(total, expected);
}

/* At the bounds of these loops, which no trip reaches, the sums in the tests would overflow. */
static int leaving_value(int n, int j, int i) {
    int sum = 0;
    for (long k = 0; k < LONG_MAX; k++) {
        if (i + k >= n)
            break;
        sum += in[j * n + i + k];
        if (k == 2)
            break;
    }
    for (int k = 0; k < INT_MAX; k++) {
        if (i + k >= n)
            break;
        sum += in[j * n + i + k];
        if (k == 2)
            break;
    }
    return sum;
}

static void leaving(int n) {
#pragma heddle coarsen(2)
#pragma acc parallel loop collapse(2)
    for (int j = 0; j < ROWS; j++)
        for (int i = 0; i < n; i++)
            out[j * n + i] = leaving_value(n, j, i);
    check_sweep(n, leaving_value);
}

/* Every warp would take both paths. */
static void checkered(int n) {
#pragma heddle coarsen(2, 2)
#pragma acc parallel loop collapse(2)
    for (int j = 0; j < ROWS; j++)
        for (int i = 0; i < n; i++)
            out[j * n + i] = checkered_value(n, j, i);
    check_sweep(n, checkered_value);
}

int main(void) {
    for (int k = 0; k < COUNT(in); k++)
        in[k] = pattern(k);
    masked(LONGEST);
    clamped(LONGEST - 3);
    periodic(LONGEST);
    blurred(LONGEST - 1);
    flattened_with_a_sum(LONGEST - 5);
    leaving(LONGEST);
    checkered(LONGEST);
    return 0;
}
