/* Loops, with the clauses of their directives as written, and the variables that those hide. */
#include "frontend/c/lower/loop_form.h"

#include "analysis/reductions.h"
#include "frontend/arithmetic.h"
#include "region/dialect.h"

void bind_inside(Body *body, LoopNest *nest, const Symbol *symbol, Binding binding) {
    vector_push(body->arena, &nest->hidden, (Hidden){symbol, bind_symbol(body, symbol, binding)});
}

static bool is_index_of(const LoopNest *nest, const Symbol *symbol) {
    vector_each(form, &nest->forms) {
        if (form->index == symbol)
            return true;
        vector_each(follower, &form->followers)
            if (follower->symbol == symbol)
                return true;
    }
    return false;
}

static void declare_privates(Body *body, LoopNest *nest) {
    declare_last_copies(body, nest);
    if (nest->order == IR_INDEPENDENT)
        declare_first_copies(body, nest);
    vector_each(item, &nest->marker->items) {
        if (item->clause->kind != CLAUSE_PRIVATE || !mentions(&nest->uses, item->root))
            continue;
        if (!as_variable(item->base)) {
            declare_private_part(body, item, NULL);
        } else if (!is_index_of(nest, item->root)) {
            bind_inside(body, nest, item->root, declare_private(body, item, NULL));
            hide_private_parts(body, item->root);
        }
    }
}

static const Stmt *first_loop(Arena *arena, const Stmt *code) {
    each_statement(statement, arena, code)
        if ((*statement)->kind == STMT_FOR)
            return *statement;
    return NULL;
}

/* For the loops from `code` on that the directive covers, but that are not counted as its nest. A
 * search keeps its index, since the code after it needs that. */
static void declare_other_indices(Body *body, LoopNest *nest, const Stmt *code) {
    for (int level = nest->forms.count; nest->marker && level < nest->marker->count; level++) {
        const Stmt *loop = first_loop(body->arena, code);
        if (!loop)
            return;
        Symbol *index = mere_index(body, loop);
        if (index)
            bind_inside(body, nest, index, declare_variable(body, index));
        code = loop->body;
    }
}

/* ---- Bodies ---- */

static void lower_body(Body *body, const Stmt *statement, JumpTarget *exit) {
    JumpTarget next = {0}, *outer_break = body->break_target, *outer_next = body->continue_target;
    body->break_target = exit;
    body->continue_target = &next;
    lower_into(body, body->out.block, statement);
    place_target(body, &next);
    body->break_target = outer_break;
    body->continue_target = outer_next;
}

static void leave_unless(Body *body, const Expr *condition, JumpTarget *exit) {
    const IrExpr *fails = condition ? ir_not(body->scope, lower_value(body, condition)) : NULL;
    if (!fails || ir_is_constant(fails, 0))
        return;
    IrBlock *block = body->out.block;
    body->out.block = &ir_if(&body->out, fails)->body;
    jump_to(body, exit);
    body->out.block = block;
}

static void lower_uncounted(Body *body, const Stmt *loop) {
    JumpTarget exit = {0};
    if (loop->kind == STMT_DO && loop->value->kind == EXPR_INTEGER && !loop->value->integer) {
        lower_body(body, loop->body, &exit);
        place_target(body, &exit);
        return;
    }
    if (loop->setup)
        lower_into(body, body->out.block, loop->setup);
    IrBlock *outer = body->out.block;
    body->out.block = &ir_add(&body->out, IR_REPEAT, NULL, NULL, NULL, NULL)->body;
    if (loop->kind == STMT_FOR)
        leave_unless(body, loop->value, &exit);
    lower_body(body, loop->body, &exit);
    if (loop->step)
        lower_effects(body, loop->step);
    if (loop->kind == STMT_DO)
        leave_unless(body, loop->value, &exit);
    body->out.block = outer;
    place_target(body, &exit);
}

/* The innermost body of a nest, or all of a loop that is not counted. A reduction's variable whose
 * address it takes is in memory for the length of one iteration; loops inside reduce that memory.
 */
static void lower_iteration(Body *body, LoopNest *nest, IrLoop *outermost, JumpTarget *exit) {
    int depth = nest->forms.count;
    const Stmt *code = depth ? nest->forms.items[depth - 1].loop->body : nest->code;
    if (nest->marker && nest->order != IR_IN_ORDER)
        declare_privates(body, nest);
    if (body->parallel_depth > 0)
        declare_other_indices(body, nest, code);
    vector_each(each, &nest->stand_ins) {
        if (!each->addressed)
            continue;
        bind_inside(body, nest, each->addressed, declare_variable(body, each->addressed));
        each->home = variable_place(body, each->addressed, code->start);
        store_place(body, each->home, ir_use(body->scope, each->variable));
        IrType type = each->variable->type;
        vector_push(body->arena, &outermost->reductions,
                    (IrReduction){each->home.address->variable,
                                  reduction_of(&outermost->reductions, each->variable)->op, type,
                                  ir_integer(body->scope, IR_I64, 0),
                                  ir_integer(body->scope, IR_I64, ir_type_bytes(type)),
                                  .is_whole = true});
    }
    if (depth)
        lower_body(body, code, exit);
    else
        lower_uncounted(body, code);
    copy_last_values(body, nest);
    vector_each(each, &nest->stand_ins)
        if (each->addressed)
            ir_assign(&body->out, each->variable, load_place(body, each->home));
}

/* A directive makes its indices private. Under `seq`, and in a search that is left early, one that
 * is private already keeps its last value, as in C. */
static bool has_private_index(const Body *body, const LoopNest *nest, const LoopForm *form) {
    if (form->declares_index || !nest->marker)
        return form->declares_index;
    const Binding *binding = table_get(&body->bindings, form->index);
    bool runs_as_c = nest->loop.directive == IR_LOOP_SEQ || find_exit(form->loop->body, true);
    return !runs_as_c || !binding || binding->value ||
           binding->parallel_depth != body->parallel_depth ||
           own_item(nest->marker, form->index, CLAUSE_PRIVATE);
}

static const IrExpr *first_value(Body *body, const LoopForm *form) {
    if (form->first)
        return convert(body, form->index->type, lower_value(body, form->first));
    if (form->loop->setup)
        lower_into(body, body->out.block, form->loop->setup);
    return load_place(body, variable_place(body, form->index, form->loop->start));
}

/* The start and the step of each. */
static IrExprs hold_followers(Body *body, const LoopForm *form) {
    IrExprs held = {0};
    vector_each(follower, &form->followers) {
        Lvalue place = variable_place(body, follower->symbol, form->loop->start);
        vector_push(body->arena, &held, ir_hold(&body->out, load_place(body, place)));
        vector_push(body->arena, &held, ir_hold(&body->out, lower_value(body, follower->step)));
    }
    return held;
}

static void lower_level(Body *body, LoopNest *nest, int level, IrLoop *outermost,
                        JumpTarget *exit) {
    const LoopForm *form = &nest->forms.items[level];
    Symbol *symbol = form->index;
    IrBuilder outer = body->out;
    body->out.at = source_location(body->front->source, form->loop->start);
    bool is_private = has_private_index(body, nest, form);
    const IrExpr *first = first_value(body, form), *index;
    Lvalue shared = is_private ? (Lvalue){0} : variable_place(body, symbol, form->loop->start);
    if (!is_private && form->first) {
        Uses uses = expression_uses(body->arena, form->first);
        first = mentions(&uses, symbol) ? ir_hold(&body->out, first) : first;
        store_place(body, shared, first);
    }
    IrExprs held = hold_followers(body, form);
    IrStmt *loop =
        add_counted_loop(body, form, held.count ? ir_hold(&body->out, first) : first, &index);
    for (int k = 0; 2 * k < held.count; k++) {
        const Follower *follower = &form->followers.items[k];
        const IrExpr *const *own = held.items + 2 * (size_t)k;
        bind_inside(body, nest, follower->symbol,
                    (Binding){.value = follower_value(body, follower, loop, own[0], own[1])});
    }
    vector_push(body->arena, &nest->loops, loop);
    nest->loop.downward = loop->loop.downward;
    loop->loop = nest->loop;
    loop->loop.collapsed = level > 0;
    guard_step(body->scope, loop);
    if (level > 0) {
        loop->loop.reductions = (IrReductions){0};
        loop->loop.chunk = NULL;
    }
    outermost = level ? outermost : &loop->loop;

    body->out.block = &loop->body;
    body->parallel_depth += nest->order == IR_INDEPENDENT;
    if (!is_private)
        store_place(body, shared, index);
    if (!use_of(&form->uses, symbol).is_addressed) {
        bind_inside(body, nest, symbol, (Binding){.value = index});
    } else if (is_private) {
        bind_inside(body, nest, symbol, declare_variable(body, symbol));
        store_place(body, variable_place(body, symbol, form->loop->start), index);
    }
    if (level + 1 < nest->forms.count)
        lower_level(body, nest, level + 1, outermost, exit);
    else
        lower_iteration(body, nest, outermost, exit);
    if (!is_private)
        store_place(body, shared, next_index(body, form, index));
    body->parallel_depth -= nest->order == IR_INDEPENDENT;
    body->out = outer;
}

/* The directive of a loop that is not counted goes on a loop of one trip around it. */
static void lower_as_one_trip(Body *body, LoopNest *nest) {
    IrScope *scope = body->scope;
    IrBuilder outer = body->out;
    const IrExpr *one = ir_integer(scope, IR_I32, 1);
    IrStmt *loop =
        ir_for(&outer, ir_new_scalar(scope, NULL, IR_I32), ir_integer(scope, IR_I32, 0), one, one);
    loop->at = source_location(body->front->source, nest->code->start);
    loop->loop = nest->loop;
    if (nest->order != IR_INDEPENDENT)
        loop->loop.directive = IR_LOOP_SEQ;
    body->out.block = &loop->body;
    body->parallel_depth += nest->order == IR_INDEPENDENT;
    lower_iteration(body, nest, &loop->loop, NULL);
    body->parallel_depth -= nest->order == IR_INDEPENDENT;
    body->out = outer;
}

/* ---- Finding the nest ---- */

static bool is_unroll(const Stmt *statement) {
    return statement->kind == STMT_DIRECTIVE &&
           statement->marker->directive->kind == DIRECTIVE_UNROLL;
}

static const Stmt *skip_unrolls(Body *body, const Stmt *statement, int *unroll) {
    for (; is_unroll(statement); statement = statement->body) {
        *unroll = statement->marker->count;
        if (*unroll == IR_UNROLL_OPEN)
            refuse(body, statement->start, "unroll needs a constant from 0 to 65535");
    }
    return statement;
}

static const char *check_parallel(const LoopForm *form, int level) {
    const Stmt *exit = find_exit(form->loop->body, true);
    if (exit)
        return exit->kind == STMT_BREAK    ? "'break' leaves it"
               : exit->kind == STMT_RETURN ? "'return' leaves it"
                                           : "'goto' leaves it";
    return level > 0 && (!form->first || form->followers.count)
               ? "its first clause does not just set its index"
               : NULL;
}

static void refuse_shallow(Body *body, const Marker *marker, int depth) {
    refuse(body, marker->start, "%s covers %d loops, but only %d %s tightly nested here",
           directive_clause(marker->directive, CLAUSE_COLLAPSE) ? "collapse"
                                                                : "tile, like collapse,",
           marker->count, depth, depth == 1 ? "is" : "are");
}

/* OpenACC allows more forms than can be counted. */
static void report_uncounted(Body *body, const LoopForm *form, int level, const char *problem) {
    if (!has_fixed_trips(body, form))
        refuse(body, form->loop->start, "this loop cannot run in parallel: %s", problem);
    else
        diagnose(body->front->source->diagnostics, SEVERITY_WARNING,
                 source_location(body->front->source, form->loop->start), "this loop %s: %s",
                 level ? "is not collapsed" : "runs in order", problem);
}

/* Leaves the nest empty if its first loop is not counted. Loops that run in order need not be
 * collapsed, so for them the nest just ends early. */
static void find_forms(Body *body, LoopNest *nest, const Stmt *loop) {
    const Directive *directive = nest->marker ? nest->marker->directive : NULL;
    const Clause *collapse = directive ? directive_clause(directive, CLAUSE_COLLAPSE) : NULL;
    bool is_forced = collapse && collapse->word;
    Trust trust = !directive || directive_clause(directive, CLAUSE_SEQ) ? TRUST_NOTHING
                  : nest->order == IR_INDEPENDENT                       ? TRUST_ALL
                                                                        : TRUST_MEMORY;
    const Stmt *outermost = loop;
    bool is_open = true;
    for (int level = 0; level < (directive ? nest->marker->count : 1); level++) {
        if (level > 0)
            loop = skip_unrolls(body, without_braces(loop->body), &nest->loop.unroll);
        if (level > 0 && loop->kind != STMT_FOR) {
            if (!is_forced)
                refuse_shallow(body, nest->marker, level);
            return;
        }
        LoopForm form;
        const char *problem = match_loop(body, loop, trust, &form);
        if (!problem && (trust == TRUST_ALL || level > 0))
            problem = check_parallel(&form, level);
        /* A level alone promises nothing in `kernels`. */
        if (problem && trust == TRUST_ALL && body->construct == IR_KERNELS &&
            nest->loop.directive == IR_LOOP) {
            nest->loop = (IrLoop){.directive = IR_LOOP_AUTO, .unroll = nest->loop.unroll};
            nest->order = IR_AUTO;
            nest->forms.count = 0;
            find_forms(body, nest, outermost);
            return;
        }
        if (problem && trust == TRUST_ALL)
            report_uncounted(body, &form, level, problem);
        if (problem && is_open && nest->order == IR_AUTO && !body->parallel_depth)
            diagnose(body->front->source->diagnostics, SEVERITY_REMARK,
                     source_location(body->front->source, loop->start),
                     "this loop runs in order: %s", problem);
        is_open &= !problem;
        if (is_open)
            vector_push(body->arena, &nest->forms, form);
    }
}

static void lower_nest(Body *body, LoopNest *nest, const Stmt *loop) {
    int alias_count = body->aliases.count;
    JumpTarget exit = {0};
    find_forms(body, nest, loop);
    int depth = nest->forms.count;
    nest->code = depth ? loop->body : loop;
    if (nest->marker) {
        nest->uses = depth ? nest->forms.items[0].uses : statement_uses(body->arena, loop);
        add_reductions(body, nest);
        find_last_values(body, nest);
    }
    bool is_wrapped = !depth && (nest->order == IR_INDEPENDENT ||
                                 (nest->loop.reductions.count && !find_entry(loop)));
    /* A copy lasts as long as one thread runs the loop, which may be all of one without a promise.
     */
    if (nest->marker && nest->order != IR_INDEPENDENT)
        declare_first_copies(body, nest);
    if (nest->marker && (nest->order == IR_IN_ORDER || (!depth && !is_wrapped)))
        declare_privates(body, nest);
    if (depth) {
        lower_level(body, nest, 0, NULL, &exit);
    } else if (is_wrapped) {
        lower_as_one_trip(body, nest);
    } else {
        if (body->parallel_depth > 0)
            declare_other_indices(body, nest, loop);
        lower_uncounted(body, loop);
    }
    place_target(body, &exit);

    for (int k = nest->hidden.count - 1; k >= 0; k--)
        table_set(&body->bindings, nest->hidden.items[k].symbol, nest->hidden.items[k].binding);
    vector_each(each, &nest->stand_ins)
        if (!each->addressed)
            store_place(body, each->home, ir_use(body->scope, each->variable));
    body->aliases.count = alias_count;
}

static void record_directive(Body *body, const Marker *marker, IrLoop *loop) {
    const Directive *directive = marker->directive;
    const Clause *gang = directive_clause(directive, CLAUSE_GANG);
    record_loop_directive(directive, loop);
    loop->dimension = marker->dimension;
    if (gang && gang->chunk)
        loop->chunk = ir_hold(&body->out, lower_bound(body, marker->chunk));
}

void lower_loop(Body *body, const Stmt *statement) {
    LoopNest nest = {0};
    unsigned at = statement->start;
    statement = skip_unrolls(body, statement, &nest.loop.unroll);
    if (statement->kind == STMT_DIRECTIVE && is_loop_directive(statement->marker->directive) &&
        (!statement->marker->directive->has_loop || statement->start == body->start)) {
        nest.marker = statement->marker;
        statement = skip_unrolls(body, without_braces(statement->body), &nest.loop.unroll);
    }
    if (statement->kind != STMT_FOR && statement->kind != STMT_DO) {
        refuse(body, at, "'%s' must stand before a loop",
               nest.marker ? directive_name(nest.marker->directive) : "unroll");
        return;
    }
    if (nest.marker)
        record_directive(body, nest.marker, &nest.loop);
    nest.order = order_as_written(body->construct, &nest.loop);
    lower_nest(body, &nest, statement);
}
