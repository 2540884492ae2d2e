/* A loop in order that only folds values into scalars may run in lanes, on any device.
 *
 *     for k < n: s += a[r*n + k]    ->    for k < n, independent, reduce=add s: s += a[r*n + k]
 *
 * Legal where the loop:
 *   1. writes no memory, reads none that is volatile, and runs to its end, and
 *   2. leaves nothing but totals whose order is free: of integers, of reals under fast math, or
 *      those that the nest around it reduces. */
#ifndef HEDDLE_FOLDING_LOOPS_H
#define HEDDLE_FOLDING_LOOPS_H

#include "analysis/liveness.h"

typedef struct {
    IrReductions totals; /* none unless the loop only folds */
    bool keeps_order;    /* one of them must round as written */
} LoopFolds;

LoopFolds find_folds(IrScope *scope, IrStmt *loop, VarSet live_after, const IrReductions *of_nest);

/* Makes the loop independent; false where that is not legal. */
bool open_folds(IrStmt *loop, LoopFolds folds);

#endif
