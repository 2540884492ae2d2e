#include "analysis/places.h"

#include "analysis/effects.h"
#include "ir/walk.h"

/* Of definitions, which may form a cycle where a variable is read before it is set. */
enum { MOST_STEPS = 32 };

static const IrStmt several;

static void note_origin(Places *places, const IrVar *variable, const IrStmt *statement) {
    const IrStmt **origin = &places->origin[variable->id];
    *origin = *origin ? &several : statement;
}

Places places_of(Arena *arena, const IrKernel *kernel) {
    IrScope scope = kernel->scope;
    scope.arena = arena;
    Places places = {kernel, pointers_trace(&scope, &kernel->body),
                     arena_array(arena, const IrStmt *, scope.variable_count)};
    ir_each_statement(item, arena, &kernel->body) {
        const IrStmt *statement = *item;
        const IrVar *base = writes_first_operand(statement)
                                ? pointers_base(&places.pointers, statement->operands.items[0])
                                : NULL;
        if (base && base->storage != IR_SCALAR)
            note_origin(&places, base, statement);
        if (statement->variable && statement->kind != IR_DECLARE)
            note_origin(&places, statement->variable, statement);
    }
    return places;
}

static const IrStmt *origin_of(const Places *places, const IrVar *variable, IrStmtKind kind) {
    bool is_listed = places->origin && variable->id < places->pointers.variable_count;
    const IrStmt *origin = is_listed ? places->origin[variable->id] : NULL;
    return origin && origin != &several && origin->kind == kind ? origin : NULL;
}

typedef struct {
    const Places *places;
    int steps;
} PlaceSearch;

/* What is left of `address` without the offsets. `is_fixed` is cleared by one that varies. */
static const IrExpr *strip_offsets(PlaceSearch *search, const IrExpr *address, int64_t *offset,
                                   bool *is_fixed) {
    for (;;) {
        for (; address->op == IR_OFFSET; address = address->operands[0]) {
            const IrExpr *step = address->operands[1];
            *is_fixed &= step->op == IR_CONSTANT &&
                         !__builtin_add_overflow(*offset, step->constant.integer, offset);
        }
        const IrStmt *origin = address->op == IR_VARIABLE
                                   ? origin_of(search->places, address->variable, IR_ASSIGN)
                                   : NULL;
        if (!origin || ++search->steps > MOST_STEPS)
            return address;
        address = origin->operands.items[0];
    }
}

static bool find_source(PlaceSearch *search, const IrExpr *address, int64_t bytes, Member *place);

/* The place that a pointer without offsets leads to. */
static bool find_start(PlaceSearch *search, const IrExpr *pointer, Member *place) {
    if (pointer->op == IR_VARIABLE) {
        *place = (Member){.holder = pointer->variable->id};
        return place->holder < search->places->kernel->parameters.count;
    }
    if (pointer->op != IR_LOAD || pointer->flags & IR_VOLATILE ||
        !find_source(search, pointer->operands[0], ir_type_bytes(pointer->type), place) ||
        place->hops == MOST_HOPS || place->offset > INT32_MAX)
        return false;
    place->via[place->hops++] = (int32_t)place->offset;
    place->offset = 0;
    place->is_copied = false;
    return true;
}

/* The place from which the slot has got its `bytes` at `offset`. */
static bool find_original(PlaceSearch *search, const IrVar *slot, int64_t offset, int64_t bytes,
                          Member *place) {
    const IrStmt *copy = origin_of(search->places, slot, IR_COPY);
    if (!copy || copy->flags & IR_VOLATILE || set_has(search->places->pointers.escaped, slot) ||
        ++search->steps > MOST_STEPS)
        return false;
    const IrExpr *size = copy->operands.items[2];
    int64_t start = 0;
    const IrVar *root = fixed_root(copy->operands.items[0], &start);
    if (!root || root->id != slot->id || size->op != IR_CONSTANT || start < 0 || offset < start ||
        offset - start > size->constant.integer - bytes ||
        !find_source(search, copy->operands.items[1], size->constant.integer, place))
        return false;
    place->offset += offset - start;
    place->is_copied = true;
    return true;
}

/* The place whose `bytes` a read at `address` gets. */
static bool find_source(PlaceSearch *search, const IrExpr *address, int64_t bytes, Member *place) {
    int64_t offset = 0;
    bool is_fixed = true;
    const IrExpr *start = strip_offsets(search, address, &offset, &is_fixed);
    if (!is_fixed || offset < 0 || offset > INT64_MAX / 4)
        return false;
    if (start->op == IR_VARIABLE && start->variable->storage != IR_SCALAR)
        return find_original(search, start->variable, offset, bytes, place);
    if (!find_start(search, start, place))
        return false;
    place->offset = offset;
    return true;
}

bool locate_address(const Places *places, const IrExpr *address, Member *place) {
    PlaceSearch search = {places, 0};
    int64_t offset = 0;
    bool is_fixed = true;
    const IrExpr *start = strip_offsets(&search, address, &offset, &is_fixed);
    if (!is_fixed || offset < 0 || offset > INT64_MAX / 4 || !find_start(&search, start, place))
        return false;
    place->offset = offset;
    return true;
}

bool locate_pointer(const Places *places, const IrExpr *address, Member *place) {
    PlaceSearch search = {places, 0};
    const IrVar *base = pointers_base(&places->pointers, address);
    if (base) {
        *place = (Member){.holder = base->id};
        return base->id < places->kernel->parameters.count;
    }
    return find_start(&search, strip_offsets(&search, address, &(int64_t){0}, &(bool){false}),
                      place);
}

bool locate_member(const Places *places, const IrExpr *load, Member *member) {
    if (load->op != IR_LOAD || load->flags & IR_VOLATILE ||
        !find_source(&(PlaceSearch){places, 0}, load->operands[0], ir_type_bytes(load->type),
                     member))
        return false;
    member->type = load->type;
    member->is_copied |= (load->flags & IR_COPIED) != 0;
    return true;
}
