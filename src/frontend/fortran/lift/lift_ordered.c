/* `forall`, vector subscripts on the left side, and defined assignments.
 *
 * A `forall` becomes a nest of loops for each of its assignments. Each nest computes the masks and
 * bounds again, unless an assignment may change them: then they are recorded first. */
#include "frontend/fortran/lift/lift_assignment.h"

#include "analysis/polynomial.h"
#include "ir/walk.h"

/* ---- Tapes ---- */

/* Private memory that each pass over the same iterations goes through in the same order. A first
 * pass, without `start`, only measures it. */
typedef struct {
    const IrVar *used; /* bytes so far */
    const IrExpr *start;
} ValueTape;

static void rewind_tape(Lifter *lifter, ValueTape *tape) {
    tape->used = tape->used ? tape->used : new_changing(lifter, NULL, IR_I64);
    ir_assign(&lifter->out, tape->used, index_constant(lifter, 0));
}

/* NULL while it is measured. */
static const IrExpr *next_on_tape(Lifter *lifter, const ValueTape *tape, const IrExpr *bytes) {
    IrScope *scope = lifter->scope;
    const IrExpr *offset = steady(lifter, ir_use(scope, tape->used));
    ir_assign(&lifter->out, tape->used, ir_binary(scope, IR_ADD, offset, bytes));
    return tape->start ? ir_binary(scope, IR_OFFSET, tape->start, offset) : NULL;
}

static void allocate_tape(Lifter *lifter, ValueTape *tape, const char *name, int alignment) {
    const IrVar *slot = ir_new_slot(lifter->scope, name, 0, alignment);
    ir_add(&lifter->out, IR_DECLARE, slot, ir_use(lifter->scope, tape->used), NULL, NULL);
    tape->start = ir_use(lifter->scope, slot);
}

/* ---- Masks and bounds ---- */

typedef struct {
    const MlirOp *op;
    ValueTape tape;
} RecordedControl;

typedef struct {
    Lifter *lifter;
    const MlirOp *root;
    VECTOR(RecordedControl) recorded;
    IrExprs indices; /* of the latest nest */
} ForallWalk;

/* A mask, or a loop's first value, last value and step. */
typedef struct {
    int count;
    IrType type;
    const IrExpr *values[3];
} ForallControl;

static ForallControl control_form(const MlirOp *op) {
    return mlir_is(op, "hlfir.forall") ? (ForallControl){3, IR_I64, {0}}
                                       : (ForallControl){1, IR_I8, {0}};
}

static ForallControl compute_control(Lifter *lifter, const MlirOp *op) {
    ForallControl control = control_form(op);
    for (int k = 0; k < control.count; k++) {
        const IrExpr *value = mlir_entry(op, k)->ops.count
                                  ? number_of_element(lifter, yielded_by(lifter, op, k),
                                                      (const IrExpr *[FIR_MOST_AXES]){0})
                                  : index_constant(lifter, 1);
        control.values[k] = control.count == 1 ? ir_truth(lifter->scope, value)
                                               : ir_cast(lifter->scope, IR_I64, value);
    }
    return control;
}

static ForallControl control_of(const ForallWalk *walk, const MlirOp *op) {
    Lifter *lifter = walk->lifter;
    vector_each(each, &walk->recorded) {
        if (each->op != op)
            continue;
        ForallControl control = control_form(op);
        const IrExpr *bytes = index_constant(lifter, ir_type_bytes(control.type));
        for (int k = 0; k < control.count; k++)
            control.values[k] =
                ir_hold(&lifter->out, ir_load(lifter->scope, control.type,
                                              next_on_tape(lifter, &each->tape, bytes)));
        return control;
    }
    return compute_control(lifter, op);
}

/* Opens the loops and masks around an operation. */
static LiftNesting enter_around(ForallWalk *walk, const MlirOp *op) {
    Lifter *lifter = walk->lifter;
    if (op == walk->root) {
        walk->indices.count = 0;
        vector_each(each, &walk->recorded)
            rewind_tape(lifter, &each->tape);
        return nesting_here(lifter);
    }
    const MlirOp *around = mlir_parent(op);
    LiftNesting nesting = enter_around(walk, around);
    ForallControl control = control_of(walk, around);
    if (control.count == 1) {
        enter_if(lifter, ir_truth(lifter->scope, control.values[0]));
        return nesting;
    }
    const MlirValue *argument = mlir_argument(op->block, 0);
    Lifted index = place_of_type(lifter, NULL, fir_type(argument));
    enter_do(lifter, NULL, control.values, (IrLoop){0}, &index.fixed);
    vector_push(lifter->arena, &walk->indices, index.fixed);
    vector_each(user, &argument->users)
        if (mlir_is(*user, "hlfir.forall_index"))
            lift_bind(lifter, mlir_result(*user, 0), index);
    return nesting;
}

static void record_control(ForallWalk *walk, const MlirOp *op) {
    Lifter *lifter = walk->lifter;
    ValueTape tape = {0};
    for (int pass = 0; pass < 2; pass++) {
        rewind_tape(lifter, &tape);
        LiftNesting nesting = enter_around(walk, op);
        ForallControl control = pass ? compute_control(lifter, op) : control_form(op);
        int bytes = ir_type_bytes(control.type);
        for (int k = 0; k < control.count; k++) {
            const IrExpr *place = next_on_tape(lifter, &tape, index_constant(lifter, bytes));
            if (pass)
                ir_store(&lifter->out, place,
                         ir_cast(lifter->scope, control.type, control.values[k]));
        }
        leave(lifter, nesting);
        if (!pass)
            allocate_tape(lifter, &tape, "a mask or bound of 'forall'", bytes);
    }
    vector_push(lifter->arena, &walk->recorded, (RecordedControl){op, tape});
}

/* ---- Assignments ---- */

typedef enum { PASS_IN_PLACE, PASS_MEASURE, PASS_TO_COPY, PASS_FROM_COPY } AssignmentPass;

/* Where an element's new value waits: on the tape, or without one in the host's scratch. */
static Lifted waiting_place(Lifter *lifter, const Lifted *place, const ValueTape *tape) {
    const IrExpr *bytes = known_bytes(lifter, place);
    Lifted waiting = place_of_type(
        lifter, tape ? next_on_tape(lifter, tape, bytes) : host_scratch(lifter, place),
        place->element);
    waiting.element_bytes = bytes;
    return waiting;
}

/* Fills in the trial, whose one write is an element. True if its iterations may run in any order.
 */
static bool try_pass(ForallWalk *walk, const MlirOp *op, AssignmentPass pass, ValueTape *tape,
                     LiftTrial *trial) {
    Lifter *lifter = walk->lifter;
    const IrExpr *offsets[FIR_MOST_AXES] = {0};
    begin_trial(lifter, trial);
    if (tape)
        rewind_tape(lifter, tape);
    LiftNesting nesting = enter_around(walk, op);
    const Lifted *from =
        pass == PASS_IN_PLACE || pass == PASS_TO_COPY ? yielded_by(lifter, op, 0) : NULL;
    bool scatters = mlir_is(mlir_terminator(mlir_entry(op, 1)), "hlfir.elemental_addr");
    const MlirOp *places = scatters ? lift_straight(lifter, mlir_entry(op, 1)) : NULL;
    const Lifted *to = scatters ? lifted_operand(lifter, places, 0) : yielded_by(lifter, op, 1);
    enter_elements(lifter, to, !scatters && !tape && is_shared_place(to), offsets);
    Lifted value = from ? element_of(lifter, from, offsets) : (Lifted){0};
    Lifted place = scatters ? elemental_body(lifter, places, to->rank, offsets)
                            : element_of(lifter, to, offsets);
    Lifted waiting = pass == PASS_IN_PLACE ? place : waiting_place(lifter, &place, tape);
    if (pass != PASS_MEASURE)
        assign_element(lifter, from ? &waiting : &place, from ? &value : &waiting);
    vector_push(lifter->arena, &trial->writes, lifted_copy(lifter, place));
    leave(lifter, nesting);
    return end_trial(lifter, trial);
}

static void add_assignment(ForallWalk *walk, const MlirOp *op) {
    Lifter *lifter = walk->lifter;
    LiftTrial trial;
    if (try_pass(walk, op, PASS_IN_PLACE, NULL, &trial)) {
        ir_append_all(lifter->arena, lifter->out.block, &trial.code);
        return;
    }
    const Lifted *written = trial.writes.items[0];
    ValueTape *tape = runs_once(lifter) && host_scratch(lifter, written) ? NULL : &(ValueTape){0};
    for (AssignmentPass pass = tape ? PASS_MEASURE : PASS_TO_COPY; pass <= PASS_FROM_COPY; pass++) {
        if (!try_pass(walk, op, pass, tape, &trial) && pass == PASS_FROM_COPY)
            lift_refuse(lifter, "in device code, this assignment must not change its own "
                                "subscripts; copy those to another array first");
        ir_append_all(lifter->arena, lifter->out.block, &trial.code);
        if (pass == PASS_MEASURE)
            allocate_tape(lifter, tape, written->name, written->element->alignment);
    }
}

/* Whether each index of the latest nest is one of the element's subscripts, but for a constant. */
static bool is_own_element(const ForallWalk *walk, const Lifted *element) {
    const ArraySection *section = element->section;
    vector_each(index, &walk->indices) {
        bool is_found = false;
        for (int k = 0; section && k < section->whole->rank; k++)
            is_found |=
                differ_by_constant(walk->lifter->arena, section->starts[k], *index, &(int64_t){0});
        if (!is_found)
            return false;
    }
    return true;
}

/* Whether the assignments under a mask or a loop may change what it has yet to read. */
static bool may_change_control(ForallWalk *walk, const MlirOp *op) {
    Lifter *lifter = walk->lifter;
    LiftTrial control, trial;
    begin_trial(lifter, &control);
    LiftNesting nesting = enter_around(walk, op);
    control.reads.count = 0;
    lifter->calls = false;
    compute_control(lifter, op);
    bool calls = lifter->calls, is_written = false, is_in_step = false;
    leave(lifter, nesting);
    end_trial(lifter, &control);
    int assignments = 0;
    for (int k = op->order; k <= op->last && (calls || control.reads.count); k++) {
        const MlirOp *inner = lifter->front->text->ops.items[k];
        if (!mlir_is(inner, "hlfir.region_assign"))
            continue;
        bool is_in_place = try_pass(walk, inner, PASS_IN_PLACE, NULL, &trial);
        const Lifted *written = trial.writes.items[0];
        is_in_step = !assignments++ && is_in_place && is_own_element(walk, written);
        is_written |= calls && is_seen_by_procedures(written);
        vector_each(read, &control.reads)
            is_written |= may_share_memory(written, *read);
    }
    return is_written && !is_in_step;
}

static void add_ordered(ForallWalk *walk, const MlirOp *op) {
    if (mlir_is(op, "hlfir.region_assign")) {
        add_assignment(walk, op);
        return;
    }
    int recorded = walk->recorded.count;
    if (may_change_control(walk, op))
        record_control(walk, op);
    vector_each(inner, &mlir_entry(op, op->regions.count - 1)->ops)
        if (mlir_is(*inner, "hlfir.region_assign hlfir.forall hlfir.forall_mask"))
            add_ordered(walk, *inner);
    walk->recorded.count = recorded;
}

/* The procedure gets the right side as if that were in parentheses. flang does not pack sections
 * for it. */
static void call_assignment(Lifter *lifter, const MlirOp *op) {
    const MlirBlock *body = mlir_entry(op, 2);
    const IrExpr *offsets[FIR_MOST_AXES] = {0};
    Lifted from = *yielded_by(lifter, op, 0);
    const Lifted *left = yielded_by(lifter, op, 1);
    Lifted to = *left;
    bool is_elemental = to.rank && !fir_object(fir_type(mlir_argument(body, 1)))->rank;
    bool is_packed = !is_elemental && to.rank && !to.is_contiguous;
    if (from.lazy || (from.address && may_share_memory(&to, &from)) ||
        (!is_elemental && from.rank && !from.is_contiguous))
        from = copy_in_memory(lifter, &from, from.element);
    if (is_packed)
        to = copy_in_memory(lifter, left, left->element);
    LiftNesting nesting = nesting_here(lifter);
    if (is_elemental) {
        enter_elements(lifter, &to, false, offsets);
        from = element_of(lifter, &from, offsets);
        to = element_of(lifter, &to, offsets);
    }
    if (!from.value && fir_type(mlir_argument(body, 0))->kind == FIR_SCALAR)
        from = (Lifted){.value = load_scalar(lifter, &from)};
    lift_bind(lifter, mlir_argument(body, 0), from);
    lift_bind(lifter, mlir_argument(body, 1), to);
    lift_straight(lifter, body);
    leave(lifter, nesting);
    if (is_packed)
        copy_elements(lifter, left, &to);
}

static Lifted lift_ordered(Lifter *lifter, const MlirOp *op) {
    for (int k = op->order + 1; k <= op->last; k++) {
        const MlirOp *inner = lifter->front->text->ops.items[k];
        if (mlir_is(inner, "hlfir.where") || is_defined_assignment(inner))
            lift_refuse(lifter, "device code supports neither 'where' nor a defined assignment "
                                "inside 'forall'");
    }
    if (is_defined_assignment(op))
        call_assignment(lifter, op);
    else
        add_ordered(&(ForallWalk){lifter, .root = op}, op);
    return (Lifted){0};
}

const OpRule ordered_rules[] = {
    {"hlfir.forall hlfir.region_assign", lift_ordered, false},
    {0},
};
