/* Statements in all lanes at once. Control flow that all lanes take alike stays; the rest is masks.
 *
 *     if (x > 0) y = 1 / x;         chosen = x > 0;  y = blend(chosen, 1 / x, y)
 *     while (y < 9) y *= 2;    ->   repeat: done |= !(y < 9);  if none is left, leave
 *                                           y = blend(~done, y * 2, y)
 *
 * Lanes that jump are noted in their label's mask, and join the others again there. */
#include "backend/cpu/vector/lockstep.h"

#include "analysis/liveness.h"
#include "ir/walk.h"

enum { MOST_UNGUARDED_STATEMENTS = 12 };

void run_lane_by_lane(Lockstep *state, const IrBuilder *builder, const IrBlock *code,
                      const IrExpr *mask) {
    IrScope *scope = state->scope;
    VarSet inputs = live_before(scope, code, state->varying, NULL, NULL);
    IrVars assigned = list_assigned(scope, code);
    IrRenaming renaming = ir_new_renaming(scope, scope->variable_count);
    const IrExpr *number;
    IrBuilder each = for_each_lane(builder, mask, &number);
    IrBlock after = {0};
    vector_each(variable, &assigned) {
        const IrExpr *use = ir_use(scope, *variable);
        const IrVar *own = ir_rename(&renaming, *variable);
        if (own->storage == IR_SCALAR && set_has(inputs, *variable))
            ir_assign(&each, own, value_in_lane(state, use, number));
        if (varies(state, use))
            ir_add(&(IrBuilder){scope, &after, builder->at}, IR_SET_LANE,
                   vector_of(state, *variable), number, ir_use(scope, own), NULL);
    }
    ir_each_expr(expr, scope->arena, code)
        if ((*expr)->op == IR_VARIABLE && varies(state, *expr) &&
            !renaming.values[(*expr)->variable->id])
            renaming.values[(*expr)->variable->id] = value_in_lane(state, *expr, number);
    ir_clone_into(&renaming, code, each.block);
    ir_append_all(scope->arena, each.block, &after);
}

static void store_streamed(const Lockstep *state, const IrBuilder *builder, const IrExpr *address,
                           const IrExpr *value, const IrExpr *mask) {
    enum { SMALLEST_STREAMED_BYTES = 16 };
    IrScope *scope = state->scope;
    int bytes = state->lanes * ir_type_bytes(value->type);
    if (!state->streams || bytes < SMALLEST_STREAMED_BYTES || bytes > state->cpu->vector_bytes) {
        ir_store_lanes(builder, address, value, mask);
        return;
    }
    value = ir_hold(builder, value);
    address = ir_hold(builder, address);
    const IrExpr *offset =
        ir_binary_with(scope, IR_AND, ir_cast(scope, IR_U64, address), bytes - 1);
    IrStmt *branch =
        ir_if(builder, ir_binary(scope, IR_LOGICAL_AND, ir_truth(scope, state->streams),
                                 ir_not(scope, offset)));
    ir_store_lanes((IrBuilder[]){ir_into(builder, &branch->body)}, address, value, mask);
    ir_store_lanes((IrBuilder[]){ir_into(builder, &branch->otherwise)}, address, value, mask);
    branch->body.items[0]->flags = IR_STREAMED;
}

static void run_store(Lockstep *state, const IrBuilder *builder, IrStmt *store,
                      const IrExpr *mask) {
    IrScope *scope = state->scope;
    const IrExpr *address = store->operands.items[0], *value = store->operands.items[1], *number;
    if (!ir_fits_lanes(value->type)) {
        run_lane_by_lane(state, builder, (IrBlock[]){ir_block_of(&store)}, mask);
        return;
    }
    const IrExpr *first = adjacent_from(state, address, value->type);
    value = vector_value(state, builder, value, mask);
    if (first && store->flags & IR_STREAMED && ir_is_all_lanes(mask)) {
        store_streamed(state, builder, first, value, mask);
        return;
    }
    if (first) {
        ir_store_lanes(builder, first, value, mask);
        return;
    }
    value = ir_hold(builder, value);
    for (int lane = 0; lane < (ir_is_all_lanes(mask) ? state->lanes : 1); lane++) {
        number = ir_integer(scope, IR_I32, lane);
        IrBuilder each = ir_is_all_lanes(mask) ? *builder : for_each_lane(builder, mask, &number);
        ir_store(&each, value_in_lane(state, address, number), ir_lane(scope, value, number));
    }
}

static void run_assignment(Lockstep *state, const IrBuilder *builder, const IrStmt *assignment,
                           const IrExpr *mask) {
    const IrVar *variable = assignment->variable;
    const IrExpr *value = assignment->operands.items[0];
    if (set_has(state->varying, variable)) {
        variable = vector_of(state, variable);
        value = vector_value(state, builder, value, mask);
    }
    if (table_get(&state->blended, assignment))
        value = ir_blend(state->scope, mask, value, ir_use(state->scope, variable));
    ir_assign(builder, variable, value);
}

/* ---- Branches ---- */

static bool is_light_block(const Lockstep *state, const IrBlock *block) {
    vector_each(item, block) {
        const IrStmt *statement = *item;
        IrStmtKind kind = statement->kind;
        const IrExpr *const *operands = statement->operands.items;
        bool is_light_kind = kind == IR_ASSIGN || kind == IR_DECLARE || kind == IR_IF ||
                             kind == IR_LABEL || kind == IR_GOTO;
        if (kind == IR_STORE)
            is_light_kind = is_light(state, ir_load(state->scope, operands[1]->type, operands[0]));
        if (!is_light_kind || !is_light_block(state, &statement->body) ||
            !is_light_block(state, &statement->otherwise) ||
            (statement->operands.count &&
             !is_light(state, operands[statement->operands.count - 1])))
            return false;
    }
    return true;
}

/* For a mask that may be empty. */
static void run_arm(Lockstep *state, const IrBuilder *builder, const IrBlock *arm,
                    const IrExpr *mask) {
    bool is_cheap =
        ir_count_statements(arm) <= MOST_UNGUARDED_STATEMENTS && is_light_block(state, arm);
    IrBuilder inside = is_cheap ? *builder : when_any(builder, mask);
    run_in_lockstep(state, &inside, arm, mask);
}

static void run_branch(Lockstep *state, const IrBuilder *builder, const IrStmt *branch,
                       const IrExpr *mask) {
    const IrExpr *condition = branch->operands.items[0];
    if (!varies(state, condition)) {
        IrStmt *alike = ir_if(builder, condition);
        run_in_lockstep(state, (IrBuilder[]){ir_into(builder, &alike->body)}, &branch->body, mask);
        run_in_lockstep(state, (IrBuilder[]){ir_into(builder, &alike->otherwise)},
                        &branch->otherwise, mask);
        return;
    }
    state->has_masks = true;
    const IrExpr *chosen = lanes_where(state, builder, condition, mask);
    run_arm(state, builder, &branch->body, chosen);
    if (branch->otherwise.count)
        run_arm(state, builder, &branch->otherwise, lanes_without(builder, mask, chosen));
}

/* ---- Loops and jumps ---- */

/* The lanes of the mask that have jumped to none of the labels; negative ones are passed over. */
static const IrExpr *lanes_left(const Lockstep *state, const IrBuilder *builder, const IrExpr *mask,
                                const LabelNumbers *labels) {
    vector_each(label, labels)
        if (*label >= 0)
            mask =
                lanes_without(builder, mask, ir_use(state->scope, state->labels[*label].pending));
    return mask;
}

/* Counts the trips itself, and gives the lanes that have one more. `after` is to end the body. */
static const IrExpr *count_trips(Lockstep *state, const IrBuilder *before, const IrBuilder *inside,
                                 IrBlock *after, const IrStmt *loop, const IrExpr *mask) {
    IrScope *scope = state->scope;
    const IrExpr *const *bounds = loop->operands.items;
    bool index_varies = set_has(state->varying, loop->variable), downward = loop->loop.downward;
    const IrVar *index = index_varies ? vector_of(state, loop->variable) : loop->variable;
    const IrExpr *held[3];
    for (int k = 0; k < 3; k++)
        held[k] = ir_hold(before, index_varies || k == IR_FOR_END
                                      ? vector_value(state, before, bounds[k], mask)
                                      : bounds[k]);
    ir_assign(before, index, held[IR_FOR_FIRST]);
    const IrExpr *running = ir_hold(before, mask), *now = ir_use(scope, index);
    const IrExpr *goes_on =
        ir_binary(scope, downward ? IR_GREATER : IR_LESS,
                  index_varies ? now : ir_spread(scope, now, state->lanes), held[IR_FOR_END]);
    ir_assign(inside, running->variable,
              ir_binary(scope, IR_AND, running, ir_cast(scope, running->type, goes_on)));
    ir_assign(&(IrBuilder){scope, after, loop->at}, index,
              ir_binary(scope, downward ? IR_SUBTRACT : IR_ADD, now, held[IR_FOR_STEP]));
    return running;
}

static void run_loop(Lockstep *state, const IrBuilder *builder, const IrStmt *loop,
                     const IrExpr *mask) {
    IrScope *scope = state->scope;
    bool parts = parts_lanes(state, loop);
    IrStmt *head = ir_clone_head(&(IrRenaming){.scope = scope},
                                 parts ? &(IrStmt){IR_REPEAT, .at = loop->at} : loop);
    IrBuilder inside = ir_into(builder, &head->body);
    IrBlock after = {0};
    LabelNumbers exits = {0};
    const IrExpr *running = parts ? count_trips(state, builder, &inside, &after, loop, mask) : mask;
    add_divergent_exits(state, loop, &exits);
    running = lanes_left(state, &inside, running, &exits);
    ir_append(builder, head);
    if (running != mask) {
        int done = ir_new_label(scope);
        ir_goto_if(&inside, ir_not(scope, ir_lane_bits(scope, running)), done);
        ir_label(builder, done);
        state->has_masks = true;
    }
    run_in_lockstep(state, &inside, &loop->body, running);
    ir_append_all(scope->arena, &head->body, &after);
}

static void run_statement(Lockstep *state, const IrBuilder *builder, IrStmt *statement,
                          const IrExpr *mask) {
    IrScope *scope = state->scope;
    IrStmtKind kind = statement->kind;
    const IrVar *pending = kind == IR_GOTO ? state->labels[statement->label].pending : NULL;
    if (pending)
        ir_assign(builder, pending, ir_binary(scope, IR_OR, ir_use(scope, pending), mask));
    else if (kind == IR_GOTO || (kind == IR_DECLARE && statement->variable->storage != IR_SCALAR))
        ir_append(builder, statement);
    else if (kind == IR_ASSIGN)
        run_assignment(state, builder, statement, mask);
    else if (kind == IR_STORE)
        run_store(state, builder, statement, mask);
    else if (kind == IR_IF)
        run_branch(state, builder, statement, mask);
    else if (kind == IR_FOR || kind == IR_REPEAT)
        run_loop(state, builder, statement, mask);
    else if (kind != IR_DECLARE)
        run_lane_by_lane(state, builder, (IrBlock[]){ir_block_of(&statement)}, mask);
}

void run_in_lockstep(Lockstep *state, const IrBuilder *builder, const IrBlock *code,
                     const IrExpr *mask) {
    IrScope *scope = state->scope;
    vector_each(statement, code) {
        LockstepLabel *label =
            (*statement)->kind == IR_LABEL ? &state->labels[(*statement)->label] : NULL;
        if (label && label->is_divergent)
            label->pending =
                ir_hold(builder, ir_spread(scope, ir_integer(scope, mask->type, 0), state->lanes))
                    ->variable;
    }
    LabelNumbers open = {0};
    IrBuilder into = *builder;
    const IrExpr *running = mask;
    bool has_changed = false;
    vector_each(item, code) {
        IrStmt *statement = *item;
        if (statement->kind == IR_LABEL) {
            vector_each(label, &open)
                *label = *label == statement->label ? -1 : *label;
            ir_append(builder, statement);
            has_changed = true;
            continue;
        }
        if (has_changed) {
            running = lanes_left(state, builder, mask, &open);
            into = running == mask ? *builder : when_any(builder, running);
        }
        into.at = statement->at;
        run_statement(state, &into, statement, running);
        has_changed = add_divergent_exits(state, statement, &open);
    }
}
