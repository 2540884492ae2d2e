/* Counted loops. One is counted if its header only compares a variable with a bound, its latch
 * alone steps that variable, and it changes neither the bound nor the step.
 *
 *     i = 0;  head: if (!(i < n)) goto end;  A;  i = i + 1;  goto head    ->    for i 0 n 1: A */
#include "frontend/cxx/lift/cxx_lifter.h"

#include "analysis/aliasing.h"
#include "frontend/arithmetic.h"
#include "ir/library.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    CxxLifter *lifter;
    int header, latch, entry;
    bool is_promised; /* by a directive: nothing changes the bound, and the index does not wrap */
} CxxMatch;

static bool is_inside(const CxxMatch *match, LLVMValueRef value) {
    return LLVMIsAInstruction(value) &&
           flow_is_in_loop(match->lifter->graph.blocks, cxx_record(match->lifter, value)->block,
                           match->header);
}

static int count_inside(const CxxMatch *match, const LlvmValues *values) {
    int count = 0;
    vector_each(value, values)
        count += is_inside(match, *value);
    return count;
}

static CxxObject *variable_at(CxxLifter *lifter, LLVMValueRef address) {
    CxxObject *object = cxx_object(lifter, address);
    return object && object->is_variable ? object : NULL;
}

static bool may_overwrite_load(const CxxMatch *match, LLVMValueRef effect, LLVMValueRef load) {
    CxxLifter *lifter = match->lifter;
    if (!LLVMIsAStoreInst(effect))
        return !starts_with(llvm_callee(effect), "llvm.lifetime") &&
               !llvm_is_mark(effect, "loop") && !llvm_is_mark(effect, "nest") &&
               !llvm_is_mark(effect, "reduction") &&
               !(ir_library_find(llvm_callee(effect)) &&
                 ir_library_find(llvm_callee(effect))->is_pure);
    LLVMValueRef written = llvm_local_behind(LLVMGetOperand(effect, 1)),
                 read = llvm_local_behind(LLVMGetOperand(load, 0));
    if (variable_at(lifter, LLVMGetOperand(effect, 1)) || (written && read && written != read))
        return false;
    return may_alias(lifter->scope, cxx_type(lifter, LLVMTypeOf(load)),
                     cxx_type(lifter, LLVMTypeOf(LLVMGetOperand(effect, 0))));
}

static bool is_steady_load(const CxxMatch *match, LLVMValueRef load) {
    CxxLifter *lifter = match->lifter;
    int64_t offset;
    CxxObject *object =
        cxx_object(lifter, llvm_base(lifter->program, LLVMGetOperand(load, 0), &offset));
    if (object && object->is_variable)
        return !count_inside(match, &object->stores);
    if (match->is_promised ||
        (object && lifter->capturing &&
         cxx_captured_member(lifter, object, offset, cxx_likely_type(lifter, load))))
        return true;
    for (int k = 0; k < lifter->graph.count; k++) {
        if (!lifter->graph.blocks[k].predecessors.count ||
            !flow_is_in_loop(lifter->graph.blocks, k, match->header))
            continue;
        llvm_each_in_block(
            effect, lifter->blocks[k]) if (llvm_has_effects(effect) &&
                                           may_overwrite_load(match, effect, load)) return false;
    }
    return true;
}

/* What the loop computes of it must lie in `block`. */
static bool is_steady(const CxxMatch *match, LLVMValueRef value, int block, int *budget) {
    if (!is_inside(match, value))
        return true;
    const IrLibraryFunction *library = ir_library_find(llvm_callee(value));
    if (--*budget < 0 || cxx_record(match->lifter, value)->block != block ||
        (llvm_has_effects(value) && !(library && library->is_pure)) ||
        (LLVMIsALoadInst(value) && !is_steady_load(match, value)))
        return false;
    for (int k = 0; k < LLVMGetNumOperands(value); k++)
        if (!is_steady(match, LLVMGetOperand(value, (unsigned)k), block, budget))
            return false;
    return true;
}

static CxxObject *stepped_variable(const CxxMatch *match, LLVMValueRef value) {
    if (LLVMIsASExtInst(value) || LLVMIsAZExtInst(value))
        value = LLVMGetOperand(value, 0);
    CxxObject *object = LLVMIsALoadInst(value) && is_inside(match, value)
                            ? variable_at(match->lifter, LLVMGetOperand(value, 0))
                            : NULL;
    return object && count_inside(match, &object->stores) && !cxx_odd_bytes(LLVMTypeOf(value))
               ? object
               : NULL;
}

/* The index, perhaps widened, in one side of a test: `i`, `i + 1` or `double(i)`; or NULL. A sum
 * that may wrap, and a real, need a directive's word for it. */
static CxxObject *compared_index(const CxxMatch *match, LLVMValueRef side, CxxLoop *loop) {
    LLVMOpcode opcode = llvm_opcode(side);
    loop->shift = 0;
    loop->extension = opcode == LLVMSIToFP ? LLVMSExt : opcode == LLVMUIToFP ? LLVMZExt : opcode;
    if (opcode == LLVMSIToFP || opcode == LLVMUIToFP)
        return match->is_promised ? stepped_variable(match, LLVMGetOperand(side, 0)) : NULL;
    LLVMValueRef sum = opcode == LLVMSExt || opcode == LLVMZExt ? LLVMGetOperand(side, 0) : side;
    if ((!LLVMIsABinaryOperator(sum) ||
         (llvm_opcode(sum) != LLVMAdd && llvm_opcode(sum) != LLVMSub)))
        return stepped_variable(match, side);
    bool subtracts = llvm_opcode(sum) == LLVMSub, is_exact = LLVMGetNSW(sum) && !loop->is_unsigned;
    LLVMValueRef index = LLVMGetOperand(sum, 0), shift = LLVMGetOperand(sum, 1);
    if (!LLVMIsAConstantInt(shift) || !LLVMIsALoadInst(index) || loop->comparison == IR_NOT_EQUAL ||
        (!is_exact && (subtracts || !match->is_promised)))
        return NULL;
    loop->shift = (int32_t)LLVMConstIntGetSExtValue(shift);
    if (loop->shift != LLVMConstIntGetSExtValue(shift) || (!is_exact && loop->shift < 0))
        return NULL;
    loop->shift = subtracts ? -loop->shift : loop->shift;
    loop->extension = sum == side ? LLVMLoad : opcode;
    return stepped_variable(match, index);
}

static bool match_test(const CxxMatch *match, CxxLoop *loop) {
    static const IrOp comparisons[] = {IR_EQUAL,         IR_NOT_EQUAL, IR_GREATER,
                                       IR_GREATER_EQUAL, IR_LESS,      IR_LESS_EQUAL};
    static const IrOp opposite[] = {
        [IR_EQUAL] = IR_NOT_EQUAL,    [IR_NOT_EQUAL] = IR_EQUAL,    [IR_LESS] = IR_GREATER_EQUAL,
        [IR_LESS_EQUAL] = IR_GREATER, [IR_GREATER] = IR_LESS_EQUAL, [IR_GREATER_EQUAL] = IR_LESS};
    const FlowBlock *blocks = match->lifter->graph.blocks;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(match->lifter->blocks[match->header]);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
        return false;
    const int *ways = blocks[match->header].successors.items;
    bool stays = flow_is_in_loop(blocks, ways[0], match->header);
    LLVMValueRef test = LLVMGetCondition(branch);
    if (stays == flow_is_in_loop(blocks, ways[1], match->header))
        return false;
    for (; llvm_opcode(test) == LLVMXor && LLVMIsAConstantInt(LLVMGetOperand(test, 1));
         test = LLVMGetOperand(test, 0))
        stays = !stays;
    IrOp op;
    if (LLVMIsAICmpInst(test)) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
        op = comparisons[predicate - LLVMIntEQ - (predicate >= LLVMIntSGT ? 4 : 0)];
        loop->is_unsigned = predicate >= LLVMIntUGT && predicate <= LLVMIntULE;
    } else if (LLVMIsAFCmpInst(test) && LLVMGetFCmpPredicate(test) >= LLVMRealOGT &&
               LLVMGetFCmpPredicate(test) <= LLVMRealOLE) {
        op = comparisons[2 + LLVMGetFCmpPredicate(test) - LLVMRealOGT];
    } else {
        return false;
    }
    for (unsigned side = 0; side < 2 && !loop->index; side++) {
        IrOp seen = !side || op < IR_LESS ? op : op >= IR_GREATER ? op - 2 : op + 2;
        loop->comparison = stays ? seen : opposite[seen];
        loop->index = compared_index(match, LLVMGetOperand(test, side), loop);
        loop->bound = LLVMGetOperand(test, !side);
    }
    return loop->index && loop->comparison != IR_EQUAL;
}

/* Gives the store that steps the index, or NULL. `*may_wrap` is whether C++ lets that overflow. */
static LLVMValueRef match_step(const CxxMatch *match, CxxLoop *loop, bool *may_wrap) {
    CxxLifter *lifter = match->lifter;
    LLVMValueRef store = NULL;
    llvm_each_in_block(instruction, lifter->blocks[match->latch]) {
        if (store && LLVMIsALoadInst(instruction) &&
            LLVMGetOperand(instruction, 0) == loop->index->value)
            return NULL;
        if (LLVMIsAStoreInst(instruction) && LLVMGetOperand(instruction, 1) == loop->index->value)
            store = instruction;
    }
    if (!store || count_inside(match, &loop->index->stores) > 1)
        return NULL;
    LLVMValueRef next = LLVMGetOperand(store, 0);
    bool is_narrowed = LLVMIsATruncInst(next);
    next = is_narrowed ? LLVMGetOperand(next, 0) : next;
    LLVMOpcode opcode = llvm_opcode(next);
    if (opcode == LLVMGetElementPtr) {
        LLVMValueRef base = llvm_base(lifter->program, next, &loop->constant_step);
        return loop->constant_step && stepped_variable(match, base) == loop->index ? store : NULL;
    }
    if (opcode != LLVMAdd && opcode != LLVMSub)
        return NULL;
    unsigned side =
        opcode == LLVMAdd && stepped_variable(match, LLVMGetOperand(next, 1)) == loop->index;
    loop->step = LLVMGetOperand(next, !side);
    loop->subtracts = opcode == LLVMSub;
    if (LLVMIsAConstantInt(loop->step))
        loop->constant_step = (int64_t)((uint64_t)LLVMConstIntGetSExtValue(loop->step) *
                                        (loop->subtracts ? UINT64_MAX : 1));
    *may_wrap = is_narrowed || !LLVMGetNSW(next);
    return stepped_variable(match, LLVMGetOperand(next, side)) == loop->index ? store : NULL;
}

static bool is_moderate(LLVMValueRef bound) {
    return LLVMIsAConstantInt(bound) && LLVMConstIntGetSExtValue(bound) > INT32_MIN &&
           LLVMConstIntGetSExtValue(bound) < INT32_MAX;
}

static const char *match_direction(const CxxMatch *match, CxxLoop *loop, bool may_wrap) {
    int64_t step = loop->constant_step;
    bool is_unit = step == 1 || step == -1, is_inexact = loop->comparison == IR_NOT_EQUAL;
    loop->loop.downward = is_inexact ? step < 0 : loop->comparison >= IR_GREATER;
    if (step == INT64_MIN || (step && (step < 0) != loop->loop.downward) ||
        (!step && LLVMIsAConstantInt(loop->step)))
        return "its step leads away from its bound";
    if (is_inexact && (!step || (loop->step && !is_unit && !match->is_promised)))
        return "with '!=' its step must be a constant";
    bool is_strict = loop->comparison == IR_LESS || loop->comparison == IR_GREATER;
    if (loop->step && (may_wrap || (loop->is_unsigned && loop->loop.downward)) &&
        !match->is_promised && !(is_unit && is_strict && loop->extension == LLVMLoad))
        return "its index may wrap";
    bool may_be_endless =
        loop->step && (!step || (!is_strict && !is_inexact && !is_moderate(loop->bound)));
    if (may_be_endless && !match->is_promised && cxx_loop_has_exit(match->lifter, match->header))
        return "only a jump may end it";
    return NULL;
}

static bool is_used_after(const CxxMatch *match, LLVMValueRef value) {
    llvm_each_use(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_inside(match, user) &&
            !(match->is_promised &&
              match->lifter->graph.blocks[cxx_record(match->lifter, user)->block].is_dead_end))
            return true;
    }
    return false;
}

/* A directive makes its index private. Otherwise it is if nothing but the loop reads it. */
static void choose_privacy(const CxxMatch *match, CxxLoop *loop, LLVMValueRef step) {
    CxxLifter *lifter = match->lifter;
    CxxObject *index = loop->index;
    LLVMValueRef start = NULL;
    bool is_read_first = false, is_local = LLVMIsAAllocaInst(index->value);
    llvm_each_in_block(instruction, lifter->blocks[match->entry]) {
        is_read_first |=
            LLVMIsALoadInst(instruction) && LLVMGetOperand(instruction, 0) == index->value;
        if (LLVMIsAStoreInst(instruction) && LLVMGetOperand(instruction, 1) == index->value)
            start = instruction, is_read_first = false;
    }
    bool is_alone = is_local && start && count_inside(match, &index->loads) == index->loads.count;
    loop->is_private = is_alone || (loop->site &&
                                    (!is_local || (loop->loop.directive != IR_LOOP_SEQ &&
                                                   !cxx_loop_has_exit(lifter, match->header))) &&
                                    !directive_keeps_index(loop->site->directive, index->name));
    vector_each(load, &index->loads)
        loop->is_private &= !is_inside(match, *load) || !is_used_after(match, *load);
    llvm_each_in_block(instruction, lifter->blocks[match->header]) loop->is_private &=
        !is_used_after(match, instruction);
    if (!loop->is_private)
        return;
    cxx_record(lifter, step)->is_absorbed = true;
    loop->start = is_read_first ? NULL : start;
    if (loop->start)
        cxx_record(lifter, start)->is_absorbed = true;
    index->is_only_index = is_alone && index->stores.count == 2;
}

const char *cxx_match_loop(CxxLifter *lifter, int header, bool is_promised) {
    enum { MOST_NODES = 1000 };
    const FlowBlock *blocks = lifter->graph.blocks;
    const BlockNumbers *ways_in = &blocks[header].predecessors;
    CxxLoop loop = lifter->loops[header];
    CxxMatch match = {lifter, header, ways_in->items[ways_in->count - 1], ways_in->items[0],
                      is_promised};
    bool may_wrap = false;
    if (ways_in->count != 2 || blocks[match.latch].successors.count != 1 ||
        blocks[match.entry].successors.count != 1 || !match_test(&match, &loop))
        return "its condition does not compare its index with a bound";
    llvm_each_in_block(instruction, lifter->blocks[header]) {
        const IrLibraryFunction *library = ir_library_find(llvm_callee(instruction));
        if (llvm_has_effects(instruction) && !(library && library->is_pure))
            return "its condition has effects";
    }
    LLVMValueRef step = match_step(&match, &loop, &may_wrap);
    if (!step)
        return "it must add a step to its index, and change it in no other way";
    if (!is_steady(&match, loop.bound, header, &(int){MOST_NODES}) ||
        (loop.step && !is_steady(&match, loop.step, match.latch, &(int){MOST_NODES})))
        return "its bound or step changes as it runs";
    const char *problem = match_direction(&match, &loop, may_wrap);
    if (problem)
        return problem;
    choose_privacy(&match, &loop, step);
    if (!loop.step && !loop.is_private && !is_promised && !LLVMIsAAllocaInst(loop.index->value))
        return "another pointer may lead to its index";
    int *ways = blocks[header].successors.items, first = ways[0];
    if (!flow_is_in_loop(blocks, first, header))
        ways[0] = ways[1], ways[1] = first;
    loop.latch = match.latch;
    lifter->loops[header] = loop;
    return NULL;
}

/* ---- Lifting ---- */

static const IrExpr *without_offset(const IrExpr *address, int64_t *offset) {
    for (*offset = 0; address->op == IR_OFFSET && address->operands[1]->op == IR_CONSTANT;
         address = address->operands[0])
        *offset += address->operands[1]->constant.integer;
    return address;
}

/* A pointer's steps are counted from 0. */
static IrStmt *count_steps(CxxLifter *lifter, const CxxLoop *loop, const IrExpr *first,
                           const IrExpr *bound, const IrExpr **index) {
    IrScope *scope = lifter->scope;
    int64_t from, to, size = llabs(loop->constant_step);
    first = loop->start ? first : ir_hold(&lifter->out, first); /* the body changes the variable */
    const IrExpr *start = cxx_as(lifter, IR_I64, without_offset(first, &from)),
                 *end = cxx_as(lifter, IR_I64, without_offset(bound, &to));
    const IrExpr *bytes = ir_expr_equal(start, end) ? ir_integer(scope, IR_I64, 0)
                                                    : ir_binary(scope, IR_SUBTRACT, end, start);
    bytes = ir_binary_with(scope, IR_ADD, bytes, to - from);
    bytes = loop->loop.downward ? ir_unary(scope, IR_NEGATE, bytes) : bytes;
    bool is_inclusive = loop->comparison == IR_LESS_EQUAL || loop->comparison == IR_GREATER_EQUAL;
    int64_t slack = loop->comparison == IR_NOT_EQUAL ? 0 : size - !is_inclusive;
    const IrExpr *trips =
        ir_binary_with(scope, IR_DIVIDE, ir_binary_with(scope, IR_ADD, bytes, slack), size);
    const IrVar *counter = ir_new_scalar(scope, NULL, IR_I64);
    *index =
        ir_index(scope, ir_hold(&lifter->out, first), ir_use(scope, counter), loop->constant_step);
    return ir_for(&lifter->out, counter, ir_integer(scope, IR_I64, 0), trips,
                  ir_integer(scope, IR_I64, 1));
}

static IrStmt *count_integers(CxxLifter *lifter, const CxxLoop *loop, const IrExpr *first,
                              const IrExpr *bound, const IrExpr **index) {
    IrScope *scope = lifter->scope;
    IrType declared = debug_type(lifter->program, loop->index->type).scalar;
    bool is_inexact = loop->comparison == IR_NOT_EQUAL;
    bool is_signed = loop->extension != LLVMLoad ? loop->extension == LLVMSExt
                     : is_inexact                ? !declared || ir_is_signed(declared)
                                                 : !loop->is_unsigned;
    first = cxx_with_sign(lifter, first, is_signed);
    IrType own = first->type, counted = own < IR_I32 ? IR_I32 : own;
    first = ir_cast(scope, counted, first);
    bound = cxx_with_sign(lifter, bound, is_inexact ? is_signed : !loop->is_unsigned);
    if (loop->shift)
        bound = ir_binary_with(scope, IR_SUBTRACT, ir_cast(scope, IR_I64, bound), loop->shift);
    const IrExpr *end = counted_end(scope, first, bound, loop->comparison);
    const IrExpr *step = ir_integer(scope, counted, llabs(loop->constant_step));
    if (!loop->constant_step) {
        step = cxx_as(lifter, counted, cxx_tree(lifter, loop->step, loop->latch));
        step = loop->subtracts != loop->loop.downward ? ir_unary(scope, IR_NEGATE, step) : step;
    }
    IrStmt *statement =
        is_inexact ? add_wrapping_loop(&lifter->out, loop->index->name, ir_cast(scope, own, first),
                                       bound, step, loop->loop.downward, index)
                   : NULL;
    if (statement)
        return statement;
    const IrVar *counter = ir_new_scalar(scope, loop->index->name, counted);
    *index = ir_cast(scope, own, ir_use(scope, counter));
    statement = ir_for(&lifter->out, counter, first, end, step);
    statement->loop.downward = loop->loop.downward;
    return statement;
}

IrStmt *cxx_open_loop(void *context, int header, const IrBuilder *out) {
    CxxLifter *lifter = context;
    CxxLoop *loop = &lifter->loops[header];
    lifter->out = *out;
    cxx_move_to(lifter, LLVMGetBasicBlockTerminator(lifter->blocks[header]));
    if (loop->site && !loop->level)
        cxx_take_clauses(lifter, loop);
    if (!loop->index || lifter->failed)
        return NULL;
    const IrExpr *first = loop->start ? cxx_record(lifter, loop->start)->expr
                                      : ir_use(lifter->scope, cxx_variable(lifter, loop->index));
    const IrExpr *bound = cxx_tree(lifter, loop->bound, header), *index;
    if (lifter->failed)
        return NULL;
    IrStmt *statement =
        (loop->step ? count_integers : count_steps)(lifter, loop, first, bound, &index);
    bool downward = statement->loop.downward;
    statement->loop = loop->loop;
    statement->loop.downward = downward;
    guard_step(lifter->scope, statement);
    lifter->out.block = &statement->body;
    lifter->marked_depth += loop->site != NULL;
    if (loop->is_private) {
        loop->index->index = index->op == IR_OFFSET ? ir_hold(&lifter->out, index) : index;
    } else {
        const IrVar *variable = cxx_variable(lifter, loop->index);
        ir_assign(&lifter->out, variable, cxx_as(lifter, variable->type, index));
    }
    cxx_lift_instructions(lifter, header);
    return statement;
}

/* The header runs once more than the body, and what follows may use its values. */
void cxx_close_loop(void *context, int header, IrStmt *statement, const IrBuilder *out) {
    CxxLifter *lifter = context;
    const CxxLoop *loop = &lifter->loops[header];
    lifter->marked_depth -= loop->site != NULL;
    loop->index->index = NULL;
    lifter->out = (IrBuilder){out->scope, out->block, statement->at};
    if (!loop->is_private)
        cxx_lift_instructions(lifter, header);
}
