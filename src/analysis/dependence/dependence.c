#include "analysis/dependence/dependence.h"

#include "analysis/dependence/proof.h"
#include "ir/build.h"

/* Only degenerate loops are shorter than a stencil is wide. */
enum { WIDEST_STENCIL = 8, MOST_FOLDS = 2 };

typedef struct {
    const Access *access;
    const LoopLevel *loop; /* whose distance is asked for; NULL if the access lies outside it */
    Polynomial address;
} PairSide;

typedef struct {
    Proof proof;             /* of what the addresses assume */
    VarSet varying;          /* what may differ between the two accesses */
    const LoopLevel *around; /* the loops whose indices do not */
    PairSide sides[2];
    bool is_unpaired; /* no iteration of one side stands for one of the other */
} AccessPair;

/* Conditions, each of which bounds the distance by itself. */
typedef struct {
    bool measures;            /* the narrowest distance is wanted; otherwise 0 */
    const LoopLevel *deepest; /* around either access */
    Interval distance;
    IrExprs conditions;
    bool is_settled;
} Alternatives;

/* Where one side starts, or just past where it ends: in one iteration, or in all. */
static Polynomial edge(AccessPair *pair, int number, bool per_iteration, bool upper) {
    const PairSide *side = &pair->sides[number];
    Polynomial bound = proof_bound(&pair->proof, side->address,
                                   (BoundQuery){side->access->level, pair->varying,
                                                per_iteration ? side->loop->index : NULL, upper});
    return upper ? shifted(&pair->proof.algebra, bound, side->access->bytes) : bound;
}

/* Over the whole loop, side `number` ends at most `slack` past the start of the other. */
static void require_below(AccessPair *pair, int number, Polynomial slack) {
    Algebra *algebra = &pair->proof.algebra;
    Polynomial limit = plus(algebra, edge(pair, !number, false, false), slack);
    proof_require(&pair->proof, minus(algebra, limit, edge(pair, number, false, true)),
                  pair->around);
}

static Subscript first_index(const LoopLevel *level) {
    return level->loop->loop.downward ? level->highest : level->lowest;
}

/* Whether their indices always differ by whole steps. */
static bool share_a_lattice(const AccessPair *pair) {
    const LoopLevel *a = pair->sides[0].loop, *b = pair->sides[1].loop;
    if (!a || !b || !a->is_bounded || !b->is_bounded ||
        a->loop->loop.downward != b->loop->loop.downward ||
        !polynomials_equal(a->step.value, b->step.value) ||
        polynomial_reads_any(a->step.value, pair->varying))
        return false;
    return polynomials_equal(a->step.value, constant_polynomial(1)) ||
           (polynomials_equal(first_index(a).value, first_index(b).value) &&
            !polynomial_reads_any(first_index(a).value, pair->varying));
}

/* The most steps by which the index of side `number` can lead where the two meet: one step later,
 * it starts past the end of the other. Unless that is measured, it has to be 0. */
static int64_t require_lead(AccessPair *pair, int number, bool measures) {
    Proof *proof = &pair->proof;
    Algebra *algebra = &proof->algebra;
    const LoopLevel *own = pair->sides[number].loop, *other = pair->sides[!number].loop;
    Polynomial start = edge(pair, number, true, false), steps = {.constant = 1};
    Polynomial slope = coefficient_of(algebra, start, own->index);
    algebra->failed |= is_zero(slope);
    proof_require(proof, slope, own);
    proof_use(proof, first_index(own));
    Polynomial stride = times(algebra, slope, proof_use(proof, own->step));
    if (own->index != other->index)
        start =
            substituted(algebra, start, own->index, polynomial_of(algebra->arena, other->index));
    Polynomial gap = minus(algebra, edge(pair, !number, true, true), start);
    if (measures) {
        Polynomial rest = reduced(algebra, gap, stride, &steps);
        steps.constant += !is_zero(rest) && !leads_negative(rest);
        algebra->failed |= steps.terms.count > 0;
    }
    proof_require(proof, minus(algebra, times(algebra, stride, steps), gap), other);
    return steps.constant - 1;
}

static Interval require_distance(AccessPair *pair, bool measures) {
    Algebra *algebra = &pair->proof.algebra;
    const LoopLevel *loop = pair->sides[0].loop;
    AccessPair trial = *pair;
    trial.proof = proof_start(pair->proof.list, algebra->arena);
    /* Addresses that fall are mirrored. */
    if (leads_negative(coefficient_of(algebra, edge(&trial, 0, true, false), loop->index)))
        for (PairSide *side = pair->sides; side < pair->sides + 2; side++)
            side->address = negated(algebra, shifted(algebra, side->address, side->access->bytes));
    int64_t behind = require_lead(pair, 0, measures), ahead = require_lead(pair, 1, measures);
    if (ahead < -behind)
        return (Interval){0, 0}; /* they pass between each other */
    return loop->loop->loop.downward ? (Interval){-ahead, behind} : (Interval){-behind, ahead};
}

static AccessPair branch_off(AccessPair pair) {
    pair.proof = proof_branch(pair.proof);
    return pair;
}

static void add_alternative(Alternatives *found, const Proof *proof, Interval distance) {
    int64_t excess = distance.high - distance.low - (found->distance.high - found->distance.low);
    bool is_better = !found->conditions.count || excess < 0;
    if (proof->algebra.failed || found->is_settled ||
        (!is_better && (excess || distance.low != found->distance.low)))
        return;
    const IrExpr *condition = proof_condition(proof);
    if (is_better || condition->op == IR_CONSTANT)
        found->conditions.count = 0;
    found->distance = distance;
    /* One that serves the launch at hand is enough, and further ones are slow to find. */
    found->is_settled =
        interval_is_point(distance) &&
        (condition->op == IR_CONSTANT || holds_typically(proof->list, condition, found->deepest));
    vector_each(known, &found->conditions) {
        if ((*known)->op == IR_CONSTANT || ir_expr_equal(*known, condition))
            return;
    }
    vector_push(proof->algebra.arena, &found->conditions, condition);
}

/* Takes both addresses modulo `stride`. What is left of the two must fit in one stride. */
static void fold_rows(AccessPair *pair, Polynomial stride) {
    Algebra *algebra = &pair->proof.algebra;
    Polynomial *first = &pair->sides[0].address, *second = &pair->sides[1].address, quotient;
    algebra->failed |= polynomial_reads_any(stride, pair->varying);
    Polynomial difference = minus(algebra, *second, *first);
    *first = reduced(algebra, *first, stride, &quotient);
    *second = plus(algebra, *first, reduced(algebra, difference, stride, &quotient));
    proof_require(&pair->proof, stride, pair->around);
    require_below(pair, 0, stride);
    require_below(pair, 1, stride);
}

/* The bytes between the rows that `row` counts. The pair's own loop moves by whole steps from
 * where it starts, which takes the place of its index. */
static Polynomial row_stride(AccessPair *pair, int number, const LoopLevel *row) {
    Algebra *algebra = &pair->proof.algebra;
    Polynomial stride = coefficient_of(algebra, pair->sides[number].address, row->index);
    if (row == pair->sides[number].loop) {
        algebra->failed |= !share_a_lattice(pair);
        for (PairSide *side = pair->sides; side < pair->sides + 2 && !algebra->failed; side++) {
            const IrExpr *index = side->loop->index;
            algebra->failed |=
                !polynomials_equal(stride, coefficient_of(algebra, side->address, index));
            side->address = substituted(algebra, side->address, index,
                                        proof_use(&pair->proof, first_index(side->loop)));
        }
        stride = times(algebra, stride, proof_use(&pair->proof, row->step));
    }
    return leads_negative(stride) ? negated(algebra, stride) : stride;
}

/* Tries the addresses as they are, and then modulo the stride of each loop. After a first fold, by
 * `wider`, only strides that do not divide that have anything to add. */
static void try_folds(const AccessPair *pair, Polynomial wider, int folds, Alternatives *found) {
    if (share_a_lattice(pair)) {
        AccessPair moving = branch_off(*pair);
        add_alternative(found, &moving.proof, require_distance(&moving, found->measures));
    }
    bool coincide =
        !pair->is_unpaired && polynomials_equal(pair->sides[0].address, pair->sides[1].address);
    for (int number = 0; number < 2 && !coincide && !found->measures && !found->is_settled;
         number++) {
        AccessPair apart = branch_off(*pair);
        require_below(&apart, number, constant_polynomial(0));
        add_alternative(found, &apart.proof, (Interval){0, 0});
    }
    VECTOR(Polynomial) tried = {0};
    for (int number = 0; number < 2 && folds < MOST_FOLDS; number++)
        for (const LoopLevel *row = pair->sides[number].access->level; row && !found->is_settled;
             row = row->outer) {
            if (!set_has(pair->varying, row->loop->variable))
                continue;
            AccessPair folded = branch_off(*pair);
            Algebra *algebra = &folded.proof.algebra;
            Polynomial stride = row_stride(&folded, number, row), quotient;
            algebra->failed |= is_zero(stride) || (folds && row == pair->sides[number].loop) ||
                               (folds && is_zero(reduced(algebra, wider, stride, &quotient)));
            vector_each(known, &tried)
                algebra->failed |= polynomials_equal(*known, stride);
            if (algebra->failed)
                continue;
            vector_push(algebra->arena, &tried, stride);
            fold_rows(&folded, stride);
            if (!algebra->failed)
                try_folds(&folded, stride, folds + 1, found);
        }
}

static const LoopLevel *deepest_level(const AccessPair *pair) {
    const LoopLevel *a = pair->sides[0].access->level, *b = pair->sides[1].access->level;
    return !a || is_within(b, a) ? b : a;
}

/* The condition for a distance of 0, or with `measured` for what it sets that to; NULL if none. */
static const IrExpr *prove_distance(const AccessPair *pair, Interval *measured) {
    Alternatives found = {measured != NULL, .deepest = deepest_level(pair)};
    try_folds(pair, constant_polynomial(0), 0, &found);
    const IrExpr *any = NULL;
    vector_each(condition, &found.conditions)
        any = any ? ir_binary(pair->proof.list->scope, IR_LOGICAL_OR, any, *condition) : *condition;
    if (measured)
        *measured = found.distance;
    return any;
}

/* The condition for the distance in the pair's loop; NULL if that is unknown. Where a condition
 * for 0 would only hold for short loops, the measured distance is the more useful answer. */
static const IrExpr *test_loop(const AccessPair *pair, Interval *distance) {
    const AccessList *list = pair->proof.list;
    const LoopLevel *deepest = deepest_level(pair);
    const IrExpr *same = prove_distance(pair, NULL);
    *distance = (Interval){0, 0};
    if (same && holds_typically(list, same, deepest))
        return same;
    Interval measured;
    const IrExpr *other = prove_distance(pair, &measured);
    bool lines_up = other && measured.low <= 0 && measured.high >= 0;
    bool is_stencil = other && measured.low <= WIDEST_STENCIL && measured.high >= -WIDEST_STENCIL;
    if (same && (lines_up || (!is_stencil && !list->typical.count)) &&
        may_well_hold(list, same, deepest))
        return same;
    *distance = measured;
    return other && may_well_hold(list, other, deepest) ? other : NULL;
}

/* Whether the side's address depends on its loop's index only by `stride` times that. */
static bool is_rectangular(const PairSide *side, Polynomial stride, Algebra *algebra) {
    const IrVar *index = side->loop->loop->variable;
    for (const LoopLevel *inner = side->access->level; inner != side->loop; inner = inner->outer)
        if (ir_reads(inner->loop, index))
            return false;
    int64_t slope;
    Polynomial rest =
        substituted(algebra, side->address, side->loop->index, constant_polynomial(0));
    return polynomial_slope(&rest, index, &slope) &&
           polynomials_equal(stride, coefficient_of(algebra, side->address, side->loop->index));
}

/* Takes the pair's indices to be `distance` steps apart, for the test of the loops inside. */
static bool fix_distance(AccessPair *pair, int64_t distance) {
    Algebra *algebra = &pair->proof.algebra;
    PairSide *a = &pair->sides[0], *b = &pair->sides[1];
    if (!distance && a->loop->loop->variable == b->loop->loop->variable) {
        set_remove(pair->varying, a->loop->loop->variable);
        pair->around = a->loop;
        return true;
    }
    Polynomial stride = coefficient_of(algebra, a->address, a->loop->index);
    if (polynomial_reads_any(stride, pair->varying) || !is_rectangular(a, stride, algebra) ||
        !is_rectangular(b, stride, algebra))
        return false;
    Polynomial steps = constant_polynomial(a->loop->loop->loop.downward ? -distance : distance);
    a->address = substituted(algebra, a->address, a->loop->index, constant_polynomial(0));
    b->address = substituted(algebra, b->address, b->loop->index,
                             times(algebra, steps, a->loop->step.value));
    return !algebra->failed;
}

static Dependence test_pair(const AccessList *list, AccessPair pair, const Nest *const nests[2]) {
    Arena *arena = arena_create();
    Proof all = pair.proof = proof_start(list, arena);
    pair.varying =
        set_copy(&(IrScope){arena, .variable_count = list->scope->variable_count}, pair.varying);
    for (int k = 0; k < 2; k++)
        pair.sides[k].address = proof_use(&pair.proof, pair.sides[k].access->subscript);
    int depth = nests[0]->depth < nests[1]->depth ? nests[0]->depth : nests[1]->depth;
    Dependence found = {0};
    while (found.known < depth) {
        for (int k = 0; k < 2; k++)
            pair.sides[k].loop = level_around(pair.sides[k].access, nests[k]->loops[found.known]);
        Interval *distance = &found.distances[found.known];
        const IrExpr *condition = test_loop(&pair, distance);
        if (!condition)
            break;
        proof_add(&all, condition);
        /* Without a lattice, they have been shown never to meet. */
        found.known = share_a_lattice(&pair) ? found.known + 1 : depth;
        if (found.known == depth || !interval_is_point(*distance) ||
            !fix_distance(&pair, distance->low))
            break;
    }
    found.condition = proof_condition(&all);
    arena_destroy(arena);
    return found;
}

Dependence dependence_in_loop(const AccessList *list, const LoopLevel *level, const Access *a,
                              const Access *b) {
    Nest nest = {.depth = 1, .loops = {level->loop}};
    AccessPair pair = {
        .varying = level->varying, .around = level->outer, .sides = {{.access = a}, {.access = b}}};
    return test_pair(list, pair, (const Nest *[]){&nest, &nest});
}

Dependence dependence_across(const AccessList *list, const Nest *a_nest, const Access *a,
                             const Nest *b_nest, const Access *b) {
    AccessPair pair = {.varying = list->varying, .sides = {{.access = a}, {.access = b}}};
    return test_pair(list, pair, (const Nest *[]){a_nest, b_nest});
}

const IrExpr *never_meet(const AccessList *list, const Access *a, const Access *b) {
    Arena *arena = arena_create();
    AccessPair pair = {proof_start(list, arena), list->varying,
                       .sides = {{.access = a}, {.access = b}}, .is_unpaired = true};
    for (int k = 0; k < 2; k++)
        pair.sides[k].address = proof_use(&pair.proof, pair.sides[k].access->subscript);
    const IrExpr *condition = prove_distance(&pair, NULL);
    arena_destroy(arena);
    return condition && may_well_hold(list, condition, deepest_level(&pair)) ? condition : NULL;
}

int carrying_loop(const Dependence *dependence, int depth) {
    int k = 0;
    while (k < depth && k < dependence->known && !dependence->distances[k].low &&
           !dependence->distances[k].high)
        k++;
    return k;
}

const char *distance_words(Arena *arena, Interval distance) {
    long long most = distance.high > -distance.low ? distance.high : -distance.low;
    const char *when = distance.low >= 0 ? "later" : distance.high <= 0 ? "earlier" : "away";
    return arena_format(arena, "%s%lld iteration%s %s", interval_is_point(distance) ? "" : "up to ",
                        most, most > 1 ? "s" : "", when);
}
