/* A counted loop as a number of trips, and the index of each. */
#ifndef HEDDLE_ITERATION_H
#define HEDDLE_ITERATION_H

#include "analysis/nest.h"
#include "ir/build.h"

/* A cast that the caller knows to keep the value. */
const IrExpr *exact_cast(IrScope *scope, IrType type, const IrExpr *value);

static inline bool counts_up_by_one(const IrStmt *loop) {
    return !loop->loop.downward && ir_is_constant(loop->operands.items[IR_FOR_STEP], 1);
}

/* -1 unless it is a constant. */
int64_t constant_trips(const IrStmt *loop);

/* Computed in `type`, which is I64 or holds the bounds and their difference. Never negative. */
const IrExpr *trip_count(IrScope *scope, const IrStmt *loop, IrType type);

/* The same up to its furthest_end, as an I64 function of the parameters; or NULL. */
const IrExpr *most_trips(IrScope *scope, const IrStmt *loop, int parameter_count);

/* Evaluates the trip count of each loop here, into `counts`. Gives their product. */
const IrExpr *hold_trip_counts(const IrBuilder *builder, const Nest *nest, IrType type,
                               const IrExpr **counts);

/* `first` moved by `trips` steps of the loop, in the type of `trips`. */
const IrExpr *advance(IrScope *scope, const IrStmt *loop, const IrExpr *first, const IrExpr *trips);

/* The loop's index at trip `trip`, which must be one that runs. */
const IrExpr *index_at(IrScope *scope, const IrStmt *loop, const IrExpr *trip);

/* For the loop's body: the trip that is running, as an I64. */
const IrExpr *current_trip(IrScope *scope, const IrStmt *loop);

/* A condition for the loop's body. */
const IrExpr *is_last_iteration(IrScope *scope, const IrStmt *loop);

const IrExpr *divide_rounding_up(IrScope *scope, const IrExpr *value, int64_t divisor);

/* Where chunk `chunk` starts when `count` is cut into `chunks` whose sizes differ by at most one.
 * No intermediate value exceeds `count`. */
const IrExpr *chunk_start(IrScope *scope, const IrExpr *count, const IrExpr *chunks,
                          const IrExpr *chunk);

/* A bound or a size, for evaluating ahead of the tests that guard it: the same value where it has
 * one, and any value where it would divide by zero, shift too far or convert out of range. */
const IrExpr *always_defined(IrScope *scope, const IrExpr *expr);

/* Evaluates the bounds of the nest's loops here, once, so that the loops can be taken apart. */
void hold_bounds(const IrBuilder *builder, const Nest *nest);

/* Assigns the indices of the first `depth` loops from `flat`, their trips numbered as written. */
void assign_indices(const IrBuilder *builder, const Nest *nest, int depth,
                    const IrExpr *const *counts, const IrExpr *flat);

/* Makes one loop, or every loop of the block, run in order. */
void make_in_order(IrStmt *loop);
void run_loops_in_order(const IrBlock *block);

#endif
