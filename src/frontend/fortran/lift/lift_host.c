/* Host values: what a region or a directive takes from the code around it. */
#include "frontend/fortran/lift/lift.h"

#include "analysis/effects.h"
#include "heddle_abi.h"
#include "ir/walk.h"

#include <string.h>

typedef VECTOR(HostValue *) HostValues;

HostValue *host_of(const Lifter *lifter, const IrVar *variable) {
    return table_get(&lifter->hosts, variable);
}

const IrExpr *host_use(const Lifter *lifter, const HostValue *value) {
    return ir_use(lifter->scope, value->parameter.variable);
}

bool is_host_expr(const Lifter *lifter, const IrExpr *expr) {
    const HostValue *value = expr->op == IR_VARIABLE ? host_of(lifter, expr->variable) : NULL;
    if (!stub_can_compute(expr) || (expr->op == IR_VARIABLE && !(value && value->is_constant)))
        return false;
    for (int k = 0; k < expr->operand_count; k++)
        if (!is_host_expr(lifter, expr->operands[k]))
            return false;
    return true;
}

static HostValue *new_host_value(Lifter *lifter, const char *name, IrType type) {
    HostValue *value = arena_new(lifter->arena, HostValue);
    value->parameter.variable = ir_new_scalar(lifter->scope, name ? name : "a value", type);
    value->kind = type == IR_POINTER ? HEDDLE_ARGUMENT_POINTER : HEDDLE_ARGUMENT_VALUE;
    table_set(&lifter->hosts, value->parameter.variable, value);
    vector_push(lifter->arena, &lifter->host_values, value);
    return value;
}

HostValue *host_define(Lifter *lifter, const char *name, const IrExpr *definition) {
    void **place = table_place(&lifter->definitions, &definition->hash, sizeof definition->hash);
    HostValues *similar = *place = *place ? *place : arena_new(lifter->arena, HostValues);
    vector_each(known, similar)
        if (ir_expr_equal((*known)->definition, definition))
            return *known;
    HostValue *value = new_host_value(lifter, name, definition->type);
    value->definition = definition;
    value->is_constant = true;
    stub_define(&lifter->stub, value->parameter.variable, definition);
    vector_push(lifter->arena, similar, value);
    return value;
}

HostValue *host_leaf(Lifter *lifter, const char *name, const MlirValue *leaf) {
    HostValue *value = table_get(&lifter->definitions, leaf);
    if (value)
        return value;
    const FirType *type = fir_type(leaf);
    bool is_address = type->kind == FIR_REFERENCE || type->kind == FIR_BOX;
    if (!is_address && (type->kind != FIR_SCALAR || type->ir > IR_F64))
        lift_refuse(lifter, "a construct cannot take this value from the code around it");
    value = new_host_value(lifter, name, is_address ? IR_POINTER : type->ir);
    value->leaf = leaf;
    value->is_constant = true;
    table_set(&lifter->definitions, leaf, value);
    return value;
}

const IrExpr *host_load(Lifter *lifter, IrType type, const IrExpr *address, const IrExpr *guard) {
    const IrExpr *load = ir_load(lifter->scope, type, address);
    return guard ? ir_select(lifter->scope, guard, load, ir_integer(lifter->scope, type, 0)) : load;
}

/* ---- Clauses in force ---- */

const MlirOp *item_naming(const MlirOp *directive, const FortranVariable *variable, bool in_part,
                          bool is_data) {
    vector_each(operand, &directive->operands) {
        const MlirOp *item = mlir_made_by(*operand, CLAUSE_OPS);
        const FortranVariable *named = (in_part ? variable_under : variable_of)(*operand);
        if (item &&
            (named == variable || (is_common_block(named) && named->global == variable->global)) &&
            is_data != mlir_is(item, "acc.private acc.firstprivate acc.reduction"))
            return item;
    }
    return NULL;
}

const char *clause_in_force(Lifter *lifter, const FortranVariable *variable, bool in_part) {
    for (const MlirOp *around = lifter->root; around; around = mlir_parent(around)) {
        const MlirOp *item = mlir_is(around, COMPUTE_OPS " acc.data")
                                 ? item_naming(around, variable, in_part, true)
                                 : NULL;
        if (item)
            return mlir_is(item, "acc.deviceptr") ? "acc_deviceptr" : item->name;
    }
    return declared_clause(lifter->front, variable);
}

static bool has_default_present(const Lifter *lifter) {
    for (const MlirOp *around = lifter->root; around; around = mlir_parent(around))
        if (mlir_is(around, "acc.*") && mlir_has(around, "defaultAttr"))
            return span_has_word(mlir_attribute(around, "defaultAttr"), "present");
    return false;
}

/* ---- Objects ---- */

bool is_c_pointer(const Lifted *place) {
    const FirType *type = place->element;
    return !place->rank && type && type->fields.count == 1 &&
           strcmp(type->fields.items[0].name, "__address") == 0;
}

void describe_object(Lifter *lifter, HostValue *start, const Lifted *place) {
    const FortranVariable *root = place->root;
    const char *clause = root ? clause_in_force(lifter, root, true) : NULL;
    bool is_whole = root && place->name == root->name;
    start->root = root;
    start->axes = place->axes;
    start->rank = place->rank;
    start->bytes = place->is_open ? index_constant(lifter, 0) : hull_bytes(lifter, place);
    start->kind = place->is_open ? HEDDLE_ARGUMENT_POINTER : HEDDLE_ARGUMENT_OBJECT;
    start->flags = place->is_pointed || !root || root->is_dummy ? HEDDLE_INDIRECT : 0;
    if (root && root->is_constant) {
        start->flags |= HEDDLE_CONSTANT;
    } else if (clause && word_matches(clause, "acc_deviceptr") && is_c_pointer(place) &&
               openmp_origin(lifter->front, lifter->root)) {
        start->kind = HEDDLE_ARGUMENT_FIRSTPRIVATE; /* its value is the device's address */
        start->flags = 0;
    } else if (clause && word_matches(clause, "acc_deviceptr") && (is_whole || place->is_pointed)) {
        start->kind = HEDDLE_ARGUMENT_DEVICE_POINTER;
    } else if (clause && word_matches(clause, "acc.nocreate")) {
        start->kind = HEDDLE_ARGUMENT_POINTER;
        start->flags |= HEDDLE_IF_PRESENT;
    } else if (!clause && root && (place->rank || place->element->kind == FIR_RECORD) &&
               has_default_present(lifter)) {
        start->flags |= HEDDLE_MUST_BE_PRESENT;
    }
    /* Only a target may be reached under two names while it changes (Fortran 2018, 15.5.2.13). */
    start->parameter.is_exclusive = root && !place->is_pointed && !place->is_picked;
    const char *element = fir_shape(lifter->arena, place->element);
    int64_t bytes = start->bytes->op == IR_CONSTANT ? start->bytes->constant.integer : 0;
    start->parameter.shape =
        place->rank ? arena_format(lifter->arena, "%lld[%s]", (long long)bytes, element) : element;
}

const IrExpr *host_scratch(Lifter *lifter, const Lifted *place) {
    const IrVar *base = address_root(place->address);
    const HostValue *object = base ? host_of(lifter, base) : NULL;
    if (!object || !object->bytes || ir_is_constant(object->bytes, 0))
        return NULL;
    HostValue *room = table_get(&lifter->definitions, object);
    if (!room) {
        room = new_host_value(lifter, arena_format(lifter->arena, "a copy of %s", base->name),
                              IR_POINTER);
        room->definition = host_use(lifter, object);
        stub_define(&lifter->stub, room->parameter.variable, room->definition);
        room->kind = HEDDLE_ARGUMENT_FIRSTPRIVATE;
        room->flags = HEDDLE_UNSET;
        room->bytes = object->bytes;
        room->parameter.is_exclusive = true;
        table_set(&lifter->definitions, object, room);
    }
    IrRenaming renaming = ir_new_renaming(lifter->scope, base->id + 1);
    renaming.values[base->id] = host_use(lifter, room);
    return ir_substitute(&renaming, place->address);
}

/* ---- Variables ---- */

static HostValue *address_leaf(Lifter *lifter, const FortranVariable *variable) {
    const MlirValue *address =
        variable->declare ? mlir_result(variable->declare, 1) : variable->home;
    return host_leaf(lifter, variable->name,
                     fir_type(address)->kind == FIR_BOX ? mlir_operand(variable->declare, 0)
                                                        : address);
}

static const IrExpr *presence_of(Lifter *lifter, const FortranVariable *variable) {
    if (!variable->is_optional)
        return NULL;
    const IrExpr *test = ir_truth(lifter->scope, host_use(lifter, address_leaf(lifter, variable)));
    return host_use(
        lifter,
        host_define(lifter, arena_format(lifter->arena, "present(%s)", variable->name), test));
}

static HostValue *value_at_launch(Lifter *lifter, FortranVariable *variable, IrType type) {
    const IrExpr *address = host_use(lifter, address_leaf(lifter, variable));
    HostValue *value = host_define(lifter, variable->name,
                                   host_load(lifter, type, address, presence_of(lifter, variable)));
    value->scalar = variable;
    return value;
}

/* In OpenMP, a `target data` around the region does not count, and a TARGET is mapped. */
static const char *scalar_clause(Lifter *lifter, const FortranVariable *variable, unsigned kinds) {
    const Directive *origin = openmp_origin(lifter->front, lifter->root);
    bool may_map = origin && !directive_leaves_unmapped(origin, variable->name);
    if (!origin || (may_map && item_naming(lifter->root, variable, false, true)))
        return clause_in_force(lifter, variable, false);
    bool is_implied = directive_clause(origin, CLAUSE_MAP_SCALARS) ||
                      (variable->is_target && !directive_clause(origin, CLAUSE_OWN_SCALARS));
    bool is_reduced = mlir_is(item_naming(lifter->root, variable, false, false), "acc.reduction");
    return (may_map && is_reduced) || (is_implied && !(kinds & USE_INDEX))
               ? "acc.copyin"
               : declared_clause(lifter->front, variable);
}

/* The index of any `do` loop in a compute construct is private (OpenACC 3.3, 2.6.1). */
static Lifted capture_scalar(Lifter *lifter, FortranVariable *variable, Lifted place) {
    IrScope *scope = lifter->scope;
    IrType type = place.element->ir;
    unsigned kinds = uses_within(variable, lifter->root) |
                     (table_get(&lifter->passed, variable) ? USE_PASSED : 0);
    const MlirOp *own = item_naming(lifter->root, variable, false, false);
    const char *clause =
        mlir_is(own, "acc.firstprivate") ? NULL : scalar_clause(lifter, variable, kinds);
    bool is_own =
        mlir_is(own, "acc.firstprivate") || variable->is_constant || (kinds & USE_INDEX && !clause);
    bool is_copied =
        is_own ||
        (!clause && (lifter->construct != IR_KERNELS || lifter->region->dialect == IR_OPENMP));
    bool may_be_absent = clause && strcmp(clause, "acc.nocreate") == 0;
    bool in_memory = needs_memory(
        kinds | (may_be_absent || (variable->is_target && !is_copied) ? USE_ADDRESS : 0));
    bool changes = kinds & (USE_WRITE | USE_PASSED);
    if (is_copied && !changes && !in_memory && type <= IR_F64) {
        place.variable = value_at_launch(lifter, variable, type)->parameter.variable;
        place.address = NULL;
        return place;
    }
    HostValue *value = new_host_value(lifter, variable->name, in_memory ? IR_POINTER : type);
    const IrExpr *absent =
        ir_expr(scope, (IrExpr){IR_STRING, IR_POINTER,
                                .string = {"heddle_absent", strlen("heddle_absent")}});
    value->scalar = variable;
    value->home =
        place.presence ? ir_select(scope, place.presence, place.address, absent) : place.address;
    value->is_index = is_own && !own && !in_memory;
    value->flags = may_be_absent ? HEDDLE_IF_PRESENT : 0;
    IrParameter *parameter = &value->parameter;
    parameter->sharing = clause && !is_own ? IR_SHARED : IR_BY_VALUE;
    parameter->is_implicit = !clause && !is_own;
    parameter->addressed = in_memory ? type : IR_VOID;
    parameter->shape = in_memory ? fir_shape(lifter->arena, place.element) : NULL;
    parameter->is_global = parameter->is_implicit && variable->global;
    parameter->is_dead_after =
        parameter->is_implicit && changes && is_dead_after_op(variable, lifter->root);
    if (changes && !in_memory)
        table_set(&lifter->changing, parameter->variable, value);
    place.address = in_memory ? host_use(lifter, value) : NULL;
    place.variable = in_memory ? NULL : parameter->variable;
    place.guard = NULL;
    return place;
}

/* A pointer that the region associates, or lets a procedure associate, is its own. */
static Lifted capture_pointer(Lifter *lifter, FortranVariable *variable, const Lifted *descriptor) {
    bool is_cray = has_fortran_attribute(variable->declare, "cray_pointee");
    unsigned kinds = uses_within(variable, lifter->root);
    if (!is_cray && (kinds & USE_PRIVATE || !(kinds & (USE_WRITE | USE_PASSED))))
        return *descriptor;
    if (!is_cray && kinds & USE_WRITE && !is_dead_after_op(variable, lifter->root))
        lift_refuse(lifter,
                    "the pointer '%s' is associated here, and may be used after the construct; "
                    "make it private",
                    variable->name);
    IrBuilder out = lifter->out;
    lifter->out.block = &lifter->prologue;
    Lifted own = private_copy_of(lifter, mlir_result(variable->declare, 0), descriptor);
    lifter->out = out;
    return own;
}

Lifted capture_declared(Lifter *lifter, FortranVariable *variable) {
    const MlirOp *declare = variable->declare;
    const FirType *type = fir_type(mlir_result(declare, 1));
    const MlirValue *shape = mlir_optional(declare, 1), *length = mlir_optional(declare, 2);
    HostValue *start = address_leaf(lifter, variable);
    Lifted place = place_of_type(lifter, host_use(lifter, start),
                                 type->kind == FIR_BOX ? type : fir_object(type));
    place.name = variable->name;
    place.root = variable;
    place.guard = place.presence = presence_of(lifter, variable);
    place.is_pointed = variable->is_overlaid || (variable->is_target && variable->is_dummy);
    lifter->scope->has_strict_aliasing &= !variable->is_overlaid;
    if (variable->global && !mlir_optional(declare, 4) && lifter->region) {
        const FortranVariable *first = table_get(&lifter->definitions, variable->global);
        if (first && first != variable && !variable->is_constant)
            lift_refuse(lifter, "'%s' reaches this construct through two 'use' statements",
                        variable->name);
        table_set(&lifter->definitions, variable->global, variable);
    }
    if (type->kind == FIR_BOX) {
        place = load_descriptor(lifter, &place, has_fortran_attribute(declare, "contiguous"));
        place.presence = presence_of(lifter, variable);
        place = with_shape(lifter, place, shape ? lifted_of(lifter, shape) : NULL);
        const IrVar *base = address_root(place.address);
        HostValue *array = base ? host_of(lifter, base) : NULL;
        if (array && array->rank == place.rank) /* its lower bounds are known only now */
            array->axes = place.axes;
        return place;
    }
    if (place.element->kind == FIR_SCALAR && !shape && lifter->region && !variable->is_overlaid)
        return capture_scalar(lifter, variable, place);
    if (length && place.element->kind == FIR_CHARACTER)
        place.element_bytes = index_of_value(lifter, length);
    if (shape)
        place = with_shape(lifter, place, lifted_of(lifter, shape));
    place.table = variable->is_constant ? constant_table(lifter, variable->global) : NULL;
    describe_object(lifter, start, &place);
    return place.element->is_pointer && lifter->region ? capture_pointer(lifter, variable, &place)
                                                       : place;
}

static bool only_reads(const MlirOp *op, const MlirValue *address) {
    for (int k = 0; mlir_is(op, "fir.call") && k < op->operands.count; k++)
        if (mlir_operand(op, k) == address && !only_reads_argument(op, k))
            return false;
    return mlir_is(op, "fir.load fir.call");
}

bool is_firstprivate_name(const Lifter *lifter, const MlirOp *op) {
    const FirType *type = mlir_is(op, "hlfir.declare") ? fir_type(mlir_result(op, 1)) : NULL;
    if (!type || type->kind != FIR_REFERENCE || type->inner->kind != FIR_SCALAR ||
        type->inner->ir > IR_F64 || !lifter->region || lifter->construct == IR_KERNELS ||
        variable_of(mlir_result(op, 0)))
        return false;
    vector_each(result, &op->results)
        vector_each(user, &(*result)->users)
            if (mlir_holds(lifter->root, *user)
                    ? !only_reads(*user, *result)
                    : mlir_is(*user, CLAUSE_OPS) && !mlir_is(*user, "acc.firstprivate"))
                return false;
    return true;
}

Lifted capture_name(Lifter *lifter, const MlirOp *declare) {
    const MlirValue *address = mlir_result(declare, 1);
    const char *name = source_name(lifter->arena, mlir_name(declare, "uniq_name"));
    Lifted place = place_of_type(lifter, NULL, fir_type(address)->inner);
    HostValue *value = host_define(lifter, name,
                                   ir_load(lifter->scope, place.element->ir,
                                           host_use(lifter, host_leaf(lifter, name, address))));
    value->whole = variable_under(address);
    place.name = name;
    place.variable = value->parameter.variable;
    return place;
}

/* Arrays that are declared alike then have the same bounds. */
static HostValue *loaded_leaf(Lifter *lifter, const MlirValue *value) {
    const MlirOp *load = mlir_made_by(value, "fir.load");
    FortranVariable *variable = load ? variable_of(mlir_operand(load, 0)) : NULL;
    if (!variable || fir_object(fir_type(variable->home))->ir != fir_type(value)->ir)
        return host_leaf(lifter, NULL, value);
    if (never_changes(variable) && fir_type(value)->ir <= IR_F64)
        return value_at_launch(lifter, variable, fir_type(value)->ir);
    const uintptr_t key[] = {(uintptr_t)variable,
                             (uintptr_t)lifter->front->last_store[load->order]};
    HostValue *leaf = table_find(&lifter->definitions, key, sizeof key);
    leaf = leaf ? leaf : host_leaf(lifter, variable->name, value);
    leaf->scalar = variable;
    *table_place(&lifter->definitions, key, sizeof key) = leaf;
    return leaf;
}

Lifted lift_leaf(Lifter *lifter, const MlirValue *value) {
    const FirType *type = fir_type(value);
    if (type->kind == FIR_SCALAR)
        return (Lifted){.value = host_use(lifter, loaded_leaf(lifter, value))};
    const FortranVariable *root = variable_under(value);
    HostValue *start = host_leaf(lifter, root ? root->name : NULL, value);
    Lifted place =
        place_of_type(lifter, host_use(lifter, start), type->kind == FIR_BOX ? type : type->inner);
    place.name = start->parameter.variable->name;
    place.root = root;
    place.is_pointed = true;
    place.guard = ir_truth(lifter->scope, place.address);
    if (type->kind == FIR_BOX)
        return load_descriptor(lifter, &place, false);
    if (type->inner->bytes >= 0)
        describe_object(lifter, start, &place);
    return place;
}
