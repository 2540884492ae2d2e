#include "tools/proposals.h"

#include "analysis/effects.h"
#include "analysis/nest.h"
#include "ir/walk.h"
#include "schedule/schedule.h"

#include <string.h>

enum {
    MOST_CUTS = 3,
    MOST_LOOPS_UNROLLED = 3,
    FEW_CHUNKS = 4,
    SOME_CHUNKS = 64,
    MANY_CHUNKS = 1024
};

Schedule *propose(const Basis *basis, Schedules *list) {
    Schedule copy = *basis->best;
    copy.specializations.capacity = copy.specializations.count;
    copy.unrolls.capacity = copy.unrolls.count;
    copy.order.capacity = copy.splits.capacity = copy.fissions.capacity = 0;
    vector_push(basis->arena, list, copy);
    return &list->items[list->count - 1];
}

const IrKernel *kernel_of(const Basis *basis) {
    const PreparedRegion *prepared = &basis->part->region->prepared;
    const IrKernel *found = prepared->kernels.items;
    vector_each(kernel, &prepared->kernels)
        if (kernel->at.line <= basis->line && kernel->at.line > found->at.line)
            found = kernel;
    return found;
}

/* Of a statement in the region's own text; else 0. */
static int offset_of(const Basis *basis, const IrRegion *region, const IrStmt *statement) {
    ir_each_statement(written, basis->arena, &region->body)
        if ((*written)->at.line == statement->at.line && statement->at.line > region->at.line)
            return statement->at.line - region->at.line;
    return 0;
}

/* ---- Structures ---- */

static void propose_orders(const Basis *basis, Schedules *list, const Nest *nest) {
    const Schedule *chosen = &basis->variant->plan.as_request;
    int innermost = chosen->order.count ? find_loop(nest, chosen->order.items[0]) : nest->depth - 1;
    for (int k = nest->depth - 1; innermost >= 0 && k >= 0 && k >= nest->depth - 3; k--) {
        if (k == innermost)
            continue;
        Schedule *schedule = propose(basis, list);
        vector_push(basis->arena, &schedule->order, loop_id(basis->arena, nest, k));
        vector_push(basis->arena, &schedule->order, loop_id(basis->arena, nest, innermost));
    }
}

static void propose_splits(const Basis *basis, Schedules *list, const Nest *nest) {
    LoopId outer = loop_id(basis->arena, nest, 0), next = loop_id(basis->arena, nest, 1);
    Schedule *schedule = propose(basis, list);
    vector_push(basis->arena, &schedule->splits, (ScheduleSplit){outer, MANY_CHUNKS});
    if (nest->depth < 3)
        return;
    schedule = propose(basis, list);
    vector_push(basis->arena, &schedule->splits, (ScheduleSplit){outer, SOME_CHUNKS});
    vector_push(basis->arena, &schedule->splits, (ScheduleSplit){next, FEW_CHUNKS});
}

/* Each part needs an effect of its own, and starts just after another's. */
static void propose_cuts(const Basis *basis, Schedules *list, const IrKernel *kernel,
                         const IrBlock *body) {
    VECTOR(int) cuts = {0};
    int pending = 0;
    for (int k = 0; k < body->count; k++) {
        IrBlock one = ir_slice(body, k, 1);
        if (!has_effects(&one, false))
            continue;
        if (pending)
            vector_push(basis->arena, &cuts, pending);
        pending = k + 1 < body->count && body->items[k + 1]->at.line > body->items[k]->at.line
                      ? offset_of(basis, kernel->region, body->items[k + 1])
                      : 0;
    }
    int count = cuts.count < MOST_CUTS ? cuts.count : MOST_CUTS;
    for (int k = 0; k < count; k++) {
        Schedule *schedule = propose(basis, list);
        vector_push(basis->arena, &schedule->fissions,
                    cuts.items[(2 * k + 1) * cuts.count / (2 * count)]);
    }
}

Schedules propose_structures(const Basis *basis) {
    const IrKernel *kernel = kernel_of(basis);
    Nest nest = nest_of_kernel(kernel, true);
    Schedules list = {0};
    if (nest.depth > 1 && is_on(basis, OPTIMIZE_SPLIT) && !asked(basis)->order.count &&
        !asked(basis)->splits.count && !asked(basis)->flattened.count) {
        propose_orders(basis, &list, &nest);
        propose_splits(basis, &list, &nest);
    }
    if (nest.depth && is_on(basis, OPTIMIZE_FISSION) && !asked(basis)->fissions.count)
        propose_cuts(basis, &list, kernel, nest.body);
    return list;
}

Schedule with_shape(const Schedule *best, const Schedule *shape) {
    Schedule schedule = *best;
    memcpy(schedule.block, shape->block, sizeof shape->block);
    memcpy(schedule.coarsen, shape->coarsen, sizeof shape->coarsen);
    schedule.layout = shape->layout;
    schedule.lanes = shape->lanes;
    schedule.order = shape->order;
    schedule.flattened = shape->flattened;
    return schedule;
}

/* ---- Refinements ---- */

/* Whether a launch specializes on it anyway. */
static bool is_option(const Basis *basis, int parameter) {
    const JitRegion *region = basis->part->region;
    vector_each(kernel, &region->prepared.kernels) {
        Guard guard = guard_for(basis->arena, &region->prepared, kernel, region->request,
                                region->disabled, NULL);
        for (int k = 0; k < guard.option_count; k++)
            if (guard.options[k].parameter == parameter)
                return true;
    }
    return false;
}

/* All the other integers, such as the loops' bounds. Their values are listed, so that one that
 * changes from launch to launch costs no compilations. */
static void propose_values(const Basis *basis, Schedules *list) {
    const JitRegion *region = basis->part->region;
    int count = region->prepared.parameters.count;
    Situation situation = situation_new(basis->arena, count);
    situation_of_region(&situation, &region->prepared, basis->part->arguments);
    Schedule *schedule = NULL;
    for (int k = 0; k < count; k++) {
        const Parameter *parameter = &region->prepared.parameters.items[k];
        bool is_from_host = parameter->source.kind == FROM_ARGUMENT ||
                            parameter->source.kind == FROM_SHARED_SCALAR ||
                            parameter->source.kind == FROM_MEMBER;
        if (!is_from_host || !parameter->usage.used || !situation.values.known[k] ||
            !ir_is_integer(parameter->type) || !*parameter->name || strchr(parameter->name, ' ') ||
            is_option(basis, k))
            continue;
        ScheduleSpecialization entry = {.name = parameter->name};
        vector_push(basis->arena, &entry.values, situation.values.values[k].integer);
        schedule = schedule ? schedule : propose(basis, list);
        vector_push(basis->arena, &schedule->specializations, entry);
    }
}

/* The offset of the kernel's sequential loop of that number, counting from the last; or 0. */
static int loop_to_unroll(const Basis *basis, int number) {
    const IrKernel *kernel = kernel_of(basis);
    IrBlock all = ir_all_statements(basis->arena, &kernel->body);
    for (int k = all.count - 1, previous = 0; k >= 0; k--) {
        const IrStmt *loop = all.items[k];
        if (loop->kind != IR_FOR || ir_is_parallel_loop(loop) ||
            loop->loop.unroll != IR_UNROLL_OPEN)
            continue;
        int offset = offset_of(basis, kernel->region, loop);
        bool is_open = offset && offset != previous;
        vector_each(fixed, &asked(basis)->unrolls)
            is_open &= fixed->line_offset != offset;
        if (is_open && number-- == 0)
            return offset;
        previous = offset;
    }
    return 0;
}

static void propose_unrolling(const Basis *basis, Schedules *list, int offset) {
    static const int factors[] = {1, 2, 8};
    for (int k = 0; offset && k < COUNT_OF(factors); k++) {
        Schedule *schedule = propose(basis, list);
        vector_push(basis->arena, &schedule->unrolls, (ScheduleUnroll){offset, factors[k]});
    }
}

static void propose_inner_unrolling(const Basis *basis, Schedules *list) {
    int chosen = basis->variant->plan.as_request.unroll;
    for (int factor = 1; chosen && !asked(basis)->unroll && factor <= 16; factor *= 4)
        if (factor != chosen)
            propose(basis, list)->unroll = factor;
}

/* The two nearest below what it takes. */
static void propose_caps(const Basis *basis, Schedules *list) {
    const Variant *variant = basis->variant;
    int taken = variant->resources.known ? variant->resources.registers : variant->plan.registers;
    for (int cap = 128; !asked(basis)->registers && cap >= 32 && list->count < 2; cap /= 2)
        if (cap < taken)
            propose(basis, list)->registers = cap;
}

Schedules propose_refinements(const Basis *basis, int round) {
    _Static_assert(REFINING_ROUNDS == MOST_LOOPS_UNROLLED + 3, "one round for each clause or loop");
    Schedules list = {0};
    if (round == 0 && is_on(basis, OPTIMIZE_SPECIALIZE))
        propose_values(basis, &list);
    else if (round == 1 && is_on(basis, OPTIMIZE_UNROLL))
        propose_inner_unrolling(basis, &list);
    else if (round == REFINING_ROUNDS - 1 && is_on(basis, OPTIMIZE_COARSEN))
        propose_caps(basis, &list);
    else if (round >= 2 && round < 2 + MOST_LOOPS_UNROLLED && is_on(basis, OPTIMIZE_UNROLL))
        propose_unrolling(basis, &list, loop_to_unroll(basis, round - 2));
    return list;
}
