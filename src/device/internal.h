/* What the files of this folder share. */
#ifndef HEDDLE_INTERNAL_H
#define HEDDLE_INTERNAL_H

#include "base/inlining.h"
#include "base/log.h"
#include "base/scoped.h"
#include "device/nvrtc.h"
#include "target/cuda_api.h"

#include <stdatomic.h>

typedef struct {
    CudaDriver entries; /* only DRIVER_CALL calls them */
    bool is_logged, failed;
    int count, version;
    char problem[512]; /* why `count` is 0 */
} Driver;

#define DRIVER_CALL(driver, entry, ...)                                                            \
    ((driver)->is_logged ? log_line(LOG_DRIVER, "driver " #entry) : (void)0,                       \
     (driver)->entries.entry(__VA_ARGS__))

typedef enum {
    BLOCK_OWN,      /* straight from the driver */
    BLOCK_POOLED,   /* a slab, or a part of one */
    BLOCK_SLOT,     /* see slots.c */
    BLOCK_SNAPSHOT, /* of host memory, which follows the block itself */
} BlockKind;

struct DeviceBlock {
    DeviceBlock *next;
    BlockKind kind;
    char *memory;  /* as the driver knows it */
    char *address; /* the same, but that the emulator gives each pooled block its own */
    size_t bytes;
    uint64_t ticket; /* once retired: how much of its stream's work must end before it is free */

    char *variable; /* of a slot: where its total goes, or NULL */

    bool is_free, is_shared;    /* the second: its slab is one for small blocks */
    DeviceBlock *below, *above; /* in its slab */
    DeviceBlock **link;         /* what points to it in its list, while it is free */
};

static inline void block_push(DeviceBlock **list, DeviceBlock *block) {
    block->next = *list;
    *list = block;
}

/* Work is counted as it is enqueued, so that a wait knows what it has covered. */
typedef struct {
    _Atomic(CUstream) handle;
    CUstream created; /* `handle`, unless the program has put its own there */
    _Atomic uint64_t issued, finished;
    uint64_t last_download;
    uintptr_t written_start, written_end; /* the hull of the downloads since the last wait */
    _Atomic(DeviceBlock *) retired;       /* newest first */
    size_t retired_count, retired_pooled_bytes, retired_other_bytes;
} Stream;

struct DeviceQueue {
    Device *device;
    Stream *stream;
    DeviceBlock *scratch;
    DeviceQueue *next;
    DeviceBlock *snapshots; /* its `ticket` is that of the last copy from it */
    size_t snapshot_bytes;  /* of it that are taken */
    DeviceBlock *totals;    /* slots that are released, and yet to be delivered */
};

/* Kernels that were compiled together share one. */
typedef struct DeviceModule {
    CUmodule handle;
    const char *image;
    size_t image_bytes;
    struct DeviceModule *next;
} DeviceModule;

struct DeviceKernel {
    CUfunction function;
    DeviceKernel *next;
};

enum { LIMIT_KINDS = CU_LIMIT_MALLOC_HEAP_SIZE + 1 };

enum {
    LARGEST_SMALL_BLOCK = 1 << 20,
    POOL_BINS = LARGEST_SMALL_BLOCK / DEVICE_ALIGNMENT,
};
_Static_assert(POOL_BINS <= 64 * 64, "filled_words is one word");

typedef struct {
    DeviceBlock *idle;            /* whole slabs, the one used last first */
    DeviceBlock *bins[POOL_BINS]; /* free parts of slabs by size; the last has larger ones too */
    uint64_t filled_bins[POOL_BINS / 64], filled_words; /* a bit for each bin, and each word */
    DeviceBlock *spare_records;
    size_t idle_bytes, free_bytes; /* the second includes the first */
    size_t shared_bytes;           /* of all slabs for small blocks */
    size_t allowed_bytes;          /* idle ones, by the GPU's free memory as last seen; or 0 */
} Pool;

enum { MOST_STAGING_LANES = 6 };

/* What one thread of a staged copy uses: two pinned buffers, and when each was last on the bus. */
typedef struct {
    void *buffers;
    CUevent used[2];
} Lane;

struct Device {
    const Driver *driver;
    DeviceKind kind;
    CUdevice handle;
    CUcontext context;
    Target target;
    int number;
    unsigned serial;
    int shares_managed;                /* the host may touch managed memory while kernels run */
    int most_pitch;                    /* of a strided copy */
    atomic_size_t limits[LIMIT_KINDS]; /* the most that has been asked for */
    atomic_bool is_staging;            /* whoever sets it has the lanes */
    Lane lanes[MOST_STAGING_LANES];
    _Atomic(DeviceBlock *) locks; /* see device_locks */
    _Atomic uint64_t open_streams;
    Stream streams[DEVICE_SYNC_STREAM + 1];

    pthread_mutex_t lock; /* to change what follows, and the streams' books */
    _Atomic uint64_t busy_streams;
    atomic_bool may_hold_up_much; /* some stream's retired blocks have been past the pool's share */
    Pool pool;
    struct SlotPage *slot_pages;
    DeviceBlock *idle_slots;
    DeviceQueue *queues;
    DeviceModule *modules;
    DeviceKernel *kernels;
    DeviceGraph *graphs;
};

/* Formats the thread's message. An argument may be the previous message. */
DeviceError device_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* NULL for CUDA_SUCCESS; otherwise "ACTION failed: REASON". */
DeviceError device_result(const Device *device, CUresult result, const char *action);

/* Makes the device's context current. The program may have changed it since the last call. */
CUresult device_enter(const Device *device);

/* Calls a driver entry point in the device's context. */
#define DEVICE_CALL(device, entry, ...)                                                            \
    __extension__({                                                                                \
        CUresult entered = device_enter(device);                                                   \
        entered ? entered : DRIVER_CALL((device)->driver, entry, __VA_ARGS__);                     \
    })

/* The same for a call that takes device memory. If that is short, the pool gives its own back, and
 * the call is made again. */
#define DEVICE_CALL_WITH_ROOM(device, entry, ...)                                                  \
    __extension__({                                                                                \
        CUresult tried = DEVICE_CALL(device, entry, __VA_ARGS__);                                  \
        if (tried == CUDA_ERROR_OUT_OF_MEMORY) {                                                   \
            pool_empty(device); /* a failure is met again */                                       \
            tried = DEVICE_CALL(device, entry, __VA_ARGS__);                                       \
        }                                                                                          \
        tried;                                                                                     \
    })

/* A program's exit handlers and destructors may run after the driver's, and free their data. What
 * gives the host nothing back succeeds then; launches and downloads still fail. */
static inline CUresult unless_ended(CUresult result) {
    return result == CUDA_ERROR_DEINITIALIZED ? CUDA_SUCCESS : result;
}

static inline int queue_stream(const DeviceQueue *queue) {
    return (int)(queue->stream - queue->device->streams);
}

/* Counts one more piece of work on the queue's stream, and gives its ticket. The caller holds the
 * lock. */
uint64_t stream_count(DeviceQueue *queue);

/* These take the lock, and count it if `result` says that it was enqueued. */
DeviceError stream_issued(DeviceQueue *queue, CUresult result, const char *action);
DeviceError stream_issued_download(DeviceQueue *queue, CUresult result, const void *to,
                                   size_t bytes);

/* The same for kernels. It waits for them where they would keep the host from managed memory. */
DeviceError stream_launched(DeviceQueue *queue, CUresult result, const char *action);

/* Whether a download that nothing has waited for may write the range, on any stream. */
bool stream_downloads_to(Device *device, const void *host, size_t bytes);

/* Whether a copy is large enough for staging_copy. */
bool staging_suits(size_t bytes);

/* Does a large copy of pageable memory faster than the driver would. False if it declines. */
bool staging_copy(DeviceQueue *queue, bool is_upload, void *to, const void *from, size_t bytes,
                  CUresult *result);
void staging_close(Device *device);

/* After a call that may start or end some, with what device_caller_is_only_thread gave before. */
void recount_driver_threads(bool was_only_thread);

void slots_close(Device *device);

/* Keeps a block until the work now on `queue` has ended. */
DeviceError pool_retire(DeviceQueue *queue, DeviceBlock *block);

/* Takes back the stream's retired blocks whose work has ended. */
void pool_reclaim(Device *device, Stream *stream);

/* Waits for the retired blocks, and gives all idle slabs back to the driver. */
DeviceError pool_empty(Device *device);
void pool_close(Device *device);

/* ---- slabs.c; sizes are multiples of DEVICE_ALIGNMENT ---- */

/* NULL if a new slab is needed. */
DeviceBlock *slabs_take(Pool *pool, size_t bytes);
/* The block becomes the first `bytes` of a new slab. */
void slabs_add(Pool *pool, DeviceBlock *slab, size_t bytes);
void slabs_give_back(Pool *pool, DeviceBlock *block);
/* Keeps the idle slabs used last that fit in `kept_bytes`, and gives a list of the others. */
DeviceBlock *slabs_evict(Pool *pool, size_t kept_bytes);

/* ---- binary.c ---- */

/* The form of an entry in the disk cache too. It lasts as long as the process. */
typedef struct {
    KernelReport report;
    size_t image_bytes;
    _Alignas(16) char image[];
} Binary;

/* With a NULL `nvrtc`, the image is the emulator's, and nothing is known of its resources. It is
 * built from NVRTC's PTX where HEDDLE_EMULATED_ARCH asks for that. */
DeviceError binary_get(const Nvrtc *nvrtc, int architecture, const KernelSource *source,
                       const Binary **binary);

/* Makes in one run of NVRTC those that nobody has made, so that binary_get finds them. It may leave
 * some or all to that. */
void binary_make_together(const Nvrtc *nvrtc, int architecture, const KernelSource *sources,
                          int count);

#endif
