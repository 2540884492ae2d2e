/* What the parts of the emitter share. Both languages print the same text wherever they can, and
 * differ in the support code that gives it its meaning. */
#ifndef HEDDLE_PRINTER_H
#define HEDDLE_PRINTER_H

#include "backend/emit/emit.h"
#include "backend/emit/support.h"
#include "base/table.h"
#include "ir/build.h"

/* Numbers things by their address, in the order of their first mention. */
typedef struct {
    VECTOR(const void *) items;
    Table numbers;
} Numbering;

int number_of(Arena *arena, Numbering *numbering, const void *item);

typedef struct {
    int caller, callee;
} CallEdge;

typedef struct Emitter Emitter;

/* How one compiler's text differs from another's, beyond its support code. */
typedef struct {
    const char *support;
    const char *long_suffix;              /* of a 64-bit constant */
    const char *library_prefix;           /* of a function that the support code does not define */
    const char *own_function;             /* the specifiers of one that no other text calls */
    const char *efforts[IR_EFFORT_COUNT]; /* the attributes that ask for each; or NULL */
    bool is_whole_program; /* functions of several files meet, so they are numbered */
    bool is_cxx;           /* a comparison gives a bool */
    bool has_complex;      /* and long double; otherwise those are structs */
    bool has_read_only_loads;
    bool copies_by_words;     /* it has hd_copy_by_N */
    bool folds_to_minus_zero; /* see hd_f32_no_minus_zero */
    bool (*put_fast)(Emitter *printer, const IrExpr *expr);
    void (*put_printf)(Emitter *printer, const IrStmt *call); /* NULL if its printf is C's */
    void (*put_unroll_pragma)(Emitter *printer, const IrStmt *loop);
} Language;

struct Emitter {
    Arena *arena;
    const Language *language;
    Support *support;
    Text *text;
    Text strings; /* their definitions */
    IrExprs known_strings;
    Numbering function_numbers;
    VECTOR(CallEdge) calls;
    KernelTraits traits;
    bool has_restrict; /* a parameter, from which NVRTC may infer that loads are read-only */
    int lanes;         /* of its vectors; or 0 */
    /* The rest is for one function. */
    const IrFunction *function;
    IrScope scope;         /* a copy, which also holds the emitter's own temporaries */
    IrVars variables;      /* by id: those mentioned so far, or NULL */
    const bool *only_read; /* see find_only_read_pointers; NULL except in a kernel */
    int depth;
    Location at;      /* of the statement */
    Location implied; /* what the compiler takes the next line to be */
};

/* ---- printer.c ---- */

/* Formats know %s, %d (int), %l (int64_t), %t (IrType), %v (const IrVar *) and %e (const IrExpr *).
 */
void put(Emitter *printer, const char *format, ...);
/* Indents, after any #line that ties the line to the statement. */
void begin_line(Emitter *printer);
void end_line(Emitter *printer);
void put_line(Emitter *printer, const char *format, ...);
/* A line that holds no code of its own, and so needs no #line. */
void put_frame(Emitter *printer, const char *format, ...);
void put_function_name(Emitter *printer, const IrFunction *function);
/* In parentheses, with commas. */
void put_operands(Emitter *printer, const IrExpr *const *operands, int count);
/* The type in which `count` elements move at once. */
const char *wide_type(IrType element, int count);

/* ---- expression.c ---- */

void put_expr(Emitter *printer, const IrExpr *expr);
/* The macro that loads from `address` with these flags. */
const char *load_macro(const Emitter *printer, const IrExpr *address, unsigned flags);

/* ---- fast_forms.c ---- */

/* For an IR_FAST division or library function. False, with nothing printed, where the exact form is
 * as fast. */
bool put_fast_for_cuda(Emitter *printer, const IrExpr *expr);
bool put_fast_for_host(Emitter *printer, const IrExpr *expr);

/* ---- vector.c ---- */

void put_vector_declaration(Emitter *printer, const IrVar *variable);
/* For a vector, or a scalar that is taken from one. IR_MATH and IR_FMA must be a whole value. */
void put_vector_expr(Emitter *printer, const IrExpr *expr);
/* False, with nothing printed, where it is printed as for scalars. */
bool put_vector_statement(Emitter *printer, const IrStmt *statement);

/* ---- flatten.c ---- */

/* An equal expression that compilers can nest, after printing any statements that it needs. */
const IrExpr *flatten(Emitter *printer, const IrExpr *expr);

/* ---- read_only.c ---- */

/* By variable id: pointers that come from the kernel's parameters, and serve only for loads
 * marked IR_READ_ONLY. */
const bool *find_only_read_pointers(Arena *arena, const IrFunction *kernel);

/* ---- statement.c, loop.c, call.c, atomic.c, program.c; operands are flat already ---- */

void put_block(Emitter *printer, const IrBlock *block);
void put_loop(Emitter *printer, const IrStmt *loop);
void put_cuda_unroll_pragma(Emitter *printer, const IrStmt *loop);
void put_host_unroll_pragma(Emitter *printer, const IrStmt *loop);
void put_cuda_printf(Emitter *printer, const IrStmt *call);
void put_call(Emitter *printer, const IrStmt *call);
void put_library_call(Emitter *printer, const IrLibraryFunction *function,
                      const IrExpr *const *arguments, int count);
/* Its new value is not flat yet, since it may use the old one. */
void put_atomic(Emitter *printer, const IrStmt *atomic);
void put_declaration(Emitter *printer, const IrVar *variable);

#endif
