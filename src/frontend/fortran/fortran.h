/* The Fortran front end: flang's HLFIR to IR, and to the same HLFIR without its directives.
 *
 *     acc.parallel { ... }    ->    fir.call @stub(...)    in the host text, for flang
 *                                   region ...             in the IR
 *                                   void stub(...) {...}   in C, beside the host module
 */
#ifndef HEDDLE_FORTRAN_H
#define HEDDLE_FORTRAN_H

#include "frontend/glue/glue.h"

typedef struct {
    const char *file; /* the source, as the user named it */
    Text hlfir;       /* in generic form, with locations; the translation goes into its arena */
    bool no_fma, fast_math, wrap_signed, prefer_host;
    bool stdpar;         /* each `do concurrent` is a compute construct */
    bool for_explain;    /* fill in origins and `variable_names` */
    bool reads_no_files; /* the text is not flang's own, so its locations lead nowhere */
    bool is_edited;      /* so flang cannot make the object from the source */
    Dialects dialects;
    Directives openmp; /* those that the source now spells as OpenACC */
} FortranInput;

typedef struct {
    int first, last;
} LineRange;
typedef VECTOR(LineRange) LineRanges;

typedef struct {
    IrModule *module;
    VECTOR(Captures) captures; /* by region */
    const char *tag;
    Text host, stubs;
    bool is_changed;          /* otherwise the source has nothing of heddle's */
    LineRanges jumping_loops; /* those that `stdpar` can offload only inside `kernels` */
} FortranTranslation;

/* False after an error. */
bool fortran_translate(const FortranInput *input, FortranTranslation *translation,
                       Diagnostics *diagnostics);

#endif
