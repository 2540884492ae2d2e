/* Prices a shape in three steps: what one warp does (warp.c), what one block fetches (traffic.c),
 * and how long waves of such blocks take under each of the device's limits. */
#include "backend/gpu/model/model_parts.h"

#include "backend/gpu/model/array_copies.h"

#include <math.h>

/* Of an SM, in a cycle. */
enum { ISSUE_WIDTH = 4, SPECIAL_LANES = 16 };

double model_combining_us(const Model *model, double count) {
    return count * combine_cycles / model->target->gpu.clock_mhz;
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
    return block_cycles + to_memory * rates->memory_latency_cycles +
           (to_l2 - to_memory) * rates->l2_latency_cycles +
           (warp->rounds - to_l2) * rates->l1_latency_cycles +
           warp->work[UNIT_ISSUE] * instruction_cycles + warp->sync_cycles;
}

typedef struct {
    Box box;
    double count, busy; /* the latter among the lanes of whole warps */
    double partial;     /* the share of tiles in which some thread has only some of its copies */
} Tiles;

static Tiles lay_tiles(const ThreadMapping *mapping) {
    const Profile *profile = mapping->profile;
    const Shape *shape = mapping->shape;
    double threads = shape_threads(shape), whole = 1;
    Tiles tiles = {.count = 1, .busy = threads / (ceil(threads / mapping->warp) * mapping->warp)};
    for (int axis = 0; axis < NEST_MAX_DEPTH; axis += axis ? 1 : 1 + shape->flattened) {
        double trips = profile->trips[axis];
        if (axis >= TILED_AXES) {
            tiles.count *= trips;
            continue;
        }
        for (int other = 1; axis == 0 && other <= shape->flattened; other++)
            trips *= profile->trips[other];
        double size = (double)shape->block[axis] * shape->coarsen[axis] / (axis ? 1 : shape->lanes);
        double lead_in = axis == 0 && shape->lanes == 1 && !shape->flattened ? profile->lead_in : 0;
        double count = ceil((trips + lead_in) / size);
        if (axis == 0)
            tiles.box = spread_over_rows(profile, shape, smaller(size, trips));
        else
            tiles.box.extent[axis] = smaller(size, trips);
        tiles.count *= count;
        tiles.busy *= trips / (count * size);
        if (shape->coarsen[axis] > 1 && mapping->jammed > 1)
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
    double us_per_flop =
        sms * 1e-3 * 2 * model->target->gpu.warp_lanes; /* of a warp's instruction, at 1 GFLOP/s */
    us[LIMIT_MEMORY] = memory_bytes * sms * 1e-3 / rates->memory_gb_s;
    us[LIMIT_L2] =
        (l2_bytes + warps * warp->store_bytes) * sms * 1e-3 / (rates->l2_gb_s * l2_speedup);
    us[LIMIT_L1] = warps * warp->l1_cycles / clock;
    us[LIMIT_ISSUE] = warps * warp->work[UNIT_ISSUE] *
                      larger(1 / (ISSUE_WIDTH * clock), us_per_flop / rates->fp32_gflops / 1.5);
    us[LIMIT_FP64] = warps * warp->work[UNIT_FP64] * us_per_flop / rates->fp64_gflops;
    us[LIMIT_SPECIAL] =
        warps * warp->work[UNIT_SPECIAL] * model->target->gpu.warp_lanes / SPECIAL_LANES / clock;
}

/* Microseconds to clear the copies of reduced arrays and to fold them: within each block, then over
 * a batch of blocks, then over the batches. They may leave room for fewer `resident` blocks. */
static double price_copies(const Model *model, const Shape *shape, double tiles, double *resident) {
    enum { LOADS_IN_FLIGHT = 8 };
    const Profile *profile = model->profile;
    const Target *target = model->target;
    int threads = shape_threads(shape);
    bool are_shared = shared_bytes_of_copies(model->target, profile->kernel, threads, shape->lanes);
    double bytes = 0, block_bytes = 0, passes = 0, block_waits = 0;
    for (int k = 0; k < profile->array_bytes.count; k++) {
        const IrResult *array = &profile->kernel->array_results.items[k];
        double size = (double)profile->array_bytes.items[k];
        double copies = copies_per_block(array, threads, shape->lanes);
        double each = ceil(size / ir_type_bytes(array->reduction.element) / threads);
        bytes += size;
        block_bytes += are_shared ? size : size * copies;
        passes += each;
        block_waits += each * ceil(copies / LOADS_IN_FLIGHT);
    }
    double sms = target->gpu.sm_count;
    double blocks = (double)most_blocks_with_copies(
        target->gpu.l2_bytes, (int64_t)(*resident * sms), (int64_t)bytes, (int64_t)block_bytes);
    *resident = blocks / sms;
    blocks = smaller(blocks, tiles);
    double batch = smaller(blocks, BLOCKS_FOLDED_TOGETHER);
    double grid_waits =
        passes * (ceil(batch / LOADS_IN_FLIGHT) + ceil(blocks / batch / LOADS_IN_FLIGHT));
    const TargetRates *rates = &target->rates;
    double cycles =
        block_waits * (are_shared ? rates->l1_latency_cycles : rates->l2_latency_cycles) +
        grid_waits * rates->l2_latency_cycles;
    return cycles / target->gpu.clock_mhz + 2 * blocks * block_bytes * 1e-3 / rates->l2_gb_s;
}

Price model_price(const Model *model, const Shape *shape) {
    const Profile *profile = model->profile;
    const Target *target = model->target;
    ThreadMapping mapping = map_shape(model, shape);
    WarpCost warp = warp_cost(model, &mapping);
    Tiles tiles = lay_tiles(&mapping);
    Price price = {.us = INFINITY,
                   .registers = warp.registers,
                   .estimated_registers = warp.estimated_registers,
                   .spills = warp.spilled_words > 0,
                   .access_bytes = warp.access_bytes,
                   .tiles = tiles.count,
                   .busy = tiles.busy,
                   .partial = tiles.partial};
    double resident =
        target_resident_blocks(target, shape_threads(shape), warp.registers,
                               (int)shared_bytes_of_copies(model->target, profile->kernel,
                                                           shape_threads(shape), shape->lanes));
    if (resident == 0)
        return price;
    double folding_us =
        profile->array_bytes.count ? price_copies(model, shape, tiles.count, &resident) : 0;

    /* The last block totals the scalars one after another; the first hides in the kernel's end. */
    folding_us +=
        larger(0, profile->kernel->results.count - 1) * total_cycles / target->gpu.clock_mhz;

    double sms = target->gpu.sm_count, copies = shape_copies(shape);
    double warps = ceil((double)shape_threads(shape) / mapping.warp);
    double per_tile = 1;
    for (int axis = 0; axis < profile->depth; axis++)
        per_tile *= tiles.box.extent[axis];
    price.memory_bytes = memory_traffic(model, &tiles.box, resident * sms * per_tile);
    double l2_bytes = block_l2_bytes(profile, &tiles.box);
    double memory_bytes = price.memory_bytes / tiles.count;
    double cycles = block_lifetime(model, &warp, l2_bytes / warps, memory_bytes / warps) +
                    tiles.partial * (copies - 1) * slow_copy_cycles +
                    profile->updates_in_turn * turns_cycles;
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
    price.waves = full + (rest > 0);
    price.limit_us[LIMIT_LATENCY] = price.waves * lifetime;
    /* A reduction starts only one wave of blocks, which loop over the tiles. */
    price.limit_us[LIMIT_BLOCK_STARTS] =
        profile->reduces ? 0 : tiles.count / target->rates.blocks_per_us;
    price.limit_us[LIMIT_ATOMICS] = model_combining_us(model, most_atomics(profile, mapping.warp));
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        price.limit = price.limit_us[limit] > price.limit_us[price.limit] ? limit : price.limit;
    price.us = kernel_us + folding_us + larger(us, price.limit_us[price.limit]);
    price.warps_per_sm = smaller(resident, per_sm) * warps;
    price.bytes_in_flight_per_sm =
        price.warps_per_sm * mapping.warp * warp.loaded_bytes / larger(1, warp.rounds);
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
