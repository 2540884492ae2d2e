/* Holds back the launches of a unit, so that they can be fused, repeated and waited for together.
 *
 * Host code goes on as written, and each call is copied. Laps that repeat a short cycle, as where
 * pointers are swapped, are only counted. An open unit has no laps: its launches join the thread's
 * trace (launch_queue.c). */
#include "runtime/launch/launch.h"

#include "openacc.h"
#include "runtime/host/host_device.h"
#include "runtime/per_thread.h"

#include <stdlib.h>

enum {
    LONGEST_CYCLE = 6,      /* in laps: two pointers are swapped, and three others rotate */
    MOST_CYCLE_CALLS = 256, /* a batch has all of them on the stack */
    HOST_COPIES = 256,
};

/* A thread's own. Its arrays outlast the unit, so that the next allocates nothing. */
typedef struct {
    int depth;
    HeddleUnit *unit;
    int index;
    UnitLaunch launch;
    HeddleRegionCall *calls; /* the laps of the cycle, and then the one that is coming */
    CallRoom *rooms;         /* for what each points to */
    int capacity;
    int period, laps;             /* whole laps: how many are kept, and how many those stand for */
    int launched, next;           /* of the lap after those: the calls between are held back */
    int host_copies;              /* rooms that waiting kernels of the host may read */
    VECTOR(HeddleGlobal) watched; /* on the heap */
} Holding;

PER_THREAD(Holding, holding)
static pthread_key_t thread_exit;

static void free_holding(void *unused) {
    (void)unused;
    for (int k = 0; k < holding.capacity; k++)
        free(holding.rooms[k].bytes);
    free(holding.rooms);
    free(holding.calls);
    free(holding.watched.items);
    holding = (Holding){0};
}

static void watch_thread_exits(void) {
    pthread_key_create(&thread_exit, free_holding);
}

static const HeddleRegionCall *hold_call(Holding *held, int place, const HeddleRegionCall *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (place >= held->capacity) {
        size_t capacity = 2 * (size_t)place + 1;
        pthread_once(&once, watch_thread_exits);
        pthread_setspecific(thread_exit, held);
        held->calls = resize(held->calls, capacity * sizeof *held->calls);
        held->rooms = resize(held->rooms, capacity * sizeof *held->rooms);
        while ((size_t)held->capacity < capacity)
            held->rooms[held->capacity++] = (CallRoom){0};
    }
    copy_call(&held->calls[place], &held->rooms[place], call);
    held->launch.calls = held->calls;
    return &held->calls[place];
}

static bool is_watched(const Holding *held, const void *pointer) {
    vector_each(watched, &held->watched)
        if ((uintptr_t)pointer - (uintptr_t)watched->address <= watched->bytes)
            return true;
    return false;
}

static bool may_write_watched(const Holding *held, const HeddleRegionCall *call) {
    for (int k = 0; held->watched.count && k < call->argument_count; k++) {
        const HeddleArgument *argument = &call->arguments[k];
        /* Variables that a region names are ruled out already. */
        if ((argument->flags & HEDDLE_INDIRECT || argument->kind == HEDDLE_ARGUMENT_POINTER ||
             argument->kind == HEDDLE_ARGUMENT_DEVICE_POINTER) &&
            is_watched(held, argument->value.pointer))
            return true;
    }
    return false;
}

static bool is_open(const Holding *held) {
    return !held->unit->count;
}

static bool is_awaited(const Holding *held, const HeddleRegionCall *call) {
    return held->unit->waits[is_open(held) ? call->region : held->next] == 'w';
}

/* ---- Laps ---- */

static JitUnit *jit_unit_of(const Holding *held) {
    JitUnit *unit = __atomic_load_n(&held->unit->state, __ATOMIC_ACQUIRE);
    if (unit)
        return unit;
    fail_on(held->calls->directive.site, jit_unit(held->unit->module, held->index, &unit));
    __atomic_store_n(&held->unit->state, unit, __ATOMIC_RELEASE);
    return unit;
}

/* The lap that is coming then moves to the front. */
static void launch_laps(Holding *held) {
    int count = held->unit->count, coming = held->period * count;
    if (!held->laps)
        return;
    JitUnit *unit = jit_unit_of(held);
    queue_flush();
    held->launch.count = coming;
    for (int cycles = held->laps / held->period; cycles;)
        cycles -= launch_members(&held->launch, unit, 0, coming, cycles);
    launch_members(&held->launch, unit, 0, held->laps % held->period * count, 1);
    for (int k = 0; k < held->next; k++) {
        CallRoom spare = held->rooms[k];
        held->calls[k] = held->calls[coming + k];
        held->rooms[k] = held->rooms[coming + k];
        held->rooms[coming + k] = spare;
    }
    held->period = held->laps = 0;
}

static bool continues_cycle(const Holding *held) {
    int count = held->unit->count;
    bool same = held->period > 0;
    for (int k = 0; same && k < count; k++)
        same = same_call(&held->calls[held->laps % held->period * count + k],
                         &held->calls[held->period * count + k]);
    return same;
}

static void count_lap(Holding *held) {
    if (!continues_cycle(held)) {
        if (held->laps > held->period || held->period == LONGEST_CYCLE ||
            (held->period + 1) * held->unit->count > MOST_CYCLE_CALLS)
            launch_laps(held);
        held->period++;
    }
    held->next = 0;
    if (++held->laps == held->period * jit_graph_cycles(held->period))
        launch_laps(held);
}

/* ---- Taking calls ---- */

static void launch_all(Holding *held) {
    queue_flush();
    launch_laps(held);
    held->launch.count = held->unit->count;
    if (held->launched < held->next)
        launch_members(&held->launch, jit_unit_of(held), held->launched, held->next, 1);
    held->launched = held->next;
}

/* Kernels that wait would read a struct that ends with the call, so they get a copy. */
APART static const HeddleRegionCall *with_lasting_structs(Holding *held,
                                                          const HeddleRegionCall *call) {
    const HeddleRegionCall *lasting = call;
    for (int k = 0; k < call->argument_count; k++) {
        if ((call->arguments[k].flags & (HEDDLE_FLEETING | HEDDLE_CONSTANT)) != HEDDLE_FLEETING)
            continue;
        if (lasting == call && held->host_copies == HOST_COPIES) {
            host_flush();
            held->host_copies = 0;
        }
        lasting = lasting == call ? hold_call(held, held->host_copies++, call) : lasting;
        ((HeddleArgument *)lasting->arguments)[k].flags &= ~HEDDLE_FLEETING;
    }
    return lasting;
}

static bool has_fleeting(const HeddleRegionCall *call) {
    int flags = 0;
    for (int k = 0; k < call->argument_count; k++)
        flags |= call->arguments[k].flags;
    return flags & HEDDLE_FLEETING;
}

APART static void flush_for_watched(const Holding *held) {
    vector_each(watched, &held->watched)
        if (wavefront_touches(watched->address, watched->bytes, false))
            host_flush();
}

/* On the host device it is the kernels that wait, as a wavefront. */
static void launch_without_gpu(Holding *held, const HeddleRegionCall *call) {
    bool may_wait = !is_awaited(held, call);
    held->next = held->next + 1 < held->unit->count ? held->next + 1 : 0;
    if (call->directive.other_gpu) {
        host_flush();
        launch_on_other_gpu(held->unit->module, call);
        return;
    }
    if (may_wait && has_fleeting(call))
        call = with_lasting_structs(held, call);
    host_launch(held->unit->module, call, may_wait);
    if (held->watched.count)
        flush_for_watched(held);
}

APART static bool hold_for_gpu(Holding *held, HeddleRegion *construct,
                               const HeddleRegionCall *call) {
    bool stays_on_host = is_open(held) && !call->directive.enabled;
    bool waits = stays_on_host || is_awaited(held, call) || may_write_watched(held, call);
    if (!is_open(held))
        hold_call(held, held->period * held->unit->count + held->next++, call);
    else if (!stays_on_host)
        queue_add(held->launch.gpu, launch_region_of(construct, call), call);
    bool ends_lap = !is_open(held) && held->next == held->unit->count;
    if (waits || (ends_lap && held->launched))
        launch_all(held);
    if (waits)
        launch_settle(&held->launch);
    if (ends_lap && held->launched)
        held->launched = held->next = 0;
    else if (ends_lap)
        count_lap(held);
    return !stays_on_host;
}

bool unit_holds_back(HeddleRegion *construct, const HeddleRegionCall *call) {
    Holding *held = own_holding();
    if (held->depth && held->launch.gpu)
        return hold_for_gpu(held, construct, call);
    if (!held->depth)
        return false;
    launch_without_gpu(held, call);
    return true;
}

/* A zero-length section lets regions have a pointer that is not present, but only until it ends. */
void unit_before_data_end(const HeddleDirective *directive) {
    Holding *held = own_holding();
    for (int k = 0; held->depth && held->launch.gpu && k < directive->data_count; k++)
        for (int i = 0; i < directive->data[k].dimension_count; i++)
            if (directive->data[k].dimensions[i].length == 0)
                launch_all(held);
}

bool unit_is_running(void) {
    return holding.depth;
}

void heddle_unit_begin(HeddleUnit *unit, int index) {
    Holding *held = own_holding();
    if (held->depth++)
        return;
    held->unit = unit;
    held->index = index;
    held->launch = (UnitLaunch){gpu_current(), .module = unit->module};
    held->watched.count = held->host_copies = 0;
}

/* What an inner unit watches, the outer one does too. */
void heddle_unit_watch(const void *variable, unsigned long bytes) {
    if (holding.depth <= 1)
        *list_add(&holding.watched) = (HeddleGlobal){(void *)variable, bytes};
}

/* One lap of `async` launches may fuse with those of the functions before it and after it. */
static bool joins_queue(const Holding *held, const void *resume) {
    bool joins = held->laps == 1 && !held->next && !held->launch.owes_wait;
    for (int k = 0; joins && k < held->unit->count; k++)
        joins =
            held->calls[k].directive.enabled && held->calls[k].directive.queue != acc_async_sync;
    return joins &&
           (queue_is_holding() ||
            queue_foresees_launch(held->launch.gpu, jit_member(jit_unit_of(held), 0),
                                  held->calls[held->unit->count - 1].directive.site, resume));
}

void heddle_unit_end(void) {
    Holding *held = own_holding();
    const void *resume = __builtin_return_address(0);
    if (--held->depth)
        return;
    if (joins_queue(held, resume)) {
        for (int k = 0; k < held->unit->count; k++)
            queue_add(held->launch.gpu, jit_member(jit_unit_of(held), k), &held->calls[k]);
        held->period = held->laps = 0;
    }
    if (held->laps || held->next)
        launch_all(held);
    launch_settle(&held->launch);
    queue_resume(resume);
    host_leave_queues();
}
