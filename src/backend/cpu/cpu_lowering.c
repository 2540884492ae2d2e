/* Wraps a lowered kernel in the functions that heddle_abi.h describes.
 *
 *     gang(values, first, end, count, partial, streams):    finish(values, gangs, partials,
 * stride): n = values[0]; sum = 0                                for each gang: the kernel's body
 * *values[1] += its partial *partial = sum */
#include "backend/cpu/cpu_lowering.h"

#include "analysis/effects.h"
#include "analysis/fast_math.h"
#include "analysis/reductions.h"
#include "backend/cpu/cpu_pipeline.h"
#include "backend/cpu/host_work.h"
#include "heddle_abi.h"
#include "prepare/members.h"
#include "region/array_reductions.h"
#include "transform/scalar/private_memory.h"

enum {
    JAMMED_COPIES = 16
}; /* a cache line of floats, and enough vectors to hide an add's latency */

const IrExpr *host_value(IrScope *scope, const IrExpr *values, int k, IrType type) {
    IrType held = type == IR_POINTER ? IR_POINTER : ir_is_integer(type) ? IR_I64 : IR_F64;
    const IrExpr *address = ir_offset(scope, values, k * (int64_t)sizeof(HeddleValue));
    return ir_cast(scope, type, ir_load(scope, held, address));
}

IrFunction *host_function(IrScope scope, const char *name, Location at) {
    IrFunction *function = arena_new(scope.arena, IrFunction);
    *function = (IrFunction){name, at, .is_defined = true, .scope = scope};
    return function;
}

const IrExpr *host_parameter(IrFunction *function, const char *name, IrType type) {
    const IrVar *parameter = ir_new_scalar(&function->scope, name, type);
    vector_push(function->scope.arena, &function->parameters, parameter);
    return ir_use(&function->scope, parameter);
}

void load_parameters(const IrBuilder *builder, const IrVars *parameters, const IrExpr *values,
                     const IrBlock *code) {
    IrScope *scope = builder->scope;
    VarSet read = variables_read(scope, code);
    vector_each(parameter, parameters)
        if (set_has(read, *parameter))
            ir_assign(builder, *parameter,
                      host_value(scope, values, (*parameter)->id, (*parameter)->type));
    ir_append_all(scope->arena, builder->block, code);
}

static void start_by_loading(IrFunction *function, const IrKernel *kernel, const IrExpr *values) {
    IrBlock body = function->body;
    function->body = (IrBlock){0};
    load_parameters(&(IrBuilder){&function->scope, &function->body, kernel->at},
                    &kernel->parameters, values, &body);
}

static IrFunction *make_finish(const IrKernel *kernel, const char *name) {
    IrFunction *finish = host_function(
        kernel->scope, arena_format(kernel->scope.arena, "%s_finish", name), kernel->at);
    IrScope *scope = &finish->scope;
    const IrExpr *values = host_parameter(finish, "values", IR_POINTER);
    const IrExpr *gangs = host_parameter(finish, "gangs", IR_I64);
    const IrExpr *partials = host_parameter(finish, "partials", IR_POINTER);
    const IrExpr *stride = host_parameter(finish, "stride", IR_I64);
    const IrVar *gang = ir_new_scalar(scope, "gang", IR_I64);
    IrBuilder builder =
        ir_count_to(&(IrBuilder){scope, &finish->body, kernel->at}, gang, gangs, IR_UNROLL_OPEN);
    const IrExpr *partial = ir_binary(scope, IR_OFFSET, partials,
                                      ir_binary(scope, IR_MULTIPLY, ir_use(scope, gang), stride));
    vector_each(result, &kernel->results) {
        IrType type = result->reduction.variable->type;
        const IrExpr *home = home_of(scope, result);
        ir_store(&builder, home,
                 reduction_finish(scope, result->reduction, &kernel->body,
                                  ir_load(scope, type, home), ir_load(scope, type, partial)));
        partial = ir_offset(scope, partial, IR_LARGEST_SCALAR);
    }
    vector_each(result, &kernel->array_results) {
        const IrReduction *array = &result->reduction;
        const IrExpr *copy = ir_hold(&builder, ir_load(scope, IR_POINTER, partial)), *offset;
        IrBuilder each =
            for_each_element(&builder, array, ir_integer(scope, IR_I64, 0), 1, &offset);
        fold_element(&each, array, ir_binary(scope, IR_OFFSET, home_of(scope, result), offset),
                     ir_load(scope, array->element, ir_binary(scope, IR_OFFSET, copy, offset)));
        release_from_heap(&builder, copy);
        partial = ir_offset(scope, partial, IR_LARGEST_SCALAR);
    }
    start_by_loading(finish, kernel, values);
    finish->effort = kernel->array_results.count ? IR_FULL_EFFORT : IR_LEAST_EFFORT;
    return finish;
}

IrFunction *make_gang_function(IrKernel *kernel, const HostShare *share, const char *name) {
    IrFunction *gang = host_function(kernel->scope, name, kernel->at);
    IrScope *scope = &gang->scope;
    IrBuilder builder = {scope, &gang->body, kernel->at};
    const IrExpr *values = host_parameter(gang, "values", IR_POINTER);
    vector_push(scope->arena, &gang->parameters, share->first);
    vector_push(scope->arena, &gang->parameters, share->end);
    vector_push(scope->arena, &gang->parameters, share->count);
    const IrExpr *partial = host_parameter(gang, "partial", IR_POINTER);
    vector_push(scope->arena, &gang->parameters, share->streams);
    vector_each(result, &kernel->results)
        ir_assign(&builder, result->reduction.variable,
                  reduction_identity(scope, result->reduction));
    vector_each(result, &kernel->array_results) {
        take_from_heap(&builder, result->reduction.variable, result->reduction.bytes);
        reset_copy(&builder, &result->reduction, ir_integer(scope, IR_I64, 0), 1);
    }
    ir_append_all(scope->arena, &gang->body, &kernel->body);
    for (int k = 0; k < kernel->results.count + kernel->array_results.count; k++) {
        int array = k - kernel->results.count;
        const IrResult *result =
            array < 0 ? &kernel->results.items[k] : &kernel->array_results.items[array];
        ir_store(&builder, ir_offset(scope, partial, (int64_t)k * IR_LARGEST_SCALAR),
                 ir_use(scope, result->reduction.variable));
    }
    keep_stack_small(gang);
    start_by_loading(gang, kernel, values);
    return gang;
}

static bool chooses(Arena *arena, const IrBlock *block) {
    ir_each_expr(expr, arena, block)
        if (ir_is_lazy((*expr)->op))
            return true;
    return ir_contains(block, IR_IF);
}

/* Whether it has floating-point arithmetic and a choice, so that a compiler might compute values
 * that the program does not. */
static bool could_speculate(Arena *arena, const IrBlock *block) {
    bool raises = false;
    ir_each_expr(expr, arena, block)
        raises |= may_raise(*expr);
    return raises && chooses(arena, block) && !uses_fast_math(arena, block);
}

static IrEffort effort_for(IrKernel *kernel) {
    Nest nest = nest_of_kernel(kernel, true);
    return may_split_finely(kernel) &&
                   suits_simd_pragma(&kernel->scope, nest.loops[nest.depth - 1]) &&
                   !chooses(kernel->scope.arena, nest.body)
               ? IR_LOOP_EFFORT
               : IR_FULL_EFFORT;
}

GenericVersion make_generic_version(const PreparedRegion *region, const IrKernel *kernel,
                                    const Schedule *request, const char *name,
                                    Diagnostics *diagnostics) {
    Arena *arena = kernel->scope.arena;
    /* Nothing says that a pointer may be read before the kernel does, so there are no mirrors. */
    IrKernel plain = with_mirrors(arena, region, kernel, false);
    PassContext context = {
        &plain,
        &(Facts){.distinct = false},
        request,
        .merge_loops = true,
        .diagnostics = diagnostics,
        .share = {.outermost = slowest_index(kernel), .order = fixed_order_of(kernel, NULL)}};
    run_passes(cpu_passes_before_planning, &context);
    int results = plain.results.count + plain.array_results.count;
    GenericVersion version = {.finish = results ? make_finish(&plain, name) : NULL,
                              .partial_bytes = (int64_t)results * IR_LARGEST_SCALAR};
    bool keeps_traps = could_speculate(arena, &plain.body);
    IrEffort effort = effort_for(&plain);
    context.schedule = &(Schedule){.coarsen = {JAMMED_COPIES, 1, 1}, .vector = 1};
    context.failed = false; /* after an error the rest is of no use, but must be whole */
    run_passes(cpu_passes_after_planning, &context);
    version.gang = make_gang_function(&plain, &context.share, name);
    version.gang->keeps_traps = keeps_traps;
    version.gang->effort = effort;
    version.has_slowest_index = context.share.outermost;
    return version;
}
