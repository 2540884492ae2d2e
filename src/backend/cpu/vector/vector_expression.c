/* An expression in all lanes at once. What is the same in all is computed once, adjacent loads are
 * one load, and what vectors cannot do is done lane by lane.
 *
 *     s * (m[lane] > 0 ? a[at[lane]] : 0)   ->   chosen = load(m) > 0
 *                                                if any: x = (a[at[0]], a[at[1]], ...)
 *                                                spread(s) * blend(chosen, x, 0) */
#include "backend/cpu/vector/lockstep.h"

#include "analysis/effects.h"
#include "analysis/polynomial.h"
#include "base/words.h"
#include "ir/library.h"
#include "ir/walk.h"

#include <sys/param.h>

bool is_instruction(const IrExpr *math) {
    return word_matches(math->library->name,
                        "fabs* fmin* fmax* copysign* sqrt* fma fmaf floor* ceil* trunc* rint* "
                        "nearbyint* isnan* isinf* isfinite* signbit* abs labs llabs creal* cimag* "
                        "conj* hidden* __heddle_*");
}

const IrVar *vector_of(Lockstep *state, const IrVar *variable) {
    void **vector = table_place(&state->vectors, &variable->id, sizeof variable->id);
    if (!*vector)
        *vector = (void *)ir_new_vector(state->scope, variable->name, variable->type, state->lanes);
    return *vector;
}

static const IrExpr *spread(const Lockstep *state, IrType type, int64_t value) {
    return ir_spread(state->scope, ir_integer(state->scope, type, value), state->lanes);
}

static const IrExpr *held(const IrBuilder *builder, const IrExpr *value) {
    return value->op == IR_VARIABLE || ir_is_all_lanes(value) ? value : ir_hold(builder, value);
}

/* ---- Single lanes ---- */

static const IrExpr *linear_from(const Lockstep *state, const IrExpr *expr, int64_t *slope);

const IrExpr *value_in_lane(Lockstep *state, const IrExpr *expr, const IrExpr *number) {
    IrScope *scope = state->scope;
    int64_t slope;
    /* In this form, the lanes' addresses differ only by constants. */
    const IrExpr *first = expr->type == IR_POINTER ? linear_from(state, expr, &slope) : NULL;
    if (first)
        return ir_index(scope, ir_cast(scope, IR_POINTER, first), number, slope);
    if (ir_is_variable(expr, state->lane))
        return ir_cast(scope, IR_I64, number);
    if (expr->op == IR_VARIABLE && varies(state, expr))
        return ir_lane(scope, ir_use(scope, vector_of(state, expr->variable)), number);
    const IrExpr *operands[IR_MAX_OPERANDS] = {0};
    for (int k = 0; k < expr->operand_count; k++)
        operands[k] = value_in_lane(state, expr->operands[k], number);
    return ir_with_operands(scope, expr, operands);
}

static const IrExpr *of_bits(IrScope *scope, const char *function, const IrExpr *bits) {
    return ir_math(scope, ir_library_find(function), &bits);
}

IrBuilder when_any(const IrBuilder *builder, const IrExpr *mask) {
    return ir_when(builder, ir_truth(builder->scope, ir_lane_bits(builder->scope, mask)));
}

IrBuilder for_each_lane(const IrBuilder *builder, const IrExpr *mask, const IrExpr **number) {
    IrScope *scope = builder->scope;
    const IrVar *counter = ir_new_scalar(scope, NULL, IR_I32);
    *number = ir_use(scope, counter);
    if (ir_is_all_lanes(mask))
        return ir_count_to(builder, counter, ir_integer(scope, IR_I32, mask->lanes), 0);
    const IrExpr *bits = ir_hold(builder, ir_lane_bits(scope, mask));
    IrBuilder each = ir_count_to(builder, counter, of_bits(scope, "popcount", bits), 0);
    *number = ir_hold(&each, of_bits(scope, "ctz", bits));
    ir_assign(&each, bits->variable,
              ir_binary(scope, IR_AND, bits, ir_binary_with(scope, IR_SUBTRACT, bits, 1)));
    return each;
}

typedef struct {
    Lockstep *state;
    const IrBuilder *builder;
    const IrExpr *mask, *first, *number;
    Table vectors; /* by variable: with the first lane's value in those outside the mask */
} StandIns;

static const IrExpr *stand_in(const IrExpr *expr, void *context) {
    StandIns *lanes = context;
    Lockstep *state = lanes->state;
    IrScope *scope = state->scope;
    if (expr->op != IR_VARIABLE || !varies(state, expr))
        return expr;
    void **vector = table_place(&lanes->vectors, &expr->variable->id, sizeof expr->variable->id);
    if (!*vector) {
        const IrExpr *own = ir_is_variable(expr, state->lane)
                                ? ir_ramp(scope, state->mask_type, state->lanes)
                                : ir_use(scope, vector_of(state, expr->variable));
        const IrExpr *first = ir_spread(scope, ir_lane(scope, own, lanes->first), state->lanes);
        *vector = (void *)ir_hold(lanes->builder, ir_blend(scope, lanes->mask, own, first));
    }
    return ir_cast(scope, expr->type, ir_lane(scope, *vector, lanes->number));
}

/* A lane outside the mask repeats the first one inside, which takes no branch. */
static const IrExpr *gathered(Lockstep *state, const IrBuilder *builder, const IrExpr *expr,
                              const IrExpr *mask) {
    IrScope *scope = state->scope;
    StandIns lanes = {state, builder, mask, .vectors.arena = scope->arena};
    if (!ir_is_all_lanes(mask) && may_trap_anywhere(expr))
        lanes.first = ir_hold(builder, of_bits(scope, "ctz", ir_lane_bits(scope, mask)));
    int64_t slope;
    bool is_strided =
        lanes.first && expr->op == IR_LOAD && linear_from(state, expr->operands[0], &slope);
    IrExprs values = {0};
    for (int lane = 0; lane < state->lanes; lane++) {
        const IrExpr *number = lanes.number = ir_integer(scope, IR_I32, lane);
        if (is_strided)
            number = ir_cast(scope, IR_I32, stand_in(ir_use(scope, state->lane), &lanes));
        const IrExpr *value = lanes.first && !is_strided ? ir_map(scope, expr, stand_in, &lanes)
                                                         : value_in_lane(state, expr, number);
        vector_push(scope->arena, &values, value);
    }
    const IrVar *vector = ir_new_vector(scope, NULL, expr->type, state->lanes);
    ir_add(builder, IR_PACK, vector, NULL, NULL, NULL)->operands = values;
    return ir_use(scope, vector);
}

/* ---- What grows evenly from lane to lane ---- */

/* Its I64 value in lane 0, computed so that it cannot overflow; or NULL. */
static const IrExpr *linear_from(const Lockstep *state, const IrExpr *expr, int64_t *slope) {
    IrScope *scope = state->scope;
    Algebra algebra = {.arena = scope->arena};
    if (!ir_mentions(expr, state->lane) || ir_is_real(expr->type))
        return NULL;
    Polynomial polynomial = polynomial_of(scope->arena, expr);
    if (!polynomial_slope(&polynomial, state->lane, slope))
        return NULL;
    Polynomial first =
        substituted(&algebra, polynomial, ir_use(scope, state->lane), constant_polynomial(0));
    return algebra.failed || polynomial_reads_any(first, state->varying)
               ? NULL
               : polynomial_expr(scope, first);
}

const IrExpr *adjacent_from(const Lockstep *state, const IrExpr *address, IrType type) {
    int64_t slope;
    const IrExpr *first = linear_from(state, address, &slope);
    return first && slope == ir_type_bytes(type) && ir_fits_lanes(type)
               ? ir_cast(state->scope, IR_POINTER, first)
               : NULL;
}

/* Values a few places apart are picked from whole vectors, which reach from the first of them to
 * the last and so cannot fault. C compilers see a shuffle in a pack of two vectors' lanes. */
static const IrExpr *shuffled(Lockstep *state, const IrBuilder *builder, const IrExpr *load,
                              const IrExpr *mask) {
    enum { LONGEST_STRIDE = 4 };
    IrScope *scope = state->scope;
    int64_t slope, bytes = ir_type_bytes(load->type), lanes = state->lanes;
    const IrExpr *first = linear_from(state, load->operands[0], &slope), *picked[MOST_LANES] = {0};
    if (!first || !ir_is_all_lanes(mask) || !ir_fits_lanes(load->type) || bytes < 4 || !slope ||
        slope % bytes || slope > LONGEST_STRIDE * bytes || slope < -LONGEST_STRIDE * bytes)
        return NULL;
    int64_t stride = slope / bytes, last = (lanes - 1) * stride, end = MAX(last, 0) + 1;
    const IrExpr *result = NULL;
    state->has_shuffles = true;
    for (int64_t start = MIN(last, 0); start < end; start += lanes) {
        int64_t from = MIN(start, end - lanes);
        const IrExpr *address = ir_offset(scope, ir_cast(scope, IR_POINTER, first), from * bytes);
        const IrExpr *whole = ir_hold(builder, ir_load_lanes(scope, load->type, address, mask));
        for (int lane = 0; lane < lanes; lane++) {
            int64_t place = lane * stride - from;
            bool is_here = place >= 0 && place < lanes;
            if (is_here || !picked[lane])
                picked[lane] =
                    ir_lane(scope, whole, ir_integer(scope, IR_I32, is_here ? place : 0));
        }
        if (start == MIN(last, 0) && start + lanes < end)
            continue;
        result = ir_use(scope, ir_new_vector(scope, NULL, load->type, state->lanes));
        IrStmt *pack = ir_add(builder, IR_PACK, result->variable, NULL, NULL, NULL);
        for (int lane = 0; lane < lanes; lane++) {
            vector_push(scope->arena, &pack->operands, picked[lane]);
            picked[lane] = ir_lane(scope, result, ir_integer(scope, IR_I32, lane));
        }
    }
    return result;
}

static bool has_vector_form(const IrExpr *expr) {
    for (int k = 0; k < expr->operand_count; k++)
        if (!ir_fits_lanes(expr->operands[k]->type))
            return false;
    return expr->op != IR_LOOKUP;
}

bool is_light(const Lockstep *state, const IrExpr *expr) {
    if (expr->op == IR_LOAD)
        return adjacent_from(state, expr->operands[0], expr->type) &&
               !may_trap_anywhere(expr->operands[0]);
    for (int k = 0; k < expr->operand_count; k++)
        if (!is_light(state, expr->operands[k]))
            return false;
    return !may_trap(expr) && has_vector_form(expr) &&
           (expr->op != IR_MATH || is_instruction(expr));
}

/* ---- Conditions ---- */

static const IrExpr *lanes_of_both(IrScope *scope, const IrExpr *mask, const IrExpr *other) {
    other = ir_cast(scope, mask->type, other);
    return ir_is_all_lanes(mask) ? other : ir_binary(scope, IR_AND, mask, other);
}

const IrExpr *lanes_without(const IrBuilder *builder, const IrExpr *mask, const IrExpr *others) {
    IrScope *scope = builder->scope;
    return held(builder, lanes_of_both(scope, mask, ir_unary(scope, IR_COMPLEMENT, others)));
}

typedef const IrExpr *LaneFunction(Lockstep *, const IrBuilder *, const IrExpr *, const IrExpr *);

/* `function` of the expression, for a mask that may be empty. */
static const IrExpr *if_any(Lockstep *state, const IrBuilder *builder, LaneFunction *function,
                            const IrExpr *expr, const IrExpr *mask) {
    if (is_light(state, expr))
        return function(state, builder, expr, mask);
    IrType type = function == lanes_where ? state->mask_type : expr->type;
    const IrExpr *result = ir_hold(builder, spread(state, type, 0));
    IrBuilder inside = when_any(builder, mask);
    ir_assign(&inside, result->variable, function(state, &inside, expr, mask));
    return result;
}

const IrExpr *lanes_where(Lockstep *state, const IrBuilder *builder, const IrExpr *condition,
                          const IrExpr *mask) {
    IrScope *scope = state->scope;
    const IrExpr *a = condition->operands[0], *b = condition->operands[1], *holds;
    IrOp op = condition->op;
    if (!varies(state, condition)) {
        const IrExpr *truth = ir_cast(scope, mask->type, ir_truth(scope, condition));
        holds = ir_spread(scope, ir_unary(scope, IR_NEGATE, truth), state->lanes);
    } else if (op == IR_LOGICAL_AND) {
        return if_any(state, builder, lanes_where, b, lanes_where(state, builder, a, mask));
    } else if (op == IR_LOGICAL_OR) {
        const IrExpr *first = lanes_where(state, builder, a, mask);
        const IrExpr *rest = lanes_without(builder, mask, first);
        return held(builder,
                    ir_binary(scope, IR_OR, first, if_any(state, builder, lanes_where, b, rest)));
    } else if (op == IR_EQUAL && ir_is_truth(a) && ir_is_constant(b, 0)) {
        return lanes_without(builder, mask, lanes_where(state, builder, a, mask));
    } else if (ir_is_comparison(op) && has_vector_form(condition)) {
        a = vector_value(state, builder, a, mask);
        holds = ir_binary(scope, op, a, vector_value(state, builder, b, mask));
    } else {
        holds = ir_binary(scope, IR_NOT_EQUAL, vector_value(state, builder, condition, mask),
                          spread(state, condition->type, 0));
    }
    return held(builder, lanes_of_both(scope, mask, holds));
}

static const IrExpr *vector_choice(Lockstep *state, const IrBuilder *builder, const IrExpr *choice,
                                   const IrExpr *mask) {
    IrScope *scope = state->scope;
    const IrExpr *const *operands = choice->operands;
    if (varies(state, operands[0])) {
        const IrExpr *chosen = lanes_where(state, builder, operands[0], mask);
        const IrExpr *first = if_any(state, builder, vector_value, operands[1], chosen);
        return ir_blend(scope, chosen, first,
                        if_any(state, builder, vector_value, operands[2],
                               lanes_without(builder, mask, chosen)));
    }
    const IrVar *result = ir_new_vector(scope, NULL, choice->type, state->lanes);
    IrStmt *branch = ir_if(builder, operands[0]);
    for (int k = 1; k <= 2; k++) {
        IrBuilder arm = ir_into(builder, k == 1 ? &branch->body : &branch->otherwise);
        ir_assign(&arm, result, vector_value(state, &arm, operands[k], mask));
    }
    return ir_use(scope, result);
}

/* ---- Operators; their operands are vectors already ---- */

static const IrExpr *call_in_lane(IrScope *scope, const IrExpr *call, const IrExpr **vectors,
                                  const IrExpr *number) {
    const IrExpr *operands[IR_MAX_OPERANDS] = {0};
    for (int k = 0; k < call->operand_count; k++)
        operands[k] = vectors[k]->lanes ? ir_lane(scope, vectors[k], number) : vectors[k];
    return ir_with_operands(scope, call, operands);
}

/* A call that is not an instruction is made only for the lanes that want it. */
static const IrExpr *vector_call(Lockstep *state, const IrBuilder *builder, const IrExpr *call,
                                 const IrExpr **operands, const IrExpr *mask) {
    IrScope *scope = state->scope;
    bool is_cheap = call->op == IR_FMA || is_instruction(call);
    /* libmvec takes a slow path if any lane is out of the ordinary. */
    for (int k = 0; !is_cheap && call->flags & IR_FAST && k < call->operand_count; k++)
        if (operands[k]->lanes)
            operands[k] = ir_blend(scope, mask, operands[k], spread(state, operands[k]->type, 1));
    if (is_cheap || call->flags & IR_FAST)
        return ir_hold(builder, ir_with_operands(scope, call, operands));
    for (int k = 0; k < call->operand_count; k++)
        operands[k] = held(builder, operands[k]);
    const IrExpr *result = ir_hold(builder, spread(state, call->type, 0)), *number;
    if (ir_is_all_lanes(mask)) {
        IrStmt *pack = ir_add(builder, IR_PACK, result->variable, NULL, NULL, NULL);
        for (int lane = 0; lane < state->lanes; lane++)
            vector_push(scope->arena, &pack->operands,
                        call_in_lane(scope, call, operands, ir_integer(scope, IR_I32, lane)));
        return result;
    }
    IrBuilder each = for_each_lane(builder, mask, &number);
    ir_add(&each, IR_SET_LANE, result->variable, number,
           call_in_lane(scope, call, operands, number), NULL);
    return result;
}

static const IrExpr *times_reciprocal_root(Lockstep *state, const IrBuilder *builder,
                                           const IrExpr *quotient, const IrExpr *mask) {
    static const IrLibraryFunction reciprocal_root = {"__heddle_reciprocal_root",
                                                      IR_F32,
                                                      {IR_F32},
                                                      .is_pure = true,
                                                      .role = LIBRARY_RECIPROCAL_ROOT};
    const IrExpr *square = vector_value(state, builder, quotient->operands[1]->operands[0], mask);
    const IrExpr *root = ir_hold(builder, ir_math(state->scope, &reciprocal_root, &square));
    return ir_binary(state->scope, IR_MULTIPLY,
                     vector_value(state, builder, quotient->operands[0], mask), root);
}

/* GCC converts lane by lane, unless each step at most doubles or halves the size. */
static const IrExpr *vector_cast(IrScope *scope, IrType to, const IrExpr *value) {
    int from = ir_type_bytes(value->type), bytes = ir_type_bytes(to);
    IrType through = (from == 1 && bytes > 2) || (from == 4 && bytes == 1) ? IR_I16 : IR_I32;
    bool is_far = (from < 4) != (bytes < 4) && !(from == 2 && to == IR_I32) &&
                  !(value->type == IR_I32 && bytes == 2);
    if (!is_far)
        return ir_cast(scope, to, value);
    return vector_cast(scope, to,
                       ir_cast(scope, ir_is_real(value->type) ? IR_I32 : through, value));
}

static bool keeps_low_bits(IrOp op) {
    return (op >= IR_ADD && op <= IR_MULTIPLY) || (op >= IR_AND && op <= IR_XOR);
}

static const IrExpr *vector_operator(Lockstep *state, const IrBuilder *builder, const IrExpr *expr,
                                     const IrExpr **operands, const IrExpr *mask) {
    IrScope *scope = state->scope;
    IrOp op = expr->op;
    const IrExpr *a = operands[0], *b = operands[1];
    if (op == IR_CAST && a)
        return vector_cast(scope, expr->type, a);
    if (op == IR_FMA && (!state->cpu->fuses || expr->flags & IR_FAST))
        return ir_binary(scope, IR_ADD, ir_binary(scope, IR_MULTIPLY, a, b), operands[2]);
    if (op == IR_FMA || op == IR_MATH)
        return vector_call(state, builder, expr, operands, mask);
    if (!a || !b)
        return ir_with_operands(scope, expr, operands);
    if (op == IR_MIN || op == IR_MAX) {
        a = held(builder, a);
        b = held(builder, b);
        return ir_blend(scope, ir_binary(scope, op == IR_MIN ? IR_LESS : IR_GREATER, b, a), b, a);
    }
    if (may_trap(expr))
        operands[1] = b = ir_blend(scope, mask, b, spread(state, b->type, 1));
    if (ir_type_bytes(expr->type) < 4 && !keeps_low_bits(op))
        return vector_cast(
            scope, expr->type,
            ir_binary(scope, op, vector_cast(scope, IR_I32, a), vector_cast(scope, IR_I32, b)));
    return ir_with_operands(scope, expr, operands);
}

/* The low bits of a sum, a product or a bitwise operation need only those of its operands. */
static const IrExpr *computed_narrow(IrScope *scope, IrType type, const IrExpr *expr) {
    IrOp op = expr->op;
    if (op == IR_CAST && ir_is_integer(expr->operands[0]->type) &&
        ir_type_bytes(expr->type) >= ir_type_bytes(type))
        return computed_narrow(scope, type, expr->operands[0]);
    if (!keeps_low_bits(op))
        return ir_cast(scope, type, expr);
    return ir_binary(scope, op, computed_narrow(scope, type, expr->operands[0]),
                     computed_narrow(scope, type, expr->operands[1]));
}

const IrExpr *vector_value(Lockstep *state, const IrBuilder *builder, const IrExpr *expr,
                           const IrExpr *mask) {
    IrScope *scope = state->scope;
    int64_t slope;
    const IrExpr *first;
    if (!varies(state, expr))
        return ir_spread(scope, expr, state->lanes);
    if ((first = linear_from(state, expr, &slope))) {
        IrType type = expr->type == IR_POINTER ? IR_I64 : expr->type;
        const IrExpr *steps = ir_binary(scope, IR_MULTIPLY, ir_ramp(scope, type, state->lanes),
                                        spread(state, type, slope));
        return ir_binary(scope, type == expr->type ? IR_ADD : IR_OFFSET,
                         ir_spread(scope, ir_cast(scope, expr->type, first), state->lanes), steps);
    }
    if (expr->op == IR_CAST && ir_type_bytes(expr->type) < 4 &&
        keeps_low_bits(expr->operands[0]->op) && ir_is_integer(expr->operands[0]->type))
        return vector_value(state, builder, computed_narrow(scope, expr->type, expr->operands[0]),
                            mask);
    if (expr->op == IR_VARIABLE)
        return ir_use(scope, vector_of(state, expr->variable));
    if (expr->op == IR_LOAD && (first = adjacent_from(state, expr->operands[0], expr->type)))
        return ir_load_lanes(scope, expr->type, first, mask);
    if (expr->op == IR_LOAD && (first = shuffled(state, builder, expr, mask)))
        return first;
    if (expr->op == IR_LOAD || !has_vector_form(expr))
        return gathered(state, builder, expr, mask);
    if (ir_is_truth(expr))
        return ir_unary(scope, IR_NEGATE,
                        ir_cast(scope, IR_I32, lanes_where(state, builder, expr, mask)));
    if (expr->op == IR_SELECT)
        return vector_choice(state, builder, expr, mask);
    if (ir_divides_by_fast_root(expr) && expr->type == IR_F32)
        return times_reciprocal_root(state, builder, expr, mask);
    const IrExpr *operands[IR_MAX_OPERANDS] = {0};
    for (int k = 0; k < expr->operand_count; k++) {
        const IrExpr *operand = expr->operands[k];
        operands[k] = expr->op == IR_MATH && !varies(state, operand)
                          ? ir_hold(builder, operand)
                          : vector_value(state, builder, operand, mask);
    }
    return vector_operator(state, builder, expr, operands, mask);
}
