#include "analysis/effects.h"

#include "ir/walk.h"

const IrExpr *address_base(const IrExpr *address) {
    while (address->op == IR_OFFSET)
        address = address->operands[0];
    return address;
}

const IrVar *address_root(const IrExpr *address) {
    const IrExpr *base = address_base(address);
    return base->op == IR_VARIABLE ? base->variable : NULL;
}

const IrVar *fixed_root(const IrExpr *address, int64_t *offset) {
    for (*offset = 0; address->op == IR_OFFSET && address->operands[1]->op == IR_CONSTANT;
         address = address->operands[0])
        *offset += address->operands[1]->constant.integer;
    return address->op == IR_VARIABLE ? address->variable : NULL;
}

bool writes_first_operand(const IrStmt *statement) {
    IrStmtKind kind = statement->kind;
    return kind == IR_STORE || kind == IR_COPY || kind == IR_ZERO || kind == IR_ATOMIC;
}

bool reads_volatile(const IrExpr *expr) {
    for (int k = 0; expr->has_load && k < expr->operand_count; k++)
        if (reads_volatile(expr->operands[k]))
            return true;
    return expr->flags & IR_VOLATILE;
}

bool may_trap(const IrExpr *expr) {
    bool divides = (expr->op == IR_DIVIDE || expr->op == IR_REMAINDER) && ir_is_integer(expr->type);
    const IrExpr *least = divides ? expr->operands[1] : NULL;
    if (least && least->op == IR_MAX)
        least = least->operands[1];
    return expr->op == IR_LOAD ||
           (least && (least->op != IR_CONSTANT || least->constant.integer <= 0));
}

bool may_trap_anywhere(const IrExpr *expr) {
    for (int k = 0; k < expr->operand_count; k++)
        if (may_trap_anywhere(expr->operands[k]))
            return true;
    return may_trap(expr);
}

bool may_raise(const IrExpr *expr) {
    IrType type = expr->operand_count ? expr->operands[0]->type : IR_VOID;
    return (ir_is_real(type) || ir_is_complex(type)) && !(expr->flags & IR_FAST);
}

bool has_effects(const IrBlock *block, bool count_slots) {
    vector_each(item, block) {
        const IrStmt *statement = *item;
        if (writes_first_operand(statement)) {
            const IrVar *root = address_root(statement->operands.items[0]);
            if (count_slots || !root || root->storage == IR_SCALAR)
                return true;
        }
        if (statement->kind == IR_CALL || has_effects(&statement->body, count_slots) ||
            has_effects(&statement->otherwise, count_slots))
            return true;
    }
    return false;
}

int *count_jumps(const IrScope *scope, const IrBlock *block) {
    int *jumps = arena_array(scope->arena, int, scope->label_count);
    ir_each_statement(statement, scope->arena, block)
        if ((*statement)->kind == IR_GOTO)
            jumps[(*statement)->label]++;
    return jumps;
}

bool has_exit(const IrScope *scope, const IrBlock *block) {
    if (!ir_contains(block, IR_GOTO))
        return false;
    bool *inside = arena_array(scope->arena, bool, scope->label_count);
    ir_each_statement(statement, scope->arena, block)
        if ((*statement)->kind == IR_LABEL)
            inside[(*statement)->label] = true;
    ir_each_statement(statement, scope->arena, block)
        if ((*statement)->kind == IR_GOTO && !inside[(*statement)->label])
            return true;
    return false;
}

const bool *boundaries_crossed(const IrScope *scope, const IrBlock *block) {
    bool *crossed = arena_array(scope->arena, bool, block->count + 1);
    if (!ir_contains(block, IR_GOTO))
        return crossed;
    /* The last statement that names each label; then how far the open labels reach. */
    int *last = arena_array(scope->arena, int, scope->label_count);
    for (int sweep = 0, reach = 0; sweep < 2; sweep++)
        for (int k = 0; k < block->count; k++) {
            crossed[k] = sweep == 1 && k > 0 && reach >= k;
            IrBlock one = ir_slice(block, k, 1), all = ir_all_statements(scope->arena, &one);
            vector_each(statement, &all) {
                if ((*statement)->kind != IR_LABEL && (*statement)->kind != IR_GOTO)
                    continue;
                if (sweep == 0)
                    last[(*statement)->label] = k;
                else if (last[(*statement)->label] > reach)
                    reach = last[(*statement)->label];
            }
        }
    return crossed;
}
