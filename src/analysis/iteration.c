#include "analysis/iteration.h"

#include "analysis/variables.h"
#include "ir/evaluate.h"

#include <math.h>

const IrExpr *exact_cast(IrScope *scope, IrType type, const IrExpr *value) {
    IrExpr cast = {
        .op = IR_CAST, .type = type, .flags = IR_EXACT, .operand_count = 1, .operands = {value}};
    return ir_expr(scope, cast);
}

int64_t constant_trips(const IrStmt *loop) {
    int64_t trips;
    return ir_evaluate_trips(loop, &(IrBindings){0}, &trips) ? trips : -1;
}

/* The type in which to move along the loop, for a result in `type`. An unsigned index may pass
 * 2^63, and long steps may cover more than that; so their arithmetic must wrap. */
static IrType distance_type(const IrStmt *loop, IrType type) {
    enum { LONGEST_SHORT_STEP = 1 << 16 }; /* no run has the trips to go so far by these */
    const IrExpr *step = loop->operands.items[IR_FOR_STEP];
    bool is_short = step->op == IR_CONSTANT && step->constant.integer <= LONGEST_SHORT_STEP;
    IrType index = loop->variable->type;
    return type == IR_I64 && (index == IR_U64 || (index == IR_I64 && !is_short)) ? IR_U64 : type;
}

const IrExpr *trip_count(IrScope *scope, const IrStmt *loop, IrType type) {
    const IrExpr *const *bounds = loop->operands.items;
    const IrExpr *low = bounds[loop->loop.downward ? IR_FOR_END : IR_FOR_FIRST];
    const IrExpr *high = bounds[loop->loop.downward ? IR_FOR_FIRST : IR_FOR_END];
    IrType wide = distance_type(loop, type);
    const IrExpr *span =
        ir_binary(scope, IR_SUBTRACT, ir_cast(scope, wide, high), ir_cast(scope, wide, low));
    if (!ir_is_constant(bounds[IR_FOR_STEP], 1)) {
        const IrExpr *step = ir_cast(scope, wide, bounds[IR_FOR_STEP]);
        span = ir_binary(scope, IR_DIVIDE, ir_binary_with(scope, IR_SUBTRACT, span, 1), step);
        span = ir_binary_with(scope, IR_ADD, span, 1);
    }
    return ir_select(scope, ir_binary(scope, IR_LESS, low, high), ir_cast(scope, type, span),
                     ir_integer(scope, type, 0));
}

const IrExpr *most_trips(IrScope *scope, const IrStmt *loop, int parameter_count) {
    IrStmt *longest = ir_clone_head(&(IrRenaming){.scope = scope}, loop);
    longest->operands.items[IR_FOR_END] = furthest_end(loop, parameter_count);
    const IrExpr *trips = trip_count(scope, longest, IR_I64);
    return is_function_of_first(trips, parameter_count) ? trips : NULL;
}

const IrExpr *advance(IrScope *scope, const IrStmt *loop, const IrExpr *first,
                      const IrExpr *trips) {
    IrType wide = distance_type(loop, trips->type);
    const IrExpr *step = ir_cast(scope, wide, loop->operands.items[IR_FOR_STEP]);
    const IrExpr *moved =
        ir_binary(scope, loop->loop.downward ? IR_SUBTRACT : IR_ADD, ir_cast(scope, wide, first),
                  ir_binary(scope, IR_MULTIPLY, ir_cast(scope, wide, trips), step));
    return ir_cast(scope, trips->type, moved);
}

const IrExpr *index_at(IrScope *scope, const IrStmt *loop, const IrExpr *trip) {
    const IrExpr *index = advance(scope, loop, loop->operands.items[IR_FOR_FIRST], trip);
    return ir_cast(scope, loop->variable->type, index);
}

const IrExpr *divide_rounding_up(IrScope *scope, const IrExpr *value, int64_t divisor) {
    return ir_binary_with(scope, IR_DIVIDE, ir_binary_with(scope, IR_ADD, value, divisor - 1),
                          divisor);
}

const IrExpr *chunk_start(IrScope *scope, const IrExpr *count, const IrExpr *chunks,
                          const IrExpr *chunk) {
    const IrExpr *size = ir_binary(scope, IR_DIVIDE, count, chunks);
    const IrExpr *longer = ir_binary(scope, IR_REMAINDER, count, chunks);
    return ir_binary(scope, IR_ADD, ir_binary(scope, IR_MULTIPLY, size, chunk),
                     ir_binary(scope, IR_MIN, chunk, longer));
}

static const IrExpr *define_node(const IrExpr *expr, void *context) {
    IrScope *scope = context;
    IrOp op = expr->op;
    if (!ir_is_integer(expr->type) || !expr->operand_count)
        return expr;
    const IrExpr *a = expr->operands[0], *b = expr->operands[1];
    int bits = 8 * ir_type_bytes(expr->type);
    if (op == IR_CAST && ir_is_real(a->type)) {
        double limit = ldexp(1, bits - (ir_is_signed(expr->type) || bits == 64));
        const IrExpr *lowest = ir_real(scope, a->type, ir_is_signed(expr->type) ? -limit : 0);
        const IrExpr *fits =
            ir_binary(scope, IR_LOGICAL_AND, ir_binary(scope, IR_GREATER_EQUAL, a, lowest),
                      ir_binary(scope, IR_LESS, a, ir_real(scope, a->type, limit)));
        return ir_select(scope, fits, expr, ir_integer(scope, expr->type, 0));
    }
    if (op == IR_DIVIDE || op == IR_REMAINDER)
        b = ir_select(scope, ir_truth(scope, b), b, ir_integer(scope, b->type, 1));
    else if (op == IR_SHIFT_LEFT || op == IR_SHIFT_RIGHT)
        b = ir_binary_with(scope, IR_AND, b, bits == 64 ? 63 : 31);
    else
        return expr;
    return ir_expr_equal(b, expr->operands[1]) ? expr : ir_binary(scope, op, a, b);
}

const IrExpr *always_defined(IrScope *scope, const IrExpr *expr) {
    return ir_map(scope, expr, define_node, scope);
}

void hold_bounds(const IrBuilder *builder, const Nest *nest) {
    IrScope *scope = builder->scope;
    const IrExpr *runs = NULL;
    for (int k = 0; k < nest->depth; k++) {
        IrStmt *loop = nest->loops[k];
        vector_each(bound, &loop->operands) {
            /* As written, inner bounds are not evaluated where an outer loop is empty. */
            if (runs && ((*bound)->has_load || always_defined(scope, *bound) != *bound))
                *bound = ir_select(scope, runs, *bound, ir_integer(scope, (*bound)->type, 1));
            *bound = ir_hold(builder, *bound);
        }
        const IrExpr *enters = ir_has_trips(scope, loop);
        runs = runs ? ir_binary(scope, IR_LOGICAL_AND, runs, enters) : enters;
    }
}

const IrExpr *hold_trip_counts(const IrBuilder *builder, const Nest *nest, IrType type,
                               const IrExpr **counts) {
    const IrExpr *total = ir_integer(builder->scope, type, 1);
    for (int k = 0; k < nest->depth; k++) {
        counts[k] = ir_hold(builder, trip_count(builder->scope, nest->loops[k], type));
        total = ir_binary(builder->scope, IR_MULTIPLY, total, counts[k]);
    }
    return total;
}

void assign_indices(const IrBuilder *builder, const Nest *nest, int depth,
                    const IrExpr *const *counts, const IrExpr *flat) {
    IrScope *scope = builder->scope;
    for (int k = depth - 1; k >= 0; k--) {
        const IrExpr *trip = k ? ir_binary(scope, IR_REMAINDER, flat, counts[k]) : flat;
        ir_assign(builder, nest->loops[k]->variable, index_at(scope, nest->loops[k], trip));
        if (k)
            flat = ir_hold(builder, ir_binary(scope, IR_DIVIDE, flat, counts[k]));
    }
}

void make_in_order(IrStmt *loop) {
    loop->loop = (IrLoop){.downward = loop->loop.downward, .unroll = loop->loop.unroll};
}

void run_loops_in_order(const IrBlock *block) {
    vector_each(item, block) {
        IrStmt *statement = *item;
        if (statement->kind == IR_FOR)
            make_in_order(statement);
        run_loops_in_order(&statement->body);
        run_loops_in_order(&statement->otherwise);
    }
}

const IrExpr *current_trip(IrScope *scope, const IrStmt *loop) {
    IrType wide = distance_type(loop, IR_I64);
    const IrExpr *index = ir_cast(scope, wide, ir_use(scope, loop->variable));
    const IrExpr *first = ir_cast(scope, wide, loop->operands.items[IR_FOR_FIRST]);
    const IrExpr *step = ir_cast(scope, wide, loop->operands.items[IR_FOR_STEP]);
    const IrExpr *moved = loop->loop.downward ? ir_binary(scope, IR_SUBTRACT, first, index)
                                              : ir_binary(scope, IR_SUBTRACT, index, first);
    return ir_cast(scope, IR_I64,
                   ir_is_constant(step, 1) ? moved : ir_binary(scope, IR_DIVIDE, moved, step));
}

const IrExpr *is_last_iteration(IrScope *scope, const IrStmt *loop) {
    const IrExpr *const *bounds = loop->operands.items;
    IrType wide = distance_type(loop, IR_I64);
    const IrExpr *index = ir_cast(scope, wide, ir_use(scope, loop->variable));
    const IrExpr *end = ir_cast(scope, wide, bounds[IR_FOR_END]);
    const IrExpr *left = loop->loop.downward ? ir_binary(scope, IR_SUBTRACT, index, end)
                                             : ir_binary(scope, IR_SUBTRACT, end, index);
    return ir_binary(scope, IR_LESS_EQUAL, left, ir_cast(scope, wide, bounds[IR_FOR_STEP]));
}
