/* Copies the loops under a directive, with the marks by which the lifter finds them again.
 *
 *     #pragma acc loop private(t)        { mark_nest(0);
 *     for (i...) A;                 ->       for (i...) { mark_loop(0, 0); T t; A; } }
 */
#include "frontend/cxx/text/cxx_walk.h"

#include <string.h>

/* The `for` that is all of the statement, within any braces; or NULL. */
static const char *sole_loop(const char *at) {
    if (*at != '{')
        return cxx_is(at, "for") ? at : NULL;
    const char *inner = cxx_skip_blank(at + 1), *after = cxx_skip_blank(cxx_statement_end(inner));
    while (*after == ';')
        after = cxx_next(after);
    return *after == '}' ? sole_loop(inner) : NULL;
}

static const char *body_of(const char *loop) {
    return cxx_next(cxx_next(loop));
}

/* The third clause of a `for`. */
static CxxSpan step_of(const char *loop) {
    const char *open = cxx_next(loop);
    CxxSpan step = {open + 1, cxx_group_end(open) - 1};
    for (int k = 0; k < 2; k++) {
        const char *semicolon = cxx_find(step, ";");
        step.start = semicolon ? semicolon + 1 : step.end;
    }
    return step;
}

/* The bound in `i < (c ? m : n)`, whose branches would hide that the loop can be counted. It is
 * empty if it names what the nest's first clauses do. */
static CxxSpan branching_bound(Arena *arena, const Words *loops, int level) {
    const char *open = cxx_next(loops->items[level]);
    CxxSpan head = {open + 1, cxx_group_end(open) - 1}, none = {0};
    const char *first = cxx_find(head, ";");
    if (!first)
        return none;
    const char *index = cxx_next(first), *comparison = cxx_next(index);
    CxxSpan bound = {cxx_next(comparison), cxx_find((CxxSpan){index, head.end}, ";")};
    if (!is_word_byte(*index) || !strchr("<>", *comparison) || strchr("<>", comparison[1]) ||
        !bound.end || *bound.start != '(' || !cxx_mentions(bound, "?") || cxx_find(bound, "&") ||
        cxx_find(bound, "|") || cxx_find(bound, "?"))
        return none;
    for (int k = 0; k <= level; k++)
        for (const char *at = cxx_skip_blank(cxx_next(loops->items[k]) + 1); *at && *at != ';';
             at = cxx_next(at))
            if (strchr("={(", *cxx_next(at)) &&
                cxx_mentions(bound, arena_substring(arena, at, (size_t)(cxx_token_end(at) - at))))
                return none;
    return bound;
}

void cxx_write_unroll(CxxWalk *walk) {
    if (walk->unroll)
        text_format(walk->output, "\n#pragma unroll %s\n", walk->unroll);
    walk->unroll = NULL;
}

/* A private copy lasts as long as one thread runs the loop. */
static void write_nest(CxxWalk *walk, Glue *glue, CxxSpan statement, int depth) {
    const Directive *directive = glue->directive;
    CxxSite *site = &walk->front->sites[glue->number];
    const Clause *collapse = directive_clause(directive, CLAUSE_COLLAPSE);
    const Clause *gang = directive_clause(directive, CLAUSE_GANG);
    bool is_in_order = directive_clause(directive, CLAUSE_SEQ) ||
                       (walk->construct && walk->construct->directive->kind == DIRECTIVE_SERIAL);
    Words loops = {0};
    Text steps = {.arena = glue->arena};
    const Clause *tile = directive_clause(directive, CLAUSE_TILE);
    depth = tile && tile->expressions.count > depth ? tile->expressions.count : depth;
    site->is_orphaned = !walk->construct;
    for (const char *loop = sole_loop(cxx_skip_blank(statement.start)); loop && loops.count < depth;
         loop = sole_loop(body_of(loop))) {
        CxxSpan step = step_of(loop);
        site->steps_two |= (uint64_t)(cxx_find(step, ",") != NULL) << loops.count % 64;
        words_add(glue->arena, &loops, loop);
        text_format(&steps, "%.*s ", (int)(step.end - step.start), step.start);
    }
    if (!loops.count && !is_in_order)
        cxx_refuse_directive(glue, "must stand before a 'for' loop");
    else if (loops.count && loops.count < depth && !(collapse && collapse->word))
        cxx_refuse_directive(glue, "covers more loops than are tightly nested here");
    const char *dimension = gang && gang->word ? gang->word : "0";
    glue_line(glue, "{ ::heddle_mark_nest(%d, (long)(%s));", glue->number,
              gang && clause_chunk(gang) ? clause_chunk(gang) : "0");
    if (gang && gang->word)
        glue_line(glue, "static_assert((%s) >= 1 && (%s) <= %d, \"'dim:' must be 1, 2 or 3\");",
                  dimension, dimension, CXX_GANG_COUNTS);
    cxx_mark_reductions(glue, glue->number);
    if (is_in_order)
        cxx_declare_privates(glue, CLAUSE_PRIVATE, text_string(&steps));
    bool is_promised =
        !is_in_order && !directive_clause(directive, CLAUSE_AUTO) &&
        (!walk->construct || walk->construct->directive->kind == DIRECTIVE_PARALLEL ||
         directive_clause(directive, CLAUSE_INDEPENDENT));
    CxxSpan *bounds = arena_array(glue->arena, CxxSpan, loops.count + 1);
    for (int level = 0; level < loops.count && is_promised; level++) {
        CxxSpan bound = bounds[level] = branching_bound(glue->arena, &loops, level);
        if (bound.start)
            glue_line(glue, "const auto heddle_bound_%d_%d = %.*s;", glue->number, level,
                      (int)(bound.end - bound.start), bound.start);
    }
    bool has_one_copy = directive_clause(directive, CLAUSE_AUTO); /* one thread may run it all */
    if (has_one_copy)
        cxx_declare_loop_copies(glue, text_string(&steps));
    const char *at = statement.start;
    for (int level = 0; level < loops.count; level++) {
        const char *loop = loops.items[level];
        cxx_copy_from(walk, at, loop);
        cxx_write_unroll(walk);
        at = cxx_group_end(cxx_next(loop));
        cxx_copy_from(walk, loop, bounds[level].start ? bounds[level].start : at);
        if (bounds[level].start) {
            text_format(walk->output, "heddle_bound_%d_%d", glue->number, level);
            cxx_copy_from(walk, bounds[level].end, at);
        }
        text_format(walk->output,
                    " { ::heddle_mark_loop(%d, %d, ::heddle_cxx::Constant<(%s)>::value);",
                    glue->number, level, dimension);
    }
    if (!has_one_copy)
        cxx_declare_loop_copies(glue, text_string(&steps));
    if (!is_in_order)
        cxx_declare_privates(glue, CLAUSE_PRIVATE, text_string(&steps));
    for (int level = loops.count - 1; level >= 0; level--) {
        const char *end = cxx_statement_end(loops.items[level]);
        cxx_copy_from(walk, at, end);
        text_add(walk->output, "}");
        at = end;
    }
    cxx_copy_from(walk, at, statement.end);
    text_add(walk->output, "}");
}

/* Only Clang can evaluate a constant, so it gets the nest for each depth, and keeps one. */
void cxx_write_loop(CxxWalk *walk, Glue *glue, CxxSpan statement) {
    const Clause *collapse = directive_clause(glue->directive, CLAUSE_COLLAPSE);
    const char *count = collapse ? collapse->expressions.items[0] : "1";
    int literal = cxx_literal_count(count), deepest = 0;
    for (const char *loop = sole_loop(cxx_skip_blank(statement.start)); loop && !literal;
         loop = sole_loop(body_of(loop)))
        deepest++;
    if (!deepest) {
        write_nest(walk, glue, statement, literal + !literal);
        return;
    }
    glue_line(glue,
              "{ static_assert((%s) >= 1 && (%d || (%s) <= %d), \"'collapse' must be positive, and "
              "cover no more loops than are tightly nested\");",
              count, collapse && collapse->word, count, deepest);
    const CxxWalk start = *walk;
    for (int depth = 1; depth <= deepest; depth++) {
        *walk = start;
        if (depth < deepest)
            glue_line(glue, "if ((%s) == %d)", count, depth);
        write_nest(walk, glue, statement, depth);
        text_add(walk->output, depth < deepest ? " else" : "}");
    }
}
