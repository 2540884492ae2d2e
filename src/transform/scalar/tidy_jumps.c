#include "transform/scalar/simplify.h"

#include "analysis/effects.h"
#include "ir/build.h"

/* Each rewrite nests the rest of a block one level deeper. */
enum { DEEPEST_ELSE = 48 };

/* The labels that control reaches from some point without running a statement. */
typedef struct Next {
    int label;
    const struct Next *more;
} Next;

static bool is_next(const Next *next, int label) {
    while (next && next->label != label)
        next = next->more;
    return next != NULL;
}

static bool ends_in_jump_to(const IrBlock *block, const Next *next) {
    const IrStmt *last = block->count ? block->items[block->count - 1] : NULL;
    return last && last->kind == IR_GOTO && is_next(next, last->label);
}

typedef struct {
    Arena *arena;
    const int *jumps; /* by label, as the round started */
} Tidying;

static int jumps_in(const IrBlock *block, int label) {
    int count = 0;
    vector_each(item, block)
        count += ((*item)->kind == IR_GOTO && (*item)->label == label) +
                 jumps_in(&(*item)->body, label) + jumps_in(&(*item)->otherwise, label);
    return count;
}

/* A label that only the loop before it jumps to goes wherever that loop goes. */
static bool ends_run(const Tidying *state, const IrBlock *block, int k) {
    const IrStmt *label = block->items[k], *before = k ? block->items[k - 1] : NULL;
    if (label->kind != IR_LABEL)
        return false;
    return !before || (before->kind != IR_FOR && before->kind != IR_REPEAT) ||
           jumps_in(&before->body, label->label) != state->jumps[label->label];
}

static void tidy_block(const Tidying *state, IrBlock *block, const Next *next, int depth);

/* Tidies statements between two labels. */
static void tidy_run(const Tidying *state, const IrBlock *run, const Next *next, int depth,
                     IrBlock *out) {
    Arena *arena = state->arena;
    bool reachable = true;
    for (int k = 0; k < run->count; k++) {
        IrStmt *statement = run->items[k];
        IrBlock one = ir_slice(run, k, 1), rest = ir_slice(run, k + 1, run->count - k - 1);
        /* A jump past the declaration of an array may still use it. */
        if (!reachable && statement->kind == IR_DECLARE && statement->variable->bytes) {
            vector_push(arena, out, statement);
            continue;
        }
        if (!reachable && !ir_contains(&one, IR_LABEL))
            continue;
        reachable = statement->kind != IR_GOTO && statement->kind != IR_RETURN;
        if (statement->kind == IR_GOTO && is_next(next, statement->label) &&
            !ir_contains(&rest, IR_LABEL))
            continue;
        vector_push(arena, out, statement);
        bool is_branch = statement->kind == IR_IF;
        bool body_leaves = is_branch && ends_in_jump_to(&statement->body, next);
        if (depth < DEEPEST_ELSE &&
            (body_leaves || (is_branch && ends_in_jump_to(&statement->otherwise, next)))) {
            ir_append_all(arena, body_leaves ? &statement->otherwise : &statement->body, &rest);
            k = run->count - 1;
        }
        const Next *inner_next = is_branch && k == run->count - 1 ? next : NULL;
        tidy_block(state, &statement->body, inner_next, depth + 1);
        tidy_block(state, &statement->otherwise, inner_next, depth + 1);
    }
}

static void tidy_block(const Tidying *state, IrBlock *block, const Next *next, int depth) {
    Arena *arena = state->arena;
    IrBlock out = {0};
    for (int start = 0, end = 0; start < block->count; start = end) {
        while (end < block->count && !ends_run(state, block, end))
            end++;
        int labels_start = end;
        while (end < block->count && block->items[end]->kind == IR_LABEL)
            end++;
        const Next *after_run = end == block->count ? next : NULL;
        for (int k = labels_start; k < end; k++)
            after_run = arena_copy(arena, &(Next){block->items[k]->label, after_run}, sizeof(Next));
        IrBlock run = ir_slice(block, start, labels_start - start);
        IrBlock labels = ir_slice(block, labels_start, end - labels_start);
        tidy_run(state, &run, after_run, depth, &out);
        ir_append_all(arena, &out, &labels);
    }
    *block = out;
}

static bool drop_idle_label(const IrBuilder *builder, IrStmt *statement, void *jumps) {
    (void)builder;
    return statement->kind == IR_LABEL && !((const int *)jumps)[statement->label];
}

void tidy_jumps(IrScope *scope, IrBlock *body) {
    /* A label that goes may let the jumps around it go too. */
    bool changed = ir_contains(body, IR_LABEL);
    for (int round = 0; changed && round < 4; round++) {
        tidy_block(&(Tidying){scope->arena, count_jumps(scope, body)}, body, NULL, 0);
        changed = ir_expand_block(scope, body, drop_idle_label, count_jumps(scope, body));
    }
}
