/* Runs the steps from a Fortran file to its object.
 *
 *   source -> flang -emit-hlfir -> front end -> host text -> flang -x mlir -.
 *                                           '-> host module, stubs -> cc -c -'-> cc -r -> object */
#include "driver/fortran_steps.h"

#include "driver/language.h"
#include "frontend/directives/directive_lines.h"
#include "frontend/fortran/fortran.h"
#include "frontend/fortran/openmp/openmp_source.h"
#include "ir/ir_text.h"
#include "ir/spelling.h"
#include "region/rules.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    Compilation own;
    Arena *arena;
    TranslatorSettings settings;
    Text text;        /* of the source, with what it includes */
    const char *path; /* of what flang is to read */
    Words frontend;   /* flang's own command for it, less its action, output and input */
    const char *language;
    Directives openmp; /* those that are respelled */
    bool needs_copy, is_preprocessed;
    SourceEdits edits; /* with more of them, it is tried again */
    int open_use;      /* see scopes_rename */
    bool has_jumping_loops;
    ModuleText module;
} FortranJob;

/* ---- The source ---- */

static bool is_fixed_form(const FortranJob *job) {
    const char *suffix = strrchr(job->own.source->path, '.');
    bool is_fixed = suffix && word_matches(suffix, ".f .for .ftn .f77 .F .FOR .FTN .F77 .fpp .FPP");
    vector_each(flag, &job->own.options->host_flags)
        if (word_matches(*flag, "-ffixed-form -ffree-form"))
            is_fixed = strcmp(*flag, "-ffixed-form") == 0;
    return is_fixed;
}

static bool read_source(FortranJob *job) {
    const char *path = job->own.source->path;
    Text text = {.arena = job->arena};
    if (!toolchain_read(strcmp(path, "-") == 0 ? "/dev/stdin" : path, &text))
        return false;
    Text whole = {.arena = job->arena};
    add_with_includes(
        &(Including){&whole, &job->own.options->host_flags, is_fixed_form(job), .path = path},
        &text);
    char *own = arena_string(job->arena, text_string(&whole));
    job->needs_copy = habits_respell_directives(own) || !is_plain_file(path);
    text_add(&job->text, own);
    return true;
}

/* flang gets a copy where the source needs respelling, or can be read only once. */
static bool provide_source(FortranJob *job, Words *flags) {
    const char *path = job->path = job->own.source->path;
    if (!job->needs_copy && !job->edits.count)
        return true;
    Text copy = habits_respell(&job->text, is_fixed_form(job), &job->edits);
    job->path = toolchain_temporary(job->own.toolchain,
                                    strcmp(path, "-") == 0 ? "stdin.F90" : base_name(path));
    const char *folder = arena_format(job->arena, "-I%.*s.", (int)(base_name(path) - path), path);
    Words all = {0};
    words_add(job->arena, &all, folder);
    words_add_all(job->arena, &all, flags);
    if (job->is_preprocessed)
        words_add(job->arena, &all, "-ffixed-line-length=none");
    *flags = all;
    return toolchain_write(job->path, &copy);
}

/* A guess that is never wrongly false. A module's variable may be in `declare`. */
static bool may_concern_heddle(const FortranJob *job) {
    const char *text = text_string(&job->text);
    bool reads_directives = false;
    vector_each(flag, &job->own.options->host_flags)
        reads_directives |= strcmp(*flag, "-fopenacc") == 0;
    if (!reads_directives)
        return false;
    return (job->settings.dialects.offloads_openmp && strcasestr(text, "omp")) ||
           strcasestr(text, "$acc") || strcasestr(text, "$heddle") || strcasestr(text, "acc_") ||
           strcasestr(text, "include") || strcasestr(text, "use") || strcasestr(text, "module") ||
           (job->settings.stdpar && strcasestr(text, "concurrent"));
}

/* Gives the line of the first loop that has a directive and this word, or 0. */
static int loop_directive_on(const Text *source, const char *word) {
    WrittenLines lines = written_lines(source, "");
    bool follows_directive = false;
    vector_each(written, &lines) {
        const char *line = written->text + strspn(written->text, " \t");
        bool is_directive = *line && strncasecmp(line + 1, "$acc", 4) == 0;
        if (follows_directive && !is_directive && strcasestr(line, word))
            return written->at.line;
        follows_directive = is_directive && (follows_directive || strcasestr(line, "loop"));
    }
    return 0;
}

/* ---- flang ---- */

static Words driver_command(const FortranJob *job, const Words *flags) {
    Words command = toolchain_compiler_command(job->own.toolchain, flags);
    if (job->own.source->language)
        words_add(job->arena, &command, "-x", job->own.source->language);
    words_add(job->arena, &command, job->path);
    return command;
}

/* Only flang's front end reads and writes HLFIR, so its driver is asked what it would run. */
static bool find_frontend(FortranJob *job, const Words *flags) {
    Words command = driver_command(job, flags);
    Text said = {.arena = job->arena};
    words_add(job->arena, &command, "-###", "-c");
    int status = toolchain_run(job->own.toolchain, &command, NULL, &said);
    char *rest = arena_string(job->arena, text_string(&said));
    const char *version = strstr(rest, "flang version ");
    bool is_known = version && starts_with(version + strlen("flang version "), "22.");
    Words words = {0};
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (strstr(line, "\"-fc1\"") && !words.count)
            words = arguments_split(job->arena, line);
        else if (strstr(line, "error: ") ||
                 (strstr(line, "warning: ") && !job->settings.no_warnings))
            (void)fprintf(stderr, "%s\n", line);
    }
    if (status != 0 || job->own.toolchain->dry_run)
        return false;
    if (!is_known || words.count < 4)
        return toolchain_error(
            "heddle reads the output of flang 22 only; set HEDDLE_HOST_FC to that");
    for (int k = 0; k < words.count - 1; k++) {
        if (strcmp(words.items[k], "-x") == 0)
            job->language = words.items[++k];
        else if (strcmp(words.items[k], "-o") == 0)
            k++;
        else if (!word_matches(words.items[k], "-emit-obj -emit-llvm-bc -flto*"))
            words_add(job->arena, &job->frontend, words.items[k]);
    }
    return true;
}

/* flang reports some mistakes, drops what they stand in, and exits with 0. */
static bool has_error(const Text *messages) {
    char *rest = arena_string(messages->arena, text_string(messages));
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (starts_with(line, "error: ") ||
            (!isspace((unsigned char)*line) && strstr(line, ": error: ")))
            return true;
    return false;
}

/* Of a misspelt clause, flang says only that the directive should end there. It then shows the
 * line, and a caret under the word. */
static void suggest_clauses(const Text *messages) {
    Arena *arena = messages->arena;
    char *rest = arena_string(arena, text_string(messages));
    for (const char *line; (line = strsep(&rest, "\n"));) {
        const char *error = strstr(line, ": error: expected end of OpenACC directive");
        const char *echo = error ? strsep(&rest, "\n") : NULL;
        const char *marks = echo ? strsep(&rest, "\n") : NULL;
        if (!marks || strcspn(marks, "^") >= strlen(echo))
            continue;
        const char *at = echo + strcspn(marks, "^");
        const char *word = arena_substring(arena, at, word_length(at));
        const char *suggestion = clause_suggestion(arena, word);
        if (*suggestion)
            (void)fprintf(stderr, "%.*s: note: unknown clause '%s'%s\n", (int)(error - line), line,
                          word, suggestion);
    }
}

/* The back end writes `error: loc("FILE":LINE:COLUMN): ...`, and after a crash a trace of its
 * stack. */
static void print_flang_messages(const FortranJob *job, const Text *messages, int status) {
    char *rest = arena_string(job->arena, text_string(messages));
    for (char *line;
         (line = strsep(&rest, "\n")) && (rest || *line) && !starts_with(line, "PLEASE submit");) {
        const char *place = strstr(line, "loc(\""), *quote = place ? strchr(place + 5, '"') : NULL;
        const char *end = quote ? strstr(quote, "): ") : NULL;
        if (end)
            (void)fprintf(stderr, "%.*s%.*s: %s: %s\n", (int)(quote - place - 5), place + 5,
                          (int)(end - quote - 1), quote + 1,
                          starts_with(line, "warning") ? "warning" : "error", end + 3);
        else if (!starts_with(line, "LLVM ERROR: aborting"))
            (void)fprintf(stderr, "%s\n", line);
    }
    suggest_clauses(messages);
    if (status <= 128 || has_error(messages) || job->own.toolchain->signal_number)
        return;
    int loop = loop_directive_on(&job->text, "while"),
        concurrent = loop_directive_on(&job->text, "concurrent");
    (void)fprintf(stderr, "%s:%d: error: %s\n", job->own.source->path,
                  loop         ? loop
                  : concurrent ? concurrent
                               : 1,
                  loop ? "a loop directive needs a counted 'do' loop"
                  : concurrent
                      ? "flang crashed, as it does on a loop directive before a 'do concurrent' "
                        "that has a jump in it; put '!$acc kernels' around such a loop"
                      : "flang crashed on this file");
}

/* flang's errors are not shown where respelling may mend some of them. */
static bool fail_or_respell(FortranJob *job, const Text *messages, int status) {
    int known = job->edits.count;
    habits_find(&job->text, messages, &job->edits);
    if (job->edits.count == known)
        print_flang_messages(job, messages, status);
    return false;
}

static bool emit_hlfir(FortranJob *job, Text *hlfir, Text *messages) {
    Words command = {0};
    words_add_all(job->arena, &command, &job->frontend);
    /* Without the first two options, a region's `exit` is refused and its variables are declared
     * twice. */
    words_add(job->arena, &command, "-mllvm", "-openacc-do-loop-to-acc-loop=false", "-mllvm",
              "-openacc-remap-symbols=false", "-emit-hlfir", "-mmlir", "--mlir-print-op-generic",
              "-mmlir", "--mlir-print-debuginfo", "-o", compilation_file(&job->own, "source.mlir"),
              "-x", job->language, job->path);
    int status = toolchain_run(job->own.toolchain, &command, NULL, messages);
    if (status == 0 && !has_error(messages))
        return toolchain_read(compilation_file(&job->own, "source.mlir"), hlfir);
    return fail_or_respell(job, messages, status);
}

/* flang would take the hidden name for it. */
static bool check_open_use(const FortranJob *job) {
    if (!job->open_use)
        return true;
    Words command = {0};
    Text symbols = {.arena = job->arena};
    words_add_all(job->arena, &command, &job->frontend);
    words_add(job->arena, &command, "-fdebug-dump-symbols", "-x", job->language, job->path);
    (void)toolchain_run(job->own.toolchain, &command, &symbols, &(Text){.arena = job->arena});
    const char *name = scopes_hiding_name(&symbols);
    Location at = written_lines(&job->text, "").items[job->open_use - 1].at;
    if (name)
        (void)fprintf(stderr,
                      "%s:%d: error: inside a construct, a block's 'use' needs an 'only' list, "
                      "since the module's '%s' hides another\n",
                      at.file, at.line, name);
    return !name;
}

/* The debugging information names the unit after this file, so it has the source's name. */
static const char *host_text_path(const FortranJob *job) {
    return compilation_file(&job->own, arena_format(job->arena, "%s",
                                                    strcmp(job->own.source->path, "-") == 0
                                                        ? "stdin"
                                                        : base_name(job->own.source->path)));
}

static bool compile_host_mlir(void *context) {
    const FortranJob *job = context;
    Words command = {0};
    Text messages = {.arena = job->arena};
    words_add_all(job->arena, &command, &job->frontend);
    words_add(job->arena, &command,
              job->own.options->product == PRODUCT_ASSEMBLY ? "-S" : "-emit-obj", "-o",
              compilation_file(&job->own, "host.out"), "-x", "mlir", host_text_path(job));
    int status = toolchain_run(job->own.toolchain, &command, NULL, &messages);
    print_flang_messages(job, &messages, status);
    return status == 0;
}

static bool compile_untouched(FortranJob *job, const Words *flags) {
    Words command = driver_command(job, flags);
    Text messages = {.arena = job->arena};
    compilation_add_product(&job->own, &command, "host.out");
    int status = toolchain_run(job->own.toolchain, &command, NULL, &messages);
    if (status != 0)
        return fail_or_respell(job, &messages, status);
    compilation_print(&messages);
    return job->own.options->product == PRODUCT_NOTHING || job->own.toolchain->dry_run ||
           compilation_publish(&job->own, "host.out", job->own.source->output);
}

/* ---- Preprocessing ---- */

static bool preprocess(const FortranJob *job, const Words *flags, Text *text, Text *said) {
    Words command = driver_command(job, flags);
    words_add(job->arena, &command, "-E");
    /* -E would also define macros for a file that is not to have them. */
    const char *suffix = strrchr(job->path, '.');
    bool has_macros = !suffix || job->own.source->language || word_matches(suffix, ".F* .fpp");
    vector_each(flag, flags)
        has_macros |= strcmp(*flag, "-cpp") == 0;
    if (!has_macros)
        words_add(job->arena, &command, "-nocpp");
    return toolchain_run(job->own.toolchain, &command, text, said) == 0;
}

/* Macros and headers may declare or use the names of inner scopes. So where the preprocessed text
 * has such names, it takes the source's place. Its errors show again when it is compiled. */
static void rename_inner_scopes(FortranJob *job) {
    const char *text = text_string(&job->text);
    bool has_headers = has_cpp_line(&job->text, "include");
    if (!has_headers && ((!strcasestr(text, "$acc") && !job->settings.dialects.offloads_openmp) ||
                         (!strcasestr(text, "block") && !strcasestr(text, "associate") &&
                          !strcasestr(text, "select"))))
        return;
    Words flags = job->own.options->host_flags;
    bool has_macros = has_cpp_line(&job->text, "define") || has_cpp_line(&job->text, "if");
    vector_each(flag, &flags)
        has_macros |= starts_with(*flag, "-D") && !starts_with(*flag, "-D_OPEN");
    if (!has_headers && !has_macros) {
        job->open_use = scopes_rename(&job->text, is_fixed_form(job), &job->edits);
        return;
    }
    FortranJob trial = *job;
    trial.needs_copy = true;
    Text said = {.arena = job->arena}, output = said, whole = said;
    if (job->own.toolchain->dry_run || !provide_source(&trial, &flags) ||
        !preprocess(&trial, &flags, &output, &said))
        return;
    output = without_continuations(&output);
    add_with_includes(&(Including){&whole, &flags, .path = job->own.source->path}, &output);
    job->is_preprocessed = habits_respell_directives(whole.bytes);
    job->open_use = scopes_rename(&whole, is_fixed_form(job), &job->edits);
    job->is_preprocessed |= job->edits.count || job->open_use;
    job->needs_copy |= job->is_preprocessed;
    job->text = job->is_preprocessed ? whole : job->text;
}

/* ---- OpenMP ---- */

/* flang then reads the respelled text, whose lines may be of any length. */
static bool respell_openmp(FortranJob *job, Words *flags) {
    Text text = {.arena = job->arena}, said = text;
    if (!preprocess(job, flags, &text, &said)) {
        compilation_print(&said);
        return false;
    }
    Diagnostics diagnostics = {.arena = job->arena};
    openmp_respell(&text, &job->settings.dialects, &job->openmp, &diagnostics);
    if (!translation_report(&diagnostics, &job->settings))
        return false;
    if (!job->openmp.count && !job->settings.dialects.ignores_openacc)
        return true;
    Words all = {0};
    words_add_all(job->arena, &all, flags);
    words_add(job->arena, &all, "-ffixed-line-length=none");
    *flags = all;
    job->path = toolchain_temporary(job->own.toolchain, base_name(job->path));
    return toolchain_write(job->path, &text);
}

/* As the C compilers' macros do. True if the text calls any. */
static bool rename_device_routines(Text *hlfir) {
    Text renamed = {.arena = hlfir->arena};
    const char *rest = text_string(hlfir);
    for (const char *at = rest; (at = strstr(at + 1, "omp_"));) {
        /* One that the program declares `external` has flang's prefix. */
        const char *start = at - rest > 3 && starts_with(at - 3, "_QP") ? at - 3 : at;
        bool is_symbol =
            start[-1] == '@' || (start - rest > 8 && starts_with(start - 8, "name = \""));
        for (const char *const *name = openmp_device_routines; is_symbol && *name; name++)
            if (is_word(at, *name)) {
                text_format(&renamed, "%.*sheddle_", (int)(at - rest), rest);
                rest = at;
            }
    }
    if (!renamed.length)
        return false;
    text_add(&renamed, rest);
    *hlfir = renamed;
    return true;
}

/* ---- Translating ---- */

/* The IR's text; NULL after an error. */
static const char *translate_hlfir(const FortranInput *input, FortranTranslation *translation,
                                   Diagnostics *diagnostics) {
    Text ir = {.arena = diagnostics->arena};
    if (!fortran_translate(input, translation, diagnostics))
        return NULL;
    ir_print_module(&ir, translation->module);
    return text_string(&ir);
}

static bool write_halves(FortranJob *job, FortranInput input, const char *ir,
                         const FortranTranslation *translation, Diagnostics *diagnostics) {
    job->module = (ModuleText){.text.arena = job->arena};
    /* The host device gets its regions from the text, as any other does. */
    const IrModule *loaded = load_module(job->arena, ir, diagnostics);
    if (!loaded || !host_module_write(&job->module, loaded, translation->captures.items,
                                      translation->tag, diagnostics))
        return false;
    host_module_add_stubs(&job->module, &translation->stubs);
    input.for_explain = true;
    const char *planned =
        job->settings.remarks
            ? translate_hlfir(&input, &(FortranTranslation){0}, &(Diagnostics){.arena = job->arena})
            : NULL;
    if (planned)
        translation_remark_on_plans(planned, diagnostics);
    return toolchain_write(host_text_path(job), &translation->host);
}

static bool enclose_in_kernels(FortranJob *job, const LineRanges *loops) {
    const char *path = job->own.source->path;
    WrittenLines lines = written_lines(&job->text, path);
    int known = job->edits.count;
    vector_each(loop, loops) {
        int first = line_written_at(&lines, (Location){path, loop->first, 0}),
            last = line_written_at(&lines, (Location){path, loop->last, 0});
        if (!first || !last)
            continue;
        vector_push(job->arena, &job->edits, (SourceEdit){first, .text = "!$acc kernels"});
        vector_push(job->arena, &job->edits, (SourceEdit){last + 1, .text = "!$acc end kernels"});
    }
    return job->edits.count > known;
}

static bool compile_job(FortranJob *job) {
    const TranslatorSettings *settings = &job->settings;
    Product product = job->own.options->product;
    Words flags = job->own.options->host_flags;
    job->frontend = (Words){0};
    job->openmp = (Directives){0};
    if (!provide_source(job, &flags))
        return false;
    if ((!may_concern_heddle(job) && product != PRODUCT_IR) || job->own.toolchain->dry_run)
        return compile_untouched(job, &flags);
    if (settings->dialects.offloads_openmp && !respell_openmp(job, &flags))
        return false;
    FortranInput input = {job->own.source->path,
                          {.arena = job->arena},
                          settings->no_fma,
                          settings->fast_math,
                          settings->wrap_signed,
                          settings->prefer_host,
                          settings->stdpar,
                          .for_explain = product == PRODUCT_IR,
                          .dialects = settings->dialects,
                          .openmp = job->openmp};
    Text messages = {.arena = job->arena};
    if (!find_frontend(job, &flags) || !emit_hlfir(job, &input.hlfir, &messages) ||
        !check_open_use(job))
        return false;
    input.is_edited = settings->dialects.offloads_openmp && rename_device_routines(&input.hlfir);
    Diagnostics diagnostics = {.arena = job->arena};
    FortranTranslation translation;
    const char *ir = translate_hlfir(&input, &translation, &diagnostics);
    if (translation.jumping_loops.count && !job->has_jumping_loops) {
        job->has_jumping_loops = true;
        if (enclose_in_kernels(job, &translation.jumping_loops))
            return false;
    }
    if (ir && !translation.is_changed && product != PRODUCT_IR)
        return compile_untouched(job, &flags);
    print_flang_messages(job, &messages, 0);
    bool is_written =
        ir && (product == PRODUCT_IR || write_halves(job, input, ir, &translation, &diagnostics));
    if (!translation_report(&diagnostics, settings) || !is_written)
        return false;
    if (product == PRODUCT_IR)
        return toolchain_publish("-", &(Text){job->arena, (char *)ir, strlen(ir), 0});
    return product == PRODUCT_NOTHING ||
           compile_with_module(&job->own, &job->module, compile_host_mlir, job);
}

CompileResult compile_fortran(Toolchain *toolchain, const CompileOptions *options,
                              const SourceFile *source) {
    /* Its texts are large, and a command may name many files. */
    Arena *arena = arena_create();
    FortranJob job = {{toolchain, options, source, .folder = toolchain_temporary(toolchain, "")},
                      arena,
                      translator_settings(arena, &options->translator_flags),
                      .text.arena = arena,
                      .language = "f95"};
    bool succeeded = false, is_read = job.own.folder && read_source(&job);
    if (is_read)
        rename_inner_scopes(&job);
    for (int tried = -1; is_read && tried < job.edits.count;) {
        tried = job.edits.count;
        succeeded = compile_job(&job);
    }
    arena_destroy(arena);
    return succeeded ? COMPILE_DONE : COMPILE_FAILED;
}
