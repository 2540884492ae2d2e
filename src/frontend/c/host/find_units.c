/* Searches a file's functions for their longest runs of regions, and makes each a unit. */
#include "frontend/c/host/region_runs.h"

#include "frontend/c/host/unit_program.h"
#include "heddle_abi.h"

#include <string.h>

static void add_unit(const UnitFinder *finder, const RegionRun *run, const Stmt *const *statements,
                     int count) {
    Front *front = finder->front;
    const Stmt *first = statements[0], *last = statements[count - 1];
    if (!waits_allow_gain(&run->waits, first->kind == STMT_FOR))
        return;
    UnitSite site = {first->kind == STMT_DIRECTIVE
                         ? first->marker->directive->start
                         : source_original_offset(front->source, first->start),
                     .end = source_original_offset(front->source, last->end - 1) + 1};
    vector_each(symbol, &run->watched)
        vector_push(front->arena, &site.watched, (*symbol)->name);
    site.returns = last->kind == STMT_RETURN;
    for (int k = 0; k < count; k++)
        site.declares |= is_declaration(statements[k]) && !site.returns;
    vector_each(capture, &run->locals)
        (*capture)->flags = HEDDLE_FLEETING | HEDDLE_CONSTANT;
    vector_each(capture, &run->structs)
        (*capture)->flags |= HEDDLE_FLEETING;
    vector_push(front->arena, &front->translation->units, site);
    vector_push(front->arena, &front->translation->module->units,
                record_unit(front, &finder->sites, statements, count, run->waits.awaited.items,
                            run->waits.is_open));
}

static void search(UnitFinder *finder, const Stmt *statement);

/* A unit's first and last statements start regions. The first is no declaration, since C89 allows
 * no call of libheddle before one. */
static void search_block(UnitFinder *finder, const Stmt *block) {
    const Source *source = finder->front->source;
    const Stmt *const *children = block->children.items;
    for (int first = 0, end; first < block->children.count; first = end) {
        RegionRun run = {0}, kept = {0};
        finder->unit_start = children[first]->start;
        end = first + 1;
        for (int k = first; k < block->children.count && (k == first || kept.waits.awaited.count);
             k++) {
            RegionRun next = {0};
            if ((k == first
                     ? is_declaration(children[k])
                     : !is_blank_between(source, children[k - 1]->end, children[k]->start)) ||
                !read_unit_child(finder, block, k, &next) || !may_start_unit(finder, children[k]) ||
                !extend_region_run(finder, &run, &next))
                break;
            if (next.waits.awaited.count) {
                kept = run;
                end = k + 1;
            }
        }
        if (end - first > 1)
            add_unit(finder, &kept, children + first, end - first);
        else
            search(finder, children[first]);
    }
}

static void search(UnitFinder *finder, const Stmt *statement) {
    if (!statement)
        return;
    if (statement->kind == STMT_DIRECTIVE) {
        DirectiveKind kind = statement->marker->directive->kind;
        if (kind == DIRECTIVE_DATA)
            search(finder, statement->body);
        else if (kind == DIRECTIVE_UNROLL && statement->body)
            search(finder, statement->body->body);
        return;
    }
    RegionRun run = {0};
    finder->unit_start = statement->start;
    if (read_unit_loop(finder, statement, &run) && may_start_unit(finder, statement)) {
        add_unit(finder, &run, &statement, 1);
        return;
    }
    search_block(finder, statement);
    search(finder, statement->body);
    search(finder, statement->otherwise);
}

/* Functions without directives are read only if they name one that a unit can look through. */
static bool names_any(Front *front, const Symbol *symbol, const Symbols *callees) {
    const CXCursor *declaration = table_get(&front->reader->cursors, symbol);
    CXCursor definition = clang_getCursorDefinition(*declaration);
    unsigned start = start_of(definition), end = end_of(definition);
    vector_each(callee, callees)
        if (end > start && memmem(front->source->text + start, end - start, (*callee)->name,
                                  strlen((*callee)->name)))
            return true;
    return false;
}

static void enter_function(UnitFinder *finder, const Function *function) {
    finder->function = function;
    finder->uses = function_uses(finder->front, function);
}

static bool is_callee(UnitFinder *finder, const Symbol *symbol) {
    if (!symbol->function->body || !binds_here(finder->front, symbol))
        return false;
    enter_function(finder, symbol->function);
    return is_made_of_regions(finder);
}

/* In rounds, since a function may stand before those that it calls. */
static Symbols find_callees(UnitFinder *finder, const Symbols *functions) {
    Front *front = finder->front;
    Symbols callees = {0}, newest = {0};
    for (int round = 0; round <= DEEPEST_UNIT_CALL && (!round || newest.count); round++) {
        Symbols found = {0};
        vector_each(symbol, functions) {
            const Function *function = (*symbol)->function;
            if (round && (function->is_from_system || symbols_have(&callees, *symbol) ||
                          !names_any(front, *symbol, &newest)))
                continue;
            if (round && !function->body)
                read_definition(front->reader, *symbol);
            if (is_callee(finder, *symbol))
                vector_push(front->arena, &found, *symbol);
        }
        newest = found;
        vector_each(symbol, &found)
            vector_push(front->arena, &callees, *symbol);
    }
    return callees;
}

void find_units(Front *front, const Symbols *functions) {
    UnitFinder finder = {front, .sites.arena = front->arena};
    vector_each(site, &front->translation->sites)
        table_set(&finder.sites, site->directive, site);
    Symbols callees = find_callees(&finder, functions);
    finder.callees = &callees;
    vector_each(symbol, functions) {
        const Function *function = (*symbol)->function;
        if (!function->body || function->routine)
            continue;
        enter_function(&finder, function);
        search(&finder, function->body);
    }
}
