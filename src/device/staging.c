/* Large copies of pageable memory, through pinned buffers.
 *
 * The driver stages such copies too, but on one thread, whose memcpy is several times slower than
 * the bus. Here each of a few short-lived threads takes a slice, and fills one buffer of its own
 * while the GPU drains the other. As with the driver, the host's memory is done with on return. */
#include "device/internal.h"

#include "base/cores.h"
#include "base/setting.h"

#include <signal.h>
#include <string.h>

enum { CHUNK_BYTES = 2 << 20, LEAST_SLICE_BYTES = 2 * CHUNK_BYTES };

typedef struct {
    const Device *device;
    CUstream stream;
    Lane *lane;
    bool is_upload;
    char *to;
    const char *from;
    size_t bytes;
    CUresult result;
} Slice;

static int lane_limit;

static void read_lane_limit(void) {
    int64_t wanted = setting_number("HEDDLE_COPY_THREADS", count_cores());
    lane_limit = wanted < MOST_STAGING_LANES ? (int)wanted : MOST_STAGING_LANES;
}

static CUresult prepare_lane(const Device *device, Lane *lane) {
    const Driver *driver = device->driver;
    RETURN_IF_ERROR(device_enter(device));
    if (!lane->buffers)
        RETURN_IF_ERROR(
            DRIVER_CALL(driver, cuMemAllocHost, &lane->buffers, 2 * (size_t)CHUNK_BYTES));
    for (CUevent *event = lane->used; event < lane->used + COUNT_OF(lane->used); event++)
        if (!*event)
            RETURN_IF_ERROR(DRIVER_CALL(driver, cuEventCreate, event, CU_EVENT_DISABLE_TIMING));
    return CUDA_SUCCESS;
}

static size_t chunk_bytes(const Slice *slice, size_t at) {
    return slice->bytes - at < CHUNK_BYTES ? slice->bytes - at : CHUNK_BYTES;
}

static char *buffer_for(const Slice *slice, size_t at) {
    return (char *)slice->lane->buffers + at % (2 * (size_t)CHUNK_BYTES);
}

static CUevent event_for(const Slice *slice, size_t at) {
    return slice->lane->used[at / CHUNK_BYTES % 2];
}

/* Waits until the chunk's buffer is free, and queues its trip over the bus. */
static CUresult send_chunk(const Slice *slice, size_t at) {
    const Driver *driver = slice->device->driver;
    char *buffer = buffer_for(slice, at);
    size_t bytes = chunk_bytes(slice, at);
    CUresult result = DRIVER_CALL(driver, cuEventSynchronize, event_for(slice, at));
    if (!result && slice->is_upload)
        result = DRIVER_CALL(driver, cuMemcpyHtoDAsync, (uintptr_t)slice->to + at,
                             memcpy(buffer, slice->from + at, bytes), bytes, slice->stream);
    else if (!result)
        result = DRIVER_CALL(driver, cuMemcpyDtoHAsync, buffer, (uintptr_t)slice->from + at, bytes,
                             slice->stream);
    return result ? result
                  : DRIVER_CALL(driver, cuEventRecord, event_for(slice, at), slice->stream);
}

static CUresult receive_chunk(const Slice *slice, size_t at) {
    CUresult result = DRIVER_CALL(slice->device->driver, cuEventSynchronize, event_for(slice, at));
    if (!result)
        memcpy(slice->to + at, buffer_for(slice, at), chunk_bytes(slice, at));
    return result;
}

static void *copy_slice(void *argument) {
    Slice *slice = argument;
    CUresult result = device_enter(slice->device);
    for (size_t at = 0; !result && at < slice->bytes + CHUNK_BYTES; at += CHUNK_BYTES) {
        if (at < slice->bytes)
            result = send_chunk(slice, at);
        if (!result && !slice->is_upload && at > 0)
            result = receive_chunk(slice, at - CHUNK_BYTES);
    }
    slice->result = result;
    return NULL;
}

static CUresult copy_slices(Slice *slices, int count) {
    pthread_t threads[MOST_STAGING_LANES];
    bool started[MOST_STAGING_LANES] = {false};
    sigset_t all;
    sigset_t before; /* the program's signals are not for these threads */
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    for (int i = 1; i < count; i++)
        started[i] = start_on_any_core(&threads[i], 0, copy_slice, &slices[i]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    CUresult result = CUDA_SUCCESS;
    for (int i = 0; i < count; i++) {
        if (started[i])
            pthread_join(threads[i], NULL);
        else
            copy_slice(&slices[i]);
        result = result ? result : slices[i].result;
    }
    return result;
}

/* Pageable memory has no type. The singular call fails on it, which compute-sanitizer reports. */
static bool is_pageable(const Device *device, const void *host) {
    unsigned type = CU_MEMORYTYPE_HOST;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void *value = &type;
    return DEVICE_CALL(device, cuPointerGetAttributes, 1, &attribute, &value, (uintptr_t)host) ==
               CUDA_SUCCESS &&
           type == 0;
}

bool staging_suits(size_t bytes) {
    return bytes >= 2 * (size_t)LEAST_SLICE_BYTES;
}

APART bool staging_copy(DeviceQueue *queue, bool is_upload, void *to, const void *from,
                        size_t bytes, CUresult *result) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Device *device = queue->device;
    pthread_once(&once, read_lane_limit);
    if (lane_limit < 2 || !is_pageable(device, is_upload ? from : to) ||
        atomic_exchange(&device->is_staging, true))
        return false;
    int count = 0;
    while (count < lane_limit && (size_t)count < bytes / LEAST_SLICE_BYTES &&
           prepare_lane(device, &device->lanes[count]) == CUDA_SUCCESS)
        count++;
    Slice slices[MOST_STAGING_LANES];
    for (int i = 0; i < count; i++) {
        size_t share = bytes / (size_t)count / 4096 * 4096;
        size_t first = (size_t)i * share;
        slices[i] = (Slice){device,
                            queue->stream->handle,
                            &device->lanes[i],
                            is_upload,
                            .to = (char *)to + first,
                            .from = (const char *)from + first,
                            .bytes = i == count - 1 ? bytes - first : share};
    }
    /* Each lane would spin on its events for as long as the queue's earlier kernels run. */
    bool lanes_wait = !is_upload || bytes > (size_t)count * LEAST_SLICE_BYTES;
    *result = count > 1 && lanes_wait && device_is_busy(device, queue_stream(queue))
                  ? DEVICE_CALL(device, cuStreamSynchronize, queue->stream->handle)
                  : CUDA_SUCCESS;
    if (!*result)
        *result = copy_slices(slices, count);
    device->is_staging = false;
    return count > 0;
}

void staging_close(Device *device) {
    for (const Lane *lane = device->lanes; lane < device->lanes + MOST_STAGING_LANES; lane++) {
        for (int side = 0; side < COUNT_OF(lane->used); side++)
            if (lane->used[side])
                (void)DEVICE_CALL(device, cuEventDestroy, lane->used[side]);
        if (lane->buffers)
            (void)DEVICE_CALL(device, cuMemFreeHost, lane->buffers);
    }
}
