/* Calls that inlining has left: of LLVM's intrinsics, of the C library, of routines in other files,
 * and of recursive functions. */
#include "frontend/cxx/lift/cxx_lifter.h"

#include "frontend/arithmetic.h"
#include "frontend/team_numbers.h"
#include "ir/library.h"
#include "openacc.h"

#include <string.h>

/* ---- Pure functions ---- */

static const char *suffix_for(IrType type) {
    return type == IR_F32 ? "f" : type == IR_F80 || type == IR_I64 || type == IR_U64 ? "l" : "";
}

static const IrExpr *complex_of(CxxLifter *lifter, const IrExpr *real, const IrExpr *imaginary) {
    return ir_expr(lifter->scope, (IrExpr){IR_COMPLEX, real->type == IR_F32 ? IR_C32 : IR_C64,
                                           .operand_count = 2, .operands = {real, imaginary}});
}

/* A complex argument comes as two doubles, or as a vector of two floats. */
static const IrExpr *next_argument(CxxLifter *lifter, LLVMValueRef call, unsigned *next,
                                   IrType type) {
    unsigned count = LLVMIsACallInst(call) ? LLVMGetNumArgOperands(call) : 2;
    if (*next + (type == IR_C64) >= count || type == IR_C80)
        return cxx_refuse(lifter, "device code cannot call '%s' with these arguments",
                          llvm_callee(call));
    LLVMValueRef first = LLVMGetOperand(call, (*next)++);
    if (type == IR_C32)
        return complex_of(lifter, cxx_part(lifter, first, 0), cxx_part(lifter, first, 1));
    if (type == IR_C64)
        return complex_of(lifter, cxx_value(lifter, first), cxx_operand(lifter, call, (*next)++));
    return cxx_as(lifter, type, cxx_value(lifter, first));
}

static const IrExpr *call_math(CxxLifter *lifter, LLVMValueRef call,
                               const IrLibraryFunction *function) {
    const IrExpr *arguments[IR_MAX_LIBRARY_PARAMETERS] = {0};
    unsigned next = 0;
    for (int k = 0; k < ir_library_parameter_count(function); k++)
        arguments[k] = next_argument(lifter, call, &next, function->parameters[k]);
    if (lifter->failed)
        return arguments[0];
    const IrExpr *result = ir_math(lifter->scope, function, arguments);
    return ir_is_integer(result->type)
               ? ir_cast(lifter->scope, cxx_likely_type(lifter, call), result)
               : result;
}

/* Its mask has a bit for each class of number, from a signalling NaN to plus infinity. */
static const IrExpr *classify(CxxLifter *lifter, const IrExpr *value, unsigned mask) {
    enum { NANS = 3, NEGATIVE_ZERO = 5, POSITIVE_ZERO = 6, CLASSES = 4 };
    IrScope *scope = lifter->scope;
    const IrExpr *is[3], *negative;
    static const char *const names[] = {"isnan", "isnormal", "isinf", "signbit"};
    for (int k = 0; k < COUNT_OF(names); k++) {
        const IrLibraryFunction *test =
            ir_library_find(arena_format(lifter->arena, "%s%s", names[k], suffix_for(value->type)));
        *(k < 3 ? &is[k] : &negative) = ir_truth(scope, ir_math(scope, test, &value));
    }
    const IrExpr *by_sign[2];
    for (int sign = 0; sign < 2; sign++) {
        const IrExpr *holds[CLASSES]; /* for zero, subnormal, normal and infinite */
        for (int k = 0; k < CLASSES; k++)
            holds[k] = ir_integer(scope, IR_I32,
                                  mask >> (sign ? NEGATIVE_ZERO - k : POSITIVE_ZERO + k) & 1);
        const IrExpr *result = holds[0],
                     *tests[CLASSES] = {NULL, ir_truth(scope, value), is[1], is[2]};
        for (int k = 1; k < CLASSES; k++)
            result = ir_expr_equal(result, holds[k]) ? result
                                                     : ir_select(scope, tests[k], holds[k], result);
        by_sign[sign] = result;
    }
    const IrExpr *number = ir_expr_equal(by_sign[0], by_sign[1])
                               ? by_sign[0]
                               : ir_select(scope, negative, by_sign[1], by_sign[0]);
    return ir_select(scope, is[0], ir_integer(scope, IR_I32, (mask & NANS) != 0), number);
}

/* Of two products it fuses the one that C's front end does. */
static const IrExpr *multiply_add(CxxLifter *lifter, LLVMValueRef call) {
    IrScope *scope = lifter->scope;
    const IrExpr *left = cxx_operand(lifter, call, 0), *right = cxx_operand(lifter, call, 1),
                 *addend = cxx_operand(lifter, call, 2);
    bool subtracts = addend->op == IR_NEGATE;
    return contracted(scope, subtracts ? IR_SUBTRACT : IR_ADD,
                      ir_binary(scope, IR_MULTIPLY, left, right),
                      subtracts ? addend->operands[0] : addend,
                      lifter->program->front->no_fma ? 0 : MAY_FUSE_LEFT | MAY_FUSE_RIGHT);
}

static const IrExpr *funnel_shift(CxxLifter *lifter, LLVMValueRef call, bool leftward) {
    IrScope *scope = lifter->scope;
    const IrExpr *high = cxx_with_sign(lifter, cxx_operand(lifter, call, 0), false);
    const IrExpr *low = cxx_as(lifter, high->type, cxx_operand(lifter, call, 1));
    int last = 8 * ir_type_bytes(high->type) - 1;
    const IrExpr *by = ir_binary_with(
        scope, IR_AND, cxx_as(lifter, high->type, cxx_operand(lifter, call, 2)), last);
    IrOp forth = leftward ? IR_SHIFT_LEFT : IR_SHIFT_RIGHT,
         back = leftward ? IR_SHIFT_RIGHT : IR_SHIFT_LEFT;
    return ir_binary(scope, IR_OR, ir_binary(scope, forth, leftward ? high : low, by),
                     ir_binary(scope, back, ir_binary_with(scope, back, leftward ? low : high, 1),
                               ir_binary_with(scope, IR_XOR, by, last)));
}

static const IrExpr *count_bits(CxxLifter *lifter, LLVMValueRef call, const char *stem) {
    IrScope *scope = lifter->scope;
    const IrExpr *value = cxx_with_sign(lifter, cxx_operand(lifter, call, 0), false);
    int bits = 8 * ir_type_bytes(value->type);
    const char *name = strcmp(stem, "ctpop") == 0  ? "popcount"
                       : strcmp(stem, "ctlz") == 0 ? "clz"
                                                   : "ctz";
    const IrExpr *count = ir_math(
        scope, ir_library_find(arena_format(lifter->arena, "%s%s", name, suffix_for(value->type))),
        &value);
    if (strcmp(stem, "ctlz") == 0 && bits < 32)
        count = ir_binary_with(scope, IR_SUBTRACT, count, 32 - bits);
    if (strcmp(stem, "ctpop") != 0)
        count = ir_select(scope, ir_truth(scope, value), count, ir_integer(scope, IR_I32, bits));
    return ir_cast(scope, value->type, count);
}

/* Its two results stand as the parts of a complex number. */
static const IrExpr *split_fraction(CxxLifter *lifter, const IrExpr *value) {
    IrScope *scope = lifter->scope;
    const char *suffix = suffix_for(value->type);
    const IrExpr *whole =
        ir_math(scope, ir_library_find(arena_format(lifter->arena, "trunc%s", suffix)), &value);
    const IrExpr *parts[] = {ir_select(scope, ir_binary(scope, IR_EQUAL, value, whole),
                                       ir_real(scope, value->type, 0),
                                       ir_binary(scope, IR_SUBTRACT, value, whole)),
                             value};
    return complex_of(
        lifter,
        ir_math(scope, ir_library_find(arena_format(lifter->arena, "copysign%s", suffix)), parts),
        whole);
}

static const IrExpr *pure_intrinsic(CxxLifter *lifter, LLVMValueRef call, const char *stem) {
    static const char *const renamed[][2] = {{"minnum", "fmin"},     {"maxnum", "fmax"},
                                             {"minimumnum", "fmin"}, {"maximumnum", "fmax"},
                                             {"powi", "pow"},        {"roundeven", "rint"}};
    if (strcmp(stem, "fmuladd") == 0)
        return multiply_add(lifter, call);
    if (word_matches(llvm_callee(call), "llvm.modf.f32 llvm.modf.f64"))
        return split_fraction(lifter, cxx_operand(lifter, call, 0));
    if (word_matches(stem, "fshl fshr"))
        return funnel_shift(lifter, call, stem[3] == 'l');
    if (word_matches(stem, "ctpop ctlz cttz"))
        return count_bits(lifter, call, stem);
    if (starts_with(llvm_callee(call), "llvm.is.fpclass"))
        return classify(lifter, cxx_operand(lifter, call, 0),
                        (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 1)));
    if (word_matches(stem, "threadlocal launder strip ptr"))
        return cxx_operand(lifter, call, 0);
    if (word_matches(stem, "smin smax umin umax")) {
        const IrExpr *left = cxx_with_sign(lifter, cxx_operand(lifter, call, 0), *stem == 's');
        return ir_binary(lifter->scope, stem[2] == 'i' ? IR_MIN : IR_MAX, left,
                         cxx_as(lifter, left->type, cxx_operand(lifter, call, 1)));
    }
    for (int k = 0; k < COUNT_OF(renamed); k++)
        stem = strcmp(stem, renamed[k][0]) == 0 ? renamed[k][1] : stem;
    if (llvm_has_effects(call) || llvm_kind(call) == LLVMVoidTypeKind ||
        !LLVMGetNumArgOperands(call))
        return NULL;
    IrType type = cxx_type(lifter, LLVMTypeOf(LLVMGetOperand(call, 0)));
    const char *name =
        strcmp(stem, "bswap") == 0 ? arena_format(lifter->arena, "bswap%d", 8 * ir_type_bytes(type))
        : strcmp(stem, "abs") == 0 ? arena_format(lifter->arena, "%sabs", suffix_for(type))
                                   : arena_format(lifter->arena, "%s%s", stem, suffix_for(type));
    const IrLibraryFunction *function = ir_library_find(name);
    return function && function->is_pure ? call_math(lifter, call, function) : NULL;
}

const IrExpr *cxx_pure_call(CxxLifter *lifter, LLVMValueRef call) {
    const char *name = llvm_callee(call);
    if (llvm_opcode(call) == LLVMFRem)
        return pure_intrinsic(lifter, call, "fmod");
    if (starts_with(name, "llvm."))
        return pure_intrinsic(lifter, call,
                              arena_substring(lifter->arena, name + strlen("llvm."),
                                              word_length(name + strlen("llvm."))));
    if (word_matches(name, OPENMP_NUMBERINGS)) {
        const IrExpr *answer = team_query(lifter->scope, cxx_construct(lifter), name);
        return answer
                   ? answer
                   : cxx_refuse(lifter, "device code cannot call '%s': " OPENMP_UNNUMBERED, name);
    }
    if (starts_with(name, "__kmpc_"))
        return cxx_refuse(
            lifter, "this OpenMP construct is not supported in a function that device code calls");
    if (strcmp(name, "omp_is_initial_device") == 0)
        return ir_math(lifter->scope, ir_library_find("acc_on_device"),
                       (const IrExpr *[]){ir_integer(lifter->scope, IR_I32, acc_device_host)});
    if (word_matches(name, "__muldc3 __divdc3 __mulsc3 __divsc3")) {
        const IrExpr *left =
            complex_of(lifter, cxx_operand(lifter, call, 0), cxx_operand(lifter, call, 1));
        const IrExpr *right =
            complex_of(lifter, cxx_operand(lifter, call, 2), cxx_operand(lifter, call, 3));
        return ir_binary(lifter->scope, name[2] == 'm' ? IR_MULTIPLY : IR_DIVIDE, left, right);
    }
    const IrLibraryFunction *function = ir_library_find(name);
    return function && function->is_pure ? call_math(lifter, call, function) : NULL;
}

/* ---- Routines ---- */

static IrType passed_type(CxxLifter *lifter, LLVMValueRef function, unsigned index,
                          LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
        return IR_VOID;
    if (type == LLVMInt1TypeInContext(lifter->program->context))
        return IR_U8;
    /* C's routines know their signs. A struct that is returned has become the first parameter. */
    const CxxProgram *program = lifter->program;
    bool has_room = debug_type(program, debug_signature(program, function, 0)).kind == DEBUG_RECORD;
    IrType own = cxx_type(lifter, type);
    IrType declared =
        debug_type(program, debug_signature(program, function, index - has_room)).scalar;
    return own +
           (llvm_attribute(function, index, "zeroext") ||
            (!starts_with(llvm_name(function), "_Z") && ir_is_integer(own) && declared == own + 1));
}

static IrFunction *routine_of(CxxLifter *lifter, LLVMValueRef function) {
    CxxProgram *program = lifter->program;
    IrFunction *routine = table_object(&program->functions, function, sizeof *routine);
    if (routine->name)
        return routine;
    const Directive *directive = routine_directive(program, function);
    bool is_defined = !LLVMIsDeclaration(function);
    *routine = (IrFunction){
        arena_string(program->arena, llvm_name(function)),
        is_defined || !directive ? debug_function_location(program, function) : directive->at,
        is_defined,
        .is_exported = LLVMGetLinkage(function) == LLVMExternalLinkage,
        .is_routine = directive && !directive->is_openmp,
        .levels = directive ? levels_of(directive) : 0,
        .dialect = directive && directive->is_openmp ? IR_OPENMP : IR_OPENACC,
        .result = passed_type(lifter, function, LLVMAttributeReturnIndex,
                              LLVMGetReturnType(LLVMGlobalGetValueType(function))),
        .scope.arena = program->arena};
    for (unsigned k = 0; k < LLVMCountParams(function); k++) {
        /* Only a struct lacks this, and heddlecc passes those in another way. */
        if (!starts_with(routine->name, "_Z") && !llvm_attribute(function, k + 1, "noundef") &&
            !llvm_attribute(function, k + 1, "sret"))
            cxx_refuse(
                lifter,
                "a routine with C linkage, such as '%s', cannot take a small struct by value",
                routine->name);
        vector_push(program->arena, &routine->parameters,
                    ir_new_scalar(&routine->scope, NULL,
                                  passed_type(lifter, function, k + 1,
                                              LLVMTypeOf(LLVMGetParam(function, k)))));
    }
    vector_push(program->arena, &program->front->module->functions, routine);
    if (is_defined)
        vector_push(program->arena, &program->unlifted, function);
    return routine;
}

void cxx_lift_routines(CxxProgram *program) {
    vector_each(function, &program->exports) {
        CxxLifter lifter = cxx_new_lifter(program, *function, &(IrScope){.arena = program->arena});
        lifter.out.at = debug_function_location(program, *function);
        routine_of(&lifter, *function);
    }
    for (int k = 0; k < program->unlifted.count; k++) {
        IrFunction *routine = table_get(&program->functions, program->unlifted.items[k]);
        CxxLifter lifter = cxx_new_lifter(program, program->unlifted.items[k], &routine->scope);
        lifter.routine = routine;
        lifter.construct = IR_ROUTINE;
        cxx_lift_body(&lifter, &routine->body, routine->at);
    }
}

void cxx_return(CxxLifter *lifter, LLVMValueRef instruction) {
    if (!lifter->routine)
        return;
    const IrExpr *value =
        LLVMGetNumOperands(instruction)
            ? cxx_as(lifter, lifter->routine->result, cxx_operand(lifter, instruction, 0))
            : NULL;
    ir_add(&lifter->out, IR_RETURN, NULL, value, NULL, NULL);
}

/* ---- Statements ---- */

static const IrExpr *argument_of(CxxLifter *lifter, LLVMValueRef call, unsigned number) {
    const IrExpr *value = cxx_operand(lifter, call, number);
    LLVMAttributeRef copied = llvm_attribute(call, number + 1, "byval");
    if (!copied)
        return value;
    int64_t bytes = llvm_bytes(lifter->program, LLVMGetTypeAttributeValue(copied));
    const IrVar *slot = ir_new_slot(lifter->scope, NULL, bytes, WIDEST_ACCESS_BYTES);
    ir_declare(&lifter->out, slot);
    ir_add(&lifter->out, IR_COPY, NULL, ir_use(lifter->scope, slot), value,
           ir_integer(lifter->scope, IR_I64, bytes));
    return ir_use(lifter->scope, slot);
}

static const IrLibraryFunction *library_function(const char *name) {
    static const char *const aliases[][2] = {{"llvm.memset*", "memset"},
                                             {"llvm.memmove*", "memmove"},
                                             {"llvm.trap llvm.ubsantrap", "abort"},
                                             {"_Znwm _Znam", "malloc"},
                                             {"_ZdlPv _ZdlPvm _ZdaPv _ZdaPvm", "free"},
                                             {"bcmp", "memcmp"}};
    for (int k = 0; k < COUNT_OF(aliases); k++)
        if (word_matches(name, aliases[k][0]))
            return ir_library_find(aliases[k][1]);
    return ir_library_find(name);
}

static void add_call(CxxLifter *lifter, LLVMValueRef call, const IrFunction *routine) {
    const IrLibraryFunction *library = routine ? NULL : library_function(llvm_callee(call));
    if (!routine && !library) {
        cxx_refuse(lifter, "device code cannot call '%s'", llvm_callee(call));
        return;
    }
    IrExprs arguments = {0};
    int declared = routine ? routine->parameters.count : ir_library_parameter_count(library);
    int count = library && library->is_variadic ? (int)LLVMGetNumArgOperands(call) : declared;
    if ((int)LLVMGetNumArgOperands(call) < declared)
        cxx_refuse(lifter, "this call has too few arguments");
    for (int k = 0; k < count && !lifter->failed; k++) {
        const IrExpr *value = argument_of(lifter, call, (unsigned)k);
        IrType type = k >= declared ? value->type
                      : routine     ? routine->parameters.items[k]->type
                                    : library->parameters[k];
        vector_push(lifter->arena, &arguments, cxx_as(lifter, type, value));
    }
    cxx_before_write(lifter, NULL);
    IrType result = routine ? routine->result : library->result;
    const IrVar *variable = LLVMGetFirstUse(call) ? cxx_result(lifter, call, result) : NULL;
    IrStmt *statement = ir_add(&lifter->out, IR_CALL, variable, NULL, NULL, NULL);
    statement->operands = arguments;
    statement->callee.function = routine;
    statement->callee.library = library;
    if (variable && result == IR_U8)
        cxx_record(lifter, call)->expr = ir_cast(lifter->scope, cxx_type(lifter, LLVMTypeOf(call)),
                                                 ir_use(lifter->scope, variable));
}

static int alignment_of(LLVMValueRef call, unsigned index) {
    LLVMAttributeRef alignment = llvm_attribute(call, index, "align");
    return alignment ? (int)LLVMGetEnumAttributeValue(alignment) : 1;
}

static void copy_or_clear(CxxLifter *lifter, LLVMValueRef call, bool copies) {
    const IrExpr *to = cxx_operand(lifter, call, 0), *from = cxx_operand(lifter, call, 1);
    const IrExpr *bytes = cxx_as(lifter, IR_I64, cxx_operand(lifter, call, 2));
    cxx_before_write(lifter, NULL);
    IrStmt *statement = copies ? ir_add(&lifter->out, IR_COPY, NULL, to, from, bytes)
                               : ir_add(&lifter->out, IR_ZERO, NULL, to, bytes, NULL);
    if (copies && bytes->op == IR_CONSTANT) {
        int64_t all = alignment_of(call, 1) | alignment_of(call, 2) | bytes->constant.integer |
                      WIDEST_ACCESS_BYTES;
        statement->alignment = (int)(all & -all);
    }
}

static void call_function(CxxLifter *lifter, LLVMValueRef call, LLVMValueRef callee) {
    const char *symbol = llvm_name(callee), *name = debug_source_name(lifter->program, callee);
    if (word_matches(symbol, "__cxa_allocate_exception __cxa_throw __cxa_rethrow") ||
        starts_with(name, "__throw_"))
        cxx_refuse(lifter, "device code cannot throw an exception");
    else if (starts_with(symbol, "__cxa_guard"))
        cxx_refuse(lifter,
                   "device code cannot have a static variable that is initialized at run time");
    else if (starts_with(symbol, "heddle_"))
        cxx_refuse(lifter, "this directive cannot be reached from a compute construct");
    else if (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee)))
        cxx_refuse(lifter, "device code cannot call '%s': it takes a variable number of arguments",
                   name);
    else if (starts_with(symbol, "llvm."))
        cxx_refuse(lifter, "device code cannot use the builtin '%s'", symbol);
    else if (LLVMIsDeclaration(callee) && !routine_directive(lifter->program, callee) &&
             !lifter->program->front->dialects
                  .offloads_openmp) /* there the definition may have it */
        cxx_refuse(lifter,
                   "device code cannot call '%s': it is defined in another file, and has no "
                   "'routine' directive",
                   name);
    else
        add_call(lifter, call, routine_of(lifter, callee));
}

void cxx_call(CxxLifter *lifter, LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    const char *name = llvm_callee(call);
    bool copies = starts_with(name, "llvm.memcpy");
    if (LLVMIsAInlineAsm(callee))
        cxx_refuse(lifter, "device code cannot have 'asm'");
    else if (!LLVMIsAFunction(callee))
        cxx_refuse(lifter, "device code cannot call a virtual function, or through a pointer");
    else if (llvm_is_mark(call, "") && !llvm_is_mark(call, "region"))
        cxx_lift_mark(lifter, call);
    else if (starts_with(name, "llvm.lifetime.start"))
        cxx_declare(lifter, LLVMGetOperand(call, 0));
    else if (copies || (starts_with(name, "llvm.memset") && LLVMIsNull(LLVMGetOperand(call, 1))))
        copy_or_clear(lifter, call, copies);
    else if (word_matches(name, "llvm.stacksave* llvm.invariant.start*"))
        cxx_define(lifter, call, ir_integer(lifter->scope, IR_POINTER, 0));
    else if (LLVMIsDeclaration(callee) && library_function(name))
        add_call(lifter, call, NULL);
    else if (!word_matches(name, "llvm.stackrestore* llvm.lifetime* llvm.invariant* "
                                 "llvm.experimental.noalias* llvm.assume llvm.instrprof*"))
        call_function(lifter, call, callee);
}
