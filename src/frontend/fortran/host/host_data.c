/* `host_data`: each use of a variable inside gets a twin that is moved to the device's address. */
#include "frontend/fortran/host/host_text.h"

#include <string.h>

static bool same_text(MlirSpan a, MlirSpan b) {
    return a.end - a.start == b.end - b.start &&
           (a.start == b.start || memcmp(a.start, b.start, (size_t)(a.end - a.start)) == 0);
}

/* flang spells a component out again at each use. */
static bool same_designator(const MlirValue *a, const MlirValue *b, int depth) {
    if (a == b || (a->op == b->op && mlir_is(a->op, "hlfir.declare")))
        return true;
    if (!mlir_is(a->op, "hlfir.designate fir.load fir.convert arith.* fir.shape*") || !b->op ||
        a->op->name != b->op->name || a->op->operands.count != b->op->operands.count ||
        !same_text(a->op->properties, b->op->properties) || depth > 32)
        return false;
    for (int k = 0; k < a->op->operands.count; k++)
        if (!same_designator(mlir_operand(a->op, k), mlir_operand(b->op, k), depth + 1))
            return false;
    return true;
}

/* A function of the stubs does it, since to flang a descriptor holds no integer. Like a
 * descriptor, a c_ptr starts with its address. */
static const char *moved_descriptor(Lifter *lifter, Text *text, const MlirValue *value,
                                    const char *distance) {
    FortranFront *front = lifter->front;
    const MlirOp *op = lifter->root;
    bool is_box = fir_type(value)->kind == FIR_BOX;
    MlirSpan box =
        is_box ? value->type_text
               : (MlirSpan){value->type_text.start + strlen("!fir.ref<"), value->type_text.end - 1};
    const char *type = arena_format(front->arena, "%.*s", SPAN_ARGUMENTS(box)),
               *reference = arena_format(front->arena, "!fir.ref<%s>", type);
    const char *copy = fresh_value(front), *is_there = fresh_value(front),
               *old = is_box ? value->name : fresh_value(front);
    add_host_op(text, op, "%s = fir.alloca %s", copy, type);
    add_host_op(text, op, "%s = fir.is_present %s : (%.*s) -> i1", is_there, value->name,
                SPAN_ARGUMENTS(value->type_text));
    text_format(text, "fir.if %s {", is_there);
    if (!is_box)
        add_host_op(text, op, "%s = fir.load %s : %s", old, value->name, reference);
    add_host_op(text, op, "fir.store %s to %s : %s", old, copy, reference);
    const char *address = add_conversion(
        front, text, op, copy, (MlirSpan){reference, reference + strlen(reference)}, "i64");
    const char *mover = arena_format(front->arena, "heddle_move_%s", front->translation->tag);
    add_host_op(text, op, "fir.call @%s(%s, %s) : (i64, i64) -> ()", mover, address, distance);
    add_host_op(text, op, "}");
    if (words_add_once(front->arena, &front->declared, mover)) {
        add_host_op(&front->declarations, op, "func.func private @%s(i64, i64)", mover);
        text_format(&front->translation->stubs,
                    "\n__attribute__((weak, visibility(\"hidden\"))) void %s(long *base, long "
                    "distance) { *base += distance; }\n",
                    mover);
    }
    const char *moved = is_box ? fresh_value(front) : copy, *chosen = fresh_value(front);
    if (is_box)
        add_host_op(text, op, "%s = fir.load %s : %s", moved, copy, reference);
    add_host_op(text, op, "%s = arith.select %s, %s, %s : %.*s", chosen, is_there, moved,
                value->name, SPAN_ARGUMENTS(value->type_text));
    return chosen;
}

static void move_value(Lifter *lifter, Text *text, const MlirValue *value, const char *distance,
                       bool holds_address) {
    FortranFront *front = lifter->front;
    const MlirOp *op = lifter->root;
    const FirType *type = fir_type(value);
    const char *moved = NULL;
    vector_each(user, &value->users) {
        if (!mlir_holds(op, *user) || mlir_is(*user, "acc.*"))
            continue;
        if (!moved &&
            (holds_address || type->kind == FIR_BOX || fir_object(type)->kind == FIR_BOX)) {
            moved = moved_descriptor(lifter, text, value, distance);
        } else if (!moved && type->kind == FIR_REFERENCE) {
            const char *sum = fresh_value(front), *integer = "i64";
            add_host_op(text, op, "%s = arith.addi %s, %s : i64", sum,
                        add_conversion(front, text, op, value->name, value->type_text, integer),
                        distance);
            moved = add_conversion(
                front, text, op, sum, (MlirSpan){integer, integer + strlen(integer)},
                arena_format(front->arena, "%.*s", SPAN_ARGUMENTS(value->type_text)));
        } else if (!moved) {
            lift_refuse(lifter, "'use_device' does not support a variable of this type");
        }
        HostEdit *edit = edit_of(front, *user);
        if (!edit->operands)
            edit->operands = arena_array(front->arena, const char *, (*user)->operands.count);
        for (int k = 0; k < (*user)->operands.count; k++)
            edit->operands[k] = mlir_operand(*user, k) == value ? moved : edit->operands[k];
    }
}

/* In `use_device_ptr`, a c_ptr stands for what it points to. */
static bool names_pointee(Lifter *lifter, const MlirValue *named, const Lifted *place) {
    const Directive *origin = openmp_origin(lifter->front, lifter->root);
    if (!origin || !is_c_pointer(place))
        return false;
    const Clause *clause =
        place->name ? clause_naming(origin, CLAUSE_USE_DEVICE, CLAUSE_USE_DEVICE, place->name)
                    : NULL;
    if (!clause || strcmp(clause->word, "use_device_ptr") != 0 ||
        fir_object(fir_type(named))->kind == FIR_BOX)
        lift_refuse(lifter,
                    "a c_ptr is supported here only as a plain variable in 'use_device_ptr'");
    return true;
}

static void use_device(Lifter *lifter, const MlirOp *item, const Directive *directive) {
    FortranFront *front = lifter->front;
    const MlirOp *op = lifter->root;
    const MlirValue *named = mlir_operand(item, 0);
    Lifted place = *lifted_of(lifter, named);
    if (place.element && place.element->kind == FIR_BOX)
        place = load_descriptor(lifter, &place, false);
    bool holds_address = names_pointee(lifter, named, &place);
    place = bounded_part(lifter, item, &place);
    const char *host = stub_value(&lifter->stub, address_of_place(lifter, &place));
    host = holds_address ? arena_format(front->arena, "*(char **)%s", host) : host;
    const char *is_there = place.guard ? stub_value(&lifter->stub, place.guard) : "1";
    const char *bytes = place.is_open ? "1" : stub_value(&lifter->stub, hull_bytes(lifter, &place));
    Glue glue = begin_stub(lifter, directive, true);
    glue_open(&glue, "");
    glue_line(&glue, "return %s && %s ? (char *)%s - %s : 0; }}", is_there, bytes,
              glue_device_address(&glue, place.name ? place.name : "", host), host);
    Text *before = &edit_of(front, op)->before;
    const char *distance = call_stub(lifter, before, true);
    for (int k = 0; mlir_made_by(named, "hlfir.declare") && k < 2; k++)
        move_value(lifter, before, mlir_result(named->op, k), distance, holds_address);
    for (int k = op->order + 1; mlir_made_by(named, "hlfir.designate") && k <= op->last; k++) {
        const MlirOp *inner = front->text->ops.items[k];
        if (mlir_is(inner, "hlfir.designate") && same_designator(named, mlir_result(inner, 0), 0))
            move_value(lifter, &edit_of(front, inner)->after, mlir_result(inner, 0), distance,
                       holds_address);
    }
    if (!mlir_made_by(named, "hlfir.declare hlfir.designate"))
        lift_refuse(lifter, "'use_device' needs a variable or a component");
}

void replace_host_data(Lifter *lifter) {
    Directive directive = describe_directive(lifter, lifter->root);
    MlirOps items = clause_items(lifter->root);
    vector_each(item, &items)
        use_device(lifter, *item, &directive);
    unwrap(lifter->front, lifter->root);
}
