#include "jit/trial.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 8, STACK_BYTES = 64 << 20 };

typedef struct {
    const Trials *trials;
    const Target *target;
    bool measure;
    atomic_int next;
} Queue;

static void run_trial(const Queue *queue, Trial *trial) {
    Arena *arena = arena_create();
    Key key;
    Variant variant;
    key_of(&trial->guard, &trial->situation, 0, &key);
    trial->is_done = true;
    trial->us = INFINITY;
    if (variant_build(arena, &trial->guard, &key, &trial->situation, queue->target, queue->measure,
                      &variant, NULL)) {
        trial->us = variant.plan.predicted_us;
        trial->registers =
            variant.resources.known ? variant.resources.registers : variant.plan.registers;
        trial->local_bytes = variant.resources.local_bytes;
    }
    arena_destroy(arena);
}

static void *take_trials(void *context) {
    Queue *queue = context;
    for (int k; (k = queue->next++) < queue->trials->count;)
        if (!queue->trials->items[k]->is_done)
            run_trial(queue, queue->trials->items[k]);
    return NULL;
}

/* Under MPI each process is often bound to one core. */
int trial_threads(void) {
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return count < MOST_THREADS ? count : MOST_THREADS;
}

void run_trials(const Trials *trials, const Target *target, bool measure) {
    Queue queue = {trials, target, .measure = measure};
    int open = 0, started = 0, most = trial_threads();
    vector_each(trial, trials)
        open += !(*trial)->is_done;
    pthread_t helpers[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (started + 1 < most && started + 1 < open &&
           pthread_create(&helpers[started], &attributes, take_trials, &queue) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    take_trials(&queue);
    while (started)
        pthread_join(helpers[--started], NULL);
}
