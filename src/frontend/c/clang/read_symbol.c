/* Variables and functions: one symbol for all declarations of each. */
#include "frontend/c/clang/read.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Cursors cursors;
} Collection;

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Collection *collection = data;
    vector_push(collection->arena, &collection->cursors, cursor);
    return CXChildVisit_Continue;
}

Cursors children_of(Reader *reader, CXCursor cursor) {
    Collection collection = {.arena = reader->arena};
    clang_visitChildren(cursor, collect, &collection);
    return collection.cursors;
}

const char *name_of(const Reader *reader, CXCursor cursor) {
    return source_string(reader->source, clang_getCursorSpelling(cursor));
}

unsigned start_of(CXCursor cursor) {
    return source_offset(clang_getRangeStart(clang_getCursorExtent(cursor)));
}

unsigned end_of(CXCursor cursor) {
    return source_offset(clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

/* An inline definition provides the symbol if some declaration is `extern` or not inline (C11
 * 6.7.4); under GNU's older rules, unless it is `extern`. */
static bool is_exportable(const Reader *reader, CXCursor definition) {
    if (clang_getCursorLinkage(definition) != CXLinkage_External)
        return false;
    if (!clang_Cursor_isFunctionInlined(definition))
        return true;
    bool is_extern = clang_Cursor_getStorageClass(definition) == CX_SC_Extern;
    return is_extern != reader->has_gnu_inline ||
           !clang_Cursor_isFunctionInlined(clang_getCanonicalCursor(definition));
}

static void read_signature(Reader *reader, Function *function, CXCursor declaration) {
    CXCursor definition = clang_getCursorDefinition(declaration);
    /* What openacc.h defines holds only for the host. */
    function->is_defined = !clang_Cursor_isNull(definition) &&
                           !(clang_Cursor_isFunctionInlined(definition) &&
                             strcmp(name_of(reader, definition), "acc_on_device") == 0);
    if (function->is_defined) {
        declaration = definition;
        function->is_exportable = is_exportable(reader, definition);
    }
    function->is_from_system =
        clang_Location_isInSystemHeader(clang_getCursorLocation(declaration));
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
    function->result = read_type(reader, clang_getResultType(type));
    function->has_prototype = type.kind == CXType_FunctionProto;
    function->is_variadic = function->has_prototype && clang_isFunctionTypeVariadic(type);
    function->parameter_types.count = 0;
    for (int k = 0; k < clang_getNumArgTypes(type); k++)
        vector_push(reader->arena, &function->parameter_types,
                    decayed(reader, read_type(reader, clang_getArgType(type, (unsigned)k))));
}

static Symbol *new_symbol(Reader *reader, CXCursor declaration) {
    Symbol *symbol = arena_new(reader->arena, Symbol);
    symbol->name = name_of(reader, declaration);
    symbol->at = source_offset(clang_getCursorLocation(declaration));
    symbol->type = read_type(reader, clang_getCursorType(declaration));
    if (declaration.kind == CXCursor_ParmDecl) {
        symbol->array = symbol->type->kind == TYPE_ARRAY ? symbol->type : NULL;
        symbol->type = decayed(reader, symbol->type);
    }
    if (declaration.kind == CXCursor_FunctionDecl)
        symbol->function = arena_new(reader->arena, Function);
    enum CX_StorageClass storage = clang_Cursor_getStorageClass(declaration);
    symbol->is_global = clang_getCursorLinkage(declaration) > CXLinkage_NoLinkage;
    symbol->is_static = storage == CX_SC_Static;
    symbol->is_extern = storage == CX_SC_Extern;
    symbol->is_register = storage == CX_SC_Register;
    symbol->is_thread_local = clang_getCursorTLSKind(declaration) != CXTLS_None;
    table_set(&reader->cursors, symbol,
              arena_copy(reader->arena, &declaration, sizeof declaration));
    return symbol;
}

Symbol *read_symbol(Reader *reader, CXCursor declaration) {
    const void *key = clang_getCanonicalCursor(declaration).data[0];
    Symbol *symbol = table_get(&reader->symbols, key);
    if (!symbol) {
        symbol = new_symbol(reader, declaration);
        table_set(&reader->symbols, key, symbol);
    }
    /* A later declaration may say more than the first. */
    if (symbol->function && !symbol->function->has_prototype)
        read_signature(reader, symbol->function, declaration);
    if (symbol->is_global && symbol->type->kind == TYPE_ARRAY && symbol->type->count < 0)
        symbol->type = read_type(reader, clang_getCursorType(declaration));
    return symbol;
}

Symbol *read_variable(Reader *reader, CXCursor declaration) {
    Symbol *symbol = read_symbol(reader, declaration);
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    read_extents(reader, declaration, initializer);
    name_extents(reader, symbol->type, symbol->name, symbol->name);
    if (!clang_Cursor_isNull(initializer))
        symbol->initializer = read_initializer(reader, initializer, symbol->type);
    return symbol;
}

void read_definition(Reader *reader, Symbol *symbol) {
    Function *function = symbol->function;
    const CXCursor *declaration = table_get(&reader->cursors, symbol);
    CXCursor definition = clang_getCursorDefinition(*declaration);
    if (clang_Cursor_isNull(definition) || symbol->initializer || (function && function->body))
        return;
    if (!function) {
        read_variable(reader, definition);
        return;
    }
    function->start = start_of(definition);
    function->end = end_of(definition);
    for (int k = 0; k < clang_Cursor_getNumArguments(definition); k++)
        vector_push(reader->arena, &function->parameters,
                    read_variable(reader, clang_Cursor_getArgument(definition, (unsigned)k)));
    Cursors children = children_of(reader, definition);
    vector_each(child, &children)
        if (child->kind == CXCursor_CompoundStmt)
            function->body = read_statement(reader, *child);
}

bool has_attribute(Reader *reader, CXCursor declaration, const char *name) {
    if (!clang_Cursor_hasAttrs(declaration))
        return false;
    const char *guarded = arena_format(reader->arena, "__%s__", name);
    Cursors children = children_of(reader, declaration);
    vector_each(child, &children)
        if (clang_isAttribute(child->kind) &&
            (source_has_word(reader->source, start_of(*child), name) ||
             source_has_word(reader->source, start_of(*child), guarded)))
            return true;
    return false;
}

static CXCursor fullest_declaration(const Reader *reader, const Symbol *symbol) {
    const CXCursor *declaration = table_get(&reader->cursors, symbol);
    CXCursor definition = clang_getCursorDefinition(*declaration);
    return clang_Cursor_isNull(definition) ? *declaration : definition;
}

void complete_type(Reader *reader, Symbol *symbol) {
    if (symbol->is_global && symbol->type->bytes < 0)
        symbol->type = read_type(reader, clang_getCursorType(fullest_declaration(reader, symbol)));
}

bool has_plain_symbol(Reader *reader, const Symbol *symbol) {
    CXCursor cursor = fullest_declaration(reader, symbol);
    if (symbol->function && !symbol->is_static && reader->has_weak_pragma)
        return false;
    return !clang_Cursor_hasAttrs(cursor) ||
           (!has_attribute(reader, cursor, "weak") &&
            !has_attribute(reader, cursor, "target_clones") &&
            strcmp(source_string(reader->source, clang_Cursor_getMangling(cursor)), symbol->name) ==
                0);
}

bool is_hidden(const Reader *reader, const Symbol *symbol) {
    return clang_getCursorVisibility(fullest_declaration(reader, symbol)) == CXVisibility_Hidden;
}

void note_redeclaration(Reader *reader, CXCursor declaration) {
    if (clang_Cursor_isFunctionInlined(declaration) && !reader->has_gnu_inline &&
        clang_Cursor_getStorageClass(declaration) == CX_SC_Extern &&
        clang_getCursorLinkage(declaration) == CXLinkage_External) {
        Function *function = read_symbol(reader, declaration)->function;
        function->is_exportable = function->is_defined;
    }
}

void close_routine(Reader *reader, CXCursor declaration) {
    const Marker *marker = reader->open_routine;
    /* The result's type may be declared on the way. */
    if (!marker || declaration.kind == CXCursor_StructDecl ||
        declaration.kind == CXCursor_UnionDecl || declaration.kind == CXCursor_EnumDecl)
        return;
    reader->open_routine = NULL;
    if (declaration.kind == CXCursor_FunctionDecl)
        read_symbol(reader, declaration)->function->routine = marker->directive;
    else
        source_error(reader->source, marker->start,
                     "'routine' must name a function, or stand before one");
}
