/* Each GPU has its own data, and each thread its own current GPU. */
// RUN: %heddlecc %s -o %t -pthread
// RUN: %emulated HEDDLE_EMULATED_DEVICES=2 %t
#include "../check.h"
#include <openacc.h>
#include <pthread.h>

enum { N = 100 };

static int values[N];

static void add(int amount) {
#pragma acc parallel loop present(values)
    for (int i = 0; i < N; i++)
        values[i] += amount;
}

static void *on_first(void *unused) {
    CHECK(acc_get_device_num(acc_device_nvidia), 1); /* the main thread's */
    acc_set_device_num(0, acc_device_nvidia);
    CHECK(acc_is_present(values, sizeof values), 0);
    acc_copyin(values, sizeof values);
    CHECK(acc_get_current_cuda_device() == NULL && acc_get_current_cuda_context() != NULL, 1);
    CHECK(acc_set_cuda_stream(1, acc_get_cuda_stream(2)), 1);
    CHECK(acc_get_cuda_stream(1) == acc_get_cuda_stream(2), 1);
    add(1);
    return unused;
}

/* What names no type holds for all, even while the host is the current device. */
static void without_type(void) {
#pragma acc set device_num(0)
    CHECK(acc_get_device_type(), acc_device_host);
    acc_set_device_type(acc_device_nvidia);
    CHECK(acc_get_device_num(acc_device_nvidia), 0);
    CHECK(acc_is_present(values, sizeof values), 1);
    acc_set_device_type(acc_device_host);
#pragma acc shutdown
    acc_set_device_type(acc_device_nvidia);
    CHECK(acc_is_present(values, sizeof values), 0);
}

int main(void) {
    CHECK(acc_get_num_devices(acc_device_nvidia), 2);
    acc_set_device_num(1, acc_device_nvidia);
#pragma acc data copy(values)
    {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, on_first, NULL), 0);
        CHECK(pthread_join(thread, NULL), 0);
        CHECK(acc_get_device_num(acc_device_nvidia), 1);
        acc_memcpy_d2d(values, values, sizeof values / 2, 1, 0);
        add(10);
        acc_set_device_type(acc_device_host); /* the construct still ends where it began */
    }
    CHECK(values[0], 11);
    CHECK(values[N - 1], 10);
    add(100);
    CHECK(values[0], 111);
    acc_set_device_num(5, acc_device_nvidia); /* numbers go round */
    CHECK(acc_get_device_num(acc_device_nvidia), 1);
    acc_set_device_num(2, acc_device_nvidia);
    CHECK(acc_get_device_num(acc_device_nvidia), 0);
    acc_set_device_type(acc_device_host);
    without_type();
    return 0;
}
