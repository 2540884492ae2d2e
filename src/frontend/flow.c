#include "frontend/flow.h"

enum { NO_BLOCK = -1 };

/* ---- Analysis ---- */

/* The blocks that can be reached, in reverse postorder; `rank` is the place in that. */
static BlockNumbers order_blocks(Arena *arena, const FlowGraph *graph) {
    BlockNumbers stack = {0}, order = {0};
    int *visited = arena_array(arena, int, graph->count); /* 1 + the successors tried */
    vector_push(arena, &stack, 0);
    visited[0] = 1;
    while (stack.count) {
        int top = stack.items[stack.count - 1];
        const BlockNumbers *next = &graph->blocks[top].successors;
        if (visited[top] > next->count) {
            vector_push(arena, &order, top);
            stack.count--;
            continue;
        }
        int successor = next->items[next->count - visited[top]++];
        if (!visited[successor]) {
            visited[successor] = 1;
            vector_push(arena, &stack, successor);
        }
    }
    BlockNumbers reversed = {0};
    for (int k = order.count - 1; k >= 0; k--) {
        graph->blocks[order.items[k]].rank = reversed.count;
        vector_push(arena, &reversed, order.items[k]);
    }
    return reversed;
}

int flow_common_dominator(const FlowBlock *blocks, int a, int b) {
    while (a != b)
        if (blocks[a].rank > blocks[b].rank)
            a = blocks[a].dominator;
        else
            b = blocks[b].dominator;
    return a;
}

/* Only forward edges count. That is exact if all loops have one entry, and gives false otherwise.
 */
static bool find_dominators(FlowBlock *blocks, const BlockNumbers *order) {
    vector_each(number, order) {
        FlowBlock *block = &blocks[*number];
        vector_each(from, &block->predecessors)
            if (blocks[*from].rank < block->rank)
                block->dominator = block->entries++
                                       ? flow_common_dominator(blocks, block->dominator, *from)
                                       : *from;
    }
    vector_each(number, order)
        vector_each(from, &blocks[*number].predecessors)
            if (blocks[*from].rank >= blocks[*number].rank &&
                flow_common_dominator(blocks, *from, *number) != *number)
                return false;
    return true;
}

/* Outer loops come first, so each block ends up with its innermost. */
static void find_loop(Arena *arena, FlowBlock *blocks, int header) {
    BlockNumbers pending = {0};
    vector_each(from, &blocks[header].predecessors)
        if (blocks[*from].rank >= blocks[header].rank)
            vector_push(arena, &pending, *from);
    if (!pending.count)
        return;
    blocks[header].is_header = true;
    blocks[header].outer_loop = blocks[header].loop;
    blocks[header].loop = header;
    while (pending.count) {
        FlowBlock *member = &blocks[pending.items[--pending.count]];
        if (member->loop == header)
            continue;
        member->loop = header;
        vector_each(from, &member->predecessors)
            vector_push(arena, &pending, *from);
    }
}

bool flow_is_in_loop(const FlowBlock *blocks, int block, int header) {
    int loop = blocks[block].loop;
    while (loop != NO_BLOCK && loop != header)
        loop = blocks[loop].outer_loop;
    return loop == header;
}

static void place_block(Arena *arena, FlowBlock *blocks, int number) {
    FlowBlock *block = &blocks[number], *dominator = &blocks[block->dominator];
    int left = NO_BLOCK; /* the outermost loop that the way here leaves */
    for (int loop = dominator->loop; loop != NO_BLOCK && !flow_is_in_loop(blocks, number, loop);
         loop = blocks[loop].outer_loop)
        left = loop;
    if (block->is_dead_end && !dominator->is_header)
        left = NO_BLOCK;
    block->is_follower = left != NO_BLOCK || block->entries > 1;
    if (left != NO_BLOCK)
        vector_push(arena, &blocks[left].loop_followers, number);
    else if (block->is_follower)
        vector_push(arena, &dominator->followers, number);
}

void flow_analyze(Arena *arena, FlowGraph *graph) {
    FlowBlock *blocks = graph->blocks;
    BlockNumbers order = order_blocks(arena, graph);
    vector_each(number, &order) {
        blocks[*number].loop = NO_BLOCK;
        vector_each(next, &blocks[*number].successors)
            vector_push(arena, &blocks[*next].predecessors, *number);
    }
    if (!find_dominators(blocks, &order)) {
        for (int k = 0; k < order.count; k++) {
            blocks[order.items[k]].is_follower = true;
            if (k)
                vector_push(arena, &blocks[0].followers, order.items[k]);
        }
        return;
    }
    vector_each(number, &order)
        find_loop(arena, blocks, *number);
    for (int k = order.count - 1; k >= 0; k--) {
        FlowBlock *block = &blocks[order.items[k]];
        block->is_dead_end = block->stops || block->successors.count;
        vector_each(next, &block->successors)
            block->is_dead_end &= blocks[*next].is_dead_end;
    }
    for (int k = 1; k < order.count; k++)
        place_block(arena, blocks, order.items[k]);
}

/* ---- Lifting ---- */

/* A target is where its label is kept. `next` is the one that control reaches by falling through.
 */
typedef struct {
    FlowGraph *graph;
    int end;
} FlowWalk;

static void jump(const IrBuilder *out, int *target, const int *next) {
    if (target == next)
        return;
    if (!*target)
        *target = 1 + ir_new_label(out->scope);
    ir_goto(out, *target - 1);
}

static void place_label(const IrBuilder *out, int target) {
    if (target)
        ir_label(out, target - 1);
}

static void lift_tree(FlowWalk *walk, const IrBuilder *out, int number, int *next);

/* NULL if the block stands in the branch itself. */
static int *target_of(const FlowWalk *walk, int from, int to) {
    FlowBlock *block = &walk->graph->blocks[to];
    if (block->is_header && block->rank <= walk->graph->blocks[from].rank)
        return &block->next_trip;
    return block->is_follower ? &block->label : NULL;
}

static void branch(FlowWalk *walk, const IrBuilder *out, int from, int to, int *next) {
    int *target = target_of(walk, from, to);
    if (target)
        jump(out, target, next);
    else
        lift_tree(walk, out, to, next);
}

static void lift_block(FlowWalk *walk, const IrBuilder *start, int number, int *next) {
    const FlowBlock *blocks = walk->graph->blocks;
    const BlockNumbers *successors = &blocks[number].successors;
    IrBuilder out = *start;
    IrExprs conditions = walk->graph->lift(walk->graph->context, number, &out);
    if (!successors->count && !blocks[number].stops)
        jump(&out, &walk->end, next);
    for (int k = 0; k < successors->count; k++) {
        int to = successors->items[k], last = successors->items[successors->count - 1];
        if (k == successors->count - 1) {
            branch(walk, &out, number, to, next);
            break;
        }
        /* An arm that only leaves needs no `else`, so a run of tests stays flat. */
        int *own = target_of(walk, number, to), *other = target_of(walk, number, last);
        if (successors->count == 2 && !own && other && other != next) {
            IrBuilder leaves = ir_when(&out, ir_not(out.scope, conditions.items[k]));
            jump(&leaves, other, NULL);
            lift_tree(walk, &out, to, next);
            break;
        }
        IrStmt *choice = ir_if(&out, conditions.items[k]);
        IrBuilder taken = ir_into(&out, &choice->body);
        branch(walk, &taken, number, to, next);
        if (!(own && own != next))
            out = ir_into(&out, &choice->otherwise);
    }
}

/* Where the code before the follower number `k` goes on. */
static int *way_to(const FlowWalk *walk, const BlockNumbers *followers, int k, int *next) {
    return k < followers->count ? &walk->graph->blocks[followers->items[k]].label : next;
}

static void lift_followers(FlowWalk *walk, const IrBuilder *out, const BlockNumbers *followers,
                           int *next) {
    for (int k = 0; k < followers->count; k++) {
        int *label = &walk->graph->blocks[followers->items[k]].label;
        /* Without loops, a later block may jump back here. */
        const FlowBlock *block = &walk->graph->blocks[followers->items[k]];
        if (!*label && !block->is_header && block->entries < block->predecessors.count)
            *label = 1 + ir_new_label(out->scope);
        place_label(out, *label);
        lift_tree(walk, out, followers->items[k], way_to(walk, followers, k + 1, next));
    }
}

static void lift_tree(FlowWalk *walk, const IrBuilder *out, int number, int *next) {
    FlowGraph *graph = walk->graph;
    FlowBlock *block = &graph->blocks[number];
    if (!block->is_header) {
        lift_block(walk, out, number, way_to(walk, &block->followers, 0, next));
        lift_followers(walk, out, &block->followers, next);
        return;
    }
    IrStmt *counted = graph->open_loop(graph->context, number, out);
    IrStmt *loop = counted ? counted : ir_add(out, IR_REPEAT, NULL, NULL, NULL, NULL);
    IrBuilder body = ir_into(out, &loop->body);
    int *inner = way_to(walk, &block->followers, 0, &block->next_trip);
    if (counted)
        branch(walk, &body, number, block->successors.items[0], inner);
    else
        lift_block(walk, &body, number, inner);
    lift_followers(walk, &body, &block->followers, &block->next_trip);
    place_label(&body, block->next_trip);
    if (counted) {
        graph->close_loop(graph->context, number, loop, out);
        branch(walk, out, number, block->successors.items[1],
               way_to(walk, &block->loop_followers, 0, next));
    }
    lift_followers(walk, out, &block->loop_followers, next);
}

void flow_lift(FlowGraph *graph, const IrBuilder *out) {
    FlowWalk walk = {graph, 0};
    lift_tree(&walk, out, 0, &walk.end);
    place_label(out, walk.end);
}
