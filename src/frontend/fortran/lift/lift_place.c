/* Places: variables, their parts and sections, and descriptors. */
#include "frontend/fortran/lift/lift.h"

#include "analysis/effects.h"

#include <string.h>

/* The strides of later axes are values of their own, which keeps addresses of low degree. */
enum { MOST_MULTIPLIED_AXES = 3 };

static const IrExpr *scaled(const Lifter *lifter, const IrExpr *a, const IrExpr *b) {
    return ir_binary(lifter->scope, IR_MULTIPLY, a, b);
}

static const IrExpr *both(const Lifter *lifter, const IrExpr *a, const IrExpr *b) {
    return a && b ? ir_binary(lifter->scope, IR_LOGICAL_AND, a, b) : a ? a : b;
}

static const char *axis_name(const Lifter *lifter, const char *what, const Lifted *array, int k) {
    return arena_format(lifter->arena, "%s(%s,%d)", what, array->name ? array->name : "an array",
                        k + 1);
}

static void mark_bounds(const Lifter *lifter, const IrExpr *expr) {
    if (expr->op == IR_VARIABLE && ir_is_integer(expr->type) && host_of(lifter, expr->variable))
        ((IrVar *)expr->variable)->is_bound = true;
    for (int k = 0; k < expr->operand_count; k++)
        mark_bounds(lifter, expr->operands[k]);
}

/* ---- Shapes ---- */

static void pack_axes(Lifter *lifter, Lifted *array, ArrayAxis *axes, const IrExpr *stride) {
    for (int k = 0; k < array->rank; k++) {
        if (k >= MOST_MULTIPLIED_AXES && stride->op != IR_CONSTANT && is_host_expr(lifter, stride))
            stride = host_use(lifter,
                              host_define(lifter, axis_name(lifter, "stride", array, k), stride));
        axes[k].stride = stride;
        stride = scaled(lifter, unclamped(axes[k].extent), stride);
    }
    array->axes = axes;
}

static const IrExpr *known_bytes(Lifter *lifter, const Lifted *place) {
    if (!place->element_bytes)
        lift_refuse(lifter, "device code cannot tell the size of '%s'",
                    place->name ? place->name : "this value");
    return place->element_bytes;
}

Lifted place_of_type(Lifter *lifter, const IrExpr *address, const FirType *type) {
    if (!type)
        refuse_type(lifter);
    Lifted place = {.address = address,
                    .element = type->kind == FIR_ARRAY ? type->inner : type,
                    .is_contiguous = true};
    if (place.element->bytes >= 0)
        place.element_bytes = index_constant(lifter, place.element->bytes);
    if (type->kind != FIR_ARRAY || type->bytes < 0)
        return place;
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, type->rank);
    for (int k = 0; k < type->rank; k++)
        axes[k] = (ArrayAxis){index_constant(lifter, 1),
                              .extent = index_constant(lifter, type->extents[k])};
    place.rank = type->rank;
    pack_axes(lifter, &place, axes, place.element_bytes);
    return place;
}

/* A shape without extents only shifts; without one, the bounds start at 1. */
Lifted with_shape(Lifter *lifter, Lifted place, const Lifted *shape) {
    bool has_extents = shape && shape->rank && shape->axes[0].extent;
    const IrExpr *stride = place.rank && !place.is_contiguous ? place.axes[0].stride : NULL;
    if (!has_extents && shape && shape->rank != place.rank)
        lift_refuse(lifter, "device code cannot tell the shape of this array");
    place.rank = has_extents ? shape->rank : place.rank;
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, place.rank);
    for (int k = 0; k < place.rank; k++) {
        axes[k] = (has_extents ? shape : &place)->axes[k];
        axes[k].lower = shape ? shape->axes[k].lower : index_constant(lifter, 1);
        axes[k].origin = NULL;
        mark_bounds(lifter, axes[k].lower);
        mark_bounds(lifter, axes[k].extent);
    }
    place.axes = axes;
    place.section = NULL;
    if (has_extents) {
        place.is_open = shape->is_open;
        pack_axes(lifter, &place, axes, stride ? stride : known_bytes(lifter, &place));
    }
    return place;
}

static Lifted lift_shape(Lifter *lifter, const MlirOp *op) {
    bool has_lower = !mlir_is(op, "fir.shape"), has_extent = !mlir_is(op, "fir.shift");
    int each = has_lower && has_extent ? 2 : 1;
    Lifted shape = {.rank = op->operands.count / each};
    if (shape.rank > FIR_MOST_AXES)
        refuse_type(lifter);
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, shape.rank);
    for (int k = 0; k < shape.rank; k++) {
        const MlirValue *last = mlir_operand(op, each * k + each - 1);
        axes[k].lower = has_lower ? index_of_value(lifter, mlir_operand(op, each * k))
                                  : index_constant(lifter, 1);
        axes[k].extent = has_extent ? index_of_value(lifter, last) : NULL;
        shape.is_open |= mlir_made_by(last, "fir.assumed_size_extent") != NULL;
    }
    shape.axes = axes;
    return shape;
}

const IrExpr *element_count(Lifter *lifter, const Lifted *array) {
    const IrExpr *count = index_constant(lifter, 1);
    for (int k = 0; k < array->rank; k++)
        count = scaled(lifter, count, clamped(lifter, array->axes[k].extent));
    return count;
}

static const IrExpr *axis_span(Lifter *lifter, const ArrayAxis *axis) {
    return scaled(lifter, index_sum(lifter, axis->extent, index_constant(lifter, -1)),
                  axis->stride);
}

const IrExpr *hull_offset(Lifter *lifter, const Lifted *place) {
    IrScope *scope = lifter->scope;
    const IrExpr *offset = index_constant(lifter, 0);
    for (int k = 0; !place->is_contiguous && k < place->rank; k++)
        offset = ir_binary(scope, IR_SUBTRACT, offset,
                           ir_binary_with(scope, IR_MIN, axis_span(lifter, &place->axes[k]), 0));
    return place->is_contiguous ? offset
                                : ir_select(scope, ir_truth(scope, element_count(lifter, place)),
                                            offset, index_constant(lifter, 0));
}

const IrExpr *hull_bytes(Lifter *lifter, const Lifted *place) {
    IrScope *scope = lifter->scope;
    const IrExpr *bytes = known_bytes(lifter, place), *count = element_count(lifter, place);
    if (place->is_contiguous)
        return scaled(lifter, count, bytes);
    for (int k = 0; k < place->rank; k++) {
        const IrExpr *span = axis_span(lifter, &place->axes[k]);
        bytes = ir_binary(scope, IR_ADD, bytes,
                          ir_binary(scope, IR_MAX, span, ir_unary(scope, IR_NEGATE, span)));
    }
    return ir_select(scope, ir_truth(scope, count), bytes, index_constant(lifter, 0));
}

/* ---- Storage ---- */

static Lifted allocate_place(Lifter *lifter, Lifted place, int alignment) {
    const IrExpr *bytes = hull_bytes(lifter, &place);
    bool is_fixed = bytes->op == IR_CONSTANT;
    int64_t known = bytes->constant.integer > 0 ? bytes->constant.integer : 1;
    const IrVar *slot = ir_new_slot(lifter->scope, place.name, is_fixed ? known : 0, alignment);
    ir_add(&lifter->out, IR_DECLARE, slot, is_fixed ? NULL : bytes, NULL, NULL);
    place.address = ir_use(lifter->scope, slot);
    return place;
}

Lifted new_place(Lifter *lifter, const char *name, const FirType *type, const Lifted *shape,
                 bool in_memory) {
    Lifted place = place_of_type(lifter, NULL, type);
    place.name = name;
    if (type->kind == FIR_SCALAR && !in_memory && !shape) {
        place.variable = new_changing(lifter, name, type->ir);
        ir_declare(&lifter->out, place.variable);
        return place;
    }
    if (shape && !place.element_bytes)
        place.element_bytes = shape->element_bytes;
    if (shape && shape->rank)
        place = with_shape(lifter, place, shape);
    return allocate_place(lifter, place, place.element->alignment);
}

Lifted lift_allocation(Lifter *lifter, const MlirOp *op) {
    const FirType *type = fir_object(fir_type(mlir_result(op, 0)));
    const FortranVariable *variable = variable_of(mlir_result(op, 0));
    if (is_host_link(mlir_result(op, 0)))
        return (Lifted){0};
    MlirValues extents = mlir_segment(op, 1);
    ArrayAxis axes[FIR_MOST_AXES];
    Lifted shape = {.rank = type->rank, .axes = axes};
    for (int k = 0, next = 0; k < type->rank; k++) {
        axes[k] = (ArrayAxis){index_constant(lifter, 1),
                              .extent = index_constant(lifter, type->extents[k])};
        if (type->extents[k] < 0 && next < extents.count)
            axes[k].extent = steady(lifter, index_of_value(lifter, extents.items[next++]));
    }
    if (mlir_optional(op, 0))
        shape.element_bytes = steady(lifter, index_of_value(lifter, mlir_optional(op, 0)));
    unsigned kinds = variable ? variable->kinds : USE_ADDRESS;
    bool in_memory = needs_memory(kinds);
    Lifted place = new_place(lifter, variable ? variable->name : NULL, type,
                             shape.rank || shape.element_bytes ? &shape : NULL, in_memory);
    place.root = variable;
    return place;
}

/* ---- Loads and stores ---- */

const IrExpr *address_of_place(Lifter *lifter, const Lifted *place) {
    if (!place->address)
        lift_refuse(lifter, "device code cannot take the address of '%s' here",
                    place->name ? place->name : "this value");
    return place->address;
}

static IrType stored_type(Lifter *lifter, const Lifted *place) {
    const FirType *type = place->element;
    return type && type->kind == FIR_REFERENCE                       ? IR_POINTER
           : type && type->kind == FIR_CHARACTER && type->bytes == 1 ? IR_I8
                                                                     : scalar_type(lifter, type);
}

const IrExpr *offset_in_base(Lifter *lifter, const IrExpr *address) {
    return address->op != IR_OFFSET
               ? index_constant(lifter, 0)
               : ir_binary(lifter->scope, IR_ADD, offset_in_base(lifter, address->operands[0]),
                           address->operands[1]);
}

static unsigned access_flags(const Lifted *place) {
    return place->root && has_fortran_attribute(place->root->declare, "volatile") ? IR_VOLATILE : 0;
}

const IrExpr *load_scalar(Lifter *lifter, const Lifted *place) {
    IrScope *scope = lifter->scope;
    IrType type = stored_type(lifter, place);
    if (place->fixed || place->variable)
        return ir_cast(scope, type, place->fixed ? place->fixed : ir_use(scope, place->variable));
    const IrExpr *address = address_of_place(lifter, place);
    if (place->table && type <= IR_F64)
        return ir_expr(scope,
                       (IrExpr){.op = IR_LOOKUP,
                                .type = type,
                                .operand_count = 2,
                                .operands = {place->table, offset_in_base(lifter, address)}});
    if (lifter->reads)
        vector_push(lifter->arena, lifter->reads, lifted_copy(lifter, *place));
    return ir_expr(scope, (IrExpr){IR_LOAD, type, access_flags(place), 1, .operands = {address}});
}

void store_scalar(Lifter *lifter, const Lifted *place, const IrExpr *value) {
    IrScope *scope = lifter->scope;
    if (place->fixed)
        lift_refuse(lifter, "a loop's index cannot be changed inside it");
    if (place->variable)
        ir_assign(&lifter->out, place->variable, ir_cast(scope, place->variable->type, value));
    else
        ir_store(&lifter->out, address_of_place(lifter, place),
                 ir_cast(scope, stored_type(lifter, place), value))
            ->flags = access_flags(place);
}

/* ---- Descriptors ---- */

static const IrExpr *descriptor_field(Lifter *lifter, const Lifted *descriptor, int offset,
                                      const char *name, const IrExpr *usual) {
    const IrExpr *address = ir_offset(lifter->scope, descriptor->address, offset);
    if (!is_host_expr(lifter, address))
        return ir_load(lifter->scope, IR_I64, address);
    HostValue *field =
        host_define(lifter, name, host_load(lifter, IR_I64, address, descriptor->guard));
    field->usual = usual;
    field->field = offset;
    field->root =
        descriptor->root && descriptor->name == descriptor->root->name ? descriptor->root : NULL;
    mark_bounds(lifter, host_use(lifter, field));
    return host_use(lifter, field);
}

/* The argument is the lowest address of an array, since that is what is mapped. */
static void find_described(Lifter *lifter, const Lifted *descriptor, Lifted *array) {
    IrScope *scope = lifter->scope;
    const char *name = array->name ? array->name : "an array";
    const IrExpr *first = host_load(lifter, IR_POINTER, descriptor->address, descriptor->guard);
    const IrExpr *offset = hull_offset(lifter, array);
    if (offset->op != IR_CONSTANT) {
        HostValue *below = host_define(
            lifter, arena_format(lifter->arena, "start(%s)", name),
            ir_select(scope, ir_truth(scope, first), offset, index_constant(lifter, 0)));
        below->usual = index_constant(lifter, 0);
        offset = host_use(lifter, below);
        mark_bounds(lifter, offset);
    }
    HostValue *start = host_define(
        lifter, name, ir_binary(scope, IR_OFFSET, first, ir_unary(scope, IR_NEGATE, offset)));
    array->address = ir_binary(scope, IR_OFFSET, host_use(lifter, start), offset);
    array->guard = ir_truth(scope, host_use(lifter, start));
    describe_object(lifter, start, array);
}

Lifted load_descriptor(Lifter *lifter, const Lifted *descriptor, bool is_contiguous) {
    const FirType *box = descriptor->element;
    if (!box || box->kind != FIR_BOX || (box->inner->kind == FIR_OTHER && !box->inner->rank))
        refuse_type(lifter);
    const IrExpr *address = address_of_place(lifter, descriptor), *one = index_constant(lifter, 1);
    Lifted array =
        place_of_type(lifter, ir_load(lifter->scope, IR_POINTER, address), fir_element(box));
    array.name = descriptor->name;
    array.root = descriptor->root;
    array.is_pointed = descriptor->is_pointed || box->is_pointer;
    array.is_picked = descriptor->is_picked;
    array.rank = box->inner->rank;
    array.is_contiguous = !array.rank || is_contiguous || box->is_allocatable;
    if (!array.element_bytes || box->is_polymorphic)
        array.element_bytes = descriptor_field(lifter, descriptor, DESCRIPTOR_ELEMENT_BYTES,
                                               "an element's size", array.element_bytes);
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, array.rank);
    const IrExpr *packed = array.element_bytes;
    for (int k = 0; k < array.rank; k++) {
        int at = DESCRIPTOR_AXES + k * DESCRIPTOR_AXIS_BYTES;
        axes[k].lower =
            descriptor_field(lifter, descriptor, at, axis_name(lifter, "lbound", &array, k), one);
        axes[k].extent = descriptor_field(lifter, descriptor, at + 8,
                                          axis_name(lifter, "size", &array, k), NULL);
        if (!array.is_contiguous)
            axes[k].stride = descriptor_field(lifter, descriptor, at + 16,
                                              axis_name(lifter, "stride", &array, k), packed);
        packed = scaled(lifter, axes[k].extent, packed);
    }
    array.axes = axes;
    if (array.is_contiguous)
        pack_axes(lifter, &array, axes, array.element_bytes);
    if (is_host_expr(lifter, address))
        find_described(lifter, descriptor, &array);
    return array;
}

void store_descriptor(Lifter *lifter, const Lifted *descriptor, const Lifted *described) {
    IrScope *scope = lifter->scope;
    const IrExpr *address = address_of_place(lifter, descriptor);
    const IrVar *base = address_root(address);
    if (!base || host_of(lifter, base))
        lift_refuse(lifter,
                    "device code cannot allocate or associate '%s', which the host has too; make "
                    "it private",
                    descriptor->name ? descriptor->name : "this");
    Lifted target = steady_lifted(lifter, *described);
    ir_store(&lifter->out, address, address_of_place(lifter, &target));
    if (target.element_bytes)
        ir_store(&lifter->out, ir_offset(scope, address, DESCRIPTOR_ELEMENT_BYTES),
                 target.element_bytes);
    for (int k = 0; k < target.rank && k < fir_object(descriptor->element)->rank; k++) {
        const IrExpr *fields[] = {target.axes[k].lower, target.axes[k].extent,
                                  target.axes[k].stride};
        for (int field = 0; field < COUNT_OF(fields); field++)
            ir_store(
                &lifter->out,
                ir_offset(scope, address, DESCRIPTOR_AXES + k * DESCRIPTOR_AXIS_BYTES + 8 * field),
                fields[field]);
    }
}

static Lifted lift_load(Lifter *lifter, const MlirOp *op) {
    const Lifted *place = lifted_operand(lifter, op, 0);
    const FirType *type = fir_type(mlir_result(op, 0));
    if (type->kind == FIR_BOX)
        return load_descriptor(lifter, place,
                               has_fortran_attribute(mlir_operand(op, 0)->op, "contiguous"));
    if (type->kind == FIR_ARRAY || type->kind == FIR_RECORD ||
        (type->kind == FIR_CHARACTER && type->bytes != 1))
        return *place; /* it is on its way to another place */
    const IrExpr *value = load_scalar(lifter, place);
    if (type->kind != FIR_REFERENCE)
        return (Lifted){.value = value};
    Lifted target = place_of_type(lifter, value, type->inner);
    target.is_pointed = true;
    return target;
}

/* `fir.save_result` and `fir.copy` too. */
static Lifted lift_store(Lifter *lifter, const MlirOp *op) {
    const Lifted *from = lifted_operand(lifter, op, 0), *to = lifted_operand(lifter, op, 1);
    FirKind kind = fir_type(mlir_operand(op, 0))->kind;
    if (kind == FIR_BOX)
        store_descriptor(lifter, to, from);
    else if (from->value || (kind == FIR_REFERENCE && !mlir_is(op, "fir.copy")))
        store_scalar(lifter, to, from->value ? from->value : address_of_place(lifter, from));
    else if (address_of_place(lifter, from) != address_of_place(lifter, to))
        ir_add(&lifter->out, IR_COPY, NULL, to->address, from->address, hull_bytes(lifter, to));
    return (Lifted){0};
}

/* ---- Names and conversions ---- */

static Lifted retyped(Lifter *lifter, const Lifted *place, const FirType *type) {
    const FirType *element = type->kind == FIR_ARRAY ? type->inner : type;
    /* flang's runtime takes descriptors of any type. */
    if (fir_object(element)->kind == FIR_OTHER || !place->element ||
        (element == place->element && type->rank == place->rank) ||
        (element->kind == FIR_BOX && place->element->kind == FIR_BOX))
        return *place;
    Lifted typed = place_of_type(lifter, place->address, type), result = *place;
    result.element = element;
    if (type->rank == place->rank && !place->is_contiguous)
        return result;
    if (typed.element_bytes || element->kind != place->element->kind)
        result.element_bytes = typed.element_bytes;
    result.rank = typed.rank;
    result.axes = typed.axes;
    result.section = NULL;
    result.is_contiguous = true;
    return result;
}

static Lifted lift_convert(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const Lifted *from = lifted_operand(lifter, op, 0);
    const FirType *source = fir_type(mlir_operand(op, 0)), *type = fir_type(mlir_result(op, 0));
    if (type->kind >= FIR_REFERENCE && !from->value)
        return retyped(lifter, from, type->inner);
    const IrExpr *value = from->value ? from->value : address_of_place(lifter, from);
    if (type->kind >= FIR_REFERENCE) {
        Lifted target = place_of_type(lifter, ir_cast(scope, IR_POINTER, value), type->inner);
        target.is_pointed = true;
        return target;
    }
    if (type->is_truth || (type->is_logical && !source->is_truth && !source->is_logical))
        value = ir_truth(scope, value);
    IrType wanted = scalar_type(lifter, type);
    /* A subscript that was widened and narrowed again is itself. */
    if (value->op == IR_CAST && ir_is_signed(value->operands[0]->type) &&
        ir_is_signed(value->type) && value->operands[0]->type <= value->type &&
        ir_is_signed(wanted))
        value = value->operands[0];
    return (Lifted){.value = ir_cast(scope, wanted, value)};
}

static Lifted shaped_by(Lifter *lifter, const MlirOp *op, int shape_segment, int length_segment) {
    Lifted place = *lifted_operand(lifter, op, 0);
    const MlirValue *shape = mlir_optional(op, shape_segment),
                    *length = mlir_optional(op, length_segment);
    if (length)
        place.element_bytes = index_of_value(lifter, length);
    place = with_shape(lifter, place, shape ? lifted_of(lifter, shape) : NULL);
    HostValue *start = place.address && place.address->op == IR_VARIABLE
                           ? host_of(lifter, place.address->variable)
                           : NULL;
    if (start && start->leaf && !start->bytes)
        describe_object(lifter, start, &place);
    return place;
}

static Lifted lift_declare(Lifter *lifter, const MlirOp *op) {
    const FortranVariable *variable = variable_of(mlir_result(op, 0));
    bool is_own = variable && variable->declare == op;
    Lifted place;
    if (is_own && variable->global) {
        place = place_of_type(lifter, global_address(lifter, variable),
                              fir_object(fir_type(mlir_result(op, 1))));
        place.table = constant_table(lifter, variable->global);
        place = with_shape(lifter, place,
                           mlir_optional(op, 1) ? lifted_of(lifter, mlir_optional(op, 1)) : NULL);
    } else {
        place = shaped_by(lifter, op, 1, 2);
    }
    if (is_own) {
        place.name = variable->name;
        place.root = variable;
        lifter->scope->has_strict_aliasing &= !variable->is_overlaid;
    }
    lift_bind(lifter, mlir_result(op, 1), place);
    return place;
}

static Lifted lift_embox(Lifter *lifter, const MlirOp *op) {
    if (mlir_optional(op, 2))
        lift_refuse(lifter, "device code does not support this section");
    return shaped_by(lifter, op, 1, 3);
}

static Lifted lift_same(Lifter *lifter, const MlirOp *op) {
    return *lifted_operand(lifter, op, 0);
}

static Lifted lift_characters(Lifter *lifter, const MlirOp *op) {
    Lifted place = *lifted_operand(lifter, op, 0);
    if (op->operands.count > 1)
        place.element_bytes = index_of_value(lifter, mlir_operand(op, 1));
    else
        lift_bind(lifter, mlir_result(op, 1), (Lifted){.value = known_bytes(lifter, &place)});
    return place;
}

static Lifted lift_nothing_there(Lifter *lifter, const MlirOp *op) {
    const FirType *type = fir_type(mlir_result(op, 0));
    if (type->kind == FIR_SCALAR || type->kind == FIR_CHARACTER)
        return (Lifted){.value = ir_integer(lifter->scope, type->ir ? type->ir : IR_I8, 0)};
    const FirType *object = fir_object(type);
    Lifted place = place_of_type(lifter, ir_integer(lifter->scope, IR_POINTER, 0), object);
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, object->rank);
    const IrExpr *zero = index_constant(lifter, 0);
    for (int k = 0; k < object->rank; k++)
        axes[k] = (ArrayAxis){zero, zero, zero, NULL};
    place.rank = object->rank;
    place.axes = axes;
    place.element_bytes = place.element_bytes ? place.element_bytes : zero;
    return place;
}

static Lifted lift_symbol(Lifter *lifter, const MlirOp *op) {
    const FortranVariable *variable = variable_of(mlir_result(op, 0));
    if (!variable || !variable->global)
        lift_refuse(lifter, "device code cannot take the address of a procedure");
    const FirType *type = fir_object(fir_type(mlir_result(op, 0)));
    /* A declaration finds its own address, so that of a whole common block is never used. */
    bool is_declared = false;
    vector_each(user, &mlir_result(op, 0)->users)
        is_declared |= mlir_is(*user, "hlfir.declare");
    Lifted place = place_of_type(lifter,
                                 is_declared ? ir_integer(lifter->scope, IR_POINTER, 0)
                                             : global_address(lifter, variable),
                                 type);
    place.root = variable;
    return place;
}

/* ---- Parts ---- */

static Lifted component_of(Lifter *lifter, const Lifted *whole, const FirType *record,
                           const char *name) {
    vector_each(field, &record->fields) {
        if (!name || strcmp(field->name, name) != 0)
            continue;
        Lifted part = place_of_type(
            lifter, ir_offset(lifter->scope, address_of_place(lifter, whole), field->offset),
            field->type);
        const char *dot = strrchr(name, '.');
        part.name = whole->name
                        ? arena_format(lifter->arena, "%s%%%s", whole->name, dot ? dot + 1 : name)
                        : NULL;
        part.root = whole->root;
        part.guard = whole->guard;
        part.is_pointed = whole->is_pointed;
        part.is_picked = whole->is_picked;
        return part;
    }
    lift_refuse(lifter, "device code cannot reach the component '%s' of this type",
                name ? name : "");
}

/* The host follows a subscript only within its bounds. */
static void note_subscript(Lifter *lifter, Lifted *part, const ArrayAxis *axis,
                           const IrExpr *offset) {
    IrScope *scope = lifter->scope;
    if (part->element->kind == FIR_RECORD && !part->is_open && is_host_expr(lifter, offset))
        part->guard = both(lifter, part->guard,
                           both(lifter, ir_binary_with(scope, IR_GREATER_EQUAL, offset, 0),
                                ir_binary(scope, IR_LESS, offset, axis->extent)));
}

/* Of a section of a section, the subscripts in the whole array. */
static const ArraySection *section_within(Lifter *lifter, const Lifted *array,
                                          const ArraySection *own) {
    ArraySection *section =
        arena_copy(lifter->arena, array->section ? array->section : own, sizeof *own);
    for (int k = 0, axis = 0; array->section && k < section->whole->rank; k++) {
        const IrExpr *step = section->steps[k];
        if (!step)
            continue;
        const IrExpr *offset = index_difference(lifter, own->starts[axis], array->axes[axis].lower);
        section->starts[k] = index_sum(lifter, section->starts[k], scaled(lifter, offset, step));
        section->steps[k] = own->steps[axis] ? scaled(lifter, own->steps[axis], step) : NULL;
        axis++;
    }
    return section;
}

/* `extents` has one for each subscript that has a step. */
static Lifted subscripted(Lifter *lifter, const Lifted *array, const ArraySection *own,
                          const Lifted *extents) {
    Lifted part = *array;
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, array->rank);
    part.address = address_of_place(lifter, array);
    for (int k = array->rank - 1; k >= 0; k--) {
        if (!own->starts[k])
            refuse_type(lifter);
        const IrExpr *offset = index_difference(lifter, own->starts[k], array->axes[k].lower);
        part.address = ir_binary(lifter->scope, IR_OFFSET, part.address,
                                 scaled(lifter, offset, array->axes[k].stride));
        note_subscript(lifter, &part, &array->axes[k], offset);
        part.is_picked |= own->starts[k]->op != IR_CONSTANT;
    }
    part.rank = 0;
    for (int k = 0; k < array->rank; k++) {
        if (!own->steps[k])
            continue;
        if (!extents || part.rank >= extents->rank || !extents->axes[part.rank].extent)
            lift_refuse(lifter, "device code cannot tell the shape of this section");
        axes[part.rank] = (ArrayAxis){index_constant(lifter, 1), extents->axes[part.rank].extent,
                                      scaled(lifter, own->steps[k], array->axes[k].stride),
                                      ir_is_constant(own->steps[k], 1) ? own->starts[k] : NULL};
        part.rank++;
    }
    part.axes = axes;
    part.is_contiguous = !part.rank;
    part.is_open = false;
    part.presence = NULL;
    part.section = section_within(lifter, array, own);
    return part;
}

Lifted element_at(Lifter *lifter, const Lifted *array, const IrExpr *const *offsets) {
    ArraySection own = {array, {0}, {0}};
    own.whole = array->section ? array : lifted_copy(lifter, *array);
    for (int k = 0; k < array->rank; k++)
        own.starts[k] = index_sum(lifter, offsets[k], array->axes[k].lower);
    return subscripted(lifter, array, &own, NULL);
}

static Lifted apply_subscripts(Lifter *lifter, const MlirOp *op, const Lifted *array) {
    MlirValues indices = mlir_segment(op, 2);
    MlirSpans triplets = mlir_list(op, "is_triplet");
    ArraySection own = {lifted_copy(lifter, *array), {0}, {0}};
    if (triplets.count != array->rank)
        lift_refuse(lifter, "device code cannot tell the shape of this array");
    for (int k = 0, next = 0; k < array->rank; k++) {
        bool is_triplet = span_integer(triplets.items[k]);
        if (next + 2 * is_triplet >= indices.count)
            refuse_type(lifter);
        own.starts[k] = index_of_value(lifter, indices.items[next]);
        own.steps[k] = is_triplet ? index_of_value(lifter, indices.items[next + 2]) : NULL;
        next += is_triplet ? 3 : 1;
    }
    const MlirValue *shape = mlir_optional(op, 4);
    Lifted part = subscripted(lifter, array, &own, shape ? lifted_of(lifter, shape) : NULL);
    if (part.name && part.element->kind == FIR_RECORD && array->rank == 1 && !part.rank) {
        const IrExpr *subscript =
            own.starts[0]->op == IR_CAST ? own.starts[0]->operands[0] : own.starts[0];
        part.name = subscript->op == IR_CONSTANT
                        ? arena_format(lifter->arena, "%s(%lld)", part.name,
                                       (long long)subscript->constant.integer)
                        : arena_format(lifter->arena, "%s(%s)", part.name,
                                       subscript->op == IR_VARIABLE && subscript->variable->name
                                           ? subscript->variable->name
                                           : ":");
    }
    return part;
}

static void narrow_element(Lifter *lifter, const MlirOp *op, Lifted *part) {
    IrScope *scope = lifter->scope;
    MlirValues substring = mlir_segment(op, 3);
    const IrExpr *offset;
    if (mlir_has(op, "complex_part")) {
        part->element_bytes = ir_binary_with(scope, IR_DIVIDE, known_bytes(lifter, part), 2);
        offset = ir_binary_with(scope, IR_MULTIPLY, part->element_bytes,
                                span_integer(mlir_attribute(op, "complex_part")));
    } else if (substring.count == 2) {
        offset = index_sum(lifter, index_of_value(lifter, substring.items[0]),
                           index_constant(lifter, -1));
        part->element_bytes = clamped(
            lifter, index_difference(lifter, index_of_value(lifter, substring.items[1]), offset));
    } else {
        return;
    }
    part->address = ir_binary(scope, IR_OFFSET, address_of_place(lifter, part), offset);
    part->element = fir_element(fir_type(mlir_result(op, 0)));
    part->is_contiguous = !part->rank;
    part->section = NULL;
}

static Lifted lift_designate(Lifter *lifter, const MlirOp *op) {
    const Lifted *whole = lifted_operand(lifter, op, 0);
    Lifted part = *whole;
    if (!whole->element)
        refuse_type(lifter);
    if (mlir_has(op, "component"))
        part = component_of(lifter, whole, fir_element(fir_type(mlir_operand(op, 0))),
                            mlir_name(op, "component"));
    if (mlir_optional(op, 1))
        part = with_shape(lifter, part, lifted_of(lifter, mlir_optional(op, 1)));
    if (mlir_optional(op, 2))
        part = apply_subscripts(lifter, op, &part);
    if (mlir_has(op, "component") && whole->rank) { /* as in `particles(:)%mass` */
        part.rank = whole->rank;
        part.axes = with_shape(lifter, *whole, NULL).axes;
        part.is_contiguous = false;
        part.section = NULL;
    }
    narrow_element(lifter, op, &part);
    part.is_contiguous |= fir_type(mlir_result(op, 0))->kind == FIR_REFERENCE;
    return part;
}

static Lifted lift_coordinate(Lifter *lifter, const MlirOp *op) {
    const Lifted *whole = lifted_operand(lifter, op, 0);
    const FirType *type = fir_object(fir_type(mlir_operand(op, 0)));
    MlirSpans fields = mlir_list(op, "field_indices");
    int64_t field = fields.count == 1 ? span_integer(fields.items[0]) : -1;
    if (field >= 0 && field < type->fields.count)
        return component_of(lifter, whole, type, type->fields.items[field].name);
    if (type->rank != 1 || type->inner->bytes < 0 || op->operands.count != 2)
        lift_refuse(lifter, "device code cannot reach this part of a variable");
    Lifted part = place_of_type(lifter,
                                ir_index(lifter->scope, address_of_place(lifter, whole),
                                         scalar_operand(lifter, op, 1), type->inner->bytes),
                                type->inner);
    part.root = whole->root;
    return part;
}

/* ---- Inquiries ---- */

static const ArrayAxis *axis_of(Lifter *lifter, const Lifted *array, const IrExpr *axis) {
    if (axis->op != IR_CONSTANT || axis->constant.integer < 0 ||
        axis->constant.integer >= array->rank || !array->axes[axis->constant.integer].extent)
        lift_refuse(lifter, "in device code, 'dim' must be a constant");
    return &array->axes[axis->constant.integer];
}

static Lifted lift_inquiry(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const Lifted *array = lifted_operand(lifter, op, 0);
    const IrExpr *value;
    if (mlir_is(op, "fir.box_dims")) {
        const ArrayAxis *axis = axis_of(lifter, array, scalar_operand(lifter, op, 1));
        lift_bind(lifter, mlir_result(op, 1), (Lifted){.value = axis->extent});
        lift_bind(lifter, mlir_result(op, 2), (Lifted){.value = axis->stride});
        value = axis->lower;
    } else if (mlir_is(op, "hlfir.get_extent")) {
        value =
            axis_of(lifter, array, index_constant(lifter, span_integer(mlir_attribute(op, "dim"))))
                ->extent;
    } else if (mlir_is(op, "fir.is_present")) {
        value = array->presence  ? array->presence
                : array->address ? ir_truth(scope, array->address)
                                 : index_constant(lifter, 1);
    } else {
        value = mlir_is(op, "fir.box_rank") ? index_constant(lifter, array->rank)
                                            : known_bytes(lifter, array);
    }
    return (Lifted){.value =
                        ir_cast(scope, scalar_type(lifter, fir_type(mlir_result(op, 0))), value)};
}

static Lifted lift_open_extent(Lifter *lifter, const MlirOp *op) {
    (void)op;
    return (Lifted){.value = index_constant(lifter, -1)};
}

static Lifted lift_shape_of(Lifter *lifter, const MlirOp *op) {
    const Lifted *array = lifted_operand(lifter, op, 0);
    return (Lifted){.rank = array->rank, .axes = with_shape(lifter, *array, NULL).axes};
}

const OpRule place_rules[] = {
    {"fir.shape fir.shape_shift fir.shift", lift_shape, true},
    {"hlfir.shape_of", lift_shape_of, true},
    {"fir.assumed_size_extent", lift_open_extent, true},
    {"fir.alloca", lift_allocation, false},
    {"fir.load", lift_load, false},
    {"fir.store fir.save_result fir.copy", lift_store, false},
    {"fir.convert", lift_convert, true},
    {"hlfir.declare", lift_declare, true},
    {"fir.embox fir.rebox", lift_embox, true},
    {"fir.box_addr fir.volatile_cast hlfir.as_expr acc.cache", lift_same, true},
    {"fir.emboxchar fir.unboxchar", lift_characters, true},
    {"fir.zero_bits fir.absent fir.undefined hlfir.null", lift_nothing_there, true},
    {"fir.address_of", lift_symbol, true},
    {"hlfir.designate", lift_designate, true},
    {"fir.coordinate_of", lift_coordinate, true},
    {"fir.box_dims hlfir.get_extent fir.is_present fir.box_rank fir.box_elesize fir.boxchar_len "
     "hlfir.get_length",
     lift_inquiry, true},
    {0},
};
