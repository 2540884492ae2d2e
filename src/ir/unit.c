#include "ir/unit.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <string.h>

/* Each assignment may double an expression. */
enum { LARGEST_ARGUMENT = 100 };

static void forget(IrRenaming *values, const IrVar *variable) {
    values->values[variable->id] =
        ir_use(values->scope, ir_new_scalar(values->scope, NULL, variable->type));
}

static void forget_assigned(IrRenaming *values, const IrBlock *block) {
    ir_each_statement(statement, values->scope->arena, block)
        if ((*statement)->variable)
            forget(values, (*statement)->variable);
}

static void list_members(IrUnit *unit, IrRenaming *values, const IrBlock *block) {
    IrScope *scope = &unit->scope;
    vector_each(item, block) {
        IrStmt *statement = *item;
        IrBlock whole = ir_block_of(&statement);
        IrExprs operands = {0};
        vector_each(operand, &statement->operands)
            vector_push(scope->arena, &operands, ir_substitute(values, *operand));
        const IrExpr *assigned =
            statement->kind == IR_ASSIGN && operands.count ? operands.items[0] : NULL;
        if (statement->kind == IR_LAUNCH) {
            vector_push(
                scope->arena, &unit->members,
                (IrUnitMember){statement->kernel, operands, statement->flags & IR_VOLATILE});
        } else if (statement->kind == IR_REPEAT && !unit->is_open) {
            *values = ir_new_renaming(scope, scope->variable_count);
            list_members(unit, values, &statement->body);
        } else if (statement->kind == IR_REPEAT) {
            list_members(unit, values, &statement->body);
            forget_assigned(values, &whole);
        } else if (ir_contains(&statement->body, IR_LAUNCH)) {
            list_members(unit, values, &statement->body);
        } else if (ir_contains(&statement->otherwise, IR_LAUNCH)) {
            list_members(unit, values, &statement->otherwise);
        } else if (assigned && assigned->size <= LARGEST_ARGUMENT) {
            values->values[statement->variable->id] = assigned;
        } else {
            forget_assigned(values, &whole);
        }
    }
}

void ir_list_members(IrUnit *unit) {
    IrRenaming values = ir_new_renaming(&unit->scope, unit->scope.variable_count);
    list_members(unit, &values, &unit->body);
}

int ir_unit_count(const IrUnit *unit) {
    return unit->is_open ? 0 : unit->members.count;
}

const char *ir_unit_waits(Arena *arena, const IrModule *module, const IrUnit *unit) {
    int count = unit->is_open ? module->regions.count : unit->members.count, member = 0;
    char *waits = memset(arena_array(arena, char, count + 1), '-', (size_t)count);
    ir_each_statement(item, arena, &unit->body) {
        if ((*item)->kind != IR_LAUNCH)
            continue;
        if ((*item)->flags & IR_VOLATILE)
            waits[unit->is_open ? (*item)->kernel : member] = 'w';
        member++;
    }
    return waits;
}
