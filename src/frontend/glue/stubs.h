/* Stubs: the C functions through which another language's host code reaches its glue.
 *
 *     call stub(a)      ->     void stub(char *h0) { long h1 = *(long *)(h0 + 32); GLUE }
 *
 * A front end says what the glue needs as IR expressions. A variable without a definition is a
 * parameter of the stub: a `char *`, a `long`, a `float` or a `double`. */
#ifndef HEDDLE_STUBS_H
#define HEDDLE_STUBS_H

#include "base/table.h"
#include "ir/ir.h"

/* Start with stub_new. */
typedef struct {
    Table definitions, written; /* by variable */
    IrVars parameters;          /* those that stub_value has met, in order */
    Text prologue;              /* computes the others */
} Stub;

Stub stub_new(Arena *arena);

/* In a definition, a load reads the host's memory, and a string is the C text of a value. */
void stub_define(Stub *stub, const IrVar *variable, const IrExpr *definition);

/* Whether the operator is one that stub_value writes, and that cannot trap. */
bool stub_can_compute(const IrExpr *node);

/* A C expression; a pointer is a `char *`. */
const char *stub_value(Stub *stub, const IrExpr *expr);

/* Writes the function up to its glue, which must end with a brace. */
void stub_open(const Stub *stub, Text *output, const char *result, const char *name);

#endif
