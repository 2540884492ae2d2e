#include "jit/guard.h"

#include "analysis/alignment.h"
#include "analysis/effects.h"
#include "analysis/specialization_candidates.h"
#include "prepare/members.h"

#include <stdlib.h>
#include <string.h>

enum { NARROW_LIMIT = 1 << 30, SMALLEST_OUTER_CLASS = 8, SMALLEST_INNER_CLASS = 3 };
enum {
    MOST_CHANGES = 8,       /* new values of an option, after which it is no longer compiled in */
    MOST_BARE_CHANGES = 64, /* the same for `specialize(a)` */
};
enum { ASSUMED_FLAT_CLASS = 28, ASSUMED_NESTED_CLASS = 14 };

static int compare_values(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static Option *option_for(Guard *guard, int parameter) {
    for (int k = 0; k < guard->option_count; k++)
        if (guard->options[k].parameter == parameter)
            return &guard->options[k];
    if (guard->option_count == MOST_OPTIONS)
        return NULL;
    guard->options[guard->option_count] = (Option){.parameter = parameter};
    return &guard->options[guard->option_count++];
}

static void add_requested(Arena *arena, Guard *guard, const ScheduleSpecialization *wanted,
                          Diagnostics *diagnostics) {
    ScheduleSpecialization *sorted = arena_copy(arena, wanted, sizeof *wanted);
    size_t count = (size_t)wanted->values.count;
    sorted->values.items = arena_copy(arena, wanted->values.items, count * sizeof(int64_t));
    qsort(sorted->values.items, count, sizeof(int64_t), compare_values);
    bool found = false;
    const Parameter *parameters = guard->region->parameters.items;
    for (int k = 0; k < guard->region->parameters.count; k++) {
        /* A struct's name stands for all its members. */
        const char *whole =
            parameters[parameters[k].source.kind == FROM_MEMBER ? parameters[k].source.member.holder
                                                                : k]
                .name;
        bool is_named =
            strcmp(whole, wanted->name) == 0 || strcmp(parameters[k].name, wanted->name) == 0;
        Option *option =
            ir_is_integer(parameters[k].type) && is_named ? option_for(guard, k) : NULL;
        if (option)
            option->requested = sorted;
        found |= option != NULL;
    }
    if (!found)
        diagnose(
            diagnostics, SEVERITY_WARNING, guard->kernel->at,
            "specialize(%s) is dropped: it is not an integer that the region takes from the host "
            "and leaves unchanged",
            wanted->name);
}

static bool steps_by_records(Arena *arena, const IrExpr *address) {
    Polynomial polynomial = polynomial_of(arena, address);
    int others = 0; /* the pointer is one */
    vector_each(term, &polynomial.terms)
        others += term->coefficient % WIDEST_ACCESS_BYTES != 0;
    return others == 1 && polynomial.terms.count > 1 && polynomial.constant != 0;
}

/* Where other arrays end varies from launch to launch, and is of no use. */
static uint64_t find_records(const IrKernel *kernel) {
    Arena *arena = arena_create();
    uint64_t records = 0;
    ir_each_expr(expr, arena, &kernel->body) {
        const IrExpr *address = (*expr)->op == IR_LOAD ? (*expr)->operands[0] : NULL;
        const IrVar *root = address ? address_root(address) : NULL;
        if (root && root->id < kernel->parameters.count && root->id < 64 &&
            steps_by_records(arena, address))
            records |= UINT64_C(1) << root->id;
    }
    arena_destroy(arena);
    return records;
}

/* Whether an outer loop goes through neighbouring elements of an array, as in a transposition. */
static bool runs_along_rows(Arena *arena, const Nest *nest, int outer, const IrExpr *address) {
    Polynomial polynomial = polynomial_of(arena, address);
    int64_t slope;
    return ir_mentions(address, nest->loops[nest->depth - 1]->variable) &&
           polynomial_slope(&polynomial, nest->loops[outer]->variable, &slope) &&
           slope % WIDEST_ACCESS_BYTES != 0;
}

/* The innermost loop's tiles are masked to start at an aligned index. Those of other loops start
 * where the loop does, so there the first index decides how wide an access may be. */
static uint64_t find_starts(const IrKernel *kernel, const Nest *nest) {
    Arena *arena = arena_create();
    IrScope scope = {arena, .variable_count = kernel->scope.variable_count};
    VarSet read = set_new(&scope);
    ir_each_expr(expr, arena, &kernel->body)
        for (int k = 0; (*expr)->op == IR_OFFSET && k < nest->depth - 1; k++)
            if (runs_along_rows(arena, nest, k, *expr))
                set_add_reads(read, nest->loops[k]->operands.items[IR_FOR_FIRST]);
    uint64_t starts = 0;
    vector_each(parameter, &kernel->parameters)
        if ((*parameter)->id < 64 && ir_is_integer((*parameter)->type) && set_has(read, *parameter))
            starts |= UINT64_C(1) << (*parameter)->id;
    arena_destroy(arena);
    return starts;
}

Guard guard_for(Arena *arena, const PreparedRegion *region, const IrKernel *kernel,
                const Schedule *request, unsigned disabled, Diagnostics *diagnostics) {
    Guard guard = {region, kernel, request, disabled,
                   .merge_loops = !(disabled & OPTIMIZE_SPLIT) && !request->lanes};
    IrKernel probe = with_mirrors(arena, region, kernel, true);
    guard.nest = nest_of_kernel(&probe, guard.merge_loops);
    guard.records = find_records(&probe);
    guard.starts = find_starts(&probe, &guard.nest);
    vector_each(wanted, &request->specializations)
        add_requested(arena, &guard, wanted, diagnostics);
    SpecializationCandidates found = find_specialization_candidates(&probe.scope, &probe);
    vector_each(candidate, &found) {
        int parameter = candidate->value->op == IR_VARIABLE ? candidate->value->variable->id : -1;
        if (parameter < 0 || region->parameters.items[parameter].source.kind == FROM_PROGRAM)
            continue;
        Option *option = option_for(&guard, parameter);
        if (option)
            option->roles = candidate->roles;
        else
            vector_push(arena, &guard.surplus, parameter);
    }
    return guard;
}

size_t key_bytes(const Guard *guard) {
    return offsetof(Key, values) + (size_t)guard->option_count * sizeof(int64_t);
}

static bool is_narrow(int64_t value) {
    return value >= -NARROW_LIMIT && value <= NARROW_LIMIT;
}

/* False where not even the most trips can be known. */
static bool measure_loop(const IrStmt *loop, const IrBindings *values, int64_t *trips,
                         bool *narrow) {
    IrValue bounds[3];
    const IrExpr *const *operands = loop->operands.items;
    if (!ir_evaluate(operands[IR_FOR_FIRST], values, &bounds[IR_FOR_FIRST]) ||
        !ir_evaluate(operands[IR_FOR_STEP], values, &bounds[IR_FOR_STEP]) ||
        (!ir_evaluate(operands[IR_FOR_END], values, &bounds[IR_FOR_END]) &&
         !ir_evaluate(furthest_end(loop, 0), values, &bounds[IR_FOR_END])))
        return false;
    int64_t first = bounds[IR_FOR_FIRST].integer, end = bounds[IR_FOR_END].integer;
    *trips = ir_count_trips(loop, first, end, bounds[IR_FOR_STEP].integer);
    *narrow &= is_narrow(first) && is_narrow(end) && is_narrow(end - first) &&
               is_narrow(bounds[IR_FOR_STEP].integer);
    return true;
}

/* Short rows decide the block's shape, so their classes are fine; others grow by fours. */
static uint8_t size_class(int64_t trips, bool is_outermost) {
    int smallest = is_outermost ? SMALLEST_OUTER_CLASS : SMALLEST_INNER_CLASS;
    int power =
        trips > (int64_t)1 << smallest ? 64 - __builtin_clzll((uint64_t)trips - 1) : smallest;
    power += power > SMALLEST_OUTER_CLASS && power % 2;
    return power > 60 ? 0 : (uint8_t)power;
}

static double classify_nest(const Guard *guard, const Situation *situation, Key *key) {
    bool narrow = true;
    double iterations = 1;
    for (int k = 0; k < guard->nest.depth; k++) {
        const IrStmt *loop = guard->nest.loops[k];
        int64_t trips;
        if (measure_loop(loop, &situation->values, &trips, &narrow)) {
            key->size_class[k] = size_class(trips, k == 0);
            iterations *= (double)trips;
            continue;
        }
        bool assumed = situation->is_prediction;
        vector_each(bound, &loop->operands)
            assumed &= is_function_of_first(*bound, situation->values.count);
        if (assumed)
            key->size_class[k] = guard->nest.depth == 1 ? ASSUMED_FLAT_CLASS : ASSUMED_NESTED_CLASS;
        narrow &= assumed;
    }
    key->narrow = narrow;
    return iterations;
}

static bool is_wanted(const Guard *guard, const Option *option, int64_t value) {
    if (guard->disabled & OPTIMIZE_SPECIALIZE)
        return false;
    const ScheduleSpecialization *listed = option->requested;
    if (!listed || !listed->values.count)
        return true;
    /* Lists are mostly runs of consecutive values, which need no search. */
    uint64_t place = (uint64_t)value - (uint64_t)listed->values.items[0];
    return (place < (uint64_t)listed->values.count && listed->values.items[place] == value) ||
           bsearch(&value, listed->values.items, (size_t)listed->values.count, sizeof value,
                   compare_values);
}

double key_of(const Guard *guard, const Situation *situation, OptionSet unsteady, Key *key) {
    const IrBindings *values = &situation->values;
    memset(key, 0, key_bytes(guard));
    key->distinct = situation->distinct;
    key->members = situation_members(situation);
    key->aligned = UINT64_MAX;
    for (int k = 0; k < values->count && !situation->is_prediction; k++)
        if (guard->region->parameters.items[k].type == IR_POINTER &&
            values->values[k].integer % WIDEST_ACCESS_BYTES)
            key->aligned &= ~(UINT64_C(1) << k % 64);
    for (uint64_t rest = guard->starts; rest; rest &= rest - 1) {
        int k = __builtin_ctzll(rest);
        if (!values->known[k] || values->values[k].integer % WIDEST_ACCESS_BYTES)
            key->aligned &= ~(UINT64_C(1) << k);
    }
    for (uint64_t rest = guard->records & key->aligned; rest; rest &= rest - 1) {
        int64_t bytes =
            situation->extent_bytes ? situation->extent_bytes[__builtin_ctzll(rest)] : 0;
        if (bytes % WIDEST_ACCESS_BYTES == 0 && (bytes || situation->is_prediction))
            key->whole |= rest & -rest;
    }
    for (int k = 0; k < guard->option_count; k++) {
        const Option *option = &guard->options[k];
        if (!values->known[option->parameter])
            continue;
        int64_t value = values->values[option->parameter].integer;
        if (!(unsteady >> k & 1) && is_wanted(guard, option, value)) {
            key->fixed |= (OptionSet)1 << k;
            key->values[k] = value;
        } else if (option->roles & (DECIDES_STRIDE | DECIDES_OFFSET) &&
                   value % WIDEST_ACCESS_BYTES == 0) {
            key->round |= (OptionSet)1 << k;
        }
    }
    return classify_nest(guard, situation, key);
}

bool note_option_values(Arena *arena, const Guard *guard, OptionHistory *history, const Key *key) {
    OptionSet before = history->unsteady;
    for (int k = 0; k < guard->option_count; k++) {
        const ScheduleSpecialization *requested = guard->options[k].requested;
        bool is_new = key->fixed >> k & 1 && !(requested && requested->values.count);
        vector_each(value, &history->met[k].values)
            is_new &= *value != key->values[k];
        if (is_new &&
            history->met[k].values.count == (requested ? MOST_BARE_CHANGES : MOST_CHANGES))
            history->unsteady |= (OptionSet)1 << k;
        else if (is_new)
            vector_push(arena, &history->met[k].values, key->values[k]);
    }
    return history->unsteady != before;
}

static const char *why_open(Arena *arena, const Guard *guard, const Situation *situation,
                            OptionSet unsteady, int number) {
    const Option *option = &guard->options[number];
    const ParameterSource *source = &guard->region->parameters.items[option->parameter].source;
    if (!situation->values.known[option->parameter]) {
        const char *obstacle = source->kind == FROM_MEMBER
                                   ? situation_obstacle(situation, guard->region, option->parameter)
                                   : NULL;
        return obstacle ? obstacle : "its value cannot be known before the kernel runs";
    }
    if (unsteady >> number & 1)
        return arena_format(arena, "it has taken more than %d values",
                            option->requested ? MOST_BARE_CHANGES : MOST_CHANGES);
    return is_wanted(guard, option, situation->values.values[option->parameter].integer)
               ? "this is the generic kernel, which runs until such launches have earned their own"
               : "'specialize' does not list its value";
}

const char *why_request_is_open(Arena *arena, const Guard *guard, const Situation *situation,
                                OptionSet unsteady, int number) {
    const Option *option = &guard->options[number];
    const IrBindings *values = &situation->values;
    if (guard->disabled & OPTIMIZE_SPECIALIZE ||
        (values->known[option->parameter] &&
         !is_wanted(guard, option, values->values[option->parameter].integer)))
        return NULL;
    return values->known[option->parameter] && !(unsteady >> number & 1)
               ? "the kernel has as many variants as it may have"
               : why_open(arena, guard, situation, unsteady, number);
}

void explain_open_options(const Guard *guard, const Situation *situation, OptionSet unsteady,
                          const Key *compiled, Diagnostics *diagnostics) {
    Location at = guard->kernel->at;
    if (guard->disabled & OPTIMIZE_SPECIALIZE)
        return;
    for (int k = 0; k < guard->option_count; k++)
        if (!(compiled->fixed >> k & 1))
            diagnose(diagnostics, SEVERITY_REMARK, at, "'%s' is not compiled in: %s",
                     guard->region->parameters.items[guard->options[k].parameter].name,
                     why_open(diagnostics->arena, guard, situation, unsteady, k));
    for (int k = 0; k < guard->surplus.count; k++)
        diagnose(diagnostics, SEVERITY_REMARK, at,
                 "'%s' is not compiled in: a kernel has at most %d options",
                 guard->region->parameters.items[guard->surplus.items[k]].name, MOST_OPTIONS);
    vector_each(declined, &guard->region->declined)
        if (declined->at.line == at.line)
            diagnose(diagnostics, SEVERITY_REMARK, at, "'%s' is not compiled in: %s",
                     declined->name, declined->reason);
}

bool key_serves(const Guard *guard, const Key *assumed, const Key *actual) {
    for (int k = 0; k < guard->nest.depth; k++)
        if (assumed->size_class[k] &&
            (!actual->size_class[k] || actual->size_class[k] > assumed->size_class[k]))
            return false;
    for (int k = 0; k < guard->option_count; k++)
        if (assumed->fixed >> k & 1 && assumed->values[k] != actual->values[k])
            return false;
    return !(assumed->aligned & ~actual->aligned) && !(assumed->whole & ~actual->whole) &&
           !(assumed->fixed & ~actual->fixed) && !(assumed->round & ~actual->round) &&
           assumed->narrow <= actual->narrow && assumed->distinct <= actual->distinct &&
           !(assumed->members & ~actual->members);
}

Facts facts_of(Arena *arena, const Guard *guard, const Key *key, const Situation *situation) {
    int count = guard->region->parameters.count;
    IrValue *values = arena_array(arena, IrValue, count);
    bool *fixed = arena_array(arena, bool, count);
    int *multiple_of = arena_array(arena, int, count);
    for (int k = 0; k < count; k++) {
        const Parameter *parameter = &guard->region->parameters.items[k];
        bool is_tested = parameter->type == IR_POINTER || (k < 64 && guard->starts >> k & 1);
        multiple_of[k] = is_tested && key->aligned >> k % 64 & 1 ? WIDEST_ACCESS_BYTES : 1;
        fixed[k] = parameter->source.kind == FROM_MEMBERS_KNOWN;
        values[k].integer = (int64_t)key->members;
    }
    for (int k = 0; k < guard->option_count; k++) {
        int parameter = guard->options[k].parameter;
        fixed[parameter] = key->fixed >> k & 1;
        values[parameter].integer = key->values[k];
        if (key->round >> k & 1)
            multiple_of[parameter] = WIDEST_ACCESS_BYTES;
    }
    Facts facts = {.typical = situation->values,
                   .extent_bytes = situation->extent_bytes,
                   .fixed = {values, fixed, count},
                   .multiple_of = multiple_of,
                   .whole = key->whole,
                   .distinct = key->distinct,
                   .narrow = key->narrow,
                   .has_several = key->has_several};
    for (int k = 0; k < guard->nest.depth; k++)
        facts.trip_limit[k] = key->size_class[k] ? (int64_t)1 << key->size_class[k] : 0;
    return facts;
}

void facts_follow_nest(const Guard *guard, const IrKernel *kernel, Facts *facts) {
    Nest nest = nest_of_kernel(kernel, guard->merge_loops);
    for (int k = 0; k < nest.depth; k++) {
        if (k < guard->nest.depth &&
            guard->nest.loops[k]->variable->id == nest.loops[k]->variable->id)
            continue;
        facts->trip_limit[k] = 0;
        if (!measure_loop(nest.loops[k], &(IrBindings){0}, &facts->trip_limit[k], &facts->narrow))
            facts->narrow = false;
    }
}
