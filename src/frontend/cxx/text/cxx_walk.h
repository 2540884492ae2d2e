/* The walk that copies preprocessed C++, as the files that write its directives share it. */
#ifndef HEDDLE_CXX_WALK_H
#define HEDDLE_CXX_WALK_H

#include "frontend/cxx/text/cxx_text.h"

typedef struct {
    const Directive *directive;
    const char *end;
} CxxDataScope;

typedef struct {
    CxxFront *front;
    Text *output;
    const char *text;
    LineReader line; /* the one that has been copied up to, or into */
    int next;        /* directive */
    VECTOR(CxxDataScope) data;
    CxxSite *construct;  /* the compute construct around, or NULL */
    const char *request; /* these two are for the next construct, and the next loop */
    const char *unroll;

    const char *scanned;         /* braces are counted up to here */
    VECTOR(const char *) braces; /* the open ones; NULL for that of a namespace */
} CxxWalk;

/* ---- cxx_rewrite.c ---- */

void cxx_refuse_directive(const Glue *glue, const char *problem);

/* Copies the text at its own line and column, with code in place of its directives. */
void cxx_copy_from(CxxWalk *walk, const char *start, const char *end);

/* ---- cxx_nests.c ---- */

void cxx_write_loop(CxxWalk *walk, Glue *glue, CxxSpan statement);

/* The `unroll` that is waiting for its loop, if there is one. */
void cxx_write_unroll(CxxWalk *walk);

#endif
