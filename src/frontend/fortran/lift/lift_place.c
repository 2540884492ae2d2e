/* Places: the storage of variables, their shapes, and descriptors. */
#include "frontend/fortran/lift/lift.h"

#include "analysis/aliasing.h"
#include "analysis/effects.h"

/* The strides of later axes are values of their own, which keeps addresses of low degree. */
enum { MOST_MULTIPLIED_AXES = 3 };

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

const IrExpr *known_bytes(Lifter *lifter, const Lifted *place) {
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

void note_read(Lifter *lifter, const Lifted *place) {
    if (lifter->reads && place->address)
        vector_push(lifter->arena, lifter->reads, lifted_copy(lifter, *place));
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
    note_read(lifter, place);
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
    /* As where a real work array is passed for an integer one. */
    if (element->kind == FIR_SCALAR && place->element->kind == FIR_SCALAR &&
        !may_alias(lifter->scope, element->ir, place->element->ir))
        lifter->scope->has_strict_aliasing = false;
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

const OpRule place_rules[] = {
    {"fir.shape fir.shape_shift fir.shift", lift_shape, true},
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
    {0},
};
