/* Types, constants, and the instructions that only compute. */
#include "frontend/cxx/lift/cxx_lifter.h"

#include "frontend/arithmetic.h"
#include "ir/library.h"

#include <string.h>

/* ---- Types and signs ---- */

static bool is_bit(LLVMValueRef value) {
    return llvm_kind(value) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(LLVMTypeOf(value)) == 1;
}

int cxx_odd_bytes(LLVMTypeRef type) {
    unsigned bits = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
    return bits < 64 && bits % 8 == 0 && bits & (bits - 1) ? (int)bits / 8 : 0;
}

IrType cxx_type(CxxLifter *lifter, LLVMTypeRef type) {
    if (cxx_odd_bytes(type))
        return cxx_odd_bytes(type) < 4 ? IR_I32 : IR_I64;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    unsigned bits = kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
    if (bits == 1 || bits == 8 || bits == 16 || bits == 32 || bits == 64)
        return bits == 1 ? IR_I32 : ir_unsigned_type((int)bits / 8) - 1;
    if (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind || kind == LLVMX86_FP80TypeKind)
        return kind == LLVMFloatTypeKind ? IR_F32 : kind == LLVMDoubleTypeKind ? IR_F64 : IR_F80;
    if (kind == LLVMHalfTypeKind) /* see half_floats.c */
        return IR_I16;
    if (kind == LLVMPointerTypeKind)
        return IR_POINTER;
    char *text = LLVMPrintTypeToString(type);
    cxx_refuse(lifter, "device code cannot compute with this type, which LLVM calls '%s'", text);
    LLVMDisposeMessage(text);
    return IR_I32;
}

/* 1 if the instruction takes its operands as unsigned, -1 if as signed, else 0. */
static int sign_wanted(LLVMValueRef user) {
    LLVMOpcode opcode = llvm_opcode(user);
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl)
        return LLVMGetNSW(user) ? -1 : 1;
    if (opcode == LLVMICmp)
        return LLVMGetICmpPredicate(user) >= LLVMIntSGT ? -1
                                                        : LLVMGetICmpPredicate(user) >= LLVMIntUGT;
    return (opcode == LLVMZExt || opcode == LLVMUIToFP || opcode == LLVMUDiv ||
            opcode == LLVMURem || opcode == LLVMLShr) -
           (opcode == LLVMSExt || opcode == LLVMSIToFP || opcode == LLVMSDiv ||
            opcode == LLVMSRem || opcode == LLVMAShr);
}

IrType cxx_likely_type(CxxLifter *lifter, LLVMValueRef value) {
    IrType type = cxx_type(lifter, LLVMTypeOf(value));
    int votes = 0;
    for (LLVMUseRef use = LLVMIsAConstant(value) ? NULL : LLVMGetFirstUse(value); use;
         use = LLVMGetNextUse(use))
        votes += sign_wanted(LLVMGetUser(use));
    return type + (ir_is_integer(type) && !is_bit(value) && votes > 0);
}

const IrExpr *cxx_as(CxxLifter *lifter, IrType type, const IrExpr *value) {
    if (lifter->failed)
        return ir_integer(lifter->scope, type, 0);
    if (value->op == IR_CAST && ir_is_integer(value->type) && value->operands[0]->type == type &&
        ir_is_integer(type) && ir_type_bytes(type) == ir_type_bytes(value->type))
        return value->operands[0];
    return ir_cast(lifter->scope, type, value);
}

const IrExpr *cxx_with_sign(CxxLifter *lifter, const IrExpr *value, bool is_signed) {
    return ir_is_integer(value->type)
               ? cxx_as(lifter, ir_unsigned_type(ir_type_bytes(value->type)) - is_signed, value)
               : value;
}

/* The value of `source`, with its sign in the bytes that an odd type lacks. */
static const IrExpr *signed_value(CxxLifter *lifter, LLVMValueRef source, const IrExpr *value) {
    int bytes = cxx_odd_bytes(LLVMTypeOf(source));
    value = cxx_with_sign(lifter, value, true);
    if (!bytes || lifter->failed)
        return value;
    int64_t sign = INT64_C(1) << (8 * bytes - 1);
    return ir_binary_with(lifter->scope, IR_SUBTRACT,
                          ir_binary_with(lifter->scope, IR_XOR, value, sign), sign);
}

/* ---- Constants ---- */

/* LLVM's C interface gives more than a double only as text. */
static long double real_value(LLVMValueRef constant) {
    LLVMBool is_rounded;
    long double value = LLVMConstRealGetDouble(constant, &is_rounded);
    if (!is_rounded || llvm_kind(constant) != LLVMX86_FP80TypeKind)
        return value;
    char *text = LLVMPrintValueToString(constant);
    value = extended_from_hex(strstr(text, "0xK") + strlen("0xK"));
    LLVMDisposeMessage(text);
    return value;
}

const IrExpr *cxx_constant(CxxLifter *lifter, LLVMValueRef constant) {
    IrType type = cxx_type(lifter, LLVMTypeOf(constant));
    if (lifter->failed || LLVMIsUndef(constant) || LLVMIsNull(constant))
        return ir_integer(lifter->scope, type, 0);
    if (LLVMIsAConstantInt(constant))
        return ir_integer(lifter->scope, type,
                          is_bit(constant) || cxx_odd_bytes(LLVMTypeOf(constant))
                              ? (int64_t)LLVMConstIntGetZExtValue(constant)
                              : LLVMConstIntGetSExtValue(constant));
    if (LLVMIsAConstantFP(constant) && ir_is_integer(type))
        return cxx_constant(
            lifter, LLVMConstBitCast(constant, LLVMInt16TypeInContext(lifter->program->context)));
    if (LLVMIsAConstantFP(constant))
        return real_constant(lifter->scope, type, real_value(constant));
    if (LLVMIsAConstantExpr(constant))
        return cxx_compute(lifter, constant);
    return cxx_refuse(lifter, "device code cannot take the address of the function '%s'",
                      debug_source_name(lifter->program, constant));
}

/* ---- Operators ---- */

typedef enum { ANY_SIGN, SIGNED, UNSIGNED, BY_OVERFLOW } SignRule;

static const IrExpr *apply(CxxLifter *lifter, IrOp op, LLVMValueRef user, SignRule rule) {
    const IrExpr *left = cxx_operand(lifter, user, 0), *right = cxx_operand(lifter, user, 1);
    if (rule == SIGNED && cxx_odd_bytes(LLVMTypeOf(LLVMGetOperand(user, 0)))) {
        left = signed_value(lifter, LLVMGetOperand(user, 0), left);
        right = signed_value(lifter, LLVMGetOperand(user, 1), right);
    }
    if (rule == BY_OVERFLOW)
        rule = LLVMIsAInstruction(user) && LLVMGetNSW(user) && !cxx_odd_bytes(LLVMTypeOf(user))
                   ? SIGNED
                   : UNSIGNED;
    if (rule != ANY_SIGN || left->op == IR_CONSTANT)
        left = cxx_with_sign(lifter, left,
                             rule == ANY_SIGN ? ir_is_signed(right->type) : rule == SIGNED);
    right = cxx_as(lifter, left->type, right);
    if (lifter->failed)
        return left;
    bool may_fuse = ir_is_real(left->type) && !ir_is_comparison(op) &&
                    !lifter->program->front->no_fma && LLVMIsAInstruction(user) &&
                    LLVMGetFastMathFlags(user) & LLVMFastMathAllowContract;
    return contracted(lifter->scope, op, left, right,
                      may_fuse ? MAY_FUSE_LEFT | MAY_FUSE_RIGHT : 0);
}

static const IrExpr *compare_integers(CxxLifter *lifter, LLVMValueRef test) {
    static const IrOp orders[] = {IR_GREATER, IR_GREATER_EQUAL, IR_LESS, IR_LESS_EQUAL};
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    if (predicate <= LLVMIntNE)
        return apply(lifter, predicate == LLVMIntEQ ? IR_EQUAL : IR_NOT_EQUAL, test, ANY_SIGN);
    return apply(lifter, orders[(predicate - LLVMIntUGT) % 4], test,
                 predicate >= LLVMIntSGT ? SIGNED : UNSIGNED);
}

/* Each predicate that holds for a NaN is the opposite of one that does not. */
static const IrExpr *compare_reals(CxxLifter *lifter, LLVMValueRef test,
                                   LLVMRealPredicate predicate) {
    static const IrOp ops[] = {[LLVMRealOEQ] = IR_EQUAL,
                               [LLVMRealOGT] = IR_GREATER,
                               [LLVMRealOGE] = IR_GREATER_EQUAL,
                               [LLVMRealOLT] = IR_LESS,
                               [LLVMRealOLE] = IR_LESS_EQUAL};
    IrScope *scope = lifter->scope;
    if (predicate == LLVMRealUNE)
        return apply(lifter, IR_NOT_EQUAL, test, ANY_SIGN);
    if (predicate > LLVMRealORD)
        return ir_not(scope, compare_reals(lifter, test, LLVMRealPredicateTrue - predicate));
    if (predicate == LLVMRealPredicateFalse)
        return ir_integer(scope, IR_I32, 0);
    if (predicate < LLVMRealONE)
        return apply(lifter, ops[predicate], test, ANY_SIGN);
    return ir_binary(
        scope, IR_LOGICAL_OR, apply(lifter, IR_LESS, test, ANY_SIGN),
        apply(lifter, predicate == LLVMRealONE ? IR_GREATER : IR_GREATER_EQUAL, test, ANY_SIGN));
}

static const IrExpr *choose(CxxLifter *lifter, LLVMValueRef select) {
    IrScope *scope = lifter->scope;
    const IrExpr *test = cxx_operand(lifter, select, 0), *chosen = cxx_operand(lifter, select, 1);
    const IrExpr *other = cxx_operand(lifter, select, 2);
    if (is_bit(select) && (ir_is_constant(other, 0) || ir_is_constant(chosen, 1)))
        return ir_is_constant(other, 0) ? ir_binary(scope, IR_LOGICAL_AND, test, chosen)
                                        : ir_binary(scope, IR_LOGICAL_OR, test, other);
    IrType type = chosen->op == IR_CONSTANT ? other->type : chosen->type;
    chosen = cxx_as(lifter, type, chosen);
    other = cxx_as(lifter, type, other);
    return cxx_choice(scope, test, chosen, other);
}

static const IrExpr *operate_on_bits(CxxLifter *lifter, LLVMValueRef value, LLVMOpcode opcode) {
    const IrExpr *left = cxx_operand(lifter, value, 0), *right = cxx_operand(lifter, value, 1);
    if (opcode == LLVMAnd || opcode == LLVMOr)
        return ir_binary(lifter->scope, opcode == LLVMAnd ? IR_LOGICAL_AND : IR_LOGICAL_OR, left,
                         right);
    return ir_is_constant(right, 1) ? ir_not(lifter->scope, left)
                                    : ir_binary(lifter->scope, IR_NOT_EQUAL, left, right);
}

static const IrExpr *convert(CxxLifter *lifter, LLVMValueRef cast, LLVMOpcode opcode) {
    IrScope *scope = lifter->scope;
    LLVMValueRef source = LLVMGetOperand(cast, 0);
    IrType type = cxx_likely_type(lifter, cast);
    const IrExpr *value = cxx_value(lifter, source);
    if (lifter->failed)
        return value;
    if (opcode == LLVMTrunc && is_bit(cast)) /* a bool's byte holds 0 or 1 */
        return ir_truth(scope, starts_with(llvm_name(cast), "loadedv")
                                   ? value
                                   : ir_binary_with(scope, IR_AND, value, 1));
    if (opcode == LLVMBitCast)
        return type == IR_F80 || value->type == IR_F80
                   ? cxx_refuse(lifter, "device code cannot take a long double apart")
                   : ir_reinterpret(scope, type, value);
    if (llvm_kind(cast) == LLVMHalfTypeKind)
        return cxx_refuse(lifter, "device code cannot convert this type to _Float16");
    bool extends_sign = opcode == LLVMSExt || opcode == LLVMSIToFP;
    if (is_bit(source))
        value = extends_sign ? ir_unary(scope, IR_NEGATE, value) : value;
    else if (extends_sign)
        value = signed_value(lifter, source, value);
    else if (opcode == LLVMZExt || opcode == LLVMUIToFP || opcode == LLVMIntToPtr)
        value = cxx_with_sign(lifter, value, false);
    if (opcode == LLVMFPToUI || opcode == LLVMFPToSI)
        type = cxx_type(lifter, LLVMTypeOf(cast)) + (opcode == LLVMFPToUI && !is_bit(cast));
    if ((type == IR_POINTER) != (value->type == IR_POINTER))
        value = ir_cast(scope, IR_I64, value);
    return ir_cast(scope, type, value);
}

static const IrExpr *compute_address(CxxLifter *lifter, LLVMValueRef address) {
    LlvmSubscripts subscripts = {0};
    int64_t offset = llvm_subscripts(lifter->program, address, &subscripts);
    const IrExpr *result = cxx_operand(lifter, address, 0);
    vector_each(subscript, &subscripts) {
        const IrExpr *index = cxx_value(lifter, subscript->index);
        if (ir_type_bytes(index->type) < ir_type_bytes(IR_I64))
            index = cxx_with_sign(lifter, index, true);
        result =
            lifter->failed ? result : ir_index(lifter->scope, result, index, subscript->stride);
    }
    return lifter->failed ? result : ir_offset(lifter->scope, result, offset);
}

/* Whether `wrapped` differs from the true result. All three are unsigned, whatever `is_signed`. */
static const IrExpr *overflows(CxxLifter *lifter, IrOp op, bool is_signed, const IrExpr *left,
                               const IrExpr *right, const IrExpr *wrapped) {
    IrScope *scope = lifter->scope;
    if (op != IR_MULTIPLY && !is_signed)
        return ir_binary(scope, IR_LESS, op == IR_ADD ? wrapped : left,
                         op == IR_ADD ? left : right);
    left = cxx_with_sign(lifter, left, is_signed);
    right = cxx_with_sign(lifter, right, is_signed);
    wrapped = cxx_with_sign(lifter, wrapped, is_signed);
    if (op != IR_MULTIPLY)
        return ir_binary(scope, IR_NOT_EQUAL, ir_binary_with(scope, IR_LESS, right, 0),
                         ir_binary(scope, op == IR_ADD ? IR_LESS : IR_GREATER, wrapped, left));
    const IrExpr *differs =
        ir_binary(scope, IR_NOT_EQUAL, ir_binary(scope, IR_DIVIDE, wrapped, right), left);
    if (is_signed) /* the least number is its own negative, and cannot be divided by -1 */
        differs = ir_select(
            scope, ir_binary_with(scope, IR_EQUAL, right, -1),
            ir_binary_with(scope, IR_LESS, ir_binary(scope, IR_AND, wrapped, left), 0), differs);
    return ir_binary(scope, IR_LOGICAL_AND, ir_truth(scope, right), differs);
}

/* As `new T[n]` and std::lcm ask: the result, or whether it has wrapped. */
static const IrExpr *checked_part(CxxLifter *lifter, LLVMValueRef call, unsigned number) {
    const char *name = llvm_callee(call) + strlen("llvm.");
    IrOp op = name[1] == 'a' ? IR_ADD : name[1] == 's' ? IR_SUBTRACT : IR_MULTIPLY;
    const IrExpr *left = cxx_with_sign(lifter, cxx_operand(lifter, call, 0), false);
    const IrExpr *right = cxx_as(lifter, left->type, cxx_operand(lifter, call, 1));
    if (is_bit(LLVMGetOperand(call, 0)))
        return cxx_refuse(lifter, "device code cannot test a bool for overflow");
    const IrExpr *wrapped = ir_binary(lifter->scope, op, left, right);
    return number && !lifter->failed ? overflows(lifter, op, *name == 's', left, right, wrapped)
                                     : wrapped;
}

const IrExpr *cxx_part(CxxLifter *lifter, LLVMValueRef whole, unsigned number) {
    if (LLVMIsAConstant(whole))
        return cxx_constant(lifter, LLVMGetAggregateElement(whole, number));
    if (LLVMIsAInsertValueInst(whole) && LLVMGetNumIndices(whole) == 1)
        return *LLVMGetIndices(whole) == number
                   ? cxx_operand(lifter, whole, 1)
                   : cxx_part(lifter, LLVMGetOperand(whole, 0), number);
    if (LLVMIsAInsertElementInst(whole) && LLVMIsAConstantInt(LLVMGetOperand(whole, 2)))
        return LLVMConstIntGetZExtValue(LLVMGetOperand(whole, 2)) == number
                   ? cxx_operand(lifter, whole, 1)
                   : cxx_part(lifter, LLVMGetOperand(whole, 0), number);
    if (llvm_checks_overflow(whole))
        return checked_part(lifter, whole, number);
    const IrExpr *value = cxx_value(lifter, whole);
    if (LLVMIsAAtomicCmpXchgInst(whole) && !lifter->failed)
        return number ? ir_binary(lifter->scope, IR_EQUAL, value,
                                  cxx_as(lifter, value->type, cxx_operand(lifter, whole, 1)))
                      : value;
    if (!ir_is_complex(value->type))
        return cxx_refuse(lifter, "device code cannot take this value apart");
    return ir_expr(lifter->scope,
                   (IrExpr){number ? IR_IMAGINARY : IR_REAL, ir_part_type(value->type),
                            .operand_count = 1, .operands = {value}});
}

const IrExpr *cxx_compute(CxxLifter *lifter, LLVMValueRef value) {
    static const struct {
        IrOp op;
        SignRule rule;
    } operators[] = {
        [LLVMAdd] = {IR_ADD, BY_OVERFLOW},
        [LLVMSub] = {IR_SUBTRACT, BY_OVERFLOW},
        [LLVMMul] = {IR_MULTIPLY, BY_OVERFLOW},
        [LLVMFAdd] = {IR_ADD},
        [LLVMFSub] = {IR_SUBTRACT},
        [LLVMFMul] = {IR_MULTIPLY},
        [LLVMFDiv] = {IR_DIVIDE},
        [LLVMUDiv] = {IR_DIVIDE, UNSIGNED},
        [LLVMSDiv] = {IR_DIVIDE, SIGNED},
        [LLVMURem] = {IR_REMAINDER, UNSIGNED},
        [LLVMSRem] = {IR_REMAINDER, SIGNED},
        [LLVMShl] = {IR_SHIFT_LEFT, BY_OVERFLOW},
        [LLVMLShr] = {IR_SHIFT_RIGHT, UNSIGNED},
        [LLVMAShr] = {IR_SHIFT_RIGHT, SIGNED},
        [LLVMAnd] = {IR_AND},
        [LLVMOr] = {IR_OR},
        [LLVMXor] = {IR_XOR},
    };
    LLVMOpcode opcode = llvm_opcode(value);
    const IrExpr *result = NULL;
    if (opcode < COUNT_OF(operators) && operators[opcode].op)
        result = is_bit(value) ? operate_on_bits(lifter, value, opcode)
                               : apply(lifter, operators[opcode].op, value, operators[opcode].rule);
    else if (opcode >= LLVMTrunc && opcode <= LLVMBitCast)
        result = convert(lifter, value, opcode);
    else if (opcode == LLVMFNeg)
        result = ir_unary(lifter->scope, IR_NEGATE, cxx_operand(lifter, value, 0));
    else if (opcode == LLVMICmp)
        result = compare_integers(lifter, value);
    else if (opcode == LLVMFCmp)
        result = compare_reals(lifter, value, LLVMGetFCmpPredicate(value));
    else if (opcode == LLVMSelect)
        result = choose(lifter, value);
    else if (opcode == LLVMGetElementPtr)
        result = compute_address(lifter, value);
    else if (opcode == LLVMLoad)
        result = cxx_load(lifter, value);
    else if (opcode == LLVMFreeze)
        result = cxx_operand(lifter, value, 0);
    else if (opcode == LLVMCall || opcode == LLVMFRem)
        result = cxx_pure_call(lifter, value);
    else if (opcode == LLVMExtractValue && LLVMGetNumIndices(value) == 1)
        result = cxx_part(lifter, LLVMGetOperand(value, 0), *LLVMGetIndices(value));
    else if (opcode == LLVMExtractElement && LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
        result = cxx_part(lifter, LLVMGetOperand(value, 0),
                          (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(value, 1)));
    int bytes = cxx_odd_bytes(LLVMTypeOf(value));
    if (result && bytes && !lifter->failed)
        result = ir_binary_with(lifter->scope, IR_AND, result, (INT64_C(1) << 8 * bytes) - 1);
    return result ? result : cxx_refuse(lifter, "device code cannot do this operation");
}
