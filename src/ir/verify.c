/* The rules of statements, bodies and modules. Only the first fault is reported. */
#include "ir/verify.h"

#include "ir/lanes.h"
#include "ir/library.h"
#include "ir/text_words.h"
#include "ir/walk.h"

#include <stdlib.h>
#include <string.h>

/* Statements are counted in the order of the text; a loop holds those from `first` to `last`. */
typedef struct {
    int first, last;
} Span;

typedef struct {
    const IrStmt *statement;
    int position;
    const Span *loop, *independent_loop; /* the innermost around it, or NULL */
} VerifiedPlace;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const char *stage;          /* NULL for a module, which holds nothing lowered */
    const IrModule *module;     /* or NULL */
    const void **callees;       /* the module's functions, sorted by address */
    const IrFunction *function; /* whose body this is, if that is known */
    bool is_in_unit;
    bool failed;
    const IrScope *scope;
    const IrVar **variables; /* by id, as first seen */
    bool *is_live_index;     /* by id */
    VerifiedPlace here, *labels;
    VECTOR(VerifiedPlace) jumps;
    Location at;
} Verifier;

static bool require(Verifier *verifier, bool holds, const char *fault) {
    if (holds || verifier->failed)
        return holds;
    const IrStmt *statement = verifier->here.statement;
    diagnose(verifier->diagnostics, SEVERITY_ERROR, statement ? statement->at : verifier->at,
             "internal error: invalid IR%s%s: %s%s%s", verifier->stage ? " after " : "",
             verifier->stage ? verifier->stage : "",
             statement ? ir_statement_words[statement->kind] : "", statement ? ": " : "", fault);
    verifier->failed = true;
    return false;
}

static void require_unless_stored(Verifier *verifier, bool is_lowered) {
    require(verifier, !is_lowered || verifier->stage, "what is lowered cannot be stored");
}

static bool is_power_of_two(int64_t value) {
    return value > 0 && (value & (value - 1)) == 0;
}

static bool check_variable(Verifier *verifier, const IrVar *variable) {
    if (!variable || variable->id < 0 || variable->id >= verifier->scope->variable_count) {
        require(verifier, false, "a variable is missing or outside its scope");
        return false;
    }
    const IrVar *first = verifier->variables[variable->id];
    if (first)
        return require(verifier,
                       first->type == variable->type && first->storage == variable->storage &&
                           first->bytes == variable->bytes && first->width == variable->width,
                       "two variables have one id");
    verifier->variables[variable->id] = variable;
    require_unless_stored(verifier, variable->storage == IR_BLOCK_SLOT || variable->width);
    if (variable->storage == IR_SCALAR)
        return require(verifier, variable->type != IR_VOID, "a variable has no type");
    return require(verifier,
                   variable->type == IR_POINTER && variable->bytes >= 0 &&
                       is_power_of_two(variable->alignment),
                   "a slot has a wrong type, size or alignment");
}

static bool check_target(Verifier *verifier, const IrVar *variable) {
    return check_variable(verifier, variable) &&
           require(verifier, variable->storage == IR_SCALAR, "a slot is used as a scalar") &&
           require(verifier, !verifier->is_live_index[variable->id],
                   "a loop's index is assigned inside it");
}

static void check_expr(Verifier *verifier, const IrExpr *expr, int depth) {
    if (!expr || (depth > IR_MAX_DEPTH && !verifier->stage)) {
        require(verifier, false,
                expr ? "an expression is nested too deeply" : "an operand is missing");
        return;
    }
    const char *fault = ir_node_fault(expr);
    if (fault) {
        require(verifier, false,
                arena_format(verifier->arena, "%s (%s.%s)", fault, ir_op_info(expr->op)->name,
                             ir_type_name(expr->type)));
        return;
    }
    require_unless_stored(verifier, expr->op >= IR_THREAD_INDEX ||
                                        (expr->flags & ~(IR_VOLATILE | IR_EXACT | IR_FAST)));
    if (expr->op == IR_VARIABLE) {
        check_variable(verifier, expr->variable);
        require(verifier, expr->variable->width <= 1, "a wide variable is used as one value");
    } else if (expr->op == IR_ELEMENT) {
        check_variable(verifier, expr->operands[0]->variable);
    } else if (expr->op == IR_GLOBAL && verifier->module) {
        int index = expr->global->index;
        require(verifier, index >= 0 && index < verifier->module->globals.count,
                "a global is not in the module");
    } else {
        for (int k = 0; k < expr->operand_count && !verifier->failed; k++)
            check_expr(verifier, expr->operands[k], depth + 1);
    }
}

/* The operands must have these types; IR_VOID stands for none. */
static bool check_operands(Verifier *verifier, IrType first, IrType second, IrType third) {
    const IrExprs *operands = &verifier->here.statement->operands;
    const IrType types[] = {first, second, third};
    bool match = operands->count <= COUNT_OF(types);
    for (int k = 0; k < COUNT_OF(types); k++)
        match &= types[k] == (k < operands->count ? operands->items[k]->type : IR_VOID);
    return require(verifier, match, "its operands are wrong in number or type");
}

static void check_wide_access(Verifier *verifier, IrType type, int count) {
    int64_t bytes = (int64_t)ir_type_bytes(type) * count;
    require(verifier, is_power_of_two(bytes) && bytes <= 16,
            "a wide access is not of 2, 4, 8 or 16 bytes");
}

static void check_store(Verifier *verifier, const IrExprs *operands) {
    bool match = operands->count >= 2 && operands->items[0]->type == IR_POINTER;
    for (int k = 2; k < operands->count; k++)
        match &= operands->items[k]->type == operands->items[1]->type;
    require(verifier, match, "its operands are wrong in number or type");
    require_unless_stored(verifier, operands->count > 2);
    if (operands->count > 2)
        check_wide_access(verifier, operands->items[1]->type, operands->count - 1);
}

static int compare_addresses(const void *a, const void *b) {
    return memcmp(a, b, sizeof(void *));
}

static void check_call(Verifier *verifier, const IrStmt *call) {
    const IrFunction *function = call->callee.function;
    const IrLibraryFunction *library = call->callee.library;
    if (!function == !library) {
        require(verifier, false, "it needs exactly one callee");
        return;
    }
    if (function && verifier->module)
        require(verifier,
                bsearch((const void *)&function, (const void *)verifier->callees,
                        (size_t)verifier->module->functions.count, sizeof(void *),
                        compare_addresses),
                "its callee is not in the module");
    int count = function ? function->parameters.count : ir_library_parameter_count(library);
    bool match = library && library->is_variadic ? call->operands.count >= count
                                                 : call->operands.count == count;
    for (int k = 0; k < count && match; k++)
        match = call->operands.items[k]->type ==
                (function ? function->parameters.items[k]->type : library->parameters[k]);
    require(verifier, match, "its arguments do not match its callee");
    require(verifier,
            !call->variable ||
                call->variable->type == (function ? function->result : library->result),
            "its result has the wrong type");
}

static bool check_array(Verifier *verifier, const IrReduction *array) {
    check_expr(verifier, array->offset, 0);
    check_expr(verifier, array->bytes, 0);
    return !verifier->failed && check_variable(verifier, array->variable) &&
           require(verifier,
                   array->variable->type == IR_POINTER && array->offset->type == IR_I64 &&
                       array->bytes->type == IR_I64,
                   "the reduction of an array has the wrong types");
}

static void check_reductions(Verifier *verifier, const IrReductions *reductions) {
    vector_each(reduction, reductions) {
        if (reduction->bytes ? !check_array(verifier, reduction)
                             : !check_target(verifier, reduction->variable))
            return;
        IrType type = reduction->bytes ? reduction->element : reduction->variable->type;
        require(verifier, ir_reducer_applies(reduction->op, type),
                "a reduction has the wrong operator");
    }
}

static void check_block(Verifier *verifier, const IrBlock *block, int depth);

static void check_loop(Verifier *verifier, const IrStmt *statement, int depth) {
    const IrLoop *loop = &statement->loop;
    IrType type = statement->variable->type;
    if (!require(verifier, type >= IR_I32 && type <= IR_U64, "its index has the wrong type") ||
        !check_operands(verifier, type, type, type))
        return;
    const IrExpr *step = statement->operands.items[IR_FOR_STEP];
    require(verifier,
            step->op != IR_CONSTANT || step->constant.integer > 0 || verifier->stage ||
                (type == IR_U64 && step->constant.integer),
            "its step is not positive");
    require_unless_stored(verifier, loop->simd);
    require(verifier, !loop->collapsed || verifier->here.loop || verifier->stage,
            "it is collapsed with no loop");
    require(verifier,
            !loop->reductions.count || verifier->stage ||
                ((loop->directive || loop->order == IR_INDEPENDENT) && !loop->collapsed),
            "it has reductions, but is collapsed or has no directive");
    if (loop->chunk) {
        check_expr(verifier, loop->chunk, 0);
        require(verifier, loop->chunk->type == IR_I64, "its chunk is not an i64");
    }
    verifier->is_live_index[statement->variable->id] = true;
    check_reductions(verifier, &loop->reductions);

    VerifiedPlace outside = verifier->here;
    Span *span = arena_new(verifier->arena, Span);
    span->first = outside.position + 1;
    verifier->here.loop = span;
    if (loop->order == IR_INDEPENDENT || loop->directive == IR_LOOP_INDEPENDENT)
        verifier->here.independent_loop = span;
    check_block(verifier, &statement->body, depth + 1);
    span->last = outside.position = verifier->here.position;
    verifier->here = outside;
    verifier->is_live_index[statement->variable->id] = false;
}

static void check_label(Verifier *verifier, const IrStmt *statement) {
    if (!require(verifier, statement->label >= 0 && statement->label < verifier->scope->label_count,
                 "a label is outside its scope"))
        return;
    if (statement->kind == IR_GOTO)
        vector_push(verifier->arena, &verifier->jumps, verifier->here);
    else if (require(verifier, !verifier->labels[statement->label].statement,
                     "a label is placed twice"))
        verifier->labels[statement->label] = verifier->here;
}

static void check_return(Verifier *verifier, const IrStmt *statement) {
    require(verifier, !verifier->here.independent_loop, "a jump leaves an independent loop");
    require(verifier, verifier->function || verifier->stage, "it is not in a function");
    require(verifier, statement->operands.count <= 1, "it has several values");
    if (verifier->function && statement->operands.count)
        check_operands(verifier, verifier->function->result, IR_VOID, IR_VOID);
}

static void check_lanes(Verifier *verifier, const IrStmt *statement) {
    require(verifier,
            (is_power_of_two(statement->lanes) && statement->lanes <= 64) ||
                (statement->lanes == 0 && statement->kind == IR_SYNC),
            "its group of lanes has a wrong size");
}

/* What all kinds have in common. */
static bool check_parts(Verifier *verifier, const IrStmt *statement) {
    IrStmtKind kind = statement->kind;
    bool assigns = kind == IR_ASSIGN || kind == IR_ATOMIC || kind == IR_FOR ||
                   kind == IR_LOAD_WIDE || kind == IR_SHUFFLE || kind == IR_PACK ||
                   kind == IR_SET_LANE;
    if (kind == IR_DECLARE)
        check_variable(verifier, statement->variable);
    else if (assigns || (kind == IR_CALL && statement->variable))
        check_target(verifier, statement->variable);
    else
        require(verifier, !statement->variable, "it takes no variable");
    vector_each(operand, &statement->operands)
        check_expr(verifier, *operand, 1);
    bool starts_region = kind == IR_LAUNCH && verifier->is_in_unit;
    require_unless_stored(verifier, (kind >= IR_LOAD_WIDE && !starts_region) ||
                                        (statement->flags & ~IR_VOLATILE));
    bool nests = kind == IR_IF || kind == IR_FOR || kind == IR_REPEAT || kind == IR_LAUNCH;
    require(verifier,
            (nests || !statement->body.count) && (kind == IR_IF || !statement->otherwise.count),
            "it takes no such block");
    return !verifier->failed;
}

static void check_statement(Verifier *verifier, const IrStmt *statement, int depth) {
    const IrVar *variable = statement->variable;
    IrType type = variable ? variable->type : IR_VOID;
    switch (statement->kind) {
    case IR_DECLARE: {
        bool computes_size = variable && variable->storage == IR_SLOT && variable->bytes == 0;
        check_operands(verifier, computes_size ? IR_I64 : IR_VOID, IR_VOID, IR_VOID);
        break;
    }
    case IR_ASSIGN:
        if (check_operands(verifier, type, IR_VOID, IR_VOID) && variable)
            require(verifier, variable->lanes == statement->operands.items[0]->lanes,
                    "it mixes vectors and scalars");
        break;
    case IR_PACK:
        require(verifier, variable && statement->operands.count == variable->lanes,
                "it needs a value for each lane");
        break;
    case IR_SET_LANE:
        check_operands(verifier, IR_I32, type, IR_VOID);
        break;
    case IR_STORE_LANES:
        type = statement->operands.count > 1 ? statement->operands.items[1]->type : IR_I32;
        check_operands(verifier, IR_POINTER, type, ir_mask_type(type));
        break;
    case IR_STORE:
        check_store(verifier, &statement->operands);
        break;
    case IR_COPY:
        check_operands(verifier, IR_POINTER, IR_POINTER, IR_I64);
        require(verifier, (statement->alignment & (statement->alignment - 1)) == 0,
                "its alignment is no power of two");
        break;
    case IR_ZERO:
        check_operands(verifier, IR_POINTER, IR_I64, IR_VOID);
        break;
    case IR_ATOMIC: {
        bool writes = statement->operands.count > 1;
        check_operands(verifier, IR_POINTER, writes ? type : IR_VOID, IR_VOID);
        require(verifier, !writes || !statement->operands.items[1]->has_load,
                "its new value has a load");
        break;
    }
    case IR_CALL:
        check_call(verifier, statement);
        break;
    case IR_IF:
    case IR_REPEAT:
    case IR_LAUNCH:
        if (statement->kind == IR_LAUNCH && verifier->is_in_unit)
            require(verifier, statement->kernel < verifier->module->regions.count,
                    "it names no region");
        else
            check_operands(verifier, statement->kind == IR_IF ? IR_I32 : IR_VOID, IR_VOID, IR_VOID);
        check_block(verifier, &statement->body, depth + 1);
        check_block(verifier, &statement->otherwise, depth + 1);
        break;
    case IR_FOR:
        if (variable)
            check_loop(verifier, statement, depth);
        break;
    case IR_LABEL:
    case IR_GOTO:
        check_operands(verifier, IR_VOID, IR_VOID, IR_VOID);
        check_label(verifier, statement);
        break;
    case IR_RETURN:
        check_return(verifier, statement);
        break;
    case IR_LOAD_WIDE:
        check_operands(verifier, IR_POINTER, IR_VOID, IR_VOID);
        check_wide_access(verifier, type, variable ? variable->width : 0);
        break;
    case IR_SYNC:
    case IR_SHUFFLE:
        check_operands(verifier, type, variable ? IR_I32 : IR_VOID, IR_VOID);
        check_lanes(verifier, statement);
        break;
    case IR_FENCE:
        check_operands(verifier, IR_VOID, IR_VOID, IR_VOID);
        break;
    }
}

static void check_block(Verifier *verifier, const IrBlock *block, int depth) {
    for (int k = 0; k < block->count && !verifier->failed; k++) {
        verifier->here.statement = block->items[k];
        verifier->here.position++;
        require(verifier, depth <= IR_MAX_DEPTH || verifier->stage, "it is nested too deeply");
        if (check_parts(verifier, block->items[k]))
            check_statement(verifier, block->items[k], depth);
    }
}

static bool holds(const Span *loop, const VerifiedPlace *place) {
    return !loop || (place->position >= loop->first && place->position <= loop->last);
}

static void open_scope(Verifier *verifier, const IrScope *scope, Location at) {
    verifier->scope = scope;
    verifier->at = at;
    verifier->variables = arena_array(verifier->arena, const IrVar *, scope->variable_count);
    verifier->is_live_index = arena_array(verifier->arena, bool, scope->variable_count);
    verifier->labels = arena_array(verifier->arena, VerifiedPlace, scope->label_count);
    verifier->jumps.count = 0;
}

static void check_body(Verifier *verifier, const IrBlock *body) {
    check_block(verifier, body, 1);
    vector_each(jump, &verifier->jumps) {
        const VerifiedPlace *label = &verifier->labels[jump->statement->label];
        verifier->here.statement = jump->statement;
        require(verifier, label->statement, "its label is not placed");
        require(verifier, holds(label->loop, jump), "a jump enters a loop");
        require(verifier, holds(jump->independent_loop, label),
                "a jump leaves an independent loop");
    }
    verifier->here.statement = NULL;
}

static bool check_parameter(Verifier *verifier, const IrVar *variable) {
    bool seen = variable && variable->id >= 0 && variable->id < verifier->scope->variable_count &&
                verifier->variables[variable->id];
    return require(verifier, !seen, "a parameter is listed twice") &&
           check_target(verifier, variable);
}

static void check_function(Verifier *verifier, const IrFunction *function) {
    open_scope(verifier, &function->scope, function->at);
    require(verifier, function->name, "a function has no name");
    require(verifier, function->is_defined || !function->body.count,
            "a function that is not defined has a body");
    vector_each(parameter, &function->parameters)
        check_parameter(verifier, *parameter);
    verifier->function = function;
    check_body(verifier, &function->body);
    verifier->function = NULL;
}

static void check_region(Verifier *verifier, const IrRegion *region) {
    open_scope(verifier, &region->scope, region->at);
    require(verifier, region->function, "a region names no function");
    const IrParameter **by_id =
        arena_array(verifier->arena, const IrParameter *, region->scope.variable_count);
    vector_each(parameter, &region->parameters) {
        if (!check_parameter(verifier, parameter->variable))
            return;
        by_id[parameter->variable->id] = parameter;
        require(verifier, !parameter->addressed || parameter->variable->type == IR_POINTER,
                "the address of a parameter is no pointer");
    }
    vector_each(count, &region->num_gangs) {
        const IrParameter *given =
            (*count)->op == IR_VARIABLE ? by_id[(*count)->variable->id] : NULL;
        bool is_value = given && given->sharing == IR_BY_VALUE && !given->is_implicit &&
                        !ir_assigns(&region->body, given->variable);
        require(verifier, (*count)->type == IR_I64 && (is_value || (*count)->op == IR_CONSTANT),
                "a gang count is neither an i64 constant nor such a parameter");
    }
    check_reductions(verifier, &region->reductions);
    for (int k = 0; k < region->reductions.count && !verifier->failed; k++)
        require(verifier,
                region->reductions.items[k].bytes ||
                    by_id[region->reductions.items[k].variable->id],
                "a region reduces a scalar that is not a parameter");
    vector_each(note, &region->notes) {
        check_expr(verifier, note->value, 0);
        if (note->kind != IR_NOTE_ORIGIN)
            check_expr(verifier, note->offset, 0);
        require(verifier,
                verifier->failed ||
                    (note->offset ? note->offset->type == IR_I64 && note->value->type == IR_I64
                                  : note->value->type == note->variable->type),
                "a note has the wrong types");
    }
    check_body(verifier, &region->body);
}

bool ir_verify_module(const IrModule *module, Diagnostics *diagnostics) {
    Verifier verifier = {.arena = arena_create(),
                         .diagnostics = diagnostics,
                         .module = module,
                         .at = {.file = module->file}};
    size_t count = (size_t)module->functions.count;
    verifier.callees = (const void **)arena_copy(
        verifier.arena, (const void *)module->functions.items, count * sizeof(void *));
    qsort((void *)verifier.callees, count, sizeof(void *), compare_addresses);
    for (int k = 0; k < module->globals.count; k++)
        require(&verifier, module->globals.items[k]->index == k && module->globals.items[k]->name,
                "a global is out of order or has no name");
    vector_each(function, &module->functions)
        check_function(&verifier, *function);
    vector_each(region, &module->regions)
        check_region(&verifier, *region);
    verifier.is_in_unit = true;
    vector_each(unit, &module->units) {
        open_scope(&verifier, &unit->scope, (Location){.file = module->file});
        check_body(&verifier, &unit->body);
    }
    arena_destroy(verifier.arena);
    return !verifier.failed;
}

bool ir_verify_body(const IrScope *scope, const IrBlock *body, const char *stage,
                    Diagnostics *diagnostics) {
    Verifier verifier = {.arena = arena_create(), .diagnostics = diagnostics, .stage = stage};
    open_scope(&verifier, scope, (Location){0});
    check_body(&verifier, body);
    arena_destroy(verifier.arena);
    return !verifier.failed;
}
