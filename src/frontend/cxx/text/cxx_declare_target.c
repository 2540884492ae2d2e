/* The functions and variables between `declare target` and its end, going by their tokens. */
#include "frontend/cxx/text/cxx_text.h"

#include <string.h>

/* One declaration, as far as it has been read. */
typedef struct {
    const char *name, *function; /* the latest word that may be declared; the one before `(` */
    bool defines_nothing;        /* that needs memory here */
    bool is_scope, has_value;
    int angles;
} CxxDeclaration;

static void note_variable(Arena *arena, const CxxDeclaration *declaration, Clause *clause) {
    if (declaration->name && !declaration->function && !declaration->defines_nothing)
        vector_push(arena, &clause->items,
                    (ClauseItem){declaration->name, .base = declaration->name});
}

/* True where the declaration ends. */
static bool read_token(Arena *arena, CxxDeclaration *declaration, const char *at, const char *next,
                       Clause *clause) {
    const char *word = arena_substring(arena, at, word_length(at));
    bool is_open = !declaration->has_value && !declaration->function;
    declaration->angles += is_open * (cxx_is(at, "<") - cxx_is(at, ">") - 2 * cxx_is(at, ">>"));
    if (declaration->angles > 0)
        return false;
    if (*at == ';' || *at == ',') {
        note_variable(arena, declaration, clause);
        declaration->name = NULL;
        declaration->has_value = false;
        return *at == ';';
    }
    declaration->defines_nothing |= word_matches(word, "typedef using extern template friend");
    declaration->is_scope |= strcmp(word, "namespace") == 0 || (*at == '"' && *next == '{');
    declaration->has_value |= *at == '=' || (*at == '{' && declaration->name);
    if (word_matches(word, "struct class union enum") && !declaration->has_value)
        declaration->name = NULL;
    else if (is_open && *word && *next == '(' &&
             !word_matches(word, "__attribute__ decltype alignas"))
        declaration->function = word;
    else if (is_open && *word && strchr("=[;,", *next))
        declaration->name = word;
    declaration->function = strcmp(word, "operator") == 0 ? word : declaration->function;
    return *at == '{' && (declaration->function || declaration->is_scope);
}

void cxx_declare_target(CxxFront *front, Directive *directive) {
    Arena *arena = front->arena;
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
    Clause clause = {.kind = CLAUSE_COPYIN};
    CxxDeclaration declaration = {0};
    const char *text = front->source.bytes;
    for (const char *at = cxx_skip_blank(text + opening->end), *next; at < text + directive->start;
         at = next) {
        next = cxx_next(at);
        if (!read_token(arena, &declaration, at, next, &clause))
            continue;
        if (declaration.function)
            *table_place(&front->routines, declaration.function, strlen(declaration.function)) =
                directive;
        declaration = (CxxDeclaration){0};
    }
    if (clause.items.count)
        vector_push(arena, &directive->clauses, clause);
}
