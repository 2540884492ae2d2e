/* The `private`, `firstprivate` and `reduction` clauses. */
#include "frontend/fortran/lift/lift.h"

#include "analysis/effects.h"
#include "heddle_abi.h"

#include <string.h>

Lifted bounded_part(Lifter *lifter, const MlirOp *item, const Lifted *array) {
    IrScope *scope = lifter->scope;
    MlirValues bounds = mlir_segment(item, 2);
    Lifted part = *array;
    if (!bounds.count || !array->rank)
        return part;
    if (bounds.count != array->rank)
        lift_refuse(lifter, "the section of '%s' must have a subscript for each dimension",
                    array->name);
    ArrayAxis *axes = arena_copy(lifter->arena, array->axes, sizeof *axes * (size_t)array->rank);
    for (int k = 0; k < array->rank; k++) {
        const MlirOp *bound = mlir_made_by(bounds.items[k], "acc.bounds");
        if (!bound || !mlir_optional(bound, 0) || !mlir_optional(bound, 1))
            lift_refuse(lifter, "the section of '%s' needs both of its bounds", array->name);
        const IrExpr *first = index_of_value(lifter, mlir_optional(bound, 0)); /* from 0 */
        const IrExpr *last = index_of_value(lifter, mlir_optional(bound, 1));
        part.address = ir_binary(scope, IR_OFFSET, address_of_place(lifter, &part),
                                 ir_binary(scope, IR_MULTIPLY, first, axes[k].stride));
        axes[k].lower = index_sum(lifter, axes[k].lower, first);
        axes[k].extent = clamped(lifter, index_sum(lifter, index_difference(lifter, last, first),
                                                   index_constant(lifter, 1)));
    }
    part.axes = axes;
    part.is_contiguous &= array->rank == 1;
    part.is_open = false;
    return part;
}

/* ---- Private copies ---- */

/* For the construct's own clause, the launch takes the host's values, whatever the device holds. */
static Lifted original_of(Lifter *lifter, Lifted place) {
    const Directive *origin = openmp_origin(lifter->front, lifter->root);
    const Clause *own =
        origin ? clause_naming(origin, CLAUSE_FIRSTPRIVATE, CLAUSE_FIRSTPRIVATE, place.name) : NULL;
    if (origin &&
        (own ? own->is_inner
             : !mlir_is(item_naming(lifter->root, place.root, true, false), "acc.firstprivate")))
        return place;
    const IrVar *base = address_root(address_of_place(lifter, &place));
    HostValue *object = base ? host_of(lifter, base) : NULL;
    if (object && object->bytes && !place.is_open && place.element->kind != FIR_BOX) {
        object->kind = HEDDLE_ARGUMENT_FIRSTPRIVATE;
        object->flags = 0;
    }
    return place;
}

static Lifted private_data(Lifter *lifter, const Lifted *model, const Lifted *original,
                           bool in_memory) {
    const FirType *type = model->element;
    if (!type)
        refuse_type(lifter);
    if (model->is_open)
        lift_refuse(lifter, "'%s' is of assumed size, so it cannot be private", model->name);
    if (type->owns_memory)
        lift_refuse(lifter, "'%s' has allocatable components, so it cannot be private",
                    model->name);
    Lifted copy = new_place(lifter, model->name, type,
                            model->rank || type->bytes < 0 ? model : NULL, in_memory);
    copy.root = model->root;
    copy.presence = model->presence;
    if (original) {
        Lifted from = original->address ? original_of(lifter, *original) : *original;
        copy_elements(lifter, &copy, &from);
    }
    return copy;
}

/* A pointer that is never associated here gets a target of its own, as an allocatable does. */
static Lifted private_descriptor(Lifter *lifter, const MlirValue *value, const Lifted *descriptor,
                                 bool is_copied) {
    const FortranVariable *variable = variable_of(value);
    Lifted own = new_place(lifter, descriptor->name, descriptor->element, NULL, true);
    Lifted target = load_descriptor(lifter, descriptor, false);
    own.root = descriptor->root;
    bool is_associated =
        descriptor->element->is_pointer &&
        (is_copied || (variable && uses_within(variable, lifter->root) & (USE_WRITE | USE_PASSED)));
    if (!is_associated)
        target = private_data(lifter, &target, is_copied ? &target : NULL, true);
    if (is_associated &&
        (!is_copied || (variable && has_fortran_attribute(variable->declare, "cray_pointee"))))
        target.address = ir_integer(lifter->scope, IR_POINTER, 0);
    store_descriptor(lifter, &own, &target);
    return own;
}

Lifted private_copy_of(Lifter *lifter, const MlirValue *value, const Lifted *original) {
    const FirType *type = fir_object(fir_type(value));
    const FortranVariable *variable = variable_of(value);
    if (type->kind == FIR_SCALAR && !original) {
        unsigned kinds = !variable || table_get(&lifter->passed, variable)
                             ? USE_ADDRESS
                             : uses_within(variable, lifter->root);
        Lifted copy =
            new_place(lifter, variable ? variable->name : NULL, type, NULL, needs_memory(kinds));
        copy.root = variable;
        return copy;
    }
    const Lifted *model = original ? original : lifted_of(lifter, value);
    if (!model->element)
        refuse_type(lifter);
    return type->kind == FIR_BOX ? private_descriptor(lifter, value, model, original)
                                 : private_data(lifter, model, original, true);
}

/* ---- Reductions ---- */

/* `s .eqv. x` is `s .neqv. .not. x`, so both combine by their parity. */
static IrReducer reducer_named(Lifter *lifter, MlirSpan operation, IrType type) {
    static const struct {
        const char *word;
        IrReducer op;
    } operators[] = {
        {"add", IR_REDUCE_ADD},
        {"mul", IR_REDUCE_MULTIPLY},
        {"multiply", IR_REDUCE_MULTIPLY},
        {"max", IR_REDUCE_MAX},
        {"min", IR_REDUCE_MIN},
        {"iand", IR_REDUCE_AND},
        {"ior", IR_REDUCE_OR},
        {"xor", IR_REDUCE_XOR},
        {"ieor", IR_REDUCE_XOR},
        {"eqv", IR_REDUCE_XOR},
        {"neqv", IR_REDUCE_XOR},
        {"land", IR_REDUCE_LOGICAL_AND},
        {"and", IR_REDUCE_LOGICAL_AND},
        {"lor", IR_REDUCE_LOGICAL_OR},
        {"or", IR_REDUCE_LOGICAL_OR},
    };
    for (int k = 0; k < COUNT_OF(operators); k++)
        if (span_has_word(operation, operators[k].word) &&
            ir_reducer_applies(operators[k].op, type))
            return operators[k].op;
    lift_refuse(lifter, "this reduction does not apply to the type of its variable");
}

void add_reduction_of(Lifter *lifter, const Lifted *place, MlirSpan operation,
                      IrReductions *reductions) {
    IrType type = scalar_type(lifter, place->element);
    IrReduction reduction = {place->variable, .op = reducer_named(lifter, operation, type)};
    if (place->fixed)
        lift_refuse(lifter, "a loop's index cannot be a reduction's variable");
    if (place->variable) {
        vector_push(lifter->arena, &lifter->reducing, place->variable);
    } else {
        reduction.variable = address_root(address_of_place(lifter, place));
        if (!reduction.variable || place->is_open)
            lift_refuse(lifter, "'%s' has no fixed place and size to reduce into",
                        place->name ? place->name : "this");
        reduction.element = type;
        reduction.offset =
            ir_binary(lifter->scope, IR_SUBTRACT, offset_in_base(lifter, place->address),
                      hull_offset(lifter, place));
        reduction.bytes = hull_bytes(lifter, place);
        reduction.is_whole = place->root && place->name == place->root->name &&
                             !place->is_pointed && !place->root->global;
    }
    vector_push(lifter->arena, reductions, reduction);
}

void add_reduction_item(Lifter *lifter, const MlirOp *item, IrReductions *reductions,
                        StandIns *stand_ins) {
    const MlirOp *recipe = mlir_symbol(lifter->front->text, mlir_name(item, "recipe"));
    const MlirValue *variable = mlir_operand(item, 0);
    Lifted place = *lifted_of(lifter, variable);
    if (place.element && place.element->kind == FIR_BOX) {
        place = load_descriptor(lifter, &place, false);
    } else if (!place.rank && place.address && stand_ins && variable_of(variable) &&
               lifter->construct >= IR_ROUTINE) {
        Lifted own = new_place(lifter, place.name, place.element, NULL, false);
        store_scalar(lifter, &own, load_scalar(lifter, &place));
        vector_push(lifter->arena, stand_ins,
                    (PlacePair){lifted_copy(lifter, place), lifted_copy(lifter, own)});
        shadow(lifter, variable, own);
        place = own;
    }
    place = bounded_part(lifter, item, &place);
    add_reduction_of(lifter, &place,
                     recipe ? mlir_attribute(recipe, "reductionOperator") : (MlirSpan){0},
                     reductions);
}

void put_back(Lifter *lifter, const StandIns *stand_ins) {
    vector_each(pair, stand_ins)
        copy_elements(lifter, pair->home, pair->copy);
}
