/* The cores that the process may use. Under MPI that is often just one. */
#ifndef HEDDLE_CORES_H
#define HEDDLE_CORES_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

int count_cores(void);

/* Starts a thread that may run on any of them. `stack_bytes` may be 0, for the usual size. */
bool start_on_any_core(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *argument);

#endif
