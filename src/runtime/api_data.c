/* The library routines that stand for data clauses. Each runs as the directive would. */
#include "openacc.h"

#include "runtime/error.h"

typedef void Directive(const HeddleDirective *directive);

static void run(HeddleSite site, Directive *directive, HeddleData data, int queue) {
    data.name = "the data";
    directive(&(HeddleDirective){site, 1, queue, .data_count = 1, .data = &data});
}

static void enter(HeddleSite site, int action, void *host, size_t bytes, int queue) {
    run(site, heddle_enter_data, (HeddleData){.action = action, .start = host, .bytes = bytes},
        queue);
}

static void leave(HeddleSite site, int action, int flags, void *host, size_t bytes, int queue) {
    run(site, heddle_exit_data,
        (HeddleData){.action = action, .flags = flags, .start = host, .bytes = bytes}, queue);
}

static void update(HeddleSite site, int action, void *host, size_t bytes, int queue) {
    run(site, heddle_update, (HeddleData){.action = action, .start = host, .bytes = bytes}, queue);
}

static void attach(HeddleSite site, void **pointer, int queue) {
    run(site, heddle_enter_data, (HeddleData){.action = HEDDLE_ATTACH, .pointer = (void *)pointer},
        queue);
}

static void detach(HeddleSite site, int flags, void **pointer, int queue) {
    run(site, heddle_exit_data,
        (HeddleData){.action = HEDDLE_DETACH, .flags = flags, .pointer = (void *)pointer}, queue);
}

void *acc_copyin(void *host, size_t bytes) {
    enter(CALL_SITE, HEDDLE_COPYIN, host, bytes, acc_async_sync);
    return acc_deviceptr(host);
}

void acc_copyin_async(void *host, size_t bytes, int queue) {
    enter(CALL_SITE, HEDDLE_COPYIN, host, bytes, queue);
}

void *acc_pcopyin(void *host, size_t bytes) {
    return acc_copyin(host, bytes);
}

void *acc_present_or_copyin(void *host, size_t bytes) {
    return acc_copyin(host, bytes);
}

void *acc_create(void *host, size_t bytes) {
    enter(CALL_SITE, HEDDLE_CREATE, host, bytes, acc_async_sync);
    return acc_deviceptr(host);
}

void acc_create_async(void *host, size_t bytes, int queue) {
    enter(CALL_SITE, HEDDLE_CREATE, host, bytes, queue);
}

void *acc_pcreate(void *host, size_t bytes) {
    return acc_create(host, bytes);
}

void *acc_present_or_create(void *host, size_t bytes) {
    return acc_create(host, bytes);
}

void acc_copyout(void *host, size_t bytes) {
    leave(CALL_SITE, HEDDLE_COPYOUT, 0, host, bytes, acc_async_sync);
}

void acc_copyout_async(void *host, size_t bytes, int queue) {
    leave(CALL_SITE, HEDDLE_COPYOUT, 0, host, bytes, queue);
}

void acc_copyout_finalize(void *host, size_t bytes) {
    leave(CALL_SITE, HEDDLE_COPYOUT, HEDDLE_FINALIZE, host, bytes, acc_async_sync);
}

void acc_copyout_finalize_async(void *host, size_t bytes, int queue) {
    leave(CALL_SITE, HEDDLE_COPYOUT, HEDDLE_FINALIZE, host, bytes, queue);
}

void acc_delete(void *host, size_t bytes) {
    leave(CALL_SITE, HEDDLE_DELETE, 0, host, bytes, acc_async_sync);
}

void acc_delete_async(void *host, size_t bytes, int queue) {
    leave(CALL_SITE, HEDDLE_DELETE, 0, host, bytes, queue);
}

void acc_delete_finalize(void *host, size_t bytes) {
    leave(CALL_SITE, HEDDLE_DELETE, HEDDLE_FINALIZE, host, bytes, acc_async_sync);
}

void acc_delete_finalize_async(void *host, size_t bytes, int queue) {
    leave(CALL_SITE, HEDDLE_DELETE, HEDDLE_FINALIZE, host, bytes, queue);
}

void acc_update_device(void *host, size_t bytes) {
    update(CALL_SITE, HEDDLE_UPDATE_DEVICE, host, bytes, acc_async_sync);
}

void acc_update_device_async(void *host, size_t bytes, int queue) {
    update(CALL_SITE, HEDDLE_UPDATE_DEVICE, host, bytes, queue);
}

void acc_update_self(void *host, size_t bytes) {
    update(CALL_SITE, HEDDLE_UPDATE_SELF, host, bytes, acc_async_sync);
}

void acc_update_self_async(void *host, size_t bytes, int queue) {
    update(CALL_SITE, HEDDLE_UPDATE_SELF, host, bytes, queue);
}

void acc_attach(void **pointer) {
    attach(CALL_SITE, pointer, acc_async_sync);
}

void acc_attach_async(void **pointer, int queue) {
    attach(CALL_SITE, pointer, queue);
}

void acc_detach(void **pointer) {
    detach(CALL_SITE, 0, pointer, acc_async_sync);
}

void acc_detach_async(void **pointer, int queue) {
    detach(CALL_SITE, 0, pointer, queue);
}

void acc_detach_finalize(void **pointer) {
    detach(CALL_SITE, HEDDLE_FINALIZE, pointer, acc_async_sync);
}

void acc_detach_finalize_async(void **pointer, int queue) {
    detach(CALL_SITE, HEDDLE_FINALIZE, pointer, queue);
}
