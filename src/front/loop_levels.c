/* The levels that a loop gets beyond those that its directive names (OpenACC 2.9.2 and 2.15.1). */
#include "front/nest.h"

/* A gang routine's open loops are spread over gangs. Any other runs whole in each gang. */
static unsigned levels_in_routine(const Function *function) {
    unsigned own = function->routine ? levels_of(function->routine) : 0;
    return own & IR_GANG ? 0 : (own & IR_WORKER) | IR_VECTOR;
}

static bool note_counting_statement(void *context, const Stmt *statement) {
    const Directive *directive =
        statement->kind == STMT_DIRECTIVE ? statement->marker->directive : NULL;
    *(bool *)context |= directive && directive->kind == DIRECTIVE_ATOMIC;
    return true;
}

static bool note_counting_store(void *context, const Expr *expr) {
    if ((expr->kind != EXPR_UPDATE && expr->kind != EXPR_ASSIGN) || as_variable(operand(expr, 0)))
        return true;
    Stmt value = {.kind = STMT_EXPRESSION, .value = operand(expr, 1)};
    *(bool *)context |= expr->kind == EXPR_UPDATE || occurs_in_statement(operand(expr, 0), &value);
    return true;
}

/* Would a second run of the loop change its results? */
static bool counts_its_runs(const Marker *marker, const Stmt *loop) {
    bool counts = directive_clause(marker->directive, CLAUSE_REDUCTION);
    visit_statement(&(Visitor){note_counting_statement, note_counting_store, &counts}, loop);
    return counts;
}

static bool is_gang_private(const Body *body, const Symbol *symbol) {
    vector_each(item, &body->statement->marker->items)
        if (item->root == symbol &&
            (item->clause->kind == CLAUSE_PRIVATE || item->clause->kind == CLAUSE_FIRSTPRIVATE))
            return true;
    const Binding *binding = table_get(&body->bindings, symbol);
    return binding && binding->parallel_depth >= 0;
}

static bool may_change_gang_state(const Body *body, const Marker *marker, const Stmt *loop) {
    Uses uses = statement_uses(body->arena, loop->body);
    vector_each(symbol, &uses.symbols)
        if (is_gang_private(body, *symbol) && !clause_names(marker, *symbol, CLAUSE_PRIVATE) &&
            (may_change(&uses, *symbol) || (*symbol)->type->kind == TYPE_POINTER))
            return true;
    return false;
}

/* The standard implies `gang` on an outermost `worker` or `vector` loop. Programs also use such
 * loops to prepare data for the rest of the region in each gang; those stay whole.
 * Without `num_gangs` pass/gangs.c settles it, since it knows which loops share a kernel. */
static bool implies_gang(const Body *body, const Marker *marker, const Stmt *loop) {
    if (body->construct->kind != DIRECTIVE_PARALLEL ||
        !directive_clause(body->construct, CLAUSE_NUM_GANGS))
        return false;
    const Stmt *only = without_braces(body->statement->body);
    return marker == body->statement->marker ||
           (only->kind == STMT_DIRECTIVE && only->marker == marker) ||
           (counts_its_runs(marker, loop) && !may_change_gang_state(body, marker, loop));
}

unsigned choose_levels(const Body *body, const LoopNest *nest, const Stmt *loop) {
    if (!nest->marker || nest->loop.order == IR_IN_ORDER)
        return 0;
    unsigned named = levels_of(nest->marker->directive);
    if (body->parallel_depth > 0)
        return named;
    if (body->function)
        return named ? named : levels_in_routine(body->function);
    return named && nest->loop.order == IR_INDEPENDENT && implies_gang(body, nest->marker, loop)
               ? named | IR_GANG
               : named;
}
