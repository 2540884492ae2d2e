/* Branches, and the blocks that jumps leave of a construct. */
#include "frontend/fortran/lift/lift.h"

#include "analysis/effects.h"
#include "frontend/flow.h"

/* ---- Branches ---- */

/* The expressions in which two values of one type may differ. */
static int parts_of(Lifter *lifter, Lifted *lifted, const IrExpr **parts[]) {
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, lifted->rank);
    int count = 0;
    parts[count++] = lifted->value ? &lifted->value : &lifted->address;
    for (int k = 0; k < lifted->rank; k++) {
        axes[k] = (ArrayAxis){lifted->axes[k].lower, lifted->axes[k].extent, lifted->axes[k].stride,
                              NULL};
        parts[count++] = &axes[k].lower;
        parts[count++] = &axes[k].extent;
        parts[count++] = &axes[k].stride;
    }
    lifted->axes = axes;
    return count;
}

/* The first arm makes the variables of the results, and the second assigns them too. */
static void yield_results(Lifter *lifter, const MlirOp *yield, Lifted *results, int count) {
    for (int k = 0; k < count; k++) {
        Lifted own = *lifted_operand(lifter, yield, k);
        bool is_first = !results[k].value && !results[k].address;
        const IrExpr **from[1 + 3 * FIR_MOST_AXES], **to[1 + 3 * FIR_MOST_AXES];
        if (!own.value)
            address_of_place(lifter, &own);
        note_read(lifter, &own); /* the result no longer tells whose memory it is */
        if (is_first)
            results[k] = (Lifted){own.value,
                                  own.address,
                                  .element = own.element,
                                  .element_bytes = own.element_bytes,
                                  .rank = own.rank,
                                  .axes = own.axes,
                                  .name = own.name,
                                  .is_pointed = true};
        int parts = parts_of(lifter, &own, from), wanted = parts_of(lifter, &results[k], to);
        results[k].is_contiguous = own.is_contiguous && (is_first || results[k].is_contiguous);
        for (int part = 0; part < parts && part < wanted && *from[part] && *to[part]; part++) {
            if (is_first)
                *to[part] =
                    ir_use(lifter->scope, ir_new_scalar(lifter->scope, NULL, (*from[part])->type));
            ir_assign(&lifter->out, (*to[part])->variable, *from[part]);
        }
    }
}

static Lifted lift_if(Lifter *lifter, const MlirOp *op) {
    Lifted *results = arena_array(lifter->arena, Lifted, op->results.count);
    LiftNesting nesting = enter_if(lifter, scalar_operand(lifter, op, 0));
    for (int arm = 0; arm < 2; arm++) {
        lifter->out.block = arm ? &nesting.statement->otherwise : &nesting.statement->body;
        yield_results(lifter, lift_straight(lifter, mlir_entry(op, arm)), results,
                      op->results.count);
    }
    leave(lifter, nesting);
    for (int k = 0; k < op->results.count; k++)
        lift_bind(lifter, mlir_result(op, k), results[k]);
    return (Lifted){0};
}

/* ---- Blocks ---- */

typedef struct {
    Lifter *lifter;
    const MlirOp *op;
    const MlirRegion *blocks;
    FlowGraph graph;
    BlockLoop *counted; /* by header; without a `setup` where it is not */
    DoLoop *open;
} BlockWalk;

static IrExprs case_conditions(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const IrExpr *selector = steady(lifter, scalar_operand(lifter, op, 0));
    MlirSpans tags = mlir_list(op, "case_tags");
    IrExprs conditions = {0};
    for (int k = 0, next = 1; k < op->successors.count - 1; k++) {
        MlirSpan tag = k < tags.count ? tags.items[k] : (MlirSpan){0};
        if (!tag.start || span_has_word(tag, "unit"))
            lift_refuse(lifter, "device code does not support this form of 'select case'");
        const IrExpr *value = mlir_is(op, "fir.select")
                                  ? ir_integer(scope, selector->type, span_integer(tag))
                                  : scalar_operand(lifter, op, next++);
        bool is_interval = span_has_word(tag, "interval");
        const IrExpr *test = ir_binary(scope,
                                       is_interval || span_has_word(tag, "lower") ? IR_GREATER_EQUAL
                                       : span_has_word(tag, "upper")              ? IR_LESS_EQUAL
                                                                                  : IR_EQUAL,
                                       selector, value);
        if (is_interval)
            test = ir_binary(
                scope, IR_LOGICAL_AND, test,
                ir_binary(scope, IR_LESS_EQUAL, selector, scalar_operand(lifter, op, next++)));
        vector_push(lifter->arena, &conditions, test);
    }
    return conditions;
}

static void give_result(Lifter *lifter, const Lifted *value) {
    Lifted place = value->rank ? with_shape(lifter, *lifter->result, value) : *lifter->result;
    copy_elements(lifter, &place, value);
}

static IrExprs lift_flow_block(void *context, int number, IrBuilder *out) {
    const BlockWalk *walk = context;
    Lifter *lifter = walk->lifter;
    const MlirBlock *block = walk->blocks->items[number];
    const MlirOp *last = mlir_terminator(block);
    IrExprs conditions = {0};
    lifter->out.block = out->block;
    lift_ops(lifter, block, 0, block->ops.count - 1);
    if (mlir_is(last, "cf.cond_br") && last->operands.count == 1 && last->successors.count == 2)
        vector_push(lifter->arena, &conditions, scalar_operand(lifter, last, 0));
    else if (mlir_is(last, "fir.select_case fir.select"))
        conditions = case_conditions(lifter, last);
    else if (mlir_is(last, "func.return") && last->operands.count && lifter->result)
        give_result(lifter, lifted_operand(lifter, last, 0));
    else if (last->successors.count &&
             (!mlir_is(last, "cf.br") || last->operands.count || last->successors.count > 1))
        lift_refuse(lifter, "device code does not support this branch (flang's '%s')", last->name);
    return conditions;
}

static IrStmt *open_flow_loop(void *context, int header, const IrBuilder *out) {
    const BlockWalk *walk = context;
    Lifter *lifter = walk->lifter;
    const BlockLoop *loop = &walk->counted[header];
    PendingDirective *waiting = lifter->directive;
    /* A directive is for the loop that its own first block starts. */
    if (waiting && (!loop->setup || (!waiting->loops.count && loop->setup->block->number)))
        lifter->directive = waiting = NULL;
    if (!loop->setup)
        return NULL;
    lifter->out = (IrBuilder){out->scope, out->block, mlir_location(loop->setup, 0)};
    /* Where it has jumps, nothing but the source tells `do concurrent` from `do`. */
    if (!waiting && independent_loop(lifter, false).directive &&
        is_concurrent_at(lifter->front, lifter->out.at)) {
        lifter->directive = arena_new(lifter->arena, PendingDirective);
        *lifter->directive = (PendingDirective){.loop.directive = IR_LOOP_AUTO, .count = 1};
    }
    walk->open[header] =
        open_do(lifter, loop->index, (const MlirValue *[]){loop->first, loop->last, loop->step});
    return walk->open[header].nesting.statement;
}

static void close_flow_loop(void *context, int header, IrStmt *loop, const IrBuilder *out) {
    const BlockWalk *walk = context;
    Lifter *lifter = walk->lifter;
    (void)out;
    /* A level alone promises nothing in `kernels`. */
    if (lifter->construct == IR_KERNELS && loop->loop.directive == IR_LOOP &&
        has_exit(lifter->scope, &loop->body))
        loop->loop.directive = IR_LOOP_AUTO;
    close_do(lifter, &walk->open[header]);
}

/* The counting is the IR's from here on. */
static void find_counted(BlockWalk *walk, int header) {
    const FlowBlock *own = &walk->graph.blocks[header];
    if (!own->is_header || own->predecessors.count != 2 || own->entries != 1)
        return;
    const MlirBlock *latch = walk->blocks->items[own->predecessors.items[1]];
    BlockLoop loop;
    if (!match_block_loop(mlir_terminator(walk->blocks->items[own->predecessors.items[0]]),
                          &loop) ||
        !ir_is_integer(fir_object(fir_type(loop.index))->ir))
        return;
    bool counts = false;
    for (int k = 0; k < latch->ops.count - 1; k++) {
        counts |= mlir_operand(latch->ops.items[k], 0) == mlir_operand(loop.setup, 1);
        if (counts)
            skip_op(walk->lifter, latch->ops.items[k]);
    }
    if (!counts)
        return;
    const MlirOp *trips = mlir_operand(loop.setup, 0)->op, *sum = mlir_operand(trips, 0)->op;
    const MlirOp *const setup[] = {loop.setup, mlir_sibling(loop.setup, 1), trips, sum,
                                   mlir_operand(sum, 0)->op};
    for (int k = 0; k < COUNT_OF(setup); k++)
        skip_op(walk->lifter, setup[k]);
    vector_each(user, &loop.step->users) /* a step that is not constant is kept for the latch */
        if (mlir_is(*user, "fir.store") && mlir_made_by(mlir_operand(*user, 1), "fir.alloca"))
            skip_op(walk->lifter, *user);
    walk->counted[header] = loop;
}

/* Past blocks that only jump on, as `exit` makes them. */
static int destination_of(const MlirBlock *block) {
    for (int hops = 0; hops < 8 && block->ops.count == 1 && mlir_is(block->ops.items[0], "cf.br") &&
                       block->ops.items[0]->successors.count == 1 &&
                       block->ops.items[0]->successors.items[0]->number > block->number;
         hops++)
        block = block->ops.items[0]->successors.items[0];
    return block->number;
}

void lift_region_of(Lifter *lifter, const MlirOp *op, int region) {
    if (region >= op->regions.count || !op->regions.items[region].count)
        return;
    Arena *arena = lifter->arena;
    const MlirRegion *blocks = &op->regions.items[region];
    BlockWalk walk = {lifter,
                      op,
                      blocks,
                      {blocks->count, arena_array(arena, FlowBlock, blocks->count), &walk,
                       lift_flow_block, open_flow_loop, close_flow_loop},
                      arena_array(arena, BlockLoop, blocks->count),
                      .open = arena_array(arena, DoLoop, blocks->count)};
    for (int k = 0; k < blocks->count; k++) {
        const MlirOp *last = mlir_terminator(blocks->items[k]);
        vector_each(next, &last->successors)
            vector_push(arena, &walk.graph.blocks[k].successors, destination_of(*next));
        walk.graph.blocks[k].stops =
            !last->successors.count &&
            (mlir_is(last, "fir.unreachable") || stops_program(mlir_sibling(last, -1)));
    }
    flow_analyze(arena, &walk.graph);
    for (int k = 0; k < blocks->count; k++)
        find_counted(&walk, k);
    IrBuilder out = lifter->out;
    lifter->branch_depth += blocks->count > 1;
    flow_lift(&walk.graph, &out);
    lifter->branch_depth -= blocks->count > 1;
    lifter->out = out;
}

/* In device code these can only say what is so already. */
static Lifted lift_nested_data(Lifter *lifter, const MlirOp *op) {
    MlirOps items = clause_items(op);
    vector_each(item, &items)
        if (!mlir_is(*item, "acc.present acc.deviceptr") &&
            !(mlir_is(op, "acc.declare*") && is_clause(*item, "acc_create")))
            lift_refuse(
                lifter,
                "device code cannot move data; only 'present' and 'deviceptr' may stand here");
    lift_region_of(lifter, op, 0);
    return (Lifted){0};
}

static Lifted lift_no_code(Lifter *lifter, const MlirOp *op) {
    (void)lifter, (void)op;
    return (Lifted){0};
}

const OpRule branch_rules[] = {
    {"fir.if", lift_if, false},
    {"acc.data acc.declare_enter acc.declare_exit", lift_nested_data, false},
    {"fir.dummy_scope fir.use_stmt acc.bounds acc.copyout acc.delete llvm.intr.stacksave "
     "llvm.intr.stackrestore "
     "hlfir.destroy hlfir.end_associate " CLAUSE_OPS,
     lift_no_code, false},
    {0},
};
