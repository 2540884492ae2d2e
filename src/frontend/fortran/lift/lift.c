/* The walk over operations, and when a value must be held.
 *
 * HLFIR loads where the source does, and the IR's expressions are pure. So a value stays a tree
 * only while nothing is stored between it and its uses. */
#include "frontend/fortran/lift/lift.h"

#include <string.h>

/* A larger tree is not repeated. An integer's is, so that bounds still compare. */
enum { LARGEST_REPEATED = 24, DEEPEST_OUTSIDE = 500, LARGEST_TREE = 4000 };

Lifter *new_lifter(FortranFront *front, const MlirOp *root, IrScope *scope) {
    Lifter *lifter = arena_new(front->arena, Lifter);
    Table empty = {.arena = front->arena};
    lifter->front = front;
    lifter->arena = scope->arena = front->arena;
    lifter->scope = scope;
    lifter->root = lifter->op = root;
    lifter->out = (IrBuilder){scope, &lifter->prologue, mlir_location(root, 0)};
    lifter->values = lifter->changing = lifter->shadows = lifter->passed = lifter->prints = empty;
    lifter->hosts = lifter->definitions = lifter->constructors = empty;
    lifter->stub = stub_new(front->arena);
    scope->has_strict_aliasing = true;
    return lifter;
}

bool lift_safely(Lifter *lifter, void (*work)(Lifter *lifter)) {
    if (setjmp(lifter->failure))
        return false;
    work(lifter);
    return true;
}

void lift_refuse(Lifter *lifter, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(lifter->arena, format, arguments);
    va_end(arguments);
    diagnose(lifter->front->diagnostics, SEVERITY_ERROR, lifter->out.at, "%s", message);
    longjmp(lifter->failure, 1);
}

static const OpRule *rule_of(FortranFront *front, const MlirOp *op) {
    static const OpRule none = {0};
    const OpRule *const tables[] = {number_rules,     place_rules,  designator_rules,
                                    loop_rules,       branch_rules, array_rules,
                                    assignment_rules, call_rules,   ordered_rules};
    const OpRule *rule = table_get(&front->handlers, op->name);
    for (int k = 0; !rule && k < COUNT_OF(tables); k++)
        for (const OpRule *each = tables[k]; !rule && each->names; each++)
            rule = mlir_is(op, each->names) ? each : NULL;
    table_set(&front->handlers, op->name, (void *)(rule ? rule : &none));
    return rule ? rule : &none;
}

/* ---- Before any lifting ---- */

static bool may_store(const MlirOp *op) {
    if (op->regions.count)
        return !mlir_is(op, "hlfir.elemental");
    return mlir_is(op,
                   "fir.store hlfir.assign fir.copy fir.save_result hlfir.copy_out acc.atomic.*") ||
           (mlir_is(op, "fir.call") && !mlir_has(callee_of(op), "fir.runtime")) ||
           (mlir_is(op, "fir.call") && !op->results.count);
}

/* Variables of a host procedure are passed one by one, and not through flang's table of them. */
static bool links_host(const MlirOp *op) {
    const MlirOp *entry = mlir_made_by(mlir_operand(op, 1), "fir.coordinate_of");
    return mlir_is(op, "hlfir.declare") ? has_fortran_attribute(op, "host_assoc")
                                        : entry && is_host_link(mlir_operand(entry, 0));
}

/* flang gathers temporaries at the top of a construct, where all its iterations would share them.
 */
static void place_temporary(FortranFront *front, MlirOp *alloca) {
    const MlirOp *first = NULL, *last = NULL;
    vector_each(user, &mlir_result(alloca, 0)->users) {
        if (front->is_dead[(*user)->order])
            continue;
        first = first && first->order < (*user)->order ? first : *user;
        last = last && last->order > (*user)->order ? last : *user;
    }
    if (!first)
        return;
    for (const MlirOp *around; (around = mlir_parent(first)); first = around) {
        const MlirOp *other = last;
        while (other && mlir_parent(other) != around)
            other = mlir_parent(other);
        if (other && (other->block == first->block || other->block->number > first->block->number))
            break;
    }
    vector_push(front->arena, &front->temporaries[first->order], alloca);
}

void lift_prepare(FortranFront *front) {
    const MlirOps *ops = &front->text->ops;
    front->is_dead = arena_array(front->arena, bool, ops->count);
    front->temporaries = arena_array(front->arena, MlirOps, ops->count);
    front->last_store = arena_array(front->arena, int, ops->count);
    for (int k = ops->count - 1; k >= 0; k--) {
        const MlirOp *op = ops->items[k];
        bool is_dead = rule_of(front, op)->is_pure || mlir_is(op, "fir.load fir.alloca");
        vector_each(result, &op->results)
            vector_each(user, &(*result)->users)
                is_dead &= front->is_dead[(*user)->order];
        front->is_dead[k] =
            links_host(op) || (is_dead && !has_fortran_attribute(op, "internal_assoc"));
    }
    vector_each(op, ops) {
        if (mlir_is(*op, "fir.alloca"))
            place_temporary(front, *op);
        /* Before it is declared, a variable only gets its first value. */
        const MlirOp *before = mlir_sibling(*op, -1);
        bool stores = mlir_is(before, "fir.store")
                          ? !mlir_made_by(mlir_operand(before, 1), "fir.alloca")
                          : may_store(before) || mlir_is(before, "fir.call"); /* as of `read` */
        front->last_store[(*op)->order] = before->order < 0 ? (*op)->order
                                          : stores          ? before->order
                                                            : front->last_store[before->order];
    }
}

/* ---- Holding values ---- */

const IrVar *new_changing(Lifter *lifter, const char *name, IrType type) {
    const IrVar *variable = ir_new_scalar(lifter->scope, name, type);
    table_set(&lifter->changing, variable, (void *)variable);
    return variable;
}

static bool is_steady(const Lifter *lifter, const IrExpr *expr) {
    if (expr->op == IR_VARIABLE)
        return !table_get(&lifter->changing, expr->variable);
    for (int k = 0; !expr->has_load && k < expr->operand_count; k++)
        if (!is_steady(lifter, expr->operands[k]))
            return false;
    return !expr->has_load;
}

const IrExpr *steady(Lifter *lifter, const IrExpr *expr) {
    if (!expr || is_steady(lifter, expr))
        return expr;
    /* An address keeps its base in sight. */
    if (expr->op == IR_OFFSET)
        return ir_binary(lifter->scope, IR_OFFSET, steady(lifter, expr->operands[0]),
                         steady(lifter, expr->operands[1]));
    return ir_hold(&lifter->out, expr);
}

Lifted steady_lifted(Lifter *lifter, Lifted lifted) {
    lifted.value = steady(lifter, lifted.value);
    lifted.address = steady(lifter, lifted.address);
    lifted.element_bytes = steady(lifter, lifted.element_bytes);
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, lifted.rank);
    for (int k = 0; k < lifted.rank; k++) {
        const ArrayAxis *axis = &lifted.axes[k];
        axes[k].lower = steady(lifter, axis->lower);
        axes[k].extent = steady(lifter, axis->extent);
        axes[k].stride = steady(lifter, axis->stride);
        axes[k].origin = steady(lifter, axis->origin);
    }
    lifted.axes = axes;
    return lifted;
}

static bool may_wait(const MlirValue *value, bool is_array) {
    int last = 0;
    vector_each(user, &value->users) {
        if ((*user)->block != value->block ||
            (is_array && mlir_is(*user, "hlfir.*") && !mlir_is(*user, "hlfir.designate")))
            return false;
        last = (*user)->position > last ? (*user)->position : last;
    }
    for (int k = value->op ? value->op->position + 1 : 0; k < last; k++)
        if (may_store(value->block->ops.items[k]))
            return false;
    return true;
}

const Lifted *lifted_copy(const Lifter *lifter, Lifted lifted) {
    return arena_copy(lifter->arena, &lifted, sizeof lifted);
}

void lift_bind(Lifter *lifter, const MlirValue *value, Lifted lifted) {
    const IrExpr *number = lifted.value;
    bool is_cheap =
        !number || !number->operand_count ||
        (ir_is_integer(number->type) && !number->has_load && number->size <= LARGEST_REPEATED);
    if (lifter->outside && !is_cheap && is_host_expr(lifter, number))
        lifted.value = host_use(lifter, host_define(lifter, "a bound", number));
    else if (!lifter->outside && !is_cheap &&
             (value->users.count > 1 || number->size > LARGEST_TREE))
        lifted.value = ir_hold(&lifter->out, number);
    if (!lifter->outside && !may_wait(value, lifted.rank))
        lifted = steady_lifted(lifter, lifted);
    table_set(&lifter->values, value, (void *)lifted_copy(lifter, lifted));
}

/* ---- Private copies ---- */

static const void *shadow_key(const MlirValue *value) {
    const FortranVariable *variable = variable_of(value);
    while (mlir_made_by(value, CLAUSE_OPS))
        value = mlir_operand(value->op, 0);
    return variable ? (const void *)variable : mlir_made_by(value, "hlfir.declare");
}

void shadow(Lifter *lifter, const MlirValue *variable, Lifted lifted) {
    const void *key = shadow_key(variable);
    if (is_common_block(variable_of(variable)))
        lift_refuse(lifter, "a common block cannot be private as a whole; name its members");
    if (!key)
        lift_refuse(lifter, "only a whole variable can be private here; name '%s' itself",
                    lifted.name ? lifted.name : "the variable");
    vector_push(lifter->arena, &lifter->hidden,
                (HiddenBinding){key, table_get(&lifter->shadows, key)});
    table_set(&lifter->shadows, key, (void *)lifted_copy(lifter, lifted));
}

void unshadow(Lifter *lifter, int count) {
    while (lifter->hidden.count > count) {
        HiddenBinding last = lifter->hidden.items[--lifter->hidden.count];
        table_set(&lifter->shadows, last.key, (void *)last.hidden);
    }
}

/* ---- Values ---- */

static void lift_op(Lifter *lifter, const MlirOp *op) {
    const OpRule *rule = rule_of(lifter->front, op);
    const MlirOp *outer = lifter->op;
    lifter->op = op;
    if (!rule->lift)
        lift_refuse(lifter,
                    mlir_is(op, "acc.* omp.*")
                        ? "this directive cannot stand in device code (%s)"
                        : "device code does not support this statement (flang's '%s')",
                    op->name);
    Lifted result = rule->lift(lifter, op);
    if (op->results.count && (result.value || result.element || result.rank))
        lift_bind(lifter, mlir_result(op, 0), result);
    lifter->op = outer;
}

/* Only integers are computed again, since the host may round reals in its own way. */
static bool is_repeatable(Lifter *lifter, const MlirOp *op) {
    if (!op || !rule_of(lifter->front, op)->is_pure || mlir_is(op, "fir.address_of fir.unboxchar"))
        return false;
    if (mlir_is(op, "arith.divsi arith.remsi"))
        return mlir_made_by(mlir_operand(op, 1), "arith.constant") &&
               span_integer(mlir_attribute(mlir_operand(op, 1)->op, "value")) > 0;
    for (int k = 0; k <= op->operands.count && op->operands.count; k++) {
        const FirType *type = fir_type(k ? mlir_operand(op, k - 1) : mlir_result(op, 0));
        if (type->kind == FIR_SCALAR && !ir_is_integer(type->ir))
            return false;
    }
    return !mlir_is(op, "math.* arith.sh* arith.divui arith.remui arith.floordivsi");
}

static void lift_outside(Lifter *lifter, const MlirValue *value) {
    FortranVariable *variable = variable_of(value);
    if (++lifter->outside > DEEPEST_OUTSIDE)
        lift_refuse(lifter, "a bound of this construct's arrays is nested too deeply");
    const MlirOp *declare = variable ? variable->declare : NULL;
    if (declare && (value->op == declare || value == variable->home)) {
        Lifted captured = capture_declared(lifter, variable);
        lift_bind(lifter, variable->home, captured);
        vector_each(result, &declare->results)
            lift_bind(lifter, *result, captured);
    } else if (is_firstprivate_name(lifter, value->op)) {
        lift_bind(lifter, value, capture_name(lifter, value->op));
    } else if (is_repeatable(lifter, value->op)) {
        lift_op(lifter, value->op);
    } else {
        lift_bind(lifter, value, lift_leaf(lifter, value));
    }
    lifter->outside--;
}

const Lifted *lifted_of(Lifter *lifter, const MlirValue *value) {
    bool is_name = !value->op || mlir_is(value->op, "hlfir.declare fir.alloca " CLAUSE_OPS);
    const void *key =
        is_name && lifter->hidden.count && !lifter->outside ? shadow_key(value) : NULL;
    const Lifted *lifted = key ? table_get(&lifter->shadows, key) : NULL;
    lifted = lifted ? lifted : table_get(&lifter->values, value);
    const MlirOp *source = value->op ? value->op : value->block->parent;
    if (!lifted && source && lifter->construct < IR_ROUTINE &&
        (lifter->outside || !mlir_holds(lifter->root, source))) {
        lift_outside(lifter, value);
        lifted = table_get(&lifter->values, value);
    }
    if (!lifted)
        lift_refuse(lifter, "device code does not support this use of a value (flang's '%s')",
                    source ? source->name : "");
    return lifted;
}

const IrExpr *scalar_of(Lifter *lifter, const MlirValue *value) {
    const Lifted *lifted = lifted_of(lifter, value);
    return lifted->value ? lifted->value : load_scalar(lifter, lifted);
}

const IrExpr *index_of_value(Lifter *lifter, const MlirValue *value) {
    return ir_cast(lifter->scope, IR_I64, scalar_of(lifter, value));
}

const Lifted *lifted_operand(Lifter *lifter, const MlirOp *op, int k) {
    return lifted_of(lifter, mlir_operand(op, k));
}

const IrExpr *scalar_operand(Lifter *lifter, const MlirOp *op, int k) {
    return scalar_of(lifter, mlir_operand(op, k));
}

void refuse_type(Lifter *lifter) {
    lift_refuse(lifter, "device code cannot compute with a value of this type or kind");
}

IrType scalar_type(Lifter *lifter, const FirType *type) {
    if (!type || type->kind != FIR_SCALAR)
        refuse_type(lifter);
    return type->ir;
}

void lift_ops(Lifter *lifter, const MlirBlock *block, int first, int end) {
    FortranFront *front = lifter->front;
    for (int k = first; k < end; k++) {
        const MlirOp *op = block->ops.items[k];
        if (front->is_dead[op->order] || mlir_is(op, "fir.alloca"))
            continue;
        Location at = mlir_location(op, 0);
        lifter->out.at = at.line ? at : lifter->out.at;
        vector_each(alloca, &front->temporaries[op->order])
            lift_op(lifter, *alloca);
        lift_op(lifter, op);
    }
}

const MlirOp *lift_straight(Lifter *lifter, const MlirBlock *block) {
    const MlirOp *last = mlir_terminator(block);
    if (last->successors.count)
        lift_refuse(lifter, "device code does not support a jump here");
    lift_ops(lifter, block, 0, block->ops.count - 1);
    for (int k = 0; last->order >= 0 && k < lifter->front->temporaries[last->order].count; k++)
        lift_op(lifter, lifter->front->temporaries[last->order].items[k]);
    return last;
}
