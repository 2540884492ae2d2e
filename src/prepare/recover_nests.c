/* Gives a parallel loop with a flat index a version that is a nest (flat_indices.h), and an `if`
 * that chooses between the two. Frameworks hide the divisions: their divisors are members
 * (steady_loads.h), and they stand in a short loop over the dimensions. */
#include "prepare/prepare.h"

#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "analysis/liveness.h"
#include "prepare/flat_indices.h"
#include "prepare/steady_loads.h"
#include "transform/passes.h"
#include "transform/scalar/private_memory.h"
#include "transform/scalar/simplify.h"

enum { MOST_DIMENSIONS = 6, MOST_ADDED_STATEMENTS = 100 };

typedef struct {
    IrKernel *whole;
    VarSet outlives;
    Diagnostics *diagnostics;
    LoopLiveness liveness; /* once it is needed */
    bool has_steady_loads;
} NestRecovery;

static bool has_quotient(Arena *arena, const IrBlock *code) {
    ir_each_expr(expr, arena, code)
        if (is_long_quotient(*expr))
            return true;
    return false;
}

/* Of a copy of `root`. False if that is no longer one parallel loop. */
static bool simplify_copy(NestRecovery *state, const IrStmt *root, IrBlock *copy) {
    IrScope *scope = &state->whole->scope;
    if (!state->liveness.scope)
        state->liveness = loop_liveness(scope, &state->whole->body, state->outlives);
    simplify(scope, copy, live_after_loop(&state->liveness, root));
    return copy->count == 1 && ir_is_parallel_loop(*copy->items);
}

/* ---- Loops over the dimensions ---- */

/* Whether the code declares each slot that it uses, and copies only into those. */
static bool keeps_to_own_slots(IrScope *scope, const IrBlock *code) {
    VarSet declared = set_new(scope);
    ir_each_statement(item, scope->arena, code) {
        const IrStmt *statement = *item;
        if (statement->kind == IR_DECLARE)
            set_add(declared, statement->variable);
        if ((statement->kind == IR_COPY || statement->kind == IR_ZERO) &&
            !slot_at(statement->operands.items[0], &(int64_t){0}))
            return false;
    }
    ir_each_expr(expr, scope->arena, code)
        if ((*expr)->op == IR_VARIABLE && (*expr)->variable->storage != IR_SCALAR &&
            !set_has(declared, (*expr)->variable))
            return false;
    return true;
}

/* Turns the vector of indices into scalars. What was copied into it may be of any type. */
static void split_own_slots(IrScope *scope, IrBlock *code) {
    IrKernel alone = {.scope = *scope, .body = *code};
    bool had_copies = expand_small_copies(&alone, &(Facts){0});
    *scope = alone.scope;
    *code = alone.body;
    ir_each_statement(item, scope->arena, code) {
        const IrExpr **operands = (*item)->operands.items;
        if (!had_copies || (*item)->kind != IR_STORE || operands[1]->op != IR_LOAD ||
            operands[1]->flags || !slot_at(operands[0], &(int64_t){0}) ||
            slot_at(operands[1]->operands[0], &(int64_t){0}))
            continue;
        IrExpr load = *operands[1];
        load.flags = IR_COPIED;
        operands[1] = ir_expr(scope, load);
    }
    split_slots(scope, code);
}

/* A copy in which the short loops that divide are unrolled; or NULL. */
static IrStmt *without_short_loops(NestRecovery *state, IrStmt *root) {
    IrScope *scope = &state->whole->scope;
    VarSet wanted = set_new(scope);
    ir_each_statement(loop, scope->arena, &root->body)
        if ((*loop)->kind == IR_FOR && !ir_is_parallel_loop(*loop) &&
            (*loop)->loop.unroll != IR_UNROLL_NEVER &&
            (uint64_t)constant_trips(*loop) <= MOST_DIMENSIONS &&
            has_quotient(scope->arena, &(*loop)->body))
            set_add(wanted, (*loop)->variable);
    if (!sets_meet(wanted, wanted))
        return NULL;
    IrBlock copy = clone_with_own_slots(scope, (IrBlock[]){ir_block_of(&root)});
    if (!unroll_in_place(scope, &copy, wanted, MOST_ADDED_STATEMENTS))
        return NULL;
    propagate(scope, &copy);
    if (keeps_to_own_slots(scope, &copy))
        split_own_slots(scope, &copy);
    return simplify_copy(state, root, &copy) ? *copy.items : NULL;
}

/* ---- Versions ---- */

/* `form` is `root`, or a copy of it. */
static NestVersion split_by_members(NestRecovery *state, const IrBlock *before, const IrStmt *root,
                                    IrStmt *form) {
    IrScope *scope = &state->whole->scope;
    SteadyLoads steady;
    if (!find_steady_loads(state->whole, before, form, &steady) ||
        !simplify_copy(state, root, &steady.nest))
        return (NestVersion){0};
    NestVersion version = split_nest(scope, *steady.nest.items, steady.known);
    if (!version.added)
        return version;
    steady.nest = version.code;
    restore_steady_loads(&steady);
    version.condition =
        value_at_launch(&steady, ir_binary(scope, IR_LOGICAL_AND, steady.holds, version.condition));
    return version;
}

/* The plainest of those with the most loops, since a launch on a GPU may not know a member. */
static NestVersion deepest_version(NestRecovery *state, const IrBlock *before, IrStmt *root) {
    IrScope *scope = &state->whole->scope;
    IrStmt *forms[] = {root, without_short_loops(state, root)};
    NestVersion best = {0};
    for (int k = 0; k < COUNT_OF(forms) && forms[k]; k++) {
        NestVersion plain =
            split_nest(scope, forms[k], parameter_set(scope, &state->whole->parameters));
        NestVersion loaded = split_by_members(state, before, root, forms[k]);
        best = plain.added > best.added ? plain : best;
        best = loaded.added > best.added ? loaded : best;
        state->has_steady_loads |= loaded.added || k;
    }
    return best;
}

/* Turns the loop into the `if` between its two versions. */
static void unflatten_nest(NestRecovery *state, const IrBlock *before, IrStmt *root) {
    IrScope *scope = &state->whole->scope;
    if (!has_quotient(scope->arena, &root->body))
        return;
    NestVersion version = deepest_version(state, before, root);
    if (!version.added)
        return;
    bool is_sure = ir_is_constant(version.condition, 1);
    diagnose(state->diagnostics, SEVERITY_REMARK, root->at,
             "'%s' is taken apart by division, so this is planned as a nest of %d loops%s",
             version.name, version.depth, is_sure ? "" : ", if the launch finds whole rows");
    IrStmt *flat = arena_copy(scope->arena, root, sizeof *root);
    *root = (IrStmt){IR_IF, IR_VERSIONS, flat->at, .body = version.code};
    vector_push(scope->arena, &root->operands, version.condition);
    vector_push(scope->arena, &root->otherwise, flat);
    if (is_sure)
        *root = *version.code.items[0];
}

/* From its statement `first` on. Of versions, only the first: the others seldom run. */
static void unflatten_block(NestRecovery *state, const IrBlock *block, int first) {
    for (int k = first; k < block->count; k++) {
        IrStmt *statement = block->items[k];
        if (ir_is_parallel_loop(statement)) {
            unflatten_nest(state, (IrBlock[]){ir_slice(block, 0, k)}, statement);
            continue;
        }
        unflatten_block(state, &statement->body, 0);
        if (!(statement->flags & IR_VERSIONS))
            unflatten_block(state, &statement->otherwise, 0);
    }
}

/* Only where the launch program will take the `if`, so that each version has a grid. */
bool recover_nests(IrKernel *whole, VarSet outlives, Diagnostics *diagnostics) {
    const IrBlock *body = &whole->body;
    if (!body->count || whole->gang_count)
        return false;
    const IrStmt *last = body->items[body->count - 1];
    NestRecovery state = {whole, outlives, .diagnostics = diagnostics};
    if (!whole->region->redundant && !whole->results.count && !ir_contains(body, IR_GOTO))
        unflatten_block(&state, body, 0);
    else if (is_all_work(whole, last, outlives) &&
             (ir_is_parallel_loop(last) || last->flags & IR_VERSIONS))
        unflatten_block(&state, body, body->count - 1);
    return state.has_steady_loads;
}
