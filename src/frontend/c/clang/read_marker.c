/* Types the clauses of a directive, from the arguments of its marker. */
#include "frontend/c/clang/read.h"

#include <string.h>

enum { MAX_COLLAPSE = 64, MAX_UNROLL = 65535 };

typedef struct {
    Reader *reader;
    Marker *marker;
    CXCursor call;
    unsigned next;
} MarkerArguments;

static enum CXChildVisitResult find_call(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    if (cursor.kind != CXCursor_CallExpr)
        return CXChildVisit_Recurse;
    *(CXCursor *)data = cursor;
    return CXChildVisit_Break;
}

/* The parentheses have the type as written, before an argument's conversions. */
static CXCursor next_cursor(MarkerArguments *arguments) {
    CXCursor cursor = clang_Cursor_getArgument(arguments->call, arguments->next++);
    while (cursor.kind == CXCursor_UnexposedExpr) {
        Cursors children = children_of(arguments->reader, cursor);
        if (children.count != 1)
            break;
        cursor = children.items[0];
    }
    return cursor;
}

static const Expr *next_expression(MarkerArguments *arguments) {
    const Expr *expr = read_expression(arguments->reader, next_cursor(arguments));
    vector_push(arguments->reader->arena, &arguments->marker->expressions, expr);
    return expr;
}

static const Expr *next_integer(MarkerArguments *arguments, const char *written) {
    if (!written)
        return NULL;
    const Expr *expr = next_expression(arguments);
    if (!type_is_integer(expr->type))
        source_error(arguments->reader->source, arguments->marker->start,
                     "'%s' must be an integer here", written);
    return expr;
}

/* False for a function in `declare target`, which is no item. */
static bool read_item(MarkerArguments *arguments, const Clause *clause, ClauseItem *written) {
    Source *source = arguments->reader->source;
    unsigned at = arguments->marker->start;
    Item item = {.clause = clause, .written = written, .name = written->base};
    item.root = as_variable(next_expression(arguments));
    item.base = next_expression(arguments);
    const Directive *directive = arguments->marker->directive;
    if (directive->is_openmp && directive->kind == DIRECTIVE_DECLARE &&
        item.base->kind == EXPR_SYMBOL && item.base->symbol->function) {
        item.base->symbol->function->routine = directive;
        return false;
    }
    if (!item.root)
        source_error(source, at, "'%s' is not a variable", written->root);

    const Type *type = item.base->type;
    const Symbol *object = enclosing_variable(item.base);
    written->is_pointer = type->kind == TYPE_POINTER;
    if (item.root && !as_variable(item.base) && !written->is_pointer &&
        as_variable(access_root(item.base)))
        written->whole = arena_format(
            source->arena, item.root->type->kind == TYPE_POINTER ? "%s" : "&%s", written->root);
    written->is_constant = object && object->type->is_const;
    vector_each(section, &written->sections) {
        const Expr *first = next_integer(arguments, section->first);
        const Expr *length = next_integer(arguments, section->length);
        vector_push(source->arena, &item.bounds, (Bounds){first, length});
        if (!item.has_sections) {
            item.first = first;
            item.length = length;
        }
        if (!type->element) {
            source_error(source, at, "'%s' has more subscripts than its type", written->base);
            continue;
        }
        section->through_pointer = type->kind == TYPE_POINTER;
        written->is_constant &= !section->through_pointer;
        item.has_sections |= clause->kind != CLAUSE_REDUCTION || !first || !length ||
                             length->kind != EXPR_INTEGER || length->integer != 1;
        if (!item.has_sections) {
            item.base = subscript(arguments->reader, item.base, first);
            item.name = arena_format(source->arena, "%s[%s]", item.name, section->first);
            item.first = item.length = NULL;
        }
        type = type->element;
    }
    bool needs_pointer = clause->kind == CLAUSE_DEVICEPTR || clause->kind == CLAUSE_ATTACH ||
                         clause->kind == CLAUSE_DETACH;
    if (needs_pointer && !written->is_pointer)
        source_error(source, at, "'%s' must be a pointer here", written->base);
    if (item.root)
        vector_push(source->arena, &arguments->marker->items, item);
    return true;
}

static void read_clause(MarkerArguments *arguments, Clause *clause) {
    Source *source = arguments->reader->source;
    Marker *marker = arguments->marker;
    vector_each(expression, &clause->expressions) {
        int64_t count = 0;
        if (clause->kind == CLAUSE_COLLAPSE) {
            if (!read_integer(next_cursor(arguments), &count) || count < 1 || count > MAX_COLLAPSE)
                source_error(source, marker->start, "collapse needs a constant from 1 to %d",
                             MAX_COLLAPSE);
        } else if (clause->kind == CLAUSE_IF || clause->kind == CLAUSE_SELF) {
            if (next_expression(arguments)->type->kind == TYPE_RECORD)
                source_error(source, marker->start, "'%s' is not a condition", *expression);
        } else {
            const Expr *value = next_integer(arguments, *expression);
            if (clause->kind == CLAUSE_NUM_GANGS)
                vector_push(source->arena, &marker->gang_counts, value);
            count = clause->kind == CLAUSE_TILE ? clause->expressions.count : 0;
        }
        if (count > marker->count && count <= MAX_COLLAPSE)
            marker->count = (int)count;
    }
    if (clause->kind == CLAUSE_GANG) {
        int64_t dimension = 0;
        if (clause->word &&
            (!read_integer(next_cursor(arguments), &dimension) || dimension < 1 || dimension > 3))
            source_error(source, marker->start, "'dim' needs a constant from 1 to 3");
        marker->dimension = (int)dimension;
        marker->chunk = next_integer(arguments, clause_chunk(clause));
    }
    int kept = 0;
    vector_each(item, &clause->items) {
        clause->items.items[kept] = *item;
        kept += read_item(arguments, clause, &clause->items.items[kept]);
    }
    clause->items.count = kept;
}

/* Only one of two such clauses can take effect. */
static bool contradicts(const Marker *marker, const Clause *clause, const Clause *other) {
    if (clause->kind == CLAUSE_FIRSTPRIVATE)
        return other->kind == CLAUSE_PRIVATE && !marker->directive->has_loop;
    if (other->kind == CLAUSE_REDUCTION)
        return clause < other && strcmp(clause->word, other->word) != 0;
    return other->kind == CLAUSE_PRIVATE && is_loop_directive(marker->directive);
}

static const char *spelled(Arena *arena, const Clause *clause) {
    if (clause->kind == CLAUSE_REDUCTION)
        return arena_format(arena, "reduction(%s)", clause->word);
    return clause->kind == CLAUSE_PRIVATE ? "private" : "firstprivate";
}

static void warn_of_contradictions(Source *source, const Marker *marker) {
    vector_each(item, &marker->items) {
        ClauseKind kind = item->clause->kind;
        if ((kind != CLAUSE_REDUCTION && kind != CLAUSE_FIRSTPRIVATE) || item->has_sections)
            continue;
        vector_each(other, &marker->items)
            if (other->root == item->root && contradicts(marker, item->clause, other->clause) &&
                same_expression(item->base, other->base))
                diagnose(source->diagnostics, SEVERITY_WARNING, marker->directive->at,
                         "'%s' is in both %s and %s; remove one", item->name,
                         spelled(source->arena, item->clause),
                         spelled(source->arena, other->clause));
    }
}

static void read_routine(MarkerArguments *arguments) {
    const Marker *marker = arguments->marker;
    if (!marker->directive->argument) {
        arguments->reader->open_routine = marker;
        return;
    }
    const Expr *name = next_expression(arguments);
    if (name->kind == EXPR_SYMBOL && name->symbol->function)
        name->symbol->function->routine = marker->directive;
    else
        source_error(arguments->reader->source, marker->start, "'%s' is not a function",
                     marker->directive->argument);
}

/* A count of 0 is left where there is no valid one. Only offloaded code minds that. */
static int read_unroll(MarkerArguments *arguments) {
    int64_t count;
    if (!arguments->marker->directive->argument)
        return IR_UNROLL_FULLY;
    if (!read_integer(next_cursor(arguments), &count) || count < 0 || count > MAX_UNROLL)
        return IR_UNROLL_OPEN;
    return count ? (int)count : IR_UNROLL_NEVER;
}

void read_marker(Reader *reader, Marker *marker, CXCursor cursor) {
    Directive *directive = marker->directive;
    MarkerArguments arguments = {reader, marker, cursor, 1};
    if (cursor.kind != CXCursor_CallExpr)
        clang_visitChildren(cursor, find_call, &arguments.call);
    marker->was_read = true;
    if (directive->kind == DIRECTIVE_UNROLL) {
        marker->count = read_unroll(&arguments);
        return;
    }
    if (!source_check(reader->source, marker->start, marker->end))
        return;
    if (arguments.call.kind != CXCursor_CallExpr || start_of(arguments.call) >= marker->end) {
        source_error(reader->source, marker->start,
                     "a clause names a variable whose declaration clang rejects");
        return;
    }
    if (directive->kind == DIRECTIVE_ROUTINE)
        read_routine(&arguments);
    vector_each(clause, &directive->clauses)
        read_clause(&arguments, clause);
    warn_of_contradictions(reader->source, marker);
}
