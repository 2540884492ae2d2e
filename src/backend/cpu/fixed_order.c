/* A variant that may add in another order is not taken from the cache, so a short run never gets
 * it. A kernel that does nothing but add up `double`s therefore has eight partial sums in every
 * version, in vectors of whatever width that has. A loop over one array runs in halves, since two
 * streams come from memory faster than one, or four.
 *
 *     for independent reduction(+: s) i < n:       for i < n - n % 8: part[i % 8] += a[i] * b[i]
 *         s += a[i] * b[i]                   ->    s += part[0] ... part[7]
 *                                                  the trips that are left                       */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/accesses.h"
#include "backend/cpu/vector/vectorize.h"
#include "base/scoped.h"

#include <sys/param.h>

enum { PARTIAL_SUMS = 8, FEWEST_LANES = 2 };

static bool reads_one_array(IrScope *scope, const IrBlock *body) {
    AccessList list = accesses_of(scope, body);
    vector_each(access, &list.accesses)
        if (access->origin != list.accesses.items[0].origin)
            return false;
    return true;
}

/* As in `a[(i + 1) % n]` or `a[min(i + 1, n)]`. A variant gains more by separating the interior. */
static bool has_boundary(Arena *arena, const IrStmt *loop) {
    ir_each_expr(item, arena, &loop->body) {
        const IrExpr *expr = *item;
        if ((expr->op == IR_REMAINDER || expr->op == IR_MIN || expr->op == IR_MAX) &&
            ir_is_integer(expr->type) && !expr->has_load && ir_mentions(expr, loop->variable))
            return true;
    }
    return false;
}

SumOrder fixed_order_of(const IrKernel *kernel, const Schedule *request) {
    SCRATCH_ARENA(arena); /* threads that plan at the same time share the kernel's own */
    IrKernel view = *kernel;
    view.scope.arena = arena;
    Nest nest = nest_of_kernel(&view, true);
    if ((request && (request->vector || request->coarsen[0])) || nest.depth != 1 ||
        !(nest.loops[0]->loop.levels & IR_GANG))
        return SUMS_IN_ANY_ORDER;
    vector_each(reduction, &nest.loops[0]->loop.reductions)
        if (reduction->variable->type != IR_F64)
            return SUMS_IN_ANY_ORDER;
    IrBlock before = ir_slice(&view.body, 0, view.body.count - 1);
    if (ir_contains(&before, IR_FOR) || !is_maskless_sum(&view.scope, nest.loops[0]) ||
        has_boundary(arena, nest.loops[0]))
        return SUMS_IN_ANY_ORDER;
    return reads_one_array(&view.scope, &view.body) ? SUMS_IN_HALVES : SUMS_IN_LANES;
}

void plan_fixed_order(Schedule *schedule) {
    schedule->vector = MIN(MAX(schedule->vector, FEWEST_LANES), PARTIAL_SUMS);
    schedule->coarsen[0] = PARTIAL_SUMS / schedule->vector;
}

static bool fix_row(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const PassContext *context = passed;
    if (!is_row_loop(loop))
        return false;
    Schedule step = *context->schedule;
    plan_fixed_order(&step); /* the generic version has had no plan */
    int lanes = step.vector, copies = step.coarsen[0];
    vectorize_without_masks(builder, loop, (WholeVectors){lanes, copies, copies});
    if (context->target)
        diagnose(context->diagnostics, SEVERITY_REMARK, loop->at,
                 "vectorized with %d lanes; every version adds in this order", lanes);
    return true;
}

void fix_order(PassContext *context) {
    IrKernel *kernel = context->kernel;
    if (context->share.order == SUMS_IN_HALVES)
        ir_expand_block(&kernel->scope, &kernel->body, halve_row, NULL);
    if (context->share.order != SUMS_IN_ANY_ORDER)
        ir_expand_block(&kernel->scope, &kernel->body, fix_row, context);
}
