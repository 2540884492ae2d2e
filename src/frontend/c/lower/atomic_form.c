/* The statements that `atomic` may stand before (OpenACC 2.12), brought to one form.
 * Below, x is the atomic location and v what captures it, as in the specification. */
#include "frontend/c/uses.h"

static bool is_computed_from(const Expr *value, const Expr *location) {
    if (same_expression(value, location))
        return true;
    if (value->kind != EXPR_BINARY && value->kind != EXPR_CAST)
        return false;
    vector_each(each, &value->operands)
        if (is_computed_from(*each, location))
            return true;
    return false;
}

/* x++, x op= e, x = x op e and x = e op x; with `or_write` also x = e. */
static bool match_change(const Expr *expr, bool or_write, AtomicForm *form) {
    if (expr->kind != EXPR_UPDATE && expr->kind != EXPR_ASSIGN)
        return false;
    form->location = operand(expr, 0);
    form->change = expr;
    return expr->kind == EXPR_UPDATE || or_write ||
           is_computed_from(operand(expr, 1), form->location);
}

/* v = x, for the x that is known. */
static bool match_capture(const Expr *expr, AtomicForm *form) {
    if (expr->kind != EXPR_ASSIGN)
        return false;
    form->capture = operand(expr, 0);
    return same_expression(without_casts(operand(expr, 1)), form->location);
}

static bool match_pair(const Stmt *block, AtomicForm *form) {
    if (block->kind != STMT_BLOCK || block->children.count != 2)
        return false;
    const Stmt *first = block->children.items[0], *second = block->children.items[1];
    if (first->kind != STMT_EXPRESSION || second->kind != STMT_EXPRESSION)
        return false;
    form->captures_old =
        match_change(second->value, true, form) && match_capture(first->value, form);
    return form->captures_old ||
           (match_change(first->value, false, form) && match_capture(second->value, form));
}

/* OpenMP's `if (x < e) x = e;` and `x = x < e ? e : x`. */
static bool match_comparison(const Stmt *statement, AtomicForm *form) {
    bool is_branch = statement->kind == STMT_IF && !statement->otherwise && statement->body;
    const Stmt *change = is_branch ? without_braces(statement->body) : statement;
    if (change->kind != STMT_EXPRESSION || change->value->kind != EXPR_ASSIGN)
        return false;
    match_change(change->value, true, form);
    const Expr *value = operand(change->value, 1), *choice = without_casts(value);
    if (!is_branch && (choice->kind != EXPR_CONDITIONAL || choice->operands.count != 3 ||
                       !same_expression(without_casts(operand(choice, 2)), form->location)))
        return false;
    form->condition = is_branch ? statement->value : operand(choice, 0);
    form->chosen = is_branch ? value : operand(choice, 1);
    return occurs_in(form->location, form->condition) && !occurs_in(form->location, form->chosen);
}

static bool match_compared_pair(const Stmt *block, AtomicForm *form) {
    for (int k = 0; block->kind == STMT_BLOCK && block->children.count == 2 && k < 2; k++) {
        const Stmt *capture = block->children.items[k];
        form->captures_old = k == 0;
        if (capture->kind == STMT_EXPRESSION &&
            match_comparison(block->children.items[1 - k], form) &&
            match_capture(capture->value, form))
            return true;
    }
    return false;
}

bool atomic_form(const Stmt *construct, AtomicForm *form) {
    const Directive *directive = construct->marker->directive;
    const Stmt *statement = without_braces(construct->body);
    bool captures = directive_clause(directive, CLAUSE_CAPTURE);
    bool reads = directive_clause(directive, CLAUSE_READ);
    *form = (AtomicForm){0};
    if (directive_clause(directive, CLAUSE_COMPARE))
        return (captures ? match_compared_pair : match_comparison)(statement, form);
    if (statement->kind != STMT_EXPRESSION)
        return captures && match_pair(statement, form);
    const Expr *expr = statement->value;
    if (directive_clause(directive, CLAUSE_WRITE))
        return expr->kind == EXPR_ASSIGN && match_change(expr, true, form);
    if (!captures && !reads)
        return match_change(expr, false, form);
    if (expr->kind != EXPR_ASSIGN)
        return false;
    const Expr *value = without_casts(operand(expr, 1));
    form->capture = operand(expr, 0);
    form->captures_old = reads || value->is_postfix;
    if (!reads)
        return match_change(value, false, form);
    form->location = value;
    return as_variable(value) || value->kind == EXPR_DEREFERENCE || value->kind == EXPR_MEMBER;
}
