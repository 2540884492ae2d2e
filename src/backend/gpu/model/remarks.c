/* Each remark compares the choice with the same shape less one decision. */
#include "backend/gpu/model/search.h"

#include <math.h>

static const char *index_of(const Profile *profile, int axis) {
    const char *name = axis < profile->depth ? profile->loops[axis]->variable->name : NULL;
    return name ? name : "the loop";
}

static void add_times(Text *text, const Price *with, const Price *without, const char *otherwise) {
    text_format(text, "predicted %.1f us, against %.1f us %s", with->us, without->us, otherwise);
}

/* Names what coarsening relieves most, by what held the kernel back without it. */
static bool add_gain(Text *text, const Price *after, const Price *before) {
    if (after->us >= before->us)
        return false;
    size_t start = text->length;
    if (before->limit == LIMIT_BLOCK_STARTS)
        text_format(text, ": blocks to start fall from %.0f to %.0f", before->tiles, after->tiles);
    const char *separator = text->length > start ? ";" : ":";
    if (after->loads_per_iteration < 0.9 * before->loads_per_iteration)
        text_format(text, "%s loads per iteration fall from %.4g to %.4g", separator,
                    before->loads_per_iteration, after->loads_per_iteration);
    else if (after->bytes_in_flight_per_sm > 1.1 * before->bytes_in_flight_per_sm)
        text_format(text, "%s bytes in flight rise from %.3g to %.3g KiB per SM", separator,
                    before->bytes_in_flight_per_sm / 1024, after->bytes_in_flight_per_sm / 1024);
    return text->length > start;
}

static void describe_coarsening(Text *text, Text *detail, const Model *model,
                                const ShapeChoice *choice) {
    const Shape *shape = &choice->shape;
    Shape plain = *shape;
    plain.coarsen[0] = plain.coarsen[1] = plain.coarsen[2] = 1;
    Price before = model_price(model, &plain);
    text_format(text, "%d iterations per %s", shape_copies(shape),
                shape->lanes > 1 ? "team" : "thread");
    const char *separator = " (";
    for (int axis = 0; axis < TILED_AXES && model->profile->depth > 1; axis++)
        if (shape->coarsen[axis] > 1) {
            text_format(text, "%s%d along %s", separator, shape->coarsen[axis],
                        index_of(model->profile, axis));
            separator = ", ";
        }
    text_add(text, model->profile->depth > 1 ? ")" : "");
    if (shape->adjacent && choice->price.access_bytes)
        text_format(text, ", with %d-byte accesses", choice->price.access_bytes);
    text_add(detail, add_gain(text, &choice->price, &before) ? "; " : ": ");
    add_times(detail, &choice->price, &before, "with one");
}

static void describe_flattening(Text *text, Text *detail, const Model *model,
                                const ShapeChoice *choice) {
    (void)detail;
    double row = 1;
    text_add(text, "the loops over");
    for (int axis = choice->shape.flattened; axis >= 0; axis--) {
        text_format(text, " '%s'%s", index_of(model->profile, axis),
                    axis > 1 ? ","
                    : axis   ? " and"
                             : "");
        row *= model->profile->trips[axis];
    }
    text_format(text,
                " are flattened into one of %.0f iterations, so that rows of %.0f fill whole warps",
                row, model->profile->trips[0]);
}

static void describe_interior(Text *text, Text *detail, const Model *model,
                              const ShapeChoice *choice) {
    (void)detail, (void)model, (void)choice;
    text_add(text, "the interior is split off: a thread tests for the boundary once, and then runs "
                   "its iterations together");
}

static void describe_lanes(Text *text, Text *detail, const Model *model,
                           const ShapeChoice *choice) {
    const ProfileScope *busiest = &model->profile->scopes.items[0];
    vector_each(scope, &model->profile->scopes)
        if (scope->independent && (!busiest->independent || scope->runs > busiest->runs))
            busiest = scope;
    Shape other = choice->shape;
    other.block[0] = other.lanes == shape_threads(&other) ? other.lanes : 128;
    other.block[1] = other.block[2] = other.coarsen[0] = other.coarsen[1] = other.coarsen[2] = 1;
    other.lanes = choice->shape.lanes == other.block[0] ? 1 : other.block[0];
    Price price = model_price(model, &other);
    if (choice->shape.lanes == 1)
        text_add(text, "one thread runs");
    else
        text_format(text, "%d lanes share", choice->shape.lanes);
    text_format(text, " each inner %s, of %s%.0f iterations",
                busiest->optional ? "sum" : "parallel loop",
                busiest->constant ? "" : "an estimated ", busiest->shared_trips);
    text_add(detail, ": ");
    add_times(detail, &choice->price, &price,
              other.lanes == 1 ? "with one lane" : "with a whole block");
}

static void describe_unrolling(Text *text, Text *detail, const Model *model,
                               const ShapeChoice *choice) {
    Shape rolled = choice->shape;
    rolled.unroll = 1;
    Price before = model_price(model, &rolled);
    text_format(text, "inner loops unrolled %d times, loads first", choice->shape.unroll);
    text_add(detail, ": ");
    add_times(detail, &choice->price, &before, "without");
    text_format(detail, " (about %d registers, from %d)", choice->price.registers,
                before.registers);
}

static void describe_limit(Text *text, Text *detail, const Model *model,
                           const ShapeChoice *choice) {
    (void)text;
    const Price *price = &choice->price;
    text_format(detail, "predicted %.1f us on %s%s, limited by %s", price->us,
                model->target->gpu.name, model->profile->sizes_known ? "" : " if sizes are large",
                limit_name(price->limit));
    if (price->limit == LIMIT_MEMORY)
        text_format(detail, " (%.0f MB at %.0f GB/s)", price->memory_bytes * 1e-6,
                    price->memory_bytes * 1e-3 / price->us);
    text_format(detail, ", with %.0f warps per SM at %s%d registers; %.0f%% of lanes have work",
                price->warps_per_sm, choice->compiled ? "" : "about ", price->registers,
                floor(price->busy * 100 + 0.5));
}

void remark_on_choice(const PlanInput *input, const Model *model, const ShapeChoice *choice) {
    const struct {
        bool applies;
        void (*describe)(Text *, Text *detail, const Model *, const ShapeChoice *);
    } remarks[] = {
        {model->profile->has_shared_loops && model->profile->depth > 0, describe_lanes},
        {choice->shape.flattened > 0, describe_flattening},
        {shape_copies(&choice->shape) > 1, describe_coarsening},
        {shape_copies(&choice->shape) > 1 && input->kernel->has_interior, describe_interior},
        {choice->shape.unroll > 1, describe_unrolling},
        {true, describe_limit},
    };
    for (int k = 0; k < COUNT_OF(remarks) && input->diagnostics; k++) {
        if (!remarks[k].applies)
            continue;
        Text text = {.arena = input->arena}, detail = text;
        remarks[k].describe(&text, &detail, model, choice);
        diagnose(input->diagnostics, SEVERITY_REMARK, input->kernel->at, "%s", text_string(&text));
        diagnose_detail(input->diagnostics, "%s", text_string(&detail));
    }
}
