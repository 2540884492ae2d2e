/* The lines of preprocessed C, each with the place in the user's source that it came from. */
#ifndef HEDDLE_DIRECTIVE_LINES_H
#define HEDDLE_DIRECTIVE_LINES_H

#include "base/diagnostic.h"

/* Start with `LineReader reader = {.arena = arena, .text = text, .length = length}`. */
typedef struct {
    Arena *arena;
    const char *text;
    size_t length;

    size_t start, end; /* the current line, without its newline */
    Location at;       /* after a marker: the line before the one that it announces */
    bool is_marker;
    bool in_system_header;
    const char *control; /* what follows the `#` and its spaces, if the line starts so; or NULL */
    size_t next;
    int inner_lines; /* newlines within its raw strings */
} LineReader;

/* Moves to the next line. False at the end. */
bool line_next(LineReader *reader);

/* What follows `#pragma` on the current line, as a string; NULL if it is no pragma. */
const char *line_pragma(const LineReader *reader);

/* Adds a marker, on a line of its own, saying that the next line is the one at `at`. */
void line_add_marker(Text *text, Location at, bool in_system_header);

/* Preprocessing loses columns, so they are looked up in the source file. This remembers the last
 * file and line. Start with `SourceCursor cursor = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    const char *file, *text;
    const char *line_start;
    int line;
} SourceCursor;

/* Where `word` stands in the pragma that starts on the line of `at`. If it is NULL or not found
 * there, where that line's text starts. */
Location source_locate(SourceCursor *cursor, Location at, const char *word);

/* The closing quote of the literal at `at`, or the last byte of its line if it has none. */
const char *literal_end(const char *at);

/* Is the byte part of an identifier or number? */
bool is_word_byte(char byte);
size_t word_length(const char *at);
bool is_word(const char *at, const char *word);

/* Just past the token, space or control line at `at`. */
const char *token_end(const char *at);

/* Just past the tokens of `base` at `at`, or NULL if others stand there. */
const char *match_tokens(const char *at, const char *base);

/* The bytes that the string literal at `at` stands for, and the reverse. */
Text literal_bytes(Arena *arena, const char *at);
const char *string_literal(Arena *arena, const char *text);

#endif
