/* From embedded IR to running kernels: variants, their guards, and their launches.
 *
 * Every function may be called from any thread. Failures are reported as in device.h, and their
 * messages do not name the region: the caller does. */
#ifndef HEDDLE_JIT_H
#define HEDDLE_JIT_H

#include "device/device.h"
#include "heddle_abi.h"
#include "prepare/region_stores.h"

typedef struct JitRegion JitRegion;
typedef struct JitUnit JitUnit;

/* A member (prepare/members.h) whose value a launch would like to know. */
typedef struct {
    Member member;
    size_t bytes;
    bool is_safe_from_reals; /* as region_stores.h has it */
} WantedMember;
typedef VECTOR(WantedMember) WantedMembers;

/* What the device will hold there while the launch runs. */
typedef struct {
    const char *obstacle; /* why that is not known; or NULL */
    _Alignas(int64_t) char bytes[sizeof(int64_t)];
    uintptr_t allocation; /* of a pointer, these two are as in an Argument */
    size_t extent;
} MemberValue;

typedef struct {
    MemberValue *items;
    size_t count, capacity;
} MemberValues;

typedef struct {
    int own_count; /* the region's own, which a HeddleRegionCall gives */
    int count;     /* those, and then the globals of the routines that it calls */
    const Parameter *parameters;
    const IrRegion *ir; /* as the front end left it */
    bool is_aliased;    /* it is, or comes from, a VERSION_ALIASED */
    bool has_totals, has_loadable_scalars;
    bool keeps_to_arguments; /* its kernels call nothing, and follow no pointer that they find */
    WantedMembers members;   /* those of its parameters, in their order */
    const RegionStores *stores;
} JitSignature;

typedef struct {
    char *start;
    size_t bytes;
} HostRange;

/* One argument of a launch. The runtime plans it from what the host gives, and then binds it. */
typedef struct {
    HeddleValue value;
    /* The device allocation that a pointer leads into, as any number but 0 that tells allocations
     * apart; 0 where that is unknown, and for other values. */
    uintptr_t allocation;
    size_t bytes; /* from the pointer to the end of that allocation; 0 where unknown */
    const MemberValues *members; /* all that the signature wants, if it holds one; or NULL */
    int64_t own_rows;            /* as row_bits.h has it; only asked for where `wants_rows` */

    /* The runtime's own. */
    HeddleArgument given;
    HostRange reach;         /* the data that it stands for; empty where the plan does not know */
    struct Mapping *mapping; /* the one that holds that; or NULL */
    DeviceBlock *copy;       /* of that data, for this launch alone; or NULL */
    bool copy_returns;       /* to the mappings that it was made from */
} Argument;

typedef struct {
    JitRegion *region;
    const Argument *arguments;
} BoundRegion;

void jit_register(HeddleModule *embedded);
void jit_unregister(HeddleModule *embedded);

/* Reads HEDDLE_SCHEDULE and warns of lines that match no region, as the first jit_region does. */
DeviceError jit_read_settings(void);

/* An error if host regions would reach, through other files, an `atomic` that is not atomic. */
DeviceError jit_check_host_calls(HeddleModule *embedded);

/* Parses and prepares a region at its first use. Later calls give the same; callers keep it. */
DeviceError jit_region(HeddleModule *embedded, int index, JitRegion **region);

typedef enum {
    VERSION_ALIASED, /* for launches in which pointers lead to the scalars; see aliased_scalars.h */
    VERSION_LOADING, /* its kernels load them from device memory; see loaded_scalars.h */
} VersionKind;

/* The region's version for `scalars`, which marks some of its own parameters. It has a signature of
 * its own. Once it exists, this allocates nothing. */
DeviceError jit_version(JitRegion *region, VersionKind kind, const bool *scalars,
                        JitRegion **version);
const JitSignature *jit_signature(const JitRegion *region);
HeddleValue jit_read_scalar(const Parameter *parameter, const void *bytes);

/* Enqueues the region's kernels, and does not wait. Once a variant exists it allocates nothing.
 * Calls for one queue must not overlap, since they share its scratch memory. */
DeviceError jit_launch(JitRegion *region, Device *device, DeviceQueue *queue,
                       const Argument *arguments);

/* ---- Units ---- */

/* Like jit_region, for a unit of the module and all of its regions. */
DeviceError jit_unit(HeddleModule *embedded, int index, JitUnit **unit);
/* The unit with these in place of its members, each the same or its VERSION_LOADING. */
JitUnit *jit_unit_version(JitUnit *unit, JitRegion *const *members);

/* The unit of launches that have come in this order. NULL if too many others have started with the
 * same region, and `count` is not 1. */
JitUnit *jit_traced_unit(JitRegion *const *regions, int count);
bool jit_has_started_trace(const JitRegion *region);

/* Wherever a member's number goes past these, it stands for that member in a later lap. */
int jit_member_count(const JitUnit *unit);
JitRegion *jit_member(const JitUnit *unit, int member);
unsigned jit_disabled(const JitRegion *region); /* OPTIMIZE_* */

/* How many members from `first` on are linked by loops that may fuse; at least 1. */
int jit_span(const JitUnit *unit, int first);

/* Says why a member is launched apart from the one before it, if they might have fused: the name of
 * the data that `moved`, or where that is NULL, another reason. */
void jit_stays_apart(const JitUnit *unit, int member, const char *moved, const char *otherwise);

/* Under HEDDLE_LOG=plan, for each region that a thread launches. It says why that is not fused with
 * the one before, where nothing else would. `unit` may be NULL. */
void jit_note_order(const JitUnit *unit, int member, const JitRegion *region);

/* No held launch comes before this one. Warns once, if it has asked to fuse with such a launch. */
void jit_note_first(const JitRegion *region);

/* Up to `count` of those as one region, whose arguments are theirs, one after another. Sets `count`
 * to how many it took. */
JitRegion *jit_run(JitUnit *unit, int first, int *count);

/* True at the first call for each device. */
bool jit_is_new_on(JitUnit *unit, const Device *device);

/* Compiles side by side what launches much like these will need, unless the cache seems to have it.
 * It changes nothing else, so the arguments may be guesses. */
void jit_compile_ahead(const Device *device, const BoundRegion *runs, int count);

/* How many cycles of `period` laps make a graph. */
static inline int jit_graph_cycles(int period) {
    return 32 / period;
}

/* Launches the `count` regions of a cycle of `period` laps `cycles` times; as a graph if they are
 * enough, and the same launches have been asked for before. */
DeviceError jit_repeat(JitUnit *unit, Device *device, DeviceQueue *queue, const BoundRegion *cycle,
                       int count, int period, int cycles);

#endif
