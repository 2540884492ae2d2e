/* Operations on numbers and logicals. */
#include "frontend/fortran/lift/lift.h"

#include "frontend/arithmetic.h"
#include "ir/library.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TERMS = 16, LARGEST_UNROLLED_POWER = 1024 };

static Lifted number(const IrExpr *value) {
    return (Lifted){.value = value};
}

static IrType result_type(Lifter *lifter, const MlirOp *op) {
    return scalar_type(lifter, fir_type(mlir_result(op, 0)));
}

/* ---- Subscripts ---- */

typedef struct {
    const IrExpr *terms[MOST_TERMS];
    int signs[MOST_TERMS], count;
    uint64_t constant;
} IndexSum;

/* Integers do not overflow, so a narrower sum may be done in 64 bits. */
static bool add_terms(IrScope *scope, IndexSum *sum, const IrExpr *expr, int sign) {
    while (expr->op == IR_CAST && ir_is_signed(expr->operands[0]->type) &&
           expr->operands[0]->type <= expr->type)
        expr = expr->operands[0];
    if (expr->op == IR_CONSTANT) {
        sum->constant += (uint64_t)sign * (uint64_t)expr->constant.integer;
        return true;
    }
    if ((expr->op == IR_ADD || expr->op == IR_SUBTRACT) &&
        (expr->type == IR_I32 || expr->type == IR_I64))
        return add_terms(scope, sum, expr->operands[0], sign) &&
               add_terms(scope, sum, expr->operands[1], expr->op == IR_ADD ? sign : -sign);
    expr = ir_cast(scope, IR_I64, expr);
    for (int k = 0; k < sum->count; k++) {
        if (sum->signs[k] == -sign && ir_expr_equal(sum->terms[k], expr)) {
            sum->signs[k] = 0;
            return true;
        }
    }
    if (sum->count == MOST_TERMS)
        return false;
    sum->terms[sum->count] = expr;
    sum->signs[sum->count++] = sign;
    return true;
}

static const IrExpr *signed_sum(Lifter *lifter, const IrExpr *a, const IrExpr *b, int sign) {
    IrScope *scope = lifter->scope;
    IndexSum sum = {0};
    if (!add_terms(scope, &sum, a, 1) || !add_terms(scope, &sum, b, sign))
        return ir_binary(scope, sign > 0 ? IR_ADD : IR_SUBTRACT, a, b);
    const IrExpr *total = index_constant(lifter, 0);
    for (int wanted = 1; wanted >= -1; wanted -= 2)
        for (int k = 0; k < sum.count; k++)
            if (sum.signs[k] == wanted)
                total = ir_binary(scope, wanted > 0 ? IR_ADD : IR_SUBTRACT, total, sum.terms[k]);
    return ir_binary_with(scope, IR_ADD, total, (int64_t)sum.constant);
}

const IrExpr *index_sum(Lifter *lifter, const IrExpr *a, const IrExpr *b) {
    return signed_sum(lifter, a, b, 1);
}

const IrExpr *index_difference(Lifter *lifter, const IrExpr *a, const IrExpr *b) {
    return signed_sum(lifter, a, b, -1);
}

const IrExpr *unclamped(const IrExpr *extent) {
    while (extent->op == IR_MAX &&
           (ir_is_constant(extent->operands[0], 0) || ir_is_constant(extent->operands[1], 0)))
        extent = extent->operands[ir_is_constant(extent->operands[0], 0)];
    return extent;
}

const IrExpr *clamped(Lifter *lifter, const IrExpr *extent) {
    return ir_binary_with(lifter->scope, IR_MAX, unclamped(extent), 0);
}

/* ---- Constants and conversions ---- */

static const IrExpr *real_of_digits(Lifter *lifter, IrType type, const char *digits) {
    IrScope *scope = lifter->scope;
    if (starts_with(digits, "0x") && type != IR_F80) {
        uint64_t bits = strtoull(digits, NULL, 16);
        union {
            uint32_t bits;
            float value;
        } narrow = {(uint32_t)bits};
        union {
            uint64_t bits;
            double value;
        } wide = {bits};
        return ir_real(scope, type, type == IR_F32 ? narrow.value : wide.value);
    }
    if (type != IR_F80)
        return ir_real(scope, type, type == IR_F32 ? strtof(digits, NULL) : strtod(digits, NULL));
    return real_constant(scope, type,
                         starts_with(digits, "0x") ? extended_from_hex(digits + strlen("0x"))
                                                   : strtold(digits, NULL));
}

static Lifted lift_constant(Lifter *lifter, const MlirOp *op) {
    IrType type = result_type(lifter, op);
    MlirSpan value = mlir_attribute(op, "value");
    return number(ir_is_real(type) && value.start
                      ? real_of_digits(lifter, type, value.start)
                      : ir_integer(lifter->scope, type, span_integer(value)));
}

/* With those of addresses, in lift_place.c, this is `fir.convert`. */
static Lifted lift_cast(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const IrExpr *value = scalar_operand(lifter, op, 0);
    IrType type = result_type(lifter, op);
    if (mlir_is(op, "arith.bitcast"))
        return number(ir_reinterpret(scope, type, value));
    if (mlir_is(op, "arith.extui arith.uitofp") && ir_is_integer(value->type))
        value = ir_cast(scope, ir_unsigned_type(ir_type_bytes(value->type)), value);
    if (fir_type(mlir_result(op, 0))->is_truth)
        value = ir_binary_with(scope, IR_AND, value, 1);
    return number(ir_cast(scope, type, value));
}

/* ---- Arithmetic ---- */

static const IrExpr *as_unsigned(const Lifter *lifter, const IrExpr *value) {
    return ir_is_integer(value->type)
               ? ir_cast(lifter->scope, ir_unsigned_type(ir_type_bytes(value->type)), value)
               : value;
}

const IrExpr *number_operation(Lifter *lifter, IrOp op, const IrExpr *left, const IrExpr *right) {
    IrScope *scope = lifter->scope;
    if (lifter->front->input->wrap_signed && left->type <= IR_I64 && op <= IR_MULTIPLY)
        return ir_cast(scope, left->type,
                       ir_binary(scope, op, as_unsigned(lifter, left), as_unsigned(lifter, right)));
    return contracted(scope, op, left, right, lifter->front->input->no_fma ? 0 : MAY_FUSE_RIGHT);
}

static Lifted lift_arithmetic(Lifter *lifter, const MlirOp *op) {
    static const struct {
        const char *names;
        IrOp op;
    } operators[] = {
        {"arith.add* fir.addc complex.add", IR_ADD},
        {"arith.sub* fir.subc complex.sub", IR_SUBTRACT},
        {"arith.mul* fir.mulc complex.mul", IR_MULTIPLY},
        {"arith.div* fir.divc complex.div", IR_DIVIDE},
        {"arith.rem*", IR_REMAINDER},
        {"arith.andi", IR_AND},
        {"arith.ori", IR_OR},
        {"arith.xori", IR_XOR},
        {"arith.shli", IR_SHIFT_LEFT},
        {"arith.shr*", IR_SHIFT_RIGHT},
        {"arith.min*", IR_MIN},
        {"arith.max*", IR_MAX},
    };
    IrScope *scope = lifter->scope;
    int k = 0;
    while (!mlir_is(op, operators[k].names))
        k++;
    IrOp kind = operators[k].op;
    IrType type = result_type(lifter, op);
    const IrExpr *left = scalar_operand(lifter, op, 0), *right = scalar_operand(lifter, op, 1);
    if (fir_type(mlir_result(op, 0))->is_truth && kind >= IR_AND && kind <= IR_XOR)
        return number(kind == IR_XOR && ir_is_constant(right, 1)
                          ? ir_not(scope, left)
                          : ir_binary(scope,
                                      kind == IR_AND  ? IR_LOGICAL_AND
                                      : kind == IR_OR ? IR_LOGICAL_OR
                                                      : IR_XOR,
                                      left, right));
    if (ir_is_real(type) && !lifter->front->input->no_fma && kind != IR_REMAINDER)
        return number(
            contracted(scope, kind, left, right,
                       (lifted_operand(lifter, op, 0)->is_closed ? 0U : MAY_FUSE_LEFT) |
                           (lifted_operand(lifter, op, 1)->is_closed ? 0U : MAY_FUSE_RIGHT)));
    if (ir_is_real(type) && kind == IR_REMAINDER)
        return number(math_call(lifter, "fmod", left, right));
    /* flang shifts by any count, and chooses afterwards. */
    if (kind == IR_SHIFT_LEFT || kind == IR_SHIFT_RIGHT)
        right = ir_binary_with(scope, IR_AND, right, 8 * ir_type_bytes(type) - 1);
    if (mlir_is(op, "arith.shli arith.shrui arith.divui arith.remui arith.minui arith.maxui"))
        return number(
            ir_cast(scope, type,
                    ir_binary(scope, kind, as_unsigned(lifter, left), as_unsigned(lifter, right))));
    if (type == IR_I64 && kind <= IR_SUBTRACT && !lifter->front->input->wrap_signed)
        return number(signed_sum(lifter, left, right, kind == IR_ADD ? 1 : -1));
    return number(number_operation(lifter, kind, left, right));
}

static Lifted lift_negation(Lifter *lifter, const MlirOp *op) {
    return number(ir_unary(lifter->scope, IR_NEGATE, scalar_operand(lifter, op, 0)));
}

static Lifted lift_parentheses(Lifter *lifter, const MlirOp *op) {
    Lifted inner = *lifted_operand(lifter, op, 0);
    inner.is_closed = true;
    return inner;
}

/* ---- Comparisons ---- */

static const IrExpr *compare_reals(IrScope *scope, int64_t predicate, const IrExpr *a,
                                   const IrExpr *b) {
    static const IrOp ordered[] = {IR_EQUAL, IR_GREATER, IR_GREATER_EQUAL, IR_LESS, IR_LESS_EQUAL};
    enum { FALSE, UNEQUAL = 6, ORDERED, NOT_EQUAL = 13, UNORDERED, TRUE };
    if (predicate == NOT_EQUAL)
        return ir_binary(scope, IR_NOT_EQUAL, a, b);
    if (predicate > ORDERED) /* the opposite of an ordered one */
        return ir_not(scope, compare_reals(scope,
                                           predicate == TRUE        ? FALSE
                                           : predicate == UNORDERED ? ORDERED
                                                                    : UNORDERED - predicate,
                                           a, b));
    if (predicate == UNEQUAL)
        return ir_binary(scope, IR_LOGICAL_OR, ir_binary(scope, IR_LESS, a, b),
                         ir_binary(scope, IR_GREATER, a, b));
    if (predicate == ORDERED)
        return ir_binary(scope, IR_LOGICAL_AND, ir_binary(scope, IR_EQUAL, a, a),
                         ir_binary(scope, IR_EQUAL, b, b));
    return predicate == FALSE ? ir_integer(scope, IR_I32, 0)
                              : ir_binary(scope, ordered[predicate - 1], a, b);
}

static Lifted lift_comparison(Lifter *lifter, const MlirOp *op) {
    static const IrOp orders[] = {IR_LESS, IR_LESS_EQUAL, IR_GREATER, IR_GREATER_EQUAL};
    IrScope *scope = lifter->scope;
    const IrExpr *a = scalar_operand(lifter, op, 0), *b = scalar_operand(lifter, op, 1);
    int64_t predicate = span_integer(mlir_attribute(op, "predicate")) & 15;
    if (!mlir_is(op, "arith.cmpi"))
        return number(compare_reals(scope, predicate, a, b));
    if (predicate < 2)
        return number(ir_binary(scope, predicate ? IR_NOT_EQUAL : IR_EQUAL, a, b));
    if (predicate > 5)
        a = as_unsigned(lifter, a), b = as_unsigned(lifter, b);
    return number(ir_binary(scope, orders[(predicate - 2) % 4], a, b));
}

/* `max` and `min` are a choice between the two values that were compared. What they make of a NaN
 * is the processor's choice, so a variable goes first, as a reduction wants it. */
static const IrExpr *extremum_chosen(Lifter *lifter, const MlirOp *op, const IrExpr *test) {
    const MlirOp *compare = mlir_made_by(mlir_operand(op, 0), "arith.cmpi arith.cmpf");
    if (!compare || mlir_operand(compare, 0) != mlir_operand(op, 1) ||
        mlir_operand(compare, 1) != mlir_operand(op, 2) ||
        (test->op != IR_GREATER && test->op != IR_LESS))
        return NULL;
    const IrExpr *a = scalar_operand(lifter, op, 1), *b = scalar_operand(lifter, op, 2);
    bool keeps_order = a->op == IR_VARIABLE && a->variable->name;
    return a->type != test->operands[0]->type
               ? NULL
               : ir_binary(lifter->scope, test->op == IR_LESS ? IR_MIN : IR_MAX,
                           keeps_order ? a : b, keeps_order ? b : a);
}

static Lifted lift_select(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const IrExpr *test = scalar_operand(lifter, op, 0);
    const Lifted *a = lifted_operand(lifter, op, 1), *b = lifted_operand(lifter, op, 2);
    if (a->value && b->value) {
        const IrExpr *extremum = extremum_chosen(lifter, op, test);
        return number(extremum ? extremum : ir_select(scope, test, a->value, b->value));
    }
    if (!b->address || b->address->op != IR_CONSTANT) {
        if (a->rank || b->rank)
            lift_refuse(lifter, "device code cannot choose between two arrays");
        note_read(lifter, a); /* the choice no longer tells whose memory it is */
        note_read(lifter, b);
        Lifted chosen = place_of_type(
            lifter,
            ir_select(scope, test, address_of_place(lifter, a), address_of_place(lifter, b)),
            a->element);
        chosen.is_pointed = true;
        return chosen;
    }
    Lifted optional = *a; /* handed on if it is there */
    optional.presence = test;
    return optional;
}

/* ---- Complex numbers ---- */

static Lifted lift_part(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const IrExpr *whole = scalar_operand(lifter, op, 0);
    MlirSpans place = mlir_list(op, "coor");
    if (!ir_is_complex(whole->type)) /* the code of a character */
        return number(ir_cast(scope, op->operands.count > 1 ? IR_I8 : result_type(lifter, op),
                              op->operands.count > 1 ? scalar_operand(lifter, op, 1) : whole));
    bool is_second = place.count ? span_integer(place.items[0]) : mlir_is(op, "complex.im");
    if (op->operands.count == 1)
        return number(ir_unary(scope, is_second ? IR_IMAGINARY : IR_REAL, whole));
    const IrExpr *part = ir_cast(scope, ir_part_type(whole->type), scalar_operand(lifter, op, 1));
    return number(is_second
                      ? ir_binary(scope, IR_COMPLEX, ir_unary(scope, IR_REAL, whole), part)
                      : ir_binary(scope, IR_COMPLEX, part, ir_unary(scope, IR_IMAGINARY, whole)));
}

static Lifted lift_complex(Lifter *lifter, const MlirOp *op) {
    const IrExpr *real = scalar_operand(lifter, op, 0);
    if (!ir_is_real(real->type))
        refuse_type(lifter);
    return number(ir_binary(lifter->scope, IR_COMPLEX, real, scalar_operand(lifter, op, 1)));
}

/* ---- Functions ---- */

const IrExpr *math_call(Lifter *lifter, const char *name, const IrExpr *a, const IrExpr *b) {
    IrType type = ir_is_complex(a->type) ? ir_part_type(a->type) : a->type;
    const IrLibraryFunction *function = ir_library_find(
        arena_format(lifter->arena, "%s%s%s", ir_is_complex(a->type) ? "c" : "", name,
                     type == IR_F32   ? "f"
                     : type == IR_F80 ? "l"
                                      : ""));
    if (!function || !function->is_pure || ir_library_parameter_count(function) != 1 + (b != NULL))
        lift_refuse(lifter, "device code has no '%s' for this type and kind", name);
    return ir_math(lifter->scope, function, (const IrExpr *[IR_MAX_OPERANDS]){a, b});
}

static Lifted lift_function(Lifter *lifter, const MlirOp *op) {
    const char *name = strrchr(op->name, '.') + 1;
    const IrExpr *a = scalar_operand(lifter, op, 0);
    const IrExpr *b = op->operands.count > 1 ? scalar_operand(lifter, op, 1) : NULL;
    if (b && op->operands.count == 3)
        return number(
            ir_expr(lifter->scope, (IrExpr){.op = IR_FMA,
                                            .type = a->type,
                                            .operand_count = 3,
                                            .operands = {a, b, scalar_operand(lifter, op, 2)}}));
    if (strcmp(name, "absi") == 0)
        return number(ir_binary(lifter->scope, IR_MAX, a, ir_unary(lifter->scope, IR_NEGATE, a)));
    name = strcmp(name, "absf") == 0        ? "fabs"
           : strcmp(name, "powf") == 0      ? "pow"
           : strcmp(name, "roundeven") == 0 ? "rint"
                                            : name;
    return number(math_call(lifter, name, a, b));
}

static Lifted lift_bit_count(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const IrExpr *value = ir_hold(&lifter->out, as_unsigned(lifter, scalar_operand(lifter, op, 0)));
    int bits = 8 * ir_type_bytes(value->type);
    bool counts_ones = mlir_is(op, "math.ctpop"), is_leading = mlir_is(op, "math.ctlz");
    const IrExpr *count = ir_math(scope,
                                  ir_library_find(counts_ones  ? "popcountl"
                                                  : is_leading ? "clzl"
                                                               : "ctzl"),
                                  (const IrExpr *[IR_MAX_OPERANDS]){value});
    if (!counts_ones)
        count = ir_select(scope, ir_truth(scope, value),
                          ir_binary_with(scope, IR_SUBTRACT, count, is_leading ? 64 - bits : 0),
                          ir_integer(scope, IR_I32, bits));
    return number(ir_cast(scope, result_type(lifter, op), count));
}

/* Bits 0 and 1 are NaNs; then come infinities, normal and subnormal numbers and zeros below zero,
 * and the same in reverse above it. */
static Lifted lift_class_test(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const IrExpr *value = ir_hold(&lifter->out, scalar_operand(lifter, op, 0));
    const IrExpr *size = ir_integer(scope, IR_I32, 1);
    size = ir_select(scope, ir_binary_with(scope, IR_EQUAL, value, 0), ir_integer(scope, IR_I32, 0),
                     size);
    size = ir_select(scope, math_call(lifter, "isnormal", value, NULL),
                     ir_integer(scope, IR_I32, 2), size);
    size = ir_select(scope, math_call(lifter, "isinf", value, NULL), ir_integer(scope, IR_I32, 3),
                     size);
    const IrExpr *bit = ir_select(scope, math_call(lifter, "signbit", value, NULL),
                                  ir_binary(scope, IR_SUBTRACT, ir_integer(scope, IR_I32, 5), size),
                                  ir_binary_with(scope, IR_ADD, size, 6));
    const IrExpr *is_nan = math_call(lifter, "isnan", value, NULL);
    int64_t wanted = span_integer(mlir_attribute(op, "bit"));
    if (wanted == 3)
        return number(is_nan);
    bit = ir_select(scope, is_nan, ir_integer(scope, IR_I32, 1), bit);
    return number(ir_binary_with(
        scope, IR_AND, ir_binary(scope, IR_SHIFT_RIGHT, ir_integer(scope, IR_I32, wanted), bit),
        1));
}

/* By squaring, in the order that the host's compiler has. */
static const IrExpr *positive_power(Lifter *lifter, const IrExpr *base, const IrExpr *exponent) {
    IrScope *scope = lifter->scope;
    const IrExpr *one = ir_integer(scope, base->type, 1), *product = NULL;
    if (exponent->op == IR_CONSTANT &&
        (uint64_t)exponent->constant.integer <= LARGEST_UNROLLED_POWER) {
        for (int64_t rest = exponent->constant.integer; rest; rest /= 2) {
            base = rest > 1 && base->operand_count ? ir_hold(&lifter->out, base) : base;
            if (rest % 2)
                product = product ? ir_binary(scope, IR_MULTIPLY, product, base) : base;
            base = ir_binary(scope, IR_MULTIPLY, base, base);
        }
        return product ? product : one;
    }
    const IrVar *variables[] = {new_changing(lifter, NULL, base->type),
                                new_changing(lifter, NULL, base->type),
                                new_changing(lifter, NULL, exponent->type)};
    const IrExpr *uses[3], *const firsts[] = {one, base, exponent};
    for (int k = 0; k < 3; k++) {
        ir_assign(&lifter->out, variables[k], firsts[k]);
        uses[k] = ir_use(scope, variables[k]);
    }
    int done = ir_new_label(scope);
    IrBuilder loop =
        ir_into(&lifter->out, &ir_add(&lifter->out, IR_REPEAT, NULL, NULL, NULL, NULL)->body);
    IrBuilder odd = ir_when(&loop, ir_truth(scope, ir_binary_with(scope, IR_AND, uses[2], 1)));
    ir_assign(&odd, variables[0], ir_binary(scope, IR_MULTIPLY, uses[0], uses[1]));
    ir_assign(&loop, variables[2], ir_binary_with(scope, IR_DIVIDE, uses[2], 2));
    IrBuilder last = ir_when(&loop, ir_not(scope, uses[2]));
    ir_goto(&last, done);
    ir_assign(&loop, variables[1], ir_binary(scope, IR_MULTIPLY, uses[1], uses[1]));
    ir_label(&lifter->out, done);
    return uses[0];
}

static Lifted lift_power(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const IrExpr *exponent = ir_hold(&lifter->out, scalar_operand(lifter, op, 1));
    const IrExpr *base = scalar_operand(lifter, op, 0), *one = ir_integer(scope, base->type, 1);
    const IrExpr *is_negative = ir_binary_with(scope, IR_LESS, exponent, 0);
    const IrExpr *size =
        ir_select(scope, is_negative, ir_unary(scope, IR_NEGATE, exponent), exponent);
    if (ir_is_integer(base->type) && !ir_is_constant(is_negative, 0)) {
        /* Only 1 and -1 have an inverse. */
        base = ir_hold(&lifter->out, base);
        const IrExpr *is_large =
            ir_binary(scope, IR_LOGICAL_OR, ir_binary_with(scope, IR_GREATER, base, 1),
                      ir_binary_with(scope, IR_LESS, base, -1));
        base = ir_select(scope, ir_binary(scope, IR_LOGICAL_AND, is_negative, is_large),
                         ir_integer(scope, base->type, 0), base);
    }
    const IrExpr *power = positive_power(lifter, base, size);
    return number(
        ir_is_integer(base->type)
            ? power
            : ir_select(scope, is_negative, ir_binary(scope, IR_DIVIDE, one, power), power));
}

const OpRule number_rules[] = {
    {"arith.constant", lift_constant, true},
    {"arith.bitcast arith.extsi arith.extui arith.extf arith.trunci arith.truncf arith.index_cast "
     "arith.sitofp arith.uitofp arith.fptosi",
     lift_cast, true},
    {"arith.addi arith.addf arith.subi arith.subf arith.muli arith.mulf arith.divsi arith.divui "
     "arith.divf arith.remsi arith.remui arith.remf arith.andi arith.ori arith.xori arith.shli "
     "arith.shrsi arith.shrui arith.min* arith.max* fir.addc fir.subc fir.mulc fir.divc "
     "complex.add "
     "complex.sub complex.mul complex.div",
     lift_arithmetic, true},
    {"arith.negf fir.negc complex.neg", lift_negation, true},
    {"hlfir.no_reassoc fir.no_reassoc", lift_parentheses, true},
    {"arith.cmpi arith.cmpf fir.cmpc", lift_comparison, true},
    {"arith.select", lift_select, true},
    {"fir.insert_value fir.extract_value complex.re complex.im", lift_part, true},
    {"complex.create", lift_complex, true},
    {"math.ctpop math.ctlz math.cttz", lift_bit_count, true},
    {"llvm.intr.is.fpclass", lift_class_test, true},
    {"math.fpowi math.ipowi complex.powi", lift_power, true},
    {"math.* complex.* llvm.intr.round llvm.intr.trunc llvm.intr.fabs", lift_function, true},
    {0},
};
