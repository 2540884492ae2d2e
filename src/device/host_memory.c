/* Managed memory, and memory of the program's that is pinned. Both would end with the context that
 * made them, so that context is retained for good. */
#include "device/internal.h"

static struct {
    pthread_mutex_t lock;
    const Driver *driver;
    CUcontext context;
    uint64_t retained; /* a bit for each GPU */
    atomic_bool has_managed;
} kept = {.lock = PTHREAD_MUTEX_INITIALIZER};

static CUresult keep_context(const Device *device) {
    uint64_t bit = UINT64_C(1) << device->handle % 64;
    CUresult result = CUDA_SUCCESS;
    HOLD(&kept.lock);
    kept.driver = device->driver;
    if (!(kept.retained & bit))
        result =
            DRIVER_CALL(device->driver, cuDevicePrimaryCtxRetain, &kept.context, device->handle);
    kept.retained |= bit;
    return result;
}

/* For a thread that may have used no GPU. */
static const Driver *enter_any_context(void) {
    pthread_mutex_lock(&kept.lock);
    const Driver *driver = kept.driver;
    CUcontext context = kept.context;
    pthread_mutex_unlock(&kept.lock);
    CUcontext current = NULL;
    if (DRIVER_CALL(driver, cuCtxGetCurrent, &current) == CUDA_SUCCESS && !current)
        DRIVER_CALL(driver, cuCtxSetCurrent, context);
    return driver;
}

/* ---- Managed memory ---- */

DeviceError device_allocate_managed(Device *device, size_t bytes, void **memory) {
    CUresult result = keep_context(device);
    if (!atomic_exchange(&kept.has_managed, true) && !device->shares_managed)
        device_wait_all(device); /* a failure is met again */
    CUdeviceptr address = 0;
    if (!result)
        result =
            DEVICE_CALL_WITH_ROOM(device, cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers */
    *memory = result ? NULL : (void *)(uintptr_t)address;
    return result == CUDA_ERROR_OUT_OF_MEMORY
               ? NULL
               : device_result(device, result, "allocating managed memory");
}

/* Failures are ignored: a program may free its memory after the driver has ended. */
void device_free_managed(void *memory) {
    const Driver *driver = enter_any_context();
    DRIVER_CALL(driver, cuMemFree, (uintptr_t)memory);
}

bool device_managed_has_ended(void) {
    pthread_mutex_lock(&kept.lock);
    const Driver *driver = kept.driver;
    pthread_mutex_unlock(&kept.lock);
    CUcontext current = NULL;
    return driver && DRIVER_CALL(driver, cuCtxGetCurrent, &current) == CUDA_ERROR_DEINITIALIZED;
}

/* It is only a hint, so a refusal is no error. */
void device_prefetch(DeviceQueue *queue, const void *memory, size_t bytes, bool to_host) {
    Device *device = queue->device;
    if (device->shares_managed)
        stream_issued(queue,
                      DEVICE_CALL(device, cuMemPrefetchAsync, (uintptr_t)memory, bytes,
                                  to_host ? CU_DEVICE_CPU : device->handle, queue->stream->handle),
                      "prefetching");
}

DeviceError stream_launched(DeviceQueue *queue, CUresult result, const char *action) {
    DeviceError error = stream_issued(queue, result, action);
    return !error && !queue->device->shares_managed && kept.has_managed
               ? device_wait(queue->device, queue_stream(queue))
               : error;
}

/* ---- Pinning ---- */

bool device_pin(Device *device, void *memory, size_t bytes) {
    return keep_context(device) == CUDA_SUCCESS &&
           DEVICE_CALL(device, cuMemHostRegister, memory, bytes, CU_MEMHOSTREGISTER_PORTABLE) ==
               CUDA_SUCCESS;
}

/* A program may free what it has just sent with `async`, since pageable memory is read at once. */
void device_unpin(void *memory) {
    const Driver *driver = enter_any_context();
    DRIVER_CALL(driver, cuCtxSynchronize);
    DRIVER_CALL(driver, cuMemHostUnregister, memory);
}
