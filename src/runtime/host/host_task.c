/* Runs one kernel by itself. Each thread takes one run of its gangs. A long kernel has many, each
 * with its own partial results, so that neither their order nor their thread changes a bit. Then:
 *
 *   - where iterations are uneven, a thread that is done takes gangs from the others;
 *   - elsewhere, kernels go forward and backward in turn, and so start on what is still in the
 * cache.
 */
#include "runtime/host/host_device.h"

#include "runtime/error.h"
#include "target/target.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    STACK_BYTES = 16384,
    MOST_GANGS_PER_THREAD = 32,
    MOST_SHARED_VALUES = 24,
    FEWEST_REVERSED_GANGS = 8,
    OPERATIONS_PER_GANG = 1 << 18,
};

typedef struct {
    _Alignas(TEAM_LINE) _Atomic int64_t next;
} GangCounter;

typedef struct {
    HeddleHostGang *gang;
    const HeddleValue *values;
    int64_t gangs, first;
    int count, parts, stride;     /* a round has `count` gangs, from `first` on */
    short streams, goes_backward; /* so that it has no padding to compare */
    GangCounter *counters;        /* by part; NULL where none takes another's gangs */
    char *partials;
} TaskRun;

bool should_stream(const HostTask *task) {
    const Sweep *sweep = task->sweep;
    int64_t bytes = 0;
    for (const TripRange *write = sweep->ranges; write < sweep->ranges + sweep->count; write++) {
        AddressSpan span = span_of(write);
        bool is_read = false;
        for (int k = 0; write->writes && k < sweep->count; k++)
            is_read |= !sweep->ranges[k].writes && sweep->ranges[k].origin != write->origin &&
                       sweep->ranges[k].start == write->start;
        bytes += write->writes && !is_read ? span.end - span.start : 0;
    }
    return bytes && bytes >= target_host()->cpu.l3_bytes * task->threads;
}

static int64_t first_gang(const TaskRun *run, int part) {
    int64_t longer = run->count % run->parts;
    return (int64_t)run->count / run->parts * part + (part < longer ? part : longer);
}

static void run_gang(const TaskRun *run, int64_t gang) {
    run->gang(run->values, run->first + gang, run->first + gang + 1, run->gangs,
              run->partials + gang * run->stride, run->streams);
}

static void run_part(void *context, int part) {
    const TaskRun *run = context;
    if (!run->counters) {
        int64_t first = first_gang(run, part), end = first_gang(run, part + 1);
        for (int64_t gang = first; gang < end; gang++)
            run_gang(run, run->goes_backward ? first + end - 1 - gang : gang);
        return;
    }
    for (int k = 0; k < run->parts; k++) {
        int owner = (part + k) % run->parts;
        _Atomic int64_t *next = &run->counters[owner].next;
        for (int64_t end = first_gang(run, owner + 1), gang;
             *next < end && (gang = (*next)++) < end;)
            run_gang(run, gang);
    }
}

/* Each line that a thread fetches from another costs a small kernel a few percent. */
static TaskRun *shared_run(TaskRun run, int value_count) {
    static _Thread_local struct {
        _Alignas(TEAM_LINE) TaskRun run;
        HeddleValue values[MOST_SHARED_VALUES];
    } shared;
    if (value_count <= MOST_SHARED_VALUES) {
        share_with_team(shared.values, run.values, (size_t)value_count * sizeof *run.values);
        run.values = shared.values;
    }
    share_with_team(&shared.run, &run, sizeof run);
    return &shared.run;
}

void run_task(const HostTask *task) {
    static _Thread_local bool went_backward = true;
    const HeddleHostKernel *kernel = task->kernel;
    bool balances = kernel->flags & HEDDLE_KERNEL_IS_UNEVEN;
    int64_t each = task->may_split ? (balances ? task->work : task->sure_work) / task->threads /
                                         OPERATIONS_PER_GANG
                                   : 0;
    each = each < (balances ? 1 : FEWEST_REVERSED_GANGS) ? 1
           : each < MOST_GANGS_PER_THREAD                ? each
                                                         : MOST_GANGS_PER_THREAD;
    TaskRun run = {task->gang, task->values, task->gangs > 0 ? task->gangs : each * task->threads,
                   .streams = should_stream(task),
                   .stride = (int)roundup(kernel->partial_bytes, TEAM_LINE)};
    /* `num_gangs` may ask for any number, and each holds its copy of a reduced array until
     * `finish`. */
    run.count =
        (int)MIN(run.gangs, kernel->finish ? MOST_GANGS_PER_THREAD * task->threads : INT_MAX);
    run.parts = run.gangs < task->threads ? (int)run.gangs : task->threads;
    _Alignas(TEAM_LINE) char room[STACK_BYTES];
    bool fits = run.stride <= STACK_BYTES / run.count;
    run.partials = fits ? room : allocate_lines((size_t)run.count, (size_t)run.stride);
    if (each > 1 && !balances)
        run.goes_backward = went_backward = !went_backward;
    if (each > 1 && balances)
        run.counters = allocate_lines((size_t)run.parts, sizeof *run.counters);
    for (int part = 0; run.counters && part < run.parts; part++)
        run.counters[part].next = first_gang(&run, part);
    for (; run.first < run.gangs; run.first += run.count) {
        run.count = (int)MIN(run.count, run.gangs - run.first);
        team_run(run.parts, run_part, run.parts > 1 ? shared_run(run, kernel->value_count) : &run);
        if (kernel->finish)
            kernel->finish(task->values, run.count, run.partials, run.stride);
    }
    free(run.counters);
    if (!fits)
        free(run.partials);
}

APART static void run_tiny_reduction(const HeddleHostKernel *kernel, const HeddleValue *values) {
    _Alignas(IR_LARGEST_SCALAR) char partial[kernel->partial_bytes + 1];
    kernel->generic(values, 0, 1, 1, partial, false);
    if (kernel->finish)
        kernel->finish(values, 1, partial, (long)kernel->partial_bytes);
}

void run_tiny_task(const HeddleHostKernel *kernel, const HeddleValue *values) {
    if (kernel->finish || kernel->partial_bytes)
        run_tiny_reduction(kernel, values);
    else
        kernel->generic(values, 0, 1, 1, NULL, false);
}
