/* The second part starts with a replay of the first, without its effects. Whatever the replay
 * cannot know becomes a variable with no value; the cut is legal if all of those turn out to be
 * dead. */
#include "pass/fission.h"

#include "analysis/effects.h"
#include "analysis/liveness.h"
#include "analysis/pointers.h"
#include "analysis/reductions.h"
#include "ir/walk.h"
#include "pass/iteration.h"
#include "pass/prepare.h"
#include "pass/simplify.h"

typedef struct {
    IrScope *scope;
    Pointers whole; /* for bases */
    VarSet written; /* by the first part */
    bool writes_unknown, writes_any;
    IrVars lost;
} Replay;

static bool is_result(const IrKernel *kernel, const IrVar *variable) {
    vector_each(result, &kernel->results)
        if (result->reduction.variable->id == variable->id)
            return true;
    return false;
}

const char *nest_obstacle(const IrKernel *kernel, const Nest *nest) {
    if (nest->depth == 0 || nest->loops[0]->loop.keeps_gang_state)
        return "the work is not one nest of loops that any gang may run";
    if (kernel->array_results.count)
        return "an array is reduced";
    for (int k = 0; k < nest->depth; k++)
        vector_each(reduction, &nest->loops[k]->loop.reductions) {
            if (reduction->bytes || !is_result(kernel, reduction->variable) ||
                !reduction_of(&nest->loops[0]->loop.reductions, reduction->variable))
                return "a private variable is reduced";
        }
    return NULL;
}

static const IrExpr *lose(Replay *replay, IrType type, const char *name) {
    vector_push(replay->scope->arena, &replay->lost, ir_new_scalar(replay->scope, name, type));
    return ir_use(replay->scope, replay->lost.items[replay->lost.count - 1]);
}

static bool is_overwritten(const Replay *replay, const IrExpr *address) {
    const IrVar *base = pointers_base(&replay->whole, address);
    return replay->writes_unknown || (base ? set_has(replay->written, base) : replay->writes_any);
}

static const IrExpr *lose_changed_load(const IrExpr *expr, void *context) {
    Replay *replay = context;
    if (expr->op != IR_LOAD ||
        !(expr->flags & IR_VOLATILE || is_overwritten(replay, expr->operands[0])))
        return expr;
    const IrVar *base = pointers_base(&replay->whole, expr->operands[0]);
    return lose(replay, expr->type, base ? base->name : NULL);
}

static void note_writes(Replay *replay, const IrBlock *block) {
    IrBlock all = ir_all_statements(replay->scope->arena, block);
    replay->written = set_new(replay->scope);
    replay->writes_any = replay->writes_unknown = false;
    vector_each(statement, &all) {
        bool writes = writes_first_operand(*statement);
        const IrVar *base =
            writes ? pointers_base(&replay->whole, (*statement)->operands.items[0]) : NULL;
        if (base)
            set_add(replay->written, base);
        replay->writes_any |= writes;
        replay->writes_unknown |= (writes && !base) || (*statement)->kind == IR_CALL;
    }
}

/* Whether statement `at` stores a variable where the second part will still find it. */
static bool leaves_variable(const Replay *replay, const IrBlock *first, int at) {
    const IrStmt *store = first->items[at];
    if (store->kind != IR_STORE || store->flags || store->operands.items[1]->op != IR_VARIABLE ||
        !set_has(replay->whole.assigned, store->operands.items[1]->variable) ||
        store->operands.items[1]->variable->storage != IR_SCALAR)
        return false;
    const IrVar *base = pointers_base(&replay->whole, store->operands.items[0]);
    Replay later = *replay;
    IrBlock rest = ir_slice(first, at + 1, first->count - at - 1);
    note_writes(&later, &rest);
    return base && base->storage == IR_SCALAR && !ir_contains(&rest, IR_GOTO) &&
           !is_overwritten(&later, store->operands.items[0]);
}

static void strip_effects(Replay *replay, IrBlock *block, bool is_outermost) {
    IrScope *scope = replay->scope;
    IrBlock old = *block;
    *block = (IrBlock){0};
    for (int k = 0; k < old.count; k++) {
        IrStmt *statement = old.items[k];
        IrBuilder builder = {scope, block, statement->at};
        const IrExpr *const *operands = statement->operands.items;
        if (is_outermost && leaves_variable(replay, &old, k)) {
            ir_assign(&builder, operands[1]->variable,
                      ir_load(scope, operands[1]->type,
                              ir_map(scope, operands[0], lose_changed_load, replay)));
        } else if (writes_first_operand(statement) || statement->kind == IR_CALL) {
            const IrVar *result = statement->variable;
            if (result)
                ir_assign(&builder, result, lose(replay, result->type, result->name));
        } else {
            vector_each(operand, &statement->operands)
                *operand = ir_map(scope, *operand, lose_changed_load, replay);
            strip_effects(replay, &statement->body, false);
            strip_effects(replay, &statement->otherwise, false);
            ir_append(&builder, statement);
        }
    }
}

static bool has_loads(Arena *arena, const IrBlock *block) {
    IrExprs exprs = ir_all_exprs(arena, block);
    vector_each(expr, &exprs)
        if ((*expr)->op == IR_LOAD)
            return true;
    return false;
}

/* NULL, or what `replayed` and `second` would miss. */
static const char *find_loss(const Replay *replay, const IrBlock *replayed, const IrBlock *second) {
    Arena *arena = replay->scope->arena;
    VarSet read = variables_read(replay->scope, replayed);
    set_merge(read, variables_read(replay->scope, second));
    const IrVar *missed = NULL;
    vector_each(variable, &replay->lost)
        missed = set_has(read, *variable) ? *variable : missed;
    for (int side = 0; side < 2; side++) {
        IrExprs exprs = ir_all_exprs(arena, side ? second : replayed);
        vector_each(expr, &exprs) {
            if ((*expr)->op != IR_VARIABLE || (*expr)->type != IR_POINTER)
                continue;
            const IrVar *base = pointers_base(&replay->whole, *expr);
            if (base && base->storage != IR_SCALAR &&
                (replay->writes_unknown || set_has(replay->written, base)))
                missed = base;
        }
    }
    return missed ? arena_format(arena,
                                 "the second part needs a value from '%s' that it can neither "
                                 "compute again nor load",
                                 missed->name ? missed->name : "memory")
                  : NULL;
}

/* Drops the reductions that a part does not add to, and what is dead. */
static void finish_part(IrKernel *part) {
    Nest nest = nest_of_kernel(part, true);
    VarSet assigned = variables_assigned(&part->scope, nest.body);
    IrKernel old = *part;
    part->results.count = part->results.capacity = 0;
    vector_each(result, &old.results)
        if (set_has(assigned, result->reduction.variable))
            vector_push(part->scope.arena, &part->results, *result);
    for (int k = 0; k < nest.depth; k++) {
        IrReductions all = nest.loops[k]->loop.reductions, *kept = &nest.loops[k]->loop.reductions;
        *kept = (IrReductions){0};
        vector_each(reduction, &all)
            if (set_has(assigned, reduction->variable))
                vector_push(part->scope.arena, kept, *reduction);
    }
    simplify_kernel(part);
}

static IrBlock declared_slots(Arena *arena, const IrBlock *block) {
    IrBlock slots = {0};
    vector_each(statement, block)
        if ((*statement)->kind == IR_DECLARE && (*statement)->variable->storage != IR_SCALAR)
            vector_push(arena, &slots, *statement);
    return slots;
}

static const char *make_second(IrKernel *kernel, int at, bool *needs_distinct) {
    IrScope *scope = &kernel->scope;
    Nest nest = nest_of_kernel(kernel, true);
    IrBlock first = ir_slice(nest.body, 0, at),
            second = ir_slice(nest.body, at, nest.body->count - at);
    Replay replay = {scope, .whole = pointers_trace(scope, &kernel->body)};
    note_writes(&replay, &first);
    if (nest.body->items[at]->at.line)
        kernel->at = nest.body->items[at]->at;

    /* What comes before the body runs again too. */
    *nest.body = (IrBlock){0};
    ir_map_block(scope, &kernel->body, lose_changed_load, &replay);
    if (replay.lost.count)
        return "the first part writes what the loop's bounds, or the code before it, read";
    strip_effects(&replay, &first, true);
    VarSet live = set_new(scope);
    vector_each(result, &kernel->results)
        set_add(live, result->reduction.variable);
    live = live_before(scope, &second, live, NULL, NULL);
    vector_each(result, &kernel->results)
        set_remove(live, result->reduction.variable);
    IrBlock slots = declared_slots(scope->arena, &first);
    simplify(scope, &first, live);
    VarSet declared = variables_assigned(scope, &first), used = variables_read(scope, &second);
    vector_each(slot, &slots) {
        if (set_has(declared, (*slot)->variable) || !set_has(used, (*slot)->variable))
            continue;
        if ((*slot)->operands.count)
            return "a variable-length array is declared before it, and used after it";
        vector_push(scope->arena, &first, *slot);
    }
    *nest.body = first;
    *needs_distinct = has_loads(scope->arena, &kernel->body);
    const char *loss = find_loss(&replay, &first, &second);
    ir_append_all(scope->arena, nest.body, &second);
    return loss;
}

const char *cut_kernel(Arena *arena, const IrKernel *kernel, int at, Fission *fission) {
    Nest nest = nest_of_kernel(kernel, true);
    const char *obstacle = nest_obstacle(kernel, &nest);
    if (obstacle)
        return obstacle;
    IrKernel *parts = fission->parts;
    parts[0] = kernel_copy(arena, kernel);
    parts[1] = kernel_copy(arena, kernel);
    if (at <= 0 || at >= nest.body->count)
        return "it does not stand between two statements of the outermost parallel loop's body";
    if (boundaries_crossed(&parts[0].scope, nest.body)[at])
        return "a jump crosses it";
    obstacle = make_second(&parts[1], at, &fission->needs_distinct);
    if (obstacle)
        return obstacle;
    nest_of_kernel(&parts[0], true).body->count = at;
    for (int k = 0; k < 2; k++) {
        if (!nest_of_kernel(&parts[k], true).depth)
            return "a part would be no nest";
        finish_part(&parts[k]);
        if (!parts[k].results.count && !has_effects(&parts[k].body, false))
            return "one part would have no effect";
    }
    return NULL;
}
