/* Printing run-time errors, and stopping. */
#include "runtime/error.h"

#include "base/table.h"
#include "openacc.h"
#include "runtime/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*_Atomic error_routine)(char *message);
static _Thread_local const char *last_error;
static atomic_bool is_stopping;
static void (*_Atomic flush_fortran)(int unit);

void flush_before_errors(void (*flush)(int unit)) {
    flush_fortran = flush;
}

APART SiteText site_text(HeddleSite site) {
    SiteText result;
    if (site.line)
        snprintf(result.text, sizeof result.text, "%s:%d", site.file, site.line);
    else
        snprintf(result.text, sizeof result.text, "%s", site.file ? site.file : "");
    return result;
}

void report(HeddleSite site, const char *severity, const char *format, ...) {
    SCRATCH_ARENA(arena);
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(arena, format, arguments);
    va_end(arguments);
    message = arena_format(arena, "heddle: %s%s%s: %s\n", site_text(site).text,
                           site.file ? ": " : "", severity, message);
    if (flush_fortran && strcmp(severity, "error") == 0)
        flush_fortran(-1); /* all units */
    fflush(stdout);
    fputs(message, stderr);
    if (strcmp(severity, "error") == 0)
        last_error = lasting_string(message);
}

void acc_set_error_routine(void (*routine)(char *message)) {
    error_routine = routine;
}

bool program_is_stopping(void) {
    return is_stopping;
}

/* The routine may call exit while this thread holds locks, so what follows is kept off the GPUs. */
APART void stop_program(void) {
    void (*routine)(char *) = atomic_exchange(&error_routine, NULL);
    if (routine) {
        is_stopping = true;
        gpu_abandon();
        routine((char *)(last_error ? last_error : "heddle: error\n"));
    }
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

const char *lasting_string(const char *text) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Table copies;
    HOLD(&lock);
    copies.arena = copies.arena ? copies.arena : arena_create();
    void **place = table_place(&copies, text, strlen(text) + 1);
    return *place = *place ? *place : arena_string(copies.arena, text);
}

void *resize(void *memory, size_t bytes) {
    memory = realloc(memory, bytes ? bytes : 1);
    if (!memory) {
        fputs("heddle: error: out of host memory\n", stderr);
        stop_program();
    }
    return memory;
}

void *allocate(size_t bytes) {
    return memset(resize(NULL, bytes), 0, bytes);
}
