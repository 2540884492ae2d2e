/* Brings the kernels of a run into one scope. */
#include "transform/fusion/fuse.h"

#include "analysis/dependence/subscripts.h"
#include "analysis/iteration.h"
#include "analysis/strides.h"
#include "ir/build.h"
#include "transform/fission/fission.h"

#include <string.h>

enum { GUESSED_SIZE = 1000, MOST_ACCESSES = 256 };

typedef struct {
    FusionGroup *group;
    IrExprs keys; /* parameters with equal ones share a variable */
    VECTOR(IrValue) values;
    VECTOR(bool) known;
    IrVars variables;
    bool has_wide_index;
    const IrVar *indices[IR_TYPE_COUNT][NEST_MAX_DEPTH];
} Grouping;

static bool is_known(const IrBindings *values, int number) {
    return number < values->count && values->known[number];
}

/* Where values are missing, a test of overlaps is taken to pass: its fallback comes after its loop.
 */
static void skip_idle_kernels(Arena *arena, const PreparedRegion *region, const IrBindings *values,
                              bool mirrors_hold, LaunchPath *path) {
    for (int k = 1; path->is_straight && k < region->kernels.count; k++) {
        const IrExpr *is_idle = kernel_idle_when(region, k);
        IrValue holds;
        if (!path->runs[k] || !is_idle ||
            !(ir_evaluate(is_idle, values, &holds)
                  ? holds.integer
                  : mirrors_hold &&
                        region->kernels.items[k].at.line == region->kernels.items[k - 1].at.line))
            continue;
        path->runs[k] = false;
        path->condition =
            ir_binary(&(IrScope){.arena = arena}, IR_LOGICAL_AND, path->condition, is_idle);
    }
}

GroupMember fusion_member(Arena *arena, const PreparedRegion *region, const Schedule *request,
                          const IrUnitMember *in_unit, IrBindings values, bool mirrors_hold) {
    LaunchPath path =
        predict_launches(arena, &region->program.body, region->kernels.count, &values);
    skip_idle_kernels(arena, region, &values, mirrors_hold, &path);
    uint64_t unknown = 0;
    for (int k = 0, number = 0; !mirrors_hold && k < region->parameters.count; k++)
        if (region->parameters.items[k].source.kind == FROM_MEMBER)
            unknown |= member_bit(number++) * !is_known(&values, k);
    return (GroupMember){region, request, in_unit, values, ~unknown, path};
}

static const IrExpr *key_of(FusionGroup *group, const GroupMember *member, int number);

static const IrExpr *member_key(FusionGroup *group, const GroupMember *member, Member loaded) {
    IrScope *scope = &group->scope;
    const IrExpr *holder = ir_cast(scope, IR_POINTER, key_of(group, member, loaded.holder));
    for (int k = 0; k < loaded.hops; k++)
        holder = ir_load(scope, IR_POINTER, ir_offset(scope, holder, loaded.via[k]));
    return ir_load(scope, loaded.type, ir_offset(scope, holder, loaded.offset));
}

/* A global that only a routine uses is no argument, but another region may have it as one. */
static const IrExpr *global_key(FusionGroup *group, const char *name) {
    for (int k = 0; k < group->member_count; k++) {
        const IrUnitMember *other = group->members[k].in_unit;
        for (int i = 0; other && i < other->arguments.count; i++) {
            const IrExpr *argument = other->arguments.items[i];
            if (argument->op == IR_VARIABLE && strcmp(ir_name_of(argument->variable), name) == 0)
                return argument;
        }
    }
    return ir_expr(&group->scope, (IrExpr){IR_STRING, IR_POINTER, .string = {name, strlen(name)}});
}

/* In the variables of the unit, not of the group: keys are only compared. */
static const IrExpr *key_of(FusionGroup *group, const GroupMember *member, int number) {
    const ParameterSource *source = &member->region->parameters.items[number].source;
    if (member->in_unit && number < member->in_unit->arguments.count)
        return member->in_unit->arguments.items[number];
    if (source->kind == FROM_MEMBER)
        return member_key(group, member, source->member);
    if (source->kind == FROM_GLOBAL)
        return global_key(group, source->global->name);
    return global_key(group, arena_format(group->scope.arena, "%d", number));
}

/* `given` is NULL where its value is not known. */
static const IrVar *shared_variable(Grouping *state, const Parameter *own, const IrExpr *key,
                                    const IrValue *given) {
    FusionGroup *group = state->group;
    Arena *arena = group->scope.arena;
    bool known = given != NULL;
    IrValue value = given ? *given : (IrValue){GUESSED_SIZE};
    for (int k = 0; k < state->keys.count; k++)
        if (group->parameters.items[k].type == own->type &&
            ir_expr_equal(state->keys.items[k], key) &&
            (!known || !state->known.items[k] || state->values.items[k].integer == value.integer))
            return state->variables.items[k];
    const IrVar *variable = ir_new_scalar(&group->scope, own->name, own->type);
    vector_push(arena, &state->keys, key);
    vector_push(arena, &state->values, value);
    vector_push(arena, &state->known, known);
    vector_push(arena, &state->variables, variable);
    vector_push(arena, &group->parameters,
                (Parameter){own->name, own->type, {.kind = FROM_ARGUMENT}, {.used = true}});
    return variable;
}

static const IrVar *shared_parameter(Grouping *state, const GroupMember *member, int number) {
    bool known = is_known(&member->values, number);
    return shared_variable(state, &member->region->parameters.items[number],
                           key_of(state->group, member, number),
                           known ? &member->values.values[number] : NULL);
}

static const char *obstacle_of(Arena *arena, const IrKernel *kernel, const GroupMember *member) {
    Nest nest = nest_of_kernel(kernel, true);
    const char *obstacle =
        member->path.is_straight
            ? nest_obstacle(kernel, &nest)
            : "a loop or a branch of the region stands around its parallel loops";
    if (!obstacle && member->request->fissions.count)
        obstacle = "the region asks for fission";
    return obstacle ? arena_format(arena, "at line %d, %s", kernel->at.line, obstacle) : NULL;
}

static void add_candidate(Grouping *state, int member_number, int number) {
    FusionGroup *group = state->group;
    Arena *arena = group->scope.arena;
    const GroupMember *member = &group->members[member_number];
    FusionCandidate candidate = {member_number, number,
                                 .original = &member->region->kernels.items[number]};
    candidate.kernel =
        with_members(arena, member->region, candidate.original, member->members_known);
    candidate.obstacle = obstacle_of(arena, &candidate.kernel, member);
    candidate.parameters = arena_array(arena, const IrVar *, candidate.kernel.parameters.count);
    VarSet used = variables_read(&candidate.kernel.scope, &candidate.kernel.body);
    vector_each(result, &candidate.kernel.results)
        set_add(used, result->home);
    for (int k = 0; !candidate.obstacle && k < candidate.kernel.parameters.count; k++)
        if (set_has(used, candidate.kernel.parameters.items[k]))
            candidate.parameters[k] = shared_parameter(state, member, k);
    vector_push(arena, &group->candidates, candidate);
}

static bool has_wide_index(const FusionGroup *group) {
    vector_each(candidate, &group->candidates) {
        Nest nest = nest_of_kernel(candidate->original, true);
        for (int axis = 0; axis < nest.depth; axis++)
            if (nest.loops[axis]->variable->type == IR_I64)
                return true;
    }
    return false;
}

/* So that a loop over an `int` can fuse with one over a `long`. */
static void widen_indices(IrKernel *kernel) {
    IrScope *scope = &kernel->scope;
    for (int axis = 0; axis < nest_of_kernel(kernel, true).depth; axis++) {
        IrStmt *loop = nest_of_kernel(kernel, true).loops[axis];
        const IrVar *narrow = loop->variable;
        if (narrow->type != IR_I32)
            continue;
        loop->variable = ir_new_scalar(scope, narrow->name, IR_I64);
        vector_each(bound, &loop->operands)
            *bound = ir_cast(scope, IR_I64, *bound);
        IrRenaming renaming = ir_new_renaming(scope, scope->variable_count);
        renaming.values[narrow->id] = exact_cast(scope, IR_I32, ir_use(scope, loop->variable));
        IrBlock body = loop->body;
        loop->body = (IrBlock){0};
        ir_clone_into(&renaming, &body, &loop->body);
    }
}

/* The kernel's body, and its other accesses: it adds its results to their homes. */
static IrBlock with_implied_accesses(FusionCandidate *candidate) {
    IrKernel *kernel = &candidate->kernel;
    IrScope *scope = &kernel->scope;
    IrBlock code = ir_slice(&kernel->body, 0, kernel->body.count);
    IrBuilder builder = {scope, &code, kernel->at};
    vector_each(result, &kernel->results)
        ir_store(&builder, ir_use(scope, result->home), ir_use(scope, result->reduction.variable));
    return code;
}

/* Sets the candidate's accesses. NULL, or what the kernel does that hides them. */
static const char *take_accesses(FusionCandidate *candidate) {
    IrKernel *kernel = &candidate->kernel;
    Arena *arena = kernel->scope.arena;
    IrBlock code = with_implied_accesses(candidate);
    AccessList list = accesses_of(&kernel->scope, &code);
    candidate->fast_axis = unit_stride_loop(&list, &candidate->nest);
    list.certain_values.count = 0; /* a launch's check may neither load nor divide */
    find_subscripts(&list);
    const IrStmt *obstacle = list.obstacle;
    for (int k = 0; k < list.accesses.count && !obstacle; k++) {
        const Access *access = &list.accesses.items[k];
        int line = access->statement->at.line;
        if (is_private_access(access))
            continue;
        if (!access->origin || access->origin->id >= kernel->parameters.count)
            return arena_format(
                arena, "the access at line %d goes through a pointer that a launch cannot know",
                line);
        if (candidate->accesses.count == MOST_ACCESSES)
            return arena_format(arena, "by line %d one of them has more than %d accesses", line,
                                MOST_ACCESSES);
        if (access->statement->kind == IR_CALL && !access->load)
            obstacle = access->statement;
        vector_push(arena, &candidate->accesses, access);
    }
    if (!obstacle)
        return NULL;
    return arena_format(arena, "line %d has %s", obstacle->at.line,
                        obstacle->kind == IR_CALL ? "an effect that must keep its order"
                                                  : "a volatile access");
}

void analyze_candidate(FusionCandidate *candidate) {
    IrKernel *kernel = &candidate->kernel;
    candidate->nest = nest_of_kernel(kernel, true);
    candidate->has_team = candidate->nest.depth && nest_levels(candidate->nest.body) > 0;
    candidate->accesses = (AccessSet){0};
    candidate->obstacle =
        candidate->nest.depth ? take_accesses(candidate) : "one of them does nothing";
    for (int k = 0; k < candidate->nest.depth; k++)
        vector_each(bound, &candidate->nest.loops[k]->operands) {
            if (!is_function_of_first(*bound, kernel->parameters.count))
                candidate->obstacle = arena_format(
                    kernel->scope.arena, "the bounds at line %d are known only on the device",
                    candidate->nest.loops[k]->at.line);
        }
}

/* A loop that is empty unless a test passes, as one of overlaps, fuses only where that does. */
static void take_test_from_bound(FusionCandidate *candidate) {
    IrKernel *kernel = &candidate->kernel;
    const IrExpr **bounds = kernel->body.items[kernel->body.count - 1]->operands.items;
    const IrExpr *end = bounds[IR_FOR_END];
    if (end->op != IR_SELECT || !ir_expr_equal(end->operands[2], bounds[IR_FOR_FIRST]) ||
        !is_function_of_first(end->operands[0], kernel->parameters.count))
        return;
    vector_push(kernel->scope.arena, &candidate->conditions, end->operands[0]);
    bounds[IR_FOR_END] = end->operands[1];
}

/* It is the likely cause of an obstacle. */
static void blame_unknown_member(Arena *arena, const GroupMember *member,
                                 FusionCandidate *candidate) {
    const Parameter *parameters = member->region->parameters.items;
    for (int k = 0; ~member->members_known && k < member->region->parameters.count; k++)
        if (parameters[k].source.kind == FROM_MEMBER && !is_known(&member->values, k)) {
            candidate->obstacle =
                arena_format(arena, "%s, and the host cannot tell what the device holds in '%s'",
                             candidate->obstacle, parameters[k].name);
            return;
        }
}

/* All candidates get the same variables for their nests' indices. */
static void move_into_scope(Grouping *state, FusionCandidate *candidate) {
    IrScope *scope = &state->group->scope;
    if (state->has_wide_index)
        widen_indices(&candidate->kernel);
    IrKernel old = candidate->kernel, *kernel = &candidate->kernel;
    Nest nest = nest_of_kernel(&old, true);
    IrRenaming renaming = ir_new_renaming(scope, old.scope.variable_count);
    for (int k = 0; k < old.parameters.count; k++)
        if (candidate->parameters[k])
            renaming.values[k] = ir_use(scope, candidate->parameters[k]);
    for (int k = 0; k < nest.depth; k++) {
        const IrVar *own = nest.loops[k]->variable, **index = &state->indices[own->type][k];
        candidate->index_names[k] = own->name;
        *index = *index ? *index : ir_new_like(scope, own);
        renaming.values[own->id] = ir_use(scope, *index);
    }
    *kernel = (IrKernel){old.region, old.at, .parameters = state->variables, .gangs = old.gangs};
    rename_results(&renaming, &old.results, &kernel->results);
    ir_rename_rest(&renaming, &old.body);
    ir_clone_into(&renaming, &old.body, &kernel->body);
    kernel->scope = *scope;
    take_test_from_bound(candidate);
    analyze_candidate(candidate);
    if (!candidate->obstacle && candidate->nest.depth != nest.depth)
        candidate->obstacle =
            arena_format(scope->arena, "the nest at line %d has no fixed depth", old.at.line);
    if (candidate->obstacle)
        blame_unknown_member(scope->arena, &state->group->members[candidate->member], candidate);
}

bool has_equal_pointers(const FusionGroup *group) {
    const IrBindings *known = &group->known;
    for (int k = 0; k < group->parameters.count; k++)
        for (int other = 0; other < k; other++)
            if (group->parameters.items[k].type == IR_POINTER &&
                group->parameters.items[other].type == IR_POINTER && known->known[k] &&
                known->known[other] && known->values[k].integer &&
                known->values[k].integer == known->values[other].integer)
                return true;
    return false;
}

FusionGroup fusion_group(Arena *arena, const GroupMember *members, int count) {
    FusionGroup group = {members, count, .scope.arena = arena};
    Grouping state = {.group = &group};
    for (int member = 0; member < count; member++)
        for (int k = 0; k < members[member].region->kernels.count; k++)
            if (members[member].path.runs[k])
                add_candidate(&state, member, k);
    state.has_wide_index = has_wide_index(&group);
    vector_each(candidate, &group.candidates)
        if (!candidate->obstacle)
            move_into_scope(&state, candidate);
    group.known = (IrBindings){state.values.items, state.known.items, state.values.count};
    group.varying = set_new(&group.scope);
    for (int id = group.parameters.count; id < group.scope.variable_count; id++)
        set_add(group.varying, &(IrVar){.id = id});
    return group;
}
