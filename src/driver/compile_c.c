/* Runs the steps from a C file to its object.
 *
 *   source -> host -E -> heddle-translate -> host text -> host -c -.
 *                                       '-> host module -> host -c -'-> host -r -> object
 *
 * Starting takes these programs much of their time, so each starts while the one before it works.
 */
#include "driver/compile.h"

#include "frontend/directives/directive_lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    Compilation own;
    bool rereadable; /* the source is a plain file, not a pipe */
    Words flags;
    Process translator, host_compiler;
    Text host_text, host_messages;
    ModuleText module;
    bool is_plain; /* it has no directives, and goes back to the host compiler if any step fails */
    Text unheard;  /* what the translator says of a plain file */
} Job;

/* The host compiler's messages are held back, so it cannot see whether they go to a terminal. */
static Words flags_with_colour(Arena *arena, const Words *host_flags) {
    Words flags = {0};
    const char *terminal = getenv("TERM");
    if (isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0)
        words_add(arena, &flags, "-fdiagnostics-color=always");
    words_add_all(arena, &flags, host_flags);
    return flags;
}

static bool preprocess(Job *job, Text *text, Text *messages) {
    Arena *arena = job->own.toolchain->arena;
    const SourceFile *source = job->own.source;
    if (source->is_preprocessed)
        return toolchain_read(strcmp(source->path, "-") == 0 ? "/dev/stdin" : source->path, text);
    Words flags = {0};
    words_add_all(arena, &flags, &job->flags);
    if (source->dependency_file) {
        words_add_all(arena, &flags, &source->dependency_flags);
        words_add(arena, &flags, "-MF", compilation_file(&job->own, "source.d"));
    }
    words_add(arena, &flags, "-E", "-dD", "-x", "c", source->path);
    return preprocess_run(job->own.toolchain, &flags, text, messages) == 0;
}

static void start_translator(Job *job) {
    Toolchain *toolchain = job->own.toolchain;
    Words command = {0};
    words_add(toolchain->arena, &command, toolchain->translator,
              strcmp(job->own.source->path, "-") == 0 ? "<stdin>" : job->own.source->path,
              job->own.folder, toolchain->include_directory);
    words_add_all(toolchain->arena, &command, &job->own.options->translator_flags);
    if (job->own.options->product == PRODUCT_IR)
        words_add(toolchain->arena, &command, "--emit-ir");
    if (job->is_plain)
        words_add(toolchain->arena, &command, "--plain");
    toolchain_start(
        toolchain, &job->translator, &command,
        (ProcessOutput){.errors = job->is_plain ? &job->unheard : NULL, .is_fed = true});
}

bool compile_shows_directives(Arena *arena, const char *path, bool with_openmp) {
    Text raw = {.arena = arena};
    return is_plain_file(path) && file_read(path, &raw) &&
           preprocess_has_directives(&raw, with_openmp);
}

/* Files made on the side belong next to the user's object, not the temporary one. */
static void name_auxiliary_files(const Job *job, Words *command) {
    vector_each(flag, &job->flags) {
        if (!job->own.toolchain->is_clang &&
            word_matches(*flag,
                         "--coverage -ftest-coverage -fprofile-* -gsplit-dwarf -fstack-usage "
                         "-fdump-* -fcallgraph-info*")) {
            words_add(job->own.toolchain->arena, command, "-dumpdir", "./", "-dumpbase",
                      job->own.source->auxiliary_name);
            return;
        }
    }
}

static void start_host_compiler(Job *job, const Words *more_flags) {
    Toolchain *toolchain = job->own.toolchain;
    Words command = toolchain_host_command(toolchain, &job->flags);
    words_add_all(toolchain->arena, &command, more_flags);
    compilation_add_product(&job->own, &command, "host.out");
    name_auxiliary_files(job, &command);
    /* GCC names the unit of debugging information after the text's first marker. */
    if (toolchain->is_clang)
        words_add(toolchain->arena, &command, "-Xclang", "-main-file-name", "-Xclang",
                  job->own.source->path);
    /* The linker's -r would run the link-time optimizer on half of a program. */
    if (!job->is_plain)
        words_add(toolchain->arena, &command, "-fno-lto");
    /* Whatever the source was in, the preprocessor has converted it. */
    words_add(toolchain->arena, &command, "-finput-charset=UTF-8", "-pipe", "-x", "cpp-output",
              "-");
    job->host_messages = (Text){.arena = toolchain->arena};
    toolchain_start(toolchain, &job->host_compiler, &command,
                    (ProcessOutput){.errors = &job->host_messages, .is_fed = true});
}

static int run_host_compiler(Job *job, const Words *more_flags) {
    if (!job->host_compiler.id)
        start_host_compiler(job, more_flags);
    process_feed(&job->host_compiler, &job->host_text);
    return toolchain_finish(job->own.toolchain, &job->host_compiler);
}

static bool take_translation(Job *job, int part_count) {
    job->module.part_count = part_count;
    return toolchain_read(compilation_file(&job->own, "host.i"), &job->host_text) &&
           (job->is_plain ||
            toolchain_read(compilation_file(&job->own, "module.c"), &job->module.text));
}

static bool translate(Job *job, const Text *text) {
    if (!toolchain_write(compilation_file(&job->own, "source.i"), text))
        return false;
    if (!job->translator.id)
        start_translator(job);
    bool is_asked = job->translator.id && send(job->translator.line, "", 1, MSG_NOSIGNAL) == 1;
    if (!job->is_plain && job->own.options->product != PRODUCT_IR) {
        compilation_start_parts(&job->own, 1);
        start_host_compiler(job, &(Words){0});
    }
    unsigned char part_count;
    if (is_asked && read(job->translator.line, &part_count, 1) == 1)
        return take_translation(job, part_count);
    int status = toolchain_finish(job->own.toolchain, &job->translator);
    if (status > EXIT_FAILURE && !job->is_plain && !job->own.toolchain->signal_number)
        toolchain_error(
            "heddle-translate ended with status %d on '%s'%s", status, job->own.source->path,
            status == 128 + SIGSEGV ? "; code nested thousands deep can overflow libclang's stack"
                                    : "");
    return status == 0;
}

static bool compile_host_text(void *context) {
    Job *job = context;
    Toolchain *toolchain = job->own.toolchain;
    const Text *messages = &job->host_messages;
    int status = run_host_compiler(job, &(Words){0});
    process_feed(&job->translator, &(Text){0}); /* a core is free for it to end on */
    if (job->is_plain && status != 0 && !strstr(text_string(messages), "-Werror"))
        return false;
    Words silencers = {0};
    if (job->rereadable && !job->own.source->is_preprocessed)
        silencers = warnings_to_silence(toolchain, &job->flags, job->own.source->path, messages);
    if (silencers.count)
        status = run_host_compiler(job, &silencers);
    if (status == 0 || !job->is_plain)
        compilation_print(messages);
    return status == 0;
}

static bool publish_dependencies(const Job *job) {
    const SourceFile *source = job->own.source;
    return !source->dependency_file || source->is_preprocessed ||
           compilation_publish(&job->own, "source.d", source->dependency_file);
}

static bool compile_text(Job *job, Text *text, bool has_directives) {
    Product product = job->own.options->product;
    if (!preprocess_finish(job->own.toolchain, text, job->own.toolchain->is_clang))
        return false;
    if (product == PRODUCT_IR)
        return translate(job, text);
    if (!publish_dependencies(job))
        return false;
    if (has_directives)
        return translate(job, text) &&
               compile_with_module(&job->own, &job->module, compile_host_text, job);
    job->host_text = *text;
    return compile_host_text(job) &&
           (product == PRODUCT_NOTHING ||
            compilation_publish(&job->own, "host.out", job->own.source->output));
}

/* A file without directives, with the IR of the functions that other files' regions may call. */
static CompileResult compile_plain(Job *job, Text *text, const Text *messages) {
    if (!preprocess_finish(job->own.toolchain, text, job->own.toolchain->is_clang) ||
        !translate(job, text) || !compile_host_text(job))
        return COMPILE_UNTOUCHED;
    compilation_print(messages);
    return publish_dependencies(job) &&
                   compilation_publish(&job->own, "host.out", job->own.source->output)
               ? COMPILE_DONE
               : COMPILE_FAILED;
}

static bool may_offer(const Job *job) {
    Product product = job->own.options->product;
    return job->own.options->offers_functions && job->rereadable &&
           (product == PRODUCT_OBJECT || product == PRODUCT_ASSEMBLY);
}

static CompileResult run_job(Job *job) {
    Text text = {.arena = job->own.toolchain->arena}, messages = text;
    Product product = job->own.options->product;
    bool preprocessed = preprocess(job, &text, &messages);
    bool has_directives =
        preprocess_has_directives(&text, job->own.options->dialects.offloads_openmp);
    if (job->own.toolchain->dry_run)
        return COMPILE_UNTOUCHED;
    bool is_plain = !has_directives && may_offer(job);
    if (is_plain != job->is_plain) /* it was started on a wrong guess */
        toolchain_finish(job->own.toolchain, &job->translator);
    job->is_plain = is_plain;
    if (preprocessed && !has_directives && job->rereadable && product != PRODUCT_IR)
        return is_plain ? compile_plain(job, &text, &messages) : COMPILE_UNTOUCHED;
    compilation_print(&messages);
    return preprocessed && compile_text(job, &text, has_directives) ? COMPILE_DONE : COMPILE_FAILED;
}

CompileResult compile_c(Toolchain *toolchain, const CompileOptions *options,
                        const SourceFile *source) {
    Job job = {.own = {toolchain, options, source, .folder = toolchain_temporary(toolchain, "")},
               .rereadable = is_plain_file(source->path),
               .flags = flags_with_colour(toolchain->arena, &options->host_flags),
               .host_text.arena = toolchain->arena,
               .module.text.arena = toolchain->arena,
               .unheard = {.arena = toolchain->arena}};
    /* Loading libclang takes as long as preprocessing. Where it looks needed, the two overlap. */
    bool shows_directives =
        compile_shows_directives(toolchain->arena, source->path, options->dialects.offloads_openmp);
    job.is_plain = !shows_directives && may_offer(&job);
    if (!job.own.folder)
        return COMPILE_FAILED;
    if (shows_directives || job.is_plain)
        start_translator(&job);
    CompileResult result = run_job(&job);
    /* Those that were never fed end without a word. */
    toolchain_finish(toolchain, &job.translator);
    toolchain_finish(toolchain, &job.host_compiler);
    compilation_finish_parts(&job.own);
    return result;
}
