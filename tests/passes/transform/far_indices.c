// An unsigned index may pass 2^63, and long steps may cover more than half of any type.
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t && %eager %t && %emulated %t && %unoptimized %t
// RUN: %heddlecc -O3 -fsanitize=signed-integer-overflow -fno-sanitize-recover %s -o %t.checked
// RUN: %host %t.checked
#include "../../check.h"

#include <stdint.h>

#define HALF (UINT64_C(1) << 63)
enum { N = 1000 };
static int a[N];

static void row(uint64_t low, uint64_t high) {
    uint64_t last = 0;
#pragma acc kernels
    for (uint64_t i = low; i < high; i++) {
        last = i;
        a[i - low] = (int)(i >> 62);
    }
    CHECK(last, high - 1);
    for (int k = 0; k < N; k++)
        CHECK_AT(k, a[k], (low + k) >> 62);
}

static void from_a_constant(uint64_t high) {
    double above = 0;
#pragma acc parallel loop reduction(+ : above)
    for (uint64_t i = HALF - 500; i < high; i++)
        above += (double)(i >> 63);
    CHECK(above, high - HALF);
}

static void downward(uint64_t high, uint64_t low) {
    int above = 0;
#pragma acc parallel loop reduction(+ : above)
    for (uint64_t i = high; i > low; i--)
        above += i >= HALF;
    CHECK(above, high - HALF + 1);
}

static void nests(uint64_t low, uint64_t high) {
    int collapsed = 0;
#pragma acc parallel loop collapse(2) reduction(+ : collapsed)
    for (uint64_t j = HALF - 5; j < HALF + 5; j++)
        for (uint64_t i = low; i < high; i++)
            collapsed += i >= HALF && j >= HALF;
    CHECK(collapsed, 5 * (high - HALF));
#pragma acc parallel loop gang
    for (int j = 0; j < 10; j++) {
        int above = 0;
#pragma acc loop vector reduction(+ : above)
        for (uint64_t i = low; i < high; i++)
            above += i >= HALF;
        a[j] = above;
    }
    CHECK(a[9], high - HALF);
}

static void long_steps(uint64_t step, int64_t signed_step) {
    int trips = 0;
#pragma acc parallel loop reduction(+ : trips)
    for (uint64_t i = 0; i < 15 * step; i += step)
        trips += i >= HALF ? 100 : 1;
    CHECK(trips, 708);
#pragma acc parallel loop reduction(+ : trips)
    for (int64_t i = -6 * signed_step; i < 6 * signed_step; i += signed_step)
        trips += 1 + (i >= 0);
    CHECK(trips, 708 + 18);
}

static void followers(uint64_t step) {
#pragma acc parallel loop
    for (uint64_t i = 0, j = 0; i < 15 * step; i += step, j++)
        a[j] = (int)(i / step);
#pragma acc parallel loop
    for (uint64_t i = 15 * step, j = 29; i > 0; i -= step, j--)
        a[j] = (int)(i / step) + 14;
    for (int k = 0; k < 30; k++)
        CHECK_AT(k, a[k], k);
}

static void past_zero(uint64_t last, unsigned narrow) {
#pragma acc parallel loop
    for (uint64_t i = last, j = 0; i != UINT64_MAX; i--, j++)
        a[i] = (int)j;
#pragma acc parallel loop
    for (unsigned i = narrow; i != UINT32_MAX; i--)
        a[i] += (int)(2 * i);
    for (int k = 0; k < 30; k++)
        CHECK_AT(k, a[k], 29 + k);
}

static void idle_step(int zero) {
#pragma acc parallel loop
    for (int i = 0; i < 30; i++) {
        a[i] = i;
        for (int k = 0; k < zero * i; k += 8 / zero)
            a[i]++;
    }
    CHECK(a[29], 29);
}

static void narrow_steps(int step) {
    int trips = 0;
#pragma acc parallel loop reduction(+ : trips)
    for (int i = -2 * step; i < 2 * step; i += step)
        trips++;
#pragma acc parallel loop reduction(+ : trips)
    for (unsigned i = 0; i < 4U * step; i += step)
        trips += 10;
#pragma acc parallel loop reduction(+ : trips)
    for (unsigned i = 0; i < 4U * step; i += 1000000000)
        trips += 100;
    CHECK(trips, 444);
}

int main(void) {
    narrow_steps(1000000000);
    row(HALF - 500, HALF + 500);
    row(UINT64_MAX - N, UINT64_MAX);
    from_a_constant(HALF + 500);
    downward(HALF + 500, HALF - 500);
    nests(HALF - 50, HALF + 50);
    long_steps(HALF / 8, INT64_C(1) << 60);
    followers(HALF / 8);
    past_zero(29, 29);
    idle_step(0);
    return 0;
}
