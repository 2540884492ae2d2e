/* Cuts a region's body into the bodies of its kernels, around each outermost parallel loop. That
 * gives each loop a grid of its own, and puts a barrier between them.
 *
 *     h = 1 / n; for independent: A; for independent: B   ->   { h = 1 / n; A } { h = 1 / n; B }
 *
 * A cut is legal when:
 *   1. no jump crosses it, and
 *   2. no private value or memory crosses it, but for values that the next kernel can compute again
 *      from the parameters. */
#include "prepare/launch_program.h"

#include "analysis/effects.h"
#include "analysis/liveness.h"
#include "analysis/nest.h"
#include "ir/walk.h"

typedef struct {
    IrScope *scope;
    const IrBlock *body;
    VarSet *live_after; /* by statement */
    int next;           /* the statement that the sweep, going backward, is to meet */
} Boundaries;

static void note_liveness(IrStmt *statement, VarSet live_after, void *context) {
    Boundaries *boundaries = context;
    if (boundaries->next >= 0 && boundaries->body->items[boundaries->next] == statement)
        boundaries->live_after[boundaries->next--] = set_copy(boundaries->scope, live_after);
}

static bool is_repeatable(const IrStmt *statement, VarSet unrepeatable, VarSet in_memory) {
    if (!statement->variable || set_has(in_memory, statement->variable))
        return false;
    if (statement->kind != IR_DECLARE && statement->kind != IR_ASSIGN)
        return false;
    vector_each(operand, &statement->operands) {
        if ((*operand)->has_load || expr_reads_any(*operand, unrepeatable) ||
            expr_reads_any(*operand, in_memory))
            return false;
    }
    return true;
}

static void remove_all(VarSet set, VarSet removed) {
    for (int k = 0; k < set.word_count && k < removed.word_count; k++)
        set.words[k] &= ~removed.words[k];
}

/* A reduction may be cut only if loops alone touch it: other code could see a gang's total. */
static VarSet reduced_by_loops_alone(IrScope *scope, const IrBlock *body, VarSet reduced) {
    VarSet free_to_cut = set_copy(scope, reduced);
    for (int k = 0; k < body->count; k++) {
        IrBlock one = ir_slice(body, k, 1);
        if (ir_is_parallel_loop(body->items[k]))
            continue;
        remove_all(free_to_cut, variables_read(scope, &one));
        remove_all(free_to_cut, variables_assigned(scope, &one));
    }
    return free_to_cut;
}

/* Adds the slots that `one` uses, and the scalars that it assigns. */
static void note_unrepeatable(IrScope *scope, const IrBlock *one, VarSet unrepeatable) {
    set_merge(unrepeatable, variables_assigned(scope, one));
    ir_each_expr(expr, scope->arena, one) {
        if ((*expr)->op == IR_VARIABLE && (*expr)->variable->storage != IR_SCALAR)
            set_add(unrepeatable, (*expr)->variable);
    }
}

static bool holds_slot_address(const IrStmt *statement, VarSet slots) {
    return statement->kind == IR_ASSIGN && expr_reads_any(statement->operands.items[0], slots);
}

static bool sets_constant(const IrStmt *statement, VarSet scalars) {
    return statement->kind == IR_ASSIGN && set_has(scalars, statement->variable) &&
           statement->operands.items[0]->op == IR_CONSTANT;
}

/* Whether only such settings and declarations lie between `at` and a parallel loop that way. */
static bool borders_on_loop(const IrBlock *body, int at, int step, VarSet scalars) {
    for (; at >= 0 && at < body->count; at += step) {
        IrBlock one = ir_slice(body, at, 1);
        if (one.items[0]->kind != IR_DECLARE && !sets_constant(one.items[0], scalars))
            return nest_levels(&one) > 0;
    }
    return false;
}

IrBlock with_settings_first(IrScope *scope, const IrBlock *body, VarSet scalars) {
    const bool *jumped = boundaries_crossed(scope, body);
    IrBlock settings = {0}, rest = {0};
    for (int k = 0; k < body->count; k++) {
        IrStmt *statement = body->items[k];
        bool moves = sets_constant(statement, scalars) && !jumped[k] &&
                     borders_on_loop(body, k, -1, scalars) &&
                     borders_on_loop(body, k, 1, scalars) &&
                     !set_has(variables_read(scope, &rest), statement->variable) &&
                     !ir_assigns(&rest, statement->variable) && !ir_contains(&rest, IR_CALL);
        vector_push(scope->arena, moves ? &settings : &rest, statement);
    }
    ir_append_all(scope->arena, &settings, &rest);
    return settings;
}

IrBlocks cut_region(IrScope *scope, const IrBlock *body, VarSet in_memory, VarSet reduced) {
    Arena *arena = scope->arena;
    VarSet outlives = set_copy(scope, in_memory), crosses_freely = set_copy(scope, in_memory);
    set_merge(outlives, reduced);
    set_merge(crosses_freely, reduced_by_loops_alone(scope, body, reduced));
    Boundaries boundaries = {scope, body, arena_array(arena, VarSet, body->count), body->count - 1};
    live_before(scope, body, outlives, note_liveness, &boundaries);
    const bool *jumped = boundaries_crossed(scope, body);

    IrBlocks pieces = {0};
    IrBlock repeated = {0}, piece = {0};
    VarSet unrepeatable = set_new(scope), slots = set_new(scope);
    bool piece_works = false, wants_cut = false;
    for (int k = 0; k < body->count; k++) {
        IrStmt *statement = body->items[k];
        IrBlock one = ir_slice(body, k, 1);
        bool is_parallel = nest_levels(&one) > 0;
        if (piece_works && (wants_cut || is_parallel) && !jumped[k] &&
            !sets_meet(boundaries.live_after[k - 1], unrepeatable)) {
            vector_push(arena, &pieces, piece);
            piece = ir_slice(&repeated, 0, repeated.count);
            piece_works = wants_cut = false;
        }
        vector_push(arena, &piece, statement);
        if (statement->kind == IR_DECLARE && statement->variable->storage != IR_SCALAR)
            set_add(slots, statement->variable);
        if (!jumped[k] && is_repeatable(statement, unrepeatable, outlives) &&
            !holds_slot_address(statement, slots)) {
            vector_push(arena, &repeated, statement);
            set_remove(unrepeatable, statement->variable);
            continue;
        }
        note_unrepeatable(scope, &one, unrepeatable);
        remove_all(unrepeatable, crosses_freely);
        piece_works |=
            has_effects(&one, false) || sets_meet(variables_assigned(scope, &one), outlives);
        wants_cut |= is_parallel;
    }
    if (piece_works)
        vector_push(arena, &pieces, piece);
    return pieces;
}
