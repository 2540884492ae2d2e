/* Launch units: host code that only starts regions. It may hold arithmetic on scalars, pointer
 * assignments, branches, inner loops, `data` constructs that only say `present`, and calls of
 * procedures of this file that are made of those; one `do` loop may stand around it. */
#include "frontend/fortran/host/host_text.h"

#include "analysis/pointers.h"
#include "frontend/waits.h"
#include "heddle_abi.h"
#include "ir/unit.h"
#include "ir/walk.h"

#include <string.h>

#define QUIET_OPS                                                                                  \
    "arith.* math.* complex.* fir.convert fir.shape* fir.shift fir.box_* fir.embox fir.rebox "     \
    "fir.is_present fir.absent fir.zero_bits fir.address_of fir.alloca fir.dummy_scope "           \
    "fir.coordinate_of fir.undefined fir.assumed_size_extent fir.use_stmt fir.result func.return " \
    "hlfir.declare hlfir.designate hlfir.no_reassoc acc.bounds acc.terminator acc.copyout "        \
    "acc.delete acc.detach acc.declare_exit " CLAUSE_OPS

/* A call that is being looked through. */
typedef struct CallFrame {
    const struct CallFrame *outer;
    const MlirOp *call;
    int depth;
} CallFrame;

/* Variables, each as storage_of names it. */
typedef struct {
    VECTOR(const void *) items;
    bool has_targets; /* and anything that a pointer may lead to */
    bool has_statics; /* one of them is static; of what regions reach: they call procedures */
} StorageSet;

typedef struct {
    LaunchWaits waits;
    StorageSet read, assigned;   /* by the host, up to the first sure wait */
    StorageSet reached, written; /* by the regions that may be held back at its end */
    bool holds_temporary;        /* they reach what ends with the procedure or the statement */
} HostRun;

/* ---- Storage ---- */

static const MlirValue *actual_of(const CallFrame *frame, const FortranVariable *variable) {
    const MlirValue *home = variable ? variable->home : NULL;
    return frame && home && !home->op && mlir_is(home->block->parent, "func.func")
               ? mlir_operand(frame->call, home->number)
               : NULL;
}

/* The variable of the outermost procedure that has it; NULL for a temporary. */
static const FortranVariable *resolved(const CallFrame *frame, const FortranVariable *variable) {
    for (const MlirValue *actual; frame && (actual = actual_of(frame, variable));
         frame = frame->outer)
        variable = variable_under(actual);
    return variable && variable->declare ? variable : NULL;
}

/* Procedures each declare a shared variable anew. */
static const void *storage_of(FortranFront *front, const FortranVariable *variable) {
    const char *name = variable->is_nested ? mlir_name(variable->declare, "uniq_name") : NULL;
    if (variable->global || !name)
        return variable->global ? (const void *)variable->global : variable;
    void **first = table_place(&front->nested, name, strlen(name));
    return *first = *first ? *first : (void *)variable;
}

static bool has_storage(const StorageSet *set, const void *storage) {
    vector_each(each, &set->items)
        if (*each == storage)
            return true;
    return false;
}

static void add_storage(Arena *arena, StorageSet *set, const void *storage) {
    if (!has_storage(set, storage))
        vector_push(arena, &set->items, storage);
}

static void merge_storage(Arena *arena, StorageSet *set, const StorageSet *other) {
    vector_each(each, &other->items)
        add_storage(arena, set, *each);
    set->has_targets |= other->has_targets;
    set->has_statics |= other->has_statics;
}

static bool share_storage(const StorageSet *host, const StorageSet *device) {
    vector_each(each, &host->items)
        if (has_storage(device, *each))
            return true;
    return (host->has_targets && device->has_targets) || (host->has_statics && device->has_statics);
}

static void add_variable(FortranFront *front, const CallFrame *frame, StorageSet *set,
                         const FortranVariable *own) {
    const FortranVariable *variable = resolved(frame, own);
    set->has_targets |= !variable || variable->is_target ||
                        (actual_of(frame, own) && !variable_of(actual_of(frame, own))) ||
                        fir_object(fir_type(variable->home))->is_pointer;
    if (variable)
        add_storage(front->arena, set, storage_of(front, variable));
}

static void add_host_variable(FortranFront *front, const CallFrame *frame, StorageSet *set,
                              const FortranVariable *own) {
    add_variable(front, frame, set, own);
    set->has_statics |= resolved(frame, own) && resolved(frame, own)->global;
}

/* ---- Runs ---- */

static void await_run(HostRun *run) {
    waits_await_last(&run->waits);
    run->reached = run->written = (StorageSet){0};
    run->holds_temporary = false;
}

static void make_way_for(HostRun *run, const HostRun *later) {
    if (share_storage(&later->read, &run->written) ||
        share_storage(&later->assigned, &run->reached))
        await_run(run);
}

static bool extend_run(Arena *arena, HostRun *run, const HostRun *next) {
    if (run->waits.awaited.count + next->waits.awaited.count > MOST_UNIT_LAUNCHES)
        return false;
    make_way_for(run, next);
    if (!waits_have_sure_one(&run->waits)) {
        merge_storage(arena, &run->read, &next->read);
        merge_storage(arena, &run->assigned, &next->assigned);
    }
    if (waits_have_sure_one(&next->waits))
        run->reached = run->written = (StorageSet){0};
    merge_storage(arena, &run->reached, &next->reached);
    merge_storage(arena, &run->written, &next->written);
    run->holds_temporary |= next->holds_temporary;
    waits_append(arena, &run->waits, &next->waits);
    return true;
}

static void add_reached(FortranFront *front, const CallFrame *frame, HostRun *run,
                        const FortranVariable *own, bool is_written) {
    const FortranVariable *variable = resolved(frame, own);
    add_variable(front, frame, &run->reached, own);
    if (is_written)
        add_variable(front, frame, &run->written, own);
    run->holds_temporary |= !variable || (frame && own->is_local);
}

static bool read_launch(FortranFront *front, const CallFrame *frame, const Lifter *site,
                        HostRun *run) {
    IrScope scope = site->ruled.scope;
    Pointers pointers = pointers_trace(&scope, &site->ruled.body);
    VarSet assigned = variables_assigned(site->scope, &site->region->body);
    bool calls = site->has_callee;
    for (int k = 0; k < site->parameters.count; k++) {
        const HostValue *value = site->parameters.items[k];
        const IrParameter *ruled = &site->ruled.parameters.items[k];
        bool is_written = calls || set_has(pointers.written, ruled->variable);
        if (value->scalar || value->whole)
            add_host_variable(front, frame, &run->read,
                              value->scalar ? value->scalar : value->whole);
        if (value->home && ruled->passing != IR_PASS_VALUE)
            add_reached(front, frame, run, value->scalar,
                        !ruled->is_dead_after &&
                            (is_written || set_has(assigned, value->parameter.variable) ||
                             uses_within(value->scalar, site->root) & USE_WRITE));
        if (value->home || ruled->variable->type != IR_POINTER ||
            value->flags & (HEDDLE_UNSET | HEDDLE_CONSTANT))
            continue;
        add_reached(front, frame, run, value->root, is_written);
        run->reached.has_targets |= !ruled->is_exclusive;
    }
    MlirOps items = clause_items(site->root);
    vector_each(item, &items)
        if (!mlir_is(*item, "acc.private acc.firstprivate acc.reduction acc.present acc.deviceptr"))
            add_reached(front, frame, run, variable_under(mlir_operand(*item, 0)),
                        !is_clause(*item, "acc_copyin") && !is_clause(*item, "acc_create"));
    if (pointers.writes_unknown)
        merge_storage(front->arena, &run->written, &run->reached);
    run->reached.has_targets |= pointers.reads_unknown || pointers.writes_unknown || calls;
    run->written.has_targets |= run->reached.has_targets;
    run->reached.has_statics = run->written.has_statics = calls;
    waits_add_launch(front->arena, &run->waits);
    return !site->has_output && !site->has_wait;
}

static bool only_finds_data(const MlirOp *op) {
    MlirOps items = clause_items(op);
    vector_each(item, &items)
        if (!mlir_is(*item, "acc.present acc.deviceptr") || !variable_of(mlir_operand(*item, 0)))
            return false;
    return mlir_is(op, "acc.declare_enter") || (!mlir_optional(op, 2) && !mlir_has(op, "waitOnly"));
}

/* Device code never changes a descriptor of the host's. */
static bool read_load(FortranFront *front, const CallFrame *frame, const MlirValue *place,
                      HostRun *run) {
    const FirType *type = fir_object(fir_type(place));
    if (fir_type(place)->kind < FIR_REFERENCE || type->kind == FIR_BOX ||
        type->kind == FIR_REFERENCE)
        return true;
    add_host_variable(front, frame, &run->read, variable_under(place));
    run->read.has_targets |= !variable_of(place);
    return type->kind == FIR_SCALAR && !fir_type(place)->is_volatile;
}

static bool read_store(FortranFront *front, const CallFrame *frame, const MlirOp *op,
                       HostRun *run) {
    const FortranVariable *variable = variable_of(mlir_operand(op, 1));
    const FirType *type = fir_object(fir_type(mlir_operand(op, 1)));
    if (!variable || mlir_has(op, "acc.declare_action"))
        return false;
    if (mlir_is(op, "fir.store") && type->kind == FIR_BOX)
        return type->is_pointer && !variable->is_dummy && !declared_clause(front, variable);
    if (mlir_is(op, "fir.store") && !variable->declare)
        return variable->is_local;
    add_host_variable(front, frame, &run->assigned, variable);
    return type->kind == FIR_SCALAR && read_load(front, frame, mlir_operand(op, 0), run);
}

static bool read_host_op(FortranFront *front, const CallFrame *frame, const MlirOp *op,
                         HostRun *run);

/* Of a region with one block at most. */
static bool read_host_region(FortranFront *front, const CallFrame *frame, const MlirOp *op,
                             int region, HostRun *run) {
    vector_each(inner, &mlir_entry(op, region)->ops) {
        HostRun next = {0};
        if (!read_host_op(front, frame, *inner, &next) || !extend_run(front->arena, run, &next))
            return false;
    }
    return true;
}

static bool read_host_call(FortranFront *front, const CallFrame *frame, const MlirOp *call,
                           HostRun *run) {
    const MlirOp *callee = callee_of(call);
    CallFrame inner = {frame, call, frame ? frame->depth + 1 : 1};
    if (!callee || !mlir_entry(callee, 0)->ops.count || inner.depth > DEEPEST_UNIT_CALL ||
        table_get(&front->opaque, callee))
        return false;
    if (!read_host_region(front, &inner, callee, 0, run) || !run->waits.awaited.count) {
        table_set(&front->opaque, callee, (void *)callee);
        return false;
    }
    if (run->holds_temporary)
        await_run(run);
    return true;
}

/* The second arm is taken to follow the first, which can only add waits. */
static bool read_host_branch(FortranFront *front, const CallFrame *frame, const MlirOp *op,
                             HostRun *run) {
    for (int arm = 0; arm < 2; arm++) {
        HostRun next = {0};
        if (!read_host_region(front, frame, op, arm, &next))
            return false;
        waits_make_optional(&next.waits);
        if (!extend_run(front->arena, run, &next))
            return false;
    }
    return true;
}

static bool read_inner_loop(FortranFront *front, const CallFrame *frame, const MlirOp *loop,
                            HostRun *run) {
    const MlirOp *store = index_store(mlir_argument(mlir_entry(loop, 0), 1));
    const FortranVariable *index =
        store ? resolved(frame, variable_of(mlir_operand(store, 1))) : NULL;
    if (!index || !read_host_region(front, frame, loop, 0, run))
        return false;
    make_way_for(run, run);
    return waits_take_inner_loop(&run->waits, has_storage(&run->read, storage_of(front, index)));
}

/* Fills the empty `run`, if the operation is one. */
static bool read_host_op(FortranFront *front, const CallFrame *frame, const MlirOp *op,
                         HostRun *run) {
    const Lifter *site = table_get(&front->sites, op);
    if (site)
        return read_launch(front, frame, site, run);
    if (mlir_is(op, "fir.load hlfir.associate"))
        return read_load(front, frame, mlir_operand(op, 0), run) &&
               fir_type(mlir_operand(op, 0))->kind != FIR_ARRAY;
    if (mlir_is(op, "hlfir.end_associate"))
        return fir_object(fir_type(mlir_operand(op, 0)))->kind == FIR_SCALAR;
    if (mlir_is(op, "fir.store hlfir.assign"))
        return read_store(front, frame, op, run);
    if (mlir_is(op, "fir.call"))
        return read_host_call(front, frame, op, run);
    if (mlir_is(op, "fir.if"))
        return read_host_branch(front, frame, op, run);
    if (mlir_is(op, "fir.do_loop"))
        return read_inner_loop(front, frame, op, run);
    if (mlir_is(op, "acc.data acc.declare_enter"))
        return only_finds_data(op) && read_host_region(front, frame, op, 0, run);
    return mlir_is(op, QUIET_OPS);
}

/* ---- The unit's program ---- */

typedef struct {
    FortranFront *front;
    Table variables; /* by storage or leaf, and type */
    IrBuilder out;
    const bool *awaited; /* of the next launch */
} UnitWriter;

static const IrVar **unit_variable(UnitWriter *unit, const void *storage, IrType type) {
    const uintptr_t key[] = {(uintptr_t)storage, type};
    return (const IrVar **)table_place(&unit->variables, key, sizeof key);
}

static const IrExpr *unit_value(UnitWriter *unit, const CallFrame *frame,
                                const FortranVariable *own, const void *otherwise, IrType type) {
    const FortranVariable *variable = resolved(frame, own);
    const IrVar **known =
        unit_variable(unit, variable ? storage_of(unit->front, variable) : otherwise, type);
    *known =
        *known ? *known : ir_new_scalar(unit->out.scope, variable ? variable->name : NULL, type);
    return ir_use(unit->out.scope, *known);
}

/* A variable's address is a pointer, and its value has its own type. */
static const IrExpr *unit_expr(UnitWriter *unit, const CallFrame *frame, const Lifter *site,
                               const IrExpr *expr) {
    const HostValue *value = expr->op == IR_VARIABLE ? host_of(site, expr->variable) : NULL;
    if (value && value->flags & HEDDLE_UNSET)
        return unit_value(unit, NULL, NULL, value, expr->type);
    if (value && (value->scalar || value->leaf))
        return unit_value(unit, frame, value->scalar ? value->scalar : variable_of(value->leaf),
                          value->leaf ? (const void *)value->leaf : value, expr->type);
    if (value && value->definition)
        return unit_expr(unit, frame, site, value->definition);
    if (expr->op == IR_VARIABLE || expr->op == IR_STRING)
        return unit_value(unit, NULL, NULL, expr, expr->type);
    IrExpr node = *expr;
    for (int k = 0; k < node.operand_count; k++)
        node.operands[k] = unit_expr(unit, frame, site, node.operands[k]);
    return node.operand_count ? ir_expr(unit->out.scope, node) : expr;
}

static void forget_variable(UnitWriter *unit, const CallFrame *frame,
                            const FortranVariable *variable) {
    const FirType *type = variable ? fir_object(fir_type(variable->home)) : NULL;
    if (type && resolved(frame, variable) && (type->kind == FIR_BOX || type->kind == FIR_SCALAR))
        ir_declare(&unit->out, unit_value(unit, frame, variable, NULL,
                                          type->kind == FIR_BOX ? IR_POINTER : type->ir)
                                   ->variable);
}

static void write_unit_launch(UnitWriter *unit, const CallFrame *frame, const Lifter *site) {
    const Captures *captures = &unit->front->translation->captures.items[site->number];
    IrStmt *launch = ir_add(&unit->out, IR_LAUNCH, NULL, NULL, NULL, NULL);
    launch->kernel = site->number;
    launch->flags = unit->awaited && *unit->awaited++ ? IR_VOLATILE : 0;
    for (int k = 0; k < captures->count; k++) {
        const HostValue *value = site->parameters.items[k];
        vector_push(site->arena, &launch->operands,
                    value->home
                        ? unit_value(unit, frame, value->scalar, value, captures->items[k].type)
                        : unit_expr(unit, frame, site, host_use(site, value)));
    }
}

static void write_unit_op(UnitWriter *unit, const CallFrame *frame, const MlirOp *op) {
    const Lifter *site = table_get(&unit->front->sites, op);
    IrBuilder outside = unit->out;
    IrStmt *nested = NULL;
    if (site) {
        write_unit_launch(unit, frame, site);
        return;
    }
    if (mlir_is(op, "fir.store hlfir.assign"))
        forget_variable(unit, frame, variable_of(mlir_operand(op, 1)));
    else if (mlir_is(op, "fir.call"))
        write_unit_op(unit, &(CallFrame){frame, op, 0}, callee_of(op));
    else if (mlir_is(op, "fir.if"))
        nested = ir_if(&outside, unit_value(unit, NULL, NULL, op, IR_I32));
    else if (mlir_is(op, "fir.do_loop"))
        nested = ir_add(&outside, IR_REPEAT, NULL, NULL, NULL, NULL);
    for (int k = 0; k < op->regions.count; k++) {
        unit->out.block = !nested ? outside.block : k ? &nested->otherwise : &nested->body;
        vector_each(inner, &mlir_entry(op, k)->ops)
            write_unit_op(unit, frame, *inner);
    }
    unit->out = outside;
}

/* ---- Units ---- */

static void add_host_unit(FortranFront *front, const HostRun *run, const MlirOp *first,
                          const MlirOp *last) {
    FortranTranslation *translation = front->translation;
    IrUnit unit = {.scope.arena = front->arena, .is_open = run->waits.is_open};
    UnitWriter writer = {front,
                         {.arena = front->arena},
                         {.scope = &unit.scope, .block = &unit.body},
                         run->waits.awaited.items};
    for (int k = first->position; k <= last->position; k++)
        write_unit_op(&writer, NULL, first->block->ops.items[k]);
    ir_list_members(&unit);
    int index = translation->module->units.count;
    vector_push(front->arena, &translation->module->units, unit);
    const char *name = arena_format(front->arena, "heddle_unit_%s_%d", translation->tag, index);
    text_format(&translation->stubs,
                "\n__attribute__((weak, visibility(\"hidden\"))) void %s(void) { ", name);
    glue_begin_unit(&(Glue){front->arena, translation->tag, .output = &translation->stubs},
                    translation->module, index, "");
    text_add(&translation->stubs, "}\n");
    Text before = {.arena = front->arena};
    call_function(front, &before, first, name, NULL);
    text_add(&before, text_string(&edit_of(front, first)->before));
    edit_of(front, first)->before = before;
    call_function(front, &edit_of(front, last)->after, last, "heddle_unit_end", NULL);
}

static bool add_loop_unit(FortranFront *front, const MlirOp *loop) {
    HostRun run = {0};
    if (!mlir_is(loop, "fir.do_loop") || !read_host_region(front, NULL, loop, 0, &run) ||
        run.waits.is_open)
        return false;
    make_way_for(&run, &run);
    if (waits_allow_gain(&run.waits, true))
        add_host_unit(front, &run, loop, loop);
    return true;
}

/* A unit's first and last operations start regions. */
static void search_host_block(FortranFront *front, const MlirBlock *block) {
    MlirOp *const *ops = block->ops.items;
    for (int first = 0, end; first < block->ops.count; first = end) {
        HostRun run = {0}, kept = {0};
        end = first + 1;
        for (int k = first; k < block->ops.count && (k == first || kept.waits.awaited.count); k++) {
            HostRun next = {0};
            if (mlir_is(ops[k], "fir.do_loop") || !read_host_op(front, NULL, ops[k], &next) ||
                !extend_run(front->arena, &run, &next))
                break;
            if (next.waits.awaited.count) {
                kept = run;
                end = k + 1;
            }
        }
        if (end - first == 1 && !table_get(&front->sites, ops[first]) &&
            !add_loop_unit(front, ops[first]))
            find_host_units(front, ops[first]);
        else if (end - first > 1 && waits_allow_gain(&kept.waits, false))
            add_host_unit(front, &kept, ops[first], ops[end - 1]);
    }
}

void find_host_units(FortranFront *front, const MlirOp *op) {
    /* In OpenMP's constructs, and in flang's own, statements do not simply follow one another. */
    if (mlir_is(op, "func.func fir.if fir.do_loop acc.data acc.host_data omp.parallel"))
        vector_each(region, &op->regions)
            vector_each(block, region)
                search_host_block(front, *block);
}
