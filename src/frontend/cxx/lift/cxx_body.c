/* A function's blocks, and the values in them. */
#include "frontend/cxx/lift/cxx_lifter.h"

#include "frontend/arithmetic.h"
#include "ir/walk.h"

#include <limits.h>
#include <string.h>

enum { LARGEST_TREE = 200 };

const IrExpr *cxx_refuse(CxxLifter *lifter, const char *format, ...) {
    Diagnostics *diagnostics = lifter->program->front->diagnostics;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(lifter->arena, format, arguments);
    va_end(arguments);
    Location at =
        lifter->current ? debug_location(lifter->program, lifter->current) : lifter->out.at;
    at = at.line ? at : lifter->out.at;
    bool is_new = !lifter->failed;
    vector_each(said, &diagnostics->list) /* for another instantiation */
        is_new &= said->at.line != at.line || strcmp(said->message, message) != 0;
    lifter->failed = true;
    if (is_new)
        diagnose(diagnostics, SEVERITY_ERROR, at, "%s", message);
    if (is_new && lifter->current)
        debug_note_calls(lifter->program, lifter->current);
    return ir_integer(lifter->scope, IR_I32, 0);
}

/* ---- Values ---- */

CxxValue *cxx_record(CxxLifter *lifter, LLVMValueRef value) {
    return table_object(&lifter->values, value, sizeof(CxxValue));
}

/* These are computed where they are used: an object may turn out to need no address. */
static bool is_computed_late(CxxLifter *lifter, LLVMValueRef value) {
    return LLVMIsAGetElementPtrInst(value) &&
           cxx_object(lifter, llvm_base(lifter->program, value, &(int64_t){0}));
}

static bool builds_aggregate(LLVMValueRef value) {
    return LLVMIsAInsertValueInst(value) || LLVMIsAInsertElementInst(value) ||
           LLVMIsAShuffleVectorInst(value) || llvm_checks_overflow(value);
}

const IrExpr *cxx_value(CxxLifter *lifter, LLVMValueRef value) {
    CxxObject *object = cxx_object(lifter, value);
    if (object)
        return cxx_address(lifter, object);
    if (LLVMIsAConstant(value))
        return cxx_constant(lifter, value);
    const CxxValue *record = cxx_record(lifter, value);
    bool is_in_tree = LLVMIsAInstruction(value) && record->block + 1 == lifter->tree_block &&
                      (!lifter->atomic || !record->expr);
    if (is_in_tree || is_computed_late(lifter, value))
        return cxx_compute(lifter, value);
    return record->expr ? record->expr
                        : cxx_refuse(lifter, "device code cannot use a value in this way");
}

const IrExpr *cxx_operand(CxxLifter *lifter, LLVMValueRef user, unsigned number) {
    return cxx_value(lifter, LLVMGetOperand(user, number));
}

const IrExpr *cxx_tree(CxxLifter *lifter, LLVMValueRef value, int block) {
    lifter->tree_block = block + 1;
    const IrExpr *tree = cxx_value(lifter, value);
    lifter->tree_block = 0;
    return tree;
}

/* The position of its last use, or INT_MAX if that is not simply in its own block. */
static int last_use(CxxLifter *lifter, LLVMValueRef value) {
    int block = cxx_record(lifter, value)->block, last = 0;
    llvm_each_use(use, value) {
        const CxxValue *user = cxx_record(lifter, LLVMGetUser(use));
        int position =
            user->block != block || builds_aggregate(LLVMGetUser(use)) ? INT_MAX : user->position;
        last = position > last ? position : last;
    }
    return last;
}

const IrVar *cxx_result(CxxLifter *lifter, LLVMValueRef instruction, IrType type) {
    CxxValue *record = cxx_record(lifter, instruction);
    if (!record->temporary)
        record->temporary = ir_new_scalar(lifter->scope, NULL, type);
    record->expr = ir_use(lifter->scope, record->temporary);
    return record->temporary;
}

static void hold(CxxLifter *lifter, LLVMValueRef value) {
    const IrExpr *expr = cxx_record(lifter, value)->expr;
    const IrVar *temporary = cxx_result(lifter, value, expr->type);
    ir_assign(&lifter->out, temporary, cxx_as(lifter, temporary->type, expr));
}

static bool reads_any(const Table *variables, const IrExpr *expr) {
    for (int k = 0; k < expr->operand_count; k++)
        if (reads_any(variables, expr->operands[k]))
            return true;
    return expr->op == IR_VARIABLE && table_get(variables, expr->variable);
}

static bool reads_mutable(const CxxLifter *lifter, const IrExpr *expr) {
    return expr->has_load || reads_any(&lifter->mutables, expr) ||
           reads_any(&lifter->exposed, expr);
}

/* Whether the write at the current instruction may change it. */
static bool is_overwritten(const CxxLifter *lifter, const IrExpr *expr, const IrVar *variable) {
    LLVMValueRef write = lifter->current;
    bool is_shared = variable                  ? table_get(&lifter->exposed, variable) != NULL
                     : LLVMIsAStoreInst(write) ? !llvm_local_behind(LLVMGetOperand(write, 1))
                                               : !starts_with(llvm_callee(write), "llvm.lifetime");
    return (variable && ir_mentions(expr, variable)) ||
           (expr->has_load && (is_shared || !variable)) ||
           (is_shared && reads_any(&lifter->exposed, expr));
}

void cxx_define(CxxLifter *lifter, LLVMValueRef value, const IrExpr *expr) {
    cxx_record(lifter, value)->expr = expr;
    LLVMUseRef use = LLVMGetFirstUse(value);
    bool is_simple = !expr->operand_count || (expr->op == IR_OFFSET && expr->size == 3 &&
                                              expr->operands[1]->op == IR_CONSTANT);
    if (expr->flags & IR_VOLATILE ||
        (!is_simple && use &&
         (LLVMGetNextUse(use) || last_use(lifter, value) == INT_MAX || expr->size > LARGEST_TREE)))
        hold(lifter, value);
    else if (reads_mutable(lifter, expr))
        vector_push(lifter->arena, &lifter->pending, value);
}

void cxx_before_write(CxxLifter *lifter, const IrVar *variable) {
    int kept = 0, position = cxx_record(lifter, lifter->current)->position;
    vector_each(value, &lifter->pending) {
        const CxxValue *record = cxx_record(lifter, *value);
        if (!record->is_absorbed && last_use(lifter, *value) <= position)
            continue;
        if (is_overwritten(lifter, record->expr, variable))
            hold(lifter, *value);
        else
            lifter->pending.items[kept++] = *value;
    }
    lifter->pending.count = kept;
}

/* ---- Blocks ---- */

static void lift_instruction(CxxLifter *lifter, LLVMValueRef instruction) {
    if (builds_aggregate(instruction))
        return;
    LLVMOpcode opcode = llvm_opcode(instruction);
    const IrExpr *pure = opcode == LLVMCall ? cxx_pure_call(lifter, instruction) : NULL;
    if (pure)
        cxx_define(lifter, instruction, pure);
    else if (opcode == LLVMCall)
        cxx_call(lifter, instruction);
    else if (opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg ||
             ((opcode == LLVMLoad || opcode == LLVMStore) &&
              LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic))
        cxx_atomic(lifter, instruction);
    else if (opcode == LLVMStore)
        cxx_store(lifter, instruction);
    else if (opcode == LLVMAlloca && cxx_record(lifter, instruction)->block > 0)
        cxx_declare(lifter, instruction);
    else if (opcode == LLVMAlloca && !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
        cxx_declare(lifter, instruction);
    else if (opcode != LLVMAlloca && !is_computed_late(lifter, instruction) &&
             LLVMGetFirstUse(instruction))
        cxx_define(lifter, instruction, cxx_compute(lifter, instruction));
    else if (opcode == LLVMFence)
        cxx_refuse(lifter, "device code cannot have a memory fence");
}

void cxx_move_to(CxxLifter *lifter, LLVMValueRef instruction) {
    Location at = debug_location(lifter->program, instruction);
    lifter->current = instruction;
    lifter->out.at = at.line ? at : lifter->out.at;
}

void cxx_lift_instructions(CxxLifter *lifter, int block) {
    lifter->pending.count = 0;
    cxx_move_to(lifter, LLVMGetFirstInstruction(lifter->blocks[block]));
    vector_each(allocation, &lifter->late_declarations[block])
        cxx_declare(lifter, *allocation);
    llvm_each_in_block(instruction, lifter->blocks[block]) {
        cxx_move_to(lifter, instruction);
        if (!LLVMIsATerminatorInst(instruction) && !lifter->failed)
            lift_instruction(lifter, instruction);
    }
    vector_each(value, &lifter->pending)
        if (last_use(lifter, *value) == INT_MAX)
            hold(lifter, *value);
    lifter->pending.count = 0;
}

static IrExprs lift_block(void *context, int block, IrBuilder *out) {
    CxxLifter *lifter = context;
    lifter->out = *out;
    cxx_lift_instructions(lifter, block);
    LLVMValueRef end = LLVMGetBasicBlockTerminator(lifter->blocks[block]);
    LLVMOpcode opcode = llvm_opcode(end);
    IrExprs conditions = {0};
    const IrExpr *tested = NULL;
    if (opcode == LLVMRet)
        cxx_return(lifter, end);
    else if (opcode != LLVMBr && opcode != LLVMSwitch && opcode != LLVMUnreachable)
        cxx_refuse(lifter, "device code cannot have this kind of jump");
    else if (LLVMGetNumSuccessors(end) > 1 && !lifter->failed)
        tested = cxx_operand(lifter, end, 0);
    if (tested && opcode == LLVMSwitch && tested->operand_count)
        tested = ir_hold(&lifter->out, tested);
    for (unsigned k = 1; k < LLVMGetNumSuccessors(end); k++) {
        const IrExpr *condition = lifter->failed ? ir_integer(lifter->scope, IR_I32, 0) : tested;
        if (opcode == LLVMSwitch && !lifter->failed)
            condition = ir_binary(
                lifter->scope, IR_EQUAL, tested,
                cxx_as(lifter, tested->type, cxx_constant(lifter, LLVMGetSwitchCaseValue(end, k))));
        vector_push(lifter->arena, &conditions, condition);
    }
    out->at = lifter->out.at;
    return conditions;
}

static void read_blocks(CxxLifter *lifter) {
    Arena *arena = lifter->arena;
    int count = (int)LLVMCountBasicBlocks(lifter->function), position = 0;
    lifter->blocks = arena_array(arena, LLVMBasicBlockRef, count);
    lifter->loops = arena_array(arena, CxxLoop, count);
    lifter->late_declarations = arena_array(arena, LlvmValues, count);
    lifter->graph = (FlowGraph){count,         arena_array(arena, FlowBlock, count),
                                lifter,        lift_block,
                                cxx_open_loop, cxx_close_loop};
    LLVMGetBasicBlocks(lifter->function, lifter->blocks);
    for (int k = 0; k < count; k++) {
        llvm_each_in_block(instruction, lifter->blocks[k]) {
            *cxx_record(lifter, instruction) = (CxxValue){.block = k, .position = ++position};
        }
    }
    debug_find_variables(lifter->program, lifter->function, &lifter->declarations);
    for (int k = 0; k < count; k++) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(lifter->blocks[k]);
        unsigned ways = LLVMGetNumSuccessors(end),
                 first = LLVMIsASwitchInst(end) != NULL; /* `default` goes last */
        for (unsigned way = 0; way < ways; way++)
            vector_push(arena, &lifter->graph.blocks[k].successors,
                        cxx_record(lifter, LLVMGetFirstInstruction(
                                               LLVMGetSuccessor(end, (way + first) % ways)))
                            ->block);
        lifter->graph.blocks[k].stops = !ways && (lifter->routine || !LLVMIsAReturnInst(end));
    }
    flow_analyze(arena, &lifter->graph);
}

/* The nearest block that comes before each use of the address; -1 without any. */
static int first_need(CxxLifter *lifter, LLVMValueRef address, int block) {
    llvm_each_use(use, address) {
        int own = cxx_record(lifter, LLVMGetUser(use))->block;
        block = block < 0 ? own : flow_common_dominator(lifter->graph.blocks, block, own);
    }
    return block;
}

/* Clang marks no start for some temporaries, which each thread must still have for itself. */
static void place_declarations(CxxLifter *lifter) {
    llvm_each_in_block(allocation, lifter->blocks[0]) {
        if (!LLVMIsAAllocaInst(allocation) || !LLVMIsAConstantInt(LLVMGetOperand(allocation, 0)))
            continue;
        const CxxObject *object = cxx_object(lifter, allocation);
        int block =
            object->has_start || object->is_variable ? -1 : first_need(lifter, allocation, -1);
        while (block > 0 && lifter->graph.blocks[block].is_header)
            block = lifter->graph.blocks[block].dominator;
        if (block >= 0)
            vector_push(lifter->arena, &lifter->late_declarations[block], allocation);
    }
}

CxxLifter cxx_new_lifter(CxxProgram *program, LLVMValueRef function, IrScope *scope) {
    Table empty = {.arena = program->arena};
    return (CxxLifter){program,
                       program->arena,
                       function,
                       scope,
                       .values = empty,
                       .objects = empty,
                       .declarations = empty,
                       .mutables = empty,
                       .exposed = empty};
}

void cxx_lift_body(CxxLifter *lifter, IrBlock *body, Location at) {
    IrBlock code = {0};
    IrBuilder start = lifter->out = (IrBuilder){lifter->scope, &code, at};
    read_blocks(lifter);
    for (int k = 0; lifter->routine && k < lifter->routine->parameters.count; k++) {
        LLVMValueRef parameter = LLVMGetParam(lifter->function, (unsigned)k);
        cxx_record(lifter, parameter)->expr =
            ir_cast(lifter->scope, cxx_type(lifter, LLVMTypeOf(parameter)),
                    ir_use(lifter->scope, lifter->routine->parameters.items[k]));
    }
    lifter->scope->has_strict_aliasing = cxx_types_tell_memory_apart(lifter);
    cxx_find_loops(lifter);
    place_declarations(lifter);
    if (!lifter->failed)
        flow_lift(&lifter->graph, &start);
    if (!lifter->failed && !lifter->has_loose_uses)
        cxx_fold_choices(lifter->scope, &code);
    *body = lifter->prologue;
    ir_append_all(lifter->arena, body, &code);
    finish_arithmetic(lifter->scope, body, lifter->program->front->fast_math);
}
