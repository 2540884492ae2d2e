/* The text that libclang parses. It has no interface to clauses, so each directive is replaced by
 * a marker: a call whose arguments are the directive's number and its expressions. Clang then
 * types those, and shows which statement a construct covers. */
#ifndef HEDDLE_SOURCE_H
#define HEDDLE_SOURCE_H

#include "frontend/c/front.h"
#include "frontend/c/tree.h"
#include "frontend/directives/directive_lines.h"

#include <clang-c/Index.h>

#define MARKER_NAME "__heddle_marker"

typedef struct {
    unsigned at;
    const char *message;
} ParseError;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const char *text;
    size_t length;
    VECTOR(Marker) markers; /* one for each directive */
    VECTOR(ParseError) errors;
    const char *last_file; /* so that locations share their names */
    bool has_strict_flag;  /* -fstrict-aliasing, said or implied by -O2 */
    bool puns_types;       /* the user says so, or what has been read so far shows it */
    CXIndex index;
    CXTranslationUnit unit;
    CXFile file;
} Source;

/* Set `arena` and `diagnostics` first. Close the source whatever the result. */
bool source_parse(Source *source, const FrontInput *input, Directives *directives);
void source_close(Source *source);
bool check_nesting(const Text *preprocessed, Diagnostics *diagnostics);
/* Among the first `end` bytes. Every other byte keeps its place. */
void blank_unused_prototypes(Text *text, size_t end);

unsigned source_offset(CXSourceLocation location);
Location source_location(Source *source, unsigned at);
/* The same place in the text before markers. */
size_t source_original_offset(const Source *source, unsigned at);
/* The marker whose text holds `at`, or NULL. */
Marker *source_marker_at(const Source *source, unsigned at);
/* The first token at or after `at`. */
unsigned source_skip_space(const Source *source, unsigned at);
bool source_has_word(const Source *source, unsigned at, const char *word);
/* On one line, without line markers. */
const char *source_text(const Source *source, unsigned start, unsigned end);
/* Takes over the string. */
const char *source_string(const Source *source, CXString string);

/* Further errors on the same line are taken for consequences, and dropped. */
void source_error(Source *source, unsigned at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Reports what clang found wrong in a range. False if there was anything. */
bool source_check(Source *source, unsigned start, unsigned end);

#endif
