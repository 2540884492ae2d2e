// Arithmetic on local scalars between regions ends no unit: the loops still fuse, and a time loop
// that swaps its arrays still does not wait. What a launch has yet to read is never changed.
// RUN: %heddlecc -Wall -Wextra -Werror %s -o %t
// RUN: %host %t
// RUN: %emulated HEDDLE_LOG=unit %t 2>&1 | grep -v "not held back" > %t.log
// RUN: FileCheck %s --input-file=%t.log --implicit-check-not=heddle:
#include "../../check.h"

enum { N = 300 };
static long a[N], b[N];

static long declares_and_assigns(long scale) {
    // CHECK: heddle: unit {{.*}}:[[@LINE+1]] runs fused; loops: 3
#pragma acc parallel loop present(a)
    for (int i = 0; i < N; i++)
        a[i] = scale * i;
    const long twice = 2 * scale;
    scale += 4;
#pragma acc parallel loop present(a, b)
    for (int i = 0; i < N; i++)
        b[i] = a[i] + scale + twice;
    long sum = 0;
#pragma acc parallel loop present(b) reduction(+ : sum)
    for (int i = 0; i < N; i++)
        sum += b[i];
    return sum + twice;
}

static void swaps(long *from, long *to) {
    long time = 0;
    while (time < 6) {
        // CHECK-COUNT-2: heddle: unit {{.*}}:[[@LINE+1]] follows a region with no wait between
#pragma acc parallel loop present(from, to)
        for (int i = 0; i < N; i++)
            to[i] = from[N - 1 - i] + time;
        long *old = from;
        from = to, to = old;
        time += 2;
    }
}

/* `kernels` and reductions take scalars by address. */
static long changes_what_is_shared(void) {
    long step = 1, sum = 0;
    for (int lap = 0; lap < 3; lap++) {
        long own = 10L * lap;
#pragma acc kernels present(a)
        for (int i = 0; i < N; i++)
            a[i] += own;
    }
    for (int lap = 0; lap < 3; lap++) {
#pragma acc kernels present(a)
        for (int i = 0; i < N; i++)
            a[i] += step;
        step *= 2;
    }
    for (int lap = 0; lap < 3; lap++) {
        sum = 0;
#pragma acc parallel loop present(a) reduction(+ : sum)
        for (int i = 0; i < N; i++)
            sum += a[i];
    }
    return sum;
}

int main(void) {
    long triangle = N * (N - 1) / 2;
#pragma acc data copyout(a, b)
    {
        CHECK(declares_and_assigns(3), 3 * triangle + 13L * N + 6);
        swaps(b, a);
        CHECK(changes_what_is_shared(), 3 * triangle + (13 + 6 + 30 + 7) * N);
    }
    for (int i = 0; i < N; i++)
        CHECK_AT(i, a[i], 3 * (N - 1 - i) + 13 + 6 + 30 + 7);
    return 0;
}
