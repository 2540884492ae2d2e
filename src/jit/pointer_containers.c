/* Which of a region's arguments hold pointers that its kernels follow. */
#include "jit/jit_region.h"

#include "analysis/accesses.h"

typedef struct {
    Parameter *parameters;
    int own_count;
    Pointers pointers;
    VarSet followed;
    bool grew;
} HolderSearch;

static void follow(HolderSearch *search, const IrExpr *expr) {
    if (expr->op == IR_VARIABLE) {
        search->grew |= !set_has(search->followed, expr->variable);
        set_add(search->followed, expr->variable);
    } else if (expr->op == IR_LOAD) {
        const IrVar *base = pointers_base(&search->pointers, expr->operands[0]);
        if (base && base->id < search->own_count)
            search->parameters[base->id].usage.holds_pointers = true;
    } else {
        for (int k = 0; k < expr->operand_count; k++)
            if (expr->operands[k]->type == IR_POINTER)
                follow(search, expr->operands[k]);
    }
}

/* What goes to the region's own storage may be loaded and followed later. */
static bool may_follow_operands(const HolderSearch *search, const IrStmt *statement) {
    if (statement->kind == IR_ASSIGN)
        return set_has(search->followed, statement->variable);
    if (statement->kind != IR_STORE)
        return true;
    const IrVar *base = pointers_base(&search->pointers, statement->operands.items[0]);
    return base && base->id >= search->own_count;
}

bool note_holders(const IrKernel *kernel, Parameter *parameters) {
    IrScope scope = kernel->scope;
    HolderSearch search = {parameters, kernel->region->parameters.count,
                           pointers_trace(&scope, &kernel->body), .followed = set_new(&scope)};
    AccessList list = list_accesses(&scope, scope.arena, &search.pointers, &kernel->body);
    vector_each(access, &list.accesses)
        follow(&search, access->address);
    IrBlock all = ir_all_statements(scope.arena, &kernel->body);
    do {
        search.grew = false;
        for (int at = all.count - 1; at >= 0; at--) {
            const IrStmt *statement = all.items[at];
            for (int k = 0; k < statement->operands.count; k++)
                if (statement->operands.items[k]->type == IR_POINTER &&
                    may_follow_operands(&search, statement))
                    follow(&search, statement->operands.items[k]);
        }
    } while (search.grew);
    bool keeps = !search.pointers.reads_unknown && !search.pointers.writes_unknown &&
                 !ir_contains(&kernel->body, IR_CALL);
    for (int k = 0; k < kernel->parameters.count; k++)
        keeps &= parameters[k].type != IR_POINTER ||
                 (parameters[k].source.kind != FROM_MEMBER && !takes_scalar_value(&parameters[k]));
    return keeps;
}
