#include "region/auto_scalars.h"

#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "analysis/reductions.h"
#include "region/region_passes.h"

LoopLiveness liveness_inside(IrKernel *kernel, IrStmt *root, const LoopLiveness *around,
                             bool is_promised) {
    VarSet live = set_copy(&kernel->scope, live_after_loop(around, root));
    vector_each(scalar, &kernel->shared)
        if (is_promised && scalar->by_default &&
            accumulation_in(&root->body, scalar->variable) == IR_NO_REDUCER)
            set_remove(live, scalar->variable);
    IrBlock whole = ir_block_of(&root);
    return loop_liveness(&kernel->scope, &whole, live);
}

void substitute_in_place(const IrRenaming *renaming, const IrBlock *block) {
    ir_each_statement(item, renaming->scope->arena, block) {
        IrStmt *renamed = ir_clone_head(renaming, *item);
        renamed->body = (*item)->body;
        renamed->otherwise = (*item)->otherwise;
        **item = *renamed;
    }
}

IrRenaming rename_in_place(IrScope *scope, const IrVars *variables, const IrBlock *block) {
    int count = 0;
    vector_each(variable, variables)
        count = (*variable)->id >= count ? (*variable)->id + 1 : count;
    IrRenaming renaming = ir_new_renaming(scope, count);
    vector_each(variable, variables)
        ir_rename(&renaming, *variable);
    substitute_in_place(&renaming, block);
    return renaming;
}

bool unshare_temporaries(IrKernel *kernel, IrStmt *loop, const LoopLiveness *liveness) {
    IrScope *scope = &kernel->scope;
    if (!kernel->shared.count || has_exit(scope, &loop->body))
        return false;
    ScalarRoles scalars = classify_scalars(scope, loop, live_after_loop(liveness, loop));
    IrVars temporaries = {0};
    vector_each(scalar, &scalars) {
        const SharedScalar *shared = shared_scalar(&kernel->shared, scalar->variable);
        if (scalar->role == SCALAR_PRIVATE && shared && !shared->aliased)
            vector_push(scope->arena, &temporaries, scalar->variable);
    }
    if (temporaries.count)
        rename_in_place(scope, &temporaries, &loop->body);
    return temporaries.count > 0;
}

/* `s = s && x` leaves any `s` as it is where it never runs. With `s` at 0 or 1 it is `s &= !!x`. */
static bool add_reduction(IrScope *scope, const LoopScalar *scalar, const ScalarPlan *around,
                          ScalarPlan *plan) {
    const IrVar *variable = scalar->variable;
    const IrReduction *outer = around ? reduction_of(&around->reductions, variable) : NULL;
    IrReducer op = scalar->op;
    IrReducer bitwise = op == IR_REDUCE_LOGICAL_AND  ? IR_REDUCE_AND
                        : op == IR_REDUCE_LOGICAL_OR ? IR_REDUCE_OR
                                                     : op;
    if (outer && outer->op != op && outer->op != bitwise)
        return false;
    if (!outer && bitwise != op) {
        if (around || !ir_is_integer(variable->type))
            return false;
        const IrExpr *bits = ir_cast(scope, IR_U64, ir_use(scope, variable));
        plan->condition = ir_binary(scope, IR_LOGICAL_AND, plan->condition,
                                    ir_binary_with(scope, IR_LESS_EQUAL, bits, 1));
    }
    text_format(&plan->words, "%s reduction(%s:%s)", plan->reductions.count ? "" : " with",
                reduction_symbol(op), ir_name_of(variable));
    plan->own_reductions += !outer;
    vector_push(scope->arena, &plan->reductions,
                (IrReduction){.variable = variable, .op = outer ? outer->op : bitwise});
    return true;
}

/* False if the scalar keeps the loop in order. Only memory can take a value out of a thread. */
static bool add_scalar(IrKernel *kernel, const LoopScalar *scalar, const ScalarPlan *around,
                       ScalarPlan *plan) {
    bool is_shared = shared_scalar(&kernel->shared, scalar->variable);
    for (int k = 0; around && k < around->last_values.count; k++)
        if (around->last_values.items[k].variable == scalar->variable)
            return true;
    switch (scalar->role) {
    case SCALAR_PRIVATE:
        return true;
    case SCALAR_REDUCTION:
        return add_reduction(&kernel->scope, scalar, around, plan);
    case SCALAR_FLAG:
        return is_shared;
    case SCALAR_LAST_VALUE:
        vector_push(kernel->scope.arena, &plan->last_values, *scalar);
        return is_shared && !around;
    case SCALAR_CARRIED:
        break;
    }
    return false;
}

static bool must_round_in_order(const IrKernel *kernel, const IrStmt *loop,
                                const LoopScalar *scalar, const ScalarPlan *around) {
    return scalar->role == SCALAR_REDUCTION && !ir_is_integer(scalar->variable->type) &&
           (scalar->op == IR_REDUCE_ADD || scalar->op == IR_REDUCE_MULTIPLY) &&
           !dialect_of(kernel->region)->reorders_sums && !loop->loop.names_reduction &&
           !(around && reduction_of(&around->reductions, scalar->variable));
}

static const char *other_obstacle(IrScope *scope, IrStmt *loop, const SharedScalars *shared) {
    Arena *arena = scope->arena;
    IrBlock whole = ir_block_of(&loop);
    if (has_exit(scope, &loop->body))
        return "a jump may leave it early";
    ir_each_statement(statement, arena, &whole)
        if (first_array(*statement) && !ir_is_parallel_loop(loop))
            return "a loop inside it reduces an array";
    VarSet used = variables_read(scope, &whole);
    set_merge(used, variables_assigned(scope, &whole));
    vector_each(scalar, shared) {
        if (scalar->aliased && set_has(used, scalar->variable))
            return arena_format(arena, "a routine or a pointer reaches '%s' too",
                                scalar->variable->name);
    }
    return NULL;
}

ScalarPlan plan_scalars(IrKernel *kernel, IrStmt *loop, const LoopLiveness *liveness,
                        const ScalarPlan *around) {
    IrScope *scope = &kernel->scope;
    ScalarPlan plan = {other_obstacle(scope, loop, &kernel->shared), ir_integer(scope, IR_I32, 1),
                       .words = {.arena = scope->arena}};
    if (plan.reason)
        return plan;
    ScalarRoles scalars = classify_scalars(scope, loop, live_after_loop(liveness, loop));
    vector_each(scalar, &scalars) {
        const char *name = ir_name_of(scalar->variable);
        if (must_round_in_order(kernel, loop, scalar, around)) {
            plan.reason = arena_format(scope->arena, "'%s' is in no reduction clause", name);
            break;
        }
        if (add_scalar(kernel, scalar, around, &plan))
            continue;
        plan.reason =
            scalar->is_live_in && block_reads(&loop->body, scalar->variable)
                ? arena_format(scope->arena, "'%s' may carry a value out of an iteration", name)
                : arena_format(scope->arena, "its last value of '%s' may be read after it", name);
        break;
    }
    return plan;
}

void keep_last_values(IrScope *scope, IrStmt *loop, const ScalarRoles *values) {
    if (!values->count)
        return;
    IrVars variables = {0};
    vector_each(last, values)
        vector_push(scope->arena, &variables, last->variable);
    IrRenaming renaming = rename_in_place(scope, &variables, &loop->body);
    IrBuilder copies = {scope, .at = loop->at};
    const IrStmt *previous = NULL;
    vector_each(last, values) {
        IrStmt *innermost = last->loops.items[last->loops.count - 1];
        if (innermost != previous) {
            const IrExpr *is_last = is_last_iteration(scope, loop);
            for (int k = 1; k < last->loops.count; k++)
                is_last = ir_binary(scope, IR_LOGICAL_AND, is_last,
                                    is_last_iteration(scope, last->loops.items[k]));
            copies.block = &innermost->body;
            copies.block = &ir_if(&copies, is_last)->body;
        }
        previous = innermost;
        ir_assign(&copies, last->variable, ir_use(scope, ir_renamed(&renaming, last->variable)));
    }
}
