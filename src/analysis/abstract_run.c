#include "analysis/abstract_run.h"

#include "analysis/variables.h"
#include "ir/evaluate.h"
#include "ir/walk.h"

enum { SAMPLES_AT_EACH_END = 2, MAX_CALL_DEPTH = 8, MAX_WORK = 1 << 21 };
enum { MAX_ROW_TRIPS = 1 << 20, WORK_PER_ROW = 1 << 14 };

static const Value unknown = {.kind = UNKNOWN}, lost = {.kind = LOST};

static Value number(int64_t low, int64_t high) {
    return (Value){.kind = NUMBER, .range = {low, high}};
}

static bool is_derived(const AbstractRun *run, Value value) {
    return value.kind == LOST || value.kind == ROW ||
           (value.kind == ADDRESS && value.parameter == run->target);
}

static Value join(const AbstractRun *run, Value a, Value b) {
    if (a.kind != b.kind || a.parameter != b.parameter || a.slot != b.slot)
        return is_derived(run, a) || is_derived(run, b) ? lost : unknown;
    a.range = interval_join(a.range, b.range);
    a.loops |= b.loops;
    return a;
}

static void spend(AbstractRun *run, long work) {
    run->work += work;
    run->failed |= run->work > MAX_WORK;
}

static Value *copy_state(const AbstractFrame *frame) {
    size_t count = (size_t)frame->scope.variable_count;
    spend(frame->run, (long)count);
    if (!frame->state || frame->run->failed)
        return NULL;
    return arena_copy(frame->run->arena, frame->state, (count + 1) * sizeof(Value));
}

static Value *join_states(const AbstractFrame *frame, Value *a, Value *b) {
    for (int k = 0; a && b && k < frame->scope.variable_count; k++)
        a[k] = join(frame->run, a[k], b[k]);
    return a ? a : b;
}

static void access_memory(AbstractRun *run, Value address, Value bytes, bool writes) {
    if (is_derived(run, address) && (bytes.kind != NUMBER || bytes.range.high > 0))
        run->question->access(run, address, bytes, writes);
}

static bool is_stepped(const AbstractRun *run, const IrStmt *loop) {
    for (int k = 0; run->rows && k < run->rows->stepped.count; k++)
        if (run->rows->stepped.items[k] == loop)
            return true;
    return false;
}

static Value load_row(AbstractRun *run, Value slot) {
    if (slot.kind == ADDRESS && interval_is_point(slot.range))
        return (Value){ROW, .slot = slot.range.low};
    for (int depth = 0; depth < run->depth && depth < MAX_LOOP_DEPTH; depth++) {
        if (!(slot.loops >> depth & 1) || is_stepped(run, run->loops[depth]))
            continue;
        vector_push(run->rows->arena, &run->rows->stepped, run->loops[depth]);
        run->rows->starts_anew = true;
    }
    run->failed = true;
    return unknown;
}

static Value fetch(const AbstractRun *run, int parameter, int64_t offset, IrType type) {
    int64_t bits = 0;
    if (!ir_is_integer(type) || !run->inputs->read(run->inputs->context, parameter, offset,
                                                   (size_t)ir_type_bytes(type), &bits))
        return unknown;
    Value value = number(ir_wrap(type, bits), ir_wrap(type, bits));
    return interval_fits(value.range, type) ? value : unknown;
}

/* ---- Expressions ---- */

static Value evaluate(AbstractFrame *frame, const IrExpr *expr);

static void note_edge(AbstractRun *run, const IrVar *variable, int64_t value) {
    Edges *edges = run->edges;
    for (int k = 0; k < edges->count; k++)
        if (edges->items[k].variable == variable && edges->items[k].value == value)
            return;
    if (!run->is_sampling && edges->count < MAX_EDGES)
        edges->items[edges->count++] = (Edge){variable, value};
}

/* Narrows the variable in `expr` to what keeps its value within `range`. */
static void confine(AbstractFrame *frame, const IrExpr *expr, Interval range) {
    if (expr->op == IR_VARIABLE) {
        Interval *known = &frame->state[expr->variable->id].range;
        if (range.low != known->low)
            note_edge(frame->run, expr->variable, range.low);
        if (range.high != known->high)
            note_edge(frame->run, expr->variable, range.high);
        *known = range;
    } else if (expr->op == IR_CAST && evaluate(frame, expr->operands[0]).kind == NUMBER) {
        confine(frame, expr->operands[0], range);
    } else if (expr->op == IR_ADD || expr->op == IR_SUBTRACT) {
        Value other = evaluate(frame, expr->operands[1]);
        if (other.kind == NUMBER && interval_is_point(other.range) &&
            interval_apply(expr->op == IR_ADD ? IR_SUBTRACT : IR_ADD, IR_I64, range, other.range,
                           &range))
            confine(frame, expr->operands[0], range);
    }
}

static void assume(AbstractFrame *frame, const IrExpr *condition, bool holds);

static void assume_logical(AbstractFrame *frame, const IrExpr *condition, bool holds) {
    bool needs_both = (condition->op == IR_LOGICAL_AND) == holds;
    AbstractFrame decided = *frame;
    decided.state = needs_both ? NULL : copy_state(frame);
    assume(&decided, condition->operands[0], holds);
    assume(frame, condition->operands[0], needs_both == holds);
    assume(frame, condition->operands[1], holds);
    frame->state = join_states(frame, frame->state, decided.state);
}

static Value as_number(const AbstractRun *run, Value value) {
    return value.kind == ADDRESS && run->question->number_of ? run->question->number_of(run, value)
                                                             : value;
}

/* Evaluates the condition, and keeps the part of the state where it has that outcome. */
static void assume(AbstractFrame *frame, const IrExpr *condition, bool holds) {
    if (!frame->state || frame->run->failed)
        return;
    const IrExpr *const *operands = condition->operands;
    if (condition->op == IR_LOGICAL_AND || condition->op == IR_LOGICAL_OR) {
        assume_logical(frame, condition, holds);
        return;
    }
    bool compares = ir_is_comparison(condition->op);
    if (condition->op == IR_EQUAL && operands[0]->type == IR_I32 &&
        operands[1]->op == IR_CONSTANT && !operands[1]->constant.integer) {
        assume(frame, operands[0], !holds);
        return;
    }
    const IrExpr *tested = compares ? operands[0] : condition;
    Value own = evaluate(frame, tested), a = as_number(frame->run, own);
    Value b = compares ? as_number(frame->run, evaluate(frame, operands[1])) : number(0, 0);
    if (a.kind != NUMBER || b.kind != NUMBER) {
        frame->run->is_in_doubt = true;
        return;
    }
    IrOp op = compares ? condition->op : IR_NOT_EQUAL;
    Interval range = interval_where(holds ? op : interval_opposite(op), a.range, b.range);
    if (range.low > range.high) {
        frame->state = NULL;
        return;
    }
    frame->run->is_in_doubt |= frame->run->is_sampling && !(is_point(a) && is_point(b));
    if (own.kind == NUMBER && !is_point(a))
        confine(frame, tested, range);
}

/* A selection or a logical operator, whose operands are not all evaluated. */
static Value evaluate_choice(AbstractFrame *frame, const IrExpr *expr) {
    Value result = unknown;
    bool has_result = false, was_in_doubt = frame->run->is_in_doubt;
    for (int holds = 0; holds < 2; holds++) {
        AbstractFrame arm = *frame;
        arm.state = copy_state(frame);
        assume(&arm, expr->op == IR_SELECT ? expr->operands[0] : expr, holds);
        if (!arm.state)
            continue;
        Value value = expr->op == IR_SELECT ? evaluate(&arm, expr->operands[holds ? 1 : 2])
                                            : number(holds, holds);
        result = has_result ? join(frame->run, result, value) : value;
        has_result = true;
    }
    frame->run->is_in_doubt = was_in_doubt;
    return result;
}

static Value evaluate_operator(AbstractRun *run, const IrExpr *expr, Value a, Value b) {
    if (expr->op == IR_LOAD) {
        int bytes = ir_type_bytes(expr->type);
        access_memory(run, a, number(bytes, bytes), false);
        if (run->rows && expr->type == IR_POINTER && is_derived(run, a) && a.kind != ROW)
            return load_row(run, a);
        bool is_known = a.kind == ADDRESS && interval_is_point(a.range) &&
                        (!run->question->may_fetch || run->question->may_fetch(run));
        return is_known ? fetch(run, a.parameter, a.range.low, expr->type) : unknown;
    }
    if (expr->op == IR_OFFSET && (a.kind == ADDRESS || a.kind == ROW) && b.kind == NUMBER &&
        interval_apply(IR_ADD, IR_I64, a.range, b.range, &a.range))
        return a;
    if (expr->op == IR_CAST && ir_is_integer(expr->type))
        a = as_number(run, a);
    if (!ir_is_comparison(expr->op) && (is_derived(run, a) || is_derived(run, b)))
        return lost;
    if (a.kind != NUMBER || !ir_is_integer(expr->type))
        return unknown;
    if (expr->op == IR_CAST)
        return interval_fits(a.range, expr->type) ? a : unknown;
    Value result = number(0, 0);
    bool is_known =
        expr->op == IR_NEGATE
            ? interval_apply(IR_SUBTRACT, expr->type, result.range, a.range, &result.range)
            : b.kind == NUMBER &&
                  interval_apply(expr->op, expr->type, a.range, b.range, &result.range);
    return is_known ? result : unknown;
}

static Value evaluate(AbstractFrame *frame, const IrExpr *expr) {
    spend(frame->run, 1);
    if (frame->run->failed)
        return unknown;
    if (expr->op == IR_VARIABLE)
        return frame->state[expr->variable->id];
    if (expr->op == IR_CONSTANT) {
        Value value = number(expr->constant.integer, expr->constant.integer);
        return ir_is_integer(expr->type) && interval_fits(value.range, expr->type) ? value
                                                                                   : unknown;
    }
    if (ir_is_lazy(expr->op))
        return evaluate_choice(frame, expr);
    Value values[IR_MAX_OPERANDS] = {unknown, unknown, unknown};
    for (int k = 0; k < expr->operand_count; k++)
        values[k] = evaluate(frame, expr->operands[k]);
    Value result = evaluate_operator(frame->run, expr, values[0], values[1]);
    result.loops = values[0].loops | values[1].loops;
    return result;
}

/* ---- Statements ---- */

static void run_block(AbstractFrame *frame, const IrBlock *block);

static AbstractFrame new_frame(AbstractRun *run, const IrScope *scope) {
    AbstractFrame frame = {.run = run, .scope = *scope};
    frame.scope.arena = run->arena;
    spend(run, scope->variable_count + scope->label_count);
    frame.state = arena_array(run->arena, Value, scope->variable_count + 1);
    frame.at_labels = arena_array(run->arena, Value *, scope->label_count + 1);
    frame.jumps_to = arena_array(run->arena, long, scope->label_count + 1);
    frame.passed = arena_array(run->arena, bool, scope->label_count + 1);
    return frame;
}

/* What one iteration leaves for the next is not followed. */
static void forget(const AbstractFrame *frame, Value *state, const IrVars *assigned) {
    vector_each(variable, assigned)
        state[(*variable)->id] = is_derived(frame->run, state[(*variable)->id]) ? lost : unknown;
}

/* Runs the body once from the frame's state, and notes there what the iteration makes derived. */
static void run_iteration(AbstractFrame *frame, const IrStmt *loop, const IrVars *assigned,
                          Value index) {
    bool grew = true;
    while (grew && !frame->run->failed) {
        Value *before = frame->state;
        frame->state = copy_state(frame);
        if (frame->run->depth <= MAX_LOOP_DEPTH)
            index.loops |= 1U << (frame->run->depth - 1);
        if (frame->state && loop->variable)
            frame->state[loop->variable->id] = index;
        bool *passed = frame->passed;
        size_t label_count = (size_t)frame->scope.label_count + 1;
        frame->passed = arena_copy(frame->run->arena, passed, label_count);
        spend(frame->run, (long)label_count);
        run_block(frame, &loop->body);
        frame->passed = passed;
        grew = false;
        vector_each(variable, assigned) {
            int id = (*variable)->id;
            if (frame->state && is_derived(frame->run, frame->state[id]) &&
                before[id].kind != LOST) {
                before[id] = lost;
                grew = true;
            }
        }
        frame->state = before;
    }
}

static void run_samples(AbstractFrame *frame, const IrStmt *loop, const IrVars *assigned,
                        int64_t first, int64_t stride, int64_t trips) {
    for (int64_t trip = 0; trip < trips; trip++) {
        if (trip == SAMPLES_AT_EACH_END && trip < trips - SAMPLES_AT_EACH_END)
            trip = trips - SAMPLES_AT_EACH_END;
        run_iteration(frame, loop, assigned, number(first + trip * stride, first + trip * stride));
    }
    const Edges *edges = frame->run->edges;
    for (const Edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
        if (edge->variable != loop->variable || (edge->value - first) % stride)
            continue;
        int64_t trip = (edge->value - first) / stride;
        if (trip >= SAMPLES_AT_EACH_END && trip < trips - SAMPLES_AT_EACH_END)
            run_iteration(frame, loop, assigned, number(edge->value, edge->value));
    }
}

/* Each trip has memory of its own, so no jump may leave it. */
static void run_each_trip(AbstractFrame *frame, const IrStmt *loop, const IrVars *assigned,
                          int64_t first, int64_t stride, int64_t trips) {
    AbstractRun *run = frame->run;
    Arena *outer = run->arena;
    run->failed |= trips > MAX_ROW_TRIPS - run->row_trips;
    long jumps = frame->jumps;
    for (int64_t trip = 0; trip < trips && !run->failed; trip++) {
        run->row_trips++;
        run->work = run->work > WORK_PER_ROW ? run->work - WORK_PER_ROW : 0;
        frame->scope.arena = run->arena = arena_create();
        run_iteration(frame, loop, assigned, number(first + trip * stride, first + trip * stride));
        run->failed |= frame->jumps != jumps;
        arena_destroy(run->arena);
    }
    frame->scope.arena = run->arena = outer;
}

static void run_counted(AbstractFrame *frame, const IrStmt *loop, const IrVars *assigned,
                        const Value *bounds) {
    Interval first = bounds[IR_FOR_FIRST].range, end = bounds[IR_FOR_END].range;
    Interval step = bounds[IR_FOR_STEP].range;
    bool downward = loop->loop.downward;
    Interval entered = interval_where(downward ? IR_GREATER : IR_LESS, first, end);
    if (entered.low > entered.high)
        return;
    if (!interval_is_point(first) || !interval_is_point(end) || !interval_is_point(step) ||
        step.low <= 0) {
        Value index = downward ? number(end.low + 1, first.high) : number(first.low, end.high - 1);
        index.loops = bounds[IR_FOR_FIRST].loops | bounds[IR_FOR_END].loops;
        frame->run->is_in_doubt |= frame->run->is_sampling;
        run_iteration(frame, loop, assigned, index);
        return;
    }
    int64_t trips = ir_count_trips(loop, first.low, end.low, step.low);
    int64_t stride = downward ? -step.low : step.low, last = first.low + (trips - 1) * stride;
    if (is_stepped(frame->run, loop))
        run_each_trip(frame, loop, assigned, first.low, stride, trips);
    else if (frame->run->is_sampling)
        run_samples(frame, loop, assigned, first.low, stride, trips);
    else
        run_iteration(frame, loop, assigned,
                      downward ? number(last, first.low) : number(first.low, last));
}

void abstract_run_trip(const AbstractFrame *frame, const IrStmt *loop, Value index) {
    AbstractFrame trip = new_frame(frame->run, &frame->scope);
    trip.state = copy_state(frame);
    if (trip.state && loop->variable)
        trip.state[loop->variable->id] = index;
    run_block(&trip, &loop->body);
}

static void run_loop(AbstractFrame *frame, const IrStmt *loop, const Value *bounds) {
    AbstractRun *run = frame->run;
    IrVars assigned = list_assigned(&frame->scope, &loop->body);
    spend(run, ir_count_statements(&loop->body));
    long accesses = run->accesses, jumps = frame->jumps;
    if (run->question->enter_loop)
        run->question->enter_loop(frame, loop, bounds);
    forget(frame, frame->state, &assigned);
    if (run->depth++ < MAX_LOOP_DEPTH)
        run->loops[run->depth - 1] = loop;
    if (loop->kind == IR_FOR && bounds[0].kind == NUMBER && bounds[1].kind == NUMBER &&
        bounds[2].kind == NUMBER) {
        run_counted(frame, loop, &assigned, bounds);
        /* A loop that is left early may never come near its bound. */
        run->failed |= frame->jumps > jumps && run->accesses > accesses;
    } else {
        run->is_in_doubt = true;
        run_iteration(frame, loop, &assigned, unknown);
    }
    run->depth--;
    if (loop->kind == IR_REPEAT)
        frame->state = NULL;
}

static Value run_call(AbstractRun *run, const IrStmt *call, const Value *arguments) {
    const IrFunction *callee = call->callee.function;
    bool passes_target = false;
    for (int k = 0; k < call->operands.count; k++)
        passes_target |= is_derived(run, arguments[k]);
    if (!passes_target)
        return unknown;
    if (!callee || !callee->is_defined || run->call_depth == MAX_CALL_DEPTH) {
        run->failed = true;
        return unknown;
    }
    AbstractFrame frame = new_frame(run, &callee->scope);
    for (int k = 0; k < callee->parameters.count; k++)
        frame.state[callee->parameters.items[k]->id] = arguments[k];
    run->call_depth++;
    run_block(&frame, &callee->body);
    run->call_depth--;
    return callee->result == IR_POINTER ? lost : unknown;
}

static void run_branch(AbstractFrame *frame, const IrStmt *branch) {
    Value *otherwise = copy_state(frame);
    assume(frame, branch->operands.items[0], true);
    run_block(frame, &branch->body);
    Value *taken = frame->state;
    frame->state = otherwise;
    assume(frame, branch->operands.items[0], false);
    run_block(frame, &branch->otherwise);
    frame->state = join_states(frame, frame->state, taken);
}

/* For an access that may hold a pointer. */
static bool moves_slots(const AbstractRun *run, Value address) {
    return run->rows && address.kind == ADDRESS && address.parameter == run->target;
}

static void run_store(AbstractFrame *frame, const IrStmt *statement, const Value *values) {
    IrType type =
        statement->variable ? statement->variable->type : statement->operands.items[1]->type;
    access_memory(frame->run, values[0], number(ir_type_bytes(type), ir_type_bytes(type)), true);
    frame->run->failed |= is_derived(frame->run, values[1]) ||
                          (type == IR_POINTER && moves_slots(frame->run, values[0]));
}

static void run_jump(AbstractFrame *frame, const IrStmt *jump) {
    if (jump->kind == IR_GOTO) {
        Value **waiting = &frame->at_labels[jump->label];
        frame->run->failed |= frame->passed[jump->label];
        frame->jumps_to[jump->label]++;
        *waiting = join_states(frame, *waiting, frame->state);
    }
    frame->jumps++;
    frame->state = NULL;
}

static void run_statement(AbstractFrame *frame, const IrStmt *statement) {
    AbstractRun *run = frame->run;
    Value few[IR_MAX_OPERANDS] = {unknown, unknown, unknown}, result = unknown;
    int count = statement->operands.count;
    Value *values = count > IR_MAX_OPERANDS ? arena_array(run->arena, Value, count) : few;
    for (int k = 0; k < count; k++)
        values[k] = evaluate(frame, statement->operands.items[k]);
    switch (statement->kind) {
    case IR_ASSIGN:
        result = values[0];
        break;
    case IR_STORE:
    case IR_ATOMIC:
        run_store(frame, statement, values);
        break;
    case IR_COPY:
        access_memory(run, values[0], values[2], true);
        access_memory(run, values[1], values[2], false);
        run->failed |= moves_slots(run, values[0]) || moves_slots(run, values[1]);
        break;
    case IR_ZERO:
        access_memory(run, values[0], values[1], true);
        break;
    case IR_CALL:
        result = run_call(run, statement, values);
        break;
    case IR_FOR:
    case IR_REPEAT:
        run_loop(frame, statement, values);
        break;
    case IR_GOTO:
    case IR_RETURN:
        run_jump(frame, statement);
        break;
    case IR_DECLARE:
    case IR_IF:
    case IR_LABEL:
    case IR_LOAD_WIDE:
    case IR_SYNC:
    case IR_SHUFFLE:
    case IR_FENCE:
    case IR_PACK:
    case IR_SET_LANE:
    case IR_STORE_LANES:
    case IR_LAUNCH:
        break;
    }
    if (frame->state && statement->variable)
        frame->state[statement->variable->id] = result;
}

static void run_block(AbstractFrame *frame, const IrBlock *block) {
    for (int k = 0; k < block->count && !frame->run->failed; k++) {
        const IrStmt *statement = block->items[k];
        bool was_in_doubt = frame->run->is_in_doubt;
        long jumps = frame->jumps;
        if (statement->kind == IR_LABEL) {
            Value **waiting = &frame->at_labels[statement->label];
            frame->jumps -= frame->jumps_to[statement->label];
            frame->jumps_to[statement->label] = 0;
            frame->state = join_states(frame, frame->state, *waiting);
            frame->passed[statement->label] = true;
            *waiting = NULL;
        } else if (statement->kind == IR_IF) {
            run_branch(frame, statement);
        } else if (frame->state) {
            run_statement(frame, statement);
        }
        if (frame->jumps <= jumps) /* else what follows may be jumped over */
            frame->run->is_in_doubt = was_in_doubt;
    }
}

bool abstract_run(const IrRegion *region, AbstractRun run) {
    const FootprintInputs *inputs = run.inputs;
    run.arena = arena_create();
    AbstractFrame frame = new_frame(&run, &region->scope);
    for (int k = 0; k < region->parameters.count; k++) {
        const IrParameter *parameter = &region->parameters.items[k];
        IrType type = parameter->variable->type;
        Value value = number(inputs->arguments[k].integer, inputs->arguments[k].integer);
        if (parameter->sharing != IR_BY_VALUE && type == IR_POINTER && k == run.target)
            value = run.rows ? (Value){.kind = ROW} : unknown;
        else if (parameter->sharing != IR_BY_VALUE)
            value = fetch(&run, k, 0, type);
        else if (type == IR_POINTER)
            value = (Value){.kind = ADDRESS, .parameter = k};
        else if (!ir_is_integer(type) || !interval_fits(value.range, type))
            value = unknown;
        frame.state[parameter->variable->id] = value;
    }
    run_block(&frame, &region->body);
    arena_destroy(run.arena);
    return !run.failed && !frame.jumps; /* else one went into a loop, or back */
}
