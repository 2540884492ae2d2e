/* Recognizing and combining reductions. */
#ifndef HEDDLE_ANALYSIS_REDUCTIONS_H
#define HEDDLE_ANALYSIS_REDUCTIONS_H

#include "ir/ir.h"

/* The reduction of `variable` in the list, or NULL. */
const IrReduction *reduction_of(const IrReductions *reductions, const IrVar *variable);

/* Whether `block` uses `variable` only to fold other values into it, always with one operator. */
bool is_only_accumulated(Arena *arena, const IrBlock *block, const IrVar *variable, IrOp *op);

const IrExpr *reduction_identity(IrScope *scope, IrReduction reduction);
const IrExpr *reduction_combine(IrScope *scope, IrOp op, const IrExpr *a, const IrExpr *b);

/* As a reduction clause spells it. */
const char *reduction_symbol(IrOp op);

#endif
