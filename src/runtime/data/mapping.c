/* Finding, making and removing mappings. */
#include "runtime/data/mapping.h"

#include "base/log.h"

#include <stdlib.h>

enum { MOST_LISTED = 12, MOST_ALIGNMENT = 2 << 20, MOST_SMALL_ALIGNMENT = 64 << 10 };

typedef struct {
    RangeNode range;
    long count;
} CountedAddress;

APART static void count_address(RangeTree *tree, const void *address, int change) {
    CountedAddress *counted = (CountedAddress *)range_find(tree, (uintptr_t)address, 1);
    if (!counted && change > 0 && address) {
        counted = allocate(sizeof *counted);
        range_set(&counted->range, address, 1);
        range_insert(tree, &counted->range);
    }
    if (counted && (counted->count += change) == 0) {
        range_remove(tree, &counted->range);
        free(counted);
    }
}

static inline Lookup *lookup_for(Gpu *gpu, uintptr_t address) {
    return &gpu->lookups[address * UINT64_C(0x9E3779B97F4A7C15) >> (64 - LOOKUP_BITS)];
}

/* The mapping that holds the address, if the last search has found that; or NULL. */
static inline Mapping *last_holder(Gpu *gpu, uintptr_t address) {
    Mapping *found = lookup_for(gpu, address)->found;
    return found && address - found->range.start < mapping_bytes(found) ? found : NULL;
}

/* range_from, without the search if the last answer still stands. */
static inline Mapping *mapping_from(Gpu *gpu, uintptr_t address) {
    Lookup *last = lookup_for(gpu, address);
    if (!last_holder(gpu, address) && (last->address != address || last->changes != gpu->changes))
        *last = (Lookup){address, (Mapping *)range_from(&gpu->mappings, address), gpu->changes};
    return last->found;
}

APART static Mapping *search(Gpu *gpu, uintptr_t address, size_t bytes) {
    for (;;) {
        Mapping *mapping = mapping_from(gpu, address);
        if (!mapping || (mapping->range.start > address && mapping->range.start - address >= bytes))
            return NULL;
        if (!mapping->claimed)
            return mapping;
        mapping_await_claims(gpu);
    }
}

Mapping *mapping_find(Gpu *gpu, const void *start, size_t bytes) {
    Mapping *mapping = last_holder(gpu, (uintptr_t)start);
    return mapping && !mapping->claimed ? mapping : search(gpu, (uintptr_t)start, bytes);
}

Mapping *mapping_next(const Gpu *gpu, const Mapping *mapping) {
    return (Mapping *)range_from(&gpu->mappings, mapping ? mapping->range.end : 0);
}

static Mapping *locate(Gpu *gpu, const void *pointer) {
    uintptr_t address = (uintptr_t)pointer;
    Mapping *above = mapping_from(gpu, address);
    if (above && (above->range.start <= address || above->base == pointer))
        return above;
    Mapping *ending = (Mapping *)range_find(&gpu->mappings, address - 1, 1);
    if (ending || allocation_find(gpu, pointer) || empty_section_exists(gpu, pointer))
        return ending;
    /* Only a base far outside its own array has other mappings between it and its section. */
    for (; above && above->range.start - address <= gpu->farthest_base;
         above = mapping_next(gpu, above))
        if (above->base == pointer)
            return above;
    return NULL;
}

void mapping_set_base(Gpu *gpu, Mapping *mapping, const void *base) {
    if ((uintptr_t)base >= mapping->range.start)
        return;
    mapping->base = base;
    if (base && mapping->range.start - (uintptr_t)base > gpu->farthest_base)
        gpu->farthest_base = mapping->range.start - (uintptr_t)base;
}

void mapping_set_pointer(Gpu *gpu, Mapping *mapping, const void *pointer) {
    if (mapping->pointer)
        return;
    mapping->pointer = pointer;
    if (gpu->lists_pointers)
        count_address(&gpu->pointers, pointer, 1);
}

const char *mapping_pointer_in(Gpu *gpu, HostRange range, long *count) {
    if (!gpu->lists_pointers)
        for (const Mapping *each = mapping_next(gpu, NULL); each; each = mapping_next(gpu, each))
            count_address(&gpu->pointers, each->pointer, 1);
    gpu->lists_pointers = true;
    const CountedAddress *found =
        (CountedAddress *)range_find(&gpu->pointers, (uintptr_t)range.start, range.bytes);
    if (!found || !range.bytes)
        return NULL;
    *count = found->count;
    return offset_by(NULL, (long)found->range.start);
}

Mapping *mapping_locate(Gpu *gpu, const void *pointer) {
    for (;;) {
        Mapping *mapping = pointer ? locate(gpu, pointer) : NULL;
        if (!mapping || !mapping->claimed)
            return mapping;
        mapping_await_claims(gpu);
    }
}

Mapping *mapping_led_into(Gpu *gpu, const void *pointer) {
    Mapping *mapping = mapping_locate(gpu, pointer);
    return mapping && mapping->range.end != (uintptr_t)pointer ? mapping : NULL;
}

const Mapping *mapping_near(const Gpu *gpu, const void *pointer) {
    uintptr_t address = (uintptr_t)pointer;
    const Mapping *above = pointer ? (Mapping *)range_from(&gpu->mappings, address) : NULL;
    return above && (above->range.start <= address || above->base == pointer) ? above : NULL;
}

Allocation *allocation_find(const Gpu *gpu, const void *address) {
    Allocation *own = (Allocation *)range_find(&gpu->allocations, (uintptr_t)address, 1);
    return own ? own : managed_find(address);
}

Mapping *mapping_behind(const Gpu *gpu, const void *address) {
    const Allocation *found = (Allocation *)range_find(&gpu->borrowed, (uintptr_t)address, 1);
    if (!found)
        found = allocation_find(gpu, address);
    return found ? found->mapping : NULL;
}

Mapping *mapping_attached(const Gpu *gpu, const Attachment *attachment) {
    const Allocation *found =
        (Allocation *)range_find(&gpu->allocations, attachment->allocation, 1);
    Mapping *target = found ? found->mapping : NULL;
    return target && mapping_translate(target, attachment->host_value) == attachment->device_value
               ? target
               : NULL;
}

const Mapping *mapping_of_device_pointer(const Gpu *gpu, const void *pointer) {
    const Mapping *mapping = mapping_behind(gpu, pointer);
    mapping = mapping ? mapping : mapping_behind(gpu, offset_by(pointer, -1));
    for (const Mapping *at = mapping_next(gpu, NULL); at && !mapping; at = mapping_next(gpu, at))
        mapping = at->base && mapping_translate(at, at->base) == pointer ? at : NULL;
    return mapping;
}

void mapping_claim(Gpu *gpu, Mapping *mapping) {
    mapping->claimed = true;
    pthread_mutex_unlock(&gpu->lock);
}

void mapping_give_back(Gpu *gpu, Mapping *mapping) {
    pthread_mutex_lock(&gpu->lock);
    mapping->claimed = false;
    if (gpu->awaiting_claims)
        pthread_cond_broadcast(&gpu->settled);
}

APART void mapping_await_claims(Gpu *gpu) {
    gpu->awaiting_claims++;
    pthread_cond_wait(&gpu->settled, &gpu->lock);
    gpu->awaiting_claims--;
}

static Mapping *take_spare(Gpu *gpu) {
    Mapping *mapping = gpu->spare_mappings;
    if (!mapping)
        return allocate(sizeof *mapping);
    gpu->spare_mappings = mapping->next_spare;
    *mapping =
        (Mapping){.mirror.lines = {mapping->mirror.lines.items, 0, mapping->mirror.lines.capacity},
                  .rows.allocations = mapping->rows.allocations};
    return mapping;
}

static void log_mapping(const Work *work, const char *verb, const Mapping *mapping) {
    if (log_enabled(LOG_DATA))
        log_line(LOG_DATA, "data %s: %s %s, %zu bytes", site_text(work->site).text, verb,
                 mapping->name, mapping_bytes(mapping));
}

static Mapping *add_mapping(const Work *work, const char *name, HostRange range) {
    Gpu *gpu = work->gpu;
    Mapping *mapping = take_spare(gpu);
    range_set(&mapping->range, range.start, range.bytes);
    mapping->host = range.start;
    mapping->name = name;
    mapping->site = work->site;
    mapping->maker = work->batch;
    range_insert(&gpu->mappings, &mapping->range);
    *lookup_for(gpu, mapping->range.start) =
        (Lookup){mapping->range.start, mapping, ++gpu->changes};
    return mapping;
}

static Mapping *place_mapping(const Work *work, Mapping *mapping, char *device) {
    Gpu *gpu = work->gpu;
    Allocation *allocation = &mapping->allocation;
    size_t bytes = mapping_bytes(mapping);
    mapping->device = device;
    range_set(&allocation->range, device, bytes);
    /* Two host ranges may borrow the same device memory; the first then answers for it. */
    if (allocation->block || !range_find(&gpu->borrowed, (uintptr_t)device, bytes)) {
        allocation->mapping = mapping;
        range_insert(allocation->block ? &gpu->allocations : &gpu->borrowed, &allocation->range);
    }
    log_mapping(work, allocation->block ? "create" : "map", mapping);
    return mapping;
}

/* Keeping an alignment takes as much room, and small data has a large one only by chance. */
DeviceAlignment alignment_like(HostRange range, const void *base) {
    const void *start = range.start;
    size_t most = range.bytes > MOST_SMALL_ALIGNMENT ? MOST_ALIGNMENT : MOST_SMALL_ALIGNMENT;
    uintptr_t aligned = (uintptr_t)(base ? base : start),
              own = (aligned | most) & -(aligned | most);
    uintptr_t modulus = own > DEVICE_ALIGNMENT ? own : DEVICE_ALIGNMENT;
    return (DeviceAlignment){modulus, ((uintptr_t)start - aligned) & (modulus - 1)};
}

WHOLE Mapping *mapping_create(Work *work, const char *name, HostRange range, const void *base,
                              void *device) {
    Mapping *mapping = add_mapping(work, name, range);
    if (device) {
        mapping_publish(work->gpu, mapping, range.start);
    } else {
        mapping_claim(work->gpu, mapping);
        work_check(work, name,
                   device_acquire(work->device, range.bytes, alignment_like(range, base),
                                  &mapping->allocation.block));
        device = device_block_address(mapping->allocation.block);
        mapping_give_back(work->gpu, mapping);
    }
    return place_mapping(work, mapping, device);
}

Mapping *mapping_create_in_slot(Work *work, const char *name, HostRange range) {
    Mapping *mapping = add_mapping(work, name, range);
    mapping->is_in_slot = true;
    mapping_expose(work->gpu, mapping);
    mapping_claim(work->gpu, mapping);
    work_check(work, name,
               device_slot_acquire(work_queue(work), range.start, range.bytes,
                                   &mapping->allocation.block));
    mapping_give_back(work->gpu, mapping);
    return place_mapping(work, mapping, device_block_address(mapping->allocation.block));
}

static void free_nodes(RangeTree *tree) {
    while (tree->root) {
        RangeNode *node = tree->root;
        range_remove(tree, node);
        free(node);
    }
}

void block_release(Work *work, DeviceBlock *block) {
    pthread_mutex_unlock(&work->gpu->lock);
    work_check(work, NULL, device_release(work_queue(work), block));
    pthread_mutex_lock(&work->gpu->lock);
}

WHOLE void mapping_withdraw(Work *work, Mapping *mapping) {
    Gpu *gpu = work->gpu;
    DeviceBlock *block = mapping_bytes(mapping) ? mapping->allocation.block : NULL;
    if (mapping_bytes(mapping)) {
        log_mapping(work, block ? "delete" : "unmap", mapping);
        range_remove(&gpu->mappings, &mapping->range);
        if (gpu->lists_pointers)
            count_address(&gpu->pointers, mapping->pointer, -1);
        if (mapping->allocation.mapping)
            range_remove(block ? &gpu->allocations : &gpu->borrowed, &mapping->allocation.range);
    }
    mapping->range.end = mapping->range.start;
    mapping->dynamic = 0;
    gpu->changes++;
    free_nodes(&mapping->attachments);
    if (!mapping->structured) {
        mapping->next_spare = gpu->spare_mappings;
        gpu->spare_mappings = mapping;
    }
    if (block)
        block_release(work, block);
}

void mapping_destroy(Work *work, Mapping *mapping) {
    mapping->structured = 0;
    mapping_withdraw(work, mapping);
}

void empty_section_count(Gpu *gpu, const void *pointer, int change) {
    count_address(&gpu->empties, pointer, change);
}

bool empty_section_exists(const Gpu *gpu, const void *pointer) {
    return range_find(&gpu->empties, (uintptr_t)pointer, 1);
}

void mappings_clear(Work *work) {
    Gpu *gpu = work->gpu;
    while (gpu->mappings.root)
        mapping_destroy(work, (Mapping *)gpu->mappings.root);
    while (gpu->allocations.root) {
        Allocation *allocation = (Allocation *)gpu->allocations.root;
        range_remove(&gpu->allocations, &allocation->range);
        block_release(work, allocation->block);
        free(allocation);
    }
    free_nodes(&gpu->empties);
    free_nodes(&gpu->promises);
}

const Mapping *mapping_once_at(const Gpu *gpu, uintptr_t device) {
    const Allocation *live = (Allocation *)range_from(&gpu->allocations, device);
    const Mapping *nearest = live ? live->mapping : NULL;
    uintptr_t distance = live ? live->range.start - device : UINTPTR_MAX;
    for (const Mapping *gone = gpu->spare_mappings; gone; gone = gone->next_spare)
        if ((uintptr_t)gone->device - device < distance) {
            nearest = gone;
            distance = (uintptr_t)gone->device - device;
        }
    return distance < MOST_ALIGNMENT ? nearest : NULL;
}

void mappings_list(const Gpu *gpu, HostRange range, long most) {
    long count = 0;
    const Mapping *mapping = (Mapping *)range_from(&gpu->mappings, (uintptr_t)range.start);
    for (; mapping && mapping->range.start < range_end(range); mapping = mapping_next(gpu, mapping))
        if (count++ < most)
            report(mapping->site, "note",
                   "'%s' (%zu bytes at %p) was made present here, at %p, with "
                   "reference counts %ld structured and %ld dynamic",
                   mapping->name, mapping_bytes(mapping), (void *)mapping->host,
                   (void *)mapping->device, mapping->structured, mapping->dynamic);
    if (count == 0)
        report((HeddleSite){0}, "note", "nothing is present on GPU %d", gpu->number);
    if (count > most)
        report((HeddleSite){0}, "note", "and %ld more", count - most);
}

APART void fail_absent(const Work *work, const char *name, const void *start, size_t bytes,
                       const char *advice) {
    if (bytes && range_find(&work->gpu->mappings, (uintptr_t)start, bytes)) {
        report(work->site, "error", "'%s' (%zu bytes at %p) is only partly present on the device",
               name, bytes, start);
        mappings_list(work->gpu, (HostRange){(char *)start, bytes}, MOST_LISTED);
        stop_program();
    }
    if (bytes)
        report(work->site, "error", "'%s' (%zu bytes at %p) is not present on the device%s", name,
               bytes, start, advice);
    else
        report(work->site, "error", "'%s' points to %p, which is not present on the device%s", name,
               start, advice);
    mappings_list(work->gpu, (HostRange){NULL, UINTPTR_MAX}, MOST_LISTED);
    stop_program();
}
