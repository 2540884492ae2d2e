/* The `heddle` program: picks a command. */
#include "tools/command/heddle_commands.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *name, *summary;
    int (*run)(Arena *, char **);
    const char *help;
} Command;

static const Command commands[] = {
    {"explain", "show how each region would run", command_explain,
     "usage: heddle explain FILE... [options] [cc flags]\n"
     "\n"
     "Plans each region as a launch would, with no GPU. Arrays are taken to be distinct\n"
     "and aligned. Regions may call the routines of any of the files. Times are predictions.\n"
     "\n"
     "  --device NAME     h100 (the default), h200, a100, v100 or l40s; nvidia for this\n"
     "                    machine's first GPU; or host for its processor\n"
     "  --set NAME=VALUE  give an integer parameter or variable a value; may be repeated\n"
     "  --details         also print the model's figures, and the nearest shapes that lost\n"
     "  --json            print one JSON object\n"
     "  --alternatives    list every shape that was priced, and why it lost\n"
     "  --emit ir|cuda|c  print the IR, or the kernels for a GPU or the host\n"
     "  --emit ir:PASS    print each kernel's IR after that pass; 'ir:' names the passes\n"
     "  --emit schedule   print the choices as a schedule file\n"
     "\n"
     "HEDDLE_DISABLE and HEDDLE_SCHEDULE apply as they do to a running program.\n"
     "\n"
     "examples:\n"
     "  heddle explain heat.c --set n=8192 -DNDEBUG\n"
     "  heddle explain heat.c --device host --set n=8192\n"
     "  heddle explain heat.c --emit schedule > heat.schedule\n"},
    {"devices", "list the devices found, and the GPUs that can be planned for", command_devices,
     "usage: heddle devices [--check | --calibrate]\n"
     "\n"
     "  --check      run small test kernels on a GPU\n"
     "  --calibrate  measure a GPU, and save its rates for the cost model\n"
     "\n"
     "ACC_DEVICE_TYPE and ACC_DEVICE_NUM choose the GPU. Calibrate it while it is idle.\n"
     "\n"
     "example:\n"
     "  ACC_DEVICE_NUM=1 heddle devices --calibrate\n"},
    {"cache", "show or clear the cache of compiled kernels", command_cache,
     "usage: heddle cache [--clear]\n"
     "\n"
     "Prints where compiled kernels are kept, and their size. HEDDLE_CACHE_DIR moves them.\n"
     "\n"
     "  --clear  remove them\n"
     "\n"
     "example:\n"
     "  HEDDLE_CACHE_DIR=/scratch/kernels heddle cache --clear\n"},
    {"profile", "time a program's kernels and transfers", command_profile,
     "usage: heddle profile [options] -- PROGRAM [arguments]\n"
     "\n"
     "Runs the program, and then prints a table of its kernels and transfers to\n"
     "standard error. The emulated device gives predictions, and no times.\n"
     "\n"
     "  --json FILE   also write the figures as JSON\n"
     "  --trace FILE  also write a timeline that Perfetto opens\n"
     "  --html FILE   also write a page with a timeline, a roofline and the source\n"
     "\n"
     "examples:\n"
     "  heddle profile --html heat.html -- ./heat 4096\n"
     "  mpirun -n 4 heddle profile --json run.json -- ./solver  # run.rank0.json ...\n"},
    {"verify", "check each region against its sequential C", command_verify,
     "usage: heddle verify [options] -- PROGRAM [arguments]\n"
     "\n"
     "Runs each launch both on the device and as sequential C, from the same inputs.\n"
     "Stops at the first difference or race, and says whose fault it is. A missing\n"
     "reduction clause is an error even where heddlecc infers it. It is slow: use a\n"
     "small problem. It needs the host's C compiler.\n"
     "\n"
     "  --tolerance X  the relative difference allowed between floating-point results\n"
     "                 (by default 1e-4 for float and 1e-9 for double, and more for sums)\n"
     "  --launches N   check only the first N launches of each region\n"
     "\n"
     "examples:\n"
     "  heddle verify -- ./heat 64\n"
     "  ACC_DEVICE_TYPE=emulated heddle verify --launches 3 -- ./solver small.in\n"},
    {"tune", "measure other schedules inside a program, and keep the best", command_tune,
     "usage: heddle tune [options] -- PROGRAM [arguments]\n"
     "\n"
     "Runs the program on a GPU or the host. At each region's first launch it times\n"
     "other schedules on the real data, and keeps those that win by more than the\n"
     "noise. The program's results stay the same. Ctrl-C keeps the best so far.\n"
     "\n"
     "  -o FILE           the schedule file to write (default: heddle.schedule)\n"
     "  --budget SECONDS  the time to spend on tuning (default: 45)\n"
     "\n"
     "examples:\n"
     "  heddle tune -- ./heat 8192\n"
     "  HEDDLE_SCHEDULE=heddle.schedule ./heat 8192\n"},
};

int command_error(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "heddle: %serror:%s ", style(stderr, STYLE_ERROR), style(stderr, STYLE_PLAIN));
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return status;
}

static void print_help(FILE *stream) {
    fputs("usage: heddle COMMAND [arguments]\n\n", stream);
    for (int k = 0; k < COUNT_OF(commands); k++)
        fprintf(stream, "  %-8s %s\n", commands[k].name, commands[k].summary);
    fputs("\n'heddle COMMAND --help' says more, and 'heddle --version' gives the version.\n"
          "Programs are compiled with heddlecc.\n",
          stream);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int run_command(const Command *command, char **arguments) {
    for (char **word = arguments; *word && strcmp(*word, "--") != 0; word++)
        if (asks_for_help(*word)) {
            fputs(command->help, stdout);
            return STATUS_SUCCESS;
        }
    SCRATCH_ARENA(arena);
    return command->run(arena, arguments);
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
    (void)signal(SIGCHLD, SIG_DFL); /* ignored, it would hide the statuses of programs */
    if (count < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    int status = dispatch(words + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_error(STATUS_FAILURE, "cannot write the output: %s", strerror(errno));
    return status;
}
