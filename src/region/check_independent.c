/* Checks what a region's directives claim against its code.
 *
 *     kernels; for i, gang: a[i + 1] = a[i]    ->    for i, auto: a[i + 1] = a[i]
 */
#include "region/region_passes.h"

#include "analysis/dependence/independence.h"
#include "analysis/dependence/subscripts.h"
#include "analysis/dependence/witness.h"
#include "analysis/iteration.h"
#include "ir/walk.h"
#include "region/auto_scalars.h"

typedef struct {
    IrKernel *whole;
    const LoopLiveness *liveness;
    Pointers pointers;
    const AliasAssumptions *incoming;
    Diagnostics *diagnostics;
} PromiseCheck;

/* A loop that reduces an array cannot be left to the analysis, so it has to need no test. */
static bool reduces_array_safely(const PromiseCheck *state, const AccessList *list,
                                 const LoopLevel *level) {
    bool reduces_array = false;
    vector_each(other, &list->levels)
        reduces_array |= first_array((*other)->loop) != NULL;
    const IrExpr *condition =
        reduces_array
            ? test_independence(list, level, state->incoming, false, ROWS_UNKNOWN).condition
            : NULL;
    return condition && condition->op == IR_CONSTANT &&
           !plan_scalars(state->whole, level->loop, state->liveness, NULL).reason;
}

static void leave_to_analysis(IrStmt *loop) {
    bool names_extremum = loop->loop.names_extremum;
    make_in_order(loop);
    loop->loop.order = IR_AUTO;
    loop->loop.names_extremum = names_extremum;
}

/* Loops under one directive go together. */
static void withdraw_presumptions(const PromiseCheck *state, const AccessList *list) {
    int count = list->levels.count;
    LoopLevel *const *levels = list->levels.items;
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && levels[end]->loop->loop.collapsed)
            end++;
        bool stays = true;
        for (int k = first; k < end && stays && levels[first]->loop->loop.is_presumed; k++)
            stays = reduces_array_safely(state, list, levels[k]);
        for (int k = first; k < end && !stays; k++)
            leave_to_analysis(levels[k]->loop);
    }
}

static void check_nest(const PromiseCheck *state, const AccessList *list) {
    const IrRegion *region = state->whole->region;
    bool is_broken = false;
    vector_each(level, &list->levels) {
        const IrStmt *loop = (*level)->loop;
        const char *found = ir_is_parallel_loop(loop) ? certain_dependence(list, *level) : NULL;
        bool has_one_gang = region->gang_count && ir_is_constant(region->gang_count, 1);
        /* A gang that knows its number may keep a sum of its own in memory. */
        bool has_own_trips = has_one_gang || (region->gang_count && loop->loop.chunk);
        bool may_be_meant =
            loop->loop.is_presumed || (has_own_trips && loop->loop.levels == IR_GANG);
        if (found && !may_be_meant)
            diagnose(state->diagnostics, SEVERITY_WARNING, loop->at,
                     "the iterations of this loop are not independent: %s", found);
        is_broken |= found && !region->redundant;
    }
    vector_each(level, &list->levels) {
        if (is_broken && ir_is_parallel_loop((*level)->loop))
            leave_to_analysis((*level)->loop);
    }
}

static void check_block(const PromiseCheck *state, const IrBlock *block) {
    IrKernel *whole = state->whole;
    vector_each(item, block) {
        if (!ir_is_parallel_loop(*item)) {
            check_block(state, &(*item)->body);
            check_block(state, &(*item)->otherwise);
            continue;
        }
        Arena *arena = arena_create();
        AccessList list = list_subscripts(&whole->scope, arena, &state->pointers, *item);
        withdraw_presumptions(state, &list);
        check_nest(state, &list);
        arena_destroy(arena);
    }
}

void check_promises(IrKernel *whole, VarSet outlives, const AliasAssumptions *incoming,
                    Diagnostics *diagnostics) {
    LoopLiveness liveness = {0};
    if (!whole->region->redundant)
        liveness = loop_liveness(&whole->scope, &whole->body, outlives);
    PromiseCheck state = {whole, &liveness, pointers_trace(&whole->scope, &whole->body), incoming,
                          diagnostics};
    check_block(&state, &whole->body);
}

/* Only loops that the region is sure to reach count, and bounds that it does not change. */
void check_sections(PassContext *context) {
    IrKernel *whole = context->kernel;
    IrScope *scope = &whole->scope;
    Pointers pointers = pointers_trace(scope, &whole->body);
    VarSet assigned = pointers.assigned;
    if (ir_contains(&whole->body, IR_GOTO))
        return;
    for (int k = 0; k < whole->body.count; k++) {
        Arena *arena = arena_create();
        AccessList list = {0};
        vector_each(mapped, &whole->region->notes) {
            if (whole->body.items[k]->kind != IR_FOR || mapped->kind != IR_NOTE_SECTION ||
                set_has(assigned, mapped->variable) || expr_reads_any(mapped->value, assigned) ||
                expr_reads_any(mapped->offset, assigned))
                continue;
            list = list.levels.count
                       ? list
                       : list_subscripts(scope, arena, &pointers, whole->body.items[k]);
            warn_outside_section(&list, mapped, context->diagnostics);
        }
        arena_destroy(arena);
    }
}
