#include "analysis/alignment.h"

#include <sys/param.h>

static int lowest_bit(int64_t value) {
    uint64_t bits = (uint64_t)value | WIDEST_ACCESS_BYTES;
    return (int)(bits & -bits);
}

int alignment_of(const Alignments *alignments, const IrExpr *expr) {
    IrOp op = expr->op;
    if (!ir_is_integer(expr->type) && expr->type != IR_POINTER)
        return 1;
    if (op == IR_CONSTANT)
        return lowest_bit(expr->constant.integer);
    if (op == IR_VARIABLE && expr->variable->storage != IR_SCALAR)
        return lowest_bit(expr->variable->alignment);
    if (op == IR_VARIABLE) {
        int id = expr->variable->id;
        if (id >= alignments->count)
            return alignments->is_hoped && expr->type == IR_POINTER ? WIDEST_ACCESS_BYTES : 1;
        return MAX(alignments->multiple_of[id], 1);
    }
    if (op == IR_LOAD && expr->type == IR_POINTER && alignments->is_hoped)
        return WIDEST_ACCESS_BYTES;
    if (op == IR_SELECT)
        return lowest_bit(alignment_of(alignments, expr->operands[1]) |
                          alignment_of(alignments, expr->operands[2]));
    if (op == IR_CAST || op == IR_NEGATE)
        return alignment_of(alignments, expr->operands[0]);
    if (op != IR_ADD && op != IR_SUBTRACT && op != IR_OFFSET && op != IR_MULTIPLY && op != IR_AND)
        return 1;
    int a = alignment_of(alignments, expr->operands[0]),
        b = alignment_of(alignments, expr->operands[1]);
    if (op == IR_MULTIPLY)
        return MIN(a * b, WIDEST_ACCESS_BYTES);
    return op == IR_AND ? MAX(a, b) : MIN(a, b);
}

static int alignment_given(const Alignments *alignments, const IrStmt *statement) {
    if (statement->kind != IR_ASSIGN && statement->kind != IR_FOR)
        return 1;
    int multiple = alignment_of(alignments, statement->operands.items[0]);
    return statement->kind == IR_FOR
               ? lowest_bit(multiple |
                            alignment_of(alignments, statement->operands.items[IR_FOR_STEP]))
               : multiple;
}

/* A variable has the least that any statement gives it. All start at the most, and only fall. */
static Alignments solve(const IrKernel *kernel, const Facts *facts, bool is_hoped) {
    enum { MOST_ROUNDS = 16 };
    Arena *arena = kernel->scope.arena;
    int count = kernel->scope.variable_count;
    Alignments alignments = {arena_array(arena, int, count), count, is_hoped};
    int *multiple_of = alignments.multiple_of;
    IrBlock givers = {0};
    ir_each_statement(item, arena, &kernel->body)
        if ((*item)->variable && (*item)->kind != IR_DECLARE) {
            multiple_of[(*item)->variable->id] = WIDEST_ACCESS_BYTES;
            vector_push(arena, &givers, *item);
        }
    for (int k = 0; k < kernel->parameters.count; k++)
        multiple_of[k] = facts->multiple_of ? MIN(facts->multiple_of[k], WIDEST_ACCESS_BYTES) : 0;
    bool fell = true;
    for (int round = 0; fell; round++) {
        fell = false;
        vector_each(giver, &givers) {
            int *own = &multiple_of[(*giver)->variable->id];
            int given = round < MOST_ROUNDS ? alignment_given(&alignments, *giver) : 1;
            fell |= given < *own;
            *own = MIN(*own, given);
        }
    }
    return alignments;
}

Alignments alignments_find(const IrKernel *kernel, const Facts *facts) {
    return solve(kernel, facts, false);
}

Alignments alignments_hoped(const IrKernel *kernel, const Facts *facts) {
    return solve(kernel, facts, true);
}

int polynomial_alignment(const Alignments *alignments, const Polynomial *polynomial) {
    int least = WIDEST_ACCESS_BYTES;
    vector_each(term, &polynomial->terms) {
        int multiple = lowest_bit(term->coefficient);
        for (int k = 0; k < term->degree; k++)
            multiple = lowest_bit((int64_t)multiple * alignment_of(alignments, term->atoms[k]));
        least = MIN(least, multiple);
    }
    return least;
}
