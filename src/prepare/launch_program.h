/* A region's launch program: the `if` statements and loops around its parallel loops, which the
 * host runs, so that each kernel inside has a whole grid.
 *
 *     for t < steps:                        for t < steps:
 *         for independent i: b[i] = ...  ->     launch { for independent i: b[i] = ... }
 *         for independent i: a[i] = ...         launch { for independent i: a[i] = ... }
 *
 * Its variables are all parameters of the kernels. From launch_control.c it may also hold
 * IR_REPEAT, forward jumps, and assignments that load a scalar from the device. A GPU's launch
 * interprets it, and backend/cpu compiles it. */
#ifndef HEDDLE_LAUNCH_PROGRAM_H
#define HEDDLE_LAUNCH_PROGRAM_H

#include "analysis/variables.h"
#include "ir/evaluate.h"
#include "ir/kernel.h"

typedef struct AliasAssumptions AliasAssumptions;

VarSet parameter_set(const IrScope *scope, const IrVars *parameters);

/* Whether a launch can compute `expr` from the parameters, and from steady loads. */
bool is_known_at_launch(const IrExpr *expr, VarSet parameters);

/* Whether the statement ends the region, after code that only sets private scalars. */
bool is_all_work(const IrKernel *whole, const IrStmt *statement, VarSet outlives);

/* Gives the loop a new index: another version of it may have the same, and run on the device. */
const IrVar *give_own_index(IrScope *scope, IrStmt *loop);

/* Appends a launch of a copy of `code`. */
IrStmt *add_launch(IrScope *scope, IrBlock *program, const IrBlock *code);

/* Cuts the body as cut_region does, and again inside each statement that the host can run. Their
 * indices are added to the parameters, and so is `incoming->distinct` if a new test needs it. */
IrBlock plan_launches(IrKernel *whole, const AliasAssumptions *incoming, Diagnostics *diagnostics);

/* ---- cut_region.c and launch_control.c ---- */

typedef VECTOR(IrBlock) IrBlocks;

/* `in_memory` are the shared scalars; `reduced` those that each gang reduces into. Pieces may share
 * statements, so each must be copied before it is changed. */
IrBlocks cut_region(IrScope *scope, const IrBlock *body, VarSet in_memory, VarSet reduced);

/* Moves each `sum = 0` from between two parallel loops, which can then fuse, to the body's start.
 * No pointer may lead to the `scalars`, and only those move that nothing before them uses. */
IrBlock with_settings_first(IrScope *scope, const IrBlock *body, VarSet scalars);

/* Where `program`, from plan_launches, leaves parallel loops to one gang, plans it anew. The host's
 * variables then replace the parameters from `first_index` on. Gives the scalars that have moved,
 * whose homes the caller must make parameters. */
SharedScalars control_from_host(IrKernel *whole, int first_index, IrBlock *program);

/* ---- launch_running.c ---- */

/* One run of a program. Each function gives NULL, or what went wrong. */
typedef struct {
    IrValue *values; /* by parameter; the program sets its own */
    int count;
    const char *(*launch)(int kernel, void *context);
    /* Waits for the launches so far, and reads the device's memory. */
    const char *(*read)(IrValue address, IrType type, IrValue *value, void *context);
    void *context;
    const IrStmt *jump; /* that is under way, or NULL */
} ProgramRun;

/* Allocates nothing. */
const char *run_launches(ProgramRun *run, const IrBlock *program);

/* The way that a launch is expected to take through a program. */
typedef struct {
    bool *runs;              /* by kernel */
    bool is_straight;        /* it runs just those, once and in order... */
    const IrExpr *condition; /* ...wherever this I32 holds */
} LaunchPath;

/* A choice of versions that the values do not settle is taken to fall on the first. */
LaunchPath predict_launches(Arena *arena, const IrBlock *program, int kernel_count,
                            const IrBindings *values);

#endif
