/* Where OpenACC and nvc read a clause differently, the runtime does what is right under both.
 *
 *     copyin(p)   the pointer, or one struct       promises p[0:1]
 *     copy(a[k])  the element, or a[0:k]      ->   maps a[0:k] as a guess, and promises a[k:1]
 *     no clause   an error, or what is reached     copies what the subscripts reach
 *
 * A guess is always copied in, and copied out only once a region has used it. Until then it gives
 * way to clauses that name other bounds, as if it were absent. */
#include "runtime/data/nvc_data.h"

#include "analysis/footprint.h"
#include "base/log.h"
#include "ir/shape.h"
#include "runtime/data/transfer.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    RangeNode range;
    char *start;
    const char *name;
    HeddleSite site;
    long structured, dynamic;
} Promise;

static void remark(HeddleSite site, const char *name, const char *habit, size_t bytes) {
    if (log_enabled(LOG_DATA))
        log_line(LOG_DATA, "data %s: remark: '%s' %s, %zu bytes", site_text(site).text, name, habit,
                 bytes);
}

/* ---- Clauses without bounds ---- */

static void bound_to(Need *need, HostRange range) {
    need->start = range.start;
    need->bytes = range.bytes;
}

APART static void bound_pointer(const Work *work, Need *need, bool is_exit) {
    Gpu *gpu = work->gpu;
    HostRange promised = nvc_promised(gpu, need->base);
    /* One array's end may be the next one's start, which a clause may be about to map. */
    const Mapping *mapping = is_exit || need->bytes || promised.bytes
                                 ? mapping_led_into(gpu, need->base)
                                 : mapping_locate(gpu, need->base);
    size_t one_struct = need->bytes;
    need->bytes = 0;
    if (mapping) {
        bound_to(need, mapping_range(mapping));
        remark(work->site, need->name, "stands for the mapping that it leads into", need->bytes);
    } else if (need->action == HEDDLE_PRESENT && promised.bytes) {
        bound_to(need, promised);
    } else if (!is_exit && !allocation_find(gpu, need->base)) {
        need->promised = one_struct;
    }
}

/* Whether a[0:k] is all present, or can be made so. */
static bool may_be_count(const Need *counted, const Mapping *mapping, bool creates) {
    if (!counted->bytes)
        return counted->base != NULL;
    return mapping ? mapping_covers(mapping, counted->start, counted->bytes)
                   : creates && is_host_memory(need_range(counted));
}

/* `counted` is a[0:k], and the need after it a[k:1]. Where one mapping holds both, both leave. */
APART static void bound_element(const Work *work, Need *counted, bool is_exit) {
    Need *element = counted + 1;
    HostRange own = need_range(element);
    const Mapping *mapping = mapping_find(work->gpu, counted->start, counted->bytes);
    bool creates = data_creates(counted) && !is_exit;
    bool is_counted = may_be_count(counted, mapping, creates);
    if (!is_counted)
        *counted = (Need){counted->name, counted->action, .flags = HEDDLE_UNBOUNDED};
    if (counted->bytes)
        remark(work->site, counted->name, "is taken to have a count in its brackets",
               counted->bytes);
    const Mapping *kept = is_exit ? mapping_find(work->gpu, own.start, 1) : NULL;
    element->promised = creates ? own.bytes : 0;
    if (is_exit ? !kept || !range_contains(own, mapping_range(kept)) : creates || is_counted)
        element->bytes = 0;
    if (kept && counted->bytes && !counted->gap_depth &&
        range_contains(mapping_range(kept), range_hull(need_range(counted), own)))
        bound_to(counted, range_hull(need_range(counted), own));
}

void nvc_bound_needs(const Work *work, Needs *needs, bool is_exit) {
    for (Need *need = needs->items; need < needs->items + needs->count; need++) {
        if (!(need->flags & HEDDLE_UNBOUNDED))
            continue;
        if (need->flags & HEDDLE_COUNT_OR_INDEX && need > needs->items)
            bound_element(work, need - 1, is_exit);
        else
            bound_pointer(work, need, is_exit);
    }
}

static Promise *promise_at(const Gpu *gpu, const void *start, size_t bytes) {
    return (Promise *)range_find(&gpu->promises, (uintptr_t)start, bytes);
}

HostRange nvc_promised(const Gpu *gpu, const void *address) {
    const Promise *promise = promise_at(gpu, address, 1);
    return promise ? (HostRange){promise->start, promise->range.end - promise->range.start}
                   : (HostRange){0};
}

APART void nvc_promise(Work *work, Need *need, Lifetime lifetime) {
    Promise *promise = promise_at(work->gpu, need->start, need->promised);
    if (!promise) {
        promise = allocate(sizeof *promise);
        *promise = (Promise){.start = need->start,
                             .name = lasting_string(need->name),
                             .site = {lasting_string(work->site.file), work->site.line}};
        range_set(&promise->range, need->start, need->promised);
        range_insert(&work->gpu->promises, &promise->range);
    }
    if (!range_contains(nvc_promised(work->gpu, need->start),
                        (HostRange){need->start, need->promised}))
        need->promised = 0;
    else if (lifetime == DYNAMIC)
        promise->dynamic++;
    else
        promise->structured++;
}

APART void nvc_end_promise(Gpu *gpu, Need *need, Lifetime lifetime) {
    Promise *promise = promise_at(gpu, need->start, 1);
    if (!promise && need->promised) {
        need->bytes = need->promised;
        need->mapping = mapping_find(gpu, need->start, need->bytes);
    }
    if (!promise)
        return;
    if (lifetime != DYNAMIC)
        promise->structured--;
    else if (promise->dynamic)
        promise->dynamic = need->flags & HEDDLE_FINALIZE ? 0 : promise->dynamic - 1;
    if (promise->structured || promise->dynamic)
        return;
    range_remove(&gpu->promises, &promise->range);
    free(promise);
}

APART static Mapping *keep_promise(Work *work, const void *address, size_t bytes) {
    Gpu *gpu = work->gpu;
    HostRange range = nvc_promised(gpu, address);
    if (!range_contains(range, (HostRange){(char *)address, bytes}) ||
        mapping_find(gpu, range.start, range.bytes))
        return NULL;
    Promise *promise = promise_at(gpu, address, 1);
    if (!promise) /* another thread has kept it while the search waited */
        return NULL;
    range_remove(&gpu->promises, &promise->range);
    remark(promise->site, promise->name, "is needed present, and taken for one element",
           range.bytes);
    Mapping *mapping = mapping_create(work, promise->name, range, NULL, NULL);
    mapping->structured = promise->structured;
    mapping->dynamic = promise->dynamic;
    free(promise);
    transfer(work, mapping, TO_DEVICE, mapping->name, range.start, range.bytes);
    long count = 0;
    for (const char *at; (at = mapping_pointer_in(gpu, range, &count));
         range = range_above(range, (HostRange){(char *)at, 1}))
        while (count--)
            attach(work, at, NULL);
    attach_flush(work);
    return mapping;
}

Mapping *nvc_keep_promise(Work *work, const void *address, size_t bytes) {
    return work->gpu->promises.root ? keep_promise(work, address, bytes) : NULL;
}

/* ---- Pointers in no clause ---- */

static bool read_argument(void *context, int index, int64_t offset, size_t bytes, void *value) {
    const MapPlan *plan = context;
    const HeddleArgument *given = &plan->arguments[index].given;
    bool is_scalar = plan->signature->ir->parameters.items[index].sharing != IR_BY_VALUE;
    if (plan->is_early || !given->value.pointer ||
        (plan->signature->parameters[index].usage.written && !is_scalar))
        return false;
    const char *host = (const char *)given->value.pointer + offset;
    work_await_arrivals(plan->work, host, bytes);
    Mapping *mapping = mapping_find(plan->work->gpu, host, bytes);
    if (mapping && mapping_covers(mapping, host, bytes)) {
        transfer_read(plan->work, mapping, host, bytes, value);
        return true;
    }
    /* The region may keep from this load by a test that is not followed. */
    bool is_readable = given->kind == HEDDLE_ARGUMENT_POINTER
                           ? !allocation_find(plan->work->gpu, host) &&
                                 is_host_memory((HostRange){(char *)host, bytes})
                           : offset >= 0 && (size_t)offset + bytes <= given->bytes;
    if (!mapping && is_readable)
        memcpy(value, host, bytes);
    return !mapping && is_readable;
}

static FootprintInputs inputs_of(const MapPlan *plan, IrValue *values) {
    for (int k = 0; k < plan->signature->own_count; k++)
        values[k].integer = plan->arguments[k].given.value.integer;
    return (FootprintInputs){values, read_argument, (void *)plan};
}

/* False where the region cannot be followed from that argument, or not yet. */
static bool find_inputs(MapPlan *plan, int index, IrValue *values, FootprintInputs *inputs) {
    *inputs = inputs_of(plan, values);
    if (plan->is_early)
        plan->alone_for = plan->arguments[index].given.name;
    return !plan->is_early && index < plan->signature->own_count;
}

static HostRange range_at(const void *base, Footprint footprint) {
    return (HostRange){offset_by(base, footprint.first), (size_t)(footprint.end - footprint.first)};
}

bool nvc_reach(MapPlan *plan, int index, HostRange *reach) {
    const HeddleArgument *given = &plan->arguments[index].given;
    IrValue values[plan->signature->own_count + 1];
    FootprintInputs inputs;
    Footprint footprint;
    if (!find_inputs(plan, index, values, &inputs) ||
        !footprint_find(plan->signature->ir, index, &inputs, &footprint))
        return false;
    *reach = range_at(given->value.pointer, footprint);
    if (is_object(given))
        *reach = range_common(*reach, (HostRange){given->value.pointer, given->bytes});
    remark(plan->work->site, given->name, "stands for what its subscripts reach", reach->bytes);
    return true;
}

bool nvc_starts_array(const MapPlan *plan, int index) {
    IrValue values[plan->signature->own_count + 1];
    FootprintInputs inputs = inputs_of(plan, values);
    /* Of the others, only an `extern` array without a length comes as a pointer. */
    return index >= plan->signature->own_count ||
           footprint_goes_up(plan->signature->ir, index, &inputs);
}

/* Data that a launch copies for itself, with the pointers in it. */
typedef struct {
    MapPlan *plan;
    const Argument *argument;
    HostRange range;
    bool attaches; /* the members that clauses have mapped */
    bool is_given; /* the program itself has put on the device what one of them leads to */
} PointerHolder;

static void add_attach(const PointerHolder *holder, const char *slot, char *target) {
    Need *need = plan_add(holder->plan, holder->argument, HEDDLE_ATTACH, (HostRange){target, 0});
    need->flags = HEDDLE_IF_PRESENT;
    need->pointer = slot;
}

/* After `copy(s.p[0:n])`, a region that copies `s` in by itself means that member too, and any
 * other member that has been swapped with it since. */
static void attach_if_mapped(void *context, int64_t offset) {
    PointerHolder *holder = context;
    Gpu *gpu = holder->plan->work->gpu;
    const char *slot = offset_by(holder->argument->given.value.pointer, offset);
    const void *value = read_pointer(slot);
    const Mapping *target = mapping_near(gpu, value);
    bool is_member = target && range_holds_address(holder->range, target->pointer);
    holder->is_given |= is_member || allocation_find(gpu, value);
    if (is_member && holder->attaches)
        add_attach(holder, slot, target->host);
}

static void attach_if_present(void *context, int64_t offset) {
    const PointerHolder *holder = context;
    const char *slot = offset_by(holder->argument->given.value.pointer, offset);
    char *value = (char *)read_pointer(slot);
    if (!mapping_near(holder->plan->work->gpu, value) &&
        !plan_first_taken(holder->plan, (HostRange){value, 1}).bytes)
        return;
    add_attach(holder, slot, NULL);
    holder->plan->alone_for = holder->argument->given.name;
}

static void visit_pointers(PointerHolder *holder, const char *shape, ShapeVisitor *visit) {
    int64_t first = holder->range.start - (char *)holder->argument->given.value.pointer;
    ir_shape_pointers(shape, first, first + (int64_t)holder->range.bytes, visit, holder);
}

static void copy_row(PointerHolder *holder, const RowFootprint *row) {
    MapPlan *plan = holder->plan;
    const char *slot = offset_by(holder->argument->given.value.pointer, row->slot);
    char *base = range_holds_address(holder->range, slot) ? (char *)read_pointer(slot) : NULL;
    if (!base)
        return;
    HostRange reach = range_at(base, row->reach), taken = plan_first_taken(plan, reach);
    plan->alone_for = holder->argument->given.name;
    /* A condition on data may keep the region from much that its subscripts reach. Copying that
     * back could overwrite what lies past the row's end. */
    if (taken.bytes
            ? !range_contains(taken, reach) || !mapping_find(plan->work->gpu, reach.start, 1)
            : (row->is_written && !row->is_certain) ||
                  allocation_find(plan->work->gpu, reach.start) || !is_host_memory(reach)) {
        add_attach(holder, slot, range_contains(taken, reach) ? reach.start : NULL);
        return;
    }
    Need *need =
        plan_add(plan, holder->argument, row->is_written ? HEDDLE_COPY : HEDDLE_COPYIN, reach);
    need->flags = HEDDLE_ALIGNED;
    need->root = need->base = base;
    need->pointer = slot;
}

static void copy_rows(PointerHolder *holder, int index) {
    MapPlan *plan = holder->plan;
    IrValue values[plan->signature->own_count + 1];
    FootprintInputs inputs;
    RowFootprints rows;
    if (!find_inputs(plan, index, values, &inputs))
        return;
    SCRATCH_ARENA(arena);
    if (footprint_of_rows(arena, plan->signature->ir, index, &inputs, &rows)) {
        vector_each(row, &rows)
            copy_row(holder, row);
        remark(plan->work->site, holder->argument->given.name,
               "holds pointers that stand for what their subscripts reach", holder->range.bytes);
    } else if (!plan->signature->parameters[index].usage.written) {
        visit_pointers(holder, plan_shape(plan, index), attach_if_present);
    }
}

void nvc_follow_pointers(MapPlan *plan, int index, size_t known) {
    const Argument *argument = &plan->arguments[index];
    const ParameterUsage *usage = &plan->signature->parameters[index].usage;
    const char *shape = plan_shape(plan, index);
    PointerHolder holder = {plan, argument, .range = argument->reach};
    if (ir_shape_is_pointer(shape) && (!usage->written || argument->given.flags & HEDDLE_RESULT))
        add_attach(&holder, argument->given.value.pointer, NULL);
    const Mapping *mapping = argument->mapping;
    if (mapping && (!mapping->maker || mapping->maker != plan->work->batch))
        return;
    bool is_copied = false, is_named = false;
    for (const Need *need = plan->needs->items; need < plan->needs->items + known; need++) {
        bool copies = data_copies_in(need) && range_overlaps(need_range(need), holder.range);
        is_copied |= copies;
        is_named |= copies && !need->is_inferred;
        holder.attaches |= copies && need->is_inferred;
        holder.is_given |= !need->is_inferred && range_holds_address(holder.range, need->pointer);
    }
    if (holder.attaches || (is_named && usage->holds_pointers && !holder.is_given))
        visit_pointers(&holder, shape, attach_if_mapped);
    if (is_copied && usage->holds_pointers && !holder.is_given)
        copy_rows(&holder, index);
}
