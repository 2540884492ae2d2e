/* What a pass is, and what it is given. Passes check legality and rewrite; they choose nothing.
 * Their tables are in prepare/prepare.c, for a region, and in each back end's pipeline. */
#ifndef HEDDLE_PASSES_H
#define HEDDLE_PASSES_H

#include "analysis/facts.h"
#include "analysis/nest.h"
#include "analysis/variables.h"
#include "schedule/schedule.h"
#include "target/target.h"

enum { SCRATCH_HEADER_BYTES = 256 };

/* How to launch a lowered kernel. The expressions are I64 functions of its parameters. */
typedef struct {
    const IrExpr *grid[3]; /* NULL where no launch can know; then any number of blocks will do */
    bool any_grid;         /* blocks loop over the work, so that fewer of them are right too */
    bool may_idle;         /* `grid` is the most that there may be work for, so one wave will do */
    const IrVar *scratch; /* a further parameter, or NULL: a header, then a record for each block */
    const IrExpr *record_bytes;
    const IrExpr *array_bytes,
        *copies_bytes; /* of the reduced arrays, and their copies in a record */
    bool *restricted;  /* by parameter: no other pointer reaches what it does */
} LaunchShape;

/* One thread's iterations in a tile that lies wholly inside the nest. */
typedef struct {
    Nest nest;
    int copies;
    const IrExpr **indices; /* [copy * nest.depth + loop], loops as in `nest` */
    IrBlock *code;          /* where their code goes; NULL if there is no such tile */
    bool is_unrolled;       /* it holds several trips of an inner loop */
    bool is_for_lanes;      /* vectors will run it, so its branches are best left as they are */
} FullTile;

/* See backend/cpu/fixed_order.c. */
typedef enum { SUMS_IN_ANY_ORDER, SUMS_IN_LANES, SUMS_IN_HALVES } SumOrder;

/* What a CPU's thread is given: chunks `first` up to `end` of `count`; see heddle_abi.h. */
typedef struct {
    const IrVar *first, *end, *count, *streams;
    /* The index that is to change most slowly, in all versions of a kernel; NULL where it cannot.
     */
    const IrVar *outermost;
    bool always_streams; /* whatever `streams` says */
    SumOrder order;
} HostShare;

typedef struct {
    IrKernel *kernel;
    const Facts *facts;
    const Schedule *schedule; /* the request before planning, the plan after it */
    unsigned disabled;
    bool merge_loops; /* as nest_of_kernel takes it */
    Diagnostics *diagnostics;
    const Target *target; /* NULL for the host's generic version, and before there are kernels */

    FullTile tile;
    HostShare share;
    LaunchShape launch;
    IrVars unrolled_arrays; /* slots that became registers */

    IrRegion *region;            /* for the rules, which change what `kernel` comes from */
    struct Preparing *preparing; /* for the passes over a region */
    bool failed;                 /* a pass has reported an error */
} PassContext;

static inline bool is_for_gpu(const PassContext *context) {
    return context->target && !target_is_cpu(context->target);
}

typedef struct {
    const char *name; /* for `heddle explain --emit ir:NAME` */
    void (*run)(PassContext *context);
} Pass;

/* Runs a table, which ends in an empty row. False after an error. */
bool run_passes(const Pass *table, PassContext *context);

/* Shows the kernel if `pass` is the one asked for. run_passes does this after each row. */
void list_kernel(const char *pass, const IrKernel *kernel, const Diagnostics *diagnostics);

/* Unrolls in full, on a copy, the loops with the `wanted` indices and a known number of trips.
 * False, and `trial` is of no use, if that adds more than `most` statements. */
bool try_unrolling(const IrKernel *kernel, VarSet wanted, int most, IrKernel *trial);
/* The same on the code itself, which it leaves unsimplified. */
bool unroll_in_place(IrScope *scope, IrBlock *code, VarSet wanted, int most);

/* The rows that lie in this layer. */
void specialize(PassContext *context);
void expand_copies(PassContext *context);
void unroll_into_registers(PassContext *context);
void promote_elements(PassContext *context);
void unroll_over_tables(PassContext *context);
void apply_fast_math(PassContext *context);
void tighten_nest(PassContext *context);
void split_indices(PassContext *context);
void separate_interior(PassContext *context);
void coarsen(PassContext *context);
void unroll_inner_loops(PassContext *context);
void keep_long_loops_rolled(PassContext *context);
void combine_accesses(PassContext *context);
void align_copies(PassContext *context);

/* The rewrite of combine_accesses on some code of the kernel, without making any access wide. */
void share_accesses(IrKernel *kernel, IrBlock *code, bool distinct);

/* The rewrite of expand_copies, for a kernel that is only tried. False if it found nothing. */
bool expand_small_copies(IrKernel *kernel, const Facts *facts);

/* Runs the tile's iterations as one, at the end of `tile->code`. The nest's body is left as it is;
 * its loops must run in order. */
void interleave(IrScope *scope, const FullTile *tile);

/* Whether an inner loop of the body would be jammed. */
bool jams_a_loop(IrScope *scope, const Nest *nest);

/* In statements of one unrolled loop. The host's compiler takes longer over each than NVRTC. */
enum { MOST_UNROLLED_STATEMENTS = 8192, MOST_UNROLLED_ON_HOST = 1024 };

/* Drops, with a warning, each request to unroll that would pass `most`; inner loops are served
 * first. Gives the statements that the block becomes. */
int64_t limit_unrolling(const IrBlock *block, int most, Diagnostics *diagnostics);

#endif
