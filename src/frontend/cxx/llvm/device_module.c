/* Makes of the file's module one in which C++ is gone: each region is one function, with all
 * that it calls inlined, and its objects cut into scalars.
 *
 * What the user assigns again and again stays in memory of its own, and so becomes one variable of
 * the IR, as in C. Nothing here rotates a loop or merges two expressions. */
#include "frontend/cxx/llvm/cxx_llvm.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

enum { WORD_BYTES = 8, LARGEST_SPLIT_OBJECT = 512, DWARF_REFERENCE = 0x10 };

bool llvm_run_passes(const CxxProgram *program, LLVMModuleRef module, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error)
        return true;
    char *message = LLVMGetErrorMessage(error);
    diagnose(program->front->diagnostics, SEVERITY_ERROR, (Location){.file = program->front->file},
             "internal error: LLVM says: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

/* ---- Regions ---- */

LlvmValues region_marks(Arena *arena, LLVMModuleRef module) {
    LLVMValueRef mark = LLVMGetNamedFunction(module, "heddle_mark_region");
    LlvmValues latest_first = {0}, marks = {0};
    for (LLVMUseRef use = mark ? LLVMGetFirstUse(mark) : NULL; use; use = LLVMGetNextUse(use))
        vector_push(arena, &latest_first, LLVMGetUser(use));
    while (latest_first.count)
        vector_push(arena, &marks, latest_first.items[--latest_first.count]);
    return marks;
}

/* Debug information keeps one field of each name, so a pack's others take their variables' types.
 */
static void add_pack_element(const CxxProgram *program, CxxRegion *region, int64_t offset,
                             LLVMValueRef address) {
    vector_each(field, &region->fields)
        if (field->offset == offset)
            return;
    if (llvm_kind(address) != LLVMPointerTypeKind) /* an array's length */
        return;
    LLVMMetadataRef variable = region->captured[offset / WORD_BYTES];
    if (!variable) {
        diagnose(program->front->diagnostics, SEVERITY_ERROR, region->site->directive->at,
                 "a compute construct cannot expand a pack that a lambda around it has captured");
        return;
    }
    LLVMMetadataRef type = debug_variable_type(program, variable);
    if (debug_type(program, type).kind != DEBUG_REFERENCE) {
        LLVMDIBuilderRef builder = LLVMCreateDIBuilder(program->device);
        type = LLVMDIBuilderCreateReferenceType(builder, DWARF_REFERENCE, type);
        LLVMDisposeDIBuilder(builder);
    }
    vector_push(
        program->arena, &region->fields,
        (DebugMember){debug_variable_name(program, variable), offset, type, .is_in_closure = true});
}

/* `variables` has the declaration of each local one, and each function that it covers. */
static CxxRegion describe_region(const CxxProgram *program, LLVMValueRef mark, Table *variables) {
    LLVMValueRef host = LLVMGetBasicBlockParent(LLVMGetInstructionParent(mark)),
                 run = LLVMGetOperand(mark, MARK_RUN);
    if (!table_get(variables, host))
        debug_find_variables(program, host, variables);
    table_set(variables, host, host);
    LLVMMetadataRef closure = debug_type(program, debug_signature(program, run, 1)).inner;
    int64_t words = debug_type(program, closure).bytes / WORD_BYTES, offset;
    CxxRegion region = {
        &program->front->sites[LLVMConstIntGetZExtValue(LLVMGetOperand(mark, MARK_SITE))],
        run,
        arena_string(program->arena, debug_source_name(program, host)),
        closure,
        arena_array(program->arena, LLVMMetadataRef, words + 1),
        .fields = debug_members(program, closure)};
    llvm_each_use(use, LLVMGetOperand(mark, MARK_CLOSURE)) {
        LLVMValueRef place = LLVMGetUser(use);
        llvm_base(program, place, &offset);
        LLVMUseRef store = LLVMIsAGetElementPtrInst(place) ? LLVMGetFirstUse(place) : NULL;
        if (!store || offset / WORD_BYTES >= words)
            continue;
        LLVMValueRef address = LLVMGetOperand(LLVMGetUser(store), 0);
        region.captured[offset / WORD_BYTES] =
            table_get(variables, LLVMIsALoadInst(address) ? LLVMGetOperand(address, 0) : address);
        add_pack_element(program, &region, offset, address);
    }
    return region;
}

static void find_regions(CxxProgram *program) {
    LlvmValues marks = region_marks(program->arena, program->device);
    Table variables = program->region_numbers = (Table){.arena = program->arena};
    vector_each(mark, &marks) {
        const char *run = llvm_name(LLVMGetOperand(*mark, MARK_RUN));
        void **number = table_place(&program->region_numbers, run, strlen(run));
        if (*number)
            continue;
        *number = arena_copy(program->arena, &program->regions.count, sizeof(int));
        vector_push(program->arena, &program->regions, describe_region(program, *mark, &variables));
    }
}

/* Each word of a closure is a reference, or else `this` or the length of an array. */
static LLVMValueRef wrap_region(const CxxProgram *program, const CxxRegion *region) {
    LLVMBuilderRef builder = program->builder;
    LLVMTypeRef pointer = LLVMPointerTypeInContext(program->context, 0),
                word = LLVMInt64TypeInContext(program->context);
    unsigned count = (unsigned)(debug_type(program, region->closure).bytes / WORD_BYTES);
    LLVMTypeRef *types = arena_array(program->arena, LLVMTypeRef, count + 1);
    for (unsigned k = 0; k < count; k++)
        types[k] = pointer;
    LLVMValueRef function = LLVMAddFunction(
        program->device, "heddle.region",
        LLVMFunctionType(LLVMVoidTypeInContext(program->context), types, count, false));
    LLVMPositionBuilderAtEnd(builder,
                             LLVMAppendBasicBlockInContext(program->context, function, ""));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMValueRef closure = LLVMBuildAlloca(builder, LLVMArrayType2(pointer, count + 1), "");
    for (unsigned k = 0; k < count; k++) {
        DebugType type = {0};
        vector_each(member, &region->fields)
            if (member->offset == (int64_t)k * WORD_BYTES)
                type = debug_type(program, member->type);
        LLVMValueRef value = LLVMGetParam(function, k), index = LLVMConstInt(word, k, false);
        int64_t bytes =
            type.kind == DEBUG_REFERENCE ? debug_type(program, type.inner).bytes : WORD_BYTES;
        if (type.kind != DEBUG_REFERENCE || debug_type(program, type.inner).scalar)
            LLVMSetValueName2(value, CAPTURED_SCALAR, strlen(CAPTURED_SCALAR));
        if (bytes)
            LLVMAddAttributeAtIndex(
                function, k + 1, llvm_new_attribute(program, "dereferenceable", (uint64_t)bytes));
        if (type.kind != DEBUG_REFERENCE)
            value = LLVMBuildLoad2(builder, type.kind == DEBUG_POINTER ? pointer : word, value, "");
        LLVMBuildStore(builder, value, LLVMBuildGEP2(builder, pointer, closure, &index, 1, ""));
    }
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(region->run), region->run, &closure, 1, "");
    LLVMBuildRetVoid(builder);
    return function;
}

/* ---- What is kept ---- */

static void make_internal(LLVMValueRef global) {
    LLVMSetComdat(global, NULL);
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

void make_inlined(const CxxProgram *program, LLVMValueRef function) {
    static const char *const hindrances[] = {"noinline", "optnone"};
    for (int k = 0; k < COUNT_OF(hindrances); k++)
        LLVMRemoveEnumAttributeAtIndex(
            function, LLVMAttributeFunctionIndex,
            LLVMGetEnumAttributeKindForName(hindrances[k], strlen(hindrances[k])));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            llvm_new_attribute(program, "alwaysinline", 0));
    make_internal(function);
}

/* A mark loses its body. It may be neither merged with another nor copied to suit a branch. */
static void keep_mark(const CxxProgram *program, LLVMValueRef mark) {
    const char *name = arena_format(program->arena, "%s.kept", llvm_name(mark));
    LLVMValueRef declaration = LLVMAddFunction(program->device, name, LLVMGlobalGetValueType(mark));
    static const char *const attributes[] = {"nomerge", "convergent", "nounwind", "willreturn"};
    for (int k = 0; k < COUNT_OF(attributes); k++)
        LLVMAddAttributeAtIndex(declaration, LLVMAttributeFunctionIndex,
                                llvm_new_attribute(program, attributes[k], 0));
    LLVMSetSubprogram(declaration, LLVMGetSubprogram(mark));
    LLVMReplaceAllUsesWith(mark, declaration);
}

static bool is_exported(const CxxProgram *program, LLVMValueRef function) {
    const Table *routines = &program->front->routines;
    LLVMLinkage linkage = LLVMGetLinkage(function);
    if (!routines->count || (linkage != LLVMExternalLinkage && linkage != LLVMWeakODRLinkage))
        return false;
    const char *name = debug_source_name(program, function);
    if (strcmp(name, "operator") == 0)
        name = debug_full_name(program, LLVMGetSubprogram(function));
    return name && table_find(routines, name, strlen(name));
}

static void choose_device_versions(const CxxProgram *program) {
    LLVMValueRef mark = LLVMGetNamedFunction(program->device, "heddle_mark_device");
    while (mark && LLVMGetFirstUse(mark)) {
        LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(mark));
        LLVMReplaceAllUsesWith(call, LLVMConstAllOnes(LLVMTypeOf(call)));
        LLVMInstructionEraseFromParent(call);
    }
}

static void choose_roots(CxxProgram *program) {
    LLVMModuleRef module = program->device;
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
         alias = LLVMGetNextGlobalAlias(alias)) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
    for (LLVMValueRef global = LLVMGetFirstGlobal(module), next; global; global = next) {
        next = LLVMGetNextGlobal(global);
        if (LLVMGetLinkage(global) == LLVMAppendingLinkage)
            LLVMDeleteGlobal(global);
        else if (!LLVMIsDeclaration(global))
            make_internal(global);
    }
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        if (LLVMIsDeclaration(function))
            continue;
        if (llvm_is_mark_function(function))
            keep_mark(program, function);
        bool is_kept = is_exported(program, function);
        make_inlined(program, function);
        if (is_kept) {
            vector_push(program->arena, &program->exports, function);
            LLVMSetLinkage(function, LLVMExternalLinkage);
        }
    }
}

/* ---- Variables ---- */

static bool is_reassigned(LLVMValueRef variable) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetAllocatedType(variable));
    int stores = 0;
    llvm_each_use(use, variable) stores +=
        LLVMIsAStoreInst(LLVMGetUser(use)) && LLVMGetOperand(LLVMGetUser(use), 1) == variable;
    return stores > 1 && kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind &&
           kind != LLVMVectorTypeKind;
}

/* An object that starts its life holds nothing, so no value of it is carried from trip to trip. */
static void forget_contents(const CxxProgram *program, LLVMValueRef start) {
    LLVMValueRef object = LLVMGetOperand(start, 0);
    int64_t bytes =
        LLVMIsAAllocaInst(object) ? llvm_bytes(program, LLVMGetAllocatedType(object)) : 0;
    if (!bytes || bytes > LARGEST_SPLIT_OBJECT || is_reassigned(object))
        return;
    LLVMPositionBuilderBefore(program->builder, LLVMGetNextInstruction(start));
    LLVMBuildMemSet(program->builder, object, LLVMGetUndef(LLVMInt8TypeInContext(program->context)),
                    LLVMConstInt(LLVMInt64TypeInContext(program->context), (uint64_t)bytes, false),
                    1);
}

static void pin_variables(const CxxProgram *program, LLVMValueRef function) {
    LLVMTypeRef pointer = LLVMPointerTypeInContext(program->context, 0);
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(program->context), &pointer, 1, false);
    LLVMValueRef pin = LLVMGetNamedFunction(program->device, "heddle_mark_variable");
    pin = pin ? pin : LLVMAddFunction(program->device, "heddle_mark_variable", type);
    LlvmValues all = llvm_instructions(program->arena, function), pinned = {0};
    vector_each(instruction, &all) {
        for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(*instruction); record;
             record = LLVMGetNextDbgRecord(record)) {
            LLVMValueRef variable = LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare
                                        ? LLVMDbgVariableRecordGetValue(record, 0)
                                        : NULL;
            if (variable && LLVMIsAAllocaInst(variable) && is_reassigned(variable) &&
                !strstr(llvm_name(variable), "heddle_x"))
                vector_push(program->arena, &pinned, variable);
        }
    }
    vector_each(variable, &pinned) {
        LLVMValueRef place = *variable;
        while (LLVMIsAAllocaInst(place))
            place = LLVMGetNextInstruction(place);
        LLVMPositionBuilderBefore(program->builder, place);
        LLVMBuildCall2(program->builder, type, pin, variable, 1, "");
    }
    vector_each(instruction, &all) {
        const char *callee = llvm_callee(*instruction);
        if (starts_with(callee, "llvm.lifetime.start"))
            forget_contents(program, *instruction);
    }
    /* These would only stand between a jump and its target. */
    vector_each(instruction, &all)
        if (word_matches(
                llvm_callee(*instruction),
                "llvm.lifetime.end* llvm.assume llvm.experimental.noalias* llvm.prefetch*"))
            LLVMInstructionEraseFromParent(*instruction);
}

static void prepare(const CxxProgram *program, LLVMValueRef function) {
    spell_out_addresses(program, function);
    weaken_alignments(program, function);
    expand_divisions(program, function);
    pin_variables(program, function);
}

static void tidy(const CxxProgram *program, LLVMValueRef function) {
    push_loads_through_choices(program, function);
    unpack_small_structs(program, function);
    split_wide_products(program, function);
}

static void finish(const CxxProgram *program, LLVMValueRef function) {
    LlvmValues all = llvm_instructions(program->arena, function);
    vector_each(instruction, &all)
        if (llvm_is_mark(*instruction, "variable") ||
            (starts_with(llvm_callee(*instruction), "llvm.memset") &&
             LLVMIsUndef(LLVMGetOperand(*instruction, 1))))
            LLVMInstructionEraseFromParent(*instruction);
    widen_halves(program, function);
    demote_phis(program, function);
    gather_atomics(program, function);
}

#define SPLIT "function(sroa,instsimplify,simplifycfg)"

bool make_device_module(CxxProgram *program) {
    /* The second inlining is of calls through pointers that have become known. */
    static const struct {
        const char *passes;
        void (*then)(const CxxProgram *program, LLVMValueRef function);
    } steps[] = {
        {"globaldce,function(lower-invoke,lower-expect,simplifycfg<no-speculate-blocks>),globaldce,"
         "always-"
         "inline,globaldce",
         prepare},
        {SPLIT ",always-inline,globaldce,function(sroa,lower-constant-intrinsics,scalarizer<load-"
               "store>,instsimplify,simplifycfg)",
         tidy},
        {SPLIT, tidy},
        {SPLIT ",function(adce,simplifycfg,loop-simplify)", finish},
    };
    debug_find_mutable_closures(program);
    find_regions(program);
    if (program->front->diagnostics->error_count)
        return false;
    choose_device_versions(program);
    bind_routines(program);
    choose_roots(program);
    vector_each(region, &program->regions)
        region->function = wrap_region(program, region);
    for (int k = 0; k < COUNT_OF(steps); k++) {
        if (!llvm_run_passes(program, program->device, steps[k].passes))
            return false;
        for (LLVMValueRef function = LLVMGetFirstFunction(program->device); function;
             function = LLVMGetNextFunction(function))
            if (!LLVMIsDeclaration(function))
                steps[k].then(program, function);
        if (!k)
            make_types_plain(program);
    }
    return true;
}
