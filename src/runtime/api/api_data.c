/* The library routines that stand for data clauses. Each runs as the directive would. */
#include "openacc.h"

#include "runtime/error.h"

typedef void Directive(const HeddleDirective *directive);

static void run(HeddleSite site, Directive *directive, const HeddleData *data, int queue) {
    directive(&(HeddleDirective){site, 1, queue, .data_count = 1, .data = data});
}

/* ON_RANGE and ON_POINTER define NAME, and NAME_async with a queue. */
#define ON_RANGE(name, directive, ...)                                                             \
    void name(void *host, size_t bytes) {                                                          \
        run(CALL_SITE, directive,                                                                  \
            &(HeddleData){"the data", __VA_ARGS__, .start = host, .bytes = bytes},                 \
            acc_async_sync);                                                                       \
    }                                                                                              \
    QUEUED_ON_RANGE(name, directive, __VA_ARGS__)
#define QUEUED_ON_RANGE(name, directive, ...)                                                      \
    void name##_async(void *host, size_t bytes, int queue) {                                       \
        run(CALL_SITE, directive,                                                                  \
            &(HeddleData){"the data", __VA_ARGS__, .start = host, .bytes = bytes}, queue);         \
    }
#define ON_POINTER(name, directive, ...)                                                           \
    void name(void **pointer) {                                                                    \
        run(CALL_SITE, directive,                                                                  \
            &(HeddleData){"the data", __VA_ARGS__, .pointer = (void *)pointer}, acc_async_sync);   \
    }                                                                                              \
    void name##_async(void **pointer, int queue) {                                                 \
        run(CALL_SITE, directive,                                                                  \
            &(HeddleData){"the data", __VA_ARGS__, .pointer = (void *)pointer}, queue);            \
    }

/* These give the device address. */
#define ENTERING(name, kind)                                                                       \
    void *name(void *host, size_t bytes) {                                                         \
        run(CALL_SITE, heddle_enter_data,                                                          \
            &(HeddleData){"the data", .action = (kind), .start = host, .bytes = bytes},            \
            acc_async_sync);                                                                       \
        return acc_deviceptr(host);                                                                \
    }

ENTERING(acc_copyin, HEDDLE_COPYIN)
ENTERING(acc_pcopyin, HEDDLE_COPYIN)
ENTERING(acc_present_or_copyin, HEDDLE_COPYIN)
ENTERING(acc_create, HEDDLE_CREATE)
ENTERING(acc_pcreate, HEDDLE_CREATE)
ENTERING(acc_present_or_create, HEDDLE_CREATE)
QUEUED_ON_RANGE(acc_copyin, heddle_enter_data, .action = HEDDLE_COPYIN)
QUEUED_ON_RANGE(acc_create, heddle_enter_data, .action = HEDDLE_CREATE)

ON_RANGE(acc_copyout, heddle_exit_data, .action = HEDDLE_COPYOUT)
ON_RANGE(acc_copyout_finalize, heddle_exit_data, .action = HEDDLE_COPYOUT, .flags = HEDDLE_FINALIZE)
ON_RANGE(acc_delete, heddle_exit_data, .action = HEDDLE_DELETE)
ON_RANGE(acc_delete_finalize, heddle_exit_data, .action = HEDDLE_DELETE, .flags = HEDDLE_FINALIZE)
ON_RANGE(acc_update_device, heddle_update, .action = HEDDLE_UPDATE_DEVICE)
ON_RANGE(acc_update_self, heddle_update, .action = HEDDLE_UPDATE_SELF)

ON_POINTER(acc_attach, heddle_enter_data, .action = HEDDLE_ATTACH)
ON_POINTER(acc_detach, heddle_exit_data, .action = HEDDLE_DETACH)
ON_POINTER(acc_detach_finalize, heddle_exit_data, .action = HEDDLE_DETACH, .flags = HEDDLE_FINALIZE)
