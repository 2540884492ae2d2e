/* Units on a queue. Launches behind lambdas lie in separate functions, so a unit is put around the
 * calls of those, and the runtime learns which regions follow each other in it:
 *
 *     for_each(f); for_each(g);    ->    unit_begin(); for_each(f); for_each(g); unit_end();
 *
 * A launch is held back only while its successor is sure to come at once. So the code within has no
 * loop, and calls nothing that this file does not define: no MPI, no wait, and nothing that throws.
 */
#include "frontend/cxx/llvm/cxx_llvm.h"

#include "heddle_abi.h"

#include <string.h>

typedef struct {
    bool is_known, is_brief;
    bool launches;
} HostCode;

static HostCode function_code(const CxxProgram *program, Table *known, LLVMValueRef function);

static HostCode instruction_code(const CxxProgram *program, Table *known,
                                 LLVMValueRef instruction) {
    LLVMOpcode opcode = llvm_opcode(instruction);
    if (opcode == LLVMLoad || opcode == LLVMStore)
        return (HostCode){.is_brief = llvm_is_plain_access(instruction)};
    if (opcode != LLVMCall && opcode != LLVMInvoke)
        return (HostCode){.is_brief = opcode != LLVMAtomicRMW && opcode != LLVMAtomicCmpXchg &&
                                      opcode != LLVMFence};
    LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(instruction));
    const char *name = callee ? llvm_name(callee) : "";
    if (callee && !LLVMIsDeclaration(callee) && LLVMGetLinkage(callee) != LLVMWeakAnyLinkage)
        return function_code(program, known, callee);
    bool launches = strcmp(name, "heddle_mark_region") == 0;
    bool is_short =
        !word_matches(name, "llvm.mem*") || LLVMIsAConstantInt(LLVMGetOperand(instruction, 2));
    bool is_queued =
        launches &&
        directive_clause(
            program->front->sites[LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0))]
                .directive,
            CLAUSE_ASYNC);
    return (HostCode){.is_brief = is_queued || (starts_with(name, "llvm.") && is_short),
                      .launches = launches};
}

static HostCode function_code(const CxxProgram *program, Table *known, LLVMValueRef function) {
    HostCode *code = table_object(known, function, sizeof *code), found = {true, true, false};
    if (code->is_known) /* a recursive one is not brief */
        return *code;
    code->is_known = true;
    Table passed = {.arena = program->arena};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block && found.is_brief;
         block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
        table_set(&passed, block, block);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(end); k++)
            found.is_brief &= !table_get(&passed, LLVMGetSuccessor(end, k));
        if (LLVMIsALandingPadInst(LLVMGetFirstInstruction(block)))
            continue; /* nothing brief throws */
        llvm_each_in_block(instruction, block) {
            HostCode own = instruction_code(program, known, instruction);
            found.is_brief &= own.is_brief;
            found.launches |= own.launches;
        }
    }
    return *code = found;
}

/* The instruction that always runs next, and only then; or NULL. */
static LLVMValueRef sole_successor(LLVMValueRef instruction) {
    if (!LLVMIsATerminatorInst(instruction))
        return LLVMGetNextInstruction(instruction);
    if (!LLVMIsAInvokeInst(instruction))
        return NULL;
    LLVMBasicBlockRef next = LLVMGetNormalDest(instruction);
    LLVMValueRef first = LLVMGetFirstInstruction(next);
    return LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(next))) || LLVMIsAPHINode(first)
               ? NULL
               : first;
}

static void call_runtime(const CxxProgram *program, LLVMValueRef before, const char *name,
                         LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef types[] = {LLVMPointerTypeInContext(program->context, 0),
                           LLVMInt32TypeInContext(program->context)};
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(program->context), types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(program->host, name);
    LLVMPositionBuilderBefore(program->builder, before);
    LLVMSetCurrentDebugLocation2(program->builder, LLVMInstructionGetDebugLoc(before));
    LLVMBuildCall2(program->builder, type,
                   function ? function : LLVMAddFunction(program->host, name, type), arguments,
                   count, "");
}

static void put_in_unit(const CxxProgram *program, LLVMValueRef first, LLVMValueRef after) {
    LLVMTypeRef type = LLVMArrayType2(LLVMPointerTypeInContext(program->context, 0),
                                      sizeof(HeddleUnit) / sizeof(void *));
    LLVMValueRef arguments[] = {LLVMAddGlobal(program->host, type, "heddle.unit"),
                                LLVMConstNull(LLVMInt32TypeInContext(program->context))};
    LLVMSetInitializer(arguments[0], LLVMConstNull(type));
    LLVMSetLinkage(arguments[0], LLVMInternalLinkage);
    call_runtime(program, first, "heddle_unit_begin", arguments, COUNT_OF(arguments));
    call_runtime(program, after, "heddle_unit_end", NULL, 0);
}

void enclose_launch_runs(const CxxProgram *program) {
    Table known = {.arena = program->arena}, taken = known;
    LlvmValues ends = {0}; /* the first instruction of each run, and the one after its last */
    for (LLVMValueRef function = LLVMGetFirstFunction(program->host); function;
         function = LLVMGetNextFunction(function)) {
        LlvmValues all = llvm_instructions(program->arena, function);
        vector_each(first, &all) {
            if (table_get(&taken, *first) || !instruction_code(program, &known, *first).launches)
                continue;
            LLVMValueRef after = NULL;
            int launches = 0;
            for (LLVMValueRef at = *first, next; (next = sole_successor(at)); at = next) {
                HostCode code = instruction_code(program, &known, at);
                if (!code.is_brief)
                    break;
                table_set(&taken, at, at);
                launches += code.launches;
                after = code.launches ? next : after;
            }
            if (launches > 1) {
                vector_push(program->arena, &ends, *first);
                vector_push(program->arena, &ends, after);
            }
        }
    }
    for (int k = 0; k < ends.count; k += 2)
        put_in_unit(program, ends.items[k], ends.items[k + 1]);
}
