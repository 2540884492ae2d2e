/* The `heddle` program: picks a command. */
#include "cli/heddle_commands.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name, *summary;
    int (*run)(Arena *, char **); /* NULL for one that is planned */
    const char *help;
} Command;

static const Command commands[] = {
    {"explain", "show how each region of a C file would run on a GPU", command_explain,
     "usage: heddle explain FILE.c [options] [cc flags]\n"
     "\n"
     "Plans each region as a launch would, with no GPU. Arrays are taken to be distinct\n"
     "and aligned. Times are predictions.\n"
     "\n"
     "  --device NAME     h100 (the default), h200, a100, v100 or l40s; or nvidia for\n"
     "                    this machine's first GPU\n"
     "  --set NAME=VALUE  give an integer parameter or variable a value; may be repeated\n"
     "  --json            print one JSON object\n"
     "  --emit ir|cuda    print the IR, or the kernels, and no plan\n"
     "\n"
     "HEDDLE_DISABLE and HEDDLE_SCHEDULE apply as they do to a running program.\n"},
    {"devices", "list the devices found, and the GPUs that can be planned for", command_devices,
     "usage: heddle devices [--check | --calibrate]\n"
     "\n"
     "  --check      run small test kernels on a GPU\n"
     "  --calibrate  measure a GPU, and save its rates for the cost model\n"
     "\n"
     "ACC_DEVICE_TYPE and ACC_DEVICE_NUM choose the GPU. Calibrate it while it is idle.\n"},
    {"cache", "show or clear the cache of compiled kernels", command_cache,
     "usage: heddle cache [--clear]\n"
     "\n"
     "Prints where compiled kernels are kept, and their size. HEDDLE_CACHE_DIR moves them.\n"
     "\n"
     "  --clear  remove them\n"},
    {"tune", NULL, NULL, NULL},
    {"profile", NULL, NULL, NULL},
    {"verify", NULL, NULL, NULL},
};

int command_error(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("heddle: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}

static void print_help(FILE *stream) {
    fputs("usage: heddle COMMAND [arguments]\n\n", stream);
    for (int k = 0; k < COUNT_OF(commands); k++)
        if (commands[k].run)
            fprintf(stream, "  %-8s %s\n", commands[k].name, commands[k].summary);
    fputs("\n'heddle COMMAND --help' says more, and 'heddle --version' gives the version.\n"
          "Programs are compiled with heddlecc.\n",
          stream);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int run_command(const Command *command, char **arguments) {
    if (!command->run)
        return command_error(STATUS_FAILURE, "'heddle %s' is not available yet", command->name);
    for (char **word = arguments; *word; word++)
        if (asks_for_help(*word)) {
            fputs(command->help, stdout);
            return STATUS_SUCCESS;
        }
    Arena *arena = arena_create();
    int status = command->run(arena, arguments);
    arena_destroy(arena);
    return status;
}

static int dispatch(char **words) {
    if (asks_for_help(words[0]) || strcmp(words[0], "help") == 0) {
        print_help(stdout);
        return STATUS_SUCCESS;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("heddle " HEDDLE_VERSION);
        return STATUS_SUCCESS;
    }
    for (int k = 0; k < COUNT_OF(commands); k++)
        if (strcmp(words[0], commands[k].name) == 0)
            return run_command(&commands[k], words + 1);
    return command_error(STATUS_USAGE, "unknown command '%s'; 'heddle --help' lists them",
                         words[0]);
}

int main(int count, char **words) {
    if (count < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    int status = dispatch(words + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_error(STATUS_FAILURE, "cannot write the output: %s", strerror(errno));
    return status;
}
