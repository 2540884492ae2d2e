/* What lasts until the end of the enclosing block, so that a function may return from anywhere. */
#ifndef HEDDLE_SCOPED_H
#define HEDDLE_SCOPED_H

#include "base/arena.h"

#include <errno.h>
#include <pthread.h>

#define HOLD(mutex)                                                                                \
    __attribute__((cleanup(unlock_held), unused)) pthread_mutex_t *held_mutex =                    \
        (pthread_mutex_lock(mutex), (mutex))

#define SCRATCH_ARENA(name) __attribute__((cleanup(destroy_scratch))) Arena *name = arena_create()

#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) int kept_errno = errno

/* For an error of any type whose zero is success: a message, a CUresult or an exit status. */
#define RETURN_IF_ERROR(call)                                                                      \
    do {                                                                                           \
        __auto_type returned_error = (call);                                                       \
        if (returned_error)                                                                        \
            return returned_error;                                                                 \
    } while (0)

static inline void unlock_held(pthread_mutex_t **mutex) {
    pthread_mutex_unlock(*mutex);
}

static inline void restore_errno(const int *kept) {
    errno = *kept;
}

static inline void destroy_scratch(Arena **arena) {
    arena_destroy(*arena);
}

#endif
