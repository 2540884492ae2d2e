/* What the parts of the Fortran front end share. */
#ifndef HEDDLE_FORTRAN_FRONT_H
#define HEDDLE_FORTRAN_FRONT_H

#include "frontend/fortran/fortran.h"
#include "frontend/fortran/fortran_variables.h"

typedef struct Lifter Lifter;

typedef struct {
    Arena *arena;
    const FortranInput *input;
    FortranTranslation *translation;
    Diagnostics *diagnostics;
    MlirText *text;
    Table sources;    /* by path: their lines */
    Words read_paths; /* in the order met */
    Table handlers;   /* by operation name */
    Table functions;  /* IrFunction, by symbol */
    VECTOR(Lifter *) unlifted;
    Table routines; /* `acc.routine`, by `func.func` */
    Table globals;  /* IrGlobal, by symbol and offset */
    Text global_table;
    Table tables;            /* the bytes of constants, by `fir.global` */
    Table nested;            /* by name: the first FortranVariable for each of a host procedure */
    Table opaque;            /* the procedures that no unit looks through */
    Table sites;             /* the Lifter of each compute construct */
    bool *is_dead;           /* by `order`: it only computes what nothing uses */
    MlirOps *temporaries;    /* by `order`: the `fir.alloca`s that begin to live there */
    int *last_store;         /* by `order`: that of the last operation before it that may store */
    struct HostEdit **edits; /* by 1 + `order` */
    Text declarations;       /* for the end of the host text */
    Words declared;
    Table addresses; /* the C text of each `fir.global`'s */
    int name_count, stub_count;
} FortranFront;

/* ---- fortran_source.c: what flang does not pass on ---- */

/* The clauses of the `!$heddle` lines before a compute directive, and a `fission(+N)` for each in
 * its lines; or NULL. */
const char *steering_request(FortranFront *front, Location at, int last_line);

/* The count of an `!$heddle unroll` before the line, as IrLoop has it. */
int steering_unroll(FortranFront *front, Location at);

/* Reports the `!$heddle` lines that nothing has taken. */
void steering_check(FortranFront *front);

/* Whether a `do concurrent` starts there. */
bool is_concurrent_at(FortranFront *front, Location at);

/* That of the `end do` of the loop which starts there; or 0. */
int loop_end_line(FortranFront *front, Location at);

/* The clause of a `declare` that names the variable, as flang's attributes spell it; or NULL. */
const char *declared_clause(FortranFront *front, const FortranVariable *variable);

/* ---- openmp/openmp_restore.c ---- */

/* The OpenMP directive that an `acc` operation stands for; or NULL. */
const Directive *openmp_origin(const FortranFront *front, const MlirOp *op);

/* For a description of that operation; and for the whole text, before anything reads it. */
void openmp_restore(Lifter *lifter, const MlirOp *op, Directive *directive);
void openmp_restore_loops(const FortranFront *front);

/* Of a `func.func` or a `fir.global`. The second is for each operation of the module. */
bool is_declared_target(const MlirOp *op);
void openmp_declare(FortranFront *front, const MlirOp *op);

/* ---- fortran_clauses.c ---- */

/* The operands of a clause that may follow `device_type`, as they hold for NVIDIA. `types` and
 * `segments` name its attributes; the second may be NULL. `entry` gets its place in them, or -1. */
MlirValues clause_operands(const MlirOp *op, MlirValues all, const char *types,
                           const char *segments, int *entry);

/* The same for a clause without operands: its place in the attribute, or -1. */
int clause_entry(const MlirOp *op, const char *types);

bool is_clause(const MlirOp *entry, const char *clause);

/* The `acc.copyin`s and their kin that a directive has. */
MlirOps clause_items(const MlirOp *directive);

#endif
