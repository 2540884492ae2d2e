/* Assignments. One of arrays reads all of its right side first, so it is one loop only where no
 * element is read that another iteration writes.
 *
 *     a(2:n) = a(1:n-1)    ->    for i: t[i] = a[i - 1];  for i: a[i] = t[i]
 */
#include "frontend/fortran/lift/lift_assignment.h"

#include "analysis/dependence/independence.h"
#include "analysis/dependence/subscripts.h"
#include "analysis/effects.h"
#include "analysis/polynomial.h"
#include "frontend/arithmetic.h"
#include "ir/walk.h"

#include <string.h>

/* The masks of the `where` constructs around an assignment, innermost first. */
typedef struct WhereMask {
    const struct WhereMask *outer;
    const Lifted *values;
    bool is_negated;
} WhereMask;

/* ---- Scalars ---- */

static const IrExpr *character_at(Lifter *lifter, const Lifted *text, const IrExpr *index) {
    IrScope *scope = lifter->scope;
    if (!text->value && !text->element_bytes)
        refuse_type(lifter);
    note_read(lifter, text);
    const IrExpr *byte =
        text->value
            ? ir_cast(scope, IR_U8, text->value)
            : ir_load(scope, IR_U8, ir_index(scope, address_of_place(lifter, text), index, 1));
    return ir_select(scope,
                     ir_binary(scope, IR_LESS, index,
                               text->value ? index_constant(lifter, 1) : text->element_bytes),
                     byte, ir_integer(scope, IR_U8, ' '));
}

static void assign_characters(Lifter *lifter, const Lifted *to, const Lifted *from) {
    const IrExpr *index, *zero = index_constant(lifter, 0);
    if (from->root && from->root == to->root) {
        Lifted copy = new_place(lifter, NULL, to->element, to, true);
        assign_characters(lifter, &copy, from);
        from = lifted_copy(lifter, copy);
    }
    LiftNesting nesting = enter_loop_of(lifter, NULL, zero, hull_bytes(lifter, to),
                                        (IrLoop){.directive = IR_LOOP_SEQ}, &index);
    ir_store(&lifter->out, ir_index(lifter->scope, address_of_place(lifter, to), index, 1),
             character_at(lifter, from, index));
    leave(lifter, nesting);
}

static Lifted lift_character_comparison(Lifter *lifter, const MlirOp *op) {
    static const IrOp orders[] = {IR_EQUAL,      IR_NOT_EQUAL, IR_LESS,
                                  IR_LESS_EQUAL, IR_GREATER,   IR_GREATER_EQUAL};
    IrScope *scope = lifter->scope;
    const Lifted *a = lifted_operand(lifter, op, 0), *b = lifted_operand(lifter, op, 1);
    const IrVar *order = new_changing(lifter, NULL, IR_I32);
    const IrExpr *index, *known = ir_use(scope, order);
    ir_assign(&lifter->out, order, ir_integer(scope, IR_I32, 0));
    LiftNesting nesting =
        enter_loop_of(lifter, NULL, index_constant(lifter, 0),
                      ir_binary(scope, IR_MAX, hull_bytes(lifter, a), hull_bytes(lifter, b)),
                      (IrLoop){.directive = IR_LOOP_SEQ}, &index);
    const IrExpr *difference =
        ir_binary(scope, IR_SUBTRACT, ir_cast(scope, IR_I32, character_at(lifter, a, index)),
                  ir_cast(scope, IR_I32, character_at(lifter, b, index)));
    ir_assign(&lifter->out, order, ir_select(scope, ir_truth(scope, known), known, difference));
    leave(lifter, nesting);
    return (Lifted){
        .value = ir_binary_with(
            scope, orders[(uint64_t)span_integer(mlir_attribute(op, "predicate")) % 6], known, 0)};
}

static bool has_pointers(const FirType *type) {
    vector_each(field, &type->fields)
        if (field->type->kind == FIR_BOX || has_pointers(fir_element(field->type)))
            return true;
    return false;
}

void assign_element(Lifter *lifter, const Lifted *to, const Lifted *from) {
    FirKind kind = to->element ? to->element->kind : FIR_OTHER;
    if (kind != FIR_RECORD && kind != FIR_CHARACTER) {
        store_scalar(lifter, to, from->value ? from->value : load_scalar(lifter, from));
        return;
    }
    note_read(lifter, from);
    if (kind == FIR_CHARACTER) {
        assign_characters(lifter, to, from);
        return;
    }
    if (to->element->owns_memory ||
        (has_pointers(to->element) && is_host_expr(lifter, address_of_place(lifter, to))))
        lift_refuse(
            lifter,
            "device code cannot assign all of a type with allocatable or pointer components");
    ir_add(&lifter->out, IR_COPY, NULL, address_of_place(lifter, to),
           address_of_place(lifter, from), hull_bytes(lifter, to))
        ->alignment = to->element->alignment;
}

/* ---- Loops over elements ---- */

bool is_shared_place(const Lifted *place) {
    const IrVar *base = place->address ? address_root(place->address) : NULL;
    return !base || base->storage == IR_SCALAR;
}

static void enter_masks(Lifter *lifter, const WhereMask *mask, const IrExpr *const *offsets) {
    if (!mask)
        return;
    enter_masks(lifter, mask->outer, offsets);
    const IrExpr *value = number_of_element(lifter, mask->values, offsets);
    enter_if(lifter, (mask->is_negated ? ir_not : ir_truth)(lifter->scope, value));
}

/* Gives the element of `to` that an iteration assigns. */
static Lifted assign_elements(Lifter *lifter, const Lifted *to, const Lifted *from,
                              const WhereMask *mask) {
    const IrExpr *offsets[FIR_MOST_AXES] = {0};
    LiftNesting nesting = enter_elements(lifter, to, is_shared_place(to), offsets);
    enter_masks(lifter, mask, offsets);
    Lifted value = element_of(lifter, from, offsets), place = element_of(lifter, to, offsets);
    assign_element(lifter, &place, &value);
    leave(lifter, nesting);
    return place;
}

void copy_elements(Lifter *lifter, const Lifted *to, const Lifted *from) {
    const IrVar *base = from->address ? address_root(from->address) : NULL;
    const HostValue *host = base ? host_of(lifter, base) : NULL;
    /* A table that a launch has copied can then be read where it lies. */
    if (to->rank && from->rank && from->is_contiguous && to->is_contiguous &&
        !is_shared_place(to) && host && !from->table && from->element == to->element) {
        note_read(lifter, from);
        ir_add(&lifter->out, IR_COPY, NULL, to->address, from->address, hull_bytes(lifter, to));
    } else {
        assign_elements(lifter, to, from, NULL);
    }
}

/* ---- Overlaps ---- */

/* Whether one name leads into the other, whatever their subscripts: `q(1)%u` and `q(:)`. */
static bool share_path(const char *a, const char *b) {
    while (a && b && *a && *b) {
        size_t own = strcspn(a, "(%"), other = strcspn(b, "(%");
        if (own != other || strncmp(a, b, own) != 0)
            return false;
        a = strchr(a, '%') ? strchr(a, '%') + 1 : NULL;
        b = strchr(b, '%') ? strchr(b, '%') + 1 : NULL;
    }
    return true;
}

static bool is_target(const Lifted *place) {
    return place->is_pointed || (place->root && place->root->is_target);
}

/* Whether it may be another name for a target. */
static bool is_alias(const Lifted *place) {
    const FortranVariable *root = place->root;
    return place->is_pointed || (root && root->is_target &&
                                 (root->is_dummy || root->is_overlaid ||
                                  has_fortran_attribute(root->declare, "host_assoc")));
}

bool may_share_memory(const Lifted *a, const Lifted *b) {
    if (!is_shared_place(a) && !is_shared_place(b))
        return address_root(a->address) == address_root(b->address);
    if ((is_alias(a) && is_target(b)) || (is_alias(b) && is_target(a)))
        return true;
    return a->root && a->root == b->root && share_path(a->name, b->name);
}

bool is_seen_by_procedures(const Lifted *place) {
    return is_target(place) || (place->root && (place->root->global || place->root->is_nested));
}

/* Whether another iteration may write what this one reads. `varying` is what the loops assign. */
static bool may_conflict(Lifter *lifter, const Lifted *write, const Lifted *read, VarSet varying) {
    if (!may_share_memory(write, read))
        return false;
    if (!read->rank && ir_expr_equal(write->address, read->address))
        return false;
    const ArraySection *a = write->section, *b = read->section;
    if (!a || !b || read->rank || a->whole->rank != b->whole->rank ||
        !ir_expr_equal(a->whole->address, b->whole->address))
        return true;
    bool moves = false;
    for (int k = 0; k < a->whole->rank; k++) {
        const ArrayAxis *own = &a->whole->axes[k], *other = &b->whole->axes[k];
        if (!ir_expr_equal(own->lower, other->lower) || !ir_expr_equal(own->stride, other->stride))
            return true;
        int64_t distance = 0;
        bool is_known = differ_by_constant(lifter->arena, a->starts[k], b->starts[k], &distance);
        bool is_fixed = !expr_reads_any(a->starts[k], varying) &&
                        !expr_reads_any(b->starts[k], varying) && !a->starts[k]->has_load &&
                        !b->starts[k]->has_load;
        if (is_fixed && is_known && distance)
            return false;
        moves |= !is_fixed && (!is_known || distance);
    }
    return moves;
}

void begin_trial(Lifter *lifter, LiftTrial *trial) {
    *trial = (LiftTrial){
        .block = lifter->out.block, .outer_reads = lifter->reads, .called = lifter->calls};
    lifter->out.block = &trial->code;
    lifter->reads = &trial->reads;
    lifter->calls = false;
}

bool end_trial(Lifter *lifter, LiftTrial *trial) {
    VarSet varying = variables_assigned(lifter->scope, &trial->code);
    bool is_hidden = false; /* in a procedure */
    vector_each(write, &trial->writes) {
        is_hidden |= lifter->calls && is_seen_by_procedures(*write);
        for (int side = 0; side < 2; side++)
            vector_each(other, side ? &trial->writes : &trial->reads)
                if (may_conflict(lifter, *write, *other, varying))
                    vector_push(lifter->arena, &trial->conflicts, *other);
    }
    lifter->out.block = trial->block;
    lifter->reads = trial->outer_reads;
    lifter->calls |= trial->called;
    vector_each(read, &trial->reads)
        note_read(lifter, *read);
    return !is_hidden && !trial->conflicts.count;
}

/* An I32 under which the sides do not overlap after all, by the test that `kernels` uses. */
static const IrExpr *apart_at_run_time(Lifter *lifter, const LiftTrial *trial,
                                       const Lifted *written) {
    IrScope *scope = lifter->scope;
    const IrExpr *condition = ir_integer(scope, IR_I32, 1), *never = ir_integer(scope, IR_I32, 0);
    if (trial->code.count != 1 || !trial->conflicts.count)
        return never;
    Pointers pointers = pointers_trace(scope, &trial->code);
    AccessList list = list_subscripts(scope, lifter->arena, &pointers, trial->code.items[0]);
    AliasAssumptions assumed = {
        .parameters = set_new(scope), .exclusive = set_new(scope), .distinct = never};
    vector_each(access, &list.accesses)
        if (access->origin)
            set_add(assumed.exclusive, access->origin);
    vector_each(read, &trial->conflicts) {
        const IrVar *base = pointers_base(&pointers, (*read)->address);
        if (base && base != pointers_base(&pointers, written->address))
            set_remove(assumed.exclusive, base);
    }
    for (int k = 0; k < list.levels.count; k++) {
        Independence verdict =
            test_independence(&list, list.levels.items[k], &assumed, k > 0, ROWS_UNKNOWN);
        if (!verdict.condition)
            return never;
        condition = ir_binary(scope, IR_LOGICAL_AND, condition, verdict.condition);
    }
    return condition;
}

/* ---- Arrays ---- */

bool runs_once(const Lifter *lifter) {
    return !lifter->parallel_depth && (lifter->construct != IR_PARALLEL || !lifter->branch_depth);
}

static void assign_through_copy(Lifter *lifter, const Lifted *to, const Lifted *from,
                                const WhereMask *mask) {
    const IrExpr *count = element_count(lifter, to);
    bool is_small = count->op == IR_CONSTANT && count->constant.integer < FEWEST_PARALLEL_ELEMENTS;
    Lifted copy = *to;
    copy.address = is_small || !runs_once(lifter) ? NULL : host_scratch(lifter, to);
    if (!copy.address)
        copy = new_place(lifter, to->name, to->element, to, true);
    if (mask)
        assign_elements(lifter, &copy, to, NULL);
    assign_elements(lifter, &copy, from, mask);
    assign_elements(lifter, to, &copy, NULL);
}

static void assign_array(Lifter *lifter, const Lifted *to, const Lifted *value,
                         const WhereMask *mask) {
    Lifted from = *value;
    if (!from.rank && !from.value) /* it may be an element of the left side */
        from = from.element && from.element->kind == FIR_SCALAR
                   ? (Lifted){.value = load_scalar(lifter, &from)}
               : from.element && from.element->kind == FIR_CHARACTER && from.root == to->root
                   ? copy_in_memory(lifter, &from, from.element)
                   : from;
    from.value = steady(lifter, from.value);
    LiftTrial trial;
    begin_trial(lifter, &trial);
    Lifted written = assign_elements(lifter, to, &from, mask);
    vector_push(lifter->arena, &trial.writes, &written);
    const IrExpr *is_apart = end_trial(lifter, &trial) || (!from.rank && !mask)
                                 ? ir_integer(lifter->scope, IR_I32, 1)
                                 : apart_at_run_time(lifter, &trial, &written);
    if (is_apart->op != IR_CONSTANT) {
        LiftNesting nesting = enter_if(lifter, is_apart);
        nesting.statement->body = trial.code;
        lifter->out.block = &nesting.statement->otherwise;
        assign_through_copy(lifter, to, &from, mask);
        leave(lifter, nesting);
    } else if (is_apart->constant.integer) {
        ir_append_all(lifter->arena, lifter->out.block, &trial.code);
    } else {
        assign_through_copy(lifter, to, &from, mask);
    }
}

/* Device code does not allocate the host's arrays anew. */
static void check_shape(Lifter *lifter, const Lifted *to, const Lifted *from) {
    IrScope *scope = lifter->scope;
    const IrExpr *fits = ir_truth(scope, to->address);
    for (int k = 0; k < from->rank && k < to->rank; k++)
        fits = ir_binary(scope, IR_LOGICAL_AND, fits,
                         ir_binary(scope, IR_EQUAL, to->axes[k].extent, from->axes[k].extent));
    const char *message = arena_format(
        lifter->arena,
        "'%s' would have to be allocated anew, which device code cannot do; allocate it before",
        to->name ? to->name : "the left side");
    if (!lifter->branch_depth && is_host_expr(lifter, fits)) {
        vector_push(lifter->arena, &lifter->checks, (LaunchCheck){fits, message});
        return;
    }
    LiftNesting nesting = enter_if(lifter, ir_not(scope, fits));
    lift_stop(lifter, message);
    leave(lifter, nesting);
}

static Lifted lift_assign(Lifter *lifter, const MlirOp *op) {
    const Lifted *from = lifted_operand(lifter, op, 0);
    Lifted to = *lifted_operand(lifter, op, 1);
    if (to.element && to.element->kind == FIR_BOX) {
        to = steady_lifted(lifter, load_descriptor(lifter, &to, false));
        if (from->rank)
            check_shape(lifter, &to, from);
    }
    if (to.rank)
        assign_array(lifter, &to, from, NULL);
    else
        assign_element(lifter, &to, from);
    return (Lifted){0};
}

/* ---- where ---- */

const Lifted *yielded_by(Lifter *lifter, const MlirOp *op, int region) {
    const MlirOp *yield = lift_straight(lifter, mlir_entry(op, region));
    if (!mlir_is(yield, "hlfir.yield"))
        lift_refuse(lifter, "device code does not support this form of assignment");
    return lifted_copy(lifter, steady_lifted(lifter, *lifted_operand(lifter, yield, 0)));
}

bool is_defined_assignment(const MlirOp *op) {
    return mlir_is(op, "hlfir.region_assign") && mlir_entry(op, 2)->ops.count;
}

static Lifted lift_once(Lifter *lifter, const MlirOp *op) {
    return *yielded_by(lifter, op, 0);
}

/* A statement of a `where` construct, with its sides or its mask evaluated as far as arrays. */
typedef struct WhereStatement {
    const MlirOp *op;
    const Lifted *to, *from; /* or only `from`, a mask; neither for the last `elsewhere` */
    VECTOR(struct WhereStatement) inner;
} WhereStatement;

static WhereStatement read_where(Lifter *lifter, const MlirOp *op) {
    WhereStatement statement = {op, .from = mlir_entry(op, 0)->ops.count ? yielded_by(lifter, op, 0)
                                                                         : NULL};
    if (is_defined_assignment(op))
        lift_refuse(lifter, "device code does not support a defined assignment inside 'where'");
    if (mlir_is(op, "hlfir.region_assign"))
        statement.to = yielded_by(lifter, op, 1);
    vector_each(inner, &mlir_entry(op, 1)->ops)
        if (!statement.to && !mlir_is(*inner, "fir.end"))
            vector_push(lifter->arena, &statement.inner, read_where(lifter, *inner));
    if (!statement.from && !mlir_is(op, "hlfir.elsewhere"))
        refuse_type(lifter);
    return statement;
}

static void where_element(Lifter *lifter, const WhereStatement *statement,
                          const IrExpr *const *offsets, LiftTrial *trial) {
    if (statement->to) {
        Lifted value = element_of(lifter, statement->from, offsets),
               place = element_of(lifter, statement->to, offsets);
        assign_element(lifter, &place, &value);
        vector_push(lifter->arena, &trial->writes, lifted_copy(lifter, place));
        return;
    }
    LiftNesting nesting = enter_if(
        lifter, statement->from
                    ? ir_truth(lifter->scope, number_of_element(lifter, statement->from, offsets))
                    : ir_integer(lifter->scope, IR_I32, 1));
    vector_each(inner, &statement->inner) {
        if (mlir_is(inner->op, "hlfir.elsewhere"))
            lifter->out.block = &nesting.statement->otherwise;
        where_element(lifter, inner, offsets, trial);
    }
    leave(lifter, nesting);
}

/* As the standard has it: one assignment after another, under masks that are kept. */
static void where_in_turn(Lifter *lifter, const MlirOp *op, const WhereMask *outer) {
    if (mlir_is(op, "hlfir.region_assign")) {
        const Lifted *from = yielded_by(lifter, op, 0);
        assign_array(lifter, yielded_by(lifter, op, 1), from, outer);
        return;
    }
    const MlirOps *body = &mlir_entry(op, 1)->ops;
    WhereMask mask = {outer,
                      .values = mlir_entry(op, 0)->ops.count ? yielded_by(lifter, op, 0) : NULL};
    bool is_alone = body->count && mlir_is(body->items[0], "hlfir.region_assign") &&
                    (body->count == 1 || mlir_is(body->items[1], "fir.end"));
    if (mask.values && !is_alone) {
        Lifted kept = new_place(lifter, "the mask", mask.values->element, mask.values, true);
        assign_elements(lifter, &kept, mask.values, outer);
        mask.values = lifted_copy(lifter, kept);
    }
    vector_each(inner, body) {
        mask.is_negated = mlir_is(*inner, "hlfir.elsewhere");
        if (!mlir_is(*inner, "fir.end"))
            where_in_turn(lifter, *inner, mask.values ? &mask : outer);
    }
}

static bool writes_shared_places(const WhereStatement *statement) {
    vector_each(inner, &statement->inner)
        if (!writes_shared_places(inner))
            return false;
    return !statement->to || is_shared_place(statement->to);
}

static Lifted lift_where(Lifter *lifter, const MlirOp *op) {
    for (int k = op->order; k <= op->last; k++) {
        if (!is_impure_elemental(lifter->front->text->ops.items[k]))
            continue;
        lifter->parallel_depth++; /* so that none of its loops is parallel */
        where_in_turn(lifter, op, NULL);
        lifter->parallel_depth--;
        return (Lifted){0};
    }
    const IrExpr *offsets[FIR_MOST_AXES] = {0};
    LiftTrial trial;
    begin_trial(lifter, &trial);
    WhereStatement whole = read_where(lifter, op);
    const Lifted *shape =
        whole.inner.count && whole.inner.items[0].to ? whole.inner.items[0].to : whole.from;
    LiftNesting nesting = enter_elements(lifter, shape, writes_shared_places(&whole), offsets);
    where_element(lifter, &whole, offsets, &trial);
    leave(lifter, nesting);
    if (end_trial(lifter, &trial))
        ir_append_all(lifter->arena, lifter->out.block, &trial.code);
    else
        where_in_turn(lifter, op, NULL);
    return (Lifted){0};
}

/* ---- Atomics ---- */

/* As one expression of `old`: what lifting has held is put back in. */
static const IrExpr *updated(Lifter *lifter, const MlirOp *op, const IrVar *old) {
    if (mlir_is(op, "acc.atomic.write"))
        return steady(lifter, ir_cast(lifter->scope, old->type, scalar_operand(lifter, op, 1)));
    IrBlock held = {0}, *block = lifter->out.block;
    lifter->out.block = &held;
    lift_bind(lifter, mlir_argument(mlir_entry(op, 0), 0),
              (Lifted){.value = ir_use(lifter->scope, old)});
    const IrExpr *value = scalar_operand(lifter, lift_straight(lifter, mlir_entry(op, 0)), 0);
    lifter->out.block = block;
    IrRenaming renaming = ir_new_renaming(lifter->scope, lifter->scope->variable_count);
    vector_each(statement, &held) {
        if ((*statement)->kind != IR_ASSIGN)
            lift_refuse(lifter, "this statement has none of the forms that 'atomic' allows");
        renaming.values[(*statement)->variable->id] =
            ir_substitute(&renaming, (*statement)->operands.items[0]);
    }
    return hold_operands(&lifter->out, ir_substitute(&renaming, value), old);
}

static Lifted lift_atomic(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const MlirOp *read = NULL, *change = NULL;
    const MlirOps *parts = mlir_is(op, "acc.atomic.capture") ? &mlir_entry(op, 0)->ops
                                                             : &(MlirOps){(MlirOp **)&op, 1, 1};
    vector_each(part, parts) {
        read = mlir_is(*part, "acc.atomic.read") ? *part : read;
        change = mlir_is(*part, "acc.atomic.write acc.atomic.update") ? *part : change;
        if (!mlir_is(*part, "acc.*"))
            lift_ops(lifter, (*part)->block, (*part)->position, (*part)->position + 1);
    }
    if (!read && !change)
        refuse_type(lifter);
    const Lifted *place = lifted_operand(lifter, change ? change : read, 0);
    const IrVar *old = ir_new_scalar(scope, NULL, scalar_type(lifter, place->element));
    const IrExpr *fresh = change ? updated(lifter, change, old) : NULL;
    bool is_own = false; /* a reduction's copy, which no other thread sees */
    vector_each(variable, &lifter->reducing)
        is_own |= *variable == place->variable;
    if (is_own) {
        ir_assign(&lifter->out, old, load_scalar(lifter, place));
        store_scalar(lifter, place, fresh ? fresh : ir_use(scope, old));
    } else {
        ir_add(&lifter->out, IR_ATOMIC, old, address_of_place(lifter, place), fresh, NULL);
    }
    if (read)
        store_scalar(lifter, lifted_operand(lifter, read, 1),
                     !change || read->order < change->order ? ir_use(scope, old) : fresh);
    return (Lifted){0};
}

const OpRule assignment_rules[] = {
    {"hlfir.assign", lift_assign, false},     {"hlfir.cmpchar", lift_character_comparison, false},
    {"hlfir.where", lift_where, false},       {"acc.atomic.*", lift_atomic, false},
    {"hlfir.exactly_once", lift_once, false}, {0},
};
