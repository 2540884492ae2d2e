/* Prints the operations for which a device has a faster form under fast math. */
#include "backend/emit/printer.h"

#include "ir/library.h"

bool put_fast_for_cuda(Emitter *printer, const IrExpr *expr) {
    const char *suffix = expr->type == IR_F32 ? "f" : "";
    if (ir_divides_by_fast_root(expr)) {
        put(printer, "(%e * hd_fast_rsqrt%s(%e))", expr->operands[0], suffix,
            expr->operands[1]->operands[0]);
        return true;
    }
    const char *helper = expr->op == IR_MATH
                             ? arena_format(printer->arena, "hd_fast_%s", expr->library->name)
                             : arena_format(printer->arena, "hd_fast_divide%s", suffix);
    if (!support_defines(printer->support, helper))
        return false;
    put(printer, "%s", helper);
    put_operands(printer, expr->operands, expr->operand_count);
    return true;
}

/* The host compiler has a flag for its operators. */
bool put_fast_for_host(Emitter *printer, const IrExpr *expr) {
    const char *name = expr->op == IR_MATH ? expr->library->name : NULL;
    if (!name || expr->operands[0]->type != expr->type ||
        support_defines(printer->support, arena_format(printer->arena, "hd_%s", name)))
        return false;
    put(printer, "HD_FAST(%s)", name);
    put_operands(printer, expr->operands, expr->operand_count);
    return true;
}
