/* Fission: one nest becomes two that run one after the other, each with a part of the body.
 *
 *     for i:  t = f(a[i]);          for i:  t = f(a[i]);  b[i] = t;
 *             b[i] = t;       ->    for i:  t = b[i];  c[i] = g(t);
 *             c[i] = g(t);
 *
 * Its iterations are independent and each keeps its order, so memory never forbids that. Private
 * values that cross the cut are computed again, loaded from where the first part left them, or
 * carried in scratch memory. */
#ifndef HEDDLE_FISSION_H
#define HEDDLE_FISSION_H

#include "analysis/nest.h"

/* NULL, or why the kernel's `nest` can be neither cut nor fused. */
const char *nest_obstacle(const IrKernel *kernel, const Nest *nest);

/* In nodes of expressions, about the arithmetic that takes as long as storing a value and loading
 * it again. Any loop weighs that much. */
enum { HEAVY_WEIGHT = 300 };
int weight_of(Arena *arena, const IrBlock *block);

/* A copy with one more parameter, the last: the address of the scratch memory. */
IrKernel with_scratch(Arena *arena, const IrKernel *kernel);

typedef struct {
    bool may_overlap; /* given: the parameters' arrays may, so values are not loaded again */
    IrKernel parts[2];
    bool needs_distinct; /* what one parameter writes must be reached through no other */
    IrVars carried;
    /* The scratch memory: rows of so many bytes, counted by an I64 function of the parameters. Both
     * come with what earlier cuts have taken. */
    int64_t row_bytes;
    const IrExpr *rows;
} Fission;

/* Cuts a kernel that has scratch before statement `at` of the nest's body. NULL, or why not. */
const char *cut_kernel(Arena *arena, const IrKernel *kernel, int at, Fission *fission);

/* Whether the nest's body has a branch with one heavy arm, and light work beside or after that. */
bool has_heavy_arm(Arena *arena, const IrKernel *kernel);

/* A copy of such a kernel whose last statement is that arm, with what follows it. */
IrKernel with_heavy_arm_last(Arena *arena, const IrKernel *kernel);

/* The block's statements, less the labels at its end. */
int count_before_end(const IrBlock *block);

/* Makes a copy whose last statement is a branch with `start`, and all that follows that in an
 * iteration. False where `start` lies in a loop, or in a branch that has work after it. */
bool with_tail_last(Arena *arena, const IrKernel *kernel, const IrStmt *start, IrKernel *moved);

/* The branch that holds all the work of the nest's body in one arm, if it tests memory; or NULL. */
IrStmt *sole_branch(const Nest *nest);

enum { GATHERED_THREADS = 128, MOST_GATHERED = 16 };

/* Coarsens a kernel that has a sole branch: each thread tests `factor` iterations at once, and then
 * loops over one copy of the branch. Idle iterations then need few threads, and so few registers.
 */
IrKernel gather_conditions(Arena *arena, const IrKernel *kernel, int factor);

#endif
