#include "prepare/loaded_scalars.h"

#include "analysis/nest.h"
#include "ir/build.h"
#include "region/auto_scalars.h"
#include "transform/scalar/simplify.h"

void find_needs(PreparedRegion *prepared) {
    const IrKernel *program = &prepared->program;
    VarSet steer = variables_read(&program->scope, &program->body);
    VarSet size = set_new(&program->scope);
    vector_each(kernel, &prepared->kernels) {
        VarSet bounds = set_new(&kernel->scope), scratch = set_new(&kernel->scope);
        Nest nest = nest_of_kernel(kernel, true);
        for (int k = 0; k < nest.depth; k++)
            vector_each(bound, &nest.loops[k]->operands)
                set_add_reads(bounds, *bound);
        vector_each(result, &kernel->array_results) {
            set_add_reads(scratch, result->reduction.offset);
            set_add_reads(scratch, result->reduction.bytes);
        }
        ir_each_statement(statement, kernel->scope.arena, &kernel->body)
            if ((*statement)->kind == IR_DECLARE && (*statement)->operands.count)
                set_add_reads(scratch, (*statement)->operands.items[0]);
        set_merge(size, bounds);
        set_merge(steer, scratch);
    }
    vector_each(parameter, &program->parameters) {
        ParameterUsage *usage = &prepared->parameters.items[(*parameter)->id].usage;
        usage->sizes_grid = set_has(size, *parameter);
        usage->steers_launch = set_has(steer, *parameter);
    }
}

/* A nest's body loads each value first, and what leads up to it loads where it needs one. Fusion
 * would take loads ahead of the nest for its bounds. */
static IrKernel load_in_kernel(Arena *arena, const IrKernel *original, const bool *loaded) {
    IrKernel kernel = kernel_copy(arena, original);
    IrScope *scope = &kernel.scope;
    Nest nest = nest_of_kernel(&kernel, true);
    IrBlock *body = nest.depth ? nest.body : &kernel.body, held = {0};
    IrVars *parameters = &kernel.parameters;
    parameters->items =
        arena_copy(arena, parameters->items, (size_t)parameters->count * sizeof(const IrVar *));
    IrRenaming to_variables = ir_new_renaming(scope, parameters->count);
    IrRenaming to_loads = ir_new_renaming(scope, parameters->count);
    for (int k = 0; k < kernel.region->parameters.count; k++) {
        if (!loaded[k])
            continue;
        const IrVar *value = ir_rename(&to_variables, parameters->items[k]);
        IrVar *home = arena_copy(arena, parameters->items[k], sizeof *home);
        home->type = IR_POINTER;
        parameters->items[k] = home;
        to_loads.values[k] = ir_load(scope, value->type, ir_use(scope, home));
        IrBuilder builder = {scope, &held, kernel.at};
        ir_declare(&builder, value);
        ir_assign(&builder, value, to_loads.values[k]);
    }
    ir_clone_into(&to_variables, body, &held);
    *body = (IrBlock){0};
    substitute_in_place(&to_loads, &kernel.body);
    *body = held;
    simplify_kernel(&kernel);
    return kernel;
}

PreparedRegion with_loaded_scalars(Arena *arena, const PreparedRegion *prepared,
                                   const bool *loaded) {
    PreparedRegion version = *prepared;
    version.idle_when = NULL; /* it may need their values */
    version.parameters = (Parameters){0};
    version.kernels = (__typeof__(version.kernels)){0};
    vector_each(parameter, &prepared->parameters) {
        Parameter own = *parameter;
        if (own.source.kind == FROM_SHARED_SCALAR && loaded[version.parameters.count])
            own = (Parameter){own.name,
                              IR_POINTER,
                              {.kind = FROM_ARGUMENT},
                              {.used = true, .is_loaded_scalar = true, .risk = own.usage.risk}};
        vector_push(arena, &version.parameters, own);
    }
    vector_each(kernel, &prepared->kernels)
        vector_push(arena, &version.kernels, load_in_kernel(arena, kernel, loaded));
    return version;
}
