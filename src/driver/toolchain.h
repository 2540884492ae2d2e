/* The programs that a compile runs, and the private directory that they work in. */
#ifndef HEDDLE_TOOLCHAIN_H
#define HEDDLE_TOOLCHAIN_H

#include "base/process.h"
#include "base/words.h"

#include <signal.h>

enum { MOST_RUNNING = 8 };

/* The environment variable that names it, its default, and for messages what it may be. */
typedef struct {
    const char *variable, *usual, *choices;
} HostCompiler;

typedef struct {
    Arena *arena;
    const char *include_directory, *library_directory, *translator;
    Words host;     /* the host's C compiler */
    Words compiler; /* the one for the program's own language, which also links */
    bool is_clang;  /* known once something has been preprocessed */
    bool verbose;   /* print each command */
    bool dry_run;   /* and do not run it */

    const char *directory;
    int file_count;
    volatile sig_atomic_t signal_number, running[MOST_RUNNING];
} Toolchain;

/* Prints "PROGRAM: error: TEXT". Returns false. */
bool toolchain_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Finds heddle's files around the running program, and the host's compilers; a `compiler` of zeros
 * is C's. False after an error. */
bool toolchain_open(Toolchain *toolchain, Arena *arena, HostCompiler compiler);

/* Removes the private directory. */
void toolchain_close(Toolchain *toolchain);

/* For a signal handler: passes the signal to the running programs, and lets no more start. */
void toolchain_interrupt(Toolchain *toolchain, int signal_number);

/* The path for a file in a new private directory. NULL after an error. */
const char *toolchain_temporary(Toolchain *toolchain, const char *name);

/* A new command for `host`, or for `compiler`, with these flags. */
Words toolchain_host_command(const Toolchain *toolchain, const Words *flags);
Words toolchain_compiler_command(const Toolchain *toolchain, const Words *flags);

/* Finishing gives the exit status, also after a failed start; then the process counts as none. */
void toolchain_start(Toolchain *toolchain, Process *process, const Words *command,
                     ProcessOutput streams);
int toolchain_finish(Toolchain *toolchain, Process *process);
int toolchain_run(Toolchain *toolchain, const Words *command, Text *output, Text *errors);

/* These report their errors. A NULL path is an error that has been reported already. */
bool toolchain_read(const char *path, Text *contents);
bool toolchain_write(const char *path, const Text *contents);

/* Writes a file of the user's, whole or not at all. "-" is standard output. */
bool toolchain_publish(const char *path, const Text *contents);

#endif
