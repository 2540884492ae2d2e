/* Prices a shape in three steps: what one warp does, what one block fetches, and how long waves of
 * such blocks take under each of the device's limits. */
#include "plan/model.h"

#include "plan/footprint.h"
#include "plan/sample.h"

#include <math.h>
#include <stdlib.h>

/* What all NVIDIA GPUs since Volta are taken to share. docs/model.md says where each comes from. */
static const struct {
    double block_cycles;       /* to start a block, read its arguments, and retire it */
    double instruction_cycles; /* that a warp waits on each of its own instructions */
    double setup_instructions; /* of each thread, to find its iterations */
    double line_cycles;        /* of L1, for each line that an instruction touches */
    double irregular_lines; /* the share of that for irregular addresses, which spread over banks */
double l2_speedup;         /* over the measured rate, which has no hits in L1 between blocks */
    double l2_request_bytes;   /* the least that a request costs */
    double partial_store_cost; /* of each unwritten byte in a stored sector, in loaded bytes */
    double shared_miss;        /* the share of loads common to many blocks that still go to L2 */
    double loop_words;         /* registers that the back end gives a loop's loads in flight */
    double slow_copy_cycles;   /* for each copy in a partial tile */
    double kernel_us;          /* of an empty kernel */
    double combine_cycles;     /* between atomic updates of one address */
} core = {
    .block_cycles = 700,
    .instruction_cycles = 7,
    .setup_instructions = 10,
    .line_cycles = 1.3,
.irregular_lines = 0.4,
    .l2_speedup = 1.6,
    .l2_request_bytes = 80,
    .partial_store_cost = 4,
    .shared_miss = 0.5,
    .loop_words = 16,
    .slow_copy_cycles = 700,
    .kernel_us = 1.0,
    .combine_cycles = 3.7,
};

enum {
    WARP = TARGET_WARP_LANES,
    SPECIAL_LANES = 16,  /* of an SM */
    ISSUE_WIDTH = 4,     /* instructions that an SM issues in a cycle */
    BASE_REGISTERS = 12, /* indices and addresses */
    FREE_REGISTERS = 32, /* as many cost no occupancy, so the back end tries to stay within them */
    BURST_BYTES = 96, /* what a lone access costs memory: 64 bytes, and a change of page */
ROUTINE_REGISTERS = 8, /* that a library function works in */
GATHER_SHARING = 4, /* lanes of a gather that are taken to fall in one line */
    SHUFFLE_CYCLES = 30,
    BACK_END_UNROLL = 4, /* of a loop, unless it has so few statements as to go in full: */
    FULL_UNROLL_COPIES = 256,
};

/* One thread's instructions and waits, which are also its warp's. */
typedef struct {
    double work[UNIT_COUNT];
    double l1_cycles, loads, loaded_bytes;
    double store_bytes; /* what its stores cost L2, in loaded bytes */
    double rounds;      /* times that it waits for loads */
    double sync_cycles;
    int registers, spilled_words, access_bytes;
} WarpCost;

/* What one thread loads in one trip of a scope. */
typedef struct {
    double words;
    double repeats; /* the most instructions that the copies make of one load */
} Loads;

/* How a shape lies over the loops. */
typedef struct {
    const Profile *profile;
    const Shape *shape;
    double team_block[TILED_AXES]; /* iterations that a block runs side by side */
    double jammed;                 /* copies whose statements are interleaved */
    Box lanes;                     /* of a warp, on the nest */
} Mapping;

static double larger(double a, double b) {
    return a > b ? a : b;
}

static double smaller(double a, double b) {
    return a < b ? a : b;
}

/* ---- One warp ---- */

static Mapping map_shape(const Profile *profile, const Shape *shape) {
    Mapping mapping = {.profile = profile, .shape = shape, .lanes = box_of_one()};
    mapping.jammed = shape->lanes > 1 ? 1 : shape_copies(shape);
    double left = larger(1, (double)WARP / shape->lanes);
    for (int axis = 0; axis < TILED_AXES; axis++) {
        mapping.team_block[axis] = shape->block[axis] / (axis == 0 ? (double)shape->lanes : 1);
        mapping.lanes.extent[axis] = smaller(left, mapping.team_block[axis]);
        left /= mapping.lanes.extent[axis];
    }
    return mapping;
}

/* The trips of a scope that a warp makes for one copy. It stays until its last lane is done; uneven
 * counts are taken to spread evenly from a quarter to seven quarters of their mean. */
static double warp_trips(const Mapping *mapping, const Scope *scope) {
    double lanes = mapping->shape->lanes, teams = larger(1, WARP / lanes);
    double longest = scope->uneven ? 1 + 0.75 * (teams - 1) / (teams + 1) : 1;
    if (lanes == 1 || scope->shared_trips == 1)
        return scope->runs * longest;
    double passes = scope->shared_trips * longest / lanes;
    return scope->runs / scope->shared_trips *
           (scope->uneven ? larger(1, passes + 0.5) : ceil(passes));
}

/* Trips of a loop that become straight-line code. */
static double unrolled_trips(const Mapping *mapping, const Scope *scope) {
    if (!scope->may_unroll || (scope->independent && mapping->shape->lanes > 1))
        return 1;
    if (mapping->shape->unroll > 1)
        return smaller(scope->trips, mapping->shape->unroll);
    if (scope->constant && scope->trips * mapping->jammed <= FULL_UNROLL_COPIES)
        return scope->trips;
    return scope->constant ? BACK_END_UNROLL : 1;
}

/* A thread's accesses to one stream, in one trip of its scope. */
typedef struct {
    double elements, instructions;
    double spacing[TILED_AXES]; /* iterations between neighbouring threads */
    int width;                  /* bytes of the widest instruction */
} Accesses;

/* Joins the elements that a thread has side by side into aligned accesses of up to 16 bytes. */
static void widen(const Stream *stream, const double tile[TILED_AXES], double window, int loop_axis,
                  Accesses *accesses) {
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

static Accesses thread_accesses(const Mapping *mapping, const Stream *stream) {
    const Shape *shape = mapping->shape;
    const Pattern *pattern = &stream->pattern;
    const Scope *scope = &mapping->profile->scopes.items[pattern->scope];
    bool jammed = shape->lanes == 1 && !pattern->serial;
    Accesses accesses = {.width = pattern->bytes};
    double tile[TILED_AXES], repeats = 1;
    for (int axis = 0; axis < TILED_AXES; axis++) {
        bool adjacent = shape->lanes == 1 && (axis > 0 || shape->adjacent);
        accesses.spacing[axis] = adjacent ? shape->coarsen[axis] : 1;
        tile[axis] = jammed && adjacent ? shape->coarsen[axis] : 1;
        if (!jammed || pattern->stride[axis] || pattern->kind == ACCESS_ATOMIC)
            repeats *= shape->coarsen[axis] / (pattern->stride[axis] ? tile[axis] : 1);
    }
    accesses.elements = repeats * footprint_points(stream, stream->points, tile);

    /* In a[i + k], the next trip needs what the next copy has loaded. */
    double window = unrolled_trips(mapping, scope);
    for (int axis = 0; axis < TILED_AXES && window > 1; axis++)
        if (pattern->kind == ACCESS_LOAD && !pattern->scattered && pattern->stride[axis] &&
            llabs(pattern->stride[axis]) == llabs(pattern->stride[scope->axis]))
            accesses.elements *= (tile[axis] + window - 1) / (tile[axis] * window);
    accesses.instructions = accesses.elements;
    if (!pattern->serial)
        widen(stream, tile, window, scope->axis, &accesses);
    return accesses;
}

static void add_stream(const Mapping *mapping, const Stream *stream, WarpCost *cost, Loads *loads) {
    const Pattern *pattern = &stream->pattern;
    const Scope *scopes = mapping->profile->scopes.items;
    Accesses accesses = thread_accesses(mapping, stream);
    Box lanes = mapping->lanes;
    double left = smaller(mapping->shape->lanes, WARP);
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
        lines *= core.irregular_lines;
/* L1 hands over one word a lane in a cycle, and looks up one line. */
    cost->l1_cycles += times * larger(words, accesses.instructions * lines * core.line_cycles);
    cost->work[UNIT_ISSUE] += times * accesses.instructions;
    if (accesses.width > pattern->bytes && accesses.width > cost->access_bytes)
        cost->access_bytes = accesses.width;
    if (pattern->kind != ACCESS_LOAD) {
        double sent = SECTOR_BYTES * footprint_pieces(stream, &lanes, accesses.spacing, accesses.width, SECTOR_BYTES);
double unwritten = larger(0, sent - WARP * accesses.width);
cost->store_bytes += times * accesses.instructions * (sent + unwritten * core.partial_store_cost);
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
static double scope_registers(const Mapping *mapping, const Scope *scope, double words) {
    double held = mapping->profile->held_words * mapping->jammed + scope->has_routine * ROUTINE_REGISTERS;
    if (scope->axis >= 0) {
        double trips = mapping->shape->unroll > 1 ? unrolled_trips(mapping, scope) : 1;
        return BASE_REGISTERS + held + larger(words * trips, words > 0 ? core.loop_words : 0);
    }
    /* Results take the place of what was loaded for them. To save registers the back end splits
     * many loads into batches. */
    double at_once = BASE_REGISTERS + larger(held, words);
    return smaller(at_once, larger(FREE_REGISTERS, BASE_REGISTERS + held + words / 6));
}

static void add_scope(const Mapping *mapping, const Scope *scope, Loads loads, WarpCost *cost) {
    const Shape *shape = mapping->shape;
    double trips = warp_trips(mapping, scope), copies = shape_copies(shape);
    for (unsigned set = 0; set < TILED_SETS; set++) {
        double times = trips;
        for (int axis = 0; axis < TILED_AXES; axis++)
            times *= set >> axis & 1 || shape->lanes > 1 ? shape->coarsen[axis] : 1;
        for (Unit unit = 0; unit < UNIT_COUNT; unit++)
            cost->work[unit] += times * scope->work[set][unit];
    }

    double words = loads.words, batches = larger(1, words / (cost->registers - BASE_REGISTERS));
/* The back end leaves each copy's load behind the branches of the copy before. */
if (scope->has_routine)
batches = larger(batches, loads.repeats);
    if (scope->axis >= 0 && scope->may_unroll && words > 0) {
        bool ours = shape->unroll > 1 && unrolled_trips(mapping, scope) > 1;
        double overlapped = ours ? unrolled_trips(mapping, scope)
                            : scope->constant
                                ? core.loop_words / words
                                : smaller(core.loop_words / words, BACK_END_UNROLL) / 2;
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

static void settle_registers(const Model *model, const Mapping *mapping, double wanted,
                             WarpCost *cost) {
    const Shape *shape = mapping->shape;
    const Feedback *feedback = &model->feedback;
    if (feedback->copies) {
        /* Half of the surprise is taken to come with each copy. */
        double scale = (1 + mapping->jammed / feedback->copies) / 2;
        wanted = larger(BASE_REGISTERS + 1, wanted + feedback->extra_registers * scale);
        cost->spilled_words =
            (int)(feedback->local_bytes * mapping->jammed / feedback->copies / WORD_BYTES);
    }
    int warps = (shape_threads(shape) + 4 * WARP - 1) / (4 * WARP) * 4;
    int most = model->target->gpu.registers_per_sm / (warps * WARP) / 8 * 8;
    most = most < TARGET_MAX_REGISTERS ? most : TARGET_MAX_REGISTERS;
    if (shape->register_cap && shape->register_cap < most)
        most = shape->register_cap;
    cost->registers = (int)ceil(larger(smaller(wanted, most), BASE_REGISTERS + 1));
    cost->spilled_words += (int)smaller(larger(0, wanted - most), 1e6);
}

static WarpCost warp_cost(const Model *model, const Mapping *mapping) {
    const Profile *profile = model->profile;
    WarpCost cost = {.work[UNIT_ISSUE] = core.setup_instructions};
    Loads loads[profile->scopes.count];
double wanted = 0, busiest = 1;
    for (int scope = 0; scope < profile->scopes.count; scope++)
        loads[scope] = (Loads){0};
    vector_each(stream, &profile->streams) {
        add_stream(mapping, stream, &cost, &loads[stream->pattern.scope]);
        cost.work[UNIT_ISSUE] += 2 * stream->count; /* its first address */
    }
    for (int scope = 0; scope < profile->scopes.count; scope++)
        wanted =
            larger(wanted, scope_registers(mapping, &profile->scopes.items[scope], loads[scope].words));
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

/* ---- Traffic ---- */

static double whole_sectors(double bytes) {
    return ceil(bytes / SECTOR_BYTES) * SECTOR_BYTES;
}

/* What the stream touches in all of the axes before `axis`, and one step of the others. */
static Box box_before(const Profile *profile, const Stream *stream, int axis) {
    Box box = box_of_one();
    for (int inner = 0; inner < axis; inner++)
        box.extent[inner] = profile->trips[inner];
    box_cover_loops(&box, profile, stream);
    return box;
}

static double usable_l2_bytes(const Target *target) {
    return (double)target->gpu.l2_bytes * 0.7;
}

/* The bytes that memory moves for a box, if L2 keeps whatever is used twice. */
static double memory_bytes_in(const Target *target, const Stream *stream, const Box *box) {
    Runs runs = footprint_runs(stream, box);
    double bytes = runs.count * whole_sectors(runs.bytes);
    if (!stream->pattern.scattered)
        return stream->count * bytes;
    /* Without its size, a gathered array is taken to have an element for each iteration. */
    double extent = stream->extent_bytes;
    if (extent == 0) {
        extent = runs.bytes;
        for (int axis = 0; axis < FIRST_INNER_AXIS; axis++)
            extent *= stream->pattern.stride[axis] ? box->extent[axis] : 1;
    }
    double misses = larger(0, 1 - usable_l2_bytes(target) / 2 / extent);
    if (extent < usable_l2_bytes(target))
        misses = 0;
    return stream->count *
           larger(smaller(extent, bytes), misses * larger(bytes, runs.count * BURST_BYTES));
}

static double working_set(const Model *model, int axis) {
    double bytes = 0;
    vector_each(stream, &model->profile->streams) {
        Box box = box_before(model->profile, stream, axis);
        bytes += memory_bytes_in(model->target, stream, &box);
    }
    return bytes;
}

Model model_start(const Profile *profile, const Target *target) {
    Model model = {.profile = profile, .target = target, .evicting_axis = NEST_MAX_DEPTH};
    model.footprint_bytes = working_set(&model, NEST_MAX_DEPTH);
    model.fits_l2 = model.footprint_bytes <= usable_l2_bytes(target);
    for (int axis = profile->depth - 1; axis > 0; axis--)
        if (working_set(&model, axis) > usable_l2_bytes(target))
            model.evicting_axis = axis;
    return model;
}

/* Blocks start in order, `together` iterations at a time. Past the evicting axis only those share
 * what they load. */
static double memory_traffic(const Model *model, const Box *tile, double together) {
    const Profile *profile = model->profile;
    int axis = model->evicting_axis;
    if (model->fits_l2 || axis == NEST_MAX_DEPTH)
        return model->fits_l2 ? 0 : model->footprint_bytes;
    double slabs = 1, bytes = 0;
    for (int other = 0; other < NEST_MAX_DEPTH; other++) {
        together /= other < axis ? profile->trips[other] : 1;
        slabs *= other >= axis ? profile->trips[other] : 1;
    }
    double thickness = smaller(larger(tile->extent[axis], together), profile->trips[axis]);
    vector_each(stream, &profile->streams) {
        Box box = box_before(profile, stream, axis);
        box.extent[axis] = thickness;
        bytes += memory_bytes_in(model->target, stream, &box) * slabs / thickness;
    }
    return larger(bytes, model->footprint_bytes);
}

/* What one block loads from L2, if L1 keeps whatever it uses twice. */
static double block_l2_bytes(const Profile *profile, const Box *tile) {
    double bytes = 0;
    vector_each(stream, &profile->streams) {
        if (stream->pattern.kind != ACCESS_LOAD)
            continue;
        Box box = *tile;
        box_cover_loops(&box, profile, stream);
        Runs runs = footprint_runs(stream, &box);
        double share = stream->pattern.scattered ? 1.0 / GATHER_SHARING : 1;
        for (int axis = 0; axis < profile->depth; axis++)
            if (!stream->pattern.stride[axis] && profile->trips[axis] > tile->extent[axis])
                share = smaller(share, core.shared_miss);
        bytes += stream->count * share * runs.count * larger(whole_sectors(runs.bytes), core.l2_request_bytes);
    }
    return bytes;
}

/* Updates of the address that gets the most. A warp combines those of its lanes. */
static double most_atomics(const Profile *profile) {
    double most = 0;
    vector_each(stream, &profile->streams) {
        if (stream->pattern.kind != ACCESS_ATOMIC)
            continue;
        double updates = profile->scopes.items[stream->pattern.scope].runs / WARP;
        for (int axis = 0; axis < profile->depth; axis++)
            updates *= stream->pattern.stride[axis] ? 1 : profile->trips[axis];
        most = larger(most, updates);
    }
    return most;
}

/* ---- Time ---- */

double model_combining_us(const Model *model, double count) {
    return count * core.combine_cycles / model->target->gpu.clock_mhz;
}

/* Limits that are close slow each other: the cube root of the sum of cubes follows the measured
 * curve of bandwidth against bytes in flight. */
static double blend(double a, double b) {
    return cbrt(a * a * a + b * b * b);
}

/* Units work side by side, and hinder each other less. */
static double blend_units(const double *times, int count) {
    double sum = 0;
    for (int k = 0; k < count; k++) {
        double square = times[k] * times[k];
        sum += square * square;
    }
    return sqrt(sqrt(sum));
}

/* Cycles from a block's start to its end, if it never queues for a unit. */
static double block_lifetime(const Model *model, const WarpCost *warp, double l2_bytes_per_warp,
                             double memory_bytes_per_warp) {
    const TargetRates *rates = &model->target->rates;
    double least = smaller(1, warp->rounds);
    double to_l2 = larger(least, smaller(warp->rounds, l2_bytes_per_warp / SECTOR_BYTES));
    double to_memory =
        model->fits_l2 ? 0 : larger(least, smaller(to_l2, memory_bytes_per_warp / LINE_BYTES));
    return core.block_cycles + to_memory * rates->memory_latency_cycles +
           (to_l2 - to_memory) * rates->l2_latency_cycles +
           (warp->rounds - to_l2) * rates->l1_latency_cycles +
           warp->work[UNIT_ISSUE] * core.instruction_cycles + warp->sync_cycles;
}

typedef struct {
    Box box;
    double count, busy;
    double partial; /* the share of tiles in which some thread has only some of its copies */
} Tiles;

static Tiles lay_tiles(const Mapping *mapping) {
    const Profile *profile = mapping->profile;
    Tiles tiles = {.box = box_of_one(), .count = 1, .busy = 1};
    double whole = 1;
    for (int axis = 0; axis < NEST_MAX_DEPTH; axis++) {
        double trips = profile->trips[axis];
        if (axis >= TILED_AXES) {
            tiles.count *= trips;
            continue;
        }
        double size = mapping->team_block[axis] * mapping->shape->coarsen[axis];
        double lead_in = axis == 0 && mapping->shape->lanes == 1 ? profile->lead_in : 0;
        double count = ceil((trips + lead_in) / size);
        tiles.box.extent[axis] = smaller(size, trips);
        tiles.count *= count;
        tiles.busy *= trips / (count * size);
        if (mapping->shape->coarsen[axis] > 1 && mapping->jammed > 1)
            whole *= larger(0, count - (lead_in > 0) - (count * size > trips + lead_in)) / count;
    }
    tiles.partial = 1 - whole;
    return tiles;
}

/* Microseconds for which one block occupies each of an SM's units, or its share of the device's. */
static void block_demands(const Model *model, const WarpCost *warp, double warps, double l2_bytes,
                          double memory_bytes, double us[LIMIT_LATENCY]) {
    const TargetRates *rates = &model->target->rates;
    double sms = model->target->gpu.sm_count, clock = model->target->gpu.clock_mhz;
    double us_per_flop = sms * 1e-3 * 2 * WARP; /* of a warp's instruction, at 1 GFLOP/s */
    us[LIMIT_MEMORY] = memory_bytes * sms * 1e-3 / rates->memory_gb_s;
    us[LIMIT_L2] = (l2_bytes + warps * warp->store_bytes) * sms * 1e-3 /
                   (rates->l2_gb_s * core.l2_speedup);
    us[LIMIT_L1] = warps * warp->l1_cycles / clock;
    us[LIMIT_ISSUE] = warps * warp->work[UNIT_ISSUE] *
                      larger(1 / (ISSUE_WIDTH * clock), us_per_flop / rates->fp32_gflops / 1.5);
    us[LIMIT_FP64] = warps * warp->work[UNIT_FP64] * us_per_flop / rates->fp64_gflops;
    us[LIMIT_SPECIAL] = warps * warp->work[UNIT_SPECIAL] * WARP / SPECIAL_LANES / clock;
}

Price model_price(const Model *model, const Shape *shape) {
    const Profile *profile = model->profile;
    const Target *target = model->target;
    Mapping mapping = map_shape(profile, shape);
    WarpCost warp = warp_cost(model, &mapping);
    Tiles tiles = lay_tiles(&mapping);
    Price price = {.us = INFINITY,
                   .registers = warp.registers,
                   .access_bytes = warp.access_bytes,
                   .tiles = tiles.count,
                   .busy = tiles.busy, .partial = tiles.partial};
    double resident = target_resident_blocks(target, shape_threads(shape), warp.registers, 0);
    if (resident == 0)
        return price;

    double sms = target->gpu.sm_count, copies = shape_copies(shape);
    double warps = ceil((double)shape_threads(shape) / WARP);
    double per_tile = tiles.box.extent[0] * tiles.box.extent[1] * tiles.box.extent[2];
    price.memory_bytes = memory_traffic(model, &tiles.box, resident * sms * per_tile);
    double l2_bytes = block_l2_bytes(profile, &tiles.box);
    double memory_bytes = price.memory_bytes / tiles.count;
    double cycles = block_lifetime(model, &warp, l2_bytes / warps, memory_bytes / warps) +
                    tiles.partial * (copies - 1) * core.slow_copy_cycles;
    double demands[LIMIT_LATENCY];
    block_demands(model, &warp, warps, l2_bytes, memory_bytes, demands);

    /* The busiest SM runs full waves of `resident` blocks, and then what is left. */
    double per_sm = ceil(tiles.count / sms), full = floor(per_sm / resident);
    double rest = per_sm - full * resident, lifetime = cycles / target->gpu.clock_mhz;
    demands[LIMIT_MEMORY] *= tiles.count / (per_sm * sms);
    demands[LIMIT_L2] *= tiles.count / (per_sm * sms);
    double each = blend_units(demands, LIMIT_LATENCY);
    double us =
        full * blend(resident * each, lifetime) + (rest > 0 ? blend(rest * each, lifetime) : 0);

    for (Limit limit = 0; limit < LIMIT_LATENCY; limit++)
        price.limit_us[limit] = per_sm * demands[limit];
    price.limit_us[LIMIT_LATENCY] = (full + (rest > 0)) * lifetime;
    /* A reduction starts only a few waves of blocks, which loop over the tiles. */
    price.limit_us[LIMIT_BLOCK_STARTS] =
        profile->reduces ? 0 : tiles.count / target->rates.blocks_per_us;
    price.limit_us[LIMIT_ATOMICS] = model_combining_us(model, most_atomics(profile));
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        price.limit = price.limit_us[limit] > price.limit_us[price.limit] ? limit : price.limit;
    price.us = core.kernel_us + larger(us, price.limit_us[price.limit]);
    price.warps_per_sm = smaller(resident, per_sm) * warps;
    price.bytes_in_flight_per_sm =
        price.warps_per_sm * WARP * warp.loaded_bytes / larger(1, warp.rounds);
    price.loads_per_iteration = warp.loads / copies;
    return price;
}

const char *limit_name(Limit limit) {
    static const char *const names[LIMIT_COUNT] = {
        [LIMIT_MEMORY] = "memory bandwidth", [LIMIT_L2] = "L2 bandwidth",
        [LIMIT_L1] = "L1 bandwidth",         [LIMIT_ISSUE] = "instruction issue",
        [LIMIT_FP64] = "FP64 issue",         [LIMIT_SPECIAL] = "special functions",
        [LIMIT_LATENCY] = "latency",         [LIMIT_BLOCK_STARTS] = "block starts",
        [LIMIT_ATOMICS] = "atomic updates",
    };
    return names[limit];
}
