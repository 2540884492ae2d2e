/* The allocator that -gpu=managed links in place of the C library's. The driver takes tens of
 * microseconds and a whole page for each allocation, so small ones are cut from slabs, in sizes
 * that are powers of two. Slabs are never given back. On the host device this is all plain malloc.
 */
#include "openacc.h"
#include "runtime/data/mapping.h"
#include "runtime/scope.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_CLASS = 4,
    LARGEST_CLASS = 16,
    SLAB_BYTES = 2 << 20,
    MALLOC_ALIGNMENT = 16,
    LEAST_PREFETCHED_BYTES = 1 << LARGEST_CLASS, /* less shares its pages with other data */
};

typedef struct Managed {
    Allocation allocation;
    char *start;
    int size_class;     /* its room is 2 to this power; 0 if it came from the driver... */
    void *from_driver;  /* ...as this */
    const Gpu *sent_to; /* by the latest prefetches, or NULL... */
    uintptr_t sent_start, sent_end; /* ...and their hull */
    struct Managed *next_free;
} Managed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool in_use;
static RangeTree live;
static struct {
    Managed *free;
    char *rest; /* of its newest slab */
    size_t rest_bytes;
} classes[LARGEST_CLASS + 1];

bool managed_is_in_use(void) {
    return in_use;
}

APART static Allocation *find_live(const void *address) {
    HOLD(&lock);
    RangeNode *found = range_find(&live, (uintptr_t)address, 1);
    if (!found)
        found = range_find(&live, (uintptr_t)address - 1, 1);
    return (Allocation *)found;
}

Allocation *managed_find(const void *address) {
    return in_use && address ? find_live(address) : NULL;
}

/* A clause in a time loop would prefetch the same data at each step, so only an `update` does so
 * again. The caller holds the lock. */
static bool needs_prefetch(Managed *managed, const Gpu *gpu, const Need *need) {
    uintptr_t start = (uintptr_t)need->start, end = start + need->bytes;
    if (need->action == HEDDLE_UPDATE_SELF) {
        if (start <= managed->sent_start && end >= managed->sent_end)
            managed->sent_to = NULL;
        return true;
    }
    bool is_first = managed->sent_to != gpu;
    bool is_new = is_first || start < managed->sent_start || end > managed->sent_end;
    if (is_first || start < managed->sent_start)
        managed->sent_start = start;
    if (is_first || end > managed->sent_end)
        managed->sent_end = end;
    managed->sent_to = gpu;
    return is_new || need->action == HEDDLE_UPDATE_DEVICE;
}

void managed_prefetch(Work *work, const Need *need) {
    if (need->bytes <= LEAST_PREFETCHED_BYTES)
        return;
    bool is_update = need->action == HEDDLE_UPDATE_SELF || need->action == HEDDLE_UPDATE_DEVICE;
    if (is_update && need->gap_depth) /* a halo column would take its whole grid along */
        return;
    pthread_mutex_lock(&lock);
    Managed *managed = (Managed *)range_find(&live, (uintptr_t)need->start, 1);
    bool is_needed = managed &&
                     need->bytes <= managed->allocation.range.end - (uintptr_t)need->start &&
                     needs_prefetch(managed, work->gpu, need);
    pthread_mutex_unlock(&lock);
    if (is_needed)
        device_prefetch(work_queue(work), need->start, need->bytes,
                        need->action == HEDDLE_UPDATE_SELF);
}

static char *from_driver(Gpu *gpu, size_t bytes) {
    Work work = work_begin((HeddleSite){"malloc", 0}, gpu, acc_async_sync);
    void *memory = NULL;
    work_check(&work, NULL, device_allocate_managed(work.device, bytes, &memory));
    return memory;
}

static Managed *take_small(Gpu *gpu, int size_class) {
    size_t room = (size_t)1 << size_class;
    __auto_type class = &classes[size_class];
    pthread_mutex_lock(&lock);
    if (!class->free && !class->rest_bytes) {
        pthread_mutex_unlock(&lock);
        char *slab = from_driver(gpu, SLAB_BYTES);
        if (!slab)
            return NULL;
        pthread_mutex_lock(&lock);
        class->rest = slab; /* if another thread has just done the same, its rest is lost */
        class->rest_bytes = SLAB_BYTES;
    }
    Managed *managed = class->free;
    if (managed) {
        class->free = managed->next_free;
    } else {
        managed = allocate(sizeof *managed);
        *managed = (Managed){.start = class->rest, .size_class = size_class};
        class->rest += room;
        class->rest_bytes -= room;
    }
    pthread_mutex_unlock(&lock);
    return managed;
}

static Managed *take_large(Gpu *gpu, size_t alignment, size_t bytes) {
    size_t slack = alignment > DEVICE_ALIGNMENT ? alignment : 0;
    char *memory = bytes <= PTRDIFF_MAX - slack ? from_driver(gpu, bytes + slack) : NULL;
    if (!memory)
        return NULL;
    Managed *managed = allocate(sizeof *managed);
    managed->start = memory + (-(uintptr_t)memory & (alignment - 1));
    managed->from_driver = memory;
    return managed;
}

static bool is_alignment(size_t alignment) {
    return alignment && !(alignment & (alignment - 1)) && alignment <= PTRDIFF_MAX;
}

static void *take(Gpu *gpu, size_t alignment, size_t bytes) {
    bytes += !bytes;
    int size_class = SMALLEST_CLASS;
    while (size_class <= LARGEST_CLASS &&
           ((size_t)1 << size_class < bytes || (size_t)1 << size_class < alignment))
        size_class++;
    Managed *managed = size_class <= LARGEST_CLASS && alignment <= DEVICE_ALIGNMENT
                           ? take_small(gpu, size_class)
                           : take_large(gpu, alignment, bytes);
    if (!managed) {
        errno = ENOMEM;
        return NULL;
    }
    range_set(&managed->allocation.range, managed->start, bytes);
    HOLD(&lock);
    range_insert(&live, &managed->allocation.range);
    in_use = true;
    return managed->start;
}

/* NULL for the C library's memory, such as strdup's. */
static Managed *starting_at(const void *memory) {
    Managed *managed = (Managed *)managed_find(memory);
    return managed && managed->start == memory ? managed : NULL;
}

/* NULL where the C library must serve: on the host, and in destructors that outlive the driver. */
static Gpu *allocating_gpu(void) {
    return device_managed_has_ended() ? NULL : gpu_current();
}

void *heddle_managed_malloc(unsigned long bytes) {
    Gpu *gpu = allocating_gpu();
    return gpu ? take(gpu, MALLOC_ALIGNMENT, bytes) : malloc(bytes);
}

void heddle_managed_free(void *memory) {
    Managed *managed = starting_at(memory);
    if (!managed) {
        free(memory);
        return;
    }
    void *whole = managed->from_driver;
    pthread_mutex_lock(&lock);
    range_remove(&live, &managed->allocation.range);
    if (!whole) {
        managed->next_free = classes[managed->size_class].free;
        classes[managed->size_class].free = managed;
    }
    pthread_mutex_unlock(&lock);
    if (whole) {
        device_free_managed(whole);
        free(managed);
    }
}

void *heddle_managed_calloc(unsigned long count, unsigned long bytes) {
    Gpu *gpu = allocating_gpu();
    size_t total = 0;
    if (!gpu || __builtin_mul_overflow(count, bytes, &total))
        return calloc(count, bytes);
    void *memory = take(gpu, MALLOC_ALIGNMENT, total);
    return memory ? memset(memory, 0, total) : NULL;
}

void *heddle_managed_realloc(void *memory, unsigned long bytes) {
    if (!memory)
        return heddle_managed_malloc(bytes);
    const Managed *managed = starting_at(memory);
    if (!managed)
        return realloc(memory, bytes);
    size_t had = managed->allocation.range.end - managed->allocation.range.start;
    void *moved = bytes ? heddle_managed_malloc(bytes) : NULL;
    if (moved)
        memcpy(moved, memory, had < bytes ? had : bytes);
    if (moved || !bytes)
        heddle_managed_free(memory);
    return moved;
}

void *heddle_managed_memalign(unsigned long alignment, unsigned long bytes) {
    Gpu *gpu = allocating_gpu();
    if (!gpu)
        return memalign(alignment, bytes);
    if (is_alignment(alignment))
        return take(gpu, alignment, bytes);
    errno = EINVAL;
    return NULL;
}

void *heddle_managed_aligned_alloc(unsigned long alignment, unsigned long bytes) {
    return heddle_managed_memalign(alignment, bytes);
}

int heddle_managed_posix_memalign(void **memory, unsigned long alignment, unsigned long bytes) {
    if (!is_alignment(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *taken = heddle_managed_memalign(alignment, bytes);
    if (taken)
        *memory = taken;
    return taken ? 0 : ENOMEM;
}
