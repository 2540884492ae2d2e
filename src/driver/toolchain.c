/* Finds and runs the host compiler, and keeps track of what must be cleaned up after it. */
#include "driver/toolchain.h"

#include "base/host_compiler.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Set for the programs that heddlecc starts. */
static const char nesting_variable[] = "HEDDLE_CALLED_BY_HEDDLECC";

enum { LONGEST_COMMAND_BYTES = 120000 };

bool toolchain_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(stderr, "%s: error: ", program_invocation_short_name);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    return false;
}

static bool is_other_program(const char *path, const struct stat *self) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0 &&
           (status.st_dev != self->st_dev || status.st_ino != self->st_ino);
}

/* Passes over heddlecc itself, which may be on the PATH under the compiler's name. */
static const char *find_program(Arena *arena, const char *name, const struct stat *self) {
    if (strchr(name, '/'))
        return is_other_program(name, self) ? name : NULL;
    const char *list = getenv("PATH");
    char *rest = arena_string(arena, list ? list : "/usr/bin:/bin");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *path = arena_format(arena, "%s/%s", *folder ? folder : ".", name);
        if (is_other_program(path, self))
            return path;
    }
    return NULL;
}

static bool find_compiler(Toolchain *toolchain, const char *own_path, HostCompiler wanted,
                          Words *command) {
    Arena *arena = toolchain->arena;
    const char *setting = getenv(wanted.variable), *own = program_invocation_short_name;
    setting = setting && setting[strspn(setting, " \t")] ? setting : wanted.usual;
    if (getenv(nesting_variable))
        return toolchain_error("the host compiler '%s' runs %s again; set %s to the path of %s",
                               setting, own, wanted.variable, wanted.choices);
    struct stat self = {0};
    (void)stat(own_path, &self);
    const char *program = find_program(arena, setting, &self);
    char *rest = NULL, *first = strtok_r(arena_string(arena, setting), " \t", &rest);
    bool is_command = !program;
    program = program ? program : find_program(arena, first, &self);
    if (!program)
        return toolchain_error(
            "no host compiler '%s' was found, other than %s itself; set %s to %s", setting, own,
            wanted.variable, wanted.choices);
    words_add(arena, command, program);
    for (const char *word; is_command && (word = strtok_r(NULL, " \t", &rest));)
        words_add(arena, command, word);
    return true;
}

bool toolchain_open(Toolchain *toolchain, Arena *arena, HostCompiler compiler) {
    toolchain->arena = arena;
    char *real_path = realpath("/proc/self/exe", NULL);
    if (!real_path)
        return toolchain_error("cannot find where this program is: %s", strerror(errno));
    const char *own_path = arena_string(arena, real_path);
    free(real_path);
    char *root = arena_string(arena, own_path);
    for (int level = 0; level < 2 && strrchr(root, '/'); level++)
        *strrchr(root, '/') = '\0';
    toolchain->include_directory = arena_format(arena, "%s/include/heddle", root);
    toolchain->library_directory = arena_format(arena, "%s/lib", root);
    toolchain->translator = arena_format(arena, "%s/libexec/heddle/heddle-translate", root);
    HostCompiler for_c = {"HEDDLE_HOST_CC", host_compiler(), "gcc or clang"};
    return find_compiler(toolchain, own_path, compiler.variable ? compiler : for_c,
                         &toolchain->compiler) &&
           find_compiler(toolchain, own_path, for_c, &toolchain->host) &&
           setenv(nesting_variable, "1", 1) == 0;
}

void toolchain_close(Toolchain *toolchain) {
    if (toolchain->directory)
        temporary_directory_remove(toolchain->directory);
    toolchain->directory = NULL;
}

void toolchain_interrupt(Toolchain *toolchain, int signal_number) {
    toolchain->signal_number = signal_number;
    for (int i = 0; i < MOST_RUNNING; i++)
        if (toolchain->running[i] > 0)
            kill(toolchain->running[i], signal_number);
}

const char *toolchain_temporary(Toolchain *toolchain, const char *name) {
    Arena *arena = toolchain->arena;
    if (!toolchain->directory)
        toolchain->directory = temporary_directory_create(arena);
    const char *folder = toolchain->directory ? arena_format(arena, "%s/%d", toolchain->directory,
                                                             toolchain->file_count++)
                                              : NULL;
    if (folder && mkdir(folder, S_IRWXU) == 0)
        return arena_format(arena, "%s/%s", folder, name);
    toolchain_error("cannot make a temporary directory: %s", strerror(errno));
    return NULL;
}

Words toolchain_host_command(const Toolchain *toolchain, const Words *flags) {
    Words command = {0};
    words_add_all(toolchain->arena, &command, &toolchain->host);
    words_add_all(toolchain->arena, &command, flags);
    return command;
}

Words toolchain_compiler_command(const Toolchain *toolchain, const Words *flags) {
    Words command = {0};
    words_add_all(toolchain->arena, &command, &toolchain->compiler);
    words_add_all(toolchain->arena, &command, flags);
    return command;
}

/* As a shell and a response file both read it. */
static void add_quoted(Text *text, const char *word) {
    bool plain = *word && !word[strcspn(word, " \t\r\n\"'\\$`*?;&|<>()[]{}#~")];
    text_add(text, plain ? " " : " \"");
    for (; *word; word++)
        text_format(text, "%s%c", strchr("\"\\$`", *word) ? "\\" : "", *word);
    text_add(text, plain ? "" : "\"");
}

/* What came in a response file may be too long for a command line, and goes on in one. */
static bool fit_command(Toolchain *toolchain, Words *command) {
    size_t bytes = 0;
    vector_each(word, command)
        bytes += strlen(*word) + sizeof *word;
    const Words *program =
        command->items[0] == toolchain->host.items[0] ? &toolchain->host : &toolchain->compiler;
    if (bytes < LONGEST_COMMAND_BYTES || command->items[0] != program->items[0])
        return true;
    Text contents = {.arena = toolchain->arena};
    for (int i = program->count; i < command->count; i++)
        add_quoted(&contents, command->items[i]);
    const char *path = toolchain_temporary(toolchain, "arguments");
    if (!toolchain_write(path, &contents))
        return false;
    command->count = program->count;
    words_add(toolchain->arena, command, arena_format(toolchain->arena, "@%s", path));
    return true;
}

/* 0 stands for a free place. */
static void replace_running(Toolchain *toolchain, pid_t old, pid_t new) {
    for (int i = 0; i < MOST_RUNNING; i++) {
        if (toolchain->running[i] == old) {
            toolchain->running[i] = new;
            return;
        }
    }
}

void toolchain_start(Toolchain *toolchain, Process *process, const Words *command,
                     ProcessOutput streams) {
    *process = (Process){0};
    if (toolchain->verbose) {
        Text line = {.arena = toolchain->arena};
        vector_each(word, command)
            add_quoted(&line, *word);
        (void)fprintf(stderr, "%s\n", text_string(&line));
    }
    Words arguments = {0};
    words_add_all(toolchain->arena, &arguments, command);
    if (toolchain->dry_run || toolchain->signal_number || !fit_command(toolchain, &arguments))
        return;
    vector_push(toolchain->arena, &arguments, NULL);
    if (!process_start(process, arguments.items, streams)) {
        toolchain_error("cannot run '%s': %s", arguments.items[0], strerror(errno));
        return;
    }
    replace_running(toolchain, 0, process->id);
}

int toolchain_finish(Toolchain *toolchain, Process *process) {
    if (!process->id)
        return toolchain->dry_run ? EXIT_SUCCESS : EXIT_FAILURE;
    int status = process_wait(process);
    replace_running(toolchain, process->id, 0);
    process->id = 0;
    return status == PROCESS_FAILED ? EXIT_FAILURE : status;
}

int toolchain_run(Toolchain *toolchain, const Words *command, Text *output, Text *errors) {
    Process process;
    toolchain_start(toolchain, &process, command, (ProcessOutput){output, .errors = errors});
    return toolchain_finish(toolchain, &process);
}

bool toolchain_read(const char *path, Text *contents) {
    return path && (file_read(path, contents) ||
                    toolchain_error("cannot read '%s': %s", path, strerror(errno)));
}

bool toolchain_write(const char *path, const Text *contents) {
    return path && (file_write(path, contents->bytes, contents->length) ||
                    toolchain_error("cannot write '%s': %s", path, strerror(errno)));
}

bool toolchain_publish(const char *path, const Text *contents) {
    if (strcmp(path, "-") == 0)
        return (fwrite(text_string(contents), 1, contents->length, stdout) == contents->length &&
                fflush(stdout) == 0) ||
               toolchain_error("cannot write the output: %s", strerror(errno));
    /* /dev/null, a pipe or a link must be written to, not replaced. */
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return toolchain_write(path, contents);
    const char *slash = strrchr(path, '/');
    const char *partial = arena_format(contents->arena, "%.*s.heddle-%d.part",
                                       slash ? (int)(slash + 1 - path) : 0, path, (int)getpid());
    if (file_write(partial, contents->bytes, contents->length) && rename(partial, path) == 0)
        return true;
    toolchain_error("cannot write '%s': %s", path, strerror(errno));
    (void)unlink(partial);
    return false;
}
