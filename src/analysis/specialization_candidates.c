#include "analysis/specialization_candidates.h"

#include "analysis/effects.h"
#include "analysis/nest.h"
#include "analysis/places.h"
#include "analysis/variables.h"
#include "ir/build.h"

enum { SCANNED_AS_CONDITION = DECIDES_OFFSET << 1 };

typedef struct {
    Arena *arena;
    const IrKernel *kernel;
    const IrExpr **definition; /* by id, of uniform variables that are assigned once */
    unsigned *visits;          /* by id: the roles for which that definition has been followed */
    Places places;
    SpecializationCandidates found;
} CandidateSearch;

static bool is_input(const CandidateSearch *search, const IrExpr *expr) {
    Member member;
    if (expr->op == IR_VARIABLE)
        return ir_is_integer(expr->type) && expr->variable->id < search->kernel->parameters.count;
    return ir_is_integer(expr->type) && locate_member(&search->places, expr, &member);
}

static bool is_uniform(const CandidateSearch *search, const IrExpr *expr) {
    if (is_input(search, expr) || expr->op == IR_CONSTANT)
        return true;
    if (expr->op == IR_VARIABLE)
        return search->definition[expr->variable->id];
    for (int k = 0; k < expr->operand_count; k++)
        if (!is_uniform(search, expr->operands[k]))
            return false;
    return expr->op != IR_LOAD && ir_is_integer(expr->type);
}

static const IrExpr *resolved(const CandidateSearch *search, const IrExpr *expr) {
    while (expr->op == IR_CAST ||
           (expr->op == IR_VARIABLE && search->definition[expr->variable->id]))
        expr = expr->op == IR_CAST ? expr->operands[0] : search->definition[expr->variable->id];
    return expr;
}

/* Definitions may each use the one before several times, so none is followed twice for a role. */
static bool was_visited(const CandidateSearch *search, const IrExpr *expr, unsigned role) {
    while (expr->op == IR_CAST)
        expr = expr->operands[0];
    if (expr->op != IR_VARIABLE)
        return false;
    unsigned before = search->visits[expr->variable->id];
    search->visits[expr->variable->id] |= role;
    return before & role;
}

static SpecializationCandidate *entry_for(CandidateSearch *search, const IrExpr *input) {
    vector_each(candidate, &search->found) {
        if (ir_expr_equal(candidate->value, input))
            return candidate;
    }
    vector_push(search->arena, &search->found, (SpecializationCandidate){.value = input});
    return &search->found.items[search->found.count - 1];
}

/* Marks the inputs of `expr`, those behind memory aside. */
static void mark(CandidateSearch *search, const IrExpr *expr, unsigned role) {
    if (was_visited(search, expr, role))
        return;
    expr = resolved(search, expr);
    if (is_input(search, expr))
        entry_for(search, expr)->roles |= role;
    else if (expr->op != IR_LOAD)
        for (int k = 0; k < expr->operand_count; k++)
            mark(search, expr->operands[k], role);
}

static void note_comparison(CandidateSearch *search, const IrExpr *input, int64_t constant) {
    input = resolved(search, input);
    if (!is_input(search, input))
        return;
    SpecializationCandidate *candidate = entry_for(search, input);
    vector_each(known, &candidate->compared_with) {
        if (*known == constant)
            return;
    }
    vector_push(search->arena, &candidate->compared_with, constant);
}

static void scan_condition(CandidateSearch *search, const IrExpr *condition) {
    if (was_visited(search, condition, SCANNED_AS_CONDITION))
        return;
    condition = resolved(search, condition);
    const IrExpr *a = condition->operands[0], *b = condition->operands[1];
    bool tests_equality = condition->op == IR_EQUAL || condition->op == IR_NOT_EQUAL;
    if (condition->op == IR_LOGICAL_AND || condition->op == IR_LOGICAL_OR) {
        scan_condition(search, a);
        scan_condition(search, b);
    } else if (tests_equality && ir_is_constant(b, 0) && ir_is_truth(a)) {
        scan_condition(search, a);
    } else if (is_uniform(search, condition)) {
        mark(search, condition, DECIDES_BRANCH);
        if (tests_equality && (a->op == IR_CONSTANT || b->op == IR_CONSTANT))
            note_comparison(search, b->op == IR_CONSTANT ? a : b,
                            (b->op == IR_CONSTANT ? b : a)->constant.integer);
        else
            note_comparison(search, condition, 0);
    }
}

static void scan_expr(CandidateSearch *search, const IrExpr *expr, bool in_address) {
    const IrExpr *a = expr->operands[0], *b = expr->operands[1];
    if (expr->op == IR_SELECT)
        scan_condition(search, a);
    if (ir_is_integer(expr->type) && expr->op == IR_MULTIPLY && in_address &&
        is_uniform(search, a) != is_uniform(search, b))
        mark(search, is_uniform(search, a) ? a : b, DECIDES_STRIDE);
    if (in_address && expr->op == IR_VARIABLE && expr->variable->is_bound)
        mark(search, expr, DECIDES_OFFSET);
    if (ir_is_integer(expr->type) && (expr->op == IR_DIVIDE || expr->op == IR_REMAINDER) &&
        is_uniform(search, b) && !is_uniform(search, a))
        mark(search, b, DECIDES_DIVISOR);
    for (int k = 0; k < expr->operand_count; k++)
        scan_expr(search, expr->operands[k], in_address || expr->op == IR_OFFSET);
}

SpecializationCandidates find_specialization_candidates(const IrScope *scope,
                                                        const IrKernel *kernel) {
    int count = kernel->scope.variable_count;
    CandidateSearch search = {
        scope->arena, kernel, arena_array(scope->arena, const IrExpr *, count),
        arena_array(scope->arena, unsigned, count), .places = places_of(scope->arena, kernel)};
    VarSet reassigned =
        variables_reassigned(&(IrScope){scope->arena, .variable_count = count}, &kernel->body);
    IrBlock all = ir_all_statements(scope->arena, &kernel->body);
    vector_each(item, &all)
        if ((*item)->kind == IR_ASSIGN && !set_has(reassigned, (*item)->variable) &&
            is_uniform(&search, (*item)->operands.items[0]))
            search.definition[(*item)->variable->id] = (*item)->operands.items[0];
    Nest nest = {0};
    vector_each(item, &all) {
        IrStmt *statement = *item;
        if (ir_is_parallel_loop(statement) && statement->loop.levels & IR_GANG)
            nest = nest_at(statement, true);
        bool counts_trips = statement->kind == IR_FOR;
        if (counts_trips && is_nest_index(&nest, statement->variable) &&
            ir_is_parallel_loop(statement))
            continue;
        if (statement->kind == IR_IF)
            scan_condition(&search, statement->operands.items[0]);
        vector_each(operand, &statement->operands) {
            if (counts_trips && is_uniform(&search, *operand))
                mark(&search, *operand, DECIDES_TRIPS);
            scan_expr(&search, *operand, false);
        }
    }
    vector_each(array, &kernel->array_results)
        mark(&search, array->reduction.bytes, DECIDES_TRIPS);
    return search.found;
}

const char *specialization_roles_text(Arena *arena, unsigned roles) {
    static const char *const names[] = {"a branch", "a trip count", "a stride", "a divisor",
                                        "an offset"};
    Text text = {.arena = arena};
    if (roles & DECIDES_STRIDE) /* each of Fortran's strides is marked as both */
        roles &= ~DECIDES_OFFSET;
    for (int k = 0; k < COUNT_OF(names); k++) {
        if (!(roles >> k & 1))
            continue;
        text_add(&text, !text.length ? "" : roles >> (k + 1) ? ", " : " and ");
        text_add(&text, names[k]);
    }
    return text_string(&text);
}
