/* Walks over the typed tree, and small questions about its nodes. */
#include "frontend/c/tree.h"

bool type_is_scalar(const Type *type) {
    return type->kind == TYPE_BOOL || type->kind == TYPE_NUMBER || type->kind == TYPE_POINTER;
}

bool type_is_integer(const Type *type) {
    return type_is_scalar(type) && ir_is_integer(type->ir);
}

bool type_is_floating(const Type *type) {
    return ir_is_real(type->ir) || ir_is_complex(type->ir);
}

bool type_is_aggregate(const Type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
}

/* The lengths that are written between `start` and `end`, and so evaluated there. */
static void visit_extents(const Visitor *visitor, const Type *type, unsigned start, unsigned end) {
    for (; type && type->is_variable; type = type->element) {
        const Expr *length = type->extent ? type->extent->length : NULL;
        if (length && length->at >= start && length->at < end)
            visit_expression(visitor, length);
    }
}

void visit_expression(const Visitor *visitor, const Expr *expr) {
    if (!expr || (visitor->expression && !visitor->expression(visitor->context, expr)))
        return;
    vector_each(each, &expr->operands)
        visit_expression(visitor, *each);
    if (expr->kind == EXPR_CAST)
        visit_extents(visitor, expr->type, expr->at, operand(expr, 0)->at);
    if (expr->kind == EXPR_STATEMENTS)
        visit_statement(visitor, expr->statements);
    if (expr->kind == EXPR_LIST)
        vector_each(part, &expr->parts)
            visit_expression(visitor, part->value);
}

void visit_statement(const Visitor *visitor, const Stmt *statement) {
    if (!statement || (visitor->statement && !visitor->statement(visitor->context, statement)))
        return;
    if (statement->kind == STMT_TYPEDEF)
        visit_extents(visitor, statement->type, statement->start, statement->end);
    if (statement->kind == STMT_DECLARE) {
        visit_extents(visitor, statement->symbol->type, statement->start, statement->end);
        visit_expression(visitor, statement->symbol->initializer);
    }
    visit_statement(visitor, statement->setup);
    visit_expression(visitor, statement->value);
    visit_expression(visitor, statement->step);
    visit_statement(visitor, statement->body);
    visit_statement(visitor, statement->otherwise);
    vector_each(child, &statement->children)
        visit_statement(visitor, *child);
}

static bool add_statement(void *context, const Stmt *statement) {
    TreeNodes *nodes = context;
    vector_push(nodes->arena, &nodes->statements, statement);
    return true;
}

static bool add_expr(void *context, const Expr *expr) {
    TreeNodes *nodes = context;
    vector_push(nodes->arena, &nodes->exprs, expr);
    return true;
}

/* Both lists end in NULL. */
TreeNodes all_nodes(Arena *arena, const Stmt *statement) {
    TreeNodes nodes = {.arena = arena};
    visit_statement(&(Visitor){add_statement, add_expr, &nodes}, statement);
    add_statement(&nodes, NULL);
    add_expr(&nodes, NULL);
    return nodes;
}

const Expr *without_casts(const Expr *expr) {
    while (expr->kind == EXPR_CAST)
        expr = operand(expr, 0);
    return expr;
}

const Stmt *without_braces(const Stmt *statement) {
    while (statement->kind == STMT_BLOCK && statement->children.count == 1)
        statement = statement->children.items[0];
    return statement;
}

Symbol *as_variable(const Expr *expr) {
    return expr->kind == EXPR_SYMBOL && !expr->symbol->function ? expr->symbol : NULL;
}

const Expr *enclosing_object(const Expr *expr) {
    if (expr->kind == EXPR_MEMBER || expr->kind == EXPR_PART)
        return operand(expr, 0);
    if (expr->kind != EXPR_DEREFERENCE)
        return NULL;
    const Expr *pointer = operand(expr, 0);
    while (pointer->kind == EXPR_BINARY)
        pointer = operand(pointer, 0);
    return pointer->kind == EXPR_ADDRESS ? operand(pointer, 0) : NULL;
}

bool is_packed(const Expr *expr) {
    return (expr->kind == EXPR_MEMBER || expr->kind == EXPR_DEREFERENCE) &&
           expr->position.is_packed;
}

Symbol *enclosing_variable(const Expr *expr) {
    while (enclosing_object(expr))
        expr = enclosing_object(expr);
    return as_variable(expr);
}

const Expr *access_root(const Expr *expr) {
    while (enclosing_object(expr))
        expr = enclosing_object(expr);
    if (expr->kind == EXPR_DEREFERENCE)
        for (expr = operand(expr, 0); expr->kind == EXPR_BINARY;)
            expr = operand(expr, 0);
    return expr;
}

static bool same_payload(const Expr *a, const Expr *b) {
    if (a->kind == EXPR_INTEGER)
        return a->integer == b->integer;
    if (a->kind == EXPR_REAL)
        return a->real == b->real;
    if (a->kind == EXPR_SYMBOL || a->kind == EXPR_CALL)
        return a->symbol == b->symbol;
    if (a->kind == EXPR_MEMBER)
        return a->position.offset == b->position.offset &&
               a->position.first_bit == b->position.first_bit;
    if (a->kind == EXPR_SIZE)
        return a->measured == b->measured;
    return a->operands.count > 0;
}

bool same_expression(const Expr *a, const Expr *b) {
    if (a == b)
        return true;
    if (a->kind != b->kind || a->op != b->op || a->height != b->height ||
        a->type->ir != b->type->ir || a->operands.count != b->operands.count || !same_payload(a, b))
        return false;
    for (int k = 0; k < a->operands.count; k++)
        if (!same_expression(operand(a, k), operand(b, k)))
            return false;
    return true;
}

static bool search_for(void *context, const Expr *expr) {
    const Expr **wanted = (const Expr **)context;
    if (*wanted && same_expression(expr, *wanted))
        *wanted = NULL;
    return *wanted;
}

bool occurs_in(const Expr *expr, const Expr *whole) {
    visit_expression(&(Visitor){.expression = search_for, .context = (void *)&expr}, whole);
    return !expr;
}

bool is_loop_directive(const Directive *directive) {
    return directive->kind == DIRECTIVE_LOOP || directive->has_loop;
}

bool is_data_clause(ClauseKind kind) {
    return kind != CLAUSE_PRIVATE && kind != CLAUSE_FIRSTPRIVATE && kind != CLAUSE_LASTPRIVATE &&
           kind != CLAUSE_REDUCTION;
}
