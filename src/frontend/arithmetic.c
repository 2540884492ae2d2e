#include "frontend/arithmetic.h"

#include "analysis/effects.h"
#include "analysis/reductions.h"
#include "ir/library.h"
#include "ir/power.h"
#include "ir/walk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const IrExpr *real_constant(IrScope *scope, IrType type, long double value) {
    double high = (double)value;
    if (high == value || isnan(value))
        return ir_real(scope, type, high);
    int exponent = ilogbl(value);
    if (exponent > 900 || exponent < -900) {
        int step = exponent > 0 ? 900 : -900;
        return ir_binary(scope, IR_MULTIPLY, real_constant(scope, type, ldexpl(value, -step)),
                         ir_real(scope, type, ldexp(1, step)));
    }
    return ir_binary(scope, IR_ADD, ir_real(scope, type, high),
                     ir_real(scope, type, (double)(value - high)));
}

long double extended_from_hex(const char *digits) {
    enum { SIGNIFICAND_DIGITS = 16, SIGN = 0x8000, NOT_FINITE = 0x7FFF, BIAS = 16383 + 63 };
    size_t length = strspn(digits, "0123456789ABCDEFabcdef");
    unsigned top = 0;
    for (; length > SIGNIFICAND_DIGITS; length--, digits++)
        top = top * 16 + (unsigned)strtoul((char[]){*digits, 0}, NULL, 16);
    uint64_t significand = strtoull(digits, NULL, 16);
    int exponent = (int)(top % SIGN);
    long double size = exponent != NOT_FINITE ? ldexpl(significand, exponent + !exponent - BIAS)
                       : significand << 1     ? NAN
                                              : INFINITY;
    return top & SIGN ? -size : size;
}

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

const IrExpr *hold_operands(const IrBuilder *out, const IrExpr *expr, const IrVar *old) {
    if (expr->operand_count == 0)
        return expr;
    if (!ir_mentions(expr, old))
        return ir_hold(out, expr);
    IrExpr node = *expr;
    for (int k = 0; k < node.operand_count; k++)
        node.operands[k] = hold_operands(out, node.operands[k], old);
    return ir_expr(out->scope, node);
}

/* `end`, of a wider or unsigned type, as the nearest value of the type of `first`. */
static const IrExpr *narrowed(IrScope *scope, const IrExpr *end, const IrExpr *first) {
    IrType type = first->type;
    bool end_is_signed = ir_is_signed(end->type);
    int64_t highest = type == IR_I32 ? INT32_MAX : type == IR_U32 ? UINT32_MAX : INT64_MAX;
    if (type != IR_U64)
        end = ir_binary_with(scope, IR_MIN, end, highest);
    if (end_is_signed)
        end = ir_binary_with(scope, IR_MAX, end, type == IR_I32 ? INT32_MIN : 0);
    return ir_cast(scope, type, end);
}

/* An I64 with which an index compares as it does with the real. No index passes a test with NaN. */
static const IrExpr *whole_bound(IrScope *scope, const IrExpr *bound, IrOp comparison) {
    bool downward = comparison >= IR_GREATER;
    bool rounds_up = comparison == IR_LESS || comparison == IR_GREATER_EQUAL;
    IrType type = bound->type == IR_F80 ? IR_F80 : IR_F64;
    bound = ir_cast(scope, type, bound);
    const IrExpr *never = ir_real(scope, type, downward ? 0x1p62 : -0x1p62),
                 *always = ir_real(scope, type, downward ? -0x1p62 : 0x1p62);
    IrOp before = downward ? IR_GREATER : IR_LESS;
    bound =
        ir_select(scope, ir_binary(scope, before, never, bound),
                  ir_select(scope, ir_binary(scope, before, bound, always), bound, always), never);
    const char *rounding =
        arena_format(scope->arena, "%s%s", rounds_up ? "ceil" : "floor", type == IR_F80 ? "l" : "");
    return ir_cast(scope, IR_I64, ir_math(scope, ir_library_find(rounding), &bound));
}

const IrExpr *counted_end(IrScope *scope, const IrExpr *first, const IrExpr *end, IrOp comparison) {
    bool downward = comparison >= IR_GREATER;
    if (ir_is_real(end->type))
        end = whole_bound(scope, end, comparison);
    if (comparison == IR_LESS_EQUAL || comparison == IR_GREATER_EQUAL)
        end = ir_binary_with(scope, downward ? IR_SUBTRACT : IR_ADD, end, 1);
    if (end->type == first->type || comparison == IR_NOT_EQUAL)
        return ir_cast(scope, first->type, end);
    if (!ir_is_signed(first->type) || ir_is_signed(end->type))
        return narrowed(scope, end, first);
    /* In an unsigned comparison a negative index counts as huge. */
    const IrExpr *runs =
        ir_binary(scope, downward ? IR_GREATER : IR_LESS, ir_cast(scope, end->type, first), end);
    return ir_select(scope, ir_binary_with(scope, IR_LESS, first, 0),
                     ir_select(scope, runs, ir_cast(scope, first->type, end), first),
                     narrowed(scope, end, first));
}

IrStmt *add_wrapping_loop(const IrBuilder *out, const char *name, const IrExpr *first,
                          const IrExpr *end, const IrExpr *step, bool downward,
                          const IrExpr **index) {
    IrScope *scope = out->scope;
    IrType own = first->type, counted = own < IR_I32 ? IR_I32 : own;
    if (ir_is_signed(own) ? own >= IR_I32 : ir_is_constant(downward ? end : first, 0))
        return NULL;
    first = ir_hold(out, ir_cast(scope, counted, first));
    end = ir_cast(scope, counted, end);
    const IrExpr *distance =
        ir_cast(scope, ir_unsigned_type(ir_type_bytes(own)),
                ir_binary(scope, IR_SUBTRACT, downward ? first : end, downward ? end : first));
    const IrVar *counter = ir_new_scalar(scope, name, counted);
    *index =
        ir_cast(scope, own,
                ir_binary(scope, downward ? IR_SUBTRACT : IR_ADD, first, ir_use(scope, counter)));
    return ir_for(out, counter, ir_integer(scope, counted, 0), ir_cast(scope, counted, distance),
                  step);
}

void guard_step(IrScope *scope, IrStmt *loop) {
    const IrExpr **bounds = loop->operands.items, *step = bounds[IR_FOR_STEP];
    if (loop->loop.directive || !may_trap_anywhere(step))
        return;
    const IrExpr *runs = ir_binary(scope, loop->loop.downward ? IR_GREATER : IR_LESS,
                                   bounds[IR_FOR_FIRST], bounds[IR_FOR_END]);
    bounds[IR_FOR_STEP] = ir_select(scope, runs, step, ir_integer(scope, step->type, 1));
}

/* On a _Bool, whose values are 0 and 1, each operator but `^` is a logical one. */
static IrReducer on_bool(IrReducer op) {
    if (op == IR_REDUCE_ADD || op == IR_REDUCE_MAX || op == IR_REDUCE_OR)
        return IR_REDUCE_LOGICAL_OR;
    return op == IR_REDUCE_XOR || op == IR_REDUCE_LOGICAL_OR ? op : IR_REDUCE_LOGICAL_AND;
}

IrReducer reducer_spelled(const char *symbol, bool is_of_bool) {
    IrReducer op = IR_REDUCE_ADD;
    while (strcmp(reduction_symbol(op), symbol) != 0)
        op++;
    return is_of_bool ? on_bool(op) : op;
}
