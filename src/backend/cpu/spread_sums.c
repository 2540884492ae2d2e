/* A C compiler gives a sum one vector, so in a short loop each addition waits for the last. This
 * runs the halves of such a loop side by side, each with a sum of its own.
 *
 *     for independent reduction(+: s) i < n:       for independent reduction(+: s0, s1) i < n / 2:
 *         s += a[i]                          ->        s0 += a[i]; s1 += a[i + n / 2]
 *                                                  s += s0 + s1; the trip that is left */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/iteration.h"
#include "analysis/reductions.h"

enum { PARTS = 2, MOST_NODES = 32 };

bool is_plain_sum(IrScope *scope, const IrStmt *loop, int most_nodes) {
    if (!ir_is_parallel_loop(loop) || !counts_up_by_one(loop) || !suits_simd_pragma(scope, loop) ||
        ir_all_exprs(scope->arena, &loop->body).count > most_nodes)
        return false;
    vector_each(reduction, &loop->loop.reductions)
        if (reduction->op != IR_REDUCE_ADD || !ir_is_real(reduction->variable->type))
            return false;
    return loop->loop.reductions.count;
}

bool halve_row(const IrBuilder *builder, IrStmt *loop, void *unused) {
    (void)unused;
    if (!is_row_loop(loop))
        return false;
    IrScope *scope = builder->scope;
    const IrExpr *trips = ir_hold(builder, trip_count(scope, loop, IR_I64));
    const IrExpr *each = ir_hold(builder, ir_binary_with(scope, IR_DIVIDE, trips, PARTS));
    IrBlock body = {0}, joins = {0};
    IrReductions sums = {0};
    for (int part = 0; part < PARTS; part++) {
        IrRenaming renaming = ir_new_renaming(scope, scope->variable_count);
        const IrExpr *before = ir_binary_with(scope, IR_MULTIPLY, each, part);
        renaming.values[loop->variable->id] =
            ir_binary(scope, IR_ADD, ir_use(scope, loop->variable),
                      ir_hold(builder, ir_cast(scope, loop->variable->type, before)));
        vector_each(reduction, &loop->loop.reductions) {
            const IrVar *sum = reduction->variable, *own = ir_rename(&renaming, sum);
            ir_assign(builder, own, reduction_identity(scope, *reduction));
            ir_assign(&(IrBuilder){scope, &joins, loop->at}, sum,
                      ir_binary(scope, IR_ADD, ir_use(scope, sum), ir_use(scope, own)));
            vector_push(scope->arena, &sums, ir_renamed_reduction(&renaming, *reduction));
        }
        ir_clone_into(&renaming, &loop->body, &body);
    }
    IrStmt *halves = add_part_of_loop(builder, loop, ir_integer(scope, IR_I64, 0), each);
    halves->body = body;
    halves->loop.reductions = sums;
    ir_append_all(scope->arena, builder->block, &joins);
    IrStmt *rest =
        add_part_of_loop(builder, loop, ir_binary_with(scope, IR_MULTIPLY, each, PARTS), trips);
    rest->body = loop->body;
    make_in_order(rest);
    return true;
}

static bool spread_in_row(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const PassContext *context = passed;
    if (!is_plain_sum(builder->scope, loop, MOST_NODES) || !halve_row(builder, loop, NULL))
        return false;
    if (context->target)
        diagnose(context->diagnostics, SEVERITY_REMARK, loop->at,
                 "the sum runs its halves side by side");
    return true;
}

void spread_sums(PassContext *context) {
    if (context->schedule->vector == 1)
        ir_expand_block(&context->kernel->scope, &context->kernel->body, spread_in_row, context);
}
