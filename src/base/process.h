/* Other programs, whole files and temporary directories. Nothing here uses a shell.
 *
 * A function that returns false or NULL leaves the cause in errno. */
#ifndef HEDDLE_PROCESS_H
#define HEDDLE_PROCESS_H

#include "base/text.h"

#include <stdbool.h>
#include <sys/types.h>

/* Where a program's output goes. A NULL text shares that stream with the caller; the same text for
 * both gets them in the order written. */
typedef struct {
    Text *output, *errors;
    bool is_fed; /* its standard input is a socket, whose other end is the Process's `line` */
} ProcessOutput;

typedef struct {
    pid_t id;
    ProcessOutput capture;
    int output_file, errors_file;
    int line;
} Process;

/* What process_wait and process_run give if the program could not be started or waited for. */
enum { PROCESS_FAILED = -1 };

/* Starts arguments[0], looked up in PATH; `arguments` ends with NULL. Any number may run at once,
 * and be waited for in any order. */
bool process_start(Process *process, const char *const *arguments, ProcessOutput capture);

/* Gives a program that `is_fed` all of its input. If it does not take that, its status will tell.
 */
void process_feed(Process *process, const Text *input);

/* Ends the input, and adds the captured output to its texts. Gives the exit status, or 128 plus the
 * fatal signal. In a program that ignores SIGCHLD or reaps all children the status is lost, and 0
 * is given; so libheddle also looks for what the child was to make. */
int process_wait(Process *process);

int process_run(const char *const *arguments, ProcessOutput capture);

/* The same with `input` to read, no output, and none of this process's files: what it leaves
 * running then keeps no pipe or socket of the program's open. */
int process_run_apart(const char *const *arguments, const char *input);

/* As opposed to a pipe, which can be read only once, or a directory. */
bool is_plain_file(const char *path);

/* Adds the file's bytes to `contents`. Pipes can be read too. */
bool file_read(const char *path, Text *contents);
bool file_write(const char *path, const void *bytes, size_t length);

/* A new directory under TMPDIR or /tmp that only this user can enter. */
char *temporary_directory_create(Arena *arena);

/* Removes it with all that it holds; links are not followed. */
void temporary_directory_remove(const char *path);

#endif
