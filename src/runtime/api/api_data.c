/* The library routines that stand for data clauses. Each runs as the directive would. */
#include "openacc.h"

#include "runtime/data/data.h"
#include "runtime/host/host_device.h"
#include "runtime/launch/launch.h"

typedef void Directive(const HeddleDirective *directive);

/* For the host device, writing the directive would take longer than all that it does. */
static inline void run(HeddleSite site, Directive *directive, int action, int flags, void *host,
                       size_t bytes, int queue) {
    if (gpu_current() || queue_is_holding()) {
        HeddleData data = {"the data", action, flags, host, .bytes = bytes};
        directive(&(HeddleDirective){site, 1, queue, .data_count = 1, .data = &data});
    } else if (directive == heddle_enter_data) {
        host_array_enters(host, bytes);
    }
}

/* A directive would spend most of its time on ranges, which these lack. */
WHOLE static void run_on_pointer(HeddleSite site, int action, int flags, void **pointer,
                                 int queue) {
    Gpu *gpu = gpu_current();
    queue_flush();
    if (!gpu)
        return;
    Work work;
    work_begin_locked(&work, site, gpu, queue);
    if (pointer && action == HEDDLE_ATTACH)
        data_attach(&work, (void *)pointer);
    else if (pointer)
        data_detach(&work, (void *)pointer, flags & HEDDLE_FINALIZE);
    work_end_locked(&work);
}

/* ON_RANGE and ON_POINTER define NAME, and NAME_async with a queue. */
#define ON_RANGE(name, ...)                                                                        \
    void name(void *host, size_t bytes) {                                                          \
        run(CALL_SITE, __VA_ARGS__, host, bytes, acc_async_sync);                                  \
    }                                                                                              \
    QUEUED_ON_RANGE(name, __VA_ARGS__)
#define QUEUED_ON_RANGE(name, ...)                                                                 \
    void name##_async(void *host, size_t bytes, int queue) {                                       \
        run(CALL_SITE, __VA_ARGS__, host, bytes, queue);                                           \
    }
#define ON_POINTER(name, ...)                                                                      \
    void name(void **pointer) {                                                                    \
        run_on_pointer(CALL_SITE, __VA_ARGS__, pointer, acc_async_sync);                           \
    }                                                                                              \
    void name##_async(void **pointer, int queue) {                                                 \
        run_on_pointer(CALL_SITE, __VA_ARGS__, pointer, queue);                                    \
    }

/* These give the device address. */
#define ENTERING(name, action)                                                                     \
    void *name(void *host, size_t bytes) {                                                         \
        run(CALL_SITE, heddle_enter_data, action, 0, host, bytes, acc_async_sync);                 \
        return acc_deviceptr(host);                                                                \
    }

ENTERING(acc_copyin, HEDDLE_COPYIN)
ENTERING(acc_pcopyin, HEDDLE_COPYIN)
ENTERING(acc_present_or_copyin, HEDDLE_COPYIN)
ENTERING(acc_create, HEDDLE_CREATE)
ENTERING(acc_pcreate, HEDDLE_CREATE)
ENTERING(acc_present_or_create, HEDDLE_CREATE)
QUEUED_ON_RANGE(acc_copyin, heddle_enter_data, HEDDLE_COPYIN, 0)
QUEUED_ON_RANGE(acc_create, heddle_enter_data, HEDDLE_CREATE, 0)

ON_RANGE(acc_copyout, heddle_exit_data, HEDDLE_COPYOUT, 0)
ON_RANGE(acc_copyout_finalize, heddle_exit_data, HEDDLE_COPYOUT, HEDDLE_FINALIZE)
ON_RANGE(acc_delete, heddle_exit_data, HEDDLE_DELETE, 0)
ON_RANGE(acc_delete_finalize, heddle_exit_data, HEDDLE_DELETE, HEDDLE_FINALIZE)
ON_RANGE(acc_update_device, heddle_update, HEDDLE_UPDATE_DEVICE, 0)
ON_RANGE(acc_update_self, heddle_update, HEDDLE_UPDATE_SELF, 0)

ON_POINTER(acc_attach, HEDDLE_ATTACH, 0)
ON_POINTER(acc_detach, HEDDLE_DETACH, 0)
ON_POINTER(acc_detach_finalize, HEDDLE_DETACH, HEDDLE_FINALIZE)
