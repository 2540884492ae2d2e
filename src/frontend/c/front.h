/* The front end: preprocessed C and its directives to IR. The only user of libclang. */
#ifndef HEDDLE_FRONT_H
#define HEDDLE_FRONT_H

#include "base/words.h"
#include "frontend/glue/glue.h"

typedef struct {
    const Directive *directive;
    Captures captures;
    IrRegion ruled; /* as the rules leave it */
    /* Constant expressions, such as "sizeof(s) == 24", on which the IR relies, and which the host
     * compiler must confirm at the directive. */
    VECTOR(const char *) assumptions;
} RegionSite;

/* The host statements of one launch unit. */
typedef struct {
    size_t start, end;
    VECTOR(const char *) watched; /* variables that they read, and that a pointer may lead to */
    bool declares;                /* variables that later code may name, so it takes no braces */
    bool returns;                 /* in its last statement, which is also its block's */
} UnitSite;

typedef struct {
    IrModule *module;
    Directives directives; /* of the whole text, with what C's types tell of them */
    Dialects dialects;
    const char *offer;            /* for the end of the host text (implicit_routines.c); or NULL */
    VECTOR(int64_t) global_bytes; /* one for each global of the module; 0 where it is not known */
    VECTOR(UnitSite) units;       /* one for each unit of the module, in the order of the text */
    VECTOR(RegionSite) sites;     /* one for each region of the module */
    /* Where `register` stands on variables whose address host code now takes; to be blanked. */
    VECTOR(size_t) register_keywords;
    VECTOR(size_t) inline_keywords; /* to become `static`; see lone_inline.c */
} Translation;

typedef struct {
    const char *file; /* the source, as the user named it */
    Text text;        /* preprocessed; the translation goes into its arena */
    Text abi;         /* heddle_abi.h */
    Words dialect;    /* the user's flags that change C itself: -std=, -funsigned-char */
    Dialects dialects;
    bool no_fma, fast_math;
    bool wrap_signed;   /* -fwrapv */
    bool openmp;        /* the host compiler reads `#pragma omp` */
    bool prefer_host;   /* -acc=multicore: the host is the default device */
    bool for_explain;   /* fill in `origins` and `variable_names`, and offer nothing */
    bool keeps_callees; /* with that: what would be offered joins the module itself */
} FrontInput;

/* The host compiler is left to judge code that is not offloaded. False after an error. */
bool front_translate(const FrontInput *input, Translation *translation, Diagnostics *diagnostics);

/* The host text: the input with each directive replaced by calls of heddle_abi.h. Every line of the
 * user's keeps its file and number. `tag` is that of the host module. False after an error. */
bool rewrite_host_text(Text *output, const FrontInput *input, const Translation *translation,
                       const char *tag, Diagnostics *diagnostics);

#endif
