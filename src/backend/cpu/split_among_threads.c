/* A thread takes one run of a nest's iterations, numbered in memory order, and walks it in blocks
 * of whole rows, so that inner loops are long, contiguous and free of divisions.
 *
 *     for independent j < m:           low, high = this thread's share of m * n
 *         for independent i < n:  ->   for each block of rows, or part of a row, in that:
 *             a[j][i] = ...                for j in the block: for i in the block: a[j][i] = ... */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/iteration.h"
#include "analysis/strides.h"
#include "base/scoped.h"

static void move_loop(Nest *nest, int from, int to) {
    IrStmt *moved = nest->loops[from];
    for (int step = to > from ? 1 : -1; from != to; from += step)
        nest->loops[from] = nest->loops[from + step];
    nest->loops[to] = moved;
}

/* `code` ends with the nest. */
static Nest in_memory_order(IrScope scope, const IrBlock *code, const IrVar *slowest,
                            const Schedule *schedule) {
    Nest nest = nest_at(code->items[code->count - 1], true), written = nest;
    if (nest.depth == 1 || nest.loops[0]->loop.keeps_gang_state)
        return nest;
    if (schedule && schedule->order.count) {
        for (int k = schedule->order.count - 1; k >= 0; k--) {
            int asked = find_loop(&written, schedule->order.items[k]);
            for (int at = 0; asked >= 0 && at < nest.depth; at++)
                if (nest.loops[at] == written.loops[asked])
                    move_loop(&nest, at, nest.depth - 1);
        }
        return nest;
    }
    AccessList list = accesses_of(&scope, code);
    move_loop(&nest, unit_stride_loop(&list, &nest), nest.depth - 1);
    for (int k = 0; slowest && k < nest.depth; k++)
        if (nest.loops[k]->variable->id == slowest->id)
            move_loop(&nest, k, 0);
    return nest;
}

Nest nest_in_memory_order(const IrKernel *kernel, const IrVar *slowest, const Schedule *schedule) {
    return nest_of_kernel(kernel, true).depth
               ? in_memory_order(kernel->scope, &kernel->body, slowest, schedule)
               : (Nest){0};
}

const IrVar *slowest_index(const IrKernel *kernel) {
    SCRATCH_ARENA(arena); /* threads that plan at the same time share the kernel's own */
    IrKernel view = *kernel;
    view.scope.arena = arena;
    Nest nest = nest_in_memory_order(&view, NULL, NULL);
    return nest.depth ? nest.loops[0]->variable : NULL;
}

IrStmt *add_part_of_loop(const IrBuilder *builder, const IrStmt *loop, const IrExpr *from,
                         const IrExpr *to) {
    const IrExpr *first = ir_hold(builder, index_at(builder->scope, loop, from));
    const IrExpr *end = ir_hold(builder, index_at(builder->scope, loop, to));
    IrStmt *part = ir_for(builder, loop->variable, first, end, loop->operands.items[IR_FOR_STEP]);
    part->at = loop->at;
    part->loop = loop->loop;
    return part;
}

typedef struct {
    Nest nest;
    IrLoop of_nest;
    const IrExpr *counts[NEST_MAX_DEPTH];
    bool by_single_rows; /* only variants tile or jam rows, and one loop less compiles sooner */
} NestSplitting;

static void make_block_loop(IrStmt *loop, IrLoop of_nest, unsigned levels) {
    of_nest.downward = loop->loop.downward;
    of_nest.unroll = loop->loop.unroll;
    of_nest.levels = levels;
    of_nest.collapsed = false;
    of_nest.chunk = NULL;
    loop->loop = of_nest;
}

/* Moves on by `rows`, as an odometer does. */
static void pass_rows(IrBuilder builder, const NestSplitting *state, const IrVar *const *trips,
                      const IrExpr *rows) {
    IrScope *scope = builder.scope;
    for (int k = state->nest.depth - 2; k >= 0; k--) {
        const IrExpr *trip = ir_use(scope, trips[k]);
        ir_assign(&builder, trips[k], ir_binary(scope, IR_ADD, trip, rows));
        if (k == 0)
            break;
        builder = ir_when(&builder, ir_binary(scope, IR_EQUAL, trip, state->counts[k]));
        ir_assign(&builder, trips[k], ir_integer(scope, IR_I64, 0));
        rows = ir_integer(scope, IR_I64, 1);
    }
}

/* Puts the row loop into a loop of all the whole rows that may follow, and gives their number. */
static const IrExpr *add_loop_of_rows(const IrBuilder *block, const NestSplitting *state,
                                      IrStmt *row_loop, const IrExpr *row, const IrExpr *width,
                                      const IrExpr *left) {
    IrScope *scope = block->scope;
    int inner = state->nest.depth - 1;
    const IrExpr *length = state->counts[inner];
    const IrExpr *whole_rows =
        ir_binary(scope, IR_MIN, ir_binary(scope, IR_DIVIDE, left, length),
                  ir_binary(scope, IR_SUBTRACT, state->counts[inner - 1], row));
    block->block->count--;
    const IrExpr *rows = ir_hold(block, ir_select(scope, ir_binary(scope, IR_EQUAL, width, length),
                                                  whole_rows, ir_integer(scope, IR_I64, 1)));
    IrStmt *of_rows = add_part_of_loop(block, state->nest.loops[inner - 1], row,
                                       ir_binary(scope, IR_ADD, row, rows));
    make_block_loop(of_rows, state->of_nest, IR_GANG);
    vector_push(scope->arena, &of_rows->body, row_loop);
    return rows;
}

static void run_blocks(const NestSplitting *state, const IrBuilder *builder, const IrExpr *low,
                       const IrExpr *high) {
    IrScope *scope = builder->scope;
    const Nest *nest = &state->nest;
    int inner = nest->depth - 1, done = ir_new_label(scope);
    const IrVar *trips[NEST_MAX_DEPTH], *remaining = ir_new_scalar(scope, NULL, IR_I64);
    ir_assign(builder, remaining, ir_binary(scope, IR_SUBTRACT, high, low));
    for (int k = inner; k >= 0; k--) {
        trips[k] = ir_new_scalar(scope, NULL, IR_I64);
        ir_assign(builder, trips[k],
                  k ? ir_binary(scope, IR_REMAINDER, low, state->counts[k]) : low);
        low = ir_binary(scope, IR_DIVIDE, low, state->counts[k]);
    }
    IrBuilder block = ir_into(builder, &ir_add(builder, IR_REPEAT, NULL, NULL, NULL, NULL)->body);
    for (int k = 0; k < inner - !state->by_single_rows; k++)
        ir_assign(&block, nest->loops[k]->variable,
                  index_at(scope, nest->loops[k], ir_use(scope, trips[k])));
    const IrExpr *left = ir_use(scope, remaining), *length = state->counts[inner];
    const IrExpr *from = ir_use(scope, trips[inner]), *row = ir_use(scope, trips[inner - 1]);
    const IrExpr *width = ir_hold(
        &block, ir_binary(scope, IR_MIN, left, ir_binary(scope, IR_SUBTRACT, length, from)));
    IrStmt *row_loop =
        add_part_of_loop(&block, nest->loops[inner], from, ir_binary(scope, IR_ADD, from, width));
    make_block_loop(row_loop, state->of_nest, IR_GANG | IR_VECTOR);
    row_loop->body = *nest->body;
    const IrExpr *rows = state->by_single_rows
                             ? ir_integer(scope, IR_I64, 1)
                             : add_loop_of_rows(&block, state, row_loop, row, width, left);

    ir_assign(&block, remaining,
              ir_binary(scope, IR_SUBTRACT, left, ir_binary(scope, IR_MULTIPLY, rows, width)));
    ir_goto_if(&block, ir_not(scope, left), done);
    ir_assign(&block, trips[inner], ir_integer(scope, IR_I64, 0));
    pass_rows(block, state, trips, rows);
    ir_label(builder, done);
}

/* Each of the other loops gets all that is said of it in its own head. */
static void make_inner_loops_plain(Arena *arena, const IrBlock *block) {
    ir_each_statement(item, arena, block) {
        if ((*item)->kind != IR_FOR)
            continue;
        IrLoop *loop = &(*item)->loop;
        vector_each(inner, &(*item)->body) {
            if ((*inner)->kind != IR_FOR || !(*inner)->loop.collapsed)
                continue;
            (*inner)->loop.reductions = loop->reductions;
            (*inner)->loop.keeps_gang_state |= loop->keeps_gang_state;
            (*inner)->loop.collapsed = false;
        }
        loop->levels = 0;
    }
}

static void split_nest(PassContext *context, const IrBuilder *builder, IrStmt *loop) {
    IrScope *scope = builder->scope;
    HostShare *share = &context->share;
    IrBlock code = ir_slice(builder->block, 0, builder->block->count);
    vector_push(scope->arena, &code, loop);
    NestSplitting state = {in_memory_order(*scope, &code, share->outermost, context->schedule),
                           .of_nest = loop->loop, .by_single_rows = !context->target};
    Nest written = nest_at(loop, true);
    hold_bounds(builder, &written);
    make_inner_loops_plain(scope->arena, written.body);
    if (share->outermost && share->outermost->id != state.nest.loops[0]->variable->id)
        share->outermost = NULL;
    const IrExpr *total = hold_trip_counts(builder, &state.nest, IR_I64, state.counts);
    const IrExpr *count = ir_use(scope, share->count);
    const IrExpr *low =
        ir_hold(builder, chunk_start(scope, total, count, ir_use(scope, share->first)));
    const IrExpr *high =
        ir_hold(builder, chunk_start(scope, total, count, ir_use(scope, share->end)));
    IrBuilder inside = ir_when(builder, ir_binary(scope, IR_LESS, low, high));
    if (state.nest.depth > 1) {
        run_blocks(&state, &inside, low, high);
        return;
    }
    IrStmt *row_loop = add_part_of_loop(&inside, loop, low, high);
    make_block_loop(row_loop, state.of_nest, IR_GANG | IR_VECTOR);
    row_loop->body = loop->body;
}

static bool split_statement(const IrBuilder *builder, IrStmt *statement, void *passed) {
    PassContext *context = passed;
    IrScope *scope = builder->scope;
    const IrFunction *callee = statement->kind == IR_CALL ? statement->callee.function : NULL;
    if (ir_is_parallel_loop(statement) && statement->loop.levels & IR_GANG) {
        split_nest(context, builder, statement);
    } else if (ir_is_parallel_loop(statement)) {
        make_inner_loops_plain(scope->arena, (IrBlock[]){ir_block_of(&statement)});
        return false;
    } else if (callee && callee->levels & IR_GANG && !statement->variable) {
        /* Another module's gang routine runs all of its iterations, so one gang calls it. */
        IrBuilder first = ir_when(builder, ir_not(scope, ir_use(scope, context->share.first)));
        ir_append(&first, statement);
    } else {
        return false;
    }
    return true;
}

void split_among_threads(PassContext *context) {
    IrKernel *kernel = context->kernel;
    IrScope *scope = &kernel->scope;
    HostShare *share = &context->share;
    share->first = ir_new_scalar(scope, "first", IR_I64);
    share->end = ir_new_scalar(scope, "end", IR_I64);
    share->count = ir_new_scalar(scope, "count", IR_I64);
    share->streams = ir_new_scalar(scope, "streams", IR_I32);
    limit_unrolling(&kernel->body, MOST_UNROLLED_ON_HOST, NULL);
    ir_expand_block(scope, &kernel->body, split_statement, context);
}
