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
    Rewriter rewriter;
    const char *text;
    LineReader line;
    VECTOR(OpenConstruct) open;
    int next_site;
    int next_unit;
    int unit_depth; /* 1 + the constructs that were open where the unit began; 0 outside one */
    size_t offloaded_end; /* just past the last compute construct seen */
    Text ending;          /* definitions for the end of the file */
} RewriteWalk;

void rewriter_line(Rewriter *rewriter, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    line_add_marker(rewriter->output, rewriter->directive->at, true);
    text_add(rewriter->output, arena_vformat(rewriter->arena, format, arguments));
    va_end(arguments);
}

/* ---- Compute constructs ---- */

static void add_use(Text *uses, const char *expression) {
    if (expression && !isdigit((unsigned char)*expression))
        text_format(uses, "(void)(%s), ", expression);
}

/* A prefix for a statement that never runs. It counts as a use of what only the clauses name. */
static void mention_clauses(Rewriter *rewriter) {
    Text uses = {.arena = rewriter->arena};
    vector_each(clause, &rewriter->directive->clauses) {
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
        rewriter_line(rewriter, "switch (%s0) default:", text_string(&uses));
}

static void write_argument(Rewriter *rewriter, const Capture *capture) {
    const char *member = ".integer = (long)";
    if (capture->type == IR_POINTER)
        member = ".pointer = (void *)";
    else if (capture->type == IR_F32 || capture->type == IR_F64)
        member = ".real = (double)";
    const char *value = capture->value;
    if (capture->counts_gangs)
        value = arena_format(rewriter->arena, "heddle_directive_%d.enabled ? (%s) : 1",
                             rewriter->number, value);
    rewriter_line(rewriter, "{%s, %d, %d, {%s(%s)}, (const void *)(%s), (unsigned long)(%s)},",
                  string_literal(rewriter->arena, capture->name), capture->kind, capture->flags,
                  member, value, capture->section ? capture->section : "0",
                  capture->bytes ? capture->bytes : "0");
}

static void write_launch(Rewriter *rewriter, const RegionSite *site, int region) {
    int number = rewriter->number;
    vector_each(assumption, &site->assumptions) {
        const char *message = arena_format(
            rewriter->arena, "the host compiler and the device code disagree on: %s", *assumption);
        rewriter_line(rewriter, "_Static_assert(%s, %s);", *assumption,
                      string_literal(rewriter->arena, message));
    }
    rewriter_line(rewriter, "static HeddleRegion heddle_region_%d = {&heddle_module_%s, 0};",
                  number, rewriter->tag);
    vector_each(capture, &site->captures)
        if (capture->allocation)
            rewriter_line(rewriter, "void *%s = %s;", capture->value, capture->allocation);
    rewriter_line(rewriter, "const HeddleArgument heddle_arguments_%d[] = {%s", number,
                  site->captures.count ? "" : "{0}");
    vector_each(capture, &site->captures)
        write_argument(rewriter, capture);
    rewriter_line(rewriter,
                  "}; heddle_launch(&heddle_region_%d, "
                  "&(HeddleRegionCall){heddle_directive_%d, %d, heddle_arguments_%d, %d});",
                  number, number, region, number, site->captures.count);
    vector_each(capture, &site->captures)
        if (capture->allocation)
            rewriter_line(rewriter, "__builtin_free(%s);", capture->value);
}

/* Sites are in the order of the text. */
static void write_compute(RewriteWalk *walk) {
    Rewriter *rewriter = &walk->rewriter;
    const Translation *translation = rewriter->translation;
    const RegionSite *site = translation->sites.items + walk->next_site;
    if (walk->next_site == translation->sites.count || site->directive != rewriter->directive) {
        diagnose(rewriter->diagnostics, SEVERITY_ERROR, rewriter->directive->at,
                 "'%s' cannot be offloaded from here", directive_name(rewriter->directive));
        return;
    }
    write_launch(rewriter, site, walk->next_site++);
    rewriter_line(rewriter, "if (0) {");
    mention_clauses(rewriter);
    walk->offloaded_end = rewriter->directive->statement_end;
}

/* ---- Other directives ---- */

/* Ends the data region however its block is left. */
static const char ends_data[] = "__attribute__((__cleanup__(heddle_data_end)))";

static void open_block(Rewriter *rewriter, const char *attribute) {
    rewriter_line(rewriter, "{");
    rewrite_declare_directive(rewriter, "", attribute);
    rewrite_evaluate_directive(rewriter);
}

static void write_call(Rewriter *rewriter) {
    static const char *const functions[] = {[DIRECTIVE_ENTER_DATA] = "enter_data",
                                            [DIRECTIVE_EXIT_DATA] = "exit_data",
                                            [DIRECTIVE_UPDATE] = "update",
                                            [DIRECTIVE_WAIT] = "wait"};
    open_block(rewriter, "");
    rewriter_line(rewriter, "heddle_%s(&heddle_directive_%d); }",
                  functions[rewriter->directive->kind], rewriter->number);
}

/* At file scope the code goes last, where the arrays' types are complete. In a function it is all
 * declarations, since more of those may follow. */
static void write_declare(RewriteWalk *walk) {
    Rewriter rewriter = walk->rewriter;
    int number = rewriter.number;
    if (rewriter.directive->at_file_scope) {
        rewriter.output = &walk->ending;
        rewriter_line(&rewriter,
                      "static __attribute__((__constructor__)) void heddle_declare_%d(void) {",
                      number);
        rewrite_declare_directive(&rewriter, "static ", "");
        rewrite_evaluate_directive(&rewriter);
        rewriter_line(&rewriter, "heddle_declare(&heddle_directive_%d); }", number);
        return;
    }
    rewrite_declare_directive(&rewriter, "", ends_data);
    rewriter_line(&rewriter, "int heddle_begun_%d __attribute__((__unused__)) = __extension__({",
                  number);
    rewrite_evaluate_directive(&rewriter);
    rewriter_line(&rewriter, "heddle_data_begin(&heddle_directive_%d); 0; });", number);
}

static void write_host_atomic(Rewriter *rewriter) {
    static const char *const forms[] = {"read", "write", "update", "capture"};
    const char *form = "update";
    for (int i = 0; i < COUNT_OF(forms); i++)
        if (directive_clause(rewriter->directive, (ClauseKind)(CLAUSE_READ + i)))
            form = forms[i];
    const Directive *written = rewriter->directive;
    if (written->is_openmp)
        text_add_bytes(rewriter->output, rewriter->input->text.bytes + written->start,
                       written->end - written->start);
    else if (rewriter->input->openmp)
        rewriter_line(rewriter, "#pragma omp atomic %s", form);
}

/* In host code it is the host compiler's, unless it is spelt `heddle` or its loop is offloaded. */
static void write_host_unroll(RewriteWalk *walk) {
    const Directives *all = &walk->rewriter.translation->directives;
    const Directive *directive = walk->rewriter.directive, *next = directive + 1;
    const char *after = walk->text + directive->end;
    bool offloaded = next < all->items + all->count && directive_is_compute(next) &&
                     after + strspn(after, " \t\r\n") >= walk->text + next->start;
    if (!offloaded && !starts_with(line_pragma(&walk->line), "heddle"))
        text_add_bytes(walk->rewriter.output, walk->text + directive->start,
                       directive->end - directive->start);
}

/* True if the directive is a construct, and has left a block open. */
static bool write_directive(RewriteWalk *walk) {
    Rewriter *rewriter = &walk->rewriter;
    switch (rewriter->directive->kind) {
    case DIRECTIVE_PARALLEL:
    case DIRECTIVE_SERIAL:
    case DIRECTIVE_KERNELS:
        open_block(rewriter, "");
        write_compute(walk);
        return true;
    case DIRECTIVE_DATA:
        open_block(rewriter, ends_data);
        rewriter_line(rewriter, "heddle_data_begin(&heddle_directive_%d);", rewriter->number);
        return true;
    case DIRECTIVE_HOST_DATA:
        open_block(rewriter, "");
        rewrite_host_data_begin(rewriter);
        return true;
    case DIRECTIVE_ENTER_DATA:
    case DIRECTIVE_EXIT_DATA:
    case DIRECTIVE_UPDATE:
    case DIRECTIVE_WAIT:
        write_call(rewriter);
        break;
    case DIRECTIVE_INIT:
    case DIRECTIVE_SHUTDOWN:
    case DIRECTIVE_SET:
        rewrite_device_control(rewriter);
        break;
    case DIRECTIVE_DECLARE:
        write_declare(walk);
        break;
    case DIRECTIVE_ATOMIC:
        write_host_atomic(rewriter);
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
    const Translation *translation = walk->rewriter.translation;
    Text *output = walk->rewriter.output;
    int index = walk->next_unit;
    const UnitSite *site = &translation->units.items[index];
    const IrUnit *unit = &translation->module->units.items[index];
    text_format(output, "{ static HeddleUnit heddle_run_%d = {&heddle_module_%s, %d, 0, \"", index,
                walk->rewriter.tag, ir_unit_count(unit));
    text_add(output, ir_unit_waits(output->arena, translation->module, unit));
    text_add(output, "\"}; ");
    if (site->returns)
        text_add(output, "char heddle_mark "
                         "__attribute__((__unused__, __cleanup__(heddle_unit_leave))) = 0; ");
    text_format(output, "heddle_unit_begin(&heddle_run_%d, %d); ", index, index);
    vector_each(name, &site->watched)
        text_format(output, "heddle_unit_watch((const void *)&%s, sizeof(__typeof__(%s))); ", *name,
                    *name);
    text_add(output, site->declares ? "}" : "{");
    walk->unit_depth = walk->open.count + 1;
}

static void close_unit(RewriteWalk *walk) {
    const UnitSite *site = &walk->rewriter.translation->units.items[walk->next_unit++];
    text_format(walk->rewriter.output, "%s %s }", site->declares ? "{" : "}",
                site->returns ? "" : "heddle_unit_end();");
    walk->unit_depth = 0;
}

static void close_construct(RewriteWalk *walk) {
    const OpenConstruct *construct = &walk->open.items[--walk->open.count];
    Rewriter closing = walk->rewriter;
    closing.directive = construct->directive;
    closing.number = construct->number;
    if (construct->directive->kind == DIRECTIVE_HOST_DATA)
        rewrite_host_data_end(&closing, construct->output_start);
    text_add(closing.output, construct->directive->kind == DIRECTIVE_DATA ? "}" : "}}");
}

static size_t next_unit_start(const RewriteWalk *walk) {
    const Translation *translation = walk->rewriter.translation;
    return walk->unit_depth || walk->next_unit == translation->units.count
               ? SIZE_MAX
               : translation->units.items[walk->next_unit].start;
}

/* Copies the text from `start` to the line's end, with the ends of constructs and units there. */
static void copy_rest_of_line(RewriteWalk *walk, size_t start) {
    Text *output = walk->rewriter.output;
    for (;;) {
        bool unit_ends = walk->unit_depth == walk->open.count + 1;
        size_t end = SIZE_MAX, unit_start = next_unit_start(walk);
        if (unit_ends)
            end = walk->rewriter.translation->units.items[walk->next_unit].end;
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
    line_add_marker(walk->rewriter.output, next, walk->line.in_system_header);
}

static void replace_directive(RewriteWalk *walk, const Directive *directive) {
    Rewriter *rewriter = &walk->rewriter;
    rewriter->directive = directive;
    rewriter->number++;
    if (next_unit_start(walk) == directive->start)
        open_unit(walk);
    if (directive->start >= walk->offloaded_end) {
        if (write_directive(walk))
            vector_push(rewriter->arena, &walk->open,
                        (OpenConstruct){directive, rewriter->number, rewriter->output->length});
    } else if (directive->kind == DIRECTIVE_LOOP) {
        mention_clauses(rewriter);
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
    Rewriter *rewriter = &walk->rewriter;
    const Text *header = &rewriter->input->abi;
    rewriter->directive = &nowhere;
    line_add_marker(rewriter->output, nowhere.at, true);
    LineReader abi = {.arena = rewriter->arena, .text = header->bytes, .length = header->length};
    while (line_next(&abi))
        if (!abi.control)
            text_format(rewriter->output, "%.*s\n", (int)(abi.end - abi.start),
                        abi.text + abi.start);
    rewriter_line(
        rewriter,
        "extern HeddleModule heddle_module_%s __attribute__((__visibility__(\"hidden\")));",
        rewriter->tag);
    rewrite_device_prelude(rewriter);
    resume_user_lines(walk);
}

static void write_globals(Rewriter *rewriter) {
    const Translation *translation = rewriter->translation;
    const IrModule *module = translation->module;
    if (!module->globals.count)
        return;
    rewriter_line(rewriter,
                  "__attribute__((__weak__, __visibility__(\"hidden\"))) "
                  "const HeddleGlobal heddle_globals_%s[] = {",
                  rewriter->tag);
    vector_each(global, &module->globals)
        rewriter_line(rewriter,
                      translation->global_bytes.items[(*global)->index]
                          ? "{(void *)&%s, sizeof %s},"
                          : "{(void *)&%s, 0},",
                      (*global)->name, (*global)->name);
    rewriter_line(rewriter, "};");
}

/* The first markers name the source file and the working directory, and must stay first. */
static void copy_leading_markers(RewriteWalk *walk) {
    for (LineReader ahead = walk->line; line_next(&ahead) && ahead.is_marker; walk->line = ahead) {
        bool names_directory = memmem(walk->text + ahead.start, ahead.end - ahead.start, "//\"", 3);
        if (ahead.start && !names_directory)
            break;
        text_add_bytes(walk->rewriter.output, walk->text + ahead.start, ahead.end - ahead.start);
        text_add(walk->rewriter.output, "\n");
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
        .rewriter = {arena, input, translation, tag, diagnostics, .output = output},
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
    write_globals(&walk.rewriter);
    text_format(output, "\n%s", translation->offer ? translation->offer : "");
    return diagnostics->error_count == errors_before;
}
