#include "analysis/dependence/sweep.h"

#include "analysis/affine.h"
#include "analysis/dependence/proof.h"
#include "analysis/dependence/subscripts.h"
#include "analysis/effects.h"
#include "analysis/nest.h"
#include "ir/build.h"

#include <stdlib.h>
#include <string.h>

enum {
    NEAR_BYTES = 256, /* ranges so close are taken as one, */
    NEAR_TRIPS = 8,   /* and so are those that follow each other so soon */
    MOST_FOUND_RANGES = 256,
    MOST_LOADS = 64,
    MOST_PATHS = 8,  /* through the branches of an iteration */
    MOST_PIECES = 5, /* of one range */
};

/* ---- Finding ---- */

typedef struct {
    const Access *access;
    Proof proof;
    Polynomial start, end;
} TripEdges;

static TripEdges edges_of(const AccessList *list, const Access *access) {
    TripEdges edges = {access, .proof = proof_start(list, list->arena)};
    Proof *proof = &edges.proof;
    Polynomial address = proof_use(proof, subscript_of(list, access->resolved, access->level));
    BoundQuery query = {access->level, list->varying, NULL, false};
    edges.start = proof_bound(proof, address, query);
    query.upper = true;
    edges.end = shifted(&proof->algebra, proof_bound(proof, address, query), access->bytes);
    return edges;
}

static SweptRange range_from(TripEdges *edges, const IrRenaming *renaming) {
    Proof *proof = &edges->proof;
    SweptRange range = {.start = ir_substitute(renaming, proof_expr(proof, edges->start)),
                        .origin = edges->access->origin,
                        .writes = edges->access->writes};
    range.end = ir_substitute(renaming, proof_expr(proof, edges->end));
    if (proof->algebra.failed)
        vector_push(proof->algebra.arena, &range.assumed, ir_integer(renaming->scope, IR_I32, 0));
    vector_each(clause, &proof->clauses)
        vector_push(proof->algebra.arena, &range.assumed, ir_substitute(renaming, *clause));
    return range;
}

static bool join_edges(TripEdges *known, const TripEdges *added) {
    if (known->proof.algebra.failed || added->proof.algebra.failed ||
        known->access->writes != added->access->writes ||
        !polynomials_parallel(&known->start, &added->start) ||
        !polynomials_parallel(&known->end, &added->end) ||
        llabs(known->start.constant - added->start.constant) > NEAR_BYTES)
        return false;
    proof_add(&known->proof, proof_condition(&added->proof));
    known->start = known->start.constant < added->start.constant ? known->start : added->start;
    known->end = known->end.constant > added->end.constant ? known->end : added->end;
    return true;
}

typedef struct {
    VarSet defined;
    VarSet addressing; /* what addresses are computed from */
    int paths;
} Definitions;

static VarSet addressing_variables(IrScope *scope, const IrBlock *body) {
    VarSet found = set_new(scope);
    IrBlock all = ir_all_statements(scope->arena, body);
    AccessList list = accesses_of(scope, body);
    vector_each(access, &list.accesses)
        set_add_reads(found, access->address);
    for (int k = all.count - 1; k >= 0; k--)
        if (all.items[k]->kind == IR_ASSIGN && set_has(found, all.items[k]->variable) &&
            !all.items[k]->operands.items[0]->has_load)
            set_add_reads(found, all.items[k]->operands.items[0]);
    return found;
}

static bool chooses_subscript(const Definitions *state, IrScope *scope, IrStmt *branch,
                              const IrBlock *rest) {
    ir_each_statement(inner, scope->arena, (IrBlock[]){ir_block_of(&branch)})
        if ((*inner)->kind == IR_ASSIGN && !(*inner)->operands.items[0]->has_load &&
            set_has(state->addressing, (*inner)->variable) && block_reads(rest, (*inner)->variable))
            return true;
    return false;
}

static void define_once(Definitions *state, IrRenaming *renaming, const IrBlock *code,
                        IrBlock *out);

/* Each side of the branch gets its own copy of the rest. */
static void follow_both_sides(Definitions *state, const IrRenaming *renaming, const IrStmt *branch,
                              const IrBlock *rest, IrBlock *out) {
    Arena *arena = renaming->scope->arena;
    IrStmt *copy = ir_clone_head(renaming, branch);
    vector_push(arena, out, copy);
    state->paths++;
    for (int side = 0; side < 2; side++) {
        IrRenaming own = ir_new_renaming(renaming->scope, renaming->count);
        memcpy((void *)own.values, (void *)renaming->values, (size_t)own.count * sizeof(void *));
        IrBlock path = {0};
        ir_append_all(arena, &path, side ? &branch->otherwise : &branch->body);
        ir_append_all(arena, &path, rest);
        define_once(state, &own, &path, side ? &copy->otherwise : &copy->body);
    }
}

static void define_once(Definitions *state, IrRenaming *renaming, const IrBlock *code,
                        IrBlock *out) {
    IrScope *scope = renaming->scope;
    for (int k = 0; k < code->count; k++) {
        IrStmt *statement = code->items[k];
        IrBlock one = ir_slice(code, k, 1), rest = ir_slice(code, k + 1, code->count - k - 1);
        const IrVar *variable = statement->variable;
        if (statement->kind == IR_DECLARE && variable->storage == IR_SCALAR)
            continue;
        if (statement->kind == IR_IF && state->paths < MOST_PATHS &&
            chooses_subscript(state, scope, statement, &rest)) {
            follow_both_sides(state, renaming, statement, &rest, out);
            return;
        }
        /* On another path it holds what an earlier iteration left, so it must count as set. */
        if (statement->kind == IR_ASSIGN && state->paths > 1 &&
            !set_has(state->defined, variable)) {
            ir_declare(&(IrBuilder){scope, out, statement->at}, variable);
            set_add(state->defined, variable);
        }
        ir_clone_into(renaming, &one, out);
        if (statement->kind != IR_ASSIGN)
            continue;
        if (set_has(state->defined, variable))
            out->items[out->count - 1]->variable = ir_rename(renaming, variable);
        set_add(state->defined, variable);
    }
}

/* A copy of the kernel's body in which an iteration sets a new variable wherever it set one again,
 * as the copies of an unrolled loop do, or the sides of `if (u > 0) from = i - 1; else from = i`.
 * Only then can their definitions be followed. */
static IrBlock with_single_definitions(IrKernel *kernel) {
    IrScope *scope = &kernel->scope;
    IrKernel copy = *kernel;
    copy.body = ir_clone(scope, &kernel->body);
    IrBlock *body = nest_of_kernel(&copy, true).body, renamed = {0};
    if (ir_contains(body, IR_LABEL))
        return copy.body;
    Definitions state = {set_new(scope), addressing_variables(scope, body), 1};
    IrRenaming renaming = ir_new_renaming(scope, scope->variable_count);
    define_once(&state, &renaming, body, &renamed);
    *body = renamed;
    return copy.body;
}

SweepShape find_sweep(IrKernel *kernel, const IrVar *index) {
    IrScope *scope = &kernel->scope;
    SweepShape shape = {0};
    Nest nest = nest_of_kernel(kernel, true);
    for (int k = 0; index && k < nest.depth; k++)
        shape.loop = nest.loops[k]->variable->id == index->id ? nest.loops[k] : shape.loop;
    if (!shape.loop)
        return shape;
    IrBlock body = with_single_definitions(kernel);
    AccessList list = accesses_of(scope, &body);
    set_remove(list.varying, index); /* so bounds are those of one trip */
    find_subscripts(&list);
    VECTOR(TripEdges) all = {0};
    vector_each(access, &list.accesses) {
        if (list.obstacle || is_atomic_access(access) || all.count == MOST_FOUND_RANGES)
            return (SweepShape){0};
        if (is_private_access(access) || address_base(access->resolved)->op == IR_STRING)
            continue;
        TripEdges edges = edges_of(&list, access);
        int k = 0;
        while (k < all.count && !join_edges(&all.items[k], &edges))
            k++;
        if (k == all.count)
            vector_push(scope->arena, &all, edges);
    }
    shape.index = arena_copy(scope->arena, &(IrVar){kernel->parameters.count, .type = index->type},
                             sizeof(IrVar));
    IrRenaming renaming = ir_new_renaming(scope, index->id + 1);
    renaming.values[index->id] = ir_use(scope, shape.index);
    vector_each(edges, &all)
        vector_push(scope->arena, &shape.ranges, range_from(edges, &renaming));
    return shape;
}

/* ---- Measuring ---- */

typedef struct {
    const IrMemory *memory;
    int count;
    int64_t addresses[MOST_LOADS];
} NotedLoads;

static bool note_load(void *context, IrValue address, IrType type, IrValue *value) {
    NotedLoads *loads = context;
    int k = 0;
    while (k < loads->count && loads->addresses[k] != address.integer)
        k++;
    if (k == MOST_LOADS)
        return false;
    loads->addresses[k] = address.integer;
    loads->count += k == loads->count;
    return loads->memory->read(loads->memory->context, address, type, value);
}

static bool add_range(Sweep *sweep, TripRange added) {
    for (TripRange *known = sweep->ranges; known < sweep->ranges + sweep->count; known++) {
        if (known->slope != added.slope || known->writes != added.writes ||
            known->origin != added.origin || known->trips.first != added.trips.first ||
            known->trips.end != added.trips.end ||
            llabs(known->start - added.start) > NEAR_TRIPS * llabs(added.slope) + NEAR_BYTES)
            continue;
        known->start = added.start < known->start ? added.start : known->start;
        known->end = added.end > known->end ? added.end : known->end;
        return true;
    }
    if (sweep->count == MOST_SWEPT_RANGES)
        return false;
    sweep->ranges[sweep->count++] = added;
    return true;
}

typedef struct {
    TripRun run;
    Affine index;   /* from trip 0 on */
    IrValue *value; /* of the index, among the run's */
} Measuring;

/* A proof's tests in reals say that a product is small, which it is if it is at both ends. */
static bool holds_throughout(Measuring *state, const IrExpr *clause) {
    const TripRun *run = &state->run;
    Affine holds;
    if (!clause->operand_count || !ir_is_real(clause->operands[0]->type))
        return evaluate_affine(clause, run, &holds) && holds.first && !holds.slope;
    for (int end = 0; end < 2; end++) {
        IrValue value;
        state->value->integer = run->of_index.first + run->of_index.slope * (run->trips - 1) * end;
        if (!ir_evaluate_reading(clause, run->values, run->memory, &value) || !value.integer)
            return false;
    }
    return true;
}

static bool measure_piece(Measuring *state, const SweptRange *range, Trips trips,
                          TripRange *piece) {
    TripRun *run = &state->run;
    run->of_index =
        (Affine){state->index.first + state->index.slope * trips.first, state->index.slope};
    run->trips = trips.end - trips.first;
    vector_each(clause, &range->assumed)
        if (!holds_throughout(state, *clause))
            return false;
    Affine start, end;
    int64_t before;
    if (!evaluate_affine(range->start, run, &start) || !evaluate_affine(range->end, run, &end))
        return false;
    /* Where the range widens or narrows, its start moves the whole. */
    int64_t widening = (end.slope - start.slope) * (run->trips - 1);
    if (__builtin_mul_overflow(start.slope, trips.first, &before) || llabs(before) > UNKNOWN_BYTES)
        return false;
    *piece = (TripRange){
        trips,       start.first - before, end.first + (widening > 0 ? widening : 0) - before,
        start.slope, range->origin,        range->writes};
    return true;
}

static bool measure_range(Measuring *state, const SweptRange *range, Sweep *sweep) {
    Trips rest = {0, sweep->trips};
    for (int pieces = 0; pieces < MOST_PIECES && rest.first < rest.end; pieces++) {
        TripRange piece = {.trips = {rest.first, rest.first}};
        /* Bisects for the longest. Most end where the loop does, or begin a few trips after it. */
        for (int64_t bad = rest.end + 1, end = rest.end; bad > piece.trips.end + 1;) {
            bad = measure_piece(state, range, (Trips){rest.first, end}, &piece) ? bad : end;
            int64_t good = piece.trips.end, half = (bad - good) / 2;
            end = good - rest.first < NEAR_TRIPS / 2 ? good + 1
                  : rest.end - bad < NEAR_TRIPS / 2  ? bad - 1
                                                     : good + half;
        }
        if (piece.trips.end == rest.first || (piece.start < piece.end && !add_range(sweep, piece)))
            return false;
        rest.first = piece.trips.end;
    }
    return rest.first == rest.end;
}

void measure_sweep(const SweepShape *shape, const IrBindings *values, const IrMemory *memory,
                   Sweep *sweep) {
    NotedLoads loads;
    loads.memory = memory;
    loads.count = 0;
    IrMemory noting = {note_load, &loads};
    IrValue bounds[3], with_index[values->count + 1];
    sweep_forget(sweep);
    for (int k = 0; k < 3; k++)
        if (!shape->loop ||
            !ir_evaluate_reading(shape->loop->operands.items[k], values, &noting, &bounds[k]))
            return;
    int64_t first = bounds[IR_FOR_FIRST].integer, step = bounds[IR_FOR_STEP].integer;
    sweep->trips = ir_count_trips(shape->loop, first, bounds[IR_FOR_END].integer, step);
    if (sweep->trips <= 0 || sweep->trips > UNKNOWN_BYTES)
        return;
    memcpy(with_index, values->values, (size_t)values->count * sizeof *with_index);
    Measuring state = {
        {&(IrBindings){with_index, NULL, values->count + 1}, &noting, .index = shape->index},
        {first, shape->loop->loop.downward ? -step : step},
        &with_index[values->count]};
    sweep->is_whole = sweep->has_all_writes = true;
    vector_each(range, &shape->ranges) {
        bool is_known = measure_range(&state, range, sweep);
        sweep->is_whole &= is_known;
        sweep->has_all_writes &= is_known || !range->writes;
    }
    for (int k = 0; k < loads.count; k++) /* the kernel must not change what these rest on */
        if (sweep_touches(sweep, (AddressSpan){loads.addresses[k], loads.addresses[k] + 1}, true))
            sweep->is_whole = sweep->has_all_writes = false;
}

bool sweep_touches(const Sweep *sweep, AddressSpan span, bool only_writes) {
    for (const TripRange *range = sweep->ranges; range < sweep->ranges + sweep->count; range++)
        if ((range->writes || !only_writes) && spans_meet(span_of(range), span))
            return true;
    return false;
}

bool sweep_is_distinct(const Sweep *sweep) {
    const TripRange *end = sweep->ranges + sweep->count;
    for (const TripRange *write = sweep->ranges; write < end; write++)
        for (const TripRange *other = sweep->ranges; write->writes && other < end; other++)
            if ((other->origin != write->origin || !write->origin) &&
                spans_meet(span_of(write), span_of(other)))
                return false;
    return sweep->is_whole;
}
