/* A region keeps its shared scalars in variables, which is right only while no pointer or
 * reference leads to one. A launch tests that, and otherwise runs a version in which those scalars
 * stay in memory.
 *
 *     copy(x, y):  *p = 1;  y = x;    ->    if p leads to x:  *p = 1;  y = *&x; */
#ifndef HEDDLE_ALIASED_SCALARS_H
#define HEDDLE_ALIASED_SCALARS_H

#include "prepare/prepare.h"

/* Whether both are shared scalars, and may be the same. */
static inline bool may_be_one(const IrParameter *a, const IrParameter *b) {
    return a->sharing != IR_BY_VALUE && b->sharing != IR_BY_VALUE &&
           (a->is_reference || b->is_reference) &&
           ir_type_bytes(a->variable->type) == ir_type_bytes(b->variable->type);
}

/* Sets `risk` and `is_stored` of the region's own parameters. `whole` has its parameters, and
 * nothing of it is folded yet. */
void find_alias_risks(IrKernel *whole, Parameter *parameters);

/* Whether a function that is not inlined could see the variable change, or change it for other
 * code. Within one parallel loop that would be a race. */
bool may_pass_through_calls(const IrKernel *whole, const IrVar *scalar);

/* A counted loop evaluates its bounds once. This rewrites each that runs in order, and whose bound,
 * step or index it may change by a second way to one of `scalars`, to test them on every trip. */
void reopen_loops(IrKernel *whole, const IrVars *scalars);

#endif
