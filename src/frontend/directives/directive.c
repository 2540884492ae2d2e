/* Finds the pragmas that are heddle's in preprocessed C, and reads which directive each is. */
#include "frontend/directives/directive.h"

#include "base/words.h"
#include "frontend/directives/openmp.h"

#include <string.h>

static const struct {
    const char *name, *combined;
} names[] = {
    [DIRECTIVE_PARALLEL] = {"parallel", "parallel loop"},
    [DIRECTIVE_SERIAL] = {"serial", "serial loop"},
    [DIRECTIVE_KERNELS] = {"kernels", "kernels loop"},
    [DIRECTIVE_LOOP] = {"loop", NULL},
    [DIRECTIVE_ATOMIC] = {"atomic", NULL},
    [DIRECTIVE_CACHE] = {"cache", NULL},
    [DIRECTIVE_DATA] = {"data", NULL},
    [DIRECTIVE_HOST_DATA] = {"host_data", NULL},
    [DIRECTIVE_ENTER_DATA] = {"enter data", NULL},
    [DIRECTIVE_EXIT_DATA] = {"exit data", NULL},
    [DIRECTIVE_UPDATE] = {"update", NULL},
    [DIRECTIVE_WAIT] = {"wait", NULL},
    [DIRECTIVE_INIT] = {"init", NULL},
    [DIRECTIVE_SHUTDOWN] = {"shutdown", NULL},
    [DIRECTIVE_SET] = {"set", NULL},
    [DIRECTIVE_ROUTINE] = {"routine", NULL},
    [DIRECTIVE_DECLARE] = {"declare", NULL},
    [DIRECTIVE_HEDDLE] = {"heddle", NULL},
    [DIRECTIVE_UNROLL] = {"unroll", NULL},
};

const char *directive_name(const Directive *directive) {
    if (directive->name)
        return directive->name;
    return directive->has_loop ? names[directive->kind].combined : names[directive->kind].name;
}

bool directive_is_compute(const Directive *directive) {
    return names[directive->kind].combined != NULL;
}

const Clause *directive_clause(const Directive *directive, ClauseKind kind) {
    vector_each(clause, &directive->clauses)
        if (clause->kind == kind)
            return clause;
    return NULL;
}

const Clause *clause_naming(const Directive *directive, ClauseKind first, ClauseKind last,
                            const char *name) {
    vector_each(clause, &directive->clauses)
        vector_each(item, &clause->items)
            if (name && clause->kind >= first && clause->kind <= last && !item->sections.count &&
                strcmp(item->base, name) == 0)
                return clause;
    return NULL;
}

bool directive_leaves_unmapped(const Directive *directive, const char *name) {
    const Clause *clause = clause_naming(directive, CLAUSE_REDUCTION, CLAUSE_LASTPRIVATE, name);
    return clause && clause->is_inner &&
           !clause_naming(directive, CLAUSE_COPY, CLAUSE_PRESENT, name);
}

bool directive_keeps_index(const Directive *directive, const char *name) {
    return clause_naming(directive, CLAUSE_LASTPRIVATE, CLAUSE_LASTPRIVATE, name) ||
           (directive->keeps_indices &&
            !clause_naming(directive, CLAUSE_PRIVATE, CLAUSE_PRIVATE, name) &&
            (!directive->has_loop || clause_naming(directive, CLAUSE_COPY, CLAUSE_PRESENT, name)));
}

const char *clause_chunk(const Clause *clause) {
    return clause->chunk && strcmp(clause->chunk, "*") != 0 ? clause->chunk : NULL;
}

unsigned levels_of(const Directive *directive) {
    return (directive_clause(directive, CLAUSE_GANG) ? IR_GANG : 0U) |
           (directive_clause(directive, CLAUSE_WORKER) ? IR_WORKER : 0U) |
           (directive_clause(directive, CLAUSE_VECTOR) ? IR_VECTOR : 0U);
}

void record_loop_directive(const Directive *directive, IrLoop *loop) {
    loop->directive = directive_clause(directive, CLAUSE_SEQ)           ? IR_LOOP_SEQ
                      : directive_clause(directive, CLAUSE_AUTO)        ? IR_LOOP_AUTO
                      : directive_clause(directive, CLAUSE_INDEPENDENT) ? IR_LOOP_INDEPENDENT
                                                                        : IR_LOOP;
    loop->levels = levels_of(directive);
    loop->is_tiled = directive_clause(directive, CLAUSE_TILE);
}

static bool parse_kind(DirectiveParser *parser) {
    const char *word = directive_take_name(parser), *name = word;
    if (!word)
        return directive_expected(parser, "a directive");
    if ((strcmp(word, "enter") == 0 || strcmp(word, "exit") == 0) && directive_take(parser, "data"))
        name = arena_format(parser->arena, "%s data", word);
    parser->keyword = word;

    Suggestion suggestion = {.word = name};
    for (DirectiveKind kind = 0; kind <= DIRECTIVE_DECLARE; kind++) {
        if (strcmp(name, names[kind].name) == 0) {
            parser->directive->kind = kind;
            parser->directive->has_loop = names[kind].combined && directive_take(parser, "loop");
            return true;
        }
        suggestion_consider(&suggestion, names[kind].name);
    }
    return directive_error(parser, word, "unknown OpenACC directive '%s'%s", name,
                           suggestion_text(parser->arena, &suggestion));
}

static bool parse_openacc(DirectiveParser *parser) {
    Directive *directive = parser->directive;
    parser->keyword = "acc";
    if (!parse_kind(parser))
        return false;
    if (directive->kind == DIRECTIVE_WAIT) {
        Clause queues = {.kind = CLAUSE_WAIT};
        if (!directive_parse_arguments(parser, SYNTAX_WAIT, &queues))
            return false;
        vector_push(parser->arena, &directive->clauses, queues);
    } else if (directive->kind == DIRECTIVE_CACHE) {
        Clause read_like_copyin = {.kind = CLAUSE_COPYIN};
        if (!directive_parse_arguments(parser, SYNTAX_VARIABLES, &read_like_copyin))
            return false;
    } else if (directive->kind == DIRECTIVE_ROUTINE && directive_take(parser, "(")) {
        directive->argument = directive_take_name(parser);
        if (!directive->argument)
            return directive_expected(parser, "a function's name");
        if (!directive_expect(parser, ")"))
            return false;
    }
    return directive_parse_clauses(parser);
}

/* The count is not judged here: in host code the pragma is the host compiler's. */
static bool parse_unroll(DirectiveParser *parser) {
    if (directive_take(parser, "nounroll")) {
        parser->directive->argument = "1";
    } else if (!directive_take(parser, "unroll")) {
        return false;
    } else if (!directive_at_end(parser)) {
        DirectiveParser inside = *parser;
        const char *count = directive_take(&inside, "(") ? directive_take_text(&inside) : "";
        bool enclosed = *count && directive_take(&inside, ")") && directive_at_end(&inside);
        parser->directive->argument = enclosed ? count : parser->at;
    }
    parser->directive->kind = DIRECTIVE_UNROLL;
    return true;
}

/* A device's atomics order no other memory. */
static bool parse_openmp_atomic(DirectiveParser *parser, OpenmpScan *scan) {
    static const char *const forms[] = {"read", "write", "update", "capture"};
    if (!directive_take(parser, "atomic"))
        return false;
    parser->directive->kind = DIRECTIVE_ATOMIC;
    parser->directive->is_openmp = true;
    while (!directive_at_end(parser)) {
        const char *word = directive_take_name(parser);
        parser->at += !word;
        bool orders = word && word_matches(word, "seq_cst acq_rel acquire release");
        if (orders && scan->dialects->offloads_openmp)
            parser->directive->memory_order = word;
        if (orders && openmp_is_in_target(scan, parser->directive))
            directive_error(parser, word, "'atomic %s' is not supported inside 'target'", word);
        if (word && strcmp(word, "compare") == 0)
            vector_push(parser->arena, &parser->directive->clauses,
                        (Clause){.kind = CLAUSE_COMPARE});
        for (int k = 0; word && k < COUNT_OF(forms); k++)
            if (strcmp(word, forms[k]) == 0)
                vector_push(parser->arena, &parser->directive->clauses,
                            (Clause){.kind = (ClauseKind)(CLAUSE_READ + k)});
    }
    return true;
}

/* False if the pragma is not heddle's, or after an error. */
static bool parse_pragma(DirectiveParser *parser, OpenmpScan *scan) {
    if (directive_take(parser, "acc"))
        return !scan->dialects->ignores_openacc && parse_openacc(parser);
    if (directive_take(parser, "omp"))
        return parse_openmp_atomic(parser, scan) ||
               (scan->dialects->offloads_openmp && openmp_parse(parser, scan));
    if (!directive_take(parser, "heddle")) {
        directive_take(parser, "GCC");
        return parse_unroll(parser);
    }
    parser->keyword = "heddle";
    if (directive_at_end(parser))
        return directive_expected(parser, "a clause");
    if (!parse_unroll(parser)) {
        parser->directive->kind = DIRECTIVE_HEDDLE;
        parser->directive->argument = parser->at;
    }
    return true;
}

/* nvc takes two loop directives before one loop as one. The second is left as an empty hint. */
static void join_loop_directives(DirectiveParser *parser, Directive *first) {
    Directive *second = parser->directive;
    vector_each(clause, &second->clauses)
        vector_push(parser->arena, &first->clauses, *clause);
    Directive joined = *first;
    joined.at = second->at;
    DirectiveParser checking = *parser;
    checking.directive = &joined;
    directive_check(&checking);
    second->kind = DIRECTIVE_CACHE;
    second->clauses.count = 0;
}

bool directives_scan(Arena *arena, const char *text, size_t length, Dialects *dialects,
                     Directives *directives, Diagnostics *diagnostics) {
    int errors_before = diagnostics->error_count;
    LineReader line = {.arena = arena, .text = text, .length = length};
    SourceCursor source = {.arena = arena};
    OpenmpScan scan = {text, .dialects = dialects};
    Directive *open = NULL; /* the loop or atomic directive that only blank lines have followed */
    while (line_next(&line)) {
        const char *pragma = line_pragma(&line);
        if (open && !line.control && line.start + strspn(text + line.start, " \t\r\v\f") < line.end)
            open = NULL;
        if (!pragma)
            continue;
        Directive directive = {.at = line.at, .start = line.start, .end = line.end};
        DirectiveParser parser = {arena,      diagnostics, &source,
                                  &directive, pragma,      .is_fortran = dialects->is_fortran};
        scan.in_system_header = line.in_system_header;
        if (!parse_pragma(&parser, &scan))
            continue;
        /* Where a statement is atomic in both languages, OpenACC's directive counts. */
        bool is_twice = open && open->kind == DIRECTIVE_ATOMIC && directive.kind == open->kind;
        if (is_twice && directive.is_openmp)
            continue;
        directives->count -= is_twice && open->is_openmp;
        bool joins = open && open->kind != DIRECTIVE_ATOMIC && directive.kind == DIRECTIVE_LOOP &&
                     !directive.is_openmp && !open->is_openmp;
        if (joins)
            join_loop_directives(&parser, open);
        int first = joins ? (int)(open - directives->items) : directives->count;
        directive.at = source_locate(&source, line.at, NULL);
        vector_push(arena, directives, directive);
        open = joins || directive.kind == DIRECTIVE_LOOP || directive.has_loop ||
                       directive.kind == DIRECTIVE_ATOMIC
                   ? &directives->items[first]
                   : NULL;
    }
    return diagnostics->error_count == errors_before;
}
