/* Makes `?:`, `&&` and `||` expressions again, so that a reduction is seen as in C.
 *
 *     t = 0; if (ok) t = a[i] > 0; ok = t;    ->    ok = ok && a[i] > 0;
 *
 * Legal for a temporary that only the next statement reads, since the IR's choices are lazy. */
#include "frontend/cxx/lift/cxx_lifter.h"

#include "analysis/effects.h"
#include "analysis/reductions.h"
#include "ir/walk.h"

enum { LARGEST_CHOICE = 200 };

typedef struct {
    IrScope *scope;
    int *reads; /* by variable */
    const IrStmt *definition;
} ChoiceFolding;

const IrExpr *cxx_choice(IrScope *scope, const IrExpr *test, const IrExpr *chosen,
                         const IrExpr *other) {
    if (ir_is_truth(chosen) && ir_is_constant(other, 0))
        return ir_binary(scope, IR_LOGICAL_AND, test, chosen);
    if (ir_is_truth(other) && ir_is_constant(chosen, 1))
        return ir_binary(scope, IR_LOGICAL_OR, test, other);
    const IrExpr *extremum = fold_extremum(scope, test, chosen, other);
    return extremum ? extremum : ir_select(scope, test, chosen, other);
}

static bool sets_temporary(const IrStmt *statement) {
    return statement && statement->kind == IR_ASSIGN && !statement->variable->name &&
           statement->operands.items[0]->size <= LARGEST_CHOICE &&
           !reads_volatile(statement->operands.items[0]) &&
           !ir_reads(statement, statement->variable);
}

static IrStmt *last_of(const IrBlock *block) {
    return block->count ? block->items[block->count - 1] : NULL;
}

/* An empty arm leaves what the statement before has set. */
static void fold_branch(IrScope *scope, IrBlock *before, IrStmt *branch) {
    if (branch->kind != IR_IF || branch->body.count > 1 || branch->otherwise.count > 1 ||
        branch->body.count + branch->otherwise.count == 0)
        return;
    const IrStmt *chosen = last_of(branch->body.count ? &branch->body : before);
    const IrStmt *other = last_of(branch->otherwise.count ? &branch->otherwise : before);
    if (!sets_temporary(chosen) || !sets_temporary(other) || chosen->variable != other->variable ||
        ir_reads(branch, chosen->variable))
        return;
    before->count -= !branch->body.count || !branch->otherwise.count;
    branch->operands.items[0] = cxx_choice(scope, branch->operands.items[0],
                                           chosen->operands.items[0], other->operands.items[0]);
    *branch = (IrStmt){IR_ASSIGN, .at = branch->at, .variable = chosen->variable,
                       .operands = branch->operands};
}

static const IrExpr *substitute_definition(const IrExpr *expr, void *context) {
    const IrStmt *definition = ((const ChoiceFolding *)context)->definition;
    return ir_is_variable(expr, definition->variable) ? definition->operands.items[0] : expr;
}

static void forward_temporaries(ChoiceFolding *folding, IrBlock *before, IrStmt *statement) {
    while (
        (statement->kind == IR_ASSIGN || statement->kind == IR_STORE || statement->kind == IR_IF) &&
        sets_temporary(folding->definition = last_of(before)) &&
        folding->reads[folding->definition->variable->id] == 1 &&
        ir_reads(statement, folding->definition->variable)) {
        vector_each(operand, &statement->operands)
            *operand = ir_map(folding->scope, *operand, substitute_definition, folding);
        before->count--;
    }
}

static void fold_block(ChoiceFolding *folding, IrBlock *block) {
    IrBlock folded = {0};
    vector_each(statement, block) {
        fold_block(folding, &(*statement)->body);
        fold_block(folding, &(*statement)->otherwise);
        forward_temporaries(folding, &folded, *statement);
        fold_branch(folding->scope, &folded, *statement);
        forward_temporaries(folding, &folded, *statement);
        vector_push(folding->scope->arena, &folded, *statement);
    }
    *block = folded;
}

void cxx_fold_choices(IrScope *scope, IrBlock *body) {
    ChoiceFolding folding = {scope,
                             .reads = arena_array(scope->arena, int, scope->variable_count + 1)};
    ir_each_expr(expr, scope->arena, body)
        if ((*expr)->op == IR_VARIABLE)
            folding.reads[(*expr)->variable->id]++;
    fold_block(&folding, body);
}
