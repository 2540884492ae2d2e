/* Directives: finds and parses the pragmas of preprocessed C. It knows no types; expressions stay
 * text, with their macros expanded. Which clause may stand on which directive is checked here. */
#ifndef HEDDLE_DIRECTIVE_H
#define HEDDLE_DIRECTIVE_H

#include "ir/ir.h"

typedef enum {
    DIRECTIVE_PARALLEL,
    DIRECTIVE_SERIAL,
    DIRECTIVE_KERNELS,
    DIRECTIVE_LOOP,
    DIRECTIVE_ATOMIC,
    DIRECTIVE_CACHE, /* a hint: its variables are not given */
    DIRECTIVE_DATA,
    DIRECTIVE_HOST_DATA,
    DIRECTIVE_ENTER_DATA,
    DIRECTIVE_EXIT_DATA,
    DIRECTIVE_UPDATE,
    DIRECTIVE_WAIT, /* its own arguments are given as a CLAUSE_WAIT */
    DIRECTIVE_INIT,
    DIRECTIVE_SHUTDOWN,
    DIRECTIVE_SET,
    DIRECTIVE_ROUTINE,
    DIRECTIVE_DECLARE,
    DIRECTIVE_HEDDLE, /* `#pragma heddle` before a compute directive */
    DIRECTIVE_UNROLL, /* `unroll`, `nounroll`, `GCC unroll` and `heddle unroll` */
} DirectiveKind;

/* Older spellings (pcopy, present_or_copy, update host) are given as these. Clauses after a
 * `device_type` are already resolved for NVIDIA. */
typedef enum {
    CLAUSE_COPY,
    CLAUSE_COPYIN,
    CLAUSE_COPYOUT,
    CLAUSE_CREATE,
    CLAUSE_PRESENT,
    CLAUSE_NO_CREATE,
    CLAUSE_DELETE,
    CLAUSE_ATTACH,
    CLAUSE_DETACH,
    CLAUSE_DEVICEPTR,
    CLAUSE_DEVICE_RESIDENT,
    CLAUSE_LINK,
    CLAUSE_USE_DEVICE, /* `word` is OpenMP's name for it, or NULL */
    CLAUSE_UPDATE_SELF,
    CLAUSE_UPDATE_DEVICE,
    CLAUSE_PRIVATE,
    CLAUSE_FIRSTPRIVATE,
    CLAUSE_REDUCTION, /* `word` is the operator */
    CLAUSE_DEFAULT,   /* `word` is "none" or "present" */
    CLAUSE_IF,
    CLAUSE_SELF,
    CLAUSE_IF_PRESENT,
    CLAUSE_FINALIZE,
    CLAUSE_ASYNC,
    CLAUSE_WAIT, /* `word` is the expression after `devnum:`, or NULL */
    CLAUSE_NUM_GANGS,
    CLAUSE_NUM_WORKERS,
    CLAUSE_VECTOR_LENGTH,
    /* The count that one of these three asks for, if any, is its one expression. Of a gang's other
     * arguments, `word` is the expression after `dim:`, and `chunk` that after `static:`. */
    CLAUSE_GANG,
    CLAUSE_WORKER,
    CLAUSE_VECTOR,
    CLAUSE_SEQ,
    CLAUSE_INDEPENDENT,
    CLAUSE_AUTO,
    CLAUSE_COLLAPSE,  /* `word` is "force" or NULL */
    CLAUSE_TILE,      /* "*" is given as "0" */
    CLAUSE_SHORTLOOP, /* a hint of nvc's */
    CLAUSE_READ,
    CLAUSE_WRITE,
    CLAUSE_UPDATE,
    CLAUSE_CAPTURE,
    CLAUSE_BIND, /* `word` is the name */
    CLAUSE_NOHOST,
    CLAUSE_DEVICE_TYPE, /* on init, shutdown and set; one clause for each type, its `word` */
    CLAUSE_DEVICE_NUM,
    CLAUSE_DEFAULT_ASYNC,
    /* Only OpenMP has these. */
    CLAUSE_LASTPRIVATE,
    CLAUSE_MAP_SCALARS, /* `defaultmap(tofrom: scalar)` */
    CLAUSE_OWN_SCALARS, /* `defaultmap(firstprivate: scalar)` */
    CLAUSE_COMPARE,
    CLAUSE_DEVICE,
    CLAUSE_NOWAIT,
    CLAUSE_DEPEND, /* `word` is all of its argument; NULL for a plain `taskwait`, "" in a stub */
    CLAUSE_HINT,   /* it changes nothing, but may have an integer expression */
} ClauseKind;

/* [first:length]; either may be NULL. */
typedef struct {
    const char *first, *length;
    bool through_pointer;     /* once typed: a pointer is subscripted, not an array */
    const char *stride;       /* in bytes, where its item is described */
    const char *pointer_test; /* and `through_pointer`, where only the compiler can tell it */
} Section;

/* One variable of a clause: `s->rows[k].p[0:n][0:m]` has the root "s", the base "s->rows[k].p" and
 * two sections. */
typedef struct {
    const char *root, *base;
    VECTOR(Section) sections;
    bool lacks_colon; /* its sections were written as `[length]` */

    /* Once typed. */
    const char *whole;  /* the address of the variable of which the base is a row or member */
    bool may_be_struct; /* a pointer without bounds, to a struct */
    bool is_pointer;    /* the base is a pointer, or an array parameter */
    bool is_constant;   /* a const object that no pointer leads to */

    /* Where C's types cannot tell them, it is described: these are the fields of its HeddleData,
     * and `base` is only a name. */
    const char *start, *bytes, *pointer, *flags;
    int descriptor_bytes;
    bool is_unbounded;
} ClauseItem;
typedef VECTOR(ClauseItem) ClauseItems;

typedef struct {
    ClauseKind kind;
    const char *word; /* also a data clause's modifier: "zero" or "readonly" */
    const char *chunk;
    VECTOR(const char *) expressions;
    ClauseItems items;
    int flags;     /* OpenMP's modifiers, as a HeddleData has them */
    bool is_inner; /* it was written on a construct inside the `target`, so it maps nothing */
} Clause;

/* What the code of a `target` may learn of its teams; see team_numbers.h. */
typedef enum { TEAMS_UNNUMBERED, TEAMS_ONE, TEAMS_NUMBERED } TeamNumbering;

typedef struct {
    DirectiveKind kind;
    bool has_loop;     /* a combined construct */
    bool is_openmp;    /* then an `atomic` in host code is the host compiler's */
    Location at;       /* its first line */
    size_t start, end; /* the pragma's line in the preprocessed text, without the newline */
    /* The name in `routine(name)`; the clauses of DIRECTIVE_HEDDLE; the count of DIRECTIVE_UNROLL,
     * "1" for nounroll. NULL where there is none. */
    const char *argument;
    VECTOR(Clause) clauses;
    const char *name;         /* of an OpenMP directive, as written; or NULL */
    bool keeps_indices;       /* `simd` and `loop` do; see directive_keeps_index */
    bool shares_last_values;  /* its loop works on the `lastprivate` variables themselves */
    const char *memory_order; /* of an `atomic` that orders other memory too; or NULL */
    TeamNumbering teams;
    int nesting; /* 1 where a `declare target` opens, -1 where it ends */

    /* Once the C around it is read. */
    size_t statement_end; /* of a construct in host code: just past its statement, `;` included */
    bool at_file_scope;
    bool offloaded; /* it stands inside a compute construct */
} Directive;
typedef VECTOR(Directive) Directives;

/* Whose directives are heddle's, and what a scan has found out about its file. */
typedef struct {
    bool ignores_openacc, offloads_openmp;
    bool is_fortran;         /* the text is an outline of Fortran, whose variables stay text */
    bool shares_last_values; /* a `lastprivate` is left to the rules, as in an `auto` loop */
    bool has_tasks;          /* or other host constructs that wait for tasks */
    bool is_unified;         /* it requires unified shared memory */
} Dialects;

/* All directives of `text`, in order. False after an error. */
bool directives_scan(Arena *arena, const char *text, size_t length, Dialects *dialects,
                     Directives *directives, Diagnostics *diagnostics);

/* Is it parallel, serial or kernels, combined or not? */
bool directive_is_compute(const Directive *directive);

/* The first clause of that kind, or NULL. */
const Clause *directive_clause(const Directive *directive, ClauseKind kind);

/* The first clause from kind `first` to `last` that names the whole variable, or NULL. */
const Clause *clause_naming(const Directive *directive, ClauseKind first, ClauseKind last,
                            const char *name);

/* Whether only a construct inside the `target` names the scalar, so that it stays firstprivate. */
bool directive_leaves_unmapped(const Directive *directive, const char *name);

/* Whether the index of its loop has afterwards the value that a plain loop would give it. */
bool directive_keeps_index(const Directive *directive, const char *name);

/* The expression of `gang(static:)`; NULL without one, and for `*`. */
const char *clause_chunk(const Clause *clause);

unsigned levels_of(const Directive *directive);

/* All of a loop's clauses that have no expression or variable. */
void record_loop_directive(const Directive *directive, IrLoop *loop);

/* "; did you mean 'x'?" if the word is a misspelt clause of any directive; otherwise "". */
const char *clause_suggestion(Arena *arena, const char *word);

/* "parallel loop", for messages. */
const char *directive_name(const Directive *directive);

#endif
