/* Code before a parallel loop that only reads may be run by every gang in place of one, but only if
 * the loop leaves that memory alone: a gang may start after another has finished.
 *
 *     pivot = a[k];
 *     for j in k + 1 .. n:  a[j] /= pivot;    ->    if a + 8*k lies outside a[k + 1 .. n] */
#include "analysis/dependence/ranges.h"

#include "analysis/dependence/proof.h"
#include "analysis/dependence/subscripts.h"
#include "ir/build.h"
#include "ir/walk.h"

/* The test may compute an address again if it is sure to have been read, and has not changed. */
static AddressRange range_read(IrScope *scope, const IrBlock *before, const Access *read) {
    int at = 0;
    while (at < before->count && before->items[at] != read->statement)
        at++;
    IrBlock rest = ir_slice(before, at, before->count - at);
    bool is_located = rest.count && read->is_certain &&
                      !expr_reads_any(read->address, variables_assigned(scope, &rest));
    const IrExpr *start = ir_cast(scope, IR_I64, read->address);
    return (AddressRange){ir_integer(scope, IR_I32, is_located), start,
                          ir_binary_with(scope, IR_ADD, start, read->bytes)};
}

const IrExpr *early_reads_survive(IrScope *scope, const IrBlock *code,
                                  const AliasAssumptions *assumed) {
    Arena *arena = arena_create();
    IrBlock before = ir_slice(code, 0, code->count - 1);
    IrScope scratch = *scope;
    scratch.arena = arena;
    Pointers pointers = pointers_trace(&scratch, code);
    AccessList reads = list_accesses(scope, arena, &pointers, &before), loop = {.scope = scope};
    Proof proof = proof_start(&loop, arena);
    vector_each(read, &reads.accesses) {
        if (read->writes || is_private_access(read))
            continue;
        if (!loop.levels.count)
            loop = list_subscripts(scope, arena, &pointers, code->items[before.count]);
        proof_add(&proof, read_survives(&loop, read, range_read(scope, &before, read), assumed));
    }
    const IrExpr *condition = proof_condition(&proof);
    arena_destroy(arena);
    return condition->size > LARGEST_CONDITION ? ir_integer(scope, IR_I32, 0) : condition;
}
