/* Rewrites the integer operations that give two words, which heddle's IR lacks, in single words. */
#include "frontend/cxx/llvm/cxx_llvm.h"

static void build_in_place_of(const CxxProgram *program, LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(program->builder, instruction);
    LLVMSetCurrentDebugLocation2(program->builder, LLVMInstructionGetDebugLoc(instruction));
}

static void replace(const CxxProgram *program, LLVMValueRef instruction, LLVMValueRef value) {
    LLVMSetCurrentDebugLocation2(program->builder, NULL);
    if (!value)
        return;
    LLVMReplaceAllUsesWith(instruction, value);
    LLVMInstructionEraseFromParent(instruction);
}

/* ---- std::div gives two ints in one word, or a pair of longs ---- */

static LLVMValueRef pair_of(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef first,
                            LLVMValueRef second) {
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return LLVMBuildInsertValue(builder,
                                    LLVMBuildInsertValue(builder, LLVMGetUndef(type), first, 0, ""),
                                    second, 1, "");
    LLVMValueRef high = LLVMBuildShl(builder, LLVMBuildZExt(builder, second, type, ""),
                                     LLVMConstInt(type, 32, false), "");
    return LLVMBuildOr(builder, high, LLVMBuildZExt(builder, first, type, ""), "");
}

void expand_divisions(const CxxProgram *program, LLVMValueRef function) {
    LLVMBuilderRef builder = program->builder;
    LlvmValues all = llvm_instructions(program->arena, function);
    vector_each(call, &all) {
        if (!word_matches(llvm_callee(*call), "div ldiv lldiv") ||
            !LLVMIsDeclaration(LLVMGetCalledValue(*call)) || LLVMGetNumArgOperands(*call) != 2)
            continue;
        LLVMValueRef left = LLVMGetOperand(*call, 0), right = LLVMGetOperand(*call, 1);
        if (llvm_kind(left) != LLVMIntegerTypeKind || llvm_kind(*call) == LLVMVoidTypeKind ||
            llvm_bytes(program, LLVMTypeOf(*call)) != 2 * llvm_bytes(program, LLVMTypeOf(left)))
            continue;
        build_in_place_of(program, *call);
        LLVMValueRef quotient = LLVMBuildSDiv(builder, left, right, "");
        replace(
            program, *call,
            pair_of(builder, LLVMTypeOf(*call), quotient, LLVMBuildSRem(builder, left, right, "")));
    }
}

/* ---- Hashes and fast divisions take a word of `(unsigned __int128)a * b` ---- */

/* The 128-bit value as a word, if it is no more than that; or NULL. */
static LLVMValueRef as_word(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef word) {
    if (LLVMIsAZExtInst(value) && LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(value, 0))) <= 64)
        return LLVMBuildZExt(builder, LLVMGetOperand(value, 0), word, "");
    bool is_small =
        LLVMIsAConstantInt(value) &&
        LLVMIsNull(LLVMBuildLShr(builder, value, LLVMConstInt(LLVMTypeOf(value), 64, false), ""));
    return is_small ? LLVMBuildTrunc(builder, value, word, "") : NULL;
}

/* By halves, whose products and their carries each fit a word. */
static LLVMValueRef high_word(LLVMBuilderRef builder, LLVMValueRef left, LLVMValueRef right) {
    LLVMValueRef half = LLVMConstInt(LLVMTypeOf(left), 32, false);
    LLVMValueRef mask = LLVMConstInt(LLVMTypeOf(left), UINT32_MAX, false), products[4];
    for (int k = 0; k < COUNT_OF(products); k++) {
        LLVMValueRef one =
            k & 1 ? LLVMBuildLShr(builder, left, half, "") : LLVMBuildAnd(builder, left, mask, "");
        LLVMValueRef other = k & 2 ? LLVMBuildLShr(builder, right, half, "")
                                   : LLVMBuildAnd(builder, right, mask, "");
        products[k] = LLVMBuildMul(builder, one, other, "");
    }
    LLVMValueRef lower =
        LLVMBuildAdd(builder, products[1], LLVMBuildLShr(builder, products[0], half, ""), "");
    LLVMValueRef upper =
        LLVMBuildAdd(builder, products[2], LLVMBuildAnd(builder, lower, mask, ""), "");
    LLVMValueRef high =
        LLVMBuildAdd(builder, products[3], LLVMBuildLShr(builder, lower, half, ""), "");
    return LLVMBuildAdd(builder, high, LLVMBuildLShr(builder, upper, half, ""), "");
}

/* What `cast` keeps of a product of words, or of its high word; or NULL. */
static LLVMValueRef word_of_product(const CxxProgram *program, LLVMValueRef cast) {
    LLVMBuilderRef builder = program->builder;
    LLVMTypeRef word = LLVMInt64TypeInContext(program->context);
    LLVMValueRef product = LLVMGetOperand(cast, 0);
    bool is_high = llvm_opcode(product) == LLVMLShr &&
                   LLVMGetOperand(product, 1) == LLVMConstInt(LLVMTypeOf(product), 64, false);
    product = is_high ? LLVMGetOperand(product, 0) : product;
    if (llvm_opcode(product) != LLVMMul)
        return NULL;
    LLVMValueRef left = as_word(builder, LLVMGetOperand(product, 0), word);
    LLVMValueRef right = as_word(builder, LLVMGetOperand(product, 1), word);
    if (!left || !right)
        return NULL;
    return LLVMBuildTrunc(
        builder, is_high ? high_word(builder, left, right) : LLVMBuildMul(builder, left, right, ""),
        LLVMTypeOf(cast), "");
}

void split_wide_products(const CxxProgram *program, LLVMValueRef function) {
    LLVMTypeRef wide = LLVMInt128TypeInContext(program->context);
    LlvmValues all = llvm_instructions(program->arena, function);
    vector_each(cast, &all) {
        if (!LLVMIsATruncInst(*cast) || LLVMTypeOf(LLVMGetOperand(*cast, 0)) != wide ||
            LLVMGetIntTypeWidth(LLVMTypeOf(*cast)) > 64)
            continue;
        build_in_place_of(program, *cast);
        replace(program, *cast, word_of_product(program, *cast));
    }
}
