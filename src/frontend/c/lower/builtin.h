/* The functions that need no definition: the devices' library, and what the macros of the C
 * library's headers expand to. */
#ifndef HEDDLE_BUILTIN_H
#define HEDDLE_BUILTIN_H

#include "frontend/c/tree.h"

typedef enum {
    BUILTIN_NONE,
    BUILTIN_LIBRARY,
    BUILTIN_CLASSIFY, /* the library's `name`, for the type of its argument */
    BUILTIN_FPCLASSIFY,
    BUILTIN_COMPARE, /* `op`, without exceptions */
    BUILTIN_LESS_GREATER,
    BUILTIN_UNORDERED,
    BUILTIN_INFINITY,
    BUILTIN_NAN,
    BUILTIN_OPERATOR, /* `op` */
    BUILTIN_CONJUGATE,
    BUILTIN_FIRST_ARGUMENT,
    BUILTIN_IS_HOST,
    BUILTIN_HINT, /* it does nothing, and gives 0 */
    BUILTIN_COPY,
} BuiltinKind;

typedef struct {
    BuiltinKind kind;
    int arguments;
    IrOp op;
    const char *name;
    const IrLibraryFunction *library;
} Builtin;

/* A function that the user defines is no builtin, whatever its name. */
Builtin find_builtin(const Symbol *function);
bool is_pure_builtin(const Symbol *function);

#endif
