/* Brings the kernels of a run into one scope, and says which of them may fuse. */
#include "pass/fuse.h"

#include "analysis/variables.h"
#include "ir/build.h"
#include "ir/walk.h"
#include "pass/fission.h"
#include "pass/iteration.h"
#include "pass/mirrors.h"

#include <string.h>

/* A kernel takes 512 parameters at most. Threads in a wider halo would idle. */
enum { MOST_FUSED_PARAMETERS = 400, WIDEST_HALO = 16, GUESSED_SIZE = 1000 };

typedef struct {
    Chain *chain;
    VECTOR(const char *) keys;
    VECTOR(IrValue) values;
    VECTOR(bool) known;
    IrVars variables;
    const IrVar *indices[IR_TYPE_COUNT][NEST_MAX_DEPTH];
} Linking;

static bool is_straight(const LaunchSteps *steps, const IrBindings *values) {
    vector_each(step, steps) {
        IrValue holds = {.integer = 1};
        if (!step->head)
            continue;
        if (step->head->kind != IR_IF ||
            (!ir_evaluate(step->head->operands.items[0], values, &holds) && !step->is_versioning) ||
            !is_straight(holds.integer ? &step->body : &step->otherwise, values))
            return false;
    }
    return true;
}

ChainMember chain_member(Arena *arena, const PreparedRegion *region, const Schedule *request,
                         const IrUnitMember *in_unit, IrBindings values, bool mirrors_hold) {
    bool *runs = arena_array(arena, bool, region->kernels.count);
    for (int k = 0; k < region->kernels.count; k++)
        runs[k] = !region->program.count;
    predict_launches(&region->program, &values, runs);
    return (ChainMember){region,
                         request,
                         in_unit,
                         values,
                         mirrors_hold,
                         runs,
                         is_straight(&region->program, &values)};
}

static const char *key_of(Arena *arena, const ChainMember *member, int number) {
    const KernelParameter *parameter = &member->region->parameters.items[number];
    if (parameter->origin == FROM_MIRROR)
        return arena_format(arena, "%s at %lld", key_of(arena, member, parameter->source),
                            (long long)parameter->offset);
    if (parameter->origin == FROM_GLOBAL)
        return parameter->global->name;
    if (!member->in_unit || number >= member->in_unit->keys.count)
        return arena_format(arena, "%d", number);
    return member->in_unit->keys.items[number];
}

static const IrVar *shared_parameter(Linking *state, const ChainMember *member, int number) {
    Chain *chain = state->chain;
    Arena *arena = chain->scope.arena;
    const KernelParameter *own = &member->region->parameters.items[number];
    const char *key = key_of(arena, member, number);
    bool known = number < member->values.count && member->values.known[number];
    IrValue value = known ? member->values.values[number] : (IrValue){GUESSED_SIZE};
    for (int k = 0; k < state->keys.count; k++)
        if (chain->parameters.items[k].type == own->type &&
            strcmp(state->keys.items[k], key) == 0 &&
            (!known || !state->known.items[k] || state->values.items[k].integer == value.integer))
            return state->variables.items[k];
    const IrVar *variable = ir_new_scalar(&chain->scope, own->name, own->type);
    vector_push(arena, &state->keys, key);
    vector_push(arena, &state->values, value);
    vector_push(arena, &state->known, known);
    vector_push(arena, &state->variables, variable);
    vector_push(arena, &chain->parameters,
                (KernelParameter){own->name, own->type, FROM_ARGUMENT, .used = true});
    return variable;
}

static const char *obstacle_of(const IrKernel *kernel, const Schedule *request) {
    Nest nest = nest_of_kernel(kernel, true);
    const char *obstacle = nest_obstacle(kernel, &nest);
    if (obstacle)
        return obstacle;
    if (request->fissions.count)
        return "fission is asked for";
    if (nest_levels(nest.body) > 0)
        return "one of them has a parallel loop inside its nest";
    for (int k = 0; k < nest.depth; k++)
        vector_each(bound, &nest.loops[k]->operands) {
            if (!is_function_of_first(*bound, kernel->parameters.count))
                return "the bounds of one are known only on the device";
        }
    return NULL;
}

static void add_link(Linking *state, int member_number, int number) {
    Chain *chain = state->chain;
    Arena *arena = chain->scope.arena;
    const ChainMember *member = &chain->members[member_number];
    Link link = {member_number, number, .original = &member->region->kernels.items[number]};
    link.kernel = with_mirrors(arena, member->region, link.original, member->mirrors_hold);
    link.obstacle = member->is_straight
                        ? obstacle_of(&link.kernel, member->request)
                        : "a loop or a branch of the region stands around its parallel loops";
    link.parameters = arena_array(arena, const IrVar *, link.kernel.parameters.count);
    VarSet used = variables_read(&link.kernel.scope, &link.kernel.body);
    vector_each(result, &link.kernel.results)
        set_add(used, result->home);
    for (int k = 0; !link.obstacle && k < link.kernel.parameters.count; k++)
        if (set_has(used, link.kernel.parameters.items[k]))
            link.parameters[k] = shared_parameter(state, member, k);
    vector_push(arena, &chain->links, link);
}

static bool has_wide_index(const Chain *chain, int axis) {
    vector_each(link, &chain->links) {
        Nest nest = nest_of_kernel(link->original, true);
        if (axis < nest.depth && nest.loops[axis]->variable->type == IR_I64)
            return true;
    }
    return false;
}

/* So that a loop over an `int` can fuse with one over a `long`. */
static void widen_indices(const Chain *chain, IrKernel *kernel) {
    IrScope *scope = &kernel->scope;
    for (int axis = 0; axis < nest_of_kernel(kernel, true).depth; axis++) {
        IrStmt *loop = nest_of_kernel(kernel, true).loops[axis];
        const IrVar *narrow = loop->variable;
        if (narrow->type != IR_I32 || !has_wide_index(chain, axis))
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

/* All links get the same variables for their nests' indices. */
static void move_into_scope(Linking *state, Link *link) {
    IrScope *scope = &state->chain->scope;
    widen_indices(state->chain, &link->kernel);
    IrKernel old = link->kernel, *kernel = &link->kernel;
    Nest nest = nest_of_kernel(&old, true);
    IrRenaming renaming = ir_new_renaming(scope, old.scope.variable_count);
    for (int k = 0; k < old.parameters.count; k++)
        if (link->parameters[k])
            renaming.values[k] = ir_use(scope, link->parameters[k]);
    for (int k = 0; k < nest.depth; k++) {
        const IrVar *own = nest.loops[k]->variable, **index = &state->indices[own->type][k];
        *index = *index ? *index : ir_new_like(scope, own);
        renaming.values[own->id] = ir_use(scope, *index);
    }
    *kernel = (IrKernel){old.region, old.at, .parameters = state->variables, .gangs = old.gangs};
    vector_each(result, &old.results) {
        ir_rename(&renaming, result->reduction.variable);
        vector_push(scope->arena, &kernel->results,
                    (IrResult){ir_renamed_reduction(&renaming, result->reduction),
                               ir_renamed(&renaming, result->home)});
    }
    ir_rename_rest(&renaming, &old.body);
    ir_clone_into(&renaming, &old.body, &kernel->body);
    kernel->scope = *scope;
    link->nest = nest_of_kernel(kernel, true);
    link->obstacle = list_accesses(kernel, &link->nest, &link->accesses);
}

Chain chain_of(Arena *arena, const ChainMember *members, int count) {
    Chain chain = {members, .scope.arena = arena};
    Linking state = {.chain = &chain};
    for (int member = 0; member < count; member++)
        for (int k = 0; k < members[member].region->kernels.count; k++)
            if (members[member].runs[k])
                add_link(&state, member, k);
    vector_each(link, &chain.links)
        if (!link->obstacle)
            move_into_scope(&state, link);
    chain.known = (IrBindings){state.values.items, state.known.items, state.values.count};
    chain.sample = (IrBindings){state.values.items, NULL, state.values.count};
    return chain;
}

/* ---- Legality ---- */

Fusion chain_request(const Chain *chain, int link) {
    const Link *asking = &chain->links.items[link];
    return link == 0 || asking[-1].member != asking->member
               ? chain->members[asking->member].request->fusion
               : FUSION_OPEN;
}

static const char *shape_text(Arena *arena, const Schedule *request) {
    Schedule shape = *request;
    Text text = {.arena = arena};
    shape.fusion = FUSION_OPEN;
    schedule_print(&text, &shape);
    return text_string(&text);
}

static const char *steering_obstacle(Arena *arena, const Chain *chain, int first, int next) {
    const char *ruling =
        shape_text(arena, chain->members[chain->links.items[first].member].request);
    const char *own = shape_text(arena, chain->members[chain->links.items[next].member].request);
    Fusion fusion = chain_request(chain, next);
    if (fusion == FUSION_REFUSED)
        return "'nofuse' says so";
    if (fusion == FUSION_OPEN && *own && strcmp(own, ruling) != 0)
        return "it asks for a schedule of its own";
    return NULL;
}

static bool is_within_halo(Arena *arena, const IrStmt *a, const IrStmt *b, int operand) {
    int64_t difference;
    const IrExpr *bound = a->operands.items[operand];
    bool may_differ = operand != IR_FOR_STEP && !a->loop.downward &&
                      ir_is_constant(a->operands.items[IR_FOR_STEP], 1);
    return differ_by_constant(arena, bound, b->operands.items[operand], &difference) &&
           (difference == 0 ||
            (may_differ && difference >= -WIDEST_HALO && difference <= WIDEST_HALO));
}

static const char *shape_obstacle(Arena *arena, const Link *a, const Link *b) {
    if (a->nest.depth != b->nest.depth)
        return arena_format(arena, "their nests are %d and %d parallel loops deep", a->nest.depth,
                            b->nest.depth);
    for (int k = 0; k < a->nest.depth; k++) {
        const IrStmt *mine = a->nest.loops[k], *other = b->nest.loops[k];
        if (mine->variable != other->variable || mine->loop.downward != other->loop.downward)
            return arena_format(arena, "the loops at lines %d and %d differ in type or direction",
                                mine->at.line, other->at.line);
        for (int operand = 0; operand < mine->operands.count; operand++)
            if (!is_within_halo(arena, mine, other, operand))
                return arena_format(arena,
                                    "the bounds at lines %d and %d differ by more than a halo",
                                    mine->at.line, other->at.line);
    }
    return NULL;
}

const char *links_conflict(IrScope *scope, const Chain *chain, const Link *a, const Link *b,
                           IrExprs *conditions) {
    Meeting meeting = {scope, a->nest.depth, chain->known, chain->sample};
    vector_each(earlier, &a->accesses)
        vector_each(later, &b->accesses) {
            if (earlier->base != later->base || (!earlier->writes && !later->writes) ||
                meet_only_in_step(&meeting, earlier, later, conditions))
                continue;
            return arena_format(scope->arena,
                                "what line %d %s of '%s', line %d may %s in another iteration",
                                earlier->line, earlier->writes ? "writes" : "reads",
                                earlier->base->name ? earlier->base->name : "", later->line,
                                later->writes ? "write" : "read");
        }
    return NULL;
}

static const char *joining_obstacle(IrScope *scope, const Chain *chain, int first, int next) {
    const Link *links = chain->links.items;
    const char *obstacle = steering_obstacle(scope->arena, chain, first, next);
    if (!obstacle)
        obstacle = links[next].obstacle ? links[next].obstacle : links[first].obstacle;
    if (!obstacle)
        obstacle = shape_obstacle(scope->arena, &links[first], &links[next]);
    IrExprs conditions = {0};
    for (int k = next - 1; k >= first && !obstacle; k--)
        obstacle = links_conflict(scope, chain, &links[k], &links[next], &conditions);
    return obstacle;
}

static int add_parameters(const Link *link, VarSet used) {
    int added = 0;
    for (int k = 0; k < link->original->parameters.count; k++) {
        if (!link->parameters[k] || set_has(used, link->parameters[k]))
            continue;
        set_add(used, link->parameters[k]);
        added++;
    }
    return added;
}

int chain_fusible(Arena *arena, const Chain *chain, int first, const char **why_not) {
    IrScope scope = chain->scope;
    scope.arena = arena_create(); /* pairs of accesses leave much behind */
    VarSet used = set_new(&scope);
    int next = first + 1, parameters = add_parameters(&chain->links.items[first], used);
    const char *obstacle = NULL;
    for (; next < chain->links.count; next++) {
        parameters += add_parameters(&chain->links.items[next], used);
        obstacle = next - first == MOST_FUSED_LINKS || parameters > MOST_FUSED_PARAMETERS
                       ? "that kernel has as many loops or parameters as one may have"
                       : joining_obstacle(&scope, chain, first, next);
        if (obstacle)
            break;
    }
    *why_not = obstacle ? arena_string(arena, obstacle) : NULL;
    arena_destroy(scope.arena);
    return next - first;
}

void warn_of_lone_fuse(const IrModule *module, int region, const Schedule *request,
                       Diagnostics *diagnostics) {
    if (request->fusion != FUSION_ASKED)
        return;
    vector_each(unit, &module->units)
        for (int k = 1; k < unit->members.count; k++)
            if (unit->members.items[k].region == region)
                return;
    diagnose(diagnostics, SEVERITY_WARNING, module->regions.items[region]->at,
             "'fuse' is dropped: no region stands directly before this one, or the host must wait "
             "for it before it can start this one");
}
