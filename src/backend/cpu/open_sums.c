/* Under fast math, a loop that only adds up may do so in any order, and so may have the lanes.
 *
 *     for k: s += f(k)    ->    for independent reduction(+: s) k: s += f(k)
 *
 * Legal where it writes no memory, and no other value passes from trip to trip, or out of it. */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/effects.h"
#include "analysis/fast_math.h"
#include "analysis/liveness.h"
#include "transform/scalar/simplify.h"

static bool open_loop(IrScope *scope, IrStmt *loop, VarSet live_after) {
    IrVars sums = reorderable_sums(scope, &loop->body);
    VarSet others = variables_assigned(scope, &loop->body);
    IrReductions reductions = {0};
    vector_each(sum, &sums) {
        set_remove(others, *sum);
        vector_push(scope->arena, &reductions, (IrReduction){*sum, .op = IR_REDUCE_ADD});
    }
    if (!sums.count || sets_meet(others, live_after) ||
        sets_meet(others, live_before(scope, &loop->body, live_after, NULL, NULL)))
        return false;
    loop->loop.order = IR_INDEPENDENT;
    loop->loop.reductions = reductions;
    return true;
}

IrBlock open_sums_in(IrScope *scope, const IrBlock *block, VarSet live_at_end) {
    IrBlock opened = {0};
    if (!uses_fast_math(scope->arena, block))
        return opened;
    LoopLiveness liveness = loop_liveness(scope, block, live_at_end);
    ir_each_statement(item, scope->arena, block) {
        IrStmt *loop = *item;
        if (loop->kind == IR_FOR && !ir_is_parallel_loop(loop) && !has_effects(&loop->body, true) &&
            !ir_contains(&loop->body, IR_FOR) && !ir_contains(&loop->body, IR_REPEAT) &&
            open_loop(scope, loop, live_after_loop(&liveness, loop)))
            vector_push(scope->arena, &opened, loop);
    }
    return opened;
}

void open_sums(PassContext *context) {
    IrKernel *kernel = context->kernel;
    if (context->schedule->lanes <= 1)
        return;
    IrBlock opened = open_sums_in(&kernel->scope, &kernel->body, results_of(kernel));
    vector_each(loop, &opened)
        diagnose(context->diagnostics, SEVERITY_REMARK, (*loop)->at,
                 "this loop only adds up, so under fast math it may have the lanes");
}
