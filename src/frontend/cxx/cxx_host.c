/* The host's half of a file: Clang's bitcode, in which each mark of a region calls a stub in C.
 *
 * Lifting uses its module up. So a thread reads the bitcode once more meanwhile, into a context of
 * its own; the two modules know each other's functions and variables by name. */
#include "frontend/cxx/llvm/cxx_llvm.h"

#include "base/cores.h"

#include <llvm-c/BitWriter.h>
#include <pthread.h>
#include <string.h>

/* LLVM recurses through debug information, and under `ulimit -s unlimited` a thread gets 2 MB. */
enum { READER_STACK_BYTES = 64 << 20 };

typedef struct CxxHost {
    const Text *bitcode;
    bool keeps_debug_info;
    LLVMContextRef context;
    LLVMModuleRef module;
    pthread_t reader;
    bool is_reading;
} CxxHost;

static void *read_module(void *argument) {
    CxxHost *host = argument;
    host->module = llvm_read(host->context, host->bitcode);
    if (host->module && !host->keeps_debug_info)
        LLVMStripModuleDebugInfo(host->module);
    return NULL;
}

void open_host_half(CxxFront *front, const Text *bitcode) {
    CxxHost *host = front->host = arena_new(front->arena, CxxHost);
    *host = (CxxHost){bitcode, front->keeps_debug_info, .context = LLVMContextCreate()};
    host->is_reading = start_on_any_core(&host->reader, READER_STACK_BYTES, read_module, host);
    if (!host->is_reading)
        read_module(host);
}

static void finish_reading(CxxHost *host) {
    if (host->is_reading)
        pthread_join(host->reader, NULL);
    host->is_reading = false;
}

void close_host_half(CxxFront *front) {
    if (!front->host)
        return;
    finish_reading(front->host);
    LLVMContextDispose(front->host->context); /* with its module */
    front->host = NULL;
}

/* ---- Stubs ---- */

static const char *stub_name(Arena *arena, const char *tag, int number) {
    return arena_format(arena, "heddle_launch_%s_%d", tag, number);
}

/* It only copies values, which optimizing would not speed up. */
static void write_stub(const CxxProgram *program, int number, Glue *glue) {
    const CxxRegion *region = &program->regions.items[number];
    glue->directive = region->site->directive;
    glue->number = number;
    text_format(
        glue->output,
        "\n__attribute__((weak, visibility(\"hidden\"), optimize(\"O0\"))) void %s("
        "const HeddleDirective *heddle_given, char **heddle_closure, const long *heddle_values",
        stub_name(glue->arena, glue->tag, number));
    for (int k = 0; k < region->globals.count; k++)
        text_format(glue->output, ", char *heddle_global_%d", k);
    text_format(glue->output, ") {\n#define heddle_directive_%d (*heddle_given)", number);
    glue_launch(glue, &program->front->captures[number], number);
    text_add(glue->output, "\n}\n");
}

void cxx_write_stubs(const CxxFront *front, const char *tag, Text *stubs) {
    Glue glue = {front->arena, tag, front->diagnostics, .output = stubs};
    for (int k = 0; k < front->program->regions.count; k++)
        write_stub(front->program, k, &glue);
}

/* ---- Bitcode ---- */

static LLVMValueRef host_global(const CxxHost *host, LLVMValueRef global) {
    return LLVMGetNamedGlobal(host->module, llvm_name(global));
}

/* It stays `nounwind`, as the mark was. */
static void call_stub(const CxxFront *front, const char *tag, LLVMBuilderRef builder,
                      LLVMValueRef mark) {
    static const unsigned kept[] = {MARK_DIRECTIVE, MARK_CLOSURE, MARK_VALUES};
    const CxxProgram *program = front->program;
    const char *run = llvm_name(LLVMGetOperand(mark, MARK_RUN));
    int number = *(const int *)table_find(&program->region_numbers, run, strlen(run));
    LlvmValues arguments = {0};
    for (int k = 0; k < COUNT_OF(kept); k++)
        vector_push(front->arena, &arguments, LLVMGetOperand(mark, kept[k]));
    vector_each(global, &program->regions.items[number].globals)
        vector_push(front->arena, &arguments, host_global(front->host, *global));
    LLVMPositionBuilderBefore(builder, mark);
    LLVMValueRef launch =
        llvm_call_named(front->arena, builder, stub_name(front->arena, tag, number),
                        LLVMVoidTypeInContext(front->host->context), &arguments);
    LLVMInstructionSetDebugLoc(launch, LLVMInstructionGetDebugLoc(mark));
    LLVMInstructionEraseFromParent(mark);
}

/* An array of HeddleGlobal. */
static void define_globals(const CxxFront *front, const char *tag) {
    const CxxProgram *program = front->program;
    const CxxHost *host = front->host;
    LlvmValues rows = {0};
    vector_each(global, &program->globals) {
        uint64_t bytes = (uint64_t)llvm_bytes(program, LLVMGlobalGetValueType(*global));
        LLVMValueRef fields[] = {host_global(host, *global),
                                 LLVMConstInt(LLVMInt64TypeInContext(host->context), bytes, false)};
        vector_push(front->arena, &rows,
                    LLVMConstStructInContext(host->context, fields, COUNT_OF(fields), false));
    }
    if (!rows.count)
        return;
    LLVMValueRef contents =
        LLVMConstArray2(LLVMTypeOf(rows.items[0]), rows.items, (uint64_t)rows.count);
    LLVMValueRef table = LLVMAddGlobal(host->module, LLVMTypeOf(contents),
                                       arena_format(front->arena, "heddle_globals_%s", tag));
    LLVMSetInitializer(table, contents);
    LLVMSetLinkage(table, LLVMWeakAnyLinkage);
    LLVMSetVisibility(table, LLVMHiddenVisibility);
}

bool cxx_write_host(const CxxFront *front, const char *tag, Text *bitcode) {
    CxxHost *host = front->host;
    finish_reading(host);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(host->context);
    LlvmValues marks = region_marks(front->arena, host->module);
    vector_each(mark, &marks)
        call_stub(front, tag, builder, *mark);
    LLVMDisposeBuilder(builder);
    define_globals(front, tag);
    if (!llvm_run_passes(front->program, host->module, "globaldce"))
        return false;
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(host->module);
    text_add_bytes(bitcode, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return true;
}
