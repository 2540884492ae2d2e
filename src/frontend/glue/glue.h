/* Glue: the C that describes a directive to libheddle (heddle_abi.h), for every language.
 *
 * Its expressions are C text. For C it stands in the host's own code; other languages call it in
 * stubs (stubs.h). Generated names end in a number of the directive's own, so nested constructs
 * shadow nothing. */
#ifndef HEDDLE_GLUE_H
#define HEDDLE_GLUE_H

#include "frontend/directives/directive.h"
#include "frontend/directives/directive_lines.h"
#include "ir/ir.h"

/* How host code at the directive computes one argument: the fields of a HeddleArgument, as C
 * expressions. `type` is that of `value`: an integer type, F32, F64 or IR_POINTER. */
typedef struct {
    const char *name;
    int kind, flags; /* as a HeddleArgument has them */
    IrType type;
    const char *value;
    const char *section, *bytes; /* NULL for 0 */
    const char *allocation;      /* or NULL: `value` is a variable to set to this, and to free */
    bool counts_gangs;           /* it is 1 where `if` or `self` keeps the region on the host */
    bool is_global;              /* a shared scalar that other files may name */
} Capture;
typedef VECTOR(Capture) Captures; /* one for each parameter of a region */

typedef struct {
    Arena *arena;
    const char *tag; /* of the host module */
    Diagnostics *diagnostics;
    Text *output;
    const Directive *directive; /* the one being described */
    int number;
} Glue;

/* ---- glue.c ---- */

/* Adds a line of code, which counts as standing at the directive. It is marked as a system
 * header's, so it may be GNU C and draws no warning, whatever the user's flags. */
void glue_line(Glue *glue, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same glue with an output of its own, for lines that are to be added later. */
Glue glue_aside(const Glue *glue);

/* Opens a block, and evaluates heddle_directive_N there, which is declared with `attribute`. */
void glue_open(Glue *glue, const char *attribute);

/* After glue_open: launches the module's region of that number. */
void glue_launch(Glue *glue, const Captures *captures, int region);

/* The statement for enter data, exit data, update, wait, init, shutdown or set. */
void glue_executable(Glue *glue);

/* A `declare` of static data is a constructor, whose body these two open and fill. */
void glue_open_constructor(Glue *glue);
void glue_declare(Glue *glue, bool is_initialized); /* C++'s variables may not be yet */

/* Declares the module's unit of that number, and begins it, with `between` between. It is C89, and
 * takes no line. */
void glue_begin_unit(Glue *glue, const IrModule *module, int index, const char *between);

/* The module's text form, as a string literal of many lines. */
void write_ir_literal(Text *text, const IrModule *module);

/* ---- glue_tables.c ---- */

typedef struct {
    const char *type, *name;
    bool is_copied;
    int count; /* of the elements that have been stored */
    Text constants;
} GlueTable;

typedef struct {
    const char *name, *value; /* NULL for 0 */
    bool is_constant;         /* as a number is anyway */
} GlueMember;

/* For heddle_NAME_N, which has been declared with that many bytes. */
GlueTable glue_table(const Glue *glue, const char *type, const char *name, size_t bytes);

/* Statements for its next element. `members` are all of them in order, and then one of zeros. */
void glue_store(Glue *glue, GlueTable *table, const GlueMember *members);

/* Once all are stored: a statement that must run before theirs. */
void glue_copy_constants(Glue *glue, const GlueTable *table);

const char *glue_integer(const Glue *glue, int value);
bool glue_is_number(const char *value);

/* ---- glue_clauses.c ---- */

/* Declares heddle_directive_N and its tables, each with `storage` (such as "static ") before it,
 * and `attribute` on the directive. */
void glue_declare_directive(Glue *glue, const char *storage, const char *attribute);

/* Statements that evaluate `if`, `self`, `async`, `wait` and the data clauses into it. */
void glue_evaluate_directive(Glue *glue);

/* An expression for the device's address of `host`, under the `host_data` just evaluated. */
const char *glue_device_address(const Glue *glue, const char *name, const char *host);

/* ---- glue_openmp.c ---- */

/* Only -gpu=managed links this, and an object that requires unified memory refers to it. */
#define MANAGED_HEAP_SYMBOL "heddle_link_with_gpu_managed"

/* For the start of a file, after glue_prelude. */
void glue_announce_openmp(Glue *glue, const Dialects *dialects);

/* Statements that evaluate `device`, `nowait` and `depend` into heddle_directive_N. */
void glue_evaluate_openmp(Glue *glue);

/* ---- glue_device.c ---- */

/* Declares the acc_* functions that glue calls, under names of heddle's. */
void glue_prelude(Glue *glue, bool prefer_host);

void glue_device_control(Glue *glue);

/* Statements that add the queues of a wait clause to heddle_directive_N. */
void glue_wait_clause(Glue *glue, const Clause *clause);

#endif
