/* Launches of other files fuse and are replayed, however those were compiled and linked. The file
 * that calls them needs no directive. */
// RUN: %heddlecc -O2 %s %S/Inputs/first.c %S/Inputs/second.c -o %t
// RUN: %host %t
// RUN: %gpu %t
// RUN: %watched HEDDLE_LOG=launch %t 2>&1 | FileCheck %s --implicit-check-not=heddle:
// RUN: %unoptimized HEDDLE_LOG=launch %t 2>&1 | grep -c "heddle: launch" | grep -x 265
// RUN: %heddlecc -O0 -fPIC -shared %S/Inputs/first.c %S/Inputs/second.c -o %t.so
// RUN: %cc -O0 -fstack-protector-all -fcf-protection -no-pie -I%root/include -c %s -o %t.o
// RUN: %heddlecc -no-pie -Wl,-z,now %t.o %t.so -o %t.shared
// RUN: %emulated HEDDLE_LOG=launch %t.shared 2>&1 | FileCheck %s --implicit-check-not=heddle:
/* Functions that the loader has yet to bind are opaque, but only until it has. */
// RUN: %heddlecc -no-pie -Wl,-z,lazy %t.o %t.so -o %t.lazy
// RUN: %emulated HEDDLE_LOG=launch %t.lazy 2>&1 | FileCheck %s --check-prefix=LAZY
#include "../../check.h"
#include "Inputs/steps.h"

#include <openacc.h>

enum { N = 1000, LAPS = 120 };
static double a[N], b[N], c[N];

static void chain(int queue, double amount) {
    scale(queue, N, b, a, 2);
    shift(queue, N, b, amount);
    shift(queue, N, b, -3);
}

static double chained(int i, double amount) {
    return i % 2 ? 4 * i + 7 + amount : 2 * i + 3 + amount;
}

int main(void) {
    for (int i = 0; i < N; i++)
        a[i] = i;
    enter(N, a);
    enter(N, b);
    enter(N, c);

    // CHECK: steps
    // CHECK-COUNT-4: heddle: launch
    fputs("steps\n", stderr);
    for (int step = 0; step < 4; step++) {
        chain(1, step);
        square_twice(1, N, c, b);
        acc_wait(1);
    }
    acc_update_self(c, sizeof c);
    for (int i = 0; i < N; i++) {
        double square = chained(i, 3) * chained(i, 3);
        CHECK_AT(i, c[i], square * square);
    }

    // CHECK: synchronous
    // CHECK-NEXT: heddle: launch
    // CHECK-NEXT: laps
    // LAZY: synchronous
    // LAZY-NEXT: heddle: launch
    // LAZY-NEXT: laps
    fputs("synchronous\n", stderr);
    chain(acc_async_sync, 9);
    acc_update_self(b, sizeof b);
    for (int i = 0; i < N; i++)
        CHECK_AT(i, b[i], chained(i, 9));

    /* Two kernels a lap, after another and before a lap's first half. */
    // CHECK-COUNT-129: heddle: launch
    // CHECK-NEXT: heddle: graph of the last 64 launches, new
    // CHECK-COUNT-64: heddle: launch
    // CHECK-NEXT: heddle: graph of the last 64 launches, replayed
    // CHECK-COUNT-49: heddle: launch
    fputs("laps\n", stderr);
    smooth(2, N, b, a);
    for (int lap = 0; lap < LAPS; lap++) {
        smooth(2, N, c, b);
        smooth(2, N, b, c);
    }
    smooth(2, N, c, b);
    acc_wait_all();
    acc_update_self(c, sizeof c);
    for (int i = 0; i < N; i++)
        CHECK_AT(i, c[i], (i + 2 * LAPS + 2) % N + 2 * LAPS + 2);
    return 0;
}
