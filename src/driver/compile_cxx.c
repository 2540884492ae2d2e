/* Runs the steps from a C++ file to its object.
 *
 *   source -> clang -E -> rewrite -> clang -emit-llvm -> lift -> host bitcode -> clang -c -.
 *                                                            '-> host module -> cc -c ----'-> -r */
#include "driver/compile.h"

#include "frontend/cxx/cxx.h"
#include "ir/ir_text.h"
#include "region/rules.h"

#include <string.h>

typedef struct {
    Compilation own;
    TranslatorSettings settings;
    CxxFront front;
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
    words_add(arena, &command, "-E", "-dD", "-x", "c++", source->path);
    return toolchain_run(job->own.toolchain, &command, text, messages) == 0;
}

/* Clang marks lives and types only where it is asked to optimize. Checks that it would put into the
 * code cannot run on a device. The last warnings are those that it spares the text of macros. */
static bool emit_bitcode(const CxxJob *job) {
    Arena *arena = job->own.toolchain->arena;
    Words command = clang_command(job);
    if (!word_matches(last_flag(job, "-O*"), "-O2 -O3 -O4 -Os -Oz -Ofast"))
        words_add(arena, &command, "-O2");
    if (job->front.chooses_versions) /* each of which may end in a `return` */
        words_add(arena, &command, "-Wno-return-type");
    words_add(arena, &command, "-Xclang", "-disable-llvm-passes", "-g", "-fstandalone-debug",
              "-fno-discard-value-names", "-fno-lto", "-fno-sanitize=undefined",
              "-Wno-gnu-line-marker", "-Wno-unused-lambda-capture", "-Wno-misleading-indentation",
              "-Wno-parentheses-equality", "-Wno-self-assign", "-Wno-unused-value",
              "-Wno-tautological-compare", "-Wno-constant-logical-operand", "-Wno-extra-semi-stmt",
              "-emit-llvm", "-c", "-o", compilation_file(&job->own, "source.bc"), "-x",
              "c++-cpp-output", compilation_file(&job->own, "host.ii"));
    return toolchain_run(job->own.toolchain, &command, NULL, NULL) == 0;
}

static bool compile_host_bitcode(void *context) {
    const CxxJob *job = context;
    Words command = clang_command(job);
    compilation_add_product(&job->own, &command, "host.out");
    words_add(job->own.toolchain->arena, &command, "-fno-lto", "-x", "ir",
              compilation_file(&job->own, "host.bc"));
    return toolchain_run(job->own.toolchain, &command, NULL, NULL) == 0;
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
    Text stubs = {.arena = front->arena};
    const char *tag = translation_tag(&front->source, ir);
    /* The host device gets its regions from the text, as any other does. */
    const IrModule *loaded = load_module(front->arena, ir, front->diagnostics);
    if (!loaded ||
        !host_module_write(&job->module, loaded, front->captures, tag, front->diagnostics) ||
        !cxx_write_host(front, tag, compilation_file(&job->own, "host.bc"), &stubs))
        return false;
    host_module_add_stubs(&job->module, &stubs);
    if (job->settings.remarks)
        translation_remark_on_plans(ir, front->diagnostics);
    return true;
}

static bool translate_cxx(CxxJob *job) {
    CxxFront *front = &job->front;
    Text host = {.arena = front->arena}, ir = host;
    const char *debugging = last_flag(job, "-g -g0 -g1 -g2 -g3 -ggdb* -gdwarf* -gline-*");
    front->keeps_debug_info = *debugging && strcmp(debugging, "-g0") != 0;
    vector_each(flag, &job->settings.dialect) {
        if (word_matches(*flag, UNSUPPORTED_FLAGS))
            return toolchain_error("'%s' is not supported for '%s', which has OpenACC directives",
                                   *flag, front->file);
        front->strict_aliasing |= strcmp(*flag, "-fstrict-aliasing") == 0;
    }
    if (!read_prelude(job, &front->prelude) || !cxx_rewrite(front, &host) ||
        !toolchain_write(compilation_file(&job->own, "host.ii"), &host) || !emit_bitcode(job) ||
        !cxx_lift(front, compilation_file(&job->own, "source.bc")))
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
    bool translated = preprocessed && preprocess_finish(job->own.toolchain, &front->source, true) &&
                      (!source->dependency_file || source->is_preprocessed ||
                       compilation_publish(&job->own, "source.d", source->dependency_file)) &&
                      translate_cxx(job);
    cxx_close(front);
    if (!translation_report(front->diagnostics, &job->settings) || !translated)
        return COMPILE_FAILED;
    return front->for_explain || job->own.options->product == PRODUCT_NOTHING ||
                   compile_with_module(&job->own, &job->module, compile_host_bitcode, job)
               ? COMPILE_DONE
               : COMPILE_FAILED;
}

CompileResult compile_cxx(Toolchain *toolchain, const CompileOptions *options,
                          const SourceFile *source) {
    /* Its texts are large, and a command may name many files. */
    Arena *arena = arena_create();
    TranslatorSettings settings = translator_settings(arena, &options->translator_flags);
    Diagnostics diagnostics = {.arena = arena};
    CxxJob job = {{toolchain, options, source, .folder = toolchain_temporary(toolchain, "")},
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
                   .dialects = settings.dialects},
                  .module.text.arena = arena};
    CompileResult result = job.own.folder ? run_cxx_job(&job) : COMPILE_FAILED;
    arena_destroy(arena);
    return result;
}
