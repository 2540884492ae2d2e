/* Tiles for registers: coarsening, along a block's rows, or along a row that has no vectors.
 *
 *     for j < m:                    for j < m - m % 2, by 2:
 *         for i < n:          ->        for i < n: body(j, i) interleaved with body(j + 1, i)
 *             body(j, i)            for the rows that are left: as before                        */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/iteration.h"
#include "analysis/liveness.h"
#include "analysis/strides.h"

/* Runs whole groups of the trips of `nest->loops[0]` as jammed copies, and then the rest. */
static void jam_outermost(const IrBuilder *builder, const Nest *nest, int copies) {
    IrScope *scope = builder->scope;
    IrStmt *loop = nest->loops[0];
    run_loops_in_order(nest->body);
    const IrExpr *trips = ir_hold(builder, trip_count(scope, loop, IR_I64));
    const IrExpr *border =
        ir_hold(builder, ir_binary(scope, IR_SUBTRACT, trips,
                                   ir_binary_with(scope, IR_REMAINDER, trips, copies)));
    const IrVar *group = ir_new_scalar(scope, NULL, IR_I64);
    IrStmt *groups = ir_for(builder, group, ir_integer(scope, IR_I64, 0), border,
                            ir_integer(scope, IR_I64, copies));
    IrBuilder inside = ir_into(builder, &groups->body);
    const IrExpr *first = ir_hold(&inside, index_at(scope, loop, ir_use(scope, group)));
    FullTile tile = {*nest, copies, arena_array(scope->arena, const IrExpr *, copies * nest->depth),
                     .code = inside.block, .is_for_lanes = nest->depth > 1};
    for (int k = 0; k < copies * nest->depth; k++)
        tile.indices[k] =
            k % nest->depth
                ? ir_use(scope, nest->loops[1]->variable)
                : advance(scope, loop, first, ir_integer(scope, first->type, k / nest->depth));
    if (nest->depth > 1) {
        IrStmt *row = ir_clone_head(&(IrRenaming){.scope = scope}, nest->loops[1]);
        ir_append(&inside, row);
        tile.code = &row->body;
    }
    interleave(scope, &tile);
    IrBuilder rest = ir_when(builder, ir_binary(scope, IR_LESS, border, trips));
    add_part_of_loop(&rest, loop, border, trips)->body = loop->body;
}

static bool jam_rows(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const PassContext *context = passed;
    int copies = context->schedule->coarsen[1];
    if (!is_loop_of_rows(loop) || loop->loop.keeps_gang_state)
        return false;
    IrStmt *row = loop->body.items[0];
    jam_outermost(builder, &(Nest){2, {loop, row}, &row->body}, copies);
    diagnose(context->diagnostics, SEVERITY_REMARK, loop->at,
             "jammed %d rows together, so that they share what they load", copies);
    return true;
}

/* Whether the trips of the inner loops wait for nothing, and the copies would share no cache line.
 */
static bool only_streams(IrScope *scope, IrStmt *row) {
    AccessList list = accesses_of(scope, (IrBlock[]){ir_block_of(&row)});
    vector_each(access, &list.accesses) {
        if (!access->origin || access_stride(&list, access, row) < CACHE_LINE_BYTES)
            return false;
        vector_each(other, &list.accesses)
            if (other->writes != access->writes && other->origin == access->origin)
                return false;
    }
    vector_each(level, &list.levels) {
        const IrBlock *body = &(*level)->loop->body;
        VarSet carried = live_before(scope, body, set_new(scope), NULL, NULL);
        IrVars assigned = list_assigned(scope, body);
        vector_each(variable, &assigned)
            if (set_has(carried, *variable))
                return false;
    }
    return true;
}

static bool jam_along_row(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const PassContext *context = passed;
    int copies = context->schedule->coarsen[0];
    Nest row = {1, {loop}, &loop->body};
    if (!is_row_loop(loop) || !gains_by_jamming(builder->scope, &row))
        return false;
    if (!context->target && only_streams(builder->scope, loop)) /* no model has priced it */
        return false;
    jam_outermost(builder, &row, copies);
    diagnose(context->diagnostics, SEVERITY_REMARK, loop->at,
             "on the host, %d iterations share one pass over the inner loop", copies);
    return true;
}

void jam_loops(PassContext *context) {
    IrKernel *kernel = context->kernel;
    if (context->schedule->coarsen[1] > 1)
        ir_expand_block(&kernel->scope, &kernel->body, jam_rows, context);
    else if (context->schedule->coarsen[0] > 1 && context->schedule->vector == 1)
        ir_expand_block(&kernel->scope, &kernel->body, jam_along_row, context);
}
