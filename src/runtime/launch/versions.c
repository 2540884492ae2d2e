/* Which version of a region a launch on a GPU runs: whether a pointer leads to a scalar that the
 * region names, and whether only the device knows a scalar's value. The host device has the first
 * test in each module's own code. */
#include "runtime/launch/launch.h"

#include "openacc.h"

static bool is_pointer(const HeddleArgument *argument) {
    return argument->kind == HEDDLE_ARGUMENT_POINTER ||
           argument->kind == HEDDLE_ARGUMENT_DEVICE_POINTER;
}

static bool leads_to(const HeddleArgument *other, const HeddleArgument *scalar,
                     const Mapping *mapping) {
    HostRange range = {scalar->value.pointer, scalar->bytes};
    if (is_object(other))
        return range_overlaps(range, (HostRange){other->value.pointer, other->bytes});
    if (other->kind == HEDDLE_ARGUMENT_DEVICE_POINTER && mapping)
        range.start = mapping_translate(mapping, range.start);
    else if (other->kind == HEDDLE_ARGUMENT_POINTER && other->section)
        return range_holds_address(range, other->section);
    return is_pointer(other) && range_holds_address(range, other->value.pointer);
}

/* Whether the argument's array or struct may have the scalar in it. */
static bool may_hold(const MapPlan *plan, int other, int index) {
    if (!plan)
        return true;
    const Argument *holder = &plan->arguments[other], *scalar = &plan->arguments[index];
    const void *address = scalar->given.value.pointer;
    if (holder->reach.bytes)
        return range_holds_address(holder->reach, address);
    return mapping_find(plan->work->gpu, address, 1) || managed_find(address);
}

static bool is_aliased(const JitSignature *signature, const HeddleRegionCall *call,
                       const MapPlan *plan, int index) {
    const HeddleArgument *scalar = &call->arguments[index];
    AliasRisk risk = signature->parameters[index].usage.risk;
    if (risk == NO_RISK || !(scalar->flags & HEDDLE_EXPOSED))
        return false;
    const Mapping *mapping = plan ? plan->arguments[index].mapping : NULL;
    bool may_be_part =
        risk >= RISK_OF_ARGUMENTS && signature->ir->parameters.items[index].is_reference;
    for (int k = 0; k < call->argument_count; k++) {
        const HeddleArgument *other = &call->arguments[k];
        if (k != index && (leads_to(other, scalar, mapping) ||
                           (may_be_part && is_pointer(other) && may_hold(plan, k, index))))
            return true;
    }
    /* On the host, a pointer in memory needs no clause, so nothing tells where it leads. */
    return risk == RISK_OF_ANY_POINTER &&
           (!plan || plan_has_pointer_to(plan, &plan->arguments[index]));
}

JitRegion *launch_version(JitRegion *region, const HeddleRegionCall *call, const MapPlan *plan) {
    const JitSignature *signature = jit_signature(region);
    bool aliased[signature->own_count + 1], has_any = false;
    for (int k = 0; k < signature->own_count; k++) {
        aliased[k] = is_aliased(signature, call, plan, k);
        has_any |= aliased[k];
    }
    fail_on(call->directive.site,
            has_any ? jit_version(region, VERSION_ALIASED, aliased, &region) : NULL);
    return region;
}

/* A synchronous region waits anyway, so it may as well know its loops' bounds. */
static bool is_left_on_device(Gpu *gpu, const HeddleRegionCall *call, const Parameter *parameter,
                              const HeddleArgument *scalar) {
    if (!may_be_loaded(parameter) ||
        (parameter->usage.sizes_grid && call->directive.queue == acc_async_sync))
        return false;
    const Mapping *mapping = mapping_find(gpu, scalar->value.pointer, 1);
    return mapping && !mapping->mirrored;
}

JitRegion *launch_loading_version(Gpu *gpu, JitRegion *region, const HeddleRegionCall *call) {
    const JitSignature *signature = jit_signature(region);
    if (!signature->has_loadable_scalars)
        return region;
    bool loaded[signature->own_count + 1], has_any = false;
    pthread_mutex_lock(&gpu->lock);
    for (int k = 0; k < signature->own_count; k++) {
        loaded[k] = is_left_on_device(gpu, call, &signature->parameters[k], &call->arguments[k]);
        has_any |= loaded[k];
    }
    pthread_mutex_unlock(&gpu->lock);
    if (has_any) /* which cannot fail */
        jit_version(region, VERSION_LOADING, loaded, &region);
    return region;
}
