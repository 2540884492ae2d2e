/* Copies preprocessed C++, with code in place of each directive.
 *
 *     #pragma acc parallel loop        { DIRECTIVE; auto body = [&] { mark_nest(0);
 *     for (i...)                 ->        for (i...) { mark_loop(0, 0); A; } };
 *         A;                             mark_region(0, &DIRECTIVE, &body, run<decltype(body)>); }
 */
#include "frontend/cxx/text/cxx_walk.h"

#include <string.h>

static void copy_span(CxxWalk *walk, CxxSpan span);

void cxx_refuse_directive(const Glue *glue, const char *problem) {
    diagnose(glue->diagnostics, SEVERITY_ERROR, glue->directive->at, "'%s' %s",
             directive_name(glue->directive), problem);
}

static void reach_line_of(CxxWalk *walk, const char *at) {
    while (walk->text + walk->line.next <= at && line_next(&walk->line)) {
        const char *name = walk->line.at.file;
        if (!walk->line.is_marker || !name)
            continue;
        void **file = table_place(&walk->front->files, name, strlen(name));
        *file =
            *file ? *file : arena_copy(walk->front->arena, &(CxxFile){name, true}, sizeof(CxxFile));
        ((CxxFile *)*file)->is_system &= walk->line.in_system_header;
    }
}

/* After generated lines: what is added next stands where `at` does. */
static void resume_at(CxxWalk *walk, const char *at) {
    reach_line_of(walk, at);
    line_add_marker(walk->output, walk->line.at, walk->line.in_system_header);
    text_format(walk->output, "%*s", (int)(at - walk->text - (ptrdiff_t)walk->line.start), "");
}

void cxx_copy_from(CxxWalk *walk, const char *start, const char *end) {
    resume_at(walk, start);
    copy_span(walk, (CxxSpan){start, end});
}

/* ---- Constructs ---- */

static void find_clauses_in_force(CxxWalk *walk, CxxSite *site, CxxSpan statement) {
    Arena *arena = walk->front->arena;
    site->in_force.count = 0;
    vector_push(arena, &site->in_force, site->directive);
    for (int k = walk->data.count - 1; k >= 0; k--)
        if (walk->data.items[k].end > statement.start)
            vector_push(arena, &site->in_force, walk->data.items[k].directive);
    cxx_copy_reduced_sections(arena, site);
}

static void write_compute(CxxWalk *walk, Glue *glue, CxxSpan statement) {
    static const char result[] = "::heddle_cxx::return_cannot_leave_a_compute_construct";
    int number = glue->number;
    CxxSite *site = walk->construct = &walk->front->sites[number];
    site->request = walk->request;
    walk->request = NULL;
    glue_open(glue, "");
    const char *values = cxx_prepare_captures(glue, statement);
    glue_line(glue, "auto heddle_body_%d = [&]() -> %s {", number, result);
    cxx_declare_privates(glue, CLAUSE_FIRSTPRIVATE, "");
    if (site->directive->has_loop) {
        cxx_write_loop(walk, glue, statement);
    } else {
        cxx_mark_reductions(glue, number);
        cxx_declare_privates(glue, CLAUSE_PRIVATE, "");
        glue_line(glue, "{");
        cxx_copy_from(walk, statement.start, statement.end);
        text_add(walk->output, "}");
    }
    glue_line(glue,
              "return %s(0, 0); }; ::heddle_mark_region(%d, &heddle_directive_%d, &heddle_body_%d, "
              "(void (*)())::heddle_cxx::run<decltype(heddle_body_%d)>, %s); }}",
              result, number, number, number, number, values);
    walk->construct = NULL;
}

static void write_with_aliases(CxxWalk *walk, Glue *glue, Directive *directive, CxxSpan statement) {
    CxxAliases aliases = cxx_declare_aliases(glue, directive, statement);
    Text inside = {.arena = glue->arena}, *output = walk->output;
    walk->output = glue->output = &inside;
    (directive->kind == DIRECTIVE_LOOP ? cxx_write_loop : write_compute)(walk, glue, statement);
    walk->output = glue->output = output;
    text_format(output, "\n%s", cxx_use_aliases(glue->arena, &aliases, text_string(&inside)));
}

/* A `data` or `declare` that says only what holds in device code anyway may stand there. */
static bool only_assures(const Directive *directive) {
    vector_each(clause, &directive->clauses)
        if (clause->kind != CLAUSE_PRESENT && clause->kind != CLAUSE_DEVICEPTR &&
            clause->kind != CLAUSE_NO_CREATE && clause->kind != CLAUSE_IF)
            return false;
    return !directive->is_openmp &&
           (directive->kind == DIRECTIVE_DATA || directive->kind == DIRECTIVE_DECLARE);
}

/* It ends with the block. */
static void begin_data(Glue *glue) {
    bool is_host_only = only_assures(glue->directive);
    const char *prefix = is_host_only ? "heddle_host" : "heddle";
    glue_declare_directive(
        glue, "", arena_format(glue->arena, "__attribute__((__cleanup__(%s_data_end)))", prefix));
    glue_line(glue, "%s{", is_host_only ? "if (!::heddle_mark_device()) " : "");
    glue_evaluate_directive(glue);
    glue_line(glue, "heddle_data_begin(&heddle_directive_%d); }", glue->number);
}

/* `data`, `host_data`, or OpenMP's that is both. An exception ends it too. */
static void write_data(CxxWalk *walk, Glue *glue, CxxSpan statement) {
    bool maps = glue->directive->kind == DIRECTIVE_DATA;
    if (maps)
        vector_push(glue->arena, &walk->data, (CxxDataScope){glue->directive, statement.end});

    Text inside = {.arena = glue->arena}, *output = walk->output;
    walk->output = &inside;
    cxx_copy_from(walk, statement.start, statement.end);
    walk->output = output;
    if (maps) {
        glue_line(glue, "{");
        begin_data(glue);
    } else {
        glue_open(glue, "");
    }
    const char *changed = cxx_use_device(glue, text_string(&inside));
    text_format(output, "{\n%s}}}", changed);
}

/* One of OpenMP's is Clang's where Clang heeds it, and where it has a form that OpenACC lacks. */
static const char *write_atomic(CxxWalk *walk, Glue *glue, CxxSpan statement) {
    const Directive *directive = glue->directive;
    CxxSpan own = {cxx_skip_blank(statement.start), statement.end};
    const char *text = cxx_atomic_text(glue->arena, directive, own);
    if (directive->is_openmp && !walk->construct && (walk->front->openmp || !text)) {
        text_add_bytes(walk->output, walk->text + directive->start,
                       directive->end - directive->start);
        return statement.start;
    }
    if (!text)
        cxx_refuse_directive(glue,
                             "stands before a statement that has none of the forms that it allows");
    resume_at(walk, own.start);
    text_add(walk->output, text ? text : "");
    return statement.end;
}

/* ---- Declarative directives ---- */

/* The end of the function's block or class that is around `place`; NULL in a mere namespace. */
static const char *block_end(CxxWalk *walk, const char *place) {
    bool opens_namespace = false;
    const char *at = cxx_skip_blank(walk->scanned);
    for (const char *previous = ";"; at < place;
         previous = at, at = cxx_skip_blank(cxx_token_end(at))) {
        if (*at == '{')
            vector_push(walk->front->arena, &walk->braces,
                        opens_namespace || *previous == '"' ? NULL : at);
        walk->braces.count -= *at == '}' && walk->braces.count;
        opens_namespace = cxx_is(at, "namespace") || (opens_namespace && !strchr("{;", *at));
    }
    walk->scanned = at;
    const char *open = walk->braces.count ? walk->braces.items[walk->braces.count - 1] : NULL;
    return open ? cxx_group_end(open) : NULL;
}

static void write_declare(CxxWalk *walk, Glue *glue, Directive *directive) {
    const char *end = block_end(walk, walk->text + directive->start);
    directive->at_file_scope = !end;
    if (directive->is_openmp)
        cxx_declare_target(walk->front, directive);
    if (directive->is_openmp && !directive->clauses.count)
        return;
    if (directive->is_openmp && end)
        cxx_refuse_directive(glue, "of variables must stand in a namespace");
    vector_push(glue->arena, &walk->data,
                (CxxDataScope){directive, end ? end : walk->text + walk->line.length});
    cxx_describe_items(glue, directive);
    if (!end) {
        glue_open_constructor(glue);
        glue_declare(glue, false);
        return;
    }
    begin_data(glue);
}

/* The name before the parameters of the declaration at `at`. */
static const char *declared_function(Arena *arena, const char *at) {
    const char *name = "";
    for (int angles = 0; *at && !strchr(";{", *at); at = cxx_next(at)) {
        angles += cxx_is(at, "<") - cxx_is(at, ">");
        if (cxx_is(at, "operator")) {
            const char *symbol = cxx_next(at);
            return arena_format(arena, "operator%.*s", (int)(1 + strcspn(symbol + 1, "( \n")),
                                symbol);
        }
        if (*at == '(' && !angles && !word_matches(name, "__attribute__ decltype alignas requires"))
            return name;
        if (is_word_byte(*at) && !angles)
            name = arena_substring(arena, at, word_length(at));
    }
    return "";
}

static void note_routine(CxxWalk *walk, Glue *glue, Directive *directive) {
    const char *name = directive->argument;
    if (!name)
        name = declared_function(glue->arena, cxx_skip_blank(walk->text + directive->end));
    name = unqualified(name);
    const Clause *bind = directive_clause(directive, CLAUSE_BIND);
    const char *next = cxx_skip_blank(walk->text + directive->end);
    if (bind && !directive->argument && cxx_is(next, "auto") &&
        cxx_is(cxx_next(cxx_next(next)), "="))
        diagnose(glue->diagnostics, SEVERITY_ERROR, directive->at, "%s", CXX_BINDS_LAMBDA);
    const char *bound = bind ? unqualified(bind->word) : NULL;
    if (bound && !table_find(&walk->front->routines, bound, strlen(bound)))
        *table_place(&walk->front->routines, bound, strlen(bound)) = directive;
    /* A mere declaration has no more of an operator's name than this. */
    if (starts_with(name, "operator"))
        *table_place(&walk->front->routines, "operator", strlen("operator")) = directive;
    *table_place(&walk->front->routines, name, strlen(name)) = directive;
}

static void note_request(CxxWalk *walk, Glue *glue) {
    const Directive *directive = glue->directive, *next = directive + 1;
    const char *clauses = directive->argument;
    if (strcmp(clauses, "fission") == 0 && walk->construct)
        vector_push(glue->arena, &walk->construct->fissions, directive->at.line);
    else if (walk->next == walk->front->directives.count ||
             cxx_skip_blank(walk->text + directive->end) < walk->text + next->start ||
             (next->kind != DIRECTIVE_HEDDLE && !directive_is_compute(next)))
        cxx_refuse_directive(glue, "must stand before a compute directive");
    else
        walk->request =
            walk->request ? arena_format(glue->arena, "%s %s", walk->request, clauses) : clauses;
}

/* Clang puts it on its loop, which must be next. */
static void note_unroll(CxxWalk *walk, const Directive *directive) {
    const Directive *next = directive + 1;
    const char *statement = cxx_skip_blank(walk->text + directive->end);
    walk->unroll = directive->argument ? directive->argument : "";
    bool is_marked =
        walk->next < walk->front->directives.count && walk->text + next->start < statement;
    if (!is_marked)
        cxx_write_unroll(walk);
}

/* ---- The walk ---- */

/* Gives the end of what it has replaced. */
static const char *write_directive(CxxWalk *walk) {
    CxxFront *front = walk->front;
    Directive *directive = &front->directives.items[walk->next];
    Glue glue = {front->arena, "", front->diagnostics, walk->output, directive, walk->next++};
    DirectiveKind kind = directive->kind;
    CxxSpan statement = {walk->text + directive->end, walk->text + directive->end};
    if (kind <= DIRECTIVE_HOST_DATA && kind != DIRECTIVE_CACHE)
        statement.end = cxx_statement_end(cxx_skip_blank(statement.start));
    directive->statement_end = (size_t)(statement.end - walk->text);
    if (walk->construct && !only_assures(directive) &&
        (directive_is_compute(directive) || kind == DIRECTIVE_DECLARE ||
         (kind >= DIRECTIVE_DATA && kind <= DIRECTIVE_SET))) {
        cxx_refuse_directive(&glue, "cannot stand inside a compute construct");
        return statement.start;
    }

    if (directive_is_compute(directive) || (kind >= DIRECTIVE_DATA && kind <= DIRECTIVE_UPDATE)) {
        glue_line(&glue, "{");
        if (directive_is_compute(directive))
            find_clauses_in_force(walk, &front->sites[glue.number], statement);
        cxx_describe_items(&glue, directive);
    }
    switch (kind) {
    case DIRECTIVE_PARALLEL:
    case DIRECTIVE_SERIAL:
    case DIRECTIVE_KERNELS:
    case DIRECTIVE_LOOP:
        write_with_aliases(walk, &glue, directive, statement);
        break;
    case DIRECTIVE_ATOMIC:
        return write_atomic(walk, &glue, statement);
    case DIRECTIVE_DATA:
    case DIRECTIVE_HOST_DATA:
        write_data(walk, &glue, statement);
        break;
    case DIRECTIVE_ENTER_DATA:
    case DIRECTIVE_EXIT_DATA:
    case DIRECTIVE_UPDATE:
    case DIRECTIVE_WAIT:
    case DIRECTIVE_INIT:
    case DIRECTIVE_SHUTDOWN:
    case DIRECTIVE_SET:
        glue_executable(&glue);
        break;
    case DIRECTIVE_DECLARE:
        write_declare(walk, &glue, directive);
        break;
    case DIRECTIVE_ROUTINE:
        note_routine(walk, &glue, directive);
        break;
    case DIRECTIVE_HEDDLE:
        note_request(walk, &glue);
        break;
    case DIRECTIVE_UNROLL:
        note_unroll(walk, directive);
        break;
    case DIRECTIVE_CACHE:
        break;
    }
    if (directive_is_compute(directive) || (kind >= DIRECTIVE_DATA && kind <= DIRECTIVE_UPDATE))
        text_add(walk->output, "}");
    return statement.end;
}

/* Pragmas such as `omp` and `ivdep` mean nothing in a compute construct. */
static void copy_plain(CxxWalk *walk, const char *at, const char *end) {
    for (const char *next; walk->construct && at < end; at = next) {
        next = cxx_token_end(at);
        if (*at != '#' || !starts_with(at, "#pragma ") || starts_with(at, "#pragma clang") ||
            starts_with(at, "#pragma GCC diagnostic"))
            text_add_bytes(walk->output, at, (size_t)(next - at));
    }
    if (at < end)
        text_add_bytes(walk->output, at, (size_t)(end - at));
}

static void copy_span(CxxWalk *walk, CxxSpan span) {
    const Directives *directives = &walk->front->directives;
    while (walk->next < directives->count) {
        const char *start = walk->text + directives->items[walk->next].start;
        if (start >= span.end)
            break;
        if (start < span.start) { /* it stood within an atomic statement */
            walk->next++;
            continue;
        }
        copy_plain(walk, span.start, start);
        resume_at(walk, span.start = write_directive(walk));
    }
    copy_plain(walk, span.start, span.end);
}

static void write_prelude(CxxWalk *walk) {
    static const Directive nowhere = {.at = {"<heddle>", 1, 0}};
    CxxFront *front = walk->front;
    Glue glue = {front->arena, "", front->diagnostics, walk->output, &nowhere, 0};
    glue_line(&glue, "extern \"C\" {\n");
    LineReader line = {
        .arena = front->arena, .text = front->prelude.bytes, .length = front->prelude.length};
    for (bool is_c = true; line_next(&line);) {
        if (!line.control)
            text_format(walk->output, "%.*s\n", (int)(line.end - line.start),
                        line.text + line.start);
        if (is_c && line.control && starts_with(line.control, "endif")) {
            glue_prelude(&glue, front->prefer_host);
            glue_announce_openmp(&glue, &front->dialects);
            glue_line(&glue, "}\n");
            is_c = false;
        }
    }
    *table_place(&front->files, nowhere.at.file, strlen(nowhere.at.file)) =
        arena_copy(front->arena, &(CxxFile){nowhere.at.file, true}, sizeof(CxxFile));
}

/* A file's objects are initialized in their order, after its constructor functions. */
static void write_ending(CxxWalk *walk) {
    CxxFront *front = walk->front;
    vector_each(directive, &front->directives)
        if (directive->is_openmp && directive->at_file_scope && directive->clauses.count) {
            glue_line(&(Glue){front->arena, "", front->diagnostics, walk->output, directive, 0},
                      "static const int heddle_kept = (heddle_keep_initial_values(), 0);\n");
            return;
        }
}

/* omp.h has a version of it for the host, which Clang would put into device code too. */
static void hide_host_variant(Text *source) {
    static const char head[] = "static inline int omp_is_initial_device";
    for (char *at = source->bytes; (at = strstr(at, head)); at++)
        at[strlen(head) - 1] = '_';
}

bool cxx_asks_for_device(const Text *source) {
    const char *text = text_string(source);
    return strstr(text, "constexpr (acc_on_device") || strstr(text, "constexpr(acc_on_device");
}

/* Under nvc++ and Clacc, `if constexpr` may choose between a function's host and device versions.
 */
static void choose_versions(Text *source) {
    static const char *const tests[][2] = {
        {"constexpr(acc_on_device(acc_device_host))",
         "(__builtin_is_constant_evaluated() || !::heddle_mark_device())"},
        {"constexpr(acc_on_device(acc_device_not_host))",
         "(!__builtin_is_constant_evaluated() && ::heddle_mark_device())"}};
    for (int k = 0; k < COUNT_OF(tests) && cxx_asks_for_device(source); k++) {
        const char *text = text_string(source);
        const char *changed = cxx_replace(source->arena, (CxxSpan){text, text + source->length},
                                          tests[k][0], tests[k][1]);
        *source = (Text){.arena = source->arena};
        text_add(source, changed);
    }
}

bool cxx_rewrite(CxxFront *front, Text *output) {
    bool chooses_versions = cxx_asks_for_device(&front->source);
    choose_versions(&front->source);
    const char *text = text_string(&front->source), *end = text + front->source.length;
    front->files = front->routines = (Table){.arena = front->arena};
    front->dialects.shares_last_values = true;
    hide_host_variant(&front->source);
    if (!directives_scan(front->arena, text, front->source.length, &front->dialects,
                         &front->directives, front->diagnostics))
        return false;
    front->sites = arena_array(front->arena, CxxSite, front->directives.count);
    for (int k = 0; k < front->directives.count; k++)
        front->sites[k].directive = &front->directives.items[k];
    CxxWalk walk = {
        front, output, text, {front->arena, text, .length = front->source.length}, .scanned = text};
    /* The first marker names the source file, and must stay first. */
    const char *start = *text == '#' ? strchrnul(text, '\n') : text;
    text_add_bytes(output, text, (size_t)(start - text));
    write_prelude(&walk);
    if (chooses_versions) /* each of which may end in a `return` */
        text_add(output, "#pragma clang diagnostic ignored \"-Wreturn-type\"\n");
    line_add_marker(output, (Location){front->file, 1, 0}, false);
    copy_span(&walk, (CxxSpan){start, end});
    reach_line_of(&walk, end);
    write_ending(&walk);
    return front->diagnostics->error_count == 0;
}
