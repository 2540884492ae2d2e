#include "region/folding_loops.h"

#include "analysis/effects.h"
#include "analysis/fast_math.h"
#include "analysis/iteration.h"
#include "analysis/reductions.h"
#include "region/scalar_roles.h"

static bool is_pure(IrScope *scope, const IrBlock *body) {
    if (has_effects(body, true) || has_exit(scope, body))
        return false;
    ir_each_statement(statement, scope->arena, body)
        vector_each(operand, &(*statement)->operands)
            if (reads_volatile(*operand))
                return false;
    return true;
}

static bool has_free_order(IrScope *scope, const IrStmt *loop, const LoopScalar *total,
                           const IrReductions *of_nest) {
    const IrReduction *outer = reduction_of(of_nest, total->variable);
    if (outer || ir_is_integer(total->variable->type))
        return !outer || outer->op == total->op;
    IrVars sums = reorderable_sums(scope, &loop->body);
    vector_each(sum, &sums)
        if ((*sum)->id == total->variable->id)
            return true;
    return false;
}

LoopFolds find_folds(IrScope *scope, IrStmt *loop, VarSet live_after, const IrReductions *of_nest) {
    LoopFolds folds = {0};
    if (!is_pure(scope, &loop->body))
        return folds;
    ScalarRoles scalars = classify_scalars(scope, loop, live_after);
    vector_each(scalar, &scalars) {
        if (scalar->role == SCALAR_PRIVATE)
            continue;
        /* `s = s && x` leaves any `s` as it is where it never runs. */
        if (scalar->role != SCALAR_REDUCTION || scalar->op >= IR_REDUCE_LOGICAL_AND)
            return (LoopFolds){0};
        folds.keeps_order |= !has_free_order(scope, loop, scalar, of_nest);
        vector_push(scope->arena, &folds.totals,
                    (IrReduction){scalar->variable, scalar->op, .is_inferred = true});
    }
    return folds;
}

bool open_folds(IrStmt *loop, LoopFolds folds) {
    if (folds.keeps_order || !folds.totals.count)
        return false;
    loop->loop.order = IR_INDEPENDENT;
    loop->loop.reductions = folds.totals;
    return true;
}
