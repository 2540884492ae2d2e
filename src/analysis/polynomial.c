#include "analysis/polynomial.h"

#include "ir/build.h"
#include "ir/walk.h"

static int64_t wrapping_product(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static int64_t wrapping_sum(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static bool same_atoms(const Term *a, const Term *b) {
    for (int k = 0; k < a->degree && a->degree == b->degree; k++)
        if (!ir_expr_equal(a->atoms[k], b->atoms[k]))
            return false;
    return a->degree == b->degree;
}

static void add_term(Arena *arena, Polynomial *sum, const Term *term) {
    if (term->degree == 0) {
        sum->constant = wrapping_sum(sum->constant, term->coefficient);
        return;
    }
    vector_each(present, &sum->terms) {
        if (!same_atoms(present, term))
            continue;
        present->coefficient = wrapping_sum(present->coefficient, term->coefficient);
        if (present->coefficient == 0)
            *present = sum->terms.items[--sum->terms.count];
        return;
    }
    if (term->coefficient != 0)
        vector_push(arena, &sum->terms, *term);
}

/* Keeps the atoms sorted, so that equal products have equal lists. */
static bool multiply_by_atom(Term *term, const IrExpr *atom) {
    if (term->degree == POLYNOMIAL_MAX_DEGREE)
        return false;
    int at = term->degree++;
    for (; at > 0 && term->atoms[at - 1]->hash > atom->hash; at--)
        term->atoms[at] = term->atoms[at - 1];
    term->atoms[at] = atom;
    return true;
}

static bool keeps_value(const IrExpr *cast) {
    IrType to = cast->type, from = cast->operands[0]->type;
    if (!ir_is_integer(from) && from != IR_POINTER)
        return false;
    return cast->flags & IR_EXACT || ir_type_bytes(to) == 8 ||
           (to == IR_I32 && ir_type_bytes(from) < 4);
}

/* Adds `factor * expr`; false where that passes a limit. */
static bool accumulate(Arena *arena, Polynomial *sum, const IrExpr *expr, Term factor) {
    const IrExpr *a = expr->operands[0], *b = expr->operands[1];
    IrOp op = expr->op;
    bool never_wraps = expr->type == IR_I32 || ir_type_bytes(expr->type) == 8;
    if (op == IR_CAST && keeps_value(expr))
        return accumulate(arena, sum, a, factor);
    if (never_wraps && (op == IR_ADD || op == IR_OFFSET || op == IR_SUBTRACT || op == IR_NEGATE)) {
        if (op != IR_NEGATE && !accumulate(arena, sum, a, factor))
            return false;
        if (op == IR_SUBTRACT || op == IR_NEGATE)
            factor.coefficient = wrapping_product(factor.coefficient, -1);
        return accumulate(arena, sum, op == IR_NEGATE ? a : b, factor);
    }
    if (never_wraps && op == IR_MULTIPLY) {
        Polynomial right = {0};
        if (!accumulate(arena, &right, b, factor))
            return false;
        vector_each(term, &right.terms) {
            if (!accumulate(arena, sum, a, *term))
                return false;
        }
        return !right.constant || accumulate(arena, sum, a, (Term){.coefficient = right.constant});
    }
    if (op == IR_CONSTANT)
        factor.coefficient = wrapping_product(factor.coefficient, expr->constant.integer);
    else if (!multiply_by_atom(&factor, expr))
        return false;
    add_term(arena, sum, &factor);
    return sum->terms.count <= POLYNOMIAL_MAX_TERMS;
}

Polynomial polynomial_of(Arena *arena, const IrExpr *expr) {
    Polynomial sum = {0};
    if (accumulate(arena, &sum, expr, (Term){.coefficient = 1}))
        return sum;
    Polynomial whole = {0};
    vector_push(arena, &whole.terms, (Term){.coefficient = 1, .degree = 1, .atoms = {expr}});
    return whole;
}

bool polynomials_parallel(const Polynomial *a, const Polynomial *b) {
    if (a->terms.count != b->terms.count)
        return false;
    vector_each(term, &a->terms) {
        bool found = false;
        for (int k = 0; k < b->terms.count && !found; k++)
            found = term->coefficient == b->terms.items[k].coefficient &&
                    same_atoms(term, &b->terms.items[k]);
        if (!found)
            return false;
    }
    return true;
}

bool polynomial_slope(const Polynomial *polynomial, const IrVar *variable, int64_t *slope) {
    *slope = 0;
    vector_each(term, &polynomial->terms) {
        for (int k = 0; k < term->degree; k++) {
            if (!ir_mentions(term->atoms[k], variable))
                continue;
            if (term->degree > 1 || term->atoms[k]->op != IR_VARIABLE)
                return false;
            *slope = term->coefficient;
        }
    }
    return true;
}
