/* Thread-local variables that every directive reads.
 *
 * In a shared library each access to one is a call of __tls_get_addr. The initial-exec model has
 * none, but dlopen would lack the room for libheddle's variables; and before glibc 2.40, TLS
 * descriptors may clobber vector registers after dlopen. So the main thread, which runs most
 * directives, keeps the address. No later thread can have the main one's thread pointer. */
#ifndef HEDDLE_PER_THREAD_H
#define HEDDLE_PER_THREAD_H

#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline bool is_main_thread(void) {
    return syscall(SYS_gettid) == getpid();
}

/* Defines the variable, and own_NAME(), a faster way to say &NAME. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `Type` is a type */
#define PER_THREAD(Type, name)                                                                     \
    static _Thread_local Type name;                                                                \
    static struct {                                                                                \
        void *thread;                                                                              \
        Type *variable;                                                                            \
    } main_##name;                                                                                 \
    __attribute__((constructor)) static void find_main_##name(void) {                              \
        main_##name.variable = &name;                                                              \
        main_##name.thread = is_main_thread() ? __builtin_thread_pointer() : NULL;                 \
    }                                                                                              \
    static inline Type *own_##name(void) {                                                         \
        return __builtin_expect(__builtin_thread_pointer() == main_##name.thread, 1)               \
                   ? main_##name.variable                                                          \
                   : &name;                                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
