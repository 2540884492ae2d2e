/* A run of a region in which integers and offsets are intervals, for the questions of footprint.h.
 * It takes all trips of a loop at once or, when sampling, a few of them one by one. */
#ifndef HEDDLE_ABSTRACT_RUN_H
#define HEDDLE_ABSTRACT_RUN_H

#include "analysis/footprint.h"
#include "analysis/interval.h"

enum { MAX_EDGES = 32, MAX_LOOP_DEPTH = 32 };

typedef enum {
    UNKNOWN, /* but not derived from the pointer in question */
    NUMBER,
    ADDRESS, /* an offset from a parameter */
    ROW,     /* an offset from the pointer in one of its slots */
    LOST,    /* perhaps derived from that pointer, in an unknown way */
} Kind;

typedef struct {
    Kind kind;
    int parameter;
    Interval range;
    int64_t slot;
    uint32_t loops; /* by depth: those on whose index it depends */
} Value;

/* A value of a variable at which some condition turns. */
typedef struct {
    const IrVar *variable;
    int64_t value;
} Edge;

typedef struct {
    Edge items[MAX_EDGES];
    int count;
} Edges;

/* Where the pointers in the target's slots are followed too. */
typedef struct {
    Arena *arena;
    VECTOR(const IrStmt *) stepped; /* the loops that pick slots */
    bool starts_anew;               /* one more of those was found */
} RowSearch;

typedef struct AbstractRun AbstractRun;

/* One body. A state is an array of values by variable id, or NULL where control cannot be. */
typedef struct {
    AbstractRun *run;
    IrScope scope;
    Value *state;
    Value **at_labels; /* the states that jump there */

    long *jumps_to; /* and their number */
    bool *passed;   /* labels, in this iteration */
    long jumps;     /* that have not arrived yet */
} AbstractFrame;

/* What a run is for. All but the first may be NULL. */
typedef struct {
    /* Is told of each access that may go through the target. */
    void (*access)(AbstractRun *run, Value address, Value bytes, bool writes);
    bool (*may_fetch)(const AbstractRun *run);                 /* the integer that is loaded here */
    Value (*number_of)(const AbstractRun *run, Value address); /* else it has none */
    void (*enter_loop)(const AbstractFrame *frame, const IrStmt *loop, const Value *bounds);
} AbstractQuestion;

struct AbstractRun {
    const AbstractQuestion *question;
    void *answer; /* the question's own */
    const FootprintInputs *inputs;
    int target;
    Edges *edges; /* found by the run with intervals, and visited by the one with samples */
    bool is_sampling;
    RowSearch *rows; /* or NULL */

    Arena *arena;
    bool failed;
    bool is_in_doubt; /* data decides whether control gets here; or, in a sample, an interval */
    long accesses;    /* that the question counts: a counted loop with some must not end early */
    long work;
    int call_depth;
    const IrStmt *loops[MAX_LOOP_DEPTH];
    int depth;
    int64_t row_trips;
};

static inline bool is_point(Value value) {
    return value.kind == NUMBER && interval_is_point(value.range);
}

/* False if the region cannot be followed to its end. */
bool abstract_run(const IrRegion *region, AbstractRun run);

/* Runs the loop's body once, on a copy of the frame's state. */
void abstract_run_trip(const AbstractFrame *frame, const IrStmt *loop, Value index);

/* In footprint.c: a footprint from outside only, and the edges for samples. */
bool footprint_bound(const IrRegion *region, int parameter, const FootprintInputs *inputs,
                     Edges *edges, Footprint *bound);

#endif
