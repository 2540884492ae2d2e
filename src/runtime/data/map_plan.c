/* Implicit data clauses (OpenACC 3.3, section 2.6.2).
 *
 *     parallel copyin(s.u) copyout(s.v)      needs:  copyin s.u, copyout s.v     from the clauses
 *         f(&s);                        ->           copy the rest of s          inferred
 *                                                    create all of s             so that it is one
 *
 * The hot path looks each argument up once or twice, and allocates nothing. */
#include "runtime/data/map_plan.h"

#include "ir/shape.h"
#include "runtime/data/data.h"
#include "runtime/data/nvc_data.h"
#include "runtime/data/transfer.h"

#include <string.h>

/* What clauses name of an argument's data; or else what is present of it. */
typedef struct {
    HostRange hull;
    size_t smallest;
    int count;
    bool are_named;
    bool is_doubtful; /* the region may use something else */
} DataParts;

/* The globals of a region's routines follow its own arguments, as objects like any other. */
static HeddleArgument global_argument(const Parameter *parameter) {
    const ParameterSource *source = &parameter->source;
    HeddleArgument given = {parameter->name, HEDDLE_ARGUMENT_OBJECT,
                            .value.pointer = source->address, .bytes = source->bytes};
    if (source->kind == FROM_STATE) {
        given.kind = HEDDLE_ARGUMENT_FIRSTPRIVATE;
        given.section = source->address;
    } else if (!source->bytes) { /* an `extern` array of unknown length, which a clause must map */
        given.kind = HEDDLE_ARGUMENT_POINTER;
    } else if (source->global->is_constant) {
        given.flags = HEDDLE_CONSTANT;
    } else if (parameter->usage.written && ir_shape_is_pointer(source->global->shape)) {
        given.flags = HEDDLE_RESULT;
    }
    return given;
}

const char *plan_shape(const MapPlan *plan, int index) {
    const JitSignature *signature = plan->signature;
    return index < signature->own_count ? signature->ir->parameters.items[index].shape
                                        : signature->parameters[index].source.global->shape;
}

Need *plan_add(const MapPlan *plan, const Argument *argument, int action, HostRange range) {
    const HeddleArgument *given = &argument->given;
    Need *need = list_add(plan->needs);
    *need = (Need){given->name,
                   action,
                   (given->flags & HEDDLE_CONSTANT) | HEDDLE_ALIGNED,
                   range.start,
                   range.bytes,
                   given->value.pointer,
                   .root = given->value.pointer,
                   .is_inferred = true};
    return need;
}

HostRange plan_first_taken(const MapPlan *plan, HostRange range) {
    const Mapping *mapping = mapping_find(plan->work->gpu, range.start, range.bytes);
    HostRange first = mapping ? mapping_range(mapping) : (HostRange){0};
    for (const Need *need = plan->needs->items; need < plan->needs->items + plan->clause_count;
         need++)
        if (data_creates(need) && range_overlaps(need_range(need), range) &&
            (!first.bytes || (uintptr_t)need->start < (uintptr_t)first.start))
            first = need_range(need);
    return first;
}

/* The argument stands for the range. What is not taken of it gets the action `fill`. */
static void cover(MapPlan *plan, int index, HostRange range, int fill) {
    Argument *argument = &plan->arguments[index];
    Mapping *mapping = mapping_find(plan->work->gpu, range.start, range.bytes);
    argument->reach = range;
    if (mapping && mapping_covers(mapping, range.start, range.bytes)) {
        argument->mapping = mapping;
        if (fill != HEDDLE_CREATE) /* another thread's region may have copied it for itself */
            plan_add(plan, argument, fill, range);
        return;
    }
    plan->alone_for = mapping ? argument->given.name : plan->alone_for;
    int steps = 0;
    for (HostRange rest = range; rest.bytes; steps++) {
        HostRange step = plan_first_taken(plan, rest);
        if (!range_holds_address(step, rest.start)) {
            step = (HostRange){rest.start,
                               step.bytes ? (size_t)(step.start - rest.start) : rest.bytes};
            if (fill != HEDDLE_CREATE)
                plan_add(plan, argument, fill, step);
        }
        rest = range_above(rest, step);
    }
    if (!mapping && steps > 1)
        plan_add(plan, argument, HEDDLE_CREATE, range);
}

static void add_part(DataParts *parts, HostRange range) {
    parts->smallest = parts->count && parts->smallest < range.bytes ? parts->smallest : range.bytes;
    parts->count += !range_contains(parts->hull, range);
    parts->hull = range_hull(parts->hull, range);
}

static DataParts named_parts(const MapPlan *plan, const HeddleArgument *given) {
    DataParts parts = {.are_named = true};
    HostRange object = {given->value.pointer, given->bytes};
    for (const Need *need = plan->needs->items; need < plan->needs->items + plan->clause_count;
         need++) {
        if (!need->bytes || need->flags & HEDDLE_UNBOUNDED || need->action == HEDDLE_NO_CREATE ||
            !(is_object(given) ? range_overlaps(object, need_range(need))
                               : need->root == object.start))
            continue;
        const Mapping *mapping = mapping_find(plan->work->gpu, need->start, need->bytes);
        bool holds = mapping && mapping_covers(mapping, need->start, need->bytes);
        add_part(&parts, holds ? mapping_range(mapping) : need_range(need));
        parts.is_doubtful |= need->flags & HEDDLE_COUNT_OR_INDEX;
    }
    return parts;
}

/* The parts of one array follow one another in the present table. */
static DataParts present_parts(Gpu *gpu, const HeddleArgument *given) {
    DataParts parts = {0};
    char *value = given->value.pointer;
    bool is_bounded = is_object(given);
    HostRange rest = {value, is_bounded ? given->bytes : UINTPTR_MAX - (uintptr_t)value};
    const Mapping *led_into = is_bounded ? NULL : mapping_led_into(gpu, value);
    const Mapping *mapping = led_into ? led_into : mapping_find(gpu, rest.start, rest.bytes);
    while (mapping && (is_bounded || mapping == led_into || mapping->root == value)) {
        add_part(&parts, mapping_range(mapping));
        parts.is_doubtful |= mapping->is_guess || (!is_bounded && !led_into);
        rest = range_above(rest, mapping_range(mapping));
        mapping = rest.bytes ? mapping_find(gpu, rest.start, rest.bytes) : NULL;
    }
    return parts;
}

static int copy_action(const MapPlan *plan, int index) {
    return plan->signature->parameters[index].usage.written ? HEDDLE_COPY : HEDDLE_COPYIN;
}

/* Clauses leave out what lies between an array's sections, unless other pointers may lead there. */
static int gap_action(const MapPlan *plan, int index, HostRange hull) {
    int action = HEDDLE_CREATE;
    for (int k = 0; k < plan->signature->count && action != HEDDLE_COPY; k++) {
        const HeddleArgument *other = &plan->arguments[k].given;
        const ParameterUsage *usage = &plan->signature->parameters[k].usage;
        if (usage->holds_pointers)
            action = HEDDLE_COPY;
        else if (k != index && usage->used && other->kind == HEDDLE_ARGUMENT_POINTER &&
                 !other->section && range_holds_address(hull, other->value.pointer))
            action = copy_action(plan, k);
    }
    return action;
}

/* Widens the range to whole elements of the array at `base`. */
static HostRange whole_elements(HostRange range, const char *base, size_t element) {
    long size = (long)element, first = (range.start - base) % size;
    range = range_hull(range, (HostRange){range.start - (first < 0 ? first + size : first), 1});
    range.bytes += (element - range.bytes % element) % element;
    return range;
}

/* False if nothing of the argument's data is named or present. */
static bool plan_parts(MapPlan *plan, int index) {
    Argument *argument = &plan->arguments[index];
    const HeddleArgument *given = &argument->given;
    Gpu *gpu = plan->work->gpu;
    HostRange object = {given->value.pointer, given->bytes};
    /* An empty section may lie past its array. */
    bool is_named =
        given->section && (!is_object(given) || range_holds_address(object, given->section));
    Mapping *mapping = is_named ? mapping_find(gpu, given->section, 1) : NULL;
    size_t element = (size_t)ir_shape_struct_bytes(plan_shape(plan, index));
    if (mapping && !mapping->is_guess && mapping_bytes(mapping) >= element) {
        argument->mapping = mapping;
        argument->reach = mapping_range(mapping);
        return true;
    }
    DataParts parts = named_parts(plan, given);
    parts = parts.count ? parts : present_parts(gpu, given);
    if (!parts.count)
        return false;
    bool is_whole = is_object(given) && range_contains(parts.hull, object);
    bool is_sure = parts.smallest >= element && !parts.is_doubtful;
    HostRange reach = is_whole ? object : parts.hull;
    int fill = copy_action(plan, index);
    if (parts.count == 1 && (is_sure || is_whole))
        fill = parts.are_named || !is_object(given) ? HEDDLE_CREATE
               : is_whole                           ? fill
                                                    : HEDDLE_PRESENT;
    else if (parts.are_named && is_sure)
        fill = gap_action(plan, index, reach);
    else if (!nvc_reach(plan, index, &reach) || !reach.bytes)
        reach = parts.smallest < element ? whole_elements(parts.hull, object.start, element)
                                         : parts.hull;
    cover(plan, index, reach, fill);
    return true;
}

static void plan_absent_object(MapPlan *plan, int index) {
    Argument *argument = &plan->arguments[index];
    const HeddleArgument *given = &argument->given;
    HostRange object = {given->value.pointer, given->bytes};
    if (managed_find(object.start))
        return;
    if (given->flags & HEDDLE_MUST_BE_PRESENT)
        plan_add(plan, argument, HEDDLE_PRESENT, argument->reach = object);
    else if (object.bytes &&
             !(given->flags & HEDDLE_INDIRECT && allocation_find(plan->work->gpu, object.start)))
        cover(plan, index, object,
              given->flags & HEDDLE_RESULT ? HEDDLE_COPYIN : copy_action(plan, index));
}

/* Whether the need is of a reference, which may be just the first member or element of what the
 * pointer reaches. `reach` is empty unless that is one struct. */
static bool is_first_part(MapPlan *plan, int index, HostRange reach, const Need *need) {
    for (int k = 0; !reach.bytes && k < plan->signature->own_count; k++) {
        const HeddleArgument *other = &plan->arguments[k].given;
        if (is_object(other) && other->value.pointer == need->base &&
            (other->flags & HEDDLE_INDIRECT ||
             plan->signature->ir->parameters.items[k].is_reference))
            nvc_reach(plan, index, &reach);
    }
    return reach.bytes && !range_contains(need_range(need), reach);
}

/* What stays without a reach is looked up once the needs are present. `known` needs come before
 * those of such pointers. */
static void plan_absent_pointer(MapPlan *plan, int index, size_t known) {
    Argument *argument = &plan->arguments[index];
    const HeddleArgument *given = &argument->given;
    char *value = given->value.pointer;
    Gpu *gpu = plan->work->gpu;
    HostRange one = {value, given->bytes};
    if (allocation_find(gpu, given->section ? given->section : value) ||
        empty_section_exists(gpu, value))
        return;
    for (Need *need = plan->needs->items; need < plan->needs->items + known; need++) {
        if (need->promised && need->start == value)
            one.bytes = need->promised;
        if (need->base == value && data_is_empty_section(need))
            return;
        if (need->action == HEDDLE_NO_CREATE || !need->bytes ||
            (need->base != value && !range_holds_address(need_range(need), value)))
            continue;
        if (need->is_inferred && is_first_part(plan, index, one, need))
            continue;
        if (need->is_inferred && need->action == HEDDLE_COPYIN)
            need->action = copy_action(plan, index);
        argument->reach = need_range(need);
        return;
    }
    HostRange reach = {0};
    bool is_known = nvc_reach(plan, index, &reach);
    if (!reach.bytes && (is_known || !one.bytes) && mapping_locate(gpu, value))
        return; /* the end of present data */
    if (!is_known)
        reach = one.bytes ? one : nvc_promised(gpu, value);
    if (reach.bytes)
        cover(plan, index, reach, copy_action(plan, index));
    else if (is_known)
        plan_add(plan, argument, HEDDLE_COPYIN, reach);
}

static bool leads_into(const HeddleArgument *given, const Need *need) {
    return given->kind != HEDDLE_ARGUMENT_VALUE &&
           (given->value.pointer == need->base ||
            range_overlaps((HostRange){given->value.pointer, given->bytes + !given->bytes},
                           need_range(need)));
}

static bool is_total(const MapPlan *plan, const Need *need) {
    int users = 0;
    for (int k = 0; k < plan->signature->count; k++) {
        const ParameterUsage *usage = &plan->signature->parameters[k].usage;
        const HeddleArgument *given = &plan->arguments[k].given;
        if (!usage->used || !leads_into(given, need))
            continue;
        if ((size_t)usage->total_bytes != need->bytes ||
            (uintptr_t)given->value.pointer + usage->total_offset != (uintptr_t)need->start)
            return false;
        users++;
    }
    return users > 0;
}

static bool takes_data(const Parameter *parameter, const HeddleArgument *given) {
    return takes_argument(parameter) && given->value.pointer &&
           (is_object(given) || given->kind == HEDDLE_ARGUMENT_POINTER);
}

/* Only what a launch or its batch copies has its pointers followed, and a pointer variable. */
static bool may_lead_further(const MapPlan *plan, int index) {
    const Argument *argument = &plan->arguments[index];
    bool is_own = !argument->mapping ||
                  (argument->mapping->maker && argument->mapping->maker == plan->work->batch);
    const char *shape = plan_shape(plan, index);
    return is_own ? shape || plan->signature->parameters[index].usage.holds_pointers
                  : is_object(&argument->given) && ir_shape_is_pointer(shape);
}

void plan_launch(MapPlan *plan, const JitSignature *signature) {
    const Parameter *parameters = signature->parameters;
    Argument *arguments = plan->arguments;
    Gpu *gpu = plan->work->gpu;
    plan->signature = signature;
    plan->changes = gpu->changes;
    plan->needs->count = plan->clause_count;
    memset(arguments, 0, (size_t)signature->count * sizeof *arguments);
    for (int k = 0; k < signature->count; k++)
        arguments[k].given =
            k < signature->own_count ? plan->call->arguments[k] : global_argument(&parameters[k]);
    for (size_t k = 0; k < plan->clause_count; k++)
        if (plan->needs->items[k].flags & HEDDLE_ALWAYS)
            plan->alone_for = plan->needs->items[k].name;
    bool has_absent = false;
    for (int k = 0; k < signature->count; k++) {
        const HeddleArgument *given = &arguments[k].given;
        if (takes_scalar_value(&parameters[k]))
            arguments[k].mapping = mapping_find(gpu, given->value.pointer, 1);
        if (!takes_data(&parameters[k], given) || plan_parts(plan, k))
            continue;
        if (is_object(given))
            plan_absent_object(plan, k);
        else
            has_absent = true;
    }
    size_t known = plan->needs->count;
    for (int k = 0; has_absent && k < signature->count; k++)
        if (takes_data(&parameters[k], &arguments[k].given) && !arguments[k].reach.bytes &&
            arguments[k].given.kind != HEDDLE_ARGUMENT_OBJECT &&
            !(arguments[k].given.flags & HEDDLE_IF_PRESENT))
            plan_absent_pointer(plan, k, known);
    known = plan->needs->count;
    for (int k = 0; k < signature->count; k++)
        if (arguments[k].reach.bytes && may_lead_further(plan, k))
            nvc_follow_pointers(plan, k, known);
    for (size_t k = 0; signature->has_totals && k < plan->needs->count; k++) {
        Need *need = &plan->needs->items[k];
        need->is_total = need->bytes && need->bytes <= DEVICE_SLOT_BYTES && is_total(plan, need);
    }
}

bool plan_has_pointer_to(const MapPlan *plan, const Argument *scalar) {
    HostRange object = {scalar->given.value.pointer, scalar->given.bytes};
    if (scalar->mapping && scalar->mapping->is_pointee)
        return true;
    for (const Need *need = plan->needs->items; need < plan->needs->items + plan->needs->count;
         need++)
        if (need->pointer && (range_overlaps(object, need_range(need)) ||
                              range_holds_address(object, read_pointer(need->pointer))))
            return true;
    return false;
}
