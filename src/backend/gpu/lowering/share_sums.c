/* Offers lanes to the long inner loops that only fold values into scalars. The planner may still
 * give them one thread.
 *
 *     for k < n: s += a[r*n + k]    ->    for k < n, independent, reduce=add s: s += a[r*n + k]
 *
 * Legal where the loop:
 *   1. writes no memory, reads none that is volatile, and runs to its end, and
 *   2. leaves nothing but totals whose order is free: of integers, of reals under fast math, or
 *      those that the nest reduces. */
#include "backend/gpu/pipeline.h"

#include "analysis/effects.h"
#include "analysis/fast_math.h"
#include "analysis/reductions.h"
#include "ir/spelling.h"
#include "region/scalar_roles.h"
#include "transform/scalar/simplify.h"

enum { FEWEST_SHARED_TRIPS = 32 };

typedef struct {
    const PassContext *context;
    IrScope *scope;
    const IrReductions *of_nest;
    LoopLiveness liveness;
} SumSharing;

static bool is_long_and_pure(const SumSharing *state, IrStmt *loop) {
    int64_t trips = FEWEST_SHARED_TRIPS;
    ir_evaluate_trips(loop, &state->context->facts->typical, &trips);
    if (trips < FEWEST_SHARED_TRIPS || loop->loop.is_seq || loop->loop.unroll != IR_UNROLL_OPEN ||
        has_effects(&loop->body, true) || has_exit(state->scope, &loop->body))
        return false;
    ir_each_statement(statement, state->scope->arena, &loop->body)
        vector_each(operand, &(*statement)->operands)
            if (reads_volatile(*operand))
                return false;
    return true;
}

static bool has_free_order(const SumSharing *state, const IrStmt *loop, const LoopScalar *total) {
    const IrReduction *outer = reduction_of(state->of_nest, total->variable);
    if (outer || ir_is_integer(total->variable->type))
        return !outer || outer->op == total->op;
    IrVars sums = reorderable_sums(state->scope, &loop->body);
    vector_each(sum, &sums)
        if ((*sum)->id == total->variable->id)
            return true;
    return false;
}

static bool share_loop(const SumSharing *state, IrStmt *loop) {
    Arena *arena = state->scope->arena;
    ScalarRoles scalars =
        classify_scalars(state->scope, loop, live_after_loop(&state->liveness, loop));
    IrReductions reductions = {0};
    Text clauses = {.arena = arena};
    bool keeps_order = false, has_names = true;
    vector_each(scalar, &scalars) {
        if (scalar->role == SCALAR_PRIVATE)
            continue;
        /* `s = s && x` leaves any `s` as it is where it never runs. */
        if (scalar->role != SCALAR_REDUCTION || scalar->op >= IR_REDUCE_LOGICAL_AND)
            return false;
        keeps_order |= !has_free_order(state, loop, scalar);
        has_names &= scalar->variable->name && scalar->variable->type != IR_POINTER;
        text_format(&clauses, " reduction(%s:%s)", reduction_symbol(scalar->op),
                    ir_name_of(scalar->variable));
        vector_push(arena, &reductions,
                    (IrReduction){scalar->variable, scalar->op, .is_inferred = true});
    }
    if (keeps_order && has_names && !loop->loop.is_in_routine)
        diagnose(state->context->diagnostics, SEVERITY_REMARK, loop->at,
                 "one thread runs this loop, to round as written; lanes could share it after "
                 "'%sacc loop independent%s'",
                 directive_sentinel(loop->at.file), text_string(&clauses));
    if (keeps_order || !reductions.count)
        return false;
    loop->loop.order = IR_INDEPENDENT;
    loop->loop.levels = IR_VECTOR;
    loop->loop.reductions = reductions;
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
        if (!is_parallel && statement->kind == IR_FOR && is_long_and_pure(state, statement))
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
