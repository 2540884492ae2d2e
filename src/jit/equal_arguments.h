/* Which arguments of a run are one, by their values, where no program tells.
 *
 *     left(u, 300), top(u, 300), left(v, 300)    ->    0 1, 0 1, 4 1
 *
 * Arguments are numbered through all parts. Each has a class: the first that it equals. */
#ifndef HEDDLE_EQUAL_ARGUMENTS_H
#define HEDDLE_EQUAL_ARGUMENTS_H

#include "jit/jit_region.h"

/* One launch. A region by itself is its own one part. */
typedef struct {
    JitRegion *const *parts;
    int count;
    Situation *situations;
} StagedLaunch;

/* Integers that differ in `earlier`, which may be NULL, were equal only by chance if they are now.
 */
const int *classify_arguments(Arena *arena, const StagedLaunch *launch, const int *earlier);

/* Whether the launch has just the same pointers in common, and at least the same integers.
 * Allocates nothing. */
bool classes_hold(const StagedLaunch *launch, const int *classes);

/* The parts as members of a unit, whose equal arguments are those of one class. */
const IrUnitMember *members_by_class(Arena *arena, const StagedLaunch *launch, const int *classes);

#endif
