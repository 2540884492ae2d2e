/* Device memory. The driver takes from microseconds to milliseconds to allocate or free, so
 * released blocks are kept for reuse: retired while their stream may still use them, then free.
 *
 * The emulated device runs the same pool. It is told of each block, as a sanitizer would be, and
 * checks that like an allocation. */
#include "device/internal.h"

#include "emulator/emulator.h"

#include <stdlib.h>

enum { PAGE_BYTES = 2 << 20, LARGEST_SHARED_SLAB = 32 << 20, MOST_RETIRED_BLOCKS = 1 << 14 };

/* What the pool may keep from other users of the GPU, such as MPI and cuBLAS, however full it is.
 */
static size_t own_share(const Device *device) {
    return (size_t)device->target.gpu.memory_bytes / 16;
}

/* `step` is a power of two. */
static size_t round_up(size_t bytes, size_t step) {
    return bytes > SIZE_MAX - step ? bytes : (bytes + step - 1) & -step;
}

/* A large block is reused only whole, so there are 16 to 32 sizes for each power of two. That
 * wastes at most a sixteenth, and less than one of the driver's pages. */
static size_t size_class(size_t bytes) {
    if (bytes <= LARGEST_SMALL_BLOCK)
        return round_up(bytes ? bytes : 1, DEVICE_ALIGNMENT);
    size_t step = (size_t)2 << (63 - __builtin_clzl(bytes / 32 - 1));
    return round_up(bytes, step < PAGE_BYTES ? step : PAGE_BYTES);
}

char *device_block_address(const DeviceBlock *block) {
    return block->address;
}

/* ---- Giving back ---- */

APART static void discard(Device *device, DeviceBlock *list) {
    for (DeviceBlock *next = NULL; list; list = next) {
        next = list->next;
        if (list->memory)
            (void)DEVICE_CALL(device, cuMemFree, (uintptr_t)list->memory);
        free(list);
    }
}

static void evict(Device *device, size_t kept_bytes) {
    pthread_mutex_lock(&device->lock);
    device->pool.allowed_bytes = kept_bytes;
    DeviceBlock *evicted = slabs_evict(&device->pool, kept_bytes);
    pthread_mutex_unlock(&device->lock);
    discard(device, evicted);
}

/* The caller holds the lock. */
static bool may_hold_too_much(const Device *device) {
    const Pool *pool = &device->pool;
    return pool->idle_bytes > own_share(device) && pool->idle_bytes > pool->allowed_bytes;
}

/* Beyond its share, the pool keeps no more than it leaves free. */
APART static void trim(Device *device) {
    size_t free_bytes = 0, total = 0;
    (void)DEVICE_CALL(device, cuMemGetInfo, &free_bytes, &total);
    pthread_mutex_lock(&device->lock);
    size_t half = (free_bytes + device->pool.idle_bytes) / 2;
    pthread_mutex_unlock(&device->lock);
    evict(device, half > own_share(device) ? half : own_share(device));
}

static size_t *retired_bytes(Stream *stream, const DeviceBlock *block) {
    return block->kind == BLOCK_POOLED ? &stream->retired_pooled_bytes
                                       : &stream->retired_other_bytes;
}

static size_t held_up_bytes(const Stream *stream) {
    return stream->retired_pooled_bytes + stream->retired_other_bytes;
}

WHOLE void pool_reclaim(Device *device, Stream *stream) {
    DeviceBlock *unwanted = NULL, *kept = NULL;
    pthread_mutex_lock(&device->lock);
    for (DeviceBlock *block = stream->retired, *next = NULL; block; block = next) {
        next = block->next;
        if (block->ticket > stream->finished) {
            block_push(&kept, block);
            continue;
        }
        *retired_bytes(stream, block) -= block->bytes;
        stream->retired_count--;
        if (block->kind != BLOCK_POOLED) {
            block_push(&unwanted, block);
            continue;
        }
        if (device->kind == DEVICE_EMULATED)
            emulator_reclaim(device->context, (uintptr_t)block->memory);
        slabs_give_back(&device->pool, block);
    }
    atomic_store_explicit(&stream->retired, kept, memory_order_release);
    bool is_full = may_hold_too_much(device);
    pthread_mutex_unlock(&device->lock);
    if (unwanted)
        discard(device, unwanted);
    if (is_full)
        trim(device);
}

DeviceError pool_retire(DeviceQueue *queue, DeviceBlock *block) {
    Device *device = queue->device;
    Stream *stream = queue->stream;
    pthread_mutex_lock(&device->lock);
    block->ticket = stream_count(queue); /* counted as work, so that the stream gets its wait */
    block->next = stream->retired;
    atomic_store_explicit(&stream->retired, block, memory_order_release);
    *retired_bytes(stream, block) += block->bytes;
    if (held_up_bytes(stream) > own_share(device))
        atomic_store_explicit(&device->may_hold_up_much, true, memory_order_relaxed);
    bool too_much = ++stream->retired_count > MOST_RETIRED_BLOCKS ||
                    stream->retired_other_bytes > own_share(device);
    pthread_mutex_unlock(&device->lock);
    return too_much ? device_wait(device, queue_stream(queue)) : NULL;
}

DeviceError device_release(DeviceQueue *queue, DeviceBlock *block) {
    if (block->kind == BLOCK_SLOT) {
        block_push(&queue->totals, block);
        return NULL;
    }
    if (block->kind == BLOCK_POOLED && queue->device->kind == DEVICE_EMULATED)
        emulator_retire((uintptr_t)block->address);
    return pool_retire(queue, block);
}

/* Waits for the streams that hold up more than `most` bytes. */
APART static DeviceError await_retired(Device *device, size_t most) {
    for (int i = 0; i < COUNT_OF(device->streams); i++) {
        const Stream *stream = &device->streams[i];
        if (!stream->retired)
            continue;
        pthread_mutex_lock(&device->lock);
        size_t bytes = held_up_bytes(stream);
        pthread_mutex_unlock(&device->lock);
        RETURN_IF_ERROR(bytes > most ? device_wait(device, i) : NULL);
    }
    return NULL;
}

DeviceError pool_empty(Device *device) {
    DeviceError error = await_retired(device, 0);
    evict(device, 0);
    return error;
}

void pool_close(Device *device) {
    discard(device, device->locks);
    evict(device, 0);
    while (device->pool.spare_records) {
        DeviceBlock *record = device->pool.spare_records;
        device->pool.spare_records = record->next;
        free(record);
    }
}

/* ---- Taking ---- */

APART DeviceError device_allocate(Device *device, size_t bytes, DeviceBlock **block) {
    CUdeviceptr address = 0;
    CUresult result = DEVICE_CALL_WITH_ROOM(device, cuMemAlloc, &address, bytes);
    size_t available = 0;
    if (result == CUDA_ERROR_OUT_OF_MEMORY && !device_free_memory(device, &available))
        return device_error(
            "out of device memory: %zu bytes are needed, and %zu are free; keep less data on the "
            "GPU, or give each process its own with ACC_DEVICE_NUM",
            bytes, available);
    if (result)
        return device_result(device, result, "allocating device memory");
    *block = malloc(sizeof **block);
    if (!*block) {
        DRIVER_CALL(device->driver, cuMemFree, address);
        return "out of memory";
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers */
    char *memory = (char *)(uintptr_t)address;
    **block = (DeviceBlock){.kind = BLOCK_OWN, .memory = memory, .address = memory, .bytes = bytes};

    pthread_mutex_lock(&device->lock);
    device->pool.allowed_bytes = 0;
    bool is_full = may_hold_too_much(device);
    pthread_mutex_unlock(&device->lock);
    if (is_full)
        trim(device);
    return NULL;
}

/* Each slab for small blocks doubles what there is, so that few are needed. */
static size_t slab_bytes(Device *device, size_t bytes) {
    if (bytes > LARGEST_SMALL_BLOCK)
        return bytes;
    HOLD(&device->lock);
    size_t wanted = round_up(device->pool.shared_bytes + !device->pool.shared_bytes, PAGE_BYTES);
    size_t most = round_up(own_share(device) / 16, DEVICE_ALIGNMENT);
    most = most < LARGEST_SHARED_SLAB ? most : LARGEST_SHARED_SLAB;
    wanted = wanted < most ? wanted : most;
    return wanted > bytes ? wanted : bytes;
}

APART static DeviceBlock *add_slab(Device *device, size_t bytes) {
    DeviceBlock *block = NULL;
    device_allocate(device, slab_bytes(device, bytes), &block);
    HOLD(&device->lock);
    if (block)
        slabs_add(&device->pool, block, bytes);
    return block;
}

static DeviceBlock *reuse(Device *device, size_t bytes) {
    HOLD(&device->lock);
    return slabs_take(&device->pool, bytes);
}

DeviceError device_acquire(Device *device, size_t bytes, DeviceAlignment alignment,
                           DeviceBlock **block) {
    size_t slack = alignment.modulus - DEVICE_ALIGNMENT + alignment.rest % DEVICE_ALIGNMENT;
    size_t room = size_class(bytes + slack);
    DeviceError error = NULL;
    *block = reuse(device, room);
    if (!*block && device->may_hold_up_much) {
        device->may_hold_up_much = false;
        RETURN_IF_ERROR(await_retired(device, own_share(device)));
        *block = reuse(device, room);
    }
    if (!*block)
        *block = add_slab(device, room);
    if (!*block) /* the attempt has freed all that was retired */
        *block = reuse(device, room);
    bool is_part = *block && device->kind == DEVICE_EMULATED;
    if (!*block) /* what is left may hold just these bytes */
        error = device_allocate(device, bytes + slack, block);
    if (!*block)
        return error;
    uintptr_t address = (uintptr_t)(*block)->memory;
    address = is_part ? emulator_suballocate(device->context, address, bytes + slack) : address;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers */
    (*block)->address = (char *)(address + ((alignment.rest - address) & (alignment.modulus - 1)));
    return address ? NULL : "the emulated device lacks host memory for a block, or finds it in use";
}

DeviceError device_free_memory(Device *device, size_t *bytes) {
    size_t total = 0;
    CUresult result = DEVICE_CALL(device, cuMemGetInfo, bytes, &total);
    HOLD(&device->lock);
    *bytes += device->pool.free_bytes;
    return device_result(device, result, "querying device memory");
}

/* If it fails, the old memory stays, since recorded launches may have its address. */
static DeviceError grow_scratch(DeviceQueue *queue, size_t bytes) {
    DeviceBlock *old = queue->scratch, *grown = NULL;
    /* Half as much again, so that slowly growing launches allocate seldom. */
    size_t least = old ? old->bytes + old->bytes / 2 : DEVICE_ALIGNMENT;
    DeviceError error =
        device_allocate(queue->device, size_class(bytes > least ? bytes : least), &grown);
    if (!grown)
        return error;
    queue->scratch = grown;
    error = old ? pool_retire(queue, old) : NULL;
    return error ? error : device_fill(queue, grown->address, 0, DEVICE_ALIGNMENT);
}

DeviceError device_scratch(DeviceQueue *queue, size_t bytes, void **scratch) {
    bool is_enough = queue->scratch && queue->scratch->bytes >= bytes;
    DeviceError error = is_enough ? NULL : grow_scratch(queue, bytes);
    *scratch = queue->scratch ? queue->scratch->address : NULL;
    return error;
}

DeviceError device_locks(DeviceQueue *queue, void **locks) {
    Device *device = queue->device;
    DeviceBlock *block = NULL, *none = NULL;
    DeviceError error = device->locks ? NULL : device_allocate(device, DEVICE_LOCKS_BYTES, &block);
    if (block) {
        /* They are clear before any other queue can know of them. */
        error = device_fill(queue, block->address, 0, DEVICE_LOCKS_BYTES);
        if (!error)
            error = device_wait(device, queue_stream(queue));
        if (error || !atomic_compare_exchange_strong(&device->locks, &none, block))
            device_release(queue, block);
    }
    *locks = error ? NULL : device->locks->address;
    return error;
}
