#include "analysis/nest.h"

#include "analysis/effects.h"
#include "analysis/variables.h"
#include "ir/build.h"

/* The one statement of `block` that is more than the declaration of a scalar, or NULL. */
static IrStmt *only_statement(const IrBlock *block) {
    IrStmt *only = NULL;
    vector_each(statement, block) {
        if ((*statement)->kind == IR_DECLARE && (*statement)->variable->storage == IR_SCALAR)
            continue;
        if (only)
            return NULL;
        only = *statement;
    }
    return only;
}

static bool extends_nest(const Nest *nest, const IrStmt *inner, bool merge) {
    if (!inner || !ir_is_parallel_loop(inner))
        return false;
    if (!inner->loop.collapsed && (!merge || nest->loops[0]->loop.keeps_gang_state))
        return false;
    for (int k = 0; k < nest->depth; k++)
        if (ir_reads(inner, nest->loops[k]->variable))
            return false;
    return true;
}

Nest nest_at(IrStmt *outermost, bool merge) {
    Nest nest = {0};
    IrStmt *loop = outermost;
    do {
        nest.loops[nest.depth++] = loop;
        nest.body = &loop->body;
        loop = only_statement(nest.body);
    } while (nest.depth < NEST_MAX_DEPTH && extends_nest(&nest, loop, merge));
    return nest;
}

Nest nest_of_kernel(const IrKernel *kernel, bool merge) {
    int count = kernel->body.count;
    if (count == 0 || kernel->gangs != IR_ANY_GANGS)
        return (Nest){0};
    IrStmt *last = kernel->body.items[count - 1];
    IrBlock before = ir_slice(&kernel->body, 0, count - 1);
    if (!ir_is_parallel_loop(last) || !(last->loop.levels & IR_GANG) ||
        has_effects(&before, false) || nest_levels(&before) > 0)
        return (Nest){0};
    vector_each(result, &kernel->results) {
        if (ir_assigns(&before, result->reduction.variable))
            return (Nest){0};
    }
    return nest_at(last, merge);
}

bool is_nest_index(const Nest *nest, const IrVar *variable) {
    for (int k = 0; k < nest->depth; k++)
        if (nest->loops[k]->variable->id == variable->id)
            return true;
    return false;
}

static bool has_pointer(const IrExpr *expr) {
    bool has = expr->type == IR_POINTER;
    for (int k = 0; !has && k < expr->operand_count; k++)
        has = has_pointer(expr->operands[k]);
    return has;
}

const IrExpr *furthest_end(const IrStmt *loop, int parameter_count) {
    const IrExpr *end = loop->operands.items[IR_FOR_END];
    while (
        end->op == IR_SELECT &&
        ir_expr_equal(end->operands[2], loop->operands.items[IR_FOR_FIRST]) &&
        (!is_function_of_first(end->operands[0], parameter_count) || has_pointer(end->operands[0])))
        end = end->operands[1];
    return end;
}

int nest_levels(const IrBlock *block) {
    int deepest = 0;
    vector_each(item, block) {
        IrStmt *statement = *item;
        int levels = ir_is_parallel_loop(statement) ? 1 + nest_levels(nest_at(statement, true).body)
                                                    : nest_levels(&statement->body);
        int other = nest_levels(&statement->otherwise);
        levels = other > levels ? other : levels;
        deepest = levels > deepest ? levels : deepest;
    }
    return deepest;
}
