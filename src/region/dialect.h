/* What differs between the languages of directives. The rules of this layer read it from here, and
 * a front end only names the dialect of each region and routine. */
#ifndef HEDDLE_DIALECT_H
#define HEDDLE_DIALECT_H

#include "ir/ir.h"

/* What programs written for nvc rely on, against the standard. See nvc_habits.c. */
enum { HABIT_COPIED_TOTALS = 1, HABIT_INFERRED_REDUCTIONS = 2, HABIT_COPIED_ATOMICS = 4 };

/* Where gangs must be counted, and no clause says how many. */
enum { DEFAULT_GANGS = 256 };

typedef struct {
    IrSharing scalars[IR_CONSTRUCT_COUNT]; /* of one that is in no clause */
    bool implies_gang;                     /* on an outermost `worker` or `vector` loop */
    bool reorders_sums;                    /* of reals, in an `auto` loop without a clause */
    bool reduction_copies;                 /* that of a construct shares its scalar with the host */
    bool has_one_copy; /* of a scalar in no clause, for all gangs, where its address shows that */
    unsigned habits;
    const char *gang, *copy; /* for messages: its word for a gang, and the clause that maps */
} Dialect;

const Dialect *dialect_of(const IrRegion *region);

/* How the iterations of a loop may run, going by its own directive. */
IrOrder order_as_written(IrConstruct construct, const IrLoop *loop);

#endif
