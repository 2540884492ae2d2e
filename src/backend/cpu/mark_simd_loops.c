/* Makes every loop run in order, and asks the C compiler to vectorize the plain ones among those
 * that were independent.
 *
 *     for independent i: s += a[i]    ->    for simd reduction(+: s) i: s += a[i]               */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/aliasing.h"
#include "analysis/iteration.h"
#include "analysis/reductions.h"

enum {
    MOST_JAMMED_STATEMENTS = 12,
    /* Larger bodies run out of registers, and their copies take the host compiler seconds. */
    MOST_JAMMED_ACCESSES = 8,
    MOST_SIMD_NODES = 1500, /* the vectorizer's time grows faster than the body */
    MOST_PEELED_TRIPS = 8,  /* the host compiler unrolls such a loop in full */
};

static bool is_straight(const IrBlock *body) {
    return !ir_contains(body, IR_FOR) && !ir_contains(body, IR_REPEAT) &&
           !ir_contains(body, IR_GOTO);
}

static bool has_only_plain_statements(Arena *arena, const IrBlock *body) {
    ir_each_statement(item, arena, body) {
        const IrStmt *statement = *item;
        if (statement->kind == IR_CALL || statement->kind == IR_ATOMIC ||
            (statement->variable && statement->variable->storage != IR_SCALAR))
            return false;
    }
    return true;
}

/* Roughly the loads and stores that the host compiler will see once it has unrolled the short
 * loops. */
static int64_t count_accesses(IrScope *scope, const IrBlock *body) {
    int64_t accesses = count_written_accesses(scope->arena, body);
    ir_each_statement(statement, scope->arena, body) {
        if ((*statement)->kind != IR_FOR || accesses > MOST_SIMD_ACCESSES)
            continue;
        int64_t trips = constant_trips(*statement);
        accesses *= trips > 1 && trips <= MOST_PEELED_TRIPS ? trips : 1;
    }
    return accesses;
}

bool suits_simd_pragma(IrScope *scope, const IrStmt *loop) {
    const IrBlock *body = &loop->body;
    vector_each(reduction, &loop->loop.reductions)
        if (reduction->variable->type > IR_F64)
            return false;
    /* For a variable step, GCC counts the trips in the index's type, where they may overflow. */
    return ir_is_parallel_loop(loop) && loop->operands.items[IR_FOR_STEP]->op == IR_CONSTANT &&
           !loop->loop.keeps_gang_state && !loop->loop.unroll && is_straight(body) &&
           has_only_plain_statements(scope->arena, body) &&
           count_accesses(scope, body) <= MOST_SIMD_ACCESSES &&
           ir_all_exprs(scope->arena, body).count <= MOST_SIMD_NODES;
}

bool gains_by_jamming(IrScope *scope, const Nest *nest) {
    return !nest->loops[0]->loop.keeps_gang_state && nest_levels(nest->body) == 0 &&
           ir_count_statements(nest->body) <= MOST_JAMMED_STATEMENTS &&
           count_accesses(scope, nest->body) <= MOST_JAMMED_ACCESSES &&
           ir_all_exprs(scope->arena, nest->body).count <= MOST_SIMD_NODES &&
           has_only_plain_statements(scope->arena, nest->body) && jams_a_loop(scope, nest);
}

typedef struct {
    const PassContext *context;
    Pointers pointers;
} SimdMarking;

typedef struct {
    MemoryPlace place;
    bool writes, is_fixed; /* its address reads no variable that the iteration sets */
    bool is_strided;       /* it may leave gaps, which other accesses could fill */
} SimdAccess;

static SimdAccess simd_access(const AccessList *list, const Access *access, const IrStmt *loop) {
    SimdAccess own = {{polynomial_of(list->arena, access->resolved), access->origin, access->type},
                      access->writes,
                      .is_fixed = !expr_reads_any(access->resolved, list->varying)};
    int64_t slope;
    own.is_strided = !own.is_fixed ||
                     !polynomial_slope(&own.place.address, loop->variable, &slope) ||
                     (slope && ((slope != access->bytes && slope != -access->bytes) ||
                                !ir_is_constant(loop->operands.items[IR_FOR_STEP], 1)));
    return own;
}

static bool may_join(const SimdAccess *a, const SimdAccess *b) {
    return a->is_strided && b->is_strided && a->writes == b->writes &&
           (!a->place.base || !b->place.base || a->place.base->id == b->place.base->id);
}

/* Compilers join the strided accesses to an array: loads at the first, and stores at the last.
 * Under the pragma they pass whatever lies between, although it belongs to the same iteration. */
static bool survives_joining(const SimdMarking *state, IrScope *scope, const IrStmt *loop) {
    AccessList list = list_accesses(scope, scope->arena, &state->pointers, &loop->body);
    int count = list.accesses.count;
    SimdAccess *all = arena_array(scope->arena, SimdAccess, count);
    for (int k = 0; k < count; k++)
        all[k] = simd_access(&list, &list.accesses.items[k], loop);
    for (int k = 0; k < count; k++) {
        const SimdAccess *moved = &all[k];
        bool is_blocked = false;
        for (int way = moved->writes ? 1 : -1, at = k + way; at >= 0 && at < count; at += way) {
            const SimdAccess *other = &all[at];
            if (is_blocked && may_join(moved, other))
                return false;
            is_blocked |=
                (moved->writes || other->writes) &&
                (moved->is_fixed && other->is_fixed ? places_may_overlap : bases_may_overlap)(
                    scope, &moved->place, &other->place, state->context->facts->distinct);
        }
    }
    return true;
}

/* The host's compiler joins a simd loop's lanes to the starting value by comparing, which would
 * keep a NaN. So they start without it. Gives what must follow the loop. */
static IrBlock set_starts_aside(const IrBuilder *builder, const IrStmt *loop) {
    IrScope *scope = builder->scope;
    IrBlock after = {0};
    vector_each(reduction, &loop->loop.reductions) {
        if (!drops_nans(scope->arena, *reduction, &loop->body))
            continue;
        const IrExpr *total = ir_use(scope, reduction->variable), *start = ir_hold(builder, total);
        ir_assign(builder, reduction->variable, reduction_identity(scope, *reduction));
        ir_assign(&(IrBuilder){scope, &after, loop->at}, reduction->variable,
                  reduction_finish(scope, *reduction, &loop->body, start, total));
    }
    return after;
}

static bool mark_loop(const IrBuilder *builder, IrStmt *loop, void *passed) {
    const SimdMarking *state = passed;
    if (loop->kind != IR_FOR)
        return false;
    /* In a variant, masks have been priced, and have lost. */
    bool is_simd = suits_simd_pragma(builder->scope, loop) &&
                   !(state->context->target && ir_contains(&loop->body, IR_IF)) &&
                   survives_joining(state, builder->scope, loop);
    IrReductions reductions = loop->loop.reductions;
    make_in_order(loop);
    if (!is_simd)
        return false;
    loop->loop.simd = true;
    loop->loop.reductions = reductions;
    IrBlock after = set_starts_aside(builder, loop);
    ir_append(builder, loop);
    ir_append_all(builder->scope->arena, builder->block, &after);
    return true;
}

void mark_simd_loops(PassContext *context) {
    IrKernel *kernel = context->kernel;
    SimdMarking state = {context, pointers_trace(&kernel->scope, &kernel->body)};
    ir_expand_block(&kernel->scope, &kernel->body, mark_loop, &state);
}
