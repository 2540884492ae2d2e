/* The places in a kernel where a cut is worth a price. */
#ifndef HEDDLE_CUT_SITES_H
#define HEDDLE_CUT_SITES_H

#include "ir/kernel.h"

typedef struct {
    const IrStmt *start; /* of the second part; NULL where that is the kernel's heavy arm */
    bool may_be_rare;    /* no condition on that part holds for the first one too */
} CutSite;
typedef VECTOR(CutSite) CutSites;

CutSites list_cut_sites(Arena *arena, const IrKernel *kernel);

/* The first statement at or after `line` in the nest's body, or in the branch that ends that and
 * holds the line; or NULL. */
const IrStmt *statement_at(Arena *arena, const IrBlock *body, int line);

#endif
