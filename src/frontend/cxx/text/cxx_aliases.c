/* Plain names for what a private copy, or a construct's lambda, cannot hide or keep by its own.
 *
 *     private(s.x): A(s.x)    ->    { auto &heddle_s_x = s.x;  private(heddle_s_x): A(heddle_s_x) }
 */
#include "frontend/cxx/text/cxx_text.h"

#include <string.h>

static const char *declare_alias(Glue *glue, CxxAliases *aliases, const char *phrase) {
    char *name = arena_format(glue->arena, "heddle_%s_%d", phrase, glue->number);
    for (char *at = name; *at; at++)
        *at = is_word_byte(*at) ? *at : '_';
    vector_each(alias, aliases)
        if (strcmp(alias->phrase, phrase) == 0)
            return alias->name;
    glue_line(glue, "%s __typeof__(%s) &%s = %s;", aliases->count ? "" : "{", phrase, name, phrase);
    vector_push(glue->arena, aliases, (CxxAlias){phrase, name});
    return name;
}

/* `x` for `this->x` and `space::x`, and `this->x` for `x`; otherwise NULL. */
static const char *other_spelling(Arena *arena, const char *base) {
    const char *last = base + strlen(base);
    while (last > base && is_word_byte(last[-1]))
        last--;
    if (last == base)
        return arena_format(arena, "this->%s", base);
    const char *member = match_tokens(base, "this->");
    return last[-1] == ':' || (member && cxx_skip_blank(member) == last) ? last : NULL;
}

bool cxx_has_other_spelling(Arena *arena, CxxSpan statement, const char *base) {
    const char *other = other_spelling(arena, base);
    return other && cxx_has_phrase(statement, other);
}

CxxAliases cxx_declare_aliases(Glue *glue, Directive *directive, CxxSpan statement) {
    static const char *const function_names[] = {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"};
    CxxAliases aliases = {0};
    for (int k = 0; directive_is_compute(directive) && k < COUNT_OF(function_names); k++)
        if (cxx_mentions(statement, function_names[k]))
            declare_alias(glue, &aliases, function_names[k]);
    vector_each(clause, &directive->clauses) {
        if (clause->kind != CLAUSE_PRIVATE && clause->kind != CLAUSE_FIRSTPRIVATE)
            continue;
        vector_each(item, &clause->items) {
            /* It keeps the spelling, since a loop may be written more than once. */
            const char *base = item->whole = item->whole ? item->whole : item->base;
            if (cxx_has_other_spelling(glue->arena, statement, base))
                diagnose(glue->diagnostics, SEVERITY_ERROR, directive->at,
                         "'%s' is private here, so write it that way throughout, and not as '%s'",
                         base, other_spelling(glue->arena, base));
            if (base[word_length(base)])
                item->root = item->base = declare_alias(glue, &aliases, base);
        }
    }
    return aliases;
}

const char *cxx_use_aliases(Arena *arena, const CxxAliases *aliases, const char *text) {
    vector_each(alias, aliases)
        text = cxx_replace(arena, (CxxSpan){text, text + strlen(text)}, alias->phrase, alias->name);
    return arena_format(arena, "%s%s", text, aliases->count ? "}" : "");
}
