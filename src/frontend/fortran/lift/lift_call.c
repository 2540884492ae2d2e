/* Procedures that device code calls, and the variables that outlive them.
 *
 * An argument with a descriptor is passed as its address and then the lower bound, the extent and
 * the stride of each axis. A result that is no scalar goes through an address that comes first. An
 * internal procedure also takes each variable that it uses of its host. */
#include "frontend/fortran/lift/lift.h"

#include "heddle_abi.h"
#include "ir/library.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_TABLE = 1 << 16 };

/* ---- Static data ---- */

static bool add_constant(Text *bytes, const FirType *type, const char *digits) {
    float narrow = strtof(digits, NULL);
    double wide = strtod(digits, NULL);
    int64_t integer = (int64_t)strtoull(digits, NULL, 10);
    text_add_bytes(bytes,
                   type->ir == IR_F32   ? (char *)&narrow
                   : type->ir == IR_F64 ? (char *)&wide
                                        : (char *)&integer,
                   (size_t)type->bytes);
    return !starts_with(digits, "0x") && (isdigit((unsigned char)*digits) || *digits == '-');
}

/* `dense<"0x0100">`, `dense<[[1, 2], [3, 4]]>`, or one value for all. */
static bool read_dense(Text *bytes, const FirType *type, MlirSpan span) {
    const char *at = span.start + strlen("dense<"), *end = mlir_skip(at, span.end, false);
    if (*at == '"') {
        for (at += strlen("\"0x"); at + 2 < end; at += 2)
            text_add_bytes(bytes, &(char){(char)strtol((char[]){at[0], at[1], 0}, NULL, 16)}, 1);
        return true;
    }
    bool is_repeated = *at != '[';
    while ((at += strspn(at, "[], ")) < end && bytes->length < (size_t)type->bytes) {
        if (!add_constant(bytes, type->inner, at))
            return false;
        at += is_repeated ? 0 : strcspn(at, "],>");
    }
    return true;
}

const IrExpr *constant_table(Lifter *lifter, const MlirOp *global) {
    if (!mlir_has(global, "constant"))
        return NULL;
    const FirType *type = fir_parse_type(lifter->front->text, mlir_attribute(global, "type"));
    Text *bytes = table_object(&lifter->front->tables, global, sizeof *bytes);
    MlirSpan dense = mlir_attribute(global, "initVal");
    const MlirOps *body = &mlir_entry(global, 0)->ops;
    if (!bytes->arena && type->kind == FIR_CHARACTER && body->count &&
        mlir_is(body->items[0], "fir.string_lit"))
        *bytes = span_bytes(lifter->arena, mlir_attribute(body->items[0], "value"));
    if (!bytes->arena && type->kind == FIR_ARRAY && type->inner->kind == FIR_SCALAR &&
        type->inner->ir <= IR_F64 && type->bytes > 0 && type->bytes <= LARGEST_TABLE &&
        dense.end - dense.start > 8 && starts_with(dense.start, "dense<")) {
        bytes->arena = lifter->arena;
        if (!read_dense(bytes, type, dense))
            bytes->length = 0;
    }
    if (!bytes->arena || bytes->length != (size_t)type->bytes)
        return NULL;
    return ir_expr(lifter->scope,
                   (IrExpr){IR_STRING, IR_POINTER, .string = {text_string(bytes), bytes->length}});
}

const IrExpr *global_address(Lifter *lifter, const FortranVariable *variable) {
    FortranFront *front = lifter->front;
    IrScope *scope = lifter->scope;
    const FirType *type = fir_object(fir_type(variable->home->op == variable->declare
                                                  ? mlir_result(variable->declare, 1)
                                                  : variable->home));
    const IrExpr *text =
        type->kind == FIR_CHARACTER ? constant_table(lifter, variable->global) : NULL;
    if (text)
        return text;
    const char *name = variable->name ? variable->name : "a constant";
    int64_t offset =
        variable->declare ? span_integer(mlir_attribute(variable->declare, "storage_offset")) : 0;
    const char *address = arena_format(lifter->arena, "(%s + %lld)",
                                       symbol_address(front, variable->global), (long long)offset);
    if (type->bytes < 0)
        lift_refuse(lifter, "device code cannot tell the size of '%s'", name);
    if (lifter->construct < IR_ROUTINE) {
        HostValue *start = host_define(
            lifter, name,
            ir_expr(scope, (IrExpr){IR_STRING, IR_POINTER, .string = {address, strlen(address)}}));
        Lifted place = place_of_type(lifter, NULL, type);
        place.root = variable;
        describe_object(lifter, start, &place);
        return host_use(lifter, start);
    }
    const char *key = arena_format(lifter->arena, "%s %lld", address, (long long)type->bytes);
    IrGlobal **global = (IrGlobal **)table_place(&front->globals, key, strlen(key));
    if (!*global) {
        IrModule *module = front->translation->module;
        *global = arena_new(lifter->arena, IrGlobal);
        **global = (IrGlobal){name, module->globals.count, variable->is_constant,
                              fir_shape(lifter->arena, type)};
        vector_push(lifter->arena, &module->globals, *global);
        text_format(&front->global_table, "*table++ = (HeddleGlobal){%s, %lld};\n", address,
                    (long long)type->bytes);
    }
    return ir_expr(scope, (IrExpr){.op = IR_GLOBAL, .type = IR_POINTER, .global = *global});
}

/* ---- Host association ---- */

static bool is_used(const FortranFront *front, const MlirOp *op) {
    vector_each(result, &op->results)
        vector_each(user, &(*result)->users)
            if (!front->is_dead[(*user)->order])
                return true;
    return false;
}

static void add_associated(FortranFront *front, const MlirOp *function, Table *seen, Words *names) {
    if (!mlir_has(function, "fir.host_symbol") || table_get(seen, function))
        return;
    table_set(seen, function, (void *)function);
    for (int k = function->order; k <= function->last; k++) {
        const MlirOp *op = front->text->ops.items[k];
        if (mlir_is(op, "fir.call"))
            add_associated(front, callee_of(op), seen, names);
        else if (has_fortran_attribute(op, "host_assoc") && is_used(front, op) &&
                 mlir_name(op, "uniq_name"))
            words_add_once(front->arena, names, mlir_name(op, "uniq_name"));
    }
}

/* What `callee` uses of its host, as `function` declares it. */
static MlirValues associated_in(FortranFront *front, const MlirOp *callee, const MlirOp *function) {
    Words names = {0};
    MlirValues found = {0};
    add_associated(front, callee, &(Table){.arena = front->arena}, &names);
    vector_each(name, &names) {
        const MlirOp *declare = NULL;
        for (int k = function->order; !declare && k <= function->last; k++) {
            const MlirOp *op = front->text->ops.items[k];
            const char *own = mlir_is(op, "hlfir.declare") ? mlir_name(op, "uniq_name") : NULL;
            declare = own && strcmp(own, *name) == 0 ? op : NULL;
        }
        vector_push(front->arena, &found, mlir_result(declare ? declare : &front->text->no_op, 0));
    }
    return found;
}

MlirValues associated_variables(FortranFront *front, const MlirOp *call) {
    const MlirOp *caller = call;
    while (mlir_parent(caller) && !mlir_is(caller, "func.func"))
        caller = mlir_parent(caller);
    return associated_in(front, callee_of(call), caller);
}

/* ---- Signatures ---- */

typedef struct {
    const FirType *object;
    bool is_number, has_bytes;
    int rank;
} ArgumentForm;

static ArgumentForm form_of(Lifter *lifter, const MlirValue *value, bool is_associated) {
    const FirType *type = fir_type(value), *object = fir_object(type);
    if (type->kind == FIR_OTHER || (type->kind == FIR_BOX && object->kind == FIR_OTHER))
        lift_refuse(lifter, "device code cannot pass an argument of this type");
    bool is_described = is_associated || type->kind > FIR_REFERENCE;
    return (ArgumentForm){object, type->kind == FIR_SCALAR,
                          is_described && fir_element(type)->kind == FIR_CHARACTER,
                          is_described ? object->rank : 0};
}

static const IrExpr *add_parameter(IrFunction *function, const char *name, IrType type) {
    const IrVar *variable = ir_new_scalar(&function->scope, name, type);
    vector_push(function->scope.arena, &function->parameters, variable);
    return ir_use(&function->scope, variable);
}

static Lifted receive(Lifter *lifter, IrFunction *function, const MlirValue *value,
                      bool is_associated) {
    ArgumentForm form = form_of(lifter, value, is_associated);
    const FortranVariable *variable = variable_of(value);
    const char *name = variable ? variable->name : NULL;
    if (form.is_number)
        return (Lifted){.value = add_parameter(function, name, form.object->ir)};
    Lifted place = place_of_type(lifter, add_parameter(function, name, IR_POINTER), form.object);
    place.name = name;
    place.root = variable;
    if (form.has_bytes)
        place.element_bytes = add_parameter(function, NULL, IR_I64);
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, form.rank);
    for (int k = 0; k < form.rank; k++) {
        axes[k].lower = add_parameter(function, NULL, IR_I64);
        axes[k].extent = add_parameter(function, NULL, IR_I64);
        axes[k].stride = add_parameter(function, NULL, IR_I64);
    }
    if (form.rank) {
        place.rank = form.rank;
        place.axes = axes;
        place.is_contiguous = false;
    }
    return place;
}

/* As gfortran's symbols read, but for the underscores at their start. */
static const char *link_name(Arena *arena, const char *symbol) {
    Text name = {.arena = arena};
    if (!starts_with(symbol, "_Q"))
        return symbol;
    for (const char *at = symbol + strlen("_Q") + (symbol[2] != '\0'); *at; at++)
        if (isupper((unsigned char)*at))
            text_add(&name, "_MOD_");
        else
            text_add_bytes(&name, isalnum((unsigned char)*at) ? at : "_", 1);
    text_add(&name, symbol[2] == 'P' ? "_" : "");
    return text_string(&name);
}

static const FirType *result_of(const MlirOp *function) {
    MlirSpan type = mlir_attribute(function, "function_type");
    const char *arrow = type.start ? mlir_skip(type.start, type.end, true) : NULL;
    if (!arrow || type.end - arrow < 5 || starts_with(arrow, " -> ()"))
        return NULL;
    return fir_parse_type(function->block->text, (MlirSpan){arrow + strlen(" -> "), type.end});
}

static IrFunction *new_function(FortranFront *front, const char *symbol, const FirType *result) {
    IrFunction *function = arena_new(front->arena, IrFunction);
    *function = (IrFunction){link_name(front->arena, symbol),
                             .result = result && result->kind == FIR_SCALAR ? result->ir : IR_VOID,
                             .scope.arena = front->arena};
    *table_place(&front->functions, symbol, strlen(symbol)) = function;
    vector_push(front->arena, &front->translation->module->functions, function);
    return function;
}

static void lift_signature(Lifter *lifter) {
    const MlirOp *definition = lifter->root;
    IrFunction *function = lifter->function;
    const FirType *result = result_of(definition);
    if (result && result->kind != FIR_SCALAR && result->kind != FIR_RECORD &&
        result->kind != FIR_ARRAY)
        lift_refuse(lifter, "device code cannot call a function with a result of this type");
    if (result && result->kind != FIR_SCALAR)
        lifter->result = lifted_copy(
            lifter, place_of_type(lifter, add_parameter(function, NULL, IR_POINTER), result));
    vector_each(argument, &mlir_entry(definition, 0)->arguments)
        if (!is_host_link(*argument))
            table_set(&lifter->values, *argument,
                      (void *)lifted_copy(lifter, receive(lifter, function, *argument, false)));
    MlirValues associated = associated_in(lifter->front, definition, definition);
    vector_each(each, &associated) {
        const Lifted *place = lifted_copy(lifter, receive(lifter, function, *each, true));
        vector_each(own, &(*each)->op->results)
            table_set(&lifter->values, *own, (void *)place);
    }
}

static const char *bound_name(const FortranFront *front, const MlirOp *function,
                              const char *symbol) {
    const MlirOp *routine = table_get(&front->routines, function);
    for (int k = 0; routine && k < 2; k++) {
        MlirSpans names = mlir_list(routine, k ? "bindStrName" : "bindIdName");
        int entry = clause_entry(routine, k ? "bindStrNameDeviceType" : "bindIdNameDeviceType");
        Text name = entry >= 0 && entry < names.count ? span_bytes(front->arena, names.items[entry])
                                                      : (Text){0};
        if (!name.length)
            continue;
        /* A string names the procedure as Fortran does, if this file has it. */
        vector_each(other, &mlir_entry(front->text->module, 0)->ops)
            if (k && mlir_is(*other, "func.func") &&
                strcasecmp(procedure_name(*other), text_string(&name)) == 0)
                return mlir_name(*other, "sym_name");
        return text_string(&name);
    }
    return symbol;
}

/* NULL if this file does not define it. */
static const IrFunction *require_definition(FortranFront *front, const char *symbol) {
    const MlirOp *definition = mlir_symbol(front->text, symbol);
    IrFunction *function = table_find(&front->functions, symbol, strlen(symbol));
    if (function || !mlir_is(definition, "func.func") || !mlir_entry(definition, 0)->ops.count)
        return function;
    const MlirOp *routine = table_get(&front->routines, definition);
    function = new_function(front, symbol, result_of(definition));
    function->at = mlir_location(definition, 0);
    function->is_defined = true;
    function->is_exported = !mlir_has(definition, "fir.host_symbol");
    function->is_routine = routine;
    if (routine)
        function->levels =
            (clause_entry(routine, "gang") >= 0 || mlir_has(routine, "gangDim") ? IR_GANG : 0U) |
            (clause_entry(routine, "worker") >= 0 ? IR_WORKER : 0U) |
            (clause_entry(routine, "vector") >= 0 ? IR_VECTOR : 0U);
    Lifter *lifter = new_lifter(front, definition, &function->scope);
    lifter->function = function;
    lifter->construct = IR_ROUTINE;
    lifter->out.block = &function->body;
    if (lift_safely(lifter, lift_signature))
        vector_push(front->arena, &front->unlifted, lifter);
    return function;
}

static void lift_definition(Lifter *lifter) {
    IrFunction *function = lifter->function;
    if (function->result)
        lifter->result =
            lifted_copy(lifter, new_place(lifter, NULL, result_of(lifter->root), NULL, false));
    lift_region_of(lifter, lifter->root, 0);
    if (function->result)
        ir_add(&lifter->out, IR_RETURN, NULL, load_scalar(lifter, lifter->result), NULL, NULL);
    finish_arithmetic(lifter->scope, &function->body, lifter->front->input->fast_math);
}

void lift_routines(FortranFront *front) {
    vector_each(op, &mlir_entry(front->text->module, 0)->ops) {
        const char *symbol = table_get(&front->routines, *op) ? mlir_name(*op, "sym_name") : NULL;
        if (symbol && !mlir_has(*op, "fir.host_symbol"))
            require_definition(front, bound_name(front, *op, symbol));
    }
    for (int k = 0; k < front->unlifted.count; k++)
        lift_safely(front->unlifted.items[k], lift_definition);
}

/* ---- Calls ---- */

/* A variable without an address is lent in memory, and the host's descriptor as the region sees it.
 */
static Lifted addressable(Lifter *lifter, const Lifted *place, bool may_change, StandIns *lent) {
    Lifted copy = *place;
    if (!place->address && place->element) {
        copy = copy_in_memory(lifter, place, place->element);
        if (place->variable && may_change && table_get(&lifter->changing, place->variable))
            vector_push(lifter->arena, lent, (PlacePair){place, lifted_copy(lifter, copy)});
    } else if (place->element && place->element->kind == FIR_BOX &&
               is_host_expr(lifter, place->address)) {
        Lifted target = load_descriptor(lifter, place, false);
        copy = new_place(lifter, place->name, place->element, NULL, true);
        store_descriptor(lifter, &copy, &target);
    }
    return copy;
}

static void pass(Lifter *lifter, const MlirValue *value, bool is_associated, bool may_change,
                 IrExprs *arguments, StandIns *lent) {
    IrScope *scope = lifter->scope;
    ArgumentForm form = form_of(lifter, value, is_associated);
    const Lifted *given = lifted_of(lifter, value);
    if (form.is_number) {
        vector_push(lifter->arena, arguments, scalar_of(lifter, value));
        return;
    }
    note_read(lifter, given);
    Lifted place = addressable(lifter, given, may_change, lent);
    const IrExpr *address = address_of_place(lifter, &place);
    bool is_null_if_absent = given->rank && given->root && given->root->is_optional;
    if (given->presence && !is_null_if_absent)
        address = ir_select(scope, given->presence, address, ir_integer(scope, IR_POINTER, 0));
    vector_push(lifter->arena, arguments, address);
    if (form.has_bytes)
        vector_push(lifter->arena, arguments,
                    place.element_bytes ? place.element_bytes : index_constant(lifter, 0));
    if (form.rank && form.rank != place.rank)
        lift_refuse(lifter, "device code cannot tell the shape of this argument");
    for (int k = 0; k < form.rank; k++) {
        vector_push(lifter->arena, arguments, place.axes[k].lower);
        vector_push(lifter->arena, arguments, place.axes[k].extent);
        vector_push(lifter->arena, arguments, place.axes[k].stride);
    }
}

static const IrFunction *callee_for(Lifter *lifter, const MlirOp *op, const char *symbol,
                                    const IrExprs *arguments) {
    FortranFront *front = lifter->front;
    symbol = bound_name(front, callee_of(op), symbol);
    const IrFunction *known = require_definition(front, symbol);
    if (!known) {
        IrFunction *declared =
            new_function(front, symbol, op->results.count ? fir_type(mlir_result(op, 0)) : NULL);
        vector_each(argument, arguments)
            add_parameter(declared, NULL, (*argument)->type);
        return declared;
    }
    bool matches = known->parameters.count == arguments->count;
    for (int k = 0; matches && k < arguments->count; k++)
        matches = known->parameters.items[k]->type == arguments->items[k]->type;
    if (!matches)
        lift_refuse(lifter, "the arguments of this call do not match those of '%s'",
                    source_name(lifter->arena, symbol));
    return known;
}

static Lifted result_place(Lifter *lifter, const MlirValue *result) {
    const FirType *type = fir_type(result);
    if (type->kind != FIR_RECORD && type->kind != FIR_ARRAY)
        lift_refuse(lifter, "device code cannot call a function with a result of this type");
    vector_each(user, &result->users)
        if (mlir_is(*user, "fir.save_result") && table_get(&lifter->values, mlir_operand(*user, 1)))
            return *lifted_operand(lifter, *user, 1);
    return new_place(lifter, NULL, type, NULL, true);
}

static Lifted lift_call(Lifter *lifter, const MlirOp *op) {
    const char *symbol = mlir_name(op, "callee");
    Lifted result = {0};
    if (!symbol)
        lift_refuse(lifter, "device code cannot call a dummy procedure or through a pointer");
    if (lift_library_call(lifter, op, symbol, &result))
        return result;
    IrExprs arguments = {0};
    StandIns lent = {0};
    if (op->results.count && fir_type(mlir_result(op, 0))->kind != FIR_SCALAR) {
        result = result_place(lifter, mlir_result(op, 0));
        vector_push(lifter->arena, &arguments, address_of_place(lifter, &result));
    }
    for (int k = 0; k < op->operands.count; k++)
        if (!is_host_link(mlir_operand(op, k)))
            pass(lifter, mlir_operand(op, k), false, !only_reads_argument(op, k), &arguments,
                 &lent);
    MlirValues associated = associated_variables(lifter->front, op);
    vector_each(each, &associated)
        pass(lifter, *each, true, true, &arguments, &lent);
    const IrFunction *callee = callee_for(lifter, op, symbol, &arguments);
    const IrVar *variable =
        callee->result ? ir_new_scalar(lifter->scope, NULL, callee->result) : NULL;
    IrStmt *call = ir_add(&lifter->out, IR_CALL, variable, NULL, NULL, NULL);
    call->operands = arguments;
    call->callee.function = callee;
    lifter->calls = lifter->has_callee = true;
    put_back(lifter, &lent);
    return variable ? (Lifted){.value = ir_use(lifter->scope, variable)} : result;
}

/* ---- The heap ---- */

static Lifted lift_heap(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const FortranVariable *owner = variable_under(mlir_operand(op, 0));
    bool allocates = mlir_is(op, "fir.allocmem");
    if (allocates && !mlir_has(op, "fir.must_be_heap")) /* a temporary of one statement */
        return lift_allocation(lifter, op);
    if (!allocates &&
        !(owner && owner->name && has_fortran_attribute(owner->declare, "allocatable")))
        return (Lifted){0};
    Lifted place = place_of_type(lifter, NULL, fir_element(fir_type(mlir_result(op, 0))));
    const IrExpr *argument = allocates ? hull_bytes(lifter, &place)
                                       : address_of_place(lifter, lifted_operand(lifter, op, 0));
    for (int k = 0; allocates && k < op->operands.count; k++)
        argument =
            ir_binary(scope, IR_MULTIPLY, argument, index_of_value(lifter, mlir_operand(op, k)));
    const IrVar *pointer = allocates ? ir_new_scalar(scope, NULL, IR_POINTER) : NULL;
    ir_add(&lifter->out, IR_CALL, pointer,
           allocates ? ir_cast(scope, IR_U64, ir_binary_with(scope, IR_MAX, argument, 1))
                     : argument,
           NULL, NULL)
        ->callee.library = ir_library_find(allocates ? "malloc" : "free");
    if (!allocates)
        return (Lifted){0};
    place.address = ir_use(scope, pointer);
    LiftNesting nesting = enter_if(lifter, ir_not(scope, place.address));
    lift_stop(lifter, "'allocate' found no memory on the device");
    leave(lifter, nesting);
    return place;
}

const OpRule call_rules[] = {
    {"fir.call", lift_call, false},
    {"fir.allocmem fir.freemem", lift_heap, false},
    {0},
};
