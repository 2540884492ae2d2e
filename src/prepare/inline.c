#include "prepare/inline.h"

#include "analysis/iteration.h"
#include "base/table.h"
#include "ir/spelling.h"
#include "ir/walk.h"
#include "transform/passes.h"
#include "transform/scalar/private_memory.h"

/* Statements that inlining may add to a body, and to a function that stays apart. Routines with
 * parallel loops must be inlined, and may overdraw the first. */
enum { INLINE_BUDGET = 20000, BUDGET_APART = 200, MOST_OVERDRAWN = 20000 };

typedef struct {
    const IrFunction *function;
    int number;
    bool is_open; /* being explored */
    bool recurses;
    IrFunction *copy;
    int size; /* in statements, with all that it calls; it stops growing past the budget */
} Callee;

typedef struct {
    Arena *arena;
    const Linker *linker;
    Diagnostics *diagnostics;
    Table callees; /* by function */
    VECTOR(const IrGlobal *) globals;
    bool failed;
} Link;

/* One body that is being inlined into. */
typedef struct {
    Link *link;
    IrScope *scope;
    const IrVar **global_addresses;
    int budget;
    bool is_apart; /* it runs its loops in order */
} Caller;

static const IrFunction *definition_of(Link *link, const IrStmt *call) {
    const IrFunction *function = call->kind == IR_CALL ? call->callee.function : NULL;
    if (!function || function->is_defined)
        return function;
    if (!link->linker->find)
        return NULL;
    const IrFunction *found = link->linker->find(function->name, link->linker->context);
    bool matches = found && found->parameters.count == call->operands.count &&
                   (!call->variable || call->variable->type == found->result);
    for (int k = 0; matches && k < call->operands.count; k++)
        matches = found->parameters.items[k]->type == call->operands.items[k]->type;
    if (!matches && !link->failed)
        diagnose(link->diagnostics, SEVERITY_ERROR, call->at, "%s",
                 found ? arena_format(link->arena,
                                      "the routine '%s' is defined with other types than it is "
                                      "declared with here",
                                      function->name)
                       : ir_no_device_code(link->arena, function->name, call->at.file));
    link->failed |= !matches;
    return matches ? found : NULL;
}

static int global_number(const Link *link, const IrGlobal *global) {
    int number = 0;
    while (number < link->globals.count && link->globals.items[number] != global)
        number++;
    return number;
}

/* Finds all that `body` calls and uses. One function of each cycle is marked as recursing. Gives
 * the body's size, as Callee has it. */
static int explore(Link *link, const IrBlock *body) {
    ir_each_expr(expr, link->arena, body) {
        if ((*expr)->op == IR_GLOBAL && global_number(link, (*expr)->global) == link->globals.count)
            vector_push(link->arena, &link->globals, (*expr)->global);
    }
    IrBlock all = ir_all_statements(link->arena, body);
    int size = all.count + 1;
    vector_each(statement, &all) {
        const IrFunction *function = definition_of(link, *statement);
        if (!function)
            continue;
        Callee *callee = table_get(&link->callees, function);
        if (!callee) {
            callee = table_object(&link->callees, function, sizeof *callee);
            *callee = (Callee){function, (int)link->callees.count - 1, .is_open = true};
            callee->size = explore(link, &function->body);
            callee->is_open = false;
        }
        callee->recurses |= callee->is_open;
        if (!callee->recurses && size <= INLINE_BUDGET)
            size += callee->size;
    }
    return size <= INLINE_BUDGET ? size : INLINE_BUDGET + 1;
}

static const IrExpr *address_of_global(const IrExpr *expr, void *context) {
    const Caller *caller = context;
    if (expr->op != IR_GLOBAL)
        return expr;
    return ir_use(caller->scope,
                  caller->global_addresses[global_number(caller->link, expr->global)]);
}

static void inline_block(Caller *caller, IrBlock *block);

static Caller new_caller(Link *link, IrScope *scope, bool is_apart) {
    Caller caller = {link, scope, arena_array(link->arena, const IrVar *, link->globals.count),
                     is_apart ? BUDGET_APART : INLINE_BUDGET, is_apart};
    for (int k = 0; k < link->globals.count; k++)
        caller.global_addresses[k] = ir_new_scalar(scope, link->globals.items[k]->name, IR_POINTER);
    return caller;
}

static void finish_body(Caller *caller, IrBlock *body) {
    inline_block(caller, body);
    ir_map_block(caller->scope, body, address_of_global, caller);
}

static const IrFunction *private_copy(Link *link, Callee *callee) {
    if (callee->copy)
        return callee->copy;
    const IrFunction *function = callee->function;
    IrFunction *copy = callee->copy = arena_copy(link->arena, function, sizeof *function);
    copy->name = arena_format(link->arena, "%s%d", link->linker->prefix, callee->number);
    copy->is_exported = false;
    copy->scope.arena = link->arena;
    copy->body = ir_clone(&copy->scope, &function->body);
    Caller caller = new_caller(link, &copy->scope, true);
    copy->parameters.capacity = copy->parameters.count; /* pushing must not touch the original */
    for (int k = 0; k < link->globals.count; k++)
        vector_push(link->arena, &copy->parameters, caller.global_addresses[k]);
    finish_body(&caller, &copy->body);
    ir_each_statement(item, link->arena, &copy->body)
        if (ir_is_parallel_loop(*item) && !(*item)->loop.collapsed)
            diagnose(link->diagnostics, SEVERITY_REMARK, (*item)->at,
                     "this loop is independent, but runs in one thread: '%s' recurses or is too "
                     "large, and so is not inlined",
                     function->name);
    run_loops_in_order(&copy->body);
    limit_unrolling(&copy->body, MOST_UNROLLED_ON_HOST, NULL);
    keep_stack_small(copy);
    return copy;
}

static void replace_returns(const IrBuilder *builder, IrBlock *block, const IrVar *result,
                            int end) {
    IrBlock out = {0};
    vector_each(item, block) {
        IrStmt *statement = *item;
        IrBuilder here = {builder->scope, &out, statement->at};
        if (statement->kind != IR_RETURN) {
            replace_returns(builder, &statement->body, result, end);
            replace_returns(builder, &statement->otherwise, result, end);
            ir_append(&here, statement);
            continue;
        }
        if (result && statement->operands.count)
            ir_assign(&here, result, statement->operands.items[0]);
        ir_goto(&here, end);
    }
    *block = out;
}

static void expand(Caller *caller, const IrStmt *call, const IrFunction *function, IrBlock *out) {
    IrScope *scope = caller->scope;
    IrBuilder builder = {scope, out, call->at};
    scope->has_strict_aliasing &= function->scope.has_strict_aliasing;
    IrRenaming renaming = ir_new_renaming(scope, function->scope.variable_count);
    for (int k = 0; k < call->operands.count; k++)
        ir_assign(&builder, ir_rename(&renaming, function->parameters.items[k]),
                  call->operands.items[k]);
    ir_rename_rest(&renaming, &function->body);
    IrBlock body = {0};
    ir_clone_into(&renaming, &function->body, &body);
    int end = ir_new_label(scope);
    if (call->variable)
        ir_declare(&builder, call->variable);
    replace_returns(&builder, &body, call->variable, end);
    inline_block(caller, &body);
    ir_append_all(scope->arena, out, &body);
    ir_label(&builder, end);
}

static bool is_inlined(Caller *caller, const IrStmt *call, const Callee *callee) {
    Link *link = caller->link;
    if (callee->recurses || link->failed)
        return false;
    if (!callee->function->levels || caller->is_apart)
        return callee->size <= caller->budget;
    link->failed = caller->budget < -MOST_OVERDRAWN;
    if (link->failed)
        diagnose(link->diagnostics, SEVERITY_ERROR, call->at,
                 "routines with a level are inlined, and with this call of '%s' that makes more "
                 "than %d statements; mark those without parallel loops 'routine seq'",
                 callee->function->name, INLINE_BUDGET + MOST_OVERDRAWN);
    return !link->failed;
}

static void inline_block(Caller *caller, IrBlock *block) {
    Link *link = caller->link;
    IrBlock out = {0};
    vector_each(item, block) {
        IrStmt *statement = *item;
        const IrFunction *function = definition_of(link, statement);
        Callee *callee = function ? table_get(&link->callees, function) : NULL;
        if (callee && is_inlined(caller, statement, callee)) {
            caller->budget -= ir_count_statements(&function->body) + 1;
            expand(caller, statement, function, &out);
            continue;
        }
        if (callee) {
            statement->callee.function = private_copy(link, callee);
            for (int k = 0; k < link->globals.count; k++)
                vector_push(link->arena, &statement->operands,
                            ir_use(caller->scope, caller->global_addresses[k]));
        }
        inline_block(caller, &statement->body);
        inline_block(caller, &statement->otherwise);
        vector_push(link->arena, &out, statement);
    }
    *block = out;
}

bool inline_calls(IrScope *scope, IrBlock *body, const Linker *linker, LinkedGlobals *globals,
                  Diagnostics *diagnostics) {
    Link link = {scope->arena, linker, diagnostics, .callees.arena = scope->arena};
    explore(&link, body);
    if (link.failed)
        return false;
    Caller caller = new_caller(&link, scope, false);
    for (int k = 0; k < link.globals.count; k++)
        vector_push(scope->arena, globals,
                    (LinkedGlobal){link.globals.items[k], caller.global_addresses[k]});
    finish_body(&caller, body);
    return !link.failed;
}
