/* Loads each address of a body once, and stores it once. The C compiler cannot, since any store
 * might alias, and a vector that is gathered costs as much each time.
 *
 *     a[i] -= b[j]; c[i] = a[i] * b[j]    ->    t = b[j]; u = a[i] - t; a[i] = u; c[i] = u * t
 *
 * Done where a quarter of the accesses go: the values that stay take registers. */
#include "backend/cpu/cpu_pipeline.h"

int count_written_accesses(Arena *arena, const IrBlock *body) {
    int accesses = 0;
    ir_each_expr(expr, arena, body)
        accesses += (*expr)->op == IR_LOAD;
    ir_each_statement(statement, arena, body)
        accesses += (*statement)->kind == IR_STORE;
    return accesses;
}

void share_repeated_accesses(PassContext *context) {
    IrKernel *kernel = context->kernel;
    Arena *arena = kernel->scope.arena;
    IrKernel trial = kernel_copy(arena, kernel);
    Nest nest = nest_of_kernel(&trial, context->merge_loops);
    if (!nest.depth)
        return;
    int before = count_written_accesses(arena, nest.body);
    share_accesses(&trial, nest.body, context->facts->distinct);
    int after = count_written_accesses(arena, nest.body);
    if (!before || 4 * after > 3 * before)
        return;
    *kernel = trial;
    if (context->target)
        diagnose(context->diagnostics, SEVERITY_REMARK, nest.loops[0]->at,
                 "repeated elements are loaded and stored once: %d accesses, not %d", after,
                 before);
}
