/* Reduction clauses, as the IR names what they reduce. A scalar is a variable, which stands in for
 * it if it lives in memory. Arrays and structs stay where they are, as runs of elements of one
 * type. */
#include "frontend/c/lower/loop_form.h"

#include "analysis/reductions.h"
#include "frontend/arithmetic.h"

enum { MAX_RUNS = 64 };

static bool reduction_operator(Body *body, const Item *item, const Type *type, IrReducer *op) {
    const char *word = item->clause->word;
    if (!check_type(body, type, item->base->at))
        return false;
    *op = reducer_spelled(word, type->kind == TYPE_BOOL);
    if (type_is_scalar(type) && type->kind != TYPE_POINTER && ir_reducer_applies(*op, type->ir))
        return true;
    refuse(body, item->base->at, "the reduction '%s' does not apply to the type of '%s'", word,
           item->name);
    return false;
}

/* ---- Scalars ---- */

typedef struct {
    const Item *item;
    bool found, has_other_use;
} Spelling;

static bool check_spelling(void *context, const Expr *expr) {
    Spelling *spelling = context;
    const Item *item = spelling->item;
    if (same_expression(expr, item->base)) {
        spelling->found = true;
        return false;
    }
    if (expr->kind == EXPR_ADDRESS && same_expression(operand(expr, 0), item->base))
        spelling->has_other_use = true;
    if (expr->kind == EXPR_MEMBER && item->base->kind == EXPR_MEMBER &&
        same_expression(operand(expr, 0), operand(item->base, 0)))
        return false; /* another member of the same struct */
    spelling->has_other_use |= as_variable(expr) == item->root;
    return true;
}

/* Can one variable hold what the item names, throughout `statement`? */
static bool reduces_scalar(const Item *item, const Stmt *statement) {
    if (item->has_sections || type_is_aggregate(item->base->type))
        return false;
    if (as_variable(item->base))
        return true;
    Spelling spelling = {.item = item};
    visit_statement(&(Visitor){.expression = check_spelling, .context = &spelling}, statement);
    return spelling.found && !spelling.has_other_use;
}

static bool is_construct(const LoopNest *nest) {
    return !nest->loop.directive;
}

/* Would several gangs, which all run the code around this loop, reduce into the same memory? */
static bool is_shared_by_gangs(Body *body, const LoopNest *nest, const Item *item) {
    if ((body->construct != IR_PARALLEL && !is_construct(nest)) ||
        (body->parallel_depth > 0 && !(nest->loop.levels & IR_GANG)) ||
        is_in_private_part(body, item->base))
        return false;
    return !enclosing_variable(item->base) ||
           binding_of(body, item->root, item->base->at)->parallel_depth < 0;
}

static const IrVar *stand_in(Body *body, LoopNest *nest, const Item *item) {
    if (is_shared_by_gangs(body, nest, item))
        return capture_reduction(body, item);
    Lvalue place = lower_place(body, item->base);
    if (!place.address) {
        refuse(body, item->base->at, "a loop's index cannot be a reduction's variable");
        return NULL;
    }
    place.address =
        place.address->operand_count ? ir_hold(&body->out, place.address) : place.address;
    const IrVar *variable = ir_new_scalar(body->scope, item->root->name, place.type->ir);
    ir_declare(&body->out, variable);
    ir_assign(&body->out, variable, load_place(body, place));
    vector_push(body->arena, &nest->stand_ins, (StandIn){.home = place, .variable = variable});
    return variable;
}

/* `known` is the variable that the item is already, or NULL. */
static void add_scalar(Body *body, LoopNest *nest, const Item *item, const IrVar *known) {
    IrReduction reduction = {0};
    if (!reduction_operator(body, item, item->base->type, &reduction.op))
        return;
    reduction.variable = known ? known : stand_in(body, nest, item);
    if (!reduction.variable)
        return;
    vector_each(other, &nest->loop.reductions)
        if (other->variable == reduction.variable)
            return;
    vector_push(body->arena, &nest->loop.reductions, reduction);
    const Binding *binding = table_get(&body->bindings, item->root);
    if (known)
        return;
    if (!as_variable(item->base))
        vector_push(body->arena, &body->aliases,
                    (Alias){item->base, .variable = reduction.variable});
    else if (use_of(&nest->uses, item->root).is_addressed)
        vector_push(body->arena, &nest->stand_ins,
                    (StandIn){.variable = reduction.variable, .addressed = item->root});
    else
        bind_inside(
            body, nest, item->root,
            (Binding){.variable = reduction.variable, .parallel_depth = binding->parallel_depth});
}

/* ---- Arrays and structs ---- */

static const Type *innermost_element(const Type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

/* The one scalar type that fills all of `type`, or NULL. */
static const Type *uniform_type(Body *body, const Type *type) {
    type = innermost_element(type);
    if (type->kind != TYPE_RECORD)
        return type;
    const Type *common = NULL;
    int64_t bytes = 0;
    vector_each(field, &read_record(body->front->reader, type)->fields) {
        const Type *own = uniform_type(body, field->type);
        if (!own || field->position.bit_count || field->position.is_packed ||
            (common && (own->ir != common->ir || own->kind != common->kind)))
            return NULL;
        common = own;
        bytes += field->type->bytes;
    }
    return bytes == type->bytes ? common : NULL;
}

/* `run` covers objects of `type`. False if they cannot be cut into a few runs. */
static bool add_runs(Body *body, LoopNest *nest, const Item *item, const Type *type,
                     IrReduction run) {
    IrScope *scope = body->scope;
    const Type *uniform = uniform_type(body, type);
    if (uniform) {
        run.element = uniform->ir;
        if (reduction_operator(body, item, uniform, &run.op))
            vector_push(body->arena, &nest->loop.reductions, run);
        return nest->loop.reductions.count <= MAX_RUNS;
    }
    type = innermost_element(type);
    if (run.bytes->op != IR_CONSTANT || type->record->is_union || type->bytes <= 0)
        return false;
    for (int64_t start = 0; start < run.bytes->constant.integer; start += type->bytes) {
        vector_each(field, &type->record->fields) {
            IrReduction member = run;
            member.offset =
                ir_binary_with(scope, IR_ADD, run.offset, start + field->position.offset);
            member.bytes = size_of(body, field->type, item->base->at);
            if (field->position.bit_count || field->position.is_packed ||
                !add_runs(body, nest, item, field->type, member))
                return false;
        }
    }
    return true;
}

/* Where the base starts. What leads to it is put in a variable, which the body will use too. */
static const IrExpr *base_address(Body *body, LoopNest *nest, const Item *item) {
    const Expr *pointer = item->base;
    bool is_section = pointer->type->kind == TYPE_POINTER && item->has_sections;
    if (!is_section && is_in_private_part(body, pointer))
        return lower_place(body, pointer).address;
    pointer = is_section ? pointer : access_root(pointer);
    bool is_scalar = as_variable(item->base) && !is_section && type_is_scalar(pointer->type);
    const IrExpr *value =
        is_scalar ? lower_place(body, pointer).address : lower_value(body, pointer);
    if (value->op != IR_VARIABLE) {
        const IrVar *held = ir_new_scalar(body->scope, item->root->name, IR_POINTER);
        ir_assign(&body->out, held, value);
        value = ir_use(body->scope, held);
        if (pointer->type->kind == TYPE_POINTER)
            vector_push(body->arena, &body->aliases, (Alias){pointer, .variable = value->variable});
        else if (as_variable(pointer))
            bind_inside(body, nest, item->root, (Binding){.address = value, .parallel_depth = -1});
    }
    return item->has_sections ? lower_value(body, item->base)
                              : lower_place(body, item->base).address;
}

static void add_aggregate(Body *body, LoopNest *nest, const Item *item) {
    IrScope *scope = body->scope;
    unsigned at = item->base->at;
    const Type *type = item->base->type;
    if (type->kind == TYPE_POINTER &&
        (!item->length || use_of(&nest->uses, item->root).assignments)) {
        if (nest->order == IR_INDEPENDENT)
            refuse(
                body, at,
                "a reduction through '%s' needs a length, and a pointer that the loop leaves alone",
                item->name);
        return;
    }
    const IrExpr *address = base_address(body, nest, item);
    IrReduction run = {.op = IR_REDUCE_ADD,
                       .offset = ir_integer(scope, IR_I64, 0),
                       .is_whole = as_variable(item->base) &&
                                   (!item->has_sections || type->kind == TYPE_POINTER)};
    if (item->has_sections) {
        const IrExpr *size = size_of(body, type->element, at);
        if (item->first)
            run.offset = ir_binary(scope, IR_MULTIPLY, lower_bound(body, item->first), size);
        run.bytes = item->length
                        ? ir_binary(scope, IR_MULTIPLY, lower_bound(body, item->length), size)
                        : ir_binary(scope, IR_SUBTRACT, size_of(body, type, at), run.offset);
        type = type->element;
    } else {
        run.bytes = size_of(body, type, at);
    }
    for (; address && address->op == IR_OFFSET; address = address->operands[0])
        run.offset = ir_binary(scope, IR_ADD, address->operands[1], run.offset);
    if (!address || address->op != IR_VARIABLE) {
        refuse(body, at, "'%s' has no place that can be reduced into", item->name);
        return;
    }
    run.variable = address->variable;
    int count = nest->loop.reductions.count;
    if (row_depth(item) || (item->base->kind == EXPR_MEMBER && item->base->position.bit_count) ||
        !add_runs(body, nest, item, type, run)) {
        nest->loop.reductions.count = count;
        vector_push(body->arena, &nest->loop.reductions, run); /* without a type of element */
    }
}

/* Only a promise lets a variable stand in for memory, or a pointer be read ahead of the loop. */
static void add_reduction(Body *body, LoopNest *nest, const Item *item) {
    bool is_promised = nest->order == IR_INDEPENDENT, is_variable = as_variable(item->base);
    const IrVar *known = NULL;
    if (!item->has_sections)
        known = is_variable ? binding_of(body, item->root, item->base->at)->variable
                            : find_alias(body, item->base);
    if (known ||
        (is_promised && !(is_variable && is_construct(nest)) && reduces_scalar(item, nest->code)))
        add_scalar(body, nest, item, known);
    else if (is_promised || is_variable || enclosing_variable(item->base))
        add_aggregate(body, nest, item);
}

void add_reductions(Body *body, LoopNest *nest) {
    const Marker *marker = nest->marker;
    vector_each(item, &marker->items) {
        if (item->clause->kind != CLAUSE_REDUCTION || !mentions(&nest->uses, item->root))
            continue;
        const Symbol *object = enclosing_variable(item->base);
        if (is_construct(nest) && (own_item(marker, item->root, CLAUSE_PRIVATE) ||
                                   own_item(marker, item->root, CLAUSE_FIRSTPRIVATE)))
            refuse(body, item->base->at, "'%s' cannot be both private and reduced",
                   item->root->name);
        if (body->function && nest->order == IR_INDEPENDENT && object && object->is_global &&
            binding_of(body, item->root, item->base->at)->parallel_depth < 0 &&
            !body->parallel_depth)
            diagnose(body->front->source->diagnostics, SEVERITY_WARNING, marker->directive->at,
                     "a routine reduces into '%s', which all gangs share, so they may lose each "
                     "other's results; reduce into a local variable",
                     item->name);
        add_reduction(body, nest, item);
    }
}
