/* A processor prefetches along a few rows, but not down the columns of many; nor enough for the
 * leading row of a stencil whose stores are streamed.
 *
 *     for k: s += load(a + k * n + i)    ->    for k: prefetch(a + k * n + i + ahead); s += ...  */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/iteration.h"
#include "analysis/polynomial.h"
#include "ir/lanes.h"
#include "ir/library.h"

#include <stdlib.h>

enum { FAR_BYTES = 2048, GROUPS_AHEAD = 2, STENCIL_AHEAD_BYTES = 4096 };

static const IrLibraryFunction prefetch = {"prefetch", IR_VOID, .parameters = {IR_POINTER}};

static bool is_whole_load(const IrExpr *expr, VarSet assigned) {
    return expr->op == IR_LOAD_LANES && ir_is_all_lanes(expr->operands[1]) &&
           !expr->operands[0]->has_load && !expr_reads_any(expr, assigned);
}

void add_prefetch(const IrBuilder *builder, const IrExpr *address) {
    ir_add(builder, IR_CALL, NULL, address, NULL, NULL)->callee.library = &prefetch;
}

static void prefetch_ahead(const IrBuilder *builder, const IrExpr *address, int64_t ahead) {
    if (always_defined(builder->scope, address) == address)
        add_prefetch(builder, ir_offset(builder->scope, address, ahead));
}

static bool has_streamed_store(const IrBlock *block) {
    vector_each(statement, block)
        if ((*statement)->body.count == 1 && (*statement)->body.items[0]->flags & IR_STREAMED)
            return true;
    return false;
}

static void prefetch_leading_rows(const IrBuilder *builder, const IrBlock *step) {
    enum { MOST_COMPARED = 64 };
    Arena *arena = builder->scope->arena;
    VarSet assigned = variables_assigned(builder->scope, step);
    set_remove(assigned, step->items[step->count - 1]->variable); /* the position */
    IrExprs loads = {0};
    ir_each_expr(expr, arena, step)
        if (is_whole_load(*expr, assigned) && loads.count < MOST_COMPARED)
            vector_push(arena, &loads, (*expr)->operands[0]);
    vector_each(load, &loads) {
        bool leads = true, has_rows = false;
        int64_t gap;
        vector_each(other, &loads) {
            if (!differ_by_constant(arena, *load, *other, &gap))
                continue;
            leads &= gap > 0 || (gap == 0 && other >= load);
            has_rows |= gap >= FAR_BYTES;
        }
        if (leads && has_rows)
            prefetch_ahead(builder, *load, STENCIL_AHEAD_BYTES);
    }
}

static bool prefetch_in(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const PassContext *context = passed;
    const Schedule *schedule = context->schedule;
    IrScope *scope = builder->scope;
    IrBlock body = {0};
    if (loop->kind == IR_REPEAT && has_streamed_store(&loop->body)) {
        prefetch_leading_rows(&(IrBuilder){scope, &body, loop->at}, &loop->body);
        ir_append_all(scope->arena, &body, &loop->body);
        loop->body = body;
    }
    if (loop->kind != IR_FOR || loop->loop.order != IR_IN_ORDER ||
        ir_contains(&loop->body, IR_REPEAT) || ir_contains(&loop->body, IR_FOR))
        return false;
    VarSet assigned = variables_assigned(scope, &loop->body);
    ir_each_expr(load, scope->arena, &loop->body) {
        const IrExpr *address = (*load)->operands[0];
        if (!is_whole_load(*load, assigned))
            continue;
        Polynomial polynomial = polynomial_of(scope->arena, address);
        int64_t slope, group = schedule->coarsen[0] * (*load)->lanes * ir_type_bytes((*load)->type);
        bool is_far =
            !polynomial_slope(&polynomial, loop->variable, &slope) || llabs(slope) >= FAR_BYTES;
        if (is_far)
            prefetch_ahead(&(IrBuilder){scope, &body, loop->at}, address, GROUPS_AHEAD * group);
    }
    if (body.count)
        diagnose(context->diagnostics, SEVERITY_REMARK, loop->at,
                 "this loop prefetches down columns");
    ir_append_all(scope->arena, &body, &loop->body);
    loop->body = body;
    return false;
}

void prefetch_columns(PassContext *context) {
    const Schedule *schedule = context->schedule;
    if (schedule->vector > 1 && schedule->coarsen[1] == 1) /* jammed rows reuse their columns */
        ir_expand_block(&context->kernel->scope, &context->kernel->body, prefetch_in, context);
}
