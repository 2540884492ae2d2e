/* What every front end settles of arithmetic, so that languages and schedules agree in each bit. */
#ifndef HEDDLE_ARITHMETIC_H
#define HEDDLE_ARITHMETIC_H

#include "ir/build.h"

/* Constants are doubles, so a long double is the sum of two, scaled where it is out of range. */
const IrExpr *real_constant(IrScope *scope, IrType type, long double value);

/* The x87 number with these bits, as LLVM and MLIR print them. */
long double extended_from_hex(const char *digits);

enum { MAY_FUSE_LEFT = 1, MAY_FUSE_RIGHT = 2 };

/* `left op right`. A sum or difference is fused with a product among the operands of `may_fuse`. */
const IrExpr *contracted(IrScope *scope, IrOp op, const IrExpr *left, const IrExpr *right,
                         unsigned may_fuse);

/* Folds the powers that can be. With `fast_math`, first marks each operation on floats and doubles
 * as IR_FAST, so that it stays what its own file made it wherever it is inlined. */
void finish_arithmetic(IrScope *scope, const IrBlock *body, bool fast_math);

/* For an atomic's new value: computes beforehand all that does not depend on the old one. */
const IrExpr *hold_operands(const IrBuilder *out, const IrExpr *expr, const IrVar *old);

/* The end of the IR_FOR whose index starts at `first`, and runs while it compares so with `end`, an
 * integer or a real of any type. */
const IrExpr *counted_end(IrScope *scope, const IrExpr *first, const IrExpr *end, IrOp comparison);

/* Adds the loop for `i != end` if an index of `first`'s type may wrap on its way, as it does down
 * to `size_t(-1)`; otherwise gives NULL. That loop counts the distance, upward from 0. */
IrStmt *add_wrapping_loop(const IrBuilder *out, const char *name, const IrExpr *first,
                          const IrExpr *end, const IrExpr *step, bool downward,
                          const IrExpr **index);

/* A loop without a directive computes a step that may trap only if it has a trip. */
void guard_step(IrScope *scope, IrStmt *loop);

IrReducer reducer_spelled(const char *symbol, bool is_of_bool);

#endif
