/* Runs neighbouring iterations of an independent loop in the lanes of vectors, as a GPU runs them
 * in the threads of a warp. */
#ifndef HEDDLE_VECTORIZE_H
#define HEDDLE_VECTORIZE_H

#include "ir/build.h"
#include "transform/passes.h"

void vectorize(PassContext *context);

/* Adds the loop in whole vectors, and what is left in order. It needs nothing of the processor. */
void vectorize_without_masks(const IrBuilder *builder, IrStmt *loop, int lanes, int copies);

/* Why the loop's iterations cannot run in lockstep, for a remark; or NULL. */
const char *lockstep_obstacle(IrScope *scope, const IrStmt *loop);

/* The code for one full vector of the loop's iterations, to be priced. The loop stays as it is. */
IrBlock vector_trial(IrScope *scope, const IrStmt *loop, int lanes, const Target *target);

/* Whether a library function is a few instructions, which vectors have too. */
bool is_instruction(const IrExpr *math);

#endif
