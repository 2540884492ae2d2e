#include "prepare/region_stores.h"

#include "analysis/aliasing.h"
#include "analysis/effects.h"
#include "base/scoped.h"
#include "ir/walk.h"

/* A launch walks the list, so past this it names only whole objects. */
enum { MOST_EXACT_STORES = 24 };

typedef struct {
    Arena *arena;
    RegionStores *stores;
    const Parameter *parameters;
    Places places;
} StoreSearch;

static void add_store(const StoreSearch *search, RegionStore store) {
    if (store.place.holder == NO_HOLDER ||
        store.place.holder >= search->places.kernel->parameters.count ||
        (search->parameters && !parameter_is_bound(&search->parameters[store.place.holder])))
        store = (RegionStore){{.holder = NO_HOLDER}, .only_reals = store.only_reals};
    if (search->stores->list.count >= MOST_EXACT_STORES)
        store.bytes = 0;
    if (store.bytes)
        store.only_reals = false; /* forgetting just those bytes needs no appeal to types */
    else
        store.place.offset = 0;
    vector_each(known, &search->stores->list) {
        if (known->bytes != store.bytes || !same_member(known->place, store.place))
            continue;
        known->only_reals &= store.only_reals;
        known->escapes |= store.escapes;
        return;
    }
    vector_push(search->arena, &search->stores->list, store);
}

static void add_write(const StoreSearch *search, const IrExpr *address, IrType type,
                      int64_t bytes) {
    const IrVar *base = pointers_base(&search->places.pointers, address);
    if (base && base->storage != IR_SCALAR)
        return;
    RegionStore store = {.bytes = bytes,
                         .only_reals = ir_is_real(type) &&
                                       !may_alias(&search->places.kernel->scope, type, IR_I32)};
    if (!locate_address(&search->places, address, &store.place)) {
        store.bytes = 0;
        if (!locate_pointer(&search->places, address, &store.place))
            store.place.holder = NO_HOLDER;
    }
    search->stores->moves_pointers |= type == IR_POINTER;
    add_store(search, store);
}

static void add_statement(const StoreSearch *search, const IrStmt *statement) {
    const IrExpr *const *operands = statement->operands.items;
    int count = statement->operands.count;
    if (statement->kind == IR_COPY || statement->kind == IR_ZERO) {
        const IrExpr *size = operands[count - 1];
        bool is_known = size->op == IR_CONSTANT && (uint64_t)size->constant.integer <= INT32_MAX;
        add_write(search, operands[0], IR_VOID, is_known ? size->constant.integer : 0);
    } else if (writes_first_operand(statement) && count > 1) {
        IrType type = operands[1]->type;
        add_write(search, operands[0], type, (int64_t)ir_type_bytes(type) * (count - 1));
    } else if (statement->kind == IR_CALL && statement->callee.function) {
        add_store(search, (RegionStore){.place.holder = NO_HOLDER});
    } else if (statement->kind == IR_CALL) {
        for (int k = 0; k < count; k++)
            if (operands[k]->type == IR_POINTER && operands[k]->op != IR_STRING)
                add_write(search, operands[k], IR_VOID, 0);
    }
}

void add_block_stores(Arena *arena, RegionStores *stores, const Places *places,
                      const Parameter *parameters) {
    SCRATCH_ARENA(scratch);
    ir_each_statement(statement, scratch, &places->kernel->body)
        add_statement(&(StoreSearch){arena, stores, parameters, *places}, *statement);
}

void add_stores(Arena *arena, RegionStores *stores, const IrKernel *kernel,
                const Parameter *parameters) {
    SCRATCH_ARENA(scratch);
    StoreSearch search = {arena, stores, parameters, places_of(scratch, kernel)};
    add_block_stores(arena, stores, &search.places, parameters);
    vector_each(result, &kernel->results)
        add_store(&search, (RegionStore){{.holder = result->home->id},
                                         .bytes = ir_type_bytes(result->reduction.variable->type)});
    vector_each(result, &kernel->array_results)
        add_store(&search, (RegionStore){.place.holder = result->home->id});
    vector_each(parameter, &kernel->parameters)
        if (set_has(search.places.pointers.escaped, *parameter))
            add_store(&search, (RegionStore){{.holder = (*parameter)->id}, .escapes = true});
}

bool is_safe_from_reals(const IrScope *scope, Member member) {
    return !may_alias(scope, IR_F64, member_read_as(member)) && !ir_is_real(member.type);
}

bool may_change_member(const RegionStores *stores, const IrScope *scope, Member member) {
    vector_each(store, &stores->list) {
        const Member *place = &store->place;
        if (place->holder == NO_HOLDER ? !member.hops : !are_siblings(place, &member))
            continue;
        if (store->bytes
                ? place->offset < member_end(member) && member.offset < place->offset + store->bytes
                : !store->only_reals || !is_safe_from_reals(scope, member))
            return true;
    }
    return false;
}
