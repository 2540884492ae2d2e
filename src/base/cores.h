/* The cores that the process may use. Under MPI that is often just one. */
#ifndef HEDDLE_CORES_H
#define HEDDLE_CORES_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

int count_cores(void);

/* Frees the calling thread during a call, so that a program that it starts has them all. */
int call_on_any_core(int (*call)(void *), void *argument);

/* Starts a thread that may run on any of them. `stack_bytes` may be 0, for the usual size. */
bool start_on_any_core(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *argument);

#endif
