/* The search is exhaustive over a few hundred shapes: powers of two, blocks cut to fit short
 * rows, and such rows flattened. Unrolling is chosen last, with the registers that coarsening has
 * left. */
#include "backend/gpu/model/search.h"

#include "schedule/profile/code_size.h"

#include <math.h>
#include <string.h>

enum {
    USUAL_THREADS = 128,
    MOST_THREADS_FITTED = 256,
    FILLING_ROW = 4096, /* it leaves few lanes idle, whatever the block */
    MOST_REGISTERS_UNROLLED = 128,
    CODE_BUDGET = 768, /* instructions of all copies, which the compiler must get through */
    LEAST_LANES_UNEVEN = 4,
    STREAM_BUDGET = 96, /* copies times kinds of streams, past which coarsening only costs time */
};

/* Margins by which a bolder shape must win, since the model errs most on those. */
static const double doubling_margin = 0.007;    /* for each doubling of the copies */
static const double team_copies_margin = 0.025; /* the same, where a team runs them in turn */
static const double in_l2_margin = 0.04; /* the same, where L2 holds the data: the usual error */
static const double partial_tiles_margin = 0.01; /* if all are; also for each doubling */
/* Of copies along one loop, which only reductions were measured with. */
static const double past_sixteen_margin = 0.04;
static const double per_register_margin = 0.001; /* past 32 */
static const double unusual_block_margin = 0.003, fitted_block_margin = 0.02;
/* Flattening comes after a fitted block of whole warps, and before any other. */
static const double flattening_margin = 0.026, partial_warp_margin = 0.01;
static const double idle_lanes_margin = 1, unrolling_margin = 0.1;
static const double least_busy = 0.8;

typedef struct {
    const Model *model;
    const Profile *profile;
    int warp; /* threads in one */
    const Constraints *constraints;
    ShapeChoice best;
    double best_score;
    Arena *arena;
    Choices *priced;
} ShapeSearch;

static bool is_power_of_two(int value) {
    return (value & (value - 1)) == 0;
}

static double score(const ShapeSearch *search, const Shape *shape, const Price *price) {
    int threads = shape_threads(shape);
    double us = price->us;
    /* The measured reductions combine once a tile, so measurement vouches only for tiles large
     * enough to hide that. Larger ones cost nothing. */
    if (search->profile->reduces && shape->lanes == 1)
        us = fmax(us, 2 * model_combining_us(search->model, price->tiles));
    double per_doubling = shape->lanes > 1 ? team_copies_margin : doubling_margin;
    if (search->model->fits_l2)
        per_doubling = in_l2_margin;
    double weight =
        1 + (per_doubling + partial_tiles_margin * price->partial) * log2(shape_copies(shape)) +
        per_register_margin * fmax(0, price->registers - 32);
    if (shape->coarsen[0] > 16)
        weight += past_sixteen_margin;
    if (threads != USUAL_THREADS && threads != 2 * USUAL_THREADS)
        weight += unusual_block_margin;
    if (!is_power_of_two(threads) || shape->block[0] % search->warp)
        weight += fitted_block_margin;
    if (threads % search->warp)
        weight += partial_warp_margin;
    if (shape->flattened)
        weight += flattening_margin;
    if (price->busy < least_busy)
        weight += idle_lanes_margin * (2 - price->busy);
    return us * weight;
}

static void consider(ShapeSearch *search, const Shape *shape) {
    if (search->profile->reduces && !search->constraints->block[0] &&
        shape_threads(shape) % search->warp)
        return;
    Price price = model_price(search->model, shape);
    double value = score(search, shape, &price);
    if (isfinite(value))
        vector_push(search->arena, search->priced, (ShapeChoice){*shape, price, .score = value});
    if (value < search->best_score || search->best.shape.lanes == 0) {
        search->best = (ShapeChoice){.shape = *shape, .price = price};
        search->best_score = value;
    }
}

static void consider_block(ShapeSearch *search, Shape shape, int x, int y, int z) {
    memcpy(shape.block, (int[]){x, y, z}, sizeof shape.block);
    consider(search, &shape);
}

/* The most threads, up to `most`, that cut `count` iterations into parts with few left idle. */
static int even_part(double count, int most) {
    for (int size = (int)fmin(most, count); size > 1; size--)
        if (count / (ceil(count / size) * size) >= 0.93)
            return size;
    return 1;
}

/* Rows too short for the usual blocks are stacked, so that one warp takes several. */
static void consider_fitted_blocks(ShapeSearch *search, const Shape *shape) {
    double counts[TILED_AXES];
    for (int axis = 0; axis < TILED_AXES; axis++)
        counts[axis] = ceil(search->profile->trips[axis] / shape->coarsen[axis]);
    if (search->profile->trips[0] >= MOST_THREADS_FITTED)
        return;
    int exact = (int)counts[0], rounded = 1;
    while (rounded < exact)
        rounded *= 2;
    for (int threads = USUAL_THREADS; threads <= MOST_THREADS_FITTED; threads *= 2) {
        int x = even_part(exact, threads), y = even_part(counts[1], threads / x);
        int planes = threads / (x * y);
        int z = even_part(counts[2], (int)fmin(planes, SCHEDULE_MAX_BLOCK_DEPTH));
        consider_block(search, *shape, x, y, z);
    }
    if (!search->profile->reduces || rounded > USUAL_THREADS)
        return;
    /* Reductions need whole warps. */
    int y = 1, z = 1;
    while (rounded * y < USUAL_THREADS && (y < counts[1] || search->profile->depth == 2))
        y *= 2;
    while (rounded * y * z < USUAL_THREADS && z < SCHEDULE_MAX_BLOCK_DEPTH)
        z *= 2;
    consider_block(search, *shape, rounded, y, z);
}

static void consider_blocks(ShapeSearch *search, Shape shape) {
    const int *fixed = search->constraints->block;
    if (fixed[0]) {
        consider_block(search, shape, fixed[0], fixed[1], fixed[2]);
    } else if (shape.lanes > search->warp ||
               (shape.lanes > 1 && search->constraints->whole_block)) {
        consider_block(search, shape, shape.lanes, 1, 1);
    } else if (shape.lanes > 1 || shape.flattened || search->profile->depth < 2) {
        static const int sizes[] = {128, 256, 64, 512, 32};
        for (int k = 0; k < COUNT_OF(sizes); k++)
            if (sizes[k] >= search->warp)
                consider_block(search, shape, sizes[k], 1, 1);
    } else {
        for (int threads = USUAL_THREADS; threads <= 2 * USUAL_THREADS; threads *= 2) {
            consider_block(search, shape, search->warp, threads / search->warp, 1);
            consider_block(search, shape, threads, 1, 1);
        }
        consider_fitted_blocks(search, &shape);
    }
}

static void consider_layouts(ShapeSearch *search, Shape shape) {
    Layout layout = search->constraints->layout;
    bool matters = shape.coarsen[0] > 1 && shape.lanes == 1 && !shape.flattened;
    if (layout != LAYOUT_ADJACENT)
        consider_blocks(search, shape);
    shape.adjacent = true;
    if (layout == LAYOUT_ADJACENT || (layout == LAYOUT_OPEN && matters))
        consider_blocks(search, shape);
}

static bool moves_only_bytes(const Profile *profile) {
    vector_each(stream, &profile->streams)
        if (stream->pattern.stride[0] && !stream->pattern.scattered && stream->pattern.bytes > 1)
            return false;
    return true;
}

/* A thread's copies run such loops one after another, so they add only code and registers. */
static bool is_mostly_uneven_loops(const Profile *profile) {
    double balance = 0;
    vector_each(scope, &profile->scopes)
        for (int set = 0; set < TILED_SETS; set++)
            balance += (scope->axis >= 0 && scope->serial ? 1 : -1) * scope->runs *
                       scope->work[set][UNIT_ISSUE];
    return balance > 0;
}

static void consider_factors(ShapeSearch *search, Shape shape) {
    const Profile *profile = search->profile;
    if (search->constraints->coarsen[0]) {
        memcpy(shape.coarsen, search->constraints->coarsen, sizeof shape.coarsen);
        consider_layouts(search, shape);
        return;
    }
    int most_copies =
        profile->depth == 2 || (profile->depth == 1 && moves_only_bytes(profile)) ? 32 : 16;
    if (shape.lanes == 1 && is_mostly_uneven_loops(profile))
        most_copies = 1;
    double code = profile_code_size(profile);
    while (most_copies > 1 && (most_copies * profile->streams.count > STREAM_BUDGET ||
                               most_copies * code > CODE_BUDGET))
        most_copies /= 2;
    int most[TILED_AXES] = {profile->depth > 2 ? 4 : 8, 8, 8};
    /* More are for narrow types in straight code; around a loop they stop it from unrolling. */
    if (profile->depth == 1 && profile->scopes.count == 1)
        most[0] = most_copies;
    for (int axis = 0; axis < TILED_AXES; axis++)
        if (axis > 0 && (shape.lanes > 1 || axis <= shape.flattened))
            most[axis] = 1;
        else if (axis > 0 || !shape.flattened)
            most[axis] = (int)fmin(most[axis], profile->trips[axis]);
    /* Where planes are shared too, more than two rows were never measured. */
    for (int z = 1; z <= most[2]; z *= 2)
        for (int y = 1; y <= most[1] && (z == 1 || y <= 2); y *= 2)
            for (int x = 1; x <= most[0] && x * y * z <= most_copies; x *= 2) {
                memcpy(shape.coarsen, (int[]){x, y, z}, sizeof shape.coarsen);
                consider_layouts(search, shape);
            }
}

static bool lanes_fit(const ShapeSearch *search, int lanes) {
    const Constraints *constraints = search->constraints;
    const int *block = constraints->block;
    if (constraints->whole_block)
        return block[0] ? lanes == block[0] : lanes >= search->warp;
    if (lanes == 1)
        return true;
    if (constraints->coarsen[1] > 1 || constraints->coarsen[2] > 1)
        return false;
    return !block[0] || (block[0] % search->warp == 0 && block[1] * block[2] == 1 &&
                         (lanes <= search->warp || lanes == block[0]));
}

/* Of rows that differ only the mean is known, and a few long ones would hold up a narrow team. */
static int fewest_lanes(const ShapeSearch *search) {
    vector_each(scope, &search->profile->scopes)
        if (scope->independent && !scope->optional && scope->uneven &&
            scope->trips > LEAST_LANES_UNEVEN && lanes_fit(search, LEAST_LANES_UNEVEN))
            return LEAST_LANES_UNEVEN;
    return 1;
}

static void consider_lanes(ShapeSearch *search, Shape shape) {
    const Constraints *constraints = search->constraints;
    if (constraints->lanes) {
        shape.lanes = constraints->lanes;
        consider_factors(search, shape);
        return;
    }
    for (shape.lanes = fewest_lanes(search);
         shape.lanes <= search->model->target->limits->block_threads / 2; shape.lanes *= 2)
        if (shape.lanes != constraints->block[0] && lanes_fit(search, shape.lanes))
            consider_factors(search, shape);
    shape.lanes = constraints->block[0];
    if (shape.lanes && lanes_fit(search, shape.lanes))
        consider_factors(search, shape);
}

static ShapeChoice choose_unrolling(const Model *model, ShapeChoice choice) {
    Shape shape = choice.shape;
    double rolled_us = choice.price.us, instructions = 0;
    vector_each(scope, &model->profile->scopes)
        for (int set = 0; scope->may_unroll && set < TILED_SETS; set++)
            instructions += scope->work[set][UNIT_ISSUE] * shape_copies(&shape);
    for (shape.unroll = 2; shape.unroll <= 32; shape.unroll *= 2) {
        Price price = model_price(model, &shape);
        if (price.registers <= MOST_REGISTERS_UNROLLED &&
            price.us * (1 + unrolling_margin) < choice.price.us &&
            repays_compiling(instructions * shape.unroll, rolled_us - price.us))
            choice = (ShapeChoice){.shape = shape, .price = price};
    }
    return choice;
}

ShapeChoice search_shapes(Arena *arena, const Model *model, const Constraints *constraints,
                          Choices *priced) {
    ShapeSearch search = {.model = model,
                          .profile = model->profile,
                          .warp = model->target->gpu.warp_lanes,
                          .constraints = constraints,
                          .arena = arena,
                          .priced = priced};
    Shape shape = {.unroll = constraints->unroll ? constraints->unroll : 1,
                   .register_cap = constraints->register_cap,
                   .flattened = constraints->flattened};
    consider_lanes(&search, shape);
    double row = model->profile->trips[0];
    bool flattens = constraints->may_flatten && row < MOST_THREADS_FITTED;
    while (flattens && row < FILLING_ROW && ++shape.flattened < model->profile->depth) {
        row *= model->profile->trips[shape.flattened];
        consider_lanes(&search, shape);
    }
    return constraints->unroll ? search.best : choose_unrolling(model, search.best);
}
