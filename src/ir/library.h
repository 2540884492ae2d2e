/* The C library as every device supplies it. A pure function is called by an IR_MATH expression,
 * any other by an IR_CALL statement. */
#ifndef HEDDLE_LIBRARY_H
#define HEDDLE_LIBRARY_H

#include "ir/ir.h"

enum { IR_MAX_LIBRARY_PARAMETERS = 4 };

/* The functions that passes treat in a way of their own, for any type. */
typedef enum {
    LIBRARY_OTHER,
    LIBRARY_MINIMUM,
    LIBRARY_MAXIMUM,
    LIBRARY_SQUARE_ROOT,
    LIBRARY_RECIPROCAL_ROOT, /* lowered: of a CPU's vectors, and not exact */
    LIBRARY_POWER,
    LIBRARY_INTEGER_POWER,
    LIBRARY_REINTERPRETATION, /* between a real and an integer */
    LIBRARY_ALLOCATION,
    LIBRARY_OUTPUT, /* it prints, if only to say why it stops */
} IrLibraryRole;

struct IrLibraryFunction {
    const char *name; /* as in C, without any "__builtin_" */
    IrType result;
    IrType parameters[IR_MAX_LIBRARY_PARAMETERS]; /* IR_VOID after the last */
    bool is_pure;                                 /* reads and writes no memory */
    bool is_variadic;
    IrLibraryRole role;
    IrType stored; /* where all that it does is to store one of these through each pointer */
};

/* NULL if devices have no function of that name. Besides C's own there are:
 *   acc_on_device(i32)                  pure
 *   isnan, isinf, isfinite, isnormal,   pure, of an F64; with suffix f of an F32, l of an F80;
 *   signbit                             they give 0 or 1, but isinf -1 for minus infinity
 *   popcount, parity, clz, ctz, bswapN  pure; in C these exist only with "__builtin_"
 *   __assert_fail, abort                stop the kernel, and so the program */
const IrLibraryFunction *ir_library_find(const char *name);

/* All functions in turn, from index 0; NULL after the last. */
const IrLibraryFunction *ir_library_at(int index);

int ir_library_parameter_count(const IrLibraryFunction *function);

static inline IrLibraryRole ir_library_role(const IrExpr *expr) {
    return expr->op == IR_MATH ? expr->library->role : LIBRARY_OTHER;
}

/* Whether it is `x / sqrt(y)` under fast math. */
static inline bool ir_divides_by_fast_root(const IrExpr *expr) {
    return expr->op == IR_DIVIDE && expr->flags & expr->operands[1]->flags & IR_FAST &&
           ir_library_role(expr->operands[1]) == LIBRARY_SQUARE_ROOT;
}

/* A call of a pure function, whose arguments are converted as in C. */
const IrExpr *ir_math(IrScope *scope, const IrLibraryFunction *function,
                      const IrExpr *const *arguments);

/* The same bits as another type of that size: an integer, F32, F64 or a pointer. */
const IrExpr *ir_reinterpret(IrScope *scope, IrType type, const IrExpr *value);
bool ir_is_reinterpretation(const IrExpr *expr); /* between a real and an integer */

#endif
