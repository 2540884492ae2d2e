/* Which of a region's scalars its gangs share, and how the host passes each.
 *
 *     kernels; parameter x implicit         ->    parameter x shared_by_default
 *
 *     parameter p implicit addressed=f64          parameter x value
 *     call f p                              ->    declare p; store p x; call f p
 */
#include "analysis/reductions.h"
#include "region/region_passes.h"
#include "region/scalar_roles.h"

/* Nothing can read the total of a scalar that is not shared, so each gang just has its part.
 *
 *     parameter s implicit; gangs reduce=add s    ->    parameter s value; s = 0
 */
static void drop_unshared_totals(PassContext *context) {
    IrRegion *region = context->region;
    IrScope *scope = &context->kernel->scope;
    IrReductions written = region->reductions;
    IrBlock body = {0};
    IrBuilder start = {scope, &body, region->at};
    region->reductions = (IrReductions){0};
    vector_each(reduction, &written) {
        IrParameter *own = NULL;
        vector_each(parameter, &region->parameters)
            if (parameter->variable == reduction->variable && parameter->sharing == IR_BY_VALUE &&
                (!reduction->bytes || parameter->addressed))
                own = parameter;
        if (!own) {
            vector_push(scope->arena, &region->reductions, *reduction);
        } else if (own->addressed) {
            own->is_implicit = false;
            ir_store(&start, ir_use(scope, own->variable), reduction_identity(scope, *reduction));
        } else {
            ir_assign(&start, own->variable, reduction_identity(scope, *reduction));
        }
    }
    ir_append_all(scope->arena, &body, &context->kernel->body);
    context->kernel->body = body;
}

void share_parameters(PassContext *context) {
    IrRegion *region = context->region;
    if (!dialect_of(region)->reduction_copies)
        drop_unshared_totals(context);
    VarSet totals = totals_of(context->kernel, false);
    vector_each(parameter, &region->parameters) {
        const IrReduction *clause = reduction_of(&region->reductions, parameter->variable);
        if (clause && (!clause->bytes || parameter->addressed)) {
            parameter->sharing = IR_SHARED;
            parameter->is_implicit = false;
        }
        if (parameter->is_implicit)
            parameter->sharing = dialect_of(region)->scalars[region->construct];
        else
            parameter->is_dead_after = false;
        parameter->is_total = set_has(totals, parameter->variable) && !clause;
    }
    /* Only scalars have a copy from here on. `kernels` runs once, and needs none. */
    IrReductions written = region->reductions;
    region->reductions = (IrReductions){0};
    vector_each(reduction, &written)
        if (!reduction->bytes && region->construct != IR_KERNELS)
            vector_push(context->kernel->scope.arena, &region->reductions, *reduction);
}

/* Gives the parameter a new variable. Its old one becomes the gang's copy. */
static void copy_into_gang(IrParameter *parameter, const IrBuilder *start, IrRenaming *slots) {
    IrScope *scope = start->scope;
    const IrVar *old = parameter->variable;
    IrType type = parameter->addressed ? parameter->addressed : old->type;
    bool fits = ir_type_bytes(type) <= 8 && !ir_is_complex(type);
    if (fits && !parameter->addressed)
        return;
    parameter->variable = ir_new_scalar(scope, old->name, fits ? type : IR_POINTER);
    parameter->passing = fits ? IR_PASS_VALUE : IR_PASS_COPY;
    parameter->is_implicit = false;
    const IrExpr *value = ir_use(scope, parameter->variable);
    value = fits ? value : ir_load(scope, type, value);
    if (!parameter->addressed) {
        ir_assign(start, old, value);
        return;
    }
    parameter->addressed = IR_VOID;
    const IrVar *slot = ir_new_slot(scope, old->name, ir_type_bytes(type), ir_type_alignment(type));
    slots->values[old->id] = ir_use(scope, slot);
    ir_declare(start, slot);
    ir_store(start, ir_use(scope, slot), value);
}

void pass_parameters(PassContext *context) {
    IrKernel *kernel = context->kernel;
    IrBlock body = {0};
    IrRenaming slots = ir_new_renaming(&kernel->scope, kernel->scope.variable_count);
    vector_each(parameter, &context->region->parameters) {
        if (parameter->is_implicit && parameter->addressed && context->region->redundant &&
            dialect_of(context->region)->has_one_copy) {
            *parameter = (IrParameter){parameter->variable, .passing = IR_PASS_COPY,
                                       .is_exclusive = true, .shape = parameter->shape};
            continue;
        }
        if (parameter->sharing == IR_BY_VALUE) {
            copy_into_gang(parameter, &(IrBuilder){&kernel->scope, &body, kernel->at}, &slots);
            continue;
        }
        parameter->passing = IR_PASS_ADDRESS;
        if (parameter->addressed) /* the body reaches it as it does any object */
            *parameter = (IrParameter){parameter->variable, .passing = IR_PASS_ADDRESS,
                                       .is_exclusive = !parameter->is_reference,
                                       .is_total = parameter->is_total, .shape = parameter->shape};
    }
    if (!body.count)
        return;
    ir_clone_into(&slots, &kernel->body, &body);
    kernel->body = body;
}
