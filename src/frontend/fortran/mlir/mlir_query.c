/* The parts of an operation, its attributes and its location. */
#include "frontend/fortran/mlir/mlir.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_ALIAS = 8, MOST_LOCATION_PARTS = 64 };

bool mlir_is(const MlirOp *op, const char *names) {
    return op && *op->name && word_matches(op->name, names);
}

bool mlir_holds(const MlirOp *outer, const MlirOp *op) {
    return op && op->order >= outer->order && op->order <= outer->last;
}

MlirOp *mlir_parent(const MlirOp *op) {
    return op->block->parent;
}

MlirOp *mlir_sibling(const MlirOp *op, int distance) {
    int k = op->position + distance;
    return k >= 0 && k < op->block->ops.count ? op->block->ops.items[k] : &op->block->text->no_op;
}

MlirOp *mlir_symbol(const MlirText *text, const char *name) {
    return name ? table_find(&text->symbols, name, strlen(name)) : NULL;
}

static MlirValue *one_of(const MlirValues *values, int k, const MlirBlock *block) {
    return k >= 0 && k < values->count ? values->items[k] : &block->text->no_value;
}

MlirValue *mlir_operand(const MlirOp *op, int k) {
    return one_of(&op->operands, k, op->block);
}

MlirValue *mlir_result(const MlirOp *op, int k) {
    return one_of(&op->results, k, op->block);
}

MlirValue *mlir_argument(const MlirBlock *block, int k) {
    return one_of(&block->arguments, k, block);
}

MlirBlock *mlir_entry(const MlirOp *op, int region) {
    return region < op->regions.count && op->regions.items[region].count
               ? op->regions.items[region].items[0]
               : &op->block->text->no_block;
}

MlirOp *mlir_terminator(const MlirBlock *block) {
    return block->ops.count ? block->ops.items[block->ops.count - 1] : &block->text->no_op;
}

MlirOp *mlir_made_by(const MlirValue *value, const char *names) {
    return mlir_is(value->op, names) ? value->op : NULL;
}

MlirValues mlir_segment(const MlirOp *op, int k) {
    MlirSpans sizes = mlir_list(op, "operandSegmentSizes");
    k += k < 0 ? sizes.count : 0;
    for (int at = 0, first = 0; at < sizes.count; at++) {
        int64_t size = span_integer(sizes.items[at]);
        if (size < 0 || size > op->operands.count - first)
            break;
        if (at == k && size)
            return (MlirValues){op->operands.items + first, (int)size, (int)size};
        first += (int)size;
    }
    return (MlirValues){0};
}

MlirValue *mlir_optional(const MlirOp *op, int k) {
    MlirValues segment = mlir_segment(op, k);
    return segment.count ? segment.items[0] : NULL;
}

/* ---- Attributes ---- */

static MlirSpan find_entry(MlirSpan dictionary, const char *name) {
    size_t length = strlen(name);
    const char *at = dictionary.start;
    for (at = at ? at + strspn(at, "<{") : NULL; at && at < dictionary.end;) {
        const char *end = mlir_skip(at, dictionary.end, false);
        if (starts_with(at, name) && at + length == end)
            return (MlirSpan){end, end};
        if (starts_with(at, name) && starts_with(at + length, " = ") && at + length + 3 <= end)
            return (MlirSpan){at + length + 3, end};
        at = *end == ',' ? end + strlen(", ") : NULL;
    }
    return (MlirSpan){0};
}

MlirSpan mlir_attribute(const MlirOp *op, const char *name) {
    MlirSpan found = find_entry(op->properties, name);
    return found.start ? found : find_entry(op->attributes, name);
}

bool mlir_has(const MlirOp *op, const char *name) {
    return op && mlir_attribute(op, name).start;
}

static bool continues_word(char byte) {
    return isalnum((unsigned char)byte) || byte == '_';
}

bool span_has_word(MlirSpan span, const char *word) {
    size_t length = strlen(word);
    for (const char *at = span.start;
         at && (at = memmem(at, (size_t)(span.end - at), word, length)); at++)
        if ((at == span.start || !continues_word(at[-1])) && !continues_word(at[length]))
            return true;
    return false;
}

int64_t span_integer(MlirSpan span) {
    if (span.start == span.end)
        return 0;
    return starts_with(span.start, "true") ? 1 : (int64_t)strtoull(span.start, NULL, 10);
}

Text span_bytes(Arena *arena, MlirSpan span) {
    Text bytes = {.arena = arena};
    const char *at = span.start;
    while (at < span.end && *at != '"' && *at != '@')
        at++;
    if (at == span.end)
        return (Text){0};
    if (*at == '@' && *++at != '"') {
        text_add_bytes(&bytes, at, (size_t)(mlir_skip(at, span.end, true) - at));
        return bytes;
    }
    for (at++; at < span.end && *at != '"'; at++) {
        char byte = *at;
        if (byte == '\\' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            byte = (char)strtol((char[]){at[1], at[2], 0}, NULL, 16);
            at += 2;
        } else if (byte == '\\') {
            byte = *++at;
        }
        text_add_bytes(&bytes, &byte, 1);
    }
    return bytes;
}

const char *mlir_name(const MlirOp *op, const char *attribute) {
    Text bytes = span_bytes(op->block->text->arena, mlir_attribute(op, attribute));
    return bytes.arena ? text_string(&bytes) : NULL;
}

MlirSpans mlir_list(const MlirOp *op, const char *name) {
    MlirSpan span = mlir_attribute(op, name);
    MlirSpans elements = {0};
    if (span.start == span.end)
        return elements;
    const char *at =
        *span.start == '[' ? span.start : memchr(span.start, ':', (size_t)(span.end - span.start));
    while (at && at < span.end && !strchr("]>", *at)) {
        at += 1 + (at[1] == ' ');
        MlirSpan element = {at, mlir_skip(at, span.end, false)};
        if (element.end > at)
            vector_push(op->block->text->arena, &elements, element);
        at = element.end;
    }
    return elements;
}

/* ---- Locations ---- */

typedef struct {
    MlirText *text;
    int wanted, seen;
    Location found;
} LocationSearch;

static const char *file_named(MlirText *text, MlirSpan string) {
    size_t length = (size_t)(string.end - string.start);
    const char *name = table_find(&text->files, string.start, length);
    if (name)
        return name;
    Text path = span_bytes(text->arena, string);
    name =
        text->name_file ? text->name_file(text->context, text_string(&path)) : text_string(&path);
    *table_place(&text->files, string.start, length) = (void *)name;
    return name;
}

static void search_location(LocationSearch *search, MlirSpan span, int depth) {
    for (const char *at = span.start; at < span.end && search->wanted >= 0; at++) {
        if (*at != '"' && !starts_with(at, "#loc"))
            continue;
        if (++search->seen > MOST_LOCATION_PARTS * DEEPEST_ALIAS)
            return;
        const char *end = mlir_skip(at, span.end, true);
        const char *quote = memrchr(at, '"', (size_t)(end - at));
        const MlirSpan *alias = table_find(&search->text->aliases, at, (size_t)(end - at));
        if (alias && depth < DEEPEST_ALIAS) {
            search_location(search, *alias, depth + 1);
        } else if (*at == '"' && quote > at && quote[1] == ':') {
            char *rest = NULL;
            int line = (int)(strtol(quote + 2, &rest, 10) & INT32_MAX / 2);
            search->found = (Location){file_named(search->text, (MlirSpan){at, quote + 1}), line,
                                       *rest ? (int)(strtol(rest + 1, NULL, 10) & INT32_MAX) : 0};
            search->wanted--;
        }
        at = end - 1;
    }
}

Location mlir_location(const MlirOp *op, int part) {
    /* An included line is fused with the `include` that led to it. */
    LocationSearch search = {op->block->text, part, .found = {0}};
    search_location(&search, op->location, 0);
    Location first = part ? mlir_location(op, 0) : search.found;
    return first.file == search.found.file ? search.found : first;
}
