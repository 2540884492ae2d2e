/* Carries out a MapPlan: from what the host has to what the kernels take. */
#include "runtime/data/map_plan.h"

#include "ir/spelling.h"
#include "jit/observer.h"
#include "runtime/data/data.h"
#include "runtime/data/nvc_data.h"
#include "runtime/data/transfer.h"

#include <string.h>

static void describe_allocation(Argument *argument, const Allocation *allocation) {
    if (!allocation)
        return;
    argument->allocation = allocation->range.start;
    argument->bytes = allocation->range.end - (uintptr_t)argument->value.pointer;
}

void argument_translate(const Gpu *gpu, Argument *argument, Mapping *mapping) {
    argument->mapping = mapping;
    argument->value.pointer = mapping_translate(mapping, argument->value.pointer);
    describe_allocation(argument, mapping->allocation.block
                                      ? &mapping->allocation
                                      : allocation_find(gpu, mapping->device));
}

/* ---- Copies for one launch ---- */

/* Device memory that stands for `reach`. The lock is not held. */
static char *acquire_copy(Work *work, Argument *argument, const void *base) {
    HostRange reach = argument->reach;
    work_queue(work);
    work_check(
        work, argument->given.name,
        device_acquire(work->device, reach.bytes, alignment_like(reach, base), &argument->copy));
    return device_block_address(argument->copy);
}

static void bind_to_copy(Argument *argument, const Argument *owner) {
    uintptr_t offset = (uintptr_t)argument->given.value.pointer - (uintptr_t)owner->reach.start;
    argument->allocation = (uintptr_t)device_block_address(owner->copy);
    argument->value.integer = (long)(argument->allocation + offset);
    argument->bytes = owner->reach.bytes - offset;
    argument->mapping = NULL;
}

static void bind_firstprivate(Work *work, Argument *argument) {
    const HeddleArgument *given = &argument->given;
    argument->reach = (HostRange){(char *)given->section, given->bytes};
    work_await_arrivals(work, given->section, given->bytes);
    pthread_mutex_unlock(&work->gpu->lock);
    char *copy = acquire_copy(work, argument, NULL);
    if (!(given->flags & HEDDLE_UNSET))
        work_check(work, given->name,
                   (work->stream == DEVICE_SYNC_STREAM ? device_upload : device_upload_now)(
                       work->queue, copy, given->section, given->bytes));
    pthread_mutex_lock(&work->gpu->lock);
    bind_to_copy(argument, argument);
}

/* Copies between the mappings within an argument's reach and its copy of them. No other queue may
 * work on them meanwhile, so this waits for all. */
static void move_parts(Work *work, const Argument *argument, bool is_back) {
    char *copy = device_block_address(argument->copy);
    HostRange reach = argument->reach;
    Mapping *part = NULL;
    for (HostRange rest = reach;
         rest.bytes && (part = mapping_find(work->gpu, rest.start, rest.bytes));
         rest = range_above(rest, mapping_range(part))) {
        HostRange common = range_common(rest, mapping_range(part));
        char *own = mapping_translate(part, common.start);
        char *shared = copy + (common.start - reach.start);
        if (is_back)
            mapping_expose(work->gpu, part);
        mapping_claim(work->gpu, part);
        work_wait_each(work, device_busy_streams(work->device));
        work_check(work, part->name,
                   device_copy(work_queue(work), is_back ? own : shared, is_back ? shared : own,
                               common.bytes));
        work_wait(work, work->stream);
        mapping_give_back(work->gpu, part);
    }
}

/* Where an argument's data stays in several mappings, the kernels get a copy of them side by side.
 * Every argument that leads there moves along. */
static void assemble(const MapPlan *plan, Argument *owner, Mapping *lowest) {
    Work *work = plan->work;
    Argument *arguments = plan->arguments, *end = arguments + plan->signature->count;
    bool has_warned = false;
    for (Mapping *part = lowest; part && part->range.start < range_end(owner->reach);
         part = mapping_next(work->gpu, part)) {
        has_warned |= part->has_warned;
        part->has_warned = true;
    }
    if (!has_warned)
        report(work->site, "warning",
               "'%s' is on the device in separate parts, so each launch of this region copies them "
               "together and back; map it whole, or name its members in a present clause",
               owner->given.name);
    for (size_t bytes = 0; bytes != owner->reach.bytes;) {
        bytes = owner->reach.bytes;
        for (const Argument *other = arguments; other < end; other++)
            if (range_overlaps(owner->reach, other->reach))
                owner->reach = range_hull(owner->reach, other->reach);
    }
    pthread_mutex_unlock(&work->gpu->lock);
    acquire_copy(work, owner, owner->given.value.pointer);
    pthread_mutex_lock(&work->gpu->lock);
    move_parts(work, owner, false);
    /* The kernels follow and change pointers in the copy, where no attachment tells of them. */
    for (Mapping *part = lowest; part && part->range.start < range_end(owner->reach);
         part = mapping_next(work->gpu, part))
        mirror_give_out_attached(work->gpu, part);
    HostRange with_end = {owner->reach.start, owner->reach.bytes + 1};
    for (Argument *other = arguments; other < end; other++) {
        bool is_loose = !other->reach.bytes && other->given.kind == HEDDLE_ARGUMENT_POINTER;
        if (is_loose ? !range_holds_address(with_end, other->given.value.pointer)
                     : !range_overlaps(owner->reach, other->reach))
            continue;
        bind_to_copy(other, owner);
        owner->copy_returns |= plan->signature->parameters[other - arguments].usage.written;
    }
}

/* ---- Binding ---- */

static void bind_scalar(Work *work, const Parameter *parameter, Argument *argument) {
    const void *host = argument->given.value.pointer;
    size_t bytes = (size_t)ir_type_bytes(parameter->type);
    _Alignas(16) char value[IR_LARGEST_SCALAR];
    Mapping *mapping = argument->mapping = mapping_find(work->gpu, host, bytes);
    if (mapping && !mapping_covers(mapping, host, bytes))
        fail_absent(work, argument->given.name, host, bytes, "");
    if (mapping) {
        transfer_read(work, mapping, host, bytes, value);
    } else {
        work_await_arrivals(work, host, bytes);
        memcpy(value, host, bytes);
    }
    argument->value = jit_read_scalar(parameter, value);
}

/* The program may have got a mapping's address from a kernel. */
static void bind_device_address(Gpu *gpu, Argument *argument, const void *address) {
    const Allocation *allocation = allocation_find(gpu, address);
    describe_allocation(argument, allocation);
    if (allocation && allocation->mapping)
        mapping_expose(gpu, allocation->mapping);
}

static void bind_data(const MapPlan *plan, const ParameterUsage *usage, Argument *argument) {
    const HeddleArgument *given = &argument->given;
    Gpu *gpu = plan->work->gpu;
    const void *value = given->value.pointer;
    Mapping *mapping = argument->mapping;
    if (!mapping || gpu->changes != plan->changes)
        mapping = argument->reach.bytes ? mapping_find(gpu, argument->reach.start, 1)
                  : is_object(given)    ? NULL
                                        : mapping_locate(gpu, value);
    /* The end of present data may also be the start of an absent array. A section says which. */
    if (mapping && mapping->range.end == (uintptr_t)value &&
        !range_holds_address(mapping_range(mapping), given->section))
        mapping = nvc_starts_array(plan, (int)(argument - plan->arguments))
                      ? NULL
                      : mapping_locate(gpu, value); /* the lock may have been dropped */
    if (!mapping) {
        argument->mapping = NULL;
        bind_device_address(gpu, argument, given->section ? given->section : value);
        if (!argument->allocation && !is_object(given) && !(given->flags & HEDDLE_IF_PRESENT) &&
            !empty_section_exists(gpu, value))
            fail_absent(
                plan->work, given->name, value, 0,
                arena_format(arena_create(),
                             "; add copy(%s%s) to this construct or an enclosing "
                             "one, or deviceptr(%s) if it is a device address",
                             given->name,
                             is_fortran_file(plan->work->site.file) ? "(FIRST:LAST)" : "[0:LENGTH]",
                             given->name));
        return;
    }
    argument_translate(gpu, argument, mapping);
    mapping->is_guess = false;
    if (usage->is_stored)
        mapping_publish(gpu, mapping, value);
    if (!usage->written)
        return;
    /* No kernel can keep the address of a shared scalar, so its mirror may come back. */
    long index = argument - plan->arguments;
    mapping->mirrored = false;
    mapping->exposed |= index >= plan->signature->own_count ||
                        plan->signature->ir->parameters.items[index].sharing == IR_BY_VALUE ||
                        mapping_bytes(mapping) != given->bytes;
}

/* No kernel needs it, so it need not be present; but a tool may run the region as it was written.
 */
static void bind_unused(Gpu *gpu, const Parameter *parameter, Argument *argument) {
    const HeddleArgument *given = &argument->given;
    const Mapping *mapping = NULL;
    if (given->kind == HEDDLE_ARGUMENT_VALUE || given->kind == HEDDLE_ARGUMENT_DEVICE_POINTER)
        argument->value = given->value;
    else if (parameter->type == IR_POINTER && (mapping = mapping_locate(gpu, given->value.pointer)))
        argument->value.pointer = mapping_translate(mapping, given->value.pointer);
}

static void bind_argument(const MapPlan *plan, const Parameter *parameter, Argument *argument) {
    const HeddleArgument *given = &argument->given;
    argument->value = given->value;
    if (given->kind == HEDDLE_ARGUMENT_VALUE || !given->value.pointer)
        return;
    if (takes_scalar_value(parameter))
        bind_scalar(plan->work, parameter, argument);
    else if (given->kind == HEDDLE_ARGUMENT_DEVICE_POINTER)
        bind_device_address(plan->work->gpu, argument, given->value.pointer);
    else if (given->kind != HEDDLE_ARGUMENT_FIRSTPRIVATE)
        bind_data(plan, &parameter->usage, argument);
    else if (given->bytes)
        bind_firstprivate(plan->work, argument);
}

void plan_apply(MapPlan *plan) {
    const Parameter *parameters = plan->signature->parameters;
    Argument *arguments = plan->arguments;
    Work *work = plan->work;
    int count = plan->signature->count;
    if (plan->needs->count)
        data_enter(work, plan->needs, FOR_LAUNCH);
    for (int k = 0; plan->alone_for && k < count; k++) {
        HostRange reach = arguments[k].reach;
        Mapping *lowest = reach.bytes ? mapping_find(work->gpu, reach.start, reach.bytes) : NULL;
        if (lowest && !arguments[k].allocation && !mapping_covers(lowest, reach.start, reach.bytes))
            assemble(plan, &arguments[k], lowest);
    }
    for (int k = 0; k < count; k++) {
        if (parameters[k].usage.used && !arguments[k].allocation)
            bind_argument(plan, &parameters[k], &arguments[k]);
        else if (!parameters[k].usage.used && observer && observer->reads_unused_arguments)
            bind_unused(work->gpu, &parameters[k], &arguments[k]);
    }
    /* Only now is it known which mappings the region leaves alone. */
    rows_describe(plan->signature, arguments);
    plan_bind_members(plan);
}

/* ---- After the kernels ---- */

/* The host's pointer variable gets what the region has left in its copy. Under a clause, that is a
 * host address only if the region was given one. */
static void return_pointer(Work *work, const Argument *argument) {
    void *variable = argument->given.value.pointer;
    const char *value = NULL;
    transfer_read(work, argument->mapping, variable, sizeof value, (void *)&value);
    const Attachment *attachment = attachment_at(argument->mapping, variable);
    const Mapping *target =
        attachment || !argument->given.section ? mapping_of_device_pointer(work->gpu, value) : NULL;
    value = target ? mapping_untranslate(target, value) : value;
    memcpy(variable, (const void *)&value, sizeof value);
}

void plan_finish(const MapPlan *plan) {
    Work *work = plan->work;
    plan_release_members(plan);
    for (int k = 0; k < plan->signature->count; k++) {
        const Argument *argument = &plan->arguments[k];
        /* Once more, since another thread may have read it back before the kernels were queued. */
        if (argument->mapping && plan->signature->parameters[k].usage.written) {
            argument->mapping->mirrored = false;
            if (argument->given.flags & HEDDLE_RESULT)
                return_pointer(work, argument);
        }
        if (argument->copy_returns)
            move_parts(work, argument, true);
        if (argument->copy)
            block_release(work, argument->copy);
    }
    data_exit(work, plan->needs, FOR_LAUNCH);
}
