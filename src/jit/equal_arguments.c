#include "jit/equal_arguments.h"

#include "ir/build.h"

/* Up to here integers are often equal by chance, and seldom strides, which fusion has to compare.
 */
enum { LARGEST_COINCIDENCE = 16 };

typedef struct {
    const Parameter *parameter; /* NULL if it equals no other, as a real does not */
    int64_t value;
} ComparedArgument;

static int count_arguments(const StagedLaunch *launch) {
    int count = 0;
    for (int k = 0; k < launch->count; k++)
        count += launch->situations[k].values.count;
    return count;
}

/* Gives how many there are. */
static int list_arguments(const StagedLaunch *launch, ComparedArgument *all) {
    int count = 0;
    for (int part = 0; part < launch->count; part++) {
        const IrBindings *values = &launch->situations[part].values;
        for (int k = 0; k < values->count; k++) {
            const Parameter *parameter = &launch->parts[part]->prepared.parameters.items[k];
            int64_t value = values->values[k].integer;
            bool is_compared =
                values->known[k] && parameter->usage.used &&
                (parameter_is_bound(parameter) || parameter->source.kind == FROM_MEMBER) &&
                (parameter->type == IR_POINTER ? value != 0 : ir_is_integer(parameter->type));
            all[count++] = (ComparedArgument){is_compared ? parameter : NULL, value};
        }
    }
    return count;
}

static bool are_equal(const ComparedArgument *a, const ComparedArgument *b) {
    return a->value == b->value && a->parameter && b->parameter &&
           a->parameter->type == b->parameter->type;
}

const int *classify_arguments(Arena *arena, const StagedLaunch *launch, const int *earlier) {
    int count = count_arguments(launch), *classes = arena_array(arena, int, count);
    ComparedArgument *all = arena_array(arena, ComparedArgument, count);
    list_arguments(launch, all);
    for (int k = 0; k < count; k++) {
        classes[k] = k;
        for (int other = 0; other < k && classes[k] == k; other++)
            if (are_equal(&all[k], &all[other]) &&
                (all[k].parameter->type == IR_POINTER ||
                 ((!earlier || earlier[k] == earlier[other]) &&
                  (all[k].value > LARGEST_COINCIDENCE ||
                   strcmp(all[k].parameter->name, all[other].parameter->name) == 0))))
                classes[k] = other;
    }
    return classes;
}

bool classes_hold(const StagedLaunch *launch, const int *classes) {
    ComparedArgument all[count_arguments(launch) + 1];
    int count = list_arguments(launch, all), pointer_count = 0;
    int64_t pointers[count + 1];
    for (int k = 0; k < count; k++) {
        if (classes[k] != k && !are_equal(&all[k], &all[classes[k]]))
            return false;
        if (classes[k] != k || !all[k].parameter || all[k].parameter->type != IR_POINTER)
            continue;
        for (int other = 0; other < pointer_count; other++)
            if (pointers[other] == all[k].value)
                return false;
        pointers[pointer_count++] = all[k].value;
    }
    return true;
}

const IrUnitMember *members_by_class(Arena *arena, const StagedLaunch *launch, const int *classes) {
    IrUnitMember *members = arena_array(arena, IrUnitMember, launch->count);
    IrScope scope = {.arena = arena};
    for (int part = 0; part < launch->count; part++)
        for (int k = 0; k < launch->situations[part].values.count; k++)
            vector_push(arena, &members[part].arguments, ir_integer(&scope, IR_I64, *classes++));
    return members;
}
