/* Regions on the host. A region's own code runs its launch program, and calls back for each kernel.
 */
#include "runtime/host/host_device.h"

#include "jit/host_kernel.h"
#include "openacc.h"
#include "runtime/error.h"
#include "runtime/launch/launch.h"
#include "runtime/timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAST_SWEPT_WORK = 1 << 21, /* for each thread; measuring a sweep takes a microsecond or two */
    LEAST_CHOSEN_WORK = 1024,   /* choosing a version takes a tenth of one */
};

static pthread_once_t settings_once = PTHREAD_ONCE_INIT;
static unsigned disabled;
static bool is_timed, is_eager;
static double least_chosen_work = -INFINITY;
static atomic_bool is_unwatched; /* the settings are read, and nothing times or observes regions */
static _Thread_local unsigned disabled_by_tool;

/* Most kernels never ask for their schedule. A mistake in one should still show at once. */
static void check_schedule_file(void) {
    const char *path = getenv("HEDDLE_SCHEDULE");
    if (!path || !*path)
        return;
    if (access(path, R_OK) == 0) {
        fail_on((HeddleSite){0}, jit_read_settings());
        return;
    }
    report((HeddleSite){0}, "warning",
           "cannot read the schedule file %s, so kernels keep their generic versions", path);
    disabled = OPTIMIZE_ALL;
}

static void read_settings(void) {
    SCRATCH_ARENA(arena);
    Diagnostics diagnostics = {.arena = arena};
    bool valid = schedule_parse_disabled(getenv("HEDDLE_DISABLE"), &disabled, &diagnostics);
    vector_each(diagnostic, &diagnostics.list)
        report((HeddleSite){0}, severity_name(diagnostic->severity), "%s", diagnostic->message);
    if (!valid)
        stop_program();
    check_schedule_file();
    is_timed = timing_enabled();
    is_eager = host_variant_policy() == VARIANTS_EAGER;
    if (!is_eager && !observer)
        least_chosen_work = LEAST_CHOSEN_WORK;
    is_unwatched = !is_timed && !observer;
}

/* ---- Kernels ---- */

static const void *settled(const void *place, size_t bytes) {
    if (wavefront_touches(place, bytes, true))
        host_flush();
    return place;
}

const void *heddle_host_settled(const void *address) {
    return settled(address, sizeof(int64_t));
}

static bool read_memory(void *unused, IrValue address, IrType type, IrValue *value) {
    (void)unused;
    const void *place = offset_by(NULL, address.integer);
    *value = ir_read_value(type, settled(place, (size_t)ir_type_bytes(type)));
    return true;
}

APART static void run_chosen(HeddleHostKernel *kernel, HeddleValue *values, long gangs, double work,
                             double sure_work) {
    KEEP_ERRNO; /* looking for a variant sets it */
    /* A thread that is gone may hold the planner's locks. */
    unsigned off = team_has_lost_threads() ? OPTIMIZE_ALL : disabled | disabled_by_tool;
    Sweep sweep;
    sweep_forget(&sweep);
    HostLaunch launch = {kernel,
                         values,
                         whole_work(work),
                         whole_work(sure_work),
                         .memory = {read_memory, NULL},
                         .gang = kernel->generic,
                         .sweep = &sweep};
    launch.threads = team_threads_for(launch.work);
    host_pages_note_work(launch.work);
    launch.wants_sweep =
        launch.work / launch.threads >= LEAST_SWEPT_WORK || wavefront_is_waiting() || is_eager;
    if (off != OPTIMIZE_ALL && !(observer && observer->choose_on_host))
        host_choose(&launch);
    else if (off != OPTIMIZE_ALL && !observer->choose_on_host(&launch))
        return;
    const Schedule *plan = launch.variant ? &launch.variant->plan.schedule : NULL;
    bool has_tiles = plan && (plan->tile[0] > 1 || plan->coarsen[1] > 1); /* they want many rows */
    bool may_split = kernel->flags & HEDDLE_KERNEL_MAY_SPLIT && !(off & OPTIMIZE_SPLIT) &&
                     (!has_tiles || kernel->flags & HEDDLE_KERNEL_IS_UNEVEN);
    HostTask task = {kernel,           launch.gang,    values,    gangs, launch.work,
                     launch.sure_work, launch.threads, may_split, &sweep};
    if (sweep.is_whole && kernel->flags & HEDDLE_KERNEL_MAY_WAIT &&
        !wave_obstacle_in_request(launch.request, off)) {
        wavefront_add(&task, launch.request);
        return;
    }
    host_flush();
    run_task(&task);
}

void heddle_host_run(HeddleHostKernel *kernel, HeddleValue *values, long gangs, double work,
                     double sure_work) {
    if (work < least_chosen_work && gangs <= 1 && !wavefront_is_waiting())
        run_tiny_task(kernel, values);
    else
        run_chosen(kernel, values, gangs, work, sure_work);
}

/* ---- Regions ---- */

static JitRegion *version_for(JitRegion *region, const HeddleRegionCall *call) {
    return launch_version(region, call, NULL);
}

static void run_for_tool(const ObservedHostRegion *region) {
    disabled_by_tool = region->disabled;
    region->module->host_regions[region->call->region](region->values);
    host_flush();
    disabled_by_tool = 0;
}

/* The region's own code reads scalars that come by address. */
static bool reads_waiting_data(const HeddleArgument *argument) {
    return argument->kind == HEDDLE_ARGUMENT_FIRSTPRIVATE ||
           (argument->kind == HEDDLE_ARGUMENT_OBJECT && argument->bytes <= IR_LARGEST_SCALAR &&
            wavefront_touches(argument->value.pointer, argument->bytes, true));
}

static bool ends_with_call(const HeddleArgument *argument) {
    return argument->kind == HEDDLE_ARGUMENT_FIRSTPRIVATE ||
           (argument->flags & HEDDLE_FLEETING &&
            wavefront_touches(argument->value.pointer, argument->bytes, false));
}

/* Runs the region with all that most do without: a turn on a queue, copies of arrays, kernels that
 * wait before it, and tools. */
APART static void run_attended(const HeddleModule *module, const HeddleRegionCall *call,
                               HeddleValue *values, bool may_wait) {
    KEEP_ERRNO;
    pthread_once(&settings_once, read_settings);
    host_take_queue(call->directive.queue);
    int count = call->argument_count, copy_count = 0;
    void *copies[count + 1];
    for (int i = 0; i < count && wavefront_is_waiting(); i++)
        if (reads_waiting_data(&call->arguments[i]))
            host_flush();
    for (int i = 0; i < count; i++) {
        const HeddleArgument *argument = &call->arguments[i];
        if (argument->kind != HEDDLE_ARGUMENT_FIRSTPRIVATE || !argument->bytes)
            continue;
        void *copy = allocate_lines(1, argument->bytes);
        if (!(argument->flags & HEDDLE_UNSET))
            memcpy(copy, argument->section, argument->bytes);
        values[i].integer += (long)((uintptr_t)copy - (uintptr_t)argument->section);
        copies[copy_count++] = copy;
    }
    double start = is_timed ? clock_us() : 0;
    if (observer)
        observer->host_region(&(ObservedHostRegion){module, call, values, disabled, may_wait,
                                                    version_for, run_for_tool});
    else
        module->host_regions[call->region](values);
    if (copy_count || is_timed)
        host_flush();
    if (call->directive.queue != acc_async_sync && !may_wait)
        host_leave_queues();
    if (is_timed)
        timing_add(call->directive.site, TIMED_HOST_REGION, 0, start);
    while (copy_count)
        free(copies[--copy_count]);
}

APART static void leave_waiting(const HeddleRegionCall *call, bool may_wait) {
    KEEP_ERRNO;
    for (int i = 0; i < call->argument_count && may_wait; i++)
        may_wait = !ends_with_call(&call->arguments[i]);
    if (!may_wait)
        host_flush();
}

void host_launch(const HeddleModule *module, const HeddleRegionCall *call, bool may_wait) {
    HeddleValue values[call->argument_count + 1];
    int kinds = 0;
    _Static_assert(HEDDLE_ARGUMENT_FIRSTPRIVATE == 4, "no other kind has its bit");
    for (int i = 0; i < call->argument_count; i++) {
        values[i] = call->arguments[i].value;
        kinds |= call->arguments[i].kind;
    }
    if (kinds < HEDDLE_ARGUMENT_FIRSTPRIVATE && is_unwatched &&
        call->directive.queue == acc_async_sync && !wavefront_is_waiting())
        module->host_regions[call->region](values);
    else
        run_attended(module, call, values, may_wait);
    if (wavefront_is_waiting())
        leave_waiting(call, may_wait);
}
