/* A batch is calls whose data actions are all done before the first is launched, and undone after
 * the last, so that their kernels can fuse or repeat. A call joins only if nothing can tell. */
#include "runtime/launch/launch.h"

#include "base/log.h"
#include "openacc.h"
#include "runtime/timing.h"
#include "schedule/schedule.h"

typedef struct {
    UnitLaunch *launch;
    int first, count;
    Scope **scopes;
    MapPlan *plans;
    Argument *next_arguments; /* those of all its calls follow one another */
    uint64_t changes;         /* of the present table, at its start */
} Batch;

/* ---- Joining; the GPU's lock is held ---- */

/* Whether some of the range is on the device for the batch's earlier calls alone. */
static bool touches_fresh(const Batch *batch, HostRange range) {
    Gpu *gpu = batch->launch->gpu;
    const Mapping *mapping = NULL;
    while (gpu->changes != batch->changes && range.bytes &&
           (mapping = mapping_find(gpu, range.start, range.bytes))) {
        if (mapping->maker == batch)
            return true;
        range = range_above(range, mapping_range(mapping));
    }
    return false;
}

/* Whether the argument can be bound before the kernels ahead of it have run. */
static bool binds_early(const Batch *batch, const Parameter *parameter, const Argument *argument) {
    const HeddleArgument *given = &argument->given;
    const Mapping *mapping = argument->mapping;
    if (!parameter->usage.used || given->kind == HEDDLE_ARGUMENT_VALUE ||
        given->kind == HEDDLE_ARGUMENT_DEVICE_POINTER || !given->value.pointer)
        return true;
    if (given->kind == HEDDLE_ARGUMENT_FIRSTPRIVATE)
        return !touches_fresh(batch, (HostRange){(char *)given->section, given->bytes});
    if (takes_scalar_value(parameter))
        return !mapping || (mapping->mirrored && mapping->maker != batch);
    if (!mapping)
        return is_object(given) || allocation_find(batch->launch->gpu, given->value.pointer);
    /* An earlier call's copy will do if it stays as the host has it. */
    return mapping->maker != batch ||
           (is_object(given) && !parameter->usage.written && mapping->is_input &&
            !mapping->exposed && mapping_covers(mapping, given->value.pointer, given->bytes));
}

/* The name of an argument that cannot; or NULL. */
static const char *late_argument(const Batch *batch, const MapPlan *plan) {
    for (int k = 0; k < plan->signature->count; k++)
        if (!binds_early(batch, &plan->signature->parameters[k], &plan->arguments[k]))
            return plan->arguments[k].given.name;
    return NULL;
}

/* The name of what keeps the call apart from those before it; or NULL. A clause may move a scalar,
 * such as a reduction's, and still count as doing nothing. */
static const char *hindrance(const Batch *batch, const MapPlan *plan) {
    for (const Need *need = plan->needs->items; need < plan->needs->items + plan->clause_count;
         need++)
        if (touches_fresh(batch, need_range(need)) ||
            (need->bytes > IR_LARGEST_SCALAR &&
             !mapping_find(batch->launch->gpu, need->start, need->bytes)))
            return need->name;
    return plan->alone_for || !batch->count ? plan->alone_for : late_argument(batch, plan);
}

/* ---- Opening and closing ---- */

/* False if no further call may join. */
static bool add_call(Batch *batch) {
    UnitLaunch *launch = batch->launch;
    int member = batch->first + batch->count;
    const HeddleRegionCall *call = &launch->calls[member];
    JitRegion *region = jit_member(launch->unit, member);
    if (batch->count &&
        (!call->directive.enabled || call->directive.queue != call[-1].directive.queue)) {
        jit_stays_apart(launch->unit, member, NULL, "their 'if' or 'async' clauses differ");
        return false;
    }
    Scope *scope = scope_open(launch->gpu, &call->directive, false);
    scope->work.batch = batch;
    MapPlan *plan = &batch->plans[batch->count];
    *plan = launch_begin_plan(scope, call, batch->next_arguments);
    plan->is_early = batch->count > 0;
    plan_launch(plan, jit_signature(region));
    batch->changes = batch->count ? batch->changes : launch->gpu->changes;
    const char *moved = hindrance(batch, plan);
    if (moved && log_enabled(LOG_UNIT) && (batch->count || jit_span(launch->unit, member) > 1))
        log_line(LOG_UNIT, "unit %s stays apart from the region %s, since '%s' must move",
                 site_text(call->directive.site).text, batch->count ? "before" : "after", moved);
    bool joins = !(batch->count && moved) && launch_version(region, call, plan) == region;
    if (joins)
        plan_apply(plan);
    pthread_mutex_unlock(&launch->gpu->lock);
    static const char own_version[] = "a scalar of one of them must stay in the device's memory";
    if (!joins && batch->count)
        jit_stays_apart(launch->unit, member, moved, own_version);
    else if ((!joins || moved) && member + 1 < launch->count)
        jit_stays_apart(launch->unit, member + 1, moved, own_version);
    if (!joins) {
        scope_close(scope);
        return false;
    }
    batch->next_arguments += plan->signature->count;
    batch->scopes[batch->count++] = scope;
    return !moved;
}

/* The host needs no wait unless data moved. */
static void close_batch(Batch *batch) {
    UnitLaunch *launch = batch->launch;
    Work *last = &batch->scopes[batch->count - 1]->work;
    bool waits = jit_disabled(jit_member(launch->unit, 0)) & OPTIMIZE_OVERLAP;
    for (const MapPlan *plan = batch->plans; plan < batch->plans + batch->count; plan++) {
        work_note_launch(plan->work);
        for (int k = 0; k < plan->signature->count; k++)
            waits |= plan->arguments[k].copy != NULL;
        waits |= launch_exit(plan) != batch->changes;
    }
    work_queue(last);
    if (last->stream == DEVICE_SYNC_STREAM)
        launch->owes_wait = !waits;
    for (int k = 0; k < batch->count; k++) {
        if (!waits || k < batch->count - 1)
            batch->scopes[k]->work.queue = NULL;
        scope_close(batch->scopes[k]);
    }
}

/* Gives how many runs the batch's calls make. */
static int list_runs(const Batch *batch, BoundRegion *parts, BoundRegion *runs, int *lengths) {
    JitUnit *unit = batch->launch->unit;
    for (int k = 0; k < batch->count; k++)
        parts[k] = (BoundRegion){jit_member(unit, batch->first + k), batch->plans[k].arguments};
    int count = 0;
    for (int k = 0; k < batch->count; k += lengths[count++]) {
        lengths[count] = batch->count - k;
        runs[count] =
            (BoundRegion){jit_run(unit, batch->first + k, &lengths[count]), parts[k].arguments};
    }
    return count;
}

/* Whether the next lap would bind just as this one did. */
static bool is_repeatable(const Batch *batch) {
    Gpu *gpu = batch->launch->gpu;
    HOLD(&gpu->lock);
    bool same = batch->count == batch->launch->count && gpu->changes == batch->changes;
    for (int k = 0; same && k < batch->count; k++)
        same = !batch->plans[k].alone_for && !late_argument(batch, &batch->plans[k]) &&
               plan_members_hold(&batch->plans[k]);
    for (const Argument *argument = batch->plans->arguments;
         same && argument < batch->next_arguments; argument++)
        same = !argument->copy && (!argument->own_rows || !argument->mapping->exposed);
    return same;
}

/* Gives how often it launched the batch. */
static int launch_runs(const Batch *batch, int laps) {
    BoundRegion parts[batch->count], runs[batch->count];
    int lengths[batch->count], count = list_runs(batch, parts, runs, lengths);
    JitUnit *unit = batch->launch->unit;
    if (!batch->first)
        jit_note_first(parts->region);
    for (int k = 0; log_enabled(LOG_PLAN) && k < batch->count; k++)
        jit_note_order(unit, batch->first + k, parts[k].region);
    Work *work = &batch->scopes[0]->work;
    DeviceQueue *queue = work_queue(work);
    if (laps > 1 && is_repeatable(batch)) {
        work_check(work, NULL,
                   jit_repeat(unit, work->device, queue, runs, count,
                              batch->count / jit_member_count(unit), laps));
        return laps;
    }
    for (int k = 0, member = 0; k < count; member += lengths[k++]) {
        work = &batch->scopes[member]->work;
        work_check(work, NULL,
                   observer ? observed_launch(work, runs[k], parts + member, lengths[k])
                            : jit_launch(runs[k].region, work->device, queue, runs[k].arguments));
    }
    return 1;
}

/* Sets `laps` to how often it launched them. */
static int launch_calls(UnitLaunch *launch, int first, int end, int *laps) {
    int room = 1;
    for (int k = first; k < end; k++)
        room += jit_signature(jit_member(launch->unit, k))->count;
    Scope *scopes[end - first];
    Argument arguments[room];
    MapPlan plans[end - first];
    Batch batch = {launch, first, .scopes = scopes, .plans = plans, .next_arguments = arguments};
    if (launch->calls[first].directive.queue != acc_async_sync)
        launch_settle(launch);
    while (add_call(&batch) && first + batch.count < end)
        continue;
    if (!batch.count)
        return 0;
    *laps = launch_runs(&batch, *laps);
    if ((launch->owes_wait || *laps > 1) && log_enabled(LOG_UNIT))
        log_line(LOG_UNIT, "unit %s follows a region with no wait between",
                 site_text(launch->calls[first].directive.site).text);
    close_batch(&batch);
    return batch.count;
}

/* Launches one or more enabled calls from `first` on, short of `end`, and gives how many; none
 * if the first needs another version. A whole cycle is launched `laps` times if it needs no work
 * between them; otherwise `laps` is set to 1. */
static int launch_batch(UnitLaunch *launch, int first, int end, int *laps) {
    int span = jit_span(launch->unit, first);
    if (first > 0 || end < launch->count || observer || timing_enabled() ||
        jit_disabled(jit_member(launch->unit, 0)) & OPTIMIZE_OVERLAP)
        *laps = 1;
    return launch_calls(launch, first, *laps == 1 && span < end - first ? first + span : end, laps);
}

void launch_settle(UnitLaunch *launch) {
    if (!launch->owes_wait)
        return;
    Work work = work_begin(launch->calls->directive.site, launch->gpu, acc_async_sync);
    work_wait(&work, DEVICE_SYNC_STREAM);
    launch->owes_wait = false;
}

/* ---- Batch after batch ---- */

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

int launch_members(UnitLaunch *launch, JitUnit *unit, int first, int end, int laps) {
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
            launch_on_host(launch->gpu, launch->module, call);
        launch->unit = on_gpu ? NULL : launch->unit;
        first++;
        laps = 1;
    }
    return laps;
}
