#include "depend/likely.h"

#include "ir/evaluate.h"

enum { MOST_SAMPLED = 4 };
static const int64_t samples[] = {40, 1, 2000, 4, 100000, 0};

typedef struct {
    const Survey *survey;
    IrVars sampled;
    IrValue *values;
    bool is_opaque;
} Sampling;

static void collect(Sampling *state, const IrExpr *expr) {
    for (int k = 0; k < expr->operand_count; k++)
        collect(state, expr->operands[k]);
    state->is_opaque |= expr->op == IR_LOAD || expr->op == IR_MATH ||
                        (expr->op == IR_VARIABLE && !ir_is_integer(expr->type));
    if (expr->op != IR_VARIABLE)
        return;
    vector_each(level, &state->survey->levels) {
        if ((*level)->loop->variable == expr->variable)
            return;
    }
    vector_each(known, &state->sampled) {
        if (*known == expr->variable)
            return;
    }
    vector_push(state->survey->arena, &state->sampled, expr->variable);
}

/* Leaves each index at its second value. */
static bool repeats(const Sampling *state, const Level *level, const IrBindings *bindings) {
    if (!level)
        return true;
    const IrStmt *loop = level->loop;
    int64_t trips;
    IrValue first, step;
    if (!repeats(state, level->outer, bindings) || !ir_evaluate_trips(loop, bindings, &trips) ||
        trips < 3 || !ir_evaluate(loop->operands.items[IR_FOR_FIRST], bindings, &first) ||
        !ir_evaluate(loop->operands.items[IR_FOR_STEP], bindings, &step))
        return false;
    state->values[loop->variable->id].integer =
        first.integer + (loop->loop.downward ? -step.integer : step.integer);
    return true;
}

bool may_well_hold(const Survey *survey, const IrExpr *condition, const Level *level) {
    Sampling state = {.survey = survey};
    collect(&state, condition);
    for (const Level *at = level; at; at = at->outer)
        vector_each(bound, &at->loop->operands)
            collect(&state, *bound);
    if (state.is_opaque || state.sampled.count > MOST_SAMPLED)
        return true;
    Arena *arena = arena_create();
    state.values = arena_array(arena, IrValue, survey->scope->variable_count);
    IrBindings bindings = {state.values, NULL, survey->scope->variable_count};
    int combinations = 1;
    for (int k = 0; k < state.sampled.count; k++)
        combinations *= COUNT_OF(samples);
    bool was_tried = false;
    IrValue holds = {0};
    for (int combination = 0; combination < combinations && !holds.integer; combination++) {
        int digits = combination;
        vector_each(variable, &state.sampled) {
            state.values[(*variable)->id].integer =
                ir_wrap((*variable)->type, samples[digits % COUNT_OF(samples)]);
            digits /= COUNT_OF(samples);
        }
        if (repeats(&state, level, &bindings))
            was_tried |= ir_evaluate(condition, &bindings, &holds);
    }
    arena_destroy(arena);
    return holds.integer || !was_tried;
}
