#include "prepare/prepare.h"

#include "analysis/pointers.h"
#include "analysis/reductions.h"
#include "ir/build.h"
#include "ir/power.h"
#include "ir/walk.h"
#include "prepare/aliased_scalars.h"
#include "prepare/loaded_scalars.h"
#include "prepare/members.h"
#include "prepare/steady_loads.h"
#include "region/region_passes.h"
#include "transform/scalar/private_memory.h"
#include "transform/scalar/simplify.h"

#include <string.h>

/* The whole region as one kernel, whose parameters may have any ids until it is renumbered. */
typedef struct Preparing {
    IrKernel whole;
    const Linker *linker;
    LinkedGlobals globals;
    AliasAssumptions incoming;
    PreparedRegion *prepared;
    const Aliasing *aliasing; /* by parameter of the region */
    bool has_one_piece, has_steady_loads, is_for_gpu;
} Preparing;

static void add_parameter(Preparing *state, const IrVar *variable, ParameterSource source) {
    Arena *arena = state->whole.scope.arena;
    Parameter parameter = {variable->name ? variable->name : "", variable->type, .source = source};
    vector_push(arena, &state->whole.parameters, variable);
    vector_push(arena, &state->prepared->parameters, parameter);
}

static bool names_global(const LinkedGlobals *globals, const IrVar *variable) {
    vector_each(linked, globals) {
        if (variable->name && strcmp(linked->global->name, variable->name) == 0)
            return true;
    }
    return false;
}

static void make_parameters(PassContext *context) {
    Preparing *state = context->preparing;
    IrKernel *whole = &state->whole;
    IrScope *scope = &whole->scope;
    const LinkedGlobals *globals = &state->globals;
    VarSet assigned = variables_assigned(scope, &whole->body);
    IrBlock body = {0};
    vector_each(parameter, &whole->region->parameters) {
        const IrVar *variable = parameter->variable;
        const IrReduction *reduction = reduction_of(&whole->region->reductions, variable);
        Aliasing aliasing = state->aliasing[parameter - whole->region->parameters.items];
        bool aliased = names_global(globals, variable) || aliasing == ALIASED_BY_POINTER ||
                       (aliasing == ALIASED_IN_CALLS && may_pass_through_calls(whole, variable));
        if (parameter->sharing == IR_BY_VALUE) {
            const IrVar *incoming =
                set_has(assigned, variable) ? ir_new_like(scope, variable) : variable;
            if (incoming != variable)
                ir_assign(&(IrBuilder){scope, &body, whole->at}, variable, ir_use(scope, incoming));
            add_parameter(state, incoming, (ParameterSource){.kind = FROM_ARGUMENT});
        } else if (!set_has(assigned, variable) && !reduction && !aliased &&
                   variable->type <= IR_F64) {
            add_parameter(state, variable, (ParameterSource){.kind = FROM_SHARED_SCALAR});
        } else {
            const IrVar *home = ir_new_scalar(scope, variable->name, IR_POINTER);
            add_parameter(state, home, (ParameterSource){.kind = FROM_ARGUMENT});
            if (reduction)
                vector_push(scope->arena, &whole->results, (IrResult){*reduction, home});
            else
                vector_push(scope->arena, &whole->shared,
                            (SharedScalar){variable, home,
                                           parameter->sharing == IR_SHARED_BY_DEFAULT, aliased});
        }
    }
    vector_each(linked, globals)
        add_parameter(state, linked->address,
                      (ParameterSource){FROM_GLOBAL, .global = linked->global});
    ir_append_all(scope->arena, &body, &whole->body);
    whole->body = body;
}

/* The scalars whose values matter after the region. */
static VarSet outliving_variables(const Preparing *state) {
    VarSet outlives = values_that_outlive(&state->whole);
    vector_each(parameter, &state->whole.region->parameters) {
        if (parameter->is_dead_after)
            set_remove(outlives, parameter->variable);
    }
    return outlives;
}

/* Before anything is folded. */
static void respect_aliases(PassContext *context) {
    Preparing *state = context->preparing;
    IrKernel *whole = &state->whole;
    Parameter *parameters = state->prepared->parameters.items;
    find_alias_risks(whole, parameters);
    IrVars pointed_to = {0};
    for (int k = 0; k < whole->region->parameters.count; k++) {
        if (state->aliasing[k] != ALIASED_BY_POINTER)
            continue;
        vector_push(whole->scope.arena, &pointed_to, whole->region->parameters.items[k].variable);
        parameters[k].usage.used = parameters[k].usage.written = true; /* to be copied back */
    }
    if (pointed_to.count)
        reopen_loops(whole, &pointed_to);
    lower_aliased_scalars(whole);
}

static void simplify_whole(PassContext *context) {
    Preparing *state = context->preparing;
    IrKernel *whole = &state->whole;
    VarSet live_at_end = outliving_variables(state);
    simplify(&whole->scope, &whole->body, live_at_end);
    read_tables_in_place(&whole->scope, &whole->body, whole->region);
    if (split_slots(&whole->scope, &whole->body).count)
        simplify(&whole->scope, &whole->body, live_at_end);
    ir_fold_powers(&whole->scope, &whole->body, false);
}

static void sink_shared_scalars(PassContext *context) {
    Preparing *state = context->preparing;
    IrKernel *whole = &state->whole;
    VarSet candidates = set_new(&whole->scope);
    vector_each(scalar, &whole->shared) {
        if (scalar->by_default && !scalar->aliased)
            set_add(candidates, scalar->variable);
    }
    while (whole->shared.count && sink_last_values(&whole->scope, &whole->body, candidates))
        simplify(&whole->scope, &whole->body, outliving_variables(state));
}

static bool make_kernel(const IrKernel *whole, const IrBlock *code, IrKernel *kernel,
                        Diagnostics *diagnostics) {
    *kernel = *whole;
    kernel->body = *code;
    kernel_renumber(kernel); /* so that its passes do not pay for the variables of all others */
    IrScope *scope = &kernel->scope;
    IrResults results = kernel->results;
    IrBlock body = kernel->body;
    VarSet assigned = variables_assigned(scope, &body);
    kernel->results = (IrResults){0};
    kernel->body = (IrBlock){0};
    vector_each(result, &results) {
        if (set_has(assigned, result->reduction.variable))
            vector_push(scope->arena, &kernel->results, *result);
        else
            ir_assign(&(IrBuilder){scope, &kernel->body, kernel->at}, result->reduction.variable,
                      reduction_identity(scope, result->reduction));
    }
    ir_append_all(scope->arena, &kernel->body, &body);
    return apply_kernel_rules(kernel, diagnostics);
}

static void note_usage(PreparedRegion *prepared, const IrKernel *kernel) {
    const IrScope *scope = &kernel->scope;
    VarSet read = variables_read(scope, &kernel->body);
    Pointers pointers = pointers_trace(scope, &kernel->body);
    vector_each(result, &kernel->results) {
        set_add(read, result->home);
        set_add(pointers.written, result->home);
    }
    prepared->stores_anywhere |= pointers.writes_unknown_integers;
    vector_each(result, &kernel->array_results) {
        set_add(read, result->home);
        set_add(pointers.written, result->home);
        set_add_reads(read, result->reduction.offset);
        set_add_reads(read, result->reduction.bytes);
    }
    if (kernel->gangs == IR_COUNTED_GANGS)
        set_add_reads(read, kernel->gang_count);
    for (int k = 0; k < kernel->parameters.count; k++) {
        prepared->parameters.items[k].usage.used |= set_has(read, kernel->parameters.items[k]);
        prepared->parameters.items[k].usage.written |=
            set_has(pointers.written, kernel->parameters.items[k]);
    }
}

static AliasAssumptions describe_incoming(IrKernel *whole) {
    IrScope *scope = &whole->scope;
    const IrVar *distinct = ir_new_scalar(scope, "arrays_apart", IR_I32);
    AliasAssumptions incoming = {.distinct = ir_use(scope, distinct)};
    vector_each(parameter, &whole->parameters) {
        if ((*parameter)->type == IR_POINTER)
            vector_push(scope->arena, &incoming.row_tests,
                        (RowTest){*parameter, ir_new_scalar(scope, "rows_apart", IR_I64)});
    }
    incoming.parameters = parameter_set(scope, &whole->parameters);
    incoming.exclusive = set_new(scope);
    set_add(incoming.parameters, distinct);
    vector_each(test, &incoming.row_tests)
        set_add(incoming.parameters, test->bits);
    for (int k = 0; k < whole->region->parameters.count; k++)
        if (whole->region->parameters.items[k].is_exclusive)
            set_add(incoming.exclusive, whole->parameters.items[k]);
    return incoming;
}

/* Also adds the parameters that the tests of overlaps come to read. */
static void find_parallel_loops(PassContext *context) {
    Preparing *state = context->preparing;
    const AliasAssumptions *incoming = &state->incoming;
    IrKernel *whole = &state->whole;
    parallelize(whole, outliving_variables(state), incoming, context->diagnostics);
    VarSet read = variables_read(&whole->scope, &whole->body);
    if (set_has(read, incoming->distinct->variable))
        add_parameter(state, incoming->distinct->variable,
                      (ParameterSource){.kind = FROM_DISTINCT});
    int source = 0;
    vector_each(test, &incoming->row_tests) {
        while (whole->parameters.items[source] != test->table)
            source++;
        if (!set_has(read, test->bits))
            continue;
        add_parameter(state, test->bits, (ParameterSource){FROM_ROWS, .holder = source});
        state->prepared->parameters.items[source].usage.wants_rows = true;
    }
}

/* It goes ahead of the parameters that are not bound, of which none is a holder. */
static void add_state_parameter(Preparing *state, const IrVar *home) {
    add_parameter(state, home, (ParameterSource){.kind = FROM_STATE});
    Parameter *parameters = state->prepared->parameters.items;
    const IrVar **variables = state->whole.parameters.items;
    int place = state->whole.parameters.count - 1;
    Parameter added = parameters[place];
    for (; place > 0 && !parameter_is_bound(&parameters[place - 1]); place--) {
        parameters[place] = parameters[place - 1];
        variables[place] = variables[place - 1];
    }
    parameters[place] = added;
    variables[place] = home;
}

static void join_kernels_updates(PassContext *context) {
    IrKernel *whole = context->kernel;
    if (!whole->region->redundant && join_updates(&whole->scope, &whole->body, false))
        simplify(&whole->scope, &whole->body, outliving_variables(context->preparing));
}

static void check_loop_promises(PassContext *context) {
    Preparing *state = context->preparing;
    state->incoming = describe_incoming(&state->whole);
    check_promises(&state->whole, outliving_variables(state), &state->incoming,
                   context->diagnostics);
}

static void remove_inductions(PassContext *context) {
    IrKernel *whole = context->kernel;
    VarSet kept = results_of(whole), outlives = outliving_variables(context->preparing);
    vector_each(scalar, &whole->shared)
        if (scalar->aliased)
            set_add(kept, scalar->variable);
    for (int depth = 0; !whole->region->redundant && depth < NEST_MAX_DEPTH &&
                        close_inductions(&whole->scope, &whole->body, kept);
         depth++)
        simplify(&whole->scope, &whole->body, outlives);
}

static void find_flat_nests(PassContext *context) {
    Preparing *state = context->preparing;
    state->has_steady_loads =
        recover_nests(&state->whole, outliving_variables(state), context->diagnostics);
}

static void cut_into_launches(PassContext *context) {
    Preparing *state = context->preparing;
    IrKernel *whole = &state->whole;
    Arena *arena = whole->scope.arena;
    int first_added = whole->parameters.count;
    IrBlock program = plan_launches(whole, &state->incoming, context->diagnostics);
    SharedScalars moved = control_from_host(whole, first_added, &program);
    whole->body = program;
    for (int k = first_added; k < whole->parameters.count; k++) {
        const IrVar *added = whole->parameters.items[k];
        bool is_distinct = added == state->incoming.distinct->variable;
        vector_push(arena, &state->prepared->parameters,
                    (Parameter){added->name ? added->name : "", added->type,
                                .source.kind = is_distinct ? FROM_DISTINCT : FROM_PROGRAM});
    }
    vector_each(scalar, &moved) {
        add_state_parameter(state, scalar->home);
        vector_push(arena, &whole->shared, *scalar);
    }
}

static void inline_routines(PassContext *context) {
    Preparing *state = context->preparing;
    context->failed = !inline_calls(&state->whole.scope, &state->whole.body, state->linker,
                                    &state->globals, context->diagnostics);
}

/* Makes a kernel of each launch's code, and drops the launches that do nothing. */
static bool make_kernels(Preparing *state, IrBlock *program, Diagnostics *diagnostics) {
    PreparedRegion *prepared = state->prepared;
    Arena *arena = state->whole.scope.arena;
    IrBlock kept = {0};
    vector_each(item, program) {
        IrStmt *statement = *item;
        IrKernel kernel;
        if (statement->kind != IR_LAUNCH) {
            vector_push(arena, &kept, statement);
            if (!make_kernels(state, &statement->body, diagnostics) ||
                !make_kernels(state, &statement->otherwise,
                              statement->flags & IR_VERSIONS ? NULL : diagnostics))
                return false;
            continue;
        }
        if (!make_kernel(&state->whole, &statement->body, &kernel, diagnostics))
            return false;
        if (!kernel.body.count)
            continue;
        const IrStmt *last = kernel.body.items[kernel.body.count - 1];
        kernel.at = !state->has_one_piece && last->at.line ? last->at : state->whole.at;
        kernel_renumber(&kernel);
        note_usage(prepared, &kernel);
        *statement = (IrStmt){IR_LAUNCH, .at = kernel.at, .kernel = prepared->kernels.count};
        vector_push(arena, &kept, statement);
        vector_push(arena, &prepared->kernels, kernel);
    }
    *program = kept;
    return true;
}

/* Whether the program is one launch, in whichever version. */
static bool is_one_piece(const IrBlock *program) {
    const IrStmt *only = program->count == 1 ? program->items[0] : NULL;
    return only &&
           (only->kind == IR_LAUNCH || (only->flags & IR_VERSIONS && is_one_piece(&only->body)));
}

/* Leaves nothing of the region but its launch program. */
static void make_program(PassContext *context) {
    Preparing *state = context->preparing;
    PreparedRegion *prepared = state->prepared;
    IrKernel *whole = &state->whole;
    state->has_one_piece = is_one_piece(&whole->body);
    context->failed = !make_kernels(state, &whole->body, context->diagnostics);
    if (context->failed)
        return;
    *whole =
        (IrKernel){whole->region, whole->at, whole->scope, whole->parameters, .body = whole->body};
    kernel_renumber(whole);
    note_usage(prepared, whole);
    prepared->program = *whole;
    find_totals(prepared);
    find_needs(prepared);
    add_stores(whole->scope.arena, &prepared->stores, whole, prepared->parameters.items);
    vector_each(kernel, &prepared->kernels)
        add_stores(whole->scope.arena, &prepared->stores, kernel, prepared->parameters.items);
}

static void mirror_members(PassContext *context) {
    Preparing *state = context->preparing;
    bool has_members =
        add_member_parameters(state->whole.scope.arena, state->prepared, state->is_for_gpu);
    state->whole = state->prepared->program; /* they share their statements */
    vector_each(kernel, &state->prepared->kernels) {
        if (state->has_steady_loads)
            unmark_steady_loads(kernel, !state->is_for_gpu);
        if (has_members)
            list_kernel("mirror-members", kernel, context->diagnostics);
    }
}

static const Pass region_passes[] = {
    {"inline", inline_routines},
    {"make-parameters", make_parameters},
    {"respect-aliases", respect_aliases},
    {"simplify", simplify_whole},
    {"sink-scalars", sink_shared_scalars},
    {"join-updates", join_kernels_updates},
    {"check-sections", check_sections},
    {"check-promises", check_loop_promises},
    {"close-inductions", remove_inductions},
    {"parallelize", find_parallel_loops},
    {"recover-nests", find_flat_nests},
    {"cut-into-launches", cut_into_launches},
    {"make-kernels", make_program},
    {"mirror-members", mirror_members},
    {0},
};

bool prepare_region(Arena *arena, const IrRegion *region, const Aliasing *aliasing,
                    const Linker *linker, bool is_for_gpu, PreparedRegion *prepared,
                    Diagnostics *diagnostics) {
    *prepared = (PreparedRegion){0};
    aliasing = aliasing ? aliasing : arena_array(arena, Aliasing, region->parameters.count);
    Preparing state = {.aliasing = aliasing,
                       .linker = linker,
                       .prepared = prepared,
                       .is_for_gpu = is_for_gpu,
                       .whole = {region, region->at, region->scope}};
    IrKernel *whole = &state.whole;
    whole->scope.arena = arena;
    whole->gang_count = region->gang_count;
    whole->body = ir_clone(&whole->scope, &region->body);
    return run_passes(region_passes,
                      &(PassContext){whole, .diagnostics = diagnostics, .preparing = &state});
}
