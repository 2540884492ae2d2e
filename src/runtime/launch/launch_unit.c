/* Holds back the launches of a unit, so that they can be fused, repeated and waited for together.
 *
 * Host code goes on as written, and each call is copied. Laps that repeat a short cycle, as where
 * pointers are swapped, are only counted. An open unit has no laps: its launches make a trace,
 * which becomes a unit when it is launched. */
#include "runtime/launch/launch.h"

#include "base/log.h"
#include "openacc.h"
#include "runtime/host/host_device.h"

#include <stdlib.h>

enum {
    LONGEST_CYCLE = 6,      /* in laps: two pointers are swapped, and three others rotate */
    MOST_CYCLE_CALLS = 256, /* a batch has all of them on the stack */
    LONGEST_TRACE = 32,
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
    int period, laps;   /* whole laps: how many are kept, and how many those stand for */
    int launched, next; /* of the lap after those, or the trace: the calls between are held back */
    int host_copies;    /* rooms that waiting kernels of the host may read */
    JitRegion *trace[LONGEST_TRACE];
    VECTOR(HeddleGlobal) watched; /* on the heap */
} Holding;

static _Thread_local Holding holding;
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

/* Whether it is `async`, and reads none of its caller's variables once the call has been copied. */
static bool may_outlast_caller(const HeddleRegionCall *call) {
    const HeddleDirective *directive = &call->directive;
    bool may = directive->queue != acc_async_sync && !directive->wait_count;
    for (int k = 0; k < directive->data_count; k++)
        may &= directive->data[k].action == HEDDLE_PRESENT;
    for (int k = 0; k < call->argument_count; k++) {
        const HeddleArgument *argument = &call->arguments[k];
        may &= argument->kind == HEDDLE_ARGUMENT_VALUE ||
               argument->kind == HEDDLE_ARGUMENT_DEVICE_POINTER ||
               (argument->kind == HEDDLE_ARGUMENT_POINTER &&
                (argument->section || argument->flags & HEDDLE_IF_PRESENT));
    }
    return may;
}

static bool is_awaited(const Holding *held, const HeddleRegionCall *call) {
    if (!held->unit->waits)
        return false;
    return held->unit->waits[is_open(held) ? call->region : held->next] == 'w';
}

/* ---- Launching ---- */

/* With the versions that the calls from `first` up to `end` need. */
static JitUnit *unit_version(const UnitLaunch *launch, JitUnit *unit, int first, int end) {
    int count = jit_member_count(unit);
    JitRegion *members[count];
    for (int k = 0; k < count; k++)
        members[k] = jit_member(unit, k);
    for (int k = first; k < end; k++)
        if (launch->calls[k].directive.enabled)
            members[k % count] =
                launch_loading_version(launch->gpu, jit_member(unit, k), &launch->calls[k]);
    return jit_unit_version(unit, members);
}

/* Gives how often it launched them, from 1 to `laps`. */
static int launch_members(Holding *held, JitUnit *unit, int first, int end, int laps) {
    UnitLaunch *launch = &held->launch;
    for (launch->unit = NULL; first < end;) {
        const HeddleRegionCall *call = &launch->calls[first];
        bool on_gpu = call->directive.enabled;
        if (on_gpu) {
            launch->unit = launch->unit ? launch->unit : unit_version(launch, unit, first, end);
            launch_look_ahead(launch, first, end);
            int count = launch_batch(launch, first, end, &laps);
            first += count;
            if (count)
                continue;
        }
        launch_settle(launch);
        if (on_gpu)
            launch_on_gpu(launch->gpu, jit_member(unit, first), call);
        else
            launch_on_host(launch->gpu, held->unit->module, call);
        launch->unit = on_gpu ? NULL : launch->unit;
        first++;
        laps = 1;
    }
    return laps;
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
    held->launch.count = coming;
    for (int cycles = held->laps / held->period; cycles;)
        cycles -= launch_members(held, unit, 0, coming, cycles);
    launch_members(held, unit, 0, held->laps % held->period * count, 1);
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

/* ---- Traces ---- */

static void launch_trace(Holding *held) {
    for (int first = 0, count = held->next; first < held->next;) {
        JitUnit *unit = jit_traced_unit(&held->unit->state, held->trace + first, count);
        if (!unit) {
            count = 1;
            continue;
        }
        if (count > 1 && log_enabled(LOG_UNIT))
            log_line(LOG_UNIT, "unit %s starts a trace; regions: %d",
                     site_text(held->calls[first].directive.site).text, count);
        held->launch.calls = held->calls + first;
        held->launch.count = count;
        launch_members(held, unit, 0, count, 1);
        first += count;
    }
    held->next = 0;
}

/* A long trace is cut where its first region comes again, so that the next is likely the same. */
static void add_to_trace(Holding *held, JitRegion *region, const HeddleRegionCall *call) {
    if (held->next == LONGEST_TRACE || (held->next >= LONGEST_TRACE / 2 && region == *held->trace))
        launch_trace(held);
    held->trace[held->next] = region;
    hold_call(held, held->next++, call);
}

/* ---- Taking calls ---- */

static void launch_all(Holding *held) {
    if (is_open(held)) {
        launch_trace(held);
        return;
    }
    launch_laps(held);
    held->launch.count = held->unit->count;
    if (held->launched < held->next)
        launch_members(held, jit_unit_of(held), held->launched, held->next, 1);
    held->launched = held->next;
}

/* Kernels that wait would read a struct that ends with the call, so they get a copy. */
static const HeddleRegionCall *with_lasting_structs(Holding *held, const HeddleRegionCall *call) {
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

/* On the host device it is the kernels that wait, as a wavefront. */
static void launch_without_gpu(Holding *held, const HeddleRegionCall *call) {
    bool may_wait = !is_awaited(held, call);
    held->next = is_open(held) ? 0 : (held->next + 1) % held->unit->count;
    if (call->directive.other_gpu) {
        host_flush();
        launch_on_host(NULL, held->unit->module, call);
        return;
    }
    host_launch(held->unit->module, with_lasting_structs(held, call), may_wait);
    vector_each(watched, &held->watched)
        if (wavefront_touches(watched->address, watched->bytes, false))
            host_flush();
}

bool unit_holds_back(HeddleRegion *construct, const HeddleRegionCall *call) {
    Holding *held = &holding;
    if (!held->depth)
        return false;
    if (!held->unit->waits && (!held->launch.gpu || !may_outlast_caller(call))) {
        launch_trace(held);
        return false;
    }
    if (!held->launch.gpu) {
        launch_without_gpu(held, call);
        return true;
    }
    bool stays_on_host = is_open(held) && !call->directive.enabled;
    bool waits = stays_on_host || is_awaited(held, call) || may_write_watched(held, call);
    if (!is_open(held))
        hold_call(held, held->period * held->unit->count + held->next++, call);
    else if (!stays_on_host)
        add_to_trace(held, launch_region_of(construct, call), call);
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

/* A zero-length section lets regions have a pointer that is not present, but only until it ends. */
void unit_before_data_end(const HeddleDirective *directive) {
    for (int k = 0; holding.depth && holding.launch.gpu && k < directive->data_count; k++)
        for (int i = 0; i < directive->data[k].dimension_count; i++)
            if (directive->data[k].dimensions[i].length == 0)
                launch_all(&holding);
}

void heddle_unit_begin(HeddleUnit *unit, int index) {
    Holding *held = &holding;
    if (held->depth++)
        return;
    held->unit = unit;
    held->index = index;
    held->launch = (UnitLaunch){.gpu = gpu_current()};
    held->watched.count = held->host_copies = 0;
}

/* What an inner unit watches, the outer one does too. */
void heddle_unit_watch(const void *variable, unsigned long bytes) {
    if (holding.depth <= 1)
        *list_add(&holding.watched) = (HeddleGlobal){(void *)variable, bytes};
}

void heddle_unit_end(void) {
    Holding *held = &holding;
    if (--held->depth)
        return;
    launch_all(held);
    launch_settle(&held->launch);
    host_flush();
}
