/* The present table: which host ranges have a device copy, and which device memory is heddle's.
 *
 * This module moves no data. Callers hold the GPU's lock. To work on the device with a mapping,
 * they claim it, which drops the lock; other threads that look it up wait until it is given back.
 * A thread never looks anything up while it has a claim, so there is no deadlock. */
#ifndef HEDDLE_MAPPING_H
#define HEDDLE_MAPPING_H

#include "runtime/data/host_range.h"
#include "runtime/data/mirror.h"
#include "runtime/work.h"

typedef struct {
    RangeNode range; /* device addresses */
    DeviceBlock *block;
    Mapping *mapping; /* NULL for acc_malloc's */
} Allocation;

/* A pointer inside a mapping, whose device copy holds a device address. */
typedef struct Attachment {
    RangeNode range; /* the host pointer's own bytes */
    long count;      /* 0 once it is detached, until attach_flush */
    bool is_written; /* the device's copy has `device_value` */
    const void *host_value, *device_value;
    uintptr_t allocation; /* the start of the one that it leads into; 0 unless that is heddle's */
} Attachment;

/* What rows.c has found out about a mapping's attachments. */
typedef struct {
    uintptr_t *allocations; /* sorted */
    size_t count;
    bool is_current, are_apart;
} Rows;

struct Mapping {
    RangeNode range; /* host addresses */
    char *host, *device;
    Allocation allocation; /* has no block if the memory is the program's, from acc_map_data */
    long structured, dynamic;
    long unbounded; /* the part of `dynamic` that pointers without bounds have added */
    bool claimed;
    bool permanent;  /* no data clause removes it */
    bool is_in_slot; /* see device_slot_acquire */
    bool has_warned; /* that it is one of several parts of a region's argument */
    bool is_guess;   /* see nvc_data.c; no longer once something has used it */
    bool is_input;   /* one launch has copied it in for itself, only to read it */
    bool is_pointee; /* a pointer in device memory may lead here */
    const char *name;
    HeddleSite site;
    const void *maker;   /* the batch of launches that made it, until that ends; or NULL */
    const void *root;    /* as the need that made it has it */
    const void *base;    /* element 0, for a section that starts above it; or NULL */
    const void *pointer; /* the address of the pointer through which it was mapped, or NULL */
    RangeTree attachments;
    Rows rows;

    Mirror mirror;
    bool exposed;  /* a kernel has had its address to write through, or other code may have */
    bool mirrored; /* it is small and not exposed, and the mirror has every byte */

    Mapping *next_spare;
};

static inline size_t mapping_bytes(const Mapping *mapping) {
    return mapping->range.end - mapping->range.start;
}

static inline HostRange mapping_range(const Mapping *mapping) {
    return (HostRange){mapping->host, mapping_bytes(mapping)};
}

static inline bool mapping_covers(const Mapping *mapping, const void *start, size_t bytes) {
    uintptr_t offset = (uintptr_t)start - mapping->range.start;
    return offset <= mapping_bytes(mapping) && bytes <= mapping_bytes(mapping) - offset;
}

/* `host` may lie outside the mapping, as the base of a section does. */
static inline char *mapping_translate(const Mapping *mapping, const void *host) {
    return offset_by(mapping->device, (long)((uintptr_t)host - mapping->range.start));
}

static inline char *mapping_untranslate(const Mapping *mapping, const void *device) {
    return offset_by(mapping->host, (long)((uintptr_t)device - (uintptr_t)mapping->device));
}

static inline Attachment *attachment_at(const Mapping *holder, const void *pointer) {
    return (Attachment *)range_find(&holder->attachments, (uintptr_t)pointer, sizeof(void *));
}

/* Its device address is about to be stored on the device. */
static inline void mapping_point_to(const Gpu *gpu, Mapping *mapping) {
    mapping->exposed = mapping->is_pointee = true;
    mapping->mirrored = mapping->is_guess = false;
    mirror_make_reachable(gpu, mapping);
}

/* Code that heddle does not follow may write it from now on. */
static inline void mapping_expose(Gpu *gpu, Mapping *mapping) {
    mapping->exposed = true;
    mapping->is_guess = false;
    mirror_give_out(gpu, mapping);
}

/* Its device address is about to be handed to the program. Gives that of `host`. */
static inline char *mapping_publish(Gpu *gpu, Mapping *mapping, const void *host) {
    mapping_point_to(gpu, mapping);
    mapping_expose(gpu, mapping);
    return mapping_translate(mapping, host);
}

/* In the order of their addresses; the first after NULL. */
Mapping *mapping_next(const Gpu *gpu, const Mapping *mapping);

/* The lowest mapping that overlaps the range, or NULL. */
Mapping *mapping_find(Gpu *gpu, const void *start, size_t bytes);

/* The mapping that a host pointer stands for: the one that it points into, whose base it is, or
 * whose end it is. */
Mapping *mapping_locate(Gpu *gpu, const void *pointer);

/* The same, for a pointer whose data may be absent: the end of one array is often the start of the
 * next, so it does not count. */
Mapping *mapping_led_into(Gpu *gpu, const void *pointer);

/* The same for one of many pointers. It never waits, and looks for the base of a section only in
 * the next mapping. */
const Mapping *mapping_near(const Gpu *gpu, const void *pointer);

/* Lets `base`, a section's element 0, stand for the mapping if it lies below it. */
void mapping_set_base(Gpu *gpu, Mapping *mapping, const void *base);

/* Records the pointer through which it was mapped, unless it has one. */
void mapping_set_pointer(Gpu *gpu, Mapping *mapping, const void *pointer);

/* The lowest such pointer that lies in the range, with the count of its mappings; or NULL. Few
 * programs ask, so the pointers are listed only from the first call on. */
const char *mapping_pointer_in(Gpu *gpu, HostRange range, long *count);

/* Under -gpu=managed the program's heap is managed memory, which the host and all GPUs can reach.
 * The live allocation of it that holds or ends at `address`, or NULL. It has no block. In other
 * programs this costs one load. */
Allocation *managed_find(const void *address);
bool managed_is_in_use(void);

/* Heddle's own device memory, or the managed memory, that holds `address`, or NULL. */
Allocation *allocation_find(const Gpu *gpu, const void *address);

/* The mapping whose device copy holds `address`, or NULL. */
Mapping *mapping_behind(const Gpu *gpu, const void *address);

/* The mapping that the attached pointer leads into, if its memory is heddle's; or NULL. */
Mapping *mapping_attached(const Gpu *gpu, const Attachment *attachment);

/* The mapping that a device pointer stands for, as mapping_locate has it for a host pointer. */
const Mapping *mapping_of_device_pointer(const Gpu *gpu, const void *pointer);

/* The mapping whose block starts at `device`, even if it has just been removed; or NULL. */
const Mapping *mapping_once_at(const Gpu *gpu, uintptr_t device);

void mapping_claim(Gpu *gpu, Mapping *mapping);
void mapping_give_back(Gpu *gpu, Mapping *mapping);
/* Drops the lock until some claim has been given back. */
void mapping_await_claims(Gpu *gpu);

/* The alignment that a copy of the range needs, for `base` to stay as aligned as it is.
 * NULL stands for its start. */
DeviceAlignment alignment_like(HostRange range, const void *base);

/* Maps a range of which nothing is present, with both counts 0. `device` is the program's own
 * memory, or NULL to allocate as alignment_like says. The lock is dropped meanwhile. */
Mapping *mapping_create(Work *work, const char *name, HostRange range, const void *base,
                        void *device);

/* The same for a reduction's total. It has the host's value from the start. */
Mapping *mapping_create_in_slot(Work *work, const char *name, HostRange range);

/* These three drop the lock meanwhile. The first leaves the record, with an empty range, to the
 * constructs that hold it, which must then copy nothing. */
void mapping_withdraw(Work *work, Mapping *mapping);
void mapping_destroy(Work *work, Mapping *mapping);
void block_release(Work *work, DeviceBlock *block);

/* Counts the zero-length sections over a pointer. While there is one, regions may be handed the
 * pointer, as one process of many often is that has no share of the data. */
void empty_section_count(Gpu *gpu, const void *pointer, int change);
bool empty_section_exists(const Gpu *gpu, const void *pointer);

/* Removes all mappings, and frees all device memory. */
void mappings_clear(Work *work);

/* Prints a note for each of the first mappings in the range. */
void mappings_list(const Gpu *gpu, HostRange range, long most);

/* Says that the range is absent or only partly present, and what is. `advice` ends the line. */
_Noreturn void fail_absent(const Work *work, const char *name, const void *start, size_t bytes,
                           const char *advice);

/* ---- stray_pointer.c: pointers in the host's data that no clause describes ---- */

/* False where an end of the range is not mapped, or is device memory that heddle did not allocate,
 * as from a kernel's malloc. */
bool is_host_memory(HostRange range);

/* After a kernel has followed a host pointer: prints a note if some data holds a pointer at or a
 * little below `address`. `region` is the site of the launch, whose own data may be gone already.
 * It keeps the GPU's lock: the program is ending. */
void note_stray_pointer(Gpu *gpu, HeddleSite region, uintptr_t address);

#endif
