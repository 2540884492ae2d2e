/* A C compiler that learns an argument of `exp` or `pow` computes the result itself, and may round
 * it otherwise than the C library. It learns more in a variant, so such arguments are hidden from
 * it in every version.
 *
 *     for k < order: s += pow(x[i], k)    ->    for k < order: s += pow(x[i], hidden(k))
 *
 * A literal is the same in all versions, and what comes from the program's data is never known,
 * unless the kernel has stored it. */
#include "backend/cpu/cpu_pipeline.h"

#include "analysis/effects.h"
#include "backend/cpu/vector/vectorize.h"
#include "ir/library.h"

static const IrLibraryFunction hidden[] = {{"hiddenf", IR_F32, {IR_F32}, .is_pure = true},
                                           {"hidden", IR_F64, {IR_F64}, .is_pure = true}};

typedef struct {
    IrScope *scope;
    VarSet data;   /* variables whose values no variant knows */
    VarSet filled; /* pointers behind which the kernel stores what it may know */
} Hiding;

static bool is_data(const Hiding *state, const IrExpr *expr) {
    if (expr->op == IR_VARIABLE)
        return set_has(state->data, expr->variable);
    if (expr->op == IR_LOAD) {
        const IrVar *root = address_root(expr->operands[0]);
        return ir_is_real(expr->type) &&
               (!root || (root->storage == IR_SCALAR && !set_has(state->filled, root)));
    }
    if (expr->op == IR_SELECT)
        return is_data(state, expr->operands[1]) && is_data(state, expr->operands[2]);
    for (int k = 0; k < expr->operand_count; k++)
        if (is_data(state, expr->operands[k]))
            return true;
    return false;
}

static const IrExpr *hide_operands(const IrExpr *expr, void *context) {
    const Hiding *state = context;
    if (expr->op != IR_MATH || expr->flags & IR_FAST || is_instruction(expr))
        return expr;
    const IrExpr *operands[IR_MAX_OPERANDS] = {0};
    for (int k = 0; k < expr->operand_count; k++) {
        const IrExpr *operand = operands[k] = expr->operands[k];
        if ((operand->type == IR_F32 || operand->type == IR_F64) && operand->op != IR_CONSTANT &&
            !is_data(state, operand))
            operands[k] = ir_math(state->scope, &hidden[operand->type == IR_F64], &operand);
    }
    return ir_with_operands(state->scope, expr, operands);
}

void hide_constants(PassContext *context) {
    IrKernel *kernel = context->kernel;
    Hiding state = {&kernel->scope, variables_assigned(&kernel->scope, &kernel->body),
                    set_new(&kernel->scope)};
    IrBlock all = ir_all_statements(kernel->scope.arena, &kernel->body);
    vector_each(parameter, &kernel->parameters)
        if (ir_is_real((*parameter)->type))
            set_add(state.data, *parameter);
    for (bool shrank = true; shrank;) {
        shrank = false;
        vector_each(item, &all) {
            const IrStmt *statement = *item;
            const IrVar *root =
                statement->kind == IR_STORE ? address_root(statement->operands.items[0]) : NULL;
            if (root && !set_has(state.filled, root) &&
                !is_data(&state, statement->operands.items[1])) {
                set_add(state.filled, root);
                shrank = true;
            }
            bool may_be_known = statement->kind == IR_FOR
                                    ? !(statement->loop.levels & IR_GANG)
                                    : statement->kind == IR_ASSIGN &&
                                          !is_data(&state, statement->operands.items[0]);
            if (!may_be_known || !set_has(state.data, statement->variable))
                continue;
            set_remove(state.data, statement->variable);
            shrank = true;
        }
    }
    ir_map_block(&kernel->scope, &kernel->body, hide_operands, &state);
}
