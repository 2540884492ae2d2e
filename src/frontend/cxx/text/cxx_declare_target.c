/* The functions and variables between `declare target` and its end, going by their tokens. */
#include "frontend/cxx/text/cxx_text.h"

#include <ctype.h>
#include <string.h>

/* The file that defines a variable maps it. */
typedef struct {
    CxxFront *front;
    Directive *directive;
    Clause defined, declared;
} CxxTargetBlock;

/* One declaration, as far as it has been read. */
typedef struct {
    const char *scope;           /* the namespaces around it, as in "a::b::" */
    const char *qualifiers;      /* those of the next word */
    const char *name, *function; /* the latest word that may be declared; the one before `(` */
    bool defines_nothing;        /* that needs memory */
    bool is_extern, has_value;
    bool is_type, has_bases; /* the next word is a type's; so is all up to its braces */
    int angles;
} CxxDeclaration;

static void note_variable(CxxTargetBlock *block, const CxxDeclaration *declaration) {
    bool is_elsewhere = declaration->is_extern && !declaration->has_value;
    if (declaration->name && !declaration->function && !declaration->defines_nothing)
        vector_push(block->front->arena,
                    &(is_elsewhere ? &block->declared : &block->defined)->items,
                    (ClauseItem){declaration->name, .base = declaration->name});
}

/* Whether the parentheses surely hold values, and not parameters. */
static bool holds_values(const char *open) {
    const char *first = cxx_skip_blank(open + 1);
    return isdigit((unsigned char)*first) || strchr("-+!~\"'{", *first) ||
           (*first == '.' && first[1] != '.') || cxx_is(first, "true") || cxx_is(first, "false") ||
           cxx_is(first, "nullptr");
}

static void read_word(Arena *arena, CxxDeclaration *declaration, const char *word,
                      const char *next) {
    const char *qualifiers = declaration->qualifiers ? declaration->qualifiers : "";
    declaration->qualifiers =
        cxx_is(next, "::") ? arena_format(arena, "%s%s::", qualifiers, word) : NULL;
    declaration->defines_nothing |= word_matches(word, "typedef using template friend namespace");
    declaration->is_extern |= strcmp(word, "extern") == 0;
    if (word_matches(word, "struct class union enum"))
        declaration->is_type = true;
    else if (declaration->is_type)
        declaration->is_type = *next == '{' || cxx_is(next, ":") || cxx_is(next, "final") ||
                               word_matches(word, "alignas __attribute__");
    else if (word_matches(word, "__attribute__ decltype alignas static_assert"))
        return;
    else if (strcmp(word, "operator") == 0 || (*next == '(' && !holds_values(next)))
        declaration->function = word;
    else if (strchr("=[;,{(", *next) || cxx_is(next, "__attribute__"))
        declaration->name = arena_format(arena, "%s%s%s", declaration->scope, qualifiers, word);
}

/* True where the declaration ends. */
static bool read_token(CxxTargetBlock *block, CxxDeclaration *declaration, const char *at) {
    Arena *arena = block->front->arena;
    bool is_open = !declaration->has_value && !declaration->function;
    declaration->angles += is_open * (cxx_is(at, "<") - cxx_is(at, ">") - 2 * cxx_is(at, ">>"));
    declaration->has_bases |= declaration->is_type && cxx_is(at, ":");
    declaration->has_bases &= *at != '{' && *at != ';';
    if (declaration->angles > 0 || declaration->has_bases)
        return false;
    if (*at == ';' || *at == ',') {
        note_variable(block, declaration);
        declaration->name = NULL;
        declaration->has_value = false;
        return *at == ';';
    }
    if (is_open && is_word_byte(*at))
        read_word(arena, declaration, arena_substring(arena, at, word_length(at)), cxx_next(at));
    declaration->has_value |= *at == '=' || (*at == '{' && declaration->name);
    declaration->is_type &= *at != '{';
    return *at == '{' && declaration->function;
}

/* The brace of the namespace or `extern "C"` that starts here, or NULL. Extends `scope`. */
static const char *open_scope(Arena *arena, const char *at, const char **scope) {
    if (cxx_is(at, "extern") && *cxx_next(at) == '"')
        return *cxx_next(cxx_next(at)) == '{' ? cxx_next(cxx_next(at)) : NULL;
    at = cxx_is(at, "inline") ? cxx_next(at) : at;
    if (!cxx_is(at, "namespace"))
        return NULL;
    for (at = cxx_next(at); *at && !strchr("{;", *at); at = cxx_next(at))
        if (is_word_byte(*at) && *cxx_next(at) != '(')
            *scope = arena_format(arena, "%s%.*s::", *scope, (int)word_length(at), at);
    return *at == '{' ? at : NULL;
}

static void read_declarations(CxxTargetBlock *block, CxxSpan span, const char *scope) {
    CxxDeclaration declaration = {.scope = scope};
    for (const char *at = cxx_skip_blank(span.start); at < span.end; at = cxx_next(at)) {
        const char *inner = scope, *brace = open_scope(block->front->arena, at, &inner);
        if (brace)
            read_declarations(block, (CxxSpan){brace + 1, cxx_group_end(at = brace) - 1}, inner);
        else if (!read_token(block, &declaration, at))
            continue;
        const char *function = declaration.function;
        if (function)
            *table_place(&block->front->routines, function, strlen(function)) = block->directive;
        declaration = (CxxDeclaration){.scope = scope};
    }
}

/* What a system header declares is the host's, wherever it is included. */
static CxxSpan own_lines(const CxxFront *front, size_t start, size_t end) {
    LineReader line = {front->arena, front->source.bytes + start, .length = end - start};
    Text kept = {.arena = front->arena};
    while (line_next(&line))
        if (!line.in_system_header && !line.control)
            text_format(&kept, "%.*s\n", (int)(line.end - line.start), line.text + line.start);
    const char *text = text_string(&kept);
    return (CxxSpan){text, text + kept.length};
}

void cxx_declare_target(CxxFront *front, Directive *directive) {
    const Directive *opening = directive;
    for (int depth = directive->nesting; depth < 0 && opening > front->directives.items;)
        depth += (--opening)->nesting;
    if (directive->nesting < 0 && opening->nesting <= 0)
        diagnose(front->diagnostics, SEVERITY_ERROR, directive->at,
                 "no 'declare target' is open here");
    /* A list may name functions too. */
    vector_each(clause, &directive->clauses)
        vector_each(item, &clause->items)
            *table_place(&front->routines, item->root, strlen(item->root)) = directive;
    CxxTargetBlock block = {front, directive, {.kind = CLAUSE_COPYIN}, {.kind = CLAUSE_LINK}};
    if (opening != directive)
        read_declarations(&block, own_lines(front, opening->end, directive->start), "");
    if (block.defined.items.count)
        vector_push(front->arena, &directive->clauses, block.defined);
    if (block.declared.items.count)
        vector_push(front->arena, &directive->clauses, block.declared);
}
