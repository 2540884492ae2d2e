/* The functions that device code calls: `bind` chooses another, and one that is not inlined takes
 * and gives only scalars, as the IR's routines do. */
#include "frontend/cxx/llvm/cxx_llvm.h"

#include "ir/library.h"

#include <string.h>

const Directive *routine_directive(const CxxProgram *program, LLVMValueRef function) {
    const char *name = debug_source_name(program, function);
    return table_find(&program->front->routines, name, strlen(name));
}

static bool has_c_linkage(LLVMValueRef function) {
    return !starts_with(llvm_name(function), "_Z");
}

static void copy_attributes(const CxxProgram *program, LLVMValueRef from, unsigned from_index,
                            LLVMValueRef to, unsigned to_index) {
    unsigned count = LLVMGetAttributeCountAtIndex(from, from_index);
    LLVMAttributeRef *attributes = arena_array(program->arena, LLVMAttributeRef, count + 1);
    LLVMGetAttributesAtIndex(from, from_index, attributes);
    for (unsigned k = 0; k < count; k++)
        (LLVMIsAFunction(to) ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute)(to, to_index,
                                                                                   attributes[k]);
}

/* ---- bind ---- */

/* One of that name and type; or else the library's, or another file's in the same scope. */
static LLVMValueRef bound_function(const CxxProgram *program, LLVMValueRef function,
                                   const char *name) {
    Arena *arena = program->arena;
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    const char *own = debug_source_name(program, function), *symbol = llvm_name(function);
    own = arena_format(arena, "%zu%s", strlen(own), own);
    const char *place = ir_library_find(name) ? NULL : strstr(symbol, own);
    symbol = place ? arena_format(arena, "%.*s%zu%s%s", (int)(place - symbol), symbol, strlen(name),
                                  name, place + strlen(own))
                   : name;
    LLVMValueRef found = LLVMGetNamedFunction(program->device, symbol);
    for (LLVMValueRef other = LLVMGetFirstFunction(program->device); other && !found;
         other = LLVMGetNextFunction(other))
        if (LLVMGlobalGetValueType(other) == type &&
            strcmp(debug_source_name(program, other), name) == 0)
            found = other;
    if (found)
        return found;
    found = LLVMAddFunction(program->device, symbol, type);
    for (unsigned k = 0; k <= LLVMCountParams(function); k++)
        copy_attributes(program, function, k, found, k);
    return found;
}

/* The name to which its directive binds it; or NULL. */
static const char *binding_of(const CxxProgram *program, LLVMValueRef value) {
    const Directive *directive = routine_directive(program, value);
    const Clause *bind = directive ? directive_clause(directive, CLAUSE_BIND) : NULL;
    const char *name = bind ? unqualified(bind->word) : NULL;
    return name && strcmp(name, debug_source_name(program, value)) != 0 ? name : NULL;
}

void bind_routines(const CxxProgram *program) {
    bool binds = false;
    vector_each(directive, &program->front->directives)
        binds |= directive_clause(directive, CLAUSE_BIND) != NULL;
    for (LLVMValueRef function = LLVMGetFirstFunction(program->device); binds && function;
         function = LLVMGetNextFunction(function)) {
        const char *name = binding_of(program, function);
        LLVMValueRef bound = name ? bound_function(program, function, name) : NULL;
        if (bound && LLVMGlobalGetValueType(bound) != LLVMGlobalGetValueType(function))
            diagnose(program->front->diagnostics, SEVERITY_ERROR,
                     routine_directive(program, function)->at,
                     "'%s' has another type than the function that is bound to it", name);
        else if (bound)
            LLVMReplaceAllUsesWith(function, bound);
    }
    for (LLVMValueRef global = LLVMGetFirstGlobal(program->device); binds && global;
         global = LLVMGetNextGlobal(global))
        if (binding_of(program, global))
            diagnose(program->front->diagnostics, SEVERITY_ERROR,
                     routine_directive(program, global)->at, "%s", CXX_BINDS_LAMBDA);
}

/* ---- Small structs, which the host's convention puts in registers ----
 *
 *     {a, b} f(<x, y>)    ->    void f(result *, x, y)
 *
 * A function of the old type stands before the new one, and both it and the old body are inlined.
 */

static bool is_composite(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
           LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

/* heddlecc returns every struct through memory. */
static bool returns_in_memory(const CxxProgram *program, LLVMValueRef function) {
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    return is_composite(type) ||
           (has_c_linkage(function) && LLVMGetTypeKind(type) != LLVMVoidTypeKind &&
            debug_type(program, debug_signature(program, function, 0)).kind == DEBUG_RECORD);
}

/* Stores `value` at `address`, one scalar at a time; or with NULL loads it, and gives that. */
static LLVMValueRef move_scalars(const CxxProgram *program, LLVMTypeRef type, LLVMValueRef address,
                                 LLVMValueRef value) {
    LLVMBuilderRef builder = program->builder;
    if (!is_composite(type))
        return value ? LLVMBuildStore(builder, value, address)
                     : LLVMBuildLoad2(builder, type, address, "");
    bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    LLVMValueRef whole = LLVMGetUndef(type);
    for (unsigned k = 0; k < (is_struct ? LLVMCountStructElementTypes : LLVMGetVectorSize)(type);
         k++) {
        LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(program->context), k, false);
        LLVMTypeRef inner =
            is_struct ? LLVMStructGetTypeAtIndex(type, k) : LLVMGetElementType(type);
        LLVMValueRef place = is_struct ? LLVMBuildStructGEP2(builder, type, address, k, "")
                                       : LLVMBuildGEP2(builder, inner, address, &index, 1, "");
        if (value) {
            move_scalars(program, inner, place,
                         is_struct ? LLVMBuildExtractValue(builder, value, k, "")
                                   : LLVMBuildExtractElement(builder, value, index, ""));
            continue;
        }
        LLVMValueRef part = move_scalars(program, inner, place, NULL);
        whole = is_struct ? LLVMBuildInsertValue(builder, whole, part, k, "")
                          : LLVMBuildInsertElement(builder, whole, part, index, "");
    }
    return whole;
}

static unsigned lanes_of(LLVMValueRef parameter) {
    return llvm_kind(parameter) == LLVMVectorTypeKind ? LLVMGetVectorSize(LLVMTypeOf(parameter))
                                                      : 0;
}

static LLVMValueRef lane_number(const CxxProgram *program, unsigned lane) {
    return LLVMConstInt(LLVMInt64TypeInContext(program->context), lane, false);
}

static void open_body(const CxxProgram *program, LLVMValueRef function) {
    LLVMPositionBuilderAtEnd(program->builder,
                             LLVMAppendBasicBlockInContext(program->context, function, ""));
    LLVMSetCurrentDebugLocation2(program->builder, NULL);
}

/* Makes `function`'s callers call a new one, whose type is plain, and gives that. */
static LLVMValueRef redirect_callers(const CxxProgram *program, LLVMValueRef function) {
    LLVMBuilderRef builder = program->builder;
    LLVMTypeRef type = LLVMGlobalGetValueType(function), result = LLVMGetReturnType(type);
    bool has_room = returns_in_memory(program, function);
    LLVMValueRef front = LLVMAddFunction(program->device, "heddle.front", type);
    LLVMReplaceAllUsesWith(function, front);
    make_inlined(program, front);
    open_body(program, front);
    LlvmValues arguments = {0};
    VECTOR(unsigned) origins = {0}; /* the index of each one's attributes, or 0 */
    if (has_room) {
        vector_push(program->arena, &arguments, LLVMBuildAlloca(builder, result, ""));
        vector_push(program->arena, &origins, 0);
    }
    for (unsigned k = 0; k < LLVMCountParams(function); k++) {
        LLVMValueRef parameter = LLVMGetParam(front, k);
        unsigned lanes = lanes_of(parameter);
        for (unsigned lane = 0; lane < lanes + !lanes; lane++) {
            vector_push(
                program->arena, &arguments,
                lanes ? LLVMBuildExtractElement(builder, parameter, lane_number(program, lane), "")
                      : parameter);
            vector_push(program->arena, &origins, k + 1);
        }
    }
    LLVMValueRef call =
        llvm_call_named(program->arena, program->builder, "heddle.plain",
                        has_room ? LLVMVoidTypeInContext(program->context) : result, &arguments);
    LLVMValueRef plain = LLVMGetCalledValue(call);
    if (has_room)
        LLVMAddAttributeAtIndex(plain, 1, llvm_new_attribute(program, "noundef", 0));
    else
        copy_attributes(program, function, LLVMAttributeReturnIndex, plain,
                        LLVMAttributeReturnIndex);
    for (int k = has_room; k < origins.count; k++) {
        copy_attributes(program, function, origins.items[k], plain, (unsigned)k + 1);
        copy_attributes(program, function, origins.items[k], call, (unsigned)k + 1);
    }
    if (LLVMGetTypeKind(result) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(builder);
    else
        LLVMBuildRet(builder,
                     has_room ? move_scalars(program, result, arguments.items[0], NULL) : call);
    return plain;
}

static void move_body(const CxxProgram *program, LLVMValueRef function, LLVMValueRef plain) {
    LLVMBuilderRef builder = program->builder;
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    bool has_room = returns_in_memory(program, function);
    unsigned count = LLVMCountParams(function), next = has_room;
    LLVMValueRef *arguments = arena_array(program->arena, LLVMValueRef, count + 1);
    open_body(program, plain);
    for (unsigned k = 0; k < count; k++) {
        LLVMValueRef parameter = LLVMGetParam(function, k);
        arguments[k] =
            lanes_of(parameter) ? LLVMGetUndef(LLVMTypeOf(parameter)) : LLVMGetParam(plain, next++);
        for (unsigned lane = 0; lane < lanes_of(parameter); lane++)
            arguments[k] = LLVMBuildInsertElement(
                builder, arguments[k], LLVMGetParam(plain, next++), lane_number(program, lane), "");
    }
    LLVMValueRef result = LLVMBuildCall2(builder, type, function, arguments, count, "");
    if (has_room)
        move_scalars(program, LLVMTypeOf(result), LLVMGetParam(plain, 0), result);
    if (has_room || llvm_kind(result) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(builder);
    else
        LLVMBuildRet(builder, result);
    LLVMSetLinkage(plain, LLVMGetLinkage(function));
    make_inlined(program, function);
}

static bool needs_plain_type(const CxxProgram *program, LLVMValueRef function) {
    if (llvm_is_mark_function(function) || LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)) ||
        ir_library_find(llvm_name(function)) ||
        word_matches(llvm_name(function), "llvm.* __mul* __div*"))
        return false;
    bool needs = returns_in_memory(program, function);
    for (unsigned k = 0; k < LLVMCountParams(function); k++)
        needs |= lanes_of(LLVMGetParam(function, k)) > 0;
    return needs;
}

void make_types_plain(CxxProgram *program) {
    LlvmValues chosen = {0};
    for (LLVMValueRef function = LLVMGetFirstFunction(program->device); function;
         function = LLVMGetNextFunction(function))
        if (needs_plain_type(program, function))
            vector_push(program->arena, &chosen, function);
    vector_each(function, &chosen) {
        const char *symbol = arena_string(program->arena, llvm_name(*function));
        LLVMValueRef plain = redirect_callers(program, *function);
        if (!LLVMIsDeclaration(*function))
            move_body(program, *function, plain);
        LLVMSetSubprogram(plain, LLVMGetSubprogram(*function));
        LLVMSetValueName2(*function, "", 0);
        LLVMSetValueName2(plain, symbol, strlen(symbol));
        vector_each(exported, &program->exports)
            *exported = *exported == *function ? plain : *exported;
    }
}
