/* Under fast math, an innermost loop that only adds up may have the lanes (folding_loops.h). */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/fast_math.h"
#include "region/folding_loops.h"
#include "transform/scalar/simplify.h"

IrBlock open_sums_in(IrScope *scope, const IrBlock *block, VarSet live_at_end) {
    IrBlock opened = {0};
    if (!uses_fast_math(scope->arena, block))
        return opened;
    LoopLiveness liveness = loop_liveness(scope, block, live_at_end);
    ir_each_statement(item, scope->arena, block) {
        IrStmt *loop = *item;
        if (loop->kind == IR_FOR && !ir_is_parallel_loop(loop) &&
            !ir_contains(&loop->body, IR_FOR) && !ir_contains(&loop->body, IR_REPEAT) &&
            open_folds(loop, find_folds(scope, loop, live_after_loop(&liveness, loop),
                                        &(IrReductions){0})))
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
