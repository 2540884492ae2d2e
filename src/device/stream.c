/* Streams and queues: ordering work, and waiting for it. */
#include "device/internal.h"

#include <stdlib.h>

static DeviceError open_stream(Device *device, int index) {
    Stream *stream = &device->streams[index];
    if (stream->handle)
        return NULL;
    bool is_sync = index == DEVICE_SYNC_STREAM;
    CUstream handle = NULL;
    CUresult result = DEVICE_CALL_WITH_ROOM(device, cuStreamCreate, &handle,
                                            is_sync ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
    if (result)
        return device_result(device, unless_ended(result), "creating a queue");
    CUstream none = NULL;
    if (atomic_compare_exchange_strong(&stream->handle, &none, handle))
        stream->created = handle;
    else
        DRIVER_CALL(device->driver, cuStreamDestroy, handle); /* another thread was first */
    if (!is_sync)
        device->open_streams |= UINT64_C(1) << index;
    return NULL;
}

APART DeviceError device_queue_open(Device *device, int stream, DeviceQueue **queue) {
    RETURN_IF_ERROR(open_stream(device, stream));
    DeviceQueue *opened = malloc(sizeof *opened);
    if (!opened)
        return "out of memory";
    HOLD(&device->lock);
    *opened = (DeviceQueue){device, &device->streams[stream], .next = device->queues};
    device->queues = opened;
    *queue = opened;
    return NULL;
}

void device_queue_close(DeviceQueue *queue) {
    Device *device = queue->device;
    if (queue->scratch)
        pool_retire(queue, queue->scratch); /* a failure is met again by the next wait */
    if (queue->snapshots)
        pool_retire(queue, queue->snapshots);
    pthread_mutex_lock(&device->lock);
    DeviceQueue **link = &device->queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    pthread_mutex_unlock(&device->lock);
    free(queue);
}

void *device_queue_handle(const DeviceQueue *queue) {
    return queue->stream->handle;
}

DeviceError device_queue_adopt(DeviceQueue *queue, void *handle) {
    DeviceError error = device_wait(queue->device, queue_stream(queue));
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's own constant */
    queue->stream->handle = handle ? (CUstream)handle : CU_STREAM_LEGACY;
    return error;
}

static void publish(_Atomic uint64_t *entry, uint64_t value) {
    atomic_store_explicit(entry, value, memory_order_release);
}

uint64_t stream_count(DeviceQueue *queue) {
    Device *device = queue->device;
    uint64_t ticket = queue->stream->issued + 1;
    publish(&queue->stream->issued, ticket);
    if (queue->stream != &device->streams[DEVICE_SYNC_STREAM])
        publish(&device->busy_streams, device->busy_streams | UINT64_C(1) << queue_stream(queue));
    return ticket;
}

DeviceError stream_issued(DeviceQueue *queue, CUresult result, const char *action) {
    if (result)
        return device_result(queue->device, result, action);
    HOLD(&queue->device->lock);
    stream_count(queue);
    return NULL;
}

DeviceError stream_issued_download(DeviceQueue *queue, CUresult result, const void *to,
                                   size_t bytes) {
    if (result)
        return device_result(queue->device, result, "a copy from the device");
    Stream *stream = queue->stream;
    uintptr_t start = (uintptr_t)to, end = start + bytes;
    HOLD(&queue->device->lock);
    bool is_first = stream->last_download <= stream->finished;
    if (is_first || start < stream->written_start)
        stream->written_start = start;
    if (is_first || end > stream->written_end)
        stream->written_end = end;
    stream->last_download = stream_count(queue);
    return NULL;
}

/* ---- Waiting ---- */

bool device_has_faulted(Device *device) {
    return device_enter(device) == CUDA_SUCCESS && DRIVER_CALL(device->driver, cuCtxSynchronize);
}

bool device_is_busy(const Device *device, int stream) {
    return device->streams[stream].issued > device->streams[stream].finished;
}

uint64_t device_open_streams(const Device *device) {
    return device->open_streams;
}

uint64_t device_busy_streams(const Device *device) {
    return device->busy_streams;
}

/* The caller holds the lock. */
static bool may_write(const Stream *stream, const void *host, size_t bytes) {
    return stream->last_download > stream->finished &&
           stream->written_start < (uintptr_t)host + bytes && (uintptr_t)host < stream->written_end;
}

uint64_t device_streams_writing(Device *device, const void *host, size_t bytes) {
    uint64_t found = device_busy_streams(device);
    if (!found)
        return 0;
    HOLD(&device->lock);
    for (uint64_t rest = found; rest; rest &= rest - 1)
        if (!may_write(&device->streams[__builtin_ctzll(rest)], host, bytes))
            found &= ~(rest & -rest);
    return found;
}

APART bool stream_downloads_to(Device *device, const void *host, size_t bytes) {
    if (device_streams_writing(device, host, bytes))
        return true;
    HOLD(&device->lock);
    return may_write(&device->streams[DEVICE_SYNC_STREAM], host, bytes);
}

APART static void note_if_idle(Device *device, int stream) {
    HOLD(&device->lock);
    if (!device_is_busy(device, stream))
        publish(&device->busy_streams, device->busy_streams & ~(UINT64_C(1) << stream));
}

DeviceError device_wait(Device *device, int stream) {
    Stream *awaited = &device->streams[stream];
    if (!awaited->handle)
        return NULL;
    uint64_t covered = awaited->issued;
    CUresult result = DEVICE_CALL(device, cuStreamSynchronize, awaited->handle);
    if (unless_ended(result))
        return device_result(device, result, "work on the device");
    /* Of two threads, the one that has covered less may store last. That costs one more wait. */
    if (awaited->finished < covered)
        publish(&awaited->finished, covered);
    if (stream != DEVICE_SYNC_STREAM && device->busy_streams >> stream & 1)
        note_if_idle(device, stream);
    if (awaited->retired)
        pool_reclaim(device, awaited);
    return NULL;
}

DeviceError device_wait_all(Device *device) {
    for (int stream = 0; stream <= DEVICE_SYNC_STREAM; stream++)
        RETURN_IF_ERROR(device_is_busy(device, stream) ? device_wait(device, stream) : NULL);
    return NULL;
}

DeviceError device_test(Device *device, int stream, bool *finished) {
    Stream *tested = &device->streams[stream];
    *finished = true;
    if (!tested->handle)
        return NULL;
    CUresult result = DEVICE_CALL(device, cuStreamQuery, tested->handle);
    *finished = result != CUDA_ERROR_NOT_READY;
    /* Only a real wait flushes the kernels' printf. It returns at once. */
    return *finished ? device_wait(device, stream) : NULL;
}

APART DeviceError device_follow(DeviceQueue *queue, int stream) {
    Device *device = queue->device;
    Stream *leader = &device->streams[stream];
    if (!leader->handle || leader == queue->stream)
        return NULL;
    CUevent event = NULL;
    CUresult result = DEVICE_CALL(device, cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    if (!result)
        result = DRIVER_CALL(device->driver, cuEventRecord, event, leader->handle);
    if (!result)
        result = DRIVER_CALL(device->driver, cuStreamWaitEvent, queue->stream->handle, event, 0);
    if (event) /* the driver keeps it until it has fired */
        DRIVER_CALL(device->driver, cuEventDestroy, event);
    return stream_issued(queue, unless_ended(result), "ordering two queues");
}
