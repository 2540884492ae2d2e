/* Lowering the typed tree to IR: what the lower_*.c files, region.c and routine.c share.
 *
 * An expression lowers to a pure IR tree, and its side effects to statements before it. C leaves
 * operands unsequenced, so a tree stays valid while its siblings' effects are added. After an error
 * lowering goes on with any value, and the module is dropped. */
#ifndef HEDDLE_LOWER_H
#define HEDDLE_LOWER_H

#include "frontend/arithmetic.h"
#include "frontend/c/clang/read.h"
#include "frontend/c/uses.h"

/* One translation unit. */
typedef struct {
    Arena *arena;
    Source *source;
    Reader *reader;
    const FrontInput *input;
    Translation *translation;
    Table functions, globals;       /* by symbol */
    Table tables;                   /* by symbol: the IR_STRING with a const object's bytes */
    Symbols global_symbols;         /* one for each global of the module */
    Symbols definitions;            /* of all functions */
    Table sections;                 /* that their clauses give, by array; see origins.c */
    Symbols unlowered;              /* functions that are called, but not lowered yet */
    VECTOR(Marker *) open_declares; /* the `declare target` blocks around what is being read */
} Front;

/* What a variable's name stands for. One of the first three is set. */
typedef struct {
    const IrVar *variable;
    const IrExpr *address;
    const IrExpr *value; /* of a loop's index, which nothing assigns */
    int parallel_depth;  /* the independent loops around its declaration; -1 outside the body */
} Binding;

/* An lvalue that is kept in a variable for a while, or in a private copy at `address`. With
 * neither, it is back in its own place. */
typedef struct {
    const Expr *lvalue;
    const IrVar *variable;
    const IrExpr *address;
} Alias;

/* A label that exists once something jumps to it. */
typedef struct {
    bool is_used;
    int label;
} JumpTarget;

typedef struct Capturing Capturing;

/* One region or function. */
typedef struct {
    Front *front;
    Arena *arena;
    IrScope *scope;
    IrBuilder out;
    const Stmt *statement;
    unsigned start;
    Uses uses;
    Table bindings; /* by symbol */
    Table extents;  /* their I64 values */
    Table targets;  /* by label or case */
    VECTOR(Alias) aliases;
    JumpTarget *break_target, *continue_target;
    int parallel_depth; /* the loops around here whose directives promise independence */
    bool in_atomic;
    IrConstruct construct;
    Capturing *capturing;
    const Function *function; /* NULL in a region */
    const IrExpr *result;     /* where a function puts a struct */
} Body;

/* An lvalue. It has a variable, an address, or only a value. */
typedef struct {
    const Type *type;
    const IrVar *variable;
    const IrExpr *address, *value;
    int first_bit, bit_count;
    bool is_packed, is_volatile;
} Lvalue;

/* ---- lower_place.c ---- */

Body new_body(Front *front, IrScope *scope, IrBlock *block, const Stmt *statement);
#define refuse(body, at, ...) source_error((body)->front->source, at, __VA_ARGS__)
/* Reports a type that no device has. */
bool check_type(Body *body, const Type *type, unsigned at);
bool lives_in_memory(const Body *body, const Symbol *symbol);
/* Returns the binding that it hides. */
Binding *bind_symbol(Body *body, const Symbol *symbol, Binding binding);
/* Declares new storage of that type, or of `bytes` if that is not NULL. */
const IrExpr *declare_slot(Body *body, const char *name, const Type *type, const IrExpr *bytes);
Binding declare_variable(Body *body, const Symbol *symbol);
/* Evaluates the lengths that a declarator or cast of this type holds. */
void lower_extents(Body *body, const Type *type);
const IrExpr *size_of(Body *body, const Type *type, unsigned at);
/* The address of element `index` from `pointer` on. */
const IrExpr *element_address(Body *body, const IrExpr *pointer, const IrExpr *index,
                              const Type *element, unsigned at);
/* Captures the variable if this is its first use. */
const Binding *binding_of(Body *body, Symbol *symbol, unsigned at);
/* NULL unless a variable stands in for the lvalue. */
const IrVar *find_alias(const Body *body, const Expr *lvalue);
/* Does the lvalue lie in a private copy of a member or element? */
bool is_in_private_part(const Body *body, const Expr *lvalue);
Lvalue variable_place(Body *body, Symbol *symbol, unsigned at);
Lvalue lower_place(Body *body, const Expr *expr);
/* The value of an array or record is its address; a record's is aligned for its type. */
const IrExpr *load_place(Body *body, Lvalue place);
void store_place(Body *body, Lvalue place, const IrExpr *value);
const IrExpr *copy_of_struct(Body *body, const Type *type, const IrExpr *value);
void initialize_place(Body *body, Lvalue place, const Expr *initializer);

/* ---- lower_expression.c and lower_call.c ---- */

const IrExpr *convert(Body *body, const Type *type, const IrExpr *value);
IrType common_type(IrType a, IrType b);
const IrExpr *conjugate(Body *body, const IrExpr *value);
/* What `update` gives its target, whose value is `old`. */
const IrExpr *updated_value(Body *body, const Expr *update, const IrExpr *old, const IrExpr *right);
const IrExpr *lower_value(Body *body, const Expr *expr);
/* Lowers what may not be evaluated. Its effects go to `block`. */
const IrExpr *lower_apart(Body *body, const Expr *expr, IrBlock *block, bool is_used);
const IrExpr *lower_bound(Body *body, const Expr *bound); /* as an I64; 0 for NULL */
const IrExpr *lower_condition(Body *body, const Expr *expr);
void lower_effects(Body *body, const Expr *expr);
const IrExpr *lower_call(Body *body, const Expr *call, bool is_used);
const IrExpr *call_math(Body *body, const char *name, const IrExpr *argument);

/* ---- lower_table.c ---- */

/* The value of `lvalue` without a load, if it lies in a small const object whose initializer is
 * known; or NULL. */
const IrExpr *look_up_in_table(Body *body, const Expr *lvalue, Lvalue place);

/* ---- Statements ---- */

void jump_to(Body *body, JumpTarget *target);
void place_target(Body *body, const JumpTarget *target);
JumpTarget *target_of(Body *body, const void *label_or_case);
void lower_statement(Body *body, const Stmt *statement);
void lower_into(Body *body, IrBlock *block, const Stmt *statement);
void lower_switch(Body *body, const Stmt *statement);
/* A loop, or a loop or unroll directive with its loop. */
void lower_loop(Body *body, const Stmt *statement);
void lower_atomic(Body *body, const Stmt *construct);

/* ---- lower_private.c ---- */

/* The item of a clause of that kind that names the variable itself; or NULL. */
const Item *own_item(const Marker *marker, const Symbol *symbol, ClauseKind kind);
/* How many subscripts stand before the item's last one that goes through a pointer. */
int row_depth(const Item *item);
/* Storage for a private copy of a variable or its section. It is filled from `original`, if that is
 * not NULL: an address, the pointer of a section, or the rows one after another. */
Binding declare_private(Body *body, const Item *item, const IrExpr *original);
/* The same for a member or element, which gets an alias. Gives the address of the copy. */
const IrExpr *declare_private_part(Body *body, const Item *item, const IrExpr *original);
/* A new copy of the whole variable replaces those of its parts. */
void hide_private_parts(Body *body, const Symbol *root);

/* ---- region.c ---- */

/* What host code around a compute construct says about it. */
typedef struct {
    const Symbol *function;
    const Uses *uses; /* of that function */
    int ordinal;
    Stmts data; /* the `data` constructs and `declare` directives in force, outermost first */
} Surroundings;

void translate_region(Front *front, const Stmt *construct, const Surroundings *surroundings);
Binding capture_variable(Body *body, Symbol *symbol, unsigned at);
const IrExpr *capture_extent(Body *body, const Extent *extent);
/* A shared parameter for the scalar in memory that gangs reduce; NULL after an error. */
const IrVar *capture_reduction(Body *body, const Item *item);
/* Host code is about to take the variable's address. */
void release_register(Front *front, const Symbol *symbol);

/* ---- region_members.c ---- */

/* False if a region reaches the member through its whole struct. */
bool capture_member(Body *body, const Expr *member, Lvalue *place);

/* ---- type_shape.c ---- */

const char *object_shape(Front *front, const Type *type);
const char *pointer_shape(Front *front, const Type *pointer); /* NULL for a pointer to void */

/* ---- routine.c ---- */

/* Where the function has neither a definition nor a prototype, those of the call's arguments. */
Types parameter_types(Arena *arena, const Function *function, const Expr *call);
/* The function in the module, to be lowered later; NULL after an error. `call` may be NULL. */
const IrFunction *require_function(Front *front, Symbol *symbol, const Expr *call, unsigned at);
/* What device code calls in place of `symbol`: itself, unless `bind` names another. */
Symbol *bound_function(Front *front, Symbol *symbol);
void export_routines(Front *front);
/* False if clang has rejected the function. */
bool lower_function(Front *front, const Symbol *symbol);
void lower_required_functions(Front *front);
Binding global_binding(Body *body, Symbol *symbol, unsigned at);

/* ---- static_locals.c ---- */

/* It must never change, and its address must not outlive the call. */
void check_static_local(Body *body, const Symbol *symbol);
/* It gets its value where it is declared, so no jump may pass that on the way to a use. */
void check_skipped_static(Body *body, const Stmt *block, int position);

/* ---- implicit_routines.c and host/write_offer.c ---- */

/* After all else. Fills in the translation's offer. */
void offer_functions(Front *front);

typedef struct {
    IrModule module;
    Text entries, names;   /* of the functions that it exports */
    Text externs, globals; /* of its globals */
} Offer;

/* False, with nothing added, if host code cannot name one of the function's types. */
bool offer_function(Offer *offer, const Front *front, const Symbol *symbol);
void offer_global(Offer *offer, const Symbol *symbol, int64_t bytes);
/* NULL where no function is offered. */
const char *offer_text(const Offer *offer);

/* ---- declare_target.c ---- */

/* For each `declare` at file scope, and each declaration there, in the order of the text. */
void settle_declare_target(Front *front, Marker *marker);
void add_to_declare_target(Front *front, CXCursor declaration);

/* ---- call_effects.c ---- */

/* Whether a function that `code` calls, at any depth, may change the variable. */
bool calls_may_change(Front *front, const Stmt *code, const Symbol *symbol);

/* ---- lone_inline.c ---- */

/* Lists, in the translation's `inline_keywords`, those that no header defines. */
void find_lone_inlines(Front *front);

/* ---- host/bare_elements.c, dead_after.c and find_units.c ---- */

/* The parser takes `a[k]` for `a[0:k]`. This makes it the element if the construct's device code
 * uses that, and none of its code anything else of `a`. It also marks a pointer that may mean a
 * struct. */
void settle_bare_item(Front *front, Item *item, const Stmt *construct);

/* True only if every path from the construct assigns the variable before it reads it. */
bool is_dead_after(Front *front, const Surroundings *surroundings, const Stmt *construct,
                   const Symbol *symbol);

/* Adds the launch units, once the regions are translated. `functions` are all that are defined. */
void find_units(Front *front, const Symbols *functions);

#endif
