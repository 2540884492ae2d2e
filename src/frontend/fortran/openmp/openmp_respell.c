/* Writes the source again, with `!$acc` lines for the OpenMP directives that are heddle's. */
#include "frontend/fortran/openmp/openmp_source.h"

#include "base/words.h"
#include "frontend/directives/directive_lines.h"

#include <string.h>
#include <strings.h>

typedef struct {
    Text output;
    Diagnostics *diagnostics;
    const Dialects *dialects;
    const SourceLine *line;
    Location next;     /* where flang takes the next line to be */
    size_t target_end; /* in the outline: of the latest compute construct */
    Words closers;     /* for each open block: what ends it, "" for nothing, NULL for its own */
} Respelling;

static void write_line(Respelling *respelling, const char *text) {
    Location at = respelling->line->at;
    if (at.file != respelling->next.file || at.line != respelling->next.line)
        text_format(&respelling->output, "#line \"%s\" %d\n", at.file, at.line);
    text_format(&respelling->output, "%s\n", text);
    respelling->next = (Location){at.file, at.line + 1, 1};
}

/* ---- Clauses ---- */

/* NULL for one that flang need not see. `async` only has it evaluate the number of a device. */
static const char *clause_word(const Directive *directive, const Clause *clause) {
    static const char *const words[CLAUSE_HINT + 1] = {
        [CLAUSE_COPY] = "copy",
        [CLAUSE_COPYIN] = "copyin",
        [CLAUSE_COPYOUT] = "copyout",
        [CLAUSE_CREATE] = "create",
        [CLAUSE_PRESENT] = "present",
        [CLAUSE_DELETE] = "delete",
        [CLAUSE_DEVICEPTR] = "deviceptr",
        [CLAUSE_UPDATE_SELF] = "self",
        [CLAUSE_UPDATE_DEVICE] = "device",
        [CLAUSE_PRIVATE] = "private",
        [CLAUSE_FIRSTPRIVATE] = "firstprivate",
        [CLAUSE_REDUCTION] = "reduction",
        [CLAUSE_DEFAULT] = "default(present)",
        [CLAUSE_IF] = "if",
        [CLAUSE_DEVICE] = "async",
        [CLAUSE_NUM_GANGS] = "num_gangs",
        [CLAUSE_GANG] = "gang",
        [CLAUSE_VECTOR] = "vector",
        [CLAUSE_INDEPENDENT] = "independent",
        [CLAUSE_AUTO] = "auto",
        [CLAUSE_COLLAPSE] = "collapse",
        [CLAUSE_READ] = "read",
        [CLAUSE_WRITE] = "write",
        [CLAUSE_UPDATE] = "update",
        [CLAUSE_CAPTURE] = "capture",
    };
    if (clause->kind == CLAUSE_FIRSTPRIVATE && directive->kind == DIRECTIVE_LOOP)
        return "private";
    if (clause->kind == CLAUSE_PRESENT && directive->kind == DIRECTIVE_ENTER_DATA)
        return "create";
    if (clause->kind == CLAUSE_LASTPRIVATE && directive->has_loop)
        return "copy";
    return words[clause->kind];
}

static void add_clause_text(Text *text, const char *word, const Clause *clause) {
    const char *separator = "(";
    text_format(text, " %s", word);
    if (clause->kind == CLAUSE_REDUCTION) {
        text_format(text, "(%s", clause->word);
        separator = ":";
    }
    vector_each(item, &clause->items) {
        text_format(text, "%s%s", separator, item->base);
        separator = ", ";
    }
    text_add(text, clause->items.count ? ")" : "");
    vector_each(expression, &clause->expressions)
        text_format(text, "(%s)", *expression);
    if (clause->chunk)
        text_format(text, "(static: %s)", clause->chunk);
}

/* ---- Directives ---- */

static void write_use_device(Respelling *respelling, const Directive *directive) {
    Text text = {.arena = respelling->output.arena};
    text_add(&text, "!$acc host_data");
    vector_each(clause, &directive->clauses)
        if (clause->kind == CLAUSE_USE_DEVICE || clause->kind == CLAUSE_IF)
            add_clause_text(&text, clause->kind == CLAUSE_IF ? "if" : "use_device", clause);
        else if (clause->kind == CLAUSE_DEVICE)
            diagnose(respelling->diagnostics, SEVERITY_ERROR, directive->at,
                     "'device' is not supported beside 'use_device_ptr' or 'use_device_addr'");
    write_line(respelling, text_string(&text));
}

/* Gives what ends its block. Only `parallel` takes all the clauses of a `target`. */
static const char *write_directive(Respelling *respelling, const Directive *directive) {
    static const char *const words[DIRECTIVE_UNROLL + 1] = {
        [DIRECTIVE_PARALLEL] = "parallel",   [DIRECTIVE_KERNELS] = "parallel",
        [DIRECTIVE_LOOP] = "loop",           [DIRECTIVE_ATOMIC] = "atomic",
        [DIRECTIVE_DATA] = "data",           [DIRECTIVE_ENTER_DATA] = "enter data",
        [DIRECTIVE_EXIT_DATA] = "exit data", [DIRECTIVE_UPDATE] = "update",
        [DIRECTIVE_WAIT] = "wait",
    };
    if (!words[directive->kind])
        return "";
    Text text = {.arena = respelling->output.arena};
    text_format(&text, "!$acc %s%s", words[directive->kind], directive->has_loop ? " loop" : "");
    bool maps = false, uses_device = directive_clause(directive, CLAUSE_USE_DEVICE);
    vector_each(clause, &directive->clauses) {
        bool is_emptied = clause->kind == CLAUSE_FIRSTPRIVATE && !clause->items.count;
        const char *word = is_emptied ? NULL : clause_word(directive, clause);
        maps |= word && clause->items.count;
        if (word)
            add_clause_text(&text, word, clause);
    }
    if (maps || !uses_device)
        write_line(respelling, text_string(&text));
    if (uses_device) {
        write_use_device(respelling, directive);
        return maps ? "host_data,data" : "host_data";
    }
    return directive->has_loop || directive->kind == DIRECTIVE_LOOP ? "" : words[directive->kind];
}

static void write_end(Respelling *respelling) {
    const SourceLine *line = respelling->line;
    const char *name = line->openmp + strlen("end ");
    bool is_inside = line->offset < respelling->target_end;
    const char *closer = is_inside || starts_with(name, "target") ? "" : NULL;
    if (opens_block(name) && respelling->closers.count)
        closer = respelling->closers.items[--respelling->closers.count];
    else if (is_inside && starts_with(name, "atomic"))
        closer = "atomic";
    if (!closer)
        write_line(respelling, line->text);
    char *rest = closer && *closer ? arena_string(respelling->output.arena, closer) : NULL;
    for (const char *word; (word = strsep(&rest, ","));)
        write_line(respelling, arena_format(respelling->output.arena, "!$acc end %s", word));
}

static void write_source_line(Respelling *respelling, const Directive *directive) {
    const SourceLine *line = respelling->line;
    const char *closer = NULL;
    if (line->openmp && starts_with(line->openmp, "end ")) {
        write_end(respelling);
        return;
    }
    if (directive && directive_is_compute(directive))
        respelling->target_end = directive->statement_end;
    if (directive && (directive->kind != DIRECTIVE_ATOMIC || line->offset < respelling->target_end))
        closer = write_directive(respelling, directive);
    else if (!respelling->dialects->ignores_openacc || strncasecmp(line->text, "!$acc", 5) != 0)
        write_line(respelling, line->text);
    if (line->openmp && opens_block(line->openmp))
        vector_push(respelling->output.arena, &respelling->closers, closer);
}

bool openmp_respell(Text *text, Dialects *dialects, Directives *directives,
                    Diagnostics *diagnostics) {
    Arena *arena = text->arena;
    SourceLines lines = source_lines(arena, text_string(text));
    Text outline = source_outline(arena, &lines);
    int errors = diagnostics->error_count, next = 0;
    dialects->is_fortran = dialects->shares_last_values = true;
    if (!directives_scan(arena, text_string(&outline), outline.length, dialects, directives,
                         diagnostics))
        return false;
    Respelling respelling = {{.arena = arena}, diagnostics, .dialects = dialects};
    vector_each(line, &lines) {
        respelling.line = line;
        bool has_directive = line->openmp && next < directives->count &&
                             directives->items[next].start == line->offset &&
                             !word_matches(line->openmp, "end* declare*");
        write_source_line(&respelling, has_directive ? &directives->items[next++] : NULL);
    }
    *text = respelling.output;
    return diagnostics->error_count == errors;
}
