#include "tools/measure.h"

#include "base/cores.h"
#include "jit/jit_region.h"
#include "tools/host_snapshot.h"
#include "tools/tools.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_SAMPLES = 9, FEWEST_SAMPLES = 3, COMPILER_STACK_BYTES = 16 << 20 };
static const double enough_us = 50e3;

typedef struct {
    const Bench *bench;
    Contender *contender;
    pthread_t thread;
    bool has_thread;
} ContenderJob;

static _Thread_local const ContenderJob *compiling;

static void note_variant(const IrKernel *kernel, const Variant *variant) {
    Contender *contender = compiling->contender;
    uint64_t seed = contender->fingerprint + (uint64_t)variant->plan.schedule.registers;
    seed = XXH3_64bits_withSeed(variant->plan.schedule.block, sizeof variant->plan.schedule.block,
                                seed);
    contender->fingerprint =
        XXH3_64bits_withSeed(variant->source.text, strlen(variant->source.text), seed);
    for (int k = 0; k < compiling->bench->launch->part_count; k++) {
        Heaviest *heaviest = &contender->heaviest[k];
        if (kernel->region == jit_signature(compiling->bench->launch->parts[k].region)->ir &&
            (!heaviest->variant ||
             variant->plan.predicted_us > heaviest->variant->plan.predicted_us))
            *heaviest = (Heaviest){variant, kernel->at.line};
    }
}

DeviceError measure_kernel_step(const ObservedKernel *kernel) {
    if (!compiling)
        return plain_kernel(kernel);
    note_variant(kernel->kernel, kernel->variant);
    return NULL;
}

bool measure_host_step(HostLaunch *launch) {
    bool runs = host_trial_step(launch);
    if (compiling && launch->variant)
        note_variant(host_kernel_guard(launch->steered)->kernel, launch->variant);
    return runs;
}

bool measure_withholds(const Diagnostics *diagnostics) {
    if (!compiling)
        return false;
    vector_each(said, &diagnostics->list)
        compiling->contender->warnings += said->severity == SEVERITY_WARNING;
    return true;
}

const char *bench_open(Bench *bench, const ObservedLaunch *launch, const ObservedHostRegion *host) {
    *bench = (Bench){launch, .host = host};
    if (host)
        return host->disabled == OPTIMIZE_ALL ? "HEDDLE_DISABLE leaves the host no schedules"
                                              : NULL;
    double us;
    DeviceError error = device_wait_all(launch->device);
    if (error || (error = device_event_create(launch->device, &bench->start)) ||
        (error = device_event_create(launch->device, &bench->end)) ||
        (error = device_event_record(launch->queue, bench->start)))
        return bench->error = error;
    error = device_event_elapsed(launch->device, bench->start, bench->start, &us);
    return error && device_is_emulated(launch->device)
               ? "the emulated device shows what a GPU computes, but its times mean nothing; "
                 "tuning needs a real GPU, or the host"
               : error;
}

void bench_close(Bench *bench) {
    snapshot_release(&bench->snapshot);
    if (bench->host)
        return;
    device_event_destroy(bench->launch->device, bench->start);
    device_event_destroy(bench->launch->device, bench->end);
}

static DeviceError enqueue(const ObservedLaunch *launch, const Contender *contender,
                           DeviceQueue *queue) {
    return jit_launch(contender->region, launch->device, queue, launch->whole.arguments);
}

static DeviceError steer(const JitRegion *whole, Contender *contender) {
    const char *own = whole->parts.count ? NULL : contender->clauses[0];
    RETURN_IF_ERROR(jit_steered(whole, own ? own : "", 0, &contender->region));
    for (int k = 0; k < whole->parts.count; k++)
        if (contender->clauses[k])
            RETURN_IF_ERROR(jit_steered(whole->parts.items[k], contender->clauses[k], 0,
                                        &contender->region->parts.items[k]));
    return NULL;
}

const Schedule *contender_request(const Contender *contender, int part) {
    const JitRegion *whole = contender->region;
    return (whole->parts.count ? whole->parts.items[part] : whole)->request;
}

/* Goes through the launch, whose kernels are compiled and do not run. */
static DeviceError rehearse(const Bench *bench, Contender *contender) {
    const ObservedLaunch *launch = bench->launch;
    if (bench->host) {
        contender->on_host = host_trial_rehearse(bench->host, contender->region);
        return NULL;
    }
    DeviceQueue *queue = NULL;
    RETURN_IF_ERROR(device_queue_open(launch->device, launch->stream, &queue));
    DeviceError error = enqueue(launch, contender, queue);
    device_queue_close(queue);
    return error;
}

static void *compile(void *context) {
    const ContenderJob *job = compiling = context;
    if (steer(job->bench->launch->whole.region, job->contender) ||
        rehearse(job->bench, job->contender))
        job->contender->region = NULL;
    compiling = NULL;
    return NULL;
}

void bench_compile(const Bench *bench, Contender *contenders, int count) {
    ContenderJob jobs[count + 1];
    for (int k = 0; k < count; k++) {
        jobs[k] = (ContenderJob){.bench = bench, .contender = &contenders[k]};
        jobs[k].has_thread =
            start_on_any_core(&jobs[k].thread, COMPILER_STACK_BYTES, compile, &jobs[k]);
    }
    for (int k = 0; k < count; k++)
        if (jobs[k].has_thread)
            pthread_join(jobs[k].thread, NULL);
        else
            compile(&jobs[k]);
}

const char *bench_save(Arena *arena, Bench *bench, const Contender *contender) {
    if (!bench->host)
        return snapshot_take(arena, bench->launch, &bench->snapshot);
    RETURN_IF_ERROR(contender->on_host.excuse);
    bench->snapshot = contender->on_host.written;
    bench->snapshot.launch = bench->launch;
    return host_snapshot_take(&bench->snapshot);
}

void bench_run(Bench *bench, const Contender *contender) {
    if (bench->host) {
        host_snapshot_before_run(&bench->snapshot);
        bench->host_us = host_trial_run(bench->host, &contender->on_host);
        host_snapshot_after_run(&bench->snapshot);
        return;
    }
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
        samples[count] = bench->host_us;
        if (!bench->error && !bench->host)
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
