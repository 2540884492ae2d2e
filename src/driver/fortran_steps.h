/* What heddlefc does with a Fortran file, and with flang's modules. */
#ifndef HEDDLE_FORTRAN_STEPS_H
#define HEDDLE_FORTRAN_STEPS_H

#include "driver/arguments.h"

CompileResult compile_fortran(Toolchain *toolchain, const CompileOptions *options,
                              const SourceFile *source);

/* Adds a directory with the module `openacc`, and where the flags lead to an Open MPI that was
 * built for gfortran, with its `mpi` and `mpif.h` for flang. False after an error. */
bool provide_fortran_modules(Toolchain *toolchain, Arguments *arguments);

#endif
