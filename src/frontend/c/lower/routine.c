/* Functions that device code calls, and the file-scope variables that they use. */
#include "frontend/c/lower/lower.h"

#include "frontend/directives/openmp.h"
#include "frontend/team_numbers.h"

#include <string.h>

static bool check_callee(Front *front, const Symbol *symbol, unsigned at) {
    const Function *function = symbol->function;
    const char *problem = NULL;
    bool is_compilers = word_matches(symbol->name, "__builtin_* __sync_*");
    if (!function->is_defined && word_matches(symbol->name, OPENMP_NUMBERINGS))
        problem = OPENMP_UNNUMBERED;
    else if (!function->is_defined && !function->routine &&
             (function->is_from_system || is_compilers))
        problem = "it belongs to the host's libraries, and has no 'routine' directive";
    else if (function->is_variadic)
        problem = "it takes a variable number of arguments";
    else if (function->result->kind == TYPE_UNSUPPORTED)
        problem = "the type of its result is not supported";
    if (problem)
        source_error(front->source, at, "device code cannot call '%s': %s", symbol->name, problem);
    return !problem;
}

Types parameter_types(Arena *arena, const Function *function, const Expr *call) {
    if (function->is_defined || function->has_prototype || !call)
        return function->parameter_types;
    Types types = {0};
    vector_each(argument, &call->operands)
        vector_push(arena, &types, (*argument)->type);
    return types;
}

const IrFunction *require_function(Front *front, Symbol *symbol, const Expr *call, unsigned at) {
    IrFunction *lowered = table_get(&front->functions, symbol);
    if (lowered || !check_callee(front, symbol, at))
        return lowered;
    const Function *function = symbol->function;
    read_definition(front->reader, symbol);
    lowered = table_object(&front->functions, symbol, sizeof *lowered);
    *lowered = (IrFunction){
        .name = symbol->name,
        .at = source_location(front->source, function->body ? function->start : symbol->at),
        .is_defined = function->is_defined,
        .is_exported = function->is_exportable,
        .is_routine = function->routine,
        .levels = function->routine ? levels_of(function->routine) : 0,
        .result = type_is_scalar(function->result) ? function->result->ir : IR_VOID,
        .scope.arena = front->arena};
    if (function->result->kind == TYPE_RECORD)
        vector_push(front->arena, &lowered->parameters,
                    ir_new_scalar(&lowered->scope, NULL, IR_POINTER));
    Types types = parameter_types(front->arena, function, call);
    for (int k = 0; k < types.count; k++) {
        const char *name =
            k < function->parameters.count ? function->parameters.items[k]->name : "";
        vector_push(front->arena, &lowered->parameters,
                    ir_new_scalar(&lowered->scope, *name ? name : NULL, types.items[k]->ir));
    }
    vector_push(front->arena, &front->translation->module->functions, lowered);
    if (function->is_defined)
        vector_push(front->arena, &front->unlowered, symbol);
    return lowered;
}

Symbol *bound_function(Front *front, Symbol *symbol) {
    Function *function = symbol->function;
    const Clause *bind =
        function->routine ? directive_clause(function->routine, CLAUSE_BIND) : NULL;
    if (!bind)
        return symbol;
    for (int k = 0; k < front->definitions.count && !function->bound; k++)
        if (strcmp(front->definitions.items[k]->name, bind->word) == 0)
            function->bound = front->definitions.items[k];
    if (!function->bound) { /* another file or the devices' library has it */
        Function *declared = arena_new(front->arena, Function);
        *declared = (Function){.result = function->result,
                               .parameter_types = function->parameter_types,
                               .has_prototype = true};
        function->bound = arena_copy(front->arena, symbol, sizeof *symbol);
        function->bound->name = bind->word;
        function->bound->function = declared;
    }
    Function *target = function->bound->function;
    if (!target->routine) {
        target->routine = function->routine;
        target->bound = function->bound;
    }
    return function->bound;
}

void export_routines(Front *front) {
    vector_each(each, &front->definitions) {
        if (!(*each)->function->routine)
            continue;
        Symbol *symbol = bound_function(front, *each);
        if (symbol->function->is_exportable)
            require_function(front, symbol, NULL, symbol->at);
    }
}

static void bind_parameter(Body *body, Symbol *symbol, const IrVar *parameter) {
    const IrExpr *value = ir_use(body->scope, parameter);
    check_type(body, symbol->type, symbol->at);
    if (symbol->type->kind == TYPE_RECORD) {
        bind_symbol(body, symbol, (Binding){.address = value});
    } else if (parameter->type == symbol->type->ir && !use_of(&body->uses, symbol).is_addressed) {
        bind_symbol(body, symbol, (Binding){.variable = parameter});
    } else { /* old-style definitions get their arguments promoted */
        bind_symbol(body, symbol, declare_variable(body, symbol));
        store_place(body, variable_place(body, symbol, symbol->at),
                    convert(body, symbol->type, value));
    }
}

static void check_pragmas(Source *source, const Function *function) {
    size_t offset = 0;
    const char *pragma = openmp_foreign_pragma(source->arena, source->text + function->start,
                                               function->end - function->start, &offset);
    if (pragma)
        source_error(source, function->start + (unsigned)offset,
                     "'%s' is not supported in a function that device code calls", pragma);
}

bool lower_function(Front *front, const Symbol *symbol) {
    const Function *function = symbol->function;
    IrFunction *lowered = table_get(&front->functions, symbol);
    if (!source_check(front->source, function->start, function->end))
        return false;
    if (!function->body || function->parameters.count != function->parameter_types.count) {
        source_error(front->source, symbol->at, "the definition of '%s' does not match its type",
                     symbol->name);
        return false;
    }
    if (front->input->dialects.offloads_openmp)
        check_pragmas(front->source, function);
    Body body = new_body(front, &lowered->scope, &lowered->body, function->body);
    body.function = function;
    body.construct = IR_ROUTINE;
    body.start = function->start;
    body.out.at = lowered->at;
    const IrVar **parameter = lowered->parameters.items;
    if (function->result->kind == TYPE_RECORD)
        body.result = ir_use(body.scope, *parameter++);
    vector_each(each, &function->parameters)
        bind_parameter(&body, *each, *parameter++);
    vector_each(each, &function->parameters)
        lower_extents(&body, (*each)->type);
    lower_statement(&body, function->body);
    finish_arithmetic(body.scope, &lowered->body, front->input->fast_math);
    return true;
}

void lower_required_functions(Front *front) {
    for (int k = 0; k < front->unlowered.count; k++)
        lower_function(front, front->unlowered.items[k]);
    front->unlowered.count = 0;
}

/* The value of a const number whose initializer folds; or NULL. */
static const IrExpr *constant_of(Body *body, Symbol *symbol) {
    const Type *type = symbol->type;
    if (!type->is_const || type->is_volatile || !type_is_scalar(type) || type->ir == IR_POINTER ||
        use_of(&body->uses, symbol).is_addressed)
        return NULL;
    read_definition(body->front->reader, symbol);
    if (!symbol->initializer)
        return NULL;
    Uses uses = expression_uses(body->arena, symbol->initializer);
    if (uses.has_effects || uses.loads || mentions(&uses, symbol))
        return NULL;
    IrBlock effects = {0};
    const IrExpr *value =
        convert(body, type, lower_apart(body, symbol->initializer, &effects, true));
    return effects.count || value->has_load ? NULL : value;
}

Binding global_binding(Body *body, Symbol *symbol, unsigned at) {
    Front *front = body->front;
    complete_type(front->reader, symbol);
    Binding binding = {.value = constant_of(body, symbol), .parallel_depth = -1};
    if (binding.value)
        return binding;
    if (symbol->is_thread_local || !symbol->is_global)
        refuse(body, at, "a device function cannot use '%s', which is %s", symbol->name,
               symbol->is_global ? "thread-local" : "not declared at file scope");
    else if (symbol->type->bytes < 0 && symbol->type->kind != TYPE_ARRAY)
        refuse(body, at, "a device function cannot use '%s', whose size is not known here",
               symbol->name);
    IrGlobal *global = table_get(&front->globals, symbol);
    if (!global) {
        IrModule *module = front->translation->module;
        global = table_object(&front->globals, symbol, sizeof *global);
        *global = (IrGlobal){symbol->name, module->globals.count, symbol->type->is_const,
                             object_shape(front, symbol->type)};
        vector_push(front->arena, &module->globals, global);
        vector_push(front->arena, &front->global_symbols, symbol);
        vector_push(front->arena, &front->translation->global_bytes,
                    symbol->type->bytes > 0 ? symbol->type->bytes : 0);
    }
    binding.address =
        ir_expr(body->scope, (IrExpr){.op = IR_GLOBAL, .type = IR_POINTER, .global = global});
    return binding;
}
