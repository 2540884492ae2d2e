/* Makes every loop run in order, and asks the C compiler to vectorize the plain ones among those
 * that were independent.
 *
 *     for independent i: s += a[i]    ->    for simd reduction(+: s) i: s += a[i]               */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/iteration.h"
#include "analysis/reductions.h"

enum {
    MOST_JAMMED_STATEMENTS = 12,
    /* Larger bodies run out of registers, and their copies take the host compiler seconds. */
    MOST_JAMMED_ACCESSES = 8,
    MOST_SIMD_NODES = 1500, /* the vectorizer's time grows faster than the body */
    MOST_PEELED_TRIPS = 8,  /* the host compiler unrolls such a loop in full */
};

static bool is_straight(const IrBlock *body) {
    return !ir_contains(body, IR_FOR) && !ir_contains(body, IR_REPEAT) &&
           !ir_contains(body, IR_GOTO);
}

static bool has_only_plain_statements(Arena *arena, const IrBlock *body) {
    ir_each_statement(item, arena, body) {
        const IrStmt *statement = *item;
        if (statement->kind == IR_CALL || statement->kind == IR_ATOMIC ||
            (statement->variable && statement->variable->storage != IR_SCALAR))
            return false;
    }
    return true;
}

/* Roughly the loads and stores that the host compiler will see once it has unrolled the short
 * loops. */
static int64_t count_accesses(IrScope *scope, const IrBlock *body) {
    int64_t accesses = count_written_accesses(scope->arena, body);
    ir_each_statement(statement, scope->arena, body) {
        if ((*statement)->kind != IR_FOR || accesses > MOST_SIMD_ACCESSES)
            continue;
        int64_t trips = constant_trips(*statement);
        accesses *= trips > 1 && trips <= MOST_PEELED_TRIPS ? trips : 1;
    }
    return accesses;
}

bool suits_simd_pragma(IrScope *scope, const IrStmt *loop) {
    const IrBlock *body = &loop->body;
    vector_each(reduction, &loop->loop.reductions)
        if (reduction->variable->type > IR_F64)
            return false;
    return ir_is_parallel_loop(loop) && !loop->loop.keeps_gang_state && !loop->loop.unroll &&
           is_straight(body) && has_only_plain_statements(scope->arena, body) &&
           count_accesses(scope, body) <= MOST_SIMD_ACCESSES &&
           ir_all_exprs(scope->arena, body).count <= MOST_SIMD_NODES;
}

bool gains_by_jamming(IrScope *scope, const Nest *nest) {
    return !nest->loops[0]->loop.keeps_gang_state && nest_levels(nest->body) == 0 &&
           ir_count_statements(nest->body) <= MOST_JAMMED_STATEMENTS &&
           count_accesses(scope, nest->body) <= MOST_JAMMED_ACCESSES &&
           ir_all_exprs(scope->arena, nest->body).count <= MOST_SIMD_NODES &&
           has_only_plain_statements(scope->arena, nest->body) && jams_a_loop(scope, nest);
}

/* The host's compiler joins a simd loop's lanes to the starting value by comparing, which would
 * keep a NaN. So they start without it. Gives what must follow the loop. */
static IrBlock set_starts_aside(const IrBuilder *builder, const IrStmt *loop) {
    IrScope *scope = builder->scope;
    IrBlock after = {0};
    vector_each(reduction, &loop->loop.reductions) {
        if (!drops_nans(scope->arena, *reduction, &loop->body))
            continue;
        const IrExpr *total = ir_use(scope, reduction->variable), *start = ir_hold(builder, total);
        ir_assign(builder, reduction->variable, reduction_identity(scope, *reduction));
        ir_assign(&(IrBuilder){scope, &after, loop->at}, reduction->variable,
                  reduction_finish(scope, *reduction, &loop->body, start, total));
    }
    return after;
}

static bool mark_loop(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const PassContext *context = passed;
    if (loop->kind != IR_FOR)
        return false;
    /* In a variant, masks have been priced, and have lost. */
    bool is_simd = suits_simd_pragma(builder->scope, loop) &&
                   !(context->target && ir_contains(&loop->body, IR_IF));
    IrReductions reductions = loop->loop.reductions;
    make_in_order(loop);
    if (!is_simd)
        return false;
    loop->loop.simd = true;
    loop->loop.reductions = reductions;
    IrBlock after = set_starts_aside(builder, loop);
    ir_append(builder, loop);
    ir_append_all(builder->scope->arena, builder->block, &after);
    return true;
}

void mark_simd_loops(PassContext *context) {
    ir_expand_block(&context->kernel->scope, &context->kernel->body, mark_loop, context);
}
