/* Which GPUs there are, which one each thread uses, and what the runtime keeps for each. */
#ifndef HEDDLE_GPU_H
#define HEDDLE_GPU_H

#include "device/device.h"
#include "runtime/data/range_tree.h"
#include "runtime/error.h"

#include <stdatomic.h>

enum { MOST_GPUS = 64, LOOKUP_BITS = 8 };

typedef struct Mapping Mapping;

/* A remembered search of the present table: launches ask for the same few addresses again and
 * again. */
typedef struct {
    uintptr_t address;
    Mapping *found; /* the lowest that held the address or lay above it */
    uint64_t changes;
} Lookup;

/* What mirror.h keeps for a GPU. A round lasts while some launch is bound and not yet finished. */
typedef struct {
    uint64_t round, blind_stores;
    uint64_t blind_in; /* the last round that had one of those, plus 1 */
    bool has_blind_reals;
    int open_launches, stalls;
} MirrorClock;

typedef struct Trace Trace;

typedef struct {
    int number;
    pthread_mutex_t opening;        /* held to open, to close, and to bring `declare` data over */
    _Atomic(Device *) device;       /* NULL until first used, and after a shutdown */
    atomic_int declared;            /* the last `declare` directive that has taken effect here */
    atomic_int seat_count;          /* of the living threads that have used it */
    atomic_bool has_held_launches;  /* of its one thread; see launch_queue.c */
    _Atomic(Trace *) left_trace;    /* those, while that thread runs the program's code */
    _Atomic uint64_t given_streams; /* whose handles the program has */

    pthread_mutex_t lock; /* for all that follows; never held across a call to the device */
    pthread_cond_t settled;
    int awaiting_claims;   /* the threads that wait for that */
    RangeTree mappings;    /* the present table, by host address */
    RangeTree allocations; /* by device address */
    RangeTree borrowed;    /* the mappings of acc_map_data, by device address */
    RangeTree empties;     /* pointers that zero-length sections have named */
    RangeTree promises;    /* see nvc_promise */
    RangeTree pointers;    /* see mapping_pointer_in */
    bool lists_pointers;
    Mapping *spare_mappings;      /* never freed, and their ranges are empty */
    RangeNode *spare_attachments; /* chained by `lower` */
    uint64_t changes;             /* to the present table, so far */
    size_t farthest_base;         /* the most that any mapping's base has lain below it */
    MirrorClock mirrors;
    Lookup lookups[1 << LOOKUP_BITS];
} Gpu;

/* Real or emulated: a process has one kind. */
DeviceKind gpu_kind(void);
int gpu_count(void);

/* An error unless it exists and can be used. A negative number means the thread's own. */
Gpu *gpu_numbered(HeddleSite site, int number);

/* The calling thread's device, or NULL for the host. */
Gpu *gpu_current(void);

/* For the host, a `number` that is not negative says which GPU the thread will use next. */
void gpu_select(Gpu *gpu, int number);

/* The same for the calling OpenMP task, and for the tasks and threads that it then starts. */
void gpu_select_for_task(Gpu *gpu);

/* The same for a moment, and for this thread alone. Gives the device that it had. */
Gpu *gpu_exchange(Gpu *gpu);

/* The GPU that a directive is for, or NULL for the host. */
static inline Gpu *gpu_of(const HeddleDirective *directive) {
    return directive->other_gpu ? gpu_numbered(directive->site, directive->other_gpu - 1)
           : directive->enabled ? gpu_current()
                                : NULL;
}

/* Before any device is looked for: OMP_TARGET_OFFLOAD and OMP_DEFAULT_DEVICE count too. */
void gpu_obey_openmp(void);

/* As gpu_count, but none where the settings ask for the host. */
int gpu_offered_count(void);

/* After an error, moves the thread to the host. It takes no lock, and gives the GPU that the thread
 * had, or NULL, also when it is called again. */
Gpu *gpu_abandon(void);

/* What ACC_DEVICE_TYPE and ACC_DEVICE_NUM give, or NULL for the host. */
Gpu *gpu_default(void);

/* The GPU that the thread uses, used last, or would use. */
int gpu_current_number(void);

Device *gpu_open(HeddleSite site, Gpu *gpu);

/* NULL unless it is open. It starts nothing. */
Gpu *gpu_if_open(int number);

/* The open ones, in order: the first after NULL, and NULL after the last. */
Gpu *gpu_next_open(const Gpu *previous);

#endif
