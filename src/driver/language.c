/* It compiles the sources that hold directives. What remains of the command line, with their
 * objects in their places, goes to the host compiler as one command. */
#include "driver/language.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* ---- The names of outputs, as gcc chooses them ---- */

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *suffix_of(const char *path) {
    const char *dot = strrchr(base_name(path), '.');
    return dot ? dot : path + strlen(path);
}

static const char *with_suffix(Arena *arena, const char *path, const char *suffix) {
    return arena_format(arena, "%.*s%s", (int)(suffix_of(path) - path), path, suffix);
}

static const char *auxiliary_name(const Arguments *arguments, const char *source) {
    Arena *arena = arguments->arena;
    const char *stem = with_suffix(arena, base_name(source), ""), *output = arguments->output;
    if (arguments->stage == STAGE_OBJECT || arguments->stage == STAGE_ASSEMBLY)
        return output ? with_suffix(arena, output, "") : stem;
    output = output ? output : "a";
    bool same = arguments->input_count == 1 && strcmp(base_name(output), stem) == 0;
    return same ? output : arena_format(arena, "%s-%s", output, stem);
}

static void name_dependencies(const Arguments *arguments, SourceFile *source) {
    Arena *arena = arguments->arena;
    source->dependency_file = arguments->dependency_file;
    if (!source->dependency_file)
        source->dependency_file = arguments->output
                                      ? with_suffix(arena, arguments->output, ".d")
                                      : arena_format(arena, "%s.d", source->auxiliary_name);
    vector_each(argument, &arguments->list)
        if (argument->role == ROLE_DEPENDENCY && !starts_with(argument->text, "-MF"))
            argument_append(arena, &source->dependency_flags, argument);
    if (arguments->output && !arguments->names_target)
        words_add(arena, &source->dependency_flags, "-MQ", arguments->output);
}

/* ---- Inputs ---- */

bool has_language(const CommandWord *input, const char *languages, const char *suffixes) {
    return input->language ? word_matches(input->language, languages)
                           : word_matches(suffix_of(input->text), suffixes);
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool is_source(const Arguments *arguments, const CommandWord *argument) {
    const SourceLanguage *language = arguments->language;
    return argument->role == ROLE_INPUT &&
           has_language(argument, language->names, language->suffixes);
}

static bool is_c_beside(const Arguments *arguments, const CommandWord *argument) {
    return arguments->language->flags_for_c && argument->role == ROLE_INPUT &&
           has_language(argument, "c", ".c");
}

/* The other language's compiler cannot finish it, nor C's take all of that one's flags. */
static CompileResult compile_c_beside(Toolchain *toolchain, const Arguments *arguments,
                                      const SourceFile *source) {
    Arguments own = *arguments;
    memset(&own.list, 0, sizeof own.list);
    arguments_add_flag(&own, "-isystem", toolchain->include_directory);
    vector_each(argument, &arguments->list)
        if (word_matches(argument->text ? argument->text : "", arguments->language->flags_for_c))
            vector_push(own.arena, &own.list, *argument);
    if (own.offloads_openmp)
        openmp_rename_routines(&own);
    CompileOptions options = arguments_compile_options(&own);
    CompileResult result =
        own.no_openacc ? COMPILE_UNTOUCHED : compile_c(toolchain, &options, source);
    if (result != COMPILE_UNTOUCHED)
        return result;
    Words command = toolchain_host_command(toolchain, &options.host_flags);
    words_add(own.arena, &command, own.stage == STAGE_ASSEMBLY ? "-S" : "-c", source->path, "-o",
              own.stage == STAGE_SYNTAX ? "/dev/null" : source->output);
    return toolchain_run(toolchain, &command, NULL, NULL) == 0 ? COMPILE_DONE : COMPILE_FAILED;
}

/* On success the input becomes its object, or NULL if nothing is left to do for it. */
static CompileResult compile_input(Toolchain *toolchain, const Arguments *arguments,
                                   const CompileOptions *options, CommandWord *input) {
    Arena *arena = toolchain->arena;
    bool links = arguments->stage == STAGE_LINK;
    SourceFile source = {.path = input->text,
                         .language = input->language,
                         .is_preprocessed =
                             has_language(input, "cpp-output c++-cpp-output", ".i .ii"),
                         .output = arguments->output,
                         .auxiliary_name = auxiliary_name(arguments, input->text)};
    const char *name = with_suffix(arena, base_name(input->text),
                                   arguments->stage == STAGE_ASSEMBLY ? ".s" : ".o");
    if (links || !source.output)
        source.output = links ? toolchain_temporary(toolchain, name) : name;
    if (!source.output)
        return COMPILE_FAILED;
    if (arguments->writes_dependencies)
        name_dependencies(arguments, &source);
    CompileResult result = is_c_beside(arguments, input)
                               ? compile_c_beside(toolchain, arguments, &source)
                               : arguments->language->compile(toolchain, options, &source);
    if (result != COMPILE_UNTOUCHED)
        *input = (CommandWord){ROLE_INPUT, links && result == COMPILE_DONE ? source.output : NULL,
                               NULL, NULL};
    return result;
}

static bool check_inputs(const Arguments *arguments) {
    int sources = 0;
    vector_each(input, &arguments->list) {
        if (input->role != ROLE_INPUT)
            continue;
        sources += is_source(arguments, input);
        if (arguments->output && is_same_file(input->text, arguments->output))
            return toolchain_error("the input '%s' is also the output", input->text);
        if (!arguments->no_openacc && arguments->language->check_input &&
            !arguments->language->check_input(arguments->arena, input))
            return false;
    }
    if (arguments->stage == STAGE_IR && (sources != 1 || arguments->no_openacc))
        return toolchain_error("--heddle-emit-ir needs one source file, and OpenACC on");
    /* The linker would give libheddle's own allocations to the managed heap too. */
    if (arguments->managed_memory && (arguments->static_runtime || arguments->is_static))
        return toolchain_error("-gpu=managed needs the shared libheddle");
    bool one_each = arguments->stage == STAGE_OBJECT || arguments->stage == STAGE_ASSEMBLY;
    return !one_each || !arguments->output || sources < 2 ||
           toolchain_error("cannot specify '-o' with '-c' or '-S' and several files");
}

/* ---- The host compiler's command ---- */

static void add_remaining_arguments(const Arguments *arguments, Words *command) {
    const char *language = NULL;
    vector_each(argument, &arguments->list) {
        if (argument->role == ROLE_INPUT && argument->text && argument->language != language) {
            language = argument->language;
            words_add(arguments->arena, command, "-x", language ? language : "none");
        }
        argument_append(arguments->arena, command, argument);
    }
}

/* Clang and flang would bring a sanitizer's library of their own, beside the one libheddle has. */
static bool takes_gcc_sanitizers(const Arguments *arguments) {
#ifdef __SANITIZE_ADDRESS__
    return arguments->language->compiler.variable != NULL;
#else
    (void)arguments;
    return false;
#endif
}

/* libheddle comes before all else, since libgomp exports acc_* too. For the same reason it stays
 * even if only some shared library of the program's uses it. */
static void add_leading_libraries(const Toolchain *toolchain, const Arguments *arguments,
                                  Words *command) {
    Arena *arena = toolchain->arena;
    if (takes_gcc_sanitizers(arguments))
        words_add(arena, command, "-Wl,--push-state,--no-as-needed,-lasan,-lubsan,--pop-state");
    if (arguments->static_runtime)
        words_add(arena, command,
                  arena_format(arena, "%s/heddle/runtime.o", toolchain->library_directory));
    else if (!arguments->no_openacc)
        words_add(arena, command, "-Wl,--push-state,--no-as-needed", "-lheddle", "-Wl,--pop-state");
}

static void add_trailing_libraries(const Toolchain *toolchain, const Arguments *arguments,
                                   Words *command) {
    Arena *arena = toolchain->arena;
    const char *folder = toolchain->library_directory;
    if (arguments->managed_memory || arguments->pinned_memory)
        words_add(arena, command, "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free",
                  "-Wl,--wrap=memalign,--wrap=aligned_alloc,--wrap=posix_memalign",
                  "-Wl,-u,__wrap_free", /* for libraries that the compiler adds after it */
                  "-Xlinker",
                  arena_format(arena, "%s/heddle/lib%s.a", folder,
                               arguments->managed_memory ? "managed" : "pinned"));
    if (arguments->static_runtime) {
        /* The runtime unwinds stacks, and not every host compiler links an unwinder. */
        words_add(arena, command, "-pthread", "-ldl",
                  "-Wl,--push-state,--as-needed,-l:libgcc_s.so.1,--pop-state");
    } else {
        if (arguments->no_openacc)
            words_add(arena, command, "-Wl,--push-state,--as-needed", "-lheddle",
                      "-Wl,--pop-state");
        words_add(arena, command, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder);
    }
    /* nvc links its OpenMP library always, and programs time themselves with omp_get_wtime.
     * Under -fopenmp the compiler adds its own, which this one must not hide. */
    if (!arguments->openmp)
        words_add(arena, command, "-Wl,--push-state,--as-needed,-l:libgomp.so.1,--pop-state");
#ifdef HEDDLE_LINK_FLAG /* what an instrumented libheddle needs */
    if (!takes_gcc_sanitizers(arguments))

        words_add(arena, command, HEDDLE_LINK_FLAG);
#endif
}

static Words final_command(const Toolchain *toolchain, const Arguments *arguments) {
    bool links =
        arguments->stage == STAGE_LINK && arguments->links_something && !arguments->is_partial_link;
    Words command = toolchain_compiler_command(toolchain, &(Words){0});
    if (links && !arguments->is_static)
        add_leading_libraries(toolchain, arguments, &command);
    add_remaining_arguments(arguments, &command);
    if (links && !arguments->is_static)
        add_trailing_libraries(toolchain, arguments, &command);
    if (links)
        words_add(toolchain->arena, &command, "-lm");
    return command;
}

static int preprocess_only(Toolchain *toolchain, const Arguments *arguments) {
    Words flags = {0};
    add_remaining_arguments(arguments, &flags);
    Text messages = {.arena = toolchain->arena};
    int status = arguments->language->preprocess(toolchain, &flags, NULL, &messages);
    (void)fputs(text_string(&messages), stderr);
    return status;
}

/* Otherwise a file without directives gets the very object that the host compiler makes. */
static bool builds_openacc_program(const Arguments *arguments) {
    bool found = arguments->names_openacc || arguments->offloads_openmp;
    vector_each(input, &arguments->list)
        found = found || (arguments->input_count > 1 && is_source(arguments, input) &&
                          compile_shows_directives(arguments->arena, input->text, false));
    return found;
}

static int build(Toolchain *toolchain, Arguments *arguments) {
    CompileOptions options = arguments_compile_options(arguments);
    options.offers_functions = builds_openacc_program(arguments);
    int remaining = arguments->input_count;
    bool failed = false;
    vector_each(input, &arguments->list) {
        if (arguments->stage == STAGE_PREPROCESS ||
            (!is_c_beside(arguments, input) &&
             ((arguments->no_openacc && !arguments->language->compiles_all) ||
              !is_source(arguments, input))))
            continue;
        CompileResult result = compile_input(toolchain, arguments, &options, input);
        failed |= result == COMPILE_FAILED;
        remaining -= result != COMPILE_UNTOUCHED;
        if (result == COMPILE_DONE && arguments->stage == STAGE_LINK && arguments->is_static &&
            !arguments->no_openacc)
            failed |= !toolchain_error("OpenACC programs load the GPU's driver, so they cannot be "
                                       "linked with -static");
    }
    bool has_more = arguments->stage == STAGE_LINK ? !failed : remaining || !arguments->input_count;
    if (!has_more || arguments->stage == STAGE_IR)
        return failed ? EXIT_FAILURE : EXIT_SUCCESS;
    if (arguments->stage == STAGE_LINK && arguments->offloads_openmp && !arguments->static_runtime)
        arguments->managed_memory |= openmp_requires_managed_heap(arguments);
    Words command = final_command(toolchain, arguments);
    int status = toolchain_run(toolchain, &command, NULL, NULL);
    if (status != 0 && arguments->stage == STAGE_LINK)
        missing_routines_explain(toolchain, &command);
    return failed ? EXIT_FAILURE : status;
}

/* Before the user's flags, so that theirs override the macro. */
static void define_version(Arguments *arguments) {
    bool reads_text = false, defines_version = false;
    vector_each(argument, &arguments->list) {
        reads_text |=
            argument->role == ROLE_INPUT && !word_matches(suffix_of(argument->text), ".o .a .so");
        defines_version |= word_matches(argument->text, "-D_OPENACC -D_OPENACC=*");
    }
    if (reads_text && arguments->offloads_openmp && !arguments->language->flags_for_c)
        openmp_rename_routines(arguments);
    if (!reads_text || arguments->no_openacc || arguments->ignores_openacc)
        return;
    if (!defines_version)
        arguments_add_first(arguments, "-D_OPENACC=" OPENACC_VERSION, NULL);
    arguments_add_first(arguments, "-U_OPENACC", NULL);
}

static int run(const SourceLanguage *language, Toolchain *toolchain, Arena *arena, int count,
               char **given) {
    /* Makefiles rely on nvc to build their sequential version when there is no -acc. */
    bool is_alias = word_matches(base_name(given[0]), language->aliases);
    Arguments arguments = {arena, language, .no_openacc = is_alias, .is_for_nvc = is_alias};
    if (!arguments_parse(&arguments, count, given))
        return EXIT_FAILURE;
    if (arguments.wants_help)
        return fputs(language->usage, stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    if (arguments.wants_version || arguments.verbose) {
        FILE *stream = arguments.wants_version ? stdout : stderr;
        (void)fprintf(stream, "%s " HEDDLE_VERSION ", OpenACC " OPENACC_VERSION "\n",
                      language->program);
        (void)fflush(stream);
    }
    if (!toolchain_open(toolchain, arena, language->compiler))
        return EXIT_FAILURE;
    toolchain->verbose = arguments.verbose;
    toolchain->dry_run = arguments.dry_run;
    if (arguments.wants_version) {
        Words command = toolchain_compiler_command(toolchain, &(Words){0});
        words_add(arena, &command, "--version");
        return toolchain_run(toolchain, &command, NULL, NULL);
    }
    if (!check_inputs(&arguments))
        return EXIT_FAILURE;
    define_version(&arguments);
    if (!language->add_flags(toolchain, &arguments))
        return EXIT_FAILURE;
    if (arguments.stage == STAGE_PREPROCESS && !arguments.no_openacc && language->preprocess)
        return preprocess_only(toolchain, &arguments);
    return build(toolchain, &arguments);
}

/* ---- Signals ---- */

/* A signal handler can reach nothing but a global. */
static Toolchain the_toolchain;

static void interrupt(int signal_number) {
    toolchain_interrupt(&the_toolchain, signal_number);
}

static void catch_signals(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    (void)signal(SIGCHLD, SIG_DFL); /* ignored, it would hide the compilers' statuses */
    for (int i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before, action = {.sa_handler = interrupt};
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

int driver_main(const SourceLanguage *language, int count, char **arguments) {
    program_invocation_short_name = (char *)language->program;
    catch_signals();
    Arena *arena = arena_create();
    int status = run(language, &the_toolchain, arena, count, arguments);
    toolchain_close(&the_toolchain);
    arena_destroy(arena);
    if (the_toolchain.signal_number) {
        (void)signal(the_toolchain.signal_number, SIG_DFL);
        (void)raise(the_toolchain.signal_number);
    }
    return status;
}
