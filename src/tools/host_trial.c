#include "tools/host_trial.h"

#include "backend/cpu/host_work.h"
#include "jit/jit_region.h"
#include "region/array_reductions.h"
#include "tools/tools.h"

static const char *const feeds_itself = "one of its kernels decides what another does";

static _Thread_local HostTrial *rehearsed;
static _Thread_local const HostTrial *running;

static const SteeredKernel *find_kernel(const HostTrial *trial, const HeddleHostKernel *embedded) {
    vector_each(known, &trial->kernels)
        if (known->embedded == embedded)
            return known;
    return NULL;
}

/* ---- Rehearsing ---- */

static const char *add_kernel(HostTrial *trial, const HeddleHostKernel *embedded) {
    Arena *arena = trial->arena;
    const HostKernel *own = jit_host_kernel(embedded);
    if (!own)
        return "another release of heddle compiled it";
    const Guard *guard = host_kernel_guard(own);
    if (depends_on_its_kernels(arena, guard->region))
        return feeds_itself;
    RETURN_IF_ERROR(host_variant_obstacle(arena, guard->kernel));
    IrKernel *copy = arena_new(arena, IrKernel);
    AccessList *accesses = arena_new(arena, AccessList);
    *copy = kernel_copy(arena, guard->kernel);
    *accesses = accesses_of(&copy->scope, &copy->body);
    vector_push(arena, &trial->kernels,
                (SteeredKernel){embedded, host_kernel_steered(own, trial->request), accesses});
    return NULL;
}

/* What an earlier kernel would have written is not there to be read. */
static bool read_unwritten(void *memory, IrValue address, IrType type, IrValue *value) {
    const char *place = address_of((uintptr_t)address.integer);
    vector_each(array, &rehearsed->written.arrays)
        if (place < array->address + array->bytes && array->address < place + ir_type_bytes(type)) {
            rehearsed->excuse = feeds_itself;
            return false;
        }
    const IrMemory *real = memory;
    return real->read(real->context, address, type, value);
}

/* IR_VOID if it is mixed. Pointers that are loaded from memory have no origin, and count as one. */
static IrType stored_type(const AccessList *list, const IrVar *origin) {
    const Access *first = NULL;
    vector_each(access, &list->accesses) {
        if (!access->writes ||
            (access->origin ? access->origin->id : -1) != (origin ? origin->id : -1))
            continue;
        first = first ? first : access;
        if (access->type != first->type)
            return IR_VOID;
    }
    return first ? first->type : IR_VOID;
}

static const char *note_writes(HostTrial *trial, const SteeredKernel *steered,
                               const HostLaunch *launch) {
    static const char *const unknown =
        "the memory that it reaches is unknown, so it cannot be saved";
    const Sweep *sweep = launch->sweep;
    if (!sweep->is_whole)
        return unknown;
    for (const TripRange *range = sweep->ranges; range < sweep->ranges + sweep->count; range++) {
        AddressSpan span = span_of(range);
        if (range->writes && span.start < span.end)
            snapshot_add(trial->arena, &trial->written,
                         (DeviceSpan){(uintptr_t)span.start, .end = (uintptr_t)span.end},
                         stored_type(steered->accesses, range->origin), false);
    }
    IrBindings values = {(const IrValue *)launch->values, NULL, launch->embedded->value_count};
    vector_each(result, &host_kernel_guard(steered->kernel)->kernel->results) {
        IrType type = result->reduction.variable->type;
        IrValue home;
        if (!ir_evaluate(home_of(&(IrScope){.arena = trial->arena}, result), &values, &home))
            return unknown;
        uintptr_t start = (uintptr_t)home.integer;
        snapshot_add(trial->arena, &trial->written,
                     (DeviceSpan){start, .end = start + (uintptr_t)ir_type_bytes(type)}, type,
                     true);
    }
    return NULL;
}

/* False if the kernel has nothing to do. */
static bool choose_steered(const SteeredKernel *steered, HostLaunch *launch) {
    launch->steered = steered->kernel;
    launch->wants_sweep = true;
    launch->sweep->trips = -1; /* it stays so where the loop's bounds are unknown */
    host_choose(launch);
    return launch->sweep->trips != 0;
}

static const char *rehearse_kernel(HostTrial *trial, HostLaunch *launch) {
    if (!find_kernel(trial, launch->embedded))
        RETURN_IF_ERROR(add_kernel(trial, launch->embedded));
    const SteeredKernel *steered = find_kernel(trial, launch->embedded);
    IrMemory real = launch->memory;
    launch->memory = (IrMemory){read_unwritten, &real};
    bool has_work = choose_steered(steered, launch);
    launch->memory = real;
    RETURN_IF_ERROR(trial->excuse);
    if (!has_work) {
        launch->variant = NULL;
        return NULL;
    }
    trial->launches++;
    RETURN_IF_ERROR(note_writes(trial, steered, launch));
    return launch->variant ? NULL : "it keeps its generic version; HEDDLE_LOG=jit may say why";
}

HostTrial host_trial_rehearse(const ObservedHostRegion *host, const JitRegion *steered) {
    HostTrial trial = {.arena = lasting_arena(), .request = steered->request};
    if (depends_on_its_kernels(trial.arena, &steered->prepared)) {
        trial.excuse = feeds_itself;
        return trial;
    }
    rehearsed = &trial;
    plain_host_region(host);
    rehearsed = NULL;
    return trial;
}

/* ---- Running ---- */

double host_trial_run(const ObservedHostRegion *host, const HostTrial *trial) {
    running = trial;
    double start_us = tool_now_us();
    plain_host_region(host);
    running = NULL;
    return tool_now_us() - start_us;
}

bool host_trial_step(HostLaunch *launch) {
    if (rehearsed) {
        if (!rehearsed->excuse)
            rehearsed->excuse = rehearse_kernel(rehearsed, launch);
        return false;
    }
    if (!running) {
        host_choose(launch);
        return true;
    }
    bool has_work = choose_steered(find_kernel(running, launch->embedded), launch);
    launch->sweep->is_whole = false;
    return has_work;
}
