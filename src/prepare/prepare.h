/* From a region as the front end left it to its kernels. What is decided here is legality, so it
 * is the same for every device and every launch. */
#ifndef HEDDLE_PREPARE_H
#define HEDDLE_PREPARE_H

#include "ir/kernel.h"
#include "prepare/inline.h"
#include "prepare/launch_program.h"
#include "prepare/region_stores.h"

/* What else than its name may reach a shared scalar. */
typedef enum { NOT_ALIASED, ALIASED_IN_CALLS, ALIASED_BY_POINTER } Aliasing;

/* A member that steers the kernel at `at`, but that no launch will read. */
typedef struct {
    Location at;
    const char *name, *reason;
} DeclinedMember;

typedef struct {
    Parameters parameters;    /* the region's own, the other bound ones, then the rest */
    VECTOR(IrKernel) kernels; /* in the order of their launches */
    IrKernel program;         /* launch_program.h */
    bool stores_anywhere;     /* an integer, through a pointer that is no parameter's */
    RegionStores stores;
    VECTOR(DeclinedMember) declined;
    /* By kernel: NULL, or an I32 function of the parameters under which it does nothing. */
    const IrExpr **idle_when;
} PreparedRegion;

static inline const IrExpr *kernel_idle_when(const PreparedRegion *prepared, int kernel) {
    return prepared->idle_when ? prepared->idle_when[kernel] : NULL;
}

/* `aliasing` is by parameter of the region, or NULL. For a GPU, more members become parameters.
 * False after an error. */
bool prepare_region(Arena *arena, const IrRegion *region, const Aliasing *aliasing,
                    const Linker *linker, bool is_for_gpu, PreparedRegion *prepared,
                    Diagnostics *diagnostics);

/* ---- Steps of preparing ---- */

/* Afterwards no loop is IR_AUTO. `outlives` holds the scalars that matter after the region. */
void parallelize(IrKernel *whole, VarSet outlives, const AliasAssumptions *incoming,
                 Diagnostics *diagnostics);

/* Gives each parallel loop whose index is taken apart a version that is a nest. True if loads may
 * now be marked (steady_loads.h). */
bool recover_nests(IrKernel *whole, VarSet outlives, Diagnostics *diagnostics);

/* Sets `total_offset` and `total_bytes` of the parameters. */
void find_totals(PreparedRegion *prepared);

#endif
