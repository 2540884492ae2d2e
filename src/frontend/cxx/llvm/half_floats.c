/* The IR has no _Float16, so one is held as its 16 bits, and computed with as a float:
 *
 *     fadd half a, b    ->    narrow(fadd float widen(a), widen(b))
 *
 * A float has more than twice its precision, so rounding twice changes no result. The conversions
 * are integer code that meets no subnormal float, which a device may flush. */
#include "frontend/cxx/llvm/cxx_llvm.h"

#include <string.h>

enum { HALF_FRACTION = 10, HALF_BIAS = 15, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00 };

/* A float or a double, as an integer of its size has it. */
typedef struct {
    LLVMBuilderRef builder;
    LLVMTypeRef real, bits;
    unsigned fraction, bias, sign;
} RealFormat;

static RealFormat format_of(const CxxProgram *program, bool is_double) {
    LLVMContextRef context = program->context;
    return is_double ? (RealFormat){program->builder,
                                    LLVMDoubleTypeInContext(context),
                                    LLVMInt64TypeInContext(context),
                                    52,
                                    1023,
                                    63}
                     : (RealFormat){program->builder,
                                    LLVMFloatTypeInContext(context),
                                    LLVMInt32TypeInContext(context),
                                    23,
                                    127,
                                    31};
}

static LLVMValueRef number(const RealFormat *format, uint64_t value) {
    return LLVMConstInt(format->bits, value, false);
}

static LLVMValueRef with(const RealFormat *format, LLVMOpcode opcode, LLVMValueRef left,
                         uint64_t right) {
    return LLVMBuildBinOp(format->builder, opcode, left, number(format, right), "");
}

static LLVMValueRef if_below(const RealFormat *format, LLVMValueRef value, uint64_t limit,
                             LLVMValueRef chosen, LLVMValueRef other) {
    LLVMValueRef test =
        LLVMBuildICmp(format->builder, LLVMIntULT, value, number(format, limit), "");
    return LLVMBuildSelect(format->builder, test, chosen, other, "");
}

/* The bits of 2 to that power. */
static uint64_t power(const RealFormat *format, int exponent) {
    return (uint64_t)((int)format->bias + exponent) << format->fraction;
}

static LLVMValueRef widen(const CxxProgram *program, LLVMValueRef half) {
    const RealFormat format = format_of(program, false), *f = &format;
    LLVMBuilderRef builder = program->builder;
    LLVMValueRef bits = LLVMBuildZExt(
        builder, LLVMBuildBitCast(builder, half, LLVMInt16TypeInContext(program->context), ""),
        f->bits, "");
    LLVMValueRef size = with(f, LLVMAnd, bits, 0x7fff);
    LLVMValueRef moved = with(f, LLVMShl, size, f->fraction - HALF_FRACTION);
    LLVMValueRef tiny = LLVMBuildFMul(builder, LLVMBuildSIToFP(builder, size, f->real, ""),
                                      LLVMConstReal(f->real, 0x1p-24), "");
    LLVMValueRef finite =
        if_below(f, size, 1 << HALF_FRACTION, LLVMBuildBitCast(builder, tiny, f->bits, ""),
                 with(f, LLVMAdd, moved, power(f, -HALF_BIAS)));
    LLVMValueRef result =
        if_below(f, size, HALF_INFINITY, finite, with(f, LLVMOr, moved, power(f, 128)));
    LLVMValueRef sign = with(f, LLVMShl, with(f, LLVMLShr, bits, 15), f->sign);
    return LLVMBuildBitCast(builder, LLVMBuildOr(builder, result, sign, ""), f->real, "");
}

/* To the nearest, and of two to the even one. */
static LLVMValueRef narrow(const CxxProgram *program, LLVMValueRef real) {
    const RealFormat format = format_of(program, llvm_kind(real) == LLVMDoubleTypeKind),
                     *f = &format;
    LLVMBuilderRef builder = program->builder;
    unsigned dropped = f->fraction - HALF_FRACTION;
    LLVMValueRef bits = LLVMBuildBitCast(builder, real, f->bits, "");
    LLVMValueRef size = with(f, LLVMAnd, bits, (1ULL << f->sign) - 1);
    LLVMValueRef is_odd = with(f, LLVMAnd, with(f, LLVMLShr, size, dropped), 1);
    LLVMValueRef rounded =
        with(f, LLVMAdd, LLVMBuildAdd(builder, size, is_odd, ""), (1ULL << (dropped - 1)) - 1);
    LLVMValueRef normal =
        with(f, LLVMLShr, with(f, LLVMSub, rounded, power(f, -HALF_BIAS)), dropped);
    /* Adding this leaves a subnormal half in the lowest bits. */
    uint64_t anchor = power(f, (int)f->fraction - 24);
    LLVMValueRef sum = LLVMBuildFAdd(builder, LLVMBuildBitCast(builder, size, f->real, ""),
                                     LLVMConstBitCast(number(f, anchor), f->real), "");
    LLVMValueRef tiny = with(f, LLVMSub, LLVMBuildBitCast(builder, sum, f->bits, ""), anchor);
    LLVMValueRef huge = if_below(f, size, power(f, (int)f->bias + 1) + 1, number(f, HALF_INFINITY),
                                 number(f, HALF_NAN));
    LLVMValueRef result = if_below(f, size, power(f, HALF_BIAS + 1),
                                   if_below(f, size, power(f, 1 - HALF_BIAS), tiny, normal), huge);
    result =
        LLVMBuildOr(builder, result, with(f, LLVMShl, with(f, LLVMLShr, bits, f->sign), 15), "");
    return LLVMBuildBitCast(
        builder, LLVMBuildTrunc(builder, result, LLVMInt16TypeInContext(program->context), ""),
        LLVMHalfTypeInContext(program->context), "");
}

static bool is_half(LLVMValueRef value) {
    return llvm_kind(value) == LLVMHalfTypeKind;
}

/* The same intrinsic of floats. */
static LLVMValueRef wide_call(const CxxProgram *program, LLVMValueRef call) {
    LLVMTypeRef real = LLVMFloatTypeInContext(program->context);
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef *arguments = arena_array(program->arena, LLVMValueRef, count);
    for (unsigned k = 0; k < count; k++) {
        LLVMValueRef argument = LLVMGetOperand(call, k);
        arguments[k] = is_half(argument) ? widen(program, argument) : argument;
    }
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
        program->device, LLVMGetIntrinsicID(LLVMGetCalledValue(call)), &real, 1);
    return LLVMBuildCall2(program->builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          count, "");
}

/* NULL for an instruction that only moves bits. The lifter refuses any other that is left. */
static LLVMValueRef wide_result(const CxxProgram *program, LLVMValueRef instruction) {
    LLVMBuilderRef builder = program->builder;
    LLVMOpcode opcode = llvm_opcode(instruction);
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    const char *callee = llvm_callee(instruction);
    switch (opcode) {
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, widen(program, first), "");
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
        first = widen(program, first);
        return LLVMBuildBinOp(builder, opcode, first,
                              widen(program, LLVMGetOperand(instruction, 1)), "");
    case LLVMFCmp:
        first = widen(program, first);
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), first,
                             widen(program, LLVMGetOperand(instruction, 1)), "");
    case LLVMFPExt:
        return LLVMBuildFPCast(builder, widen(program, first), LLVMTypeOf(instruction), "");
    case LLVMFPToSI:
    case LLVMFPToUI:
        return LLVMBuildCast(builder, opcode, widen(program, first), LLVMTypeOf(instruction), "");
    case LLVMSIToFP:
    case LLVMUIToFP: /* what a float must round is beyond a half */
        return LLVMBuildCast(builder, opcode, first, LLVMFloatTypeInContext(program->context), "");
    case LLVMFPTrunc:
        return llvm_kind(first) == LLVMFloatTypeKind || llvm_kind(first) == LLVMDoubleTypeKind
                   ? first
                   : NULL;
    default:
        return starts_with(callee, "llvm.") && strcmp(strrchr(callee, '.'), ".f16") == 0
                   ? wide_call(program, instruction)
                   : NULL;
    }
}

void widen_halves(const CxxProgram *program, LLVMValueRef function) {
    LlvmValues all = llvm_instructions(program->arena, function);
    vector_each(item, &all) {
        if (LLVMGetNumOperands(*item) == 0 ||
            (!is_half(*item) && !is_half(LLVMGetOperand(*item, 0))))
            continue;
        LLVMPositionBuilderBefore(program->builder, *item);
        LLVMSetCurrentDebugLocation2(program->builder, LLVMInstructionGetDebugLoc(*item));
        LLVMValueRef result = wide_result(program, *item);
        if (!result)
            continue;
        LLVMReplaceAllUsesWith(*item, is_half(*item) ? narrow(program, result) : result);
        LLVMInstructionEraseFromParent(*item);
    }
    LLVMSetCurrentDebugLocation2(program->builder, NULL);
}
