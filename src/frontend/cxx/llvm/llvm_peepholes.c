/* Rewrites of LLVM's IR that undo what C++'s library and calling convention have done. */
#include "frontend/cxx/llvm/cxx_llvm.h"

#include <string.h>

enum { FARTHEST_LOAD = 64, DEEPEST_PACKING = 32 };

static LLVMValueRef load_before(const CxxProgram *program, LLVMValueRef model, LLVMTypeRef type,
                                LLVMValueRef address, unsigned alignment) {
    LLVMPositionBuilderBefore(program->builder, model);
    LLVMValueRef load = LLVMBuildLoad2(program->builder, type, address, "");
    LLVMSetAlignment(load, alignment);
    LLVMInstructionSetDebugLoc(load, LLVMInstructionGetDebugLoc(model));
    return load;
}

/* Of a local or global variable; otherwise NULL. */
static LLVMTypeRef type_of_object(LLVMValueRef address) {
    return LLVMIsAAllocaInst(address)       ? LLVMGetAllocatedType(address)
           : LLVMIsAGlobalVariable(address) ? LLVMGlobalGetValueType(address)
                                            : NULL;
}

/* ---- A section starts a block on a device, so only the alignment of its numbers holds ---- */

/* That of the type by which the address was computed; 0 if there is none. */
static unsigned alignment_by_type(const CxxProgram *program, LLVMValueRef address) {
    LLVMTypeRef type = type_of_object(address);
    if (llvm_opcode(address) == LLVMGetElementPtr) {
        type = LLVMGetGEPSourceElementType(address);
        for (int k = 2; k < LLVMGetNumOperands(address); k++)
            type = LLVMGetTypeKind(type) == LLVMStructTypeKind
                       ? LLVMStructGetTypeAtIndex(type, (unsigned)LLVMConstIntGetZExtValue(
                                                            LLVMGetOperand(address, (unsigned)k)))
                       : LLVMGetElementType(type);
    }
    return type ? LLVMABIAlignmentOfType(program->layout, type) : 0;
}

/* That of the widest number among the members that Clang lists for a copy; 0 without a list. */
static unsigned alignment_by_members(const CxxProgram *program, LLVMValueRef copy) {
    LLVMMetadataRef list = llvm_metadata(program, copy, "tbaa.struct"), tag;
    unsigned widest = 0;
    for (unsigned k = 0; (tag = debug_operand(program, list, k + 2)); k += 3) {
        unsigned bytes = (unsigned)LLVMConstIntGetZExtValue(
            LLVMGetOperand(LLVMMetadataAsValue(program->context, list), k + 1));
        if (!starts_with(debug_accessed_type(program, tag), "omnipotent") && bytes > widest)
            widest = bytes;
    }
    return widest & -widest;
}

void weaken_alignments(const CxxProgram *program, LLVMValueRef function) {
    LlvmValues all = llvm_instructions(program->arena, function);
    vector_each(copy, &all) {
        if (!starts_with(llvm_callee(*copy), "llvm.memcpy"))
            continue;
        for (unsigned side = 0; side < 2; side++) {
            LLVMValueRef address = LLVMGetOperand(*copy, side);
            LLVMAttributeRef given = llvm_attribute(*copy, side + 1, "align");
            unsigned kept = alignment_by_members(program, *copy);
            kept = kept ? kept : alignment_by_type(program, address);
            kept = kept ? kept : alignment_by_type(program, LLVMGetOperand(*copy, !side));
            kept += !kept;
            if (given && !LLVMIsAAllocaInst(address) && LLVMGetEnumAttributeValue(given) > kept)
                LLVMSetInstrParamAlignment(*copy, side + 1, kept);
        }
    }
}

/* ---- `double *t[] = {u, v}` copies a constant, which would hold the host's addresses ---- */

static bool holds_address(LLVMValueRef constant) {
    if (LLVMIsAGlobalValue(constant))
        return LLVMIsAGlobalVariable(constant);
    for (int k = 0; k < LLVMGetNumOperands(constant); k++)
        if (holds_address(LLVMGetOperand(constant, (unsigned)k)))
            return true;
    return false;
}

static void store_parts(const CxxProgram *program, LLVMValueRef constant, LLVMValueRef object,
                        uint64_t offset, unsigned alignment) {
    LLVMTypeRef type = LLVMTypeOf(constant);
    bool is_struct = llvm_kind(constant) == LLVMStructTypeKind;
    if (is_struct || llvm_kind(constant) == LLVMArrayTypeKind) {
        LLVMValueRef part;
        for (unsigned k = 0; (part = LLVMGetAggregateElement(constant, k)); k++)
            store_parts(program, part, object,
                        offset + (is_struct ? LLVMOffsetOfElement(program->layout, type, k)
                                            : k * (uint64_t)llvm_bytes(program, LLVMTypeOf(part))),
                        alignment);
        return;
    }
    LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(program->context), offset, false);
    LLVMValueRef place = LLVMBuildGEP2(program->builder, LLVMInt8TypeInContext(program->context),
                                       object, &index, 1, "");
    unsigned known = alignment | (unsigned)offset;
    LLVMSetAlignment(LLVMBuildStore(program->builder, constant, place), known & -known);
}

void spell_out_addresses(const CxxProgram *program, LLVMValueRef function) {
    LlvmValues all = llvm_instructions(program->arena, function);
    vector_each(copy, &all) {
        if (!starts_with(llvm_callee(*copy), "llvm.memcpy"))
            continue;
        LLVMValueRef source = LLVMGetOperand(*copy, 1), bytes = LLVMGetOperand(*copy, 2);
        LLVMValueRef contents = llvm_lasting_value(source);
        if (!contents || !holds_address(contents) || !LLVMIsAConstantInt(bytes) ||
            LLVMConstIntGetSExtValue(bytes) != llvm_bytes(program, LLVMTypeOf(contents)))
            continue;
        LLVMAttributeRef alignment = llvm_attribute(*copy, 1, "align");
        LLVMPositionBuilderBefore(program->builder, *copy);
        LLVMSetCurrentDebugLocation2(program->builder, LLVMInstructionGetDebugLoc(*copy));
        store_parts(program, contents, LLVMGetOperand(*copy, 0), 0,
                    alignment ? (unsigned)LLVMGetEnumAttributeValue(alignment) : 1);
        LLVMSetCurrentDebugLocation2(program->builder, NULL);
        LLVMInstructionEraseFromParent(*copy);
    }
}

/* ---- std::max gives an address:  load(c ? p : q)  ->  c ? load(p) : load(q) ---- */

/* What `load` would read at `address`, if that is safe to read; or NULL. */
static LLVMValueRef value_at(const CxxProgram *program, LLVMValueRef load, LLVMValueRef address) {
    LLVMValueRef earlier = LLVMGetPreviousInstruction(load);
    for (int k = 0; earlier && k < FARTHEST_LOAD;
         k++, earlier = LLVMGetPreviousInstruction(earlier)) {
        if (LLVMIsALoadInst(earlier) && LLVMGetOperand(earlier, 0) == address &&
            LLVMTypeOf(earlier) == LLVMTypeOf(load))
            return earlier;
        if (llvm_has_effects(earlier))
            break;
    }
    if (LLVMIsASelectInst(address)) {
        LLVMValueRef chosen = value_at(program, load, LLVMGetOperand(address, 1));
        LLVMValueRef other = value_at(program, load, LLVMGetOperand(address, 2));
        LLVMPositionBuilderBefore(program->builder, load);
        return chosen && other ? LLVMBuildSelect(program->builder, LLVMGetOperand(address, 0),
                                                 chosen, other, "")
                               : NULL;
    }
    bool is_safe = false;
    llvm_each_use(use, address) is_safe |=
        LLVMIsALoadInst(LLVMGetUser(use)) &&
        LLVMGetInstructionParent(LLVMGetUser(use)) == LLVMGetInstructionParent(load);
    LLVMValueRef base = llvm_base(program, address, &(int64_t){0});
    if (!is_safe && !LLVMIsAAllocaInst(base) && !LLVMIsAGlobalVariable(base))
        return NULL;
    LLVMValueRef twin = LLVMInstructionClone(load);
    LLVMSetOperand(twin, 0, address);
    LLVMPositionBuilderBefore(program->builder, load);
    LLVMInsertIntoBuilder(program->builder, twin);
    return twin;
}

void push_loads_through_choices(const CxxProgram *program, LLVMValueRef function) {
    LlvmValues all = llvm_instructions(program->arena, function);
    vector_each(load, &all) {
        if (!LLVMIsALoadInst(*load) || !llvm_is_plain_access(*load) ||
            !LLVMIsASelectInst(LLVMGetOperand(*load, 0)))
            continue;
        LLVMValueRef value = value_at(program, *load, LLVMGetOperand(*load, 0));
        if (value) {
            LLVMReplaceAllUsesWith(*load, value);
            LLVMInstructionEraseFromParent(*load);
        }
    }
}

/* ---- Small structs travel in integers:  trunc((zext(j) << 32 | zext(i)) >> 32)  ->  j ---- */

/* Whether the address is that of a variable which is no struct. */
static bool is_scalar_object(LLVMValueRef address) {
    LLVMTypeRef type = type_of_object(address);
    return type ? LLVMGetTypeKind(type) != LLVMStructTypeKind &&
                      LLVMGetTypeKind(type) != LLVMArrayTypeKind
                : LLVMIsAArgument(address) && strstr(llvm_name(address), CAPTURED_SCALAR);
}

static LLVMValueRef narrowed_load(const CxxProgram *program, LLVMValueRef load, unsigned shift,
                                  LLVMTypeRef type) {
    if (llvm_metadata(program, load, "tbaa") || is_scalar_object(LLVMGetOperand(load, 0)) ||
        !llvm_is_plain_access(load) || shift % 8 || LLVMSizeOfTypeInBits(program->layout, type) % 8)
        return NULL;
    LLVMValueRef offset = LLVMConstInt(LLVMInt64TypeInContext(program->context), shift / 8, false);
    LLVMPositionBuilderBefore(program->builder, load);
    LLVMValueRef address = LLVMBuildGEP2(program->builder, LLVMInt8TypeInContext(program->context),
                                         LLVMGetOperand(load, 0), &offset, 1, "");
    unsigned known = LLVMGetAlignment(load) | shift / 8;
    return load_before(program, load, type, address, known & -known);
}

/* The bits of `value` from `shift` on, as a `type`, if some value is just those; or NULL. */
static LLVMValueRef bits_of(const CxxProgram *program, LLVMValueRef value, unsigned shift,
                            LLVMTypeRef type, int depth) {
    unsigned width = LLVMGetIntTypeWidth(LLVMTypeOf(value)), wanted = LLVMGetIntTypeWidth(type);
    LLVMValueRef zero = LLVMConstNull(type);
    if (shift >= width || LLVMIsUndef(value))
        return zero;
    if (shift + wanted > width || width > 64 || depth > DEEPEST_PACKING)
        return NULL;
    if (wanted == width)
        return value;
    if (LLVMIsAConstantInt(value))
        return LLVMConstInt(
            type, LLVMConstIntGetZExtValue(value) >> shift & (UINT64_MAX >> (64 - wanted)), false);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMLoad)
        return narrowed_load(program, value, shift, type);
    if (opcode == LLVMZExt)
        return bits_of(program, LLVMGetOperand(value, 0), shift, type, depth + 1);
    if (opcode != LLVMLShr && opcode != LLVMShl && opcode != LLVMAnd && opcode != LLVMOr)
        return NULL;
    LLVMValueRef left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1);
    if (opcode == LLVMLShr || opcode == LLVMShl) {
        unsigned by = LLVMIsAConstantInt(right) ? (unsigned)LLVMConstIntGetZExtValue(right) : width;
        if (by >= width || (opcode == LLVMShl && by > shift))
            return by < width && by >= shift + wanted ? zero : NULL;
        return bits_of(program, left, opcode == LLVMShl ? shift - by : shift + by, type, depth + 1);
    }
    LLVMValueRef neutral = opcode == LLVMOr ? zero : LLVMConstAllOnes(type);
    right = bits_of(program, right, shift, type, depth + 1);
    if (!right || (opcode == LLVMAnd && right == zero))
        return right;
    left = bits_of(program, left, shift, type, depth + 1);
    return right == neutral ? left : left == neutral ? right : NULL;
}

void unpack_small_structs(const CxxProgram *program, LLVMValueRef function) {
    LlvmValues all = llvm_instructions(program->arena, function);
    vector_each(item, &all) {
        LLVMValueRef cast = *item, found = NULL;
        if (LLVMIsATruncInst(cast) && llvm_kind(cast) == LLVMIntegerTypeKind)
            found = bits_of(program, LLVMGetOperand(cast, 0), 0, LLVMTypeOf(cast), 0);
        else if ((LLVMIsABitCastInst(cast) || LLVMIsAIntToPtrInst(cast)) &&
                 llvm_kind(cast) != LLVMVectorTypeKind &&
                 LLVMIsALoadInst(LLVMGetOperand(cast, 0)) &&
                 llvm_bytes(program, LLVMTypeOf(cast)) ==
                     llvm_bytes(program, LLVMTypeOf(LLVMGetOperand(cast, 0))))
            found = narrowed_load(program, LLVMGetOperand(cast, 0), 0, LLVMTypeOf(cast));
        if (found)
            LLVMReplaceAllUsesWith(cast, found);
    }
}

/* ---- A phi becomes a variable, which each way in assigns ---- */

void demote_phis(const CxxProgram *program, LLVMValueRef function) {
    LLVMBuilderRef builder = program->builder;
    LlvmValues all = llvm_instructions(program->arena, function);
    vector_each(phi, &all) {
        if (!LLVMIsAPHINode(*phi))
            continue;
        LLVMTypeRef type = LLVMTypeOf(*phi);
        LLVMPositionBuilderBefore(builder,
                                  LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
        LLVMValueRef variable = LLVMBuildAlloca(builder, type, "heddle.phi");
        for (unsigned k = 0; k < LLVMCountIncoming(*phi); k++) {
            LLVMPositionBuilderBefore(builder,
                                      LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(*phi, k)));
            LLVMBuildStore(builder, LLVMGetIncomingValue(*phi, k), variable);
        }
        LLVMReplaceAllUsesWith(
            *phi, load_before(program, *phi, type, variable, LLVMGetAlignment(variable)));
        LLVMInstructionEraseFromParent(*phi);
    }
}

/* ---- An atomic statement's old value exists only at its end, so all that uses it moves there ----
 */

void gather_atomics(const CxxProgram *program, LLVMValueRef function) {
    LlvmValues all = llvm_instructions(program->arena, function), moved = {0};
    Table follows = {.arena = program->arena};
    bool is_open = false;
    vector_each(item, &all) {
        if (llvm_is_mark(*item, "atomic_begin")) {
            follows = (Table){.arena = program->arena};
            table_set(&follows, *item, *item);
            is_open = true;
        } else if (llvm_is_mark(*item, "atomic_end")) {
            LLVMPositionBuilderBefore(program->builder, LLVMGetNextInstruction(*item));
            vector_each(user, &moved) {
                LLVMInstructionRemoveFromParent(*user);
                LLVMInsertIntoBuilder(program->builder, *user);
            }
            moved.count = 0;
            is_open = false;
        }
        for (int k = 0; is_open && k < LLVMGetNumOperands(*item); k++) {
            if (!table_get(&follows, LLVMGetOperand(*item, (unsigned)k)) ||
                LLVMIsATerminatorInst(*item))
                continue;
            table_set(&follows, *item, *item);
            vector_push(program->arena, &moved, *item);
            break;
        }
    }
}
