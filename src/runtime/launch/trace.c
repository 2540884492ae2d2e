/* A thread's trace: launches that are held back as they come, and become a unit when they are
 * launched. Where the same calls come again and again, it keeps one lap of them, and counts.
 *
 *     start a b a b a b ...    ->    start;  (a b) so many times
 */
#include "runtime/launch/launch.h"

#include "base/log.h"
#include "openacc.h"

#include <stdlib.h>

enum { LONGEST_TRACE = 32 };

struct Trace {
    JitRegion *regions[LONGEST_TRACE + 1]; /* the one after `count` is coming */
    HeddleRegionCall calls[LONGEST_TRACE + 1];
    CallRoom rooms[LONGEST_TRACE + 1];
    int count;
    bool repeats; /* the calls stand for `laps` of them, and then the first `begun` */
    int laps, begun;
    UnitLaunch launch;
};

static _Thread_local Trace *thread_trace;
static pthread_key_t thread_exit;

static void free_trace(Trace *trace) {
    for (int k = 0; trace && k <= LONGEST_TRACE; k++)
        free(trace->rooms[k].bytes);
    free(trace);
}

static void free_own_trace(void *unused) {
    (void)unused;
    free_trace(trace_let_go());
}

static void watch_thread_exits(void) {
    pthread_key_create(&thread_exit, free_own_trace);
}

static Trace *own_trace(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!thread_trace) {
        pthread_once(&once, watch_thread_exits);
        pthread_setspecific(thread_exit, thread_trace = allocate(sizeof *thread_trace));
    }
    return thread_trace;
}

static void launch_first(Trace *trace, int count, int laps) {
    JitUnit *unit = count && laps ? jit_traced_unit(trace->regions, count) : NULL;
    if (unit && count > 1 && log_enabled(LOG_UNIT))
        log_line(LOG_UNIT, "unit %s starts a trace; regions: %d",
                 site_text(trace->calls->directive.site).text, count);
    trace->launch.calls = trace->calls;
    trace->launch.count = unit ? count : 1;
    while (unit && laps)
        laps -= launch_members(&trace->launch, unit, 0, count, laps);
    for (int k = 0; k < laps * count; k++) {
        trace->launch.calls = &trace->calls[k % count];
        launch_members(&trace->launch, jit_traced_unit(&trace->regions[k % count], 1), 0, 1, 1);
    }
}

static void move_call(Trace *trace, int to, int from) {
    CallRoom spare = trace->rooms[to];
    trace->regions[to] = trace->regions[from];
    trace->calls[to] = trace->calls[from];
    trace->rooms[to] = trace->rooms[from];
    trace->rooms[from] = spare;
}

static bool are_same(const Trace *trace, int a, int b) {
    return trace->regions[a] == trace->regions[b] && same_call(&trace->calls[a], &trace->calls[b]);
}

/* The length of a lap that the calls repeat from `first` on, the coming one too; or 0. It has come
 * twice, or else starts the trace. */
static int find_lap(const Trace *trace, int *first) {
    for (int lap = 1; lap <= trace->count; lap++) {
        int from = trace->count + 1;
        while (from > lap && are_same(trace, from - 1, from - 1 - lap))
            from--;
        *first = from - lap;
        if (!*first || (*first < LONGEST_TRACE / 2 && trace->count - from >= lap))
            return lap;
    }
    *first = trace->count;
    return 0;
}

/* Takes the coming call, and launches those before it that start no laps. */
static void cut_trace(Trace *trace) {
    int first, lap = find_lap(trace, &first), rest = trace->count + 1 - first;
    launch_first(trace, first, 1);
    trace->count = lap ? lap : 1;
    for (int k = 0; first && k < trace->count; k++)
        move_call(trace, k, first + k);
    trace->repeats = lap;
    trace->laps = lap ? rest / lap : 0;
    trace->begun = lap ? rest % lap : 0;
}

/* What remains is the lap that has begun. */
static void end_laps(Trace *trace) {
    launch_first(trace, trace->count, trace->laps);
    trace->count = trace->begun;
    trace->repeats = false;
}

/* Counts the coming call, if it is the lap's next. */
static bool continues_lap(Trace *trace) {
    if (!are_same(trace, trace->begun, trace->count))
        return false;
    trace->begun = (trace->begun + 1) % trace->count;
    trace->laps += !trace->begun;
    for (int most = jit_graph_cycles(1); trace->laps >= most; trace->laps -= most)
        launch_first(trace, trace->count, most);
    return true;
}

/* A long trace is cut at a region that has started one, so that few different ones come. */
void trace_add(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call) {
    Trace *trace = own_trace();
    int coming = trace->count;
    trace->launch.gpu = gpu;
    trace->regions[coming] = region;
    copy_call(&trace->calls[coming], &trace->rooms[coming], call);
    if (call->directive.queue == acc_async_noval) /* another thread has another default */
        trace->calls[coming].directive.queue = default_async();
    if (trace->repeats) {
        if (continues_lap(trace))
            return;
        end_laps(trace);
        move_call(trace, trace->count, coming);
    }
    if (trace->count == LONGEST_TRACE ||
        (trace->count >= LONGEST_TRACE / 2 &&
         (region == *trace->regions || jit_has_started_trace(region))))
        cut_trace(trace);
    else
        trace->count++;
}

static void launch_whole(Trace *trace) {
    if (!trace || !trace->count)
        return;
    if (trace->repeats)
        end_laps(trace);
    launch_first(trace, trace->count, 1);
    trace->count = 0;
    launch_settle(&trace->launch);
}

void trace_launch(void) {
    launch_whole(thread_trace);
}

Trace *trace_let_go(void) {
    Trace *trace = thread_trace;
    thread_trace = NULL;
    return trace;
}

void trace_take_back(Trace *trace) {
    thread_trace = trace;
}

void trace_finish(Trace *trace) {
    launch_whole(trace);
    free_trace(trace);
}
