/* Units on a queue. No reader sees launches together that lie in separate functions or files, so
 * the thread's trace outlasts the calls of libheddle that add to it, for as long as nothing can
 * tell:
 *   1. The program's next directive comes at once (foresight.h).
 *   2. Each launch needs nothing more of the host (lasting_calls.c).
 *   3. No other thread uses the GPU. The first that does launches the trace, since its own thread
 *      may never come back: a signal handler can jump away.
 * Any directive that does something else launches the trace first. */
#include "runtime/launch/launch.h"

#include "base/log.h"
#include "openacc.h"
#include "runtime/foresight/foresight.h"
#include "runtime/per_thread.h"
#include "schedule/schedule.h"

#include <sched.h>

/* More directives without a launch may be a loop of the host's. */
enum { MOST_PASSED = 16 };

typedef struct {
    Gpu *gpu;        /* NULL while the trace is empty */
    HeddleSite site; /* of its last call */
    bool is_lasting; /* all of its calls are */
    bool has_async;  /* which a synchronous launch waits for, and the host may count on that */
    bool has_left;   /* it has outlasted a call, so other threads' work must come after it */
    bool is_let_go;  /* it is the GPU's `left_trace`, unless another thread has taken that */
    int passed;      /* directives, since its last call */
} LaunchQueue;

PER_THREAD(LaunchQueue, launch_queue)

bool queue_is_holding(void) {
    return own_launch_queue()->gpu;
}

void queue_clear_others(Gpu *gpu) {
    while (gpu->has_held_launches && !program_is_stopping()) {
        Trace *trace = atomic_exchange(&gpu->left_trace, NULL);
        if (trace) {
            trace_finish(trace);
            gpu->has_held_launches = false;
        } else {
            sched_yield();
        }
    }
}

static void take_back(LaunchQueue *queue) {
    if (!queue->is_let_go)
        return;
    queue->is_let_go = false;
    Trace *trace = atomic_exchange(&queue->gpu->left_trace, NULL);
    if (trace) {
        trace_take_back(trace);
    } else {
        queue->has_left = false;
        queue_clear_others(queue->gpu);
    }
}

APART static void launch_held(void) {
    LaunchQueue *queue = own_launch_queue();
    if (program_is_stopping())
        return;
    take_back(queue);
    LaunchQueue ended = *queue;
    trace_launch();
    *queue = (LaunchQueue){0};
    if (ended.has_left)
        ended.gpu->has_held_launches = false;
}

void queue_flush(void) {
    if (queue_is_holding())
        launch_held();
}

static void say_why(HeddleSite site, const char *format, const char *what) {
    char reason[512];
    if (!log_enabled(LOG_UNIT))
        return;
    snprintf(reason, sizeof reason, format, what);
    log_line(LOG_UNIT, "unit %s is not held back, since %s", site_text(site).text, reason);
}

static bool has_gpu_alone(const Gpu *gpu, HeddleSite site) {
    if (gpu->seat_count <= 1)
        return true;
    say_why(site, "%s", "other threads use the GPU");
    return false;
}

bool queue_foresees_launch(const Gpu *gpu, const JitRegion *region, HeddleSite site,
                           const void *resume) {
    unsigned gains = OPTIMIZE_FUSE | OPTIMIZE_OVERLAP;
    if ((region && (jit_disabled(region) & gains) == gains) || work_ignores_async() ||
        !has_gpu_alone(gpu, site))
        return false;
    Foresight ahead = foresee_host(resume);
    if (ahead.obstacle)
        say_why(site, ahead.callee ? "a call of '%s' may come next" : "%s may come next",
                ahead.callee ? ahead.callee : ahead.obstacle);
    return !ahead.obstacle && ahead.may_launch;
}

/* The other thread takes its seat before it looks, so one of the two sees the other. */
static void leave_held(LaunchQueue *queue) {
    bool was_free = queue->has_left || !atomic_exchange(&queue->gpu->has_held_launches, true);
    queue->has_left = was_free;
    if (!was_free || !has_gpu_alone(queue->gpu, queue->site)) {
        queue_flush();
    } else if (!queue->is_let_go) {
        queue->is_let_go = true;
        atomic_store_explicit(&queue->gpu->left_trace, trace_let_go(), memory_order_release);
    }
}

/* With `only_lasting`, false if it is not. */
static bool add_call(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call, bool may_last,
                     bool only_lasting) {
    LaunchQueue *queue = &launch_queue;
    take_back(queue);
    if (queue->has_left && gpu->seat_count > 1)
        queue_flush();
    HeddleArgument arguments[call->argument_count + 1];
    HeddleData data[call->directive.data_count + 1];
    HeddleRegionCall lasting;
    bool is_async = call->directive.queue != acc_async_sync;
    bool lasts = may_last && (!queue->gpu || queue->is_lasting) && (is_async || !queue->has_async);
    const char *obstacle =
        lasts ? call_make_lasting(gpu, region, call, &lasting, arguments, data) : NULL;
    if (obstacle)
        say_why(call->directive.site, "%s", obstacle);
    lasts &= !obstacle;
    if (only_lasting && !lasts)
        return false;
    *queue = (LaunchQueue){
        gpu,        call->directive.site, lasts, is_async || queue->has_async, queue->has_left,
        .passed = 0};
    trace_add(gpu, region, lasts ? &lasting : call);
    return true;
}

/* A synchronous unit ends in its wait. */
void queue_add(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call) {
    add_call(gpu, region, call, call->directive.queue != acc_async_sync, false);
}

bool queue_takes(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call, const void *resume) {
    LaunchQueue *queue = &launch_queue;
    if (call->directive.wait_count) {
        queue_flush();
        return false;
    }
    bool is_followed = queue_foresees_launch(gpu, region, call->directive.site, resume);
    if (!add_call(gpu, region, call, is_followed, !queue->gpu))
        return false;
    if (queue->is_lasting)
        leave_held(queue);
    else
        queue_flush();
    return true;
}

void queue_resume(const void *resume) {
    LaunchQueue *queue = &launch_queue;
    if (queue->gpu && queue->is_lasting && ++queue->passed <= MOST_PASSED &&
        queue_foresees_launch(queue->gpu, NULL, queue->site, resume))
        leave_held(queue);
    else
        queue_flush();
}
