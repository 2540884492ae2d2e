/* Runs a sequence of sweeps while their rows are still in the cache.
 *
 * Each thread walks its trapezoid (trapezoid.h) in small steps, in which every sweep goes as far as
 * those before it allow. Then the trips between the trapezoids follow, sweep after sweep. Every
 * trip runs once, after all that it depends on, so every array ends as it would have. */
#include "runtime/host/host_device.h"

#include "base/log.h"
#include "jit/host_kernel.h"
#include "runtime/error.h"
#include "runtime/host/trapezoid.h"
#include "runtime/per_thread.h"

#include <stdlib.h>

enum {
    MOST_STEPS = 1 << 14,
    SMALL_SHARE = 16,   /* a sweep with less of the bytes, as along a boundary, cuts no wavefront */
    WASTED_SHARE = 4,   /* of a sweep that may lie between the trapezoids */
    WHOLE_VECTORS = 64, /* short trips go by so many */
    SHORT_TRIP_BYTES = 256,
};

typedef struct {
    HostTask task;
    Sweep sweep;
    size_t first_value;
    int first_dependence, end_dependence;
    int64_t bytes, granule;
    bool streams; /* it would by itself, and no other sweep touches what it writes */
} WaitingSweep;

/* A thread's own. Its arrays outlast the wavefront, so that the next allocates nothing. */
typedef struct {
    VECTOR(WaitingSweep) sweeps;
    VECTOR(HeddleValue) values;
    VECTOR(SweepDependence) dependences;
    VECTOR(Trips) trapezoids;  /* by sweep, then by part; one more part probes the middle */
    VECTOR(AddressSpan) spans; /* all that they reach; none meet */
    int parts, most_sweeps;

    /* While it runs: */
    int64_t steps;
    int finishing;  /* the sweep whose trips between the trapezoids run */
    char *partials; /* of the last sweep: room for each step and side, by part */
    int64_t *partial_counts;
} Wavefront;

PER_THREAD(Wavefront, waiting)
static pthread_key_t thread_exit;

static void free_wavefront(void *unused) {
    (void)unused;
    free(waiting.sweeps.items);
    free(waiting.values.items);
    free(waiting.dependences.items);
    free(waiting.trapezoids.items);
    free(waiting.spans.items);
    waiting = (Wavefront){0};
}

static void watch_thread_exits(void) {
    pthread_key_create(&thread_exit, free_wavefront);
}

static Trips *trapezoid(const Wavefront *wave, int sweep, int part) {
    return &wave->trapezoids.items[sweep * (wave->parts + 1) + part];
}

/* What the part would have of the sweep by itself. */
static Trips share_of(const Wavefront *wave, int sweep, int part) {
    int64_t all = wave->sweeps.items[sweep].sweep.trips;
    return part == wave->parts ? (Trips){all / 4, all - all / 4}
                               : (Trips){all * part / wave->parts, all * (part + 1) / wave->parts};
}

static int64_t bytes_reached(const Wavefront *wave) {
    int64_t bytes = 0;
    vector_each(span, &wave->spans)
        bytes += span->end - span->start;
    return bytes;
}

/* ---- Running ---- */

static void run_trips(const Wavefront *wave, int number, int part, Trips trips) {
    const WaitingSweep *sweep = &wave->sweeps.items[number];
    size_t bytes = sweep->task.kernel->partial_bytes;
    if (is_empty(trips))
        return;
    char *partial = bytes ? wave->partials + bytes * (size_t)(part * (wave->steps + 2) +
                                                              wave->partial_counts[part]++)
                          : NULL;
    sweep->task.gang(wave->values.items + sweep->first_value, trips.first, trips.end,
                     sweep->sweep.trips, partial, sweep->streams);
}

/* How far the sweep may go, short of `end`, now that those before it have `done` so much. */
static int64_t end_allowed(const Wavefront *wave, int number, int part, const int64_t *done,
                           int64_t end) {
    const WaitingSweep *sweep = &wave->sweeps.items[number];
    for (int k = sweep->end_dependence - 1; k >= sweep->first_dependence; k--) {
        const SweepDependence *dependence = &wave->dependences.items[k];
        int earlier = dependence->earlier;
        Trips held = trips_held_up(dependence, (Trips){done[number], end},
                                   (Trips){done[earlier], trapezoid(wave, earlier, part)->end});
        end = is_empty(held) ? end : held.first;
    }
    return end;
}

static void walk_trapezoid(void *context, int part) {
    const Wavefront *wave = context;
    int64_t done[SCHEDULE_MAX_SWEEPS] = {0};
    for (int k = 0; k < wave->sweeps.count; k++)
        done[k] = trapezoid(wave, k, part)->first;
    for (int64_t step = 1; step <= wave->steps; step++)
        for (int k = 0; k < wave->sweeps.count; k++) {
            Trips all = *trapezoid(wave, k, part), share = share_of(wave, k, part);
            int64_t end = share.first + (share.end - share.first) * step / wave->steps;
            end = end_allowed(wave, k, part, done, end < all.end ? end : all.end);
            end &= end < all.end ? -wave->sweeps.items[k].granule : -1;
            run_trips(wave, k, part, (Trips){done[k], end});
            done[k] = end > done[k] ? end : done[k];
        }
}

static void run_between_trapezoids(void *context, int part) {
    const Wavefront *wave = context;
    Trips share = share_of(wave, wave->finishing, part),
          walked = *trapezoid(wave, wave->finishing, part);
    run_trips(wave, wave->finishing, part, (Trips){share.first, walked.first});
    run_trips(wave, wave->finishing, part, (Trips){walked.end, share.end});
}

/* A step's data fits the first cache, where rows are short enough. */
static int64_t count_steps(const Wavefront *wave) {
    int64_t steps = bytes_reached(wave) / wave->parts / (target_host()->cpu.l1_bytes + 1), most = 1;
    vector_each(sweep, &wave->sweeps) {
        int64_t own = sweep->sweep.trips / sweep->granule / wave->parts;
        most = own > most ? own : most;
    }
    most = most < MOST_STEPS ? most : MOST_STEPS;
    return steps < 1 ? 1 : steps < most ? steps : most;
}

static void run_wavefront(Wavefront *wave) {
    const WaitingSweep *last = &wave->sweeps.items[wave->sweeps.count - 1];
    const HeddleHostKernel *kernel = last->task.kernel;
    wave->steps = count_steps(wave);
    vector_each(sweep, &wave->sweeps)
        for (int k = sweep->first_dependence; k < sweep->end_dependence; k++) {
            const SweepDependence *dependence = &wave->dependences.items[k];
            sweep->streams &= !dependence->own.writes;
            wave->sweeps.items[dependence->earlier].streams &= !dependence->needed.writes;
        }
    size_t room = (size_t)(wave->steps + 2) * kernel->partial_bytes;
    int64_t *counts = wave->partial_counts =
        room ? allocate((size_t)wave->parts * sizeof *counts) : NULL;
    wave->partials = room ? allocate_lines((size_t)wave->parts, room) : NULL;
    log_line(LOG_UNIT, "wavefront of %d sweeps, in %lld steps on each of %d threads",
             wave->sweeps.count, (long long)wave->steps, wave->parts);
    team_run(wave->parts, walk_trapezoid, wave);
    for (wave->finishing = 1; wave->finishing < wave->sweeps.count; wave->finishing++)
        team_run(wave->parts, run_between_trapezoids, wave);
    for (int part = 0; room && part < wave->parts; part++)
        kernel->finish(wave->values.items + last->first_value, counts[part],
                       wave->partials + (size_t)part * room, (long)kernel->partial_bytes);
    free(wave->partials);
    free(counts);
}

APART static void run_waiting(Wavefront *wave) {
    if (wave->sweeps.count > 1) {
        run_wavefront(wave);
    } else {
        HostTask task = wave->sweeps.items->task;
        task.values = wave->values.items;
        task.sweep = &wave->sweeps.items->sweep;
        run_task(&task);
    }
    wave->sweeps.count = wave->values.count = wave->dependences.count = 0;
    wave->trapezoids.count = wave->spans.count = 0;
}

void host_flush(void) {
    if (wavefront_is_waiting())
        run_waiting(own_waiting());
}

/* ---- Gathering ---- */

static void find_dependences(Wavefront *wave, const Sweep *added) {
    for (int earlier = 0; earlier < wave->sweeps.count; earlier++) {
        const Sweep *before = &wave->sweeps.items[earlier].sweep;
        for (const TripRange *own = added->ranges; own < added->ranges + added->count; own++)
            for (int k = 0; k < before->count; k++) {
                const TripRange *needed = &before->ranges[k];
                if ((needed->writes || own->writes) && spans_meet(span_of(needed), span_of(own)))
                    *list_add(&wave->dependences) = (SweepDependence){earlier, *needed, *own};
            }
    }
}

static void add_span(Wavefront *wave, AddressSpan added) {
    for (int k = wave->spans.count - 1; k >= 0; k--) {
        AddressSpan known = wave->spans.items[k];
        if (!spans_meet(known, added))
            continue;
        added.start = known.start < added.start ? known.start : added.start;
        added.end = known.end > added.end ? known.end : added.end;
        wave->spans.items[k] = wave->spans.items[--wave->spans.count];
    }
    *list_add(&wave->spans) = added;
}

/* Those of the sweeps before it have been added. */
static void add_trapezoids(Wavefront *wave, int number) {
    const WaitingSweep *sweep = &wave->sweeps.items[number];
    for (int part = 0; part <= wave->parts; part++) {
        Trips kept = share_of(wave, number, part);
        for (int k = sweep->first_dependence; k < sweep->end_dependence; k++) {
            const SweepDependence *dependence = &wave->dependences.items[k];
            Trips had = *trapezoid(wave, dependence->earlier, part);
            kept = trips_served(dependence, kept, (Trips){0, had.first});
            kept = trips_served(dependence, kept, (Trips){had.end, INT64_MAX});
        }
        *list_add(&wave->trapezoids) = kept;
    }
}

/* Adds the task, whose dependences start at `first_dependence`. */
static void append_sweep(Wavefront *wave, const HostTask *task, int first_dependence) {
    const Sweep *own = task->sweep;
    int number = wave->sweeps.count;
    WaitingSweep *added = list_add(&wave->sweeps);
    *added = (WaitingSweep){*task,
                            *own,
                            (size_t)wave->values.count,
                            first_dependence,
                            wave->dependences.count,
                            .granule = WHOLE_VECTORS,
                            .streams = should_stream(task)};
    for (int k = 0; k < task->kernel->value_count; k++)
        *list_add(&wave->values) = task->values[k];
    for (const TripRange *range = own->ranges; range < own->ranges + own->count; range++) {
        add_span(wave, span_of(range));
        added->bytes += (range->end - range->start) *
                        (range->slope ? range->trips.end - range->trips.first : 1);
        added->granule = range->slope > SHORT_TRIP_BYTES ? 1 : added->granule;
    }
    if (task->threads > wave->parts) { /* as many as its largest sweep keeps busy */
        wave->parts = task->threads;
        wave->trapezoids.count = number = 0;
    }
    for (; number < wave->sweeps.count; number++)
        add_trapezoids(wave, number);
}

/* Whether the rows between the first sweep and the last still fit the cache, and the trapezoids
 * still cover most of the last. */
static bool is_still_narrow(const Wavefront *wave) {
    int last = wave->sweeps.count - 1;
    const CpuAttributes *cpu = &target_host()->cpu;
    int64_t all = wave->sweeps.items[last].sweep.trips, left_out = all, bytes = bytes_reached(wave);
    if (wave->sweeps.items[last].bytes < bytes / SMALL_SHARE / wave->spans.count)
        return true;
    for (int part = 0; part < wave->parts; part++)
        left_out -= trapezoid(wave, last, part)->end - trapezoid(wave, last, part)->first;
    int64_t lag = share_of(wave, last, wave->parts).end - trapezoid(wave, last, wave->parts)->end;
    return left_out <= all / WASTED_SHARE &&
           (lag + 2) * (bytes / all) <= cpu->l2_bytes + cpu->l3_bytes * 2 / 3;
}

static bool try_joining(Wavefront *wave, const HostTask *task, const Schedule *request) {
    int first_dependence = wave->dependences.count, values = wave->values.count;
    bool is_asked =
        request->wavefront || wave->most_sweeps || host_variant_policy() == VARIANTS_EAGER;
    int most = wave->most_sweeps ? wave->most_sweeps : SCHEDULE_MAX_SWEEPS;
    if (request->fusion == FUSION_REFUSED || wave->sweeps.count >= most ||
        (request->wavefront && wave->sweeps.count >= request->wavefront))
        return false;
    find_dependences(wave, task->sweep);
    append_sweep(wave, task, first_dependence);
    if (is_asked || !wave->spans.count || is_still_narrow(wave))
        return true;
    wave->sweeps.count--;
    wave->values.count = values;
    return false;
}

void wavefront_add(const HostTask *task, const Schedule *request) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Wavefront *wave = own_waiting();
    if (!wave->sweeps.items) {
        pthread_once(&once, watch_thread_exits);
        pthread_setspecific(thread_exit, wave);
    }
    if (!wave->sweeps.count || !try_joining(wave, task, request)) {
        host_flush();
        wave->parts = task->threads;
        wave->most_sweeps = 0;
        append_sweep(wave, task, 0);
    }
    if (request->wavefront && (!wave->most_sweeps || request->wavefront < wave->most_sweeps))
        wave->most_sweeps = request->wavefront;
    /* The host reads a result, and data that stays in the cores' own caches gains nothing. */
    if (task->kernel->finish || (host_variant_policy() != VARIANTS_EAGER && !wave->most_sweeps &&
                                 bytes_reached(wave) < target_host()->cpu.l2_bytes * wave->parts))
        host_flush();
}

bool wavefront_is_waiting(void) {
    return own_waiting()->sweeps.count > 0;
}

bool wavefront_touches(const void *start, size_t bytes, bool only_writes) {
    AddressSpan span = {(int64_t)start, (int64_t)start + (int64_t)bytes};
    vector_each(sweep, &waiting.sweeps)
        if (sweep_touches(&sweep->sweep, span, only_writes))
            return true;
    return false;
}
