/* Array expressions and the intrinsics that make or reduce them. An expression is never stored:
 * each element is computed where a loop asks for it. */
#include "frontend/fortran/lift/lift.h"

#include "analysis/effects.h"
#include "analysis/reductions.h"

#include <float.h>
#include <string.h>

#define REDUCING_OPS                                                                               \
    "hlfir.sum hlfir.product hlfir.maxval hlfir.minval hlfir.count hlfir.any hlfir.all"
#define LOCATING_OPS "hlfir.maxloc hlfir.minloc"

typedef const IrExpr *ArrayOffsets[FIR_MOST_AXES];

LiftNesting enter_elements(Lifter *lifter, const Lifted *shape, bool is_parallel,
                           const IrExpr **offsets) {
    const IrExpr *count = element_count(lifter, shape);
    LiftNesting outer = nesting_here(lifter);
    /* In `parallel`, gangs meet only between the statements of the construct itself. */
    is_parallel &=
        !lifter->parallel_depth && (lifter->construct == IR_KERNELS || !lifter->branch_depth) &&
        (count->op != IR_CONSTANT || count->constant.integer >= FEWEST_PARALLEL_ELEMENTS);
    for (int k = shape->rank - 1; k >= 0; k--) {
        const ArrayAxis *axis = &shape->axes[k];
        const IrExpr *first = axis->origin ? axis->origin : axis->lower, *index = first;
        IrStmt *loop =
            enter_loop_of(lifter, NULL, first, index_sum(lifter, first, unclamped(axis->extent)),
                          is_parallel ? independent_loop(lifter, outer.statement) : (IrLoop){0},
                          &index)
                .statement;
        outer.statement = outer.statement ? outer.statement : loop;
        offsets[k] = index_difference(lifter, index, first);
    }
    return outer;
}

const IrExpr *number_of_element(Lifter *lifter, const Lifted *array, const IrExpr *const *offsets) {
    Lifted element = element_of(lifter, array, offsets);
    return element.value ? element.value : load_scalar(lifter, &element);
}

static const Lifted *array_operand(Lifter *lifter, const MlirOp *op, int k, int rank) {
    const Lifted *array = lifted_operand(lifter, op, k);
    if (!array->rank || (rank && array->rank != rank) || !array->element)
        lift_refuse(lifter, "device code cannot tell the shape of this array");
    return array;
}

/* From 0; -1 without one. */
static int axis_named(Lifter *lifter, const MlirValue *dim, int rank) {
    const IrExpr *value = dim && rank > 1 ? scalar_of(lifter, dim) : NULL;
    if (value &&
        (value->op != IR_CONSTANT || value->constant.integer < 1 || value->constant.integer > rank))
        lift_refuse(lifter, "in device code, 'dim' must be a constant");
    return value ? (int)value->constant.integer - 1 : -1;
}

static Lifted lazy_array(Lifter *lifter, const MlirOp *op, int rank, const ArrayAxis *model) {
    Lifted array = place_of_type(lifter, NULL, fir_element(fir_type(mlir_result(op, 0))));
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, rank);
    for (int k = 0; k < rank; k++)
        axes[k] = (ArrayAxis){index_constant(lifter, 1), .extent = model[k].extent};
    array.lazy = op;
    array.rank = rank;
    array.axes = axes;
    return array;
}

/* ---- Reductions ---- */

typedef struct {
    const MlirOp *op;
    const Lifted *array, *mask;
    int axis; /* or -1 for all */
    ArrayOffsets offsets;
} ArrayFold;

static ArrayFold fold_of(Lifter *lifter, const MlirOp *op) {
    bool has_segments = mlir_has(op, "operandSegmentSizes");
    const MlirValue *dim = has_segments             ? mlir_optional(op, 1)
                           : op->operands.count > 1 ? mlir_operand(op, 1)
                                                    : NULL;
    const MlirValue *mask =
        has_segments && !mlir_is(op, "hlfir.count") ? mlir_optional(op, 2) : NULL;
    const Lifted *array = array_operand(lifter, op, 0, 0);
    ArrayFold fold = {op,
                      array,
                      mask ? lifted_of(lifter, mask) : NULL,
                      axis_named(lifter, dim, array->rank),
                      {0}};
    if (fold.mask && fold.mask->rank && fold.mask->rank != array->rank)
        refuse_type(lifter);
    return fold;
}

/* An intrinsic's argument may be an optional one that is absent; then `otherwise` stands for it. */
static const IrExpr *optional_element(Lifter *lifter, const Lifted *array,
                                      const IrExpr *const *offsets, int otherwise) {
    IrScope *scope = lifter->scope;
    const IrExpr *element = number_of_element(lifter, array, offsets), *presence = array->presence;
    if (!presence && array->address && array->root && array->root->is_optional)
        presence = ir_truth(scope, array->address);
    return presence
               ? ir_select(scope, presence, element, ir_integer(scope, element->type, otherwise))
               : element;
}

/* `others` are the offsets along the axes that remain. */
static LiftNesting enter_fold(Lifter *lifter, ArrayFold *fold, const IrExpr *const *others,
                              bool is_parallel) {
    Lifted shape = *fold->array;
    for (int k = 0; fold->axis >= 0 && k < shape.rank - 1; k++)
        fold->offsets[k + (k >= fold->axis)] = others[k];
    if (fold->axis >= 0)
        shape = (Lifted){.rank = 1, .axes = &shape.axes[fold->axis]};
    LiftNesting nesting = enter_elements(lifter, &shape, is_parallel,
                                         fold->offsets + (fold->axis >= 0 ? fold->axis : 0));
    if (fold->mask)
        enter_if(lifter,
                 ir_truth(lifter->scope, optional_element(lifter, fold->mask, fold->offsets, 1)));
    return nesting;
}

static const IrVar *start_total(Lifter *lifter, const char *name, IrType type,
                                const IrExpr *first) {
    const IrVar *total = new_changing(lifter, name, type);
    ir_assign(&lifter->out, total, first);
    return total;
}

static const IrExpr *finish_total(Lifter *lifter, LiftNesting nesting, const IrVar *total,
                                  IrReducer op) {
    leave(lifter, nesting);
    if (nesting.statement && nesting.statement->loop.directive)
        vector_push(lifter->arena, &nesting.statement->loop.reductions,
                    (IrReduction){.variable = total, .op = op});
    table_set(&lifter->changing, total, NULL);
    return ir_use(lifter->scope, total);
}

static const IrExpr *fold_elements(Lifter *lifter, const MlirOp *op, const IrExpr *const *others) {
    IrScope *scope = lifter->scope;
    ArrayFold fold = fold_of(lifter, op);
    IrType type = scalar_type(lifter, fir_element(fir_type(mlir_result(op, 0))));
    IrReducer reducer = mlir_is(op, "hlfir.sum hlfir.count") ? IR_REDUCE_ADD
                        : mlir_is(op, "hlfir.product")       ? IR_REDUCE_MULTIPLY
                        : mlir_is(op, "hlfir.maxval")        ? IR_REDUCE_MAX
                        : mlir_is(op, "hlfir.minval")        ? IR_REDUCE_MIN
                        : mlir_is(op, "hlfir.any")           ? IR_REDUCE_OR
                                                             : IR_REDUCE_AND;
    if (!ir_reducer_applies(reducer, type))
        refuse_type(lifter);
    const IrExpr *first = reducer == IR_REDUCE_AND || reducer == IR_REDUCE_MULTIPLY
                              ? ir_integer(scope, type, 1)
                              : ir_integer(scope, type, 0);
    if (reducer == IR_REDUCE_MAX || reducer == IR_REDUCE_MIN) {
        first = reduction_identity(
            scope, (IrReduction){.variable = &(IrVar){.type = type}, .op = reducer});
        /* Of no elements it is the largest number, and not an infinity. */
        const IrExpr *huge =
            ir_real(scope, IR_F64,
                    (reducer == IR_REDUCE_MIN ? 1 : -1) * (type == IR_F32 ? FLT_MAX : DBL_MAX));
        if (ir_is_real(type))
            first = ir_select(scope,
                              fold.mask ? ir_integer(scope, IR_I32, 0)
                                        : ir_truth(scope, element_count(lifter, fold.array)),
                              first, ir_cast(scope, type, huge));
    }
    const IrVar *total = start_total(lifter, op->name + strlen("hlfir."), type, first);
    LiftNesting nesting = enter_fold(lifter, &fold, others, lifter->construct == IR_KERNELS);
    const IrExpr *element = number_of_element(lifter, fold.array, fold.offsets);
    if (fold.array->element->is_logical)
        element = ir_truth(scope, element);
    ir_assign(&lifter->out, total,
              ir_binary(scope, ir_reducer_op(reducer), ir_use(scope, total),
                        ir_cast(scope, type, element)));
    return finish_total(lifter, nesting, total, reducer);
}

/* Gives the subscripts, from 1, of the first extreme element; one for each axis that it folds. */
static IrVars locate_extremum(Lifter *lifter, const MlirOp *op, const IrExpr *const *others) {
    IrScope *scope = lifter->scope;
    ArrayFold fold = fold_of(lifter, op);
    IrType type = scalar_type(lifter, fold.array->element);
    const IrExpr *backward =
        mlir_optional(op, 3) ? scalar_of(lifter, mlir_optional(op, 3)) : index_constant(lifter, 0);
    const IrVar *best = start_total(lifter, NULL, type, ir_integer(scope, type, 0));
    IrVars found = {0};
    for (int k = 0; !k || (fold.axis < 0 && k < fold.array->rank); k++)
        vector_push(lifter->arena, &found,
                    start_total(lifter, NULL, IR_I64, index_constant(lifter, 0)));
    LiftNesting nesting = enter_fold(lifter, &fold, others, false);
    const IrExpr *element =
                     ir_hold(&lifter->out, number_of_element(lifter, fold.array, fold.offsets)),
                 *old = ir_use(scope, best);
    const IrExpr *const reasons[] = {ir_not(scope, ir_use(scope, found.items[0])),
                                     ir_binary(scope, IR_LOGICAL_AND, ir_truth(scope, backward),
                                               ir_binary(scope, IR_EQUAL, element, old)),
                                     ir_binary(scope, IR_LOGICAL_AND,
                                               ir_binary(scope, IR_NOT_EQUAL, old, old),
                                               ir_binary(scope, IR_EQUAL, element, element))};
    const IrExpr *is_better =
        ir_binary(scope, mlir_is(op, "hlfir.maxloc") ? IR_GREATER : IR_LESS, element, old);
    for (int k = 0; k < COUNT_OF(reasons); k++)
        is_better = ir_binary(scope, IR_LOGICAL_OR, is_better, reasons[k]);
    enter_if(lifter, is_better);
    ir_assign(&lifter->out, best, element);
    for (int k = 0; k < found.count; k++)
        ir_assign(&lifter->out, found.items[k],
                  index_sum(lifter, fold.offsets[fold.axis < 0 ? k : fold.axis],
                            index_constant(lifter, 1)));
    leave(lifter, nesting);
    return found;
}

static Lifted lift_fold(Lifter *lifter, const MlirOp *op) {
    ArrayFold fold = fold_of(lifter, op);
    const FirType *type = fir_type(mlir_result(op, 0));
    if (fold.axis >= 0) {
        ArrayAxis axes[FIR_MOST_AXES];
        for (int k = 0; k < fold.array->rank - 1; k++)
            axes[k] = fold.array->axes[k + (k >= fold.axis)];
        return lazy_array(lifter, op, fold.array->rank - 1, axes);
    }
    if (!mlir_is(op, LOCATING_OPS))
        return (Lifted){.value = fold_elements(lifter, op, NULL)};
    IrVars found = locate_extremum(lifter, op, NULL);
    if (!type->rank)
        return (Lifted){.value = ir_cast(lifter->scope, scalar_type(lifter, type),
                                         ir_use(lifter->scope, found.items[0]))};
    Lifted subscripts = new_place(lifter, NULL, type, NULL, true);
    for (int k = 0; k < found.count && subscripts.rank == 1; k++) {
        Lifted each = element_at(lifter, &subscripts,
                                 (const IrExpr *[FIR_MOST_AXES]){index_constant(lifter, k)});
        store_scalar(lifter, &each, ir_use(lifter->scope, found.items[k]));
    }
    return subscripts;
}

/* Of `dot_product`, or of one element of `matmul`. */
static const IrExpr *sum_of_products(Lifter *lifter, const MlirOp *op,
                                     const IrExpr *const *offsets) {
    IrScope *scope = lifter->scope;
    const Lifted *left = array_operand(lifter, op, 0, 0), *right = array_operand(lifter, op, 1, 0);
    const FirType *element = fir_element(fir_type(mlir_result(op, 0)));
    IrType type = scalar_type(lifter, element);
    if (left->rank > 2 || right->rank > 2 || (!offsets && (left->rank == 2 || right->rank == 2)))
        refuse_type(lifter);
    const IrVar *total =
        start_total(lifter, op->name + strlen("hlfir."), type, ir_integer(scope, type, 0));
    const IrExpr *inner;
    LiftNesting nesting = enter_elements(lifter, &(Lifted){.rank = 1, .axes = right->axes},
                                         !offsets && lifter->construct == IR_KERNELS, &inner);
    const IrExpr *a = number_of_element(
        lifter, left, (ArrayOffsets){left->rank == 2 ? offsets[0] : inner, inner});
    const IrExpr *b = number_of_element(
        lifter, right, (ArrayOffsets){inner, right->rank == 2 ? offsets[left->rank - 1] : NULL});
    if (!offsets && ir_is_complex(a->type))
        a = math_call(lifter, "onj", a, NULL); /* C's name for it starts with its own `c` */
    const IrExpr *term =
        element->is_logical
            ? ir_cast(scope, type,
                      ir_binary(scope, IR_LOGICAL_AND, ir_truth(scope, a), ir_truth(scope, b)))
            : number_operation(lifter, IR_MULTIPLY, ir_cast(scope, type, a),
                               ir_cast(scope, type, b));
    ir_assign(
        &lifter->out, total,
        number_operation(lifter, element->is_logical ? IR_OR : IR_ADD, ir_use(scope, total), term));
    return finish_total(lifter, nesting, total, element->is_logical ? IR_REDUCE_OR : IR_REDUCE_ADD);
}

static Lifted lift_product(Lifter *lifter, const MlirOp *op) {
    const Lifted *left = array_operand(lifter, op, 0, 0), *right = array_operand(lifter, op, 1, 0);
    if (mlir_is(op, "hlfir.dot_product") || left->rank + right->rank == 2)
        return (Lifted){.value = sum_of_products(lifter, op, NULL)};
    ArrayAxis axes[] = {left->rank == 2 ? left->axes[0] : right->axes[1],
                        right->axes[right->rank - 1]};
    return lazy_array(lifter, op, left->rank == 2 && right->rank == 2 ? 2 : 1, axes);
}

/* ---- Rearrangements ---- */

static Lifted lift_rearranged(Lifter *lifter, const MlirOp *op) {
    const Lifted *array = array_operand(lifter, op, 0, mlir_is(op, "hlfir.transpose") ? 2 : 0);
    if (mlir_is(op, "hlfir.transpose"))
        return lazy_array(lifter, op, 2, (ArrayAxis[]){array->axes[1], array->axes[0]});
    if (!mlir_is(op, "hlfir.reshape"))
        return lazy_array(lifter, op, array->rank, array->axes);
    if (op->operands.count != 2)
        lift_refuse(lifter, "in device code, 'reshape' takes neither 'pad' nor 'order'");
    ArrayAxis axes[FIR_MOST_AXES];
    int rank = fir_type(mlir_result(op, 0))->rank;
    for (int k = 0; k < rank; k++)
        axes[k].extent = ir_cast(lifter->scope, IR_I64,
                                 number_of_element(lifter, array_operand(lifter, op, 1, 1),
                                                   (ArrayOffsets){index_constant(lifter, k)}));
    return lazy_array(lifter, op, rank, axes);
}

static Lifted reshaped_element(Lifter *lifter, const Lifted *result, const IrExpr *const *offsets) {
    IrScope *scope = lifter->scope;
    const Lifted *source = array_operand(lifter, result->lazy, 0, 0);
    const IrExpr *linear = index_constant(lifter, 0);
    ArrayOffsets own = {0};
    for (int k = result->rank - 1; k >= 0; k--)
        linear = index_sum(lifter, ir_binary(scope, IR_MULTIPLY, linear, result->axes[k].extent),
                           offsets[k]);
    for (int k = 0; k < source->rank; k++) {
        own[k] = k == source->rank - 1
                     ? linear
                     : ir_binary(scope, IR_REMAINDER, linear, source->axes[k].extent);
        linear = ir_binary(scope, IR_DIVIDE, linear, source->axes[k].extent);
    }
    return element_of(lifter, source, own);
}

static Lifted shifted_element(Lifter *lifter, const MlirOp *op, const IrExpr *const *offsets) {
    IrScope *scope = lifter->scope;
    bool is_circular = mlir_is(op, "hlfir.cshift");
    const Lifted *array = array_operand(lifter, op, 0, 0);
    const MlirValue *dim = !is_circular             ? mlir_optional(op, 3)
                           : op->operands.count > 2 ? mlir_operand(op, 2)
                                                    : NULL;
    int axis = axis_named(lifter, dim, array->rank);
    axis = axis < 0 ? 0 : axis;
    ArrayOffsets own = {0}, others = {0};
    for (int k = 0; k < array->rank; k++)
        own[k] = others[k - (k > axis)] = offsets[k];
    const Lifted *shift = lifted_operand(lifter, op, 1),
                 *boundary = is_circular || !mlir_optional(op, 2)
                                 ? NULL
                                 : lifted_of(lifter, mlir_optional(op, 2));
    if (shift->rank >= array->rank || (boundary && boundary->rank >= array->rank))
        refuse_type(lifter);
    const IrExpr *extent = array->axes[axis].extent;
    own[axis] =
        steady(lifter, index_sum(lifter, own[axis],
                                 ir_cast(scope, IR_I64, number_of_element(lifter, shift, others))));
    if (is_circular) {
        own[axis] = ir_binary(
            scope, IR_REMAINDER,
            ir_binary(scope, IR_ADD, ir_binary(scope, IR_REMAINDER, own[axis], extent), extent),
            extent);
        return element_of(lifter, array, own);
    }
    IrType type = scalar_type(lifter, array->element);
    const IrVar *result = start_total(lifter, NULL, type,
                                      boundary ? optional_element(lifter, boundary, others, 0)
                                               : ir_integer(scope, type, 0));
    LiftNesting inside =
        enter_if(lifter, ir_binary(scope, IR_LOGICAL_AND,
                                   ir_binary_with(scope, IR_GREATER_EQUAL, own[axis], 0),
                                   ir_binary(scope, IR_LESS, own[axis], extent)));
    ir_assign(&lifter->out, result, number_of_element(lifter, array, own));
    leave(lifter, inside);
    return (Lifted){.value = ir_use(scope, result)};
}

/* ---- Elements ---- */

bool is_impure_elemental(const MlirOp *op) {
    return mlir_is(op, "hlfir.elemental") && !mlir_has(op, "unordered");
}

/* An impure function is called once for each element, in order: here, unless a mask applies. */
static Lifted lift_elemental(Lifter *lifter, const MlirOp *op) {
    const Lifted *shape = lifted_operand(lifter, op, 0);
    if (!shape->rank || !shape->axes[0].extent)
        refuse_type(lifter);
    Lifted array = lazy_array(lifter, op, shape->rank, shape->axes);
    const MlirOp *around = op;
    while (around && !mlir_is(around, "hlfir.where hlfir.exactly_once"))
        around = mlir_parent(around);
    return is_impure_elemental(op) && !mlir_is(around, "hlfir.where")
               ? copy_in_memory(lifter, &array, array.element)
               : array;
}

Lifted elemental_body(Lifter *lifter, const MlirOp *op, int rank, const IrExpr *const *offsets) {
    const MlirBlock *body = mlir_entry(op, 0);
    for (int k = 0; k < rank; k++)
        lift_bind(lifter, mlir_argument(body, k),
                  (Lifted){.value = steady(
                               lifter, index_sum(lifter, offsets[k], index_constant(lifter, 1)))});
    return *lifted_operand(lifter, lift_straight(lifter, body), 0);
}

Lifted element_of(Lifter *lifter, const Lifted *array, const IrExpr *const *offsets) {
    const MlirOp *op = array->lazy;
    for (int k = 0; k < array->rank; k++)
        if (!offsets[k] || !array->axes[k].extent || !array->element)
            lift_refuse(lifter, "the arrays of this statement differ in their ranks");
    if (!op)
        return array->rank ? element_at(lifter, array, offsets) : *array;
    if (mlir_is(op, "hlfir.elemental"))
        return elemental_body(lifter, op, array->rank, offsets);
    if (mlir_is(op, "hlfir.transpose"))
        return element_of(lifter, lifted_operand(lifter, op, 0),
                          (ArrayOffsets){offsets[1], offsets[0]});
    if (mlir_is(op, "hlfir.reshape"))
        return reshaped_element(lifter, array, offsets);
    if (mlir_is(op, "hlfir.cshift hlfir.eoshift"))
        return shifted_element(lifter, op, offsets);
    if (mlir_is(op, LOCATING_OPS))
        return (Lifted){
            .value = ir_cast(lifter->scope, scalar_type(lifter, array->element),
                             ir_use(lifter->scope, locate_extremum(lifter, op, offsets).items[0]))};
    return (Lifted){.value = (mlir_is(op, "hlfir.matmul") ? sum_of_products
                                                          : fold_elements)(lifter, op, offsets)};
}

static Lifted lift_apply(Lifter *lifter, const MlirOp *op) {
    const Lifted *array = array_operand(lifter, op, 0, 0);
    ArrayOffsets offsets = {0};
    for (int k = 0; k < array->rank; k++)
        offsets[k] = index_sum(lifter, index_of_value(lifter, mlir_operand(op, k + 1)),
                               index_constant(lifter, -1));
    if (array->element->kind == FIR_SCALAR)
        return (Lifted){.value = number_of_element(lifter, array, offsets)};
    return element_of(lifter, array, offsets);
}

/* ---- Temporaries ---- */

Lifted copy_in_memory(Lifter *lifter, const Lifted *value, const FirType *type) {
    type = fir_element(type);
    Lifted place =
        new_place(lifter, value->name, type, value->rank || type->bytes < 0 ? value : NULL, true);
    copy_elements(lifter, &place, value);
    return place;
}

/* An argument in parentheses, or for `value`, comes as a variable that stands for its own value. */
static Lifted lift_associate(Lifter *lifter, const MlirOp *op) {
    const MlirOp *taken = mlir_made_by(mlir_operand(op, 0), "hlfir.as_expr");
    Lifted place = *lifted_operand(lifter, op, 0);
    if (!place.address || !place.is_contiguous || (taken && taken->operands.count == 1))
        place = copy_in_memory(lifter, &place, fir_type(mlir_result(op, 0)));
    place = with_shape(lifter, place, NULL);
    lift_bind(lifter, mlir_result(op, 1), place);
    lift_bind(lifter, mlir_result(op, 2), (Lifted){.value = ir_integer(lifter->scope, IR_I32, 0)});
    return place;
}

static Lifted lift_in_memory(Lifter *lifter, const MlirOp *op) {
    const MlirValue *shape = mlir_optional(op, 0);
    Lifted place = new_place(lifter, NULL, fir_element(fir_type(mlir_result(op, 0))),
                             shape ? lifted_of(lifter, shape) : NULL, true);
    lift_bind(lifter, mlir_argument(mlir_entry(op, 0), 0), place);
    lift_straight(lifter, mlir_entry(op, 0));
    return place;
}

static const IrExpr *has_gaps(Lifter *lifter, const Lifted *array) {
    IrScope *scope = lifter->scope;
    Lifted packed = *array;
    packed.is_contiguous = true;
    packed = with_shape(lifter, packed, array);
    const IrExpr *found = ir_integer(scope, IR_I32, 0);
    for (int k = 0; !array->is_contiguous && k < array->rank; k++)
        found =
            ir_binary(scope, IR_LOGICAL_OR, found,
                      ir_binary(scope, IR_NOT_EQUAL, array->axes[k].stride, packed.axes[k].stride));
    return found;
}

/* An array with gaps is packed for a procedure that wants none. */
static Lifted lift_copy_in(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const Lifted *array = array_operand(lifter, op, 0, 0);
    const IrExpr *needed = ir_hold(&lifter->out, has_gaps(lifter, array));
    Lifted packed = *array;
    lift_bind(lifter, mlir_result(op, 1), (Lifted){.value = needed});
    if (ir_is_constant(needed, 0))
        return packed;
    ArrayAxis *axes = arena_copy(lifter->arena, array->axes, sizeof *axes * (size_t)array->rank);
    axes[array->rank - 1].extent =
        ir_select(scope, needed, axes[array->rank - 1].extent, index_constant(lifter, 0));
    packed.axes = axes;
    Lifted room = new_place(lifter, array->name, array->element, &packed, true);
    LiftNesting nesting = enter_if(lifter, needed);
    copy_elements(lifter, &room, array);
    leave(lifter, nesting);
    room.address = ir_select(scope, needed, room.address, array->address);
    room.presence = array->presence;
    return with_shape(lifter, room, array);
}

/* The flag comes from the `hlfir.copy_in`, or for an optional argument from the branch around it.
 * The first result of either is what the procedure got. */
static Lifted lift_copy_out(Lifter *lifter, const MlirOp *op) {
    const MlirOp *packing = mlir_made_by(mlir_operand(op, 1), "hlfir.copy_in fir.if");
    const IrExpr *needed = scalar_operand(lifter, op, 1);
    if (op->operands.count < 3 || ir_is_constant(needed, 0))
        return (Lifted){0};
    if (!packing)
        lift_refuse(lifter, "device code cannot pass this section");
    const Lifted *array = array_operand(lifter, op, 2, 0);
    Lifted packed = *array;
    packed.address = address_of_place(lifter, lifted_of(lifter, mlir_result(packing, 0)));
    packed.is_contiguous = true;
    packed = with_shape(lifter, packed, array);
    LiftNesting nesting = enter_if(lifter, needed);
    copy_elements(lifter, array, &packed);
    leave(lifter, nesting);
    return (Lifted){0};
}

static Lifted lift_contiguity(Lifter *lifter, const MlirOp *op) {
    return (Lifted){.value =
                        ir_not(lifter->scope, has_gaps(lifter, array_operand(lifter, op, 0, 0)))};
}

const OpRule array_rules[] = {
    {"hlfir.elemental", lift_elemental, false},
    {"hlfir.apply", lift_apply, false},
    {REDUCING_OPS " " LOCATING_OPS, lift_fold, false},
    {"hlfir.dot_product hlfir.matmul", lift_product, false},
    {"hlfir.transpose hlfir.reshape hlfir.cshift hlfir.eoshift", lift_rearranged, false},
    {"hlfir.associate", lift_associate, false},
    {"hlfir.eval_in_mem", lift_in_memory, false},
    {"hlfir.copy_in", lift_copy_in, false},
    {"hlfir.copy_out", lift_copy_out, false},
    {"fir.is_contiguous_box", lift_contiguity, false},
    {0},
};
