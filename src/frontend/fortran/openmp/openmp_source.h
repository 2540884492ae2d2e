/* OpenMP's offloading in Fortran. flang would outline, privatize and rewrite these constructs
 * before heddle saw them, so it is given the OpenACC directives that directives/openmp.h makes of
 * them:
 *
 *     flang -E  ->  an outline in C  ->  directives_scan  ->  the source with `!$acc` lines
 *
 * What those cannot spell stays in the Directives, which the front end finds again by their lines.
 */
#ifndef HEDDLE_OPENMP_SOURCE_H
#define HEDDLE_OPENMP_SOURCE_H

#include "frontend/directives/directive.h"

/* A line of flang's preprocessed text, with its continuations joined. */
typedef struct {
    const char *text;
    Location at;
    const char *openmp; /* after the sentinel, with its first words as C has them; or NULL */
    size_t offset;      /* in the outline */
} SourceLine;
typedef VECTOR(SourceLine) SourceLines;

/* ---- openmp_outline.c ---- */

SourceLines source_lines(Arena *arena, const char *preprocessed);

/* C with the same directives, loops and blocks, and no other content but queries of teams. */
Text source_outline(Arena *arena, const SourceLines *lines);

/* Whether an `end` directive must follow. */
bool opens_block(const char *openmp);

/* ---- openmp_respell.c ---- */

/* Replaces `text`, which flang -E has written. False after an error. */
bool openmp_respell(Text *text, Dialects *dialects, Directives *directives,
                    Diagnostics *diagnostics);

#endif
