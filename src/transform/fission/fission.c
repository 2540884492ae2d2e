/* The second part starts with a replay of the first, without its effects. Whatever the replay
 * cannot know becomes a variable with no value. A value that would depend on one of those, or cost
 * much to replay, is carried instead. */
#include "transform/fission/fission.h"

#include "analysis/aliasing.h"
#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "analysis/liveness.h"
#include "analysis/reductions.h"
#include "transform/fission/fission_carry.h"
#include "transform/scalar/simplify.h"

#include <string.h>

typedef struct {
    IrScope *scope;
    Pointers whole; /* for bases */
    AccessList first_part;
    bool may_overlap;
    IrVars lost;
} Recomputation;

/* The second part in the making. Its nest's body is empty meanwhile. */
typedef struct {
    IrKernel *kernel;
    IrBlock *body; /* of its nest */
    Recomputation replay;
    IrBlock first, second; /* the statements before the cut, without their effects; and after it */
    VarSet results;
    VarSet recomputed;
    IrVars carried;
} Cut;

int weight_of(Arena *arena, const IrBlock *block) {
    int weight = 0;
    ir_each_statement(item, arena, block) {
        const IrStmt *statement = *item;
        if (statement->kind == IR_FOR || statement->kind == IR_REPEAT)
            weight += HEAVY_WEIGHT;
        vector_each(operand, &statement->operands)
            weight += (*operand)->size < HEAVY_WEIGHT ? (*operand)->size : HEAVY_WEIGHT;
    }
    return weight;
}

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

static const IrExpr *lose(Recomputation *replay, IrType type, const char *name) {
    vector_push(replay->scope->arena, &replay->lost, ir_new_scalar(replay->scope, name, type));
    return ir_use(replay->scope, replay->lost.items[replay->lost.count - 1]);
}

static const IrExpr *lose_changed_load(const IrExpr *expr, void *context) {
    Recomputation *replay = context;
    if (expr->op != IR_LOAD)
        return expr;
    const IrVar *base = pointers_base(&replay->whole, expr->operands[0]);
    bool changes = expr->flags & IR_VOLATILE ||
                   may_overwrite(&replay->first_part, 0, base, !replay->may_overlap);
    return changes ? lose(replay, expr->type, base ? base->name : NULL) : expr;
}

/* Whether statement `at` stores a variable where the second part will still find it. */
static bool leaves_variable(const Recomputation *replay, const IrBlock *first, int at) {
    const IrStmt *store = first->items[at];
    if (store->kind != IR_STORE || store->flags || store->operands.items[1]->op != IR_VARIABLE ||
        !set_has(replay->whole.assigned, store->operands.items[1]->variable) ||
        store->operands.items[1]->variable->storage != IR_SCALAR)
        return false;
    const Access *all = replay->first_part.accesses.items, *own = all;
    while (own->statement != store || !own->writes)
        own++;
    IrBlock rest = ir_slice(first, at + 1, first->count - at - 1);
    return own->origin && !is_private_access(own) && !ir_contains(&rest, IR_GOTO) &&
           !may_overwrite(&replay->first_part, (int)(own - all) + 1, own->origin, true);
}

static void strip_effects(Recomputation *replay, IrBlock *block, bool is_outermost) {
    IrScope *scope = replay->scope;
    IrBlock old = *block;
    *block = (IrBlock){0};
    for (int k = 0; k < old.count; k++) {
        IrStmt *statement = old.items[k];
        IrBuilder builder = {scope, block, statement->at};
        const IrExpr *const *operands = statement->operands.items;
        if (is_outermost && !replay->may_overlap && leaves_variable(replay, &old, k)) {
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

static bool declares_slot(const IrStmt *statement) {
    return statement->kind == IR_DECLARE && statement->variable->storage != IR_SCALAR;
}

/* What of the replay `wanted` needs, without the declarations of slots. Statements that jumps tie
 * together stay or go as one. */
static IrBlock slice_for(const Cut *cut, VarSet wanted) {
    IrScope *scope = &cut->kernel->scope;
    const IrBlock *first = &cut->first;
    const bool *crossed = boundaries_crossed(scope, first);
    bool *is_kept = arena_array(scope->arena, bool, first->count);
    VarSet live = wanted;
    for (int end = first->count, start; end > 0; end = start) {
        for (start = end - 1; crossed[start];)
            start--;
        IrBlock group = ir_slice(first, start, end - start);
        if (!sets_meet(variables_assigned(scope, &group), live))
            continue;
        live = live_before(scope, &group, live, NULL, NULL);
        for (int k = start; k < end; k++)
            is_kept[k] = !declares_slot(first->items[k]);
    }
    IrBlock kept = {0};
    for (int k = 0; k < first->count; k++)
        if (is_kept[k])
            vector_push(scope->arena, &kept, first->items[k]);
    IrBlock slice = ir_clone(scope, &kept);
    simplify(scope, &slice, wanted);
    return slice;
}

static bool can_replay(const Cut *cut, const IrBlock *slice) {
    VarSet read = variables_read(&cut->kernel->scope, slice);
    vector_each(variable, &cut->replay.lost)
        if (set_has(read, *variable))
            return false;
    return !sets_meet(read, cut->results);
}

/* The second part's one statement, if that only tests a variable, and has no other arm; or NULL.
 * Other values cross the cut only for the iterations that pass it. */
static IrStmt *gate_of(const Cut *cut) {
    IrStmt *only = cut->second.count == 1 ? cut->second.items[0] : NULL;
    return only && only->kind == IR_IF && !only->otherwise.count &&
                   only->operands.items[0]->op == IR_VARIABLE
               ? only
               : NULL;
}

static bool is_gate(const Cut *cut, const IrVar *variable) {
    return gate_of(cut) && ir_reads(gate_of(cut), variable);
}

/* Sorts the scalars that the first part sets and the second uses. Those that weigh `dear` or more
 * are carried. */
static void sort_scalars(Cut *cut, int dear) {
    IrScope *scope = &cut->kernel->scope;
    VarSet live = live_before(scope, &cut->second, cut->results, NULL, NULL);
    IrVars assigned = list_assigned(scope, &cut->first);
    cut->recomputed = set_new(scope);
    vector_each(variable, &assigned) {
        if (!set_has(live, *variable) || set_has(cut->results, *variable) ||
            (*variable)->storage != IR_SCALAR)
            continue;
        VarSet one = set_new(scope);
        set_add(one, *variable);
        IrBlock slice = slice_for(cut, one);
        /* Gates are tested several at once, which takes straight code. */
        if (can_replay(cut, &slice) && weight_of(scope->arena, &slice) < dear &&
            !(is_gate(cut, *variable) && ir_contains(&slice, IR_IF)))
            set_add(cut->recomputed, *variable);
        else
            vector_push(scope->arena, &cut->carried, *variable);
    }
}

/* Adds the slots that the first part may write and the second uses. NULL, or why it cannot. */
static const char *sort_slots(Cut *cut) {
    IrScope *scope = &cut->kernel->scope;
    const Recomputation *replay = &cut->replay;
    VarSet mentioned = variables_read(scope, &cut->kernel->body); /* before the cut */
    VarSet listed = set_new(scope), written = set_new(scope);
    vector_each(access, &replay->first_part.accesses)
        if (access->writes && access->origin)
            set_add(written, access->origin);
    bool has_stray_pointer = false;
    ir_each_expr(expr, scope->arena, &cut->second) {
        if ((*expr)->type != IR_POINTER || (*expr)->op == IR_STRING || (*expr)->op == IR_CONSTANT)
            continue;
        const IrVar *base = pointers_base(&replay->whole, *expr);
        has_stray_pointer |= !base;
        if (!base || base->storage == IR_SCALAR || set_has(listed, base) ||
            !set_has(mentioned, base) ||
            !(set_has(written, base) || set_has(replay->whole.escaped, base)))
            continue;
        if (!base->bytes)
            return arena_format(scope->arena, "the variable-length array '%s' would cross it",
                                ir_name_of(base));
        set_add(listed, base);
        vector_push(scope->arena, &cut->carried, base);
    }
    ir_each_expr(expr, scope->arena, &cut->kernel->body)
        if (has_stray_pointer && (*expr)->op == IR_VARIABLE &&
            (*expr)->variable->storage != IR_SCALAR &&
            set_has(replay->whole.escaped, (*expr)->variable))
            return arena_format(scope->arena, "a pointer to the private '%s' may cross it",
                                ir_name_of((*expr)->variable));
    return NULL;
}

/* Whether it loads anything that the first part might have written through another parameter. */
static bool loads_arguments(const IrKernel *kernel, const IrBlock *block) {
    ir_each_expr(expr, kernel->scope.arena, block)
        if ((*expr)->op == IR_LOAD && address_root((*expr)->operands[0]) !=
                                          kernel->parameters.items[kernel->parameters.count - 1])
            return true;
    return false;
}

/* Puts the declarations of the first part's slots before `body`, if it uses them. */
static const char *declare_slots(const Cut *cut, IrBlock *body) {
    IrScope *scope = &cut->kernel->scope;
    VarSet used = variables_read(scope, body);
    IrBlock all = {0};
    vector_each(statement, &cut->first) {
        if (!declares_slot(*statement) || !set_has(used, (*statement)->variable))
            continue;
        if ((*statement)->operands.count)
            return arena_format(scope->arena, "the variable-length array '%s' would cross it",
                                ir_name_of((*statement)->variable));
        vector_push(scope->arena, &all, *statement);
    }
    ir_append_all(scope->arena, &all, body);
    *body = all;
    return NULL;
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

/* Decides what crosses the cut, and how. */
static const char *plan_cut(Cut *cut, int at, bool may_overlap) {
    IrKernel *kernel = cut->kernel;
    IrScope *scope = &kernel->scope;
    IrBlock *body = cut->body = nest_of_kernel(kernel, true).body;
    cut->replay = (Recomputation){scope, .whole = pointers_trace(scope, &kernel->body)};
    cut->first = ir_slice(body, 0, at);
    cut->second = ir_slice(body, at, body->count - at);
    cut->replay.first_part = list_accesses(scope, scope->arena, &cut->replay.whole, &cut->first);
    VarSet assigned = variables_assigned(scope, &cut->first);
    vector_each(result, &kernel->results)
        if (set_has(assigned, result->reduction.variable))
            vector_push(scope->arena, &cut->replay.first_part.accesses,
                        (Access){.origin = result->home, .writes = true});
    Location start = body->items[at]->at; /* not that of a function inlined from a header */
    if (start.line && start.file && strcmp(start.file, kernel->at.file) == 0)
        kernel->at = start;
    /* A first part without effects is there only to compute what the second needs. */
    int dear = has_effects(&cut->first, false) ? HEAVY_WEIGHT : 1;
    *body = cut->first;
    const char *obstacle = sort_slots(cut);
    if (obstacle)
        return obstacle;

    /* What comes before the body runs again too. */
    *body = (IrBlock){0};
    ir_map_block(scope, &kernel->body, lose_changed_load, &cut->replay);
    if (cut->replay.lost.count)
        return arena_format(scope->arena,
                            "the first part may write what the loop's bounds, or the code before "
                            "it, read of '%s'",
                            cut->replay.lost.items[0]->name ? cut->replay.lost.items[0]->name
                                                            : "memory");
    cut->replay.may_overlap = may_overlap;
    strip_effects(&cut->replay, &cut->first, true);
    cut->results = results_of(kernel);
    sort_scalars(cut, dear);
    if (cut->carried.count && !scratch_rows(kernel))
        return arena_format(scope->arena,
                            "'%s' would have to be carried in memory, and the number of iterations "
                            "is known only on the device",
                            ir_name_of(cut->carried.items[0]));
    return NULL;
}

static const char *make_parts(const IrKernel *whole, int at, Fission *fission) {
    IrKernel *parts = fission->parts;
    Arena *arena = parts->scope.arena;
    Cut cut = {.kernel = &parts[1]};
    const char *obstacle = plan_cut(&cut, at, fission->may_overlap);
    if (obstacle)
        return obstacle;
    IrBlock *first = nest_of_kernel(&parts[0], true).body;
    IrBlock second = slice_for(&cut, cut.recomputed);
    if (!can_replay(&cut, &second))
        return "the second part needs values that it cannot compute again together";
    fission->needs_distinct =
        loads_arguments(&parts[1], &second) || loads_arguments(&parts[1], &parts[1].body);
    fission->carried = cut.carried;
    first->count = at;
    IrKernel view = *whole;
    view.scope.arena = arena;
    IrStmt *gate = gate_of(&cut);
    IrBlock gated = {0}, before_gate = {0};
    if (gate && set_has(cut.recomputed, gate->operands.items[0]->variable)) {
        VarSet one = set_new(&parts[1].scope);
        set_add_reads(one, gate->operands.items[0]);
        before_gate = slice_for(&cut, one);
    }
    vector_each(variable, &cut.carried) {
        Carried carried = lay_out_carried(&view, &cut.replay.whole, *variable, fission->row_bytes);
        carry(&parts[0], gate && !is_gate(&cut, *variable) ? &gated : first, &carried, CARRY_OUT);
        carry(&parts[1], &second, &carried, CARRY_IN);
        if (is_gate(&cut, *variable))
            carry(&parts[1], &before_gate, &carried, CARRY_IN);
        fission->row_bytes += carried.bytes;
        fission->rows = !fission->rows || ir_expr_equal(fission->rows, carried.rows)
                            ? carried.rows
                            : ir_binary(&view.scope, IR_MAX, fission->rows, carried.rows);
    }
    if (gate) {
        ir_if(&(IrBuilder){&parts[0].scope, first, gate->at}, gate->operands.items[0])->body =
            gated;
        ir_append_all(arena, &second, &gate->body);
        gate->body = second;
        second = before_gate;
    }
    ir_append_all(arena, &second, &cut.second);
    obstacle = declare_slots(&cut, &second);
    *cut.body = second;
    return obstacle;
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
        return "it does not stand between two statements of the outermost parallel loop's body, or "
               "of a "
               "branch that ends it";
    if (boundaries_crossed(&parts[0].scope, nest.body)[at])
        return "a jump crosses it";
    obstacle = make_parts(kernel, at, fission);
    if (obstacle)
        return obstacle;
    for (int k = 0; k < 2; k++) {
        if (!nest_of_kernel(&parts[k], true).depth)
            return "a part would be no nest";
        finish_part(&parts[k]);
        if (!parts[k].results.count && !has_effects(&parts[k].body, false))
            return "one part would have no effect";
    }
    return NULL;
}
