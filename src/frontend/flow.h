/* Basic blocks to structured IR, for front ends that read a compiler's output.
 *
 *     1: if (!c) goto 4                repeat
 *     2: if (d) goto 4          ->         if (!c) goto end; if (d) goto end
 *     3: A; goto 1                         A
 *     4: B                             end: B
 *
 * Blocks are lifted along the dominator tree, so each comes after those that define its values. One
 * with a single way in stands in that branch, and any other follows its dominator. */
#ifndef HEDDLE_FLOW_H
#define HEDDLE_FLOW_H

#include "ir/build.h"

typedef VECTOR(int) BlockNumbers;

typedef struct {
    BlockNumbers successors; /* without any, it ends the code */
    bool stops;              /* the program; so it may stay inside a loop that no jump leaves */

    /* From flow_analyze: */
    bool is_header; /* of a loop. There are none where a jump enters one */
    BlockNumbers predecessors, followers, loop_followers;
    int rank, dominator, loop, outer_loop, entries;
    bool is_dead_end, is_follower;
    int label, next_trip; /* 1 + the label, once a jump needs it */
} FlowBlock;

typedef struct {
    int count;
    FlowBlock *blocks; /* the first is the entry */
    void *context;
    /* Adds a block's code, and may set where its branch stands. Gives an I32 for each successor but
     * the last; the first that holds is taken. */
    IrExprs (*lift)(void *context, int block, IrBuilder *out);
    /* If a header only counts trips, adds the IR_FOR in its place; else gives NULL. Its first
     * successor is then the body, and its second what follows the last trip. */
    IrStmt *(*open_loop)(void *context, int header, const IrBuilder *out);
    void (*close_loop)(void *context, int header, IrStmt *loop, const IrBuilder *out);
} FlowGraph;

void flow_analyze(Arena *arena, FlowGraph *graph);
int flow_common_dominator(const FlowBlock *blocks, int a, int b);
bool flow_is_in_loop(const FlowBlock *blocks, int block, int header);
void flow_lift(FlowGraph *graph, const IrBuilder *out);

#endif
