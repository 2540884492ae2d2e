/* Plans a kernel: reads its profile (profile.h), settles what is not free (constraints.c), and
 * searches the rest (search.c) under the cost model (model.h). */
#include "backend/gpu/model/plan.h"

#include "backend/gpu/model/search.h"
#include "schedule/profile/code_size.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A second compilation must promise this much of the time, and this many microseconds a launch. */
static const double revision_share = 0.15, revision_us = 2;

enum { UNHINDERED_REGISTERS = 32 }; /* with which an SM holds all of its threads */

static Plan plan_of(const PlanInput *input, const Profile *profile, Schedule schedule,
                    const ShapeChoice *choice) {
    const Shape *shape = &choice->shape;
    memcpy(schedule.block, shape->block, sizeof schedule.block);
    memcpy(schedule.coarsen, shape->coarsen, sizeof schedule.coarsen);
    /* With one iteration along the innermost loop the layouts place iterations alike, but only
     * the adjacent one asks for wide accesses. */
    bool wide = shape->coarsen[0] == 1 && choice->price.access_bytes > 0 &&
                input->request->layout == LAYOUT_OPEN && !(input->disabled & OPTIMIZE_COARSEN);
    schedule.layout = shape->adjacent || wide ? LAYOUT_ADJACENT : LAYOUT_STRIDED;
    schedule.lanes = shape->lanes;
    schedule.unroll = shape->unroll;
    name_flattened(input, profile, shape, &schedule);
    Plan plan = {schedule, choice->price.registers, choice->price.us,
                 limit_name(choice->price.limit), .as_request = schedule};
    if (!profile->has_shared_loops || nest_of_kernel(input->kernel, false).depth < profile->depth)
        plan.as_request.lanes = 0;
    if (profile->scopes.count == 1)
        plan.as_request.unroll = 0;
    return plan;
}

/* With room for an estimate that is too low, lest the back end spill. */
static int least_blocks(const Target *target, const ShapeChoice *choice) {
    if (choice->shape.unroll == 1 && !choice->price.spills)
        return 0;
    int registers = choice->price.registers * 5 / 4 + 8, most = target->limits->thread_registers;
    registers = registers < most ? registers : most;
    int fitting = target_resident_blocks(target, shape_threads(&choice->shape), registers, 0);
    return (int)fmax(1, fmin(fitting, ceil(choice->price.tiles / target->gpu.sm_count)));
}

static Shape shape_of(const Schedule *schedule) {
    Shape shape = {.adjacent = schedule->layout == LAYOUT_ADJACENT,
                   .lanes = schedule->lanes,
                   .unroll = schedule->unroll,
                   .register_cap = schedule->registers,
                   .flattened = schedule->flattened.count ? schedule->flattened.count - 1 : 0};
    memcpy(shape.block, schedule->block, sizeof shape.block);
    memcpy(shape.coarsen, schedule->coarsen, sizeof shape.coarsen);
    return shape;
}

static double instructions_of(const Model *model, const Shape *shape) {
    return code_instructions(&model->profile->kernel->body) * shape_copies(shape);
}

static double unhindered_us(Model model, const ShapeChoice *choice) {
    model.feedback =
        (Feedback){.copies = choice->shape.lanes > 1 ? 1 : shape_copies(&choice->shape),
                   .extra_registers = UNHINDERED_REGISTERS - choice->price.estimated_registers};
    return model_price(&model, &choice->shape).us;
}

static ShapeChoice revise(Arena *arena, Model *model, const Constraints *constraints,
                          const Plan *first, int registers, int local_bytes, Choices *priced) {
    Shape shape = shape_of(&first->schedule);
    /* Private arrays are in local memory by design, and the profile has counted their traffic. */
    int64_t spilled = local_bytes - model->profile->private_bytes * shape_copies(&shape);
    int estimate = model_price(model, &shape).estimated_registers;
    model->feedback = (Feedback){.copies = shape.lanes > 1 ? 1 : shape_copies(&shape),
                                 .extra_registers = registers - estimate,
                                 .local_bytes = spilled > 0 ? (int)spilled : 0};
    ShapeChoice kept = {shape, model_price(model, &shape), .compiled = true};
    /* The back end fills the registers that `least_blocks` leaves it, whether it must or not. */
    if ((registers <= estimate || first->least_blocks) && spilled <= 0)
        return kept;
    ShapeChoice other = search_shapes(arena, model, constraints, priced);
    double gain = kept.price.us - other.price.us;
    bool pays = gain >= revision_share * kept.price.us && gain >= revision_us &&
                repays_compiling(instructions_of(model, &other.shape), gain);
    return pays ? other : kept;
}

static int compare_scores(const void *a, const void *b) {
    const ShapeChoice *x = a, *y = b;
    return x->score != y->score ? (x->score > y->score) - (x->score < y->score)
                                : memcmp(x->shape.block, y->shape.block, sizeof x->shape.block);
}

static void list_alternatives(const PlanInput *input, const Profile *profile, Choices *priced,
                              Plan *made) {
    if (priced->count)
        qsort(priced->items, (size_t)priced->count, sizeof(ShapeChoice), compare_scores);
    made->alternatives.items = arena_array(input->arena, Alternative, priced->count);
    made->alternatives.capacity = priced->count;
    vector_each(choice, priced) {
        /* Fitting blocks to short rows may give a usual one again. */
        if (choice > priced->items &&
            memcmp(choice->shape.coarsen, choice[-1].shape.coarsen, sizeof choice->shape.coarsen) ==
                0 &&
            choice->shape.adjacent == choice[-1].shape.adjacent &&
            choice->shape.flattened == choice[-1].shape.flattened &&
            compare_scores(choice, choice - 1) == 0)
            continue;
        Schedule request = plan_of(input, profile, (Schedule){0}, choice).as_request;
        request.unroll = 0;
        const Price *price = &choice->price;
        vector_push(input->arena, &made->alternatives,
                    (Alternative){request, price->us, choice->score, price->registers,
                                  limit_name(price->limit), price->busy});
    }
}

Plan plan_revise(const PlanInput *input, const Plan *first, int registers, int local_bytes) {
    Schedule schedule = *input->request;
    Profile profile = order_and_profile(input, &schedule);
    profile_group(input->arena, input->facts, &profile);
    Model model = model_start(&profile, input->target);
    Constraints constraints = constraints_of(input, &profile, schedule.flattened.count);
    Arena *scratch = arena_create();
    Choices priced = {0};
    ShapeChoice choice =
        first ? revise(scratch, &model, &constraints, first, registers, local_bytes, &priced)
              : search_shapes(scratch, &model, &constraints, &priced);
    remark_on_choice(input, &model, &choice);
    Plan made = plan_of(input, &profile, schedule, &choice);
    made.least_blocks = least_blocks(input->target, &choice);
    made.unhindered_us = unhindered_us(model, &choice);
    made.overfills = choice.price.waves > 1;
    made.instructions = instructions_of(&model, &choice.shape);
    made.footprint_bytes = model.footprint_bytes;
    made.flops = profile.flops;
    for (int axis = 0; axis < NEST_MAX_DEPTH; axis++)
        made.flops *= profile.trips[axis];
    if (first && !priced.count)
        made.alternatives = first->alternatives;
    else
        list_alternatives(input, &profile, &priced, &made);
    arena_destroy(scratch);
    return made;
}

Plan plan_kernel(const PlanInput *input) {
    return plan_revise(input, NULL, 0, 0);
}
