/* A load at the end of a chain of loads is likely to miss, and a processor sees only as many at
 * once as fit its window of instructions. So a short copy of the loop goes first, and only
 * prefetches.
 *
 *     for k: p = table + at[kind[k]]      for k, up to 64: prefetch(table + at[kind[k]])
 *            s += f(p[0], p[1])      ->   for k: as before
 *
 * Legal for a loop that writes no memory: the copy loads only what the loop will. */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/accesses.h"
#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "analysis/polynomial.h"
#include "transform/scalar/simplify.h"

#include <stdlib.h>

enum { LEAST_CHAIN = 2, MOST_SCOUTED_TRIPS = 64, MOST_PREFETCHES = 8 };

typedef struct {
    int *chain_of; /* by variable: how many loads lead to it in one trip */
    IrExprs prefetched;
} Scouting;

static int chain_to(const Scouting *state, const IrExpr *expr) {
    int longest = expr->op == IR_VARIABLE ? state->chain_of[expr->variable->id] : 0;
    for (int k = 0; k < expr->operand_count; k++) {
        int chain = chain_to(state, expr->operands[k]);
        longest = chain > longest ? chain : longest;
    }
    return longest + (expr->op == IR_LOAD);
}

static void prefetch_loads(Scouting *state, const IrBuilder *builder, const IrExpr *expr) {
    Arena *arena = builder->scope->arena;
    for (int k = 0; k < (ir_is_lazy(expr->op) ? 1 : expr->operand_count); k++)
        prefetch_loads(state, builder, expr->operands[k]);
    const IrExpr *address = expr->operands[0];
    if (expr->op != IR_LOAD || !ir_is_real(expr->type) || chain_to(state, address) < LEAST_CHAIN ||
        state->prefetched.count == MOST_PREFETCHES)
        return;
    int64_t gap;
    vector_each(known, &state->prefetched)
        if (differ_by_constant(arena, address, *known, &gap) && llabs(gap) < CACHE_LINE_BYTES / 2)
            return;
    vector_push(arena, &state->prefetched, address);
    add_prefetch(builder, address);
}

static bool scout_statement(const IrBuilder *builder, IrStmt *statement, void *context) {
    Scouting *state = context;
    vector_each(operand, &statement->operands)
        prefetch_loads(state, builder, *operand);
    int chain = statement->kind == IR_ASSIGN ? chain_to(state, statement->operands.items[0]) : 0;
    if (chain && chain > state->chain_of[statement->variable->id])
        state->chain_of[statement->variable->id] = chain;
    return false;
}

/* With variables of its own. Where the loop would leave, or has had its trips, the copy ends. */
static IrStmt *add_short_copy(const IrBuilder *builder, IrStmt *loop) {
    IrScope *scope = builder->scope;
    IrBlock whole = ir_block_of(&loop);
    IrRenaming renaming = ir_new_renaming(scope, scope->variable_count);
    IrVars assigned = list_assigned(scope, &whole);
    vector_each(variable, &assigned)
        if (ir_rename(&renaming, *variable)->storage == IR_SCALAR)
            ir_assign(builder, ir_renamed(&renaming, *variable), ir_use(scope, *variable));
    const IrVar *trips = ir_new_scalar(scope, NULL, IR_I32);
    ir_assign(builder, trips, ir_integer(scope, IR_I32, 0));
    int done = ir_new_label(scope); /* the copy's own labels come after this one */
    ir_clone_into(&renaming, &whole, builder->block);
    IrStmt *copy = builder->block->items[builder->block->count - 1];
    ir_each_statement(jump, scope->arena, &copy->body)
        if ((*jump)->kind == IR_GOTO && (*jump)->label < done)
            (*jump)->label = done;
    IrBuilder inside = ir_into(builder, &copy->body);
    ir_assign(&inside, trips, ir_binary_with(scope, IR_ADD, ir_use(scope, trips), 1));
    ir_goto_if(&inside, ir_binary_with(scope, IR_EQUAL, ir_use(scope, trips), MOST_SCOUTED_TRIPS),
               done);
    ir_label(builder, done);
    run_loops_in_order(builder->block);
    return copy;
}

static bool scout_loop(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const PassContext *context = passed;
    IrScope *scope = builder->scope;
    IrBlock whole = ir_block_of(&loop), scout = {0};
    if ((loop->kind != IR_FOR && loop->kind != IR_REPEAT) || is_row_loop(loop) ||
        has_effects(&loop->body, true) || ir_contains(&loop->body, IR_FOR) ||
        ir_contains(&loop->body, IR_REPEAT) || accesses_of(scope, &whole).obstacle)
        return false;
    IrStmt *copy = add_short_copy((IrBuilder[]){ir_into(builder, &scout)}, loop);
    Scouting state = {.chain_of = arena_array(scope->arena, int, scope->variable_count)};
    ir_expand_block(scope, &copy->body, scout_statement, &state);
    if (!state.prefetched.count)
        return false;
    simplify(scope, &scout, set_new(scope));
    if (2 * ir_all_exprs(scope->arena, &scout).count > ir_all_exprs(scope->arena, &whole).count)
        return false;
    ir_append_all(scope->arena, builder->block, &scout);
    diagnose(context->diagnostics, SEVERITY_REMARK, loop->at,
             "a short copy of the loop goes first, to prefetch what it loads through other loads");
    return false;
}

void scout_loops(PassContext *context) {
    if (context->target && context->schedule->vector == 1 && !(context->disabled & OPTIMIZE_UNROLL))
        ir_expand_block(&context->kernel->scope, &context->kernel->body, scout_loop, context);
}
