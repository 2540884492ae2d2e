/* The library routines that deal in device addresses. On the host device those are the host's. */
#include "openacc.h"

#include "runtime/data/nvc_data.h"
#include "runtime/data/transfer.h"
#include "runtime/host/host_device.h"
#include "runtime/scope.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef DeviceError Copy(DeviceQueue *queue, void *to, const void *from, size_t bytes);

/* Takes the GPU's lock; false on the host device. */
static inline bool begin(Work *work, HeddleSite site) {
    Gpu *gpu = gpu_current();
    if (gpu)
        work_begin_locked(work, site, gpu, acc_async_sync);
    return gpu;
}

void *acc_malloc(size_t bytes) {
    Gpu *gpu = gpu_current();
    if (!bytes || !gpu)
        return bytes ? host_allocate(bytes) : NULL;
    Work work = work_begin_declared(CALL_SITE, gpu, acc_async_sync);
    DeviceBlock *block = NULL;
    DeviceError error = device_allocate(work.device, bytes, &block);
    if (error && device_has_faulted(work.device))
        work_fail(&work, NULL, error);
    if (error)
        return NULL;
    char *address = device_block_address(block);
    Allocation *allocation = allocate(sizeof *allocation);
    range_set(&allocation->range, address, bytes);
    allocation->block = block;
    HOLD(&gpu->lock);
    range_insert(&gpu->allocations, &allocation->range);
    return address;
}

/* Frees it if it is this GPU's. */
static bool free_on(HeddleSite site, Gpu *gpu, const void *device) {
    Work work = work_begin(site, gpu, acc_async_sync);
    pthread_mutex_lock(&gpu->lock);
    Allocation *allocation = allocation_find(gpu, device);
    if (allocation &&
        (allocation->mapping || !allocation->block || allocation->range.start != (uintptr_t)device))
        fail(site, "%p is device memory, but not an address that acc_malloc gave", device);
    if (allocation)
        range_remove(&gpu->allocations, &allocation->range);
    pthread_mutex_unlock(&gpu->lock);
    if (!allocation)
        return false;
    work_check(&work, NULL, device_release(work_queue(&work), allocation->block));
    work_end(&work);
    free(allocation);
    return true;
}

void acc_free(void *device) {
    if (!device)
        return;
    for (Gpu *gpu = gpu_next_open(NULL); gpu; gpu = gpu_next_open(gpu))
        if (free_on(CALL_SITE, gpu, device))
            return;
    if (gpu_current() || !host_release(device))
        fail(CALL_SITE, "%p did not come from acc_malloc, or has been freed already", device);
}

void acc_map_data(void *host, void *device, size_t bytes) {
    Work work;
    if (!bytes || !begin(&work, CALL_SITE))
        return;
    if (managed_find(host))
        fail(work.site, "%p is managed memory, which is always present", host);
    if (!host || !device || bytes > PTRDIFF_MAX)
        fail(work.site, "%zu bytes at %p cannot be mapped to %p", bytes, host, device);
    const Mapping *present = mapping_find(work.gpu, host, bytes);
    if (present)
        fail(work.site, "the %zu bytes at %p overlap '%s', which %s made present", bytes, host,
             present->name, site_text(present->site).text);
    mapping_create(&work, "the data", (HostRange){host, bytes}, NULL, device)->permanent = true;
    work_end_locked(&work);
}

void acc_unmap_data(void *host) {
    Work work;
    if (!host || !begin(&work, CALL_SITE))
        return;
    Mapping *mapping = mapping_find(work.gpu, host, 1);
    if (!mapping || !mapping->permanent || mapping->host != host)
        fail(work.site, "%p was not mapped by acc_map_data", host);
    if (mapping->structured)
        fail(work.site, "the data at %p is still in use by a data or compute construct", host);
    mapping_destroy(&work, mapping);
    work_end_locked(&work);
}

void *acc_deviceptr(void *host) {
    Work work;
    if (managed_find(host) || !begin(&work, CALL_SITE))
        return host;
    nvc_keep_promise(&work, host, 1);
    Mapping *mapping = mapping_find(work.gpu, host, 1);
    void *device = mapping ? mapping_publish(work.gpu, mapping, host) : NULL;
    work_end_locked(&work);
    return device;
}

void *acc_hostptr(void *device) {
    Work work;
    if (managed_find(device) || !begin(&work, CALL_SITE))
        return device;
    const Mapping *mapping = mapping_behind(work.gpu, device);
    void *host = mapping ? mapping_untranslate(mapping, device) : NULL;
    work_end_locked(&work);
    return host;
}

int acc_is_present(void *host, size_t bytes) {
    Work work;
    if (managed_find(host) || !begin(&work, CALL_SITE))
        return 1;
    nvc_keep_promise(&work, host, bytes);
    const Mapping *mapping = mapping_find(work.gpu, host, 1);
    bool is_present = mapping && mapping_covers(mapping, host, bytes);
    work_end_locked(&work);
    return is_present;
}

void heddle_forget(void *start, unsigned long bytes) {
    Work work;
    for (char *at = start, *stop = at + bytes; at < stop && begin(&work, CALL_SITE);) {
        const Mapping *mapping = mapping_find(work.gpu, at, (size_t)(stop - at));
        HostRange left = mapping ? mapping_range(mapping) : (HostRange){stop, 0};
        bool is_removable = mapping && !mapping->permanent;
        work_end_locked(&work);
        if (is_removable)
            acc_delete_finalize(left.start, left.bytes);
        at = left.start + left.bytes;
    }
}

void acc_present_dump(void) {
    Work work;
    HostRange all = {NULL, UINTPTR_MAX};
    if (program_is_stopping() && gpu_abandon()) {
        mappings_list(gpu_abandon(), all, LONG_MAX);
    } else if (begin(&work, CALL_SITE)) {
        mappings_list(work.gpu, all, LONG_MAX);
        work_end_locked(&work);
    } else {
        report(CALL_SITE, "note", "the host device has no copies of data");
    }
}

/* ---- Copies ---- */

/* The program may have got the address from a kernel, or out of an attached pointer. */
static void expose_destination(Gpu *gpu, const void *device) {
    HOLD(&gpu->lock);
    Mapping *mapping = mapping_behind(gpu, device);
    if (mapping)
        mapping_expose(gpu, mapping);
}

WHOLE static void copy(HeddleSite site, Copy *kind, void *to, const void *from, size_t bytes, int queue) {
    if (!bytes)
        return;
    if (!to || !from)
        fail(site, "the %s is a null pointer", to ? "source" : "destination");
    Gpu *gpu = gpu_current();
    if (!gpu) {
        memmove(to, from, bytes);
        return;
    }
    Work work = work_begin_declared(site, gpu, queue);
    DeviceQueue *device_queue = work_queue(&work);
    pinned_prepare(work.device, kind == device_download ? to : from);
    if (kind != device_download)
        expose_destination(gpu, to);
    if (to != from)
        work_check(&work, NULL, kind(device_queue, to, from, bytes));
    work_end(&work);
}

void acc_memcpy_to_device(void *device, void *host, size_t bytes) {
    copy(CALL_SITE, device_upload, device, host, bytes, acc_async_sync);
}

void acc_memcpy_to_device_async(void *device, void *host, size_t bytes, int queue) {
    copy(CALL_SITE, device_upload, device, host, bytes, queue);
}

void acc_memcpy_from_device(void *host, void *device, size_t bytes) {
    copy(CALL_SITE, device_download, host, device, bytes, acc_async_sync);
}

void acc_memcpy_from_device_async(void *host, void *device, size_t bytes, int queue) {
    copy(CALL_SITE, device_download, host, device, bytes, queue);
}

void acc_memcpy_device(void *to, void *from, size_t bytes) {
    copy(CALL_SITE, device_copy, to, from, bytes, acc_async_sync);
}

void acc_memcpy_device_async(void *to, void *from, size_t bytes, int queue) {
    copy(CALL_SITE, device_copy, to, from, bytes, queue);
}

static char *present_address(const Work *work, const char *name, const void *host, size_t bytes) {
    if (managed_find(host))
        return (char *)host;
    HOLD(&work->gpu->lock);
    Mapping *mapping = mapping_find(work->gpu, host, bytes);
    if (!mapping || !mapping_covers(mapping, host, bytes))
        fail_absent(work, name, host, bytes, "");
    mapping_expose(work->gpu, mapping);
    return mapping_translate(mapping, host);
}

/* Through the host, which works between any two GPUs, and has ended when it returns. */
static void copy_between(HeddleSite site, void *to, const void *from, size_t bytes, int to_number,
                         int from_number, int from_queue) {
    if (!bytes || !gpu_current() || (to && to == from && to_number == from_number)) {
        copy(site, device_copy, to, from, bytes, from_queue);
        return;
    }
    Work source = work_begin_declared(site, gpu_numbered(site, from_number), from_queue);
    Work destination = work_begin_declared(site, gpu_numbered(site, to_number), acc_async_sync);
    from = present_address(&source, "the source", from, bytes);
    to = present_address(&destination, "the destination", to, bytes);
    void *staged = resize(NULL, bytes);
    work_check(&source, NULL, device_download(work_queue(&source), staged, from, bytes));
    work_wait(&source, source.stream);
    work_check(&destination, NULL, device_upload(work_queue(&destination), to, staged, bytes));
    work_end(&destination);
    free(staged);
}

void acc_memcpy_d2d(void *to, void *from, size_t bytes, int to_number, int from_number) {
    copy_between(CALL_SITE, to, from, bytes, to_number, from_number, acc_async_sync);
}

void acc_memcpy_d2d_async(void *to, void *from, size_t bytes, int to_number, int from_number,
                          int from_queue) {
    copy_between(CALL_SITE, to, from, bytes, to_number, from_number, from_queue);
}
