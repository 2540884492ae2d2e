#include "region/rules.h"

#include "ir/ir_text.h"
#include "ir/verify.h"
#include "region/region_passes.h"

/* From here on, a loop's order says all that its directive did.
 *
 *     for i, seq reduce=add s: ...    ->    for i: ...
 */
static void drop_directives(PassContext *context) {
    IrKernel *kernel = context->kernel;
    ir_each_statement(statement, kernel->scope.arena, &kernel->body) {
        if ((*statement)->kind != IR_FOR)
            continue;
        IrLoop *loop = &(*statement)->loop;
        IrReductions written = loop->reductions;
        loop->directive = IR_NO_DIRECTIVE;
        loop->reductions = (IrReductions){0};
        loop->names_reduction = written.count;
        /* One of the loop's own slots was there for the loops inside to inherit. */
        vector_each(reduction, &written) {
            loop->names_extremum |=
                reduction->op == IR_REDUCE_MIN || reduction->op == IR_REDUCE_MAX;
            if (loop->order == IR_INDEPENDENT &&
                !(reduction->bytes && ir_assigns(&(*statement)->body, reduction->variable)))
                vector_push(kernel->scope.arena, &loop->reductions, *reduction);
        }
    }
}

static const Pass region_rules[] = {
    {"order-loops", order_loops},           {"inherit-reductions", inherit_reductions},
    {"nvc-habits", apply_nvc_habits},       {"choose-gang-count", choose_gang_count},
    {"copy-arrays", copy_arrays_for_gangs}, {"share-parameters", share_parameters},
    {"check-clauses", check_clauses},       {"pass-parameters", pass_parameters},
    {"drop-directives", drop_directives},   {0},
};

static bool apply_to(IrRegion *region, Diagnostics *diagnostics) {
    IrKernel kernel = {region, region->at, region->scope, .body = region->body};
    region->redundant = region->construct == IR_PARALLEL;
    bool succeeded = run_passes(
        region_rules, &(PassContext){&kernel, .diagnostics = diagnostics, .region = region});
    region->scope = kernel.scope;
    region->body = kernel.body;
    return succeeded;
}

const IrModule *load_module(Arena *arena, const char *text, Diagnostics *diagnostics) {
    IrModule *module = ir_parse_module(arena, text, diagnostics);
    if (!module)
        return NULL;
    module->text = text;
    bool succeeded = true;
    vector_each(region, &module->regions)
        succeeded &= apply_to((IrRegion *)*region, diagnostics);
    vector_each(item, &module->functions) {
        IrFunction *function = (IrFunction *)*item;
        if (!function->is_defined)
            continue;
        IrRegion view = {function->at,
                         function->name,
                         .dialect = function->dialect,
                         .construct = function->is_routine ? IR_ROUTINE : IR_FUNCTION,
                         .levels = function->levels,
                         .scope = function->scope,
                         .body = function->body};
        succeeded &= apply_to(&view, diagnostics);
        function->scope = view.scope;
        function->body = view.body;
    }
    return succeeded && ir_verify_module(module, diagnostics) ? module : NULL;
}

IrRegion region_under_rules(const IrRegion *written) {
    IrRegion region = *written;
    region.body = ir_clone(&region.scope, &written->body);
    region.parameters.items = arena_copy(region.scope.arena, written->parameters.items,
                                         sizeof(IrParameter) * (size_t)written->parameters.count);
    apply_to(&region, NULL);
    return region;
}

static const Pass kernel_rules[] = {
    {"assign-levels", assign_levels},
    {"check-arrays", check_shared_arrays},
    {"reduce-arrays", reduce_arrays},
    {"deal-static-chunks", deal_static_chunks},
    {"privatize", privatize},
    {"share-scalars", lower_shared_scalars},
    {"avoid-contention", avoid_contention},
    {"count-gangs", count_gangs},
    {0},
};

bool apply_kernel_rules(IrKernel *kernel, Diagnostics *diagnostics) {
    return run_passes(kernel_rules, &(PassContext){kernel, .diagnostics = diagnostics});
}
