/* Messages spell their advice in the language of the file that they are about. */
#ifndef HEDDLE_SPELLING_H
#define HEDDLE_SPELLING_H

#include "base/text.h"

#define FORTRAN_SUFFIXES                                                                           \
    ".f .for .ftn .f77 .f90 .f95 .f03 .f08 .f18 .F .FOR .FTN .fpp .FPP .F77 .F90 .F95 .F03 .F08 "  \
    ".F18"

#define CXX_SUFFIXES ".cc .cpp .cxx .c++ .cp .C .CPP .ii"

/* `file` may be NULL, and may be followed by `:LINE`. */
bool is_fortran_file(const char *file);
bool is_cxx_file(const char *file);

/* What a directive starts with there, before `acc` or `heddle`. */
const char *directive_sentinel(const char *file);

/* A place such as `s[2].%u`. Where Fortran's subscripts are lost, its elements are counted. */
const char *spell_place(Arena *arena, const char *place, const char *file);

/* The user's name for a symbol that `file` refers to: `flux` for _Z4fluxdd or mesh_MOD_flux. */
const char *spell_symbol(Arena *arena, const char *symbol, const char *file);

/* The error for a call, in `file`, of a function that no module exports. */
const char *ir_no_device_code(Arena *arena, const char *function, const char *file);

#endif
