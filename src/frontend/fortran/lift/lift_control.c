/* Loops, branches and jumps, with the directives that stand on loops. */
#include "frontend/fortran/lift/lift.h"

#include "analysis/effects.h"
#include "frontend/flow.h"
#include "ir/walk.h"
#include "region/dialect.h"

#include <string.h>

/* ---- Nesting ---- */

static LiftNesting enter(Lifter *lifter, IrStmt *statement) {
    LiftNesting nesting = {lifter->out, lifter->parallel_depth, lifter->branch_depth,
                           lifter->hidden.count, statement};
    lifter->out.block = &statement->body;
    lifter->branch_depth++;
    lifter->parallel_depth +=
        statement->kind == IR_FOR &&
        order_as_written(lifter->construct, &statement->loop) == IR_INDEPENDENT;
    return nesting;
}

void leave(Lifter *lifter, LiftNesting nesting) {
    lifter->out = nesting.out;
    lifter->parallel_depth = nesting.parallel_depth;
    lifter->branch_depth = nesting.branch_depth;
    unshadow(lifter, nesting.hidden);
}

LiftNesting enter_if(Lifter *lifter, const IrExpr *condition) {
    return enter(lifter, ir_if(&lifter->out, condition));
}

static LiftNesting enter_for(Lifter *lifter, const char *name, const IrExpr *const bounds[3],
                             IrLoop loop, const IrExpr **index) {
    const IrVar *variable = ir_new_scalar(lifter->scope, name, bounds[0]->type);
    IrStmt *statement = ir_for(&lifter->out, variable, bounds[0], bounds[1], bounds[2]);
    statement->loop = loop;
    *index = ir_use(lifter->scope, variable);
    return enter(lifter, statement);
}

LiftNesting enter_loop_of(Lifter *lifter, const char *name, const IrExpr *first, const IrExpr *end,
                          IrLoop loop, const IrExpr **index) {
    return enter_for(lifter, name,
                     (const IrExpr *[]){first, end, ir_integer(lifter->scope, first->type, 1)},
                     loop, index);
}

static const IrExpr *trip_count(Lifter *lifter, const IrExpr *const range[3]) {
    IrScope *scope = lifter->scope;
    const IrExpr *span =
        ir_binary(scope, IR_ADD, ir_binary(scope, IR_SUBTRACT, range[1], range[0]), range[2]);
    return ir_binary_with(scope, IR_MAX, ir_binary(scope, IR_DIVIDE, span, range[2]), 0);
}

/* `n - 1` and `+ 1` cancel, so that the bound reads as C's would. */
static const IrExpr *past(Lifter *lifter, const IrExpr *last, int direction) {
    bool cancels =
        last->op == (direction > 0 ? IR_SUBTRACT : IR_ADD) && ir_is_constant(last->operands[1], 1);
    return cancels ? last->operands[0] : ir_binary_with(lifter->scope, IR_ADD, last, direction);
}

LiftNesting enter_do(Lifter *lifter, const char *name, const IrExpr *const range[3], IrLoop loop,
                     const IrExpr **index) {
    IrScope *scope = lifter->scope;
    const IrExpr *step = range[2];
    if (!ir_is_signed(step->type) || range[0]->type != step->type || range[1]->type != step->type)
        lift_refuse(lifter, "a loop in device code needs an integer index");
    if (ir_is_constant(step, 0))
        lift_refuse(lifter, "the step of this loop is zero");
    if (step->op == IR_CONSTANT) {
        loop.downward = step->constant.integer < 0;
        return enter_for(
            lifter, name,
            (const IrExpr *[]){range[0], past(lifter, range[1], loop.downward ? -1 : 1),
                               loop.downward ? ir_unary(scope, IR_NEGATE, step) : step},
            loop, index);
    }
    const IrExpr *held[] = {steady(lifter, range[0]), range[1], steady(lifter, step)}, *trip;
    LiftNesting nesting = enter_loop_of(lifter, name, ir_integer(scope, step->type, 0),
                                        trip_count(lifter, held), loop, &trip);
    *index = ir_binary(scope, IR_ADD, held[0], ir_binary(scope, IR_MULTIPLY, trip, held[2]));
    return nesting;
}

IrLoop independent_loop(const Lifter *lifter, bool is_inner) {
    bool is_open = lifter->construct == IR_KERNELS || lifter->construct == IR_PARALLEL;
    return is_open ? (IrLoop){.directive = IR_LOOP_INDEPENDENT, .collapsed = is_inner}
                   : (IrLoop){0};
}

/* ---- Counted loops ---- */

typedef struct {
    LiftNesting nesting;
    const Lifted *place; /* of its variable; NULL where the loop leaves that alone */
    const IrExpr *index, *final;
} DoLoop;

static const IrExpr *in_index_type(Lifter *lifter, const MlirValue *value, IrType type) {
    const IrExpr *expr = scalar_of(lifter, value);
    while (expr->op == IR_CAST && ir_is_signed(expr->operands[0]->type) &&
           expr->operands[0]->type <= expr->type)
        expr = expr->operands[0];
    return ir_cast(lifter->scope, type, expr);
}

/* Takes the directive that waits for a loop, if there is one. */
static DoLoop open_do(Lifter *lifter, const MlirValue *variable, const MlirValue *const bounds[3]) {
    IrScope *scope = lifter->scope;
    PendingDirective *directive = lifter->directive;
    const FirType *type = fir_object(fir_type(variable));
    IrType counted = scalar_type(lifter, type) < IR_I32 ? IR_I32 : type->ir;
    const IrExpr *range[3];
    for (int k = 0; k < 3; k++)
        range[k] = in_index_type(lifter, bounds[k], counted);
    IrLoop loop = directive ? directive->loop : (IrLoop){0};
    if (directive && directive->loops.count) {
        loop.collapsed = true;
        loop.reductions = (IrReductions){0};
        loop.chunk = NULL;
    }
    if (!loop.unroll)
        loop.unroll = steering_unroll(lifter->front, lifter->out.at);
    DoLoop opened = {.place = lifted_of(lifter, variable)};
    Lifted index = *opened.place;
    /* OpenMP's `simd` and `loop` leave their index as a plain `do` does. */
    const Directive *origin = directive ? openmp_origin(lifter->front, directive->op) : NULL;
    bool keeps_index =
        origin && origin->keeps_indices && !origin->has_loop && directive->count == 1;
    if (directive && !keeps_index &&
        (directive->count > 1 || loop.directive != IR_LOOP_SEQ || loop.reductions.count))
        opened.place =
            directive->count > 1 || order_as_written(lifter->construct, &loop) == IR_INDEPENDENT
                ? NULL
                : opened.place;
    else if (ir_is_signed(counted) && !ir_is_constant(range[2], 0))
        opened.final =
            ir_hold(&lifter->out,
                    ir_binary(scope, IR_ADD, range[0],
                              ir_binary(scope, IR_MULTIPLY, trip_count(lifter, range), range[2])));
    opened.nesting = enter_do(lifter, index.name, range, loop, &opened.index);
    if (directive)
        vector_push(lifter->arena, &directive->loops, opened.nesting.statement);
    if (directive && directive->loops.count == directive->count)
        lifter->directive = NULL;
    shadow(lifter, variable,
           (Lifted){.fixed = opened.index,
                    .element = type,
                    .element_bytes = index.element_bytes,
                    .name = index.name,
                    .root = index.root});
    return opened;
}

/* Its variable has each value only where code could see that: past an `exit`, or in a procedure. */
static void close_do(Lifter *lifter, const DoLoop *opened) {
    IrBlock *body = &opened->nesting.statement->body, start = {0};
    const Lifted *place = opened->place;
    bool is_seen = place && place->root && place->root->global && ir_contains(body, IR_CALL);
    if (place && (is_seen || has_exit(lifter->scope, body))) {
        lifter->out.block = &start;
        store_scalar(lifter, place, opened->index);
        ir_append_all(lifter->arena, &start, body);
        *body = start;
    }
    leave(lifter, opened->nesting);
    if (opened->final)
        store_scalar(lifter, place, opened->final);
}

static void skip_op(Lifter *lifter, const MlirOp *op) {
    if (op && op->order >= 0)
        lifter->front->is_dead[op->order] = true;
}

/* flang's own loops, as of an array constructor, may carry values from trip to trip. */
static void lift_plain_loop(Lifter *lifter, const MlirOp *op) {
    const MlirBlock *body = mlir_entry(op, 0);
    const IrExpr *range[3], *index;
    IrVars carried = {0};
    for (int k = 0; k < op->operands.count || k < 3; k++) {
        if (k < 3) {
            range[k] = index_of_value(lifter, mlir_operand(op, k));
            continue;
        }
        const IrExpr *first = scalar_operand(lifter, op, k);
        vector_push(lifter->arena, &carried, new_changing(lifter, NULL, first->type));
        ir_assign(&lifter->out, carried.items[k - 3], first);
    }
    if (op->results.count != carried.count)
        lift_refuse(lifter, "device code does not support this form of loop");
    LiftNesting nesting = enter_do(lifter, NULL, range, (IrLoop){0}, &index);
    lift_bind(lifter, mlir_argument(body, 0), (Lifted){.value = index});
    for (int k = 0; k < carried.count; k++)
        lift_bind(
            lifter, mlir_argument(body, k + 1),
            (Lifted){.value = ir_hold(&lifter->out, ir_use(lifter->scope, carried.items[k]))});
    const MlirOp *result = lift_straight(lifter, body);
    for (int k = 0; k < carried.count; k++)
        ir_assign(&lifter->out, carried.items[k], scalar_operand(lifter, result, k));
    leave(lifter, nesting);
    for (int k = 0; k < carried.count; k++)
        lift_bind(lifter, mlir_result(op, k),
                  (Lifted){.value = ir_use(lifter->scope, carried.items[k])});
}

static Lifted lift_do(Lifter *lifter, const MlirOp *op) {
    const MlirBlock *body = mlir_entry(op, 0);
    const MlirOp *store = body->arguments.count == 2 ? index_store(mlir_argument(body, 1)) : NULL;
    if (!store || store->position || !mlir_is(mlir_sibling(op, 1), "fir.store")) {
        lift_plain_loop(lifter, op);
        return (Lifted){0};
    }
    skip_op(lifter, store);
    skip_op(lifter, mlir_sibling(op, 1));
    DoLoop opened = open_do(
        lifter, mlir_operand(store, 1),
        (const MlirValue *[]){mlir_operand(op, 0), mlir_operand(op, 1), mlir_operand(op, 2)});
    lift_bind(lifter, mlir_argument(body, 0),
              (Lifted){.value = ir_cast(lifter->scope, IR_I64, opened.index)});
    lift_straight(lifter, body);
    close_do(lifter, &opened);
    return (Lifted){0};
}

/* The loops of an operation that lists their first values, their last ones and their steps. */
static void lift_nest(Lifter *lifter, const MlirOp *op, int level,
                      void (*inside)(Lifter *, const MlirOp *)) {
    int depth = mlir_segment(op, 0).count;
    if (level == depth) {
        inside(lifter, op);
        return;
    }
    const MlirOp *store = index_store(mlir_argument(mlir_entry(op, 0), level));
    if (!store)
        lift_refuse(lifter, "device code does not support this form of loop");
    skip_op(lifter, store);
    lifter->out.at = mlir_location(op, level + 1);
    DoLoop opened =
        open_do(lifter, mlir_operand(store, 1),
                (const MlirValue *[]){mlir_operand(op, level), mlir_operand(op, depth + level),
                                      mlir_operand(op, 2 * depth + level)});
    lift_bind(lifter, mlir_argument(mlir_entry(op, 0), level), (Lifted){.value = opened.index});
    lift_nest(lifter, op, level + 1, inside);
    close_do(lifter, &opened);
}

/* ---- Loop directives ---- */

static void read_gang_clause(Lifter *lifter, const MlirOp *op, IrLoop *loop) {
    int entry;
    MlirValues all = mlir_segment(op, 3);
    MlirValues own =
        clause_operands(op, all, "gangOperandsDeviceType", "gangOperandsSegments", &entry);
    MlirSpans kinds = mlir_list(op, "gangOperandsArgType");
    loop->levels |= own.count || clause_entry(op, "gang") >= 0 ? IR_GANG : 0;
    for (int k = 0; k < own.count && own.items - all.items + k < kinds.count; k++) {
        MlirSpan kind = kinds.items[own.items - all.items + k];
        if (span_has_word(kind, "Num"))
            continue;
        const IrExpr *value = index_of_value(lifter, own.items[k]);
        if (span_has_word(kind, "Static")) /* `*` comes as -1 */
            loop->chunk = ir_hold(&lifter->out, ir_binary_with(lifter->scope, IR_MAX, value, 0));
        else if (value->op == IR_CONSTANT && value->constant.integer >= 1 &&
                 value->constant.integer <= 3)
            loop->dimension = (int)value->constant.integer;
        else
            lift_refuse(lifter, "gang(dim:) needs a constant from 1 to 3");
    }
}

/* flang fills in `independent`, `auto` or `seq` as the construct implies it. */
static PendingDirective read_loop_directive(Lifter *lifter, const MlirOp *op) {
    PendingDirective directive = {op, .count = mlir_segment(op, 0).count};
    IrLoop *loop = &directive.loop;
    int entry;
    read_gang_clause(lifter, op, loop);
    loop->levels |=
        clause_entry(op, "worker") >= 0 || clause_entry(op, "workerNumOperandsDeviceType") >= 0
            ? IR_WORKER
            : 0;
    loop->levels |=
        clause_entry(op, "vector") >= 0 || clause_entry(op, "vectorOperandsDeviceType") >= 0
            ? IR_VECTOR
            : 0;
    int tiles = clause_operands(op, mlir_segment(op, 6), "tileOperandsDeviceType",
                                "tileOperandsSegments", &entry)
                    .count;
    loop->is_tiled = tiles;
    MlirSpans counts = mlir_list(op, "collapse");
    entry = clause_entry(op, "collapseDeviceType");
    int collapse = entry >= 0 && entry < counts.count
                       ? (int)(span_integer(counts.items[entry]) & INT8_MAX)
                       : 1;
    if (!directive.count)
        directive.count = collapse > tiles ? collapse : tiles;
    bool in_kernels = lifter->construct == IR_KERNELS;
    if (clause_entry(op, "seq") >= 0)
        loop->directive = IR_LOOP_SEQ;
    else if (clause_entry(op, "auto_") >= 0)
        loop->directive = in_kernels ? IR_LOOP : IR_LOOP_AUTO;
    else
        loop->directive = in_kernels ? IR_LOOP_INDEPENDENT : IR_LOOP;
    loop->unroll = steering_unroll(lifter->front, lifter->out.at);
    return directive;
}

/* Collapses only what is tightly nested, and starts the innermost of that with `privates`. */
static void settle_nest(Lifter *lifter, const PendingDirective *directive, IrBlock privates) {
    IrStmt **loops = directive->loops.items;
    int tight = 1;
    while (tight < directive->loops.count && loops[tight - 1]->body.count == 1 &&
           loops[tight - 1]->body.items[0] == loops[tight])
        tight++;
    for (int k = tight; k < directive->loops.count; k++)
        loops[k]->loop = (IrLoop){.downward = loops[k]->loop.downward};
    IrStmt *innermost = loops[tight - 1];
    ir_append_all(lifter->arena, &privates, &innermost->body);
    innermost->body = privates;
    if (order_as_written(lifter->construct, &directive->loop) != IR_INDEPENDENT ||
        !has_exit(lifter->scope, &innermost->body))
        return;
    lifter->out.at = loops[0]->at;
    lift_refuse(lifter, "this loop cannot run in parallel: a jump leaves it");
}

static void lift_own_body(Lifter *lifter, const MlirOp *op) {
    lift_region_of(lifter, op, 0);
}

static Lifted lift_directive_loop(Lifter *lifter, const MlirOp *op) {
    PendingDirective directive = read_loop_directive(lifter, op), *outer = lifter->directive;
    int hidden = lifter->hidden.count, reducing = lifter->reducing.count;
    bool is_in_order = order_as_written(lifter->construct, &directive.loop) == IR_IN_ORDER;
    MlirOps items = clause_items(op);
    IrBlock privates = {0}, *block = lifter->out.block;
    StandIns stand_ins = {0};
    vector_each(item, &items)
        if (mlir_is(*item, "acc.reduction"))
            add_reduction_item(lifter, *item, &directive.loop.reductions, &stand_ins);
    /* A copy lasts as long as one thread runs the loop. Indices are seen to by their loops. */
    lifter->out.block = is_in_order ? block : &privates;
    vector_each(item, &items) {
        const MlirValue *variable = mlir_operand(*item, 0);
        const FortranVariable *whole = variable_of(variable);
        bool is_index =
            whole && uses_within(whole, op) & USE_INDEX && !clause_in_force(lifter, whole, false);
        const Lifted *current = whole ? table_get(&lifter->shadows, whole) : NULL;
        /* Under nvfortran, the index of a loop around this one keeps its value. */
        if (current && current->fixed)
            continue;
        if (!mlir_is(*item, "acc.reduction") && !span_integer(mlir_attribute(*item, "implicit")) &&
            !(is_index && lifter->region))
            shadow(lifter, variable,
                   private_copy_of(lifter, variable,
                                   mlir_is(*item, "acc.firstprivate") ? lifted_of(lifter, variable)
                                                                      : NULL));
    }
    lifter->out.block = block;
    lifter->directive = &directive;
    int start = block->count;
    lift_nest(lifter, op, 0, lift_own_body);
    lifter->directive = outer;
    if (directive.loops.count) {
        settle_nest(lifter, &directive, privates);
    } else { /* it never repeats */
        IrBlock code = ir_slice(block, start, block->count - start);
        ir_append_all(lifter->arena, &privates, &code);
        block->count = start;
        ir_append_all(lifter->arena, block, &privates);
    }
    unshadow(lifter, hidden);
    lifter->reducing.count = reducing;
    put_back(lifter, &stand_ins);
    return (Lifted){0};
}

/* ---- do concurrent ---- */

static void lift_concurrent_body(Lifter *lifter, const MlirOp *op) {
    const MlirBlock *body = mlir_entry(op, 0);
    MlirValues locals = mlir_segment(op, 3), reduced = mlir_segment(op, 4);
    MlirSpans recipes = mlir_list(op, "local_syms");
    int next = mlir_segment(op, 0).count;
    for (int k = 0; k < locals.count; k++) {
        Text name = k < recipes.count ? span_bytes(lifter->arena, recipes.items[k]) : (Text){0};
        const MlirOp *recipe =
            name.arena ? mlir_symbol(lifter->front->text, text_string(&name)) : NULL;
        bool has_value = recipe && span_has_word(mlir_attribute(recipe, "locality_specifier_type"),
                                                 "local_init");
        const MlirValue *own = mlir_argument(body, next++);
        bool is_scalar = fir_object(fir_type(own))->kind == FIR_SCALAR;
        const Lifted *original = has_value ? lifted_of(lifter, locals.items[k]) : NULL;
        Lifted copy = private_copy_of(lifter, is_scalar ? own : locals.items[k], NULL);
        if (original && copy.element->kind == FIR_BOX) {
            Lifted from = load_descriptor(lifter, original, false),
                   to = load_descriptor(lifter, &copy, false);
            (copy.element->is_pointer ? store_descriptor : copy_elements)(
                lifter, copy.element->is_pointer ? &copy : &to, &from);
        } else if (original) {
            copy_elements(lifter, &copy, original);
        }
        lift_bind(lifter, own, copy);
    }
    vector_each(each, &reduced)
        lift_bind(lifter, mlir_argument(body, next++), *lifted_of(lifter, *each));
    lift_ops(lifter, body, 0, body->ops.count);
}

static Lifted lift_concurrent(Lifter *lifter, const MlirOp *op) {
    if (mlir_is(op, "fir.do_concurrent")) {
        lift_ops(lifter, mlir_entry(op, 0), 0, mlir_entry(op, 0)->ops.count);
        return (Lifted){0};
    }
    PendingDirective directive = {op, independent_loop(lifter, false),
                                  .count = mlir_segment(op, 0).count},
                     *outer = lifter->directive;
    MlirValues reduced = mlir_segment(op, 4);
    MlirSpans operations = mlir_list(op, "reduce_attrs");
    int reducing = lifter->reducing.count;
    for (int k = 0; directive.loop.directive && k < reduced.count && k < operations.count; k++) {
        Lifted place = *lifted_of(lifter, reduced.items[k]);
        if (place.element && place.element->kind == FIR_BOX)
            place = load_descriptor(lifter, &place, false);
        add_reduction_of(lifter, &place, operations.items[k], &directive.loop.reductions);
    }
    lifter->directive = directive.loop.directive ? &directive : NULL;
    lift_nest(lifter, op, 0, lift_concurrent_body);
    if (directive.loops.count)
        settle_nest(lifter, &directive, (IrBlock){0});
    lifter->directive = outer;
    lifter->reducing.count = reducing;
    return (Lifted){0};
}

/* ---- Branches ---- */

/* The expressions in which two values of one type may differ. */
static int parts_of(Lifter *lifter, Lifted *lifted, const IrExpr **parts[]) {
    ArrayAxis *axes = arena_array(lifter->arena, ArrayAxis, lifted->rank);
    int count = 0;
    parts[count++] = lifted->value ? &lifted->value : &lifted->address;
    for (int k = 0; k < lifted->rank; k++) {
        axes[k] = (ArrayAxis){lifted->axes[k].lower, lifted->axes[k].extent, lifted->axes[k].stride,
                              NULL};
        parts[count++] = &axes[k].lower;
        parts[count++] = &axes[k].extent;
        parts[count++] = &axes[k].stride;
    }
    lifted->axes = axes;
    return count;
}

/* The first arm makes the variables of the results, and the second assigns them too. */
static void yield_results(Lifter *lifter, const MlirOp *yield, Lifted *results, int count) {
    for (int k = 0; k < count; k++) {
        Lifted own = *lifted_operand(lifter, yield, k);
        bool is_first = !results[k].value && !results[k].address;
        const IrExpr **from[1 + 3 * FIR_MOST_AXES], **to[1 + 3 * FIR_MOST_AXES];
        if (!own.value)
            address_of_place(lifter, &own);
        if (is_first)
            results[k] = (Lifted){own.value,
                                  own.address,
                                  .element = own.element,
                                  .element_bytes = own.element_bytes,
                                  .rank = own.rank,
                                  .axes = own.axes,
                                  .name = own.name,
                                  .is_pointed = true};
        int parts = parts_of(lifter, &own, from), wanted = parts_of(lifter, &results[k], to);
        results[k].is_contiguous = own.is_contiguous && (is_first || results[k].is_contiguous);
        for (int part = 0; part < parts && part < wanted && *from[part] && *to[part]; part++) {
            if (is_first)
                *to[part] =
                    ir_use(lifter->scope, ir_new_scalar(lifter->scope, NULL, (*from[part])->type));
            ir_assign(&lifter->out, (*to[part])->variable, *from[part]);
        }
    }
}

static Lifted lift_if(Lifter *lifter, const MlirOp *op) {
    Lifted *results = arena_array(lifter->arena, Lifted, op->results.count);
    LiftNesting nesting = enter_if(lifter, scalar_operand(lifter, op, 0));
    for (int arm = 0; arm < 2; arm++) {
        lifter->out.block = arm ? &nesting.statement->otherwise : &nesting.statement->body;
        yield_results(lifter, lift_straight(lifter, mlir_entry(op, arm)), results,
                      op->results.count);
    }
    leave(lifter, nesting);
    for (int k = 0; k < op->results.count; k++)
        lift_bind(lifter, mlir_result(op, k), results[k]);
    return (Lifted){0};
}

/* ---- Blocks ---- */

typedef struct {
    Lifter *lifter;
    const MlirOp *op;
    const MlirRegion *blocks;
    FlowGraph graph;
    BlockLoop *counted; /* by header; without a `setup` where it is not */
    DoLoop *open;
} BlockWalk;

static IrExprs case_conditions(Lifter *lifter, const MlirOp *op) {
    IrScope *scope = lifter->scope;
    const IrExpr *selector = steady(lifter, scalar_operand(lifter, op, 0));
    MlirSpans tags = mlir_list(op, "case_tags");
    IrExprs conditions = {0};
    for (int k = 0, next = 1; k < op->successors.count - 1; k++) {
        MlirSpan tag = k < tags.count ? tags.items[k] : (MlirSpan){0};
        if (!tag.start || span_has_word(tag, "unit"))
            lift_refuse(lifter, "device code does not support this form of 'select case'");
        const IrExpr *value = mlir_is(op, "fir.select")
                                  ? ir_integer(scope, selector->type, span_integer(tag))
                                  : scalar_operand(lifter, op, next++);
        bool is_interval = span_has_word(tag, "interval");
        const IrExpr *test = ir_binary(scope,
                                       is_interval || span_has_word(tag, "lower") ? IR_GREATER_EQUAL
                                       : span_has_word(tag, "upper")              ? IR_LESS_EQUAL
                                                                                  : IR_EQUAL,
                                       selector, value);
        if (is_interval)
            test = ir_binary(
                scope, IR_LOGICAL_AND, test,
                ir_binary(scope, IR_LESS_EQUAL, selector, scalar_operand(lifter, op, next++)));
        vector_push(lifter->arena, &conditions, test);
    }
    return conditions;
}

static void give_result(Lifter *lifter, const Lifted *value) {
    Lifted place = value->rank ? with_shape(lifter, *lifter->result, value) : *lifter->result;
    copy_elements(lifter, &place, value);
}

static IrExprs lift_flow_block(void *context, int number, const IrBuilder *out) {
    const BlockWalk *walk = context;
    Lifter *lifter = walk->lifter;
    const MlirBlock *block = walk->blocks->items[number];
    const MlirOp *last = mlir_terminator(block);
    IrExprs conditions = {0};
    lifter->out.block = out->block;
    lift_ops(lifter, block, 0, block->ops.count - 1);
    if (mlir_is(last, "cf.cond_br") && last->operands.count == 1 && last->successors.count == 2)
        vector_push(lifter->arena, &conditions, scalar_operand(lifter, last, 0));
    else if (mlir_is(last, "fir.select_case fir.select"))
        conditions = case_conditions(lifter, last);
    else if (mlir_is(last, "func.return") && last->operands.count && lifter->result)
        give_result(lifter, lifted_operand(lifter, last, 0));
    else if (last->successors.count &&
             (!mlir_is(last, "cf.br") || last->operands.count || last->successors.count > 1))
        lift_refuse(lifter, "device code does not support this branch (flang's '%s')", last->name);
    return conditions;
}

static IrStmt *open_flow_loop(void *context, int header, const IrBuilder *out) {
    const BlockWalk *walk = context;
    Lifter *lifter = walk->lifter;
    const BlockLoop *loop = &walk->counted[header];
    PendingDirective *waiting = lifter->directive;
    /* A directive is for the loop that its own first block starts. */
    if (waiting && (!loop->setup || (!waiting->loops.count && loop->setup->block->number)))
        lifter->directive = waiting = NULL;
    if (!loop->setup)
        return NULL;
    lifter->out = (IrBuilder){out->scope, out->block, mlir_location(loop->setup, 0)};
    /* Where it has jumps, nothing but the source tells `do concurrent` from `do`. */
    if (!waiting && independent_loop(lifter, false).directive &&
        is_concurrent_at(lifter->front, lifter->out.at)) {
        lifter->directive = arena_new(lifter->arena, PendingDirective);
        *lifter->directive = (PendingDirective){.loop.directive = IR_LOOP_AUTO, .count = 1};
    }
    walk->open[header] =
        open_do(lifter, loop->index, (const MlirValue *[]){loop->first, loop->last, loop->step});
    return walk->open[header].nesting.statement;
}

static void close_flow_loop(void *context, int header, IrStmt *loop, const IrBuilder *out) {
    const BlockWalk *walk = context;
    Lifter *lifter = walk->lifter;
    (void)out;
    /* A level alone promises nothing in `kernels`. */
    if (lifter->construct == IR_KERNELS && loop->loop.directive == IR_LOOP &&
        has_exit(lifter->scope, &loop->body))
        loop->loop.directive = IR_LOOP_AUTO;
    close_do(lifter, &walk->open[header]);
}

/* The counting is the IR's from here on. */
static void find_counted(BlockWalk *walk, int header) {
    const FlowBlock *own = &walk->graph.blocks[header];
    if (!own->is_header || own->predecessors.count != 2 || own->entries != 1)
        return;
    const MlirBlock *latch = walk->blocks->items[own->predecessors.items[1]];
    BlockLoop loop;
    if (!match_block_loop(mlir_terminator(walk->blocks->items[own->predecessors.items[0]]),
                          &loop) ||
        !ir_is_integer(fir_object(fir_type(loop.index))->ir))
        return;
    bool counts = false;
    for (int k = 0; k < latch->ops.count - 1; k++) {
        counts |= mlir_operand(latch->ops.items[k], 0) == mlir_operand(loop.setup, 1);
        if (counts)
            skip_op(walk->lifter, latch->ops.items[k]);
    }
    if (!counts)
        return;
    const MlirOp *trips = mlir_operand(loop.setup, 0)->op, *sum = mlir_operand(trips, 0)->op;
    const MlirOp *const setup[] = {loop.setup, mlir_sibling(loop.setup, 1), trips, sum,
                                   mlir_operand(sum, 0)->op};
    for (int k = 0; k < COUNT_OF(setup); k++)
        skip_op(walk->lifter, setup[k]);
    vector_each(user, &loop.step->users) /* a step that is not constant is kept for the latch */
        if (mlir_is(*user, "fir.store") && mlir_made_by(mlir_operand(*user, 1), "fir.alloca"))
            skip_op(walk->lifter, *user);
    walk->counted[header] = loop;
}

/* Past blocks that only jump on, as `exit` makes them. */
static int destination_of(const MlirBlock *block) {
    for (int hops = 0; hops < 8 && block->ops.count == 1 && mlir_is(block->ops.items[0], "cf.br") &&
                       block->ops.items[0]->successors.count == 1 &&
                       block->ops.items[0]->successors.items[0]->number > block->number;
         hops++)
        block = block->ops.items[0]->successors.items[0];
    return block->number;
}

void lift_region_of(Lifter *lifter, const MlirOp *op, int region) {
    if (region >= op->regions.count || !op->regions.items[region].count)
        return;
    Arena *arena = lifter->arena;
    const MlirRegion *blocks = &op->regions.items[region];
    BlockWalk walk = {lifter,
                      op,
                      blocks,
                      {blocks->count, arena_array(arena, FlowBlock, blocks->count), &walk,
                       lift_flow_block, open_flow_loop, close_flow_loop},
                      arena_array(arena, BlockLoop, blocks->count),
                      .open = arena_array(arena, DoLoop, blocks->count)};
    for (int k = 0; k < blocks->count; k++) {
        const MlirOp *last = mlir_terminator(blocks->items[k]);
        vector_each(next, &last->successors)
            vector_push(arena, &walk.graph.blocks[k].successors, destination_of(*next));
        walk.graph.blocks[k].stops =
            !last->successors.count &&
            (mlir_is(last, "fir.unreachable") || stops_program(mlir_sibling(last, -1)));
    }
    flow_analyze(arena, &walk.graph);
    for (int k = 0; k < blocks->count; k++)
        find_counted(&walk, k);
    IrBuilder out = lifter->out;
    lifter->branch_depth += blocks->count > 1;
    flow_lift(&walk.graph, &out);
    lifter->branch_depth -= blocks->count > 1;
    lifter->out = out;
}

/* In device code these can only say what is so already. */
static Lifted lift_nested_data(Lifter *lifter, const MlirOp *op) {
    MlirOps items = clause_items(op);
    vector_each(item, &items)
        if (!mlir_is(*item, "acc.present acc.deviceptr") &&
            !(mlir_is(op, "acc.declare*") && is_clause(*item, "acc_create")))
            lift_refuse(
                lifter,
                "device code cannot move data; only 'present' and 'deviceptr' may stand here");
    lift_region_of(lifter, op, 0);
    return (Lifted){0};
}

static Lifted lift_no_code(Lifter *lifter, const MlirOp *op) {
    (void)lifter, (void)op;
    return (Lifted){0};
}

const OpRule control_rules[] = {
    {"fir.do_loop", lift_do, false},
    {"acc.loop", lift_directive_loop, false},
    {"fir.do_concurrent fir.do_concurrent.loop", lift_concurrent, false},
    {"fir.if", lift_if, false},
    {"acc.data acc.declare_enter acc.declare_exit", lift_nested_data, false},
    {"fir.dummy_scope acc.bounds acc.copyout acc.delete llvm.intr.stacksave llvm.intr.stackrestore "
     "hlfir.destroy hlfir.end_associate " CLAUSE_OPS,
     lift_no_code, false},
    {0},
};
