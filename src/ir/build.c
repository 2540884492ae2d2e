#include "ir/build.h"

#include "ir/evaluate.h"
#include "ir/lanes.h"

#include <math.h>
#include <string.h>

enum { SIZE_CEILING = 1 << 28 };

const IrVar *ir_new_like(IrScope *scope, const IrVar *model) {
    IrVar *variable = arena_copy(scope->arena, model, sizeof *model);
    variable->id = scope->variable_count++;
    return variable;
}

const IrVar *ir_new_scalar(IrScope *scope, const char *name, IrType type) {
    return ir_new_like(scope, &(IrVar){.name = name, .type = type});
}

const IrVar *ir_new_slot(IrScope *scope, const char *name, int64_t bytes, int alignment) {
    return ir_new_like(scope, &(IrVar){.name = name,
                                       .type = IR_POINTER,
                                       .storage = IR_SLOT,
                                       .bytes = bytes,
                                       .alignment = alignment});
}

int ir_new_label(IrScope *scope) {
    return scope->label_count++;
}

/* What tells nodes of one operator apart, beside their operands. */
static uint64_t payload(const IrExpr *expr) {
    if (expr->op == IR_CONSTANT)
        return (uint64_t)expr->constant.integer;
    if (expr->op == IR_VARIABLE)
        return (uint64_t)expr->variable->id;
    if (expr->op == IR_GLOBAL)
        return (uint64_t)expr->global->index;
    if (expr->op == IR_STRING)
        return expr->string.length;
    return expr->op >= IR_THREAD_INDEX ? (uint64_t)expr->axis : 0;
}

bool ir_expr_equal(const IrExpr *a, const IrExpr *b) {
    if (a == b)
        return true;
    if (a->hash != b->hash || a->op != b->op || a->type != b->type || a->flags != b->flags ||
        payload(a) != payload(b) || (a->op == IR_MATH && a->library != b->library) ||
        (a->op == IR_GLOBAL && a->global != b->global) ||
        (a->op == IR_STRING && a->string.bytes != b->string.bytes &&
         memcmp(a->string.bytes, b->string.bytes, a->string.length) != 0))
        return false;
    for (int k = 0; k < a->operand_count; k++)
        if (!ir_expr_equal(a->operands[k], b->operands[k]))
            return false;
    return true;
}

bool ir_is_constant(const IrExpr *expr, int64_t value) {
    return expr->op == IR_CONSTANT && ir_is_integer(expr->type) && expr->constant.integer == value;
}

bool ir_is_truth(const IrExpr *expr) {
    return ir_is_comparison(expr->op) || expr->op == IR_LOGICAL_AND || expr->op == IR_LOGICAL_OR;
}

/* The operand that an operation leaves unchanged, or NULL. */
static const IrExpr *fold_identity(const IrExpr *node) {
    IrOp op = node->op;
    const IrExpr *a = node->operands[0], *b = node->operands[1];
    if (op == IR_CAST)
        return a->type == node->type ? a : NULL;
    if (op == IR_SELECT)
        return a->op == IR_CONSTANT ? node->operands[a->constant.integer ? 1 : 2] : NULL;
    if ((op == IR_REAL || op == IR_IMAGINARY) && a->op == IR_COMPLEX)
        return a->operands[op == IR_IMAGINARY];
    if (node->operand_count != 2 || op == IR_MATH)
        return NULL;
    if (op == IR_NOT_EQUAL && ir_is_truth(a) && ir_is_constant(b, 0))
        return a;
    if (op == IR_LOGICAL_AND || op == IR_LOGICAL_OR) {
        int neutral = op == IR_LOGICAL_AND;
        if (ir_is_constant(a, neutral) && ir_is_truth(b))
            return b;
        return ir_is_constant(b, neutral) && ir_is_truth(a) ? a : NULL;
    }
    bool commutes_with_zero = op == IR_ADD || op == IR_OR || op == IR_XOR;
    if (ir_is_constant(b, 0) && (commutes_with_zero || op == IR_SUBTRACT || op == IR_OFFSET ||
                                 op == IR_SHIFT_LEFT || op == IR_SHIFT_RIGHT))
        return a;
    if ((ir_is_constant(a, 0) && commutes_with_zero) || (ir_is_constant(a, 1) && op == IR_MULTIPLY))
        return b;
    if (ir_is_constant(b, 1) && (op == IR_MULTIPLY || op == IR_DIVIDE))
        return a;
    if (op == IR_MULTIPLY && ir_is_constant(b, 0) && !a->has_load)
        return b;
    return op == IR_MULTIPLY && ir_is_constant(a, 0) && !b->has_load ? a : NULL;
}

const IrExpr *ir_expr(IrScope *scope, IrExpr node) {
    if (node.operand_count > 0) {
        const IrExpr *same = fold_identity(&node);
        if (same)
            return same;
        /* Operands are folded already, so one level decides; that keeps building linear. */
        IrValue value;
        bool decided =
            node.operands[node.op == IR_LOOKUP]->op == IR_CONSTANT &&
            (node.operand_count == 1 || node.operands[1]->op == IR_CONSTANT || ir_is_truth(&node));
        decided = decided && ir_evaluate(&node, &(IrBindings){0}, &value);
        /* Devices differ in the bits of a new NaN. */
        if (decided && !(node.operand_count == 2 && ir_is_real(node.type) && isnan(value.real)))
            node = (IrExpr){.op = IR_CONSTANT, .type = node.type, .constant = value};
    }
    uint64_t hash = payload(&node) * 64 * IR_TYPE_COUNT + node.op + 64 * (uint64_t)node.type;
    node.size = 1;
    node.has_load = node.op == IR_LOAD || node.op == IR_LOAD_LANES;
    node.lanes = node.op == IR_VARIABLE                       ? node.variable->lanes
                 : node.op == IR_SPREAD || node.op == IR_RAMP ? node.axis
                                                              : 0;
    for (int k = 0; k < node.operand_count; k++) {
        hash = hash * 0x9E3779B97F4A7C15 + node.operands[k]->hash;
        node.size += node.operands[k]->size;
        node.has_load |= node.operands[k]->has_load;
        node.lanes |= node.op < IR_LANE ? node.operands[k]->lanes : 0;
    }
    node.size = node.size < SIZE_CEILING ? node.size : SIZE_CEILING;
    node.hash = (uint32_t)(hash * 0x9E3779B97F4A7C15 >> 32);
    return arena_copy(scope->arena, &node, sizeof node);
}

const IrExpr *ir_integer(IrScope *scope, IrType type, int64_t value) {
    if (ir_is_real(type) || ir_is_complex(type))
        return ir_cast(scope, type, ir_integer(scope, IR_I64, value));
    IrValue wrapped = {.integer = ir_wrap(type, value)};
    return ir_expr(scope, (IrExpr){.op = IR_CONSTANT, .type = type, .constant = wrapped});
}

const IrExpr *ir_real(IrScope *scope, IrType type, double value) {
    IrExpr node = {.op = IR_CONSTANT, .type = IR_F64, .constant.real = value};
    return ir_cast(scope, type, ir_expr(scope, node));
}

const IrExpr *ir_use(IrScope *scope, const IrVar *variable) {
    IrExpr node = {.op = IR_VARIABLE, .type = variable->type, .variable = variable};
    return ir_expr(scope, node);
}

static const IrExpr *of_one(IrScope *scope, IrOp op, IrType type, const IrExpr *value) {
    return ir_expr(scope,
                   (IrExpr){.op = op, .type = type, .operand_count = 1, .operands = {value}});
}

const IrExpr *ir_load(IrScope *scope, IrType type, const IrExpr *address) {
    return of_one(scope, IR_LOAD, type, address);
}

const IrExpr *ir_cast(IrScope *scope, IrType type, const IrExpr *value) {
    IrType other = type == IR_POINTER ? value->type : type;
    if ((type == IR_POINTER) != (value->type == IR_POINTER) && other != IR_I64 && other != IR_U64)
        value = of_one(scope, IR_CAST, IR_I64, value);
    return of_one(scope, IR_CAST, type, value);
}

const IrExpr *ir_unary(IrScope *scope, IrOp op, const IrExpr *value) {
    bool takes_part = op == IR_REAL || op == IR_IMAGINARY;
    return of_one(scope, op, takes_part ? ir_part_type(value->type) : value->type, value);
}

const IrExpr *ir_binary(IrScope *scope, IrOp op, const IrExpr *left, const IrExpr *right) {
    IrExpr node = {.op = op, .type = left->type, .operand_count = 2, .operands = {left, right}};
    if (ir_is_comparison(op))
        node.type = left->lanes ? ir_mask_type(left->type) : IR_I32;
    else if (op == IR_COMPLEX)
        node.type = (IrType)(left->type - IR_F32 + IR_C32);
    return ir_expr(scope, node);
}

const IrExpr *ir_binary_with(IrScope *scope, IrOp op, const IrExpr *left, int64_t right) {
    return ir_binary(scope, op, left, ir_integer(scope, left->type, right));
}

const IrExpr *ir_select(IrScope *scope, const IrExpr *condition, const IrExpr *if_true,
                        const IrExpr *if_false) {
    return ir_expr(scope, (IrExpr){.op = IR_SELECT,
                                   .type = if_true->type,
                                   .operand_count = 3,
                                   .operands = {condition, if_true, if_false}});
}

const IrExpr *ir_index(IrScope *scope, const IrExpr *pointer, const IrExpr *index, int64_t stride) {
    const IrExpr *bytes = ir_binary_with(scope, IR_MULTIPLY, ir_cast(scope, IR_I64, index), stride);
    return ir_binary(scope, IR_OFFSET, pointer, bytes);
}

const IrExpr *ir_offset(IrScope *scope, const IrExpr *pointer, int64_t bytes) {
    return ir_binary(scope, IR_OFFSET, pointer, ir_integer(scope, IR_I64, bytes));
}

const IrExpr *ir_truth(IrScope *scope, const IrExpr *value) {
    return ir_binary_with(scope, IR_NOT_EQUAL, value, 0);
}

const IrExpr *ir_not(IrScope *scope, const IrExpr *value) {
    return ir_binary_with(scope, IR_EQUAL, value, 0);
}

const IrExpr *ir_has_trips(IrScope *scope, const IrStmt *loop) {
    return ir_binary(scope, loop->loop.downward ? IR_GREATER : IR_LESS,
                     loop->operands.items[IR_FOR_FIRST], loop->operands.items[IR_FOR_END]);
}

IrBuilder ir_into(const IrBuilder *builder, IrBlock *block) {
    return (IrBuilder){builder->scope, block, builder->at};
}

void ir_append(const IrBuilder *builder, IrStmt *statement) {
    vector_push(builder->scope->arena, builder->block, statement);
}

IrStmt *ir_add(const IrBuilder *builder, IrStmtKind kind, const IrVar *variable,
               const IrExpr *first, const IrExpr *second, const IrExpr *third) {
    IrStmt *statement = arena_new(builder->scope->arena, IrStmt);
    statement->kind = kind;
    statement->at = builder->at;
    statement->variable = variable;
    const IrExpr *operands[] = {first, second, third};
    for (int k = 0; k < COUNT_OF(operands); k++)
        if (operands[k])
            vector_push(builder->scope->arena, &statement->operands, operands[k]);
    ir_append(builder, statement);
    return statement;
}

void ir_declare(const IrBuilder *builder, const IrVar *variable) {
    ir_add(builder, IR_DECLARE, variable, NULL, NULL, NULL);
}

void ir_assign(const IrBuilder *builder, const IrVar *variable, const IrExpr *value) {
    ir_add(builder, IR_ASSIGN, variable, value, NULL, NULL);
}

IrStmt *ir_store(const IrBuilder *builder, const IrExpr *address, const IrExpr *value) {
    return ir_add(builder, IR_STORE, NULL, address, value, NULL);
}

IrStmt *ir_if(const IrBuilder *builder, const IrExpr *condition) {
    return ir_add(builder, IR_IF, NULL, condition, NULL, NULL);
}

IrStmt *ir_for(const IrBuilder *builder, const IrVar *index, const IrExpr *first, const IrExpr *end,
               const IrExpr *step) {
    return ir_add(builder, IR_FOR, index, first, end, step);
}

IrBuilder ir_when(const IrBuilder *builder, const IrExpr *condition) {
    return ir_into(builder, &ir_if(builder, condition)->body);
}

IrBuilder ir_count_to(const IrBuilder *builder, const IrVar *index, const IrExpr *end, int unroll) {
    IrStmt *loop = ir_for(builder, index, ir_integer(builder->scope, index->type, 0), end,
                          ir_integer(builder->scope, index->type, 1));
    loop->loop.unroll = unroll;
    return ir_into(builder, &loop->body);
}

void ir_label(const IrBuilder *builder, int label) {
    ir_add(builder, IR_LABEL, NULL, NULL, NULL, NULL)->label = label;
}

void ir_goto(const IrBuilder *builder, int label) {
    ir_add(builder, IR_GOTO, NULL, NULL, NULL, NULL)->label = label;
}

void ir_goto_if(const IrBuilder *builder, const IrExpr *condition, int label) {
    IrBuilder leaving = ir_when(builder, condition);
    ir_goto(&leaving, label);
}

const IrExpr *ir_hold(const IrBuilder *builder, const IrExpr *value) {
    if (value->op == IR_CONSTANT)
        return value;
    const IrVar *held =
        ir_new_like(builder->scope, &(IrVar){.type = value->type, .lanes = value->lanes});
    ir_assign(builder, held, value);
    return ir_use(builder->scope, held);
}

bool ir_expand_block(IrScope *scope, IrBlock *block, IrExpand *expand, void *context) {
    IrBlock out = {0};
    bool replaced = false;
    vector_each(statement, block) {
        IrBuilder builder = {scope, &out, (*statement)->at};
        if (expand(&builder, *statement, context)) {
            replaced = true;
            continue;
        }
        replaced |= ir_expand_block(scope, &(*statement)->body, expand, context);
        replaced |= ir_expand_block(scope, &(*statement)->otherwise, expand, context);
        ir_append(&builder, *statement);
    }
    *block = out;
    return replaced;
}
