/* Chooses the order of a nest's loops from the strides of its accesses. */
#include "backend/gpu/model/search.h"

#include "analysis/strides.h"

#include <math.h>
#include <string.h>

static void choose_order(const PlanInput *input, const Nest *nest, Schedule *schedule) {
    IrScope scope = input->kernel->scope;
    scope.arena = input->arena;
    AccessList list = accesses_of(&scope, &input->kernel->body);
    list.typical = input->facts->typical;
    int first = unit_stride_loop(&list, nest), last = nest->depth - 1;
    if (first == last)
        return;
    diagnose(input->diagnostics, SEVERITY_REMARK, input->kernel->at,
             "neighbouring threads take neighbouring values of '%s', not of '%s': their accesses "
             "should touch %.1f times fewer bytes",
             loop_id(input->arena, nest, first).text, loop_id(input->arena, nest, last).text,
             bytes_per_step(&list, nest->loops[last], LONGEST_USEFUL_STRIDE) /
                 bytes_per_step(&list, nest->loops[first], LONGEST_USEFUL_STRIDE));
    /* The others follow by their strides, so that blocks which run together lie together. */
    unsigned placed = 0;
    for (int next = first; next >= 0;) {
        vector_push(input->arena, &schedule->order, loop_id(input->arena, nest, next));
        placed |= 1U << next;
        next = -1;
        for (int k = last; k >= 0; k--)
            if (!(placed >> k & 1) &&
                (next < 0 || bytes_per_step(&list, nest->loops[k], INFINITY) <
                                 bytes_per_step(&list, nest->loops[next], INFINITY)))
                next = k;
    }
}

/* Numbers the loops of the request. False, with a warning, unless each is one of the nest. */
static bool take_request(const PlanInput *input, const Nest *nest, Schedule *schedule) {
    unsigned taken = 0;
    vector_each(loop, &input->request->order) {
        int k = find_loop(nest, *loop);
        if (k < 0 || taken >> k & 1) {
            diagnose(input->diagnostics, SEVERITY_WARNING, input->kernel->at,
                     "'order' is ignored: '%s' is not the index of exactly one loop of the "
                     "parallel nest, whose loops alone may change places",
                     loop->text);
            schedule->order.count = 0;
            return false;
        }
        taken |= 1U << k;
        vector_push(input->arena, &schedule->order, loop_id(input->arena, nest, k));
    }
    return taken;
}

static Nest nest_to_plan(const PlanInput *input) {
    return nest_of_kernel(input->kernel,
                          !(input->disabled & OPTIMIZE_SPLIT) && !input->request->lanes);
}

/* Moves the loops that the request flattens to the front of the order. */
static void put_flattened_first(const PlanInput *input, const Nest *nest, Schedule *schedule) {
    unsigned named = 0;
    vector_each(loop, &schedule->flattened) {
        int k = find_loop(nest, *loop);
        if (k < 0 || named >> k & 1) {
            diagnose(input->diagnostics, SEVERITY_WARNING, input->kernel->at,
                     "split(%s) is dropped: it is not one of the region's outer, tightly nested "
                     "parallel loops",
                     loop->text);
            schedule->flattened.count = 0;
            return;
        }
        named |= 1U << k;
    }
    int positions[NEST_MAX_DEPTH] = {0};
    ordered_positions(schedule, nest->depth, positions);
    bool are_first = true;
    for (int k = 0; k < schedule->flattened.count; k++)
        are_first &= named >> positions[k] & 1;
    if (are_first)
        return;
    schedule->order.count = 0;
    for (unsigned is_other = 0; is_other < 2; is_other++)
        for (int k = 0; k < nest->depth; k++)
            if ((named >> positions[k] & 1) != is_other)
                vector_push(input->arena, &schedule->order,
                            loop_id(input->arena, nest, positions[k]));
}

void name_flattened(const PlanInput *input, const Profile *profile, const Shape *shape,
                    Schedule *schedule) {
    memset(&schedule->flattened, 0, sizeof schedule->flattened);
    Nest nest = shape->flattened ? nest_to_plan(input) : (Nest){0};
    for (int k = 0; k < nest.depth; k++)
        for (int axis = 0; axis <= shape->flattened; axis++)
            if (profile->loops[axis] == nest.loops[k])
                vector_push(input->arena, &schedule->flattened, loop_id(input->arena, &nest, k));
}

Profile order_and_profile(const PlanInput *input, Schedule *schedule) {
    bool may_split = !(input->disabled & OPTIMIZE_SPLIT);
    Nest nest = nest_to_plan(input);
    memset(&schedule->order, 0, sizeof schedule->order);
    if (may_split && !take_request(input, &nest, schedule) && nest.depth > 1)
        choose_order(input, &nest, schedule);
    put_flattened_first(input, &nest, schedule);
    Nest ordered = nest;
    int positions[NEST_MAX_DEPTH] = {0};
    ordered_positions(schedule, nest.depth, positions);
    for (int k = 0; k < nest.depth; k++)
        ordered.loops[nest.depth - 1 - k] = nest.loops[positions[k]];
    return profile_kernel(input->arena, input->kernel, input->facts, &ordered);
}
