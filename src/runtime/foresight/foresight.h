/* What the program will do once libheddle returns to it, as its machine code shows. That is the
 * same for every language and compiler, and sees through files and libraries.
 *
 * Its next directive comes *at once* if every path gets there within a few thousand instructions,
 * and with no loop, system call, atomic operation or call through a pointer. Nothing else can learn
 * of work that is held back so long, or wait for it: no MPI, CUDA, timer, `sleep`, `fork` or
 * `exit`.
 */
#ifndef HEDDLE_FORESIGHT_H
#define HEDDLE_FORESIGHT_H

#include <stdbool.h>

typedef struct {
    const char *obstacle; /* what may come first, such as "a loop"; NULL if it comes at once */
    const char *callee;   /* the function of a library in which that lies; or NULL */
    bool may_launch;      /* on some path, the directive is one that a held launch can outlast */
} Foresight;

/* `resume` is the return address of the running call of libheddle. */
Foresight foresee_host(const void *resume);

#endif
