/* What heddlefc does with a Fortran file, and with flang's modules. */
#ifndef HEDDLE_FORTRAN_STEPS_H
#define HEDDLE_FORTRAN_STEPS_H

#include "driver/arguments.h"

CompileResult compile_fortran(Toolchain *toolchain, const CompileOptions *options,
                              const SourceFile *source);

/* Adds a directory with the module `openacc`, and where the flags lead to an Open MPI that was
 * built for gfortran, with its `mpi` and `mpif.h` for flang. False after an error. */
bool provide_fortran_modules(Toolchain *toolchain, Arguments *arguments);

/* ---- fortran_habits.c ---- */

/* `text` takes the place of `dropped` bytes. At column 0 it is a line of its own, before that one.
 */
typedef struct {
    int line, column, dropped;
    const char *text;
} SourceEdit;
typedef VECTOR(SourceEdit) SourceEdits;

/* In place. True if there was one. */
bool habits_respell_directives(char *text);

/* Adds the edits that would mend some of flang's errors. */
void habits_find(const Text *source, const Text *messages, SourceEdits *edits);

/* The edited source, whose lines keep their numbers and their path. */
Text habits_respell(const Text *source, const char *path, bool is_fixed_form, SourceEdits *edits);

/* ---- fortran_scopes.c ---- */

/* Adds the edits that keep flang from mistaking the names of inner scopes. */
void scopes_rename(const Text *source, bool is_fixed_form, SourceEdits *edits);

#endif
