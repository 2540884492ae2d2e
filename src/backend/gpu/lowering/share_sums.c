/* Offers lanes to the long inner loops that only fold values into scalars (folding_loops.h). The
 * planner may still give them one thread. */
#include "backend/gpu/pipeline.h"

#include "analysis/reductions.h"
#include "ir/spelling.h"
#include "region/folding_loops.h"
#include "transform/scalar/simplify.h"

enum { FEWEST_SHARED_TRIPS = 32 };

typedef struct {
    const PassContext *context;
    IrScope *scope;
    const IrReductions *of_nest;
    LoopLiveness liveness;
} SumSharing;

static bool is_long(const SumSharing *state, IrStmt *loop) {
    int64_t trips = FEWEST_SHARED_TRIPS;
    ir_evaluate_trips(loop, &state->context->facts->typical, &trips);
    return trips >= FEWEST_SHARED_TRIPS && !loop->loop.is_seq &&
           loop->loop.unroll == IR_UNROLL_OPEN;
}

static void suggest_reductions(const SumSharing *state, const IrStmt *loop,
                               const IrReductions *totals) {
    Text clauses = {.arena = state->scope->arena};
    vector_each(total, totals) {
        if (!total->variable->name || total->variable->type == IR_POINTER)
            return;
        text_format(&clauses, " reduction(%s:%s)", reduction_symbol(total->op),
                    ir_name_of(total->variable));
    }
    diagnose(state->context->diagnostics, SEVERITY_REMARK, loop->at,
             "one thread runs this loop, to round as written; lanes could share it after "
             "'%sacc loop independent%s'",
             directive_sentinel(loop->at.file), text_string(&clauses));
}

static bool share_loop(const SumSharing *state, IrStmt *loop) {
    LoopFolds folds =
        find_folds(state->scope, loop, live_after_loop(&state->liveness, loop), state->of_nest);
    if (folds.keeps_order && !loop->loop.is_in_routine)
        suggest_reductions(state, loop, &folds.totals);
    if (!open_folds(loop, folds))
        return false;
    loop->loop.levels = IR_VECTOR;
    return true;
}

/* Innermost first, since that is where neighbouring trips touch neighbouring elements. True if the
 * block then holds a parallel loop. */
static bool share_in(const SumSharing *state, const IrBlock *block) {
    bool has_parallel = false;
    vector_each(item, block) {
        IrStmt *statement = *item;
        bool is_parallel = ir_is_parallel_loop(statement) || share_in(state, &statement->body);
        is_parallel |= share_in(state, &statement->otherwise);
        if (!is_parallel && statement->kind == IR_FOR && is_long(state, statement))
            is_parallel = share_loop(state, statement);
        has_parallel |= is_parallel;
    }
    return has_parallel;
}

void share_sums(PassContext *context) {
    IrKernel *kernel = context->kernel;
    Nest nest = nest_of_kernel(kernel, context->merge_loops);
    if (context->disabled & OPTIMIZE_SPLIT || !nest.depth || !ir_contains(nest.body, IR_FOR) ||
        nest.loops[0]->loop.keeps_gang_state || kernel->array_results.count || kernel->has_interior)
        return;
    SumSharing state = {context, &kernel->scope, &nest.loops[0]->loop.reductions,
                        loop_liveness(&kernel->scope, &kernel->body, results_of(kernel))};
    share_in(&state, nest.body);
}
