/* Compute constructs: data clauses, arguments, kernels, exit actions, and the wait.
 *
 * This is the hot path. With its data present and its variant known, it allocates nothing. */
#include "runtime/launch/launch.h"

#include "base/log.h"
#include "openacc.h"
#include "runtime/data/nvc_data.h"
#include "runtime/host/host_device.h"

JitRegion *launch_region_of(HeddleRegion *construct, const HeddleRegionCall *call) {
    JitRegion *region = __atomic_load_n(&construct->state, __ATOMIC_ACQUIRE);
    if (region)
        return region;
    fail_on(call->directive.site, jit_region(construct->module, call->region, &region));
    __atomic_store_n(&construct->state, region, __ATOMIC_RELEASE);
    return region;
}

MapPlan launch_begin_plan(Scope *scope, const HeddleRegionCall *call, Argument *arguments) {
    pthread_mutex_lock(&scope->work.gpu->lock);
    nvc_bound_needs(&scope->work, &scope->needs, false);
    return (MapPlan){&scope->work, &scope->needs, scope->needs.count,
                     call,         arguments,     .members = &scope->members};
}

uint64_t launch_exit(const MapPlan *plan) {
    Work *work = plan->work;
    pthread_mutex_lock(&work->gpu->lock);
    plan_finish(plan);
    uint64_t changes = work->gpu->changes;
    pthread_mutex_unlock(&work->gpu->lock);
    work_collect_totals(work);
    return changes;
}

/* Gives NULL, or else the version that it must run instead. */
static JitRegion *try_launch(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call) {
    region = launch_loading_version(gpu, region, call);
    const JitSignature *signature = jit_signature(region);
    Argument arguments[signature->count + 1];
    Scope *scope = scope_open(gpu, &call->directive, false);
    Work *work = &scope->work;
    MapPlan plan = launch_begin_plan(scope, call, arguments);
    plan_launch(&plan, signature);
    JitRegion *version = signature->is_aliased ? region : launch_version(region, call, &plan);
    if (version == region)
        plan_apply(&plan);
    pthread_mutex_unlock(&gpu->lock);
    if (version == region) {
        DeviceQueue *queue = work_queue(work);
        BoundRegion bound = {region, arguments};
        work_check(work, NULL,
                   observer ? observed_launch(work, bound, &bound, 1)
                            : jit_launch(region, work->device, queue, arguments));
        work_note_launch(work);
        launch_exit(&plan);
    }
    scope_close(scope);
    return version == region ? NULL : version;
}

void launch_on_gpu(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call) {
    while (region)
        region = try_launch(gpu, region, call);
}

APART static void await_queues(Gpu *gpu, const HeddleDirective *directive) {
    Work work = work_begin(directive->site, gpu, acc_async_sync);
    work_after(&work, directive->wait_count, directive->waits);
    work_after(&work, 1, &directive->queue);
}

APART void launch_on_other_gpu(const HeddleModule *module, const HeddleRegionCall *call) {
    JitRegion *region = NULL;
    fail_on(call->directive.site, jit_region((HeddleModule *)module, call->region, &region));
    launch_on_gpu(gpu_of(&call->directive), region, call);
}

/* A region that `if` keeps on the host still comes after the queues that it names, and its own. */
void launch_on_host(Gpu *gpu, const HeddleModule *module, const HeddleRegionCall *call) {
    if (gpu && gpu->device)
        await_queues(gpu, &call->directive);
    if (call->directive.other_gpu)
        launch_on_other_gpu(module, call);
    else
        host_launch(module, call, false);
}

APART static void hold_or_launch(Gpu *gpu, HeddleRegion *region, const HeddleRegionCall *call,
                                 const void *resume) {
    JitRegion *prepared = launch_region_of(region, call);
    if (queue_takes(gpu, prepared, call, resume))
        return;
    jit_note_first(prepared);
    if (log_enabled(LOG_PLAN))
        jit_note_order(NULL, 0, prepared);
    launch_on_gpu(gpu, prepared, call);
}

WHOLE void heddle_launch(HeddleRegion *region, const HeddleRegionCall *call) {
    if (unit_holds_back(region, call))
        return;
    Gpu *gpu = gpu_current();
    if (gpu && call->directive.enabled) {
        hold_or_launch(gpu, region, call, __builtin_return_address(0));
        return;
    }
    queue_flush();
    launch_on_host(gpu, region->module, call);
}
