/* The tokens and statements of preprocessed C++. */
#include "frontend/cxx/text/cxx_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const char *cxx_skip_blank(const char *at) {
    while (isspace((unsigned char)*at) || *at == '#')
        at = token_end(at);
    return at;
}

const char *cxx_token_end(const char *at) {
    static const char *const symbols[] = {"<<=", ">>=", "<=>", "::", "++", "+=", "-=", "*=", "/=",
                                          "%=",  "&=",  "|=",  "^=", "==", "!=", "<=", ">="};
    if (!*at)
        return at;
    for (int k = 0; ispunct((unsigned char)*at) && k < COUNT_OF(symbols); k++)
        if (*at == *symbols[k] && starts_with(at, symbols[k]))
            return at + strlen(symbols[k]);
    return token_end(at);
}

bool cxx_is(const char *at, const char *token) {
    return starts_with(at, token) && cxx_token_end(at) == at + strlen(token);
}

const char *cxx_group_end(const char *at) {
    int depth = 0;
    do {
        depth +=
            (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
        at = cxx_token_end(at);
    } while (depth > 0 && *at);
    return at;
}

const char *cxx_next(const char *at) {
    return cxx_skip_blank(cxx_group_end(at));
}

static const char *past_head(const char *at) {
    while (*at && *at != '(' && *at != '{') /* `if constexpr`, `if consteval` */
        at = cxx_next(at);
    return *at == '(' ? cxx_next(at) : at;
}

const char *cxx_statement_end(const char *at) {
    if (*at == '{')
        return cxx_group_end(at);
    if (*at == '[' && *cxx_skip_blank(at + 1) == '[')
        return cxx_statement_end(cxx_next(at));
    if (cxx_is(at, "for") || cxx_is(at, "while") || cxx_is(at, "switch"))
        return cxx_statement_end(past_head(at));
    if (cxx_is(at, "if")) {
        const char *end = cxx_statement_end(past_head(at)), *after = cxx_skip_blank(end);
        return cxx_is(after, "else") ? cxx_statement_end(cxx_next(after)) : end;
    }
    if (cxx_is(at, "try") || cxx_is(at, "catch")) {
        const char *end = cxx_group_end(past_head(at)), *after = cxx_skip_blank(end);
        return cxx_is(after, "catch") ? cxx_statement_end(after) : end;
    }
    if (cxx_is(at, "do"))
        at = cxx_skip_blank(cxx_statement_end(cxx_next(at)));
    else if (is_word_byte(*at) && cxx_is(cxx_next(at), ":"))
        return cxx_statement_end(cxx_next(cxx_next(at)));
    while (*at && *at != ';' && *at != '}')
        at = cxx_next(at);
    return at + (*at == ';');
}

const char *cxx_find(CxxSpan span, const char *token) {
    for (const char *at = cxx_skip_blank(span.start); at < span.end; at = cxx_next(at))
        if (cxx_is(at, token))
            return at;
    return NULL;
}

bool cxx_mentions(CxxSpan span, const char *name) {
    for (const char *at = span.start; at < span.end; at = cxx_token_end(at))
        if (cxx_is(at, name))
            return true;
    return false;
}

/* The first place from `*at` on where the phrase stands, but not as a member's name: moves `*at`
 * there and gives its end; or NULL. */
static const char *find_phrase(const char **at, const char *end, const char *phrase) {
    for (const char *previous = ";"; (*at = cxx_skip_blank(*at)) < end;
         previous = *at, *at = cxx_token_end(*at)) {
        const char *found = **at == *phrase ? match_tokens(*at, phrase) : NULL;
        if (found && !cxx_is(previous, ".") && !cxx_is(previous, "->") && !cxx_is(previous, "::"))
            return found;
    }
    return NULL;
}

bool cxx_has_phrase(CxxSpan span, const char *phrase) {
    return find_phrase(&span.start, span.end, phrase) != NULL;
}

const char *cxx_replace(Arena *arena, CxxSpan span, const char *phrase, const char *replacement) {
    Text result = {.arena = arena};
    for (const char *at = span.start, *end; (end = find_phrase(&at, span.end, phrase));
         at = span.start = end) {
        text_add_bytes(&result, span.start, (size_t)(at - span.start));
        text_add(&result, replacement);
    }
    if (span.start < span.end)
        text_add_bytes(&result, span.start, (size_t)(span.end - span.start));
    return text_string(&result);
}

const char *unqualified(const char *name) {
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

int cxx_literal_count(const char *text) {
    char *end;
    long value = strtol(text + strspn(text, "( "), &end, 0);
    return end[strspn(end, "uUlL) ")] || value < 0 || value > INT32_MAX ? 0 : (int)value;
}
