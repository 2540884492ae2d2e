#include "frontend/c/host/unit_program.h"

#include "frontend/c/host/host_reads.h"
#include "frontend/c/lower/builtin.h"
#include "ir/unit.h"
#include "ir/verify.h"

#include <string.h>

typedef struct {
    const Front *front;
    const Table *sites;
    Table variables; /* by symbol; an array's or a struct's holds its address */
    IrBuilder out;
    const bool *awaited; /* of the next launch */
} UnitRecorder;

static const IrVar *variable_of(UnitRecorder *unit, const Symbol *symbol) {
    if (!table_get(&unit->variables, symbol))
        table_set(&unit->variables, symbol,
                  (void *)ir_new_scalar(unit->out.scope, symbol->name, symbol->type->ir));
    return table_get(&unit->variables, symbol);
}

/* What has no form in the IR is a variable that nothing sets. */
static const IrExpr *unknown(const UnitRecorder *unit, IrType type) {
    return ir_use(unit->out.scope, ir_new_scalar(unit->out.scope, NULL, type ? type : IR_I32));
}

static const IrExpr *value_of(UnitRecorder *unit, const Expr *expr);

static const IrExpr *address_of_object(UnitRecorder *unit, const Expr *object) {
    if (object->kind == EXPR_DEREFERENCE)
        return value_of(unit, operand(object, 0));
    if (object->kind == EXPR_MEMBER && !object->position.bit_count)
        return ir_offset(unit->out.scope, address_of_object(unit, operand(object, 0)),
                         object->position.offset);
    return as_variable(object) && type_is_aggregate(object->type) ? value_of(unit, object)
                                                                  : unknown(unit, IR_POINTER);
}

static const IrExpr *operation_of(UnitRecorder *unit, const Expr *expr, IrOp op) {
    IrExpr node = {.op = op, .type = expr->type->ir};
    vector_each(each, &expr->operands)
        node.operands[node.operand_count++] = value_of(unit, *each);
    const Type *element = expr->type->element;
    bool is_sum = op == IR_ADD && node.operand_count == 2;
    if (is_sum && element && element->bytes > 0 && ir_is_integer(node.operands[1]->type))
        return ir_index(unit->out.scope, node.operands[0], node.operands[1], element->bytes);
    return expr->type->kind == TYPE_BOOL || ir_node_fault(&node) ? unknown(unit, node.type)
                                                                 : ir_expr(unit->out.scope, node);
}

static const IrExpr *value_of(UnitRecorder *unit, const Expr *expr) {
    IrScope *scope = unit->out.scope;
    IrType type = expr->type->ir;
    if (as_variable(expr))
        return ir_use(scope, variable_of(unit, expr->symbol));
    switch (type_is_scalar(expr->type) ? expr->kind : EXPR_UNSUPPORTED) {
    case EXPR_INTEGER:
        return ir_integer(scope, type, expr->integer);
    case EXPR_REAL:
        return type <= IR_F64 ? ir_real(scope, type, (double)expr->real) : unknown(unit, type);
    case EXPR_ADDRESS:
        return address_of_object(unit, operand(expr, 0));
    case EXPR_MEMBER:
    case EXPR_DEREFERENCE:
        return ir_load(scope, type, address_of_object(unit, expr));
    case EXPR_CAST:
        return operand(expr, 0)->type->ir == type ? value_of(unit, operand(expr, 0))
                                                  : operation_of(unit, expr, IR_CAST);
    case EXPR_UNARY:
    case EXPR_BINARY:
    case EXPR_LOGICAL:
        return operation_of(unit, expr, expr->op);
    case EXPR_CONDITIONAL:
        return operation_of(unit, expr, IR_SELECT);
    default:
        return unknown(unit, type);
    }
}

static void assign(UnitRecorder *unit, const Symbol *symbol, const IrExpr *value) {
    const IrVar *variable = variable_of(unit, symbol);
    if (value && value->type == variable->type)
        ir_assign(&unit->out, variable, value);
    else
        ir_declare(&unit->out, variable);
}

/* A region's argument is a variable that it names, or the length of one's rows. */
static const IrExpr *argument_of(UnitRecorder *unit, const Symbols *named, const Capture *capture) {
    vector_each(symbol, named) {
        if (strcmp((*symbol)->name, capture->name) == 0)
            return ir_use(unit->out.scope, variable_of(unit, *symbol));
        for (const Type *type = (*symbol)->type; type; type = type->element)
            if (type->extent && type->extent->name == capture->name && type->extent->length)
                return value_of(unit, type->extent->length);
    }
    return unknown(unit, capture->type);
}

/* What the region leaves in a scalar is unknown, and so is the address through which it does. */
static void record_launch(UnitRecorder *unit, const Stmt *construct, const RegionSite *site) {
    Arena *arena = unit->front->arena;
    Uses uses = statement_uses(arena, construct);
    Symbols named = {0};
    HostEffects effects = {0};
    effects_add_region(arena, &effects, construct, site);
    vector_each(symbol, &uses.symbols)
        if ((*symbol)->at < construct->start && !symbols_have(&effects.written, *symbol))
            vector_push(arena, &named, *symbol);
    IrStmt *launch = ir_add(&unit->out, IR_LAUNCH, NULL, NULL, NULL, NULL);
    launch->kernel = (int)(site - unit->front->translation->sites.items);
    launch->flags = *unit->awaited++ ? IR_VOLATILE : 0;
    vector_each(capture, &site->captures)
        vector_push(arena, &launch->operands, argument_of(unit, &named, capture));
    vector_each(symbol, &effects.written)
        assign(unit, *symbol, NULL);
}

static void record_statement(UnitRecorder *unit, const Stmt *statement);

/* Inlines the expression's call, if it has one. What that returns is unknown. */
static void record_call(UnitRecorder *unit, const Expr *expr) {
    each_expr(item, unit->front->arena, as_statement(expr)) {
        const Expr *call = *item;
        if (call->kind != EXPR_CALL || is_pure_builtin(call->symbol))
            continue;
        const Function *callee = call->symbol->function;
        for (int k = 0; k < call->operands.count; k++)
            assign(unit, callee->parameters.items[k], value_of(unit, operand(call, k)));
        record_statement(unit, callee->body);
    }
}

static void record_effects(UnitRecorder *unit, const Expr *expr) {
    if (expr->kind == EXPR_COMMA || expr->kind == EXPR_CAST) {
        vector_each(each, &expr->operands)
            record_effects(unit, *each);
        return;
    }
    record_call(unit, expr);
    if ((expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE) && as_variable(operand(expr, 0)))
        assign(unit, operand(expr, 0)->symbol,
               expr->kind == EXPR_ASSIGN ? value_of(unit, operand(expr, 1))
                                         : operation_of(unit, expr, expr->op));
}

static void record_loop(UnitRecorder *unit, const Stmt *loop) {
    record_statement(unit, loop->setup);
    IrBuilder outside = unit->out;
    IrScope *scope = outside.scope;
    int end = ir_new_label(scope);
    unit->out.block = &ir_add(&outside, IR_REPEAT, NULL, NULL, NULL, NULL)->body;
    IrBuilder last = unit->out;
    last.block = &ir_if(&unit->out, ir_not(scope, value_of(unit, loop->value)))->body;
    ir_goto(&last, end);
    /* A condition may count too, as `steps-- > 0` does. */
    Uses uses = expression_uses(unit->front->arena, loop->value);
    vector_each(symbol, &uses.symbols)
        if (use_of(&uses, *symbol).assignments)
            assign(unit, *symbol, NULL);
    record_statement(unit, loop->body);
    if (loop->step)
        record_effects(unit, loop->step);
    unit->out = outside;
    ir_label(&outside, end);
}

static void record_branch(UnitRecorder *unit, const Stmt *branch) {
    IrBuilder outside = unit->out;
    IrStmt *choice = ir_if(&outside, ir_truth(outside.scope, value_of(unit, branch->value)));
    unit->out.block = &choice->body;
    record_statement(unit, branch->body);
    unit->out.block = &choice->otherwise;
    record_statement(unit, branch->otherwise);
    unit->out = outside;
}

static void record_statement(UnitRecorder *unit, const Stmt *statement) {
    if (!statement)
        return;
    const RegionSite *site = statement->kind == STMT_DIRECTIVE
                                 ? table_get(unit->sites, statement->marker->directive)
                                 : NULL;
    if (site) {
        record_launch(unit, statement, site);
    } else if (statement->kind == STMT_FOR) {
        record_loop(unit, statement);
    } else if (statement->kind == STMT_IF) {
        record_branch(unit, statement);
    } else if (statement->kind == STMT_EXPRESSION) {
        record_effects(unit, statement->value);
    } else if (statement->kind == STMT_RETURN) {
        record_call(unit, statement->value);
    } else if (statement->kind == STMT_DECLARE) {
        const Expr *first = statement->symbol->initializer;
        record_call(unit, first);
        assign(unit, statement->symbol, first ? value_of(unit, first) : NULL);
    } else {
        record_statement(unit, statement->body);
        vector_each(child, &statement->children)
            record_statement(unit, *child);
    }
}

IrUnit record_unit(const Front *front, const Table *sites, const Stmt *const *statements, int count,
                   const bool *awaited, bool is_open) {
    IrUnit unit = {.scope.arena = front->arena, .is_open = is_open};
    UnitRecorder recorder = {front,
                             sites,
                             {.arena = front->arena},
                             {.scope = &unit.scope, .block = &unit.body},
                             awaited};
    for (int k = 0; k < count; k++)
        record_statement(&recorder, statements[k]);
    ir_list_members(&unit);
    return unit;
}
