/* Statements. Markers turn back into directives here. */
#include "frontend/c/clang/read.h"

#include <string.h>

static Stmt *new_statement(Reader *reader, StmtKind kind, CXCursor cursor) {
    Stmt *statement = arena_new(reader->arena, Stmt);
    CXSourceRange range = clang_getCursorExtent(cursor);
    statement->kind = kind;
    statement->start = source_offset(clang_getRangeStart(range));
    statement->end = source_offset(clang_getRangeEnd(range));
    return statement;
}

/* Clang leaves the semicolon out of most statements that end in one. Where it is missing, the
 * statement still covers the error about that. */
static Stmt *new_simple(Reader *reader, StmtKind kind, CXCursor cursor) {
    Stmt *statement = new_statement(reader, kind, cursor);
    unsigned next = source_skip_space(reader->source, statement->end);
    statement->end = reader->source->text[next] == ';' ? next + 1 : statement->end + 1;
    return statement;
}

/* Clang would find its end by walking down all that is nested in it. */
static Stmt *new_around(Reader *reader, StmtKind kind, CXCursor cursor, CXCursor body) {
    Stmt *statement = arena_new(reader->arena, Stmt);
    statement->kind = kind;
    statement->start = source_offset(clang_getCursorLocation(cursor));
    statement->body = read_statement(reader, body);
    statement->end = statement->body->end;
    return statement;
}

static const Stmt *unsupported(Reader *reader, CXCursor cursor, const char *problem) {
    Stmt *statement = new_simple(reader, STMT_UNSUPPORTED, cursor);
    statement->problem = problem;
    return statement;
}

/* Clang puts an empty statement in the place of one that it rejects. This one covers the error. */
static const Stmt *read_rejected(Reader *reader, CXCursor cursor) {
    Stmt *statement = new_statement(reader, STMT_UNSUPPORTED, cursor);
    statement->problem = "a statement that clang rejects";
    vector_each(error, &reader->source->errors) {
        if (error->at >= statement->start) {
            statement->end = error->at + 1;
            break;
        }
    }
    return statement;
}

/* NULL for a declaration that needs no code. */
static const Stmt *read_declaration(Reader *reader, CXCursor cursor) {
    close_routine(reader, cursor);
    if (cursor.kind == CXCursor_VarDecl) {
        Stmt *statement = new_statement(reader, STMT_DECLARE, cursor);
        statement->symbol = read_variable(reader, cursor);
        if (has_attribute(reader, cursor, "cleanup"))
            return unsupported(reader, cursor, "the cleanup attribute");
        return statement->symbol->is_global ? NULL : statement;
    }
    if (cursor.kind != CXCursor_TypedefDecl)
        return NULL;
    Stmt *statement = new_statement(reader, STMT_TYPEDEF, cursor);
    statement->type = read_type(reader, clang_getTypedefDeclUnderlyingType(cursor));
    const char *name = name_of(reader, cursor);
    read_extents(reader, cursor, clang_getNullCursor());
    name_extents(reader, statement->type, name, arena_format(reader->arena, "*(%s *)0", name));
    return statement;
}

static bool is_empty(const Stmt *statement) {
    return !statement || (statement->kind == STMT_BLOCK && statement->children.count == 0);
}

static const Stmt *read_block(Reader *reader, CXCursor cursor, const Cursors *children) {
    Stmt *block = new_statement(reader, STMT_BLOCK, cursor);
    block->is_declaration = cursor.kind == CXCursor_DeclStmt;
    vector_each(child, children) {
        const Stmt *statement = block->is_declaration ? read_declaration(reader, *child)
                                                      : read_statement(reader, *child);
        if (!is_empty(statement))
            vector_push(reader->arena, &block->children, statement);
    }
    return block;
}

/* libclang leaves out the parts that are missing, so the punctuation tells which these are. */
static const Stmt *read_for(Reader *reader, CXCursor cursor, const Cursors *children) {
    const Source *source = reader->source;
    const CXCursor *child = children->items;
    Stmt *loop = new_statement(reader, STMT_FOR, cursor);
    unsigned at = source_skip_space(source, loop->start + sizeof "for" - 1) + 1;
    const CXCursor *body = &children->items[children->count - 1];
    at = source_skip_space(source, at);
    if (source->text[at] != ';' && child < body) {
        loop->setup = read_statement(reader, *child++);
        at = loop->setup->end - 1;
    }
    if (source->text[source_skip_space(source, at + 1)] != ';' && child < body)
        loop->value = read_expression(reader, *child++);
    if (child < body)
        loop->step = read_expression(reader, *child);
    loop->body = read_statement(reader, *body);
    loop->end = loop->body->end;
    return loop;
}

static const Stmt *read_conditional(Reader *reader, StmtKind kind, CXCursor cursor,
                                    const Cursors *children) {
    const Expr *condition = read_expression(reader, children->items[0]);
    Stmt *statement = new_around(reader, kind, cursor, children->items[1]);
    statement->value = condition;
    if (children->count > 2) {
        statement->otherwise = read_statement(reader, children->items[2]);
        statement->end = statement->otherwise->end;
    }
    return statement;
}

static const Stmt *read_case(Reader *reader, CXCursor cursor, const Cursors *children) {
    int last = children->count - 1;
    Stmt *statement = new_around(reader, STMT_CASE, cursor, children->items[last]);
    statement->match.is_default = last == 0;
    if (last > 0 && !(read_integer(children->items[0], &statement->match.low) &&
                      read_integer(children->items[last - 1], &statement->match.high)))
        return unsupported(reader, cursor, "a case that is no constant");
    return statement;
}

static Label *label_of(Reader *reader, CXCursor labelled) {
    unsigned at = source_offset(clang_getCursorLocation(labelled));
    Label *label = table_object(&reader->labels, reader->source->text + at, sizeof *label);
    label->at = at;
    return label;
}

static const Stmt *read_goto(Reader *reader, CXCursor cursor) {
    Stmt *statement = new_simple(reader, STMT_GOTO, cursor);
    Label *label = label_of(reader, clang_getCursorReferenced(cursor));
    if (!label->first_jump)
        label->first_jump = statement->start;
    label->last_jump = statement->start;
    statement->label = label;
    return statement;
}

static const Stmt *read_directive(Reader *reader, Marker *marker, CXCursor cursor,
                                  const Cursors *children) {
    read_marker(reader, marker, cursor);
    Stmt *statement =
        cursor.kind == CXCursor_IfStmt
            ? new_around(reader, STMT_DIRECTIVE, cursor, children->items[children->count - 1])
            : new_simple(reader, STMT_DIRECTIVE, cursor);
    statement->marker = marker;
    if (cursor.kind == CXCursor_IfStmt && marker->directive->kind != DIRECTIVE_UNROLL &&
        (children->count < 3 || children->items[2].kind == CXCursor_DeclStmt ||
         statement->end <= marker->end))
        source_error(reader->source, marker->start, "'%s' must stand before a statement",
                     directive_name(marker->directive));
    return statement;
}

static const Stmt *read_jump(Reader *reader, CXCursor cursor, const Cursors *children) {
    enum CXCursorKind kind = cursor.kind;
    if (kind == CXCursor_GotoStmt)
        return read_goto(reader, cursor);
    if (kind == CXCursor_BreakStmt || kind == CXCursor_ContinueStmt)
        return new_simple(reader, kind == CXCursor_BreakStmt ? STMT_BREAK : STMT_CONTINUE, cursor);
    if (kind == CXCursor_ReturnStmt) {
        Stmt *statement = new_simple(reader, STMT_RETURN, cursor);
        statement->value = children->count ? read_expression(reader, children->items[0]) : NULL;
        return statement;
    }
    return unsupported(reader, cursor,
                       kind == CXCursor_GCCAsmStmt         ? "inline assembly"
                       : kind == CXCursor_IndirectGotoStmt ? "a computed goto"
                                                           : "this statement");
}

static const Stmt *read_any(Reader *reader, CXCursor cursor) {
    enum CXCursorKind kind = cursor.kind;
    Cursors children = children_of(reader, cursor);
    Marker *marker =
        source_marker_at(reader->source, source_offset(clang_getCursorLocation(cursor)));
    if (marker && !marker->was_read)
        return read_directive(reader, marker, cursor, &children);
    if (clang_isExpression(kind)) {
        Stmt *statement = new_simple(reader, STMT_EXPRESSION, cursor);
        statement->value = read_expression(reader, cursor);
        return statement;
    }
    if (kind == CXCursor_NullStmt && !strchr(";:", reader->source->text[start_of(cursor)]))
        return read_rejected(reader, cursor);
    if (kind == CXCursor_CompoundStmt || kind == CXCursor_DeclStmt || kind == CXCursor_NullStmt)
        return read_block(reader, cursor, &children);
    if (kind == CXCursor_ForStmt)
        return read_for(reader, cursor, &children);
    if (kind == CXCursor_IfStmt && children.count >= 2)
        return read_conditional(reader, STMT_IF, cursor, &children);
    if ((kind == CXCursor_WhileStmt || kind == CXCursor_SwitchStmt) && children.count == 2)
        return read_conditional(reader, kind == CXCursor_WhileStmt ? STMT_FOR : STMT_SWITCH, cursor,
                                &children);
    if (kind == CXCursor_DoStmt && children.count == 2) {
        Stmt *loop = new_simple(reader, STMT_DO, cursor);
        loop->body = read_statement(reader, children.items[0]);
        loop->value = read_expression(reader, children.items[1]);
        return loop;
    }
    if ((kind == CXCursor_CaseStmt || kind == CXCursor_DefaultStmt) && children.count > 0)
        return read_case(reader, cursor, &children);
    if (kind == CXCursor_LabelStmt && children.count == 1) {
        Stmt *statement = new_around(reader, STMT_LABEL, cursor, children.items[0]);
        statement->label = label_of(reader, cursor);
        return statement;
    }
    if (kind == CXCursor_UnexposedStmt && children.count == 1) /* it has an attribute */
        return read_statement(reader, children.items[0]);
    return read_jump(reader, cursor, &children);
}

const Stmt *read_statement(Reader *reader, CXCursor cursor) {
    if (reader->depth >= MAX_TREE_DEPTH)
        return unsupported(reader, cursor, "a statement nested more than 8000 deep");
    reader->depth++;
    const Stmt *statement = read_any(reader, cursor);
    reader->depth--;
    return statement;
}
