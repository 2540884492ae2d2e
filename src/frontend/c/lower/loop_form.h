/* Counted loops: which `for` statements are one, and their bounds in the form of IR_FOR. */
#ifndef HEDDLE_LOOP_FORM_H
#define HEDDLE_LOOP_FORM_H

#include "frontend/c/lower/lower.h"

/* A further variable that a parallel loop steps. */
typedef struct {
    Symbol *symbol;
    const Expr *step;
    bool subtracts;
} Follower;

typedef struct {
    const Stmt *loop;
    Symbol *index;
    const Expr *first; /* NULL where the set-up is more, or less, than setting the index */
    const Expr *bound, *step;
    IrOp comparison; /* with the index on the left */
    bool subtracts, downward;
    bool declares_index;
    bool never_ends; /* if it starts: its step does not lead to its bound */
    Uses uses;       /* of the body */
    VECTOR(Follower) followers;
} LoopForm;

typedef enum {
    TRUST_NOTHING,
    TRUST_MEMORY, /* a directive says that the trip count is known when the loop starts */
    TRUST_ALL,    /* and that the iterations are independent */
} Trust;

/* The value of an integer expression without variables, as a signed number of its width. */
bool constant_value(Body *body, const Expr *expr, int64_t *value);

/* NULL if counting keeps the loop's meaning; otherwise why it does not. */
const char *match_loop(Body *body, const Stmt *loop, Trust trust, LoopForm *form);

/* Of a loop that did not match: does its header alone settle which trips it makes? */
bool has_fixed_trips(Body *body, const LoopForm *form);

/* The variable that a loop of any form sets at its start and changes in its header, if only such
 * loops use it in this body; or NULL. */
Symbol *mere_index(Body *body, const Stmt *loop);

/* Adds the IR_FOR, with a new index, starting from the user's index value `first`. Gives the
 * user's index in terms of the new one. */
IrStmt *add_counted_loop(Body *body, const LoopForm *form, const IrExpr *first,
                         const IrExpr **index);

/* In the current trip of `loop`, from the follower's values before it. */
const IrExpr *follower_value(Body *body, const Follower *follower, const IrStmt *loop,
                             const IrExpr *start, const IrExpr *step);

/* The user's index after one more step. */
const IrExpr *next_index(Body *body, const LoopForm *form, const IrExpr *index);

/* ---- The loops that one directive covers, or one loop without any, while they are lowered ---- */

/* A binding to restore after the nest. */
typedef struct {
    const Symbol *symbol;
    Binding *binding;
} Hidden;

/* A reduction's variable that stands in for memory. */
typedef struct {
    Lvalue home;
    const IrVar *variable;
    Symbol *addressed; /* the user's variable, if the body takes its address */
} StandIn;

/* A variable that gets the value which the last iteration gives its copy. */
typedef struct {
    Symbol *symbol;
    Lvalue home;
} LastValue;

typedef struct {
    const Marker *marker; /* or NULL */
    VECTOR(LoopForm) forms;
    IrLoop loop;      /* as written */
    IrOrder order;    /* that this promises, and so how far its headers are trusted */
    const Stmt *code; /* that its clauses hold for */
    Uses uses;        /* of that */
    VECTOR(Hidden) hidden;
    VECTOR(StandIn) stand_ins;
    VECTOR(LastValue) last_values;
    IrBlock loops; /* of its forms, so far */
} LoopNest;

void bind_inside(Body *body, LoopNest *nest, const Symbol *symbol, Binding binding);

/* Records the nest's reduction clauses. A construct that is no loop counts as a nest of none. */
void add_reductions(Body *body, LoopNest *nest);

/* ---- loop_copies.c ---- */

/* Before the nest, two with its private variables, and at the end of an iteration. */
void find_last_values(Body *body, LoopNest *nest);
void declare_first_copies(Body *body, LoopNest *nest);
void declare_last_copies(Body *body, LoopNest *nest);
void copy_last_values(Body *body, const LoopNest *nest);

#endif
