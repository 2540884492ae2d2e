/* `firstprivate` and `lastprivate` on a loop, which only OpenMP has.
 *
 *     for i, lastprivate(x): x = f(i)    ->    for i: x' = f(i); if (i is the last) x = x'
 */
#include "frontend/c/lower/loop_form.h"

#include "analysis/iteration.h"
#include "frontend/c/lower/region_parts.h"

static bool is_index(const LoopNest *nest, const Symbol *symbol) {
    vector_each(form, &nest->forms)
        if (form->index == symbol)
            return true;
    return false;
}

static bool is_read_later(Body *body, const LoopForm *form) {
    return !mere_index(body, form->loop) ||
           (body->capturing && clause_naming(body->capturing->site.directive, CLAUSE_COPY,
                                             CLAUSE_PRESENT, form->index->name));
}

/* Before the indices are hidden. OpenMP leaves those of `simd` and `loop` as C would. */
void find_last_values(Body *body, LoopNest *nest) {
    const Marker *marker = nest->marker;
    vector_each(item, &marker->items) {
        if (item->clause->kind != CLAUSE_LASTPRIVATE ||
            (marker->directive->shares_last_values && !is_index(nest, item->root)))
            continue;
        if (as_variable(item->base) != item->root || item->has_sections || !nest->forms.count ||
            (nest->forms.count < marker->count))
            refuse(body, marker->start,
                   "lastprivate(%s) needs tightly nested loops that can be counted, and a whole "
                   "variable",
                   item->name);
        else if (mentions(&nest->uses, item->root) || is_index(nest, item->root))
            vector_push(body->arena, &nest->last_values,
                        (LastValue){item->root, variable_place(body, item->root, marker->start)});
    }
    vector_each(form, &nest->forms)
        if (directive_keeps_index(marker->directive, form->index->name) && !form->declares_index &&
            is_read_later(body, form) && !own_item(marker, form->index, CLAUSE_LASTPRIVATE))
            vector_push(body->arena, &nest->last_values,
                        (LastValue){form->index, variable_place(body, form->index, marker->start)});
}

void declare_last_copies(Body *body, LoopNest *nest) {
    vector_each(last, &nest->last_values)
        if (!is_index(nest, last->symbol))
            bind_inside(body, nest, last->symbol, declare_variable(body, last->symbol));
}

/* Those of a compute construct's own `firstprivate` are its gangs'. */
void declare_first_copies(Body *body, LoopNest *nest) {
    vector_each(item, &nest->marker->items) {
        Symbol *symbol = item->root;
        if (item->clause->kind != CLAUSE_FIRSTPRIVATE || nest->marker->directive->has_loop ||
            is_index(nest, symbol) || !mentions(&nest->uses, symbol) ||
            (type_is_scalar(symbol->type) && !may_change(&nest->uses, symbol)))
            continue;
        unsigned at = nest->marker->start;
        const IrExpr *first = load_place(body, variable_place(body, symbol, at));
        Binding copy = type_is_scalar(symbol->type) ? declare_variable(body, symbol)
                                                    : declare_private(body, item, first);
        bind_inside(body, nest, symbol, copy);
        if (type_is_scalar(symbol->type))
            store_place(body, variable_place(body, symbol, at), first);
    }
}

void copy_last_values(Body *body, const LoopNest *nest) {
    if (!nest->last_values.count)
        return;
    IrScope *scope = body->scope;
    const IrExpr *is_last = ir_integer(scope, IR_I32, 1);
    vector_each(loop, &nest->loops)
        is_last = ir_binary(scope, IR_LOGICAL_AND, is_last, is_last_iteration(scope, *loop));
    IrBlock *block = body->out.block;
    body->out.block = &ir_if(&body->out, is_last)->body;
    vector_each(last, &nest->last_values) {
        unsigned at = nest->marker->start;
        const IrExpr *value = load_place(body, variable_place(body, last->symbol, at));
        vector_each(form, &nest->forms)
            if (form->index == last->symbol)
                value = next_index(body, form, value);
        if (type_is_scalar(last->symbol->type))
            store_place(body, last->home, value);
        else
            ir_add(&body->out, IR_COPY, NULL, last->home.address, value,
                   size_of(body, last->symbol->type, at));
    }
    body->out.block = block;
}
