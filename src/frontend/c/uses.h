/* What a piece of the tree does with variables, memory and control. */
#ifndef HEDDLE_USES_H
#define HEDDLE_USES_H

#include "base/table.h"
#include "frontend/c/tree.h"

typedef struct {
    bool is_declared, is_addressed;
    int assignments;        /* an initializer is none */
    const Expr *assignment; /* the last */
} Use;

typedef struct {
    Table table;
    Symbols symbols; /* the variables that are mentioned, in order */
    bool loads, is_volatile;
    bool stores_reals, stores_others; /* to anything but a scalar variable */
    bool calls;                       /* a function that may have effects */
    bool has_effects;
} Uses;

Uses statement_uses(Arena *arena, const Stmt *statement);
Uses expression_uses(Arena *arena, const Expr *expr);
/* All zeros for a variable that is not mentioned. */
Use use_of(const Uses *uses, const Symbol *symbol);
bool mentions(const Uses *uses, const Symbol *symbol);
bool may_change(const Uses *uses, const Symbol *symbol);

/* Would `expr`, written anywhere in the code that `code` describes, give the same value? */
bool is_stable(Arena *arena, const Expr *expr, const Uses *code);

/* The first jump out of `statement`, or NULL. With `is_loop_body`, `continue` stays inside. */
const Stmt *find_exit(const Stmt *statement, bool is_loop_body);
/* The first label or case in `statement` that is reached from outside, or NULL. */
const Stmt *find_entry(const Stmt *statement);

typedef struct {
    const Expr *location;
    const Expr *change;             /* the assignment or update of `location`; NULL for a read */
    const Expr *capture;            /* the lvalue that gets its value; or NULL */
    const Expr *condition, *chosen; /* under `compare`: it gets `chosen` if `condition` holds */
    bool captures_old;
} AtomicForm;

/* False if an `atomic` construct's statement is none of those that its clause allows. */
bool atomic_form(const Stmt *construct, AtomicForm *form);

#endif
