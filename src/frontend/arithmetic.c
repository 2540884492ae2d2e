#include "frontend/arithmetic.h"

#include "ir/power.h"
#include "ir/walk.h"

static const IrExpr *fused(IrScope *scope, const IrExpr *product, bool negate,
                           const IrExpr *addend) {
    const IrExpr *factor = product->operands[0];
    return ir_expr(scope,
                   (IrExpr){.op = IR_FMA,
                            .type = product->type,
                            .operand_count = 3,
                            .operands = {negate ? ir_unary(scope, IR_NEGATE, factor) : factor,
                                         product->operands[1], addend}});
}

const IrExpr *contracted(IrScope *scope, IrOp op, const IrExpr *left, const IrExpr *right,
                         unsigned may_fuse) {
    if ((op == IR_ADD || op == IR_SUBTRACT) && (left->type == IR_F32 || left->type == IR_F64)) {
        if (may_fuse & MAY_FUSE_RIGHT && right->op == IR_MULTIPLY)
            return fused(scope, right, op == IR_SUBTRACT, left);
        if (may_fuse & MAY_FUSE_LEFT && left->op == IR_MULTIPLY)
            return fused(scope, left, false,
                         op == IR_ADD ? right : ir_unary(scope, IR_NEGATE, right));
    }
    return ir_binary(scope, op, left, right);
}

static const IrExpr *mark_fast(const IrExpr *expr, void *scope) {
    if (!ir_may_be_fast(expr))
        return expr;
    IrExpr marked = *expr;
    marked.flags |= IR_FAST;
    return ir_expr(scope, marked);
}

void finish_arithmetic(IrScope *scope, const IrBlock *body, bool fast_math) {
    if (fast_math)
        ir_map_block(scope, body, mark_fast, scope);
    ir_fold_powers(scope, body, false);
}
