/* Making IR nodes. The constructors of expressions fold constants and identities (x + 0, a cast to
 * the same type), and only where no bit of the result changes. */
#ifndef HEDDLE_BUILD_H
#define HEDDLE_BUILD_H

#include "ir/ir.h"

/* `name` may be NULL, and is not copied. */
const IrVar *ir_new_scalar(IrScope *scope, const char *name, IrType type);
const IrVar *ir_new_slot(IrScope *scope, const char *name, int64_t bytes, int alignment);
const IrVar *ir_new_like(IrScope *scope, const IrVar *model);
int ir_new_label(IrScope *scope);

/* Finishes any expression: fills in its size and hash, and folds it. The rest are shorthands. */
const IrExpr *ir_expr(IrScope *scope, IrExpr node);

/* `value` converted to any arithmetic type, or to a pointer. */
const IrExpr *ir_integer(IrScope *scope, IrType type, int64_t value);
/* `value` converted to any real or complex type. */
const IrExpr *ir_real(IrScope *scope, IrType type, double value);
const IrExpr *ir_use(IrScope *scope, const IrVar *variable);
const IrExpr *ir_load(IrScope *scope, IrType type, const IrExpr *address);
const IrExpr *ir_cast(IrScope *scope, IrType type, const IrExpr *value);
const IrExpr *ir_unary(IrScope *scope, IrOp op, const IrExpr *value);
const IrExpr *ir_binary(IrScope *scope, IrOp op, const IrExpr *left, const IrExpr *right);
/* With a constant of the left operand's type on the right. */
const IrExpr *ir_binary_with(IrScope *scope, IrOp op, const IrExpr *left, int64_t right);
const IrExpr *ir_select(IrScope *scope, const IrExpr *condition, const IrExpr *if_true,
                        const IrExpr *if_false);
/* The address `index * stride` bytes past `pointer`; the index is of any integer type. */
const IrExpr *ir_index(IrScope *scope, const IrExpr *pointer, const IrExpr *index, int64_t stride);
const IrExpr *ir_offset(IrScope *scope, const IrExpr *pointer, int64_t bytes);
/* An I32 that is 1 where `value`, of any type, is not zero; and its opposite. */
const IrExpr *ir_truth(IrScope *scope, const IrExpr *value);
const IrExpr *ir_not(IrScope *scope, const IrExpr *value);
/* An I32 that is 1 where the IR_FOR has a trip. */
const IrExpr *ir_has_trips(IrScope *scope, const IrStmt *loop);

bool ir_is_truth(const IrExpr *expr); /* a comparison or a logical operator: 0 or 1 */
bool ir_expr_equal(const IrExpr *a, const IrExpr *b);
bool ir_is_constant(const IrExpr *expr, int64_t value); /* an integer constant of that value */

/* Where statements go, and the location that they get. */
typedef struct {
    IrScope *scope;
    IrBlock *block;
    Location at;
} IrBuilder;

/* The same builder, adding to another block. */
IrBuilder ir_into(const IrBuilder *builder, IrBlock *block);

void ir_append(const IrBuilder *builder, IrStmt *statement);
/* Appends a statement with those of the operands that are not NULL. */
IrStmt *ir_add(const IrBuilder *builder, IrStmtKind kind, const IrVar *variable,
               const IrExpr *first, const IrExpr *second, const IrExpr *third);
void ir_declare(const IrBuilder *builder, const IrVar *variable);
void ir_assign(const IrBuilder *builder, const IrVar *variable, const IrExpr *value);
IrStmt *ir_store(const IrBuilder *builder, const IrExpr *address, const IrExpr *value);
IrStmt *ir_if(const IrBuilder *builder, const IrExpr *condition);
IrStmt *ir_for(const IrBuilder *builder, const IrVar *index, const IrExpr *first, const IrExpr *end,
               const IrExpr *step);
/* These two give the builder of the body. The loop counts from 0 up to `end`. */
IrBuilder ir_when(const IrBuilder *builder, const IrExpr *condition);
IrBuilder ir_count_to(const IrBuilder *builder, const IrVar *index, const IrExpr *end, int unroll);
void ir_label(const IrBuilder *builder, int label);
void ir_goto(const IrBuilder *builder, int label);
void ir_goto_if(const IrBuilder *builder, const IrExpr *condition, int label);
/* Evaluates `value` here, into a new variable, and returns its use. A constant is left as it is. */
const IrExpr *ir_hold(const IrBuilder *builder, const IrExpr *value);

/* Rebuilds a block. Where `expand` gives true, what it has added takes the statement's place.
 * Otherwise the statement follows that, and its bodies are rebuilt too. True if one was replaced.
 */
typedef bool IrExpand(const IrBuilder *builder, IrStmt *statement, void *context);
bool ir_expand_block(IrScope *scope, IrBlock *block, IrExpand *expand, void *context);

#endif
