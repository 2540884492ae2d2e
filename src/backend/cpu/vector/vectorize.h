/* Runs neighbouring iterations of an independent loop in the lanes of vectors, as a GPU runs them
 * in the threads of a warp. */
#ifndef HEDDLE_VECTORIZE_H
#define HEDDLE_VECTORIZE_H

#include "ir/build.h"
#include "transform/passes.h"

void vectorize(PassContext *context);

/* Whether it is a plain sum that only assigns, and has no choice or math call. */
bool is_maskless_sum(IrScope *scope, const IrStmt *loop);

/* A step has `copies` vectors, which add to the `totals` vectors of a reduction in turn. */
typedef struct {
    int lanes, copies, totals;
} WholeVectors;

/* Adds such a loop in steps, and what is left in order. It rounds alike on every processor. */
void vectorize_without_masks(const IrBuilder *builder, IrStmt *loop, WholeVectors step);

/* Why the loop's iterations cannot run in lockstep, for a remark; or NULL. */
const char *lockstep_obstacle(IrScope *scope, const IrStmt *loop);

/* The code for one full vector of the loop's iterations, to be priced. The loop stays as it is. */
IrBlock vector_trial(IrScope *scope, const IrStmt *loop, int lanes, const Target *target);

/* Whether a library function is a few instructions, which vectors have too. */
bool is_instruction(const IrExpr *math);

#endif
