/* Chooses which loop gets the lanes of vectors, and the tiles around it. */
#include "backend/cpu/cpu_model.h"

#include "analysis/iteration.h"
#include "analysis/strides.h"
#include "backend/cpu/cpu_pipeline.h"
#include "backend/cpu/vector/vectorize.h"
#include "ir/lanes.h"
#include "transform/scalar/hoist.h"
#include "transform/scalar/simplify.h"

#include <math.h>

enum {
    CYCLES_PER_US = 3000,
    BUSY_CYCLES = 40, /* of one trip of an inner loop, in which the latency of its sums hides */
    MISS_CYCLES = 10, /* of the first cache */
    MOST_VECTORS = 8, /* at a time */
    MOST_COPIED_NODES = 6000,
    SHORTEST_STREAMED_ROW = 192, /* that is worth aligning */
    TRANSPOSED_ROWS = 256,       /* of a tile */
};
static const double cycles_per_byte = 0.3; /* from memory */
static const double margin = 1.15; /* by which vectors must win, since they cost compile time */

typedef struct {
    const PlanInput *input;
    Pricing pricing;
    Nest nest;
    IrStmt *row;            /* the innermost loop, as a thread will run it */
    IrStmt *opened;         /* a copy, whose inner sums may have the lanes */
    const IrStmt *rows;     /* the one around that; or NULL */
    AccessList accesses;    /* of `row` */
    int64_t streamed_bytes; /* of a trip, if they would only flush the cache */
    int evicted;            /* the accesses of a trip that find their lines evicted by each other */
    double row_count;       /* of the whole nest */
    Plan plan;
} CpuPlanning;

/* Addresses a multiple of a page apart compete for one set of the first cache. */
static int count_evicted(const AccessList *list) {
    enum { PAGE_BYTES = 4096, WAYS = 12, MOST_COMPARED = 256 };
    int count = list->accesses.count < MOST_COMPARED ? list->accesses.count : MOST_COMPARED;
    Polynomial *addresses = arena_array(list->arena, Polynomial, count);
    for (int k = 0; k < count; k++)
        addresses[k] = polynomial_of(list->arena, list->accesses.items[k].resolved);
    int evicted = 0;
    for (int k = 0; k < count; k++) {
        int rivals = 0;
        for (int other = 0; other < count; other++) {
            uint64_t gap = (uint64_t)addresses[k].constant - (uint64_t)addresses[other].constant;
            rivals += gap && gap % PAGE_BYTES == 0 &&
                      polynomials_parallel(&addresses[k], &addresses[other]);
        }
        evicted += rivals >= WAYS;
    }
    return evicted;
}

static bool find_row(CpuPlanning *state, IrKernel *kernel) {
    IrScope *scope = &kernel->scope;
    state->nest = nest_in_memory_order(kernel, NULL, state->input->request);
    ir_each_statement(loop, scope->arena, &kernel->body)
        if (!state->nest.depth && ir_is_parallel_loop(*loop) && (*loop)->loop.levels & IR_GANG)
            state->nest = nest_at(*loop, true);
    Nest *nest = &state->nest;
    if (!nest->depth)
        return false;
    IrStmt *row = state->row =
        ir_clone_head(&(IrRenaming){.scope = scope}, nest->loops[nest->depth - 1]);
    row->loop.levels = IR_GANG;
    row->body = *nest->body;
    state->row_count = 1;
    for (int k = 0; k < nest->depth; k++) {
        const IrLoop *loop = &nest->loops[k]->loop;
        row->loop.reductions = loop->reductions.count ? loop->reductions : row->loop.reductions;
        row->loop.keeps_gang_state |= loop->keeps_gang_state;
        state->row_count *= k ? typical_trips_of(&state->pricing, nest->loops[k - 1]) : 1;
    }
    state->rows = nest->depth > 1 ? nest->loops[nest->depth - 2] : NULL;
    hoist_invariant_loads(&(IrBuilder){scope, &(IrBlock){0}, row->at}, &row->body, row->variable);
    propagate(scope, &row->body);
    state->opened = ir_clone(scope, (IrBlock[]){ir_block_of(&row)}).items[0];
    open_sums_in(scope, (IrBlock[]){ir_block_of(&state->opened)}, results_of(kernel));
    state->accesses = accesses_of(scope, &row->body);
    state->evicted = count_evicted(&state->accesses);
    state->accesses.typical = state->input->facts->typical;
    const CpuAttributes *cpu = &state->input->target->cpu;
    int64_t bytes = state->input->disabled & OPTIMIZE_SPLIT ? 0 : streamed_bytes(scope, row);
    double length = typical_trips_of(&state->pricing, row);
    if (length >= SHORTEST_STREAMED_ROW &&
        (double)bytes * length * state->row_count >= (double)cpu->l3_bytes * cpu->cores)
        state->streamed_bytes = bytes;
    return true;
}

/* ---- Lanes ---- */

/* Prices vectors on the row, or on the loops inside it. Lanes are as many as its widest values
 * leave room for, unless they are asked for. */
static void add_alternative(CpuPlanning *state, int lanes, bool is_inside) {
    const PlanInput *input = state->input;
    Pricing pricing = state->pricing;
    int bytes = input->target->cpu.vector_bytes, tried = lanes ? lanes : bytes / 4;
    pricing.inner_lanes = is_inside ? tried : 1;
    double cycles = state->row ? price_of_loop(&pricing, is_inside ? state->opened : state->row,
                                               is_inside ? 1 : tried)
                               : price_of_block(&pricing, &input->kernel->body);
    if (!lanes && pricing.widest > 4) {
        add_alternative(state, bytes / 8, is_inside);
        return;
    }
    if (state->row && (tried == 1 || is_inside)) /* it reads the lines that it is about to write */
        cycles += (double)state->streamed_bytes * cycles_per_byte *
                  typical_trips_of(&pricing, state->row);
    if (state->row) /* a vector uses all of a line while it has it */
        cycles += (double)state->evicted * MISS_CYCLES * typical_trips_of(&pricing, state->row) /
                  (is_inside ? 1 : tried);
    Schedule request = {.vector = tried, .lanes = is_inside ? tried : 0};
    double us = cycles * state->row_count / CYCLES_PER_US / input->target->cpu.cores;
    Alternative added = {request, us, tried > 1 ? us * margin : us, .limit = "arithmetic",
                         .busy = 1};
    vector_push(input->arena, &state->plan.alternatives, added);
    for (Alternative *at = state->plan.alternatives.items + state->plan.alternatives.count - 1;
         at > state->plan.alternatives.items && at[-1].score > added.score; at--) {
        at[0] = at[-1];
        at[-1] = added;
    }
}

static void choose_lanes(CpuPlanning *state) {
    const PlanInput *input = state->input;
    const Schedule *request = input->request;
    const IrStmt *row = state->row;
    int asked = input->disabled & OPTIMIZE_COARSEN ? 1 : request->vector;
    const char *obstacle = row ? lockstep_obstacle(state->pricing.scope, row) : NULL;
    bool has_inner = nest_levels(row ? &state->opened->body : &input->kernel->body) > 0;
    bool may_go_inside = asked != 1 && has_inner && request->lanes != 1;
    if (may_go_inside)
        add_alternative(state, asked, true);
    if (asked != 1 && row && !obstacle && !(may_go_inside && request->lanes > 1))
        add_alternative(state, asked, false);
    int with_vectors = state->plan.alternatives.count;
    if (asked <= 1 || !with_vectors)
        add_alternative(state, 1, false);
    const Alternative *best = state->plan.alternatives.items;
    state->plan.schedule.vector = best->request.vector;
    state->plan.schedule.lanes = best->request.lanes ? best->request.lanes : 1;
    state->plan.predicted_us = best->predicted_us;
    if (!row || best->request.vector > 1 || asked == 1 || input->has_fixed_order)
        return;
    if (obstacle)
        diagnose(input->diagnostics, asked ? SEVERITY_WARNING : SEVERITY_REMARK, row->at,
                 "not vectorized, since %s", obstacle);
    else
        diagnose(input->diagnostics, SEVERITY_REMARK, row->at,
                 "left to the C compiler: lanes in lockstep would be no faster");
}

/* ---- Tiles ---- */

/* Whether an inner loop walks down columns that all rows share, as in a product. */
static bool rows_share_columns(const CpuPlanning *state) {
    const AccessList *list = &state->accesses;
    vector_each(access, &list->accesses)
        if (access->level && !access->writes && !is_private_access(access) &&
            access_stride(list, access, state->rows) == 0 &&
            access_stride(list, access, state->row) > 0 &&
            access_stride(list, access, access->level->loop) > 0)
            return true;
    return false;
}

/* The bytes of an element that moves far along a row and little across rows; or 0. */
static int64_t transposed_bytes(const CpuPlanning *state) {
    const AccessList *list = &state->accesses;
    vector_each(access, &list->accesses) {
        double across = access_stride(list, access, state->rows);
        if (!access->level && across > 0 && across < CACHE_LINE_BYTES &&
            access_stride(list, access, state->row) >= CACHE_LINE_BYTES)
            return access->bytes;
    }
    return 0;
}

/* Several vectors at a time hide the latency of an inner loop, and read longer runs of a column. */
static int vectors_at_a_time(CpuPlanning *state) {
    const Schedule *schedule = &state->plan.schedule;
    IrScope *scope = state->pricing.scope;
    if (schedule->lanes > 1 || !jams_a_loop(scope, &(Nest){1, {state->row}, &state->row->body}))
        return 1;
    IrBlock code = vector_trial(scope, state->row, schedule->vector, state->input->target);
    double cycles = 0, room = typical_trips_of(&state->pricing, state->row) / schedule->vector / 4;
    ir_each_statement(loop, scope->arena, &code)
        if ((*loop)->kind == IR_FOR)
            cycles = fmax(cycles, price_of_block(&state->pricing, &(*loop)->body));
    int vectors = 1, nodes = ir_all_exprs(scope->arena, &code).count;
    while (vectors < MOST_VECTORS && vectors * cycles < BUSY_CYCLES && 2 * vectors <= room &&
           2 * vectors * nodes <= MOST_COPIED_NODES && !ir_contains(&code, IR_PACK))
        vectors *= 2;
    return vectors;
}

static void choose_tiles(CpuPlanning *state) {
    const PlanInput *input = state->input;
    const CpuAttributes *cpu = &input->target->cpu;
    Schedule *schedule = &state->plan.schedule;
    IrScope *scope = state->pricing.scope;
    double length = typical_trips_of(&state->pricing, state->row);
    bool has_lanes = schedule->vector > 1 && schedule->lanes == 1;
    bool may_jam = !(input->disabled & OPTIMIZE_COARSEN) &&
                   gains_by_jamming(scope, &(Nest){1, {state->row}, &state->row->body});
    if (has_lanes)
        schedule->coarsen[0] = vectors_at_a_time(state);
    if (!state->rows || state->row->loop.keeps_gang_state)
        return;
    int columns = 1, rows = 1;
    if (has_lanes && may_jam && !input->kernel->has_interior && rows_share_columns(state)) {
        /* The sums take three quarters of the registers, and one trip's loads the rest. */
        int vectors = cpu->vector_registers >= 32 ? 4 : 3;
        schedule->coarsen[0] = vectors = (int)fmax(1, fmin(vectors, length / schedule->vector));
        schedule->coarsen[1] = cpu->vector_registers >= 32 ? 6 : 4;
        columns = vectors * schedule->vector;
    } else if (transposed_bytes(state) && length * CACHE_LINE_BYTES > (double)cpu->l1_bytes / 2) {
        columns = CACHE_LINE_BYTES / (int)fmin((double)transposed_bytes(state), 8) * 2;
        rows = TRANSPOSED_ROWS;
    }
    if (!(input->disabled & OPTIMIZE_SPLIT) && columns > 1) {
        schedule->tile[0] = columns;
        schedule->tile[1] = rows;
        schedule->tile[2] = 1;
    }
}

static void follow_request(const Schedule *request, Schedule *schedule) {
    for (int k = 0; k < 3; k++) {
        schedule->coarsen[k] =
            request->coarsen[0] && k < 2 ? request->coarsen[k] : schedule->coarsen[k];
        schedule->tile[k] = request->tile[0] ? request->tile[k] : schedule->tile[k];
    }
    schedule->stores = request->stores ? request->stores : schedule->stores;
    schedule->order = request->order;
    schedule->specializations = request->specializations;
    schedule->unrolls = request->unrolls;
    schedule->fusion = request->fusion;
    schedule->wavefront = request->wavefront;
}

/* The C compiler's time grows faster than the code. */
static void limit_copies(const CpuPlanning *state, Schedule *schedule) {
    int nodes = ir_all_exprs(state->input->arena, &state->row->body).count;
    int asked = volume_of(schedule->coarsen);
    while (volume_of(schedule->coarsen) > 1 &&
           volume_of(schedule->coarsen) * nodes > MOST_COPIED_NODES) {
        int *larger = &schedule->coarsen[schedule->coarsen[1] > schedule->coarsen[0]];
        *larger /= 2;
    }
    if (volume_of(schedule->coarsen) < asked && state->input->request->coarsen[0])
        diagnose(state->input->diagnostics, SEVERITY_REMARK, state->row->at,
                 "coarsened less than asked, since the body is long");
}

Plan plan_for_cpu(const PlanInput *input) {
    IrKernel kernel = kernel_copy(input->arena, input->kernel);
    CpuPlanning state = {input,
                         {&kernel.scope, &input->facts->typical, .target = input->target},
                         .row_count = 1,
                         .plan.schedule.coarsen = {1, 1, 1}};
    bool has_row = find_row(&state, &kernel);
    choose_lanes(&state);
    if (has_row) {
        choose_tiles(&state);
        if (state.streamed_bytes && state.plan.schedule.vector > 1)
            state.plan.schedule.stores = STORES_STREAMED;
    }
    follow_request(input->request, &state.plan.schedule);
    if (has_row)
        limit_copies(&state, &state.plan.schedule);
    if (input->has_fixed_order)
        plan_fixed_order(&state.plan.schedule);
    state.plan.as_request = state.plan.schedule;
    state.plan.as_request.lanes = state.plan.schedule.lanes > 1 ? state.plan.schedule.lanes : 0;
    return state.plan;
}
