/* Lays a nest over the grid. Each block takes a tile: block[d] * coarsen[d] trips of dimension d,
 * innermost first. A thread whose trips all lie inside the nest runs them together (see coarsen.c);
 * one at an edge runs those that do, one after another. Flattened loops all lie along the first
 * dimension, and leave theirs one trip. */
#include "backend/gpu/lowering/threads.h"

#include "analysis/iteration.h"

#include <math.h>

/* Long rows are tiled from a multiple of ROW_ALIGNMENT, under a mask, so that warps stay aligned.
 */
enum {
    SHORTEST_ALIGNED_ROW = 256,
    ROW_ALIGNMENT = 32,
    GRID_YZ_LIMIT = 65535,
    NARROW_TRIPS = 1 << 30
};

typedef struct {
    IrStmt *loop;
    int position; /* in the nest as written */
    int threads, factor;
    double most_tiles;
    bool is_masked;
    int axis;
    const IrExpr *tile_count;   /* I64, from the parameters; NULL if a launch cannot compute it */
    const IrExpr *enough_tiles; /* the same, or more than that */
    /* In the kernel. Trips are counted from `origin`; those from `skipped` up to `end` exist. */
    const IrExpr *origin, *skipped, *end, *tiles, *first_trip;
    int copy_stride;
} Dimension;

typedef struct {
    Threads *threads;
    IrScope *scope;
    const Nest *nest;
    IrType type; /* of trips */
    int lanes, copies;
    int flattened; /* the dimensions after the first that it takes in */
    Dimension dimensions[NEST_MAX_DEPTH];
} Tiling;

static const IrExpr *from_row_start(const Tiling *tiling, const IrExpr *index, int sign) {
    int first = tiling->threads->context->kernel->region->first_index;
    return ir_binary_with(tiling->scope, IR_ADD, index, (int64_t)sign * first);
}

static const IrExpr *trips_skipped(const Tiling *tiling, const Dimension *dimension, IrType type) {
    IrScope *scope = tiling->scope;
    const IrExpr *first = ir_cast(scope, type, dimension->loop->operands.items[IR_FOR_FIRST]);
    return dimension->is_masked
               ? ir_binary_with(scope, IR_AND, from_row_start(tiling, first, -1), ROW_ALIGNMENT - 1)
               : ir_integer(scope, type, 0);
}

/* The loops that lie along dimension `d` are those of the dimensions from `d` up to this one. */
static int end_of_loops(const Tiling *tiling, int d) {
    return d == 0 ? tiling->flattened + 1 : d <= tiling->flattened ? d : d + 1;
}

static const IrExpr *trips_along(const Tiling *tiling, int d, IrType type) {
    IrScope *scope = tiling->scope;
    const IrExpr *trips = ir_integer(scope, type, 1);
    for (int k = d; k < end_of_loops(tiling, d); k++)
        trips = ir_binary(scope, IR_MULTIPLY, trips,
                          trip_count(scope, tiling->dimensions[k].loop, type));
    return trips;
}

/* As most_trips. */
static const IrExpr *most_trips_along(const Tiling *tiling, int d) {
    IrScope *scope = tiling->scope;
    const IrExpr *trips = ir_integer(scope, IR_I64, 1);
    for (int k = d; trips && k < end_of_loops(tiling, d); k++) {
        const IrExpr *most = most_trips(scope, tiling->dimensions[k].loop,
                                        tiling->threads->context->kernel->parameters.count);
        trips = most ? ir_binary(scope, IR_MULTIPLY, trips, most) : NULL;
    }
    return trips;
}

/* What the guard allows; infinite where it has no limit. */
static double trip_limit_along(const Tiling *tiling, int d) {
    double limit = 1;
    for (int k = d; k < end_of_loops(tiling, d); k++) {
        const Dimension *dimension = &tiling->dimensions[k];
        int64_t trips = constant_trips(dimension->loop);
        if (trips <= 0)
            trips = tiling->threads->context->facts->trip_limit[dimension->position];
        limit *= trips ? (double)trips : INFINITY;
    }
    return limit;
}

static void size_dimension(Tiling *tiling, int d) {
    const PassContext *context = tiling->threads->context;
    IrScope *scope = tiling->scope;
    Dimension *dimension = &tiling->dimensions[d];
    const IrStmt *loop = dimension->loop;
    dimension->threads = d >= 3 ? 1 : context->schedule->block[d] / (d == 0 ? tiling->lanes : 1);
    dimension->factor = d >= 3 ? 1 : context->schedule->coarsen[d];
    bool strided = d == 0 && context->schedule->layout != LAYOUT_ADJACENT;
    dimension->copy_stride = strided ? dimension->threads : 1;
    tiling->copies *= dimension->factor;

    int64_t typical = SHORTEST_ALIGNED_ROW, size = (int64_t)dimension->threads * dimension->factor;
    ir_evaluate_trips(loop, &context->facts->typical, &typical);
    dimension->is_masked = d == 0 && tiling->lanes == 1 && !tiling->flattened &&
                           typical >= SHORTEST_ALIGNED_ROW && counts_up_by_one(loop) &&
                           !(context->disabled & OPTIMIZE_COARSEN);
    const IrExpr *trips = ir_binary(scope, IR_ADD, trips_along(tiling, d, IR_I64),
                                    trips_skipped(tiling, dimension, IR_I64));
    const IrExpr *tiles = divide_rounding_up(scope, trips, size);
    bool is_known = is_function_of_first(tiles, context->kernel->parameters.count);
    if (is_known)
        dimension->tile_count =
            dimension->position || tiling->flattened ? always_defined(scope, tiles) : tiles;
    const IrExpr *most = most_trips_along(tiling, d);
    dimension->enough_tiles = dimension->tile_count;
    if (most && !is_known) {
        most = ir_binary(scope, IR_ADD, most, trips_skipped(tiling, dimension, IR_I64));
        dimension->enough_tiles = always_defined(scope, divide_rounding_up(scope, most, size));
    }
    double limit = trip_limit_along(tiling, d) + (dimension->is_masked ? ROW_ALIGNMENT : 0);
    dimension->most_tiles =
        tiles->op == IR_CONSTANT ? (double)tiles->constant.integer : ceil(limit / (double)size);
}

/* Gives outer dimensions the grid's second and third axes where they are sure to fit, so that no
 * block need divide to find its tile. False if the first axis might not hold the rest. */
static bool assign_axes(Tiling *tiling) {
    int depth = tiling->nest->depth, needed = 0;
    bool plain = depth <= 3;
    for (int d = 0; d < depth; d++) {
        const Dimension *dimension = &tiling->dimensions[d];
        if (!dimension->tile_count)
            return false;
        plain &= d == 0 || dimension->most_tiles <= GRID_YZ_LIMIT;
        needed += !ir_is_constant(dimension->tile_count, 1);
    }
    int axis = needed > 3 ? 2 : needed - 1;
    double in_first = 1;
    for (int d = depth - 1; d >= 0; d--) {
        Dimension *dimension = &tiling->dimensions[d];
        if (plain)
            dimension->axis = d;
        else if (axis > 0 && dimension->most_tiles <= GRID_YZ_LIMIT &&
                 !ir_is_constant(dimension->tile_count, 1))
            dimension->axis = axis--;
        if (dimension->axis == 0)
            in_first *= dimension->most_tiles;
    }
    return in_first <= INT32_MAX;
}

static void set_grid(Tiling *tiling) {
    IrScope *scope = tiling->scope;
    LaunchShape *launch = &tiling->threads->context->launch;
    for (int axis = 0; axis < 3; axis++)
        launch->grid[axis] = ir_integer(scope, IR_I64, 1);
    for (int d = 0; d < tiling->nest->depth; d++) {
        Dimension *dimension = &tiling->dimensions[d];
        dimension->axis = launch->any_grid ? 0 : dimension->axis;
        const IrExpr **size = &launch->grid[dimension->axis];
        *size = *size && dimension->enough_tiles
                    ? ir_binary(scope, IR_MULTIPLY, *size, dimension->enough_tiles)
                    : NULL;
        launch->may_idle |= !dimension->tile_count;
    }
}

static const IrExpr *measure_dimensions(Tiling *tiling, const IrBuilder *builder,
                                        IrType tile_type) {
    IrScope *scope = tiling->scope;
    const IrExpr *all_tiles = ir_integer(scope, tile_type, 1);
    hold_bounds(builder, tiling->nest);
    for (int d = 0; d < tiling->nest->depth; d++) {
        Dimension *dimension = &tiling->dimensions[d];
        const IrExpr *first =
            ir_cast(scope, tiling->type, dimension->loop->operands.items[IR_FOR_FIRST]);
        const IrExpr *aligned =
            ir_binary_with(scope, IR_AND, from_row_start(tiling, first, -1), -ROW_ALIGNMENT);
        dimension->origin = dimension->is_masked ? from_row_start(tiling, aligned, 1) : first;
        dimension->skipped = ir_hold(builder, trips_skipped(tiling, dimension, tiling->type));
        const IrExpr *trips = trips_along(tiling, d, tiling->type);
        dimension->end = ir_hold(builder, ir_binary(scope, IR_ADD, trips, dimension->skipped));
        const IrExpr *tiles = divide_rounding_up(scope, dimension->end,
                                                 (int64_t)dimension->threads * dimension->factor);
        dimension->tiles = ir_cast(scope, tile_type, tiles);
        all_tiles = ir_binary(scope, IR_MULTIPLY, all_tiles, dimension->tiles);
    }
    return all_tiles;
}

/* `number` counts the tiles of the dimensions that lie along the grid's first axis. */
static void find_first_trips(Tiling *tiling, const IrBuilder *builder, const IrExpr *number) {
    IrScope *scope = tiling->scope;
    int outermost = 0;
    for (int d = 0; d < tiling->nest->depth; d++)
        if (tiling->dimensions[d].axis == 0 && !ir_is_constant(tiling->dimensions[d].tiles, 1))
            outermost = d;
    for (int d = 0; d < tiling->nest->depth; d++) {
        Dimension *dimension = &tiling->dimensions[d];
        const IrExpr *tile =
            dimension->axis ? hardware_value(scope, IR_BLOCK_INDEX, dimension->axis) : number;
        if (ir_is_constant(dimension->tiles, 1)) {
            tile = ir_integer(scope, tiling->type, 0);
        } else if (dimension->axis == 0 && d < outermost) {
            tile = ir_binary(scope, IR_REMAINDER, number, dimension->tiles);
            number = ir_hold(builder, ir_binary(scope, IR_DIVIDE, number, dimension->tiles));
        }
        const IrExpr *thread = dimension->threads == 1 ? ir_integer(scope, IR_I32, 0)
                                                       : hardware_value(scope, IR_THREAD_INDEX, d);
        if (d == 0)
            thread = ir_binary_with(scope, IR_SHIFT_RIGHT, thread,
                                    __builtin_ctz((unsigned)tiling->lanes));
        thread = ir_binary_with(scope, IR_MULTIPLY, thread,
                                dimension->copy_stride == 1 ? dimension->factor : 1);
        const IrExpr *start = ir_binary_with(scope, IR_MULTIPLY, ir_cast(scope, tiling->type, tile),
                                             (int64_t)dimension->threads * dimension->factor);
        dimension->first_trip =
            ir_hold(builder, ir_binary(scope, IR_ADD, start, ir_cast(scope, tiling->type, thread)));
    }
}

/* The trip in each dimension of the copy numbered `copy`, the innermost varying fastest. */
static void trips_of_copy(const Tiling *tiling, const IrExpr *copy, const IrExpr **trips) {
    IrScope *scope = tiling->scope;
    for (int d = 0; d < tiling->nest->depth; d++) {
        const Dimension *dimension = &tiling->dimensions[d];
        const IrExpr *along = dimension->factor == 1
                                  ? ir_integer(scope, IR_I32, 0)
                                  : ir_binary_with(scope, IR_REMAINDER, copy, dimension->factor);
        along = ir_cast(scope, tiling->type,
                        ir_binary_with(scope, IR_MULTIPLY, along, dimension->copy_stride));
        trips[d] = ir_binary(scope, IR_ADD, dimension->first_trip, along);
        copy = ir_binary_with(scope, IR_DIVIDE, copy, dimension->factor);
    }
}

static const IrExpr *lies_inside(const Tiling *tiling, const IrExpr **lowest,
                                 const IrExpr **highest) {
    IrScope *scope = tiling->scope;
    const IrExpr *inside = ir_integer(scope, IR_I32, 1);
    for (int d = 0; d < tiling->nest->depth; d++) {
        const Dimension *dimension = &tiling->dimensions[d];
        if (!ir_is_constant(dimension->skipped, 0))
            inside = ir_binary(scope, IR_LOGICAL_AND, inside,
                               ir_binary(scope, IR_GREATER_EQUAL, lowest[d], dimension->skipped));
        inside = ir_binary(scope, IR_LOGICAL_AND, inside,
                           ir_binary(scope, IR_LESS, highest[d], dimension->end));
    }
    return inside;
}

/* The trip of dimension `d`'s loop within `flat`, which exists and so is not negative. */
static const IrExpr *unflatten(const Tiling *tiling, int d, const IrExpr *flat) {
    IrScope *scope = tiling->scope;
    IrType type = ir_unsigned_type(ir_type_bytes(tiling->type));
    const IrExpr *trip = ir_cast(scope, type, flat);
    for (int k = 0; k <= d && k < tiling->flattened; k++) {
        const IrExpr *count = trip_count(scope, tiling->dimensions[k].loop, tiling->type);
        trip =
            ir_binary(scope, k < d ? IR_DIVIDE : IR_REMAINDER, trip, ir_cast(scope, type, count));
    }
    return exact_cast(scope, tiling->type, trip);
}

static const IrExpr *index_of(const Tiling *tiling, int d, const IrExpr **trips) {
    const Dimension *dimension = &tiling->dimensions[d];
    const IrExpr *trip =
        tiling->flattened && d <= tiling->flattened ? unflatten(tiling, d, trips[0]) : trips[d];
    const IrExpr *index = advance(tiling->scope, dimension->loop, dimension->origin, trip);
    return exact_cast(tiling->scope, dimension->loop->variable->type, index);
}

/* Runs the copy numbered `copy` if it exists. Gives the block that holds its code. */
static IrBlock *run_copy(const Tiling *tiling, const IrBuilder *builder, const IrExpr *copy) {
    const IrExpr *trips[NEST_MAX_DEPTH] = {0};
    trips_of_copy(tiling, copy, trips);
    IrBuilder inside = ir_when(builder, lies_inside(tiling, trips, trips));
    for (int d = 0; d < tiling->nest->depth; d++)
        ir_assign(&inside, tiling->dimensions[d].loop->variable, index_of(tiling, d, trips));
    ir_append_all(tiling->scope->arena, inside.block, tiling->nest->body);
    return inside.block;
}

static const IrExpr *all_in_interior(IrScope *scope, const FullTile *tile, const IrStmt *interior) {
    const IrExpr *all = ir_integer(scope, IR_I32, 1);
    IrRenaming renaming = ir_new_renaming(scope, scope->variable_count);
    for (int copy = 0; copy < tile->copies; copy++) {
        for (int k = 0; k < tile->nest.depth; k++)
            renaming.values[tile->nest.loops[k]->variable->id] =
                tile->indices[copy * tile->nest.depth + k];
        all = ir_binary(scope, IR_AND, all, ir_substitute(&renaming, interior->operands.items[0]));
    }
    return all;
}

/* Opens the branch for threads whose copies all exist and lie in the interior, and gives the
 * builder for the others. */
static IrBuilder open_full_tile(const Tiling *tiling, const IrBuilder *builder, FullTile *tile) {
    IrScope *scope = tiling->scope;
    int depth = tiling->nest->depth;
    const IrExpr *lowest[NEST_MAX_DEPTH] = {0}, *trips[NEST_MAX_DEPTH] = {0};
    tile->indices = arena_array(scope->arena, const IrExpr *, tiling->copies *depth);
    trips_of_copy(tiling, ir_integer(scope, IR_I32, 0), lowest);
    for (int copy = 0; copy < tiling->copies; copy++) {
        trips_of_copy(tiling, ir_integer(scope, IR_I32, copy), trips);
        for (int d = 0; d < depth; d++)
            tile->indices[copy * depth + tiling->dimensions[d].position] =
                index_of(tiling, d, trips);
    }
    const IrExpr *is_full = lies_inside(tiling, lowest, trips);
    IrStmt *interior = tiling->threads->interior;
    if (interior) {
        is_full = ir_binary(scope, IR_LOGICAL_AND, is_full, all_in_interior(scope, tile, interior));
        tile->nest.body = &interior->body;
    }
    IrStmt *branch = ir_if(builder, is_full);
    tile->code = &branch->body;
    return ir_into(builder, &branch->otherwise);
}

/* Whether the tiles cover the nest exactly, whatever the launch. */
static bool has_no_edges(const Tiling *tiling) {
    for (int d = 0; d < tiling->nest->depth; d++) {
        const Dimension *dimension = &tiling->dimensions[d];
        int64_t span = dimension->copy_stride == 1
                           ? dimension->factor
                           : (int64_t)dimension->threads * dimension->factor;
        const IrExpr *skipped = dimension->skipped, *end = dimension->end;
        if (dimension->factor > 1 &&
            (skipped->op != IR_CONSTANT || end->op != IR_CONSTANT ||
             skipped->constant.integer % span || end->constant.integer % span))
            return false;
    }
    return true;
}

static void run_tile(const Tiling *tiling, const IrBuilder *builder, bool interleaves) {
    IrScope *scope = tiling->scope;
    FullTile *tile = &tiling->threads->context->tile;
    *tile = (FullTile){.nest = *tiling->nest, .copies = tiling->copies};
    const IrExpr *zero = ir_integer(scope, IR_I32, 0);
    if (tiling->copies == 1) {
        IrBlock *code = run_copy(tiling, builder, zero);
        tile->code = interleaves ? code : NULL;
        return;
    }
    IrBuilder edge = interleaves ? open_full_tile(tiling, builder, tile) : *builder;
    if (interleaves && !tiling->threads->interior && has_no_edges(tiling))
        return;
    const IrVar *copy = ir_new_scalar(scope, NULL, IR_I32);
    IrBuilder each =
        ir_count_to(&edge, copy, ir_integer(scope, IR_I32, tiling->copies), IR_UNROLL_NEVER);
    run_copy(tiling, &each, ir_use(scope, copy));
}

void lay_over_grid(Threads *threads, const IrBuilder *builder, Nest nest, int lanes) {
    PassContext *context = threads->context;
    IrScope *scope = threads->scope;
    IrType type = context->facts->narrow ? IR_I32 : IR_I64;
    int named = context->schedule->flattened.count;
    Tiling tiling = {threads, scope, &nest, type, lanes, .copies = 1, named ? named - 1 : 0};
    /* Copies cannot interleave where they would share one slot. */
    bool interleaves =
        lanes == 1 && !nest.loops[0]->loop.keeps_gang_state && !threads->has_slots_in_record;
    int positions[NEST_MAX_DEPTH] = {0};
    ordered_positions(context->schedule, nest.depth, positions);
    double most_tiles = 1;
    for (int d = 0; d < nest.depth; d++)
        tiling.dimensions[d] = (Dimension){nest.loops[positions[d]], .position = positions[d]};
    if (tiling.flattened && trip_limit_along(&tiling, 0) > NARROW_TRIPS)
        tiling.type = IR_I64;
    for (int d = 0; d < nest.depth; d++) {
        size_dimension(&tiling, d);
        most_tiles *= tiling.dimensions[d].most_tiles;
    }
    context->launch.any_grid |= !assign_axes(&tiling);
    set_grid(&tiling);

    IrType tile_type = !context->launch.any_grid || most_tiles <= INT32_MAX ? IR_U32 : IR_U64;
    const IrExpr *all_tiles = measure_dimensions(&tiling, builder, tile_type);
    const IrExpr *number = ir_cast(scope, tile_type, hardware_value(scope, IR_BLOCK_INDEX, 0));
    IrBuilder inside = *builder;
    if (context->launch.any_grid) {
        const IrVar *tile = ir_new_scalar(scope, NULL, tile_type);
        IrStmt *loop = ir_for(builder, tile, number, all_tiles,
                              ir_cast(scope, tile_type, hardware_value(scope, IR_GRID_SIZE, 0)));
        loop->loop.unroll = IR_UNROLL_NEVER;
        inside.block = &loop->body;
        number = ir_use(scope, tile);
    }
    find_first_trips(&tiling, &inside, number);
    run_tile(&tiling, &inside, interleaves);
    apply_deferred_updates(threads, &inside);
}
