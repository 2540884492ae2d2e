/* For `heddle explain`: how the host computes a region's integer parameters, so that
 * `--set n=100` also settles `int size = n * n`, and the length of `a[0:size]`. */
#include "frontend/c/lower/region_parts.h"

#include <string.h>

typedef struct {
    Body body; /* adds to the origins */
    const Body *region;
} Tracer;

static bool is_integer_arithmetic(const Expr *expr) {
    ExprKind kind = expr->kind;
    bool is_plain = kind == EXPR_INTEGER || kind == EXPR_SYMBOL || kind == EXPR_CAST ||
                    kind == EXPR_UNARY || kind == EXPR_BINARY || kind == EXPR_LOGICAL ||
                    (kind == EXPR_CONDITIONAL && expr->operands.count == 3);
    vector_each(each, &expr->operands)
        is_plain = is_plain && is_integer_arithmetic(*each);
    return is_plain && type_is_integer(expr->type) && expr->height < 50;
}

/* The one value that the variable is ever given, before the region; or NULL. */
static const Expr *definition_of(const Tracer *tracer, Symbol *symbol) {
    Use use = use_of(tracer->region->capturing->surroundings->uses, symbol);
    if (symbol->is_global && symbol->type->is_const) {
        read_definition(tracer->body.front->reader, symbol);
        return symbol->initializer;
    }
    if (!use.is_declared || use.is_addressed || use.assignments + !!symbol->initializer != 1)
        return NULL;
    if (symbol->initializer)
        return symbol->initializer;
    bool is_before =
        use.assignment->kind == EXPR_ASSIGN && use.assignment->at < tracer->region->start;
    return is_before ? operand(use.assignment, 1) : NULL;
}

static bool is_assigned(const IrBlock *origins, const IrVar *variable) {
    vector_each(origin, origins)
        if (strcmp((*origin)->variable->name, variable->name) == 0)
            return true;
    return false;
}

static void trace(Tracer *tracer, const IrVar *variable, const Expr *value) {
    Body *body = &tracer->body;
    if (!value || !is_integer_arithmetic(value) || is_assigned(body->out.block, variable))
        return;
    Uses uses = expression_uses(body->arena, value);
    vector_each(each, &uses.symbols) {
        Symbol *symbol = *each;
        if (table_get(&body->bindings, symbol))
            continue;
        const Binding *known = table_get(&tracer->region->bindings, symbol);
        const IrVar *source = known && known->variable && known->parallel_depth < 0
                                  ? known->variable
                                  : ir_new_scalar(body->scope, symbol->name, symbol->type->ir);
        bind_symbol(body, symbol, (Binding){.variable = source});
        trace(tracer, source, definition_of(tracer, symbol));
    }
    ir_assign(&body->out, variable, ir_cast(body->scope, variable->type, lower_value(body, value)));
}

static void add_origin(Body *region, IrBlock *origins, Traceable traced) {
    Tracer tracer = {*region, region};
    tracer.body.out.block = origins;
    tracer.body.bindings = (Table){.arena = region->arena};
    if (traced.symbol)
        bind_symbol(&tracer.body, traced.symbol, (Binding){.variable = traced.variable});
    trace(&tracer, traced.variable,
          traced.symbol ? definition_of(&tracer, traced.symbol) : traced.length);
}

/* ---- Lengths of arrays ---- */

static bool gives_section(const Item *item) {
    ClauseKind kind = item->clause->kind;
    return item->length && (is_data_clause(kind) || kind == CLAUSE_FIRSTPRIVATE);
}

typedef struct {
    const Symbol *function;
    const Stmt *directive;
    const Item *item;
} GivenSection;

typedef VECTOR(GivenSection) GivenSections;

typedef struct {
    Table *by_array;
    const Symbol *function;
} SectionListing;

static bool list_sections(void *context, const Stmt *statement) {
    const SectionListing *listing = context;
    if (statement->kind != STMT_DIRECTIVE)
        return true;
    vector_each(item, &statement->marker->items) {
        if (!gives_section(item) || !as_variable(item->base))
            continue;
        GivenSections *all = table_object(listing->by_array, as_variable(item->base), sizeof *all);
        vector_push(listing->by_array->arena, all,
                    (GivenSection){listing->function, statement, item});
    }
    return true;
}

/* In the order of the file. */
static const GivenSections *sections_in_functions(Front *front, const Symbol *array) {
    Table *by_array = &front->sections;
    if (!by_array->arena) {
        by_array->arena = front->arena;
        vector_each(function, &front->definitions)
            visit_statement(&(Visitor){.statement = list_sections,
                                       .context = &(SectionListing){by_array, *function}},
                            (*function)->function->body);
    }
    return table_object(by_array, array, sizeof(GivenSections));
}

/* A construct's mapping ends with it. */
static bool is_in_force(const Stmt *directive, unsigned at) {
    return directive->start <= at && (!directive->body || directive->end > at);
}

/* The section that was mapped first, since later ones lie within it. */
static const Item *section_of(const Body *region, const Symbol *array) {
    const Surroundings *surroundings = region->capturing->surroundings;
    vector_each(data, &surroundings->data)
        vector_each(item, &(*data)->marker->items)
            if (!(*data)->body && gives_section(item) && as_variable(item->base) == array)
                return item;
    const GivenSections *all = sections_in_functions(region->front, array);
    vector_each(given, all)
        if (given->function == surroundings->function &&
            is_in_force(given->directive, region->start))
            return given->item;
    vector_each(given, all)
        if (array->is_global && !given->directive->body)
            return given->item;
    return NULL;
}

/* Adds `NAME[]`, the elements that a clause gives, and from that their bytes, `sizeof NAME`. */
static void add_length_origin(Body *region, IrBlock *origins, const Symbol *array) {
    const Type *element = array->type->element;
    if (!element || element->bytes <= 0)
        return;
    IrScope *scope = region->scope;
    const IrVar *length =
        ir_new_scalar(scope, arena_format(region->arena, "%s[]", array->name), IR_I64);
    const Item *section = section_of(region, array);
    if (section)
        add_origin(region, origins, (Traceable){length, NULL, section->length});
    const IrVar *bytes =
        ir_new_scalar(scope, arena_format(region->arena, "sizeof %s", array->name), IR_I64);
    ir_assign(&(IrBuilder){scope, origins, region->out.at}, bytes,
              ir_binary_with(scope, IR_MULTIPLY, ir_use(scope, length), element->bytes));
}

void add_origins(Body *body) {
    IrBlock origins = {0};
    vector_each(each, &body->capturing->traceable)
        add_origin(body, &origins, *each);
    vector_each(symbol, &body->uses.symbols)
        if (!use_of(&body->uses, *symbol).is_declared)
            add_length_origin(body, &origins, *symbol);
    vector_each(origin, &origins) {
        IrNote note = {IR_NOTE_ORIGIN, (*origin)->variable, .value = (*origin)->operands.items[0]};
        vector_push(body->arena, &body->capturing->region->notes, note);
    }
}
