/* The typed tree: C as the rest of the front end sees it, with libclang's gaps filled.
 *
 * Conversions are explicit, subscripts are pointer arithmetic, and initializers are flat. Positions
 * are offsets into the text that libclang parsed (source.h). What cannot be offloaded is still
 * read, into a node that says why, since host code may hold anything. */
#ifndef HEDDLE_TREE_H
#define HEDDLE_TREE_H

#include "frontend/directives/directive.h"
#include "ir/ir.h"

typedef struct Type Type;
typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Symbol Symbol;
typedef VECTOR(Symbol *) Symbols;
typedef VECTOR(const Type *) Types;
typedef VECTOR(const Expr *) Exprs;
typedef VECTOR(const Stmt *) Stmts;

/* ---- Types ---- */

typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_NUMBER,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
    TYPE_UNSUPPORTED,
} TypeKind;

/* The length of one variable-length array type. */
typedef struct {
    const Expr *length;  /* as declared */
    const char *written; /* and as text */
    const char *name;    /* for a parameter that holds it */
    const char *on_host; /* a host expression with its value */
} Extent;

struct Type {
    TypeKind kind;
    IrType ir;     /* what holds a value; for an array or record, its address */
    int64_t bytes; /* -1 where incomplete or variable */
    int alignment;
    bool is_const, is_volatile, is_restrict;
    bool is_variable;    /* an extent is here or among its elements */
    const Type *element; /* of a pointer or array */
    int64_t count;       /* of an array; -1 where incomplete or variable */
    Extent *extent;
    const char *spelling; /* of an unsupported type */
    struct Record *record;
};

/* Where a member or an initialized part lies in its object. */
typedef struct {
    int64_t offset;
    int first_bit, bit_count; /* of a bit-field, from `offset` */
    bool is_packed;           /* it may lie at any address */
} Position;

/* ---- Variables and functions ---- */

typedef struct {
    const Type *result;
    Types parameter_types; /* as callers pass them */
    bool has_prototype, is_variadic;
    bool is_defined;
    bool is_from_system;      /* its definition, or without one its declaration */
    bool is_exportable;       /* other files can link to this definition */
    const Directive *routine; /* or NULL */
    Symbol *bound;            /* what its `bind` clause names, once that is looked up */
    Symbols parameters;       /* from here on, set once the definition is read */
    const Stmt *body;
    unsigned start, end;
} Function;

struct Symbol {
    const char *name;
    const Type *type;
    const Type *array; /* what a parameter was declared as, if it decayed; or NULL */
    unsigned at;
    bool is_global; /* declared at file scope, or `extern` */
    bool is_static, is_extern, is_register, is_thread_local;
    const Expr *initializer;
    Function *function; /* NULL for a variable */
};

/* ---- Expressions ---- */

typedef enum {
    EXPR_INTEGER,
    EXPR_REAL,
    EXPR_STRING,
    EXPR_SYMBOL,
    EXPR_LITERAL, /* a compound literal: [initializer] */
    EXPR_LIST,    /* an initializer in braces: `parts` */
    EXPR_SIZE,    /* of the variable-length type `measured` */
    EXPR_CAST,
    EXPR_ADDRESS, /* also an array that decays */
    EXPR_DEREFERENCE,
    EXPR_MEMBER,      /* of a record, at `position` */
    EXPR_PART,        /* `op` is IR_REAL or IR_IMAGINARY */
    EXPR_UNARY,       /* `op` */
    EXPR_BINARY,      /* `op`; in a sum, a pointer comes first */
    EXPR_LOGICAL,     /* `op` */
    EXPR_ASSIGN,      /* [target, value] */
    EXPR_UPDATE,      /* [target, value]: compound assignment with `op`, or an increment */
    EXPR_COMMA,       /* [first, second] */
    EXPR_CONDITIONAL, /* [condition, if true, if false], or without the middle */
    EXPR_CALL,        /* of `symbol`: [arguments...] */
    EXPR_STATEMENTS,  /* ({ `statements` }) */
    EXPR_UNSUPPORTED, /* `problem` says what it is */
} ExprKind;

/* One initialized part of an object. A NULL value clears it. */
typedef struct {
    Position position;
    const Type *type;
    const Expr *value;
} Part;

struct Expr {
    ExprKind kind;
    IrOp op;
    const Type *type;
    unsigned at;
    int height; /* of the tree below it */
    bool is_postfix;
    Exprs operands;
    union {
        int64_t integer;
        long double real;
        struct {
            const char *bytes;
            size_t length;
        } string;
        Symbol *symbol;
        VECTOR(Part) parts;
        const Type *measured;
        Position position;
        const Stmt *statements;
        const char *problem;
    };
};

/* ---- Directives, typed ---- */

typedef struct {
    const Expr *first, *length; /* where given */
} Bounds;

typedef struct {
    const Clause *clause;
    ClauseItem *written;
    Symbol *root;
    const Expr *base;           /* in a reduction of one element, that element */
    const char *name;           /* `base` as text */
    bool has_sections;          /* beyond `base` */
    const Expr *first, *length; /* of its first section, where given */
    VECTOR(Bounds) bounds;      /* of each section as written */
} Item;

typedef struct {
    Directive *directive;
    unsigned start, end; /* of the text that stands for it */
    bool was_read;
    VECTOR(Item) items;
    int count;         /* the loops that it covers, or the count of an unroll directive */
    int dimension;     /* of `gang(dim:)`, or 0 */
    const Expr *chunk; /* of `gang(static:)`, unless that is `*` */
    Exprs gang_counts;
    Exprs expressions;   /* all that its clauses hold */
    const char *request; /* of a `#pragma heddle` before it */
} Marker;

/* ---- Statements ---- */

typedef enum {
    STMT_BLOCK, /* also an empty statement, and a declaration of several names */
    STMT_DECLARE,
    STMT_TYPEDEF,
    STMT_EXPRESSION,
    STMT_IF,
    STMT_SWITCH,
    STMT_CASE,
    STMT_FOR, /* also `while` */
    STMT_DO,
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_GOTO,
    STMT_LABEL,
    STMT_RETURN,
    STMT_DIRECTIVE, /* with a body if it is a construct */
    STMT_UNSUPPORTED,
} StmtKind;

typedef struct {
    unsigned at;
    unsigned first_jump, last_jump; /* where the gotos to it stand; 0 without any */
} Label;

struct Stmt {
    StmtKind kind;
    unsigned start, end;
    const Expr *value; /* also the condition */
    const Expr *step;
    const Stmt *setup, *body, *otherwise;
    Stmts children; /* of a block */
    union {
        bool is_declaration; /* a block that is no scope */
        Symbol *symbol;
        const Type *type;
        Label *label;
        const Marker *marker;
        const char *problem;
        struct {
            bool is_default;
            int64_t low, high;
        } match;
    };
};

/* ---- Looking at trees ---- */

static inline const Expr *operand(const Expr *expr, int number) {
    return expr->operands.items[number];
}

bool type_is_scalar(const Type *type);
bool type_is_integer(const Type *type);  /* _Bool too */
bool type_is_floating(const Type *type); /* real or complex */
bool type_is_aggregate(const Type *type);

/* Calls the functions that are set on each node, parents first; false skips a node's children. */
typedef struct {
    bool (*statement)(void *context, const Stmt *statement);
    bool (*expression)(void *context, const Expr *expr);
    void *context;
} Visitor;

void visit_statement(const Visitor *visitor, const Stmt *statement);
void visit_expression(const Visitor *visitor, const Expr *expr);

typedef struct {
    Arena *arena;
    Stmts statements;
    Exprs exprs;
} TreeNodes;

/* For walks that skip nothing: these point `item` at each node in turn, in the same order. */
TreeNodes all_nodes(Arena *arena, const Stmt *statement);
#define each_statement(item, arena, statement)                                                     \
    for (const Stmt **item = all_nodes(arena, statement).statements.items; *item; item++)
#define each_expr(item, arena, statement)                                                          \
    for (const Expr **item = all_nodes(arena, statement).exprs.items; *item; item++)
#define as_statement(expr) (&(Stmt){.kind = STMT_EXPRESSION, .value = (expr)})

const Expr *without_casts(const Expr *expr);
/* The one statement that nested braces hold, or else the block itself. */
const Stmt *without_braces(const Stmt *statement);
/* The variable that `expr` is, or NULL. */
Symbol *as_variable(const Expr *expr);
/* The object that directly holds this member or array element, or NULL. */
const Expr *enclosing_object(const Expr *expr);
/* Whether this member or element may lie at any address. */
bool is_packed(const Expr *expr);
/* The variable within which the lvalue lies, or NULL if a pointer leads to it. */
Symbol *enclosing_variable(const Expr *expr);
/* That variable, or else the pointer from which the lvalue is reached. */
const Expr *access_root(const Expr *expr);
bool same_expression(const Expr *a, const Expr *b);
bool occurs_in(const Expr *expr, const Expr *whole);
bool is_loop_directive(const Directive *directive);
/* Of a clause with variables: is it about the device's copy of them? */
bool is_data_clause(ClauseKind kind);

#endif
