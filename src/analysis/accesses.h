/* The one list of the accesses to memory that a piece of code makes, and of the loops around them.
 *
 *     for i:                     read  b + 8*i        f64, in level i, certain
 *         if (b[i] > 0)    ->    write a + 8*i + 8    f64, in level i
 *             a[i + 1] = 0;
 *
 * It answers to aliasing.h and strides.h; with its subscripts, also to the headers of dependence/.
 */
#ifndef HEDDLE_ACCESSES_H
#define HEDDLE_ACCESSES_H

#include "analysis/pointers.h"
#include "analysis/polynomial.h"
#include "ir/evaluate.h"

/* More than any test of ranges lets pass. */
#define UNKNOWN_BYTES (INT64_C(1) << 47)

/* A value as a polynomial, which is right provided that `assumes`, an I32, holds. */
typedef struct {
    Polynomial value;
    const IrExpr *assumes;
} Subscript;

typedef struct LoopLevel LoopLevel;
struct LoopLevel {
    IrStmt *loop;
    LoopLevel *outer;       /* NULL for an outermost loop of the code */
    const IrStmt *obstacle; /* the first call or volatile access inside it; or NULL */

    /* From find_subscripts: */
    const IrExpr *index;
    VarSet varying;  /* what it assigns, its index too */
    bool is_bounded; /* these bounds mean the same in its body as at its start */
    Subscript lowest, highest, step;
};

typedef struct {
    const IrExpr *address; /* a null constant where a call may reach any memory */
    /* The same, with its definition in place of each variable that the code sets once. */
    const IrExpr *resolved;
    const IrVar *origin; /* the parameter or slot that it leads into; NULL where unknown */
    IrType type;         /* IR_VOID for bytes of any type */
    int64_t bytes;
    const IrStmt *statement;
    IrBlock rest;              /* what follows that in its block */
    const LoopLevel *level;    /* the innermost loop around it, or NULL */
    const LoopLevel *bound_of; /* the loop whose bounds it reads, or NULL */
    const IrExpr *load;        /* where it is an IR_LOAD */
    const IrExpr *row; /* the load that its pointer comes from, as in `rows[i][j]`; or NULL */
    bool writes;       /* one that also reads is listed twice */
    bool is_certain;   /* no branch or jump of the code decides whether it happens */
    IrReducer
        atomic_op; /* of an atomic update whose order cannot be seen; otherwise IR_NO_REDUCER */

    /* From find_subscripts: */
    Subscript subscript;
    const IrExpr *base; /* the pointer that the subscript is an offset from */
} Access;
typedef VECTOR(const Access *) AccessSet;

/* An integer or a pointer that could trap, and is computed whenever `level` runs at all. */
typedef struct {
    const IrExpr *expr;
    const LoopLevel *level;
} CertainValue;

typedef struct {
    IrScope *scope; /* where queries make expressions */
    Arena *arena;   /* for the list itself */
    VECTOR(LoopLevel *) levels;
    VECTOR(Access) accesses; /* both in the order written */
    const IrStmt *obstacle;  /* as in a level, for all of the code */
    VarSet varying;          /* what the code assigns */
    VECTOR(CertainValue) certain_values;

    /* A caller may add these. They only tell which conditions are worth a test at launch. */
    IrBlock around;     /* the loops around the code */
    IrBindings typical; /* the launch that is being planned, with a guess at what is not known */
    bool only_guesses;  /* no condition will be tested, so none has to be safe to evaluate */

    bool may_run_twice; /* set by a caller: not even one iteration may find two objects to be one */
} AccessList;

/* `pointers` traces the whole body that holds `code`. */
AccessList list_accesses(IrScope *scope, Arena *arena, const Pointers *pointers,
                         const IrBlock *code);

/* The same for a whole body, in its scope's arena. */
AccessList accesses_of(IrScope *scope, const IrBlock *body);

/* Makes `statement` an obstacle of the list, and of `level` and those around it. */
void note_obstacle(AccessList *list, LoopLevel *level, const IrStmt *statement);

/* Whether `inner`, which may be NULL, is `level` or lies inside it. */
bool is_within(const LoopLevel *inner, const LoopLevel *level);

/* The level of `loop`, if the access lies inside that; otherwise NULL. */
const LoopLevel *level_around(const Access *access, const IrStmt *loop);

static inline bool is_private_access(const Access *access) {
    return access->origin && access->origin->storage != IR_SCALAR;
}

static inline bool is_atomic_access(const Access *access) {
    return access->statement->kind == IR_ATOMIC && !access->load;
}

/* For messages: the user's name for what is accessed, in quotes. */
const char *access_name(Arena *arena, const Access *access);

#endif
