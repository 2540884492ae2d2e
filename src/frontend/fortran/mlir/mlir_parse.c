/* Reads the structure of the text: operations, their values, blocks and regions. */
#include "frontend/fortran/mlir/mlir.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Each `else if` is a level. */
enum { DEEPEST_REGION = 2000, MOST_RESULTS = 4096 };

typedef struct {
    MlirText *text;
    Arena *arena;
    const char *at, *problem;
    Table values, names; /* flang numbers values throughout the module */
    Table *blocks;       /* of the region at hand */
    int depth, undefined;
} MlirParser;

static const char *past_string(const char *at, const char *end) {
    for (at++; at < end && *at != '"' && *at != '\n'; at++)
        at += *at == '\\' && at + 1 < end;
    return at + (at < end && *at == '"');
}

const char *mlir_skip(const char *at, const char *end, bool is_word) {
    for (int depth = 0; at < end && *at != '\n'; at++) {
        switch (*at) {
        case '"':
            at = past_string(at, end) - 1;
            break;
        case '-':
            at += at + 1 < end && at[1] == '>';
            break;
        case '(':
        case '[':
        case '{':
        case '<':
            depth++;
            break;
        case ')':
        case ']':
        case '}':
        case '>':
            if (depth-- == 0)
                return at;
            break;
        case ',':
        case ' ':
            if (depth == 0 && (is_word || *at == ','))
                return at;
            break;
        default:
            break;
        }
    }
    return at;
}

static bool fail_at(MlirParser *parser, const char *expected) {
    if (!parser->problem)
        parser->problem = arena_format(parser->arena, "expected %s at byte %td", expected,
                                       parser->at - parser->text->whole.start);
    return false;
}

static char peek(MlirParser *parser) {
    parser->at += strspn(parser->at, " \t\r\n");
    while (starts_with(parser->at, "//")) {
        parser->at += strcspn(parser->at, "\n");
        parser->at += strspn(parser->at, " \t\r\n");
    }
    return *parser->at;
}

static bool take(MlirParser *parser, const char *word) {
    if (parser->problem || peek(parser) != *word || !starts_with(parser->at, word))
        return false;
    parser->at += strlen(word);
    return true;
}

static bool expect(MlirParser *parser, const char *word) {
    return take(parser, word) || fail_at(parser, word);
}

static MlirSpan take_word(MlirParser *parser) {
    peek(parser);
    MlirSpan span = {parser->at, mlir_skip(parser->at, parser->text->whole.end, true)};
    parser->at = span.end;
    return span;
}

/* With its sigil. */
static MlirSpan take_name(MlirParser *parser, char sigil) {
    if (peek(parser) != sigil) {
        fail_at(parser, "a name");
        return (MlirSpan){parser->at, parser->at};
    }
    MlirSpan span = {parser->at, parser->at + 1};
    while (isalnum((unsigned char)*span.end) || *span.end == '_' || *span.end == '#')
        span.end++;
    parser->at = span.end;
    return span;
}

static MlirValue *value_named(MlirParser *parser, MlirSpan name) {
    size_t length = (size_t)(name.end - name.start);
    MlirValue **place = (MlirValue **)table_place(&parser->values, name.start, length);
    if (!*place) {
        *place = arena_new(parser->arena, MlirValue);
        (*place)->name = arena_substring(parser->arena, name.start, length);
        parser->undefined++;
    }
    return *place;
}

static MlirValue *define(MlirParser *parser, MlirSpan name, MlirBlock *block, MlirValues *list) {
    MlirValue *value = value_named(parser, name);
    if (value->block)
        fail_at(parser, "a new value");
    value->block = block;
    value->number = list->count;
    parser->undefined--;
    vector_push(parser->arena, list, value);
    return value;
}

static MlirBlock *block_named(MlirParser *parser, MlirSpan name) {
    MlirBlock **place =
        (MlirBlock **)table_place(parser->blocks, name.start, (size_t)(name.end - name.start));
    if (!*place) {
        *place = arena_new(parser->arena, MlirBlock);
        parser->undefined++;
    }
    return *place;
}

static void parse_op(MlirParser *parser, MlirBlock *block);

static void parse_arguments(MlirParser *parser, MlirBlock *block) {
    do {
        MlirValue *value = define(parser, take_name(parser, '%'), block, &block->arguments);
        expect(parser, ":");
        peek(parser);
        const char *start = parser->at;
        parser->at = mlir_skip(start, parser->text->whole.end, false);
        const char *location = memmem(start, (size_t)(parser->at - start), " loc(", 5);
        value->type_text = (MlirSpan){start, location ? location : parser->at};
    } while (take(parser, ","));
    expect(parser, ")");
}

static MlirRegion parse_region(MlirParser *parser, MlirOp *op) {
    MlirRegion region = {0};
    Table blocks = {.arena = parser->arena}, *outer = parser->blocks;
    parser->blocks = &blocks;
    if (++parser->depth > DEEPEST_REGION)
        fail_at(parser, "statements nested less deeply");
    expect(parser, "{");
    while (!parser->problem && !take(parser, "}")) {
        bool has_label = peek(parser) == '^';
        MlirBlock *block = has_label ? block_named(parser, take_name(parser, '^'))
                                     : arena_new(parser->arena, MlirBlock);
        if (block->is_defined)
            fail_at(parser, "a new block");
        parser->undefined -= has_label;
        *block = (MlirBlock){parser->text, op, region.count, .is_defined = true};
        vector_push(parser->arena, &region, block);
        if (has_label && take(parser, "("))
            parse_arguments(parser, block);
        if (has_label)
            expect(parser, ":");
        while (!parser->problem && peek(parser) != '^' && *parser->at != '}')
            parse_op(parser, block);
    }
    parser->depth--;
    parser->blocks = outer;
    return region;
}

static void parse_results(MlirParser *parser, MlirOp *op) {
    MlirSpan name = take_name(parser, '%');
    char *end = (char *)parser->at;
    long count = *end == ':' ? strtol(end + 1, &end, 10) : 0;
    parser->at = end;
    if (count < 0 || count > MOST_RESULTS)
        fail_at(parser, "fewer results");
    for (long k = 0; !parser->problem && k < count; k++) {
        const char *each = arena_format(parser->arena, "%.*s#%ld", SPAN_ARGUMENTS(name), k);
        define(parser, (MlirSpan){each, each + strlen(each)}, op->block, &op->results)->op = op;
    }
    if (!count)
        define(parser, name, op->block, &op->results)->op = op;
    expect(parser, "=");
}

static void parse_signature(MlirParser *parser, MlirOp *op) {
    expect(parser, ":");
    take_word(parser);
    expect(parser, "->");
    MlirSpan types = take_word(parser);
    const char *at = types.start + (*types.start == '(');
    vector_each(result, &op->results) {
        (*result)->type_text = (MlirSpan){at, mlir_skip(at, types.end, false)};
        at = (*result)->type_text.end + strlen(", ");
        at = at < types.end ? at : types.end;
    }
}

static void parse_name(MlirParser *parser, MlirOp *op) {
    if (!expect(parser, "\""))
        return;
    size_t length = strcspn(parser->at, "\"\n");
    void **place = table_place(&parser->names, parser->at, length);
    if (!*place)
        *place = arena_substring(parser->arena, parser->at, length);
    op->name = *place;
    parser->at += length;
    expect(parser, "\"");
}

static void parse_op(MlirParser *parser, MlirBlock *block) {
    Arena *arena = parser->arena;
    MlirOp *op = arena_new(arena, MlirOp);
    *op = (MlirOp){"", block, block->ops.count, parser->text->ops.count, .whole.start = parser->at};
    vector_push(arena, &block->ops, op);
    vector_push(arena, &parser->text->ops, op);
    if (peek(parser) == '%')
        parse_results(parser, op);
    parse_name(parser, op);
    expect(parser, "(");
    op->operand_list.start = parser->at;
    while (!parser->problem && peek(parser) != ')') {
        MlirValue *value = value_named(parser, take_name(parser, '%'));
        vector_push(arena, &op->operands, value);
        vector_push(arena, &value->users, op);
        take(parser, ",");
    }
    op->operand_list.end = parser->at;
    expect(parser, ")");
    for (bool more = take(parser, "["); more; more = take(parser, ",") || !expect(parser, "]")) {
        vector_push(arena, &op->successors, block_named(parser, take_name(parser, '^')));
        if (parser->problem)
            return;
    }
    if (peek(parser) == '<')
        op->properties = take_word(parser);
    if (take(parser, "(")) {
        do
            vector_push(arena, &op->regions, parse_region(parser, op));
        while (take(parser, ","));
        expect(parser, ")");
    }
    if (peek(parser) == '{')
        op->attributes = take_word(parser);
    parse_signature(parser, op);
    if (starts_with(parser->at, " loc("))
        op->location = take_word(parser);
    op->whole.end = parser->at;
    op->last = parser->text->ops.count - 1;
}

static void parse_aliases(MlirParser *parser) {
    while (!parser->problem && (peek(parser) == '#' || *parser->at == '!')) {
        MlirSpan name = take_name(parser, *parser->at), *value = arena_new(parser->arena, MlirSpan);
        *value = (MlirSpan){parser->at, parser->at + strcspn(parser->at, "\n")};
        *table_place(&parser->text->aliases, name.start, (size_t)(name.end - name.start)) = value;
        parser->at = value->end;
    }
}

/* Walks from a use to its definition can then not go round in circles. */
static bool defines_before_use(const MlirText *text) {
    vector_each(op, &text->ops)
        vector_each(operand, &(*op)->operands) {
            const MlirOp *source = (*operand)->op ? (*operand)->op : (*operand)->block->parent;
            if ((*operand)->op ? source->last >= (*op)->order
                               : !source || source == *op || !mlir_holds(source, *op))
                return false;
        }
    return true;
}

MlirText *mlir_parse(Arena *arena, const Text *source, const char **problem) {
    MlirText *text = arena_new(arena, MlirText);
    const char *start = text_string(source);
    Table empty = {.arena = arena};
    *text = (MlirText){arena,
                       {start, start + strlen(start)},
                       .symbols = empty,
                       .aliases = empty,
                       .types = empty,
                       .files = empty};
    text->no_block.text = text;
    text->no_value = (MlirValue){"%none", .block = &text->no_block};
    text->no_op = (MlirOp){"", .block = &text->no_block, .order = -1, .last = -1};
    MlirBlock *top = arena_new(arena, MlirBlock);
    top->text = text;
    MlirParser parser = {text, arena, start, .values = empty, .names = empty, .blocks = &empty};
    parse_aliases(&parser);
    parse_op(&parser, top);
    parse_aliases(&parser);
    if (*parser.at || parser.undefined || (!parser.problem && !defines_before_use(text)))
        fail_at(&parser, "the end, with all names defined before their uses,");
    *problem = parser.problem;
    if (parser.problem)
        return NULL;
    text->module = top->ops.items[0];
    vector_each(op, &mlir_entry(text->module, 0)->ops) {
        const char *name = mlir_name(*op, "sym_name");
        if (name)
            *table_place(&text->symbols, name, strlen(name)) = *op;
    }
    return text;
}
