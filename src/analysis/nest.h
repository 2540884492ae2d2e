/* Finds the loops of a kernel that can be laid over a grid. */
#ifndef HEDDLE_NEST_H
#define HEDDLE_NEST_H

#include "ir/kernel.h"

enum { NEST_MAX_DEPTH = 8 };

/* Independent loops, each the whole body of the one around it, whose bounds use none of their
 * indices. They may be taken in any order. */
typedef struct {
    int depth;
    IrStmt *loops[NEST_MAX_DEPTH]; /* outermost first */
    IrBlock *body;                 /* of the innermost */
} Nest;

/* The nest that starts at the independent loop `outermost`. Without `merge` it takes in only the
 * loops that the user collapsed. */
Nest nest_at(IrStmt *outermost, bool merge);

/* The nest that is all of the kernel's work: a gang loop that ends the body, after statements that
 * touch only private state. Its depth is 0 where the kernel has another shape. */
Nest nest_of_kernel(const IrKernel *kernel, bool merge);

bool is_nest_index(const Nest *nest, const IrVar *variable);

/* The loop's end; but of `test ? end : first`, where the test needs more than the numbers among
 * the parameters, the `end` that holds if it runs at all. */
const IrExpr *furthest_end(const IrStmt *loop, int parameter_count);

/* How deep independent loops are nested in `block`, each nest counting once; 0 if it has none. */
int nest_levels(const IrBlock *block);

#endif
