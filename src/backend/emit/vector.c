/* Prints vectors (ir/lanes.h) in the vector extension that GCC and Clang share. A pointer is an
 * integer there. */
#include "backend/emit/printer.h"

#include "ir/lanes.h"
#include "ir/library.h"
#include "ir/walk.h"

static IrType element_of(IrType type) {
    return type == IR_POINTER ? IR_U64 : type;
}

void put_vector_declaration(Emitter *printer, const IrVar *variable) {
    printer->lanes = variable->lanes;
    put_frame(printer, "%tv %v;", element_of(variable->type), variable);
}

static void put_vector_operator(Emitter *printer, const IrExpr *expr, IrType type) {
    const IrExpr *a = expr->operands[0], *b = expr->operands[1];
    const char *symbol = expr->op == IR_OFFSET ? "+" : ir_op_info(expr->op)->symbol;
    /* Lanes that are masked off hold anything, so sums and products must be free to wrap. */
    bool wraps = !ir_is_real(type) && (expr->op == IR_OFFSET || expr->op == IR_SHIFT_LEFT ||
                                       (expr->op >= IR_ADD && expr->op <= IR_MULTIPLY));
    IrType bits = ir_unsigned_type(ir_type_bytes(type));
    if (!b)
        put(printer, "(%s%e)", symbol, a);
    else if (wraps)
        put(printer, "(%tv)((%tv)%e %s (%tv)%e)", type, bits, a, symbol, bits, b);
    else
        put(printer, "(%tv)(%e %s %e)", type, a, symbol, b);
}

void put_vector_expr(Emitter *printer, const IrExpr *expr) {
    const IrExpr *a = expr->operands[0], *b = expr->operands[1];
    IrType type = element_of(expr->type);
    printer->lanes = expr->lanes ? expr->lanes : a->lanes;
    if (expr->op == IR_VARIABLE)
        put(printer, "%v", expr->variable);
    else if (expr->op == IR_SPREAD)
        put(printer, "((%t)%e - (%tv){0})", type, a, type);
    else if (expr->op == IR_RAMP)
        put(printer, "(%tv){HD_RAMP}", type);
    else if (expr->op == IR_LANE)
        put(printer, "(%t)(%e)[%e]", expr->type, a, b);
    else if (expr->op == IR_LANE_BITS)
        put(printer, "HD_LANE_BITS_%d(%e)", ir_type_bytes(a->type), a);
    else if (expr->op == IR_LOAD_LANES && ir_is_all_lanes(b))
        put(printer, "HD_LANES_AT(%tv, %e)", type, a);
    else if (expr->op == IR_LOAD_LANES)
        put(printer, "(%tv)HD_LOAD_MASKED_%d(%e, %e)", type, ir_type_bytes(type), a, b);
    else if (expr->op == IR_SELECT)
        put(printer, "(%tv)HD_BLEND(%tv, %e, %e, %e)", type, a->type, a, b, expr->operands[2]);
    else if (expr->op == IR_CAST && ir_is_real(a->type) && ir_is_integer(type))
        put(printer, "HD_UNSEEN(%t, __builtin_convertvector(%e, %tv))", type, a, type);
    else if (expr->op == IR_CAST)
        put(printer, "__builtin_convertvector(%e, %tv)", a, type);
    else
        put_vector_operator(printer, expr, type);
}

/* The compiler knows which functions its processor and its C library have for vectors. It finds
 * them through a loop over the lanes, between copies that cost nothing. */
static void put_lane_loop(Emitter *printer, const IrVar *variable, const IrExpr *value) {
    IrScope *scope = &printer->scope;
    const IrExpr *lane = ir_use(scope, ir_new_scalar(scope, NULL, IR_I32));
    const IrExpr *operands[IR_MAX_OPERANDS] = {0};
    put_frame(printer, "{ %t result[HD_LANES];", variable->type);
    for (int k = 0; k < value->operand_count; k++) {
        const IrExpr *operand = value->operands[k];
        operands[k] =
            operand->lanes ? ir_use(scope, ir_new_scalar(scope, NULL, operand->type)) : operand;
        if (operand->lanes)
            put_line(printer, "%t given%d[HD_LANES]; HD_LANES_AT(%tv, given%d) = %e;",
                     operand->type, k, operand->type, k, operand);
    }
    put_frame(printer, "#pragma omp simd");
    put_frame(printer, "for (%e = 0; %e < HD_LANES; %e++) {", lane, lane, lane);
    for (int k = 0; k < value->operand_count; k++)
        if (value->operands[k]->lanes)
            put_frame(printer, "%e = given%d[%e];", operands[k], k, lane);
    put_line(printer, "result[%e] = %e; }", lane, ir_with_operands(scope, value, operands));
    put_frame(printer, "%v = HD_LANES_AT(%tv, result); }", variable, variable->type);
}

bool put_vector_statement(Emitter *printer, const IrStmt *statement) {
    const IrVar *variable = statement->variable;
    const IrExpr *const *operands = statement->operands.items;
    IrStmtKind kind = statement->kind;
    if (kind == IR_STORE_LANES) {
        IrType type = element_of(operands[1]->type);
        if (statement->flags & IR_STREAMED)
            put_line(printer, "HD_STREAM(%tv, %e, %e);", type, operands[0], operands[1]);
        else if (ir_is_all_lanes(operands[2]))
            put_line(printer, "HD_LANES_AT(%tv, %e) = %e;", type, operands[0], operands[1]);
        else
            put_line(printer, "HD_STORE_MASKED_%d(%e, (%tv)%e, %e);", ir_type_bytes(type),
                     operands[0], operands[2]->type, operands[1], operands[2]);
    } else if (kind == IR_SET_LANE) {
        put_line(printer, "%v[%e] = (%t)%e;", variable, operands[0], element_of(variable->type),
                 operands[1]);
    } else if (kind == IR_PACK) {
        begin_line(printer);
        put(printer, "%v = (%tv){", variable, element_of(variable->type));
        vector_each(operand, &statement->operands)
            put(printer, "(%t)%e, ", element_of(variable->type), *operand);
        put(printer, "};");
        end_line(printer);
    } else if (kind == IR_ASSIGN && ir_library_role(operands[0]) == LIBRARY_RECIPROCAL_ROOT) {
        put_line(printer, "%v = HD_RECIPROCAL_ROOT(%e);", variable, operands[0]->operands[0]);
    } else if (kind == IR_ASSIGN && variable->lanes &&
               (operands[0]->op == IR_MATH || operands[0]->op == IR_FMA)) {
        put_lane_loop(printer, variable, operands[0]);
    } else {
        return false;
    }
    return true;
}
