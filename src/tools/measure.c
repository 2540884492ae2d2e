#include "tools/measure.h"

#include "jit/region.h"
#include "tools/tools.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { MOST_SAMPLES = 9, FEWEST_SAMPLES = 3, COMPILER_STACK_BYTES = 16 << 20 };
static const double enough_us = 50e3;

static _Thread_local Contender *being_compiled;

DeviceError measure_kernel_step(const ObservedKernel *kernel) {
    Contender *contender = being_compiled;
    if (!contender)
        return plain_kernel(kernel);
    if (kernel->kernel->region != contender->region_steered)
        return NULL;
    if (!contender->heaviest ||
        kernel->variant->plan.predicted_us > contender->heaviest->plan.predicted_us) {
        contender->heaviest = kernel->variant;
        contender->heaviest_kernel = kernel->kernel;
    }
    return NULL;
}

bool measure_withholds(const Diagnostics *diagnostics) {
    if (!being_compiled || !being_compiled->clauses)
        return false;
    vector_each(said, &diagnostics->list)
        being_compiled->was_refused |= said->severity == SEVERITY_WARNING;
    return true;
}

const char *bench_open(Bench *bench, const ObservedLaunch *launch) {
    *bench = (Bench){.launch = launch};
    double us;
    DeviceError error = wait_for_all_streams(launch->device);
    if (error || (error = device_event_create(launch->device, &bench->start)) ||
        (error = device_event_create(launch->device, &bench->end)) ||
        (error = device_event_record(launch->queue, bench->start)))
        return bench->error = error;
    error = device_event_elapsed(launch->device, bench->start, bench->start, &us);
    return error && device_is_emulated(launch->device)
               ? "the emulated device shows what a GPU computes, but its times mean nothing"
               : error;
}

void bench_close(Bench *bench) {
    snapshot_release(&bench->snapshot);
    device_event_destroy(bench->launch->device, bench->start);
    device_event_destroy(bench->launch->device, bench->end);
}

static DeviceError enqueue(const ObservedLaunch *launch, const Contender *contender,
                           DeviceQueue *queue) {
    if (!contender->is_unfused)
        return jit_launch(contender->region, launch->device, queue, launch->whole.arguments);
    DeviceError error = NULL;
    for (int k = 0; k < launch->part_count && !error; k++)
        error =
            jit_launch(launch->parts[k].region, launch->device, queue, launch->parts[k].arguments);
    return error;
}

typedef struct {
    const ObservedLaunch *launch;
    Contender *contender;
    pthread_t thread;
    bool has_thread;
} Job;

static DeviceError steer(const JitRegion *whole, Contender *contender) {
    DeviceError error =
        jit_steered(whole, whole->parts.count ? "" : contender->clauses, 0, &contender->region);
    for (int k = 0; !error && k < whole->parts.count; k++)
        if (jit_signature(whole->parts.items[k])->ir == contender->region_steered)
            error = jit_steered(whole->parts.items[k], contender->clauses, 0,
                                &contender->region->parts.items[k]);
    return error;
}

static void *compile(void *context) {
    const Job *job = context;
    const ObservedLaunch *launch = job->launch;
    Contender *contender = being_compiled = job->contender;
    DeviceQueue *queue = NULL;
    contender->region = launch->whole.region;
    if ((contender->clauses && !contender->is_unfused && steer(launch->whole.region, contender)) ||
        device_queue_open(launch->device, launch->stream, &queue) ||
        enqueue(launch, contender, queue))
        contender->region = NULL;
    if (queue)
        device_queue_close(queue);
    being_compiled = NULL;
    return NULL;
}

void bench_compile(const Bench *bench, Contender *contenders, int count) {
    Job jobs[count + 1];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, COMPILER_STACK_BYTES);
    for (int k = 0; k < count; k++) {
        jobs[k] = (Job){.launch = bench->launch, .contender = &contenders[k]};
        jobs[k].has_thread = pthread_create(&jobs[k].thread, &attributes, compile, &jobs[k]) == 0;
    }
    for (int k = 0; k < count; k++)
        if (jobs[k].has_thread)
            pthread_join(jobs[k].thread, NULL);
        else
            compile(&jobs[k]);
    pthread_attr_destroy(&attributes);
}

void bench_run(Bench *bench, const Contender *contender) {
    DeviceQueue *queue = bench->launch->queue;
    DeviceError error = bench->error;
    error = error ? error : snapshot_restore(&bench->snapshot);
    error = error ? error : device_event_record(queue, bench->start);
    error = error ? error : enqueue(bench->launch, contender, queue);
    bench->error = error ? error : device_event_record(queue, bench->end);
}

bool bench_agrees(Bench *bench, const Contender *contender) {
    bool agrees = false;
    bench_run(bench, contender);
    if (!bench->error)
        bench->error = snapshot_check(&bench->snapshot, &agrees);
    return agrees;
}

static int compare_times(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

Time bench_time(Bench *bench, const Contender *contender) {
    double samples[MOST_SAMPLES], spent_us = 0;
    int count = 0;
    while (count < MOST_SAMPLES && (count < FEWEST_SAMPLES || spent_us < enough_us)) {
        bench_run(bench, contender);
        if (!bench->error)
            bench->error = device_event_elapsed(bench->launch->device, bench->start, bench->end,
                                                &samples[count]);
        if (bench->error)
            return (Time){INFINITY, 0};
        spent_us += samples[count++];
    }
    qsort(samples, (size_t)count, sizeof *samples, compare_times);
    double median = samples[count / 2];
    return (Time){median, (samples[count - 1 - count / 4] - samples[count / 4]) / median};
}
