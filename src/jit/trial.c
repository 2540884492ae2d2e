#include "jit/trial.h"

#include "base/cores.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_THREADS = 8, STACK_BYTES = 64 << 20 };

/* Kernels that share a run of NVRTC also share a cubin, of which each keeps and loads a copy. So
 * their texts together stay about this short. */
enum { MOST_TOGETHER = 12, LONGEST_TEXT_TOGETHER = 384 << 10 };

/* ---- Threads ---- */

typedef struct {
    void (*job)(void *context, int number);
    void *context;
    int count;
    atomic_int next;
} Jobs;

static _Thread_local bool is_in_job;

static void *take_jobs(void *context) {
    Jobs *jobs = context;
    is_in_job = true;
    for (int k; (k = jobs->next++) < jobs->count;)
        jobs->job(jobs->context, k);
    is_in_job = false;
    return NULL;
}

static int thread_count(void) {
    int cores = is_in_job ? 1 : count_cores();
    return cores < MOST_THREADS ? cores : MOST_THREADS;
}

void side_by_side(int count, void (*job)(void *context, int number), void *context) {
    int started = 0, most = count > 1 ? thread_count() : 1;
    if (most == 1) {
        for (int k = 0; k < count; k++)
            job(context, k);
        return;
    }
    Jobs jobs = {job, context, .count = count};
    pthread_t helpers[MOST_THREADS];
    while (started + 1 < most && started + 1 < count &&
           start_on_any_core(&helpers[started], STACK_BYTES, take_jobs, &jobs))
        started++;
    take_jobs(&jobs);
    while (started)
        pthread_join(helpers[--started], NULL);
}

/* ---- Trials ---- */

/* Each group of trials is one job. */
typedef struct {
    Trials trials;
    int groups;
    const Target *target;
    bool measure;
    const Device *device; /* or NULL */
} Round;

static bool build(Arena *arena, const Round *round, const Trial *trial, bool measure,
                  Variant *variant) {
    return variant_build(arena, &trial->guard, NULL, &trial->situation, round->target, measure,
                         variant, NULL);
}

static void run_trial(const Round *round, Trial *trial) {
    Arena *arena = arena_create();
    Variant variant;
    trial->state = round->measure ? TRIAL_MEASURED : TRIAL_ESTIMATED;
    trial->us = INFINITY;
    if (build(arena, round, trial, round->measure, &variant)) {
        trial->us = variant.plan.predicted_us;
        trial->unhindered_us = variant.plan.unhindered_us;
        trial->instructions = variant.plan.instructions;
        trial->overfills = variant.plan.overfills;
        trial->copies = volume_of(variant.plan.schedule.coarsen);
        trial->footprint_bytes = variant.plan.footprint_bytes;
        trial->registers =
            variant.resources.known ? variant.resources.registers : variant.plan.registers;
        trial->local_bytes = variant.resources.local_bytes;
        if (round->device)
            device_compile_ahead(round->device, &variant.source);
    }
    arena_destroy(arena);
}

/* Compiles what each of the trials will ask for first. */
static void compile_together(const Round *round, Trial *const *trials, int count) {
    Arena *arena = arena_create();
    VECTOR(KernelSource) sources = {0};
    size_t length = 0;
    for (int k = 0; k < count; k++) {
        Variant variant;
        if (trials[k]->state == TRIAL_MEASURED || !build(arena, round, trials[k], false, &variant))
            continue;
        vector_push(arena, &sources, variant.source);
        length += strlen(variant.source.text);
        if (length < LONGEST_TEXT_TOGETHER)
            continue;
        device_compile_together(round->target, sources.items, sources.count);
        length = sources.count = 0;
    }
    device_compile_together(round->target, sources.items, sources.count);
    arena_destroy(arena);
}

static void run_group(void *context, int group) {
    const Round *round = context;
    int first = group * round->trials.count / round->groups;
    int count = (group + 1) * round->trials.count / round->groups - first;
    if (count > 1)
        compile_together(round, round->trials.items + first, count);
    for (int k = first; k < first + count; k++)
        run_trial(round, round->trials.items[k]);
}

static void run_round(Round *round) {
    int count = round->trials.count, threads = thread_count();
    int turns = (count + threads * MOST_TOGETHER - 1) / (threads * MOST_TOGETHER);
    bool compiles = count > threads && round->measure &&
                    device_compiler_version(round->target->gpu.architecture, NULL);
    round->groups = compiles ? turns * threads : count;
    side_by_side(round->groups, run_group, round);
}

void run_trials(const Trials *trials, const Target *target, bool measure) {
    Arena *arena = arena_create();
    Round round = {.target = target, .measure = measure};
    vector_each(trial, trials)
        if ((*trial)->state < (measure ? TRIAL_MEASURED : TRIAL_ESTIMATED))
            vector_push(arena, &round.trials, *trial);
    run_round(&round);
    arena_destroy(arena);
}

void compile_trials(const Trials *trials, const Device *device) {
    run_round(&(Round){*trials, .target = device_target(device), .measure = true, device});
}
