/* Compute constructs: data clauses, arguments, kernels, exit actions, and the wait.
 *
 * This is the hot path. With its data present and its variant known, it allocates nothing. */
#include "heddle_abi.h"

#include "openacc.h"
#include "runtime/arguments.h"
#include "runtime/data.h"
#include "runtime/host.h"

void heddle_register(HeddleModule *module) {
    if (module->abi_version > HEDDLE_ABI_VERSION)
        fail((HeddleSite){0},
             "this program was compiled by a newer heddle than its libheddle, which is version %s",
             HEDDLE_VERSION);
    jit_register(module);
}

void heddle_unregister(HeddleModule *module) {
    jit_unregister(module);
}

static void launch_on_gpu(Gpu *gpu, HeddleModule *module, const HeddleRegionCall *call) {
    JitRegion *region = NULL;
    DeviceError error = jit_region(module, call->region, &region);
    if (error)
        fail(call->directive.site, "%s", error);
    const JitSignature *signature = jit_signature(region);
    JitArgument arguments[signature->count + 1];
    Binding bindings[signature->count + 1];

    Scope *scope = scope_open(gpu, &call->directive);
    Work *work = &scope->work;
    pthread_mutex_lock(&gpu->lock);
    data_enter(work, &scope->clauses, STRUCTURED);
    arguments_enter(scope, call, signature);
    data_attach(work, &scope->clauses);
    arguments_bind(scope, call, signature, arguments, bindings);
    pthread_mutex_unlock(&gpu->lock);

    DeviceQueue *queue = work_queue(work);
    work_check(work, NULL, jit_launch(region, work->device, queue, arguments));
    work_note_launch(work);

    for (int i = 0; i < signature->count; i++)
        if (bindings[i].private_copy)
            work_check(work, NULL, device_release(queue, bindings[i].private_copy));
    pthread_mutex_lock(&gpu->lock);
    if (scope->implicit.count)
        data_exit(work, &scope->implicit, STRUCTURED);
    data_exit(work, &scope->clauses, STRUCTURED);
    pthread_mutex_unlock(&gpu->lock);
    scope_close(scope);
}

/* A region that `if` keeps on the host still comes after the queues that it names, and its own. */
static void wait_on_host(Gpu *gpu, const HeddleDirective *directive) {
    Work work = work_begin(directive->site, gpu, acc_async_sync);
    work_after(&work, directive->wait_count, directive->waits);
    work_after(&work, 1, &directive->queue);
}

void heddle_launch(HeddleUnit *unit, const HeddleRegionCall *calls, long repeats) {
    Gpu *gpu = gpu_current();
    for (long repeat = 0; repeat < repeats; repeat++) {
        for (const HeddleRegionCall *call = calls; call < calls + unit->count; call++) {
            if (gpu && call->directive.enabled) {
                launch_on_gpu(gpu, unit->module, call);
                continue;
            }
            if (gpu && gpu->device)
                wait_on_host(gpu, &call->directive);
            host_launch(unit->module, call);
        }
    }
}
