/* The library's routines that take a queue or a device's number. The emulated device runs queued
 * work only when something waits for it, so a wait that does nothing leaves a wrong value. */
// RUN: %heddlecc %s -o %t
// RUN: %unoptimized HEDDLE_NVRTC=none HEDDLE_EMULATED_DEVICES=2 %t
#include "../check.h"
#include <openacc.h>

enum { N = 4, BYTES = N * sizeof(int) };
static int a[N], b[N];

static void add(int *values, int amount, int queue) {
#pragma acc parallel loop present(values[0:N]) async(queue)
    for (int i = 0; i < N; i++)
        values[i] += amount;
}

/* The last element on the device, read on a queue of its own, which waits for no other. */
static int peek(int *values) {
    int seen = -1;
    acc_memcpy_from_device_async(&seen, acc_deviceptr(values + N - 1), sizeof seen, 9);
    acc_wait(9);
    return seen;
}

static void reference_counts(void) {
    a[N - 1] = 1;
    acc_copyin_async(a, BYTES, 1);
    void *device = acc_pcopyin(a, BYTES);
    CHECK(acc_present_or_copyin(a, BYTES) == device && acc_present_or_create(a, BYTES) == device,
          1);
    add(a, 10, 1);
    acc_delete_async(a, BYTES, 1);
    acc_copyout_async(a, BYTES, 1);
    acc_wait(1);
    CHECK(a[N - 1], 1);
    acc_copyout_finalize_async(a, BYTES, 1);
    acc_async_wait(1);
    CHECK(a[N - 1], 11);
    CHECK(acc_is_present(a, BYTES), 0);

    acc_create_async(a, BYTES, 1);
    acc_create(a, BYTES);
    acc_update_device_async(a, BYTES, 1);
    add(a, 100, 1);
    acc_copyout_finalize(a, BYTES);
    CHECK(a[N - 1], 111);
    for (int queued = 0; queued < 2; queued++) {
        acc_copyin(a, BYTES);
        acc_copyin(a, BYTES);
        add(a, 1, 1);
        queued ? acc_delete_finalize_async(a, BYTES, 1) : acc_delete_finalize(a, BYTES);
        acc_async_wait_all();
        CHECK_AT(queued, acc_is_present(a, BYTES), 0);
        CHECK_AT(queued, a[N - 1], 111);
    }
}

static void waits(void) {
    a[N - 1] = 0;
    acc_copyin(a, BYTES);
    for (int way = 0; way < 6; way++) {
        add(a, 1, 1);
        CHECK_AT(way, peek(a), way);
        if (way == 0)
            acc_wait_async(1, 9);
        else if (way == 1)
            acc_wait_all_async(9);
        else if (way == 2)
            acc_wait_device_async(1, 9, 0);
        else if (way == 3)
            acc_wait_all_device_async(9, 0);
        else if (way == 4)
            acc_wait_device(1, 0);
        else
            acc_wait_all_device(0);
        CHECK_AT(way, peek(a), way + 1);
    }

    acc_set_default_async(3);
    add(a, 1, acc_async_noval);
    acc_wait_all_device(1);
    CHECK(acc_async_test_device(3, 1) && acc_async_test_all_device(1), 1);
    CHECK(peek(a), 6);
    int queues[] = {acc_async_sync, 3};
    CHECK(acc_wait_any_device(2, queues, 0), 1);
    CHECK(acc_async_test_device(3, 0) && acc_async_test_all_device(0), 1);
    acc_update_self_async(a, BYTES, 9);
    acc_wait(9);
    CHECK(a[N - 1], 7);
    acc_delete(a, BYTES);
}

static int region_on_host(int awaited_device) {
    int on_host = 0;
#pragma acc serial if (0) wait(devnum : awaited_device : 1) copyout(on_host)
    on_host = acc_on_device(acc_device_host);
    return on_host;
}

static void waits_across_devices(void) {
    a[N - 1] = 0;
    acc_copyin(a, BYTES);
    for (int way = 0; way < 3; way++) {
        add(a, 1, 1);
        acc_set_device_num(1, acc_device_nvidia);
        if (way == 0)
            acc_wait_device_async(1, 2, 0);
        else if (way == 1)
            acc_wait_all_device_async(2, 0);
        else
            CHECK(region_on_host(0), 1);
        acc_wait(2);
        acc_set_device_num(0, acc_device_nvidia);
        CHECK_AT(way, peek(a), way + 1);
    }
    int missing = 2;
    CHECK(region_on_host(missing), 1);
#pragma acc wait(devnum : missing : 1) if (missing < acc_get_num_devices(acc_device_nvidia))
    acc_delete(a, BYTES);
}

static void attachments(void) {
    static int *holder = a;
    void **place = (void **)&holder, *seen;
    void *device = acc_copyin(a, BYTES), *device_place = acc_copyin(place, sizeof holder);
    for (int way = 0; way < 3; way++) {
        acc_attach_async(place, 1);
        acc_attach(place);
        acc_detach_async(place, 1);
        acc_memcpy_from_device(&seen, device_place, sizeof seen);
        CHECK_AT(way, seen == device, 1);
        if (way == 0) {
            acc_detach_async(place, 1);
        } else {
            acc_attach(place);
            way == 1 ? acc_detach_finalize(place) : acc_detach_finalize_async(place, 1);
        }
        acc_memcpy_from_device(&seen, device_place, sizeof seen);
        CHECK_AT(way, seen == a, 1);
    }
    acc_delete(place, sizeof holder);
    acc_delete(a, BYTES);
}

static void copies(void) {
    int first[N] = {0, 0, 0, 20}, *bare = b;
    void *device_a = acc_create(a, BYTES), *device_b = acc_create(b, BYTES);
    acc_memcpy_to_device_async(device_a, first, BYTES, 1);
    add(a, 1, 1);
    acc_memcpy_device_async(device_b, device_a, BYTES, 1);
#pragma acc update self(bare)
    CHECK(b[N - 1], 21);

    acc_init_device(1, acc_device_nvidia);
    acc_set_device_num(1, acc_device_nvidia);
    acc_create(b, BYTES);
    acc_set_device_num(0, acc_device_nvidia);
    add(a, 1, 2);
    acc_memcpy_d2d_async(b, a, BYTES, 1, 0, 2);
    acc_wait(2);
    acc_set_device_num(1, acc_device_nvidia);
    CHECK(peek(b), 22);
    acc_update_device(b, BYTES);
    CHECK(peek(b), 21);
    acc_shutdown_device(1, acc_device_nvidia);
    CHECK(acc_is_present(b, BYTES), 0);
    acc_set_device_num(0, acc_device_nvidia);
    CHECK(peek(a), 22);
}

int main(void) {
    reference_counts();
    waits();
    waits_across_devices();
    attachments();
    copies();
    return 0;
}
