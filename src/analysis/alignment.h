/* Which powers of two are known to divide integers and addresses. */
#ifndef HEDDLE_ALIGNMENT_H
#define HEDDLE_ALIGNMENT_H

#include "analysis/facts.h"
#include "analysis/polynomial.h"

typedef struct {
    int *multiple_of; /* by variable; 0 is unknown */
    int count;
    bool
        is_hoped; /* a loaded pointer, or a newer one, counts as aligned; the code must test that */
} Alignments;

Alignments alignments_find(const IrKernel *kernel, const Facts *facts);
Alignments alignments_hoped(const IrKernel *kernel, const Facts *facts);

/* At most WIDEST_ACCESS_BYTES. */
int alignment_of(const Alignments *alignments, const IrExpr *expr);

/* Of the polynomial less its constant; at most WIDEST_ACCESS_BYTES. */
int polynomial_alignment(const Alignments *alignments, const Polynomial *polynomial);

#endif
