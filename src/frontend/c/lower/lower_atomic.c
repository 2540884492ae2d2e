/* The atomic construct. */
#include "frontend/c/lower/lower.h"

#include "frontend/arithmetic.h"

/* Does the location occur in `value` other than as an operand of its arithmetic? */
static bool hides_location(const Expr *value, const Expr *location) {
    if (same_expression(value, location))
        return false;
    if (value->kind != EXPR_BINARY && value->kind != EXPR_CAST)
        return occurs_in(location, value);
    vector_each(each, &value->operands)
        if (hides_location(*each, location))
            return true;
    return false;
}

static const IrExpr *new_value(Body *body, const AtomicForm *form, const IrVar *old) {
    const Expr *change = form->change;
    bool outer = body->in_atomic;
    const IrExpr *value;
    if (form->condition) {
        const IrExpr *chosen = convert(body, change->type, lower_value(body, form->chosen));
        body->in_atomic = true;
        vector_push(body->arena, &body->aliases, (Alias){form->location, .variable = old});
        value = ir_select(body->scope, ir_truth(body->scope, lower_value(body, form->condition)),
                          chosen, ir_use(body->scope, old));
        body->aliases.count--;
    } else if (change->kind == EXPR_UPDATE) {
        value = lower_value(body, operand(change, 1));
        body->in_atomic = true;
        value = updated_value(body, change, ir_use(body->scope, old), value);
    } else {
        body->in_atomic = true;
        vector_push(body->arena, &body->aliases, (Alias){form->location, .variable = old});
        value = convert(body, change->type, lower_value(body, operand(change, 1)));
        body->aliases.count--;
    }
    body->in_atomic = outer;
    return hold_operands(&body->out, value, old);
}

void lower_atomic(Body *body, const Stmt *construct) {
    AtomicForm form;
    unsigned at = construct->body->start;
    if (!atomic_form(construct, &form) ||
        (form.change && form.change->kind == EXPR_ASSIGN &&
         hides_location(form.condition ? form.condition : operand(form.change, 1),
                        form.location))) {
        refuse(body, at, "this statement has none of the forms that this 'atomic' allows");
        return;
    }
    const char *order = construct->marker->directive->memory_order;
    if (order) {
        refuse(body, construct->marker->start, "'atomic %s' is not supported in device code",
               order);
        return;
    }
    body->out.at = source_location(body->front->source, at);
    Lvalue place = lower_place(body, form.location);
    if (!check_type(body, place.type, at))
        return;
    if (!type_is_scalar(place.type) || place.bit_count || place.is_packed) {
        refuse(body, at, "'atomic' needs a scalar that is neither a bit-field nor packed");
        return;
    }
    if (!place.address) { /* a reduction's own copy, which no other thread sees */
        lower_statement(body, construct->body);
        return;
    }
    const IrVar *old = ir_new_scalar(body->scope, NULL, place.type->ir);
    const IrExpr *fresh = form.change ? new_value(body, &form, old) : NULL;
    ir_add(&body->out, IR_ATOMIC, old, place.address, fresh, NULL);
    if (form.capture) {
        const IrExpr *value = form.captures_old || !fresh ? ir_use(body->scope, old) : fresh;
        store_place(body, lower_place(body, form.capture),
                    convert(body, form.capture->type, value));
    }
}
