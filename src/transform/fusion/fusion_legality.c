/* Says which candidates of a group may fuse, and why the others may not. */
#include "transform/fusion/fuse.h"

#include "analysis/dependence/dependence.h"
#include "analysis/iteration.h"
#include "ir/build.h"

#include <stdlib.h>
#include <string.h>

/* A kernel takes 512 parameters at most. It totals its results one by one, so many of them save
 * little time, and take NVRTC long. */
enum { MOST_FUSED_PARAMETERS = 400, MOST_FUSED_RESULTS = 12 };

enum { FEWEST_LONG_TRIPS = 32 };

Fusion fusion_request(const FusionGroup *group, int candidate) {
    const FusionCandidate *asking = &group->candidates.items[candidate];
    return candidate == 0 || asking[-1].member != asking->member
               ? group->members[asking->member].request->fusion
               : FUSION_OPEN;
}

static const char *shape_text(Arena *arena, const Schedule *request) {
    Schedule shape = *request;
    shape.fusion = FUSION_OPEN;
    return schedule_text(arena, &shape);
}

static const char *steering_obstacle(Arena *arena, const FusionGroup *group, int first, int next) {
    const char *ruling =
        shape_text(arena, group->members[group->candidates.items[first].member].request);
    const char *own =
        shape_text(arena, group->members[group->candidates.items[next].member].request);
    Fusion fusion = fusion_request(group, next);
    if (fusion == FUSION_REFUSED)
        return "'nofuse' says so";
    if (fusion == FUSION_OPEN && *own && strcmp(own, ruling) != 0)
        return "it asks for a schedule of its own";
    return NULL;
}

/* As `n` and `n - width` have. */
static bool have_common_part(Arena *arena, const IrExpr *a, const IrExpr *b) {
    Polynomial first = polynomial_of(arena, a), second = polynomial_of(arena, b);
    Polynomial gap = minus(&(Algebra){.arena = arena}, first, second);
    return gap.terms.count < first.terms.count + second.terms.count ||
           (first.constant > WIDEST_HALO && llabs(gap.constant) <= WIDEST_HALO);
}

static bool is_within_halo(Arena *arena, const FusionGroup *group, const IrStmt *a, const IrStmt *b,
                           int operand) {
    const IrExpr *mine = a->operands.items[operand], *other = b->operands.items[operand];
    bool may_differ = operand != IR_FOR_STEP && counts_up_by_one(a);
    int64_t gap;
    if (differ_by_constant(arena, mine, other, &gap))
        return gap == 0 || (may_differ && gap >= -WIDEST_HALO && gap <= WIDEST_HALO);
    IrValue values[2];
    if (ir_evaluate(mine, &group->known, &values[0]) &&
        ir_evaluate(other, &group->known, &values[1]))
        return may_differ && !__builtin_sub_overflow(values[0].integer, values[1].integer, &gap) &&
               gap >= -WIDEST_HALO && gap <= WIDEST_HALO;
    return may_differ &&
           (group->is_hopeful ||
            have_common_part(arena, a->operands.items[IR_FOR_END], b->operands.items[IR_FOR_END]));
}

static const char *shape_obstacle(Arena *arena, const FusionGroup *group, const FusionCandidate *a,
                                  const FusionCandidate *b) {
    if (a->nest.depth != b->nest.depth)
        return arena_format(arena,
                            "their nests are %d and %d parallel loops deep, and cannot be shown to "
                            "have the same iterations",
                            a->nest.depth, b->nest.depth);
    for (int k = 0; k < a->nest.depth; k++) {
        const IrStmt *mine = a->nest.loops[k], *other = b->nest.loops[k];
        if (mine->variable != other->variable || mine->loop.downward != other->loop.downward)
            return arena_format(arena, "the loops at lines %d and %d differ in type or direction",
                                mine->at.line, other->at.line);
        for (int operand = 0; operand < mine->operands.count; operand++)
            if (!is_within_halo(arena, group, mine, other, operand))
                return arena_format(arena,
                                    "the bounds at lines %d and %d differ by more than a halo",
                                    mine->at.line, other->at.line);
    }
    return NULL;
}

/* What the tests need to know of the code that holds all of the group's accesses. */
static AccessList whole_group(IrScope *scope, const FusionGroup *group) {
    return (AccessList){scope, scope->arena, .varying = group->varying, .typical = group->known};
}

AddressRange range_in_group(IrScope *scope, const FusionGroup *group, const Access *const *accesses,
                            int count) {
    AccessList list = whole_group(scope, group);
    AddressRange range = range_of(&list, accesses, count);
    int known = group->parameters.count;
    if (!ir_is_constant(range.assumes, 0) && is_function_of_first(range.assumes, known) &&
        is_function_of_first(range.start, known) && is_function_of_first(range.end, known))
        return range;
    const IrExpr *nowhere = ir_integer(scope, IR_I64, 0);
    return (AddressRange){ir_integer(scope, IR_I32, 0), nowhere, nowhere};
}

/* The condition under which two accesses through one pointer allow fusion; or NULL. */
static const IrExpr *test_accesses(const AccessList *list, const FusionCandidate *a,
                                   const Access *earlier, const FusionCandidate *b,
                                   const Access *later) {
    if (b->is_horizontal)
        return never_meet(list, earlier, later);
    Dependence found = dependence_across(list, &a->nest, earlier, &b->nest, later);
    return carrying_loop(&found, a->nest.depth) == a->nest.depth ? found.condition : NULL;
}

const char *fusion_conflict(IrScope *scope, const FusionGroup *group, const FusionCandidate *a,
                            const FusionCandidate *b, IrExprs *conditions) {
    AccessList list = whole_group(scope, group);
    vector_each(of_a, &a->accesses)
        vector_each(of_b, &b->accesses) {
            const Access *earlier = *of_a, *later = *of_b;
            if (earlier->origin != later->origin || (!earlier->writes && !later->writes))
                continue;
            const IrExpr *condition = test_accesses(&list, a, earlier, b, later);
            if (!condition || !is_function_of_first(condition, group->parameters.count))
                return arena_format(
                    scope->arena, "what line %d %s of %s, line %d may %s in another iteration",
                    earlier->statement->at.line, earlier->writes ? "writes" : "reads",
                    access_name(scope->arena, earlier), later->statement->at.line,
                    later->writes ? "write" : "read");
            vector_push(scope->arena, conditions, condition);
        }
    return NULL;
}

/* Adds `candidate` to the `count` candidates of `run`, in a shape like the model's that may follow
 * them, and if it can with the model's fast axis. Otherwise it says why not: by an access, if any
 * shape gets that far. */
static const char *append(IrScope *scope, const FusionGroup *group, FusionCandidate *run, int count,
                          const FusionCandidate *candidate, const FusionCandidate *model) {
    const char *conflict = NULL;
    bool fits = false;
    FusionCandidate shaped;
    for (int way = 0; reshape_candidate(group, candidate, model, way, &shaped); way++) {
        bool is_best = shaped.fast_axis == model->fast_axis;
        if (shaped.obstacle || (fits && !is_best) ||
            shape_obstacle(scope->arena, group, count ? run : model, &shaped))
            continue;
        const char *obstacle = NULL;
        IrExprs conditions = {0};
        for (int k = count - 1; k >= 0 && !obstacle; k--)
            obstacle = fusion_conflict(scope, group, &run[k], &shaped, &conditions);
        conflict = conflict ? conflict : obstacle;
        if (obstacle)
            continue;
        run[count] = shaped;
        fits = true;
        if (is_best)
            break;
    }
    if (fits)
        return NULL;
    if (conflict)
        return conflict;
    const char *obstacle = shape_obstacle(scope->arena, group, model, candidate);
    return obstacle ? obstacle : "the bounds before it differ by more than a halo";
}

static unsigned levels_of(const Nest *nest) {
    unsigned levels = 0;
    for (int axis = 0; axis < nest->depth; axis++)
        levels |= nest->loops[axis]->loop.levels;
    return levels;
}

/* Flat loops take the shape of a nest that follows them; any other candidate that of the first. */
static const char *join_vertically(IrScope *scope, FusionGroup *group, int first, int next) {
    FusionCandidate *candidates = group->candidates.items, run[MOST_FUSED_KERNELS];
    const char *obstacle = NULL;
    for (int k = first; k < next; k++)
        if (candidates[k].has_team && candidates[next].has_team &&
            levels_of(&candidates[k].nest) != levels_of(&candidates[next].nest))
            return "their inner parallel loops have different levels";
    bool deepens = candidates[first].nest.depth == 1 && candidates[next].nest.depth > 1;
    const FusionCandidate *model = &candidates[deepens ? next : first];
    int count = deepens ? 0 : next - first;
    memcpy(run, &candidates[first], (size_t)count * sizeof *run);
    for (; !obstacle && first + count <= next; count++)
        obstacle = append(scope, group, run, count, &candidates[first + count], model);
    if (!obstacle)
        memcpy(&candidates[first], run, (size_t)count * sizeof *run);
    return obstacle;
}

static bool is_small(IrScope *scope, const FusionGroup *group, const FusionCandidate *candidate) {
    IrValue holds;
    return ir_evaluate(is_small_nest(scope, &candidate->nest), &group->known, &holds)
               ? holds.integer
               : group->is_hopeful;
}

/* Side by side it would get no lanes, and all the nests would wait for it. */
static bool has_long_loop(Arena *arena, const FusionGroup *group,
                          const FusionCandidate *candidate) {
    ir_each_statement(item, arena, candidate->nest.body) {
        int64_t trips = group->is_hopeful ? 0 : FEWEST_LONG_TRIPS;
        if ((*item)->kind == IR_FOR)
            ir_evaluate_trips(*item, &group->known, &trips);
        if ((*item)->kind == IR_FOR && trips >= FEWEST_LONG_TRIPS)
            return true;
    }
    return false;
}

/* It changes no candidate. A schedule is for the loops that its region has. */
static const char *join_horizontally(IrScope *scope, FusionGroup *group, int first, int next) {
    const FusionCandidate *candidates = group->candidates.items;
    FusionCandidate joining = candidates[next];
    joining.is_horizontal = true;
    if (*shape_text(scope->arena, group->members[candidates[first].member].request))
        return "the first asks for a schedule of its own";
    if (candidates[first].has_team || joining.has_team)
        return "a parallel loop stands inside one of the nests";
    if (!is_small(scope, group, &candidates[first]) || !is_small(scope, group, &joining))
        return "it is too large to share a launch with loops of other shapes";
    if (has_long_loop(scope->arena, group, &candidates[first]) ||
        has_long_loop(scope->arena, group, &joining))
        return "a loop that may be long stands inside one of the nests";
    const char *obstacle = NULL;
    for (int k = next - 1; k >= first && !obstacle; k--)
        obstacle = fusion_conflict(scope, group, &candidates[k], &joining, &(IrExprs){0});
    return obstacle;
}

static int add_parameter(const IrVar *parameter, VarSet used) {
    if (!parameter || set_has(used, parameter))
        return 0;
    set_add(used, parameter);
    return 1;
}

static int add_parameters(const FusionCandidate *candidate, VarSet used) {
    int added = 0;
    for (int k = 0; k < candidate->original->parameters.count; k++)
        added += add_parameter(candidate->parameters[k], used);
    return added;
}

static bool is_awaited_between(const FusionGroup *group, int earlier, int later) {
    for (int k = earlier; k < later; k++)
        if (group->members[k].in_unit && group->members[k].in_unit->is_awaited)
            return true;
    return false;
}

typedef const char *FusionJoin(IrScope *scope, FusionGroup *group, int first, int next);

static int count_joined(Arena *arena, FusionGroup *group, int first, FusionJoin *join,
                        const char **why_not) {
    IrScope scope = group->scope;
    scope.arena = arena_create(); /* pairs of accesses leave much behind */
    VarSet used = set_new(&scope);
    int next = first + 1, parameters = add_parameters(&group->candidates.items[first], used);
    int results = group->candidates.items[first].original->results.count;
    const char *obstacle = NULL;
    for (; next < group->candidates.count; next++) {
        const FusionCandidate *candidate = &group->candidates.items[next];
        if (is_awaited_between(group, candidate[-1].member, candidate->member))
            break;
        parameters += add_parameters(candidate, used);
        results += candidate->original->results.count;
        if (next - first == MOST_FUSED_KERNELS || parameters > MOST_FUSED_PARAMETERS)
            obstacle = "that kernel has as many loops or parameters as one may have";
        else if (candidate->original->results.count && results > MOST_FUSED_RESULTS)
            obstacle = arena_format(scope.arena,
                                    "one kernel would reduce %d variables, and at most %d fuse",
                                    results, MOST_FUSED_RESULTS);
        else
            obstacle = steering_obstacle(scope.arena, group, first, next);
        obstacle = obstacle ? obstacle : candidate->obstacle;
        obstacle = obstacle ? obstacle : group->candidates.items[first].obstacle;
        obstacle = obstacle ? obstacle : join(&scope, group, first, next);
        if (obstacle)
            break;
    }
    *why_not = obstacle ? arena_string(arena, obstacle) : NULL;
    arena_destroy(scope.arena);
    return next - first;
}

/* Vertical fusion saves traffic too, so horizontal fusion has to take in more. */
int count_fusible(Arena *arena, FusionGroup *group, int first, const char **why_not) {
    FusionCandidate *candidates = &group->candidates.items[first];
    FusionCandidate written[MOST_FUSED_KERNELS], shaped[MOST_FUSED_KERNELS];
    int rest = group->candidates.count - first;
    memcpy(written, candidates,
           sizeof *written * (size_t)(rest < MOST_FUSED_KERNELS ? rest : MOST_FUSED_KERNELS));
    int count = count_joined(arena, group, first, join_vertically, why_not);
    if (!*why_not)
        return count;
    size_t bytes = sizeof *written * (size_t)count;
    memcpy(shaped, candidates, bytes);
    memcpy(candidates, written, bytes);
    const char *why_no_more;
    int independent = count_joined(arena, group, first, join_horizontally, &why_no_more);
    if (independent <= count) {
        memcpy(candidates, shaped, bytes);
        return count;
    }
    for (int k = 0; k < independent; k++)
        candidates[k].is_horizontal = true;
    *why_not = why_no_more;
    return independent;
}

bool may_fuse_at_launch(Arena *arena, const FusionGroup *group, int candidate) {
    FusionCandidate two[2] = {group->candidates.items[candidate - 1],
                              group->candidates.items[candidate]};
    two[0].is_horizontal = two[1].is_horizontal = false;
    FusionGroup pair = *group;
    pair.candidates.items = two;
    pair.candidates.count = 2;
    const char *why_not;
    /* What parts two that fuse by themselves is not their sizes. */
    if (count_fusible(arena, &pair, 0, &why_not) == 2)
        return false;
    pair.is_hopeful = true;
    return count_fusible(arena, &pair, 0, &why_not) == 2;
}

/* A scalar that `earlier` writes and `later` uses; or NULL. */
static const char *awaited_scalar(Arena *arena, const IrRegion *earlier, const IrRegion *later) {
    if (strcmp(earlier->function, later->function) != 0)
        return NULL;
    VarSet assigned = variables_assigned(
        &(IrScope){arena, .variable_count = earlier->scope.variable_count}, &earlier->body);
    vector_each(written, &earlier->parameters) {
        const char *name = written->variable->name;
        if (written->sharing == IR_BY_VALUE || written->is_dead_after || !name ||
            !set_has(assigned, written->variable))
            continue;
        vector_each(used, &later->parameters)
            if (used->variable->name && strcmp(used->variable->name, name) == 0)
                return name;
    }
    return NULL;
}

const IrRegion *explain_lone_start(const IrModule *module, int region, const Schedule *request,
                                   bool is_running, Diagnostics *diagnostics) {
    const IrRegion *awaited = NULL;
    vector_each(unit, &module->units)
        for (int k = 1; k < unit->members.count; k++) {
            if (unit->members.items[k].region != region)
                continue;
            if (!unit->members.items[k - 1].is_awaited)
                return NULL;
            awaited = module->regions.items[unit->members.items[k - 1].region];
        }
    const IrRegion *const *own = &module->regions.items[region];
    const char *scalar = region ? awaited_scalar(diagnostics->arena, own[-1], *own) : NULL;
    bool was_asked = request->fusion == FUSION_ASKED;
    if (was_asked && !scalar && !awaited) {
        if (!is_running)
            diagnose(diagnostics, SEVERITY_REMARK, (*own)->at,
                     "'fuse' is left to the launch: no unit has a region directly before this one");
        return *own;
    }
    if (scalar)
        diagnose(diagnostics, was_asked ? SEVERITY_WARNING : SEVERITY_REMARK, (*own)->at,
                 "%snot fused with the region at line %d: that one writes '%s', and this one needs "
                 "its final value",
                 was_asked ? "'fuse' is dropped; " : "", own[-1]->at.line, scalar);
    else if (was_asked)
        diagnose(diagnostics, SEVERITY_WARNING, (*own)->at,
                 "'fuse' is dropped: the host must wait for the region at line %d first",
                 awaited->at.line);
    else if (awaited)
        diagnose(diagnostics, SEVERITY_REMARK, (*own)->at,
                 "not fused with the region at line %d: the host must wait for that one first",
                 awaited->at.line);
    else if (!is_running && region && strcmp(own[-1]->function, (*own)->function) == 0)
        diagnose(
            diagnostics, SEVERITY_REMARK, (*own)->at,
            "not fused with the region at line %d: no unit holds both, so only a launch on a GPU "
            "can find that nothing stands between them",
            own[-1]->at.line);
    else
        return NULL;
    return awaited && !scalar ? awaited : region ? own[-1] : NULL;
}
