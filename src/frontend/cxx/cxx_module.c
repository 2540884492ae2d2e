/* From Clang's bitcode to heddle's module, and to the host's bitcode that launches its regions. */
#include "frontend/cxx/lift/cxx_lifter.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <string.h>

static bool fail_on_file(const CxxFront *front, const char *problem, const char *path) {
    diagnose(front->diagnostics, SEVERITY_ERROR, (Location){.file = front->file}, "%s '%s'",
             problem, path);
    return false;
}

/* LLVM's own handler would end the program. */
static void ignore_message(LLVMDiagnosticInfoRef message, void *context) {
    (void)message, (void)context;
}

static bool read_bitcode(CxxProgram *program, const char *path) {
    LLVMMemoryBufferRef buffer;
    char *message = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
        LLVMDisposeMessage(message);
        return fail_on_file(program->front, "cannot read", path);
    }
    bool failed = LLVMParseBitcodeInContext2(program->context, buffer, &program->host);
    LLVMDisposeMemoryBuffer(buffer);
    if (failed)
        return fail_on_file(program->front,
                            "HEDDLE_HOST_CXX must name Clang 22, but LLVM 22 cannot read its",
                            path);
    program->layout = LLVMGetModuleDataLayout(program->host);
    return true;
}

/* ---- Names ---- */

/* The first lambda in an object, or else within that, which is written in another file than `file`.
 */
static LLVMMetadataRef lambda_in(const CxxProgram *program, LLVMMetadataRef node, const char *file,
                                 int depth) {
    enum { DEEPEST = 6 };
    DebugType type = debug_type(program, node);
    if (type.kind == DEBUG_REFERENCE)
        type = debug_type(program, type.inner);
    if (depth && type.is_closure && strcmp(debug_type_location(program, type.node).file, file) != 0)
        return type.node;
    DebugMembers members = depth < DEEPEST ? debug_members(program, type.node) : (DebugMembers){0};
    vector_each(member, &members) {
        LLVMMetadataRef found = lambda_in(program, member->type, file, depth + 1);
        if (found && !(depth && type.is_closure &&
                       strcmp(debug_type_location(program, found).file, file) == 0))
            return found;
    }
    return depth && type.is_closure ? type.node : NULL;
}

/* One directive may serve many lambdas, so a region that gets one from another function has the
 * lambda's place and function. */
static IrRegion *new_region(const CxxProgram *program, const CxxRegion *region) {
    const CxxSite *site = region->site;
    const Directive *directive = site->directive;
    LLVMValueRef host = LLVMGetBasicBlockParent(LLVMGetInstructionParent(region->calls.items[0]));
    IrRegion *lifted = arena_new(program->arena, IrRegion);
    *lifted = (IrRegion){directive->at,
                         debug_source_name(program, host),
                         .dialect = directive->is_openmp ? IR_OPENMP : IR_OPENACC,
                         .request = site->request,
                         .scope.arena = program->arena,
                         .construct = directive->kind == DIRECTIVE_PARALLEL ? IR_PARALLEL
                                      : directive->kind == DIRECTIVE_SERIAL ? IR_SERIAL
                                                                            : IR_KERNELS};
    LLVMMetadataRef lambda = lambda_in(program, region->closure, directive->at.file, 0);
    if (lambda && strcmp(debug_function_name(program, lambda), lifted->function) != 0) {
        lifted->at = debug_type_location(program, lambda);
        lifted->function = debug_function_name(program, lambda);
    }
    vector_each(line, &site->fissions)
        lifted->request =
            arena_format(program->arena, "%s%sfission(+%d)", lifted->request ? lifted->request : "",
                         lifted->request ? " " : "", *line - directive->at.line);
    return lifted;
}

/* The instantiations of one place share its number. */
static void number_regions(const CxxProgram *program) {
    const IrModule *module = program->front->module;
    vector_each(region, &module->regions) {
        Table lines = {.arena = program->arena};
        vector_each(other, &module->regions)
            if ((*other)->at.line < (*region)->at.line &&
                strcmp((*other)->function, (*region)->function) == 0 &&
                strcmp((*other)->at.file, (*region)->at.file) == 0)
                *table_place(&lines, &(*other)->at.line, sizeof(int)) = (void *)*other;
        ((IrRegion *)*region)->ordinal = 1 + (int)lines.count;
    }
}

bool cxx_lift(CxxFront *front, const char *bitcode_path) {
    Arena *arena = front->arena;
    CxxProgram *program = front->program = arena_new(arena, CxxProgram);
    *program = (CxxProgram){front,
                            arena,
                            LLVMContextCreate(),
                            .functions.arena = arena,
                            .global_table.arena = arena,
                            .host_variables.arena = arena};
    program->builder = LLVMCreateBuilderInContext(program->context);
    LLVMContextSetDiagnosticHandler(program->context, ignore_message, NULL);
    front->module = arena_new(arena, IrModule);
    front->module->file = front->file;
    if (!read_bitcode(program, bitcode_path) || !make_device_module(program))
        return false;
    front->captures = arena_array(arena, Captures, program->regions.count + 1);
    Words names = {0};
    for (int k = 0; k < program->regions.count; k++) {
        IrRegion *lifted = new_region(program, &program->regions.items[k]);
        cxx_lift_region(program, &program->regions.items[k], lifted, &front->captures[k]);
        vector_push(arena, &front->module->regions, lifted);
        vector_each(parameter, &lifted->parameters)
            if (front->for_explain && !strchr(parameter->variable->name, ' ') &&
                words_add_once(arena, &names, parameter->variable->name))
                vector_push(arena, &front->module->variable_names, parameter->variable->name);
    }
    number_regions(program);
    cxx_lift_routines(program);
    return front->diagnostics->error_count == 0;
}

/* ---- The host's half ---- */

static LLVMValueRef host_global(const CxxProgram *program, LLVMValueRef global) {
    return LLVMGetNamedGlobal(program->host, llvm_name(global));
}

/* It only copies values, which optimizing would not speed up. */
static void write_stub(const CxxProgram *program, int number, const char *name, Glue *glue) {
    const CxxRegion *region = &program->regions.items[number];
    glue->directive = region->site->directive;
    glue->number = number;
    text_format(
        glue->output,
        "\n__attribute__((weak, visibility(\"hidden\"), optimize(\"O0\"))) void %s("
        "const HeddleDirective *heddle_given, char **heddle_closure, const long *heddle_values",
        name);
    for (int k = 0; k < region->globals.count; k++)
        text_format(glue->output, ", char *heddle_global_%d", k);
    text_format(glue->output, ") {\nconst HeddleDirective heddle_directive_%d = *heddle_given;",
                number);
    glue_launch(glue, &program->front->captures[number], number);
    text_add(glue->output, "\n}\n");
}

/* It stays `nounwind`, as the mark was. */
static void call_stub(const CxxProgram *program, const CxxRegion *region, const char *name) {
    vector_each(call, &region->calls) {
        LlvmValues arguments = {0};
        static const unsigned kept[] = {1, 2, 4};
        for (int k = 0; k < COUNT_OF(kept); k++)
            vector_push(program->arena, &arguments, LLVMGetOperand(*call, kept[k]));
        vector_each(global, &region->globals)
            vector_push(program->arena, &arguments, host_global(program, *global));
        LLVMPositionBuilderBefore(program->builder, *call);
        LLVMValueRef launch = llvm_call_new(program, program->host, name,
                                            LLVMVoidTypeInContext(program->context), &arguments);
        LLVMInstructionSetDebugLoc(launch, LLVMInstructionGetDebugLoc(*call));
        LLVMInstructionEraseFromParent(*call);
    }
}

/* An array of HeddleGlobal. */
static void define_globals(const CxxProgram *program, const char *tag) {
    LlvmValues rows = {0};
    vector_each(global, &program->globals) {
        uint64_t bytes = (uint64_t)llvm_bytes(program, LLVMGlobalGetValueType(*global));
        LLVMValueRef fields[] = {
            host_global(program, *global),
            LLVMConstInt(LLVMInt64TypeInContext(program->context), bytes, false)};
        vector_push(program->arena, &rows,
                    LLVMConstStructInContext(program->context, fields, COUNT_OF(fields), false));
    }
    if (!rows.count)
        return;
    LLVMValueRef contents =
        LLVMConstArray2(LLVMTypeOf(rows.items[0]), rows.items, (uint64_t)rows.count);
    LLVMValueRef table = LLVMAddGlobal(program->host, LLVMTypeOf(contents),
                                       arena_format(program->arena, "heddle_globals_%s", tag));
    LLVMSetInitializer(table, contents);
    LLVMSetLinkage(table, LLVMWeakAnyLinkage);
    LLVMSetVisibility(table, LLVMHiddenVisibility);
}

bool cxx_write_host(CxxFront *front, const char *tag, const char *bitcode_path, Text *stubs) {
    const CxxProgram *program = front->program;
    Glue glue = {front->arena, tag, front->diagnostics, .output = stubs};
    for (int k = 0; k < program->regions.count; k++) {
        const char *name = arena_format(front->arena, "heddle_launch_%s_%d", tag, k);
        write_stub(program, k, name, &glue);
        call_stub(program, &program->regions.items[k], name);
    }
    define_globals(program, tag);
    if (!front->keeps_debug_info)
        LLVMStripModuleDebugInfo(program->host);
    return llvm_run_passes(program, program->host, "globaldce") &&
           (LLVMWriteBitcodeToFile(program->host, bitcode_path) == 0 ||
            fail_on_file(front, "cannot write", bitcode_path));
}

void cxx_close(CxxFront *front) {
    if (!front->program)
        return;
    LLVMDisposeBuilder(front->program->builder);
    LLVMContextDispose(front->program->context); /* with its modules */
    front->program = NULL;
}
