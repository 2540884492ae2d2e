/* The library routines that stand for data clauses. Each runs as the directive would. */
#include "openacc.h"

#include "runtime/host/host_device.h"
#include "runtime/launch/launch.h"

typedef void Directive(const HeddleDirective *directive);

/* For the host device, writing the directive would take longer than all that it does. */
static inline void run(HeddleSite site, Directive *directive, int action, int flags, void *host,
                       size_t bytes, void **pointer, int queue) {
    if (gpu_current() || queue_is_holding()) {
        HeddleData data = {"the data", action, flags, host, bytes, .pointer = (void *)pointer};
        directive(&(HeddleDirective){site, 1, queue, .data_count = 1, .data = &data});
    } else if (directive == heddle_enter_data) {
        host_array_enters(host, bytes);
    }
}

/* ON_RANGE and ON_POINTER define NAME, and NAME_async with a queue. */
#define ON_RANGE(name, ...)                                                                        \
    void name(void *host, size_t bytes) {                                                          \
        run(CALL_SITE, __VA_ARGS__, host, bytes, NULL, acc_async_sync);                            \
    }                                                                                              \
    QUEUED_ON_RANGE(name, __VA_ARGS__)
#define QUEUED_ON_RANGE(name, ...)                                                                 \
    void name##_async(void *host, size_t bytes, int queue) {                                       \
        run(CALL_SITE, __VA_ARGS__, host, bytes, NULL, queue);                                     \
    }
#define ON_POINTER(name, ...)                                                                      \
    void name(void **pointer) {                                                                    \
        run(CALL_SITE, __VA_ARGS__, NULL, 0, pointer, acc_async_sync);                             \
    }                                                                                              \
    void name##_async(void **pointer, int queue) {                                                 \
        run(CALL_SITE, __VA_ARGS__, NULL, 0, pointer, queue);                                      \
    }

/* These give the device address. */
#define ENTERING(name, action)                                                                     \
    void *name(void *host, size_t bytes) {                                                         \
        run(CALL_SITE, heddle_enter_data, action, 0, host, bytes, NULL, acc_async_sync);           \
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

ON_POINTER(acc_attach, heddle_enter_data, HEDDLE_ATTACH, 0)
ON_POINTER(acc_detach, heddle_exit_data, HEDDLE_DETACH, 0)
ON_POINTER(acc_detach_finalize, heddle_exit_data, HEDDLE_DETACH, HEDDLE_FINALIZE)
