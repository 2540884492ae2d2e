/* What the parts of the vectorizer share. They take scalar code in which `lane` counts the lanes,
 * and make the code that does the same for all lanes of a mask at once. */
#ifndef HEDDLE_LOCKSTEP_H
#define HEDDLE_LOCKSTEP_H

#include "analysis/variables.h"
#include "backend/cpu/vector/vectorize.h"
#include "base/table.h"
#include "ir/lanes.h"

typedef struct {
    VarSet live;          /* just after it */
    int splits;           /* how often the lanes have parted where its block starts */
    bool is_divergent;    /* some lanes may jump to it while others go on */
    const IrVar *pending; /* then the mask of those that have */
} LockstepLabel;
typedef VECTOR(int) LabelNumbers;

typedef struct {
    IrScope *scope;
    int lanes;
    IrType mask_type;
    const CpuAttributes *cpu;
    const IrVar *lane; /* an I64 */
    IrReductions reductions;
    Table vectors;         /* by scalar variable */
    const IrExpr *streams; /* an I32: stores that are marked for it bypass the cache */
    IrVars widened_slots;
    bool has_masks; /* other than for the ends of a row */
    bool has_shuffles;

    /* From find_varying, of the code at hand: */
    VarSet varying; /* may differ between lanes; `lane` too */
    Table blended;  /* the assignments whose variable is live in lanes that wait */
    LockstepLabel *labels;
} Lockstep;

/* ---- lane_slots.c ---- */

/* Gives each private array of the code a dimension for lanes. */
void widen_slots(Lockstep *state, IrBlock *code);

/* ---- late_store.c ---- */

/* `step` is the vector code that a loop repeats; the builders add to what surrounds that loop. */
void store_late(const IrBuilder *before, IrBlock *step, const IrBuilder *after);

/* ---- varying.c ---- */

VarSet reduced_variables(const IrScope *scope, const IrReductions *reductions);
void find_varying_values(Lockstep *state, IrBlock *code);

static inline bool varies(const Lockstep *state, const IrExpr *expr) {
    return expr_reads_any(expr, state->varying);
}

/* Whether lanes may differ in the trips of a loop, or in the arm of a branch. */
bool parts_lanes(const Lockstep *state, const IrStmt *statement);

/* Adds the divergent labels that lie outside the statement, and that it jumps to. True if any. */
bool add_divergent_exits(const Lockstep *state, const IrStmt *statement, LabelNumbers *exits);

/* ---- vector_expression.c. Unless `is_light` holds, some lane of `mask` must be set. ---- */

const IrVar *vector_of(Lockstep *state, const IrVar *variable);

/* The value in all lanes; only those of the mask touch memory, and only theirs mean anything. */
const IrExpr *vector_value(Lockstep *state, const IrBuilder *builder, const IrExpr *expr,
                           const IrExpr *mask);

/* The lanes of `mask` in which the condition holds, or those in which it does not. */
const IrExpr *lanes_where(Lockstep *state, const IrBuilder *builder, const IrExpr *condition,
                          const IrExpr *mask);
const IrExpr *lanes_without(const IrBuilder *builder, const IrExpr *mask, const IrExpr *others);

/* The scalar value in the lane with that I32 number. */
const IrExpr *value_in_lane(Lockstep *state, const IrExpr *expr, const IrExpr *number);

/* The address in lane 0, if the lanes' values of `type` lie side by side; otherwise NULL. */
const IrExpr *adjacent_from(const Lockstep *state, const IrExpr *address, IrType type);

/* Whether it is cheap and safe to compute for no lane at all. */
bool is_light(const Lockstep *state, const IrExpr *expr);

IrBuilder when_any(const IrBuilder *builder, const IrExpr *mask);

/* Gives the body of a loop over the lanes of the mask, and the I32 number of each. */
IrBuilder for_each_lane(const IrBuilder *builder, const IrExpr *mask, const IrExpr **number);

/* ---- vector_statement.c ---- */

void run_in_lockstep(Lockstep *state, const IrBuilder *builder, const IrBlock *code,
                     const IrExpr *mask);

/* The same lane after lane, for code that no jump leaves. */
void run_lane_by_lane(Lockstep *state, const IrBuilder *builder, const IrBlock *code,
                      const IrExpr *mask);

#endif
