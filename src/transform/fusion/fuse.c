/* Builds a fused kernel: one nest over the hull of the candidates' bounds, and each candidate's
 * body under a mask where its own bounds are narrower. */
#include "transform/fusion/fuse.h"

#include "analysis/dependence/proof.h"
#include "ir/build.h"
#include "transform/scalar/simplify.h"

typedef struct {
    const FusionGroup *group;
    const FusionCandidate *candidates;
    int count;
    IrScope group_scope; /* for expressions over the group's parameters */
    IrRenaming renaming; /* from those to the fused kernel's */
    IrKernel *kernel;
    FusedKernel *fused;
    IrBlock loops; /* of the fused nest */
    Proof guard;   /* over the fused kernel's parameters */
} Fusing;

static int target_of(Fusing *state, const IrVar *shared) {
    Arena *arena = state->kernel->scope.arena;
    if (!state->renaming.values[shared->id]) {
        vector_push(arena, &state->kernel->parameters, ir_rename(&state->renaming, shared));
        vector_push(arena, &state->fused->prepared.parameters,
                    state->group->parameters.items[shared->id]);
    }
    return ir_renamed(&state->renaming, shared)->id;
}

static void add_arguments(Fusing *state, const FusionCandidate *candidate) {
    for (int k = 0; k < candidate->original->parameters.count; k++)
        if (candidate->parameters[k])
            vector_push(state->kernel->scope.arena, &state->fused->sources,
                        (FusedSource){candidate->member, k,
                                      .target = target_of(state, candidate->parameters[k])});
}

/* Those of the candidates, and of others whose bounds they have taken. */
static void add_parameters(Fusing *state) {
    const FusionCandidate *all = state->group->candidates.items;
    int count = state->group->candidates.count;
    bool *is_needed = arena_array(state->kernel->scope.arena, bool, count);
    for (const FusionCandidate *candidate = state->candidates;
         candidate < state->candidates + state->count; candidate++) {
        is_needed[candidate - all] = true;
        vector_each(lender, &candidate->lenders)
            is_needed[*lender] = true;
    }
    for (int k = 0; k < count; k++)
        if (is_needed[k])
            add_arguments(state, &all[k]);
}

static void add_range(Fusing *state, int parameter) {
    Arena *arena = state->kernel->scope.arena;
    FusedRange range = {.parameter = parameter};
    AccessSet accesses = {0};
    const FusionCandidate *user = NULL;
    for (const FusionCandidate *candidate = state->candidates;
         candidate < state->candidates + state->count; candidate++)
        vector_each(access, &candidate->accesses) {
            if (ir_renamed(&state->renaming, (*access)->origin)->id != parameter)
                continue;
            vector_push(arena, &accesses, *access);
            range.written |= (*access)->writes;
            if (!is_fixed_access(state->group, *access)) {
                state->fused->shares_an_array |= user && user != candidate;
                user = candidate;
            }
        }
    if (!accesses.count)
        return;
    AddressRange bytes =
        range_in_group(&state->group_scope, state->group, accesses.items, accesses.count);
    range.bytes = (AddressRange){ir_substitute(&state->renaming, bytes.assumes),
                                 ir_substitute(&state->renaming, bytes.start),
                                 ir_substitute(&state->renaming, bytes.end)};
    state->fused->prepared.parameters.items[parameter].usage.written = range.written;
    vector_push(arena, &state->fused->ranges, range);
}

/* ---- The nest ---- */

/* Whether `a` lies above `b`: at the launch at hand, or else if all variables are large. */
static bool seems_above(Fusing *state, const IrExpr *a, const IrExpr *b) {
    IrScope *scope = &state->group_scope;
    int64_t difference;
    if (differ_by_constant(scope->arena, a, b, &difference))
        return difference > 0;
    if (ir_holds(ir_binary(scope, IR_NOT_EQUAL, a, b), &state->group->known))
        return ir_holds(ir_binary(scope, IR_GREATER, a, b), &state->group->known);
    return leads_negative(minus(&(Algebra){.arena = scope->arena}, polynomial_of(scope->arena, b),
                                polynomial_of(scope->arena, a)));
}

static const IrExpr *hull_bound(Fusing *state, int axis, int operand) {
    const IrExpr *hull = state->candidates->nest.loops[axis]->operands.items[operand];
    for (int k = 1; k < state->count; k++) {
        const IrExpr *own = state->candidates[k].nest.loops[axis]->operands.items[operand];
        if (operand == IR_FOR_END ? seems_above(state, own, hull) : seems_above(state, hull, own))
            hull = own;
    }
    return ir_substitute(&state->renaming, hull);
}

static IrReductions all_reductions(Fusing *state) {
    IrReductions reductions = {0};
    for (int k = 0; k < state->count; k++)
        vector_each(reduction, &state->candidates[k].nest.loops[0]->loop.reductions)
            vector_push(state->kernel->scope.arena, &reductions,
                        ir_renamed_reduction(&state->renaming, *reduction));
    return reductions;
}

static IrBlock *open_nest(Fusing *state) {
    IrKernel *kernel = state->kernel;
    Arena *arena = kernel->scope.arena;
    IrReductions reductions = all_reductions(state);
    IrBlock *block = &kernel->body;
    const FusionCandidate *model =
        state->candidates; /* it leaves the levels that inner loops have */
    for (int k = 1; k < state->count && !model->has_team; k++)
        model = state->candidates[k].has_team ? &state->candidates[k] : model;
    for (int axis = 0; axis < model->nest.depth; axis++) {
        IrStmt *loop = ir_clone_head(&state->renaming, model->nest.loops[axis]);
        loop->operands.items[IR_FOR_FIRST] = hull_bound(state, axis, IR_FOR_FIRST);
        loop->operands.items[IR_FOR_END] = hull_bound(state, axis, IR_FOR_END);
        loop->loop.reductions = loop->loop.collapsed ? (IrReductions){0} : reductions;
        vector_push(arena, block, loop);
        vector_push(arena, &state->loops, loop);
        block = &loop->body;
    }
    return block;
}

/* Two candidates may each lie a halo from the first. */
static void require_halo(Fusing *state, const IrExpr *low, const IrExpr *high) {
    IrScope *scope = &state->kernel->scope;
    proof_add(&state->guard, ir_binary(scope, IR_LESS_EQUAL, low, high));
    proof_add(&state->guard,
              ir_binary_with(scope, IR_LESS_EQUAL, ir_binary(scope, IR_SUBTRACT, high, low),
                             2 * WIDEST_HALO));
}

/* NULL where the candidate runs on the whole nest. */
static const IrExpr *mask_of(Fusing *state, const FusionCandidate *candidate) {
    IrScope *scope = &state->kernel->scope;
    const IrExpr *mask = NULL;
    for (int axis = 0; axis < state->loops.count; axis++)
        for (int side = IR_FOR_FIRST; side <= IR_FOR_END; side++) {
            const IrStmt *loop = state->loops.items[axis];
            const IrExpr *hull = loop->operands.items[side];
            const IrExpr *own =
                ir_substitute(&state->renaming, candidate->nest.loops[axis]->operands.items[side]);
            int64_t difference;
            bool is_constant = differ_by_constant(scope->arena, own, hull, &difference);
            if (is_constant && difference == 0)
                continue;
            /* An unsigned bound may wrap round, and then the hull is not what it seems. */
            if (!is_constant || !ir_is_signed(hull->type))
                require_halo(state, side == IR_FOR_END ? own : hull,
                             side == IR_FOR_END ? hull : own);
            const IrExpr *inside = ir_binary(scope, side == IR_FOR_END ? IR_LESS : IR_GREATER_EQUAL,
                                             ir_use(scope, loop->variable), own);
            mask = mask ? ir_binary(scope, IR_AND, mask, inside) : inside;
        }
    return mask;
}

/* Between the nest's loops there are only declarations. */
void clone_iteration(const IrRenaming *renaming, const Nest *nest, IrBlock *out) {
    for (int axis = 0; axis + 1 < nest->depth; axis++)
        vector_each(statement, &nest->loops[axis]->body) {
            if (!is_nest_index(nest, (*statement)->variable))
                vector_push(renaming->scope->arena, out, ir_clone_head(renaming, *statement));
        }
    ir_clone_into(renaming, nest->body, out);
}

static void add_bodies(Fusing *state, IrBlock *body) {
    IrScope *scope = &state->kernel->scope;
    const IrExpr *open_mask = NULL;
    IrBlock *block = body;
    for (const FusionCandidate *candidate = state->candidates;
         candidate < state->candidates + state->count; candidate++) {
        const IrExpr *mask = mask_of(state, candidate);
        IrBuilder builder = {scope, body, candidate->kernel.at};
        if (!mask || !open_mask || !ir_expr_equal(mask, open_mask))
            block = mask ? &ir_if(&builder, mask)->body : body;
        open_mask = mask;
        state->fused->is_masked |= mask != NULL;
        state->fused->has_mixed_orders |= candidate->fast_axis != state->candidates->fast_axis;
        clone_iteration(&state->renaming, &candidate->nest, block);
    }
}

static void add_prologue(Fusing *state, const FusionCandidate *candidate) {
    IrKernel *kernel = state->kernel;
    rename_results(&state->renaming, &candidate->kernel.results, &kernel->results);
    ir_rename_rest(&state->renaming, &candidate->kernel.body);
    IrBlock prologue = ir_slice(&candidate->kernel.body, 0, candidate->kernel.body.count - 1);
    ir_clone_into(&state->renaming, &prologue, &kernel->body);
}

static void join_vertically(Fusing *state) {
    IrScope *scope = &state->kernel->scope;
    const FusionCandidate *first = state->candidates;
    /* Requests name the indices as the first region does. */
    for (int axis = 0; axis < first->nest.depth; axis++) {
        const IrVar *index = first->nest.loops[axis]->variable;
        state->renaming.values[index->id] =
            ir_use(scope, ir_new_scalar(scope, first->index_names[axis], index->type));
    }
    for (int k = 0; k < state->count; k++)
        add_prologue(state, &first[k]);
    add_bodies(state, open_nest(state));
    forward_values(state->kernel);
}

static void join_horizontally(Fusing *state) {
    IrKernel *kernel = state->kernel;
    for (int k = 0; k < state->count; k++) {
        const IrExpr *is_small = is_small_nest(&state->group_scope, &state->candidates[k].nest);
        proof_add(&state->guard, ir_substitute(&state->renaming, is_small));
        add_prologue(state, &state->candidates[k]);
    }
    add_horizontal_loop(&(IrBuilder){&kernel->scope, &kernel->body, kernel->at}, &state->renaming,
                        state->candidates, state->count)
        ->loop.reductions = all_reductions(state);
    state->fused->is_horizontal = true;
}

const FusedKernel *fuse_candidates(Arena *arena, const FusionGroup *group, int first, int count) {
    const FusionCandidate *candidates = &group->candidates.items[first];
    IrKernel kernel = {candidates->kernel.region, candidates->kernel.at, .scope.arena = arena,
                       .gangs = IR_ANY_GANGS};
    Fusing state = {group,        candidates,        count,
                    group->scope, .kernel = &kernel, .fused = arena_new(arena, FusedKernel)};
    kernel.scope.has_strict_aliasing = true;
    for (int k = 0; k < count; k++)
        kernel.scope.has_strict_aliasing &= candidates[k].original->scope.has_strict_aliasing;
    state.group_scope.arena = arena;
    state.guard = proof_start(&(AccessList){.scope = &kernel.scope}, arena);
    state.renaming = ir_new_renaming(&kernel.scope, group->scope.variable_count);
    add_parameters(&state);
    for (int k = 0; k < kernel.parameters.count; k++)
        add_range(&state, k);
    IrExprs conditions = {0};
    for (int later = 1; later < count; later++)
        for (int k = 0; k < later; k++)
            fusion_conflict(&state.group_scope, group, &candidates[k], &candidates[later],
                            &conditions);
    for (int k = 0; k < count; k++)
        vector_each(condition, &candidates[k].conditions)
            proof_add(&state.guard, ir_substitute(&state.renaming, *condition));
    vector_each(condition, &conditions)
        proof_add(&state.guard, ir_substitute(&state.renaming, *condition));
    (candidates->is_horizontal ? join_horizontally : join_vertically)(&state);
    state.fused->condition = proof_condition(&state.guard);
    simplify_kernel(&kernel);
    vector_push(arena, &state.fused->prepared.kernels, kernel);
    return state.fused;
}
