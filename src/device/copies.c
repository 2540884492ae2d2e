/* Enqueuing copies and fills. */
#include "device/internal.h"

#include <stdlib.h>
#include <string.h>

/* Staging reads the host at once, so it must not overtake a copy that is yet to land there. */
static bool may_stage_upload(DeviceQueue *queue, const void *from, size_t bytes) {
    return staging_suits(bytes) &&
           !stream_downloads_to(queue->device, queue->stream, from, bytes) &&
           !device_streams_writing(queue->device, from, bytes);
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

static bool is_one_row(const DeviceBox *box) {
    return box->rows == 1 && box->planes == 1;
}

static DeviceError copy_box(DeviceQueue *queue, bool is_upload, char *to, const char *from,
                            const DeviceBox *box) {
    if (is_one_row(box))
        return (is_upload ? device_upload : device_download)(queue, to, from, box->width);
    bool goes_by_rows = box->pitch > (size_t)queue->device->most_pitch || staging_suits(box->width);
    bool stacks = box->plane_pitch % box->pitch == 0 && box->plane_pitch / box->pitch >= box->rows;
    if (box->planes > 1 && (goes_by_rows || !stacks)) {
        DeviceBox plane = {box->width, box->rows, box->pitch, .planes = 1};
        for (size_t k = 0; k < box->planes; k++)
            RETURN_IF_ERROR(copy_box(queue, is_upload, to + k * box->plane_pitch,
                                     from + k * box->plane_pitch, &plane));
        return NULL;
    }
    if (goes_by_rows) {
        for (size_t k = 0; k < box->rows; k++)
            RETURN_IF_ERROR(copy_box(queue, is_upload, to + k * box->pitch, from + k * box->pitch,
                                     DEVICE_ONE_ROW(box->width)));
        return NULL;
    }
    CUresult result = copy_strided(queue, is_upload, to, from, box);
    return is_upload ? stream_issued(queue, unless_ended(result), "a copy to the device")
                     : stream_issued_download(queue, result, to, device_box_span(box));
}

DeviceError device_upload_box(DeviceQueue *queue, void *to, const void *from,
                              const DeviceBox *box) {
    return is_one_row(box) ? device_upload(queue, to, from, box->width)
                           : copy_box(queue, true, to, from, box);
}

DeviceError device_download_box(DeviceQueue *queue, void *to, const void *from,
                                const DeviceBox *box) {
    return is_one_row(box) ? device_download(queue, to, from, box->width)
                           : copy_box(queue, false, to, from, box);
}

/* ---- The rest ---- */

DeviceError device_upload_box_now(DeviceQueue *queue, void *to, const void *from,
                                  const DeviceBox *box) {
    size_t bytes = device_box_span(box);
    DeviceBlock *snapshot = malloc(sizeof *snapshot + bytes);
    if (!snapshot)
        return "out of memory";
    *snapshot = (DeviceBlock){.kind = BLOCK_SNAPSHOT, .bytes = bytes};
    DeviceError error = device_upload_box(queue, to, memcpy(snapshot + 1, from, bytes), box);
    if (!error)
        return pool_retire(queue, snapshot);
    free(snapshot);
    return error;
}

DeviceError device_upload_now(DeviceQueue *queue, void *to, const void *from, size_t bytes) {
    return device_upload_box_now(queue, to, from, DEVICE_ONE_ROW(bytes));
}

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
