#include "prepare/launch_program.h"

#include "analysis/dependence/dependence.h"
#include "analysis/dependence/ranges.h"
#include "analysis/effects.h"
#include "analysis/liveness.h"
#include "analysis/nest.h"
#include "analysis/reductions.h"
#include "ir/build.h"
#include "region/auto_scalars.h"
#include "transform/scalar/simplify.h"

typedef struct {
    IrKernel *whole;
    IrScope *scope;
    VarSet in_memory, reduced;
    const AliasAssumptions *incoming;
    Pointers pointers;
    VarSet movable; /* shared scalars to which no pointer leads, in code that runs once */
    Diagnostics *diagnostics;
} LaunchPlanning;

static bool is_product_of_integers(const IrExpr *expr) {
    if (expr->op == IR_CAST)
        return ir_is_integer(expr->operands[0]->type);
    return expr->op == IR_MULTIPLY && is_product_of_integers(expr->operands[0]) &&
           is_product_of_integers(expr->operands[1]);
}

bool is_known_at_launch(const IrExpr *expr, VarSet parameters) {
    if (expr->op == IR_VARIABLE)
        return set_has(parameters, expr->variable);
    if (expr->op == IR_LOAD)
        return expr->flags & IR_STEADY && is_known_at_launch(expr->operands[0], parameters);
    if (expr->op >= IR_FMA || expr->op == IR_GLOBAL || expr->op == IR_STRING ||
        (expr->type > IR_F64 && expr->type != IR_POINTER))
        return false;
    /* The evaluator gives up on a real that no integer holds, so reals are only compared. */
    for (int k = 0; k < expr->operand_count; k++)
        if (!is_known_at_launch(expr->operands[k], parameters) ||
            (ir_is_real(expr->operands[k]->type) && !ir_is_comparison(expr->op) &&
             !is_product_of_integers(expr)))
            return false;
    return true;
}

bool is_all_work(const IrKernel *whole, const IrStmt *statement, VarSet outlives) {
    const IrBlock *body = &whole->body;
    IrBlock before = ir_slice(body, 0, body->count - 1);
    return body->items[body->count - 1] == statement && !has_effects(&before, false) &&
           !ir_contains(&before, IR_FOR) && !ir_contains(&before, IR_GOTO) &&
           !sets_meet(variables_assigned(&whole->scope, &before), outlives);
}

IrStmt *add_launch(IrScope *scope, IrBlock *program, const IrBlock *code) {
    IrBuilder builder = {scope, program, code->items[code->count - 1]->at};
    IrStmt *launch = ir_add(&builder, IR_LAUNCH, NULL, NULL, NULL, NULL);
    launch->body = ir_clone(scope, code);
    return launch;
}

VarSet parameter_set(const IrScope *scope, const IrVars *parameters) {
    VarSet set = set_new(scope);
    vector_each(parameter, parameters)
        set_add(set, *parameter);
    return set;
}

static bool host_can_run(const LaunchPlanning *state, IrStmt *statement) {
    IrBlock whole = ir_block_of(&statement);
    bool is_control =
        statement->kind == IR_IF || (statement->kind == IR_FOR && !ir_is_parallel_loop(statement));
    if (!is_control || !nest_levels(&whole) || has_exit(state->scope, &statement->body) ||
        has_exit(state->scope, &statement->otherwise))
        return false;
    VarSet parameters = parameter_set(state->scope, &state->whole->parameters);
    vector_each(operand, &statement->operands) {
        if (!is_known_at_launch(*operand, parameters))
            return false;
    }
    return true;
}

/* Whether each iteration can start afresh from `before`: all that it needs is in shared memory, or
 * computed there from the parameters. */
static bool can_repeat(const LaunchPlanning *state, const IrBlock *before, IrStmt *loop) {
    IrScope *scope = state->scope;
    IrBlock whole = ir_block_of(&loop);
    VarSet needed = live_before(scope, &whole, state->in_memory, NULL, NULL);
    IrVars assigned = list_assigned(scope, &loop->body);
    vector_each(variable, &assigned) {
        if (set_has(needed, *variable) && !set_has(state->in_memory, *variable))
            return false;
    }
    vector_each(item, before) {
        const IrStmt *statement = *item;
        if ((statement->kind != IR_ASSIGN && statement->kind != IR_DECLARE) ||
            (statement->variable->storage != IR_SCALAR && set_has(needed, statement->variable)))
            return false;
        vector_each(operand, &statement->operands) {
            if ((*operand)->has_load || (*operand)->type == IR_POINTER ||
                expr_reads_any(*operand, state->in_memory))
                return false;
        }
    }
    return true;
}

static bool has_grid(const IrBlock *program) {
    vector_each(statement, program) {
        const IrBlock *code = &(*statement)->body;
        if ((*statement)->kind != IR_LAUNCH || ir_is_parallel_loop(code->items[code->count - 1]))
            return true;
    }
    return false;
}

static IrBlock plan_block(const LaunchPlanning *state, IrBlock before, const IrBlock *block);

const IrVar *give_own_index(IrScope *scope, IrStmt *loop) {
    IrBlock whole = ir_block_of(&loop);
    rename_in_place(scope, &(IrVars){&loop->variable, 1, 1}, &whole);
    return loop->variable;
}

/* Gives the piece's last statement to the program, if the host can run that and it pays. */
static bool lift(const LaunchPlanning *state, const IrBlock *piece, IrBlock *program) {
    IrScope *scope = state->scope;
    IrStmt *last = piece->items[piece->count - 1];
    IrBlock before = ir_slice(piece, 0, piece->count - 1);
    VarSet assigned = variables_assigned(scope, &before);
    if (!host_can_run(state, last) || has_effects(&before, false) || nest_levels(&before) ||
        ir_contains(&before, IR_GOTO) || sets_meet(assigned, state->in_memory) ||
        sets_meet(assigned, state->reduced) ||
        (last->kind == IR_FOR && !can_repeat(state, &before, last)))
        return false;
    IrVars *parameters = &state->whole->parameters;
    int parameter_count = parameters->count;
    if (last->kind == IR_FOR)
        vector_push(scope->arena, parameters, give_own_index(scope, last));
    IrStmt *lifted = ir_clone_head(&(IrRenaming){.scope = scope}, last);
    lifted->body = plan_block(state, before, &last->body);
    lifted->otherwise = plan_block(state, before, &last->otherwise);
    if (last->kind == IR_FOR && !has_grid(&lifted->body)) {
        parameters->count = parameter_count;
        return false;
    }
    vector_push(scope->arena, program, lifted);
    return true;
}

/* In `parallel`, every gang runs the statement for itself, which is fastest. It is lifted only to
 * give its parallel loops the barriers that they seem to need, and not if the user counts gangs. */
static bool lift_redundant(const LaunchPlanning *state, const IrBlock *piece, IrBlock *program) {
    IrStmt *last = piece->items[piece->count - 1];
    if (last->flags & IR_VERSIONS)
        return lift(state, piece, program);
    bool is_lifted = false;
    for (int k = 0; k < piece->count && !state->whole->gang_count; k++) {
        IrStmt *statement = piece->items[k];
        IrBlock one = ir_block_of(&statement);
        const char *array = ir_is_parallel_loop(statement) || !nest_levels(&one)
                                ? NULL
                                : exchanged_array(state->scope, &state->pointers, statement);
        if (!array)
            continue;
        is_lifted = statement == last &&
                    !sets_meet(variables_assigned(state->scope, &one), state->reduced) &&
                    lift(state, piece, program);
        diagnose(
            state->diagnostics, SEVERITY_REMARK, statement->at,
            "gangs may pass %s to each other here, and 'parallel' has no barrier between loops; %s",
            array,
            is_lifted ? "so each loop inside is a launch of its own"
                      : "if they do, write 'kernels', or a region for each loop");
    }
    return is_lifted;
}

/* Whether the code before the piece's loop reads a shared scalar that the loop assigns. */
static bool changes_own_start(const LaunchPlanning *state, const IrBlock *piece,
                              const IrReductions *excepted) {
    IrBlock before = ir_slice(piece, 0, piece->count - 1);
    VarSet read = variables_read(state->scope, &before);
    IrVars assigned = list_assigned(state->scope, &piece->items[piece->count - 1]->body);
    vector_each(variable, &assigned)
        if (set_has(state->in_memory, *variable) && set_has(read, *variable) &&
            !reduction_of(excepted, *variable))
            return true;
    return false;
}

/* The condition under which every gang may run, for itself, the code before the piece's loop. */
static const IrExpr *may_repeat_start(const LaunchPlanning *state, const IrBlock *piece) {
    IrScope *scope = state->scope;
    const IrStmt *loop = piece->items[piece->count - 1];
    IrBlock before = ir_slice(piece, 0, piece->count - 1);
    if (state->whole->region->redundant || !ir_is_parallel_loop(loop) ||
        has_effects(&before, false) || nest_levels(&before))
        return ir_integer(scope, IR_I32, 1); /* they are meant to, or there is one gang anyway */
    if (changes_own_start(state, piece, &loop->loop.reductions))
        return ir_integer(scope, IR_I32, 0);
    return early_reads_survive(scope, piece, state->incoming);
}

/* A loop inside a branch gets one gang. */
static void launch_one_gang_if(IrScope *scope, IrBlock *program, const IrBlock *piece,
                               const IrExpr *condition) {
    IrBlock code = ir_slice(piece, 0, piece->count - 1);
    IrStmt *loop = piece->items[piece->count - 1];
    IrStmt *branch = ir_if(&(IrBuilder){scope, &code, loop->at}, condition);
    vector_push(scope->arena, &branch->body, loop);
    add_launch(scope, program, &code);
}

static void add_launches(const LaunchPlanning *state, const IrBlock *piece, IrBlock *program) {
    IrScope *scope = state->scope;
    const IrExpr *safe = may_repeat_start(state, piece), *always = ir_integer(scope, IR_I32, 1);
    if (ir_is_constant(safe, 1)) {
        add_launch(scope, program, piece);
        return;
    }
    const IrVar *distinct = state->incoming->distinct->variable;
    IrVars *parameters = &state->whole->parameters;
    if (ir_mentions(safe, distinct) && !set_has(parameter_set(scope, parameters), distinct))
        vector_push(scope->arena, parameters, distinct);
    if (safe->op != IR_CONSTANT && is_known_at_launch(safe, parameter_set(scope, parameters))) {
        IrStmt *choice =
            ir_if(&(IrBuilder){scope, program, piece->items[piece->count - 1]->at}, safe);
        choice->flags = IR_VERSIONS;
        add_launch(scope, &choice->body, piece);
        launch_one_gang_if(scope, &choice->otherwise, piece, always);
    } else if (safe->op == IR_CONSTANT || changes_own_start(state, piece, &(IrReductions){0})) {
        launch_one_gang_if(scope, program, piece, always);
    } else {
        /* The device tests it twice. The first launch is empty, or changes nothing that is tested.
         */
        const IrExpr **bounds =
            add_launch(scope, program, piece)->body.items[piece->count - 1]->operands.items;
        bounds[IR_FOR_END] = ir_select(scope, safe, bounds[IR_FOR_END], bounds[IR_FOR_FIRST]);
        launch_one_gang_if(scope, program, piece, ir_not(scope, safe));
    }
}

static IrBlock plan_block(const LaunchPlanning *state, IrBlock before, const IrBlock *block) {
    IrBlock ordered = with_settings_first(state->scope, block, state->movable);
    ir_append_all(state->scope->arena, &before, &ordered);
    IrBlocks pieces = cut_region(state->scope, &before, state->in_memory, state->reduced);
    IrBlock program = {0};
    vector_each(piece, &pieces)
        if (!(state->whole->region->redundant ? lift_redundant : lift)(state, piece, &program))
            add_launches(state, piece, &program);
    return program;
}

IrBlock plan_launches(IrKernel *whole, const AliasAssumptions *incoming, Diagnostics *diagnostics) {
    IrScope *scope = &whole->scope;
    LaunchPlanning state = {whole,          scope,
                            set_new(scope), results_of(whole),
                            incoming,       pointers_trace(scope, &whole->body),
                            set_new(scope), .diagnostics = diagnostics};
    vector_each(scalar, &whole->shared) {
        set_add(state.in_memory, scalar->variable);
        if (!scalar->aliased && !whole->region->redundant)
            set_add(state.movable, scalar->variable);
    }
    return plan_block(&state, (IrBlock){0}, &whole->body);
}
