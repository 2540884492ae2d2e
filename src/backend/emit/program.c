/* Puts a whole text together: support code, strings, prototypes, and functions with their
 * variables. What a function mentions is known only once it is printed, so parts are made last to
 * first. */
#include "backend/emit/printer.h"

#include "ir/walk.h"

enum {
    MOST_OPTIMIZED_STATEMENTS = 3000,
    MOST_OPTIMIZED_BRANCHES = 500,
    MOST_TRACED_INTEGERS = 1000
};

static const char cuda_support[] = {
#include "cuda_support.inc"
    0};

static const char host_support[] = {
#include "host_support.inc"
    0};

static const Language cuda = {
    .support = cuda_support,
    .long_suffix = "LL",
    .library_prefix = "",
    .own_function = "static __device__ ",
    .is_whole_program = true,
    .is_cxx = true,
    .has_read_only_loads = true,
    .copies_by_words = true,
    .put_fast = put_fast_for_cuda,
    .put_printf = put_cuda_printf,
    .put_unroll_pragma = put_cuda_unroll_pragma,
};

static const Language host_c = {
    .support = host_support,
    .long_suffix = "L",
    .library_prefix = "__builtin_",
    .own_function = "static ",
    .efforts = {[IR_LOOP_EFFORT] = "HD_LOOP_EFFORT ",
                [IR_LITTLE_EFFORT] = "HD_LITTLE_EFFORT ",
                [IR_UNTRACED_EFFORT] = "HD_UNTRACED_EFFORT ",
                [IR_LEAST_EFFORT] = "HD_LEAST_EFFORT "},
    .has_complex = true,
    .folds_to_minus_zero = true,
    .put_fast = put_fast_for_host,
    .put_unroll_pragma = put_host_unroll_pragma,
};

void put_declaration(Emitter *printer, const IrVar *variable) {
    int64_t bytes = variable->bytes ? variable->bytes : 1;
    if (variable->storage == IR_BLOCK_SLOT) {
        int unit =
            variable->alignment < WIDEST_ACCESS_BYTES ? variable->alignment : WIDEST_ACCESS_BYTES;
        put_frame(printer, "__shared__ hd_bytes%d %v[%l];", unit, variable,
                  (bytes + unit - 1) / unit);
    } else if (variable->storage == IR_SLOT) {
        put_frame(printer, "hd_u8 %v[%l] __attribute__((aligned(%d)));", variable, bytes,
                  variable->alignment);
    } else if (variable->lanes) {
        put_vector_declaration(printer, variable);
    } else if (variable->width) {
        put_frame(printer, "union { %s all; %t element[%d]; } %v;",
                  wide_type(variable->type, variable->width), variable->type, variable->width,
                  variable);
    } else {
        put_frame(printer, "%t %v;", variable->type, variable);
    }
}

/* `kernel` is NULL for any other function. */
static void put_signature(Emitter *printer, const IrFunction *function, const CudaKernel *kernel) {
    if (kernel) {
        put(printer, "HD_KERNEL(%d) void %s(", kernel->threads, function->name);
    } else {
        const Language *language = printer->language;
        bool is_own =
            language->is_whole_program || (function->is_defined && !function->is_exported);
        put(printer, "%s%t ", is_own ? language->own_function : "", function->result);
        put_function_name(printer, function);
        put(printer, function->parameters.count ? "(" : "(void");
    }
    for (int k = 0; k < function->parameters.count; k++) {
        const IrVar *parameter = function->parameters.items[k];
        bool is_restricted =
            kernel && parameter->type == IR_POINTER &&
            ((kernel->restricted && kernel->restricted[k]) || printer->only_read[parameter->id]);
        printer->has_restrict |= is_restricted;
        put(printer, "%s%t %s%v", k ? ", " : "", parameter->type,
            is_restricted ? "__restrict__ " : "", parameter);
    }
    put(printer, ")");
}

static void put_body(Emitter *printer, const IrFunction *function) {
    printer->at = function->at;
    printer->implied = (Location){0};
    put_block(printer, &function->body);
    const IrBlock *body = &function->body;
    /* C lets a function end without a value that nobody uses; C++ does not. */
    if (function->result != IR_VOID &&
        (!body->count || body->items[body->count - 1]->kind != IR_RETURN))
        put_line(printer, "return %e;", ir_integer(&printer->scope, function->result, 0));
}

/* At -O2, GCC's time grows with the square of a function's size; and at any level with that of its
 * integers, each of which it traces as if it held a pointer. */
static IrEffort most_effort(Arena *arena, const IrFunction *function) {
    IrBlock all = ir_all_statements(arena, &function->body);
    int branches = 0, integers = 0;
    vector_each(statement, &all) {
        branches += (*statement)->kind == IR_IF;
        integers += (*statement)->kind == IR_ASSIGN && ir_is_integer((*statement)->variable->type);
    }
    if (integers > MOST_TRACED_INTEGERS)
        return IR_UNTRACED_EFFORT;
    return all.count > MOST_OPTIMIZED_STATEMENTS || branches > MOST_OPTIMIZED_BRANCHES
               ? IR_LITTLE_EFFORT
               : IR_FULL_EFFORT;
}

/* No compiler may inline what was left apart for its size. */
static const char *attributes_of(Emitter *printer, const IrFunction *function, bool is_callee) {
    if (!function->is_defined)
        return "";
    const char *const *efforts = printer->language->efforts;
    IrEffort effort = function->effort;
    if (efforts[IR_LITTLE_EFFORT]) {
        IrEffort most = most_effort(printer->arena, function);
        effort = most > effort ? most : effort;
    }
    if (efforts[effort])
        return efforts[effort];
    return is_callee ? "__attribute__((noinline)) " : "";
}

static void put_function(Emitter *printer, const IrFunction *function, const CudaKernel *kernel,
                         bool is_callee, Text *prototypes, Text *definitions) {
    printer->function = function;
    printer->scope = function->scope;
    printer->scope.arena = printer->arena;
    printer->variables.count = 0;
    printer->only_read = kernel ? find_only_read_pointers(printer->arena, function) : NULL;
    Text signature = {.arena = printer->arena}, body = {.arena = printer->arena};
    printer->text = &signature;
    put_signature(printer, function, kernel);
    if (!kernel)
        text_format(prototypes, "%s%s;\n", attributes_of(printer, function, is_callee),
                    text_string(&signature));
    if (!function->is_defined)
        return;
    printer->text = &body;
    printer->depth = 1;
    if (kernel && kernel->locks)
        put_frame(printer, "hd_locks = (hd_u32 *)%v;", kernel->locks);
    put_body(printer, function);

    printer->text = definitions;
    printer->at = function->at;
    printer->implied = (Location){0};
    printer->depth = 0;
    put(printer, function->part ? "\n#if HD_IN_PART(%d)\n" : "\n", function->part);
    put_line(printer, "%s {", text_string(&signature));
    printer->depth = 1;
    if (function->keeps_traps)
        put_frame(printer, "HD_KEEPS_TRAPS");
    vector_each(parameter, &function->parameters)
        printer->variables.items[(*parameter)->id] = NULL;
    for (int id = 0; id < printer->variables.count; id++)
        if (printer->variables.items[id])
            put_declaration(printer, printer->variables.items[id]);
    put(printer, "%s}\n%s", text_string(&body), function->part ? "#endif\n" : "");
}

/* Takes away functions that nothing calls until none or only cycles are left. Calls are in the
 * order of their callers. */
static bool has_recursion(const Emitter *printer) {
    int count = printer->function_numbers.items.count, taken = 0, ready_count = 0;
    int *callers = arena_array(printer->arena, int, count);
    int *first_call = arena_array(printer->arena, int, count);
    int *ready = arena_array(printer->arena, int, count);
    const CallEdge *calls = printer->calls.items;
    for (int k = printer->calls.count - 1; k >= 0; k--) {
        callers[calls[k].callee]++;
        first_call[calls[k].caller] = k;
    }
    if (callers[0] == 0)
        ready[ready_count++] = 0;
    for (; taken < ready_count; taken++)
        for (int k = first_call[ready[taken]];
             k < printer->calls.count && calls[k].caller == ready[taken]; k++)
            if (--callers[calls[k].callee] == 0)
                ready[ready_count++] = calls[k].callee;
    return taken < count;
}

/* Prints `functions` and all that they call. `kernel` is NULL, or of the first. */
static KernelTraits put_program(Text *text, const Language *language, const IrFunctions *functions,
                                const CudaKernel *kernel) {
    Arena *arena = arena_create();
    Emitter *printer =
        &(Emitter){arena, language, .support = support_read(arena, language->support)};
    vector_each(function, functions)
        number_of(arena, &printer->function_numbers, *function);
    Text prototypes = {.arena = printer->arena}, definitions = {.arena = printer->arena};
    printer->strings.arena = printer->arena;
    int given = printer->function_numbers.items.count;
    for (int k = 0; k < printer->function_numbers.items.count; k++)
        put_function(printer, printer->function_numbers.items.items[k], k ? NULL : kernel,
                     k >= given, &prototypes, &definitions);
    text_add(&printer->strings, text_string(&prototypes));
    text_add(&printer->strings, text_string(&definitions));
    const char *code = text_string(&printer->strings);
    printer->traits.recurses = kernel && has_recursion(printer);
    if (printer->traits.recurses)
        text_add(text, "/* heddle: recursive */\n");
    if (printer->has_restrict)
        text_add(text, "#define HD_HAS_RESTRICT\n");
    if (kernel && kernel->least_blocks)
        text_format(text, "#define HD_LEAST_BLOCKS %d\n", kernel->least_blocks);
    if (printer->lanes)
        text_format(text, "#define HD_LANES %d\n", printer->lanes);
    support_print(text, printer->support, code);
    text_add(text, code);
    arena_destroy(arena);
    return printer->traits;
}

KernelTraits emit_cuda(Text *text, const CudaKernel *kernel) {
    return put_program(text, &cuda, &(IrFunctions){&(const IrFunction *){kernel->entry}, 1, 1},
                       kernel);
}

void emit_host_functions(Text *text, const IrFunctions *functions) {
    put_program(text, &host_c, functions, NULL);
}
