/* A loop without a directive is counted only if no run of it could tell the difference. Where the
 * index would overflow or wrap first, the loop as written never ends, unless it has another exit;
 * so loops with exits are held to more. */
#include "frontend/c/lower/loop_form.h"

#include "analysis/aliasing.h"
#include "analysis/iteration.h"
#include "frontend/arithmetic.h"
#include "ir/evaluate.h"

static bool is_index(const Expr *expr, const LoopForm *form) {
    return as_variable(expr) == form->index;
}

/* The index, perhaps widened. */
static bool is_index_value(const Expr *expr, const LoopForm *form) {
    for (; expr->kind == EXPR_CAST; expr = operand(expr, 0))
        if (expr->type->kind != TYPE_NUMBER || operand(expr, 0)->type->kind != TYPE_NUMBER ||
            expr->type->ir < operand(expr, 0)->type->ir)
            return false;
    return is_index(expr, form);
}

/* i++, i += s, i = i + s, i = s + i, and the same downward. */
static bool match_step(const Expr *step, LoopForm *form) {
    if (!step || (step->kind != EXPR_UPDATE && step->kind != EXPR_ASSIGN))
        return false;
    form->index = as_variable(operand(step, 0));
    if (!form->index)
        return false;
    int other = 1;
    if (step->kind == EXPR_ASSIGN) {
        step = operand(step, 1);
        if (step->kind == EXPR_CAST && step->type->ir == form->index->type->ir)
            step = operand(step, 0);
        if (step->kind != EXPR_BINARY)
            return false;
        other = is_index_value(operand(step, 0), form);
        if (!other && (step->op != IR_ADD || !is_index_value(operand(step, 1), form)))
            return false;
    }
    form->step = operand(step, other);
    form->subtracts = step->op == IR_SUBTRACT;
    return (step->op == IR_ADD || form->subtracts) && type_is_integer(form->step->type);
}

/* `i + c < n` as `i < n - c`, in 64 bits. A sum that may wrap needs a directive's word for it. */
static bool match_shifted_index(Body *body, const Expr *side, Trust trust, LoopForm *form) {
    if (side->kind == EXPR_CAST && side->type->bytes >= operand(side, 0)->type->bytes)
        side = operand(side, 0);
    if (side->kind != EXPR_BINARY || (side->op != IR_ADD && side->op != IR_SUBTRACT) ||
        side->type->kind != TYPE_NUMBER || !type_is_integer(side->type) ||
        !type_is_integer(form->bound->type) || !is_index_value(operand(side, 0), form))
        return false;
    bool is_exact = side->type->ir == IR_I32 && form->bound->type->ir == IR_I32 &&
                    !body->front->input->wrap_signed;
    bool is_signed = ir_is_signed(side->type->ir) && ir_is_signed(form->bound->type->ir);
    if (!is_exact && (trust != TRUST_ALL || (side->op == IR_SUBTRACT && !is_signed)))
        return false;
    Reader *reader = body->front->reader;
    const Type *wide = number_type(reader, IR_I64);
    const Expr *bound = new_operation(reader, EXPR_CAST, IR_CAST, wide, form->bound, NULL);
    const Expr *shift = new_operation(reader, EXPR_CAST, IR_CAST, wide, operand(side, 1), NULL);
    IrOp inverse = side->op == IR_ADD ? IR_SUBTRACT : IR_ADD;
    form->bound = new_operation(reader, EXPR_BINARY, inverse, wide, bound, shift);
    return true;
}

static bool match_condition(Body *body, const Expr *condition, Trust trust, LoopForm *form) {
    static const IrOp mirrored[] = {[IR_NOT_EQUAL] = IR_NOT_EQUAL,
                                    [IR_LESS] = IR_GREATER,
                                    [IR_LESS_EQUAL] = IR_GREATER_EQUAL,
                                    [IR_GREATER] = IR_LESS,
                                    [IR_GREATER_EQUAL] = IR_LESS_EQUAL};
    if (!condition || condition->kind != EXPR_BINARY || !ir_is_comparison(condition->op) ||
        condition->op == IR_EQUAL)
        return false;
    bool on_left = !is_index_value(operand(condition, 1), form);
    const Expr *side = operand(condition, !on_left);
    form->bound = operand(condition, on_left);
    form->comparison = on_left ? condition->op : mirrored[condition->op];
    return (is_index_value(side, form) || match_shifted_index(body, side, trust, form)) &&
           (form->bound->type->kind == TYPE_POINTER) == (form->index->type->kind == TYPE_POINTER) &&
           !ir_is_complex(form->bound->type->ir);
}

static void match_setup(Body *body, const Stmt *setup, LoopForm *form) {
    setup = setup ? without_braces(setup) : NULL;
    if (setup && setup->kind == STMT_DECLARE && setup->symbol == form->index &&
        !form->index->type->is_variable) {
        form->first = form->index->initializer;
        form->declares_index = form->first != NULL;
    } else if (setup && setup->kind == STMT_EXPRESSION && setup->value->kind == EXPR_ASSIGN &&
               is_index(operand(setup->value, 0), form)) {
        form->first = operand(setup->value, 1);
    }
    if (form->declares_index) {
        Uses uses = expression_uses(body->arena, form->first);
        form->declares_index = !mentions(&uses, form->index);
        form->first = form->declares_index ? form->first : NULL;
    }
}

bool constant_value(Body *body, const Expr *expr, int64_t *value) {
    Uses uses = expression_uses(body->arena, expr);
    if (uses.symbols.count || uses.has_effects || !type_is_integer(expr->type))
        return false;
    const IrExpr *lowered = lower_apart(body, expr, &(IrBlock){0}, true);
    *value = ir_wrap(lowered->type == IR_U32 ? IR_I32 : IR_I64, lowered->constant.integer);
    return lowered->op == IR_CONSTANT;
}

/* `reads_reals` also where a store of a real may change what else is read. */
static bool may_change_memory(const Body *body, const Uses *loop, bool reads_reals) {
    if (loop->calls || loop->stores_others || (loop->stores_reals && reads_reals))
        return true;
    vector_each(symbol, &loop->symbols) {
        Use use = use_of(loop, *symbol);
        if (use.assignments && !use.is_declared && lives_in_memory(body, *symbol) &&
            (reads_reals || !ir_is_real((*symbol)->type->ir)))
            return true;
    }
    return false;
}

/* Also where the region keeps the global in a variable, which inlining will put back in memory. */
static bool callee_changes(Body *body, const LoopForm *form, const Symbol *symbol) {
    return form->uses.calls && !lives_in_memory(body, symbol) &&
           calls_may_change(body->front, form->loop->body, symbol);
}

static bool is_invariant(Body *body, const Expr *expr, const LoopForm *form, Trust trust) {
    Uses uses = expression_uses(body->arena, expr);
    if (mentions(&uses, form->index))
        return false;
    vector_each(follower, &form->followers)
        if (mentions(&uses, follower->symbol))
            return false;
    bool loads = uses.loads;
    vector_each(symbol, &uses.symbols) {
        if (use_of(&uses, *symbol).assignments || use_of(&form->uses, *symbol).assignments ||
            (trust == TRUST_NOTHING && callee_changes(body, form, *symbol)))
            return false;
        loads |= !(*symbol)->type->is_const && lives_in_memory(body, *symbol);
    }
    if (trust == TRUST_ALL)
        return true;
    if (uses.has_effects || uses.is_volatile)
        return false;
    /* A low -O alone does not count here: `i < grid->n` would keep every such loop in order. */
    IrScope as_written = {.has_strict_aliasing = !body->front->source->puns_types};
    bool reads_reals = may_alias(&as_written, IR_F64, IR_I64);
    each_expr(part, body->arena, as_statement(expr))
        reads_reals |= type_is_floating((*part)->type);
    return !loads || trust == TRUST_MEMORY || !may_change_memory(body, &form->uses, reads_reals);
}

static bool is_inclusive(const LoopForm *form) {
    return form->comparison == IR_LESS_EQUAL || form->comparison == IR_GREATER_EQUAL;
}

static bool may_be_negative(const Expr *step) {
    return ir_is_signed(step->type->ir) ||
           (step->kind == EXPR_CAST && may_be_negative(operand(step, 0)));
}

/* `step` is 0 where it is no constant. */
static bool could_wrap(Body *body, const LoopForm *form, int64_t step) {
    IrType type = form->index->type->ir;
    bool is_unit = step == 1 || step == -1;
    bool wraps = type < IR_I32 || type == IR_U32 || type == IR_U64 ||
                 (type != IR_POINTER && body->front->input->wrap_signed);
    if (!type_is_integer(form->bound->type) && type != IR_POINTER)
        return true;
    if (wraps &&
        (form->comparison == IR_NOT_EQUAL || (!is_unit && (type < IR_I32 || form->downward))))
        return true;
    /* An unsigned comparison also ends a loop that runs the other way, once it passes zero. */
    bool is_unsigned = type != IR_POINTER && !ir_is_signed(form->bound->type->ir);
    if ((wraps || is_unsigned) && !step && may_be_negative(form->step))
        return true;
    if (is_unsigned && ir_is_signed(type) && (type < IR_I32 || form->comparison == IR_NOT_EQUAL))
        return true;
    if (!find_exit(form->loop->body, true))
        return false;
    if (!step || form->bound->type->ir != type || form->comparison == IR_NOT_EQUAL ||
        (wraps && !is_unit))
        return true;
    int64_t bound;
    return is_inclusive(form) && type != IR_POINTER &&
           !(constant_value(body, form->bound, &bound) && bound > (wraps ? 0 : INT32_MIN) &&
             bound < INT32_MAX);
}

static const char *match_direction(Body *body, LoopForm *form, Trust trust) {
    int64_t step = 0;
    bool is_constant = constant_value(body, form->step, &step);
    step = is_constant ? step : 0;
    form->never_ends = is_constant && (step == 0 || step == INT64_MIN);
    if (form->never_ends)
        return "its step is zero";
    bool falls = (step < 0) != form->subtracts;
    form->downward = form->comparison == IR_GREATER || form->comparison == IR_GREATER_EQUAL;
    if (form->comparison == IR_NOT_EQUAL) {
        form->downward = falls;
        if (!step || (step != 1 && step != -1 && trust != TRUST_ALL))
            return "with '!=' its step must be a constant";
    }
    form->never_ends = step && falls != form->downward;
    if (form->never_ends)
        return "its step leads away from its bound";
    return trust != TRUST_ALL && could_wrap(body, form, step) ? "its index may wrap" : NULL;
}

/* Of `i++, j += 2`, the first variable that the condition names is the index. The others follow. */
static bool match_steps(Body *body, const Expr *step, const Uses *condition, LoopForm *form) {
    if (step->kind == EXPR_COMMA)
        return match_steps(body, operand(step, 0), condition, form) &&
               match_steps(body, operand(step, 1), condition, form);
    LoopForm one = {0};
    if (!match_step(step, &one) ||
        (!type_is_integer(one.index->type) && one.index->type->kind != TYPE_POINTER))
        return false;
    if (form->index || !mentions(condition, one.index)) {
        vector_push(body->arena, &form->followers, (Follower){one.index, one.step, one.subtracts});
        return true;
    }
    return match_step(step, form);
}

static bool match_all_steps(Body *body, Trust trust, LoopForm *form) {
    const Stmt *loop = form->loop;
    if (!loop->step || loop->step->kind != EXPR_COMMA)
        return match_step(loop->step, form);
    Uses condition = expression_uses(body->arena, loop->value);
    return trust == TRUST_ALL && match_steps(body, loop->step, &condition, form) && form->index;
}

static bool followers_are_steady(Body *body, const LoopForm *form) {
    Uses steps = expression_uses(body->arena, form->loop->step);
    vector_each(follower, &form->followers) {
        Use use = use_of(&form->uses, follower->symbol);
        if (use.assignments || use.is_addressed || follower->symbol->type->kind == TYPE_BOOL ||
            use_of(&steps, follower->symbol).assignments != 1 ||
            !is_invariant(body, follower->step, form, TRUST_ALL))
            return false;
    }
    return true;
}

const char *match_loop(Body *body, const Stmt *loop, Trust trust, LoopForm *form) {
    *form = (LoopForm){.loop = loop};
    if (loop->kind != STMT_FOR || !match_all_steps(body, trust, form))
        return "it must be a 'for' loop that adds a step to one index";
    const Type *type = form->index->type;
    if (type->kind != TYPE_POINTER && (type->kind != TYPE_NUMBER || !type_is_integer(type)))
        return "its index is neither an integer nor a pointer";
    if (!match_condition(body, loop->value, trust, form))
        return "its condition does not compare its index with a bound";
    match_setup(body, loop->setup, form);
    form->uses = statement_uses(body->arena, loop->body);
    if (use_of(&form->uses, form->index).assignments)
        return "its body assigns its index";
    if (trust == TRUST_NOTHING && lives_in_memory(body, form->index) &&
        (use_of(&form->uses, form->index).is_addressed ||
         may_change_memory(body, &form->uses, false)))
        return "its body may change its index";
    if ((trust == TRUST_NOTHING && callee_changes(body, form, form->index)) ||
        (trust == TRUST_MEMORY && use_of(&form->uses, form->index).is_addressed))
        return "its body may change its index";
    if (!is_invariant(body, form->bound, form, trust) ||
        !is_invariant(body, form->step, form, trust))
        return "its bound or step changes as it runs";
    if (form->followers.count && !followers_are_steady(body, form))
        return "a second variable that it steps also changes otherwise";
    if (find_entry(loop->body))
        return "a jump enters it";
    return match_direction(body, form, trust);
}

static Uses header_uses(Body *body, const Stmt *loop) {
    return statement_uses(body->arena,
                          &(Stmt){.kind = STMT_FOR, .value = loop->value, .step = loop->step});
}

bool has_fixed_trips(Body *body, const LoopForm *form) {
    const Stmt *loop = form->loop;
    if (loop->kind != STMT_FOR || !loop->value || (!loop->setup && !loop->step) ||
        form->never_ends || find_exit(loop->body, true) || find_entry(loop->body))
        return false;
    Uses header = header_uses(body, loop), inside = statement_uses(body->arena, loop->body);
    vector_each(symbol, &header.symbols)
        if (use_of(&inside, *symbol).assignments)
            return false;
    return header.has_effects;
}

static Symbol *variable_set_by(const Stmt *loop) {
    const Stmt *setup = loop->kind == STMT_FOR ? loop->setup : NULL;
    if (!setup || setup->kind != STMT_EXPRESSION || setup->value->kind != EXPR_ASSIGN)
        return NULL;
    const Expr *target = operand(setup->value, 0);
    return occurs_in(target, operand(setup->value, 1)) ? NULL : as_variable(target);
}

typedef struct {
    const Symbol *index;
    bool found;
} OtherUse;

static bool skip_its_loops(void *context, const Stmt *statement) {
    return variable_set_by(statement) != ((OtherUse *)context)->index;
}

static bool note_other_use(void *context, const Expr *expr) {
    OtherUse *search = context;
    search->found |= as_variable(expr) == search->index;
    return true;
}

Symbol *mere_index(Body *body, const Stmt *loop) {
    Symbol *index = variable_set_by(loop);
    Uses header = header_uses(body, loop);
    if (!index || !type_is_scalar(index->type) || !use_of(&header, index).assignments)
        return NULL;
    OtherUse search = {.index = index};
    visit_statement(&(Visitor){skip_its_loops, note_other_use, &search}, body->statement);
    return search.found ? NULL : index;
}

/* Elements from `first` to the bound, negative for a loop that runs downward. */
static const IrExpr *pointer_end(Body *body, const LoopForm *form, const IrExpr *first,
                                 const IrExpr *bound) {
    IrScope *scope = body->scope;
    const IrExpr *bytes =
        ir_binary(scope, IR_SUBTRACT, ir_cast(scope, IR_I64, bound), ir_cast(scope, IR_I64, first));
    const IrExpr *count = ir_binary(scope, IR_DIVIDE, bytes,
                                    size_of(body, form->index->type->element, form->bound->at));
    return ir_binary_with(scope, IR_ADD, count, !is_inclusive(form) ? 0 : form->downward ? -1 : 1);
}

IrStmt *add_counted_loop(Body *body, const LoopForm *form, const IrExpr *first,
                         const IrExpr **index) {
    IrScope *scope = body->scope;
    const Type *type = form->index->type;
    bool is_pointer = type->kind == TYPE_POINTER;
    IrType counted = is_pointer ? IR_I64 : common_type(type->ir, IR_I32);
    const IrExpr *start = is_pointer ? ir_hold(&body->out, first) : ir_cast(scope, counted, first);
    const IrExpr *bound = lower_value(body, form->bound), *step = lower_value(body, form->step);
    step = ir_cast(scope, counted, step);
    if (form->subtracts != form->downward)
        step = ir_unary(scope, IR_NEGATE, step);

    IrStmt *loop =
        form->comparison == IR_NOT_EQUAL && !is_pointer
            ? add_wrapping_loop(&body->out, form->index->name, ir_cast(scope, type->ir, first),
                                bound, step, form->downward, index)
            : NULL;
    if (loop)
        return loop;
    const IrVar *variable = ir_new_scalar(scope, form->index->name, counted);
    if (is_pointer) {
        loop = ir_for(&body->out, variable, ir_integer(scope, IR_I64, 0),
                      pointer_end(body, form, start, bound), step);
        *index =
            element_address(body, start, ir_use(scope, variable), type->element, form->bound->at);
    } else {
        loop = ir_for(&body->out, variable, start,
                      counted_end(body->scope, start, bound, form->comparison), step);
        *index = ir_cast(scope, type->ir, ir_use(scope, variable));
    }
    loop->loop.downward = form->downward;
    return loop;
}

const IrExpr *follower_value(Body *body, const Follower *follower, const IrStmt *loop,
                             const IrExpr *start, const IrExpr *step) {
    IrScope *scope = body->scope;
    const Type *type = follower->symbol->type;
    const IrExpr *moved =
        ir_binary(scope, IR_MULTIPLY, current_trip(scope, loop), ir_cast(scope, IR_I64, step));
    if (follower->subtracts)
        moved = ir_unary(scope, IR_NEGATE, moved);
    if (type->kind == TYPE_POINTER)
        return element_address(body, start, moved, type->element, follower->step->at);
    return ir_cast(scope, type->ir, ir_binary(scope, IR_ADD, ir_cast(scope, IR_I64, start), moved));
}

const IrExpr *next_index(Body *body, const LoopForm *form, const IrExpr *index) {
    const Expr *target = operand(form->loop->step, 0);
    Expr update = {.op = form->subtracts ? IR_SUBTRACT : IR_ADD, .operands = {&target, 1, 1}};
    return updated_value(body, &update, index, lower_value(body, form->step));
}
