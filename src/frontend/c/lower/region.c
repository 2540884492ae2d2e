/* Compute constructs. A variable of the host becomes a parameter when the body first uses it, with
 * the clause in force that names it, and gets the host expression for its argument. */
#include "frontend/c/lower/region_parts.h"

#include "frontend/c/host/host_reads.h"
#include "frontend/team_numbers.h"
#include "heddle_abi.h"
#include "region/rules.h"

#include <string.h>

/* ---- Clauses in force ---- */

/* The innermost data clause that names the variable itself, or else a part of it. */
static Mention find_mention(const Capturing *capturing, const Symbol *symbol) {
    Mention found = {0};
    vector_each(directive, &capturing->in_force) {
        bool has_own = found.count && found.directive == capturing->construct;
        vector_each(item, &(*directive)->marker->items) {
            if (item->root != symbol || !is_data_clause(item->clause->kind))
                continue;
            found.count += !has_own && (as_variable(item->base) || item->written->whole);
            if (!found.item || (as_variable(item->base) && !as_variable(found.item->base)))
                found = (Mention){item, *directive, found.count};
        }
    }
    return found;
}

static bool has_default(const Capturing *capturing, const char *word) {
    vector_each(directive, &capturing->in_force) {
        const Clause *clause = directive_clause((*directive)->marker->directive, CLAUSE_DEFAULT);
        if (clause)
            return strcmp(clause->word, word) == 0;
    }
    return false;
}

static bool is_openmp(const Body *body) {
    return body->capturing->region->dialect == IR_OPENMP;
}

/* Whether a clause puts the scalar in the device's memory. In OpenMP, that of a `target data`
 * around the region does not. */
static bool is_mapped_scalar(const Body *body, const Symbol *symbol, Mention mention) {
    const Stmt *construct = body->capturing->construct;
    const Marker *marker = construct->marker;
    bool is_result =
        own_item(marker, symbol, CLAUSE_REDUCTION) || own_item(marker, symbol, CLAUSE_LASTPRIVATE);
    if ((is_result && !directive_leaves_unmapped(marker->directive, symbol->name)) ||
        directive_clause(marker->directive, CLAUSE_MAP_SCALARS))
        return true;
    bool is_declared = false;
    vector_each(around, &body->capturing->in_force)
        vector_each(item, &(*around)->marker->items)
            is_declared |= item->root == symbol && !(*around)->body;
    return mention.item && (!is_openmp(body) || mention.directive == construct || is_declared);
}

/* ---- Parameters ---- */

const IrVar *add_parameter(Body *body, IrType type, IrSharing sharing, Capture capture) {
    Capturing *capturing = body->capturing;
    IrParameter parameter = {ir_new_scalar(body->scope, capture.name, type), .sharing = sharing};
    capture.type = sharing == IR_BY_VALUE ? type : IR_POINTER;
    vector_push(body->arena, &capturing->region->parameters, parameter);
    vector_push(body->arena, &capturing->site.captures, capture);
    return parameter.variable;
}

IrParameter *newest_parameter(const Body *body) {
    IrRegion *region = body->capturing->region;
    return &region->parameters.items[region->parameters.count - 1];
}

void release_register(Front *front, const Symbol *symbol) {
    if (!symbol->is_register)
        return;
    unsigned at = symbol->at;
    while (at > 0 && !source_has_word(front->source, at, "register"))
        at--;
    vector_push(front->arena, &front->translation->register_keywords,
                source_original_offset(front->source, at));
}

const char *bytes_text(Body *body, const Type *type, const char *object) {
    return type->bytes < 0 ? arena_format(body->arena, "sizeof(%s)", object)
                           : arena_format(body->arena, "%lldUL", (long long)type->bytes);
}

static Capture object_capture(Body *body, const Symbol *symbol) {
    const Type *type = symbol->type;
    release_register(body->front, symbol);
    return (Capture){.name = symbol->name,
                     .kind = HEDDLE_ARGUMENT_OBJECT,
                     .flags = type->is_const ? HEDDLE_CONSTANT : 0,
                     .value = arena_format(body->arena, "&%s", symbol->name),
                     .bytes = bytes_text(body, type, symbol->name)};
}

/* The layouts come from clang; the host compiler must agree on them. */
void assume_size(Body *body, const Symbol *symbol) {
    const char *object = symbol->name;
    const Type *type = symbol->type;
    for (; type->element; type = type->element)
        object = arena_format(body->arena, "*%s", object);
    if (type->kind == TYPE_RECORD && type->bytes >= 0)
        vector_push(
            body->arena, &body->capturing->site.assumptions,
            arena_format(body->arena, "sizeof(%s) == %lld", object, (long long)type->bytes));
}

/* Does the expression, of a clause of `directive`, still have its value and meaning here? */
static bool is_repeatable(Body *body, const Expr *expr, const Stmt *directive) {
    Uses uses = expression_uses(body->arena, expr);
    if (uses.has_effects || !uses.symbols.count || directive == body->capturing->construct)
        return !uses.has_effects;
    Uses between = statement_uses(body->arena, directive->body);
    return directive->body && is_stable(body->arena, expr, &between);
}

const char *section_start(Body *body, const Item *item) {
    if (!item->first || (item->first->kind == EXPR_INTEGER && item->first->integer == 0))
        return item->name;
    return arena_format(body->arena, "(%s + (%s))", item->name,
                        item->written->sections.items[0].first);
}

/* Host text for the start of the only part that the clauses name, if it can be computed again here.
 */
static const char *named_section(Body *body, Mention mention) {
    const Item *item = mention.item;
    if (mention.count != 1 || (!as_variable(item->base) && !item->written->whole) ||
        (item->first && !is_repeatable(body, item->first, mention.directive)) ||
        (as_variable(item->base) ? !item->has_sections && item->written->is_pointer
                                 : !is_repeatable(body, item->base, mention.directive)))
        return NULL;
    return item->has_sections ? section_start(body, item)
                              : arena_format(body->arena, "&(%s)", item->name);
}

static bool is_named_in(Mention mention, ClauseKind kind) {
    return mention.item && as_variable(mention.item->base) && mention.item->clause->kind == kind;
}

static Capture pointer_capture(Body *body, const Symbol *symbol, Mention mention) {
    Capture capture = {symbol->name,
                       is_named_in(mention, CLAUSE_DEVICEPTR) ? HEDDLE_ARGUMENT_DEVICE_POINTER
                                                              : HEDDLE_ARGUMENT_POINTER,
                       is_named_in(mention, CLAUSE_NO_CREATE) ? HEDDLE_IF_PRESENT : 0,
                       .value = symbol->name, .section = named_section(body, mention)};
    /* OpenMP maps nothing for a pointer, but unified memory must reach the stack too. */
    if (is_openmp(body) && !body->front->translation->dialects.is_unified)
        capture.flags = HEDDLE_IF_PRESENT;
    if (!capture.section && reaches_one_struct(body, symbol))
        capture.bytes = arena_format(body->arena, "sizeof *%s", symbol->name);
    return capture;
}

static Capture address_capture(Body *body, const Symbol *symbol, Mention mention) {
    const Type *type = symbol->type;
    Capture capture = object_capture(body, symbol);
    if (!mention.item && type_is_aggregate(type) && has_default(body->capturing, "present"))
        capture.flags |= HEDDLE_MUST_BE_PRESENT;
    if (is_named_in(mention, CLAUSE_NO_CREATE) ||
        (type->bytes < 0 && (type->kind != TYPE_ARRAY || !type->is_variable))) {
        capture = pointer_capture(body, symbol, mention);
        capture.value = arena_format(body->arena, "&%s", symbol->name);
    }
    if (type->kind == TYPE_POINTER)
        capture.flags |= HEDDLE_RESULT;
    capture.section = type->kind == TYPE_POINTER ? (mention.item ? capture.value : NULL)
                                                 : named_section(body, mention);
    return capture;
}

static Binding capture_aggregate(Body *body, const Symbol *symbol, Mention mention) {
    const IrVar *address =
        add_parameter(body, IR_POINTER, IR_BY_VALUE, address_capture(body, symbol, mention));
    newest_parameter(body)->is_exclusive = true;
    newest_parameter(body)->shape = object_shape(body->front, symbol->type);
    return (Binding){.address = ir_use(body->scope, address), .parallel_depth = -1};
}

/* Whether the region must reach a scalar through its address, should it be shared. */
static bool needs_address(const Body *body, const Symbol *symbol, Mention mention) {
    bool is_optional = mention.item && mention.item->clause->kind == CLAUSE_NO_CREATE;
    bool has_alias =
        symbol->is_global && body->uses.calls && mention.item && !mention.directive->body;
    return !table_get(&body->capturing->reduced, symbol) &&
           (is_optional || has_alias || symbol->type->is_volatile);
}

/* `clause` is the parameter as far as the clauses say. */
static Binding capture_scalar(Body *body, Symbol *symbol, Mention mention, IrParameter clause) {
    Capturing *capturing = body->capturing;
    const Type *type = symbol->type;
    Use use = use_of(&body->uses, symbol);
    bool is_own = clause.sharing == IR_BY_VALUE && !clause.is_implicit;
    if (use.is_addressed || (!is_own && needs_address(body, symbol, mention)))
        clause.addressed = type->ir;
    vector_push(body->arena, &capturing->scalars,
                (ScalarArgument){capturing->region->parameters.count, symbol, mention});
    clause.variable = add_parameter(body, clause.addressed ? IR_POINTER : type->ir, clause.sharing,
                                    (Capture){.name = symbol->name});
    clause.is_exclusive = is_own && type->is_restrict;
    if (type->kind == TYPE_POINTER || clause.addressed)
        clause.shape = (type->kind == TYPE_POINTER && is_own ? pointer_shape
                                                             : object_shape)(body->front, type);
    clause.is_global = clause.is_implicit && symbol->is_global;
    clause.is_dead_after =
        clause.is_implicit && use.assignments &&
        is_dead_after(body->front, capturing->surroundings, capturing->construct, symbol);
    *newest_parameter(body) = clause;
    if (!clause.addressed)
        return (Binding){.variable = clause.variable, .parallel_depth = -1};
    return (Binding){.address = ir_use(body->scope, clause.variable),
                     .parallel_depth = is_own ? 0 : -1};
}

static Capture scalar_capture(Body *body, const ScalarArgument *scalar, IrPassing passing) {
    const Symbol *symbol = scalar->symbol;
    if (passing == IR_PASS_VALUE && symbol->type->kind == TYPE_POINTER)
        return pointer_capture(body, symbol, scalar->mention);
    if (passing == IR_PASS_VALUE)
        return (Capture){symbol->name, HEDDLE_ARGUMENT_VALUE, .value = symbol->name};
    if (passing == IR_PASS_COPY) {
        Capture capture = object_capture(body, symbol);
        return (Capture){symbol->name, HEDDLE_ARGUMENT_FIRSTPRIVATE, .value = capture.value,
                         .section = capture.value, .bytes = capture.bytes};
    }
    if (body->capturing->region->parameters.items[scalar->parameter].addressed)
        return address_capture(body, symbol, scalar->mention);
    Capture capture = object_capture(body, symbol);
    capture.section = scalar->mention.item ? capture.value : NULL;
    if (is_exposed(body->capturing->surroundings->uses, symbol))
        capture.flags |= HEDDLE_EXPOSED;
    capture.is_global = capture.flags & HEDDLE_EXPOSED && symbol->is_global;
    capture.flags |= symbol->type->kind == TYPE_POINTER ? HEDDLE_RESULT : 0;
    return capture;
}

/* The host passes each scalar as the rules will expect it. */
static void capture_scalars(Body *body) {
    RegionSite *site = &body->capturing->site;
    site->ruled = region_under_rules(body->capturing->region);
    vector_each(scalar, &body->capturing->scalars) {
        IrPassing passing = site->ruled.parameters.items[scalar->parameter].passing;
        Capture *capture = &site->captures.items[scalar->parameter];
        *capture = scalar_capture(body, scalar, passing);
        capture->type = passing == IR_PASS_VALUE ? scalar->symbol->type->ir : IR_POINTER;
    }
}

/* A clause without bounds shares the pointer itself, and so does `kernels`. That matters only where
 * the region assigns it. */
static bool is_result_pointer(Body *body, const Symbol *symbol, const Item *item) {
    const Capturing *capturing = body->capturing;
    if (!may_change(&body->uses, symbol))
        return false;
    if (!item || !as_variable(item->base) || item->has_sections ||
        item->clause->kind == CLAUSE_DEVICEPTR)
        return body->construct == IR_KERNELS && !is_openmp(body) &&
               !is_dead_after(body->front, capturing->surroundings, capturing->construct, symbol);
    ClauseKind kind = item->clause->kind;
    return kind == CLAUSE_COPY || kind == CLAUSE_COPYOUT || kind == CLAUSE_CREATE ||
           kind == CLAUSE_DEVICE_RESIDENT;
}

static Binding capture_by_clauses(Body *body, Symbol *symbol, unsigned at) {
    const Capturing *capturing = body->capturing;
    const Marker *marker = capturing->construct->marker;
    const Type *type = symbol->type;
    const Item *item = own_item(marker, symbol, CLAUSE_PRIVATE);
    if (item && !marker->directive->has_loop)
        return declare_private(body, item, NULL);
    item = own_item(marker, symbol, CLAUSE_FIRSTPRIVATE);
    if (item && (!type_is_scalar(type) || item->length))
        return declare_private(body, item,
                               item->clause->is_inner
                                   ? capture_aggregate(body, symbol, (Mention){0}).address
                                   : capture_original(body, item));
    Mention mention = find_mention(capturing, symbol);
    if (item)
        return capture_scalar(body, symbol, mention, (IrParameter){0});

    bool is_reduced = table_get(&capturing->reduced, symbol);
    bool is_in_clause = source_marker_at(body->front->source, at);
    if (!mention.item && !is_reduced && !is_in_clause && has_default(capturing, "none"))
        refuse(body, at, "'%s' is in no data clause, and default(none) is in force", symbol->name);
    if (type_is_aggregate(type))
        return capture_aggregate(body, symbol, mention);
    IrParameter clause = {0};
    if (type->kind == TYPE_POINTER && !is_result_pointer(body, symbol, mention.item))
        return capture_scalar(body, symbol, mention, clause);
    if (is_mapped_scalar(body, symbol, mention))
        clause.sharing = IR_SHARED;
    else
        clause.is_implicit = !type->is_const;
    return capture_scalar(body, symbol, mention, clause);
}

Binding capture_variable(Body *body, Symbol *symbol, unsigned at) {
    Capturing *capturing = body->capturing;
    IrBuilder out = body->out;
    int depth = body->parallel_depth;
    body->out = (IrBuilder){body->scope, &capturing->prologue, capturing->region->at};
    body->parallel_depth = 0;
    check_type(body, symbol->type, at);
    assume_size(body, symbol);
    Binding binding = capture_by_clauses(body, symbol, at);
    if (binding.variable && binding.parallel_depth < 0 && type_is_integer(symbol->type))
        vector_push(body->arena, &capturing->traceable,
                    (Traceable){binding.variable, symbol, NULL});
    body->out = out;
    body->parallel_depth = depth;
    return binding;
}

const IrExpr *capture_extent(Body *body, const Extent *extent) {
    Capture capture = {
        .name = extent->name, .kind = HEDDLE_ARGUMENT_VALUE, .value = extent->on_host};
    const IrVar *variable = add_parameter(body, IR_I64, IR_BY_VALUE, capture);
    vector_push(body->arena, &body->capturing->traceable,
                (Traceable){variable, NULL, extent->length});
    return ir_use(body->scope, variable);
}

const IrVar *capture_reduction(Body *body, const Item *item) {
    const Expr *base = item->base;
    Uses uses = expression_uses(body->arena, base);
    bool is_fixed = !uses.has_effects && !is_packed(base) &&
                    !(base->kind == EXPR_MEMBER && base->position.bit_count);
    vector_each(symbol, &uses.symbols) {
        Use use = use_of(&body->uses, *symbol);
        is_fixed &= !use.is_declared && (*symbol == item->root || !use.assignments);
    }
    if (!is_fixed) {
        refuse(body, base->at,
               "gangs cannot reduce into '%s', whose place is not fixed before the "
               "construct; reduce into a scalar",
               item->name);
        return NULL;
    }
    /* An object is copied as a whole before any part of it is looked up. */
    if (enclosing_variable(base))
        binding_of(body, item->root, base->at);
    vector_each(scalar, &body->capturing->scalars) {
        IrParameter *whole = &body->capturing->region->parameters.items[scalar->parameter];
        if (scalar->symbol == as_variable(base))
            *whole = (IrParameter){whole->variable, IR_SHARED, .addressed = whole->addressed,
                                   .shape = whole->shape};
    }
    Capture capture = {.name = item->name,
                       .kind = HEDDLE_ARGUMENT_OBJECT,
                       .flags = HEDDLE_INDIRECT,
                       .value = arena_format(body->arena, "&(%s)", item->name),
                       .bytes = bytes_text(body, base->type, item->name)};
    return add_parameter(body, base->type->ir, IR_SHARED, capture);
}

/* ---- The construct ---- */

/* The bounds of sections are those of the construct's start, before loops hide any variable. */
static void declare_gang_privates(Body *body, const Marker *marker) {
    vector_each(item, &marker->items) {
        ClauseKind kind = item->clause->kind;
        if (is_data_clause(kind) || kind == CLAUSE_LASTPRIVATE ||
            !mentions(&body->uses, item->root) ||
            (kind != CLAUSE_FIRSTPRIVATE && marker->directive->has_loop))
            continue;
        if (as_variable(item->base) || kind == CLAUSE_REDUCTION) {
            if (item->length)
                variable_place(body, item->root, marker->start);
        } else if (kind == CLAUSE_FIRSTPRIVATE) {
            capture_firstprivate_part(body, item);
        } else {
            declare_private_part(body, item, NULL);
        }
    }
}

/* On `kernels` it is a hint. A region that `if` or `self` keeps on the host has one gang. */
static void record_num_gangs(Body *body, const Marker *marker) {
    const Directive *directive = marker->directive;
    const Clause *clause = directive_clause(directive, CLAUSE_NUM_GANGS);
    bool may_stay =
        directive_clause(directive, CLAUSE_IF) || directive_clause(directive, CLAUSE_SELF);
    for (int k = 0; clause && body->construct == IR_PARALLEL && k < clause->expressions.count;
         k++) {
        const Expr *written = marker->gang_counts.items[k];
        int64_t value;
        const IrExpr *count;
        if (constant_value(body, written, &value) && (value == 1 || !may_stay)) {
            count = ir_integer(body->scope, IR_I64, value);
        } else {
            Capture capture = {"num_gangs", HEDDLE_ARGUMENT_VALUE,
                               .value = clause->expressions.items[k], .counts_gangs = true};
            count = ir_use(body->scope, add_parameter(body, IR_I64, IR_BY_VALUE, capture));
            if (clause->expressions.count == 1)
                vector_push(body->arena, &body->capturing->traceable,
                            (Traceable){count->variable, NULL, written});
        }
        vector_push(body->arena, &body->capturing->region->num_gangs, count);
    }
}

static void lower_construct(Body *body, const Stmt *construct) {
    const Marker *marker = construct->marker;
    each_statement(inner, body->arena, construct)
        if ((*inner)->kind == STMT_DIRECTIVE)
            vector_each(item, &(*inner)->marker->items)
                if (item->clause->kind == CLAUSE_REDUCTION)
                    table_set(&body->capturing->reduced, item->root, item);
    declare_gang_privates(body, marker);
    if (marker->directive->has_loop) {
        lower_loop(body, construct);
    } else {
        LoopNest clauses = {marker, .order = IR_INDEPENDENT, .code = construct->body,
                            .uses = body->uses};
        add_reductions(body, &clauses);
        body->capturing->region->reductions = clauses.loop.reductions;
        lower_statement(body, construct->body);
    }
    record_num_gangs(body, marker);
}

void translate_region(Front *front, const Stmt *construct, const Surroundings *surroundings) {
    if (!source_check(front->source, construct->start, construct->end))
        return;
    Arena *arena = front->arena;
    const Directive *directive = construct->marker->directive;
    IrRegion *region = arena_new(arena, IrRegion);
    *region = (IrRegion){.at = directive->at,
                         .function = surroundings->function->name,
                         .ordinal = surroundings->ordinal,
                         .dialect = directive->is_openmp ? IR_OPENMP : IR_OPENACC,
                         .construct = directive->kind == DIRECTIVE_PARALLEL ? IR_PARALLEL
                                      : directive->kind == DIRECTIVE_SERIAL ? IR_SERIAL
                                                                            : IR_KERNELS,
                         .request = construct->marker->request,
                         .scope.arena = arena};
    Capturing capturing = {.region = region,
                           .site.directive = directive,
                           .construct = construct,
                           .surroundings = surroundings,
                           .reduced.arena = arena};
    vector_push(arena, &capturing.in_force, construct);
    for (int k = surroundings->data.count - 1; k >= 0; k--)
        vector_push(arena, &capturing.in_force, surroundings->data.items[k]);
    IrBlock block = {0};
    Body body = new_body(front, &region->scope, &block, construct);
    body.construct = region->construct;
    body.capturing = &capturing;
    int errors = front->source->diagnostics->error_count;
    lower_construct(&body, construct);
    finish_members(&body);

    region->body = capturing.prologue;
    ir_append_all(arena, &region->body, &block);
    answer_team_queries(region);
    finish_arithmetic(&region->scope, &region->body, front->input->fast_math);
    if (front->source->diagnostics->error_count == errors)
        capture_scalars(&body);
    body.out.at = region->at;
    note_mapped_sections(&body, construct->marker, region);
    if (front->input->for_explain)
        add_origins(&body);
    vector_push(arena, &front->translation->module->regions, region);
    vector_push(arena, &front->translation->sites, capturing.site);
}
