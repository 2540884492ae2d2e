/* Describes each `acc` operation as the directive that it came from, and replaces it by its stub.
 */
#include "frontend/fortran/host/host_text.h"

#include <string.h>

/* Where an operation keeps its clauses: the group of its operands, or 0 for none, counted from 1.
 */
typedef struct {
    const char *names;
    DirectiveKind kind;
    int condition, self, queue, waits, wait_device, device, default_queue;
} DirectiveLayout;

static const DirectiveLayout layouts[] = {
    {"acc.parallel", DIRECTIVE_PARALLEL, 6, 7, .queue = 1, .waits = 2},
    {"acc.kernels", DIRECTIVE_KERNELS, 6, 7, .queue = 1, .waits = 2},
    {"acc.serial", DIRECTIVE_SERIAL, 3, 4, .queue = 1, .waits = 2},
    {"fir.do_concurrent", .kind = DIRECTIVE_KERNELS},
    {"acc.data", DIRECTIVE_DATA, 1, .queue = 2, .waits = 3},
    {"acc.update", DIRECTIVE_UPDATE, 1, .queue = 2, .waits = 3},
    {"acc.enter_data", DIRECTIVE_ENTER_DATA, 1, .queue = 2, .waits = 4, .wait_device = 3},
    {"acc.exit_data", DIRECTIVE_EXIT_DATA, 1, .queue = 2, .waits = 4, .wait_device = 3},
    {"acc.host_data", DIRECTIVE_HOST_DATA, .condition = 1},
    {"acc.wait", DIRECTIVE_WAIT, 4, .queue = 2, .waits = 1, .wait_device = 3},
    {"acc.init", DIRECTIVE_INIT, 2, .device = 1},
    {"acc.shutdown", DIRECTIVE_SHUTDOWN, 2, .device = 1},
    {"acc.set", DIRECTIVE_SET, 3, .device = 2, .default_queue = 1},
    {"acc.declare_enter", .kind = DIRECTIVE_DECLARE},
    {0},
};

static const DirectiveLayout *layout_of(const MlirOp *op) {
    const DirectiveLayout *layout = layouts;
    while (layout->names && !mlir_is(op, layout->names))
        layout++;
    return layout;
}

/* ---- Clauses with expressions ---- */

static const char *host_text_of(Lifter *lifter, const IrExpr *expr) {
    return stub_value(&lifter->stub, expr);
}

static Clause *add_clause(Lifter *lifter, Directive *directive, ClauseKind kind,
                          MlirValues values) {
    vector_push(lifter->arena, &directive->clauses, (Clause){.kind = kind});
    Clause *clause = &directive->clauses.items[directive->clauses.count - 1];
    vector_each(value, &values)
        vector_push(lifter->arena, &clause->expressions,
                    host_text_of(lifter, scalar_of(lifter, *value)));
    return clause;
}

static MlirValues group_of(const MlirOp *op, int group) {
    return group ? mlir_segment(op, group - 1) : (MlirValues){0};
}

static void describe_queues(Lifter *lifter, const MlirOp *op, Directive *directive) {
    const DirectiveLayout *layout = layout_of(op);
    MlirValues queue = group_of(op, layout->queue), waits = group_of(op, layout->waits),
               device = group_of(op, layout->wait_device);
    int entry;
    if (!layout->wait_device) {
        queue = clause_operands(op, queue, "asyncOperandsDeviceType", NULL, &entry);
        waits =
            clause_operands(op, waits, "waitOperandsDeviceType", "waitOperandsSegments", &entry);
        MlirSpans numbered = mlir_list(op, "hasWaitDevnum");
        if (waits.count && entry < numbered.count && span_integer(numbered.items[entry]))
            device = (MlirValues){waits.items++, 1, waits.count--};
    }
    if (queue.count || mlir_has(op, "async") || clause_entry(op, "asyncOnly") >= 0)
        add_clause(lifter, directive, CLAUSE_ASYNC, queue);
    const char *number =
        device.count ? host_text_of(lifter, scalar_of(lifter, device.items[0])) : NULL;
    if (waits.count || number || mlir_has(op, "wait") || clause_entry(op, "waitOnly") >= 0 ||
        layout->kind == DIRECTIVE_WAIT)
        add_clause(lifter, directive, CLAUSE_WAIT, waits)->word = number;
}

static void describe_device_types(Lifter *lifter, const MlirOp *op, Directive *directive) {
    static const char *const words[] = {"nvidia", "host", "multicore", "default", "radeon", "star"};
    MlirSpans types = mlir_list(op, "device_types");
    if (mlir_has(op, "device_type"))
        vector_push(lifter->arena, &types, mlir_attribute(op, "device_type"));
    vector_each(type, &types)
        for (int k = 0; k < COUNT_OF(words); k++)
            if (span_has_word(*type, words[k]))
                add_clause(lifter, directive, CLAUSE_DEVICE_TYPE, (MlirValues){0})->word =
                    k == COUNT_OF(words) - 1 ? "*" : words[k];
}

/* ---- Data clauses ---- */

static void add_section(Lifter *lifter, ClauseItem *item, const IrExpr *first, const IrExpr *length,
                        const IrExpr *stride) {
    vector_push(lifter->arena, &item->sections,
                (Section){host_text_of(lifter, first), host_text_of(lifter, length),
                          .stride = host_text_of(lifter, stride)});
}

/* libheddle takes axes from the slowest to the fastest, each in the direction of rising addresses.
 */
static void describe_section(Lifter *lifter, ClauseItem *item, const Lifted *array,
                             const Lifted *part) {
    IrScope *scope = lifter->scope;
    for (int k = array->rank - 1; k >= 0; k--) {
        const ArrayAxis *axis = &array->axes[k];
        const IrExpr *first = index_difference(lifter, part->axes[k].lower, axis->lower),
                     *stride = axis->stride;
        if (!array->is_contiguous) {
            const IrExpr *falls = ir_binary_with(scope, IR_LESS, stride, 0);
            first =
                ir_select(scope, falls,
                          index_difference(lifter, index_difference(lifter, axis->extent, first),
                                           part->axes[k].extent),
                          first);
            stride = ir_select(scope, falls, ir_unary(scope, IR_NEGATE, stride), stride);
        }
        add_section(lifter, item, first, clamped(lifter, part->axes[k].extent), stride);
    }
    if (!array->is_contiguous)
        add_section(lifter, item, index_constant(lifter, 0), index_constant(lifter, 1),
                    array->element_bytes);
}

/* `entry` may be NULL. */
static ClauseItem describe_item(Lifter *lifter, const MlirOp *entry, const Lifted *named,
                                ClauseKind kind) {
    IrScope *scope = lifter->scope;
    ClauseItem item = {.base = named->name ? named->name : "an array",
                       .start = "0",
                       .bytes = "0",
                       .pointer = "0",
                       .is_constant = named->root && named->root->is_constant};
    Lifted place = *named;
    const IrExpr *null = ir_integer(scope, IR_POINTER, 0),
                 *address = address_of_place(lifter, named);
    if (named->element->kind == FIR_BOX) {
        item.pointer = host_text_of(
            lifter, named->guard ? ir_select(scope, named->guard, address, null) : address);
        item.descriptor_bytes = (int)named->element->bytes;
        place = load_descriptor(lifter, named, false);
    }
    if (kind == CLAUSE_ATTACH || kind == CLAUSE_DETACH)
        return item;
    Lifted part = entry ? bounded_part(lifter, entry, &place) : place;
    address = ir_binary(scope, IR_OFFSET, place.address,
                        ir_unary(scope, IR_NEGATE, hull_offset(lifter, &place)));
    item.start =
        host_text_of(lifter, place.guard ? ir_select(scope, place.guard, address, null) : address);
    item.is_unbounded = part.is_open;
    if (part.axes != place.axes || !place.is_contiguous)
        describe_section(lifter, &item, &place, &part);
    else if (!part.is_open)
        item.bytes = host_text_of(lifter, hull_bytes(lifter, &place));
    return item;
}

static Clause *add_item(Lifter *lifter, Directive *directive, ClauseKind kind, ClauseItem item) {
    Clause *clause = add_clause(lifter, directive, kind, (MlirValues){0});
    vector_push(lifter->arena, &clause->items, item);
    return clause;
}

static void describe_data(Lifter *lifter, const MlirOp *op, Directive *directive) {
    static const struct {
        const char *word;
        ClauseKind kind;
    } kinds[] = {
        {"acc_copy", CLAUSE_COPY},
        {"acc_copyin", CLAUSE_COPYIN},
        {"acc_copyin_readonly", CLAUSE_COPYIN},
        {"acc_copyout", CLAUSE_COPYOUT},
        {"acc_copyout_zero", CLAUSE_COPYOUT},
        {"acc_create", CLAUSE_CREATE},
        {"acc_create_zero", CLAUSE_CREATE},
        {"acc_declare_device_resident", CLAUSE_CREATE},
        {"acc_present", CLAUSE_PRESENT},
        {"acc_no_create", CLAUSE_NO_CREATE},
        {"acc_delete", CLAUSE_DELETE},
        {"acc_attach", CLAUSE_ATTACH},
        {"acc_detach", CLAUSE_DETACH},
        {"acc_update_self", CLAUSE_UPDATE_SELF},
        {"acc_update_host", CLAUSE_UPDATE_SELF},
        {"acc_update_device", CLAUSE_UPDATE_DEVICE},
    };
    static const FirType plain_bytes = {.kind = FIR_RECORD};
    MlirOps entries = clause_items(op);
    vector_each(entry, &entries) {
        for (int k = 0; k < COUNT_OF(kinds); k++) {
            if (!is_clause(*entry, kinds[k].word))
                continue;
            Lifted named = *lifted_operand(lifter, *entry, 0);
            /* A module's allocatable has its descriptor on the device, and data once allocated. */
            if (mlir_is(mlir_parent(op), "acc.global_ctor"))
                named.element = &plain_bytes;
            ClauseItem item = describe_item(lifter, *entry, &named, kinds[k].kind);
            Clause *clause = add_item(lifter, directive, kinds[k].kind, item);
            bool is_zeroed = strstr(kinds[k].word, "_zero") ||
                             span_has_word(mlir_attribute(*entry, "modifiers"), "zero");
            clause->word = is_zeroed ? "zero" : NULL;
        }
    }
}

Directive describe_directive(Lifter *lifter, const MlirOp *op) {
    const DirectiveLayout *layout = layout_of(op);
    Directive directive = {layout->kind, .at = mlir_location(op, 0)};
    const struct {
        ClauseKind kind;
        int group;
        const char *attribute;
    } plain[] = {{CLAUSE_IF, layout->condition, "if"},
                 {CLAUSE_SELF, layout->self, "selfAttr"},
                 {CLAUSE_DEVICE_NUM, layout->device, "number"},
                 {CLAUSE_DEFAULT_ASYNC, layout->default_queue, "queue"},
                 {CLAUSE_FINALIZE, 0, "finalize"},
                 {CLAUSE_IF_PRESENT, 0, "ifPresent"}};
    for (int k = 0; k < COUNT_OF(plain); k++)
        if (group_of(op, plain[k].group).count || mlir_has(op, plain[k].attribute))
            add_clause(lifter, &directive, plain[k].kind, group_of(op, plain[k].group));
    describe_queues(lifter, op, &directive);
    describe_device_types(lifter, op, &directive);
    describe_data(lifter, op, &directive);
    openmp_restore(lifter, op, &directive);
    return directive;
}

/* ---- Replacing ---- */

static void replace_compute(Lifter *lifter) {
    FortranFront *front = lifter->front;
    Directive directive = describe_directive(lifter, lifter->root);
    lifter->has_wait = directive_clause(&directive, CLAUSE_WAIT);
    lift_construct(lifter, lifter->waiting);
    Words conditions = {0};
    vector_each(check, &lifter->checks)
        words_add(lifter->arena, &conditions, host_text_of(lifter, check->holds));
    Glue glue = begin_stub(lifter, &directive, false);
    glue_open(&glue, "");
    for (int k = 0; k < conditions.count; k++)
        glue_line(&glue, "if (!%s) heddle_fail(&heddle_directive_%d, %s);", conditions.items[k],
                  glue.number, string_literal(lifter->arena, lifter->checks.items[k].message));
    glue_line(&glue, "%s", lifter->has_output ? "heddle_call_flush(6);" : "");
    glue_launch(&glue, &front->translation->captures.items[lifter->number], lifter->number);
    glue_line(&glue, "%s}}", lifter->has_output ? "heddle_call_fflush(0);" : "");
    Text call = {.arena = lifter->arena};
    call_stub(lifter, &call, false);
    edit_of(front, lifter->root)->whole = text_string(&call);
    table_set(&front->sites, lifter->root, lifter);
}

/* A `data` construct, or a `declare` in a procedure. */
static void replace_data(Lifter *lifter) {
    FortranFront *front = lifter->front;
    const MlirOp *op = lifter->root;
    HostEdit *edit = edit_of(front, op);
    Directive directive = describe_directive(lifter, op);
    Glue glue = begin_stub(lifter, &directive, true);
    glue_open(&glue, "");
    glue_line(&glue, "return (long)heddle_data_open(&heddle_directive_%d); }}", glue.number);
    const char *token = call_stub(lifter, &edit->before, true);
    if (mlir_is(op, "acc.data"))
        call_function(front, &edit->after, op, "heddle_data_close", token);
    vector_each(end, &mlir_result(op, 0)->users)
        call_function(front, &edit_of(front, *end)->before, *end, "heddle_data_close", token);
    unwrap(front, op);
}

static void replace_executable(Lifter *lifter, const Directive *directive, Text *text) {
    Glue glue = begin_stub(lifter, directive, false);
    glue_executable(&glue);
    glue_line(&glue, "}");
    call_stub(lifter, text, false);
}

/* Its operations are the root's own, and so are lifted: to addresses that the stub asks for. */
static void replace_constructor(Lifter *lifter) {
    const MlirBlock *body = mlir_entry(lifter->root, 0);
    vector_each(op, &body->ops) {
        if (mlir_is(*op, "fir.address_of")) {
            const FortranVariable *variable = variable_of(mlir_result(*op, 0));
            if (!variable || !variable->global)
                continue;
            Lifted place = place_of_type(lifter, global_address(lifter, variable),
                                         fir_object(fir_type(variable->home)));
            place.name = source_name(lifter->arena, mlir_name(*op, "symbol"));
            lift_bind(lifter, variable->home, place);
        } else if (!mlir_is(*op, "acc.*")) {
            lift_ops(lifter, body, (*op)->position, (*op)->position + 1);
        } else if (mlir_is(*op, "acc.declare_enter")) {
            Directive directive = describe_directive(lifter, *op);
            FortranFront *front = lifter->front;
            Glue glue = {front->arena,       front->translation->tag,
                         front->diagnostics, &front->translation->stubs,
                         &directive,         ++front->stub_count};
            glue_open_constructor(&glue);
            glue_line(&glue, "%s", text_string(&lifter->stub.prologue));
            glue_declare(&glue, true);
        }
    }
}

static void replace_root(Lifter *lifter) {
    const MlirOp *op = lifter->root;
    if (lifter->waiting) {
        replace_compute(lifter);
    } else if (mlir_is(op, "acc.data acc.declare_enter")) {
        replace_data(lifter);
    } else if (mlir_is(op, "acc.host_data")) {
        replace_host_data(lifter);
    } else if (mlir_is(op, "acc.global_ctor")) {
        replace_constructor(lifter);
    } else {
        Directive directive = describe_directive(lifter, op);
        replace_executable(lifter, &directive, &edit_of(lifter->front, op)->before);
    }
}

bool is_directive_op(const MlirOp *op) {
    return mlir_is(op, "acc.*") && (layout_of(op)->names || mlir_is(op, "acc.global_ctor"));
}

void replace_directive_op(FortranFront *front, const MlirOp *op, IrRegion *region) {
    Lifter *lifter =
        new_lifter(front, op, region ? &region->scope : arena_new(front->arena, IrScope));
    const Directive *origin = region ? openmp_origin(front, op) : NULL;
    DirectiveKind kind = origin ? origin->kind : layout_of(op)->kind;
    if (origin)
        region->dialect = IR_OPENMP;
    if (region)
        region->first_index = 1;
    lifter->waiting = region;
    lifter->construct = kind == DIRECTIVE_KERNELS  ? IR_KERNELS
                        : kind == DIRECTIVE_SERIAL ? IR_SERIAL
                                                   : IR_PARALLEL;
    if (!mlir_is(op, "acc.data acc.host_data"))
        edit_of(front, op)->whole = "";
    lift_safely(lifter, replace_root);
}

/* ---- `declare` of allocatables ---- */

static void replace_allocation(Lifter *lifter) {
    const MlirOp *op = lifter->root;
    MlirSpan action = mlir_attribute(op, "acc.declare_action");
    bool is_call = mlir_is(op, "fir.call"), allocates = span_has_word(action, "postAlloc");
    const MlirValue *descriptor = mlir_operand(op, !is_call);
    while (mlir_made_by(descriptor, "fir.convert"))
        descriptor = mlir_operand(descriptor->op, 0);
    const FortranVariable *variable = variable_of(descriptor);
    const char *clause = variable ? declared_clause(lifter->front, variable) : NULL;
    /* Before a store of a null address, the descriptor still has the old one. */
    if (!clause || strcmp(clause, "acc_create") != 0 || (!is_call && !mlir_is(op, "fir.store")))
        return;
    Directive directive = {allocates ? DIRECTIVE_ENTER_DATA : DIRECTIVE_EXIT_DATA,
                           .at = mlir_location(op, 0)};
    ClauseKind kind = allocates ? CLAUSE_CREATE : CLAUSE_DELETE;
    ClauseItem item = describe_item(lifter, NULL, lifted_of(lifter, descriptor), kind);
    add_item(lifter, &directive, kind, item);
    if (!allocates)
        add_clause(lifter, &directive, CLAUSE_FINALIZE, (MlirValues){0});
    HostEdit *edit = edit_of(lifter->front, op);
    replace_executable(lifter, &directive, allocates ? &edit->after : &edit->before);
}

void follow_allocation(FortranFront *front, const MlirOp *op) {
    lift_safely(new_lifter(front, op, arena_new(front->arena, IrScope)), replace_allocation);
}

/* The descriptor in `declare create` that the operation may give other memory; or NULL. */
static const MlirValue *reallocated(FortranFront *front, const MlirOp *op) {
    const char *name = mlir_is(op, "fir.call") ? mlir_name(op, "callee") : NULL;
    if (name ? strcmp(name, "_FortranAMoveAlloc") != 0
             : !mlir_is(op, "hlfir.assign") || !mlir_has(op, "realloc"))
        return NULL;
    const FortranVariable *variable = variable_of(mlir_operand(op, !name));
    const char *clause = variable && variable->declare ? declared_clause(front, variable) : NULL;
    return clause && strcmp(clause, "acc_create") == 0 ? mlir_result(variable->declare, 0) : NULL;
}

/* Only the operation's outcome shows whether it has allocated. */
static void replace_reallocation(Lifter *lifter) {
    const MlirOp *op = lifter->root;
    HostEdit *edit = edit_of(lifter->front, op);
    Directive directive = {DIRECTIVE_ENTER_DATA, .at = mlir_location(op, 0)};
    ClauseItem item = describe_item(lifter, NULL, lifted_of(lifter, reallocated(lifter->front, op)),
                                    CLAUSE_CREATE);
    add_item(lifter, &directive, CLAUSE_CREATE, item);
    Glue glue = begin_stub(lifter, &directive, false);
    glue_line(&glue, "heddle_old_start = %s; heddle_old_bytes = %s; }", item.start, item.bytes);
    call_stub(lifter, &edit->before, false);
    glue = begin_stub(lifter, &directive, false);
    glue_line(&glue,
              "if (heddle_old_start == %s && heddle_old_bytes == %s) return;\n"
              "if (heddle_old_start) heddle_forget(heddle_old_start, heddle_old_bytes);",
              item.start, item.bytes);
    glue_executable(&glue);
    glue_line(&glue, "}");
    call_stub(lifter, &edit->after, false);
}

bool follow_reallocation(FortranFront *front, const MlirOp *op) {
    if (!reallocated(front, op))
        return false;
    lift_safely(new_lifter(front, op, arena_new(front->arena, IrScope)), replace_reallocation);
    return true;
}

/* ---- Routines that need the compiler ---- */

static const MlirValue *unboxed(const MlirValue *value) {
    while (mlir_made_by(value, "fir.convert fir.rebox fir.embox fir.box_addr"))
        value = mlir_operand(value->op, 0);
    return value;
}

/* The routine would get a copy of the descriptor. A wait for all queues stands in for its own. */
static void replace_attachment(Lifter *lifter) {
    const MlirOp *op = lifter->root, *load = mlir_made_by(unboxed(mlir_operand(op, 0)), "fir.load");
    const char *name = mlir_name(op, "callee");
    bool attaches = strstr(name, "attach");
    Directive directive = {attaches ? DIRECTIVE_ENTER_DATA : DIRECTIVE_EXIT_DATA,
                           .at = mlir_location(op, 0)};
    ClauseKind kind = attaches ? CLAUSE_ATTACH : CLAUSE_DETACH;
    if (!load || fir_type(mlir_result(load, 0))->kind != FIR_BOX)
        lift_refuse(lifter, "only a pointer or an allocatable can be attached or detached");
    ClauseItem item = describe_item(lifter, NULL, lifted_operand(lifter, load, 0), kind);
    add_item(lifter, &directive, kind, item);
    if (strstr(name, "finalize"))
        add_clause(lifter, &directive, CLAUSE_FINALIZE, (MlirValues){0});
    if (strstr(name, "async"))
        add_clause(lifter, &directive, CLAUSE_WAIT, (MlirValues){0});
    replace_executable(lifter, &directive, &edit_of(lifter->front, op)->before);
    edit_of(lifter->front, op)->whole = "";
}

bool replace_routine_call(FortranFront *front, const MlirOp *call) {
    const char *name = mlir_name(call, "callee");
    if (!name || !word_matches(name, "heddle_fortran_attach* heddle_fortran_detach*"))
        return false;
    lift_safely(new_lifter(front, call, arena_new(front->arena, IrScope)), replace_attachment);
    return true;
}

/* ---- Locals that end while they are present ---- */

FortranVariable *entered_local(const MlirOp *op) {
    const char *name = mlir_is(op, "fir.call") ? mlir_name(op, "callee") : NULL;
    bool enters = name ? starts_with(name, "heddle_fortran_") &&
                             (strstr(name, "copyin") || strstr(name, "create"))
                       : mlir_is(op, "acc.copyin acc.create") &&
                             !span_integer(mlir_attribute(op, "structured")) &&
                             mlir_has(op, "structured");
    FortranVariable *variable = enters ? variable_under(mlir_operand(op, 0)) : NULL;
    bool is_on_stack = variable && variable->is_local && variable->declare &&
                       fir_object(fir_type(variable->home))->kind != FIR_BOX;
    return is_on_stack && !variable->declare->block->number &&
                   mlir_is(mlir_parent(variable->declare), "func.func")
               ? variable
               : NULL;
}

static void forget_ending(Lifter *lifter) {
    const Lifted *place = lifted_of(lifter, lifter->ending);
    const char *start = host_text_of(lifter, address_of_place(lifter, place)),
               *bytes = host_text_of(lifter, hull_bytes(lifter, place));
    Directive directive = {DIRECTIVE_EXIT_DATA, .at = mlir_location(lifter->root, 0)};
    Glue glue = begin_stub(lifter, &directive, false);
    glue_line(&glue, "heddle_forget(%s, %s); }", start, bytes);
    call_stub(lifter, &edit_of(lifter->front, lifter->root)->before, false);
}

void forget_local(FortranFront *front, const MlirOp *end, const FortranVariable *variable) {
    Lifter *lifter = new_lifter(front, end, arena_new(front->arena, IrScope));
    lifter->ending = mlir_result(variable->declare, 0);
    lift_safely(lifter, forget_ending);
}
