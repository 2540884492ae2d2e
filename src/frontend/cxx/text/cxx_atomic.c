/* The atomic construct (OpenACC 2.12). Its statement is made to work on a copy of the location:
 *
 *     v = a[i] += e;    ->    x = begin(&a[i]); v = x += e; end(&a[i], x); */
#include "frontend/cxx/text/cxx_text.h"

#include <string.h>

static const char *find_assignment(CxxSpan span) {
    static const char *const operators[] = {
        "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="};
    for (const char *at = cxx_skip_blank(span.start); at < span.end; at = cxx_next(at))
        for (int k = 0; k < COUNT_OF(operators); k++)
            if (cxx_is(at, operators[k]))
                return at;
    return NULL;
}

/* Without the blanks and parentheses around it. */
static CxxSpan bare(CxxSpan span) {
    CxxSpan tight = {cxx_skip_blank(span.start), span.start};
    for (const char *at = tight.start; at < span.end; at = cxx_next(at))
        tight.end = cxx_group_end(at);
    if (*tight.start == '(' && cxx_group_end(tight.start) == tight.end)
        return bare((CxxSpan){tight.start + 1, tight.end - 1});
    return tight;
}

static bool is_step(const char *at) {
    return starts_with(at, "++") || starts_with(at, "--");
}

/* What an assignment or a step changes; empty for any other expression. */
static CxxSpan target_of(CxxSpan expression) {
    expression = bare(expression);
    const char *assignment = find_assignment(expression);
    if (assignment)
        return bare((CxxSpan){expression.start, assignment});
    if (is_step(expression.start))
        return bare((CxxSpan){expression.start + 2, expression.end});
    bool steps = expression.end - expression.start > 2 && is_step(expression.end - 2);
    return steps ? bare((CxxSpan){expression.start, expression.end - 2}) : (CxxSpan){0};
}

static CxxSpan source_of(CxxSpan expression) {
    expression = bare(expression);
    const char *assignment = find_assignment(expression);
    if (!assignment || !cxx_is(assignment, "="))
        return (CxxSpan){expression.start, expression.start};
    return bare((CxxSpan){assignment + 1, expression.end});
}

static const char *text_of(Arena *arena, CxxSpan span) {
    return span.end > span.start
               ? arena_substring(arena, span.start, (size_t)(span.end - span.start))
               : NULL;
}

static bool is_just(CxxSpan span, const char *phrase) {
    return phrase && match_tokens(span.start, phrase) == span.end;
}

/* The target, unless this is an assignment that does not compute from it. */
static const char *updated_by(Arena *arena, CxxSpan expression) {
    const char *target = text_of(arena, target_of(expression));
    CxxSpan source = source_of(expression);
    bool is_update = target && (source.start == source.end ||
                                strchr(cxx_replace(arena, source, target, "\1"), '\1'));
    return is_update ? target : NULL;
}

static const char *location_of(Arena *arena, const Directive *directive, CxxSpan statement) {
    if (*statement.start == '{')
        statement = (CxxSpan){statement.start + 1, statement.end - 1};
    CxxSpan first = {statement.start, cxx_find(statement, ";")};
    if (!first.end)
        return NULL;
    CxxSpan second = {first.end + 1, cxx_find((CxxSpan){first.end + 1, statement.end}, ";")};
    bool captures = directive_clause(directive, CLAUSE_CAPTURE);
    if (cxx_skip_blank((second.end ? second.end : first.end) + 1) < statement.end ||
        (second.end && !captures))
        return NULL;
    if (second.end) {
        const char *late = text_of(arena, target_of(second)), *early = updated_by(arena, first);
        return is_just(source_of(first), late)     ? late
               : is_just(source_of(second), early) ? early
                                                   : NULL;
    }
    if (directive_clause(directive, CLAUSE_READ))
        return text_of(arena, source_of(first));
    if (directive_clause(directive, CLAUSE_WRITE))
        return text_of(arena, target_of(first));
    return updated_by(arena, captures ? source_of(first) : first);
}

/* The statement, with `either(test, chosen, other)` in place of `part`. `head` comes before it. */
static CxxSpan with_choice(Arena *arena, CxxSpan statement, CxxSpan part, const char *head,
                           const CxxSpan operands[3]) {
    Text text = {.arena = arena};
    text_format(&text, "%.*s%s ::heddle_cxx::either(", (int)(part.start - statement.start),
                statement.start, head);
    for (int k = 0; k < 3; k++)
        text_format(&text, "%.*s%s", (int)(operands[k].end - operands[k].start), operands[k].start,
                    k < 2 ? ", " : ");");
    text_add_bytes(&text, part.end, (size_t)(statement.end - part.end));
    return (CxxSpan){text_string(&text), text_string(&text) + text.length};
}

/* OpenMP's `if (c) x = d;` and `x = c ? d : x;` become an update that does not branch. */
static CxxSpan without_branch(Arena *arena, CxxSpan statement) {
    bool is_block = *statement.start == '{';
    CxxSpan inside = {statement.start + is_block, statement.end - is_block};
    for (const char *at = cxx_skip_blank(inside.start), *end; at < inside.end;
         at = cxx_skip_blank(end)) {
        end = cxx_statement_end(at);
        bool is_branch = cxx_is(at, "if");
        const char *body = is_branch ? cxx_next(cxx_next(at)) : at;
        CxxSpan whole = {body + (*body == '{'), end - (*body == '{')};
        CxxSpan change = {whole.start, cxx_find(whole, ";")};
        if (!change.end || cxx_skip_blank(change.end + 1) < whole.end)
            break;
        CxxSpan target = target_of(change), value = source_of(change);
        const char *head = text_of(arena, target), *mark = cxx_find(value, "?");
        const char *colon = mark ? cxx_find((CxxSpan){mark, value.end}, ":") : NULL;
        if (!head || value.start == value.end || (!is_branch && !colon))
            continue;
        const CxxSpan of_branch[] = {{cxx_next(at), body}, value, target};
        return with_choice(arena, statement, (CxxSpan){at, end}, arena_format(arena, "%s =", head),
                           is_branch ? of_branch
                                     : (const CxxSpan[]){{value.start, mark},
                                                         {mark + 1, colon},
                                                         {colon + 1, value.end}});
    }
    return statement;
}

const char *cxx_atomic_text(Arena *arena, const Directive *directive, CxxSpan statement) {
    if (directive_clause(directive, CLAUSE_COMPARE))
        statement = without_branch(arena, statement);
    const char *location = location_of(arena, directive, statement);
    if (!location)
        return NULL;
    char *one_line = arena_string(arena, location);
    for (char *at = one_line; (at = strchr(at, '\n'));)
        *at = ' ';
    return arena_format(arena,
                        "{ auto *heddle_place = &(%s); auto heddle_x = "
                        "::heddle_mark_atomic_begin(heddle_place); %s "
                        "::heddle_mark_atomic_end(heddle_place, heddle_x, %s); }",
                        one_line, cxx_replace(arena, statement, location, "heddle_x"),
                        directive_clause(directive, CLAUSE_READ) ? "false" : "true");
}
