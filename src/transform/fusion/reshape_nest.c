/* Writes a nest in the shape of another: renumbered, interchanged, or with a flat loop as several.
 *
 *     for k < n*m:  b[k] = 0    ->    for i < n, j < m:  b[i*m + j] = 0
 *
 * Its iterations are independent, so any numbering of them is legal; whether the two may then fuse
 * is for the dependence test to say. */
#include "transform/fusion/fuse.h"

#include "analysis/iteration.h"
#include "ir/build.h"

/* The candidate's axis for each of the model's. */
static const int orders[][3] = {{1, 0, 2}, {2, 1, 0}, {0, 2, 1}, {1, 2, 0}, {2, 0, 1}};

typedef struct {
    const FusionGroup *group;
    const FusionCandidate *candidate, *model;
    FusionCandidate *shaped;
    IrScope *scope;
    IrRenaming indices; /* from the candidate's own to the model's */
    IrStmt *loops[NEST_MAX_DEPTH];
} Shaping;

/* A loop over the model's index with the bounds of `like`, which takes the place of `place`. */
static IrStmt *new_loop(Shaping *state, int axis, const IrStmt *like, const IrStmt *place) {
    IrStmt *loop = state->loops[axis] = ir_clone_head(&(IrRenaming){.scope = state->scope}, like);
    loop->variable = state->model->nest.loops[axis]->variable;
    loop->loop = place ? place->loop : (IrLoop){.order = IR_INDEPENDENT, .collapsed = true};
    loop->loop.downward = like->loop.downward;
    return loop;
}

static bool interchange(Shaping *state, const int *order) {
    const Nest *nest = &state->candidate->nest;
    for (int axis = 0; axis < nest->depth; axis++) {
        const IrStmt *own = nest->loops[order[axis]];
        const IrVar *index = new_loop(state, axis, own, nest->loops[axis])->variable;
        if (index->type != own->variable->type)
            return false;
        state->indices.values[own->variable->id] = ir_use(state->scope, index);
        state->shaped->index_names[axis] = state->candidate->index_names[order[axis]];
    }
    return true;
}

static const IrExpr *above_first(IrScope *scope, const IrStmt *loop, const IrExpr *value) {
    return ir_binary(scope, IR_SUBTRACT, ir_cast(scope, IR_I64, value),
                     ir_cast(scope, IR_I64, loop->operands.items[IR_FOR_FIRST]));
}

static const IrExpr *and_then(IrScope *scope, const IrExpr *first, const IrExpr *second) {
    return ir_binary(scope, IR_LOGICAL_AND, first, second);
}

/* Whether `value` is positive, and so small that the product of two such cannot overflow. */
static const IrExpr *is_modest(IrScope *scope, const IrExpr *value) {
    return and_then(scope, ir_binary_with(scope, IR_GREATER, value, 0),
                    ir_binary_with(scope, IR_LESS_EQUAL, value, INT32_MAX));
}

/* A loop over an interior becomes one over the whole, if the halo is as wide at both ends. */
static void take_in_halo(IrScope *scope, IrStmt *loop) {
    const IrExpr **bounds = loop->operands.items, *first = bounds[IR_FOR_FIRST];
    if (first->op == IR_CONSTANT && (uint64_t)first->constant.integer > WIDEST_HALO)
        return;
    bounds[IR_FOR_FIRST] = ir_integer(scope, first->type, 0);
    bounds[IR_FOR_END] = ir_binary(scope, IR_ADD, bounds[IR_FOR_END], first);
}

/* The launch checks that the nest has just as many iterations as the flat loop. */
static bool unflatten(Shaping *state, bool with_halo) {
    IrScope *scope = state->scope;
    const IrStmt *flat = state->candidate->nest.loops[0];
    const IrExpr *size = ir_integer(scope, IR_I64, 1), *holds = ir_has_trips(scope, flat);
    const IrExpr *index = ir_cast(scope, IR_I64, flat->operands.items[IR_FOR_FIRST]);
    for (int axis = state->model->nest.depth - 1; axis >= 0; axis--) {
        IrStmt *loop = new_loop(state, axis, state->model->nest.loops[axis], axis ? NULL : flat);
        loop->at = flat->at;
        if (!counts_up_by_one(loop) || !counts_up_by_one(flat))
            return false;
        if (with_halo)
            take_in_halo(scope, loop);
        const IrExpr *trips = above_first(scope, loop, loop->operands.items[IR_FOR_END]);
        const IrExpr *trip = above_first(scope, loop, ir_use(scope, loop->variable));
        holds = and_then(scope, and_then(scope, holds, ir_has_trips(scope, loop)),
                         and_then(scope, is_modest(scope, size), is_modest(scope, trips)));
        index = ir_binary(scope, IR_ADD, index, ir_binary(scope, IR_MULTIPLY, trip, size));
        size = ir_binary(scope, IR_MULTIPLY, size, trips);
        state->shaped->index_names[axis] = state->model->index_names[axis];
    }
    const IrExpr *trips = above_first(scope, flat, flat->operands.items[IR_FOR_END]);
    holds = and_then(scope, holds, ir_binary(scope, IR_EQUAL, trips, size));
    int64_t difference;
    if (!(differ_by_constant(scope->arena, trips, size, &difference) && difference == 0) &&
        !ir_holds(holds, &state->group->known))
        return false;
    state->indices.values[flat->variable->id] = exact_cast(scope, flat->variable->type, index);
    vector_push(scope->arena, &state->shaped->conditions, holds);
    return true;
}

/* The lowest index, or the one past the highest, of a loop with a step of one; as an I64. */
static const IrExpr *limit_of(IrScope *scope, const IrStmt *loop, bool is_high) {
    bool downward = loop->loop.downward;
    const IrExpr *bound = loop->operands.items[is_high == downward ? IR_FOR_FIRST : IR_FOR_END];
    return ir_binary_with(scope, IR_ADD, ir_cast(scope, IR_I64, bound), downward);
}

/* Whether its bounds keep their values as I64s, and a halo can be added to them. */
static const IrExpr *has_room(IrScope *scope, const IrStmt *loop, const IrExpr *so_far) {
    IrType type = loop->variable->type;
    int64_t most = (ir_type_bytes(type) == 8 ? INT64_MAX : INT32_MAX) - 2 * WIDEST_HALO;
    for (int side = IR_FOR_FIRST; side <= IR_FOR_END; side++) {
        const IrExpr *bound = ir_cast(scope, IR_I64, loop->operands.items[side]);
        const IrExpr *above =
            ir_binary_with(scope, IR_GREATER_EQUAL, bound, ir_is_signed(type) ? -most : 0);
        so_far =
            and_then(scope, so_far,
                     and_then(scope, above, ir_binary_with(scope, IR_LESS_EQUAL, bound, most)));
    }
    return so_far;
}

static const IrExpr *distance_of(IrScope *scope, const IrStmt *own, const IrStmt *model,
                                 bool is_high) {
    return ir_binary(scope, IR_SUBTRACT, limit_of(scope, own, is_high),
                     limit_of(scope, model, is_high));
}

/* Gives each loop the type and direction of the model's. With `shifts`, one that has as many
 * iterations gets its bounds too, as 1 to n becomes 0 to n - 1. False if nothing would change. */
static bool renumber(Shaping *state, bool shifts) {
    IrScope *scope = state->scope;
    const IrExpr *holds = ir_integer(scope, IR_I32, 1), *zero = ir_integer(scope, IR_I64, 0);
    bool changes = false;
    for (int axis = 0; axis < state->model->nest.depth; axis++) {
        const IrStmt *own = state->candidate->nest.loops[axis],
                     *model = state->model->nest.loops[axis];
        if (!ir_is_constant(own->operands.items[IR_FOR_STEP], 1) ||
            !ir_is_constant(model->operands.items[IR_FOR_STEP], 1))
            return false;
        const IrExpr *distances[2] = {distance_of(scope, own, model, false),
                                      distance_of(scope, own, model, true)};
        int64_t gap;
        bool is_shifted =
            shifts && differ_by_constant(scope->arena, distances[0], distances[1], &gap) && !gap;
        const IrExpr *shift = is_shifted ? distances[0] : zero;
        if (differ_by_constant(scope->arena, shift, zero, &gap))
            shift = ir_integer(scope, IR_I64, gap);
        changes |=
            shifts ? !ir_is_constant(shift, 0)
                   : own->variable != model->variable || own->loop.downward != model->loop.downward;
        IrStmt *loop = new_loop(state, axis, model, own);
        loop->at = own->at;
        for (int side = 0; side < 2; side++) {
            const IrExpr **bound =
                &loop->operands.items[side == model->loop.downward ? IR_FOR_FIRST : IR_FOR_END];
            if (!differ_by_constant(scope->arena, distances[side], shift, &gap) ||
                gap < -WIDEST_HALO || gap > WIDEST_HALO)
                return false;
            *bound = ir_binary_with(scope, IR_ADD, *bound, gap);
        }
        holds = has_room(scope, loop, has_room(scope, own, has_room(scope, model, holds)));
        const IrExpr *index = ir_cast(scope, IR_I64, ir_use(scope, loop->variable));
        state->indices.values[own->variable->id] =
            exact_cast(scope, own->variable->type, ir_binary(scope, IR_ADD, index, shift));
    }
    vector_push(scope->arena, &state->shaped->conditions, holds);
    return changes;
}

static void borrow_from_model(Shaping *state) {
    const FusionCandidate *model = state->model;
    Arena *arena = state->scope->arena;
    vector_each(lender, &model->lenders)
        vector_push(arena, &state->shaped->lenders, *lender);
    vector_push(arena, &state->shaped->lenders, (int)(model - state->group->candidates.items));
}

static void build_nest(Shaping *state) {
    const IrBlock *old = &state->candidate->kernel.body;
    IrBlock *block = &state->shaped->kernel.body;
    *block = ir_slice(old, 0, old->count - 1);
    for (int axis = 0; axis < state->model->nest.depth; axis++) {
        vector_push(state->scope->arena, block, state->loops[axis]);
        block = &state->loops[axis]->body;
    }
    clone_iteration(&state->indices, &state->candidate->nest, block);
    analyze_candidate(state->shaped);
}

bool reshape_candidate(const FusionGroup *group, const FusionCandidate *candidate,
                       const FusionCandidate *model, int way, FusionCandidate *shaped) {
    int depth = model->nest.depth;
    bool is_flat = candidate->nest.depth == 1 && depth > 1;
    int interchanges = depth == 3 ? COUNT_OF(orders) : depth == 2;
    int others = is_flat ? 2 : candidate->nest.depth == depth ? 2 + interchanges : 0;
    others = candidate->has_team || model->has_team ? 2 * (candidate->nest.depth == depth) : others;
    *shaped = *candidate;
    if (way == 0 || way > others)
        return way == 0;
    IrScope *scope = &shaped->kernel.scope;
    *scope = group->scope;
    shaped->conditions.capacity = shaped->conditions.count;
    shaped->lenders.capacity = shaped->lenders.count;
    Shaping state = {group,  candidate, model,
                     shaped, scope,     .indices = ir_new_renaming(scope, scope->variable_count)};
    if (way <= 2)
        borrow_from_model(&state);
    bool applies = way > 2 ? interchange(&state, orders[way - 3])
                           : (is_flat ? unflatten : renumber)(&state, way == 2);
    if (applies)
        build_nest(&state);
    else
        shaped->obstacle = "its nest cannot take that shape";
    return true;
}
