#include "frontend/glue/stubs.h"

static const char *const type_names[IR_TYPE_COUNT] = {
    [IR_I8] = "signed char",     [IR_U8] = "unsigned char",  [IR_I16] = "short",
    [IR_U16] = "unsigned short", [IR_I32] = "int",           [IR_U32] = "unsigned",
    [IR_I64] = "long",           [IR_U64] = "unsigned long", [IR_F32] = "float",
    [IR_F64] = "double",         [IR_POINTER] = "char *",
};

Stub stub_new(Arena *arena) {
    return (Stub){{.arena = arena}, {.arena = arena}, .prologue.arena = arena};
}

void stub_define(Stub *stub, const IrVar *variable, const IrExpr *definition) {
    table_set(&stub->definitions, variable, (void *)definition);
}

bool stub_can_compute(const IrExpr *node) {
    IrOp op = node->op;
    if (op == IR_DIVIDE || op == IR_REMAINDER)
        return node->operands[1]->op == IR_CONSTANT && ir_is_integer(node->type) &&
               node->operands[1]->constant.integer > 0;
    return (ir_is_integer(node->type) || node->type == IR_POINTER) &&
           (op == IR_CONSTANT || op == IR_VARIABLE || op == IR_CAST || op == IR_NEGATE ||
            (op >= IR_ADD && op <= IR_XOR) || (op >= IR_MIN && op <= IR_SELECT));
}

static const char *variable_text(Stub *stub, const IrVar *variable) {
    Arena *arena = stub->prologue.arena;
    const char *name = table_get(&stub->written, variable);
    if (name)
        return name;
    name = arena_format(arena, "heddle_%d", variable->id);
    const IrExpr *definition = table_get(&stub->definitions, variable);
    if (definition) {
        const char *value = stub_value(stub, definition);
        text_format(&stub->prologue, "%s %s = %s;\n", type_names[variable->type], name, value);
    } else {
        vector_push(arena, &stub->parameters, variable);
    }
    table_set(&stub->written, variable, (void *)name);
    return name;
}

const char *stub_value(Stub *stub, const IrExpr *expr) {
    Arena *arena = stub->prologue.arena;
    const char *type = type_names[expr->type], *symbol = ir_op_info(expr->op)->symbol;
    const char *of[IR_MAX_OPERANDS] = {"", "", ""};
    for (int k = 0; k < expr->operand_count; k++)
        of[k] = stub_value(stub, expr->operands[k]);
    if (expr->op == IR_VARIABLE)
        return variable_text(stub, expr->variable);
    if (expr->op == IR_STRING)
        return expr->string.bytes;
    if (expr->op == IR_CONSTANT && ir_is_real(expr->type))
        return arena_format(arena, "(%a)", expr->constant.real);
    if (expr->op == IR_CONSTANT)
        return arena_format(arena, "((%s)%#llxUL)", type,
                            (unsigned long long)expr->constant.integer);
    if (expr->op == IR_LOAD)
        return arena_format(arena, "(*(%s *)%s)", type, of[0]);
    if (expr->op == IR_CAST || expr->op == IR_NEGATE)
        return arena_format(arena, "((%s)%s%s)", type, expr->op == IR_CAST ? "" : "-", of[0]);
    if (expr->op == IR_SELECT)
        return arena_format(arena, "(%s ? %s : %s)", of[0], of[1], of[2]);
    if (expr->op == IR_MIN || expr->op == IR_MAX)
        return arena_format(arena,
                            "({ %s heddle_a = %s, heddle_b = %s; heddle_b %c heddle_a ? "
                            "heddle_b : heddle_a; })",
                            type, of[0], of[1], expr->op == IR_MIN ? '<' : '>');
    return arena_format(arena, "(%s %s %s)", of[0], expr->op == IR_OFFSET ? "+" : symbol, of[1]);
}

void stub_open(const Stub *stub, Text *output, const char *result, const char *name) {
    text_format(output, "\n__attribute__((weak, visibility(\"hidden\"))) %s %s(%s", result, name,
                stub->parameters.count ? "" : "void");
    vector_each(parameter, &stub->parameters) {
        IrType type = ir_is_integer((*parameter)->type) ? IR_I64 : (*parameter)->type;
        text_format(output, "%s%s heddle_%d", parameter == stub->parameters.items ? "" : ", ",
                    type_names[type], (*parameter)->id);
    }
    text_format(output, ") {\n%s", text_string(&stub->prologue));
}
