/* Horizontal fusion: small nests of any shapes share one launch, each with threads of its own.
 *
 *     for y < rows:     left[y] = 0;           for t < rows + width:
 *     for x < width:    top[x] = 0;     ->         if (t < rows) left[t] = 0;
 *                                                  if (t >= rows) top[t - rows] = 0;
 *
 * Legal where no byte that one writes is reached by another. */
#include "transform/fusion/fuse.h"

#include "analysis/iteration.h"

/* With bounds and steps up to the first, trips can be counted in 32 bits. Each nest starts at a
 * multiple of the second, so that a warp runs only one. */
enum { LARGEST_BOUND = 1 << 29, NEST_ALIGNMENT = 32 };

/* Unlike trip_count it has no condition, which a launch would take for an option. */
static const IrExpr *count_trips(IrScope *scope, const IrStmt *loop) {
    const IrExpr *bounds[3];
    for (int k = 0; k < 3; k++)
        bounds[k] = ir_cast(scope, IR_I32, loop->operands.items[k]);
    bool downward = loop->loop.downward;
    const IrExpr *span = ir_binary(scope, IR_SUBTRACT, bounds[downward ? IR_FOR_FIRST : IR_FOR_END],
                                   bounds[downward ? IR_FOR_END : IR_FOR_FIRST]);
    span =
        ir_binary(scope, IR_ADD, span, ir_binary_with(scope, IR_SUBTRACT, bounds[IR_FOR_STEP], 1));
    return ir_binary_with(scope, IR_MAX, ir_binary(scope, IR_DIVIDE, span, bounds[IR_FOR_STEP]), 0);
}

static const IrExpr *and_within(IrScope *scope, const IrExpr *so_far, const IrExpr *value,
                                int64_t lowest, int64_t highest) {
    if (ir_is_signed(value->type) || lowest > 0)
        so_far = ir_binary(scope, IR_LOGICAL_AND, so_far,
                           ir_binary_with(scope, IR_GREATER_EQUAL, value, lowest));
    return ir_binary(scope, IR_LOGICAL_AND, so_far,
                     ir_binary_with(scope, IR_LESS_EQUAL, value, highest));
}

const IrExpr *is_small_nest(IrScope *scope, const Nest *nest) {
    const IrExpr *holds = ir_integer(scope, IR_I32, 1), *size = ir_integer(scope, IR_I64, 1);
    for (int axis = 0; axis < nest->depth; axis++) {
        const IrStmt *loop = nest->loops[axis];
        for (int k = 0; k < loop->operands.count; k++)
            holds = and_within(scope, holds, loop->operands.items[k],
                               k == IR_FOR_STEP ? 1 : -LARGEST_BOUND, LARGEST_BOUND);
        size =
            ir_binary(scope, IR_MULTIPLY, size, ir_cast(scope, IR_I64, count_trips(scope, loop)));
        holds = ir_binary(scope, IR_LOGICAL_AND, holds,
                          ir_binary_with(scope, IR_LESS, size, LARGE_ITERATIONS));
    }
    return holds;
}

/* Runs the candidate's iteration with that number, if it has one; neighbours go along its fast
 * axis. Gives how many it has. */
static const IrExpr *add_iteration(const IrBuilder *builder, IrRenaming *renaming,
                                   const FusionCandidate *candidate, const IrExpr *number) {
    IrScope *scope = builder->scope;
    Nest nest = candidate->nest;
    const IrExpr *counts[NEST_MAX_DEPTH], *size = ir_integer(scope, IR_I32, 1);
    for (int axis = 0, place = 0; axis < nest.depth; axis++) {
        const IrStmt *own = candidate->nest.loops[axis];
        int at = axis == candidate->fast_axis || place == nest.depth - 1 ? nest.depth - 1 : place++;
        ir_rename(renaming, own->variable);
        nest.loops[at] = ir_clone_head(renaming, own);
        counts[at] = count_trips(scope, nest.loops[at]);
        size = ir_binary(scope, IR_MULTIPLY, size, counts[at]);
    }
    IrBuilder inside =
        ir_when(builder,
                ir_binary(scope, IR_LOGICAL_AND, ir_binary_with(scope, IR_GREATER_EQUAL, number, 0),
                          ir_binary(scope, IR_LESS, number, size)));
    for (int axis = 0; axis < nest.depth; axis++)
        ir_declare(&inside, nest.loops[axis]->variable);
    assign_indices(&inside, &nest, nest.depth, counts, number);
    clone_iteration(renaming, &candidate->nest, inside.block);
    return size;
}

IrStmt *add_horizontal_loop(const IrBuilder *builder, IrRenaming *renaming,
                            const FusionCandidate *candidates, int count) {
    IrScope *scope = builder->scope;
    const IrVar *index = ir_new_scalar(scope, "iteration", IR_I32);
    const IrExpr *start = ir_integer(scope, IR_I32, 0), *number = ir_use(scope, index);
    IrStmt *loop = ir_for(builder, index, start, start, ir_integer(scope, IR_I32, 1));
    loop->loop = (IrLoop){.order = IR_INDEPENDENT, .levels = IR_GANG | IR_VECTOR};
    for (const FusionCandidate *candidate = candidates; candidate < candidates + count;
         candidate++) {
        IrBuilder body = {scope, &loop->body, candidate->kernel.at};
        const IrExpr *size = add_iteration(&body, renaming, candidate, number);
        if (candidate + 1 < candidates + count) {
            size = ir_binary_with(scope, IR_AND,
                                  ir_binary_with(scope, IR_ADD, size, NEST_ALIGNMENT - 1),
                                  -NEST_ALIGNMENT);
            number = ir_hold(&body, ir_binary(scope, IR_SUBTRACT, number, size));
        }
        start = ir_binary(scope, IR_ADD, start, size);
    }
    loop->operands.items[IR_FOR_END] = start;
    return loop;
}
