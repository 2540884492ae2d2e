#include "prepare/members.h"

#include "analysis/accesses.h"
#include "analysis/nest.h"
#include "analysis/specialization_candidates.h"
#include "base/scoped.h"
#include "ir/build.h"
#include "ir/shape.h"
#include "ir/spelling.h"
#include "ir/walk.h"
#include "transform/scalar/simplify.h"

#include <string.h>

/* Past the second, members share their bits, and one that is not known hides another. */
enum { MOST_MIRRORS = 128, MOST_FOR_ADDRESSES = 64 };

const char *holder_shape(const PreparedRegion *region, const IrKernel *kernel, Member member) {
    const ParameterSource *source = &region->parameters.items[member.holder].source;
    if (member.holder < kernel->region->parameters.count)
        return kernel->region->parameters.items[member.holder].shape;
    return source->kind == FROM_GLOBAL ? source->global->shape : NULL;
}

const char *member_name(Arena *arena, const PreparedRegion *region, const IrKernel *kernel,
                        Member member) {
    const char *name = region->parameters.items[member.holder].name;
    const char *shape = holder_shape(region, kernel, member);
    for (int k = 0; k <= member.hops; k++) {
        int64_t offset = k < member.hops ? member.via[k] : member.offset;
        IrPlace place = ir_place_at(arena, name, shape, offset);
        if (!place.text)
            place = (IrPlace){name, .offset = offset};
        name = place.offset
                   ? arena_format(arena, "byte %lld of %s", (long long)place.offset, place.text)
                   : place.text;
        shape = place.pointee && !place.offset ? arena_format(arena, "*%s", place.pointee) : NULL;
    }
    return spell_place(arena, name, kernel->region->at.file);
}

/* Its place among the first `count` members, or `count`. */
static int index_of(const Member *members, int count, Member member) {
    int k = 0;
    while (k < count && !same_member(members[k], member))
        k++;
    return k;
}

typedef struct {
    IrScope *scope;
    Places places;
    const Member *members;
    const IrVar *const *variables;
    int count;
    const IrVar *known;
    uint64_t *needed; /* or NULL; if it is given, no load is kept, and it gets their bits instead */
} MemberReplacement;

/* From the top down, since the load of one member may lie in the address of another. */
static const IrExpr *replace_loads(const MemberReplacement *state, const IrExpr *expr) {
    IrScope *scope = state->scope;
    Member member;
    if (!expr->has_load)
        return expr;
    int k = locate_member(&state->places, expr, &member)
                ? index_of(state->members, state->count, member)
                : state->count;
    if (k < state->count && member.is_copied <= state->members[k].is_copied) {
        if (state->needed) {
            *state->needed |= member_bit(k);
            return ir_use(scope, state->variables[k]);
        }
        const IrExpr *bit =
            ir_binary_with(scope, IR_AND, ir_use(scope, state->known), (int64_t)member_bit(k));
        return ir_select(scope, ir_truth(scope, bit), ir_use(scope, state->variables[k]), expr);
    }
    const IrExpr *operands[IR_MAX_OPERANDS] = {0};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = replace_loads(state, expr->operands[i]);
    return ir_with_operands(scope, expr, operands);
}

/* The bounds of the nest count as trip counts here. */
static SpecializationCandidates candidates_of(IrKernel *kernel) {
    Arena *arena = kernel->scope.arena;
    IrBlock bounds = {0};
    Nest nest = nest_of_kernel(kernel, true);
    if (nest.depth)
        bounds = ir_slice(&kernel->body, 0, kernel->body.count - 1);
    for (int k = 0; k < nest.depth; k++)
        vector_push(arena, &bounds,
                    ir_clone_head(&(IrRenaming){.scope = &kernel->scope}, nest.loops[k]));
    SpecializationCandidates candidates = {0};
    ir_each_expr(expr, arena, &bounds)
        vector_push(arena, &candidates, (SpecializationCandidate){*expr, .roles = DECIDES_TRIPS});
    SpecializationCandidates found = find_specialization_candidates(&kernel->scope, kernel);
    vector_each(candidate, &found)
        vector_push(arena, &candidates, *candidate);
    return candidates;
}

typedef struct {
    Arena *arena;
    PreparedRegion *prepared;
    Member members[MOST_MIRRORS];
    int count;
} MemberChoice;

static void decline(const MemberChoice *choice, DeclinedMember declined) {
    vector_each(known, &choice->prepared->declined)
        if (known->at.line == declined.at.line && strcmp(known->name, declined.name) == 0)
            return;
    vector_push(choice->arena, &choice->prepared->declined, declined);
}

static void choose_member(MemberChoice *choice, const IrKernel *kernel, Member member,
                          bool steers) {
    PreparedRegion *prepared = choice->prepared;
    int index = index_of(choice->members, choice->count, member);
    if ((index < choice->count && member.is_copied <= choice->members[index].is_copied) ||
        !parameter_is_bound(&prepared->parameters.items[member.holder]))
        return;
    const char *name = member_name(choice->arena, prepared, kernel, member);
    const char *reason = NULL;
    if (may_change_member(&prepared->stores, &kernel->scope, member))
        reason = "the region may write there";
    else if (index == MOST_MIRRORS)
        reason = arena_format(choice->arena, "a launch reads at most %d members", MOST_MIRRORS);
    if (reason && steers)
        decline(choice, (DeclinedMember){kernel->at, name, reason});
    if (reason || index >= (steers ? MOST_MIRRORS : MOST_FOR_ADDRESSES))
        return;
    if (index == choice->count) {
        vector_push(choice->arena, &prepared->parameters,
                    (Parameter){name, member.type, {.kind = FROM_MEMBER}, {.used = true}});
        choice->count++;
    }
    choice->members[index] = member;
    prepared->parameters.items[prepared->parameters.count - choice->count + index].source.member =
        member;
}

/* Should there be too many, strides and divisors are missed least. */
static void choose_members(MemberChoice *choice, IrKernel *kernel, const Places *places) {
    SpecializationCandidates candidates = candidates_of(kernel);
    for (int is_minor = 0; is_minor < 2; is_minor++)
        vector_each(candidate, &candidates) {
            Member member;
            if (is_minor == !(candidate->roles & (DECIDES_BRANCH | DECIDES_TRIPS)) &&
                ir_is_integer(candidate->value->type) &&
                locate_member(places, candidate->value, &member))
                choose_member(choice, kernel, member, true);
        }
}

static void choose_integers(MemberChoice *choice, const Places *places, const IrExpr *expr,
                            bool steers) {
    Member member;
    if (ir_is_integer(expr->type) && locate_member(places, expr, &member))
        choose_member(choice, places->kernel, member, steers);
    for (int k = 0; expr->has_load && k < expr->operand_count; k++)
        choose_integers(choice, places, expr->operands[k], steers);
}

/* Pointers, and the integers in subscripts. */
static void choose_addresses(MemberChoice *choice, Arena *scratch, const Places *places) {
    IrScope scope = places->kernel->scope;
    scope.arena = scratch;
    AccessList list = list_accesses(&scope, scratch, &places->pointers, &places->kernel->body);
    Member member;
    vector_each(access, &list.accesses)
        if (access->load && access->type == IR_POINTER &&
            locate_member(places, access->load, &member))
            choose_member(choice, places->kernel, member, false);
    vector_each(access, &list.accesses)
        if (!is_private_access(access))
            choose_integers(choice, places, access->resolved, false);
}

static MemberReplacement add_parameters(const MemberChoice *choice, IrKernel *kernel,
                                        Places places) {
    const Parameters *all = &choice->prepared->parameters;
    int first = all->count - choice->count - 1;
    for (int k = first; k < all->count; k++)
        vector_push(choice->arena, &kernel->parameters,
                    ir_new_scalar(&kernel->scope, all->items[k].name, all->items[k].type));
    const IrVar *const *added = kernel->parameters.items + first;
    return (MemberReplacement){&kernel->scope, places,        choice->members,
                               added,          choice->count, .known = added[choice->count]};
}

static void mirror_in_kernel(const MemberChoice *choice, IrKernel *kernel, Places places) {
    MemberReplacement state = add_parameters(choice, kernel, places);
    kernel->body = ir_clone(&kernel->scope, &kernel->body); /* the places refer to the old one */
    ir_each_statement(statement, choice->arena, &kernel->body)
        vector_each(operand, &(*statement)->operands)
            *operand = replace_loads(&state, *operand);
    kernel_renumber(kernel);
}

/* The conditions of a launch program that make steady loads. */
typedef VECTOR(const IrExpr **) LoadingTests;

static LoadingTests loading_tests(Arena *arena, const IrKernel *program) {
    LoadingTests tests = {0};
    ir_each_statement(statement, arena, &program->body)
        if ((*statement)->flags & IR_VERSIONS && (*statement)->operands.items[0]->has_load)
            vector_push(arena, &tests, (*statement)->operands.items);
    return tests;
}

/* A GPU's launch cannot load, so such a test fails unless it knows all the members. */
static void mirror_in_tests(const MemberChoice *choice, const LoadingTests *tests, Places places) {
    IrKernel *program = &choice->prepared->program;
    IrScope *scope = &program->scope;
    MemberReplacement state = {scope, .places = places};
    if (choice->count)
        state = add_parameters(choice, program, places);
    vector_each(test, tests) {
        uint64_t needed = 0;
        state.needed = &needed;
        const IrExpr *holds = state.known ? replace_loads(&state, **test) : NULL;
        if (!holds || holds->has_load) {
            **test = ir_integer(scope, IR_I32, 0);
            continue;
        }
        const IrExpr *known =
            ir_binary_with(scope, IR_AND, ir_use(scope, state.known), (int64_t)needed);
        **test = ir_binary(scope, IR_LOGICAL_AND,
                           ir_binary_with(scope, IR_EQUAL, known, (int64_t)needed), holds);
    }
    kernel_renumber(program);
}

/* A loop of `kernels` whose test of overlaps loads members has such a kernel as its fallback. */
static const IrExpr *find_idle_condition(IrKernel *kernel) {
    int count = kernel->body.count;
    const IrStmt *last = count ? kernel->body.items[count - 1] : NULL;
    if (!last || last->kind != IR_IF || last->otherwise.count ||
        !is_function_of_first(last->operands.items[0], kernel->parameters.count))
        return NULL;
    for (int k = 0; k < count - 1; k++)
        if (kernel->body.items[k]->kind != IR_DECLARE)
            return NULL;
    return ir_not(&kernel->scope, last->operands.items[0]);
}

/* What shows only once the members are known. */
static void note_effects(Arena *arena, PreparedRegion *prepared, int number) {
    IrKernel known = with_mirrors(arena, prepared, &prepared->kernels.items[number], true);
    Pointers pointers = pointers_trace(&known.scope, &known.body);
    for (int k = 0; k < prepared->parameters.count; k++)
        if (prepared->parameters.items[k].source.kind == FROM_MEMBER)
            prepared->parameters.items[k].usage.written |=
                set_has(pointers.written, known.parameters.items[k]);
    prepared->idle_when[number] = find_idle_condition(&known);
}

bool add_member_parameters(Arena *arena, PreparedRegion *prepared, bool is_for_gpu) {
    SCRATCH_ARENA(scratch);
    MemberChoice choice = {arena, .prepared = prepared};
    IrKernel *kernels = prepared->kernels.items;
    int count = prepared->kernels.count;
    /* Of the kernels as they are now: the new parameters' ids say nothing until renumbering. */
    Places *places = arena_array(scratch, Places, count);
    Places in_program = {.kernel = arena_copy(scratch, &prepared->program, sizeof *kernels)};
    LoadingTests tests =
        is_for_gpu ? loading_tests(scratch, &prepared->program) : (LoadingTests){0};
    vector_each(test, &tests)
        choose_integers(&choice, &in_program, **test, true);
    for (int k = 0; k < count; k++) {
        places[k] = places_of(scratch, arena_copy(scratch, &kernels[k], sizeof *kernels));
        choose_members(&choice, &kernels[k], &places[k]);
    }
    for (int k = 0; is_for_gpu && k < count; k++)
        choose_addresses(&choice, scratch, &places[k]);
    if (choice.count)
        vector_push(arena, &prepared->parameters,
                    (Parameter){"", IR_I64, {.kind = FROM_MEMBERS_KNOWN}, {.used = true}});
    if (tests.count)
        mirror_in_tests(&choice, &tests, in_program);
    if (!choice.count)
        return false;
    prepared->idle_when = arena_array(arena, const IrExpr *, count);
    for (int k = 0; k < count; k++) {
        mirror_in_kernel(&choice, &kernels[k], places[k]);
        if (is_for_gpu)
            note_effects(arena, prepared, k);
    }
    return true;
}

IrKernel with_members(Arena *arena, const PreparedRegion *prepared, const IrKernel *kernel,
                      uint64_t known) {
    IrKernel copy = kernel_copy(arena, kernel);
    int last = prepared->parameters.count - 1;
    if (last < 0 || prepared->parameters.items[last].source.kind != FROM_MEMBERS_KNOWN)
        return copy;
    IrRenaming renaming = ir_new_renaming(&copy.scope, last + 1);
    renaming.values[last] = ir_integer(&copy.scope, IR_I64, (int64_t)known);
    copy.body = (IrBlock){0};
    ir_clone_into(&renaming, &kernel->body, &copy.body);
    simplify_kernel(&copy);
    return copy;
}
