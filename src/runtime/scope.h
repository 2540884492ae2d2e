/* What one directive or library call has to keep until its end. Each thread recycles its own, so
 * that a directive met before allocates nothing. */
#ifndef HEDDLE_SCOPE_H
#define HEDDLE_SCOPE_H

#include "jit/jit.h"
#include "runtime/data/section.h"
#include "runtime/work.h"

typedef struct Scope {
    struct Scope *next;
    const HeddleDirective *directive;
    Work work;
    unsigned serial;    /* of the device, which a shutdown may close before the scope ends */
    bool reads_managed; /* a clause would have copied out managed memory */
    Needs needs;
    MemberValues members; /* of a launch */
} Scope;

/* Brings over the `declare` data that the device lacks. It is in api/registration.c. */
void declarations_catch_up(HeddleSite site, Gpu *gpu);

static inline Work work_begin_declared(HeddleSite site, Gpu *gpu, int async) {
    declarations_catch_up(site, gpu);
    return work_begin(site, gpu, async);
}

/* For a routine that needs the present table, and no scope. */
static inline void work_begin_locked(Work *work, HeddleSite site, Gpu *gpu, int async) {
    declarations_catch_up(site, gpu);
    work_begin_at(work, site, gpu, async);
    pthread_mutex_lock(&gpu->lock);
}

static inline void work_end_locked(Work *work) {
    pthread_mutex_unlock(&work->gpu->lock);
    work_end(work);
}

/* Begins the directive's work, honours its `wait` clause, and lists its clauses' needs. Unless it
 * is an `exit data`, it prefetches those in managed memory. */
Scope *scope_open(Gpu *gpu, const HeddleDirective *directive, bool is_exit);

/* Ends the work. */
void scope_close(Scope *scope);

/* Moves a need of managed memory to where its clause says that it will be used, which is faster
 * than page faults. The GPU's lock is not held. */
void managed_prefetch(Work *work, const Need *need);

#endif
