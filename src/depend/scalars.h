/* Dependences through scalars: how a loop uses one that it assigns. */
#ifndef HEDDLE_DEPEND_SCALARS_H
#define HEDDLE_DEPEND_SCALARS_H

#include "ir/ir.h"

/* The operator by which `value` folds other values into `variable`; IR_CONSTANT if there is none.
 */
IrOp folding_of(const IrExpr *value, const IrVar *variable);

/* The same for all uses of `variable` in `body`, where `if (x > m) m = x` counts too. */
IrOp reduction_in(const IrBlock *body, const IrVar *variable);

/* IR_MIN or IR_MAX where an IR_SELECT chooses between what it compares; otherwise IR_CONSTANT. */
IrOp extremum_of(const IrExpr *select);

/* Whether `body` never reads `variable`, and only ever sets it to one constant. */
bool is_flag(Arena *arena, const IrBlock *body, const IrVar *variable);

#endif
