#include "prepare/aliased_scalars.h"

#include "analysis/aliasing.h"
#include "ir/build.h"
#include "region/auto_scalars.h"

typedef struct {
    AccessList list;
    VarSet open;       /* the arguments that may lead to a scalar variable */
    VarSet references; /* scalars to which any argument may lead */
} ScalarExposure;

static ScalarExposure find_exposure(IrKernel *whole) {
    IrScope *scope = &whole->scope;
    ScalarExposure exposure = {accesses_of(scope, &whole->body), set_new(scope), set_new(scope)};
    for (int k = 0; k < whole->region->parameters.count; k++) {
        const IrParameter *parameter = &whole->region->parameters.items[k];
        if (!parameter->is_exclusive)
            set_add(exposure.open, whole->parameters.items[k]);
        if (parameter->is_reference)
            set_add(exposure.references, parameter->variable);
    }
    return exposure;
}

/* Of the accesses within `loop`, or with NULL of all. Reads count if the scalar `is_assigned`. */
static AliasRisk risk_to(const ScalarExposure *exposure, const IrVar *scalar, bool is_assigned,
                         const IrStmt *loop) {
    AliasRisk risk = NO_RISK;
    vector_each(access, &exposure->list.accesses) {
        if ((!access->writes && !is_assigned) || access->address->op == IR_STRING ||
            ir_type_bytes(access->type) > ir_type_bytes(scalar->type) ||
            !may_alias(exposure->list.scope, access->type, scalar->type) ||
            (loop && !level_around(access, loop)))
            continue;
        if (!access->origin)
            return RISK_OF_ANY_POINTER;
        if (set_has(exposure->open, access->origin) ||
            (set_has(exposure->references, scalar) && !is_private_access(access)))
            risk = RISK_OF_ARGUMENTS;
    }
    return risk;
}

/* Whether a reference may make it one with another shared scalar, and one of the two changes. */
static bool may_meet_scalar(const IrRegion *region, const IrParameter *own, VarSet assigned) {
    vector_each(other, &region->parameters)
        if (other != own && may_be_one(own, other) &&
            (set_has(assigned, own->variable) || set_has(assigned, other->variable)))
            return true;
    return false;
}

static VarSet stored_pointers(const IrKernel *whole, const AccessList *list) {
    VarSet stored = set_new(&whole->scope);
    Pointers pointers = pointers_trace(&whole->scope, &whole->body);
    vector_each(access, &list->accesses) {
        if (!access->writes || access->type != IR_POINTER || is_private_access(access) ||
            access->statement->kind != IR_STORE)
            continue;
        const IrVar *value = pointers_base(&pointers, access->statement->operands.items[1]);
        if (value)
            set_add(stored, value);
    }
    return stored;
}

void find_alias_risks(IrKernel *whole, Parameter *parameters) {
    const IrRegion *region = whole->region;
    ScalarExposure exposure = find_exposure(whole);
    VarSet stored = stored_pointers(whole, &exposure.list), reduced = set_new(&whole->scope);
    vector_each(reduction, &region->reductions)
        set_add(reduced, reduction->variable);
    for (int k = 0; k < region->parameters.count; k++) {
        const IrParameter *own = &region->parameters.items[k];
        ParameterUsage *usage = &parameters[k].usage;
        usage->is_stored = set_has(stored, whole->parameters.items[k]);
        if (own->sharing == IR_BY_VALUE || set_has(reduced, own->variable))
            continue;
        VarSet assigned = exposure.list.varying;
        usage->risk = risk_to(&exposure, own->variable, set_has(assigned, own->variable), NULL);
        if (usage->risk == NO_RISK && may_meet_scalar(region, own, assigned))
            usage->risk = RISK_OF_SCALARS;
    }
}

static bool calls_function(const IrBlock *block) {
    vector_each(statement, block) {
        if (((*statement)->kind == IR_CALL && (*statement)->callee.function) ||
            calls_function(&(*statement)->body) || calls_function(&(*statement)->otherwise))
            return true;
    }
    return false;
}

bool may_pass_through_calls(const IrKernel *whole, const IrVar *scalar) {
    const IrBlock *body = &whole->body;
    if (!calls_function(body))
        return false;
    IrBlock before = ir_slice(body, 0, body->count - 1);
    return !ir_is_parallel_loop(body->items[body->count - 1]) || calls_function(&before) ||
           ir_assigns(&before, scalar);
}

/* ---- Loops ---- */

/* A loop's own header copies each index to the user's variable first, and steps that last. */
static bool is_index_of(const IrStmt *loop, const IrVar *scalar) {
    const IrStmt *first = loop->body.count ? loop->body.items[0] : NULL;
    return first && first->kind == IR_ASSIGN && first->variable->id == scalar->id &&
           first->at.line == loop->at.line && first->at.column == loop->at.column &&
           ir_mentions(first->operands.items[0], loop->variable);
}

static void reopen(const IrBuilder *builder, IrStmt *loop, const IrVars *scalars) {
    IrScope *scope = builder->scope;
    const IrExpr *const *bounds = loop->operands.items;
    const IrVar *counter = loop->variable;
    vector_each(scalar, scalars)
        counter = is_index_of(loop, *scalar) ? *scalar : counter;
    bool is_index = counter != loop->variable;
    const IrExpr *index = ir_cast(scope, loop->variable->type, ir_use(scope, counter));
    IrRenaming renaming = ir_new_renaming(scope, scope->variable_count);
    renaming.values[loop->variable->id] = index;
    if (is_index)
        substitute_in_place(&renaming, &loop->body);
    else
        ir_assign(builder, loop->variable, bounds[IR_FOR_FIRST]);
    int end = ir_new_label(scope);
    IrBuilder inside = ir_into(builder, &ir_add(builder, IR_REPEAT, NULL, NULL, NULL, NULL)->body);
    const IrExpr *is_done = ir_binary(scope, loop->loop.downward ? IR_LESS_EQUAL : IR_GREATER_EQUAL,
                                      index, bounds[IR_FOR_END]);
    IrBuilder leaving = ir_into(&inside, &ir_if(&inside, is_done)->body);
    ir_goto(&leaving, end);
    for (int k = 0; k < loop->body.count; k++) {
        IrStmt *statement = loop->body.items[k];
        if (statement->kind == IR_FOR)
            statement->loop.collapsed = false;
        ir_append(&inside, statement);
    }
    if (!is_index)
        ir_assign(&inside, loop->variable,
                  ir_binary(scope, loop->loop.downward ? IR_SUBTRACT : IR_ADD, index,
                            bounds[IR_FOR_STEP]));
    ir_label(builder, end);
}

static bool may_be_steered(const ScalarExposure *exposure, const IrStmt *loop,
                           const IrVar *scalar) {
    if (loop->kind != IR_FOR || ir_is_parallel_loop(loop))
        return false;
    const IrExpr *end = loop->operands.items[IR_FOR_END], *step = loop->operands.items[IR_FOR_STEP];
    if ((end->has_load || step->has_load) && ir_assigns(&loop->body, scalar))
        return true;
    if (!ir_mentions(end, scalar) && !ir_mentions(step, scalar) && !is_index_of(loop, scalar))
        return false;
    return risk_to(exposure, scalar, false, loop) != NO_RISK ||
           sets_meet(exposure->references, variables_assigned(exposure->list.scope, &loop->body)) ||
           set_has(exposure->references, scalar);
}

static void reopen_in(IrScope *scope, const ScalarExposure *exposure, IrBlock *block,
                      const IrVars *scalars) {
    IrBlock out = {0};
    vector_each(item, block) {
        IrStmt *statement = *item;
        IrBuilder builder = {scope, &out, statement->at};
        reopen_in(scope, exposure, &statement->body, scalars);
        reopen_in(scope, exposure, &statement->otherwise, scalars);
        bool is_steered = false;
        vector_each(scalar, scalars)
            is_steered |= may_be_steered(exposure, statement, *scalar);
        if (is_steered)
            reopen(&builder, statement, scalars);
        else
            ir_append(&builder, statement);
    }
    *block = out;
}

void reopen_loops(IrKernel *whole, const IrVars *scalars) {
    ScalarExposure exposure = find_exposure(whole);
    reopen_in(&whole->scope, &exposure, &whole->body, scalars);
}
