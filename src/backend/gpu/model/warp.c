/* What one warp does in a shape: its instructions, its use of L1, its waits and its registers. */
#include "backend/gpu/model/model_parts.h"

#include "analysis/iteration.h"

#include <math.h>

enum {
    BASE_REGISTERS = 12, /* indices and addresses */
    LEAST_REGISTERS = 4,
    LOOP_REGISTERS = 4,    /* that a loop keeps for itself */
    ROUTINE_REGISTERS = 8, /* that a library function works in */
    SHUFFLE_CYCLES = 30,
    BACK_END_UNROLL = 4, /* of a loop that does not go in full */
};

/* What one thread loads in one trip of a scope. */
typedef struct {
    double words;
    double repeats; /* the most instructions that the copies make of one load */
} Loads;

Box spread_over_rows(const Profile *profile, const Shape *shape, double count) {
    Box box = box_of_one();
    for (int axis = 0; axis <= shape->flattened; axis++) {
        box.extent[axis] = axis < shape->flattened ? smaller(count, profile->trips[axis]) : count;
        count /= box.extent[axis];
    }
    return box;
}

ThreadMapping map_shape(const Model *model, const Shape *shape) {
    const GpuAttributes *gpu = &model->target->gpu;
    ThreadMapping mapping = {model->profile, shape, .warp = gpu->warp_lanes};
    mapping.jammed = shape->lanes > 1 ? 1 : shape_copies(shape);
    double threads = smaller(gpu->threads_per_sm,
                             larger(mapping.warp, shape_threads(shape)) * gpu->blocks_per_sm);
    mapping.free_registers = smaller(64, larger(32, gpu->registers_per_sm / threads));
    mapping.loop_words = mapping.free_registers - BASE_REGISTERS - LOOP_REGISTERS;
    double left = larger(1, (double)mapping.warp / shape->lanes);
    double in_row = smaller(left, (double)shape->block[0] / shape->lanes);
    mapping.lanes = spread_over_rows(model->profile, shape, in_row);
    left /= in_row;
    for (int axis = shape->flattened + 1; axis < TILED_AXES; axis++) {
        mapping.lanes.extent[axis] = smaller(left, shape->block[axis]);
        left /= mapping.lanes.extent[axis];
    }
    return mapping;
}

/* The trips of a scope that a warp makes for one copy. It stays until its last lane is done; uneven
 * counts are taken to spread evenly from a quarter to seven quarters of their mean. */
static double warp_trips(const ThreadMapping *mapping, const ProfileScope *scope) {
    double lanes = mapping->shape->lanes, teams = larger(1, mapping->warp / lanes);
    double longest = scope->uneven ? 1 + 0.75 * (teams - 1) / (teams + 1) : 1;
    if (lanes == 1 || scope->shared_trips == 1)
        return scope->runs * longest;
    double passes = scope->shared_trips * longest / lanes;
    return scope->runs / scope->shared_trips *
           (scope->uneven ? larger(1, passes + 0.5) : ceil(passes));
}

/* Trips of a loop that become straight-line code. */
static double unrolled_trips(const ThreadMapping *mapping, const ProfileScope *scope) {
    if (scope->axis < 0 || (scope->independent && mapping->shape->lanes > 1))
        return 1;
    if (scope->may_unroll && mapping->shape->unroll > 1)
        return smaller(scope->trips, mapping->shape->unroll);
    if (scope->unrolled_size * mapping->jammed <= FULL_UNROLL_COPIES)
        return scope->trips;
    return scope->may_unroll && scope->constant ? BACK_END_UNROLL : 1;
}

/* A thread's accesses to one stream, in one trip of its scope. */
typedef struct {
    double elements, instructions;
    double spacing[TILED_AXES]; /* iterations between neighbouring threads */
    int width;                  /* bytes of the widest instruction */
} Accesses;

/* Joins the elements that a thread has side by side into aligned accesses of up to 16 bytes. */
static void widen(const AccessStream *stream, const double tile[TILED_AXES], double window,
                  int loop_axis, Accesses *accesses) {
    const Pattern *pattern = &stream->pattern;
    bool dense = stream->span == stream->points[0] / stream->rows[0] * pattern->bytes;
    int64_t run = dense ? stream->span : pattern->bytes;
    int64_t multiples = stream->alignment;
    int along = -1;
    for (int k = 0; k < stream->moving; k++) {
        int axis = stream->by_stride[k];
        double side_by_side = axis < TILED_AXES ? tile[axis] : axis == loop_axis ? window : 1;
        multiples |= pattern->stride[axis] * (int64_t)side_by_side;
        if (along < 0 && pattern->stride[axis] == run && side_by_side > 1) {
            along = axis;
            run *= (int64_t)side_by_side;
        }
    }
    multiples |= run;
    int width = (int)(multiples & -multiples);
    if (width <= pattern->bytes || pattern->kind == ACCESS_ATOMIC)
        return;
    accesses->width = width;
    double per_access = (double)width / pattern->bytes, ends = 0, per_end = per_access;
    if (along >= 0 && along < TILED_AXES && stream->halo[along] > 0) {
        /* The neighbours past either end of a run fill an access only if they are many. */
        double one[TILED_AXES] = {tile[0], tile[1], tile[2]};
        one[along] = 1;
        double first = footprint_points(stream, stream->points, one);
        double each = (footprint_points(stream, stream->points, tile) - first) / (tile[along] - 1);
        ends = accesses->elements * (first - each) / (first + each * (tile[along] - 1));
        per_end = smaller(per_access, larger(1, stream->halo[along] / 2.0));
    }
    accesses->instructions = (accesses->elements - ends) / per_access + ends / per_end;
}

/* In a[i + k], once k is unrolled, the next trip needs what the next copy has loaded. Gives the
 * share of the loads that remain. */
static double sliding_share(const ThreadMapping *mapping, const Pattern *pattern,
                            const double tile[TILED_AXES]) {
    const ProfileScope *scopes = mapping->profile->scopes.items;
    double share = 1;
    for (int scope = pattern->scope; scope > 0; scope = scopes[scope].parent) {
        double window = unrolled_trips(mapping, &scopes[scope]);
        int axis = footprint_twin_axis(pattern, scopes[scope].axis);
        if (axis >= 0)
            share *= (tile[axis] + window - 1) / (tile[axis] * window);
    }
    return share;
}

static Accesses thread_accesses(const ThreadMapping *mapping, const AccessStream *stream) {
    const Shape *shape = mapping->shape;
    const Pattern *pattern = &stream->pattern;
    const ProfileScope *scope = &mapping->profile->scopes.items[pattern->scope];
    bool jammed = shape->lanes == 1 && !pattern->serial;
    Accesses accesses = {.width = pattern->bytes};
    double tile[TILED_AXES], repeats = 1;
    for (int axis = 0; axis < TILED_AXES; axis++) {
        bool adjacent = shape->lanes == 1 && (axis > 0 || shape->adjacent);
        bool moves = pattern->stride[axis];
        for (int other = 1; axis == 0 && other <= shape->flattened; other++)
            moves |= pattern->stride[other] != 0;
        accesses.spacing[axis] = adjacent ? shape->coarsen[axis] : 1;
        /* Neighbours in flattened loops may lie in different rows, so they share nothing. */
        tile[axis] =
            jammed && adjacent && (axis > 0 || !shape->flattened) ? shape->coarsen[axis] : 1;
        if (!jammed || moves || pattern->kind == ACCESS_ATOMIC)
            repeats *= shape->coarsen[axis] / (moves ? tile[axis] : 1);
    }
    accesses.elements = repeats * footprint_points(stream, stream->points, tile);

    if (pattern->kind == ACCESS_LOAD && !pattern->scattered)
        accesses.elements *= sliding_share(mapping, pattern, tile);
    accesses.instructions = accesses.elements;
    if (!pattern->serial)
        widen(stream, tile, unrolled_trips(mapping, scope), scope->axis, &accesses);
    if (accesses.elements * stream->member_share < accesses.instructions) {
        accesses.instructions = accesses.elements * stream->member_share;
        accesses.width = stream->member_bytes;
    }
    return accesses;
}

static void add_stream(const ThreadMapping *mapping, const AccessStream *stream, WarpCost *cost,
                       Loads *loads) {
    const Pattern *pattern = &stream->pattern;
    const ProfileScope *scopes = mapping->profile->scopes.items;
    Accesses accesses = thread_accesses(mapping, stream);
    Box lanes = mapping->lanes;
    double left = smaller(mapping->shape->lanes, mapping->warp);
    for (int scope = pattern->scope; scope > 0 && left > 1; scope = scopes[scope].parent)
        if (scopes[scope].independent) {
            lanes.extent[scopes[scope].axis] = smaller(left, scopes[scope].trips);
            left /= lanes.extent[scopes[scope].axis];
        }
    double times = stream->count * warp_trips(mapping, &scopes[pattern->scope]);
    double bytes = accesses.elements * pattern->bytes;
    double words = larger(accesses.instructions, bytes / WORD_BYTES);
    double lines = footprint_pieces(stream, &lanes, accesses.spacing, accesses.width, LINE_BYTES);
    if (pattern->scattered)
        lines = larger(1, lines / GATHER_SHARING);
    if (pattern->scattered || scopes[pattern->scope].uneven)
        lines *= irregular_lines;
    /* L1 hands over one word a lane in a cycle, and looks up one line. */
    cost->l1_cycles += times * larger(words, accesses.instructions * lines * line_cycles);
    cost->work[UNIT_ISSUE] += times * accesses.instructions;
    if (accesses.width > pattern->bytes && accesses.width > cost->access_bytes)
        cost->access_bytes = accesses.width;
    if (pattern->kind != ACCESS_LOAD) {
        double sent = SECTOR_BYTES * footprint_pieces(stream, &lanes, accesses.spacing,
                                                      accesses.width, SECTOR_BYTES);
        double unwritten = larger(0, sent - mapping->warp * accesses.width);
        cost->store_bytes +=
            times * accesses.instructions * (sent + unwritten * partial_store_cost);
        return;
    }
    cost->loads += times * accesses.elements;
    cost->loaded_bytes += times * bytes;
    if (pattern->serial || mapping->shape->lanes > 1) {
        loads->words += stream->count * words / shape_copies(mapping->shape);
    } else {
        loads->words += stream->count * words;
        loads->repeats = larger(loads->repeats, accesses.instructions / stream->points[0]);
    }
}

/* The registers that a scope takes, if its loads fill `words` in each trip. */
static double scope_registers(const ThreadMapping *mapping, const ProfileScope *scope,
                              double words) {
    double held =
        mapping->profile->held_words * mapping->jammed + scope->has_routine * ROUTINE_REGISTERS;
    if (scope->axis >= 0) {
        double trips = mapping->shape->unroll > 1 ? unrolled_trips(mapping, scope) : 1;
        return BASE_REGISTERS + held + larger(words * trips, words > 0 ? mapping->loop_words : 0);
    }
    /* Results take the place of what was loaded for them. To save registers the back end splits
     * many loads into batches. */
    double at_once = BASE_REGISTERS + larger(held, words);
    return smaller(at_once, larger(mapping->free_registers, BASE_REGISTERS + held + words / 6));
}

static void add_scope(const ThreadMapping *mapping, const ProfileScope *scope, Loads loads,
                      WarpCost *cost) {
    const Shape *shape = mapping->shape;
    double trips = warp_trips(mapping, scope), copies = shape_copies(shape);
    for (unsigned set = 0; set < TILED_SETS; set++) {
        double times = trips;
        unsigned varies = set | (shape->flattened > 0);
        for (int axis = 0; axis < TILED_AXES; axis++)
            times *= varies >> axis & 1 || shape->lanes > 1 ? shape->coarsen[axis] : 1;
        for (Unit unit = 0; unit < UNIT_COUNT; unit++)
            cost->work[unit] += times * scope->work[set][unit];
    }

    double room = larger(cost->registers, mapping->free_registers) - BASE_REGISTERS;
    double words = loads.words, batches = larger(1, words / room);
    /* The back end leaves each copy's load behind the branches of the copy before. */
    if (scope->has_routine)
        batches = larger(batches, loads.repeats);
    if (scope->axis >= 0 && scope->may_unroll && words > 0) {
        bool ours = shape->unroll > 1 && unrolled_trips(mapping, scope) > 1;
        double overlapped = ours ? unrolled_trips(mapping, scope)
                            : scope->constant
                                ? mapping->loop_words / words
                                : smaller(mapping->loop_words / words, BACK_END_UNROLL) / 2;
        batches /= larger(1, smaller(overlapped, trips));
    }
    cost->rounds +=
        trips * batches * (scope->chain * copies / mapping->jammed + scope->serial_chain * copies);

    if (scope->reduces && shape->lanes > 1) {
        double steps = log2(shape->lanes) * copies *
                       warp_trips(mapping, &mapping->profile->scopes.items[scope->parent]);
        cost->work[UNIT_ISSUE] += 3 * steps; /* two halves to shuffle, and one sum */
        cost->l1_cycles += 2 * steps;
        cost->sync_cycles += SHUFFLE_CYCLES * steps;
    }
}

static void settle_registers(const Model *model, const ThreadMapping *mapping, double wanted,
                             WarpCost *cost) {
    const Shape *shape = mapping->shape;
    const Feedback *feedback = &model->feedback;
    cost->estimated_registers = (int)ceil(smaller(wanted, 1e6));
    if (feedback->copies) {
        /* Half of the surprise is taken to come with each copy. */
        double scale = (1 + mapping->jammed / feedback->copies) / 2;
        wanted = ceil(wanted) + feedback->extra_registers * scale;
        cost->spilled_words =
            (int)(feedback->local_bytes * mapping->jammed / feedback->copies / WORD_BYTES);
    }
    int warp = model->target->gpu.warp_lanes, limit = model->target->limits->thread_registers;
    int warps = (shape_threads(shape) + 4 * warp - 1) / (4 * warp) * 4;
    int most = model->target->gpu.registers_per_sm / (warps * warp) / 8 * 8;
    most = most < limit ? most : limit;
    if (shape->register_cap && shape->register_cap < most)
        most = shape->register_cap;
    cost->registers = (int)ceil(larger(smaller(wanted, most), LEAST_REGISTERS));
    cost->spilled_words += (int)smaller(larger(0, wanted - most), 1e6);
}

WarpCost warp_cost(const Model *model, const ThreadMapping *mapping) {
    const Profile *profile = model->profile;
    WarpCost cost = {.work[UNIT_ISSUE] = setup_instructions};
    Loads loads[profile->scopes.count];
    double wanted = 0, busiest = 1;
    for (int axis = 0; axis < mapping->shape->flattened; axis++)
        cost.work[UNIT_ISSUE] +=
            mapping->shape->coarsen[0] * (constant_trips(profile->loops[axis]) < 0
                                              ? open_index_instructions
                                              : constant_index_instructions);
    for (int scope = 0; scope < profile->scopes.count; scope++)
        loads[scope] = (Loads){0};
    vector_each(stream, &profile->streams) {
        add_stream(mapping, stream, &cost, &loads[stream->pattern.scope]);
        cost.work[UNIT_ISSUE] += 2 * stream->count; /* its first address */
    }
    for (int scope = 0; scope < profile->scopes.count; scope++)
        wanted = larger(
            wanted, scope_registers(mapping, &profile->scopes.items[scope], loads[scope].words));
    settle_registers(model, mapping, wanted, &cost);
    for (int scope = 0; scope < profile->scopes.count; scope++) {
        add_scope(mapping, &profile->scopes.items[scope], loads[scope], &cost);
        busiest = larger(busiest, warp_trips(mapping, &profile->scopes.items[scope]));
    }
    double spills = 2 * cost.spilled_words * busiest; /* a store and a load */
    cost.work[UNIT_ISSUE] += spills;
    cost.l1_cycles += cost.work[UNIT_LOCAL_MEMORY] + 2 * spills;
    return cost;
}
