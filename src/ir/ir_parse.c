/* Reads the text form of docs/internals/ir.md, in one pass. Everything is numbered in the order
 * of its first mention, so no number in a damaged text can ask for memory. */
#include "ir/ir_text.h"

#include "ir/build.h"
#include "ir/library.h"
#include "ir/parse_tokens.h"
#include "ir/text_words.h"
#include "ir/unit.h"
#include "ir/verify.h"

#include <limits.h>
#include <string.h>

typedef struct {
    IrScanner scanner;
    Arena *arena;
    IrModule *module;
    VECTOR(IrFunction *) functions;
    const char *file; /* of the last location */
    IrScope *scope;
    IrVars variables;
} IrParser;

static bool failed(const IrParser *parser) {
    return parser->scanner.error != NULL;
}

static bool take(IrParser *parser, const char *word) {
    return ir_scan_keyword(&parser->scanner, word);
}

static int parse_int(IrParser *parser, int least, int most) {
    return (int)ir_scan_integer(&parser->scanner, least, most);
}

static int parse_numbered(IrParser *parser, char mark, int least, int most) {
    ir_scan_expect(&parser->scanner, mark);
    return parse_int(parser, least, most);
}

static void end_line(IrParser *parser) {
    ir_scan_expect(&parser->scanner, '\n');
}

static Location end_line_at(IrParser *parser) {
    Location at = {0};
    if (ir_scan_mark(&parser->scanner, '@')) {
        at.line = parse_int(parser, INT_MIN, INT_MAX);
        at.column = parse_numbered(parser, ':', INT_MIN, INT_MAX);
        if (ir_scan_peek(&parser->scanner) != '\n')
            parser->file = ir_scan_name(&parser->scanner);
        at.file = parser->file;
    }
    end_line(parser);
    return at;
}

static void parse_end(IrParser *parser) {
    if (!take(parser, "end"))
        ir_scan_fail(&parser->scanner, "unknown keyword");
    end_line(parser);
}

/* The index of the next word in `words`, or -1. */
static int take_one_of(IrParser *parser, const char *const *words, int count) {
    for (int k = 0; k < count; k++)
        if (take(parser, words[k]))
            return k;
    return -1;
}

static bool take_type(IrParser *parser, IrType *type) {
    for (*type = IR_VOID; (int)*type < IR_TYPE_COUNT; ++*type)
        if (take(parser, ir_type_name(*type)))
            return true;
    *type = IR_VOID;
    return false;
}

static IrType parse_type(IrParser *parser) {
    IrType type;
    if (!take_type(parser, &type))
        ir_scan_fail(&parser->scanner, "unknown type");
    return type;
}

static IrOp parse_operator(IrParser *parser) {
    for (IrOp op = IR_LOAD; op < IR_THREAD_INDEX; op++)
        if (take(parser, ir_op_info(op)->name))
            return op;
    ir_scan_fail(&parser->scanner, "unknown operator");
    return IR_LOAD;
}

static const IrLibraryFunction *parse_library_function(IrParser *parser) {
    const IrLibraryFunction *function = ir_library_find(ir_scan_word(&parser->scanner));
    if (!function)
        ir_scan_fail(&parser->scanner, "unknown library function");
    return function;
}

static const IrVar *parse_variable(IrParser *parser) {
    int id = parse_numbered(parser, '%', 0, parser->variables.count - 1);
    return failed(parser) ? NULL : parser->variables.items[id];
}

static IrFunction *parse_function_number(IrParser *parser) {
    int index = parse_numbered(parser, '&', 0, parser->functions.count - 1);
    return failed(parser) ? NULL : parser->functions.items[index];
}

/* False if no expression without operands is next. */
static bool parse_leaf(IrParser *parser, IrExpr *node) {
    IrScanner *scanner = &parser->scanner;
    char first = ir_scan_peek(scanner);
    node->type = IR_POINTER;
    if (first == '%') {
        node->op = IR_VARIABLE;
        node->variable = parse_variable(parser);
        node->type = node->variable ? node->variable->type : IR_VOID;
    } else if (first == '$') {
        int index = parse_numbered(parser, '$', 0, parser->module->globals.count - 1);
        node->op = IR_GLOBAL;
        node->global = failed(parser) ? NULL : parser->module->globals.items[index];
    } else if (first == '"') {
        node->op = IR_STRING;
        node->string.bytes = ir_scan_string(scanner, &node->string.length);
    } else if (take_type(parser, &node->type)) {
        node->op = IR_CONSTANT;
        ir_scan_expect(scanner, ':');
        if (ir_is_real(node->type))
            node->constant.real = ir_scan_real(scanner);
        else
            node->constant.integer = ir_scan_integer(scanner, INT64_MIN, INT64_MAX);
    } else {
        return false;
    }
    return true;
}

/* NULL if no expression is next, or after an error. */
static const IrExpr *parse_expr(IrParser *parser, int depth) {
    IrScanner *scanner = &parser->scanner;
    IrExpr node = {0};
    if (ir_scan_mark(scanner, '(')) {
        if (depth > IR_MAX_DEPTH)
            ir_scan_fail(scanner, "an expression is nested too deeply");
        node.op = parse_operator(parser);
        ir_scan_expect(scanner, '.');
        node.type = parse_type(parser);
        if (node.op == IR_MATH)
            node.library = parse_library_function(parser);
        while (node.operand_count < IR_MAX_OPERANDS &&
               (node.operands[node.operand_count] = parse_expr(parser, depth + 1)))
            node.operand_count++;
        node.flags = take(parser, "volatile") ? IR_VOLATILE
                     : take(parser, "exact")  ? IR_EXACT
                     : take(parser, "fast")   ? IR_FAST
                                              : 0;
        ir_scan_expect(scanner, ')');
    } else if (!parse_leaf(parser, &node)) {
        return NULL;
    }
    /* Folding relies on the types being right. */
    const char *fault = failed(parser) ? NULL : ir_node_fault(&node);
    if (fault)
        ir_scan_fail(scanner, fault);
    return failed(parser) ? NULL : ir_expr(parser->scope, node);
}

static void parse_reductions(IrParser *parser, IrReductions *reductions) {
    while (take(parser, "reduce")) {
        IrReducer op = ir_reducer_of(parse_operator(parser));
        IrReduction reduction = {.variable = parse_variable(parser), .op = op};
        if (take(parser, "elements")) {
            reduction.element = parse_type(parser);
            reduction.offset = parse_expr(parser, 0);
            reduction.bytes = parse_expr(parser, 0);
            reduction.is_whole = take(parser, "whole");
        }
        vector_push(parser->arena, reductions, reduction);
    }
}

static unsigned parse_levels(IrParser *parser) {
    unsigned levels = 0;
    for (int k = 0; k < COUNT_OF(ir_level_words); k++)
        levels |= (unsigned)take(parser, ir_level_words[k]) << k;
    return levels;
}

static void parse_loop(IrParser *parser, IrLoop *loop) {
    loop->downward = take(parser, "downward");
    int directive = take_one_of(parser, ir_directive_words, COUNT_OF(ir_directive_words));
    if (directive > 0) {
        loop->directive = (IrDirective)directive;
        loop->levels = parse_levels(parser);
        loop->dimension = take(parser, "dim") ? parse_int(parser, 1, 3) : 0;
        loop->chunk = take(parser, "static") ? parse_expr(parser, 0) : NULL;
        loop->is_tiled = take(parser, "tile");
    }
    loop->collapsed = take(parser, "collapsed");
    if (take(parser, "unroll"))
        loop->unroll = parse_int(parser, IR_UNROLL_FULLY, INT_MAX);
    parse_reductions(parser, &loop->reductions);
}

/* All that follows the keyword on a statement's line. */
static IrStmt *parse_statement_line(IrParser *parser, IrStmtKind kind) {
    IrStmt *statement = arena_new(parser->arena, IrStmt);
    statement->kind = kind;
    if (kind == IR_DECLARE || kind == IR_ASSIGN || kind == IR_ATOMIC || kind == IR_FOR ||
        (kind == IR_CALL && ir_scan_peek(&parser->scanner) == '%'))
        statement->variable = parse_variable(parser);
    if (kind == IR_CALL && ir_scan_peek(&parser->scanner) == '&') {
        statement->callee.function = parse_function_number(parser);
    } else if (kind == IR_CALL) {
        statement->callee.library = parse_library_function(parser);
    } else if (kind == IR_LABEL || kind == IR_GOTO) {
        statement->label = parse_int(parser, 0, parser->scope->label_count);
        parser->scope->label_count += statement->label == parser->scope->label_count;
    } else if (kind == IR_LAUNCH) {
        statement->kernel = parse_int(parser, 0, INT_MAX);
    }
    for (const IrExpr *operand; (operand = parse_expr(parser, 1));)
        vector_push(parser->arena, &statement->operands, operand);
    if (kind == IR_FOR)
        parse_loop(parser, &statement->loop);
    else if (kind == IR_COPY && take(parser, "aligned"))
        statement->alignment = parse_int(parser, 1, INT_MAX);
    statement->flags = take(parser, "volatile") ? IR_VOLATILE : 0;
    statement->at = end_line_at(parser);
    return statement;
}

/* Stops before the first line that is no statement. */
static void parse_block(IrParser *parser, IrBlock *block, int depth) {
    for (int kind; (kind = take(parser, "launch")
                               ? IR_LAUNCH
                               : take_one_of(parser, ir_statement_words, IR_LOAD_WIDE)) >= 0;) {
        if (depth > IR_MAX_DEPTH)
            ir_scan_fail(&parser->scanner, "statements are nested too deeply");
        IrStmt *statement = parse_statement_line(parser, (IrStmtKind)kind);
        vector_push(parser->arena, block, statement);
        if (kind != IR_IF && kind != IR_FOR && kind != IR_REPEAT)
            continue;
        parse_block(parser, &statement->body, depth + 1);
        if (kind == IR_IF && take(parser, "else")) {
            end_line(parser);
            parse_block(parser, &statement->otherwise, depth + 1);
        }
        parse_end(parser);
    }
}

static void parse_scope(IrParser *parser, IrScope *scope) {
    *scope = (IrScope){parser->arena, .has_strict_aliasing = take(parser, "strict_aliasing")};
    if (scope->has_strict_aliasing)
        end_line(parser);
    parser->scope = scope;
    parser->variables.count = 0;
    for (bool is_slot; (is_slot = take(parser, "slot")) || take(parser, "scalar");) {
        parse_numbered(parser, '%', scope->variable_count, scope->variable_count);
        IrVar variable = {.type = IR_POINTER, .storage = is_slot ? IR_SLOT : IR_SCALAR};
        if (is_slot) {
            variable.bytes = ir_scan_integer(&parser->scanner, 0, INT64_MAX);
            variable.alignment = parse_int(parser, 1, INT_MAX);
        } else {
            variable.type = parse_type(parser);
        }
        variable.name = ir_scan_name(&parser->scanner);
        variable.is_bound = take(parser, "bound");
        end_line(parser);
        vector_push(parser->arena, &parser->variables, ir_new_like(scope, &variable));
    }
}

static void parse_signature(IrParser *parser) {
    IrFunction *function = arena_new(parser->arena, IrFunction);
    function->name = ir_scan_name(&parser->scanner);
    function->result = parse_type(parser);
    function->is_defined = take(parser, "defined");
    function->is_exported = take(parser, "exported");
    function->is_routine = take(parser, "routine");
    function->levels = function->is_routine ? parse_levels(parser) : 0;
    function->dialect = take(parser, "openmp") ? IR_OPENMP : IR_OPENACC;
    function->at = end_line_at(parser);
    vector_push(parser->arena, &parser->functions, function);
    vector_push(parser->arena, &parser->module->functions, function);
}

static void parse_definition(IrParser *parser, int index) {
    if (!take(parser, "body"))
        ir_scan_fail(&parser->scanner, "a function has no body");
    parse_numbered(parser, '&', index, index);
    end_line(parser);
    IrFunction *function = parser->functions.items[index];
    parse_scope(parser, &function->scope);
    while (take(parser, "parameter")) {
        vector_push(parser->arena, &function->parameters, parse_variable(parser));
        end_line(parser);
    }
    parse_block(parser, &function->body, 1);
    parse_end(parser);
}

static const char *parse_shape(IrParser *parser) {
    return take(parser, "shape") ? ir_scan_name(&parser->scanner) : NULL;
}

static IrParameter parse_parameter(IrParser *parser) {
    IrParameter parameter = {.variable = parse_variable(parser)};
    parameter.is_implicit = take(parser, "implicit");
    if (!parameter.is_implicit && take(parser, "shared"))
        parameter.sharing = IR_SHARED;
    else if (!parameter.is_implicit && !take(parser, "value"))
        ir_scan_fail(&parser->scanner, "unknown kind of parameter");
    parameter.addressed = take(parser, "addressed") ? parse_type(parser) : IR_VOID;
    parameter.is_dead_after = take(parser, "dead_after");
    parameter.is_global = take(parser, "global");
    parameter.is_exclusive = take(parser, "exclusive");
    parameter.is_reference = take(parser, "reference");
    parameter.shape = parse_shape(parser);
    end_line(parser);
    return parameter;
}

static void parse_region(IrParser *parser) {
    IrRegion *region = arena_new(parser->arena, IrRegion);
    region->function = ir_scan_name(&parser->scanner);
    region->ordinal = parse_int(parser, 0, INT_MAX);
    region->request = ir_scan_name(&parser->scanner);
    int construct = take_one_of(parser, ir_construct_words, COUNT_OF(ir_construct_words));
    if (construct < 0)
        ir_scan_fail(&parser->scanner, "unknown construct");
    else
        region->construct = (IrConstruct)construct;
    region->dialect = take(parser, "openmp") ? IR_OPENMP : IR_OPENACC;
    region->first_index = take(parser, "from_one");
    region->at = end_line_at(parser);
    parse_scope(parser, &region->scope);
    while (take(parser, "parameter"))
        vector_push(parser->arena, &region->parameters, parse_parameter(parser));
    if (take(parser, "gangs")) {
        for (const IrExpr *count; (count = parse_expr(parser, 0));)
            vector_push(parser->arena, &region->num_gangs, count);
        parse_reductions(parser, &region->reductions);
        end_line(parser);
    }
    parse_block(parser, &region->body, 1);
    for (int kind; (kind = take_one_of(parser, ir_note_words, COUNT_OF(ir_note_words))) >= 0;) {
        IrNote note = {(IrNoteKind)kind, .variable = parse_variable(parser)};
        note.offset = kind != IR_NOTE_ORIGIN ? parse_expr(parser, 0) : NULL;
        note.value = parse_expr(parser, 0);
        end_line(parser);
        vector_push(parser->arena, &region->notes, note);
    }
    parse_end(parser);
    vector_push(parser->arena, &parser->module->regions, region);
}

static void parse_unit(IrParser *parser) {
    IrUnit unit = {.is_open = take(parser, "open")};
    end_line(parser);
    parse_scope(parser, &unit.scope);
    parse_block(parser, &unit.body, 1);
    parse_end(parser);
    vector_push(parser->arena, &parser->module->units, unit);
}

static IrHeading parse_heading(IrParser *parser) {
    if (!take(parser, "heddle-ir"))
        ir_scan_fail(&parser->scanner, "expected 'heddle-ir'");
    int version = parse_int(parser, 1, INT_MAX);
    end_line(parser);
    if (!take(parser, "module"))
        ir_scan_fail(&parser->scanner, "expected 'module'");
    const char *file = ir_scan_name(&parser->scanner);
    end_line(parser);
    return (IrHeading){failed(parser) ? 0 : version, file};
}

IrHeading ir_read_heading(Arena *arena, const char *text) {
    return parse_heading(&(IrParser){.scanner = {.arena = arena, .next = text}, .arena = arena});
}

static void parse_module(IrParser *parser) {
    IrModule *module = parser->module;
    while (take(parser, "name")) {
        size_t length = 0;
        vector_push(parser->arena, &module->variable_names,
                    ir_scan_string(&parser->scanner, &length));
        end_line(parser);
    }
    while (take(parser, "global")) {
        IrGlobal *global = arena_new(parser->arena, IrGlobal);
        global->index = parse_numbered(parser, '$', module->globals.count, module->globals.count);
        global->name = ir_scan_name(&parser->scanner);
        global->is_constant = take(parser, "constant");
        global->shape = parse_shape(parser);
        end_line(parser);
        vector_push(parser->arena, &module->globals, global);
    }
    while (take(parser, "function"))
        parse_signature(parser);
    for (int k = 0; k < parser->functions.count; k++)
        parse_definition(parser, k);
    while (take(parser, "region"))
        parse_region(parser);
    while (take(parser, "unit"))
        parse_unit(parser);
    parse_end(parser);
    if (ir_scan_peek(&parser->scanner))
        ir_scan_fail(&parser->scanner, "text follows the module");
}

IrModule *ir_parse_module(Arena *arena, const char *text, Diagnostics *diagnostics) {
    IrParser parser = {.scanner = {.arena = arena, .next = text, .line = 1},
                       .arena = arena,
                       .module = arena_new(arena, IrModule)};
    IrHeading heading = parse_heading(&parser);
    if (heading.version && heading.version != IR_TEXT_VERSION) {
        diagnose(diagnostics, SEVERITY_ERROR, (Location){.file = heading.file}, IR_RECOMPILE);
        return NULL;
    }
    parser.file = parser.module->file = heading.file;
    parse_module(&parser);
    if (failed(&parser)) {
        diagnose(diagnostics, SEVERITY_ERROR, (Location){.file = parser.module->file},
                 "damaged IR, at its line %d: %s", parser.scanner.line, parser.scanner.error);
        return NULL;
    }
    if (!ir_verify_module(parser.module, diagnostics))
        return NULL;
    vector_each(unit, &parser.module->units) {
        ir_list_members(unit);
        if (!unit->members.count) {
            diagnose(diagnostics, SEVERITY_ERROR, (Location){.file = parser.module->file},
                     "damaged IR: a unit launches nothing");
            return NULL;
        }
    }
    return parser.module;
}
