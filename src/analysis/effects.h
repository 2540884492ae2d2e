/* What statements do beyond their own variables: to memory, and to the flow of control. */
#ifndef HEDDLE_EFFECTS_H
#define HEDDLE_EFFECTS_H

#include "ir/ir.h"

/* The pointer that an address is an offset from; and its variable, or NULL if it is none. */
const IrExpr *address_base(const IrExpr *address);
const IrVar *address_root(const IrExpr *address);
/* The same variable, or NULL unless the offset is a constant. */
const IrVar *fixed_root(const IrExpr *address, int64_t *offset);

/* Whether the statement itself, its bodies aside, writes through its first operand. */
bool writes_first_operand(const IrStmt *statement);

bool reads_volatile(const IrExpr *expr);

/* Whether evaluating the node itself could stop the program; or could where that has turned on the
 * traps for floating-point exceptions. */
bool may_trap(const IrExpr *expr);
bool may_raise(const IrExpr *expr);
bool may_trap_anywhere(const IrExpr *expr); /* its operands too */

/* Whether the block may call or write memory; without `count_slots`, private memory is let pass. */
bool has_effects(const IrBlock *block, bool count_slots);

/* By label: how many of the block's jumps go there. */
int *count_jumps(const IrScope *scope, const IrBlock *block);

/* Whether a jump may leave the block. */
bool has_exit(const IrScope *scope, const IrBlock *block);

/* For each statement of a block that no jump enters or leaves: whether a jump crosses the boundary
 * before it. Entry `block->count` is false. */
const bool *boundaries_crossed(const IrScope *scope, const IrBlock *block);

#endif
