/* Objects, and the instructions that read and write memory. */
#include "frontend/cxx/lift/cxx_lifter.h"

#include "frontend/arithmetic.h"
#include "ir/library.h"
#include "ir/walk.h"

#include <string.h>

enum { LARGEST_TABLE = 4096 };

/* ---- Objects ---- */

static bool is_here(const CxxLifter *lifter, LLVMValueRef user) {
    return !LLVMIsAInstruction(user)
               ? LLVMIsAConstantExpr(user) != NULL
               : LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)) == lifter->function;
}

static bool is_used_here(const CxxLifter *lifter, LLVMValueRef user) {
    if (!LLVMIsAConstantExpr(user))
        return is_here(lifter, user);
    llvm_each_use(use, user) if (is_used_here(lifter, LLVMGetUser(use))) return true;
    return false;
}

/* Follows the address through arithmetic, and through variables that hold it. */
static bool may_write_through(CxxLifter *lifter, LLVMValueRef address, Table *seen) {
    if (table_get(seen, address))
        return false;
    table_set(seen, address, address);
    llvm_each_use(use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = llvm_opcode(user);
        bool copies_it = word_matches(llvm_callee(user), "llvm.memcpy* llvm.memmove*") &&
                         LLVMGetOperand(user, 0) != address;
        if (!is_here(lifter, user) || opcode == LLVMLoad || opcode == LLVMICmp || copies_it)
            continue;
        LLVMValueRef holder = opcode == LLVMStore && LLVMGetOperand(user, 1) != address
                                  ? LLVMGetOperand(user, 1)
                                  : NULL;
        const CxxObject *variable =
            holder && LLVMIsAAllocaInst(holder) ? cxx_object(lifter, holder) : NULL;
        if (variable && variable->is_variable) {
            vector_each(load, &variable->loads)
                if (may_write_through(lifter, *load, seen))
                    return true;
        } else if ((opcode != LLVMGetElementPtr && opcode != LLVMSelect) ||
                   may_write_through(lifter, user, seen)) {
            return true;
        }
    }
    return false;
}

/* The type in which it is loaded and stored whole, if nothing else is done with it; or NULL. */
static LLVMTypeRef sole_access_type(CxxLifter *lifter, CxxObject *object) {
    LLVMTypeRef type = NULL;
    bool is_plain = true;
    llvm_each_use(use, object->value) {
        LLVMValueRef user = LLVMGetUser(use);
        bool starts = starts_with(llvm_callee(user), "llvm.lifetime");
        object->has_start |= starts;
        if (starts || !is_used_here(lifter, user) || llvm_is_mark(user, "reduction"))
            continue;
        bool stores = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != object->value;
        if ((!stores && !LLVMIsALoadInst(user)) || !llvm_is_plain_access(user)) {
            is_plain = false;
            continue;
        }
        LLVMTypeRef own = LLVMTypeOf(stores ? LLVMGetOperand(user, 0) : user);
        is_plain &= !type || own == type;
        type = own;
        vector_push(lifter->arena, stores ? &object->stores : &object->loads, user);
    }
    return is_plain ? type : NULL;
}

static bool is_of_type(CxxLifter *lifter, const CxxObject *object, LLVMTypeRef type) {
    LLVMValueRef value = object->value;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind)
        return false;
    if (LLVMIsAAllocaInst(value))
        return LLVMGetAllocatedType(value) == type &&
               LLVMGetOperand(value, 0) ==
                   LLVMConstInt(LLVMTypeOf(LLVMGetOperand(value, 0)), 1, false);
    if (cxx_odd_bytes(type))
        return false;
    if (LLVMIsAGlobalVariable(value))
        return lifter->capturing && LLVMGlobalGetValueType(value) == type;
    IrType declared = object->type ? debug_type(lifter->program, object->type).scalar : IR_I64;
    IrType accessed = cxx_type(lifter, type);
    return declared == accessed || (ir_is_integer(accessed) && declared == accessed + 1);
}

CxxObject *cxx_object(CxxLifter *lifter, LLVMValueRef value) {
    bool is_global = LLVMIsAGlobalVariable(value), is_local = LLVMIsAAllocaInst(value);
    if (!is_global && !is_local && !(lifter->capturing && LLVMIsAArgument(value)))
        return NULL;
    CxxObject *object = table_object(&lifter->objects, value, sizeof *object);
    if (object->value)
        return object;
    LLVMMetadataRef declaration =
        is_global ? debug_global(lifter->program, value) : table_get(&lifter->declarations, value);
    *object = (CxxObject){value, debug_variable_name(lifter->program, declaration),
                          .type = debug_variable_type(lifter->program, declaration)};
    if (is_global && declaration)
        object->at = debug_variable_location(lifter->program, declaration);
    if (is_global && !object->name)
        object->name = debug_source_name(lifter->program, value);
    if (!is_global && !is_local)
        cxx_name_capture(lifter, object);
    LLVMTypeRef type = sole_access_type(lifter, object);
    object->is_variable = type && is_of_type(lifter, object, type);
    if (object->is_variable && object->type && !is_local && cxx_needs_address(lifter, object))
        object->is_variable = false;
    object->may_change =
        is_local || may_write_through(lifter, value, &(Table){.arena = lifter->arena});
    return object;
}

const IrVar *cxx_variable(CxxLifter *lifter, CxxObject *object) {
    if (!object->variable && !LLVMIsAAllocaInst(object->value)) {
        cxx_capture(lifter, object);
    } else if (!object->variable) {
        IrType type = cxx_type(lifter, LLVMGetAllocatedType(object->value));
        IrType declared = debug_type(lifter->program, object->type).scalar;
        if (ir_is_integer(type) && declared == type + 1)
            type = declared;
        for (int k = 0; !declared && k < object->loads.count && ir_is_signed(type); k++)
            type = cxx_likely_type(lifter, object->loads.items[k]);
        object->variable = ir_new_scalar(lifter->scope, object->name, type);
    }
    if (object->stores.count)
        table_set(&lifter->mutables, object->variable, object);
    return object->variable;
}

const IrGlobal *cxx_global(CxxProgram *program, const CxxObject *object) {
    IrGlobal *global = table_object(&program->global_table, object->value, sizeof *global);
    if (!global->name) {
        *global =
            (IrGlobal){object->name, program->globals.count, LLVMIsGlobalConstant(object->value),
                       debug_shape(program, object->type)};
        vector_push(program->arena, &program->globals, object->value);
        vector_push(program->arena, &program->front->module->globals, global);
    }
    return global;
}

static const IrExpr *string_of(CxxLifter *lifter, const char *bytes, size_t length) {
    return ir_expr(lifter->scope,
                   (IrExpr){IR_STRING, IR_POINTER,
                            .string = {arena_substring(lifter->arena, bytes, length), length}});
}

const IrExpr *cxx_address(CxxLifter *lifter, CxxObject *object) {
    LLVMValueRef value = object->value, text = llvm_lasting_value(value);
    if (object->address)
        return object->address;
    if (LLVMIsAAllocaInst(value)) {
        LLVMValueRef count = LLVMGetOperand(value, 0);
        int64_t bytes = llvm_bytes(lifter->program, LLVMGetAllocatedType(value));
        bytes = LLVMIsAConstantInt(count) ? bytes * LLVMConstIntGetSExtValue(count) : -1;
        object->address = ir_use(lifter->scope, ir_new_slot(lifter->scope, object->name,
                                                            bytes < 0 ? 0 : bytes + !bytes,
                                                            (int)LLVMGetAlignment(value)));
    } else if (text && LLVMIsAConstantDataArray(text) && LLVMIsConstantString(text) &&
               LLVMGetAlignment(value) == 1) {
        size_t length;
        const char *bytes = LLVMGetAsString(text, &length);
        object->address = string_of(lifter, bytes, length - !bytes[length - 1]);
    } else if (LLVMIsAGlobalVariable(value) && LLVMIsThreadLocal(value)) {
        return cxx_refuse(lifter, "device code cannot use '%s', which is thread-local",
                          object->name);
    } else if (word_matches(llvm_name(value), "_ZTV* _ZTI*")) {
        return cxx_refuse(lifter, "device code cannot make an object that has virtual functions or "
                                  "bases, or ask for its type");
    } else if (lifter->capturing) {
        cxx_capture(lifter, object);
    } else {
        object->address =
            ir_expr(lifter->scope,
                    (IrExpr){IR_GLOBAL, IR_POINTER, .global = cxx_global(lifter->program, object)});
    }
    return object->address;
}

void cxx_declare(CxxLifter *lifter, LLVMValueRef allocation) {
    CxxObject *object = cxx_object(lifter, allocation);
    if (!object || object->is_only_index)
        return;
    const IrVar *variable =
        object->is_variable ? cxx_variable(lifter, object) : cxx_address(lifter, object)->variable;
    const IrExpr *bytes = NULL;
    if (!object->is_variable && !variable->bytes)
        bytes = ir_binary_with(lifter->scope, IR_MULTIPLY,
                               cxx_as(lifter, IR_I64, cxx_operand(lifter, allocation, 0)),
                               llvm_bytes(lifter->program, LLVMGetAllocatedType(allocation)));
    cxx_before_write(lifter, object->is_variable ? variable : NULL);
    ir_add(&lifter->out, IR_DECLARE, variable, bytes, NULL, NULL);
}

/* ---- Constant tables, whose bytes go into the IR ---- */

static bool write_constant(const CxxProgram *program, LLVMValueRef constant, char *to) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return true;
    if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind) {
        LLVMValueRef part;
        for (unsigned k = 0; (part = LLVMGetAggregateElement(constant, k)); k++)
            if (!write_constant(program, part,
                                to + (kind == LLVMStructTypeKind
                                          ? (int64_t)LLVMOffsetOfElement(program->layout, type, k)
                                          : k * llvm_bytes(program, LLVMTypeOf(part)))))
                return false;
        return true;
    }
    size_t bytes = (size_t)llvm_bytes(program, type);
    if (bytes > sizeof(double) || (!LLVMIsAConstantInt(constant) && !LLVMIsAConstantFP(constant)))
        return false;
    if (LLVMIsAConstantFP(constant))
        constant =
            LLVMConstBitCast(constant, LLVMIntTypeInContext(program->context, 8 * (unsigned)bytes));
    memcpy(to, &(uint64_t){LLVMConstIntGetZExtValue(constant)}, bytes);
    return true;
}

static const IrExpr *look_up(CxxLifter *lifter, LLVMValueRef address, IrType type) {
    LLVMValueRef global = address;
    while (llvm_opcode(global) == LLVMGetElementPtr)
        global = LLVMGetOperand(global, 0);
    LLVMValueRef contents = llvm_lasting_value(global);
    int64_t bytes = contents ? llvm_bytes(lifter->program, LLVMTypeOf(contents)) : 0;
    if (type > IR_F64 || bytes < ir_type_bytes(type) || bytes > LARGEST_TABLE)
        return NULL;
    char *table = arena_array(lifter->arena, char, bytes);
    if (!write_constant(lifter->program, contents, table))
        return NULL;
    const IrExpr *start = cxx_value(lifter, global), *place = cxx_value(lifter, address);
    const IrExpr *offset = ir_integer(lifter->scope, IR_I64, 0);
    for (; place != start && place->op == IR_OFFSET; place = place->operands[0])
        offset = ir_binary(lifter->scope, IR_ADD, place->operands[1], offset);
    return place != start
               ? NULL
               : ir_expr(lifter->scope,
                         (IrExpr){IR_LOOKUP, type, .operand_count = 2,
                                  .operands = {string_of(lifter, table, (size_t)bytes), offset}});
}

/* ---- Loads and stores ---- */

/* A packed member, or a small struct taken as one integer, is reached in aligned pieces. */
static IrType piece_type(CxxLifter *lifter, LLVMValueRef access, IrType type, int odd_bytes) {
    int alignment = (int)LLVMGetAlignment(access) | odd_bytes;
    alignment &= -alignment;
    if (alignment >= ir_type_alignment(type))
        return type;
    if (type == IR_F80)
        cxx_refuse(lifter, "device code cannot reach a packed long double");
    return type == IR_F80 ? type : ir_unsigned_type(alignment);
}

const IrExpr *cxx_load(CxxLifter *lifter, LLVMValueRef load) {
    IrScope *scope = lifter->scope;
    LLVMValueRef place = LLVMGetOperand(load, 0);
    int odd_bytes = cxx_odd_bytes(LLVMTypeOf(load));
    IrType type = cxx_likely_type(lifter, load), piece = piece_type(lifter, load, type, odd_bytes);
    int64_t offset;
    CxxObject *object = cxx_object(lifter, llvm_base(lifter->program, place, &offset));
    if (object && (object->index || object->is_variable))
        return object->index ? object->index : ir_use(scope, cxx_variable(lifter, object));
    const IrExpr *known = object && lifter->capturing && !odd_bytes
                              ? cxx_captured_member(lifter, object, offset, type)
                              : NULL;
    known = known || piece != type ? known : look_up(lifter, place, type);
    const IrExpr *address = known ? NULL : cxx_value(lifter, place);
    if (known || lifter->failed)
        return known ? known : address;
    if (piece == type)
        return ir_expr(scope, (IrExpr){IR_LOAD, type, LLVMGetVolatile(load) ? IR_VOLATILE : 0,
                                       .operand_count = 1, .operands = {address}});
    IrType whole = ir_unsigned_type(ir_type_bytes(type));
    const IrExpr *bits = ir_integer(scope, whole, 0);
    for (int64_t k = 0; k < (odd_bytes ? odd_bytes : ir_type_bytes(type));
         k += ir_type_bytes(piece)) {
        const IrExpr *part =
            ir_cast(scope, whole, ir_load(scope, piece, ir_offset(scope, address, k)));
        bits = ir_binary(scope, IR_OR, bits, ir_binary_with(scope, IR_SHIFT_LEFT, part, 8 * k));
    }
    return ir_reinterpret(scope, type, bits);
}

void cxx_store(CxxLifter *lifter, LLVMValueRef store) {
    IrScope *scope = lifter->scope;
    CxxObject *object = cxx_object(lifter, LLVMGetOperand(store, 1));
    bool is_variable = object && object->is_variable;
    if (!is_variable && LLVMIsUndef(LLVMGetOperand(store, 0)))
        return;
    const IrExpr *value = cxx_operand(lifter, store, 0);
    if (cxx_record(lifter, store)->is_absorbed) {
        cxx_define(lifter, store, value);
    } else if (is_variable) {
        const IrVar *variable = cxx_variable(lifter, object);
        cxx_before_write(lifter, variable);
        ir_assign(&lifter->out, variable, cxx_as(lifter, variable->type, value));
    } else {
        const IrExpr *address = cxx_operand(lifter, store, 1);
        int odd_bytes = cxx_odd_bytes(LLVMTypeOf(LLVMGetOperand(store, 0)));
        IrType piece = piece_type(lifter, store, value->type, odd_bytes);
        cxx_before_write(lifter, NULL);
        if (piece == value->type || lifter->failed) {
            ir_store(&lifter->out, address, value)->flags =
                LLVMGetVolatile(store) ? IR_VOLATILE : 0;
            return;
        }
        address = ir_hold(&lifter->out, address);
        value = ir_hold(&lifter->out,
                        ir_reinterpret(scope, ir_unsigned_type(ir_type_bytes(value->type)), value));
        for (int64_t k = 0; k < (odd_bytes ? odd_bytes : ir_type_bytes(value->type));
             k += ir_type_bytes(piece))
            ir_store(&lifter->out, ir_offset(scope, address, k),
                     ir_cast(scope, piece, ir_binary_with(scope, IR_SHIFT_RIGHT, value, 8 * k)));
    }
}

/* Unions, and structs that are copied as numbers, break the rule that the IR would rely on. */
bool cxx_types_tell_memory_apart(CxxLifter *lifter) {
    const CxxProgram *program = lifter->program;
    LlvmValues all = llvm_instructions(lifter->arena, lifter->function);
    vector_each(access, &all) {
        bool stores = LLVMIsAStoreInst(*access);
        if (!stores && !LLVMIsALoadInst(*access))
            continue;
        const CxxObject *object =
            cxx_object(lifter, llvm_base(program, LLVMGetOperand(*access, stores), &(int64_t){0}));
        if ((object && (object->is_variable || !object->may_change)) ||
            llvm_bytes(program, LLVMTypeOf(stores ? LLVMGetOperand(*access, 0) : *access)) == 1)
            continue;
        const char *name = debug_accessed_type(program, llvm_metadata(program, *access, "tbaa"));
        LLVMTypeKind kind = llvm_kind(stores ? LLVMGetOperand(*access, 0) : *access);
        bool is_real = kind != LLVMIntegerTypeKind && kind != LLVMPointerTypeKind;
        if (!*name || starts_with(name, "omnipotent") ||
            is_real != (word_matches(name, "float double") || strcmp(name, "long double") == 0))
            return false;
    }
    return program->front->strict_aliasing;
}

/* ---- Atomics ---- */

static const IrExpr *updated(CxxLifter *lifter, LLVMValueRef update, const IrExpr *old) {
    static const IrOp ops[] = {
        [LLVMAtomicRMWBinOpAdd] = IR_ADD,      [LLVMAtomicRMWBinOpSub] = IR_SUBTRACT,
        [LLVMAtomicRMWBinOpAnd] = IR_AND,      [LLVMAtomicRMWBinOpOr] = IR_OR,
        [LLVMAtomicRMWBinOpXor] = IR_XOR,      [LLVMAtomicRMWBinOpMax] = IR_MAX,
        [LLVMAtomicRMWBinOpMin] = IR_MIN,      [LLVMAtomicRMWBinOpUMax] = IR_MAX,
        [LLVMAtomicRMWBinOpUMin] = IR_MIN,     [LLVMAtomicRMWBinOpFAdd] = IR_ADD,
        [LLVMAtomicRMWBinOpFSub] = IR_SUBTRACT};
    const IrExpr *operand = cxx_as(lifter, old->type, cxx_operand(lifter, update, 1));
    if (LLVMIsAAtomicCmpXchgInst(update))
        return ir_select(lifter->scope, ir_binary(lifter->scope, IR_EQUAL, old, operand),
                         cxx_as(lifter, old->type, cxx_operand(lifter, update, 2)), old);
    LLVMAtomicRMWBinOp op = LLVMGetAtomicRMWBinOp(update);
    if (op == LLVMAtomicRMWBinOpXchg)
        return operand;
    return op < COUNT_OF(ops) && ops[op]
               ? ir_binary(lifter->scope, ops[op], old, operand)
               : cxx_refuse(lifter, "device code cannot do this atomic operation");
}

/* The type in which the location is changed. */
static IrType atomic_type(CxxLifter *lifter, LLVMValueRef instruction, LLVMValueRef sample) {
    if (LLVMTypeOf(sample) == LLVMInt1TypeInContext(lifter->program->context))
        return IR_U8;
    IrType type = cxx_type(lifter, LLVMTypeOf(sample));
    if (!LLVMIsAAtomicRMWInst(instruction) || !ir_is_integer(type))
        return cxx_likely_type(lifter, sample);
    LLVMAtomicRMWBinOp op = LLVMGetAtomicRMWBinOp(instruction);
    return type + (op != LLVMAtomicRMWBinOpMax && op != LLVMAtomicRMWBinOpMin);
}

/* In a called function, Clang has made the instruction of OpenMP's nearest directive above it. */
static void check_memory_order(CxxLifter *lifter, LLVMValueRef instruction) {
    LLVMAtomicOrdering ordering = LLVMIsAAtomicCmpXchgInst(instruction)
                                      ? LLVMGetCmpXchgSuccessOrdering(instruction)
                                      : LLVMGetOrdering(instruction);
    if (ordering <= LLVMAtomicOrderingMonotonic)
        return;
    Location at = lifter->out.at;
    const char *order = NULL;
    vector_each(directive, &lifter->program->front->directives)
        if (directive->at.line <= at.line && at.file && directive->at.file &&
            strcmp(directive->at.file, at.file) == 0)
            order = directive->memory_order;
    if (order)
        cxx_refuse(lifter, "'atomic %s' is not supported in device code", order);
}

void cxx_atomic(CxxLifter *lifter, LLVMValueRef instruction) {
    bool is_mark = LLVMIsACallInst(instruction), stores = LLVMIsAStoreInst(instruction);
    if (!is_mark)
        check_memory_order(lifter, instruction);
    LLVMValueRef result = is_mark ? lifter->atomic : instruction;
    LLVMValueRef sample = stores                                  ? LLVMGetOperand(instruction, 0)
                          : LLVMIsAAtomicCmpXchgInst(instruction) ? LLVMGetOperand(instruction, 1)
                                                                  : result;
    const IrVar *variable = cxx_result(lifter, result, atomic_type(lifter, instruction, sample));
    const IrExpr *old = ir_use(lifter->scope, variable), *fresh = NULL;
    const IrExpr *address = cxx_operand(lifter, instruction, stores);
    if (is_mark && variable->type == IR_U8 && cxx_type(lifter, LLVMTypeOf(sample)) == IR_I32)
        cxx_record(lifter, result)->expr = ir_cast(lifter->scope, IR_I32, old);
    if (is_mark && !LLVMIsNull(LLVMGetOperand(instruction, 2)))
        fresh = cxx_tree(lifter, LLVMGetOperand(instruction, 1),
                         cxx_record(lifter, instruction)->block);
    else if (!is_mark && !LLVMIsALoadInst(instruction))
        fresh = stores ? cxx_value(lifter, sample) : updated(lifter, instruction, old);
    lifter->atomic = NULL;
    cxx_before_write(lifter, NULL);
    ir_add(&lifter->out, IR_ATOMIC, variable, address,
           fresh ? hold_operands(&lifter->out, cxx_as(lifter, variable->type, fresh), variable)
                 : NULL,
           NULL);
}
