#include "front/bare_pointers.h"

static bool points_to_struct(const Type *type) {
    return type->kind == TYPE_POINTER && type->element->kind == TYPE_RECORD;
}

/* Whether the item is an error unless a struct of this type is present, or a part of one. */
static bool needs_present(const Item *item, const Type *wanted) {
    ClauseKind kind = item->clause->kind;
    if (kind != CLAUSE_PRESENT && kind != CLAUSE_UPDATE_SELF && kind != CLAUSE_UPDATE_DEVICE)
        return false;
    const Expr *part = item->base;
    if (part->type->kind == TYPE_POINTER)
        return points_to_struct(part->type) && is_same_struct(part->type->element, wanted);
    for (; part; part = enclosing_object(part))
        if (part->type->kind == TYPE_RECORD && is_same_struct(part->type, wanted))
            return true;
    return false;
}

static bool is_needed_present(const Front *front, const Type *wanted) {
    vector_each(marker, &front->source->markers)
        vector_each(item, &marker->items)
            if (needs_present(item, wanted))
                return true;
    return false;
}

void find_holders(Front *front) {
    vector_each(marker, &front->source->markers)
        vector_each(item, &marker->items) {
            const Expr *whole = item->base->kind == EXPR_MEMBER ? operand(item->base, 0) : NULL;
            if (whole && item->base->type->kind == TYPE_POINTER &&
                whole->kind == EXPR_DEREFERENCE && as_variable(operand(whole, 0)))
                table_set(&front->holders, item->root, item);
        }
}

bool means_one_struct(const Front *front, const Item *item) {
    const Symbol *pointer = as_variable(item->base);
    ClauseKind kind = item->clause->kind;
    return pointer && kind >= CLAUSE_COPY && kind <= CLAUSE_CREATE &&
           !item->written->sections.count && points_to_struct(pointer->type) &&
           table_get(&front->holders, pointer) && is_needed_present(front, pointer->type->element);
}
