#include "backend/cpu/cpu_program.h"

#include "analysis/iteration.h"
#include "backend/cpu/host_work.h"
#include "heddle_abi.h"
#include "ir/library.h"
#include "ir/verify.h"
#include "prepare/aliased_scalars.h"
#include "prepare/members.h"
#include "transform/passes.h"
#include "transform/scalar/private_memory.h"

/* Functions of heddle_abi.h, as support/host.h names them. */
static const IrLibraryFunction host_run = {"run", IR_VOID, {IR_POINTER}, .is_variadic = true};
static const IrLibraryFunction may_reach = {"may_reach", IR_I32, {IR_POINTER}, .is_variadic = true};
static const IrLibraryFunction check_calls = {"check_calls_once", .parameters = {IR_POINTER}};
static const IrLibraryFunction host_settled = {
    "settled", IR_POINTER, {IR_POINTER}, .is_pure = true};

static const IrExpr *address_of(IrScope *scope, const char *symbol) {
    IrGlobal *global = arena_new(scope->arena, IrGlobal);
    global->name = symbol;
    return ir_expr(scope, (IrExpr){.op = IR_GLOBAL, .type = IR_POINTER, .global = global});
}

static const IrExpr *address_of_global(IrScope *scope, const HostModule *module,
                                       const IrGlobal *global) {
    const IrExpr *table = address_of(scope, module->globals_symbol);
    return ir_load(scope, IR_POINTER,
                   ir_offset(scope, table, global->index * (int64_t)sizeof(HeddleGlobal)));
}

static void add_function(HostModule *module, IrFunction *function) {
    vector_push(module->arena, &module->functions, function);
    IrKernel shown = {&(IrRegion){.function = function->name}, function->at, function->scope,
                      function->parameters, .body = function->body};
    list_kernel("host", &shown, module->diagnostics);
}

static void add_host_program(HostModule *module, IrFunction *function) {
    ir_verify_body(&function->scope, &function->body, "host", module->diagnostics);
    add_function(module, function);
}

/* ---- Values ---- */

static void store_value(const IrBuilder *builder, const IrExpr *values, int k,
                        const IrExpr *value) {
    IrScope *scope = builder->scope;
    ir_store(builder, ir_offset(scope, values, k * (int64_t)sizeof(HeddleValue)),
             ir_cast(scope, ir_is_real(value->type) ? IR_F64 : IR_I64, value));
}

static const IrExpr *new_zeros(const IrBuilder *builder, const char *name, int64_t bytes) {
    IrScope *scope = builder->scope;
    const IrExpr *slot = ir_use(scope, ir_new_slot(scope, name, bytes, SLOT_ALIGNMENT));
    ir_add(builder, IR_ZERO, NULL, slot, ir_integer(scope, IR_I64, bytes), NULL);
    return slot;
}

/* Then its kernels take the arguments as they are. */
static bool has_only_arguments(const PreparedRegion *region) {
    vector_each(parameter, &region->parameters)
        if (parameter->source.kind != FROM_ARGUMENT)
            return false;
    ir_each_statement(statement, region->program.scope.arena, &region->program.body)
        if ((*statement)->variable)
            return false;
    return true;
}

/* The host has no table of allocations, so FROM_DISTINCT and FROM_ROWS stay 0. */
static const IrExpr *fill_values(const IrBuilder *builder, const HostModule *module,
                                 const PreparedRegion *region, const IrExpr *arguments) {
    IrScope *scope = builder->scope;
    if (has_only_arguments(region))
        return arguments;
    const IrExpr *values =
        new_zeros(builder, "values", (region->parameters.count + 1) * (int64_t)sizeof(HeddleValue));
    for (int k = 0; k < region->parameters.count; k++) {
        const Parameter *parameter = &region->parameters.items[k];
        const IrExpr *argument = host_value(scope, arguments, k, IR_POINTER);
        SourceKind source = parameter->source.kind;
        if (source == FROM_ARGUMENT)
            store_value(builder, values, k, host_value(scope, arguments, k, IR_I64));
        else if (takes_scalar_value(parameter))
            store_value(builder, values, k, ir_load(scope, parameter->type, argument));
        else if (source == FROM_GLOBAL)
            store_value(builder, values, k,
                        address_of_global(scope, module, parameter->source.global));
        else if (source == FROM_STATE)
            store_value(builder, values, k, new_zeros(builder, parameter->name, IR_LARGEST_SCALAR));
    }
    return values;
}

/* ---- Kernels ---- */

static const char *wave_obstacle_in_code(const HostRegion *region, const HostKernelRecord *record) {
    if (record->flags & HEDDLE_KERNEL_IS_UNEVEN)
        return "its iterations are uneven, and are balanced instead";
    if (!(record->flags & HEDDLE_KERNEL_MAY_SPLIT) || !record->generic.has_slowest_index)
        return "it is not just one nest of independent loops";
    return region->keeps_scalars ? "its region keeps scalars between kernels" : NULL;
}

static void add_kernel(HostModule *module, const HostRegion *region, int region_number, int number,
                       bool is_cold, Diagnostics *diagnostics) {
    Arena *arena = module->arena;
    const PreparedRegion *prepared = &region->prepared;
    const IrKernel *kernel = &prepared->kernels.items[number];
    const char *name = arena_format(arena, "%s_kernel%d", region->function->name, number);
    Text aliasing = {.arena = arena};
    for (int k = 0; k < kernel->region->parameters.count; k++)
        text_add_integer(&aliasing, region->aliasing[k]);
    HostKernelRecord record = {name,
                               .value_count = prepared->parameters.count,
                               .region = region_number,
                               .number = number,
                               .nodes = ir_all_exprs(arena, &kernel->body).count,
                               .aliasing = text_string(&aliasing),
                               .fingerprint = kernel_fingerprint(kernel)};
    record.generic = make_generic_version(prepared, kernel, &region->request, name, diagnostics);
    if (may_split_finely(kernel))
        record.flags = HEDDLE_KERNEL_MAY_SPLIT | (is_uneven(kernel) ? HEDDLE_KERNEL_IS_UNEVEN : 0);
    record.wave_obstacle = wave_obstacle_in_code(region, &record);
    record.flags |= record.wave_obstacle ? 0 : HEDDLE_KERNEL_MAY_WAIT;
    if (is_cold)
        record.generic.gang->effort = IR_LITTLE_EFFORT;
    add_function(module, record.generic.gang);
    if (record.generic.finish)
        add_function(module, record.generic.finish);
    vector_push(arena, &module->kernels, record);
}

static void launch_kernel(const IrBuilder *builder, const HostModule *module,
                          const HostRegion *region, const IrExpr *values, int number) {
    IrScope *scope = builder->scope;
    const PreparedRegion *prepared = &region->prepared;
    IrKernel kernel =
        with_mirrors(module->arena, prepared, &prepared->kernels.items[number], false);
    const IrExpr *gangs = kernel.gangs == IR_COUNTED_GANGS
                              ? ir_binary_with(scope, IR_MAX, kernel.gang_count, 1)
                              : ir_integer(scope, IR_I64, kernel.gangs == IR_ONE_GANG);
    IrStmt *run =
        ir_add(builder, IR_CALL, NULL,
               address_of(scope, module->kernels.items[region->first_kernel + number].symbol),
               values, gangs);
    run->callee.library = &host_run;
    for (WorkEstimate estimate = LIKELY_WORK; estimate <= SURE_WORK; estimate++)
        vector_push(module->arena, &run->operands, host_work(&kernel.scope, &kernel, estimate));
}

/* ---- Regions ---- */

/* Launches that wait for their wavefront may have yet to write there. */
static const IrExpr *settle_steady_load(const IrExpr *expr, void *scope) {
    if (expr->op != IR_LOAD || !(expr->flags & IR_STEADY))
        return expr;
    return ir_load(
        scope, expr->type,
        ir_expr(scope, (IrExpr){IR_MATH, IR_POINTER, .operand_count = 1,
                                .operands = {expr->operands[0]}, .library = &host_settled}));
}

static void lower_program(const IrBuilder *builder, const HostModule *module,
                          const HostRegion *region, const IrExpr *values, const IrBlock *program) {
    IrScope *scope = builder->scope;
    vector_each(item, program) {
        const IrStmt *statement = *item;
        IrStmt *copy = ir_clone_head(&(IrRenaming){.scope = scope}, statement);
        IrBuilder body = ir_into(builder, &copy->body),
                  otherwise = ir_into(builder, &copy->otherwise);
        if (statement->kind == IR_LAUNCH)
            launch_kernel(builder, module, region, values, statement->kernel);
        else
            ir_append(builder, copy);
        if (statement->kind == IR_FOR)
            make_in_order(copy);
        if (statement->kind == IR_FOR || statement->kind == IR_ASSIGN)
            store_value(statement->kind == IR_FOR ? &body : builder, values, copy->variable->id,
                        ir_use(scope, copy->variable));
        lower_program(&body, module, region, values, &statement->body);
        lower_program(&otherwise, module, region, values, &statement->otherwise);
    }
}

typedef enum { NO_WAY, WAY_TO_START, WAY_INSIDE } WayToScalar;

/* How argument `other` may lead to the shared scalar `k`: by its value, or by a subscript. */
static WayToScalar way_to_scalar(const HostRegion *region, int other, int k) {
    const IrParameter *all = region->prepared.program.region->parameters.items;
    const HostArgument *way = &region->arguments[other];
    if (all[other].sharing != IR_BY_VALUE)
        return other != k && may_be_one(&all[k], &all[other]) ? WAY_TO_START : NO_WAY;
    if (region->prepared.parameters.items[k].usage.risk < RISK_OF_ARGUMENTS)
        return NO_WAY;
    bool is_open = (way->is_pointer || way->is_object) && !all[other].is_exclusive;
    if (all[k].is_reference)
        return is_open || way->is_object ? WAY_INSIDE : NO_WAY;
    return is_open ? WAY_TO_START : NO_WAY;
}

/* An I32. No array spans another object, such as `arguments`, so most launches need not ask. */
static const IrExpr *ask_whether_inside(const IrBuilder *builder, const HostModule *module,
                                        int number, const IrExpr *arguments, int other, int k) {
    IrScope *scope = builder->scope;
    const IrVar *answer = ir_new_scalar(scope, NULL, IR_I32);
    const IrExpr *border = ir_cast(scope, IR_U64, arguments), *is_below[2];
    for (int side = 0; side < 2; side++)
        is_below[side] = ir_binary(scope, IR_LESS,
                                   host_value(scope, arguments, side ? k : other, IR_U64), border);
    ir_assign(builder, answer, ir_binary(scope, IR_EQUAL, is_below[0], is_below[1]));
    IrBuilder doubt = ir_when(builder, ir_use(scope, answer));
    IrStmt *call = ir_add(&doubt, IR_CALL, answer, address_of(scope, module->module_symbol),
                          arguments, host_value(scope, arguments, k, IR_POINTER));
    call->callee.library = &may_reach;
    vector_push(module->arena, &call->operands, ir_integer(scope, IR_I32, number));
    vector_push(module->arena, &call->operands, ir_integer(scope, IR_I32, other));
    return ir_use(scope, answer);
}

/* An I32: whether there is a second way to a scalar that the region names; see aliased_scalars.h.
 * It marks those that it asks about in `aliasing`. */
static const IrExpr *alias_test(const IrBuilder *builder, const HostModule *module, int number,
                                const IrExpr *arguments) {
    IrScope *scope = builder->scope;
    const HostRegion *region = &module->regions[number];
    const IrRegion *ir = region->prepared.program.region;
    const IrExpr *test = ir_integer(scope, IR_I32, 0);
    for (int k = 0; region->arguments && k < ir->parameters.count; k++) {
        AliasRisk risk = region->prepared.parameters.items[k].usage.risk;
        if (risk == NO_RISK || !region->arguments[k].is_exposed)
            continue;
        const IrExpr *scalar = host_value(scope, arguments, k, IR_U64);
        int64_t bytes = ir_type_bytes(ir->parameters.items[k].variable->type);
        for (int other = 0; other < ir->parameters.count; other++) {
            WayToScalar way = way_to_scalar(region, other, k);
            if (way == NO_WAY)
                continue;
            const IrExpr *offset =
                ir_binary(scope, IR_SUBTRACT, host_value(scope, arguments, other, IR_U64), scalar);
            test = ir_binary(scope, IR_LOGICAL_OR, test,
                             way == WAY_INSIDE
                                 ? ask_whether_inside(builder, module, number, arguments, other, k)
                                 : ir_binary_with(scope, IR_LESS, offset, bytes));
            region->aliasing[k] = ALIASED_BY_POINTER;
        }
        if (risk == RISK_OF_ANY_POINTER) { /* nothing tells where a pointer in memory leads */
            test = ir_integer(scope, IR_I32, 1);
            region->aliasing[k] = ALIASED_BY_POINTER;
        }
    }
    return test;
}

bool prepare_for_host(Arena *arena, const IrModule *module, int number, const Aliasing *aliasing,
                      PreparedRegion *prepared, Diagnostics *diagnostics) {
    const IrRegion *ir = module->regions.items[number];
    bool is_aliased = false;
    for (int k = 0; k < ir->parameters.count; k++)
        is_aliased |= aliasing[k] == ALIASED_BY_POINTER;
    Linker linker = {.prefix = arena_format(arena, "heddle_region%d%s_callee", number,
                                            is_aliased ? "_aliased" : "")};
    return prepare_region(arena, ir, aliasing, &linker, false, prepared, diagnostics);
}

static void add_region(HostModule *module, HostRegion *region, int number, bool is_aliased,
                       Diagnostics *diagnostics);

/* Returns from the region's function once its aliased version has run instead. */
static void try_aliased_version(HostModule *module, const IrBuilder *builder, int number,
                                const IrExpr *arguments) {
    const HostRegion *region = &module->regions[number];
    const IrExpr *is_aliased = alias_test(builder, module, number, arguments);
    if (ir_is_constant(is_aliased, 0))
        return;
    HostRegion cold = {.request = region->request, .aliasing = region->aliasing};
    Diagnostics said = {.arena = module->arena}; /* of which only errors are news */
    add_region(module, &cold, number, true, &said);
    vector_each(each, &said.list)
        if (each->severity == SEVERITY_ERROR)
            diagnose(module->diagnostics, SEVERITY_ERROR, each->at, "%s", each->message);
    IrBuilder aliased = ir_when(builder, is_aliased);
    ir_add(&aliased, IR_CALL, NULL, arguments, NULL, NULL)->callee.function = cold.function;
    ir_add(&aliased, IR_RETURN, NULL, NULL, NULL, NULL);
}

/* Makes `region->function`, whose request and aliasing are set. The usual version of a region calls
 * one cold version wherever a scalar is aliased. */
static void add_region(HostModule *module, HostRegion *region, int number, bool is_aliased,
                       Diagnostics *diagnostics) {
    Arena *arena = module->arena;
    Location at = module->ir->regions.items[number]->at;
    IrFunction *function = region->function = host_function(
        (IrScope){.arena = arena},
        arena_format(arena, "heddle_region%d%s", number, is_aliased ? "_aliased" : ""), at);
    IrScope *scope = &function->scope;
    IrBuilder builder = {scope, &function->body, at};
    const PreparedRegion *prepared = &region->prepared;
    function->effort = IR_LEAST_EFFORT;
    if (!prepare_for_host(arena, module->ir, number, region->aliasing, &region->prepared,
                          diagnostics))
        return;
    *scope = prepared->program.scope;
    const IrExpr *arguments = host_parameter(function, "arguments", IR_POINTER);
    region->first_kernel = module->kernels.count;
    region->keeps_scalars = depends_on_its_kernels(arena, prepared);
    LaunchPath path =
        predict_launches(arena, &prepared->program.body, prepared->kernels.count, &(IrBindings){0});
    for (int k = 0; k < prepared->kernels.count; k++)
        add_kernel(module, region, number, k, is_aliased || !path.runs[k], diagnostics);
    if (module->calls_out && !is_aliased)
        ir_add(&builder, IR_CALL, NULL, address_of(scope, module->module_symbol), NULL, NULL)
            ->callee.library = &check_calls;
    if (!is_aliased)
        try_aliased_version(module, &builder, number, arguments);
    const IrExpr *values = fill_values(&builder, module, prepared, arguments);
    IrBlock program = {0};
    lower_program((IrBuilder[]){ir_into(&builder, &program)}, module, region, values,
                  &prepared->program.body);
    ir_map_block(scope, &program, settle_steady_load, scope);
    load_parameters(&builder, &prepared->program.parameters, values, &program);
    add_host_program(module, function);
}

/* The routine as other modules' host regions call it: whole, and on one thread. */
static void add_routine(HostModule *module, const IrFunction *routine) {
    Arena *arena = module->arena;
    IrFunction *copy = arena_copy(arena, routine, sizeof *routine);
    IrScope *scope = &copy->scope;
    scope->arena = arena;
    IrBlock body = ir_clone(scope, &routine->body);
    LinkedGlobals globals = {0};
    Linker linker = {.prefix = arena_format(arena, "heddle_%s_callee", routine->name)};
    inline_calls(scope, &body, &linker, &globals, module->diagnostics);
    run_loops_in_order(&body);
    copy->body = (IrBlock){0};
    vector_each(linked, &globals)
        ir_assign(&(IrBuilder){scope, &copy->body, routine->at}, linked->address,
                  address_of_global(scope, module, linked->global));
    ir_append_all(arena, &copy->body, &body);
    keep_stack_small(copy);
    add_function(module, copy);
}

bool lower_module_for_host(HostModule *module) {
    Arena *arena = module->arena;
    Diagnostics *diagnostics = module->diagnostics;
    int errors_before = diagnostics->error_count;
    vector_each(function, &module->ir->functions)
        module->calls_out |= !(*function)->is_defined;
    for (int number = 0; number < module->ir->regions.count; number++) {
        const IrRegion *ir = module->ir->regions.items[number];
        HostRegion *region = &module->regions[number];
        region->aliasing = arena_array(arena, Aliasing, ir->parameters.count);
        for (int k = 0; module->calls_out && region->arguments && k < ir->parameters.count; k++)
            region->aliasing[k] = region->arguments[k].is_global ? ALIASED_IN_CALLS : NOT_ALIASED;
        if (schedule_request(arena, ir->request, NULL, ir->at, ir->function, ir->ordinal, 0,
                             &region->request, diagnostics))
            add_region(module, region, number, false, diagnostics);
    }
    vector_each(function, &module->ir->functions)
        if ((*function)->is_exported && (*function)->is_defined)
            add_routine(module, *function);
    return diagnostics->error_count == errors_before;
}
