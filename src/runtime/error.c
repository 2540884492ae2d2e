/* Printing run-time errors, and stopping. */
#include "runtime/error.h"

#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

SiteText site_text(HeddleSite site) {
    SiteText result;
    if (site.line)
        snprintf(result.text, sizeof result.text, "%s:%d", site.file, site.line);
    else
        snprintf(result.text, sizeof result.text, "%s", site.file ? site.file : "");
    return result;
}

void report(HeddleSite site, const char *severity, const char *format, ...) {
    Arena *arena = arena_create();
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(arena, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "heddle: %s%s%s: %s\n", site_text(site).text, site.file ? ": " : "", severity,
            message);
    arena_destroy(arena);
}

void stop_program(void) {
    fflush(NULL);
    _exit(EXIT_FAILURE);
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
