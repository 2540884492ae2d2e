/* Takes the end of an iteration out of the branches and early exits around it, so that a cut can
 * go before it.
 *
 *     if (c) {                      t = 0
 *         A                         if (c) { A;  if (d) continue;  t = 1 }
 *         if (d) continue     ->    if (t) B
 *         B
 *     }
 *
 * Legal when nothing follows those branches, and the only jumps across go to the iteration's end:
 * each iteration then runs the same statements as before, in the same order. */
#include "transform/fission/fission.h"

#include "analysis/effects.h"
#include "analysis/variables.h"
#include "ir/build.h"

typedef struct {
    IrScope *scope;
    const IrStmt *start;
    const IrVar *reached;
    IrBlock tail;  /* with the labels that stand for the end */
    IrBlock slots; /* the declarations that both sides may need */
} TailMove;

int count_before_end(const IrBlock *block) {
    int count = block->count;
    while (count && block->items[count - 1]->kind == IR_LABEL)
        count--;
    return count;
}

static bool move_tail(TailMove *move, IrBlock *block) {
    Arena *arena = move->scope->arena;
    int count = count_before_end(block), at = 0;
    while (at < count && block->items[at] != move->start)
        at++;
    IrStmt *last = count ? block->items[count - 1] : NULL;
    if (at == count && (!last || last->kind != IR_IF ||
                        !(move_tail(move, &last->body) || move_tail(move, &last->otherwise))))
        return false;
    IrBlock kept = {0}, rest = ir_slice(block, at, block->count - at);
    IrBlock labels = ir_slice(block, count, block->count - count);
    for (int k = 0; k < at; k++) {
        IrStmt *statement = block->items[k];
        bool is_slot = statement->kind == IR_DECLARE && statement->variable->bytes;
        vector_push(arena, is_slot ? &move->slots : &kept, statement);
    }
    if (at < count)
        ir_assign(&(IrBuilder){move->scope, &kept, move->start->at}, move->reached,
                  ir_integer(move->scope, IR_I32, 1));
    ir_append_all(arena, &kept, &labels);
    ir_append_all(arena, &move->tail, &rest);
    *block = kept;
    return true;
}

bool with_tail_last(Arena *arena, const IrKernel *kernel, const IrStmt *start, IrKernel *moved) {
    *moved = kernel_copy(arena, kernel);
    IrScope *scope = &moved->scope;
    IrBlock *body = nest_of_kernel(moved, true).body;
    IrBlock written = ir_all_statements(arena, &kernel->body);
    int number = 0;
    while (written.items[number] != start)
        number++;
    TailMove move = {scope, ir_all_statements(arena, &moved->body).items[number],
                     .reached = ir_new_scalar(scope, NULL, IR_I32)};
    if (!move_tail(&move, body) || has_exit(scope, body) || has_exit(scope, &move.tail))
        return false;
    /* An array of variable length ends with its block. */
    VarSet used = variables_read(scope, &move.tail);
    ir_each_statement(item, arena, body)
        if ((*item)->kind == IR_DECLARE && (*item)->operands.count &&
            set_has(used, (*item)->variable))
            return false;
    /* Messages name the loop's own line, rather than an earlier one of an inlined routine. */
    IrBuilder builder = {scope, &move.slots, start->at};
    for (int k = 0; k < move.tail.count && builder.at.line < kernel->at.line; k++)
        builder.at = move.tail.items[k]->at;
    ir_assign(&builder, move.reached, ir_integer(scope, IR_I32, 0));
    ir_append_all(arena, &move.slots, body);
    ir_if(&builder, ir_use(scope, move.reached))->body = ir_clone(scope, &move.tail);
    *body = move.slots;
    return true;
}
