/* Expressions, but for calls. */
#include "frontend/c/lower/lower.h"

#include "analysis/reductions.h"
#include "frontend/arithmetic.h"
#include "ir/walk.h"

/* A longer chain of operators is cut into statements, so that no later walk goes very deep. */
enum { MAX_CHAIN = 100 };

const IrExpr *convert(Body *body, const Type *type, const IrExpr *value) {
    if (!type_is_scalar(type))
        return value;
    return ir_cast(body->scope, type->ir,
                   type->kind == TYPE_BOOL ? ir_truth(body->scope, value) : value);
}

static IrType real_part(IrType type) {
    return ir_is_complex(type) ? ir_part_type(type) : type;
}

/* The usual arithmetic conversions (C11 6.3.1.8), whose ranks are the order of IrType. */
IrType common_type(IrType a, IrType b) {
    IrType real = real_part(a) > real_part(b) ? real_part(a) : real_part(b);
    if (ir_is_complex(a) || ir_is_complex(b))
        return (IrType)(real - IR_F32 + IR_C32);
    return real < IR_I32 ? IR_I32 : real;
}

const IrExpr *conjugate(Body *body, const IrExpr *value) {
    IrScope *scope = body->scope;
    value = value->size > 8 ? ir_hold(&body->out, value) : value;
    return ir_binary(scope, IR_COMPLEX, ir_unary(scope, IR_REAL, value),
                     ir_unary(scope, IR_NEGATE, ir_unary(scope, IR_IMAGINARY, value)));
}

/* The type in which signed arithmetic is done. */
static IrType wrapping(const Body *body, IrType type) {
    return body->front->input->wrap_signed && ir_is_signed(type) ? (IrType)(type + 1) : type;
}

/* The operands have one type. */
static const IrExpr *plain_operation(Body *body, IrOp op, const IrExpr *left, const IrExpr *right) {
    IrScope *scope = body->scope;
    IrType type = left->type;
    bool adds = op == IR_ADD || op == IR_SUBTRACT;
    if (ir_is_real(type) && !body->front->input->no_fma && !body->in_atomic)
        return contracted(scope, op, left, right, MAY_FUSE_LEFT | MAY_FUSE_RIGHT);
    if (!adds && op != IR_MULTIPLY && op != IR_SHIFT_LEFT)
        return ir_binary(scope, op, left, right);
    IrType used = wrapping(body, type);
    return ir_cast(scope, type,
                   ir_binary(scope, op, ir_cast(scope, used, left), ir_cast(scope, used, right)));
}

/* A real operand has no imaginary part, which differs from having one of zero (C11 G.5). */
static const IrExpr *mixed_operation(Body *body, IrOp op, IrType type, const IrExpr *left,
                                     const IrExpr *right) {
    IrScope *scope = body->scope;
    bool real_first = !ir_is_complex(left->type);
    const IrExpr *real = ir_cast(scope, ir_part_type(type), real_first ? left : right);
    const IrExpr *pair = ir_cast(scope, type, real_first ? right : left);
    if (!body->in_atomic) {
        real = real->size > 8 ? ir_hold(&body->out, real) : real;
        pair = pair->size > 8 ? ir_hold(&body->out, pair) : pair;
    }
    const IrExpr *x = ir_unary(scope, IR_REAL, pair), *y = ir_unary(scope, IR_IMAGINARY, pair);
    x = real_first ? ir_binary(scope, op, real, x) : ir_binary(scope, op, x, real);
    if (op == IR_MULTIPLY || op == IR_DIVIDE)
        y = ir_binary(scope, op, y, real);
    else if (op == IR_SUBTRACT && real_first)
        y = ir_unary(scope, IR_NEGATE, y);
    return ir_binary(scope, IR_COMPLEX, x, y);
}

static const IrExpr *arithmetic(Body *body, IrOp op, const IrExpr *left, const IrExpr *right) {
    bool shifts = op == IR_SHIFT_LEFT || op == IR_SHIFT_RIGHT;
    IrType type = left->type == IR_POINTER || right->type == IR_POINTER
                      ? IR_POINTER
                      : common_type(left->type, shifts ? IR_I32 : right->type);
    bool is_mixed = ir_is_complex(left->type) != ir_is_complex(right->type);
    if (is_mixed && !ir_is_comparison(op) && (op != IR_DIVIDE || ir_is_complex(left->type)))
        return mixed_operation(body, op, type, left, right);
    return plain_operation(body, op, ir_cast(body->scope, type, left),
                           ir_cast(body->scope, type, right));
}

/* `pointer` is the tree of the left operand. */
static const IrExpr *pointer_arithmetic(Body *body, IrOp op, const Expr *pointer,
                                        const IrExpr *left, const IrExpr *right) {
    IrScope *scope = body->scope;
    const Type *element = pointer->type->element;
    if (right->type == IR_POINTER) {
        const IrExpr *bytes = ir_binary(scope, IR_SUBTRACT, ir_cast(scope, IR_I64, left),
                                        ir_cast(scope, IR_I64, right));
        return ir_binary(scope, IR_DIVIDE, bytes, size_of(body, element, pointer->at));
    }
    if (op == IR_SUBTRACT)
        right = ir_unary(scope, IR_NEGATE, ir_cast(scope, IR_I64, right));
    return element_address(body, left, right, element, pointer->at);
}

static const IrExpr *lower_binary(Body *body, const Expr *expr) {
    const IrExpr *left = lower_value(body, operand(expr, 0));
    const IrExpr *right = lower_value(body, operand(expr, 1));
    if (expr->op == IR_COMPLEX)
        return ir_binary(body->scope, IR_COMPLEX, left, right);
    if (operand(expr, 0)->type->kind == TYPE_POINTER && !ir_is_comparison(expr->op))
        return pointer_arithmetic(body, expr->op, operand(expr, 0), left, right);
    return arithmetic(body, expr->op, left, right);
}

static const IrExpr *lower_unary(Body *body, const Expr *expr) {
    IrScope *scope = body->scope;
    const IrExpr *value = lower_value(body, operand(expr, 0));
    if (expr->kind == EXPR_PART && !ir_is_complex(value->type))
        return expr->op == IR_REAL ? value : ir_integer(scope, value->type, 0);
    if (expr->op == IR_COMPLEMENT && ir_is_complex(value->type))
        return conjugate(body, value);
    if (expr->op == IR_NEGATE)
        value = ir_cast(scope, wrapping(body, value->type), value);
    return ir_cast(scope, expr->type->ir, ir_unary(scope, expr->op, value));
}

const IrExpr *updated_value(Body *body, const Expr *update, const IrExpr *old,
                            const IrExpr *right) {
    const Expr *target = operand(update, 0);
    if (target->type->kind == TYPE_POINTER)
        return pointer_arithmetic(body, update->op, target, old, right);
    if (target->kind == EXPR_MEMBER && target->position.bit_count &&
        target->position.bit_count < 32)
        old = ir_cast(body->scope, IR_I32, old);
    return convert(body, target->type, arithmetic(body, update->op, old, right));
}

static const IrExpr *lower_assignment(Body *body, const Expr *expr, bool is_used) {
    const IrExpr *value = lower_value(body, operand(expr, 1)), *old = NULL;
    check_type(body, expr->type, expr->at);
    Lvalue place = lower_place(body, operand(expr, 0));
    bool reads_again = is_used && (place.bit_count || !type_is_scalar(place.type));
    if (reads_again && place.address)
        place.address = ir_hold(&body->out, place.address);
    if (expr->kind == EXPR_UPDATE) {
        old = load_place(body, place);
        if (is_used && expr->is_postfix)
            old = ir_hold(&body->out, old);
        value = updated_value(body, expr, old, value);
    } else {
        value = convert(body, place.type, value);
    }
    if (!is_used || expr->is_postfix) {
        store_place(body, place, value);
        return old;
    }
    if (!place.variable && !reads_again)
        value = ir_hold(&body->out, value);
    store_place(body, place, value);
    return place.variable || reads_again ? load_place(body, place) : value;
}

const IrExpr *lower_apart(Body *body, const Expr *expr, IrBlock *block, bool is_used) {
    IrBlock *outer = body->out.block;
    body->out.block = block;
    const IrExpr *value = NULL;
    if (is_used)
        value = lower_value(body, expr);
    else
        lower_effects(body, expr);
    body->out.block = outer;
    return value;
}

/* One of two values, each with the effects that lead to it. Both are NULL if none is needed. */
static const IrExpr *choose(Body *body, const IrExpr *condition, IrBlock effects[2],
                            const IrExpr *values[2]) {
    if (!effects[0].count && !effects[1].count) {
        if (!values[0])
            return NULL;
        const IrExpr *extreme = fold_extremum(body->scope, condition, values[0], values[1]);
        return extreme ? extreme : ir_select(body->scope, condition, values[0], values[1]);
    }
    const IrVar *result = values[0] ? ir_new_scalar(body->scope, NULL, values[0]->type) : NULL;
    for (int k = 0; k < 2 && result; k++) {
        IrBuilder arm = ir_into(&body->out, &effects[k]);
        ir_assign(&arm, result, values[k]);
    }
    IrStmt *branch = ir_if(&body->out, condition);
    branch->body = effects[0];
    branch->otherwise = effects[1];
    return result ? ir_use(body->scope, result) : NULL;
}

static const IrExpr *lower_logical(Body *body, const Expr *expr) {
    const IrExpr *left = lower_condition(body, operand(expr, 0));
    int needed = expr->op == IR_LOGICAL_OR;
    IrBlock effects[2] = {0};
    const IrExpr *values[2];
    values[needed] =
        ir_truth(body->scope, lower_apart(body, operand(expr, 1), &effects[needed], true));
    values[!needed] = ir_integer(body->scope, IR_I32, needed);
    if (!effects[needed].count)
        return ir_binary(body->scope, expr->op, left, values[needed]);
    return choose(body, left, effects, values);
}

static const IrExpr *lower_conditional(Body *body, const Expr *expr, bool is_used) {
    bool has_middle = expr->operands.count == 3;
    is_used &= expr->type->kind != TYPE_VOID;
    const IrExpr *first = lower_value(body, operand(expr, 0));
    first = has_middle ? first : ir_hold(&body->out, first);
    const IrExpr *condition = ir_truth(body->scope, first);
    const Expr *arms[] = {operand(expr, 1), operand(expr, expr->operands.count - 1)};
    /* Headers choose among types with constant conditions; the other arm may not lower. */
    if (has_middle && condition->op == IR_CONSTANT) {
        const IrExpr *value =
            lower_apart(body, arms[!condition->constant.integer], body->out.block, is_used);
        return is_used ? convert(body, expr->type, value) : NULL;
    }
    IrBlock effects[2] = {0};
    const IrExpr *values[2];
    for (int k = 0; k < 2; k++) {
        values[k] = k || has_middle ? lower_apart(body, arms[k], &effects[k], is_used) : first;
        values[k] = is_used ? convert(body, expr->type, values[k]) : NULL;
    }
    return choose(body, condition, effects, values);
}

static const IrExpr *lower_statements(Body *body, const Expr *expr) {
    const Stmt *block = expr->statements;
    int count = block->children.count;
    for (int k = 0; k < count - 1; k++)
        lower_statement(body, block->children.items[k]);
    const Stmt *last = block->children.items[count - 1];
    for (; last->kind == STMT_LABEL; last = last->body)
        if (last->label->first_jump)
            ir_label(&body->out, target_of(body, last->label)->label);
    if (last->kind != STMT_EXPRESSION) {
        refuse(body, last->start, "this statement expression is not supported in device code");
        return NULL;
    }
    const IrExpr *value = lower_value(body, last->value);
    return expr->type->kind == TYPE_RECORD ? copy_of_struct(body, expr->type, value)
                                           : ir_hold(&body->out, convert(body, expr->type, value));
}

static const IrExpr *lower_lvalue(Body *body, const Expr *expr) {
    Lvalue place = lower_place(body, expr);
    const IrExpr *known = look_up_in_table(body, expr, place);
    return known ? known : load_place(body, place);
}

/* NULL after an error. */
static const IrExpr *lower_node(Body *body, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_INTEGER:
        return ir_integer(body->scope, expr->type->ir, expr->integer);
    case EXPR_REAL:
        return real_constant(body->scope, expr->type->ir, expr->real);
    case EXPR_STRING:
    case EXPR_SYMBOL:
    case EXPR_LITERAL:
    case EXPR_DEREFERENCE:
    case EXPR_MEMBER:
        return lower_lvalue(body, expr);
    case EXPR_SIZE:
        return convert(body, expr->type, size_of(body, expr->measured, expr->at));
    case EXPR_CAST:
        lower_extents(body, expr->type);
        return convert(body, expr->type, lower_value(body, operand(expr, 0)));
    case EXPR_ADDRESS:
        return lower_place(body, operand(expr, 0)).address;
    case EXPR_PART:
    case EXPR_UNARY:
        return lower_unary(body, expr);
    case EXPR_BINARY:
        return lower_binary(body, expr);
    case EXPR_LOGICAL:
        return lower_logical(body, expr);
    case EXPR_ASSIGN:
    case EXPR_UPDATE:
        return lower_assignment(body, expr, true);
    case EXPR_COMMA:
        lower_effects(body, operand(expr, 0));
        return lower_value(body, operand(expr, 1));
    case EXPR_CONDITIONAL:
        return lower_conditional(body, expr, true);
    case EXPR_CALL:
        return lower_call(body, expr, true);
    case EXPR_STATEMENTS:
        return lower_statements(body, expr);
    case EXPR_LIST:
    case EXPR_UNSUPPORTED:
        break;
    }
    refuse(body, expr->at, "%s is not supported in device code",
           expr->kind == EXPR_UNSUPPORTED ? expr->problem : "an initializer list here");
    return NULL;
}

const IrExpr *lower_value(Body *body, const Expr *expr) {
    const IrExpr *value = NULL;
    if (expr->type->kind == TYPE_VOID && expr->kind != EXPR_UNSUPPORTED)
        lower_effects(body, expr);
    else if (expr->kind == EXPR_UNSUPPORTED || check_type(body, expr->type, expr->at))
        value = lower_node(body, expr);
    if (!value)
        return ir_integer(body->scope, expr->type->ir ? expr->type->ir : IR_I32, 0);
    bool cuts = expr->height % MAX_CHAIN == MAX_CHAIN - 1 && !body->in_atomic;
    return cuts ? ir_hold(&body->out, value) : value;
}

const IrExpr *lower_bound(Body *body, const Expr *bound) {
    return bound ? ir_cast(body->scope, IR_I64, lower_value(body, bound))
                 : ir_integer(body->scope, IR_I64, 0);
}

const IrExpr *lower_condition(Body *body, const Expr *expr) {
    return ir_truth(body->scope, lower_value(body, expr));
}

void lower_effects(Body *body, const Expr *expr) {
    ExprKind kind = expr->kind;
    if (kind == EXPR_ASSIGN || kind == EXPR_UPDATE) {
        lower_assignment(body, expr, false);
    } else if (kind == EXPR_CALL) {
        lower_call(body, expr, false);
    } else if (kind == EXPR_CONDITIONAL) {
        lower_conditional(body, expr, false);
    } else if (kind == EXPR_STATEMENTS) {
        lower_statement(body, expr->statements);
    } else if (kind == EXPR_LOGICAL || kind == EXPR_LITERAL || kind == EXPR_UNSUPPORTED) {
        lower_node(body, expr);
    } else {
        vector_each(each, &expr->operands)
            lower_effects(body, *each);
    }
}
