/* The clauses that loops and compute constructs share. */
#include "front/lower.h"

unsigned levels_of(const Directive *directive) {
    return (directive_clause(directive, CLAUSE_GANG) ? IR_GANG : 0U) |
           (directive_clause(directive, CLAUSE_WORKER) ? IR_WORKER : 0U) |
           (directive_clause(directive, CLAUSE_VECTOR) ? IR_VECTOR : 0U);
}

IrOrder order_of(const Body *body, const Directive *directive) {
    DirectiveKind around = body->construct ? body->construct->kind : DIRECTIVE_PARALLEL;
    if (around == DIRECTIVE_SERIAL || (directive && directive_clause(directive, CLAUSE_SEQ)))
        return IR_IN_ORDER;
    if (!directive)
        return around == DIRECTIVE_KERNELS ? IR_AUTO : IR_IN_ORDER;
    if (directive_clause(directive, CLAUSE_AUTO))
        return IR_AUTO;
    bool is_marked = directive_clause(directive, CLAUSE_INDEPENDENT) || levels_of(directive) ||
                     directive_clause(directive, CLAUSE_TILE);
    return around == DIRECTIVE_PARALLEL || is_marked ? IR_INDEPENDENT : IR_AUTO;
}

/* The pointer leads to a slot that holds just the section. */
static Binding declare_section(Body *body, const Item *item, const IrExpr *original) {
    IrScope *scope = body->scope;
    const Symbol *root = item->root;
    const Type *element = root->type->element;
    unsigned at = item->base->at;
    vector_each(section, &item->written->sections)
        if (section->through_pointer && section != item->written->sections.items)
            refuse(body, at, "a private copy of '%s', whose rows are pointers, is not supported",
                   root->name);
    const IrExpr *first = item->first ? ir_cast(scope, IR_I64, lower_value(body, item->first))
                                      : ir_integer(scope, IR_I64, 0);
    const IrExpr *bytes =
        ir_binary(scope, IR_MULTIPLY, ir_cast(scope, IR_I64, lower_value(body, item->length)),
                  size_of(body, element, at));
    const IrExpr *slot = declare_slot(body, root->name, element, bytes);
    if (original)
        ir_add(&body->out, IR_COPY, NULL, slot, element_address(body, original, first, element, at),
               bytes);
    const IrExpr *pointer =
        element_address(body, slot, ir_unary(scope, IR_NEGATE, first), element, at);
    if (!may_change(&body->uses, root))
        return (Binding){.value = item->first ? ir_hold(&body->out, pointer) : pointer,
                         .parallel_depth = body->parallel_depth};
    Binding binding = declare_variable(body, root);
    store_place(
        body, (Place){.type = root->type, .variable = binding.variable, .address = binding.address},
        pointer);
    return binding;
}

Binding declare_private(Body *body, const Item *item, const IrExpr *original) {
    const Type *type = item->root->type;
    if (type->kind == TYPE_POINTER && item->length && as_variable(item->base))
        return declare_section(body, item, original);
    if (type->kind == TYPE_POINTER && item->has_sections && as_variable(item->base))
        refuse(body, item->base->at, "a private section of '%s' needs a length", item->name);
    if (!as_variable(item->base))
        refuse(body, item->base->at, "a private copy of '%s', a part of '%s', is not supported",
               item->name, item->root->name);
    Binding binding = declare_variable(body, item->root);
    if (original && binding.address)
        ir_add(&body->out, IR_COPY, NULL, binding.address, original,
               size_of(body, type, item->base->at));
    else if (original)
        ir_assign(&body->out, binding.variable, ir_load(body->scope, type->ir, original));
    return binding;
}

bool clause_names(const Marker *marker, const Symbol *symbol, ClauseKind kind) {
    vector_each(item, &marker->items)
        if (item->root == symbol && item->clause->kind == kind && as_variable(item->base))
            return true;
    return false;
}
