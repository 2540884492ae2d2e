/* `declare target`: its functions become routines, and its variables those of a `declare`. */
#include "frontend/c/lower/lower.h"

void settle_declare_target(Front *front, Marker *marker) {
    Directive *directive = marker->directive;
    if (directive->nesting > 0) {
        vector_push(front->arena, &directive->clauses, (Clause){.kind = CLAUSE_COPYIN});
        vector_push(front->arena, &directive->clauses, (Clause){.kind = CLAUSE_LINK});
        vector_push(front->arena, &front->open_declares, marker);
    } else if (directive->nesting < 0 && front->open_declares.count) {
        front->open_declares.count--;
    } else if (directive->nesting < 0) {
        source_error(front->source, marker->start, "no 'declare target' is open here");
    }
}

void add_to_declare_target(Front *front, CXCursor declaration) {
    if (!front->open_declares.count ||
        (declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_FunctionDecl) ||
        clang_Location_isInSystemHeader(clang_getCursorLocation(declaration)))
        return;
    Marker *marker = front->open_declares.items[front->open_declares.count - 1];
    Symbol *symbol = read_symbol(front->reader, declaration);
    if (symbol->function) {
        symbol->function->routine = marker->directive;
        return;
    }
    /* The file that defines a variable maps it. */
    bool is_elsewhere = clang_Cursor_getStorageClass(declaration) == CX_SC_Extern &&
                        !clang_isCursorDefinition(declaration);
    Clause *clause = &marker->directive->clauses.items[is_elsewhere];
    ClauseItem written = {symbol->name, symbol->name,
                          .is_pointer = symbol->type->kind == TYPE_POINTER,
                          .is_constant = symbol->type->is_const};
    Expr base = {EXPR_SYMBOL, .type = symbol->type, .at = symbol->at, .symbol = symbol};
    vector_push(front->arena, &clause->items, written);
    vector_push(front->arena, &marker->items,
                (Item){clause, arena_copy(front->arena, &written, sizeof written), symbol,
                       arena_copy(front->arena, &base, sizeof base), .name = symbol->name});
}
