/* Designators: the elements, sections and components of a place, and inquiries about it. */
#include "frontend/fortran/lift/lift.h"

#include <string.h>

static const IrExpr *both(const Lifter *lifter, const IrExpr *a, const IrExpr *b) {
    return a && b ? ir_binary(lifter->scope, IR_LOGICAL_AND, a, b) : a ? a : b;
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

const OpRule designator_rules[] = {
    {"hlfir.designate", lift_designate, true},
    {"fir.coordinate_of", lift_coordinate, true},
    {"fir.box_dims hlfir.get_extent fir.is_present fir.box_rank fir.box_elesize fir.boxchar_len "
     "hlfir.get_length",
     lift_inquiry, true},
    {"hlfir.shape_of", lift_shape_of, true},
    {"fir.assumed_size_extent", lift_open_extent, true},
    {0},
};
