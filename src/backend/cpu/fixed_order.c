/* A variant that may add in another order is not taken from the cache, so a short run never gets
 * it. A kernel that does nothing but add up `double`s therefore has eight partial sums in every
 * version, in vectors of whatever width that has.
 *
 *     for independent reduction(+: s) i < n:       for i < n - n % 8: part[i % 8] += a[i] * b[i]
 *         s += a[i] * b[i]                   ->    s += part[0] ... part[7]; the trips that are
 * left
 */
#include "backend/cpu/cpu_pipeline.h"

#include "backend/cpu/vector/vectorize.h"
#include "base/scoped.h"

#include <sys/param.h>

enum { PARTIAL_SUMS = 8, FEWEST_LANES = 2, MOST_NODES = 48 };

bool can_fix_order(const IrKernel *kernel) {
    SCRATCH_ARENA(arena); /* threads that plan at the same time share the kernel's own */
    IrKernel view = *kernel;
    view.scope.arena = arena;
    Nest nest = nest_of_kernel(&view, true);
    if (nest.depth != 1 || !(nest.loops[0]->loop.levels & IR_GANG))
        return false;
    vector_each(reduction, &nest.loops[0]->loop.reductions)
        if (reduction->variable->type != IR_F64)
            return false;
    IrBlock before = ir_slice(&view.body, 0, view.body.count - 1);
    return !ir_contains(&before, IR_FOR) && is_plain_sum(&view.scope, nest.loops[0], MOST_NODES) &&
           needs_no_mask(&view.scope, nest.loops[0]);
}

bool variant_keeps_order(const IrKernel *kernel, const Schedule *request) {
    return !request->vector && !request->coarsen[0] && can_fix_order(kernel);
}

static bool fix_row(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const PassContext *context = passed;
    if (!is_row_loop(loop))
        return false;
    int lanes = MIN(MAX(context->schedule->vector, FEWEST_LANES), PARTIAL_SUMS);
    int copies = PARTIAL_SUMS / lanes;
    vectorize_without_masks(builder, loop, (WholeVectors){lanes, copies, copies});
    if (context->target)
        diagnose(context->diagnostics, SEVERITY_REMARK, loop->at,
                 "vectorized with %d lanes; every version adds in this order", lanes);
    return true;
}

void fix_order(PassContext *context) {
    if (context->share.keeps_order)
        ir_expand_block(&context->kernel->scope, &context->kernel->body, fix_row, context);
}
