/* The one dependence test: how many iterations apart two accesses to one object touch a byte.
 *
 *     for i, j:  b[i*n + j] = ...                    distances (1, -1),
 *     for i, j:  ... = b[(i - 1)*n + j + 1]    ->    provided that the rows do not overlap
 *
 * It compares the ranges of addresses that iterations cover, also modulo the length of a row, so
 * `a[i*n + j]` needs no declared shape. What it cannot settle becomes a condition for the launch.
 * The list must have its subscripts (proof.h). */
#ifndef HEDDLE_DEPENDENCE_H
#define HEDDLE_DEPENDENCE_H

#include "analysis/accesses.h"
#include "analysis/interval.h"
#include "analysis/nest.h"

/* If the first access touches a byte in iteration x of a loop, and the second in iteration y, then
 * y - x lies in that loop's interval. Accesses that never meet have distances of 0. */
typedef struct {
    int known; /* for how many of the loops, outermost first; the others may have any distance */
    Interval distances[NEST_MAX_DEPTH];
    /* An I32 on which that rests. The code changes none of its variables, and it loads only what
     * the code would, so it can be tested beforehand. It is one that may well hold. */
    const IrExpr *condition;
} Dependence;

/* In one run of one loop. */
Dependence dependence_in_loop(const AccessList *list, const LoopLevel *level, const Access *a,
                              const Access *b);

/* Between any run of one nest and any run of another, as of two kernels under a time loop. Loops
 * are paired from the outside in, and iterations with equal indices are 0 apart. The accesses may
 * come from different lists, if `list->varying` holds all that either code assigns. */
Dependence dependence_across(const AccessList *list, const Nest *a_nest, const Access *a,
                             const Nest *b_nest, const Access *b);

/* For such accesses, a condition under which no iterations of theirs touch one byte; or NULL. */
const IrExpr *never_meet(const AccessList *list, const Access *a, const Access *b);

/* The first of `depth` loops whose distance may be other than 0; `depth` if there is none. */
int carrying_loop(const Dependence *dependence, int depth);

/* For messages: "1 iteration later", "up to 2 iterations earlier". */
const char *distance_words(Arena *arena, Interval distance);

/* The name of an array that passes between the gangs of the parallel loops inside `statement`, a
 * sequential loop or a branch; or NULL. `pointers` traces the whole region. */
const char *exchanged_array(IrScope *scope, const Pointers *pointers, IrStmt *statement);

#endif
