/* A thread that is told of a launch by a plain store, and waits for its queue, sees its result. */
// RUN: %heddlecc -O2 -pthread %s %S/Inputs/first.c %S/Inputs/second.c -o %t
// RUN: %host %t
// RUN: %gpu %t
// RUN: %emulated HEDDLE_LOG=unit %t 2>&1 | FileCheck %s
// CHECK: starts a trace
// CHECK: is not held back, since other threads use the GPU
#include "../../check.h"
#include "Inputs/steps.h"

#include <openacc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { N = 100, ROUNDS = 20 };
static double a[N], b[N], c[N];
static atomic_int launched, checked;

static void *check_round(void *unused) {
    int round = checked + 1;
    while (launched < round)
        sched_yield();
    acc_wait(1);
    acc_update_self(a, sizeof a);
    CHECK(a[0], 3 * round);
    checked = round;
    return unused;
}

static int has_been_checked(int round) {
    return atomic_load_explicit(&checked, memory_order_acquire) == round;
}

int main(void) {
    enter(N, a);
    enter(N, b);
    enter(N, c);
    for (int round = 1; round <= ROUNDS; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, check_round, NULL);
        shift(1, N, a, 0);
        atomic_store_explicit(&launched, round, memory_order_release);
        /* Only libheddle is called from here on. */
        do {
            smooth(2, N, b, c);
            smooth(2, N, c, b);
        } while (!has_been_checked(round));
        acc_wait_all();
        pthread_join(thread, NULL);
    }
    return 0;
}
