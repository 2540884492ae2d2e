/* Large arrays on the host device. As on a GPU they get large pages, and what acc_free gives back
 * serves the next acc_malloc: a fresh block costs a fault for each page. */
#include "runtime/host/host_device.h"

#include "base/scoped.h"
#include "runtime/data/host_range.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    SMALLEST_KEPT = 1 << 20,
    MOST_KEPT = 16,
    ADVICE_SLOTS = 1 << 15,
    WORK_BETWEEN_ADVICE = 1 << 20, /* operations; hundreds of times the cost of a system call */
};

static void advise_huge_pages(const char *start, size_t bytes) {
    size_t before = -(uintptr_t)start % HUGE_PAGE;
    if (!start || bytes < before + HUGE_PAGE)
        return;
    KEEP_ERRNO;
    (void)madvise((char *)start + before, (bytes - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

/* Only a hint, so threads may lose each other's updates. */
static _Atomic uint64_t work_done;

void host_pages_note_work(int64_t work) {
    uint64_t before = atomic_load_explicit(&work_done, memory_order_relaxed);
    work = work < WORK_BETWEEN_ADVICE ? work : WORK_BETWEEN_ADVICE;
    atomic_store_explicit(&work_done, before + (uint64_t)work, memory_order_relaxed);
}

/* Inner constructs name the same arrays again and again. An array may have been freed and mapped
 * anew in between, so it is advised again, but only once kernels have done enough to pay for that.
 */
void host_array_enters(const char *start, size_t bytes) {
    static _Atomic uint32_t advised[ADVICE_SLOTS]; /* by its first huge page: when, and how much */
    if (bytes < HUGE_PAGE)
        return;
    uint64_t period = atomic_load_explicit(&work_done, memory_order_relaxed) / WORK_BETWEEN_ADVICE;
    uint32_t mark = (uint32_t)(period << 16 | bytes / HUGE_PAGE);
    _Atomic uint32_t *slot = &advised[(uintptr_t)start / HUGE_PAGE % ADVICE_SLOTS];
    if (atomic_load_explicit(slot, memory_order_relaxed) == mark)
        return;
    atomic_store_explicit(slot, mark, memory_order_relaxed);
    advise_huge_pages(start, bytes);
}

void host_data_enters(const HeddleDirective *directive) {
    for (int k = 0; directive->enabled && k < directive->data_count; k++) {
        const HeddleData *data = &directive->data[k];
        const HeddleDimension *rows = data->dimension_count ? data->dimensions : NULL;
        if (data->action > HEDDLE_CREATE)
            continue;
        if (!rows)
            host_array_enters(data->start, data->bytes);
        else if (rows->length > 0)
            host_array_enters(offset_by(data->start, (long)((size_t)rows->first * rows->stride)),
                              (size_t)rows->length * rows->stride);
    }
}

static struct {
    pthread_mutex_t lock;
    void *blocks[MOST_KEPT];
    int count;
} kept = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* One of nearly that size. Failing that, smaller ones go, so that growing sizes do not pile up. */
static void *take_kept(size_t bytes) {
    HOLD(&kept.lock);
    for (int k = 0; k < kept.count; k++) {
        void *block = kept.blocks[k];
        if (malloc_usable_size(block) - bytes <= bytes / 4) {
            kept.blocks[k] = kept.blocks[--kept.count];
            return block;
        }
    }
    for (int k = kept.count - 1; k >= 0; k--)
        if (malloc_usable_size(kept.blocks[k]) < bytes) {
            free(kept.blocks[k]);
            kept.blocks[k] = kept.blocks[--kept.count];
        }
    return NULL;
}

void *host_allocate(size_t bytes) {
    void *block = bytes >= SMALLEST_KEPT ? take_kept(bytes) : NULL;
    if (!block)
        advise_huge_pages(block = malloc(bytes), bytes);
    return block;
}

bool host_release(void *block) {
    if (malloc_usable_size(block) < SMALLEST_KEPT) {
        free(block);
        return true;
    }
    HOLD(&kept.lock);
    for (int k = 0; k < kept.count; k++)
        if (kept.blocks[k] == block)
            return false;
    if (kept.count < MOST_KEPT)
        kept.blocks[kept.count++] = block;
    else
        free(block);
    return true;
}
