/* Moves out of loops the assignments that matter only for their last value, as those of an index
 * that is declared outside the region do. That lets nests of such loops run in parallel.
 *
 *     for k < n: S; i = k + 1   ->   for k < n: S; then if (n > 0) i = n
 */
#include "transform/scalar/simplify.h"

#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "base/scoped.h"
#include "ir/walk.h"

/* Whether the value is the same wherever in the loop or after it it is computed, given the index.
 */
static bool is_fixed(const IrExpr *expr, VarSet assigned) {
    for (int k = 0; k < expr->operand_count; k++)
        if (!is_fixed(expr->operands[k], assigned))
            return false;
    return !may_trap(expr) && (expr->op != IR_VARIABLE || !set_has(assigned, expr->variable));
}

/* Either each iteration replaces the variable's value, or none does. */
static bool needs_only_last(const IrExpr *value, const IrVar *variable, const IrVar *index,
                            VarSet assigned) {
    if (is_fixed(value, assigned) || (value->op == IR_VARIABLE && value->variable == variable))
        return true;
    return value->op == IR_SELECT && is_fixed(value->operands[0], assigned) &&
           !ir_mentions(value->operands[0], index) &&
           needs_only_last(value->operands[1], variable, index, assigned) &&
           needs_only_last(value->operands[2], variable, index, assigned);
}

static bool is_only_use(const IrBlock *all, const IrStmt *assignment) {
    const IrVar *variable = assignment->variable;
    vector_each(other, all) {
        if (*other == assignment)
            continue;
        if (((*other)->variable == variable && (*other)->kind != IR_DECLARE) ||
            ir_reads(*other, variable))
            return false;
    }
    return true;
}

static bool sink_from(const IrBuilder *after, IrStmt *loop, VarSet candidates) {
    IrScope *scope = after->scope;
    VarSet assigned = variables_assigned(scope, &loop->body);
    bool can_sink = sets_meet(assigned, candidates) && !ir_contains(&loop->body, IR_GOTO) &&
                    !loop->loop.reductions.count;
    vector_each(bound, &loop->operands)
        can_sink &= is_fixed(*bound, assigned);
    if (!can_sink)
        return false;
    const IrExpr *trips = trip_count(scope, loop, IR_I64);
    SCRATCH_ARENA(scratch);
    IrRenaming last = ir_new_renaming(&(IrScope){.arena = scratch}, loop->variable->id + 1);
    last.scope = scope;
    last.values[loop->variable->id] =
        index_at(scope, loop, ir_binary_with(scope, IR_SUBTRACT, trips, 1));
    IrBlock all = ir_all_statements(scope->arena, &loop->body), kept = {0};
    vector_each(item, &loop->body) {
        const IrVar *variable = (*item)->variable;
        const IrExpr *value = (*item)->kind == IR_ASSIGN ? (*item)->operands.items[0] : NULL;
        if (value && set_has(candidates, variable) && is_only_use(&all, *item) &&
            needs_only_last(value, variable, loop->variable, assigned))
            ir_assign(after, variable,
                      ir_select(scope, ir_truth(scope, trips), ir_substitute(&last, value),
                                ir_use(scope, variable)));
        else
            vector_push(scope->arena, &kept, *item);
    }
    bool moved = kept.count < loop->body.count;
    loop->body = kept;
    return moved;
}

bool sink_last_values(IrScope *scope, IrBlock *block, VarSet candidates) {
    bool moved = false;
    IrBlock out = {0};
    vector_each(item, block) {
        IrStmt *statement = *item;
        IrBuilder after = {scope, &out, statement->at};
        ir_append(&after, statement);
        if (ir_is_parallel_loop(statement))
            continue;
        if (statement->kind == IR_FOR)
            moved |= sink_from(&after, statement, candidates);
        moved |= sink_last_values(scope, &statement->body, candidates);
        moved |= sink_last_values(scope, &statement->otherwise, candidates);
    }
    *block = out;
    return moved;
}
