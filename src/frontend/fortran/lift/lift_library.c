/* Calls of flang's runtime and of the math library: intrinsics, `stop` and `print`. */
#include "frontend/fortran/lift/lift.h"

#include "analysis/reductions.h"
#include "frontend/team_numbers.h"
#include "ir/library.h"
#include "openacc.h"

#include <float.h>
#include <string.h>

#define RUNTIME_PREFIX "_FortranA"

/* An output statement so far, as one call of printf. */
typedef struct {
    Text format;
    IrExprs values;
} PrintedLine;

static const IrExpr *string_of(Lifter *lifter, const char *text) {
    return ir_expr(lifter->scope, (IrExpr){IR_STRING, IR_POINTER, .string = {text, strlen(text)}});
}

/* ---- stop and print ---- */

static void add_printed(Lifter *lifter, PrintedLine *line, const char *format,
                        const IrExpr *value) {
    text_add(&line->format, format);
    vector_push(lifter->arena, &line->values, steady(lifter, value));
}

static void add_printed_text(Lifter *lifter, PrintedLine *line, const MlirOp *call, int first) {
    add_printed(lifter, line, " %.*s",
                ir_cast(lifter->scope, IR_I32, scalar_operand(lifter, call, first + 1)));
    add_printed(lifter, line, "", address_of_place(lifter, lifted_operand(lifter, call, first)));
}

static void print_line(Lifter *lifter, PrintedLine *line) {
    text_add(&line->format, "\n");
    IrStmt *call = ir_add(&lifter->out, IR_CALL, NULL,
                          string_of(lifter, text_string(&line->format)), NULL, NULL);
    call->callee.library = ir_library_find("printf");
    vector_each(value, &line->values)
        vector_push(lifter->arena, &call->operands, *value);
    lifter->has_output = true;
}

static PrintedLine stop_line(Lifter *lifter, const char *message) {
    Location at = lifter->out.at;
    PrintedLine line = {{.arena = lifter->arena}, {0}};
    add_printed(lifter, &line, "%s",
                string_of(lifter, arena_format(lifter->arena, "%s:%d: %s", at.file ? at.file : "",
                                               at.line, message)));
    return line;
}

static void stop_after(Lifter *lifter, PrintedLine *line) {
    print_line(lifter, line);
    ir_add(&lifter->out, IR_CALL, NULL, NULL, NULL, NULL)->callee.library =
        ir_library_find("abort");
}

void lift_stop(Lifter *lifter, const char *message) {
    PrintedLine line = stop_line(lifter, arena_format(lifter->arena, "error: %s", message));
    stop_after(lifter, &line);
}

bool stops_program(const MlirOp *op) {
    const char *name = mlir_is(op, "fir.call") ? mlir_name(op, "callee") : NULL;
    return name && starts_with(name, RUNTIME_PREFIX) &&
           word_matches(name + strlen(RUNTIME_PREFIX),
                        "StopStatement* ReportFatalUserError Abort Exit");
}

static void lift_stop_call(Lifter *lifter, const MlirOp *call, const char *name) {
    bool has_text = strcmp(name, "StopStatementText") == 0, is_stop = starts_with(name, "Stop");
    bool is_error = is_stop && !ir_is_constant(scalar_operand(lifter, call, 1 + has_text), 0);
    PrintedLine line = stop_line(lifter, is_error                      ? "ERROR STOP"
                                         : starts_with(name, "Report") ? "error:"
                                                                       : "STOP");
    if (has_text)
        add_printed_text(lifter, &line, call, 0);
    else if (starts_with(name, "Report"))
        add_printed(lifter, &line, " %s",
                    address_of_place(lifter, lifted_operand(lifter, call, 0)));
    else if (call->operands.count && !ir_is_constant(scalar_operand(lifter, call, 0), 0))
        add_printed(lifter, &line, " %d",
                    ir_cast(lifter->scope, IR_I32, scalar_operand(lifter, call, 0)));
    stop_after(lifter, &line);
}

static void print_number(Lifter *lifter, PrintedLine *line, const IrExpr *value, bool is_logical) {
    IrScope *scope = lifter->scope;
    if (is_logical) {
        add_printed(lifter, line, " %c",
                    ir_select(scope, ir_truth(scope, value), ir_integer(scope, IR_I32, 'T'),
                              ir_integer(scope, IR_I32, 'F')));
    } else if (ir_is_complex(value->type)) {
        print_number(lifter, line, ir_unary(scope, IR_REAL, value), false);
        print_number(lifter, line, ir_unary(scope, IR_IMAGINARY, value), false);
    } else {
        add_printed(lifter, line,
                    ir_is_integer(value->type) ? " %ld"
                    : value->type == IR_F32    ? " %.9g"
                                               : " %.17g",
                    ir_cast(scope, ir_is_integer(value->type) ? IR_I64 : IR_F64, value));
    }
}

static void print_array(Lifter *lifter, PrintedLine *line, const Lifted *array) {
    const IrExpr *count = element_count(lifter, array), *offsets[FIR_MOST_AXES] = {0};
    if (count->op != IR_CONSTANT || count->constant.integer > FEWEST_PARALLEL_ELEMENTS / 2 ||
        !array->element)
        lift_refuse(lifter,
                    "device code can print only scalars and short arrays of a constant size");
    for (int64_t k = 0; k < count->constant.integer; k++) {
        int64_t rest = k;
        for (int axis = 0; axis < array->rank; axis++) {
            int64_t extent = clamped(lifter, array->axes[axis].extent)->constant.integer;
            offsets[axis] = index_constant(lifter, extent > 0 ? rest % extent : 0);
            rest /= extent > 0 ? extent : 1;
        }
        print_number(lifter, line, number_of_element(lifter, array, offsets),
                     array->element->is_logical);
    }
}

static Lifted lift_output(Lifter *lifter, const MlirOp *call, const char *name) {
    IrScope *scope = lifter->scope;
    if (strcmp(name, "BeginExternalListOutput") == 0) {
        const IrExpr *unit = scalar_operand(lifter, call, 0);
        if (!ir_is_constant(unit, 6) && !ir_is_constant(unit, 0))
            lift_refuse(lifter, "device code can write only to standard output");
        *(PrintedLine *)table_object(&lifter->prints, mlir_result(call, 0), sizeof(PrintedLine)) =
            (PrintedLine){{.arena = lifter->arena}, {0}};
        return (Lifted){0};
    }
    PrintedLine *line = table_get(&lifter->prints, mlir_operand(call, 0));
    if (!line || !word_matches(name, "Output* EndIoStatement") ||
        mlir_operand(call, 0)->block != call->block)
        lift_refuse(
            lifter,
            "the only input or output of device code is 'print *', without an implied 'do'");
    if (strcmp(name, "OutputAscii") == 0)
        add_printed_text(lifter, line, call, 1);
    else if (strcmp(name, "OutputDescriptor") == 0)
        print_array(lifter, line, lifted_operand(lifter, call, 1));
    else if (strcmp(name, "EndIoStatement") == 0)
        print_line(lifter, line);
    else
        for (int k = 1; k < call->operands.count; k++)
            print_number(lifter, line, scalar_operand(lifter, call, k),
                         strcmp(name, "OutputLogical") == 0);
    return (Lifted){.value = ir_integer(scope, IR_I32, starts_with(name, "Output"))};
}

/* ---- Numeric intrinsics ---- */

static const IrExpr *exponent_of(Lifter *lifter, const IrExpr *x) {
    IrScope *scope = lifter->scope;
    return ir_select(scope, ir_truth(scope, x),
                     ir_binary_with(scope, IR_ADD, math_call(lifter, "ilogb", x, NULL), 1),
                     ir_integer(scope, IR_I32, 0));
}

static const IrExpr *fraction_of(Lifter *lifter, const IrExpr *x) {
    return math_call(lifter, "ldexp", x,
                     ir_unary(lifter->scope, IR_NEGATE, exponent_of(lifter, x)));
}

static const IrExpr *real_intrinsic(Lifter *lifter, const MlirOp *call, const char *name) {
    IrScope *scope = lifter->scope;
    const IrExpr *x = ir_hold(&lifter->out, scalar_operand(lifter, call, 0));
    int digits = x->type == IR_F32   ? FLT_MANT_DIG
                 : x->type == IR_F64 ? DBL_MANT_DIG
                                     : LDBL_MANT_DIG;
    int least = x->type == IR_F32 ? FLT_MIN_EXP : x->type == IR_F64 ? DBL_MIN_EXP : LDBL_MIN_EXP;
    if (starts_with(name, "Exponent"))
        return exponent_of(lifter, x);
    if (starts_with(name, "Fraction"))
        return fraction_of(lifter, x);
    if (starts_with(name, "RRSpacing"))
        return math_call(lifter, "ldexp", math_call(lifter, "fabs", fraction_of(lifter, x), NULL),
                         index_constant(lifter, digits));
    if (starts_with(name, "Spacing")) {
        const IrExpr *power = ir_binary_with(
            scope, IR_MAX, ir_binary_with(scope, IR_SUBTRACT, exponent_of(lifter, x), digits),
            least - 1);
        return math_call(
            lifter, "ldexp", ir_integer(scope, x->type, 1),
            ir_select(scope, ir_truth(scope, x), power, ir_integer(scope, IR_I32, least - 1)));
    }
    const IrExpr *y = ir_hold(&lifter->out, scalar_operand(lifter, call, 1));
    if (!starts_with(name, "Mod"))
        return math_call(lifter, "scalbln", starts_with(name, "Scale") ? x : fraction_of(lifter, x),
                         y);
    const IrExpr *rest = ir_hold(&lifter->out, math_call(lifter, "fmod", x, y));
    const IrExpr *signs_differ =
        ir_binary(scope, IR_NOT_EQUAL, ir_binary_with(scope, IR_LESS, rest, 0),
                  ir_binary_with(scope, IR_LESS, y, 0));
    return starts_with(name, "ModReal")
               ? rest
               : ir_select(scope,
                           ir_binary(scope, IR_LOGICAL_AND, ir_truth(scope, rest), signs_differ),
                           ir_binary(scope, IR_ADD, rest, y), rest);
}

static bool is_absent(Lifter *lifter, const MlirValue *value) {
    const Lifted *given = lifted_of(lifter, value);
    return given->address ? given->address->op == IR_CONSTANT
                          : given->value && ir_is_constant(given->value, 0);
}

/* `norm2`, `iall`, `iany`, `iparity` and `parity`, of a whole array. The first is scaled as it
 * goes. */
static const IrExpr *whole_intrinsic(Lifter *lifter, const MlirOp *call, const char *name) {
    IrScope *scope = lifter->scope;
    const Lifted *array = lifted_operand(lifter, call, 0);
    for (int k = 3; k < call->operands.count; k++)
        if (!is_absent(lifter, mlir_operand(call, k)) && (k > 3 || array->rank > 1))
            lift_refuse(lifter, "in device code, this intrinsic takes neither 'dim' nor 'mask'");
    IrType type = scalar_type(lifter, array->element);
    const IrVar *total = new_changing(lifter, NULL, type);
    const IrExpr *offsets[FIR_MOST_AXES] = {0}, *so_far = ir_use(scope, total);
    ir_assign(&lifter->out, total, ir_integer(scope, type, starts_with(name, "IAll") ? -1 : 0));
    LiftNesting nesting = enter_elements(lifter, array, false, offsets);
    const IrExpr *element = number_of_element(lifter, array, offsets);
    ir_assign(&lifter->out, total,
              ir_is_real(type) ? math_call(lifter, "hypot", so_far, element)
                               : ir_binary(scope,
                                           starts_with(name, "IAll")   ? IR_AND
                                           : starts_with(name, "IAny") ? IR_OR
                                                                       : IR_XOR,
                                           so_far, element));
    leave(lifter, nesting);
    return so_far;
}

/* ---- Intrinsics that describe their results ---- */

static void lift_transfer(Lifter *lifter, const MlirOp *call) {
    IrScope *scope = lifter->scope;
    const Lifted *result = lifted_operand(lifter, call, 0),
                 *source = lifted_operand(lifter, call, 1);
    const FirType *type = result->element ? fir_object(result->element) : NULL;
    if (!type || !source->is_contiguous || type->rank > 1 || fir_element(type)->bytes <= 0)
        lift_refuse(lifter, "device code does not support this form of 'transfer'");
    int64_t each = fir_element(type)->bytes;
    const IrExpr *bytes = hull_bytes(lifter, source);
    ArrayAxis axis = {index_constant(lifter, 1),
                      .extent = call->operands.count > 5
                                    ? index_of_value(lifter, mlir_operand(call, 5))
                                    : ir_binary_with(scope, IR_DIVIDE,
                                                     ir_binary_with(scope, IR_ADD, bytes, each - 1),
                                                     each)};
    Lifted copy = new_place(lifter, NULL, fir_element(type),
                            type->rank ? &(Lifted){.rank = 1, .axes = &axis} : NULL, true);
    note_read(lifter, source);
    ir_add(&lifter->out, IR_COPY, NULL, copy.address, address_of_place(lifter, source),
           ir_binary(scope, IR_MIN, bytes, hull_bytes(lifter, &copy)));
    store_descriptor(lifter, result, &copy);
}

/* Its value is the source with an axis of stride 0, and so needs neither memory nor the descriptor
 * that flang's next operations take it from. */
static void lift_spread(Lifter *lifter, const MlirOp *call) {
    Lifted repeated = *lifted_operand(lifter, call, 1);
    const IrExpr *dim = scalar_operand(lifter, call, 2);
    if (dim->op != IR_CONSTANT || dim->constant.integer < 1 ||
        dim->constant.integer > repeated.rank + 1 || repeated.rank == FIR_MOST_AXES ||
        !repeated.element)
        lift_refuse(lifter, "in device code, 'dim' must be a constant");
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, repeated.rank + 1);
    int added = (int)dim->constant.integer - 1;
    for (int k = 0; k < repeated.rank; k++)
        axes[k + (k >= added)] = repeated.axes[k];
    axes[added] = (ArrayAxis){index_constant(lifter, 1),
                              clamped(lifter, index_of_value(lifter, mlir_operand(call, 3))),
                              index_constant(lifter, 0), NULL};
    repeated.axes = axes;
    repeated.rank++;
    repeated.is_contiguous = false;
    const MlirOp *load = mlir_sibling(call, 1), *declare = load;
    while (mlir_is(declare, "fir.load fir.box_* fir.shape* fir.shift arith.constant"))
        declare = mlir_sibling(declare, 1);
    if (!mlir_is(load, "fir.load") || !mlir_is(declare, "hlfir.declare"))
        lift_refuse(lifter, "device code does not support this form of 'spread'");
    for (int k = 0; k < 2; k++) {
        skip_op(lifter, k ? declare : load);
        vector_each(result, &(k ? declare : load)->results)
            lift_bind(lifter, *result, with_shape(lifter, repeated, NULL));
    }
}

/* ---- Array constructors that hold arrays ---- */

typedef struct {
    const Lifted *array;
    const IrVar *filled; /* elements so far */
} ArrayConstructor;

static const MlirValue *unconverted(const MlirValue *value) {
    while (mlir_made_by(value, "fir.convert"))
        value = mlir_operand(value->op, 0);
    return value;
}

/* flang has allocated the array if it can tell its size. */
static void begin_constructor(Lifter *lifter, const MlirOp *call) {
    const Lifted *array = NULL;
    vector_each(user, &unconverted(mlir_operand(call, 1))->users)
        if (mlir_is(*user, "fir.store"))
            array = lifted_operand(lifter, *user, 0);
    if (!array || !array->address || array->address->op == IR_CONSTANT)
        lift_refuse(lifter, "device code cannot tell the size of this array constructor");
    ArrayConstructor *own = table_object(&lifter->constructors, mlir_operand(call, 0), sizeof *own);
    *own = (ArrayConstructor){array, new_changing(lifter, NULL, IR_I64)};
    ir_assign(&lifter->out, own->filled, index_constant(lifter, 0));
}

static void extend_constructor(Lifter *lifter, const MlirOp *call) {
    IrScope *scope = lifter->scope;
    const ArrayConstructor *own = table_get(&lifter->constructors, mlir_operand(call, 0));
    const Lifted *value = lifted_of(lifter, unconverted(mlir_operand(call, 1)));
    if (!own)
        refuse_type(lifter);
    const IrExpr *filled = steady(lifter, ir_use(scope, own->filled));
    Lifted part = element_at(lifter, own->array, (const IrExpr *[FIR_MOST_AXES]){filled});
    part = with_shape(lifter, part, value->rank ? value : NULL);
    copy_elements(lifter, &part, value);
    ir_assign(&lifter->out, own->filled,
              ir_binary(scope, IR_ADD, filled, element_count(lifter, value)));
}

/* ---- Dispatch ---- */

static Lifted lift_runtime_call(Lifter *lifter, const MlirOp *call, const char *name) {
    if (starts_with(name, "io"))
        return lift_output(lifter, call, name + strlen("io"));
    if (word_matches(
            name,
            "ModReal* ModuloReal* Exponent* Fraction* RRSpacing* Spacing* Scale* SetExponent*"))
        return (Lifted){.value = real_intrinsic(lifter, call, name)};
    if (word_matches(name, "Norm2_* IAll1 IAll2 IAll4 IAll8 IAny1 IAny2 IAny4 IAny8 IParity1 "
                           "IParity2 IParity4 IParity8 Parity"))
        return (Lifted){.value = whole_intrinsic(lifter, call, name)};
    if (word_matches(name, "MapException feraiseexcept")) /* devices keep no flags */
        return (Lifted){.value = ir_integer(lifter->scope, IR_I32, 0)};
    const MlirValue *subject = mlir_operand(call, 0);
    const FortranVariable *variable = variable_under(subject);
    if (stops_program(call))
        lift_stop_call(lifter, call, name);
    else if (word_matches(name, "Transfer TransferSize"))
        lift_transfer(lifter, call);
    else if (strcmp(name, "Spread") == 0)
        lift_spread(lifter, call);
    else if (strcmp(name, "InitArrayConstructorVector") == 0)
        begin_constructor(lifter, call);
    else if (starts_with(name, "PushArrayConstructor"))
        extend_constructor(lifter, call);
    else if (strcmp(name, "PointerAssociateScalar") == 0) /* of a Cray pointer: its bounds stay */
        store_descriptor(
            lifter, lifted_of(lifter, subject),
            &(Lifted){.address = address_of_place(lifter, lifted_operand(lifter, call, 1))});
    else if (strcmp(name, "Initialize") != 0 || !variable || !variable->name ||
             !strchr(variable->name, '.')) /* a constructor sets it all */
        lift_refuse(lifter,
                    "device code does not support this statement (flang's runtime call '%s')",
                    name);
    return (Lifted){0};
}

bool lift_library_call(Lifter *lifter, const MlirOp *call, const char *name, Lifted *result) {
    IrScope *scope = lifter->scope;
    const MlirOp *callee = callee_of(call);
    if (callee && mlir_entry(callee, 0)->ops.count)
        return false;
    const IrLibraryFunction *function = ir_library_find(name);
    const IrExpr *arguments[IR_MAX_LIBRARY_PARAMETERS] = {0};
    bool is_quotient =
        word_matches(name, "__divdc3 __divsc3 __divxc3") && call->operands.count == 4;
    bool is_pure = function && function->is_pure &&
                   ir_library_parameter_count(function) == call->operands.count;
    for (int k = 0; (is_quotient || is_pure) && k < call->operands.count; k++) {
        is_pure &= fir_type(mlir_operand(call, k))->kind == FIR_SCALAR;
        arguments[k] = is_pure || is_quotient ? scalar_operand(lifter, call, k) : NULL;
    }
    if (word_matches(name, OPENMP_NUMBERINGS)) {
        result->value = team_query(scope, openmp_origin(lifter->front, lifter->root), name);
        if (!result->value)
            lift_refuse(lifter, "device code cannot call '%s': " OPENMP_UNNUMBERED, name);
    } else if (strcmp(name, "omp_is_initial_device") == 0) {
        arguments[0] = ir_integer(scope, IR_I32, acc_device_host);
        result->value = ir_cast(scope, fir_type(mlir_result(call, 0))->ir,
                                ir_math(scope, ir_library_find("acc_on_device"), arguments));
    } else if (starts_with(name, RUNTIME_PREFIX)) {
        *result = lift_runtime_call(lifter, call, name + strlen(RUNTIME_PREFIX));
    } else if (starts_with(name, "llvm.")) {
        name += strlen("llvm.");
        result->value =
            math_call(lifter, arena_substring(lifter->arena, name, strcspn(name, ".")),
                      scalar_operand(lifter, call, 0),
                      call->operands.count > 1 ? scalar_operand(lifter, call, 1) : NULL);
    } else if (is_quotient && ir_is_real(arguments[0]->type) && ir_is_real(arguments[2]->type)) {
        result->value =
            ir_binary(scope, IR_DIVIDE, ir_binary(scope, IR_COMPLEX, arguments[0], arguments[1]),
                      ir_binary(scope, IR_COMPLEX, arguments[2], arguments[3]));
    } else if (is_pure) {
        result->value = ir_math(scope, function, arguments);
    } else {
        return false;
    }
    if (result->value && call->results.count)
        result->value =
            ir_cast(scope, scalar_type(lifter, fir_type(mlir_result(call, 0))), result->value);
    return true;
}
