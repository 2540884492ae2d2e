/* What a launch unit's program passes to its regions.
 *
 *     launch 0 u v                      launch 0 u v
 *     set t u; set u v; set v t    ->
 *     launch 1 u (add n 1)              launch 1 v (add n 1)
 */
#ifndef HEDDLE_UNIT_H
#define HEDDLE_UNIT_H

#include "ir/ir.h"

/* Fills in `members`. Of a branch it takes the first arm that launches, and each loop runs once. */
void ir_list_members(IrUnit *unit);

/* The members of a HeddleUnit. */
int ir_unit_count(const IrUnit *unit);
const char *ir_unit_waits(Arena *arena, const IrModule *module, const IrUnit *unit);

#endif
