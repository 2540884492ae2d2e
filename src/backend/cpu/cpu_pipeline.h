/* The passes that make a kernel into the code of one of a CPU's threads. The generic version takes
 * them as a variant does, but with no target and no facts. */
#ifndef HEDDLE_CPU_PIPELINE_H
#define HEDDLE_CPU_PIPELINE_H

#include "ir/build.h"
#include "transform/passes.h"

enum { CACHE_LINE_BYTES = 64, MOST_SIMD_ACCESSES = 64 /* that a C compiler takes in one loop */ };

extern const Pass cpu_passes_before_planning[], cpu_passes_after_planning[];

/* ---- split_among_threads.c ---- */

/* The index of the nest's loop that threads divide, and a wavefront advances along; or NULL. */
const IrVar *slowest_index(const IrKernel *kernel);

/* The kernel's nest, in the order in which a thread runs it. */
Nest nest_in_memory_order(const IrKernel *kernel, const IrVar *slowest, const Schedule *schedule);

void split_among_threads(PassContext *context);

/* From then on a thread runs blocks: a row loop, which has a trip, and perhaps a loop of rows whose
 * body is only that. Their bounds are variables that they do not change. */
static inline bool is_row_loop(const IrStmt *statement) {
    return ir_is_parallel_loop(statement) && statement->loop.levels == (IR_GANG | IR_VECTOR);
}

static inline bool is_loop_of_rows(const IrStmt *statement) {
    return ir_is_parallel_loop(statement) && statement->loop.levels == IR_GANG;
}

/* Whether a schedule with vectors means them for this loop. */
static inline bool gets_lanes(const Schedule *schedule, const IrStmt *statement) {
    return schedule->lanes > 1 ? ir_is_parallel_loop(statement) && !nest_levels(&statement->body)
                               : is_row_loop(statement);
}

/* Appends a loop like `loop`, with no body yet, for its trips from `from` up to `to`: I64s. */
IrStmt *add_part_of_loop(const IrBuilder *builder, const IrStmt *loop, const IrExpr *from,
                         const IrExpr *to);

/* ---- The other rows, each in its own file ---- */

void hide_constants(PassContext *context);
void hoist_invariants(PassContext *context);
void hoist_out_of_rows(PassContext *context);
void share_repeated_accesses(PassContext *context);
void open_sums(PassContext *context);
void fix_order(PassContext *context);
void tile_blocks(PassContext *context);
void jam_loops(PassContext *context);
void spread_sums(PassContext *context);
void pair_gathers(PassContext *context);
void stream_stores(PassContext *context);
void prefetch_columns(PassContext *context);
void scout_loops(PassContext *context);
void mark_simd_loops(PassContext *context);

void add_prefetch(const IrBuilder *builder, const IrExpr *address);

/* The loads and stores in its text. */
int count_written_accesses(Arena *arena, const IrBlock *body);

/* The rewrite of open_sums, for code that is only priced. Gives the loops that it opened. */
IrBlock open_sums_in(IrScope *scope, const IrBlock *block, VarSet live_at_end);

/* Whether it is a small independent loop whose reductions, one at least, all add reals. */
bool is_plain_sum(IrScope *scope, const IrStmt *loop, int most_nodes);

/* The rewrite of spread_sums, as an IrExpand. The one row loop that it adds has both halves. */
bool halve_row(const IrBuilder *builder, IrStmt *loop, void *unused);

/* Of a kernel that no pass has changed. `request` is a variant's, or NULL for the generic version.
 */
SumOrder fixed_order_of(const IrKernel *kernel, const Schedule *request);

/* Sets the lanes and the vectors at a time with which such a sum runs. */
void plan_fixed_order(Schedule *schedule);

/* The stores of the loop that could bypass the cache, as bytes for each trip. */
int64_t streamed_bytes(IrScope *scope, const IrStmt *loop);

/* An I32: whether they do in this launch. */
static inline const IrExpr *launch_streams(const PassContext *context) {
    IrScope *scope = &context->kernel->scope;
    return context->share.always_streams ? ir_integer(scope, IR_I32, 1)
                                         : ir_use(scope, context->share.streams);
}

/* Whether the C compiler is asked to vectorize the loop, if no pass does. */
bool suits_simd_pragma(IrScope *scope, const IrStmt *loop);

/* Whether the body is small and plain enough for many copies, and has a loop that they share. */
bool gains_by_jamming(IrScope *scope, const Nest *nest);

#endif
