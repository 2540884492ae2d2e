/* Run-time errors. OpenACC has no way to return one, so each ends the program. */
#ifndef HEDDLE_ERROR_H
#define HEDDLE_ERROR_H

#include "base/inlining.h"
#include "base/scoped.h"
#include "heddle_abi.h"

#include <stdbool.h>

/* The site of a library call, which has a name and no line. */
#define CALL_SITE ((HeddleSite){__func__, 0})

typedef struct {
    char text[1024];
} SiteText;

/* "file.c:12", or "acc_copyin". */
SiteText site_text(HeddleSite site);

/* Prints "heddle: SITE: SEVERITY: MESSAGE". A site without a file is left out. */
void report(HeddleSite site, const char *severity, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Calls the program's error routine, flushes its output and exits with status 1. Exit handlers do
 * not run: they might call back into a library that holds locks, or wait for a faulted device. */
_Noreturn void stop_program(void);

/* Whether the error routine has been called. The runtime's locks may then be held for good. */
bool program_is_stopping(void);

#define fail(site, ...) (report(site, "error", __VA_ARGS__), stop_program())

static inline void fail_on(HeddleSite site, const char *error) {
    if (error)
        fail(site, "%s", error);
}

/* Fortran's output has buffers of its own, which stopping would lose. */
void flush_before_errors(void (*flush)(int unit));

/* A copy that outlasts the library that the text lies in. Equal texts share one. */
const char *lasting_string(const char *text);

/* Like realloc, but never NULL. */
void *resize(void *memory, size_t bytes);

/* Zeroed, and never NULL. */
void *allocate(size_t bytes);

/* Points to one more element of an array on the heap that has `items`, `count` and `capacity`. */
#define list_add(list)                                                                             \
    __extension__({                                                                                \
        if ((list)->count == (list)->capacity)                                                     \
            (list)->items = (__typeof__((list)->items))resize(                                     \
                (void *)(list)->items,                                                             \
                ((list)->capacity += (list)->capacity + 16) * sizeof *(list)->items);              \
        &(list)->items[(list)->count++];                                                           \
    })

#endif
