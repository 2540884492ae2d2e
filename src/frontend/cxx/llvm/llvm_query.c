/* Small questions about LLVM's values. */
#include "frontend/cxx/llvm/cxx_llvm.h"

#include <llvm-c/BitReader.h>
#include <string.h>

/* LLVM's own handler would end the program. */
static void ignore_message(LLVMDiagnosticInfoRef message, void *context) {
    (void)message, (void)context;
}

LLVMModuleRef llvm_read(LLVMContextRef context, const Text *bitcode) {
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(text_string(bitcode), bitcode->length, "", false);
    LLVMModuleRef module;
    LLVMContextSetDiagnosticHandler(context, ignore_message, NULL);
    bool failed = LLVMParseBitcodeInContext2(context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    return failed ? NULL : module;
}

LlvmValues llvm_instructions(Arena *arena, LLVMValueRef function) {
    LlvmValues all = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        llvm_each_in_block(instruction, block) vector_push(arena, &all, instruction);
    return all;
}

const char *llvm_name(LLVMValueRef value) {
    const char *name = LLVMGetValueName2(value, &(size_t){0});
    return name ? name : "";
}

LLVMOpcode llvm_opcode(LLVMValueRef value) {
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

LLVMTypeKind llvm_kind(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value));
}

int64_t llvm_bytes(const CxxProgram *program, LLVMTypeRef type) {
    return LLVMTypeIsSized(type) ? (int64_t)LLVMABISizeOfType(program->layout, type) : 0;
}

const char *llvm_callee(LLVMValueRef value) {
    LLVMValueRef callee = LLVMIsACallInst(value) ? LLVMGetCalledValue(value) : NULL;
    return callee && LLVMIsAFunction(callee) ? llvm_name(callee) : "";
}

bool llvm_is_mark(LLVMValueRef value, const char *mark) {
    const char *found = strstr(llvm_callee(value), "heddle_mark_");
    return found && starts_with(found + strlen("heddle_mark_"), mark);
}

bool llvm_is_mark_function(LLVMValueRef function) {
    return strstr(llvm_name(function), "heddle_mark_") != NULL;
}

bool llvm_checks_overflow(LLVMValueRef value) {
    return starts_with(llvm_callee(value), "llvm.") && strstr(llvm_callee(value), ".with.overflow");
}

LLVMValueRef llvm_lasting_value(LLVMValueRef global) {
    return LLVMIsAGlobalVariable(global) && LLVMIsGlobalConstant(global)
               ? LLVMGetInitializer(global)
               : NULL;
}

bool llvm_is_plain_access(LLVMValueRef access) {
    return !LLVMGetVolatile(access) && LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic;
}

bool llvm_has_effects(LLVMValueRef instruction) {
    LLVMOpcode opcode = llvm_opcode(instruction);
    if (opcode == LLVMLoad)
        return !llvm_is_plain_access(instruction);
    if (opcode == LLVMCall)
        return !starts_with(llvm_callee(instruction), "llvm.") ||
               word_matches(llvm_callee(instruction), "llvm.mem* llvm.lifetime*");
    return opcode == LLVMStore || opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg ||
           opcode == LLVMAlloca;
}

LLVMAttributeRef llvm_attribute(LLVMValueRef function_or_call, unsigned index, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return LLVMIsAFunction(function_or_call)
               ? LLVMGetEnumAttributeAtIndex(function_or_call, index, kind)
               : LLVMGetCallSiteEnumAttribute(function_or_call, index, kind);
}

LLVMMetadataRef llvm_metadata(const CxxProgram *program, LLVMValueRef instruction,
                              const char *kind) {
    LLVMValueRef node = LLVMGetMetadata(
        instruction, LLVMGetMDKindIDInContext(program->context, kind, (unsigned)strlen(kind)));
    return node ? LLVMValueAsMetadata(node) : NULL;
}

LLVMAttributeRef llvm_new_attribute(const CxxProgram *program, const char *name, uint64_t value) {
    return LLVMCreateEnumAttribute(program->context,
                                   LLVMGetEnumAttributeKindForName(name, strlen(name)), value);
}

LLVMValueRef llvm_call_named(Arena *arena, LLVMBuilderRef builder, const char *name,
                             LLVMTypeRef result, const LlvmValues *arguments) {
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    unsigned count = (unsigned)arguments->count;
    LLVMTypeRef *types = arena_array(arena, LLVMTypeRef, count + 1);
    for (unsigned k = 0; k < count; k++)
        types[k] = LLVMTypeOf(arguments->items[k]);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    return LLVMBuildCall2(builder, type, function ? function : LLVMAddFunction(module, name, type),
                          arguments->items, count, "");
}

int64_t llvm_subscripts(const CxxProgram *program, LLVMValueRef address,
                        LlvmSubscripts *subscripts) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    uint64_t offset = 0;
    for (int k = 1; k < LLVMGetNumOperands(address); k++) {
        LLVMValueRef index = LLVMGetOperand(address, (unsigned)k);
        if (k > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            offset += LLVMOffsetOfElement(program->layout, type, field);
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        type = k > 1 ? LLVMGetElementType(type) : type;
        int64_t stride = llvm_bytes(program, type);
        if (LLVMIsAConstantInt(index))
            offset += (uint64_t)LLVMConstIntGetSExtValue(index) * (uint64_t)stride;
        else
            vector_push(program->arena, subscripts, (LlvmSubscript){index, stride});
    }
    return (int64_t)offset;
}

LLVMValueRef llvm_base(const CxxProgram *program, LLVMValueRef address, int64_t *offset) {
    for (*offset = 0; llvm_opcode(address) == LLVMGetElementPtr;
         address = LLVMGetOperand(address, 0)) {
        LlvmSubscripts subscripts = {0};
        int64_t step = llvm_subscripts(program, address, &subscripts);
        if (subscripts.count)
            break;
        *offset += step;
    }
    return address;
}

LLVMValueRef llvm_local_behind(LLVMValueRef address) {
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    return LLVMIsAAllocaInst(address);
}
