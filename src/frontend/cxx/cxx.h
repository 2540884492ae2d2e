/* The C++ front end. Clang does the language; heddle works before and after it.
 *
 *   preprocessed text -> cxx_rewrite -> Clang -> LLVM's IR -> cxx_lift -> heddle's IR
 *                                                          '-> cxx_write_host -> Clang
 *
 * Rewriting makes each compute construct a lambda, and each directive inside it a call of a mark
 * (heddle_cxx.h). So each instantiation of a construct is a region of its own. */
#ifndef HEDDLE_CXX_FRONT_H
#define HEDDLE_CXX_FRONT_H

#include "base/table.h"
#include "base/words.h"
#include "frontend/glue/glue.h"

/* A directive, with what the text around it says. Marks name it by its number. */
typedef struct {
    Directive *directive;
    VECTOR(const Directive *) in_force; /* of a construct: itself, then the data clauses around */
    const char *request;                /* of a construct: the clauses of `#pragma heddle` */
    VECTOR(int) fissions;               /* their lines */
    uint64_t steps_two;                 /* by level: the loop steps more than its index */
    bool is_orphaned;                   /* a loop outside any construct */
} CxxSite;

typedef struct {
    const char *name;
    bool is_system;
} CxxFile;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const char *file;
    Text source, prelude; /* preprocessed; heddle_abi.h and heddle_cxx.h */
    bool no_fma, fast_math, strict_aliasing, openmp, prefer_host, keeps_debug_info, for_explain;
    bool needs_host; /* cxx_write_host will be called */

    Dialects dialects;

    /* From cxx_rewrite: */
    Directives directives;
    CxxSite *sites; /* by directive */
    Table files;    /* a CxxFile by name */
    Table routines; /* a Directive by the name of each function that has `routine` */

    /* From cxx_lift: */
    IrModule *module;
    Captures *captures; /* by region */
    struct CxxProgram *program;
    struct CxxHost *host;
} CxxFront;

/* Whether the text needs rewriting even without directives. */
bool cxx_asks_for_device(const Text *source);

/* Each gives false after an error. */
bool cxx_rewrite(CxxFront *front, Text *output);
bool cxx_lift(CxxFront *front, const Text *bitcode); /* which must last until cxx_close */
bool cxx_write_host(const CxxFront *front, const char *tag, Text *bitcode);

/* The C that the host's bitcode calls. */
void cxx_write_stubs(const CxxFront *front, const char *tag, Text *stubs);
void cxx_close(CxxFront *front);

/* `name` without its scopes. */
const char *unqualified(const char *name);

#define CXX_BINDS_LAMBDA "'bind' applies to a function, and not to a lambda"

/* ---- What the marks' numbers mean ---- */

/* The `values` of a region are its gang counts, then the start and bytes of each firstprivate. */
enum { CXX_GANG_COUNTS = 3 };

#endif
