/* The user's names, places and types, which only debug information has kept. */
#include "frontend/cxx/llvm/cxx_llvm.h"

#include "ir/spelling.h"

#include <string.h>

/* Numbers of operands. */
enum { SCOPE_PARENT = 1, SCOPE_NAME = 2, FUNCTION_TYPE = 4, TYPE_BASE = 5, TYPE_ELEMENTS = 6 };
enum { VARIABLE_SCOPE = 0, VARIABLE_NAME = 1, VARIABLE_TYPE = 3, VARIABLE_AS_MEMBER = 6 };

/* DWARF's tags. */
enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUMERATION = 0x04,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCTURE = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
    TAG_RVALUE_REFERENCE = 0x42,
    TAG_ALIAS = 0x43,
    TAG_ATOMIC = 0x47,
};

enum { LONG_SHAPE = 4096, MOST_RUNS = 64 };

static LlvmValues operands_of(const CxxProgram *program, LLVMMetadataRef node) {
    LLVMValueRef value = node ? LLVMMetadataAsValue(program->context, node) : NULL;
    int count = value ? (int)LLVMGetMDNodeNumOperands(value) : 0;
    LlvmValues operands = {arena_array(program->arena, LLVMValueRef, count + 1), count, count};
    if (count)
        LLVMGetMDNodeOperands(value, operands.items);
    return operands;
}

LLVMMetadataRef debug_operand(const CxxProgram *program, LLVMMetadataRef node, unsigned number) {
    LLVMValueRef value = node ? LLVMMetadataAsValue(program->context, node) : NULL;
    LLVMValueRef operand =
        value && number < LLVMGetMDNodeNumOperands(value) ? LLVMGetOperand(value, number) : NULL;
    return operand ? LLVMValueAsMetadata(operand) : NULL;
}

static const char *string_operand(const CxxProgram *program, LLVMMetadataRef node,
                                  unsigned number) {
    LLVMMetadataRef operand = debug_operand(program, node, number);
    unsigned length = 0;
    const char *text =
        operand ? LLVMGetMDString(LLVMMetadataAsValue(program->context, operand), &length) : NULL;
    return length ? arena_substring(program->arena, text, length) : NULL;
}

const char *debug_accessed_type(const CxxProgram *program, LLVMMetadataRef tag) {
    const char *name = string_operand(program, debug_operand(program, tag, 1), 0);
    return name ? name : "";
}

/* ---- Variables and functions ---- */

LLVMMetadataRef debug_signature(const CxxProgram *program, LLVMValueRef function, unsigned number) {
    LLVMMetadataRef type = debug_operand(program, LLVMGetSubprogram(function), FUNCTION_TYPE);
    return debug_operand(program, debug_operand(program, type, TYPE_BASE), number);
}

void debug_find_variables(const CxxProgram *program, LLVMValueRef function, Table *declarations) {
    LlvmValues all = llvm_instructions(program->arena, function);
    vector_each(instruction, &all)
        for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(*instruction); record;
             record = LLVMGetNextDbgRecord(record))
            if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare &&
                !LLVMGetMDNodeNumOperands(LLVMMetadataAsValue(
                    program->context, LLVMDbgVariableRecordGetExpression(record))))
                table_set(declarations, LLVMDbgVariableRecordGetValue(record, 0),
                          LLVMDbgVariableRecordGetVariable(record));
}

LLVMMetadataRef debug_global(const CxxProgram *program, LLVMValueRef global) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMMetadataRef variable = NULL;
    for (unsigned k = 0; k < count; k++)
        if (LLVMValueMetadataEntriesGetKind(entries, k) ==
            LLVMGetMDKindIDInContext(program->context, "dbg", 3))
            variable = LLVMDIGlobalVariableExpressionGetVariable(
                LLVMValueMetadataEntriesGetMetadata(entries, k));
    LLVMDisposeValueMetadataEntries(entries);
    return variable;
}

const char *debug_variable_name(const CxxProgram *program, LLVMMetadataRef variable) {
    return string_operand(program, variable, VARIABLE_NAME);
}

const char *debug_variable_owner(const CxxProgram *program, LLVMMetadataRef variable) {
    LLVMMetadataRef member = debug_operand(program, variable, VARIABLE_AS_MEMBER);
    LLVMMetadataRef scope = member ? debug_operand(program, member, SCOPE_PARENT)
                                   : debug_operand(program, variable, VARIABLE_SCOPE);
    bool has_owner = member || (scope && LLVMGetMetadataKind(scope) == LLVMDINamespaceMetadataKind);
    const char *name = has_owner ? string_operand(program, scope, SCOPE_NAME) : NULL;
    return name ? arena_substring(program->arena, name, word_length(name)) : "";
}

LLVMMetadataRef debug_variable_type(const CxxProgram *program, LLVMMetadataRef variable) {
    return debug_operand(program, variable, VARIABLE_TYPE);
}

static LLVMMetadataRef function_around(const CxxProgram *program, LLVMMetadataRef scope) {
    while (scope && LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
        scope = LLVMGetMetadataKind(scope) == LLVMDIFileMetadataKind ||
                        LLVMGetMetadataKind(scope) == LLVMDICompileUnitMetadataKind
                    ? NULL
                    : debug_operand(program, scope, SCOPE_PARENT);
    return scope;
}

const char *debug_full_name(const CxxProgram *program, LLVMMetadataRef function) {
    return string_operand(program, function, SCOPE_NAME);
}

const char *debug_function_name(const CxxProgram *program, LLVMMetadataRef scope) {
    LLVMMetadataRef function = function_around(program, scope);
    const char *name = string_operand(program, function, SCOPE_NAME);
    if (!name)
        return "lambda";
    LLVMMetadataRef owner = debug_operand(program, function, SCOPE_PARENT);
    if (starts_with(name, "operator()") && debug_type(program, owner).is_closure)
        return debug_function_name(program, owner);
    size_t tilde = *name == '~';
    return arena_substring(program->arena, name, tilde + word_length(name + tilde));
}

const char *debug_source_name(const CxxProgram *program, LLVMValueRef function) {
    const char *symbol = llvm_name(function);
    if (LLVMIsAFunction(function) && LLVMGetSubprogram(function))
        return debug_function_name(program, LLVMGetSubprogram(function));
    return spell_symbol(program->arena, symbol, NULL);
}

/* ---- Places ---- */

/* Clang has cut off what a path shares with the working directory. */
static CxxFile file_of(const CxxProgram *program, LLVMMetadataRef scope) {
    LLVMMetadataRef file = scope ? LLVMDIScopeGetFile(scope) : NULL;
    if (!file)
        return (CxxFile){program->front->file, false};
    unsigned length, folder_length;
    const char *name = LLVMDIFileGetFilename(file, &length);
    const CxxFile *known = table_find(&program->front->files, name, length);
    if (known)
        return *known;
    const char *folder = LLVMDIFileGetDirectory(file, &folder_length);
    const char *path =
        arena_format(program->arena, "%.*s/%.*s", (int)folder_length, folder, (int)length, name);
    known = table_find(&program->front->files, path, strlen(path));
    return known ? *known : (CxxFile){arena_substring(program->arena, name, length), false};
}

static Location place_of(const CxxProgram *program, LLVMMetadataRef location) {
    return (Location){file_of(program, LLVMDILocationGetScope(location)).name,
                      (int)LLVMDILocationGetLine(location), (int)LLVMDILocationGetColumn(location)};
}

static LLVMMetadataRef users_location(const CxxProgram *program, LLVMMetadataRef location) {
    LLVMMetadataRef found = location;
    while (found && (!LLVMDILocationGetLine(found) ||
                     file_of(program, LLVMDILocationGetScope(found)).is_system))
        found = LLVMDILocationGetInlinedAt(found);
    return found ? found : location;
}

Location debug_location(const CxxProgram *program, LLVMValueRef instruction) {
    LLVMMetadataRef location = users_location(program, LLVMInstructionGetDebugLoc(instruction));
    return location ? place_of(program, location) : (Location){0};
}

Location debug_function_location(const CxxProgram *program, LLVMValueRef function) {
    LLVMMetadataRef node = LLVMGetSubprogram(function);
    return (Location){file_of(program, node).name, node ? (int)LLVMDISubprogramGetLine(node) : 0,
                      1};
}

Location debug_variable_location(const CxxProgram *program, LLVMMetadataRef variable) {
    return (Location){file_of(program, LLVMDIVariableGetFile(variable)).name,
                      (int)LLVMDIVariableGetLine(variable), 1};
}

Location debug_type_location(const CxxProgram *program, LLVMMetadataRef type) {
    return (Location){file_of(program, type).name, (int)LLVMDITypeGetLine(type), 1};
}

void debug_note_calls(const CxxProgram *program, LLVMValueRef instruction) {
    LLVMMetadataRef inner = users_location(program, LLVMInstructionGetDebugLoc(instruction));
    for (LLVMMetadataRef outer; inner && (outer = LLVMDILocationGetInlinedAt(inner));
         inner = outer) {
        const char *name = string_operand(
            program, function_around(program, LLVMDILocationGetScope(inner)), SCOPE_NAME);
        Location at = place_of(program, outer);
        if (strcmp(at.file, "<heddle>") != 0)
            diagnose(program->front->diagnostics, SEVERITY_NOTE, at,
                     "in '%s', which is called here", name ? name : "a lambda");
    }
}

/* ---- Types ---- */

static IrType basic_type(const char *name, int64_t bytes) {
    if (strstr(name, "complex"))
        return bytes == 8 ? IR_C32 : bytes == 16 ? IR_C64 : IR_C80;
    if (word_matches(name, "float double") || strcmp(name, "long double") == 0)
        return bytes == 4 ? IR_F32 : bytes == 8 ? IR_F64 : IR_F80;
    if (strcmp(name, "_Float16") == 0) /* see half_floats.c */
        return IR_I16;
    if (bytes > 8 || *name == '_')
        return IR_VOID;
    bool is_unsigned = word_matches(name, "unsigned* bool char8_t char16_t char32_t");
    return ir_unsigned_type((int)bytes) - !is_unsigned;
}

DebugType debug_type(const CxxProgram *program, LLVMMetadataRef type) {
    DebugType result = {0};
    LLVMMetadataKind kind = type ? LLVMGetMetadataKind(type) : LLVMMDStringMetadataKind;
    if (kind != LLVMDIBasicTypeMetadataKind && kind != LLVMDIDerivedTypeMetadataKind &&
        kind != LLVMDICompositeTypeMetadataKind)
        return result;
    int tag = LLVMGetDINodeTag(type);
    LLVMMetadataRef base = debug_operand(program, type, TYPE_BASE);
    if (tag == TAG_TYPEDEF || tag == TAG_ALIAS || tag == TAG_CONST || tag == TAG_VOLATILE ||
        tag == TAG_RESTRICT || tag == TAG_ATOMIC || (tag == TAG_ENUMERATION && base)) {
        result = debug_type(program, base);
        result.is_const |= tag == TAG_CONST;
        result.is_volatile |= tag == TAG_VOLATILE;
        result.is_restrict |= tag == TAG_RESTRICT;
        return result;
    }
    const char *name = string_operand(program, type, SCOPE_NAME);
    result = (DebugType){
        .node = type, .inner = base, .bytes = (int64_t)LLVMDITypeGetSizeInBits(type) / 8};
    if (tag == TAG_POINTER || tag == TAG_REFERENCE || tag == TAG_RVALUE_REFERENCE) {
        result.kind = tag == TAG_POINTER ? DEBUG_POINTER : DEBUG_REFERENCE;
        result.scalar = IR_POINTER;
        result.bytes = ir_type_bytes(IR_POINTER);
    } else if (tag == TAG_BASE || tag == TAG_ENUMERATION) {
        result.scalar = basic_type(tag == TAG_BASE && name ? name : "int", result.bytes);
        result.is_bool = name && strcmp(name, "bool") == 0;
        result.kind = result.scalar ? DEBUG_SCALAR : DEBUG_OTHER;
    } else if (tag == TAG_ARRAY) {
        result.kind = DEBUG_ARRAY;
        result.is_const = debug_type(program, base).is_const;
    } else if (tag == TAG_CLASS || tag == TAG_STRUCTURE || tag == TAG_UNION) {
        result.kind = DEBUG_RECORD;
        result.is_closure = tag == TAG_CLASS && !name;
    }
    return result;
}

/* A member or a base that each object of a class has. */
typedef struct {
    DebugMember member;
    unsigned flags; /* LLVMDIFlags */
} DebugPart;
typedef VECTOR(DebugPart) DebugParts;

/* The flags of a part that does not lie at a fixed byte. */
enum { IRREGULAR_PART = LLVMDIFlagBitField | LLVMDIFlagVirtual };

static DebugParts parts_of(const CxxProgram *program, DebugType record) {
    LlvmValues elements = operands_of(program, debug_operand(program, record.node, TYPE_ELEMENTS));
    DebugParts parts = {0};
    vector_each(element, &elements) {
        LLVMMetadataRef node = LLVMValueAsMetadata(*element);
        int tag = LLVMGetDINodeTag(node);
        if ((tag != TAG_MEMBER && tag != TAG_INHERITANCE) ||
            LLVMDITypeGetFlags(node) & LLVMDIFlagStaticMember)
            continue;
        DebugMember member = {string_operand(program, node, SCOPE_NAME),
                              (int64_t)LLVMDITypeGetOffsetInBits(node) / 8,
                              debug_operand(program, node, TYPE_BASE), record.is_closure,
                              table_get(&program->mutable_closures, record.node)};
        vector_push(program->arena, &parts, (DebugPart){member, LLVMDITypeGetFlags(node)});
    }
    return parts;
}

static void add_members(const CxxProgram *program, DebugType record, int64_t start,
                        DebugMembers *members) {
    DebugParts parts = parts_of(program, record);
    vector_each(part, &parts) {
        if (part->flags & (IRREGULAR_PART | LLVMDIFlagArtificial))
            continue;
        DebugMember member = part->member;
        member.offset += start;
        if (member.name && strcmp(member.name, "__this") == 0)
            member.name = "this";
        if (member.name)
            vector_push(program->arena, members, member);
        else if (debug_type(program, member.type).kind == DEBUG_RECORD)
            add_members(program, debug_type(program, member.type), member.offset, members);
    }
}

void debug_find_mutable_closures(CxxProgram *program) {
    program->mutable_closures = (Table){.arena = program->arena};
    for (LLVMValueRef function = LLVMGetFirstFunction(program->device); function;
         function = LLVMGetNextFunction(function)) {
        const char *name = string_operand(program, LLVMGetSubprogram(function), SCOPE_NAME);
        if (!name || !starts_with(name, "operator()"))
            continue;
        DebugType own =
            debug_type(program, debug_type(program, debug_signature(program, function, 1)).inner);
        if (own.is_closure && !own.is_const)
            table_set(&program->mutable_closures, own.node, own.node);
    }
}

DebugMembers debug_members(const CxxProgram *program, LLVMMetadataRef record) {
    DebugMembers members = {0};
    DebugType type = debug_type(program, record);
    if (type.kind == DEBUG_RECORD)
        add_members(program, type, 0, &members);
    return members;
}

static bool add_member_runs(const CxxProgram *program, DebugType record, DebugRuns *runs) {
    DebugParts parts = parts_of(program, record);
    vector_each(part, &parts)
        if (part->flags & IRREGULAR_PART ||
            !debug_add_runs(program, part->member.type, part->member.offset,
                            debug_type(program, part->member.type).bytes, runs))
            return false;
    return LLVMGetDINodeTag(record.node) != TAG_UNION;
}

bool debug_add_runs(const CxxProgram *program, LLVMMetadataRef type, int64_t offset, int64_t bytes,
                    DebugRuns *runs) {
    DebugType own = debug_type(program, type);
    if (own.kind == DEBUG_ARRAY)
        return debug_add_runs(program, own.inner, offset, bytes, runs);
    DebugRuns each = {0};
    if (own.kind == DEBUG_SCALAR)
        vector_push(program->arena, &each, (DebugRun){own.scalar, own.is_bool, 0, own.bytes});
    else if (own.kind != DEBUG_RECORD || !add_member_runs(program, own, &each))
        return false;
    if (each.count == 1 && each.items[0].bytes == own.bytes)
        each.items[0].bytes = own.bytes = bytes;
    for (int64_t at = 0; at < bytes && each.count && runs->count <= MOST_RUNS; at += own.bytes) {
        vector_each(run, &each) {
            DebugRun *last = runs->count ? &runs->items[runs->count - 1] : NULL, next = *run;
            next.offset += offset + at;
            if (next.offset % ir_type_alignment(next.type))
                return false;
            if (last && last->type == next.type && last->is_bool == next.is_bool &&
                last->offset + last->bytes == next.offset)
                last->bytes += next.bytes;
            else
                vector_push(program->arena, runs, next);
        }
    }
    return runs->count <= MOST_RUNS;
}

/* What a lambda captures goes by its own name. */
DebugMember debug_member_at(const CxxProgram *program, LLVMMetadataRef type, const char *name,
                            int64_t offset) {
    DebugType own = debug_type(program, type);
    DebugMember found = {name, offset, .type = type};
    int64_t element = own.kind == DEBUG_ARRAY ? debug_type(program, own.inner).bytes : 0;
    if (element)
        return debug_member_at(
            program, own.inner,
            arena_format(program->arena, "%s[%lld]", name, (long long)(offset / element)),
            offset % element);
    DebugMembers members = debug_members(program, type);
    vector_each(member, &members) {
        if (offset < member->offset ||
            offset >= member->offset + debug_type(program, member->type).bytes)
            continue;
        found = debug_member_at(program, member->type,
                                member->is_in_closure
                                    ? member->name
                                    : arena_format(program->arena, "%s.%s", name, member->name),
                                offset - member->offset);
        found.is_in_closure |= member->is_in_closure;
        found.is_in_mutable |= member->is_in_mutable;
        if (debug_type(program, found.type).scalar)
            break; /* and not an empty class that shares its place */
    }
    return found;
}

/* A pointer is followed once, to name options. In a long shape only pointers are still listed. */
static void add_shape(const CxxProgram *program, Text *text, LLVMMetadataRef node, bool follows) {
    DebugType type = debug_type(program, node);
    text_add_integer(text, type.bytes);
    if (type.scalar == IR_POINTER) {
        DebugType target = debug_type(program, type.inner);
        text_add(text, "*");
        if (follows && target.kind == DEBUG_RECORD && target.bytes && text->length < LONG_SHAPE) {
            text_add(text, ">");
            add_shape(program, text, type.inner, false);
        }
    } else if (type.kind == DEBUG_ARRAY) {
        text_add(text, "[");
        add_shape(program, text, type.inner, follows);
        text_add(text, "]");
    } else if (type.kind == DEBUG_RECORD && type.bytes) {
        DebugMembers members = debug_members(program, node);
        text_add(text, "{");
        vector_each(member, &members) {
            size_t before = text->length;
            text_format(text, "%lld:%s=", (long long)member->offset, member->name);
            add_shape(program, text, member->type, follows);
            text_add(text, ",");
            if (before > LONG_SHAPE && !strchr(text_string(text) + before, '*'))
                text->length = before;
        }
        text_add(text, "}");
    }
}

const char *debug_shape(const CxxProgram *program, LLVMMetadataRef type) {
    Text text = {.arena = program->arena};
    add_shape(program, &text, type, true);
    return type ? text_string(&text) : NULL;
}
