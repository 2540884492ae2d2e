/* A sum over gathered values, as in a row of a sparse matrix, is short and bound by its loads. Wide
 * vectors gain it nothing, and a C compiler keeps a simd loop's sums in memory. So it gets the two
 * lanes that every processor has.
 *
 *     for independent reduction(+: s) k:       while eight trips are left, four times:
 *         s += a[k] * x[at[k]]           ->        pair += a[k:2] * {x[at[k]], x[at[k + 1]]}
 *                                              s += pair[0] + pair[1]; the trips that are left   */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/accesses.h"
#include "analysis/iteration.h"
#include "backend/cpu/vector/vectorize.h"

enum { LANES = 2, COPIES = 4 };

static bool gathers(IrScope *scope, const IrStmt *loop) {
    AccessList list = accesses_of(scope, &loop->body);
    int64_t slope;
    vector_each(access, &list.accesses) {
        Polynomial address = polynomial_of(scope->arena, access->resolved);
        if (access->resolved->has_load && !polynomial_slope(&address, loop->variable, &slope))
            return true;
    }
    return false;
}

static bool pair_loop(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const PassContext *context = passed;
    IrScope *scope = builder->scope;
    if (is_row_loop(loop) || !is_maskless_sum(scope, loop) || !gathers(scope, loop))
        return false;
    vectorize_without_masks(builder, loop, (WholeVectors){LANES, COPIES, .totals = 1});
    if (context->target)
        diagnose(context->diagnostics, SEVERITY_REMARK, loop->at,
                 "the sum takes its gathered values in pairs");
    return true;
}

void pair_gathers(PassContext *context) {
    if (context->schedule->vector == 1)
        ir_expand_block(&context->kernel->scope, &context->kernel->body, pair_loop, context);
}
