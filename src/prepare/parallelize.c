/* Decides which `auto` loops run in parallel. One that does so only under a condition becomes an
 * `if` around two versions, which compute the same:
 *
 *     for auto i: a[i] = b[i + 1]    ->    if (a and b are apart) for independent i: ...
 *                                          else for i: ...
 *
 * The outermost loop that can run in parallel is a root. The loops inside it are judged next, and
 * the conditions of all are tested once, before the root. */
#include "prepare/prepare.h"

#include "analysis/dependence/independence.h"
#include "analysis/dependence/proof.h"
#include "analysis/dependence/subscripts.h"
#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "ir/build.h"
#include "ir/spelling.h"
#include "ir/walk.h"
#include "prepare/nan_extrema.h"
#include "region/auto_scalars.h"
#include "transform/scalar/private_memory.h"

/* A shorter loop is better unrolled than launched again and again, or added to a user's nest. */
enum { FEWEST_USEFUL_TRIPS = 32 };

typedef struct {
    IrKernel *whole;
    IrScope *scope;
    VarSet outlives;
    const AliasAssumptions *incoming;
    Diagnostics *diagnostics; /* NULL in a second version */
    bool is_repeated;         /* a loop is around the place */
    bool takes_no_risk;       /* loops inside a root may add no condition */
    bool knows_no_rows;       /* a test of rows has failed on the way here */
    VarSet on_host;           /* the parameters, and the indices of the loops around the place */
    IrBlock around;           /* those loops */
    /* Both are found once for the whole body. Rewriting a loop changes neither outside it. */
    LoopLiveness liveness;
    Pointers *pointers;
} LoopPlace;

typedef struct {
    const LoopPlace *place;
    AccessList accesses;
    bool is_marked; /* by the user */
    LoopLiveness liveness;
    ScalarRoles last_values;
    Proof proof;
    IrStmt *rerun; /* see nan_extrema.h; or NULL */
    bool inner_is_doubtful;
    bool needs_rows; /* its own verdict */
} RootLoop;

static bool has_auto_loop(const IrBlock *block) {
    vector_each(statement, block) {
        if (((*statement)->kind == IR_FOR && (*statement)->loop.order == IR_AUTO) ||
            has_auto_loop(&(*statement)->body) || has_auto_loop(&(*statement)->otherwise))
            return true;
    }
    return false;
}

static void leave_in_order(const LoopPlace *place, IrStmt *loop, const char *reason) {
    if (reason)
        diagnose(place->diagnostics, SEVERITY_REMARK, loop->at, "this loop runs in order: %s",
                 reason);
    make_in_order(loop);
}

static void make_parallel(const LoopPlace *place, IrStmt *loop, const ScalarPlan *scalars,
                          const Independence *verdict) {
    Text said = {.arena = place->scope->arena};
    loop->loop.order = IR_INDEPENDENT;
    loop->loop.collapsed = false;
    loop->loop.reductions = scalars->reductions;
    text_add(&said, text_string(&scalars->words));
    if (verdict->table)
        text_format(&said,
                    ", on a GPU only, and if each pointer in '%s' leads to a section of its own; "
                    "with 'independent' it would on the host too",
                    ir_name_of(verdict->table));
    else if (verdict->unbounded)
        text_format(&said,
                    ", on a GPU only, and if %s are separate arrays; with %s it "
                    "would on the host too",
                    verdict->unbounded,
                    is_fortran_file(loop->at.file) ? "'independent'" : "'restrict' on both");
    else if (verdict->condition->op != IR_CONSTANT)
        text_add(&said, ", if a test at launch finds that its accesses do not overlap");
    diagnose(place->diagnostics, SEVERITY_REMARK, loop->at, "this loop runs in parallel%s",
             text_string(&said));
}

static bool is_short(const IrStmt *loop) {
    int64_t trips = constant_trips(loop);
    return trips >= 0 && trips < FEWEST_USEFUL_TRIPS;
}

/* Whether the loop is all that the loop around it does. */
static bool is_tight(const LoopLevel *level) {
    if (!level->outer)
        return false;
    vector_each(statement, &level->outer->loop->body) {
        if (*statement != level->loop && (*statement)->kind != IR_DECLARE)
            return false;
    }
    return ir_is_parallel_loop(level->outer->loop);
}

static Independence judge_accesses(const RootLoop *root, const LoopLevel *level,
                                   bool objects_apart) {
    const LoopPlace *place = root->place;
    RowKnowledge rows = root->needs_rows       ? ROWS_APART
                        : place->knows_no_rows ? ROWS_UNKNOWN
                                               : ROWS_IF_NEEDED;
    return test_independence(&root->accesses, level, place->incoming, objects_apart, rows);
}

static void judge_inner(RootLoop *root, const LoopLevel *level) {
    const LoopPlace *place = root->place;
    IrStmt *loop = level->loop;
    int parallel_depth = 0;
    unsigned levels_taken = 0;
    const IrLoop *around = NULL;
    for (const LoopLevel *outer = level->outer; outer; outer = outer->outer) {
        bool is_parallel = ir_is_parallel_loop(outer->loop);
        parallel_depth += is_parallel;
        levels_taken |= outer->loop->loop.levels;
        if (is_parallel && !around && !outer->loop->loop.collapsed)
            around = &outer->loop->loop;
    }
    ScalarPlan outside = {.reductions = around ? around->reductions : (IrReductions){0},
                          .last_values = root->last_values};
    ScalarPlan scalars = plan_scalars(place->whole, loop, &root->liveness, &outside);
    /* Further parallelism is worth nothing unless it joins the nest. */
    bool joins = is_tight(level) && !scalars.own_reductions &&
                 !(root->is_marked && (scalars.reductions.count || is_short(loop)));
    if (!joins &&
        (parallel_depth > 1 || levels_taken & IR_VECTOR || place->whole->region->redundant)) {
        leave_in_order(place, loop, NULL);
        return;
    }
    IrReductions extrema =
        extrema_taking_nans(place->scope, loop, &scalars.reductions, &outside.reductions);
    Independence verdict = {
        .reason = extrema.count ? nan_reason(place->scope->arena, *extrema.items) : scalars.reason};
    if (!verdict.reason)
        verdict = judge_accesses(root, level, !root->is_marked);
    if (verdict.reason) {
        leave_in_order(place, loop, verdict.reason);
        return;
    }
    Proof proof = proof_branch(root->proof);
    proof_add(&proof, verdict.condition);
    bool adds = proof.clauses.count > root->proof.clauses.count;
    if (adds && (place->takes_no_risk ||
                 (root->is_marked && !is_known_at_launch(verdict.condition, place->on_host)))) {
        leave_in_order(place, loop, "no test at launch can show that its accesses do not overlap");
        return;
    }
    root->proof = proof;
    root->inner_is_doubtful |= adds && verdict.is_doubtful;
    verdict.table = root->needs_rows ? NULL : verdict.table; /* it has been said */
    make_parallel(place, loop, &scalars, &verdict);
}

/* Where every gang runs the code around a loop, only the region's one loop can have a grid, and so
 * two versions, without changing how often the rest runs. */
static bool is_alone(const LoopPlace *place, const IrStmt *loop) {
    return !place->whole->region->redundant || is_all_work(place->whole, loop, place->outlives);
}

static void visit_block(LoopPlace place, IrBlock *block);

/* Judges the root itself. False if it stays in order. */
static bool judge_root(RootLoop *root, IrStmt *loop, Independence *verdict) {
    const LoopPlace *place = root->place;
    const IrKernel *whole = place->whole;
    ScalarPlan scalars = plan_scalars(place->whole, loop, &root->liveness, NULL);
    verdict->reason = scalars.reason;
    if (!is_alone(place, loop))
        verdict->reason = "every gang runs the code around it; say 'independent' if it is";
    else if (place->is_repeated && is_short(loop) && !ir_contains(&loop->body, IR_FOR))
        verdict->reason = "it is too short to gain from more";
    IrReductions extrema = {0};
    if (!whole->region->redundant)
        extrema =
            extrema_taking_nans(place->scope, loop, &scalars.reductions, &loop->loop.reductions);
    root->accesses.may_run_twice = extrema.count > 0;
    if (!verdict->reason && extrema.count &&
        reads_what_it_overwrites(place->scope, place->pointers, loop))
        verdict->reason = nan_reason(place->scope->arena, *extrema.items);
    if (!verdict->reason)
        *verdict = judge_accesses(root, root->accesses.levels.items[0], false);
    root->needs_rows = verdict->table != NULL;
    if (!verdict->reason) {
        proof_add(&root->proof, verdict->condition);
        proof_add(&root->proof, scalars.condition);
    }
    if (root->proof.clauses.count && whole->region->redundant && whole->gang_count)
        verdict->reason = "with num_gangs, no test at launch can choose how it runs";
    if (verdict->reason) {
        leave_in_order(place, loop, verdict->reason);
        return false;
    }
    if (extrema.count)
        root->rerun = rerun_after_nans(place->scope, loop, &extrema, &scalars.reductions);
    make_parallel(place, loop, &scalars, verdict);
    keep_last_values(place->scope, loop, &scalars.last_values);
    root->last_values = scalars.last_values;
    return true;
}

/* A condition that only the device can evaluate: the first loop is empty unless it holds. The loop
 * changes nothing that the condition reads, so the second test agrees with the first. */
static void test_on_device(IrScope *scope, IrStmt *branch, IrBlock *out) {
    const IrExpr *condition = branch->operands.items[0];
    IrStmt *loop = branch->body.items[0];
    const IrExpr **bounds = loop->operands.items;
    bounds[IR_FOR_END] = ir_select(scope, condition, bounds[IR_FOR_END], bounds[IR_FOR_FIRST]);
    vector_push(scope->arena, out, loop);
    ir_if(&(IrBuilder){scope, out, loop->at}, ir_not(scope, condition))->body = branch->otherwise;
}

/* `loop` becomes the `if`. What stays parallel in `second` depends on which test may have failed.
 */
static void make_versions(const RootLoop *root, IrStmt *loop, IrBlock second,
                          bool has_own_condition, bool is_doubtful, IrBlock *out) {
    LoopPlace place = *root->place;
    IrScope *scope = place.scope;
    const IrExpr *condition = proof_condition(&root->proof);
    IrStmt *first = arena_copy(scope->arena, loop, sizeof *loop);
    *loop = (IrStmt){.kind = IR_IF, .at = first->at, .otherwise = second};
    vector_push(scope->arena, &loop->operands, condition);
    vector_push(scope->arena, &loop->body, first);
    place.diagnostics = NULL;
    place.takes_no_risk = true;
    place.knows_no_rows |= root->needs_rows;
    bool on_host = is_known_at_launch(condition, place.on_host);
    place.liveness = loop_liveness(scope, &second, live_after_loop(&place.liveness, loop));
    pointers_follow(place.pointers, scope, &second);
    if (!has_own_condition || root->inner_is_doubtful) {
        visit_block(place, &loop->otherwise);
    } else if (is_doubtful && on_host) {
        make_in_order(second.items[0]);
        visit_block(place, &loop->otherwise);
    }
    ir_each_statement(left, scope->arena, &loop->otherwise)
        if ((*left)->kind == IR_FOR && (*left)->loop.order == IR_AUTO)
            make_in_order(*left);
    if (on_host || place.whole->region->redundant)
        vector_push(scope->arena, out, loop);
    else
        test_on_device(scope, loop, out);
    out->items[out->count - 1]->flags |= IR_VERSIONS;
}

static void visit_repeated(LoopPlace place, IrStmt *loop) {
    place.is_repeated = true;
    place.on_host = set_copy(place.scope, place.on_host);
    set_add(place.on_host, loop->variable);
    place.around = ir_slice(&place.around, 0, place.around.count);
    vector_push(place.scope->arena, &place.around, loop);
    visit_block(place, &loop->body);
}

static void visit_loop(LoopPlace place, IrStmt *loop, IrBlock *out) {
    IrScope *scope = place.scope;
    IrBlock whole = ir_block_of(&loop);
    RootLoop root = {&place, .is_marked = ir_is_parallel_loop(loop)};
    if (unshare_temporaries(place.whole, loop, &place.liveness)) {
        place.liveness = liveness_inside(place.whole, loop, &place.liveness, false);
        pointers_follow(place.pointers, scope, &whole);
    }
    if (loop->loop.order == IR_IN_ORDER || !has_auto_loop(&whole)) {
        if (!root.is_marked)
            visit_repeated(place, loop);
        vector_push(scope->arena, out, loop);
        return;
    }
    IrBlock second = clone_with_own_slots(scope, &whole);
    Arena *arena = arena_create();
    root.liveness = place.liveness;
    root.accesses = list_subscripts(scope, arena, place.pointers, loop);
    root.accesses.around = place.around;
    root.proof = proof_start(&root.accesses, arena);
    Independence verdict = {0};
    bool is_parallel = root.is_marked || judge_root(&root, loop, &verdict);
    bool has_own_condition = root.proof.clauses.count > 0;
    if (is_parallel) {
        place.takes_no_risk |= !is_alone(&place, loop) || place.whole->gang_count;
        root.liveness = liveness_inside(place.whole, loop, &root.liveness, root.is_marked);
        for (int k = 1; k < root.accesses.levels.count; k++)
            if (root.accesses.levels.items[k]->loop->loop.order == IR_AUTO)
                judge_inner(&root, root.accesses.levels.items[k]);
    }
    if (is_parallel && root.proof.clauses.count)
        make_versions(&root, loop, second, has_own_condition, verdict.is_doubtful, out);
    else
        vector_push(scope->arena, out, loop);
    if (root.rerun) {
        const IrExpr **condition = root.rerun->operands.items;
        *condition = ir_binary(scope, IR_LOGICAL_AND, *condition, proof_condition(&root.proof));
        vector_push(scope->arena, out, root.rerun);
    }
    arena_destroy(arena);
    if (!is_parallel)
        visit_repeated(place, loop);
}

static void visit_block(LoopPlace place, IrBlock *block) {
    IrBlock out = {0};
    vector_each(item, block) {
        IrStmt *statement = *item;
        if (statement->kind == IR_FOR) {
            visit_loop(place, statement, &out);
            continue;
        }
        LoopPlace inside = place;
        inside.is_repeated |= statement->kind == IR_REPEAT;
        visit_block(inside, &statement->body);
        visit_block(inside, &statement->otherwise);
        vector_push(place.scope->arena, &out, statement);
    }
    *block = out;
}

void parallelize(IrKernel *whole, VarSet outlives, const AliasAssumptions *incoming,
                 Diagnostics *diagnostics) {
    LoopPlace place = {whole,    &whole->scope, outlives,
                       incoming, diagnostics,   .on_host = incoming->parameters};
    if (!whole->shared.count && !has_auto_loop(&whole->body))
        return;
    Pointers pointers = pointers_trace(&whole->scope, &whole->body);
    place.pointers = &pointers;
    place.liveness = loop_liveness(&whole->scope, &whole->body, outlives);
    visit_block(place, &whole->body);
}
