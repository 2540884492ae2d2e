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
 *   3. a wide access is aligned, and touches only bytes that were touched anyway; but a load that
 *      needs most of its bytes may take in later ones that exist and that nothing writes.
 * Behind a pointer that the kernel loads, a branch tests the alignment, and has both forms. */
#include "transform/passes.h"

#include "analysis/aliasing.h"
#include "analysis/alignment.h"
#include "analysis/effects.h"
#include "ir/build.h"
#include "ir/library.h"

#include <inttypes.h>

/* These bound the time spent for each access, and the registers that held-back stores take. */
enum { MOST_FAMILIES = 128, MOST_MEMBERS = 1024, MOST_HELD_STORES = 64, MOST_OVERWRITTEN = 256 };
/* Unless the plan counts on it, a block is rewritten only to save one access in so many. */
enum { ACCESSES_FOR_EACH_SAVED = 8 };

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
    Alignments alignments, hoped; /* empty where no access is to be widened */
    bool distinct, is_planned;
    int accesses, saved; /* in the block; loads that only repeat are not counted as saved */
    uint16_t spare[64];  /* by parameter: the bytes, modulo 16, that a load may take in unasked */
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

static int hoped_alignment(const Combining *state, const MemoryPlace *place) {
    return polynomial_alignment(place->base ? &state->alignments : &state->hoped, &place->address);
}

/* What must hold for `bytes` to move at once in a family whose `member` lies at `address`; or NULL
 * if that is known. */
static const IrExpr *alignment_test(const Combining *state, const MemoryPlace *place,
                                    const GroupedAccess *member, const IrExpr *address, int bytes) {
    IrScope *scope = state->scope;
    if (polynomial_alignment(&state->alignments, &place->address) >= bytes)
        return NULL;
    const IrExpr *origin = ir_cast(scope, IR_U64, ir_offset(scope, address, -member->offset));
    return ir_binary_with(scope, IR_EQUAL,
                          ir_binary_with(scope, IR_AND, origin, hoped_alignment(state, place) - 1),
                          0);
}

/* Fills `run` with the widest aligned run around `member`; gives its length, at least 1. */
static int widest_run(const Combining *state, const MemoryPlace *place, GroupedAccess *members,
                      int count, GroupedAccess *member, unsigned spare, GroupedAccess **run) {
    int size = ir_type_bytes(place->type);
    int bytes =
        place->type <= IR_F64 && state->alignments.multiple_of ? hoped_alignment(state, place) : 0;
    spare = bytes == WIDEST_ACCESS_BYTES ? spare : 0;
    for (; bytes > size && member->offset % size == 0; bytes /= 2)
        if (gather_run(members, count, member->offset & -(int64_t)bytes, bytes, size, spare, run))
            return bytes / size;
    run[0] = member;
    return 1;
}

/* Moves a run's loads into a branch, in place of the wide one. */
static void load_if_aligned(IrScope *scope, const IrExpr *test, IrStmt *wide_load,
                            GroupedAccess *const *run, int width) {
    IrStmt branch = {IR_IF, .at = wide_load->at};
    vector_push(scope->arena, &branch.operands, test);
    vector_push(scope->arena, &branch.body, arena_copy(scope->arena, wide_load, sizeof branch));
    for (int k = 0; k < width; k++) {
        IrStmt *own = run[k]->statement;
        const IrExpr *address =
            ir_offset(scope, wide_load->operands.items[0], run[k]->offset - run[0]->offset);
        ir_assign(&(IrBuilder){scope, &branch.body, own->at}, own->variable,
                  own->operands.items[0]);
        ir_assign(&(IrBuilder){scope, &branch.otherwise, own->at}, own->variable,
                  ir_load(scope, own->variable->type, address));
        *own = (IrStmt){.kind = IR_DECLARE};
    }
    *wide_load = branch;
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
            state->saved += k > 0;
            run[k]->statement->operands.items[0] =
                ir_expr(scope, (IrExpr){.op = IR_ELEMENT,
                                        .type = wide->type,
                                        .operand_count = 1,
                                        .operands = {ir_use(scope, wide)},
                                        .axis = k});
        }
        const IrExpr *test = alignment_test(state, &family->place, member, address,
                                            width * ir_type_bytes(wide->type));
        if (test)
            load_if_aligned(scope, test, member->wide_load, run, width);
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
    IrStmt *store = ir_clone_head(&(IrRenaming){.scope = state->scope}, run[0]->statement);
    IrBlock apart = {0};
    state->saved += width - 1;
    for (int k = 0; k < width; k++) {
        held[run[k]->position].member.done = true;
        vector_push(state->scope->arena, &apart, run[k]->statement);
        if (k > 0)
            vector_push(state->scope->arena, &store->operands,
                        ir_reinterpret(state->scope, store->operands.items[1]->type,
                                       run[k]->statement->operands.items[1]));
    }
    IrBuilder builder = {state->scope, state->out, store->at};
    const IrExpr *test =
        width > 1 ? alignment_test(state, &held[first].place, run[0], store->operands.items[0],
                                   width * ir_type_bytes(held[first].place.type))
                  : NULL;
    if (test) {
        IrStmt *branch = ir_if(&builder, test);
        branch->otherwise = apart;
        builder.block = &branch->body;
    }
    ir_append(&builder, store);
}

static void issue_stores(Combining *state) {
    vector_each(store, &state->held) {
        close_families(state, &store->place, NULL);
        if (!store->member.done)
            issue_store(state, store->member.position);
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
    state->accesses += !place_is_private(&place);
    if (held && !stays && are_same(&held->place, &place)) {
        state->saved++;
        return ir_reinterpret(state->scope, load->type, held->member.statement->operands.items[1]);
    }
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
    bool waits =
        !place_is_private(&place) && !operands[0]->has_load && !(store->flags & IR_VOLATILE);
    state->accesses += !place_is_private(&place);
    if (waits)
        operands[1] = ir_hold(&builder, operands[1]);
    if (state->held.count == MOST_HELD_STORES ||
        (!waits && (!place_is_private(&place) || held_at(state, &place))))
        issue_stores(state);
    close_families(state, &place, NULL);
    HeldStore *earlier = waits ? held_at(state, &place) : NULL;
    if (earlier && are_same(&earlier->place, &place)) {
        state->held.count--;
        for (; earlier < state->held.items + state->held.count; earlier++) {
            *earlier = earlier[1];
            earlier->member.position--;
        }
        state->saved++;
    }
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
    vector_each(item, block) {
        combine_block(state, &(*item)->body);
        combine_block(state, &(*item)->otherwise);
    }
    IrBlock out = {0};
    state->out = &out;
    state->accesses = state->saved = 0;
    vector_each(item, block) {
        IrStmt *statement = ir_clone_head(&(IrRenaming){.scope = state->scope}, *item);
        statement->body = (*item)->body;
        statement->otherwise = (*item)->otherwise;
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
    }
    issue_stores(state);
    close_families(state, NULL, NULL);
    state->out = NULL;
    if (!state->is_planned &&
        (!state->saved || state->saved * ACCESSES_FOR_EACH_SAVED < state->accesses))
        return;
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
                               .distinct = distinct, .is_planned = true},
                  code);
}

void combine_accesses(PassContext *context) {
    IrKernel *kernel = context->kernel;
    const FullTile *tile = &context->tile;
    bool is_planned = tile->code && (tile->copies > 1 || tile->is_unrolled ||
                                     context->schedule->layout == LAYOUT_ADJACENT);
    if (!is_planned && context->disabled & OPTIMIZE_COARSEN)
        return;
    Combining state = {&kernel->scope,
                       pointers_trace(&kernel->scope, &kernel->body),
                       alignments_find(kernel, context->facts),
                       alignments_hoped(kernel, context->facts),
                       context->facts->distinct,
                       is_planned,
                       .out = NULL};
    find_spare_bytes(&state, kernel, context->facts->whole);
    combine_block(&state, tile->code ? tile->code : &kernel->body);
}
