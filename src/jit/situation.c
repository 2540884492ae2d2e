#include "jit/situation.h"

#include "transform/fusion/fuse.h"

/* Among the parameters so far. */
static bool are_distinct(const Situation *situation, const Parameter *parameters, int count) {
    int live[count + 1], live_count = 0;
    for (int k = 0, members = 0; k < count; k++) {
        bool is_loaded = parameters[k].source.kind == FROM_MEMBER &&
                         !(situation->members_read & member_bit(members++));
        if (parameters[k].type == IR_POINTER && situation->values.values[k].integer && !is_loaded &&
            !parameters[k].usage.is_loaded_scalar && parameters[k].source.kind != FROM_PROGRAM)
            live[live_count++] = k;
    }
    for (const int *writer = live; writer < live + live_count; writer++) {
        uintptr_t written = situation->allocations[*writer];
        for (const int *other = live;
             parameters[*writer].usage.written && other < live + live_count; other++)
            if (other != writer && (!written || !situation->allocations[*other] ||
                                    written == situation->allocations[*other]))
                return false;
    }
    return true;
}

/* NULL if the launch has not looked for the member with that number. */
static const MemberValue *value_of(const Argument *arguments, const Member *member, int number) {
    const MemberValues *values = arguments ? arguments[member->holder].members : NULL;
    return values && (size_t)number < values->count ? &values->items[number] : NULL;
}

const char *situation_obstacle(const Situation *situation, const PreparedRegion *region,
                               int parameter) {
    const Parameter *parameters = region->parameters.items;
    int number = 0;
    for (int k = 0; k < parameter; k++)
        number += parameters[k].source.kind == FROM_MEMBER;
    const MemberValue *value =
        value_of(situation->arguments, &parameters[parameter].source.member, number);
    return value ? value->obstacle : NULL;
}

/* False if kernels should load it. A pointer into unknown memory would make all others overlap. */
static bool take_member(Situation *situation, int parameter, const Member *member, int number) {
    const MemberValue *found = value_of(situation->arguments, member, number);
    if (!found || found->obstacle)
        return false;
    IrValue value = ir_read_value(member->type, found->bytes);
    situation_set(situation, parameter, value);
    if (member->type != IR_POINTER)
        return true;
    situation->allocations[parameter] = found->allocation;
    situation_set_extent(situation, parameter, (int64_t)found->extent);
    return found->allocation || !value.integer;
}

void situation_of_region(Situation *situation, const PreparedRegion *region,
                         const Argument *arguments) {
    const Parameter *parameters = region->parameters.items;
    int count = region->parameters.count, k = 0;
    for (; k < count && parameter_is_bound(&parameters[k]); k++) {
        bool used = parameters[k].usage.used;
        situation_set(situation, k, (IrValue){used ? arguments[k].value.integer : 0});
        situation_set_extent(situation, k, used ? (int64_t)arguments[k].bytes : 0);
        situation->allocations[k] = arguments[k].allocation;
    }
    situation->arguments = arguments;
    situation->distinct = are_distinct(situation, parameters, k);
    int members = 0;
    bool has_pointers = false;
    uint64_t read = 0, unread = 0;
    for (; k < count; k++) {
        const ParameterSource *source = &parameters[k].source;
        IrValue value = {0};
        if (source->kind == FROM_DISTINCT) {
            value.integer = situation->distinct;
        } else if (source->kind == FROM_ROWS) {
            value.integer = arguments[source->holder].own_rows;
        } else if (source->kind == FROM_MEMBERS_KNOWN) {
            situation->mirrors_hold = !unread;
            situation->members_read = read & ~unread;
            value.integer = (int64_t)situation->members_read;
        } else if (source->kind == FROM_MEMBER) {
            bool is_read = take_member(situation, k, &source->member, members);
            *(is_read ? &read : &unread) |= member_bit(members++);
            has_pointers |= source->member.type == IR_POINTER;
            continue;
        }
        situation_set(situation, k, value);
    }
    if (has_pointers && situation->distinct)
        situation->distinct = are_distinct(situation, parameters, count);
}

bool situation_of_fused(Situation *situation, const FusedKernel *fused, const Situation *members) {
    const IrBindings *values = &situation->values;
    situation->distinct = true;
    situation->is_prediction = members->is_prediction;
    situation->laps = members->laps;
    bool holds = true;
    vector_each(source, &fused->sources) {
        const Situation *own = &members[source->member];
        IrValue value = own->values.values[source->parameter];
        if (!own->values.known[source->parameter]) {
            holds = false;
            continue;
        }
        holds &= !values->known[source->target] ||
                 values->values[source->target].integer == value.integer;
        situation_set(situation, source->target, value);
        situation_set_extent(situation, source->target, own->extent_bytes[source->parameter]);
        if (!situation->allocations[source->target])
            situation->allocations[source->target] = own->allocations[source->parameter];
    }
    return holds && ir_holds(fused->condition, values);
}

void situation_copy(Situation *situation, const Situation *original) {
    Situation copy = *original;
    copy.values = situation->values;
    copy.extent_bytes = situation->extent_bytes;
    copy.allocations = situation->allocations;
    for (int k = 0; k < copy.values.count; k++) {
        if (k >= original->values.count)
            situation_set(&copy, k, (IrValue){0});
        else if (original->values.known[k])
            situation_set(&copy, k, original->values.values[k]);
        if (k < original->values.count)
            situation_set_extent(&copy, k, original->extent_bytes[k]);
    }
    *situation = copy;
}
