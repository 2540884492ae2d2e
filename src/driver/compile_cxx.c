/* Runs the steps from a C++ file to its object.
 *
 *   source -> clang -E -> rewrite -> clang -emit-llvm -> lift -> host bitcode -> clang -c -.
 *                                                            '-> host module -> cc -c ----'-> -r
 *
 * As with C, each program starts while the one before it works, and waits for its input. */
#include "driver/compile.h"

#include "frontend/cxx/cxx.h"
#include "ir/ir_text.h"
#include "region/rules.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Compilation own;
    TranslatorSettings settings;
    CxxFront front;
    Process emitter, host_compiler;
    Text bitcode, host_messages;
    ModuleText module;
} CxxJob;

static Words clang_command(const CxxJob *job) {
    Words command = toolchain_compiler_command(job->own.toolchain, &job->own.options->host_flags);
    words_add(job->own.toolchain->arena, &command, "-Qunused-arguments");
    return command;
}

/* The last of the user's flags among `patterns`, or "". */
static const char *last_flag(const CxxJob *job, const char *patterns) {
    const char *found = "";
    vector_each(flag, &job->own.options->host_flags)
        found = word_matches(*flag, patterns) ? *flag : found;
    return found;
}

/* If the user's `flag` asks for a file beside the object, has Clang's `option` name it. */
static void name_side_file(const CxxJob *job, Words *command, const char *flag, const char *option,
                           const char *suffix) {
    Arena *arena = job->own.toolchain->arena;
    if (*last_flag(job, flag))
        words_add(arena, command, "-Xclang", option, "-Xclang",
                  arena_format(arena, "%s.%s", job->own.source->auxiliary_name, suffix));
}

/* Of Clang's runs, the one that instantiates the templates ends up in the file. */
static void name_time_trace(const CxxJob *job, Words *command) {
    Arena *arena = job->own.toolchain->arena;
    if (*last_flag(job, "-ftime-trace"))
        words_add(arena, command,
                  arena_format(arena, "-ftime-trace=%s.json", job->own.source->auxiliary_name));
}

static bool preprocess_source(const CxxJob *job, Text *text, Text *messages) {
    const SourceFile *source = job->own.source;
    Arena *arena = job->own.toolchain->arena;
    if (source->is_preprocessed)
        return toolchain_read(strcmp(source->path, "-") == 0 ? "/dev/stdin" : source->path, text);
    Words command = clang_command(job);
    if (source->dependency_file) {
        words_add_all(arena, &command, &source->dependency_flags);
        words_add(arena, &command, "-MF", compilation_file(&job->own, "source.d"));
    }
    name_time_trace(job, &command);
    words_add(arena, &command, "-E", "-dD", "-x", "c++", source->path);
    return toolchain_run(job->own.toolchain, &command, text, messages) == 0;
}

static bool notes_coverage(const CxxJob *job) {
    return *last_flag(job, "--coverage -coverage -ftest-coverage -fprofile-arcs");
}

/* Notes and counts belong next to the user's object, wherever the program runs. */
static void name_coverage_files(const CxxJob *job, Words *command) {
    Arena *arena = job->own.toolchain->arena;
    const char *stem = job->own.source->auxiliary_name;
    char here[PATH_MAX];
    if (*stem != '/' && getcwd(here, sizeof here))
        stem = arena_format(arena, "%s/%s", here, stem);
    words_add(arena, command, "-Xclang", arena_format(arena, "-coverage-notes-file=%s.gcno", stem),
              "-Xclang", arena_format(arena, "-coverage-data-file=%s.gcda", stem));
}

/* Clang marks lives and types only where it is asked to optimize. Checks that it would put into the
 * code cannot run on a device. The last warnings are those that it spares the text of macros. */
static void start_emitter(CxxJob *job) {
    Arena *arena = job->own.toolchain->arena;
    Words command = clang_command(job);
    if (!word_matches(last_flag(job, "-O*"), "-O2 -O3 -O4 -Os -Oz -Ofast"))
        words_add(arena, &command, "-O2");
    if (notes_coverage(job))
        name_coverage_files(job, &command);
    name_time_trace(job, &command);
    /* It would name the unit of debugging information after its standard input. */
    words_add(arena, &command, "-Xclang", "-main-file-name", "-Xclang", job->front.file);
    words_add(arena, &command, "-Xclang", "-disable-llvm-passes", "-g", "-fstandalone-debug",
              "-fno-discard-value-names", "-fno-lto", "-fno-sanitize=undefined",
              "-Wno-gnu-line-marker", "-Wno-unused-lambda-capture", "-Wno-misleading-indentation",
              "-Wno-parentheses-equality", "-Wno-self-assign", "-Wno-unused-value",
              "-Wno-tautological-compare", "-Wno-constant-logical-operand", "-Wno-extra-semi-stmt",
              "-emit-llvm", "-c", "-o", compilation_file(&job->own, "source.bc"), "-x",
              "c++-cpp-output", "-");
    toolchain_start(job->own.toolchain, &job->emitter, &command, (ProcessOutput){.is_fed = true});
}

static void start_host_compiler(CxxJob *job) {
    Words command = clang_command(job);
    compilation_add_product(&job->own, &command, "host.out");
    name_side_file(job, &command, "-fstack-usage", "-stack-usage-file", "su");
    name_side_file(job, &command, "-gsplit-dwarf", "-split-dwarf-file", "dwo");
    name_side_file(job, &command, "-gsplit-dwarf", "-split-dwarf-output", "dwo");
    words_add(job->own.toolchain->arena, &command, "-fno-lto", "-x", "ir", "-");
    toolchain_start(job->own.toolchain, &job->host_compiler, &command,
                    (ProcessOutput){.errors = &job->host_messages, .is_fed = true});
}

static bool emit_bitcode(CxxJob *job, const Text *rewritten) {
    process_feed(&job->emitter, rewritten);
    if (job->front.needs_host) {
        start_host_compiler(job);
        compilation_start_parts(&job->own, 1);
    }
    return toolchain_finish(job->own.toolchain, &job->emitter) == 0 &&
           toolchain_read(compilation_file(&job->own, "source.bc"), &job->bitcode);
}

static bool finish_host_compiler(void *context) {
    CxxJob *job = context;
    cxx_close(&job->front); /* now that nothing waits for this process */
    int status = toolchain_finish(job->own.toolchain, &job->host_compiler);
    compilation_print(&job->host_messages);
    return status == 0;
}

static bool read_prelude(const CxxJob *job, Text *prelude) {
    const char *folder = job->own.toolchain->include_directory;
    Text second = {.arena = prelude->arena};
    if (!toolchain_read(arena_format(prelude->arena, "%s/heddle_abi.h", folder), prelude) ||
        !toolchain_read(arena_format(prelude->arena, "%s/heddle_cxx.h", folder), &second))
        return false;
    text_add(prelude, text_string(&second));
    return true;
}

static bool write_both_halves(CxxJob *job, const char *ir) {
    CxxFront *front = &job->front;
    Text host = {.arena = front->arena}, stubs = host;
    const char *tag = translation_tag(&front->source, ir);
    if (front->needs_host) {
        if (!cxx_write_host(front, tag, &host))
            return false;
        process_feed(&job->host_compiler, &host);
    }
    /* The host device gets its regions from the text, as any other does. */
    const IrModule *loaded = load_module(front->arena, ir, front->diagnostics);
    if (!loaded ||
        !host_module_write(&job->module, loaded, front->captures, tag, front->diagnostics))
        return false;
    cxx_write_stubs(front, tag, &stubs);
    host_module_add_stubs(&job->module, &stubs);
    if (job->settings.remarks)
        translation_remark_on_plans(ir, front->diagnostics);
    return true;
}

static bool publish_dependencies(const CxxJob *job) {
    const SourceFile *source = job->own.source;
    return !source->dependency_file || source->is_preprocessed ||
           compilation_publish(&job->own, "source.d", source->dependency_file);
}

static bool translate_cxx(CxxJob *job) {
    CxxFront *front = &job->front;
    Text host = {.arena = front->arena}, ir = host;
    const char *debugging = last_flag(job, "-g -g0 -g1 -g2 -g3 -ggdb* -gdwarf* -gline-*");
    front->keeps_debug_info = (*debugging && strcmp(debugging, "-g0") != 0) || notes_coverage(job);
    vector_each(flag, &job->settings.dialect) {
        if (word_matches(*flag, UNSUPPORTED_FLAGS))
            return toolchain_error("'%s' is not supported for '%s', which has OpenACC directives",
                                   *flag, front->file);
        front->strict_aliasing |= strcmp(*flag, "-fstrict-aliasing") == 0;
    }
    start_emitter(job);
    if (!preprocess_finish(job->own.toolchain, &front->source, true) ||
        !publish_dependencies(job) || !read_prelude(job, &front->prelude) ||
        !cxx_rewrite(front, &host) || !emit_bitcode(job, &host) || !cxx_lift(front, &job->bitcode))
        return false;
    ir_print_module(&ir, front->module);
    return front->for_explain ? toolchain_publish("-", &ir)
                              : write_both_halves(job, text_string(&ir));
}

static CompileResult run_cxx_job(CxxJob *job) {
    const SourceFile *source = job->own.source;
    CxxFront *front = &job->front;
    Text messages = {.arena = front->arena};
    bool preprocessed = preprocess_source(job, &front->source, &messages);
    if (job->own.toolchain->dry_run ||
        (preprocessed &&
         !preprocess_has_directives(&front->source, front->dialects.offloads_openmp) &&
         !cxx_asks_for_device(&front->source) && is_plain_file(source->path) &&
         !front->for_explain))
        return COMPILE_UNTOUCHED;
    compilation_print(&messages);
    bool translated = preprocessed && translate_cxx(job);
    if (!translation_report(front->diagnostics, &job->settings) || !translated)
        return COMPILE_FAILED;
    return !front->needs_host ||
                   compile_with_module(&job->own, &job->module, finish_host_compiler, job)
               ? COMPILE_DONE
               : COMPILE_FAILED;
}

CompileResult compile_cxx(Toolchain *toolchain, const CompileOptions *options,
                          const SourceFile *source) {
    /* Its texts are large, and a command may name many files. */
    Arena *arena = arena_create();
    TranslatorSettings settings = translator_settings(arena, &options->translator_flags);
    Diagnostics diagnostics = {.arena = arena};
    CxxJob job = {
        {toolchain, options, source, .folder = toolchain_temporary(toolchain, "")},
        settings,
        {arena,
         &diagnostics,
         strcmp(source->path, "-") == 0 ? "<stdin>" : source->path,
         {.arena = arena},
         {.arena = arena},
         settings.no_fma,
         settings.fast_math,
         .openmp = settings.openmp,
         .prefer_host = settings.prefer_host,
         .for_explain = options->product == PRODUCT_IR,
         .needs_host = options->product == PRODUCT_OBJECT || options->product == PRODUCT_ASSEMBLY,
         .dialects = settings.dialects},
        .bitcode.arena = arena,
        .host_messages.arena = arena,
        .module.text.arena = arena};
    CompileResult result = job.own.folder ? run_cxx_job(&job) : COMPILE_FAILED;
    /* Those that were never fed end without a word. */
    toolchain_finish(toolchain, &job.emitter);
    toolchain_finish(toolchain, &job.host_compiler);
    compilation_finish_parts(&job.own);
    cxx_close(&job.front);
    arena_destroy(arena);
    return result;
}
