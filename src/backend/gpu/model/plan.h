/* The planner: chooses a kernel's schedule with the cost model. It rewrites nothing. */
#ifndef HEDDLE_PLAN_H
#define HEDDLE_PLAN_H

#include "analysis/facts.h"
#include "schedule/schedule.h"
#include "target/target.h"

/* A shape that was priced. */
typedef struct {
    Schedule request; /* that asks for it; unrolling is chosen afterwards, and left open */
    double predicted_us;
    double score; /* that time, with the margins by which a bolder shape must win */
    int registers;
    const char *limit; /* what holds it back */
    double busy;       /* the share of its lanes that have work */
} Alternative;

typedef struct {
    Schedule schedule; /* block, coarsen, layout and lanes are all decided, and can be launched */
    int registers;     /* per thread, as priced */
    double predicted_us;
    const char *limit;    /* what holds it back, on a GPU */
    double unhindered_us; /* if it took few registers and spilled none */
    bool overfills;       /* the GPU cannot hold all of its blocks at once */
    double instructions;  /* of its code, with all of a thread's iterations */
    /* Blocks that an SM must hold; or 0. Left to itself the back end keeps to few registers, even
     * where it then spills, or holds back the loads of an unrolled loop. */
    int least_blocks;
    /* The request that repeats this plan. It leaves `lanes` open where no inner loop is shared, or
     * where asking for them would keep nested loops from merging. */
    Schedule as_request;
    double footprint_bytes, flops;    /* the least traffic, and the arithmetic: estimates */
    VECTOR(Alternative) alternatives; /* by score, with the chosen shape among them */
} Plan;

typedef struct {
    Arena *arena;
    const IrKernel *kernel; /* specialized and simplified; not yet mapped to threads */
    const Facts *facts;
    const Target *target;
    const Schedule *request;  /* kept wherever it is not open, or dropped with a warning */
    unsigned disabled;        /* OPTIMIZE_* */
    Diagnostics *diagnostics; /* gets the remarks; may be NULL */
    bool has_fixed_order;     /* on the host; see backend/cpu/fixed_order.c */
} PlanInput;

Plan plan_kernel(const PlanInput *input);

/* What of L2 a kernel can keep its arrays in. */
double usable_l2_bytes(const Target *target);

bool plan_chose(const Plan *plan, const Alternative *alternative);

/* Why one of the plan's other alternatives was not chosen. */
const char *plan_why_lost(Arena *arena, const Plan *plan, const Alternative *alternative);

/* Plans again, knowing what `first` really compiled to. Gives the same schedule, priced anew,
 * unless another is better by enough to repay a second compilation. Its remarks and warnings
 * replace those of `first`, which is NULL for a first plan. */
Plan plan_revise(const PlanInput *input, const Plan *first, int registers, int local_bytes);

#endif
