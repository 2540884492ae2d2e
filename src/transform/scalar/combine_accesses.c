/* Combines the memory accesses of straight-line code: loads each address once, holds stores back
 * until the loads after them are issued, and makes aligned runs one 2- to 16-byte access. A load of
 * what a held store writes takes its value.
 *
 *     t0 = a[i];      b[i] = t0 + a[i + 1]            v = the two at a[i], as one load
 *     t1 = a[i + 1];  b[i + 1] = t1             ->    the two at b[i] = v.0 + v.1, v.1
 *
 * Addresses that differ by a constant, of types of one size, form a family. Legal while:
 *   1. no load moves across a store that may touch it, nor a store across such a load or store,
 *   2. no variable in an address or a held-back value is assigned in between, and
 *   3. a wide access is provably aligned, and touches only bytes that were touched anyway; but a
 *      load that needs most of its bytes may take in later ones that exist and that nothing writes.
 */
#include "transform/passes.h"

#include "analysis/aliasing.h"
#include "analysis/alignment.h"
#include "analysis/effects.h"
#include "ir/build.h"
#include "ir/library.h"

#include <inttypes.h>

/* These bound the time spent for each access, and the registers that held-back stores take. */
enum { MOST_FAMILIES = 128, MOST_MEMBERS = 1024, MOST_HELD_STORES = 64, MOST_OVERWRITTEN = 256 };

typedef struct {
    int64_t offset;
    IrStmt *statement; /* `temporary = load`, or the store */
    IrStmt *wide_load; /* a blank before it, for a wide load that starts here */
    int position;
    bool done;
} GroupedAccess;

typedef struct {
    MemoryPlace place; /* all members are loaded as its type */
    VECTOR(GroupedAccess) members;
    VECTOR(MemoryPlace) overwritten; /* since its first load, so that none of this can join */
} Family;

typedef struct {
    MemoryPlace place;
    GroupedAccess member;
} HeldStore;

typedef struct {
    IrScope *scope;
    Pointers pointers;
    Alignments alignments; /* empty where no access is to be widened */
    bool distinct;
    uint16_t spare[64]; /* by parameter: the bytes, modulo 16, that a load may take in unasked */
    IrBlock *out;
    VECTOR(Family) families; /* of the loads whose values still hold */
    VECTOR(HeldStore) held;
} Combining;

static bool are_related(const MemoryPlace *a, const MemoryPlace *b) {
    /* Where the base is not known, what may overlap depends on the type. */
    bool are_words = a->type <= IR_F64 && b->type <= IR_F64 && a->base && b->base;
    return (are_words ? ir_type_bytes(a->type) == ir_type_bytes(b->type) : a->type == b->type) &&
           polynomials_parallel(&a->address, &b->address);
}

static bool are_same(const MemoryPlace *a, const MemoryPlace *b) {
    return a->address.constant == b->address.constant && are_related(a, b);
}

static GroupedAccess *member_at(GroupedAccess *members, int count, int64_t offset) {
    for (int k = 0; k < count; k++)
        if (members[k].offset == offset)
            return &members[k];
    return NULL;
}

/* Fills `run` with the members of the `bytes` from `start`, or NULL for those that are missing but
 * `spare`. False unless most are there, and the first. */
static bool gather_run(GroupedAccess *members, int count, int64_t start, int bytes, int size,
                       unsigned spare, GroupedAccess **run) {
    int found = 0;
    for (int k = 0; k < bytes / size; k++) {
        int64_t offset = start + (int64_t)k * size;
        unsigned own = ((1U << size) - 1) << (offset & (WIDEST_ACCESS_BYTES - 1));
        run[k] = member_at(members, count, offset);
        if (run[k] ? run[k]->done : k == 0 || own & ~spare)
            return false;
        found += run[k] != NULL;
    }
    return 2 * found * size > bytes;
}

/* Fills `run` with the widest aligned run around `member`; gives its length, at least 1. */
static int widest_run(const Combining *state, const MemoryPlace *place, GroupedAccess *members,
                      int count, GroupedAccess *member, unsigned spare, GroupedAccess **run) {
    int size = ir_type_bytes(place->type);
    int bytes = place->type <= IR_F64 && state->alignments.multiple_of
                    ? polynomial_alignment(&state->alignments, &place->address)
                    : 0;
    spare = bytes == WIDEST_ACCESS_BYTES ? spare : 0;
    for (; bytes > size && member->offset % size == 0; bytes /= 2)
        if (gather_run(members, count, member->offset & -(int64_t)bytes, bytes, size, spare, run))
            return bytes / size;
    run[0] = member;
    return 1;
}

static void widen_loads(Combining *state, Family *family) {
    IrScope *scope = state->scope;
    const IrVar *base = family->place.base;
    unsigned spare = base && base->id < COUNT_OF(state->spare) ? state->spare[base->id] : 0;
    vector_each(member, &family->members) {
        GroupedAccess *run[WIDEST_ACCESS_BYTES] = {member};
        int width = member->done ? 1
                                 : widest_run(state, &family->place, family->members.items,
                                              family->members.count, member, spare, run);
        member->done = true;
        if (width == 1)
            continue;
        /* Members are met in the order written, so this one is the run's first. */
        const IrVar *wide =
            ir_new_like(scope, &(IrVar){.type = family->place.type, .width = width});
        const IrExpr *address = member->statement->operands.items[0]->operands[0];
        *member->wide_load = (IrStmt){IR_LOAD_WIDE, .at = member->statement->at, .variable = wide};
        vector_push(scope->arena, &member->wide_load->operands,
                    ir_offset(scope, address, run[0]->offset - member->offset));
        for (int k = 0; k < width; k++) {
            if (!run[k])
                continue;
            run[k]->done = true;
            run[k]->statement->operands.items[0] =
                ir_expr(scope, (IrExpr){.op = IR_ELEMENT,
                                        .type = wide->type,
                                        .operand_count = 1,
                                        .operands = {ir_use(scope, wide)},
                                        .axis = k});
        }
    }
}

static bool place_mentions(const MemoryPlace *place, const IrVar *variable) {
    vector_each(term, &place->address.terms) {
        for (int k = 0; k < term->degree; k++)
            if (ir_mentions(term->atoms[k], variable))
                return true;
    }
    return false;
}

/* A store a constant way from the family spoils only its own bytes. */
static bool survives(const Combining *state, Family *family, const MemoryPlace *stored) {
    if (!bases_may_overlap(state->scope, stored, &family->place, state->distinct))
        return true;
    if (!polynomials_parallel(&stored->address, &family->place.address) ||
        family->overwritten.count == MOST_OVERWRITTEN)
        return false;
    vector_push(state->scope->arena, &family->overwritten, *stored);
    return true;
}

/* Ends the families that a store to `stored`, or assigning `assigned`, outdates; with neither, all.
 */
static void close_families(Combining *state, const MemoryPlace *stored, const IrVar *assigned) {
    int kept = 0;
    vector_each(family, &state->families) {
        if (stored ? !survives(state, family, stored)
                   : !assigned || place_mentions(&family->place, assigned))
            widen_loads(state, family);
        else
            state->families.items[kept++] = *family;
    }
    state->families.count = kept;
}

/* Whether the held store `last` may be issued ahead of those from `first` on. */
static bool may_pass(const Combining *state, int first, int last) {
    const HeldStore *held = state->held.items;
    for (int k = first; k < last; k++)
        if (!held[k].member.done &&
            places_may_overlap(state->scope, &held[k].place, &held[last].place, state->distinct))
            return false;
    return true;
}

/* Issues the held store `first`, joined with later ones that nothing between them may touch. */
static void issue_store(Combining *state, int first) {
    HeldStore *held = state->held.items;
    GroupedAccess members[MOST_HELD_STORES] = {held[first].member},
                  *run[WIDEST_ACCESS_BYTES] = {members};
    int count = 1;
    for (int k = first + 1; k < state->held.count; k++)
        if (!held[k].member.done && are_related(&held[first].place, &held[k].place) &&
            imaxabs(held[k].member.offset - members[0].offset) < WIDEST_ACCESS_BYTES &&
            may_pass(state, first, k))
            members[count++] = held[k].member;
    int width = widest_run(state, &held[first].place, members, count, &members[0], 0, run);
    IrStmt *store = run[0]->statement;
    for (int k = 0; k < width; k++) {
        held[run[k]->position].member.done = true;
        if (k > 0)
            vector_push(state->scope->arena, &store->operands,
                        ir_reinterpret(state->scope, store->operands.items[1]->type,
                                       run[k]->statement->operands.items[1]));
    }
    vector_push(state->scope->arena, state->out, store);
}

static void issue_stores(Combining *state) {
    for (int k = 0; k < state->held.count; k++) {
        close_families(state, &state->held.items[k].place, NULL);
        if (!state->held.items[k].member.done)
            issue_store(state, k);
    }
    state->held.count = 0;
}

static bool admits(const Combining *state, const Family *family, const MemoryPlace *place) {
    if (!are_related(&family->place, place) || family->members.count == MOST_MEMBERS)
        return false;
    vector_each(stored, &family->overwritten) {
        if (places_may_overlap(state->scope, stored, place, state->distinct))
            return false;
    }
    return true;
}

static Family *family_of(Combining *state, const MemoryPlace *place, bool create) {
    vector_each(family, &state->families) {
        if (admits(state, family, place))
            return family;
    }
    if (!create)
        return NULL;
    if (state->families.count == MOST_FAMILIES)
        close_families(state, NULL, NULL);
    vector_push(state->scope->arena, &state->families, (Family){.place = *place});
    return &state->families.items[state->families.count - 1];
}

/* The last held store that may touch `place`, or NULL. */
static HeldStore *held_at(const Combining *state, const MemoryPlace *place) {
    for (int k = state->held.count - 1; k >= 0; k--)
        if (places_may_overlap(state->scope, place, &state->held.items[k].place, state->distinct))
            return &state->held.items[k];
    return NULL;
}

/* `certain`: the load is not behind a condition, so it may be issued ahead of its statement. */
static const IrExpr *share_load(Combining *state, const IrExpr *load, bool certain, Location at) {
    IrScope *scope = state->scope;
    MemoryPlace place =
        place_at(state->scope->arena, &state->pointers, load->operands[0], load->type);
    bool stays = load->flags & IR_VOLATILE || load->operands[0]->has_load;
    const HeldStore *held = held_at(state, &place);
    if (held && !stays && are_same(&held->place, &place))
        return ir_reinterpret(state->scope, load->type, held->member.statement->operands.items[1]);
    if (held || stays)
        issue_stores(state);
    Family *family = stays || place_is_private(&place) ? NULL : family_of(state, &place, certain);
    if (!family)
        return load;
    GroupedAccess *known =
        member_at(family->members.items, family->members.count, place.address.constant);
    if (!known && !certain)
        return load;
    if (!known) {
        IrBuilder builder = {scope, state->out, at};
        IrType type = family->place.type;
        GroupedAccess member = {.offset = place.address.constant};
        member.wide_load = ir_add(&builder, IR_DECLARE, NULL, NULL, NULL, NULL);
        member.statement = ir_add(&builder, IR_ASSIGN, ir_new_scalar(scope, NULL, type),
                                  ir_load(scope, type, load->operands[0]), NULL, NULL);
        vector_push(scope->arena, &family->members, member);
        known = &family->members.items[family->members.count - 1];
    }
    return ir_reinterpret(state->scope, load->type, ir_use(scope, known->statement->variable));
}

static const IrExpr *share_loads(Combining *state, const IrExpr *expr, bool certain, Location at) {
    if (!expr->has_load)
        return expr;

    const IrExpr *operands[IR_MAX_OPERANDS] = {0};
    for (int k = 0; k < expr->operand_count; k++)
        operands[k] =
            share_loads(state, expr->operands[k], certain && (!ir_is_lazy(expr->op) || k == 0), at);
    expr = ir_with_operands(state->scope, expr, operands);
    return expr->op == IR_LOAD ? share_load(state, expr, certain, at) : expr;
}

static void hold_store(Combining *state, IrStmt *store) {
    IrBuilder builder = {state->scope, state->out, store->at};
    const IrExpr **operands = store->operands.items;
    MemoryPlace place =
        place_at(state->scope->arena, &state->pointers, operands[0], operands[1]->type);
    bool waits = place.base && !place_is_private(&place) && !operands[0]->has_load &&
                 !(store->flags & IR_VOLATILE);
    if (waits)
        operands[1] = ir_hold(&builder, operands[1]);
    if (state->held.count == MOST_HELD_STORES || (!waits && !place_is_private(&place)))
        issue_stores(state);
    close_families(state, &place, NULL);
    HeldStore *earlier = waits ? held_at(state, &place) : NULL;
    if (earlier && are_same(&earlier->place, &place))
        earlier->member.done = true;
    if (waits)
        vector_push(
            state->scope->arena, &state->held,
            (HeldStore){place, {place.address.constant, store, .position = state->held.count}});
    else
        ir_append(&builder, store);
}

static void note_assignment(Combining *state, const IrVar *variable) {
    for (int k = 0; k < state->held.count; k++)
        if (ir_mentions(state->held.items[k].member.statement->operands.items[0], variable))
            issue_stores(state);
    close_families(state, NULL, variable);
}

static void combine_block(Combining *state, IrBlock *block) {
    if (!block->count)
        return;
    IrBlock out = {0};
    vector_each(item, block) {
        IrStmt *statement = *item;
        state->out = &out;
        vector_each(operand, &statement->operands)
            *operand = share_loads(state, *operand, true, statement->at);
        if (statement->kind == IR_STORE) {
            hold_store(state, statement);
            continue;
        }
        if (statement->kind == IR_ASSIGN || statement->kind == IR_DECLARE) {
            note_assignment(state, statement->variable);
        } else {
            issue_stores(state);
            close_families(state, NULL, NULL);
        }
        vector_push(state->scope->arena, &out, statement);
        combine_block(state, &statement->body);
        combine_block(state, &statement->otherwise);
    }
    state->out = &out;
    issue_stores(state);
    close_families(state, NULL, NULL);
    state->out = NULL;
    *block = (IrBlock){0};
    vector_each(statement, &out) {
        if ((*statement)->kind != IR_DECLARE || (*statement)->variable)
            vector_push(state->scope->arena, block, *statement);
    }
}

/* The bytes, modulo 16, that a statement may write through its first operand. */
static unsigned bytes_written(const Combining *state, const IrStmt *statement) {
    const IrExpr *const *operands = statement->operands.items;
    Polynomial address = polynomial_of(state->scope->arena, operands[0]);
    if (statement->kind != IR_STORE || statement->operands.count > 2 ||
        operands[1]->type > IR_F64 ||
        polynomial_alignment(&state->alignments, &address) < WIDEST_ACCESS_BYTES)
        return UINT16_MAX;
    return ((1U << ir_type_bytes(operands[1]->type)) - 1)
           << (address.constant & (WIDEST_ACCESS_BYTES - 1));
}

static void find_spare_bytes(Combining *state, const IrKernel *kernel, uint64_t whole) {
    if (!whole || !state->distinct || state->pointers.writes_unknown)
        return;
    for (int k = 0; k < COUNT_OF(state->spare); k++)
        state->spare[k] = whole >> k & 1 ? UINT16_MAX : 0;
    ir_each_statement(item, state->scope->arena, &kernel->body) {
        const IrVar *base = writes_first_operand(*item)
                                ? pointers_base(&state->pointers, (*item)->operands.items[0])
                                : NULL;
        if (base && base->id < COUNT_OF(state->spare) && state->spare[base->id])
            state->spare[base->id] &= (uint16_t)~bytes_written(state, *item);
    }
}

void share_accesses(IrKernel *kernel, IrBlock *code, bool distinct) {
    combine_block(&(Combining){&kernel->scope, pointers_trace(&kernel->scope, &kernel->body),
                               .distinct = distinct},
                  code);
}

void combine_accesses(PassContext *context) {
    IrKernel *kernel = context->kernel;
    const FullTile *tile = &context->tile;
    bool is_plain =
        tile->copies == 1 && !tile->is_unrolled && context->schedule->layout != LAYOUT_ADJACENT;
    if (!tile->code || is_plain)
        return;
    Combining state = {&kernel->scope, pointers_trace(&kernel->scope, &kernel->body),
                       alignments_find(kernel, context->facts), context->facts->distinct,
                       .out = NULL};
    find_spare_bytes(&state, kernel, context->facts->whole);
    combine_block(&state, context->tile.code);
}
