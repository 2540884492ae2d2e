// Launches on one queue never run at once, whichever threads make them.
// RUN: %heddlecc -O2 -pthread %s -o %t
// RUN: %host %t
// RUN: %eager %t
// RUN: %emulated %t
#include "../check.h"

#include <pthread.h>

enum { N = 20000, STEPS = 400, THREADS = 3 };
static int first[N], second[N];

static void count_first(void) {
#pragma acc parallel loop present(first) async(1)
    for (int i = 0; i < N; i++)
        first[i]++;
}

static void count_second(void) {
#pragma acc parallel loop present(second) async(2)
    for (int i = 0; i < N; i++)
        second[i]++;
}

// It takes long enough between its load and its store for another thread to get a core.
static unsigned state[1], expected;

static unsigned stirred(unsigned value) {
    for (int k = 0; k < 10000000; k++)
        value = (value ^ value >> 7) * 5 + 1;
    return value;
}

// Each loop is a unit, and they take the queues in opposite orders.
static void *count_up(void *is_odd) {
#pragma acc serial present(state) async(1)
    state[0] = stirred(state[0]);
    if (is_odd)
        for (int step = 0; step < STEPS; step++) {
            count_first();
            count_second();
        }
    else
        for (int step = 0; step < STEPS; step++) {
            count_second();
            count_first();
        }
#pragma acc wait
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
#pragma acc data copy(first, second, state)
    {
        for (int k = 0; k < THREADS; k++)
            CHECK(pthread_create(&threads[k], NULL, count_up, k % 2 ? threads : NULL), 0);
        for (int k = 0; k < THREADS; k++)
            pthread_join(threads[k], NULL);
    }
    for (int k = 0; k < THREADS; k++)
        expected = stirred(expected);
    CHECK(state[0], expected);
    for (int i = 0; i < N; i++)
        CHECK_AT(i, first[i] + second[i], 2 * THREADS * STEPS);
    return 0;
}
