/* A thread that has the data's address can wait through CUDA, and a plain store can tell it when.
 * So such launches are held only while no other thread lives, even one that never calls OpenACC. */
// RUN: %heddlecc -O2 -pthread %s -o %t
// RUN: %host %t
// RUN: %gpu %t
// RUN: %emulated HEDDLE_LOG=launch,unit %t 2>&1 | FileCheck %s --implicit-check-not="heddle: launch"
#include "../../check.h"

#include <openacc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { N = 100 };
static atomic_int launched;
static sem_t may_end;

__attribute__((noinline)) static void fill(double *a, double value) {
#pragma acc parallel loop deviceptr(a) async(1)
    for (int i = 0; i < N; i++)
        a[i] = value;
}

__attribute__((noinline)) static void twice(double *a) {
#pragma acc parallel loop deviceptr(a) async(1)
    for (int i = 0; i < N; i++)
        a[i] *= 2;
}

static void (*volatile unseen_fill)(double *, double) = fill;

static void run_both(double *a, double value) {
    unseen_fill(a, value);
    atomic_store_explicit(&launched, 1, memory_order_release);
    twice(a);
    acc_wait(1);
    double last = 0;
    acc_memcpy_from_device(&last, a + N - 1, sizeof last);
    CHECK(last, 2 * value);
}

static void *idle(void *unused) {
    sem_wait(&may_end);
    return unused;
}

int main(void) {
    double *a = acc_malloc(N * sizeof *a);
    // CHECK: heddle: launch
    run_both(a, 3);

    pthread_t thread;
    sem_init(&may_end, 0, 0);
    pthread_create(&thread, NULL, idle, NULL);
    // CHECK: is not held back, since another thread may wait for it through CUDA
    // CHECK-COUNT-2: heddle: launch
    run_both(a, 5);
    sem_post(&may_end);
    pthread_join(thread, NULL);
    acc_free(a);
    return 0;
}
