/* The walk over host code: reads the functions that hold directives, completes the directives, and
 * hands each compute construct to region.c with the data clauses around it. */
#include "frontend/c/host/host_reads.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Front *front;
    Symbols hosts;
    Stmts declares; /* at file scope */
    Words names;    /* of variables, for `heddle explain` */
    int next_marker;
    Surroundings surroundings;
} HostWalk;

/* ---- File scope ---- */

static void read_file_marker(HostWalk *walk, Marker *marker, CXCursor cursor) {
    Front *front = walk->front;
    read_marker(front->reader, marker, cursor);
    marker->directive->at_file_scope = true;
    if (marker->directive->kind != DIRECTIVE_DECLARE)
        return;
    settle_declare_target(front, marker);
    Stmt *statement = arena_new(front->arena, Stmt);
    *statement = (Stmt){.kind = STMT_DIRECTIVE, .start = marker->start, .marker = marker};
    vector_push(front->arena, &walk->declares, statement);
}

static bool holds_marker(HostWalk *walk, CXCursor function) {
    const Source *source = walk->front->source;
    unsigned start = start_of(function);
    while (walk->next_marker < source->markers.count &&
           source->markers.items[walk->next_marker].start < start)
        walk->next_marker++;
    return walk->next_marker < source->markers.count &&
           source->markers.items[walk->next_marker].start < end_of(function);
}

static void read_file_scope(HostWalk *walk) {
    Front *front = walk->front;
    Reader *reader = front->reader;
    reader->file_scope = children_of(reader, clang_getTranslationUnitCursor(front->source->unit));
    vector_each(cursor, &reader->file_scope) {
        if (cursor->kind == CXCursor_StaticAssert) {
            Marker *marker = source_marker_at(front->source, start_of(*cursor));
            if (marker)
                read_file_marker(walk, marker, *cursor);
            continue;
        }
        close_routine(reader, *cursor);
        add_to_declare_target(front, *cursor);
        if (cursor->kind == CXCursor_VarDecl && front->input->for_explain &&
            !clang_Location_isInSystemHeader(clang_getCursorLocation(*cursor)))
            words_add_once(front->arena, &walk->names, read_symbol(reader, *cursor)->name);
        if (cursor->kind != CXCursor_FunctionDecl)
            continue;
        if (!clang_isCursorDefinition(*cursor)) {
            note_redeclaration(reader, *cursor);
            continue;
        }
        Symbol *symbol = read_symbol(reader, *cursor);
        vector_push(front->arena, &front->definitions, symbol);
        if (holds_marker(walk, *cursor)) {
            read_definition(reader, symbol);
            vector_push(front->arena, &walk->hosts, symbol);
        }
    }
    close_routine(reader, clang_getNullCursor());
    vector_each(open, &front->open_declares)
        source_error(front->source, (*open)->start, "this 'declare target' has no end");
    find_lone_inlines(front);
}

/* Clang leaves out a statement that it cannot recover from, and the markers in it. */
static void refuse_unread(const HostWalk *walk, const Marker *marker) {
    Source *source = walk->front->source;
    vector_each(host, &walk->hosts) {
        const Function *function = (*host)->function;
        if (function->start < marker->start && marker->start < function->end &&
            !source_check(source, function->start, function->end))
            return;
    }
    source_error(source, marker->start, "'%s' stands where no statement can",
                 directive_name(marker->directive));
}

static void check_all_read(const HostWalk *walk) {
    vector_each(marker, &walk->front->source->markers) {
        DirectiveKind kind = marker->directive->kind;
        if (!marker->was_read && kind != DIRECTIVE_HEDDLE && kind != DIRECTIVE_CACHE &&
            kind != DIRECTIVE_UNROLL && !(kind == DIRECTIVE_ATOMIC && marker->directive->is_openmp))
            refuse_unread(walk, marker);
    }
}

static bool is_fission(const Directive *directive) {
    return directive->kind == DIRECTIVE_HEDDLE && directive->argument &&
           strcmp(directive->argument, "fission") == 0;
}

static void attach_requests(Front *front) {
    Source *source = front->source;
    vector_each(marker, &source->markers) {
        const Directive *directive = marker->directive;
        if (directive->kind != DIRECTIVE_HEDDLE || is_fission(directive))
            continue;
        Marker *next = marker + 1;
        bool is_adjacent = next < source->markers.items + source->markers.count &&
                           source_skip_space(source, marker->end) >= next->start;
        if (!is_adjacent ||
            (next->directive->kind != DIRECTIVE_HEDDLE && !directive_is_compute(next->directive)))
            diagnose(source->diagnostics, SEVERITY_ERROR, directive->at,
                     "'#pragma heddle' must stand before a compute directive");
        else
            next->request = marker->request ? arena_format(front->arena, "%s %s", marker->request,
                                                           directive->argument)
                                            : directive->argument;
    }
}

/* ---- Functions ---- */

static void check_jumps(Front *front, const Stmt *construct) {
    const char *name = directive_name(construct->marker->directive);
    const Stmt *exit = find_exit(construct->body, false), *entry = find_entry(construct->body);
    if (exit)
        source_error(front->source, exit->start, "'%s' cannot leave a '%s' construct",
                     exit->kind == STMT_RETURN  ? "return"
                     : exit->kind == STMT_GOTO  ? "goto"
                     : exit->kind == STMT_BREAK ? "break"
                                                : "continue",
                     name);
    if (entry)
        source_error(front->source, entry->start, "a jump cannot enter a '%s' construct", name);
}

/* A `fission` inside becomes a clause of the construct's request. */
static void mark_offloaded(Source *source, const Stmt *construct) {
    Marker *own = source_marker_at(source, construct->marker->start);
    const Marker *end = source->markers.items + source->markers.count;
    for (const Marker *inner = own + 1; inner < end && inner->start < construct->end; inner++) {
        inner->directive->offloaded = true;
        if (is_fission(inner->directive))
            own->request = arena_format(source->arena, "%s%sfission(+%d)",
                                        own->request ? own->request : "", own->request ? " " : "",
                                        inner->directive->at.line - own->directive->at.line);
    }
}

/* The length that an array parameter was declared with, as text that holds throughout its function;
 * or NULL. */
static const char *declared_length(const HostWalk *walk, const Symbol *symbol) {
    Arena *arena = walk->front->arena;
    const Uses *function = walk->surroundings.uses;
    if (!symbol || !symbol->array || may_change(function, symbol))
        return NULL;
    if (symbol->array->count >= 0)
        return arena_format(arena, "%lld", (long long)symbol->array->count);
    const Extent *extent = symbol->array->extent;
    return extent && extent->length && is_stable(arena, extent->length, function) ? extent->written
                                                                                  : NULL;
}

/* `copy(a)` of a parameter `double a[n][m]` means all of that array, as `a[:]` does. */
static void complete_sections(const HostWalk *walk, const Item *item, const Marker *marker) {
    Front *front = walk->front;
    ClauseKind kind = item->clause->kind;
    ClauseItem *written = item->written;
    bool moves_data = kind == CLAUSE_COPY || kind == CLAUSE_COPYIN || kind == CLAUSE_COPYOUT ||
                      kind == CLAUSE_CREATE || kind == CLAUSE_DELETE ||
                      kind == CLAUSE_UPDATE_SELF || kind == CLAUSE_UPDATE_DEVICE;
    const char *length =
        is_data_clause(kind) ? declared_length(walk, as_variable(item->base)) : NULL;
    if (length && moves_data && !marker->directive->is_openmp && !written->sections.count)
        vector_push(front->arena, &written->sections, (Section){.through_pointer = true});
    if (kind == CLAUSE_REDUCTION)
        return;
    const Type *type = item->base->type;
    vector_each(section, &written->sections) {
        if (length && !section->length && section == written->sections.items)
            section->length =
                section->first ? arena_format(front->arena, "(%s) - (%s)", length, section->first)
                               : length;
        if (!section->length && (section->through_pointer || (type->count < 0 && !type->extent)))
            source_error(front->source, marker->start,
                         "the section of '%s' needs a length: its type gives none", written->base);
        type = type->element;
    }
}

/* Whether a clause of the reduction's own directive, or `deviceptr` around it, says where it lies.
 */
static bool is_placed(const HostWalk *walk, const Marker *marker, const Item *reduced) {
    vector_each(around, &walk->surroundings.data)
        vector_each(other, &(*around)->marker->items)
            if (other->root == reduced->root && other->clause->kind == CLAUSE_DEVICEPTR)
                return true;
    vector_each(other, &marker->items) {
        ClauseKind kind = other->clause->kind;
        /* These two may name another section, and one more copy changes nothing of theirs. */
        bool is_beside = other->has_sections && (kind == CLAUSE_COPY || kind == CLAUSE_COPYIN);
        if (other->root == reduced->root && is_data_clause(kind) && !is_beside)
            return true;
    }
    return false;
}

/* A reduction implies `copy`, which the runtime infers only for objects. */
static void copy_reduced_sections(const HostWalk *walk, const Marker *marker) {
    Front *front = walk->front;
    Clause copy = {.kind = CLAUSE_COPY};
    vector_each(item, &marker->items)
        if (item->clause->kind == CLAUSE_REDUCTION && item->written->is_pointer &&
            (item->length || item->written->sections.count == 1) && !is_placed(walk, marker, item))
            vector_push(front->arena, &copy.items, *item->written);
    if (copy.items.count)
        vector_push(front->arena, &marker->directive->clauses, copy);
}

static void complete_items(const HostWalk *walk, const Stmt *statement) {
    const Marker *marker = statement->marker;
    vector_each(item, &marker->items) {
        complete_sections(walk, item, marker);
        settle_bare_item(walk->front, item, statement);
        if (is_data_clause(item->clause->kind) || item->clause->kind == CLAUSE_REDUCTION)
            release_register(walk->front, item->root);
    }
}

static bool walk_statement(void *context, const Stmt *statement);

/* What the statement adds to the data clauses in force ends with it. */
static void walk_inside(HostWalk *walk, const Stmt *statement) {
    Visitor visitor = {.statement = walk_statement, .context = walk};
    Stmts *data = &walk->surroundings.data;
    int count = data->count;
    if (statement->kind == STMT_DIRECTIVE)
        vector_push(walk->front->arena, data, statement);
    visit_statement(&visitor, statement->body);
    vector_each(child, &statement->children)
        visit_statement(&visitor, *child);
    data->count = count;
}

static bool walk_statement(void *context, const Stmt *statement) {
    HostWalk *walk = context;
    Front *front = walk->front;
    if (statement->kind == STMT_BLOCK) {
        walk_inside(walk, statement);
        return false;
    }
    if (statement->kind != STMT_DIRECTIVE)
        return true;
    Directive *directive = statement->marker->directive;
    if (statement->body)
        directive->statement_end = source_original_offset(front->source, statement->end - 1) + 1;
    complete_items(walk, statement);
    if (directive->kind == DIRECTIVE_DECLARE && directive->is_openmp)
        source_error(front->source, statement->start, "'%s' must stand at file scope",
                     directive->name);
    if (directive->kind == DIRECTIVE_DECLARE)
        vector_push(front->arena, &walk->surroundings.data, statement);
    if (directive->kind != DIRECTIVE_DATA && !directive_is_compute(directive))
        return true;
    check_jumps(front, statement);
    if (directive->kind == DIRECTIVE_DATA) {
        walk_inside(walk, statement);
    } else {
        mark_offloaded(front->source, statement);
        copy_reduced_sections(walk, statement->marker);
        walk->surroundings.ordinal++;
        translate_region(front, statement, &walk->surroundings);
    }
    return false;
}

static void walk_function(HostWalk *walk, const Symbol *symbol) {
    Front *front = walk->front;
    const Function *function = symbol->function;
    Uses uses = function_uses(front, function);
    walk->surroundings = (Surroundings){.function = symbol, .uses = &uses};
    vector_each(declare, &walk->declares)
        if ((*declare)->start < function->start)
            vector_push(front->arena, &walk->surroundings.data, *declare);
    visit_statement(&(Visitor){.statement = walk_statement, .context = walk}, function->body);
    if (!front->input->for_explain || !walk->surroundings.ordinal)
        return;
    vector_each(parameter, &function->parameters)
        words_add_once(front->arena, &walk->names, (*parameter)->name);
    vector_each(variable, &uses.symbols)
        words_add_once(front->arena, &walk->names, (*variable)->name);
}

static void translate_unit(Front *front) {
    const Diagnostics *diagnostics = front->source->diagnostics;
    int errors = diagnostics->error_count;
    HostWalk walk = {.front = front};
    attach_requests(front);
    read_file_scope(&walk);
    check_all_read(&walk);
    if (diagnostics->error_count > errors)
        return;
    vector_each(declare, &walk.declares)
        complete_items(&walk, *declare);
    vector_each(host, &walk.hosts)
        walk_function(&walk, *host);
    vector_each(name, &walk.names)
        vector_push(front->arena, &front->translation->module->variable_names, *name);
    vector_each(marker, &front->source->markers)
        if (is_fission(marker->directive) && !marker->directive->offloaded)
            diagnose(front->source->diagnostics, SEVERITY_ERROR, marker->directive->at,
                     "'fission' must stand inside a compute construct");
    export_routines(front);
    lower_required_functions(front);
    if (diagnostics->error_count > errors)
        return;
    find_units(front, &front->definitions);
    if (!front->input->for_explain || front->input->keeps_callees)
        offer_functions(front);
}

static void *run_job(void *context) {
    Front *front = context;
    if (source_parse(front->source, front->input, &front->translation->directives))
        translate_unit(front);
    source_close(front->source);
    return NULL;
}

/* Clang and the walks here recurse once for each term of a sum, so they get a large stack, of which
 * only what is touched costs anything. The variable keeps libclang from moving to a small one. */
static void run_with_deep_stack(Front *front) {
    pthread_attr_t attributes;
    pthread_t thread;
    setenv("LIBCLANG_NOTHREADS", "1", 1);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)512 << 20);
    if (pthread_create(&thread, &attributes, run_job, front) == 0)
        pthread_join(thread, NULL);
    else
        run_job(front);
    pthread_attr_destroy(&attributes);
}

static bool has_gnu_inline(const FrontInput *input) {
    vector_each(flag, &input->dialect)
        if (word_matches(*flag, "-fgnu89-inline -ansi -std=c89 -std=c90 -std=gnu89 -std=gnu90"))
            return true;
    return false;
}

bool front_translate(const FrontInput *input, Translation *translation, Diagnostics *diagnostics) {
    Arena *arena = input->text.arena;
    const char *text = text_string(&input->text);
    *translation = (Translation){.module = arena_new(arena, IrModule)};
    translation->module->file = input->file;
    translation->dialects = input->dialects;
    if (!directives_scan(arena, text, input->text.length, &translation->dialects,
                         &translation->directives, diagnostics))
        return false;
    if (!translation->directives.count && input->for_explain)
        return true;
    int errors = diagnostics->error_count;
    Source source = {.arena = arena, .diagnostics = diagnostics};
    Table empty = {.arena = arena};
    Reader reader = {.arena = arena,
                     .source = &source,
                     .types = empty,
                     .extents = empty,
                     .symbols = empty,
                     .labels = empty,
                     .cursors = empty,
                     .has_gnu_inline = has_gnu_inline(input),
                     .has_weak_pragma = strstr(text, "\n#pragma weak ") != NULL};
    Front front = {.arena = arena,
                   .source = &source,
                   .reader = &reader,
                   .input = input,
                   .translation = translation,
                   .functions = empty,
                   .globals = empty,
                   .tables = empty};
    run_with_deep_stack(&front);
    return diagnostics->error_count == errors;
}
