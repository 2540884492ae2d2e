/* The host module: a second C file made for each source file with directives. It holds the regions
 * and routines for the host device, the embedded IR, and the constructor that registers them.
 * Being compiled apart, it is untouched by the user's dialect, warnings and names. */
#include "driver/compile.h"

#include "backend/cpu/cpu_program.h"
#include "backend/emit/emit.h"
#include "frontend/directives/directive_lines.h"
#include "heddle_abi.h"
#include "ir/walk.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* What the user's flags have made of the generic versions, only their compiler can tell. */
static const char module_flags[] =
    "#ifdef __FP_FAST_FMA\nHEDDLE_MODULE_FUSES |\n#endif\n"
    "#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__ || __FLT_EVAL_METHOD__ == 2\n"
    "HEDDLE_MODULE_IS_INSTRUMENTED |\n#endif\n0";

/* ---- Parts ---- */

/* A region's functions, which must share a part, or the routines. */
typedef struct {
    int first, end; /* among the module's */
    int64_t nodes;
} FunctionRun;

static FunctionRun run_up_to(const HostModule *host, int first, const IrFunction *last) {
    FunctionRun run = {first, first, 0};
    for (const IrFunction *function = NULL; run.end < host->functions.count; run.end++) {
        if (function && function == last)
            break;
        function = host->functions.items[run.end];
        if (function->effort != IR_LEAST_EFFORT)
            run.nodes += ir_all_exprs(host->arena, &function->body).count;
    }
    return run;
}

static int largest_first(const void *left, const void *right) {
    const FunctionRun *a = left, *b = right;
    return a->nodes != b->nodes ? (a->nodes < b->nodes ? 1 : -1) : a->first - b->first;
}

/* Deals the regions out evenly, among as many parts as are worth a process. Gives that number. */
static int deal_into_parts(const HostModule *host) {
    enum { NODES_FOR_TWO_PARTS = 1100 }; /* each further one saves less, and costs the same */
    int count = host->ir->regions.count;
    FunctionRun *runs = arena_array(host->arena, FunctionRun, count + 1);
    int64_t total = 0, loads[MOST_MODULE_PARTS] = {0};
    for (int k = 0; k <= count; k++) {
        runs[k] =
            run_up_to(host, k ? runs[k - 1].end : 0, k < count ? host->regions[k].function : NULL);
        total += runs[k].nodes;
    }
    int parts = 1, used = 1;
    while (parts < MOST_MODULE_PARTS - 1 && total >= NODES_FOR_TWO_PARTS * parts * parts)
        parts++;
    qsort(runs, (size_t)count + 1, sizeof *runs, largest_first);
    for (const FunctionRun *run = runs; run <= runs + count; run++) {
        int part = 0;
        for (int other = 1; other < parts && run->nodes; other++)
            part = loads[other] < loads[part] ? other : part;
        loads[part] += run->nodes;
        used = MAX(used, part + 1);
        for (int k = run->first; k < run->end; k++)
            ((IrFunction *)host->functions.items[k])->part = part + 1;
    }
    return used;
}

/* ---- The text ---- */

static void write_kernels(Text *text, const HostModule *host) {
    vector_each(kernel, &host->kernels) {
        const GenericVersion *generic = &kernel->generic;
        text_format(text,
                    "#if HD_IN_PART(%d)\n"
                    "static HeddleHostKernel %s = {&%s, (HeddleHostGang *)f_%s, (HeddleHostFinish "
                    "*)%s%s, %lld, %u, %d, %d, %d, \"%s\", %lluUL, %d};\n#endif\n",
                    generic->gang->part, kernel->symbol, host->module_symbol, generic->gang->name,
                    generic->finish ? "f_" : "", generic->finish ? generic->finish->name : "0",
                    (long long)generic->partial_bytes, kernel->flags, kernel->value_count,
                    kernel->region, kernel->number, kernel->aliasing,
                    (unsigned long long)kernel->fingerprint, kernel->nodes);
    }
}

/* Gives the name by which the first part reaches a region's function. */
static const char *write_region_symbol(Text *text, const IrFunction *region, const char *tag) {
    if (region->part == 1)
        return arena_format(text->arena, "(HeddleHostRegion *)f_%s", region->name);
    const char *symbol = arena_format(text->arena, "%s_%s", region->name, tag);
    text_format(text,
                "__attribute__((visibility(\"hidden\"))) void %s(hd_ptr)\n#if HD_IN_PART(%d)\n"
                "__attribute__((weak, alias(\"f_%s\")))\n#endif\n;\n",
                symbol, region->part, region->name);
    return arena_format(text->arena, "(HeddleHostRegion *)%s", symbol);
}

static void write_module(Text *text, const HostModule *host, const char *tag) {
    const IrModule *module = host->ir;
    Text regions = {.arena = text->arena};
    for (int k = 0; k < module->regions.count; k++)
        text_format(&regions, "%s, ", write_region_symbol(text, host->regions[k].function, tag));
    text_format(text, "#if HD_IN_PART(1)\nstatic HeddleHostRegion *const heddle_regions[] = {%s",
                text_string(&regions));
    text_add(text, "0};\nstatic const char *const heddle_routines[] = {");
    vector_each(function, &module->functions)
        if ((*function)->is_exported && (*function)->is_defined)
            text_format(text, "%s, ", string_literal(text->arena, (*function)->name));
    text_format(
        text,
        "0};\n__attribute__((weak, visibility(\"hidden\"))) HeddleModule heddle_module_%s = {\n"
        "    HEDDLE_ABI_VERSION,\n",
        tag);
    write_ir_literal(text, module);
    text_format(text, "    , heddle_regions, %s, heddle_routines, 0, %zu,\n%s};\n",
                module->globals.count ? host->globals_symbol : "0", strlen(module->text),
                module_flags);
    /* Ahead of the program's own constructors, which may launch regions. */
    text_format(
        text,
        "__attribute__((constructor(101), optimize(\"O0\"))) static void heddle_load(void) {\n"
        "    heddle_register(&heddle_module_%s);\n}\n"
        "__attribute__((destructor(101), optimize(\"O0\"))) static void heddle_unload(void) {\n"
        "    heddle_unregister(&heddle_module_%s);\n}\n",
        tag, tag);
    missing_routines_mark(text, module);
    text_add(text, "#endif\n");
}

static const HostArgument *arguments_of(Arena *arena, const Captures *captures) {
    VECTOR(HostArgument) arguments = {0};
    vector_each(capture, captures) {
        bool is_pointer = capture->kind == HEDDLE_ARGUMENT_POINTER ||
                          capture->kind == HEDDLE_ARGUMENT_DEVICE_POINTER;
        vector_push(arena, &arguments,
                    (HostArgument){is_pointer, capture->kind == HEDDLE_ARGUMENT_OBJECT,
                                   capture->flags & HEDDLE_EXPOSED, capture->is_global});
    }
    return arguments.items;
}

bool host_module_write(ModuleText *written, const IrModule *module, const Captures *by_region,
                       const char *tag, Diagnostics *diagnostics) {
    Text *text = &written->text;
    Arena *arena = text->arena;
    HostModule host = {arena,
                       module,
                       arena_format(arena, "heddle_module_%s", tag),
                       arena_format(arena, "heddle_globals_%s", tag),
                       arena_array(arena, HostRegion, module->regions.count),
                       .diagnostics = diagnostics};
    for (int k = 0; k < module->regions.count; k++)
        host.regions[k].arguments = arguments_of(arena, &by_region[k]);
    if (!lower_module_for_host(&host))
        return false;
    written->part_count = deal_into_parts(&host);
    text_format(text,
                "#line 1 \"<heddle>\"\n#define HD_IN_PART(part) (!HD_PART || HD_PART == part)\n"
                "#include <heddle_abi.h>\nextern HeddleModule %s;\n"
                "extern __attribute__((visibility(\"hidden\"))) HeddleGlobal %s[];\n",
                host.module_symbol, host.globals_symbol);
    vector_each(kernel, &host.kernels)
        text_format(text, "static HeddleHostKernel %s;\n", kernel->symbol);
    emit_host_functions(text, &host.functions);
    write_kernels(text, &host);
    write_module(text, &host, tag);
    return true;
}

void host_module_add_stubs(ModuleText *written, const Text *stubs) {
    written->part_count += written->part_count > 1;
    text_format(&written->text, "#if HD_IN_PART(%d)\n%s\n#endif\n", written->part_count,
                text_string(stubs));
}
