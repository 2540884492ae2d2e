/* A region's parameters. What its lambda captures, or a global, becomes one when it is first used,
 * with the clause in force that names it, and with the stub's C text for its argument. */
#include "frontend/cxx/lift/cxx_lifter.h"

#include "frontend/cxx/text/cxx_text.h"
#include "frontend/glue/stubs.h"
#include "frontend/team_numbers.h"
#include "heddle_abi.h"
#include "ir/library.h"
#include "region/rules.h"

#include <stdlib.h>
#include <string.h>

/* How it is passed is known once the rules have seen the region. */
typedef struct {
    int parameter;
    const CxxObject *object;
    IrType type;
} CxxScalar;

struct CxxCapturing {
    CxxRegion *region;
    IrRegion *lifted;
    Captures *captures;
    VECTOR(CxxScalar) scalars;
    Table members;
    bool has_calls; /* of routines, which may reach a global too */
};

IrRegion *cxx_region(const CxxLifter *lifter) {
    return lifter->capturing->lifted;
}

const Directive *cxx_construct(const CxxLifter *lifter) {
    return lifter->capturing ? lifter->capturing->region->site->directive : NULL;
}

/* ---- The host's side ---- */

static int field_number(const CxxLifter *lifter, LLVMValueRef argument) {
    unsigned number = 0;
    while (LLVMGetParam(lifter->function, number) != argument)
        number++;
    return (int)number;
}

static const DebugMember *field_of(const CxxLifter *lifter, LLVMValueRef argument) {
    int64_t offset = (int64_t)field_number(lifter, argument) * ir_type_bytes(IR_POINTER);
    vector_each(field, &lifter->capturing->region->fields)
        if (field->offset == offset)
            return field;
    return NULL;
}

void cxx_name_capture(CxxLifter *lifter, CxxObject *object) {
    const DebugMember *field = field_of(lifter, object->value);
    LLVMMetadataRef declaration =
        lifter->capturing->region->captured[field_number(lifter, object->value)];
    if (declaration)
        object->at = debug_variable_location(lifter->program, declaration);
    DebugType type = debug_type(lifter->program, field ? field->type : NULL);
    object->name = field ? field->name : "an array's length";
    object->type = type.kind == DEBUG_REFERENCE ? type.inner : type.node;
}

static const char *address_text(CxxLifter *lifter, const CxxObject *object) {
    if (LLVMIsAArgument(object->value)) {
        const DebugMember *field = field_of(lifter, object->value);
        bool is_reference =
            field && debug_type(lifter->program, field->type).kind == DEBUG_REFERENCE;
        return arena_format(lifter->arena, "(char *)%sheddle_closure[%d]", is_reference ? "" : "&",
                            field_number(lifter, object->value));
    }
    LlvmValues *globals = &lifter->capturing->region->globals;
    int number = 0;
    while (number < globals->count && globals->items[number] != object->value)
        number++;
    if (number == globals->count)
        vector_push(lifter->arena, globals, object->value);
    return arena_format(lifter->arena, "heddle_global_%d", number);
}

static const char *value_text(CxxLifter *lifter, const CxxObject *object, int64_t offset,
                              IrType type) {
    const char *address =
        arena_format(lifter->arena, "(%s + %lld)", address_text(lifter, object), (long long)offset);
    Stub stub = stub_new(lifter->arena);
    return stub_value(
        &stub, ir_load(lifter->scope, type,
                       ir_expr(lifter->scope, (IrExpr){IR_STRING, IR_POINTER,
                                                       .string = {address, strlen(address)}})));
}

static const char *number_text(const CxxLifter *lifter, int64_t number) {
    return number ? arena_format(lifter->arena, "%lldUL", (long long)number) : NULL;
}

static DebugType type_of(CxxLifter *lifter, const CxxObject *object) {
    DebugType type = debug_type(lifter->program, object->type);
    if (LLVMIsAGlobalVariable(object->value)) {
        type.bytes = llvm_bytes(lifter->program, LLVMGlobalGetValueType(object->value));
        type.is_const = LLVMIsGlobalConstant(object->value);
    }
    if (!object->type && object->is_variable)
        type.scalar =
            object->loads.count
                ? cxx_likely_type(lifter, object->loads.items[0])
                : cxx_type(lifter, LLVMTypeOf(LLVMGetOperand(object->stores.items[0], 0)));
    return type;
}

/* ---- Clauses in force ---- */

typedef struct {
    const ClauseItem *item; /* or NULL */
    ClauseKind kind;
    bool is_whole; /* it names the variable itself */
    int position;  /* among the construct's items of its kind */
    bool is_inner; /* as its clause is */
} CxxMention;

static bool is_captured(const CxxLifter *lifter, const char *name) {
    vector_each(field, &lifter->capturing->region->fields)
        if (strcmp(field->name, name) == 0)
            return true;
    return false;
}

/* `space::x`, or `::x` for one that belongs to nothing. */
static const char *owned_name(const CxxLifter *lifter, LLVMValueRef global) {
    LLVMMetadataRef variable = debug_global(lifter->program, global);
    const char *name = debug_variable_name(lifter->program, variable);
    return arena_format(lifter->arena, "%s::%s", debug_variable_owner(lifter->program, variable),
                        name ? name : "");
}

static bool is_spelled(const char *spelling, const char *owned) {
    const char *found = strstr(spelling, owned);
    return found && !found[strlen(owned)] && (found == spelling || found[-1] == ':');
}

/* Whether another global has the object's name; and with a `spelling`, is the one that it means. */
static bool has_namesake(const CxxLifter *lifter, const CxxObject *object, const char *spelling) {
    for (LLVMValueRef global = LLVMGetFirstGlobal(lifter->program->device); global;
         global = LLVMGetNextGlobal(global)) {
        if (global == object->value || !strstr(llvm_name(global), object->name))
            continue;
        const char *other = owned_name(lifter, global);
        if (strcmp(unqualified(other), object->name) == 0 &&
            (!spelling || is_spelled(spelling, other)))
            return true;
    }
    return false;
}

/* A clause's name means the object of that name, unless it fits another one better. */
static bool means(const CxxLifter *lifter, const Directive *directive, const char *root,
                  const CxxObject *object) {
    if (strcmp(unqualified(root), object->name) != 0)
        return false;
    bool is_qualified = unqualified(root) != root;
    if (!LLVMIsAGlobalVariable(object->value))
        return !is_qualified;
    const char *own = owned_name(lifter, object->value);
    if (is_qualified)
        return is_spelled(root, own) || !has_namesake(lifter, object, root);
    if (directive != cxx_construct(lifter))
        return true;
    const char *text = lifter->program->front->source.bytes;
    CxxSpan statement = {text + directive->end, text + directive->statement_end};
    return !is_captured(lifter, root) &&
           !(*own != ':' && cxx_has_phrase(statement, own) && cxx_has_phrase(statement, root) &&
             has_namesake(lifter, object, NULL));
}

static CxxMention mention_in(const CxxLifter *lifter, const Directive *directive,
                             const CxxObject *object, ClauseKind first, ClauseKind last) {
    CxxMention found = {0};
    int position = 0;
    vector_each(clause, &directive->clauses) {
        for (int k = 0; clause->kind >= first && clause->kind <= last && k < clause->items.count;
             k++, position++) {
            const ClauseItem *item = &clause->items.items[k];
            if (!found.is_whole && means(lifter, directive, item->root, object))
                found = (CxxMention){item, clause->kind, strcmp(item->base, item->root) == 0,
                                     position, clause->is_inner};
        }
    }
    return found;
}

static CxxMention own_mention(const CxxLifter *lifter, const CxxObject *object, ClauseKind kind) {
    CxxMention found = mention_in(lifter, cxx_construct(lifter), object, kind, kind);
    return found.is_whole ? found : (CxxMention){0};
}

/* A variable that is declared after a directive only shares a name with the one that it means. */
static CxxMention data_mention_in(const CxxLifter *lifter, const Directive *directive,
                                  const CxxObject *object) {
    Location at = object->at, construct = lifter->capturing->region->site->directive->at;
    bool is_hidden =
        (directive->at_file_scope && LLVMIsAArgument(object->value)) ||
        (!directive->at_file_scope && at.file && strcmp(at.file, directive->at.file) == 0 &&
         at.line > directive->at.line && at.line <= construct.line);
    return is_hidden ? (CxxMention){0}
                     : mention_in(lifter, directive, object, CLAUSE_COPY, CLAUSE_LINK);
}

/* The innermost data clause that names the variable itself, or else a part of it. */
static CxxMention data_mention(const CxxLifter *lifter, const CxxObject *object) {
    CxxMention found = {0};
    vector_each(directive, &lifter->capturing->region->site->in_force) {
        CxxMention own = data_mention_in(lifter, *directive, object);
        if (!found.item || (own.is_whole && !found.is_whole))
            found = own;
    }
    return found;
}

static bool has_default(const CxxLifter *lifter, const char *word) {
    vector_each(directive, &lifter->capturing->region->site->in_force) {
        const Clause *clause = directive_clause(*directive, CLAUSE_DEFAULT);
        if (clause)
            return strcmp(clause->word, word) == 0;
    }
    return false;
}

/* A global that only a callee names is shared, as a routine's is. */
static bool is_named_in_construct(const CxxLifter *lifter, const CxxObject *object) {
    const Directive *directive = lifter->capturing->region->site->directive;
    const char *text = lifter->program->front->source.bytes;
    return LLVMIsAArgument(object->value) ||
           cxx_mentions((CxxSpan){text + directive->end, text + directive->statement_end},
                        object->name);
}

static bool is_reduced(const CxxLifter *lifter, const CxxObject *object) {
    const Directive *own = lifter->capturing->region->site->directive;
    const Directives *all = &lifter->program->front->directives;
    for (const Directive *inner = own;
         inner < all->items + all->count && inner->start < own->statement_end; inner++)
        if (mention_in(lifter, inner, object, CLAUSE_REDUCTION, CLAUSE_REDUCTION).item)
            return true;
    return false;
}

/* ---- Arguments ---- */

static IrParameter *add_parameter(CxxLifter *lifter, IrType type, Capture capture) {
    IrRegion *region = lifter->capturing->lifted;
    capture.type = type;
    vector_push(lifter->arena, lifter->capturing->captures, capture);
    vector_push(lifter->arena, &region->parameters,
                (IrParameter){.variable = ir_new_scalar(lifter->scope, capture.name, type)});
    return &region->parameters.items[region->parameters.count - 1];
}

static const char *pointer_shape(const CxxLifter *lifter, DebugType pointer) {
    const char *shape = debug_shape(lifter->program, pointer.inner);
    return shape ? arena_format(lifter->arena, "*%s", shape) : NULL;
}

/* Whether the region only reaches members of the one struct that the pointer leads to. */
static bool reaches_one_struct(const CxxLifter *lifter, const CxxObject *pointer, int64_t bytes) {
    vector_each(load, &pointer->loads) {
        llvm_each_use(use, *load) {
            LLVMValueRef user = LLVMGetUser(use);
            int64_t offset = 0;
            if (LLVMIsAGetElementPtrInst(user)
                    ? llvm_base(lifter->program, user, &offset) != *load || offset < 0 ||
                          offset >= bytes
                    : !LLVMIsALoadInst(user) &&
                          !(LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == *load))
                return strcmp(pointer->name, "this") == 0;
        }
    }
    return pointer->is_variable && !pointer->stores.count;
}

static Capture pointer_capture(CxxLifter *lifter, const CxxObject *object, const char *value) {
    CxxMention mention = data_mention(lifter, object),
               copied = own_mention(lifter, object, CLAUSE_FIRSTPRIVATE);
    DebugType own = type_of(lifter, object), target = debug_type(lifter->program, own.inner);
    if (copied.item && copied.item->sections.count)
        return (Capture){object->name,
                         HEDDLE_ARGUMENT_FIRSTPRIVATE,
                         HEDDLE_INDIRECT,
                         .value = value,
                         .section = arena_format(lifter->arena, "heddle_values[%d]",
                                                 CXX_GANG_COUNTS + 2 * copied.position),
                         .bytes = arena_format(lifter->arena, "heddle_values[%d]",
                                               CXX_GANG_COUNTS + 2 * copied.position + 1)};
    Capture capture = {object->name,
                       mention.is_whole && mention.kind == CLAUSE_DEVICEPTR
                           ? HEDDLE_ARGUMENT_DEVICE_POINTER
                           : HEDDLE_ARGUMENT_POINTER,
                       mention.is_whole && mention.kind == CLAUSE_NO_CREATE ? HEDDLE_IF_PRESENT : 0,
                       .value = value};
    /* OpenMP maps nothing for a pointer, but the object of a member function. */
    if (cxx_region(lifter)->dialect == IR_OPENMP && !lifter->program->front->dialects.is_unified &&
        strcmp(object->name, "this") != 0)
        capture.flags = HEDDLE_IF_PRESENT;
    if (mention.is_whole && mention.item->sections.count &&
        strcmp(mention.item->sections.items[0].first ? mention.item->sections.items[0].first : "",
               "0") == 0)
        capture.section = value;
    else if (own.kind == DEBUG_POINTER && target.kind == DEBUG_RECORD &&
             reaches_one_struct(lifter, object, target.bytes))
        capture.bytes = number_text(lifter, target.bytes);
    return capture;
}

static Capture object_capture(CxxLifter *lifter, const CxxObject *object) {
    DebugType type = type_of(lifter, object);
    CxxMention mention = data_mention(lifter, object);
    const char *address = address_text(lifter, object);
    if (!type.bytes || (mention.is_whole && mention.kind == CLAUSE_NO_CREATE))
        return (Capture){object->name, HEDDLE_ARGUMENT_POINTER, type.bytes ? HEDDLE_IF_PRESENT : 0,
                         .value = address};
    Capture capture = {object->name,
                       HEDDLE_ARGUMENT_OBJECT,
                       type.scalar == IR_POINTER ? HEDDLE_RESULT : 0,
                       .value = address,
                       .section = mention.is_whole && (type.scalar || !mention.item->sections.count)
                                      ? address
                                      : NULL,
                       .bytes = number_text(lifter, type.bytes)};
    if (!type.scalar && LLVMIsAArgument(object->value)) /* a reference may lead to managed memory */
        capture.flags |= HEDDLE_INDIRECT;
    if (type.is_const && (!object->may_change || LLVMIsAGlobalVariable(object->value)))
        capture.flags |= HEDDLE_CONSTANT;
    if (!mention.item && !type.scalar && !type.is_closure && has_default(lifter, "present") &&
        is_named_in_construct(lifter, object))
        capture.flags |= HEDDLE_MUST_BE_PRESENT;
    return capture;
}

static Capture copy_capture(CxxLifter *lifter, const CxxObject *object) {
    const char *address = address_text(lifter, object);
    int64_t bytes = type_of(lifter, object).bytes;
    if (!bytes)
        cxx_refuse(lifter, "'%s' cannot be firstprivate, since its size is not constant",
                   object->name);
    return (Capture){object->name, HEDDLE_ARGUMENT_FIRSTPRIVATE, .value = address,
                     .section = address, .bytes = number_text(lifter, bytes)};
}

static void pass_scalars(CxxLifter *lifter) {
    CxxCapturing *capturing = lifter->capturing;
    IrRegion ruled = region_under_rules(capturing->lifted);
    vector_each(scalar, &capturing->scalars) {
        IrPassing passing = ruled.parameters.items[scalar->parameter].passing;
        Capture *capture = &capturing->captures->items[scalar->parameter];
        const CxxObject *object = scalar->object;
        if (passing == IR_PASS_VALUE) {
            const char *value = value_text(lifter, object, 0, scalar->type);
            *capture = scalar->type == IR_POINTER
                           ? pointer_capture(lifter, object, value)
                           : (Capture){object->name, HEDDLE_ARGUMENT_VALUE, .value = value};
        } else {
            *capture = passing == IR_PASS_COPY ? copy_capture(lifter, object)
                                               : object_capture(lifter, object);
            if (passing == IR_PASS_ADDRESS && object->is_variable)
                capture->flags |= HEDDLE_EXPOSED;
        }
        capture->type = passing == IR_PASS_VALUE ? scalar->type : IR_POINTER;
    }
}

/* ---- Parameters ---- */

/* A clause without bounds shares the pointer itself, and so does `kernels`. That matters only where
 * the region assigns it. */
static bool is_result_pointer(const CxxLifter *lifter, const CxxObject *object,
                              CxxMention mention) {
    if (!mention.is_whole || mention.item->sections.count || mention.kind == CLAUSE_DEVICEPTR)
        return object->may_change && lifter->construct == IR_KERNELS &&
               cxx_region(lifter)->dialect != IR_OPENMP;
    return object->may_change && mention.kind != CLAUSE_COPYIN && mention.kind != CLAUSE_PRESENT;
}

/* In OpenMP, a `target data` around the region does not put a scalar in the device's memory. */
static bool is_mapped_scalar(const CxxLifter *lifter, const CxxObject *object) {
    const char *name = object->name;
    const CxxSite *site = lifter->capturing->region->site;
    bool is_result = own_mention(lifter, object, CLAUSE_REDUCTION).item ||
                     own_mention(lifter, object, CLAUSE_LASTPRIVATE).item;
    bool is_mapped = (is_result && !directive_leaves_unmapped(site->directive, name)) ||
                     directive_clause(site->directive, CLAUSE_MAP_SCALARS);
    vector_each(around, &site->in_force)
        is_mapped |= data_mention_in(lifter, *around, object).item &&
                     (!site->directive->is_openmp || (*around)->kind != DIRECTIVE_DATA);
    return is_mapped;
}

/* What a lambda around the construct has captured has no declaration here, and may be one too. */
static bool may_be_reference(const CxxLifter *lifter, const CxxObject *object) {
    if (!LLVMIsAArgument(object->value))
        return false;
    LLVMMetadataRef declaration =
        lifter->capturing->region->captured[field_number(lifter, object->value)];
    return !declaration ||
           debug_type(lifter->program, debug_variable_type(lifter->program, declaration)).kind ==
               DEBUG_REFERENCE;
}

static void capture_scalar(CxxLifter *lifter, CxxObject *object, DebugType type) {
    CxxMention mention = data_mention(lifter, object);
    vector_push(lifter->arena, &lifter->capturing->scalars,
                (CxxScalar){cxx_region(lifter)->parameters.count, object, type.scalar});
    IrParameter *parameter = add_parameter(lifter, object->is_variable ? type.scalar : IR_POINTER,
                                           (Capture){.name = object->name});
    bool is_own = own_mention(lifter, object, CLAUSE_FIRSTPRIVATE).item ||
                  (!object->type && LLVMIsAArgument(object->value)) ||
                  (type.scalar == IR_POINTER && is_named_in_construct(lifter, object) &&
                   !is_result_pointer(lifter, object, mention));
    parameter->is_reference = !is_own && may_be_reference(lifter, object);
    bool is_constant =
        type.is_const && !(parameter->is_reference && lifter->construct == IR_KERNELS);
    if (!is_own && (is_mapped_scalar(lifter, object) || !is_named_in_construct(lifter, object)))
        parameter->sharing = IR_SHARED;
    else
        parameter->is_implicit = !is_own && !is_constant;
    parameter->is_global = parameter->is_implicit && LLVMIsAGlobalVariable(object->value);
    parameter->is_exclusive = is_own && type.is_restrict && object->is_variable;
    if (type.scalar == IR_POINTER || !object->is_variable)
        parameter->shape = type.scalar == IR_POINTER && is_own
                               ? pointer_shape(lifter, type)
                               : debug_shape(lifter->program, object->type);
    if (object->is_variable) {
        object->variable = parameter->variable;
        if (parameter->sharing == IR_SHARED ||
            (parameter->is_implicit && lifter->construct == IR_KERNELS))
            table_set(&lifter->exposed, object->variable, object);
    } else {
        parameter->addressed = type.scalar;
        object->address = ir_use(lifter->scope, parameter->variable);
    }
}

bool cxx_needs_address(CxxLifter *lifter, const CxxObject *object) {
    CxxMention mention = data_mention(lifter, object);
    return !is_reduced(lifter, object) && type_of(lifter, object).scalar != IR_POINTER &&
           ((mention.item && mention.kind == CLAUSE_NO_CREATE) ||
            (lifter->capturing->has_calls && LLVMIsAGlobalVariable(object->value) && mention.item));
}

/* Whether the host's own object is what a `firstprivate` copies. */
static bool is_copied_from_host(const CxxLifter *lifter, const CxxObject *object) {
    CxxMention copied = own_mention(lifter, object, CLAUSE_FIRSTPRIVATE);
    return copied.item && !copied.is_inner;
}

void cxx_capture(CxxLifter *lifter, CxxObject *object) {
    DebugType type = type_of(lifter, object);
    bool is_copied = own_mention(lifter, object, CLAUSE_FIRSTPRIVATE).item;
    if (has_default(lifter, "none") && !is_copied && !data_mention(lifter, object).item &&
        !is_reduced(lifter, object) && object->type && strcmp(object->name, "this") != 0 &&
        is_named_in_construct(lifter, object))
        cxx_refuse(lifter, "'%s' is in no data clause, and default(none) is in force",
                   object->name);
    if (type.scalar) {
        capture_scalar(lifter, object, type);
        return;
    }
    IrParameter *parameter =
        add_parameter(lifter, IR_POINTER,
                      is_copied_from_host(lifter, object) ? copy_capture(lifter, object)
                                                          : object_capture(lifter, object));
    parameter->shape = debug_shape(lifter->program, object->type);
    parameter->is_exclusive = LLVMIsAGlobalVariable(object->value); /* two references may be one */
    object->address = ir_use(lifter->scope, parameter->variable);
    if (!is_copied || !object->may_change || lifter->failed)
        return;
    IrBuilder start = {lifter->scope, &lifter->prologue, cxx_region(lifter)->at};
    const IrVar *copy = ir_new_slot(lifter->scope, object->name, type.bytes, WIDEST_ACCESS_BYTES);
    ir_declare(&start, copy);
    ir_add(&start, IR_COPY, NULL, ir_use(lifter->scope, copy), object->address,
           ir_integer(lifter->scope, IR_I64, type.bytes));
    object->address = ir_use(lifter->scope, copy);
}

/* A reference leads to an object, and a pointer to whatever is present, or else is the device's. */
static Capture member_capture(CxxLifter *lifter, const char *name, DebugType type,
                              const char *value) {
    DebugType target = debug_type(lifter->program, type.inner);
    if (type.kind == DEBUG_REFERENCE && target.bytes)
        return (Capture){name, HEDDLE_ARGUMENT_OBJECT, HEDDLE_INDIRECT, .value = value,
                         .bytes = number_text(lifter, target.bytes)};
    if (strcmp(name, "this") == 0)
        return (Capture){name, HEDDLE_ARGUMENT_POINTER, .value = value,
                         .bytes = number_text(lifter, target.bytes)};
    return (Capture){name, HEDDLE_ARGUMENT_POINTER, HEDDLE_IF_PRESENT, .value = value};
}

/* No device's copy can differ from the host's in what is firstprivate, or in a closure, which
 * only a `mutable` lambda can assign. */
const IrExpr *cxx_captured_member(CxxLifter *lifter, CxxObject *object, int64_t offset,
                                  IrType type) {
    if (!LLVMIsAArgument(object->value) || object->may_change || type == IR_F80 || offset < 0 ||
        type_of(lifter, object).scalar ||
        offset + ir_type_bytes(type) > type_of(lifter, object).bytes)
        return NULL;
    const int64_t key[] = {field_number(lifter, object->value), offset,
                           ir_is_integer(type) ? ir_unsigned_type(ir_type_bytes(type)) : type};
    const IrExpr *known = table_find(&lifter->capturing->members, key, sizeof key);
    if (known)
        return known;
    DebugMember member = debug_member_at(lifter->program, object->type, object->name, offset);
    DebugType declared = debug_type(lifter->program, member.type);
    bool is_assignable = member.is_in_mutable && declared.kind != DEBUG_REFERENCE &&
                         strcmp(member.name, "this") != 0;
    if ((!member.is_in_closure || is_assignable) && !is_copied_from_host(lifter, object))
        return NULL;
    if (ir_is_integer(type) && ir_is_integer(declared.scalar) &&
        declared.bytes == ir_type_bytes(type))
        type = declared.scalar;
    bool is_pointer = type == IR_POINTER ||
                      (declared.scalar == IR_POINTER && ir_type_bytes(type) == declared.bytes);
    const char *value = value_text(lifter, object, offset, is_pointer ? IR_POINTER : type);
    IrParameter *parameter =
        is_pointer ? add_parameter(lifter, IR_POINTER,
                                   member_capture(lifter, member.name, declared, value))
                   : add_parameter(lifter, type,
                                   (Capture){member.name, HEDDLE_ARGUMENT_VALUE, .value = value});
    if (declared.scalar == IR_POINTER)
        parameter->shape = declared.kind == DEBUG_REFERENCE
                               ? debug_shape(lifter->program, declared.inner)
                               : pointer_shape(lifter, declared);
    known = ir_reinterpret(lifter->scope, type, ir_use(lifter->scope, parameter->variable));
    *table_place(&lifter->capturing->members, key, sizeof key) = (void *)known;
    return known;
}

/* ---- The construct ---- */

/* On `kernels` it is a hint. A region that `if` or `self` keeps on the host has one gang. */
static void record_gang_counts(CxxLifter *lifter, const Directive *directive) {
    const Clause *clause = directive_clause(directive, CLAUSE_NUM_GANGS);
    bool may_stay =
        directive_clause(directive, CLAUSE_IF) || directive_clause(directive, CLAUSE_SELF);
    for (int k = 0; clause && lifter->construct == IR_PARALLEL && k < clause->expressions.count;
         k++) {
        int literal = cxx_literal_count(clause->expressions.items[k]);
        Capture capture = {"num_gangs", HEDDLE_ARGUMENT_VALUE,
                           .value = arena_format(lifter->arena, "heddle_values[%d]", k),
                           .counts_gangs = true};
        vector_push(lifter->arena, &cxx_region(lifter)->num_gangs,
                    literal == 1 || (literal && !may_stay)
                        ? ir_integer(lifter->scope, IR_I64, literal)
                        : ir_use(lifter->scope, add_parameter(lifter, IR_I64, capture)->variable));
    }
}

void cxx_lift_region(CxxProgram *program, CxxRegion *region, IrRegion *lifted, Captures *captures) {
    CxxLifter lifter = cxx_new_lifter(program, region->function, &lifted->scope);
    CxxCapturing capturing = {region, lifted, captures, .members.arena = program->arena};
    LlvmValues all = llvm_instructions(program->arena, region->function);
    vector_each(call, &all)
        capturing.has_calls |= *llvm_callee(*call) && !starts_with(llvm_callee(*call), "llvm.") &&
                               !llvm_is_mark(*call, "") && !ir_library_find(llvm_callee(*call));
    lifter.capturing = &capturing;
    lifter.construct = lifted->construct;
    cxx_lift_body(&lifter, &lifted->body, lifted->at);
    record_gang_counts(&lifter, region->site->directive);
    if (lifter.failed)
        return;
    answer_team_queries(lifted);
    pass_scalars(&lifter);
}
