/* Calls: of the user's functions, of the devices' library, and of builtins. */
#include "frontend/c/lower/region_parts.h"

#include "frontend/c/lower/builtin.h"
#include "frontend/team_numbers.h"
#include "ir/library.h"
#include "openacc.h"

#include <math.h>
#include <string.h>

static const IrExpr *add_call(Body *body, IrStmt model, IrType result, bool is_used) {
    bool has_result = is_used && result != IR_VOID;
    IrStmt *call =
        ir_add(&body->out, IR_CALL, has_result ? ir_new_scalar(body->scope, NULL, result) : NULL,
               NULL, NULL, NULL);
    call->operands = model.operands;
    call->callee = model.callee;
    return has_result ? ir_use(body->scope, call->variable) : NULL;
}

static bool check_count(Body *body, const Expr *call, int count, bool or_more) {
    bool fits = or_more ? call->operands.count >= count : call->operands.count == count;
    if (!fits)
        refuse(body, call->at, "'%s' takes %d argument%s on a device, not %d", call->symbol->name,
               count, count == 1 ? "" : "s", call->operands.count);
    return fits;
}

static const IrExpr *call_function(Body *body, const Expr *call, bool is_used) {
    const Function *function = call->symbol->function;
    const IrFunction *callee = require_function(body->front, call->symbol, call, call->at);
    bool returns_struct = function->result->kind == TYPE_RECORD;
    Types types = parameter_types(body->arena, function, call);
    if (!callee || !check_count(body, call, callee->parameters.count - returns_struct, false) ||
        !check_count(body, call, types.count, false))
        return NULL;
    IrStmt model = {.callee.function = callee};
    const IrExpr *result = NULL;
    if (returns_struct) {
        result = declare_slot(body, NULL, function->result, NULL);
        vector_push(body->arena, &model.operands, result);
    }
    for (int k = 0; k < call->operands.count; k++) {
        const Type *type = types.items[k];
        if (type->ir != callee->parameters.items[returns_struct + k]->type)
            refuse(body, call->at,
                   "'%s' is called with other types than before; give it a prototype",
                   call->symbol->name);
        const IrExpr *value = convert(body, type, lower_value(body, operand(call, k)));
        value = type->kind == TYPE_RECORD ? copy_of_struct(body, type, value) : value;
        vector_push(body->arena, &model.operands, value);
    }
    const IrExpr *value = add_call(body, model, callee->result, is_used);
    return result ? result : value;
}

const IrExpr *call_math(Body *body, const char *name, const IrExpr *argument) {
    const char *suffix = argument->type == IR_F32 ? "f" : argument->type == IR_F80 ? "l" : "";
    const IrExpr *arguments[IR_MAX_OPERANDS] = {argument};
    return ir_math(body->scope, ir_library_find(arena_format(body->arena, "%s%s", name, suffix)),
                   arguments);
}

static const IrExpr *call_library(Body *body, const IrLibraryFunction *library, IrExprs arguments,
                                  bool is_used) {
    if (library->is_pure)
        return ir_math(body->scope, library, arguments.items);
    for (int k = 0; k < ir_library_parameter_count(library); k++)
        arguments.items[k] = ir_cast(body->scope, library->parameters[k], arguments.items[k]);
    if (!is_used && strcmp(library->name, "memset") == 0 && ir_is_constant(arguments.items[1], 0)) {
        ir_add(&body->out, IR_ZERO, NULL, arguments.items[0],
               ir_cast(body->scope, IR_I64, arguments.items[2]), NULL);
        return NULL;
    }
    return add_call(body, (IrStmt){.operands = arguments, .callee.library = library},
                    library->result, is_used);
}

/* The arguments are the results for NaN, infinite, normal, subnormal and zero, then the value. */
static const IrExpr *classify(Body *body, const IrExpr *const *arguments) {
    static const char *const tests[] = {"isnan", "isinf", "isnormal"};
    IrScope *scope = body->scope;
    const IrExpr *value = ir_hold(&body->out, arguments[5]);
    const IrExpr *result = ir_select(scope, ir_truth(scope, value), arguments[3], arguments[4]);
    for (int k = COUNT_OF(tests) - 1; k >= 0; k--)
        result = ir_select(scope, ir_truth(scope, call_math(body, tests[k], value)), arguments[k],
                           result);
    return result;
}

static const IrExpr *compare(Body *body, IrOp op, const IrExpr *const *arguments) {
    IrType type = common_type(arguments[0]->type, arguments[1]->type);
    return ir_binary(body->scope, op, ir_cast(body->scope, type, arguments[0]),
                     ir_cast(body->scope, type, arguments[1]));
}

static const IrExpr *call_builtin(Body *body, Builtin builtin, IrExprs arguments, IrType type,
                                  bool is_used) {
    IrScope *scope = body->scope;
    const IrExpr *const *values = arguments.items;
    switch (builtin.kind) {
    case BUILTIN_LIBRARY:
        return call_library(body, builtin.library, arguments, is_used);
    case BUILTIN_CLASSIFY:
        return call_math(body, builtin.name, values[0]);
    case BUILTIN_FPCLASSIFY:
        return classify(body, values);
    case BUILTIN_COMPARE:
        return compare(body, builtin.op, values);
    case BUILTIN_LESS_GREATER:
        return ir_binary(scope, IR_LOGICAL_OR, compare(body, IR_LESS, values),
                         compare(body, IR_GREATER, values));
    case BUILTIN_UNORDERED:
        return ir_binary(scope, IR_LOGICAL_OR, call_math(body, "isnan", values[0]),
                         call_math(body, "isnan", values[1]));
    case BUILTIN_INFINITY:
        return ir_real(scope, type, INFINITY);
    case BUILTIN_NAN:
        return ir_real(scope, type, NAN);
    case BUILTIN_OPERATOR:
        if (builtin.op == IR_COMPLEX)
            return ir_binary(scope, IR_COMPLEX, values[0], values[1]);
        return ir_unary(scope, builtin.op,
                        ir_cast(scope, common_type(values[0]->type, IR_C32), values[0]));
    case BUILTIN_CONJUGATE:
        return conjugate(body, ir_cast(scope, common_type(values[0]->type, IR_C32), values[0]));
    case BUILTIN_IS_HOST:
        return call_math(body, "acc_on_device", ir_integer(scope, IR_I32, acc_device_host));
    case BUILTIN_FIRST_ARGUMENT:
        return values[0];
    case BUILTIN_COPY: {
        const IrExpr *to = is_used ? ir_hold(&body->out, values[0]) : values[0];
        ir_add(&body->out, IR_COPY, NULL, to, values[1], ir_cast(scope, IR_I64, values[2]));
        return to;
    }
    case BUILTIN_NONE:
    case BUILTIN_HINT:
        break;
    }
    return NULL;
}

const IrExpr *lower_call(Body *body, const Expr *call, bool is_used) {
    Expr bound = *call;
    bound.symbol = bound_function(body->front, call->symbol);
    call = &bound;
    Builtin builtin = find_builtin(call->symbol);
    const Directive *construct = body->capturing ? body->capturing->site.directive : NULL;
    const IrExpr *value = team_query(body->scope, construct, call->symbol->name);
    if (value)
        return is_used ? convert(body, call->type, value) : NULL;
    if (builtin.kind == BUILTIN_NONE) {
        value = call_function(body, call, is_used);
    } else if (builtin.kind == BUILTIN_HINT) {
        value = ir_integer(body->scope, IR_I32, 0);
        for (int k = 0; k < call->operands.count && call->type->kind == TYPE_VOID; k++)
            lower_effects(body, operand(call, k));
    } else {
        bool or_more = builtin.kind == BUILTIN_LIBRARY ? builtin.library->is_variadic
                                                       : builtin.kind == BUILTIN_FIRST_ARGUMENT;
        if (!check_count(body, call, builtin.arguments, or_more))
            return NULL;
        int count = call->operands.count;
        IrExprs arguments = {arena_array(body->arena, const IrExpr *, count), 0, count};
        vector_each(argument, &call->operands) {
            if ((*argument)->type->kind == TYPE_RECORD)
                refuse(body, (*argument)->at, "'%s' takes no struct", call->symbol->name);
            vector_push(body->arena, &arguments, lower_value(body, *argument));
        }
        value = call_builtin(body, builtin, arguments, call->type->ir, is_used);
    }
    return value && is_used ? convert(body, call->type, value) : NULL;
}
