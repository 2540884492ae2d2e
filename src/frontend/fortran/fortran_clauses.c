/* How the `acc` dialect keeps clauses. */
#include "frontend/fortran/fortran_front.h"

int clause_entry(const MlirOp *op, const char *types) {
    static const char *const preferred[] = {"nvidia", "star", "none"};
    MlirSpans list = mlir_list(op, types);
    for (int k = 0; k < COUNT_OF(preferred); k++)
        vector_each(type, &list)
            if (span_has_word(*type, preferred[k]))
                return (int)(type - list.items);
    return -1;
}

MlirValues clause_operands(const MlirOp *op, MlirValues all, const char *types,
                           const char *segments, int *entry) {
    MlirSpans sizes = segments ? mlir_list(op, segments) : (MlirSpans){0};
    *entry = clause_entry(op, types);
    for (int k = 0, first = 0; k <= *entry; k++) {
        int64_t size = k < sizes.count ? span_integer(sizes.items[k]) : 1;
        if (size < 0 || size > all.count - first)
            break;
        if (k == *entry && size)
            return (MlirValues){all.items + first, (int)size, (int)size};
        first += (int)size;
    }
    return (MlirValues){0};
}

bool is_clause(const MlirOp *entry, const char *clause) {
    return span_has_word(mlir_attribute(entry, "dataClause"), clause);
}

MlirOps clause_items(const MlirOp *directive) {
    MlirOps items = {0};
    vector_each(operand, &directive->operands)
        if (mlir_made_by(*operand, CLAUSE_OPS))
            vector_push(directive->block->text->arena, &items, (*operand)->op);
    return items;
}
