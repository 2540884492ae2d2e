/* Hierarchical parallelism: the code of one thread in a group, as threads.h describes groups. */
#include "backend/gpu/lowering/threads.h"

#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "analysis/reductions.h"
#include "ir/spelling.h"

static void tally_reads(Arena *arena, const IrBlock *block, int *reads, int count, int change) {
    ir_each_expr(expr, arena, block) {
        if ((*expr)->op == IR_VARIABLE && (*expr)->variable->id < count)
            reads[(*expr)->variable->id] += change;
    }
}

void analyze_for_groups(Threads *threads) {
    const IrKernel *kernel = threads->context->kernel;
    int count = threads->slots.count;
    threads->reads = arena_array(threads->scope->arena, int, count);
    tally_reads(threads->scope->arena, &kernel->body, threads->reads, count, 1);
    vector_each(result, &kernel->results)
        threads->reads[result->reduction.variable->id]++;
    if (threads->context->schedule->lanes > 1)
        threads->divergence =
            find_divergence(threads->scope, &kernel->body, threads->context->facts->distinct);
}

/* All members take the first one's value. Otherwise only some of them might reach a barrier. */
static void agree_on(Threads *threads, const IrBuilder *builder, const IrExpr **value, int lanes) {
    const IrVar *held = ir_new_scalar(threads->scope, NULL, (*value)->type);
    ir_assign(builder, held, *value);
    broadcast(threads, builder, lanes, held);
    *value = ir_use(threads->scope, held);
}

/* For a statement that all members run, and whose bodies are lowered. */
static void agree_on_operands(Threads *threads, const IrBuilder *builder, IrStmt *statement,
                              int lanes) {
    IrBlock one = ir_block_of(&statement);
    bool steers_group = ir_contains(&one, IR_SYNC) || ir_contains(&one, IR_SHUFFLE) ||
                        has_exit(threads->scope, &one);
    vector_each(operand, &statement->operands)
        if (reads_volatile(*operand) ||
            (steers_group && may_diverge(&threads->divergence, *operand)))
            agree_on(threads, builder, operand, lanes);
}

/* Only the first member runs `code`. The others then get the values that it computed. */
static void run_alone(Threads *threads, const IrBuilder *builder, IrBlock code, int lanes) {
    IrScope *scope = threads->scope;
    int count = threads->slots.count;
    IrVars assigned = list_assigned(scope, &code), needed = {0};
    tally_reads(scope->arena, &code, threads->reads, count, -1);
    vector_each(variable, &assigned) {
        if ((*variable)->storage == IR_SCALAR && threads->reads[(*variable)->id] > 0)
            vector_push(scope->arena, &needed, *variable);
    }
    tally_reads(scope->arena, &code, threads->reads, count, 1);
    *only_first(threads, builder, lanes).block = code;
    vector_each(variable, &needed)
        broadcast(threads, builder, lanes, *variable);
}

/* Slots that such code declares may be used after it, so they too belong to the group. */
static void place_slots(Threads *threads, IrBlock *block, int lanes) {
    int kept = 0;
    for (int k = 0; k < block->count; k++) {
        IrStmt *statement = block->items[k];
        place_slots(threads, &statement->body, lanes);
        place_slots(threads, &statement->otherwise, lanes);
        if (statement->kind != IR_DECLARE || !place_slot(threads, statement, lanes))
            block->items[kept++] = statement;
    }
    block->count = kept;
}

static int lanes_per_iteration(const Threads *threads, const Nest *nest, int lanes) {
    const IrLoop *loop = &nest->loops[0]->loop;
    bool has_inner = nest_levels(nest->body) > 0;
    if (loop->levels & IR_GANG)
        return has_inner || loop->keeps_gang_state ? lanes : 1;
    return has_inner && lanes > threads->warp ? threads->warp : 1;
}

/* Trips are dealt round the subgroups, and for a gang loop round those of all gangs. */
static void deal_trips(Threads *threads, const IrBuilder *builder, const Nest *nest, int lanes,
                       int sublanes) {
    IrScope *scope = threads->scope;
    bool over_gangs = nest->loops[0]->loop.levels & IR_GANG;
    /* An int loop's span fits 32 unsigned bits, with room for a last step unless it is all of them.
     */
    bool is_short = !over_gangs && nest->depth == 1 && nest->loops[0]->variable->type == IR_I32;
    IrType type = is_short ? IR_U32 : IR_I64;
    const IrExpr *counts[NEST_MAX_DEPTH], *total = hold_trip_counts(builder, nest, type, counts);
    const IrExpr *step = ir_integer(scope, type, lanes / sublanes);
    const IrExpr *first =
        ir_cast(scope, type, ir_binary_with(scope, IR_DIVIDE, lane_in(threads, lanes), sublanes));
    if (over_gangs) {
        first = ir_binary(scope, IR_ADD, ir_binary(scope, IR_MULTIPLY, threads->gang, step), first);
        step = ir_binary(scope, IR_MULTIPLY, threads->gangs, step);
    }
    const IrVar *trip = ir_new_scalar(scope, NULL, type);
    IrBuilder inside = ir_into(builder, &ir_for(builder, trip, first, total, step)->body);
    assign_indices(&inside, nest, nest->depth, counts, ir_use(scope, trip));
    ir_append_all(scope->arena, inside.block, nest->body);
}

static bool reads_memory(const IrStmt *statement) {
    vector_each(operand, &statement->operands) {
        if ((*operand)->has_load)
            return true;
    }
    return false;
}

static void note_gangs_needed(Threads *threads, const Nest *nest, int trips_per_gang) {
    IrScope *scope = threads->scope;
    const IrExpr *trips = ir_integer(scope, IR_I64, 1);
    int parameter_count = threads->context->kernel->parameters.count;
    for (int k = 0; k < nest->depth && trips; k++) {
        const IrExpr *most = most_trips(scope, nest->loops[k], parameter_count);
        trips = most ? ir_binary(scope, IR_MULTIPLY, trips, most) : NULL;
        threads->context->launch.may_idle |=
            most &&
            !is_function_of_first(nest->loops[k]->operands.items[IR_FOR_END], parameter_count);
    }
    if (threads->gangs_needed && trips)
        threads->gangs_needed =
            ir_binary(scope, IR_MAX, threads->gangs_needed,
                      divide_rounding_up(scope, always_defined(scope, trips), trips_per_gang));
    else
        threads->gangs_needed = NULL;
}

static void share_loop(Threads *threads, const IrBuilder *builder, IrStmt *loop, int lanes,
                       bool synchronized) {
    IrScope *scope = threads->scope;
    bool writes = has_effects(&loop->body, true);
    Nest nest = nest_at(loop, true);
    int sublanes = lanes_per_iteration(threads, &nest, lanes);
    IrReductions reductions = sublanes < lanes ? loop->loop.reductions : (IrReductions){0};
    if (loop->loop.levels & IR_GANG)
        note_gangs_needed(threads, &nest, lanes / sublanes);
    lower_for_group(threads, nest.body, sublanes);
    IrExprs before = {0};
    bool loads_bounds = false;
    VECTOR(const IrExpr **) divergent = {0};
    for (int k = 0; k < nest.depth; k++) {
        loads_bounds |= reads_memory(nest.loops[k]);
        vector_each(bound, &nest.loops[k]->operands)
            if (lanes > 1 && may_diverge(&threads->divergence, *bound))
                vector_push(scope->arena, &divergent, bound);
    }
    hold_bounds(builder, &nest);
    vector_each(bound, &divergent)
        agree_on(threads, builder, *bound, lanes);
    if (writes && (loads_bounds || !synchronized))
        synchronize(threads, builder, lanes);
    vector_each(reduction, &reductions) {
        vector_push(scope->arena, &before, ir_hold(builder, ir_use(scope, reduction->variable)));
        ir_assign(builder, reduction->variable, reduction_identity(scope, *reduction));
    }
    deal_trips(threads, builder, &nest, lanes, sublanes);
    for (int k = 0; k < reductions.count; k++) {
        IrReduction reduction = reductions.items[k];
        reduce_group(threads, builder, lanes, sublanes, reduction);
        ir_assign(builder, reduction.variable,
                  reduction_finish(scope, reduction, builder->block, before.items[k],
                                   ir_use(scope, reduction.variable)));
    }
}

static bool runs_alone(const Threads *threads, const IrBlock *block, int k) {
    IrBlock one = ir_slice(block, k, 1);
    return has_effects(&one, true) && nest_levels(&one) == 0 && !ir_contains(&one, IR_LABEL) &&
           !has_exit(threads->scope, &one);
}

static bool has_gang_loop(Arena *arena, const IrBlock *block) {
    ir_each_statement(statement, arena, block) {
        if (ir_is_parallel_loop(*statement) && (*statement)->loop.levels & IR_GANG)
            return true;
    }
    return false;
}

static void remark_on_lone_loops(const Threads *threads, const IrBlock *block) {
    const PassContext *context = threads->context;
    ir_each_statement(item, threads->scope->arena, block)
        if (ir_is_parallel_loop(*item) && (*item)->loop.is_marked && !(*item)->loop.collapsed)
            diagnose(
                context->diagnostics, SEVERITY_REMARK, (*item)->at,
                "this loop is independent, but runs in one thread: %s",
                context->schedule->lanes > 1
                    ? "the parallel loops around it take all the lanes"
                    : arena_format(threads->scope->arena,
                                   "the schedule has one lane; '%sheddle lanes(N)' asks for more",
                                   directive_sentinel((*item)->at.file)));
}

/* Effects stand between barriers: the first so that all members have done their earlier loads, the
 * second so that all see the stores. */
void lower_for_group(Threads *threads, IrBlock *block, int lanes) {
    if (lanes == 1 && !has_gang_loop(threads->scope->arena, block)) {
        remark_on_lone_loops(threads, block);
        run_loops_in_order(block);
        place_slots(threads, block, 1);
        return;
    }
    IrBlock out = {0};
    bool synchronized = false;
    for (int k = 0; k < block->count; k++) {
        IrStmt *statement = block->items[k];
        IrBuilder builder = {threads->scope, &out, statement->at};
        IrBlock one = ir_slice(block, k, 1);
        bool alone = lanes > 1 && runs_alone(threads, block, k);
        bool fenced = alone || (ir_is_parallel_loop(statement) && has_effects(&one, true));
        if (alone && !synchronized)
            synchronize(threads, &builder, lanes);
        if (alone) {
            IrBlock code = one;
            while (k + 1 < block->count && runs_alone(threads, block, k + 1))
                vector_push(threads->scope->arena, &code, block->items[++k]);
            code = ir_clone(threads->scope, &code);
            place_slots(threads, &code, lanes);
            run_alone(threads, &builder, code, lanes);
        } else if (ir_is_parallel_loop(statement)) {
            share_loop(threads, &builder, statement, lanes, synchronized);
        } else if (statement->kind != IR_DECLARE || !place_slot(threads, statement, lanes)) {
            lower_for_group(threads, &statement->body, lanes);
            lower_for_group(threads, &statement->otherwise, lanes);
            if (lanes > 1)
                agree_on_operands(threads, &builder, statement, lanes);
            ir_append(&builder, statement);
        }
        if (fenced)
            synchronize(threads, &builder, lanes);
        synchronized =
            fenced || (synchronized && statement->kind <= IR_ASSIGN && !reads_memory(statement));
    }
    *block = out;
}
