/* Coarsens a loop as for a GPU's thread, and runs each copy in all lanes of a vector.
 *
 *     for independent i < n:         repeat:
 *         if (inside(i)) A(i)            while whole vectors are left, and all are inside:
 *         else B(i)            ->            A in lockstep, with no mask
 *                                        for one more vector: A under a mask; B lane by lane
 *
 * The masked step serves the boundary, the row's end, and a start that aligns the stores. Legal for
 * any independent loop, as coarsening is; but lanes outside a mask compute too, so a launch with
 * floating-point traps on must not run this. */
#include "backend/cpu/vector/lockstep.h"

#include "analysis/accesses.h"
#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "analysis/liveness.h"
#include "analysis/reductions.h"
#include "backend/cpu/cpu_pipeline.h"
#include "ir/library.h"
#include "transform/scalar/hoist.h"

enum {
    MOST_VECTOR_NODES = 12000,   /* the C compiler takes about a second over as many */
    MOST_PRIVATE_BYTES = 4096,   /* of one lane; threads may have small stacks */
    MOST_MASKLESS_NODES = 48,    /* of a sum, which is copied several times */
    FEWEST_ALIGNED_VECTORS = 12, /* of a row that repays a short first step */
};

/* ---- Legality ---- */

/* `ahead` marks the labels that are still to come in the blocks around. */
static bool jumps_only_ahead(const IrBlock *block, bool *ahead) {
    vector_each(statement, block)
        if ((*statement)->kind == IR_LABEL)
            ahead[(*statement)->label] = true;
    vector_each(item, block) {
        const IrStmt *statement = *item;
        if (statement->kind == IR_LABEL)
            ahead[statement->label] = false;
        if ((statement->kind == IR_GOTO && !ahead[statement->label]) ||
            !jumps_only_ahead(&statement->body, ahead) ||
            !jumps_only_ahead(&statement->otherwise, ahead))
            return false;
    }
    return true;
}

static const char *obstacle_in(const IrStmt *statement) {
    const IrVar *variable = statement->variable;
    const IrLibraryFunction *library =
        statement->kind == IR_CALL ? statement->callee.library : NULL;
    bool is_volatile = statement->flags & IR_VOLATILE;
    vector_each(operand, &statement->operands)
        is_volatile |= reads_volatile(*operand);
    if (is_volatile || statement->kind == IR_ATOMIC)
        return "it has an atomic or volatile access";
    if (statement->kind == IR_CALL && (!library || library->is_variadic))
        return "it prints, or calls a function that is not inlined";
    if (variable && !ir_fits_lanes(variable->type))
        return "it has a complex or long double variable";
    return variable && variable->storage != IR_SCALAR && !variable->bytes
               ? "it has a private array of variable size"
               : NULL;
}

/* Addresses fold to a few nodes, however they are written. */
static int64_t count_vector_nodes(Arena *arena, const IrBlock *body) {
    enum { NODES_OF_ADDRESS = 4 };
    int64_t nodes = 0;
    ir_each_expr(expr, arena, body)
        nodes += (*expr)->op == IR_LOAD && !(*expr)->operands[0]->has_load
                     ? 1 + NODES_OF_ADDRESS - (*expr)->operands[0]->size
                     : 1;
    return nodes;
}

const char *lockstep_obstacle(IrScope *scope, const IrStmt *loop) {
    Arena *arena = scope->arena;
    const IrBlock *body = &loop->body;
    ir_each_statement(statement, arena, body)
        if (obstacle_in(*statement))
            return obstacle_in(*statement);
    if (!jumps_only_ahead(body, arena_array(arena, bool, scope->label_count)))
        return "it has a 'goto' that leads back, or into a block";
    vector_each(reduction, &loop->loop.reductions)
        if (reduction->bytes || reduction->variable->type > IR_F64)
            return "it reduces an array, or a complex or long double value";
    VarSet totals = reduced_variables(scope, &loop->loop.reductions),
           inputs = live_before(scope, body, totals, NULL, NULL);
    IrVars assigned = list_assigned(scope, body);
    int64_t private_bytes = 0;
    bool carries = loop->loop.keeps_gang_state;
    vector_each(variable, &assigned) {
        carries |= set_has(inputs, *variable) && !set_has(totals, *variable);
        private_bytes += (*variable)->bytes;
    }
    if (carries)
        return "its iterations share private data";
    if (private_bytes > MOST_PRIVATE_BYTES)
        return "its private arrays are too large";
    return count_vector_nodes(arena, body) > MOST_VECTOR_NODES ? "it is too long" : NULL;
}

/* ---- Steps ---- */

typedef struct {
    Lockstep lockstep;
    IrStmt *loop;
    const IrExpr *position; /* the I64 trip of lane 0 */
    /* The body; or its two arms and their test, if the interior has its own. */
    IrBlock usual, rare;
    const IrExpr *is_usual;
} VectorLoop;

/* The C compiler cannot take a load out of a loop whose mask changes. */
static bool hoist_out_of_uneven(const IrBuilder *builder, IrStmt *loop, void *unused) {
    (void)unused;
    IrScope *scope = builder->scope;
    if (loop->kind != IR_FOR || has_effects(&loop->body, true) || constant_trips(loop) >= 0)
        return false;
    IrBlock loads = {0};
    hoist_invariant_loads(&(IrBuilder){scope, &loads, loop->at}, &loop->body, loop->variable);
    if (!loads.count)
        return false;
    hold_bounds(builder, &(Nest){1, .loops = {loop}});
    IrBuilder entered = ir_when(builder, ir_has_trips(scope, loop));
    ir_append_all(scope->arena, entered.block, &loads);
    ir_append(&entered, loop);
    return true;
}

static VectorLoop start_loop(IrScope *scope, const IrStmt *loop, int lanes,
                             const CpuAttributes *cpu) {
    VectorLoop state = {{scope, lanes, lanes * 8 > cpu->vector_bytes ? IR_I32 : IR_I64, cpu,
                         ir_new_scalar(scope, "lane", IR_I64), loop->loop.reductions,
                         .vectors.arena = scope->arena},
                        ir_clone_head(&(IrRenaming){.scope = scope}, loop),
                        ir_use(scope, ir_new_scalar(scope, NULL, IR_I64)),
                        .usual = ir_clone(scope, &loop->body)};
    run_loops_in_order(&state.usual);
    const IrStmt *only = state.usual.count == 1 ? state.usual.items[0] : NULL;
    if (only && only->kind == IR_IF && only->flags & IR_LIKELY) {
        state.is_usual = only->operands.items[0];
        state.rare = only->otherwise;
        state.usual = only->body;
    }
    return state;
}

static const IrExpr *index_in_copy(const VectorLoop *state, int copy) {
    IrScope *scope = state->lockstep.scope;
    const IrExpr *trip = ir_binary(
        scope, IR_ADD, ir_binary_with(scope, IR_ADD, state->position, copy * state->lockstep.lanes),
        ir_use(scope, state->lockstep.lane));
    const IrExpr *first = state->loop->operands.items[IR_FOR_FIRST];
    return exact_cast(scope, first->type, advance(scope, state->loop, first, trip));
}

static const IrExpr *in_copy(const VectorLoop *state, const IrExpr *expr, int copy) {
    const IrVar *index = state->loop->variable;
    IrRenaming renaming = ir_new_renaming(state->lockstep.scope, index->id + 1);
    renaming.values[index->id] = index_in_copy(state, copy);
    return ir_substitute(&renaming, expr);
}

static IrBlock copies_of(VectorLoop *state, IrBlock *body, int copies) {
    IrScope *scope = state->lockstep.scope;
    IrBlock code = {0};
    FullTile tile = {{1, {state->loop}, body},
                     copies,
                     arena_array(scope->arena, const IrExpr *, copies),
                     .code = &code,
                     .is_for_lanes = true};
    for (int copy = 0; copy < copies; copy++)
        tile.indices[copy] = index_in_copy(state, copy);
    interleave(scope, &tile);
    return code;
}

static void run_usual(VectorLoop *state, const IrBuilder *builder, int copies, const IrExpr *mask) {
    Lockstep *lockstep = &state->lockstep;
    IrScope *scope = lockstep->scope;
    IrBlock code = copies_of(state, &state->usual, copies);
    ir_expand_block(scope, &code, hoist_out_of_uneven, NULL);
    widen_slots(lockstep, &code);
    find_varying_values(lockstep, &code);
    IrVars assigned = list_assigned(scope, &code);
    vector_each(variable, &assigned) /* a blend reads all lanes */
        if (set_has(lockstep->varying, *variable) &&
            !reduction_of(&lockstep->reductions, *variable))
            ir_assign(builder, vector_of(lockstep, *variable),
                      ir_spread(scope, ir_integer(scope, (*variable)->type, 0), lockstep->lanes));
    run_in_lockstep(lockstep, builder, &code, mask);
}

static const IrExpr *all_lanes(const Lockstep *lockstep) {
    return ir_all_lanes(lockstep->scope, lockstep->mask_type, lockstep->lanes);
}

static const IrExpr *usual_lanes(VectorLoop *state, const IrBuilder *builder, int copy,
                                 const IrExpr *mask) {
    find_varying_values(&state->lockstep, &(IrBlock){0});
    return lanes_where(&state->lockstep, builder, in_copy(state, state->is_usual, copy), mask);
}

static void run_whole_vectors(VectorLoop *state, const IrBuilder *builder, const IrExpr *trips,
                              int copies) {
    IrScope *scope = builder->scope;
    int lanes = state->lockstep.lanes, done = ir_new_label(scope);
    IrBlock body = {0}, after = {0};
    IrBuilder each = ir_into(builder, &body);
    const IrExpr *next = ir_binary_with(scope, IR_ADD, state->position, (int64_t)copies * lanes);
    ir_goto_if(&each, ir_binary(scope, IR_GREATER, next, trips), done);
    for (int copy = 0; state->is_usual && copy < copies; copy++) {
        const IrExpr *usual = usual_lanes(state, &each, copy, all_lanes(&state->lockstep));
        ir_goto_if(
            &each,
            ir_binary_with(scope, IR_NOT_EQUAL, ir_lane_bits(scope, usual), (1 << lanes) - 1),
            done);
    }
    run_usual(state, &each, copies, all_lanes(&state->lockstep));
    ir_assign(&each, state->position->variable, next);
    store_late(builder, &body, (IrBuilder[]){ir_into(builder, &after)});
    ir_add(builder, IR_REPEAT, NULL, NULL, NULL, NULL)->body = body;
    ir_label(builder, done);
    ir_append_all(scope->arena, builder->block, &after);
}

static void run_masked_vector(VectorLoop *state, const IrBuilder *builder, const IrExpr *count) {
    Lockstep *lockstep = &state->lockstep;
    IrScope *scope = builder->scope;
    IrType type = lockstep->mask_type;
    const IrExpr *mask =
        ir_hold(builder, ir_binary(scope, IR_LESS, ir_ramp(scope, type, lockstep->lanes),
                                   ir_spread(scope, ir_cast(scope, type, count), lockstep->lanes)));
    if (!state->is_usual) {
        run_usual(state, builder, 1, mask);
        return;
    }
    const IrExpr *usual = usual_lanes(state, builder, 0, mask);
    IrBlock rare = copies_of(state, &state->rare, 1);
    run_lane_by_lane(lockstep, builder, &rare, lanes_without(builder, mask, usual));
    IrBuilder inside = when_any(builder, usual);
    run_usual(state, &inside, 1, usual);
}

/* The trips before the first that stores to the start of a vector; 0 where that is of no use. It
 * would make a sum's order depend on addresses. */
static const IrExpr *trips_to_align(VectorLoop *state, const IrExpr *trips) {
    Lockstep *lockstep = &state->lockstep;
    IrScope *scope = lockstep->scope;
    const IrExpr *none = ir_integer(scope, IR_I64, 0);
    AccessList list = accesses_of(scope, &state->usual);
    find_varying_values(lockstep, &(IrBlock){0});
    vector_each(access, &list.accesses) {
        const IrExpr *address = access->address;
        if (!access->writes || lockstep->reductions.count ||
            expr_reads_any(address, list.varying) || address->has_load ||
            always_defined(scope, address) != address ||
            !(address = adjacent_from(lockstep, in_copy(state, address, 0), access->type)))
            continue;
        const IrExpr *elements =
            ir_binary_with(scope, IR_DIVIDE, ir_cast(scope, IR_U64, address), access->bytes);
        const IrExpr *before = ir_binary_with(scope, IR_AND, ir_unary(scope, IR_NEGATE, elements),
                                              lockstep->lanes - 1);
        const IrExpr *is_long = ir_binary_with(scope, IR_GREATER_EQUAL, trips,
                                               (int64_t)FEWEST_ALIGNED_VECTORS * lockstep->lanes);
        return ir_select(scope, is_long, ir_cast(scope, IR_I64, before), none);
    }
    return none;
}

static void run_steps(VectorLoop *state, const IrBuilder *builder, int copies) {
    IrScope *scope = builder->scope;
    hold_bounds(builder, &(Nest){1, .loops = {state->loop}});
    const IrExpr *trips = ir_hold(builder, trip_count(scope, state->loop, IR_I64));
    const IrVar *most = ir_new_scalar(scope, NULL, IR_I64);
    int done = ir_new_label(scope);
    ir_assign(builder, state->position->variable, ir_integer(scope, IR_I64, 0));
    ir_assign(builder, most, trips_to_align(state, trips));
    IrBuilder each = ir_into(builder, &ir_add(builder, IR_REPEAT, NULL, NULL, NULL, NULL)->body);
    IrBuilder aligned = ir_when(&each, ir_not(scope, ir_use(scope, most)));
    run_whole_vectors(state, &aligned, trips, copies);
    ir_assign(&aligned, most, ir_integer(scope, IR_I64, state->lockstep.lanes));
    const IrExpr *count =
        ir_hold(&each, ir_binary(scope, IR_MIN, ir_use(scope, most),
                                 ir_binary(scope, IR_SUBTRACT, trips, state->position)));
    ir_goto_if(&each, ir_not(scope, count), done);
    run_masked_vector(state, &each, count);
    ir_assign(&each, state->position->variable, ir_binary(scope, IR_ADD, state->position, count));
    ir_assign(&each, most, ir_integer(scope, IR_I64, 0));
    ir_label(builder, done);
}

/* Each lane has a total of its own. */
static void start_totals(const IrBuilder *builder, IrReduction reduction, const IrVar *totals) {
    IrScope *scope = builder->scope;
    ir_assign(builder, totals,
              ir_spread(scope, reduction_identity(scope, reduction), totals->lanes));
}

/* Combines `start`, which may be NULL, with one lane after the other. */
static const IrExpr *join_lanes(const IrBuilder *builder, IrReducer op, const IrExpr *start,
                                const IrVar *totals) {
    IrScope *scope = builder->scope;
    const IrExpr *joined = start;
    for (int lane = 0; lane < totals->lanes; lane++) {
        const IrExpr *own = ir_lane(scope, ir_use(scope, totals), ir_integer(scope, IR_I32, lane));
        joined = joined ? ir_hold(builder, reduction_combine(scope, op, joined, own)) : own;
    }
    return joined;
}

static void remark_on(const VectorLoop *state, int copies, Diagnostics *diagnostics) {
    const Lockstep *lockstep = &state->lockstep;
    Text text = {.arena = lockstep->scope->arena};
    text_format(&text, "vectorized with %d lanes", lockstep->lanes);
    if (copies > 1)
        text_format(&text, ", %d vectors at a time", copies);
    if (lockstep->has_masks)
        text_add(&text, "; branches and uneven loops run under masks");
    if (lockstep->has_shuffles)
        text_add(&text, "; short strides are loaded by shuffles");
    if (state->is_usual)
        text_add(&text, "; the interior runs without the tests for its boundary");
    if (lockstep->widened_slots.count)
        text_format(&text, "; '%s' has a dimension for lanes",
                    ir_name_of(lockstep->widened_slots.items[0]));
    diagnose(diagnostics, SEVERITY_REMARK, state->loop->at, "%s", text_string(&text));
}

IrBlock vector_trial(IrScope *scope, const IrStmt *loop, int lanes, const Target *target) {
    IrBlock code = {0};
    VectorLoop state = start_loop(scope, loop, lanes, &target->cpu);
    run_usual(&state, &(IrBuilder){scope, &code, loop->at}, 1, all_lanes(&state.lockstep));
    return code;
}

bool is_maskless_sum(IrScope *scope, const IrStmt *loop) {
    if (!is_plain_sum(scope, loop, MOST_MASKLESS_NODES))
        return false;
    vector_each(statement, &loop->body)
        if ((*statement)->kind != IR_ASSIGN && (*statement)->kind != IR_DECLARE)
            return false;
    ir_each_expr(expr, scope->arena, &loop->body)
        if (ir_is_lazy((*expr)->op) || (*expr)->op == IR_MATH)
            return false;
    return !lockstep_obstacle(scope, loop);
}

/* Runs one vector, on the totals that `own` has for each reduction. */
static void run_on_totals(VectorLoop *state, const IrBuilder *builder, const IrVar *const *own) {
    Lockstep *lockstep = &state->lockstep;
    IrScope *scope = builder->scope;
    const IrReductions *all = &lockstep->reductions;
    for (int k = 0; k < all->count; k++)
        ir_assign(builder, vector_of(lockstep, all->items[k].variable), ir_use(scope, own[k]));
    run_usual(state, builder, 1, all_lanes(lockstep));
    for (int k = 0; k < all->count; k++)
        ir_assign(builder, own[k], ir_use(scope, vector_of(lockstep, all->items[k].variable)));
    ir_assign(builder, state->position->variable,
              ir_binary_with(scope, IR_ADD, state->position, lockstep->lanes));
}

void vectorize_without_masks(const IrBuilder *builder, IrStmt *loop, WholeVectors step) {
    IrScope *scope = builder->scope;
    CpuAttributes any = {.vector_bytes = step.lanes * 8};
    hold_bounds(builder, &(Nest){1, .loops = {loop}});
    VectorLoop state = start_loop(scope, loop, step.lanes, &any);
    const IrExpr *trips = ir_hold(builder, trip_count(scope, loop, IR_I64));
    ir_assign(builder, state.position->variable, ir_integer(scope, IR_I64, 0));
    int count = loop->loop.reductions.count, done = ir_new_label(scope);
    const IrVar **totals = arena_array(scope->arena, const IrVar *, step.totals *count);
    for (int k = 0; k < step.totals * count; k++) {
        IrReduction reduction = loop->loop.reductions.items[k % count];
        totals[k] = ir_new_vector(scope, NULL, reduction.variable->type, step.lanes);
        start_totals(builder, reduction, totals[k]);
    }
    IrBuilder each = ir_into(builder, &ir_add(builder, IR_REPEAT, NULL, NULL, NULL, NULL)->body);
    const IrExpr *next =
        ir_binary_with(scope, IR_ADD, state.position, (int64_t)step.copies * step.lanes);
    ir_goto_if(&each, ir_binary(scope, IR_GREATER, next, trips), done);
    for (int copy = 0; copy < step.copies; copy++)
        run_on_totals(&state, &each, &totals[(ptrdiff_t)(copy % step.totals) * count]);
    ir_label(builder, done);
    for (int k = 0; k < step.totals * count; k++) {
        IrReduction reduction = loop->loop.reductions.items[k % count];
        ir_assign(builder, reduction.variable,
                  join_lanes(builder, reduction.op, ir_use(scope, reduction.variable), totals[k]));
    }
    IrStmt *rest = add_part_of_loop(builder, loop, state.position, trips);
    rest->body = loop->body;
    make_in_order(rest);
}

static bool vectorize_loop(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const PassContext *context = passed;
    const Schedule *schedule = context->schedule;
    IrScope *scope = builder->scope;
    if (!gets_lanes(schedule, loop) || lockstep_obstacle(scope, loop))
        return false;
    VectorLoop state = start_loop(scope, loop, schedule->vector, &context->target->cpu);
    state.lockstep.streams = launch_streams(context);
    vector_each(reduction, &loop->loop.reductions)
        start_totals(builder, *reduction, vector_of(&state.lockstep, reduction->variable));
    run_steps(&state, builder, schedule->coarsen[0]);
    vector_each(reduction, &loop->loop.reductions) {
        const IrVar *result = reduction->variable;
        const IrExpr *total =
            join_lanes(builder, reduction->op, NULL, vector_of(&state.lockstep, result));
        ir_assign(builder, result,
                  reduction_finish(scope, *reduction, &loop->body, ir_use(scope, result), total));
    }
    remark_on(&state, schedule->coarsen[0], context->diagnostics);
    return true;
}

void vectorize(PassContext *context) {
    if (context->schedule->vector > 1)
        ir_expand_block(&context->kernel->scope, &context->kernel->body, vectorize_loop, context);
}
