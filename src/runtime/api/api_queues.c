/* The library routines for queues. The host device has none: its work is done when it returns. */
#include "openacc.h"

#include "runtime/launch/launch.h"

#include <sched.h>

enum { CURRENT = -1, ALL = -1 };

/* False where nothing can be pending, as on a GPU that has not been used. */
static bool begin(Work *work, HeddleSite site, int number, int async) {
    Gpu *gpu = gpu_current();
    queue_flush();
    if (gpu && number != CURRENT)
        gpu = gpu_numbered(site, number);
    if (!gpu || !gpu->device)
        return false;
    work_begin_at(work, site, gpu, async);
    return true;
}

static int test(HeddleSite site, int number, int queue) {
    Work work;
    return !begin(&work, site, number, queue) || work_test(&work, work.stream);
}

static int test_all(HeddleSite site, int number) {
    Work work;
    bool finished = true;
    if (begin(&work, site, number, acc_async_sync))
        for (uint64_t rest = work_pending_streams(&work); rest; rest &= rest - 1)
            finished &= work_test(&work, __builtin_ctzll(rest));
    return finished;
}

static void wait_for(HeddleSite site, int number, int count, const int *awaited, int queue) {
    Work work;
    /* `queue` is the current device's. For another's work the host itself waits, as it may. */
    bool is_other = number >= 0 && number != gpu_current_number();
    if (begin(&work, site, number, is_other ? acc_async_sync : queue))
        work_after(&work, count, awaited);
}

static int wait_any(HeddleSite site, int number, int count, const int *queues) {
    for (;;) {
        bool any_left = false;
        for (int i = 0; i < count; i++) {
            if (queues[i] == acc_async_sync)
                continue;
            if (test(site, number, queues[i]))
                return i;
            any_left = true;
        }
        if (!any_left)
            return -1;
        sched_yield();
    }
}

int acc_async_test(int queue) {
    return test(CALL_SITE, CURRENT, queue);
}

int acc_async_test_device(int queue, int number) {
    return test(CALL_SITE, number, queue);
}

int acc_async_test_all(void) {
    return test_all(CALL_SITE, CURRENT);
}

int acc_async_test_all_device(int number) {
    return test_all(CALL_SITE, number);
}

void acc_wait(int queue) {
    wait_for(CALL_SITE, CURRENT, 1, &queue, acc_async_sync);
}

void acc_wait_device(int queue, int number) {
    wait_for(CALL_SITE, number, 1, &queue, acc_async_sync);
}

void acc_wait_async(int awaited, int queue) {
    wait_for(CALL_SITE, CURRENT, 1, &awaited, queue);
}

void acc_wait_device_async(int awaited, int queue, int number) {
    wait_for(CALL_SITE, number, 1, &awaited, queue);
}

void acc_wait_all(void) {
    wait_for(CALL_SITE, CURRENT, ALL, NULL, acc_async_sync);
}

void acc_wait_all_device(int number) {
    wait_for(CALL_SITE, number, ALL, NULL, acc_async_sync);
}

void acc_wait_all_async(int queue) {
    wait_for(CALL_SITE, CURRENT, ALL, NULL, queue);
}

void acc_wait_all_device_async(int queue, int number) {
    wait_for(CALL_SITE, number, ALL, NULL, queue);
}

int acc_wait_any(int count, int *queues) {
    return wait_any(CALL_SITE, CURRENT, count, queues);
}

int acc_wait_any_device(int count, int *queues, int number) {
    return wait_any(CALL_SITE, number, count, queues);
}

void acc_async_wait(int queue) {
    acc_wait(queue);
}

void acc_async_wait_all(void) {
    acc_wait_all();
}

int acc_get_default_async(void) {
    return default_async();
}

void acc_set_default_async(int queue) {
    set_default_async(CALL_SITE, queue);
}

static DeviceQueue *give_stream(Work *work) {
    if (work->stream != DEVICE_SYNC_STREAM)
        work->gpu->given_streams |= UINT64_C(1) << work->stream;
    return work_queue(work);
}

void *acc_get_cuda_stream(int queue) {
    Gpu *gpu = gpu_current();
    if (!gpu)
        return NULL;
    Work work = work_begin(CALL_SITE, gpu, queue);
    return device_queue_handle(give_stream(&work));
}

int acc_set_cuda_stream(int queue, void *stream) {
    Gpu *gpu = gpu_current();
    if (!gpu)
        return 0;
    Work work = work_begin(CALL_SITE, gpu, queue);
    work_check(&work, NULL, device_queue_adopt(give_stream(&work), stream));
    return 1;
}
