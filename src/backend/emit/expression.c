/* Prints expressions. Each has exactly its IR type in both C and C++, and is an operand that binds
 * at least as tightly as a cast. */
#include "backend/emit/printer.h"

#include "analysis/effects.h"
#include "ir/evaluate.h"
#include "ir/ir_text.h"

#include <inttypes.h>
#include <math.h>

/* Such values are structs, and their operators are functions of the support code. */
static bool is_software(const Emitter *printer, IrType type) {
    return !printer->language->has_complex && (type == IR_F80 || ir_is_complex(type));
}

static void put_real(Emitter *printer, IrType type, IrValue value) {
    if (isfinite(value.real)) {
        put(printer, signbit(value.real) ? "(" : "");
        ir_print_real(printer->text, value.real);
        put(printer, "%s%s", type == IR_F32 ? "f" : "", signbit(value.real) ? ")" : "");
    } else if (type == IR_F32) {
        union {
            float real;
            uint32_t bits;
        } single = {(float)value.real};
        text_format(printer->text, "hd_f32_from_bits(0x%" PRIx32 "U)", single.bits);
    } else {
        text_format(printer->text, "hd_f64_from_bits(0x%" PRIx64 "ULL)", (uint64_t)value.integer);
    }
}

static void put_integer(Emitter *printer, IrType type, int64_t value) {
    const char *wide = printer->language->long_suffix;
    if (type == IR_U32 || type == IR_U64) {
        text_format(printer->text, "%" PRIu64 "U%s", (uint64_t)value, type == IR_U64 ? wide : "");
        return;
    }
    if (type != IR_I32 && type != IR_I64)
        put(printer, "(%t)", type);
    bool is_wide = ir_type_bytes(type) == 8;
    const char *suffix = is_wide ? wide : "";
    if (value == (is_wide ? INT64_MIN : INT32_MIN))
        put(printer, "(%l%s - 1)", value + 1, suffix);
    else
        put(printer, value < 0 ? "(%l%s)" : "%l%s", value, suffix);
}

/* A string is a named array: it has one address, and may hold wide characters or a table.
 * Equal strings are one object, since programs compare and subtract pointers into them. */
static void put_string(Emitter *printer, const IrExpr *string) {
    IrExprs *known = &printer->known_strings;
    int number = 0;
    while (number < known->count && !ir_expr_equal(known->items[number], string))
        number++;
    if (number == known->count) {
        vector_push(printer->arena, known, string);
        text_format(&printer->strings, "HD_STRING(s%d) = ", number);
        text_add_literal(&printer->strings, string->string.bytes, string->string.length);
        text_add(&printer->strings, ";\n");
    }
    put(printer, "(hd_ptr)s%d", number);
}

static void put_lookup(Emitter *printer, const IrExpr *lookup) {
    const IrExpr *offset = ir_cast(&printer->scope, IR_U64, lookup->operands[1]);
    put(printer, "(*(const %t *)(%e + %e))", lookup->type, lookup->operands[0],
        ir_binary_with(&printer->scope, IR_MIN, offset, ir_last_offset(lookup)));
}

const char *load_macro(const Emitter *printer, const IrExpr *address, unsigned flags) {
    if (flags & IR_VOLATILE)
        return "HD_LOAD_VOLATILE";
    const IrVar *base = address_root(address);
    bool may_be_global = !base || base->storage == IR_SCALAR;
    if (!(flags & IR_READ_ONLY) || !printer->language->has_read_only_loads)
        return printer->has_restrict && may_be_global ? "HD_LOAD_APART" : "HD_LOAD";
    bool is_inferred = printer->only_read && base &&
                       base->id < printer->function->scope.variable_count &&
                       printer->only_read[base->id];
    return is_inferred ? "HD_LOAD_READ_ONLY" : "HD_LOAD_READ_ONLY_FORCED";
}

static void put_load(Emitter *printer, const IrExpr *load) {
    const IrExpr *address = load->operands[0];
    bool is_global = printer->language->has_read_only_loads && load->type == IR_POINTER &&
                     load->flags == IR_READ_ONLY;
    put(printer, is_global ? "hd_known_global(%s(%t, %e))" : "%s(%t, %e)",
        load_macro(printer, address, load->flags), load->type, address);
}

static void put_cast(Emitter *printer, IrType to, const IrExpr *value) {
    IrScope *scope = &printer->scope;
    IrType from = value->type;
    if (printer->language->folds_to_minus_zero && (from == IR_F32 || from == IR_F64) &&
        ir_is_integer(to)) {
        put(printer, "(%t)%t_no_minus_zero(%e)", to, from, value);
    } else if (!is_software(printer, to) && !is_software(printer, from)) {
        put(printer, "(%t)%e", to, value);
    } else if (ir_is_complex(to) && ir_is_complex(from)) {
        put(printer, "%t_from_%s(%e)", to, ir_type_name(from), value);
    } else if (ir_is_complex(to)) {
        put(printer, "%t_complex(%e, %e)", to, ir_cast(scope, ir_part_type(to), value),
            ir_real(scope, ir_part_type(to), 0));
    } else if (ir_is_complex(from)) {
        put_expr(printer, ir_cast(scope, to, ir_unary(scope, IR_REAL, value)));
    } else if (to == IR_F80) {
        IrType through = ir_is_real(from) ? IR_F64 : from == IR_U64 ? IR_U64 : IR_I64;
        put(printer, "hd_f80_from_%s(%e)", ir_type_name(through), ir_cast(scope, through, value));
    } else {
        put(printer, "(%t)hd_f80_to_%s(%e)", to, ir_is_real(to) ? ir_type_name(to) : "u64", value);
    }
}

static void put_helper_call(Emitter *printer, IrType type, const IrExpr *expr) {
    put(printer, "%t_%s", type, ir_op_info(expr->op)->name);
    put_operands(printer, expr->operands, expr->operand_count);
}

static bool is_real_zero(const IrExpr *expr) {
    return expr->op == IR_CONSTANT && (expr->type == IR_F32 || expr->type == IR_F64) &&
           expr->constant.real == 0;
}

/* GCC 12 folds `0.0 - (double)k` to a negation, which gives -0.0, unless a call hides the cast. The
 * zero may have been a table's element or an argument, where GCC would not have seen it. */
static bool may_lose_zero(const IrExpr *expr) {
    return (expr->op == IR_SUBTRACT || expr->op == IR_ADD) &&
           (is_real_zero(expr->operands[0]) || is_real_zero(expr->operands[1]));
}

static void put_operator(Emitter *printer, const IrExpr *expr) {
    const IrExpr *a = expr->operands[0], *b = expr->operands[1];
    const char *symbol = ir_op_info(expr->op)->symbol;
    IrType type = expr->type;
    bool is_narrow = ir_type_bytes(type) < 4;
    if (is_software(printer, a->type) || may_lose_zero(expr)) {
        put_helper_call(printer, a->type, expr);
    } else if (expr->operand_count == 1) {
        put(printer, is_narrow ? "(%t)" : "", type);
        put(printer, "(%s%e)", symbol, a);
    } else if ((expr->op == IR_SHIFT_LEFT && (is_narrow || ir_is_signed(type))) ||
               (expr->op == IR_MULTIPLY && type == IR_U16)) {
        /* Shifting a negative value is undefined in C, and so is 65535 * 65535 as an int. */
        put(printer, "(%t)((%t)%e %s %e)", type, type == IR_I64 ? IR_U64 : IR_U32, a, symbol, b);
    } else {
        bool gives_bool = printer->language->is_cxx && expr->op >= IR_EQUAL;
        put(printer, is_narrow || gives_bool ? "(%t)" : "", type);
        put(printer, "(%e %s %e)", a, symbol, b);
    }
}

static void put_variable_use(Emitter *printer, const IrVar *variable) {
    if (variable->storage != IR_SCALAR)
        put(printer, "(hd_ptr)%v", variable);
    else
        put(printer, variable->width ? "%v.element[0]" : "%v", variable);
}

void put_expr(Emitter *printer, const IrExpr *expr) {
    static const char *const axes[] = {"x", "y", "z"};
    const IrExpr *a = expr->operands[0], *b = expr->operands[1];
    if (expr->lanes || expr->op >= IR_LANE) {
        put_vector_expr(printer, expr);
        return;
    }
    if (expr->flags & IR_FAST && (expr->op == IR_DIVIDE || expr->op == IR_MATH) &&
        printer->language->put_fast(printer, expr))
        return;
    switch (expr->op) {
    case IR_CONSTANT:
        if (ir_is_real(expr->type))
            put_real(printer, expr->type, expr->constant);
        else
            put_integer(printer, expr->type, expr->constant.integer);
        break;
    case IR_VARIABLE:
        put_variable_use(printer, expr->variable);
        break;
    case IR_GLOBAL:
        put(printer, "(hd_ptr)&%s", expr->global->name);
        break;
    case IR_STRING:
        put_string(printer, expr);
        break;
    case IR_LOAD:
        put_load(printer, expr);
        break;
    case IR_CAST:
        put_cast(printer, expr->type, a);
        break;
    case IR_REAL:
    case IR_IMAGINARY:
        if (is_software(printer, a->type))
            put(printer, "(%e).%s", a, ir_op_info(expr->op)->name);
        else
            put(printer, "(__%s__ %e)", ir_op_info(expr->op)->name, a);
        break;
    case IR_COMPLEX:
    case IR_MIN:
    case IR_MAX:
    case IR_FMA:
        put_helper_call(printer, expr->type, expr);
        break;
    case IR_NEGATE:
    case IR_COMPLEMENT:
    case IR_ADD:
    case IR_SUBTRACT:
    case IR_MULTIPLY:
    case IR_DIVIDE:
    case IR_REMAINDER:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_EQUAL:
    case IR_NOT_EQUAL:
    case IR_LESS:
    case IR_LESS_EQUAL:
    case IR_GREATER:
    case IR_GREATER_EQUAL:
    case IR_LOGICAL_AND:
    case IR_LOGICAL_OR:
        put_operator(printer, expr);
        break;
    case IR_OFFSET:
        put(printer, "(%e + %e)", a, b);
        break;
    case IR_SELECT:
        put(printer, "(%e ? %e : %e)", a, b, expr->operands[2]);
        break;
    case IR_MATH:
        put_library_call(printer, expr->library, expr->operands, expr->operand_count);
        break;
    case IR_LOOKUP:
        put_lookup(printer, expr);
        break;
    case IR_THREAD_INDEX:
        put(printer, "(hd_i32)threadIdx.%s", axes[expr->axis]);
        break;
    case IR_BLOCK_INDEX:
        put(printer, "(hd_i32)blockIdx.%s", axes[expr->axis]);
        break;
    case IR_GRID_SIZE:
        put(printer, "(hd_i32)gridDim.%s", axes[expr->axis]);
        break;
    case IR_ELEMENT:
        put(printer, "%v.element[%d]", a->variable, expr->axis);
        break;
    case IR_SPREAD:
    case IR_RAMP:
    case IR_LOAD_LANES:
    case IR_LANE:
    case IR_LANE_BITS:
        break;
    }
}
