/* Other programs, whole files and temporary directories.
 *
 * Output is captured in anonymous files, not pipes, so a program never blocks on a reader that is
 * waiting for another one. */
#include "base/process.h"

#include "base/cores.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_keeping_errno(int file) {
    int cause = errno;
    if (file >= 0)
        close(file);
    errno = cause;
}

static bool read_to_end(int file, Text *contents) {
    char buffer[16384];
    for (;;) {
        ssize_t count = read(file, buffer, sizeof buffer);
        if (count > 0)
            text_add_bytes(contents, buffer, (size_t)count);
        else if (count == 0)
            return true;
        else if (errno != EINTR)
            return false;
    }
}

typedef struct {
    pid_t *id;
    const char *const *arguments;
    const posix_spawn_file_actions_t *actions;
} Spawning;

/* Gives 0, or the cause of its failure. */
static int start_child(void *passed) {
    const Spawning *child = passed;
    /* A compiler must be able to wait for its own children, even if this program ignores them. */
    posix_spawnattr_t attributes;
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &children);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int cause = posix_spawnp(child->id, child->arguments[0], child->actions, &attributes,
                             (char *const *)child->arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

/* Destroys the actions. */
static bool spawn_with(posix_spawn_file_actions_t *actions, Process *process,
                       const char *const *arguments) {
    int cause = call_on_any_core(start_child, &(Spawning){&process->id, arguments, actions});
    posix_spawn_file_actions_destroy(actions);
    errno = cause;
    return !cause;
}

static bool spawn(Process *process, const char *const *arguments, int input) {
    bool shared = process->capture.errors && process->capture.errors == process->capture.output;
    int errors_file = shared ? process->output_file : process->errors_file;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (process->output_file >= 0)
        posix_spawn_file_actions_adddup2(&actions, process->output_file, STDOUT_FILENO);
    if (errors_file >= 0)
        posix_spawn_file_actions_adddup2(&actions, errors_file, STDERR_FILENO);
    return spawn_with(&actions, process, arguments);
}

static bool open_capture(int *file) {
    *file = memfd_create("heddle-output", MFD_CLOEXEC);
    return *file >= 0;
}

bool process_start(Process *process, const char *const *arguments, ProcessOutput capture) {
    *process = (Process){.capture = capture, .output_file = -1, .errors_file = -1};
    bool separate_errors = capture.errors && capture.errors != capture.output;
    int ends[2] = {-1, -1};
    bool has_started =
        (!capture.is_fed || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) &&
        (!capture.output || open_capture(&process->output_file)) &&
        (!separate_errors || open_capture(&process->errors_file)) &&
        spawn(process, arguments, ends[0]);
    close_keeping_errno(ends[0]);
    process->line = ends[1];
    if (has_started)
        return true;
    close_keeping_errno(process->line);
    close_keeping_errno(process->output_file);
    close_keeping_errno(process->errors_file);
    *process = (Process){0};
    return false;
}

void process_feed(Process *process, const Text *input) {
    if (!process->id)
        return;
    for (size_t done = 0; done < input->length;) {
        ssize_t count =
            send(process->line, input->bytes + done, input->length - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            break;
        done += count > 0 ? (size_t)count : 0;
    }
    shutdown(process->line, SHUT_WR);
}

static bool collect(int file, Text *text) {
    if (file < 0)
        return true;
    bool collected = lseek(file, 0, SEEK_SET) == 0 && read_to_end(file, text);
    close_keeping_errno(file);
    return collected;
}

int process_wait(Process *process) {
    int status = 0;
    pid_t ended;
    if (process->capture.is_fed)
        close(process->line);
    do
        ended = waitpid(process->id, &status, 0);
    while (ended < 0 && errno == EINTR);
    bool has_ended = ended >= 0 || errno == ECHILD;
    bool has_output = collect(process->output_file, process->capture.output);
    bool has_errors = collect(process->errors_file, process->capture.errors);
    if (!has_ended || !has_output || !has_errors)
        return PROCESS_FAILED;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int process_run(const char *const *arguments, ProcessOutput capture) {
    Process process;
    return process_start(&process, arguments, capture) ? process_wait(&process) : PROCESS_FAILED;
}

int process_run_apart(const char *const *arguments, const char *input) {
    Process process = {.output_file = -1, .errors_file = -1};
    size_t length = strlen(input);
    int file = memfd_create("heddle-input", MFD_CLOEXEC);
    DIR *files = file >= 0 && pwrite(file, input, length, 0) == (ssize_t)length
                     ? opendir("/proc/self/fd")
                     : NULL;
    bool has_started = false;
    if (files) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, file, STDIN_FILENO);
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
        for (const struct dirent *entry; (entry = readdir(files));) {
            int open_file = (int)strtol(entry->d_name, NULL, 10);
            if (open_file > STDERR_FILENO)
                posix_spawn_file_actions_addclose(&actions, open_file);
        }
        closedir(files);
        has_started = spawn_with(&actions, &process, arguments);
    }
    close_keeping_errno(file);
    return has_started ? process_wait(&process) : PROCESS_FAILED;
}

bool is_plain_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_read(const char *path, Text *contents) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool whole = file >= 0 && read_to_end(file, contents);
    close_keeping_errno(file);
    return whole;
}

bool file_write(const char *path, const void *bytes, size_t length) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    bool whole = length == 0 || fwrite(bytes, 1, length, file) == length;
    return fclose(file) == 0 && whole;
}

char *temporary_directory_create(Arena *arena) {
    const char *parent = getenv("TMPDIR");
    char *path = NULL;
    if (parent && *parent)
        path = mkdtemp(arena_format(arena, "%s/heddle-XXXXXX", parent));
    /* Batch systems often pass on a TMPDIR that the compute node lacks. */
    return path ? path : mkdtemp(arena_string(arena, "/tmp/heddle-XXXXXX"));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

void temporary_directory_remove(const char *path) {
    enum { OPEN_DIRECTORIES = 8 };
    nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}
