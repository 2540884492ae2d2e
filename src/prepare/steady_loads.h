/* Lets a nest take integer members (analysis/places.h) for values that its launch knows.
 *
 *     for independent n < g->count:   ->   for independent n < count:
 *         j = n / g->nx                        j = n / nx
 *
 * A member is steady if the nest's bounds or all of its iterations load it, and there are several:
 * a store to it would then be a race. So is a variable that is set from members just before the
 * nest. A launch may read either ahead of the kernel, by a load that is marked IR_STEADY. */
#ifndef HEDDLE_STEADY_LOADS_H
#define HEDDLE_STEADY_LOADS_H

#include "analysis/variables.h"
#include "ir/kernel.h"

typedef struct {
    IrBlock nest;        /* a copy, with a variable in place of each steady member */
    VarSet known;        /* those, the steady variables and the parameters */
    const IrExpr *holds; /* an I32 of those, to be tested first: the nest has several iterations */
    IrVars stand_ins;
    IrRenaming to_loads;  /* of the stand-ins */
    IrRenaming to_values; /* of the steady variables */
} SteadyLoads;

/* For the parallel loop `root`, which follows `before` in `whole`. False if nothing is steady. */
bool find_steady_loads(IrKernel *whole, const IrBlock *before, IrStmt *root, SteadyLoads *steady);

/* Makes the copy load its members again, however it has been rewritten. */
void restore_steady_loads(SteadyLoads *steady);

/* A function of the `known` variables, as the launch computes it. */
const IrExpr *value_at_launch(const SteadyLoads *steady, const IrExpr *value);

/* Later passes expect plain loads. The host counts a launch's work by those in bounds. */
void unmark_steady_loads(IrKernel *kernel, bool but_in_bounds);

#endif
