/* From Clang's bitcode to heddle's module. */
#include "frontend/cxx/lift/cxx_lifter.h"

#include <llvm-c/Support.h>
#include <string.h>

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
    IrRegion *lifted = arena_new(program->arena, IrRegion);
    *lifted = (IrRegion){directive->at,
                         region->host_function,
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

/* LLVM would verify all that Clang has just made, to see whether its debug information is sound. */
static void trust_clang(void) {
    static const char *const options[] = {"heddle", "-disable-auto-upgrade-debug-info"};
    static bool is_done;
    if (!is_done)
        LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
    is_done = true;
}

static bool read_bitcode(CxxProgram *program, const Text *bitcode) {
    CxxFront *front = program->front;
    trust_clang();
    if (front->needs_host)
        open_host_half(front, bitcode);
    program->device = llvm_read(program->context, bitcode);
    if (program->device)
        program->layout = LLVMGetModuleDataLayout(program->device);
    else
        diagnose(front->diagnostics, SEVERITY_ERROR, (Location){.file = front->file},
                 "HEDDLE_HOST_CXX must name Clang 22, but LLVM 22 cannot read its bitcode");
    return program->device != NULL;
}

bool cxx_lift(CxxFront *front, const Text *bitcode) {
    Arena *arena = front->arena;
    CxxProgram *program = front->program = arena_new(arena, CxxProgram);
    *program = (CxxProgram){front, arena, LLVMContextCreate(), .functions.arena = arena,
                            .global_table.arena = arena};
    program->builder = LLVMCreateBuilderInContext(program->context);
    front->module = arena_new(arena, IrModule);
    front->module->file = front->file;
    if (!read_bitcode(program, bitcode) || !make_device_module(program))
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

void cxx_close(CxxFront *front) {
    close_host_half(front);
    if (!front->program)
        return;
    LLVMDisposeBuilder(front->program->builder);
    LLVMContextDispose(front->program->context); /* with its module */
    front->program = NULL;
}
