/* Records the host statements of a launch unit as IR.
 *
 *     for (t = 0; t < steps; t++) {      set t 0
 *         sweep(grid->u, n);        ->   repeat
 *     }                                   if (not (lt t steps)) goto 0
 *                                         set a (load grid + 8); set size n; launch 0 a size
 *                                         set t (add t 1)
 */
#ifndef HEDDLE_UNIT_PROGRAM_H
#define HEDDLE_UNIT_PROGRAM_H

#include "frontend/c/lower/lower.h"

/* The statements are such as region_runs.h takes. `sites` has each region's, by its directive;
 * `awaited` is by launch. */
IrUnit record_unit(const Front *front, const Table *sites, const Stmt *const *statements, int count,
                   const bool *awaited, bool is_open);

#endif
