/* Messages about the user's code. They are collected here; the caller decides which to print. */
#ifndef HEDDLE_DIAGNOSTIC_H
#define HEDDLE_DIAGNOSTIC_H

#include "base/table.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdio.h>

/* A line or column of 0 is unknown, and so is a NULL file. */
typedef struct {
    const char *file;
    int line, column;
} Location;

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE, SEVERITY_REMARK } Severity;

typedef struct {
    Severity severity;
    Location at;
    const char *message;
    size_t detail_bytes; /* at the message's end, which brief reports leave out */
} Diagnostic;

/* Gathers the IR that one pass leaves, for `heddle explain --emit ir:PASS`. */
typedef struct {
    const char *pass;
    Text ir;
    VECTOR(const char *) passes_run;
} PassListing;

/* Start with `Diagnostics diagnostics = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    VECTOR(Diagnostic) list;
    int error_count;
    PassListing *listing; /* or NULL */
} Diagnostics;

/* With NULL `diagnostics` the message is dropped, which suits trial runs of a pass. */
void diagnose(Diagnostics *diagnostics, Severity severity, Location at, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Ends the last message with text that brief reports leave out. */
void diagnose_detail(Diagnostics *diagnostics, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds a copy of a message from another list. */
void diagnose_again(Diagnostics *diagnostics, const Diagnostic *said);

/* The message without its detail, which may have been all of it. */
const char *diagnostic_gist(Arena *arena, const Diagnostic *diagnostic);

/* Whether `said` lacks these words at this place; it has them afterwards. A routine is looked at
 * once for each call, and draws the same words each time. */
bool diagnostic_is_news(Table *said, const Diagnostic *diagnostic);

const char *severity_name(Severity severity);

/* Prints "FILE:LINE:COLUMN: SEVERITY: MESSAGE". */
void diagnostic_print(FILE *stream, const Diagnostic *diagnostic);

/* Prints all in order. A note follows the message before it, and is left out with it. */
void diagnostics_print(FILE *stream, const Diagnostics *diagnostics, bool warnings, bool remarks);

#endif
