/* Where a statement ends, going by its tokens alone. That decides whose an OpenMP pragma is, before
 * anything is parsed. */
#include "frontend/directives/openmp.h"

#include <ctype.h>
#include <string.h>

const char *text_past_blanks(const char *at, const char *braces) {
    while (*at && (isspace((unsigned char)*at) || strchr(braces, *at) ||
                   (*at == '#' && isdigit((unsigned char)at[1 + (at[1] == ' ')]))))
        at = token_end(at);
    return at;
}

static const char *next_token(const char *at) {
    while (isspace((unsigned char)*at) || *at == '#')
        at = token_end(at);
    return at;
}

/* Past one token, or all that a bracket encloses. */
static const char *past_term(const char *at) {
    int depth = 0;
    while (*at) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        bool is_number = isdigit((unsigned char)*at);
        at = token_end(at);
        while (is_number && *at == '\'') /* 1'000 */
            at += 1 + word_length(at + 1);
        if (depth <= 0)
            break;
    }
    return at;
}

static const char *past_semicolon(const char *at) {
    while (*at && *at != ';' && *at != '}')
        at = past_term(at);
    return at + (*at == ';');
}

/* Past headers and labels, and the block or simple statement after them. `open` gets the first
 * letter of each `if` and `do` on the way. */
static const char *past_innermost(const char *at, Text *open) {
    for (;;) {
        at = next_token(at);
        const char *after = next_token(at + word_length(at));
        if (is_word(at, "if") || is_word(at, "do"))
            text_add_bytes(open, at, 1);
        if (is_word(at, "if") || is_word(at, "for") || is_word(at, "while") ||
            is_word(at, "switch"))
            at = past_term(next_token(after + word_length(after)));
        else if (is_word(at, "do"))
            at = after;
        else if (after[0] == ':' && after[1] != ':')
            at = after + 1;
        else
            return *at == '{' ? past_term(at) : past_semicolon(at);
    }
}

const char *text_past_statement(Arena *arena, const char *at) {
    Text open = {.arena = arena};
    at = past_innermost(at, &open);
    while (open.length) {
        if (open.bytes[--open.length] == 'd')
            at = past_semicolon(at);
        else if (is_word(next_token(at), "else"))
            at = past_innermost(next_token(at) + strlen("else"), &open);
    }
    return at;
}
