/* Walks the preprocessed text line by line, and replaces each directive by host code.
 *
 * A construct becomes a block that opens at the pragma and closes after its statement, so it nests
 * wherever a statement does. The body of a compute construct stays, under `if (0)`: the host
 * compiler then still warns about it, and sees that its variables are used. */
#include "frontend/c/host/rewriter.h"

#include "ir/unit.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const Directive *directive;
    int number;
    size_t output_start; /* of its statement */
} OpenConstruct;

typedef struct {
    Glue glue;
    const FrontInput *input;
    const Translation *translation;
    const char *text;
    LineReader line;
    VECTOR(OpenConstruct) open;
    int next_site;
    int next_unit;
    int unit_depth; /* 1 + the constructs that were open where the unit began; 0 outside one */
    size_t offloaded_end; /* just past the last compute construct seen */
    Text ending;          /* definitions for the end of the file */
} RewriteWalk;

/* ---- Compute constructs ---- */

static void add_use(Text *uses, const char *expression) {
    if (expression && !isdigit((unsigned char)*expression))
        text_format(uses, "(void)(%s), ", expression);
}

/* A prefix for a statement that never runs. It counts as a use of what only the clauses name. */
static void mention_clauses(Glue *glue) {
    Text uses = {.arena = glue->arena};
    vector_each(clause, &glue->directive->clauses) {
        vector_each(expression, &clause->expressions)
            add_use(&uses, *expression);
        add_use(&uses, clause_chunk(clause));
        vector_each(item, &clause->items) {
            vector_each(section, &item->sections) {
                add_use(&uses, section->first);
                add_use(&uses, section->length);
            }
        }
    }
    if (uses.length)
        glue_line(glue, "switch (%s0) default:", text_string(&uses));
}

static void write_launch(Glue *glue, const RegionSite *site, int region) {
    vector_each(assumption, &site->assumptions) {
        const char *message = arena_format(
            glue->arena, "the host compiler and the device code disagree on: %s", *assumption);
        glue_line(glue, "_Static_assert(%s, %s);", *assumption,
                  string_literal(glue->arena, message));
    }
    glue_launch(glue, &site->captures, region);
}

/* Sites are in the order of the text. */
static void write_compute(RewriteWalk *walk) {
    Glue *glue = &walk->glue;
    const Translation *translation = walk->translation;
    const RegionSite *site = translation->sites.items + walk->next_site;
    if (walk->next_site == translation->sites.count || site->directive != glue->directive) {
        diagnose(glue->diagnostics, SEVERITY_ERROR, glue->directive->at,
                 "'%s' cannot be offloaded from here", directive_name(glue->directive));
        return;
    }
    write_launch(glue, site, walk->next_site++);
    glue_line(glue, "if (0) {");
    mention_clauses(glue);
    walk->offloaded_end = glue->directive->statement_end;
}

/* ---- Other directives ---- */

/* Ends the data region however its block is left. */
static const char ends_data[] = "__attribute__((__cleanup__(heddle_data_end)))";

/* At file scope the code goes last, where the arrays' types are complete. In a function it is all
 * declarations, since more of those may follow. */
static void write_declare(RewriteWalk *walk) {
    Glue glue = walk->glue;
    int number = glue.number;
    if (glue.directive->nesting < 0)
        return;
    if (glue.directive->at_file_scope) {
        glue.output = &walk->ending;
        glue_open_constructor(&glue);
        glue_declare(&glue, true);
        return;
    }
    glue_declare_directive(&glue, "", ends_data);
    glue_line(&glue, "int heddle_begun_%d __attribute__((__unused__)) = __extension__({", number);
    glue_evaluate_directive(&glue);
    glue_line(&glue, "heddle_data_begin(&heddle_directive_%d); 0; });", number);
}

static void write_host_atomic(RewriteWalk *walk) {
    Glue *glue = &walk->glue;
    static const char *const forms[] = {"read", "write", "update", "capture"};
    const char *form = "update";
    for (int i = 0; i < COUNT_OF(forms); i++)
        if (directive_clause(glue->directive, (ClauseKind)(CLAUSE_READ + i)))
            form = forms[i];
    const Directive *written = glue->directive;
    if (written->is_openmp)
        text_add_bytes(glue->output, walk->input->text.bytes + written->start,
                       written->end - written->start);
    else if (walk->input->openmp)
        glue_line(glue, "#pragma omp atomic %s", form);
}

/* In host code it is the host compiler's, unless it is spelt `heddle` or its loop is offloaded. */
static void write_host_unroll(RewriteWalk *walk) {
    const Directives *all = &walk->translation->directives;
    const Directive *directive = walk->glue.directive, *next = directive + 1;
    const char *after = walk->text + directive->end;
    bool offloaded = next < all->items + all->count && directive_is_compute(next) &&
                     after + strspn(after, " \t\r\n") >= walk->text + next->start;
    if (!offloaded && !starts_with(line_pragma(&walk->line), "heddle"))
        text_add_bytes(walk->glue.output, walk->text + directive->start,
                       directive->end - directive->start);
}

/* True if the directive is a construct, and has left a block open. */
static bool write_directive(RewriteWalk *walk) {
    Glue *glue = &walk->glue;
    switch (glue->directive->kind) {
    case DIRECTIVE_PARALLEL:
    case DIRECTIVE_SERIAL:
    case DIRECTIVE_KERNELS:
        glue_open(glue, "");
        write_compute(walk);
        return true;
    case DIRECTIVE_DATA:
        glue_open(glue, ends_data);
        glue_line(glue, "heddle_data_begin(&heddle_directive_%d);", glue->number);
        rewrite_host_data_begin(glue);
        return true;
    case DIRECTIVE_HOST_DATA:
        glue_open(glue, "");
        rewrite_host_data_begin(glue);
        return true;
    case DIRECTIVE_ENTER_DATA:
    case DIRECTIVE_EXIT_DATA:
    case DIRECTIVE_UPDATE:
    case DIRECTIVE_WAIT:
    case DIRECTIVE_INIT:
    case DIRECTIVE_SHUTDOWN:
    case DIRECTIVE_SET:
        glue_executable(glue);
        break;
    case DIRECTIVE_DECLARE:
        write_declare(walk);
        break;
    case DIRECTIVE_ATOMIC:
        write_host_atomic(walk);
        break;
    case DIRECTIVE_UNROLL:
        write_host_unroll(walk);
        break;
    case DIRECTIVE_LOOP:
    case DIRECTIVE_CACHE:
    case DIRECTIVE_ROUTINE:
    case DIRECTIVE_HEDDLE:
        break;
    }
    return false;
}

/* ---- The walk ---- */

/* What it adds is C89, and takes no line. The inner braces keep indentation from misleading. */
static void open_unit(RewriteWalk *walk) {
    const Translation *translation = walk->translation;
    Text *output = walk->glue.output;
    int index = walk->next_unit;
    const UnitSite *site = &translation->units.items[index];
    text_add(output, "{ ");
    glue_begin_unit(&walk->glue, translation->module, index,
                    site->returns ? "char heddle_mark __attribute__((__unused__, "
                                    "__cleanup__(heddle_unit_leave))) = 0; "
                                  : "");
    vector_each(name, &site->watched)
        text_format(output, "heddle_unit_watch((const void *)&%s, sizeof(__typeof__(%s))); ", *name,
                    *name);
    text_add(output, site->declares ? "}" : "{");
    walk->unit_depth = walk->open.count + 1;
}

static void close_unit(RewriteWalk *walk) {
    const UnitSite *site = &walk->translation->units.items[walk->next_unit++];
    text_format(walk->glue.output, "%s %s }", site->declares ? "{" : "}",
                site->returns ? "" : "heddle_unit_end();");
    walk->unit_depth = 0;
}

static void close_construct(RewriteWalk *walk) {
    const OpenConstruct *construct = &walk->open.items[--walk->open.count];
    Glue closing = walk->glue;
    closing.directive = construct->directive;
    closing.number = construct->number;
    if (directive_clause(construct->directive, CLAUSE_USE_DEVICE))
        rewrite_host_data_end(&closing, construct->output_start);
    text_add(closing.output, "}}");
}

static size_t next_unit_start(const RewriteWalk *walk) {
    const Translation *translation = walk->translation;
    return walk->unit_depth || walk->next_unit == translation->units.count
               ? SIZE_MAX
               : translation->units.items[walk->next_unit].start;
}

/* Copies the text from `start` to the line's end, with the ends of constructs and units there. */
static void copy_rest_of_line(RewriteWalk *walk, size_t start) {
    Text *output = walk->glue.output;
    for (;;) {
        bool unit_ends = walk->unit_depth == walk->open.count + 1;
        size_t end = SIZE_MAX, unit_start = next_unit_start(walk);
        if (unit_ends)
            end = walk->translation->units.items[walk->next_unit].end;
        else if (walk->open.count)
            end = walk->open.items[walk->open.count - 1].directive->statement_end;
        size_t stop = unit_start < end ? unit_start : end;
        if (stop > walk->line.end)
            break;
        if (stop > start) {
            text_add_bytes(output, walk->text + start, stop - start);
            start = stop;
        }
        if (unit_start < end)
            open_unit(walk);
        else if (unit_ends)
            close_unit(walk);
        else
            close_construct(walk);
    }
    text_add_bytes(output, walk->text + start, walk->line.end - start);
    text_add(output, "\n");
}

static void resume_user_lines(RewriteWalk *walk) {
    Location next = {walk->line.at.file, walk->line.at.line + 1, 0};
    line_add_marker(walk->glue.output, next, walk->line.in_system_header);
}

static void replace_directive(RewriteWalk *walk, const Directive *directive) {
    Glue *glue = &walk->glue;
    glue->directive = directive;
    glue->number++;
    if (next_unit_start(walk) == directive->start)
        open_unit(walk);
    if (directive->start >= walk->offloaded_end) {
        if (write_directive(walk))
            vector_push(glue->arena, &walk->open,
                        (OpenConstruct){directive, glue->number, glue->output->length});
    } else if (directive->kind == DIRECTIVE_LOOP) {
        mention_clauses(glue);
    }
    copy_rest_of_line(walk, directive->end);
    resume_user_lines(walk);
}

/* Pragmas such as `omp` and `ivdep` need their loop next, and mean nothing in dead code. */
static bool is_dead_pragma(const RewriteWalk *walk) {
    const char *pragma = walk->line.start < walk->offloaded_end ? line_pragma(&walk->line) : NULL;
    return pragma && !strstr(pragma, "diagnostic") && !strstr(pragma, "pack");
}

static void write_prelude(RewriteWalk *walk) {
    static const Directive nowhere = {.at = {"<heddle>", 1, 0}};
    Glue *glue = &walk->glue;
    const Text *header = &walk->input->abi;
    glue->directive = &nowhere;
    line_add_marker(glue->output, nowhere.at, true);
    LineReader abi = {.arena = glue->arena, .text = header->bytes, .length = header->length};
    while (line_next(&abi))
        if (!abi.control)
            text_format(glue->output, "%.*s\n", (int)(abi.end - abi.start), abi.text + abi.start);
    glue_line(glue,
              "extern HeddleModule heddle_module_%s __attribute__((__visibility__(\"hidden\")));",
              glue->tag);
    glue_prelude(glue, walk->input->prefer_host);
    glue_announce_openmp(glue, &walk->translation->dialects);
    resume_user_lines(walk);
}

static void write_globals(RewriteWalk *walk) {
    Glue *glue = &walk->glue;
    const Translation *translation = walk->translation;
    const IrModule *module = translation->module;
    if (!module->globals.count)
        return;
    glue_line(glue,
              "__attribute__((__weak__, __visibility__(\"hidden\"))) "
              "const HeddleGlobal heddle_globals_%s[] = {",
              glue->tag);
    vector_each(global, &module->globals)
        glue_line(glue,
                  translation->global_bytes.items[(*global)->index] ? "{(void *)&%s, sizeof %s},"
                                                                    : "{(void *)&%s, 0},",
                  (*global)->name, (*global)->name);
    glue_line(glue, "};");
}

/* The first markers name the source file and the working directory, and must stay first. */
static void copy_leading_markers(RewriteWalk *walk) {
    for (LineReader ahead = walk->line; line_next(&ahead) && ahead.is_marker; walk->line = ahead) {
        bool names_directory = memmem(walk->text + ahead.start, ahead.end - ahead.start, "//\"", 3);
        if (ahead.start && !names_directory)
            break;
        text_add_bytes(walk->glue.output, walk->text + ahead.start, ahead.end - ahead.start);
        text_add(walk->glue.output, "\n");
    }
}

bool rewrite_host_text(Text *output, const FrontInput *input, const Translation *translation,
                       const char *tag, Diagnostics *diagnostics) {
    Arena *arena = output->arena;
    int errors_before = diagnostics->error_count;
    char *text = arena_substring(arena, input->text.bytes, input->text.length);
    vector_each(keyword, &translation->register_keywords)
        memset(text + *keyword, ' ', strlen("register"));
    vector_each(keyword, &translation->inline_keywords)
        /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): it overwrites a word of a text */
        memcpy(text + *keyword, "static", strlen("inline"));
    RewriteWalk walk = {
        .glue = {arena, tag, diagnostics, .output = output},
        .input = input,
        .translation = translation,
        .text = text,
        .line = {.arena = arena, .text = text, .length = input->text.length},
        .ending = {.arena = arena},
    };
    copy_leading_markers(&walk);
    write_prelude(&walk);
    const Directives *directives = &translation->directives;
    for (int next = 0; line_next(&walk.line);) {
        if (next < directives->count && directives->items[next].start == walk.line.start)
            replace_directive(&walk, &directives->items[next++]);
        else
            copy_rest_of_line(&walk, is_dead_pragma(&walk) ? walk.line.end : walk.line.start);
    }
    text_add(output, text_string(&walk.ending));
    write_globals(&walk);
    text_format(output, "\n%s", translation->offer ? translation->offer : "");
    return diagnostics->error_count == errors_before;
}
