/* The pool's books: which parts of the driver's allocations are free. It makes no driver call, and
 * callers hold the device's lock.
 *
 * A slab is one allocation. A large block has one to itself; small ones share one, and are cut by
 * best fit and merged with free neighbours. A slab with nothing in use is idle. */
#include "device/internal.h"

#include <stdlib.h>

static void link_into(DeviceBlock **list, DeviceBlock *block) {
    block_push(list, block);
    block->link = list;
    if (block->next)
        block->next->link = &block->next;
}

static size_t bin_of(size_t bytes) {
    return (bytes < LARGEST_SMALL_BLOCK ? bytes : LARGEST_SMALL_BLOCK) / DEVICE_ALIGNMENT - 1;
}

static bool is_whole_slab(const DeviceBlock *block) {
    return !block->below && !block->above;
}

static void add_free(Pool *pool, DeviceBlock *block) {
    block->is_free = true;
    pool->free_bytes += block->bytes;
    if (is_whole_slab(block)) {
        link_into(&pool->idle, block);
        pool->idle_bytes += block->bytes;
        return;
    }
    size_t bin = bin_of(block->bytes);
    link_into(&pool->bins[bin], block);
    pool->filled_bins[bin / 64] |= UINT64_C(1) << bin % 64;
    pool->filled_words |= UINT64_C(1) << bin / 64;
}

static DeviceBlock *take_free(Pool *pool, DeviceBlock *block) {
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    block->is_free = false;
    pool->free_bytes -= block->bytes;
    size_t bin = bin_of(block->bytes);
    if (is_whole_slab(block))
        pool->idle_bytes -= block->bytes;
    else if (!pool->bins[bin])
        pool->filled_bins[bin / 64] &= ~(UINT64_C(1) << bin % 64);
    if (!pool->filled_bins[bin / 64])
        pool->filled_words &= ~(UINT64_C(1) << bin / 64);
    return block;
}

static DeviceBlock *best_fit(const Pool *pool, size_t bytes) {
    size_t least = bin_of(bytes);
    for (uint64_t words = pool->filled_words & UINT64_MAX << least / 64; words;
         words &= words - 1) {
        size_t word = (size_t)__builtin_ctzll(words);
        uint64_t filled = pool->filled_bins[word];
        if (word == least / 64)
            filled &= UINT64_MAX << least % 64;
        if (filled)
            return pool->bins[word * 64 + (size_t)__builtin_ctzll(filled)];
    }
    return NULL;
}

static DeviceBlock *idle_slab(const Pool *pool, size_t bytes) {
    DeviceBlock *slab = pool->idle;
    while (slab && (bytes <= LARGEST_SMALL_BLOCK ? !slab->is_shared || slab->bytes < bytes
                                                 : slab->is_shared || slab->bytes != bytes))
        slab = slab->next;
    return slab;
}

/* Without host memory for another record, the block stays larger than it need be. */
static void cut(Pool *pool, DeviceBlock *block, size_t bytes) {
    if (block->bytes == bytes)
        return;
    DeviceBlock *rest = pool->spare_records;
    if (rest)
        pool->spare_records = rest->next;
    else if (!(rest = malloc(sizeof *rest)))
        return;
    *rest = *block;
    rest->memory += bytes;
    rest->bytes -= bytes;
    rest->below = block;
    if (rest->above)
        rest->above->below = rest;
    block->above = rest;
    block->bytes = bytes;
    add_free(pool, rest);
}

DeviceBlock *slabs_take(Pool *pool, size_t bytes) {
    DeviceBlock *block = bytes <= LARGEST_SMALL_BLOCK ? best_fit(pool, bytes) : NULL;
    if (!block)
        block = idle_slab(pool, bytes);
    if (block)
        cut(pool, take_free(pool, block), bytes);
    return block;
}

void slabs_add(Pool *pool, DeviceBlock *slab, size_t bytes) {
    slab->kind = BLOCK_POOLED;
    slab->is_shared = bytes <= LARGEST_SMALL_BLOCK;
    pool->shared_bytes += slab->is_shared ? slab->bytes : 0;
    cut(pool, slab, bytes);
}

static DeviceBlock *merge(Pool *pool, DeviceBlock *lower, DeviceBlock *upper) {
    lower->bytes += upper->bytes;
    lower->above = upper->above;
    if (lower->above)
        lower->above->below = lower;
    block_push(&pool->spare_records, upper);
    return lower;
}

void slabs_give_back(Pool *pool, DeviceBlock *block) {
    if (block->above && block->above->is_free)
        merge(pool, block, take_free(pool, block->above));
    if (block->below && block->below->is_free)
        block = merge(pool, take_free(pool, block->below), block);
    add_free(pool, block);
}

DeviceBlock *slabs_evict(Pool *pool, size_t kept_bytes) {
    DeviceBlock *evicted = NULL;
    for (DeviceBlock *slab = pool->idle, *older = NULL; slab; slab = older) {
        older = slab->next;
        if (slab->bytes <= kept_bytes) {
            kept_bytes -= slab->bytes;
            continue;
        }
        block_push(&evicted, take_free(pool, slab));
        pool->shared_bytes -= slab->is_shared ? slab->bytes : 0;
    }
    return evicted;
}
