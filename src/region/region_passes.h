/* The passes of this layer, in the order of their tables in rules.c, and what they share. */
#ifndef HEDDLE_REGION_PASSES_H
#define HEDDLE_REGION_PASSES_H

#include "analysis/dependence/ranges.h"
#include "ir/build.h"
#include "region/dialect.h"
#include "region/rules.h"
#include "transform/passes.h"

/* ---- On a region or routine as it was written ---- */

void order_loops(PassContext *context);
void inherit_reductions(PassContext *context);
void apply_nvc_habits(PassContext *context);
void choose_gang_count(PassContext *context);
void copy_arrays_for_gangs(PassContext *context);
void share_parameters(PassContext *context);
void check_clauses(PassContext *context);
void pass_parameters(PassContext *context);

/* ---- On a whole region, as prepare.c has it ---- */

/* Warns of accesses outside the sections that the construct maps, as of `a[i + 1]` for `i < n`
 * under `copy(a[0:n])`. */
void check_sections(PassContext *context);
/* Warns of loops that are marked independent, and certainly are not. In `kernels` they become
 * `auto`, and so do loops that only name a level, since that promises nothing there. */
void check_promises(IrKernel *whole, VarSet outlives, const AliasAssumptions *incoming,
                    Diagnostics *diagnostics);

/* ---- On each kernel of a region ---- */

/* Afterwards a loop has IR_GANG exactly if gangs share it; only outermost parallel loops do. */
void assign_levels(PassContext *context);
void check_shared_arrays(PassContext *context);
/* Afterwards loops reduce only scalars. */
void reduce_arrays(PassContext *context);
void deal_static_chunks(PassContext *context);
/* Afterwards no scalar carries a value from one iteration of a parallel loop to another, or out of
 * it, but for the loop's reductions, and a gang's own state in a loop that keeps_gang_state. */
void privatize(PassContext *context);
/* Makes the remaining uses of shared scalars loads, stores and kernel results. */
void lower_shared_scalars(PassContext *context);
void avoid_contention(PassContext *context);
/* Sets `kernel->gangs`. num_gangs is kept wherever the program could tell. */
void count_gangs(PassContext *context);

/* ---- Shared ---- */

/* The parallel loops of `block` that no other is around. */
IrBlock outermost_parallel_loops(Arena *arena, const IrBlock *block);

/* The first array that the statement reduces, if it is a loop; or NULL. */
const IrReduction *first_array(const IrStmt *statement);

/* Whether the loop may store to a slot that was declared outside it. */
bool writes_outer_slot(IrKernel *kernel, IrStmt *loop);

/* Adds a gang loop that gives each of `gangs` the trip of its own number. */
IrStmt *for_each_gang(const IrBuilder *builder, const IrExpr *gangs);

/* Takes the gang level from all of the kernel's loops. */
void run_in_one_gang(IrKernel *kernel);

#endif
