/* Sees a parallel loop whose index is taken apart by division as the nest that it is.
 *
 *     for n < count:                       if (count is a multiple of nx)
 *         j = n / nx; i = n - j * nx   ->      for j < count / nx: for i < nx: a[j * nx + i] = ...
 *         a[n] = ...                       else as written
 *
 * A loop is split at its largest divisor, and then its two parts are. That is legal where the
 * dividend is the index plus a number that a launch knows, and runs over whole rows from 0 or more.
 * The launch tests this and all else that is assumed here, and that the new indices fit 32 bits. */
#ifndef HEDDLE_FLAT_INDICES_H
#define HEDDLE_FLAT_INDICES_H

#include "analysis/variables.h"

/* A copy of a nest, with its loops split. */
typedef struct {
    IrBlock code;
    const IrExpr *condition; /* an I32, under which it is right */
    const char *name;        /* of the flat index */
    int depth, added;        /* its loops; none is added where there is no such version */
} NestVersion;

/* `known` are the variables whose values a launch has. */
NestVersion split_nest(IrScope *scope, IrStmt *root, VarSet known);

/* Whether this could be the number of a row. */
bool is_long_quotient(const IrExpr *expr);

#endif
