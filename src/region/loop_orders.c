/* What a loop's directive means where it stands.
 *
 *     parallel                                 parallel
 *       for i, loop gang reduce=add s            for i, independent gang reduce=add s
 *         for j, loop vector: s += ...     ->      for j, independent vector reduce=add s: ...
 *         for k: ...                               for k, auto: ...
 */
#include "analysis/effects.h"
#include "analysis/reductions.h"
#include "region/region_passes.h"

/* The open loops of a gang routine, or of a function that names no level for itself, are left for
 * the gangs. Any other runs whole in each gang (OpenACC 2.15.1). */
static unsigned open_levels(const IrRegion *routine) {
    bool has_gangs = routine->construct == IR_FUNCTION || routine->levels & IR_GANG;
    return has_gangs ? 0 : (routine->levels & IR_WORKER) | IR_VECTOR;
}

/* Gangs combine their results only when the region ends, too late for a routine. So each gang runs
 * all of such a loop, which only a loop without other effects can ask for. */
static void keep_within_gang(PassContext *context, IrStmt *statement) {
    IrLoop *loop = &statement->loop;
    if (loop->levels & IR_GANG && has_effects(&statement->body, false)) {
        diagnose(context->diagnostics, SEVERITY_ERROR, statement->at,
                 "a %s loop in a routine cannot have both a reduction and other effects",
                 dialect_of(context->region)->gang);
        context->failed = true;
    }
    loop->levels &= ~(unsigned)IR_GANG;
    if (!loop->levels)
        loop->levels = IR_WORKER | IR_VECTOR;
}

static void order_block(PassContext *context, const IrBlock *block, bool in_parallel_loop) {
    const IrRegion *region = context->region;
    bool in_routine = region->construct >= IR_ROUTINE;
    vector_each(item, block) {
        IrStmt *statement = *item;
        IrLoop *loop = statement->kind == IR_FOR ? &statement->loop : &(IrLoop){0};
        loop->order = order_as_written(region->construct, loop);
        /* Inside a parallel loop, one without a directive may join the nest. */
        if (!loop->directive && in_parallel_loop && !in_routine)
            loop->order = IR_AUTO;
        bool is_parallel = ir_is_parallel_loop(statement);
        loop->is_marked = is_parallel;
        loop->is_seq = loop->directive == IR_LOOP_SEQ;
        if (loop->directive == IR_LOOP_INDEPENDENT && !is_parallel && !loop->collapsed)
            diagnose(context->diagnostics, SEVERITY_REMARK, statement->at,
                     "this loop is independent, but runs in one thread: its construct has no more");
        loop->is_presumed =
            is_parallel && region->construct == IR_KERNELS && loop->directive == IR_LOOP;
        loop->is_in_routine = in_routine;
        loop->chunk = is_parallel ? loop->chunk : NULL;
        if (loop->order == IR_IN_ORDER)
            loop->levels = 0;
        else if (in_routine && !in_parallel_loop && !loop->levels)
            loop->levels = open_levels(region);
        if (is_parallel && !in_parallel_loop && region->levels & IR_GANG && loop->reductions.count)
            keep_within_gang(context, statement);
        order_block(context, &statement->body, in_parallel_loop || is_parallel);
        order_block(context, &statement->otherwise, in_parallel_loop);
    }
}

void order_loops(PassContext *context) {
    order_block(context, &context->kernel->body, false);
}

static const IrReduction *same_reduction(const IrReductions *among, const IrReduction *wanted) {
    vector_each(other, among)
        if (other->variable == wanted->variable && !other->bytes == !wanted->bytes &&
            (!other->bytes || ir_expr_equal(other->offset, wanted->offset)))
            return other;
    return NULL;
}

/* Gives the reductions that are in force inside the loop, innermost first. */
static IrReductions take_part(PassContext *context, IrStmt *loop, const IrReductions *around) {
    Arena *arena = context->kernel->scope.arena;
    IrReductions *own = &loop->loop.reductions;
    vector_each(outer, around) {
        const IrReduction *clause = same_reduction(own, outer);
        if (clause && clause->op != outer->op && !clause->bytes)
            diagnose(context->diagnostics, SEVERITY_WARNING, loop->at,
                     "'%s' is reduced with '%s' here, but with '%s' by the construct around; use "
                     "two variables",
                     ir_name_of(outer->variable), reduction_symbol(clause->op),
                     reduction_symbol(outer->op));
        IrReduction inherited = *outer;
        inherited.is_inferred = true;
        if (!clause && (outer->bytes ? block_reads : ir_assigns)(&loop->body, outer->variable))
            vector_push(arena, own, inherited);
    }
    return *own;
}

static void inherit_in(PassContext *context, const IrBlock *block, const IrReductions *around) {
    vector_each(item, block) {
        bool has_clauses =
            (*item)->kind == IR_FOR && (*item)->loop.directive && !(*item)->loop.collapsed;
        IrReductions inside = has_clauses ? take_part(context, *item, around) : *around;
        inherit_in(context, &(*item)->body, &inside);
        inherit_in(context, &(*item)->otherwise, around);
    }
}

/* A loop with a directive that updates the variable of a reduction around it takes part. */
void inherit_reductions(PassContext *context) {
    inherit_in(context, &context->kernel->body, &context->region->reductions);
}
