/* Which variables differ between lanes, which assignments must spare some lanes, and which jumps
 * only some lanes take.
 *
 * Where lanes part, some wait while the others run. A variable varies if it gets a varying value,
 * or gets any value while it is live in a lane that waits. So the counter of a loop that lanes
 * leave one by one is still the same in all that run. */
#include "backend/cpu/vector/lockstep.h"

#include "analysis/liveness.h"
#include "ir/walk.h"

typedef struct {
    Lockstep *state;
    Table live_after; /* by statement with a body, and by the mark that starts an `else` */
    bool grew;
} VaryingSearch;

typedef struct {
    VarSet live; /* in the lanes that wait */
    int splits;
} Waiting;

static void note_liveness(IrStmt *statement, VarSet live_after, void *context) {
    VaryingSearch *search = context;
    IrScope *scope = search->state->scope;
    IrStmtKind kind = statement->kind;
    if (kind != IR_IF && kind != IR_FOR && kind != IR_LABEL)
        return;
    VarSet live = set_copy(scope, live_after);
    if (kind == IR_LABEL)
        search->state->labels[statement->label].live = live;
    table_set(&search->live_after, statement, arena_copy(scope->arena, &live, sizeof live));
}

static Waiting and_waiting(const VaryingSearch *search, Waiting waiting, VarSet live) {
    Waiting more = {set_copy(search->state->scope, waiting.live), waiting.splits + 1};
    set_merge(more.live, live);
    return more;
}

static Waiting waiting_after(const VaryingSearch *search, Waiting waiting,
                             const IrStmt *statement) {
    return and_waiting(search, waiting, *(VarSet *)table_get(&search->live_after, statement));
}

bool parts_lanes(const Lockstep *state, const IrStmt *statement) {
    vector_each(operand, &statement->operands)
        if (varies(state, *operand))
            return true;
    return statement->kind == IR_FOR && set_has(state->varying, statement->variable);
}

bool add_divergent_exits(const Lockstep *state, const IrStmt *statement, LabelNumbers *exits) {
    Arena *arena = state->scope->arena;
    IrBlock one = ir_block_of((IrStmt **)&statement);
    if (!ir_contains(&one, IR_GOTO))
        return false;
    IrBlock all = ir_all_statements(arena, &one);
    bool has_any = false;
    vector_each(jump, &all) {
        bool leaves = (*jump)->kind == IR_GOTO && state->labels[(*jump)->label].is_divergent;
        for (int k = 0; leaves && k < all.count; k++)
            leaves = all.items[k]->kind != IR_LABEL || all.items[k]->label != (*jump)->label;
        has_any |= leaves;
        for (int k = 0; leaves && k < exits->count; k++)
            leaves = exits->items[k] != (*jump)->label;
        if (leaves)
            vector_push(arena, exits, (*jump)->label);
    }
    return has_any;
}

static void make_varying(VaryingSearch *search, const IrVar *variable) {
    search->grew |= !set_has(search->state->varying, variable);
    set_add(search->state->varying, variable);
}

static void search_block(VaryingSearch *search, const IrBlock *block, Waiting waiting);

static void search_statement(VaryingSearch *search, const IrStmt *statement, Waiting waiting) {
    Lockstep *state = search->state;
    const IrVar *variable = statement->variable;
    const IrExpr *const *operands = statement->operands.items;
    IrStmtKind kind = statement->kind;
    bool parts = parts_lanes(state, statement);
    if (kind == IR_GOTO) {
        LockstepLabel *label = &state->labels[statement->label];
        search->grew |= !label->is_divergent && waiting.splits > label->splits;
        label->is_divergent |= waiting.splits > label->splits;
    } else if (kind == IR_ASSIGN && set_has(waiting.live, variable)) {
        make_varying(search, variable);
        table_set(&state->blended, statement, state);
    } else if ((kind == IR_ASSIGN && parts) || (kind == IR_CALL && variable) ||
               (kind == IR_FOR &&
                (varies(state, operands[IR_FOR_FIRST]) || varies(state, operands[IR_FOR_STEP])))) {
        make_varying(search, variable);
    }
    if (!parts || (kind != IR_IF && kind != IR_FOR)) {
        search_block(search, &statement->body, waiting);
        search_block(search, &statement->otherwise, waiting);
        return;
    }
    const IrStmt *resumed = statement->otherwise.count ? statement->otherwise.items[0] : statement;
    search_block(search, &statement->body, waiting_after(search, waiting, resumed));
    search_block(search, &statement->otherwise, waiting_after(search, waiting, statement));
}

/* Lanes wait for a label from the first statement that may jump there. */
static void search_block(VaryingSearch *search, const IrBlock *block, Waiting waiting) {
    Lockstep *state = search->state;
    LabelNumbers open = {0};
    vector_each(statement, block)
        if ((*statement)->kind == IR_LABEL)
            state->labels[(*statement)->label].splits = waiting.splits;
    vector_each(statement, block) {
        add_divergent_exits(state, *statement, &open);
        Waiting here = waiting;
        vector_each(label, &open) {
            *label = (*statement)->kind == IR_LABEL && (*statement)->label == *label ? -1 : *label;
            if (*label >= 0)
                here = and_waiting(search, here, state->labels[*label].live);
        }
        search_statement(search, *statement, here);
    }
}

/* What is live after this label is live as the arm starts. */
static bool mark_else(const IrBuilder *builder, IrStmt *statement, void *unused) {
    (void)unused;
    if (!statement->otherwise.count)
        return false;
    IrBlock arm = statement->otherwise;
    statement->otherwise = (IrBlock){0};
    ir_label((IrBuilder[]){ir_into(builder, &statement->otherwise)}, ir_new_label(builder->scope));
    ir_append_all(builder->scope->arena, &statement->otherwise, &arm);
    return false;
}

VarSet reduced_variables(const IrScope *scope, const IrReductions *reductions) {
    VarSet totals = set_new(scope);
    vector_each(reduction, reductions)
        set_add(totals, reduction->variable);
    return totals;
}

void find_varying_values(Lockstep *state, IrBlock *code) {
    IrScope *scope = state->scope;
    ir_expand_block(scope, code, mark_else, NULL);
    VarSet totals = reduced_variables(scope, &state->reductions);
    state->varying = set_copy(scope, totals);
    set_add(state->varying, state->lane);
    state->blended = (Table){.arena = scope->arena};
    state->labels = arena_array(scope->arena, LockstepLabel, scope->label_count);
    VaryingSearch search = {state, .live_after.arena = scope->arena};
    live_before(scope, code, totals, note_liveness, &search);
    do {
        search.grew = false;
        search_block(&search, code, (Waiting){totals, 0});
    } while (search.grew);
}
