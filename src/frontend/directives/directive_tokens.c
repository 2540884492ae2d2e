/* The words, punctuation and expressions of a pragma, and the errors about them. */
#include "frontend/directives/directive_parser.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_KEYWORD = 32 };

bool directive_error(DirectiveParser *parser, const char *word, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(parser->arena, format, arguments);
    va_end(arguments);
    Location at = source_locate(parser->source, parser->directive->at, word);
    diagnose(parser->diagnostics, SEVERITY_ERROR, at, "%s", message);
    return false;
}

bool directive_at_end(DirectiveParser *parser) {
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return !*parser->at;
}

bool directive_expected(DirectiveParser *parser, const char *what) {
    if (directive_at_end(parser))
        return directive_error(parser, parser->keyword,
                               "expected %s after '%s', but the directive ends", what,
                               parser->keyword);
    int length = is_word_byte(*parser->at) ? (int)word_length(parser->at) : 1;
    return directive_error(parser, parser->keyword, "expected %s after '%s', not '%.*s'", what,
                           parser->keyword, length, parser->at);
}

const char *directive_take_name(DirectiveParser *parser) {
    if (directive_at_end(parser) || isdigit((unsigned char)*parser->at))
        return NULL;
    const char *start = parser->at;
    /* gcc spells letters beyond ASCII as \U000000e9. */
    while (is_word_byte(*parser->at) ||
           (*parser->at == '\\' && tolower((unsigned char)parser->at[1]) == 'u'))
        parser->at++;
    if (parser->at > start && starts_with(parser->at, "::") && is_word_byte(parser->at[2])) {
        parser->at += 2; /* a qualified name of C++ */
        directive_take_name(parser);
    }
    size_t length = (size_t)(parser->at - start);
    return length ? arena_substring(parser->arena, start, length) : NULL;
}

bool directive_take(DirectiveParser *parser, const char *token) {
    size_t length = strlen(token);
    if (directive_at_end(parser) || strncmp(parser->at, token, length) != 0 ||
        (is_word_byte(token[0]) && is_word_byte(parser->at[length])))
        return false;
    parser->at += length;
    return true;
}

bool directive_take_label(DirectiveParser *parser, const char *name) {
    const char *start = parser->at;
    if (directive_take(parser, name) && directive_take(parser, ":"))
        return true;
    parser->at = start;
    return false;
}

bool directive_expect(DirectiveParser *parser, const char *token) {
    return directive_take(parser, token) ||
           directive_expected(parser, arena_format(parser->arena, "'%s'", token));
}

const char *directive_take_text(DirectiveParser *parser) {
    directive_at_end(parser);
    const char *start = parser->at, *at = start;
    for (int depth = 0, conditionals = 0; *at; at++) {
        if (*at == '"' || *at == '\'')
            at = literal_end(at);
        else if (starts_with(at, "::") && at > start && is_word_byte(at[2]))
            at++;
        else if (strchr("([{", *at))
            depth++;
        else if (depth)
            depth -= strchr(")]}", *at) != NULL;
        else if (*at == '?')
            conditionals++;
        else if (*at == ':' && conditionals)
            conditionals--;
        else if (strchr(")]}:;", *at) || (*at == ',' && !conditionals))
            break;
    }
    parser->at = at;
    while (at > start && isspace((unsigned char)at[-1]))
        at--;
    return arena_substring(parser->arena, start, (size_t)(at - start));
}

const char *directive_take_expression(DirectiveParser *parser) {
    const char *text = directive_take_text(parser);
    return *text || directive_expected(parser, "an expression") ? text : NULL;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

/* Edits between two words, where a swap of neighbours is one and case is none. */
static int edit_distance(const char *a, const char *b) {
    int rows = (int)strlen(a), columns = (int)strlen(b);
    if (rows > LONGEST_KEYWORD || columns > LONGEST_KEYWORD)
        return LONGEST_KEYWORD;
    int cost[LONGEST_KEYWORD + 1][LONGEST_KEYWORD + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            int best = cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]);
            best = smaller(best, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void suggestion_consider(Suggestion *suggestion, const char *candidate) {
    int distance = edit_distance(suggestion->word, candidate);
    if (distance <= ((int)strlen(candidate) + 1) / 3 &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(Arena *arena, const Suggestion *suggestion) {
    return suggestion->best ? arena_format(arena, "; did you mean '%s'?", suggestion->best) : "";
}
