/* Memory is told apart by type, where that is allowed, and only into reals and all others. */
#include "frontend/c/host/host_reads.h"

#include "analysis/aliasing.h"

#include <string.h>

bool symbols_have(const Symbols *symbols, const Symbol *symbol) {
    vector_each(known, symbols)
        if (*known == symbol)
            return true;
    return false;
}

void symbols_add(Arena *arena, Symbols *symbols, Symbol *symbol) {
    if (!symbols_have(symbols, symbol))
        vector_push(arena, symbols, symbol);
}

bool effects_add_read(Arena *arena, HostEffects *effects, const Expr *expr) {
    bool is_opaque = false;
    const Expr *addressed = NULL; /* `&x` does not read x */
    each_expr(item, arena, as_statement(expr)) {
        const Expr *part = *item;
        /* A compound literal ends with its block, and the tree lacks what `sizeof` evaluates. */
        is_opaque |= part->kind == EXPR_LITERAL || part->kind == EXPR_SIZE;
        if (!type_is_scalar(part->type))
            continue;
        if (part->kind == EXPR_ADDRESS)
            addressed = operand(part, 0);
        if (as_variable(part) && part != addressed)
            symbols_add(arena, &effects->read, part->symbol);
        if (part->kind == EXPR_DEREFERENCE || part->kind == EXPR_MEMBER) {
            bool is_character = part->type->kind == TYPE_NUMBER && part->type->bytes == 1;
            effects->loads_reals |= type_is_floating(part->type) || is_character;
            effects->loads_others |= !type_is_floating(part->type);
        }
    }
    Uses uses = expression_uses(arena, expr);
    return !uses.has_effects && !uses.is_volatile && !is_opaque;
}

bool effects_add_copy(Arena *arena, HostEffects *effects, const Expr *record) {
    if (as_variable(record))
        symbols_add(arena, &effects->read, record->symbol);
    else
        effects->loads_reals = effects->loads_others = true;
    return effects_add_read(arena, effects, record);
}

static bool is_far_store(const Expr *expr, const Uses *region) {
    if ((expr->kind != EXPR_ASSIGN && expr->kind != EXPR_UPDATE) ||
        enclosing_variable(operand(expr, 0)))
        return false;
    const Expr *pointer = access_root(operand(expr, 0));
    while (pointer->kind == EXPR_BINARY || pointer->kind == EXPR_CAST)
        pointer = operand(pointer, 0);
    const Symbol *root = as_variable(pointer);
    return !root || root->type->kind != TYPE_POINTER || may_change(region, root);
}

void effects_add_region(Arena *arena, HostEffects *effects, const Stmt *construct,
                        const RegionSite *site) {
    Uses uses = statement_uses(arena, construct);
    each_expr(expr, arena, construct)
        effects->stores_far |= is_far_store(*expr, &uses);
    effects->stores_reals |= uses.stores_reals;
    effects->stores_others |=
        uses.stores_others || (uses.stores_reals && may_alias(&site->ruled.scope, IR_F64, IR_I64));
    effects->calls |= uses.calls;
    vector_each(symbol, &uses.symbols) {
        if ((*symbol)->type->kind == TYPE_RECORD && may_change(&uses, *symbol))
            symbols_add(arena, &effects->changed_records, *symbol);
        if (!type_is_scalar((*symbol)->type) || use_of(&uses, *symbol).is_declared)
            continue;
        vector_each(capture, &site->captures) {
            if (strcmp(capture->name, (*symbol)->name) != 0)
                continue;
            symbols_add(arena, &effects->read, *symbol);
            if (capture->value[0] != '&')
                continue;
            symbols_add(arena, &effects->by_address, *symbol);
            /* Nothing waits for an index or a temporary that `kernels` copies back unread. */
            bool is_dead =
                site->ruled.parameters.items[capture - site->captures.items].is_dead_after;
            if (may_change(&uses, *symbol) && !is_dead)
                symbols_add(arena, &effects->written, *symbol);
        }
    }
    vector_each(item, &construct->marker->items) {
        if (!is_data_clause(item->clause->kind) || !as_variable(item->base) ||
            !type_is_scalar(item->root->type) || item->written->is_pointer)
            continue;
        symbols_add(arena, &effects->by_address, item->root);
        if (item->clause->kind == CLAUSE_COPYOUT)
            symbols_add(arena, &effects->written, item->root);
    }
}

void effects_merge(Arena *arena, HostEffects *into, const HostEffects *from) {
    vector_each(symbol, &from->read)
        symbols_add(arena, &into->read, *symbol);
    vector_each(symbol, &from->assigned)
        symbols_add(arena, &into->assigned, *symbol);
    vector_each(symbol, &from->by_address)
        symbols_add(arena, &into->by_address, *symbol);
    vector_each(symbol, &from->written)
        symbols_add(arena, &into->written, *symbol);
    vector_each(symbol, &from->changed_records)
        symbols_add(arena, &into->changed_records, *symbol);
    into->loads_reals |= from->loads_reals;
    into->loads_others |= from->loads_others;
    into->assigns_memory |= from->assigns_memory;
    into->stores_reals |= from->stores_reals;
    into->stores_others |= from->stores_others;
    into->calls |= from->calls;
    into->stores_far |= from->stores_far;
}

typedef struct {
    Arena *arena;
    const Table *sites;
    HostEffects effects;
} EffectSearch;

static bool note_region(void *context, const Stmt *statement) {
    EffectSearch *search = context;
    const RegionSite *site = statement->kind == STMT_DIRECTIVE
                                 ? table_get(search->sites, statement->marker->directive)
                                 : NULL;
    if (site)
        effects_add_region(search->arena, &search->effects, statement, site);
    return !site;
}

static bool note_assignment(void *context, const Expr *expr) {
    EffectSearch *search = context;
    if ((expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE) && as_variable(operand(expr, 0)))
        symbols_add(search->arena, &search->effects.assigned, operand(expr, 0)->symbol);
    return true;
}

HostEffects effects_of_function(Arena *arena, const Function *function, const Table *sites) {
    EffectSearch search = {arena, .sites = sites};
    visit_statement(&(Visitor){note_region, note_assignment, &search}, function->body);
    return search.effects;
}

/* Clang skips the body of a nested function, with an error at its brace. */
Uses function_uses(const Front *front, const Function *function) {
    const Source *source = front->source;
    Uses uses = statement_uses(front->arena, function->body);
    vector_each(error, &source->errors) {
        if (error->at < function->start || error->at >= function->end)
            continue;
        const char *at = source->text + error->at;
        for (int depth = *at == '{'; depth && *++at; depth += (*at == '{') - (*at == '}')) {
            at = *at == '"' || *at == '\'' ? literal_end(at) : at;
            vector_each(symbol, &uses.symbols)
                if (source_has_word(source, (unsigned)(at - source->text), (*symbol)->name))
                    ((Use *)table_get(&uses.table, *symbol))->is_addressed = true;
        }
    }
    return uses;
}

bool is_exposed(const Uses *function, const Symbol *symbol) {
    return !symbol->type->is_const && (symbol->is_global || use_of(function, symbol).is_addressed);
}

static bool may_store(const HostEffects *effects, bool reals) {
    return effects->stores_others || (reals && effects->stores_reals);
}

bool may_run_early(const HostEffects *earlier, const HostEffects *later, const Uses *function) {
    if (later->assigns_memory)
        return false;
    vector_each(symbol, &later->assigned)
        if (symbols_have(&earlier->by_address, *symbol))
            return false;
    vector_each(symbol, &later->read) {
        const Type *type = (*symbol)->type;
        bool has_reals = type_is_floating(type) || type->kind == TYPE_RECORD;
        bool reached = earlier->calls || (earlier->stores_far && may_store(earlier, has_reals));
        if (type->is_volatile || symbols_have(&earlier->written, *symbol) ||
            symbols_have(&earlier->changed_records, *symbol) ||
            (reached && is_exposed(function, *symbol)))
            return false;
    }
    if (!later->loads_reals && !later->loads_others)
        return true;
    vector_each(symbol, &earlier->written)
        if (is_exposed(function, *symbol))
            return false;
    return !earlier->calls && !may_store(earlier, later->loads_reals);
}
