/* Compute constructs: their own clauses, and the host values that become their parameters. */
#include "frontend/fortran/lift/lift.h"

#include "analysis/liveness.h"
#include "frontend/team_numbers.h"
#include "heddle_abi.h"
#include "ir/verify.h"
#include "ir/walk.h"
#include "region/rules.h"

#include <string.h>

const char *procedure_name(const MlirOp *function) {
    const char *program = mlir_name(function, "fir.bindc_name"),
               *symbol = mlir_name(function, "sym_name");
    Arena *arena = function->block->text->arena;
    if (!symbol || strcmp(symbol, "_QQmain") != 0 || !program)
        return symbol ? source_name(arena, symbol) : "";
    char *name = arena_string(arena, program); /* flang has it in capitals */
    for (char *at = name; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return name;
}

/* ---- Clauses ---- */

/* On `kernels` it is a hint. A region that `if` or `self` keeps on the host has one gang. */
static void record_num_gangs(Lifter *lifter) {
    const MlirOp *op = lifter->root;
    int entry;
    MlirValues counts =
        clause_operands(op, mlir_segment(op, 2), "numGangsDeviceType", "numGangsSegments", &entry);
    bool may_stay = mlir_optional(op, 5) || mlir_optional(op, 6) || mlir_has(op, "selfAttr");
    for (int k = 0; lifter->construct == IR_PARALLEL && k < counts.count; k++) {
        const IrExpr *count = index_of_value(lifter, counts.items[k]);
        if (count->op != IR_CONSTANT || (may_stay && !ir_is_constant(count, 1))) {
            /* In another type than any other use of it, so that it is a value of its own. */
            HostValue *value =
                host_define(lifter, "num_gangs",
                            ir_cast(lifter->scope, IR_I64, ir_cast(lifter->scope, IR_U64, count)));
            value->counts_gangs = true;
            value->usual = count;
            count = host_use(lifter, value);
        }
        vector_push(lifter->arena, &lifter->region->num_gangs, count);
    }
}

static void read_own_clauses(Lifter *lifter) {
    MlirOps items = clause_items(lifter->root);
    vector_each(item, &items) {
        const MlirValue *variable = mlir_operand(*item, 0);
        const FortranVariable *whole = variable_of(variable);
        bool is_scalar = fir_object(fir_type(variable))->kind == FIR_SCALAR;
        if (mlir_is(*item, "acc.reduction"))
            add_reduction_item(lifter, *item, &lifter->region->reductions, NULL);
        else if (whole && !is_common_block(whole) && !uses_within(whole, lifter->root) &&
                 !table_get(&lifter->passed, whole))
            continue;
        else if (mlir_is(*item, "acc.private"))
            shadow(lifter, variable, private_copy_of(lifter, variable, NULL));
        else if (mlir_is(*item, "acc.firstprivate") && (!is_scalar || !whole))
            shadow(lifter, variable,
                   private_copy_of(lifter, variable, lifted_of(lifter, variable)));
    }
}

/* Gives the last line of the construct. */
static int survey(Lifter *lifter) {
    FortranFront *front = lifter->front;
    Location start = lifter->region->at;
    int last_line = start.line;
    for (int k = lifter->root->order; k <= lifter->root->last; k++) {
        const MlirOp *op = front->text->ops.items[k];
        if (!mlir_is(op, "hlfir.assign fir.call fir.if fir.do_loop acc.*"))
            continue;
        Location at = mlir_location(op, 0);
        last_line = at.file == start.file && at.line > last_line ? at.line : last_line;
        MlirValues associated =
            mlir_is(op, "fir.call") ? associated_variables(front, op) : (MlirValues){0};
        vector_each(each, &associated)
            table_set(&lifter->passed, variable_of(*each), *each);
    }
    return last_line;
}

/* ---- Parameters ---- */

static VarSet mentioned_variables(const Lifter *lifter) {
    const IrRegion *region = lifter->region;
    VarSet mentioned = variables_read(lifter->scope, &region->body);
    set_merge(mentioned, variables_assigned(lifter->scope, &region->body));
    vector_each(count, &region->num_gangs)
        set_add_reads(mentioned, *count);
    IrReductions all = region->reductions;
    all.capacity = all.count;
    ir_each_statement(statement, lifter->arena, &region->body) {
        if ((*statement)->kind != IR_FOR)
            continue;
        if ((*statement)->loop.chunk)
            set_add_reads(mentioned, (*statement)->loop.chunk);
        vector_each(reduction, &(*statement)->loop.reductions)
            vector_push(lifter->arena, &all, *reduction);
    }
    vector_each(reduction, &all) {
        set_add(mentioned, reduction->variable);
        if (reduction->bytes) {
            set_add_reads(mentioned, reduction->offset);
            set_add_reads(mentioned, reduction->bytes);
        }
    }
    return mentioned;
}

static void choose_parameters(Lifter *lifter) {
    IrRegion *region = lifter->region;
    VarSet mentioned = mentioned_variables(lifter), at_end = set_new(lifter->scope);
    vector_each(value, &lifter->host_values)
        if (!(*value)->is_index)
            set_add(at_end, (*value)->parameter.variable);
    VarSet live = live_before(lifter->scope, &region->body, at_end, NULL, NULL);
    vector_each(value, &lifter->host_values) {
        if (!set_has((*value)->is_index ? live : mentioned, (*value)->parameter.variable))
            continue;
        vector_push(lifter->arena, &lifter->parameters, *value);
        vector_push(lifter->arena, &region->parameters, (*value)->parameter);
    }
}

/* Where the launch is given all that they depend on. */
static void note_axes(Lifter *lifter) {
    VarSet missing = set_new(lifter->scope);
    for (int id = 0; id < lifter->scope->variable_count; id++)
        set_add(missing, &(IrVar){.id = id});
    vector_each(value, &lifter->parameters)
        if ((*value)->is_constant)
            set_remove(missing, (*value)->parameter.variable);
    vector_each(value, &lifter->parameters) {
        const ArrayAxis *axes = (*value)->axes;
        int rank = (*value)->rank;
        for (int k = 0; k < rank; k++)
            if (expr_reads_any(axes[k].lower, missing) || expr_reads_any(axes[k].stride, missing))
                rank = 0;
        for (int k = 0; k < rank; k++)
            vector_push(lifter->arena, &lifter->region->notes,
                        (IrNote){IR_NOTE_AXIS, (*value)->parameter.variable, axes[k].stride,
                                 axes[k].lower});
    }
}

static Capture capture_of(Lifter *lifter, const HostValue *value, IrPassing passing) {
    Stub *stub = &lifter->stub;
    const IrVar *variable = value->parameter.variable;
    Capture capture = {variable->name, value->kind, value->flags, variable->type,
                       .counts_gangs = value->counts_gangs};
    if (!value->home) {
        capture.value = stub_value(stub, host_use(lifter, value));
        bool is_bounded =
            value->kind == HEDDLE_ARGUMENT_OBJECT || value->kind == HEDDLE_ARGUMENT_FIRSTPRIVATE;
        capture.bytes =
            is_bounded
                ? stub_value(stub, ir_select(lifter->scope,
                                             ir_truth(lifter->scope, host_use(lifter, value)),
                                             value->bytes, index_constant(lifter, 0)))
                : NULL;
        capture.section = value->kind == HEDDLE_ARGUMENT_FIRSTPRIVATE ? capture.value : NULL;
        return capture;
    }
    IrType type = value->parameter.addressed ? value->parameter.addressed : variable->type;
    if (passing == IR_PASS_VALUE)
        return (Capture){variable->name, HEDDLE_ARGUMENT_VALUE, .type = type,
                         .value = stub_value(stub, ir_load(lifter->scope, type, value->home))};
    capture.type = IR_POINTER;
    capture.value = stub_value(stub, value->home);
    capture.bytes = arena_format(lifter->arena, "%d", ir_type_bytes(type));
    capture.kind = passing == IR_PASS_COPY            ? HEDDLE_ARGUMENT_FIRSTPRIVATE
                   : value->flags & HEDDLE_IF_PRESENT ? HEDDLE_ARGUMENT_POINTER
                                                      : HEDDLE_ARGUMENT_OBJECT;
    capture.section =
        passing == IR_PASS_COPY || value->parameter.sharing == IR_SHARED ? capture.value : NULL;
    capture.is_global = passing == IR_PASS_ADDRESS && value->scalar->global;
    capture.flags |= (capture.is_global ? HEDDLE_EXPOSED : 0) |
                     (value->scalar->is_intent_in ? HEDDLE_CONSTANT : 0);
    return capture;
}

/* ---- For `heddle explain` ---- */

/* The one value that the variable is ever given, before the construct; or NULL. For an allocatable
 * that is its one allocation. */
static const MlirValue *only_value(const Lifter *lifter, const FortranVariable *variable) {
    const MlirValue *found = NULL;
    for (int k = 0; variable && k < variable->uses.count; k++) {
        const VariableUse *use = &variable->uses.items[k];
        const MlirValue *stored = mlir_operand(use->op, 0);
        if (!(use->kinds & USE_WRITE) || mlir_has(use->op, "realloc") ||
            (mlir_made_by(stored, "fir.embox") &&
             mlir_made_by(mlir_operand(stored->op, 0), "fir.zero_bits")))
            continue;
        if (found || use->op->order > lifter->root->order || use->kinds & USE_INDEX)
            return NULL;
        found = stored;
    }
    return found;
}

static const IrExpr *allocated_bound(Lifter *lifter, const HostValue *value) {
    const MlirValue *box =
        value->parameter.variable->is_bound ? only_value(lifter, value->root) : NULL;
    const MlirValue *shape =
        box && mlir_made_by(box, "fir.embox") ? mlir_optional(box->op, 1) : NULL;
    const Lifted *bounds = shape ? lifted_of(lifter, shape) : NULL;
    int axis = (value->field - DESCRIPTOR_AXES) / DESCRIPTOR_AXIS_BYTES,
        part = value->field % DESCRIPTOR_AXIS_BYTES;
    if (!bounds || value->field < DESCRIPTOR_AXES || axis >= bounds->rank || part > 8)
        return NULL;
    return part ? bounds->axes[axis].extent : bounds->axes[axis].lower;
}

static void add_origin(Lifter *lifter, const IrVar *variable, const IrExpr *origin);

static void trace(Lifter *lifter, HostValue *value) {
    const IrVar *variable = value->parameter.variable;
    if (value->is_traced || !ir_is_integer(variable->type))
        return;
    value->is_traced = true;
    const MlirValue *given = only_value(lifter, value->scalar);
    const IrExpr *origin = given && fir_type(given)->ir == variable->type
                               ? scalar_of(lifter, given)
                               : allocated_bound(lifter, value);
    origin = origin ? origin : value->usual;
    if (!origin && value->definition && is_host_expr(lifter, value->definition))
        origin = value->definition;
    if (origin)
        add_origin(lifter, variable, origin);
}

static void add_origin(Lifter *lifter, const IrVar *variable, const IrExpr *origin) {
    IrStmt *reading = &(IrStmt){.operands = {&origin, 1, 1}};
    IrBlock one = ir_block_of(&reading);
    ir_each_expr(expr, lifter->arena, &one)
        if ((*expr)->op == IR_VARIABLE && host_of(lifter, (*expr)->variable))
            trace(lifter, host_of(lifter, (*expr)->variable));
    vector_push(lifter->arena, &lifter->region->notes,
                (IrNote){IR_NOTE_ORIGIN, variable, .value = origin});
}

static void add_origins(Lifter *lifter) {
    IrModule *module = lifter->front->translation->module;
    vector_each(value, &lifter->parameters) {
        trace(lifter, *value);
        if ((*value)->bytes && (*value)->bytes->op != IR_CONSTANT)
            add_origin(lifter,
                       ir_new_scalar(lifter->scope,
                                     arena_format(lifter->arena, "sizeof %s",
                                                  (*value)->parameter.variable->name),
                                     IR_I64),
                       (*value)->bytes);
    }
    vector_each(value, &lifter->host_values)
        vector_push(lifter->arena, &module->variable_names, (*value)->parameter.variable->name);
}

/* ---- The construct ---- */

void lift_construct(Lifter *lifter, IrRegion *region) {
    FortranFront *front = lifter->front;
    const MlirOp *op = lifter->root;
    IrBlock body = {0};
    lifter->region = region;
    lifter->values = (Table){.arena = lifter->arena}; /* the clauses saw scalars as memory */
    region->at = lifter->out.at = mlir_location(op, 0);
    region->construct = lifter->construct;
    region->request = steering_request(front, region->at, survey(lifter));
    lifter->out.block = &body;
    read_own_clauses(lifter);
    record_num_gangs(lifter);
    if (mlir_is(op, COMPUTE_OPS))
        lift_region_of(lifter, op, 0);
    else
        lift_ops(lifter, op->block, op->position, op->position + 1);
    lifter->out.at = region->at;
    region->body = lifter->prologue;
    ir_append_all(lifter->arena, &region->body, &body);
    answer_team_queries(region);
    if (!ir_verify_body(lifter->scope, &region->body, "lifting", NULL))
        lift_refuse(lifter, "internal error: this construct does not lift to valid IR");
    finish_arithmetic(lifter->scope, &region->body, front->input->fast_math);
    choose_parameters(lifter);
    note_axes(lifter);
    lifter->ruled = region_under_rules(region);
    Captures captures = {0};
    for (int k = 0; k < lifter->parameters.count; k++)
        vector_push(lifter->arena, &captures,
                    capture_of(lifter, lifter->parameters.items[k],
                               lifter->ruled.parameters.items[k].passing));
    if (front->input->for_explain)
        add_origins(lifter);
    lifter->number = front->translation->module->regions.count;
    vector_push(lifter->arena, &front->translation->module->regions, region);
    vector_push(lifter->arena, &front->translation->captures, captures);
}
