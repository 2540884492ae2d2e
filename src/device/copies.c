/* Enqueuing copies and fills. */
#include "device/internal.h"

#include <stdlib.h>
#include <string.h>

enum { SNAPSHOT_BYTES = 4096 };

/* Staging reads the host at once, so it must not overtake a copy that is yet to land there. */
static bool may_stage_upload(DeviceQueue *queue, const void *from, size_t bytes) {
    return staging_suits(bytes) && !stream_downloads_to(queue->device, from, bytes);
}

DeviceError device_upload(DeviceQueue *queue, void *to, const void *from, size_t bytes) {
    CUresult result = CUDA_SUCCESS;
    if (!may_stage_upload(queue, from, bytes) ||
        !staging_copy(queue, true, to, from, bytes, &result))
        result = DEVICE_CALL(queue->device, cuMemcpyHtoDAsync, (uintptr_t)to, from, bytes,
                             queue->stream->handle);
    return stream_issued(queue, unless_ended(result), "a copy to the device");
}

DeviceError device_download(DeviceQueue *queue, void *to, const void *from, size_t bytes) {
    CUresult result = CUDA_SUCCESS;
    if (staging_suits(bytes) && staging_copy(queue, false, to, from, bytes, &result))
        return stream_issued(queue, result, "a copy from the device");
    result = DEVICE_CALL(queue->device, cuMemcpyDtoHAsync, to, (uintptr_t)from, bytes,
                         queue->stream->handle);
    return stream_issued_download(queue, result, to, bytes);
}

/* ---- Boxes ---- */

/* The fields that CUDA_MEMCPY2D and CUDA_MEMCPY3D share. The driver ignores the unused address. */
#define BOX_FIELDS(is_upload, to, from, box)                                                       \
    .srcMemoryType = (is_upload) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,                      \
    .dstMemoryType = (is_upload) ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST, .srcHost = (from),   \
    .srcDevice = (uintptr_t)(from), .dstHost = (to), .dstDevice = (uintptr_t)(to),                 \
    .srcPitch = (box)->pitch, .dstPitch = (box)->pitch, .WidthInBytes = (box)->width,              \
    .Height = (box)->rows

/* NOLINTNEXTLINE(readability-non-const-parameter): the driver writes through `to` */
static CUresult copy_strided(DeviceQueue *queue, bool is_upload, char *to, const char *from,
                             const DeviceBox *box) {
    if (box->planes == 1) {
        CUDA_MEMCPY2D plane = {BOX_FIELDS(is_upload, to, from, box)};
        return DEVICE_CALL(queue->device, cuMemcpy2DAsync, &plane, queue->stream->handle);
    }
    size_t height = box->plane_pitch / box->pitch;
    CUDA_MEMCPY3D whole = {BOX_FIELDS(is_upload, to, from, box), .srcHeight = height,
                           .dstHeight = height, .Depth = box->planes};
    return DEVICE_CALL(queue->device, cuMemcpy3DAsync, &whole, queue->stream->handle);
}

APART static DeviceError copy_rows(DeviceQueue *queue, bool is_upload, char *to, const char *from,
                                   const DeviceBox *box) {
    bool goes_by_rows = box->pitch > (size_t)queue->device->most_pitch || staging_suits(box->width);
    bool stacks = box->plane_pitch % box->pitch == 0 && box->plane_pitch / box->pitch >= box->rows;
    if (box->planes > 1 && (goes_by_rows || !stacks)) {
        DeviceBox plane = {box->width, box->rows, box->pitch, .planes = 1};
        for (size_t k = 0; k < box->planes; k++)
            RETURN_IF_ERROR(device_copy_box(queue, is_upload, to + k * box->plane_pitch,
                                            from + k * box->plane_pitch, &plane));
        return NULL;
    }
    if (goes_by_rows) {
        for (size_t k = 0; k < box->rows; k++)
            RETURN_IF_ERROR(device_copy_box(queue, is_upload, to + k * box->pitch,
                                            from + k * box->pitch, DEVICE_ONE_ROW(box->width)));
        return NULL;
    }
    CUresult result = copy_strided(queue, is_upload, to, from, box);
    return is_upload ? stream_issued(queue, unless_ended(result), "a copy to the device")
                     : stream_issued_download(queue, result, to, device_box_span(box));
}

DeviceError device_copy_box(DeviceQueue *queue, bool is_upload, char *to, const char *from,
                            const DeviceBox *box) {
    return box->rows > 1 || box->planes > 1 ? copy_rows(queue, is_upload, to, from, box)
           : is_upload                      ? device_upload(queue, to, from, box->width)
                                            : device_download(queue, to, from, box->width);
}

/* ---- Snapshots: a queue's lie side by side in a block, until its stream has read them all ---- */

APART static DeviceError renew_snapshots(DeviceQueue *queue, size_t bytes) {
    DeviceBlock *full = queue->snapshots;
    bytes = bytes > SNAPSHOT_BYTES ? bytes : SNAPSHOT_BYTES;
    DeviceBlock *fresh = malloc(sizeof *fresh + bytes);
    if (!fresh)
        return "out of memory";
    *fresh = (DeviceBlock){.kind = BLOCK_SNAPSHOT, .bytes = bytes};
    queue->snapshots = fresh;
    queue->snapshot_bytes = 0;
    return full ? pool_retire(queue, full) : NULL;
}

DeviceError device_upload_box_now(DeviceQueue *queue, void *to, const void *from,
                                  const DeviceBox *box) {
    size_t bytes = device_box_span(box);
    if (queue->snapshots && queue->snapshots->ticket <= queue->stream->finished)
        queue->snapshot_bytes = 0;
    if (!queue->snapshots || bytes > queue->snapshots->bytes - queue->snapshot_bytes)
        RETURN_IF_ERROR(renew_snapshots(queue, bytes));
    char *snapshot = (char *)(queue->snapshots + 1) + queue->snapshot_bytes;
    queue->snapshot_bytes += bytes;
    DeviceError error = device_copy_box(queue, true, to, memcpy(snapshot, from, bytes), box);
    queue->snapshots->ticket = queue->stream->issued;
    /* A large block is not kept for the next. */
    return error || bytes <= SNAPSHOT_BYTES ? error : renew_snapshots(queue, 0);
}

DeviceError device_upload_now(DeviceQueue *queue, void *to, const void *from, size_t bytes) {
    return device_upload_box_now(queue, to, from, DEVICE_ONE_ROW(bytes));
}

/* ---- The rest ---- */

DeviceError device_download_now(DeviceQueue *queue, void *to, const void *from, size_t bytes) {
    DeviceError error = device_download(queue, to, from, bytes);
    return error ? error : device_wait(queue->device, queue_stream(queue));
}

DeviceError device_copy(DeviceQueue *queue, void *to, const void *from, size_t bytes) {
    CUresult result = DEVICE_CALL(queue->device, cuMemcpyDtoDAsync, (uintptr_t)to, (uintptr_t)from,
                                  bytes, queue->stream->handle);
    return stream_issued(queue, unless_ended(result), "a copy within the device");
}

DeviceError device_fill(DeviceQueue *queue, void *to, unsigned char value, size_t bytes) {
    CUresult result = DEVICE_CALL(queue->device, cuMemsetD8Async, (uintptr_t)to, value, bytes,
                                  queue->stream->handle);
    return stream_issued(queue, unless_ended(result), "filling device memory");
}
