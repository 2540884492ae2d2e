/* Loops, with the directives that stand on them. */
#include "frontend/fortran/lift/lift.h"

#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "analysis/liveness.h"
#include "ir/walk.h"
#include "region/dialect.h"

/* Longer steps are counted, since the last may lead out of the index's range. */
enum { LONGEST_PLAIN_STEP = 1 << 16 };

/* ---- Nesting ---- */

LiftNesting nesting_here(const Lifter *lifter) {
    return (LiftNesting){lifter->out, lifter->parallel_depth, lifter->branch_depth,
                         lifter->hidden.count, NULL};
}

static LiftNesting enter(Lifter *lifter, IrStmt *statement) {
    LiftNesting nesting = nesting_here(lifter);
    nesting.statement = statement;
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

/* A loop may span more than its index holds, as in `do i = 0, huge(i), step`. */
static IrType distance_type(const IrExpr *const range[3]) {
    return range[0]->type == IR_I64 ? IR_U64 : IR_I64;
}

/* It has no selection, which would hide the bound from the tests of dependence. */
static const IrExpr *count_wrapping_trips(IrScope *scope, const IrExpr *const range[3]) {
    const IrExpr *first = range[0], *last = range[1], *step = range[2];
    const IrExpr *span =
        ir_binary(scope, IR_SUBTRACT, ir_cast(scope, IR_U64, ir_binary(scope, IR_MAX, first, last)),
                  ir_cast(scope, IR_U64, ir_binary(scope, IR_MIN, first, last)));
    const IrExpr *size = ir_binary(scope, IR_MAX, step, ir_unary(scope, IR_NEGATE, step));
    const IrExpr *steps = ir_binary(scope, IR_DIVIDE, span, ir_cast(scope, IR_U64, size));
    steps = ir_binary_with(scope, IR_MIN, steps, INT64_MAX - 1); /* an `exit` must end the loop */
    const IrExpr *enters =
        ir_binary(scope, IR_OR, ir_binary(scope, IR_EQUAL, first, last),
                  ir_binary(scope, IR_EQUAL, ir_binary(scope, IR_LESS, first, last),
                            ir_binary_with(scope, IR_GREATER, step, 0)));
    return ir_binary(scope, IR_MULTIPLY, ir_cast(scope, IR_I64, enters),
                     ir_binary_with(scope, IR_ADD, ir_cast(scope, IR_I64, steps), 1));
}

/* An I64, whichever sign the step has. */
static const IrExpr *count_trips(Lifter *lifter, const IrExpr *const range[3]) {
    IrScope *scope = lifter->scope;
    if (distance_type(range) == IR_U64)
        return count_wrapping_trips(scope, range);
    const IrExpr *step = ir_cast(scope, IR_I64, range[2]);
    const IrExpr *span = ir_binary(scope, IR_SUBTRACT, ir_cast(scope, IR_I64, range[1]),
                                   ir_cast(scope, IR_I64, range[0]));
    span = ir_binary(scope, IR_ADD, span, step);
    return ir_binary_with(scope, IR_MAX, ir_binary(scope, IR_DIVIDE, span, step), 0);
}

/* As an I64. */
static const IrExpr *index_after(Lifter *lifter, const IrExpr *const range[3],
                                 const IrExpr *trips) {
    IrScope *scope = lifter->scope;
    IrType wide = distance_type(range);
    const IrExpr *moved =
        ir_binary(scope, IR_MULTIPLY, ir_cast(scope, wide, trips), ir_cast(scope, wide, range[2]));
    return ir_cast(scope, IR_I64, ir_binary(scope, IR_ADD, ir_cast(scope, wide, range[0]), moved));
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
    if (step->op == IR_CONSTANT && step->constant.integer >= -LONGEST_PLAIN_STEP &&
        step->constant.integer <= LONGEST_PLAIN_STEP) {
        loop.downward = step->constant.integer < 0;
        return enter_for(
            lifter, name,
            (const IrExpr *[]){range[0], past(lifter, range[1], loop.downward ? -1 : 1),
                               loop.downward ? ir_unary(scope, IR_NEGATE, step) : step},
            loop, index);
    }
    const IrExpr *held[] = {steady(lifter, range[0]), range[1], steady(lifter, step)}, *trip;
    LiftNesting nesting = enter_loop_of(lifter, name, ir_integer(scope, IR_I64, 0),
                                        count_trips(lifter, held), loop, &trip);
    *index = exact_cast(scope, step->type, index_after(lifter, held, trip));
    return nesting;
}

IrLoop independent_loop(const Lifter *lifter, bool is_inner) {
    bool is_open = lifter->construct == IR_KERNELS || lifter->construct == IR_PARALLEL;
    return is_open ? (IrLoop){.directive = IR_LOOP_INDEPENDENT, .collapsed = is_inner}
                   : (IrLoop){0};
}

/* ---- Counted loops ---- */

static const IrExpr *in_index_type(Lifter *lifter, const MlirValue *value, IrType type) {
    const IrExpr *expr = scalar_of(lifter, value);
    while (expr->op == IR_CAST && ir_is_signed(expr->operands[0]->type) &&
           expr->operands[0]->type <= expr->type)
        expr = expr->operands[0];
    return ir_cast(lifter->scope, type, expr);
}

static const IrExpr *final_index(Lifter *lifter, const IrExpr *const range[3]) {
    if (ir_is_constant(range[2], 1))
        return ir_binary(lifter->scope, IR_MAX, range[0], past(lifter, range[1], 1));
    return ir_cast(lifter->scope, range[0]->type,
                   index_after(lifter, range, count_trips(lifter, range)));
}

/* An inner loop's index is set only if the loops around it have a trip. */
static void keep_collapsed_index(Lifter *lifter, const Lifted *place,
                                 const IrExpr *const range[3]) {
    PendingDirective *directive = lifter->directive;
    IrBuilder out = lifter->out;
    lifter->out.block =
        directive->innermost_finals ? directive->innermost_finals : &directive->finals;
    store_scalar(lifter, place, final_index(lifter, range));
    directive->innermost_finals =
        &ir_if(&lifter->out, ir_truth(lifter->scope, count_trips(lifter, range)))->body;
    lifter->out = out;
}

DoLoop open_do(Lifter *lifter, const MlirValue *variable, const MlirValue *const bounds[3]) {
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
    DoLoop opened = {.place = lifted_of(lifter, variable), .last = range[1]};
    Lifted index = *opened.place;
    /* OpenMP may leave its index as a plain `do` does. */
    const Directive *origin = directive ? openmp_origin(lifter->front, directive->op) : NULL;
    bool keeps_index = origin && directive_keeps_index(origin, index.name);
    if (keeps_index && directive->count > 1) {
        keep_collapsed_index(lifter, opened.place, range);
        opened.place = NULL;
    } else if (directive && !keeps_index &&
               (directive->count > 1 || loop.directive != IR_LOOP_SEQ || loop.reductions.count))
        opened.place =
            directive->count > 1 || order_as_written(lifter->construct, &loop) == IR_INDEPENDENT
                ? NULL
                : opened.place;
    else if (ir_is_signed(counted) && !ir_is_constant(range[2], 0))
        opened.final = ir_hold(&lifter->out, final_index(lifter, range));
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

/* `do i = 1, huge(i)` counts on its `exit`, and no integer lies past that bound. */
static void keep_end_in_range(Lifter *lifter, const DoLoop *opened) {
    const IrExpr *last = opened->last;
    IrStmt *loop = opened->nesting.statement;
    int64_t largest = last->type == IR_I32 ? INT32_MAX : INT64_MAX;
    if (!loop->loop.downward && opened->index->op == IR_VARIABLE)
        loop->operands.items[IR_FOR_END] =
            past(lifter, ir_binary_with(lifter->scope, IR_MIN, last, largest - 1), 1);
}

/* Its variable has each value only where code could see that: past an `exit`, or in a procedure. */
void close_do(Lifter *lifter, const DoLoop *opened) {
    IrBlock *body = &opened->nesting.statement->body, start = {0};
    const Lifted *place = opened->place;
    bool is_seen = place && place->root && place->root->global && ir_contains(body, IR_CALL);
    bool is_left = has_exit(lifter->scope, body);
    if (is_left)
        keep_end_in_range(lifter, opened);
    if (place && (is_seen || is_left)) {
        lifter->out.block = &start;
        store_scalar(lifter, place, opened->index);
        ir_append_all(lifter->arena, &start, body);
        *body = start;
    }
    leave(lifter, opened->nesting);
    if (opened->final)
        store_scalar(lifter, place, opened->final);
}

void skip_op(Lifter *lifter, const MlirOp *op) {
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

static void add_finals(Lifter *lifter, const PendingDirective *directive) {
    VarSet inner = variables_assigned(lifter->scope, &directive->loops.items[0]->body);
    ir_each_statement(statement, lifter->arena, &directive->finals)
        vector_each(operand, &(*statement)->operands)
            if (expr_reads_any(*operand, inner))
                lift_refuse(lifter,
                            "the bounds of these collapsed loops must be known before them");
    ir_append_all(lifter->arena, lifter->out.block, &directive->finals);
}

static void lift_own_body(Lifter *lifter, const MlirOp *op) {
    lift_region_of(lifter, op, 0);
}

static Lifted lift_directive_loop(Lifter *lifter, const MlirOp *op) {
    PendingDirective directive = read_loop_directive(lifter, op), *outer = lifter->directive;
    int hidden = lifter->hidden.count, reducing = lifter->reducing.count;
    IrOrder order = order_as_written(lifter->construct, &directive.loop);
    MlirOps items = clause_items(op);
    IrBlock privates = {0}, *block = lifter->out.block;
    StandIns stand_ins = {0};
    vector_each(item, &items)
        if (mlir_is(*item, "acc.reduction"))
            add_reduction_item(lifter, *item, &directive.loop.reductions, &stand_ins);
    /* A copy lasts as long as one thread runs the loop. Indices are seen to by their loops. */
    vector_each(item, &items) {
        bool has_one_copy =
            order == IR_IN_ORDER || (order == IR_AUTO && mlir_is(*item, "acc.firstprivate"));
        lifter->out.block = has_one_copy ? block : &privates;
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
        add_finals(lifter, &directive);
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

const OpRule loop_rules[] = {
    {"fir.do_loop", lift_do, false},
    {"acc.loop", lift_directive_loop, false},
    {"fir.do_concurrent fir.do_concurrent.loop", lift_concurrent, false},
    {0},
};
