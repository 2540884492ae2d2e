#include "frontend/c/host/region_runs.h"

#include "analysis/pointers.h"
#include "frontend/c/lower/builtin.h"
#include "heddle_abi.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_COPIED_STRUCT = 1024 };

/* A call that is being looked through. */
typedef struct {
    const Function *callee;
    int depth;
    Uses uses;
    HostEffects effects; /* what its regions write, and what its host code assigns */
} Frame;

/* ---- The text between statements ---- */

bool is_blank_between(const Source *source, unsigned at, unsigned end) {
    for (; at < end; at++) {
        const char *text = source->text + at;
        if (text[0] == '#' && text[1] == ' ' && isdigit((unsigned char)text[2]))
            at += (unsigned)strcspn(text, "\n");
        else if (!isspace((unsigned char)*text) && !strchr("{};", *text))
            return false;
    }
    return true;
}

static bool has_errors(const Source *source, unsigned start, unsigned end) {
    vector_each(error, &source->errors)
        if (error->at >= start && error->at < end)
            return true;
    return false;
}

/* Such as `omp single`, which must keep its one statement. */
static bool follows_pragma(const Source *source, unsigned at) {
    for (;;) {
        while (at > 0 && isspace((unsigned char)source->text[at - 1]))
            at--;
        while (at > 0 && source->text[at - 1] != '\n')
            at--;
        const char *line = source->text + at + strspn(source->text + at, " \t");
        if (at == 0 || line[0] != '#')
            return false;
        if (line[1] != ' ' || !isdigit((unsigned char)line[2]))
            return true;
    }
}

/* ---- Runs ---- */

/* Whether the unit's first statement can name the variable. */
static bool is_in_reach(const UnitFinder *finder, const Symbol *symbol) {
    if (!symbol->is_global)
        return symbol->at < finder->unit_start;
    for (int side = 0; side < 2; side++)
        vector_each(other, side ? &finder->uses.symbols : &finder->function->parameters) {
            if (*other != symbol && strcmp((*other)->name, symbol->name) == 0)
                return false;
        }
    return symbol->at < finder->function->start;
}

static void await_held(RegionRun *run) {
    waits_await_last(&run->waits);
    run->held = (HostEffects){0};
}

/* Lets host code follow the run: it waits, or else launches watch what pointers may lead to. */
static void make_way(const UnitFinder *finder, RegionRun *run, const HostEffects *later) {
    if (waits_end_in_one(&run->waits))
        return;
    bool may_hold = may_run_early(&run->held, later, &finder->uses);
    vector_each(symbol, &later->read)
        may_hold &= !is_exposed(&finder->uses, *symbol) || is_in_reach(finder, *symbol);
    vector_each(symbol, &later->read)
        if (may_hold && is_exposed(&finder->uses, *symbol))
            symbols_add(finder->front->arena, &run->watched, *symbol);
    if (!may_hold)
        await_held(run);
}

static void end_variable(const UnitFinder *finder, RegionRun *run, const Symbol *symbol) {
    if (run->waits.awaited.count &&
        (symbols_have(&run->held.by_address, symbol) || use_of(&finder->uses, symbol).is_addressed))
        await_held(run);
}

bool extend_region_run(const UnitFinder *finder, RegionRun *run, RegionRun *next) {
    Arena *arena = finder->front->arena;
    if (run->waits.awaited.count + next->waits.awaited.count > MOST_UNIT_LAUNCHES)
        return false;
    if (run->may_return)
        waits_make_optional(&next->waits);
    make_way(finder, run, &next->host);
    run->may_return |= next->may_return;
    if (!waits_have_sure_one(&run->waits))
        effects_merge(arena, &run->host, &next->host);
    if (waits_have_sure_one(&next->waits))
        run->held = (HostEffects){0};
    effects_merge(arena, &run->held, &next->held);
    waits_append(arena, &run->waits, &next->waits);
    vector_each(symbol, &next->watched)
        symbols_add(arena, &run->watched, *symbol);
    vector_each(capture, &next->locals)
        vector_push(arena, &run->locals, *capture);
    vector_each(capture, &next->structs)
        vector_push(arena, &run->structs, *capture);
    return true;
}

/* ---- Directives ---- */

static bool read_clauses(Arena *arena, const Marker *marker, RegionRun *run) {
    vector_each(expr, &marker->expressions)
        if (!effects_add_read(arena, &run->host, *expr))
            return false;
    return !directive_clause(marker->directive, CLAUSE_WAIT);
}

/* The capture of a callee's variable, if a copy of its value will do; or NULL. Equal laps share one
 * copy, so a region may overwrite it only if it starts without a value. */
static Capture *copied_local(const Frame *frame, RegionSite *site, const Symbol *symbol) {
    if (!frame || symbol->is_global || symbols_have(&frame->effects.written, symbol) ||
        symbol->type->bytes > (int64_t)sizeof(HeddleValue))
        return NULL;
    bool has_value = symbol->initializer || symbols_have(&frame->callee->parameters, symbol) ||
                     symbols_have(&frame->effects.assigned, symbol);
    for (int k = 0; k < site->captures.count; k++) {
        const IrParameter *parameter = &site->ruled.parameters.items[k];
        if (strcmp(site->captures.items[k].name, symbol->name) == 0 &&
            parameter->sharing == IR_SHARED_BY_DEFAULT && !(parameter->is_dead_after && has_value))
            return &site->captures.items[k];
    }
    return NULL;
}

/* The same for a struct that the callee takes by value, if the region only reads it, as a whole. */
static Capture *copied_struct(Arena *arena, RegionSite *site, const Symbol *symbol) {
    IrScope scope = site->ruled.scope;
    scope.arena = arena;
    VarSet written = pointers_trace(&scope, &site->ruled.body).written;
    Capture *whole = NULL;
    for (int k = 0; k < site->captures.count; k++) {
        Capture *capture = &site->captures.items[k];
        if (strcspn(capture->name, ".") != strlen(symbol->name) ||
            !starts_with(capture->name, symbol->name))
            continue;
        if (strchr(capture->name, '.') || capture->kind != HEDDLE_ARGUMENT_OBJECT ||
            capture->flags & HEDDLE_MUST_BE_PRESENT ||
            set_has(written, site->ruled.parameters.items[k].variable))
            return NULL;
        whole = capture;
    }
    return symbol->type->bytes <= LARGEST_COPIED_STRUCT &&
                   symbol->type->alignment <= (int)_Alignof(max_align_t)
               ? whole
               : NULL;
}

static void read_structs(Arena *arena, const Frame *frame, const Stmt *construct, RegionSite *site,
                         RegionRun *run) {
    Uses uses = statement_uses(arena, construct);
    vector_each(parameter, &frame->callee->parameters) {
        bool is_used = mentions(&uses, *parameter);
        vector_each(item, &construct->marker->items)
            is_used |= item->root == *parameter;
        if (!is_used || (*parameter)->type->kind != TYPE_RECORD)
            continue;
        Capture *copied = copied_struct(arena, site, *parameter);
        if (copied)
            vector_push(arena, &run->structs, copied);
        else
            vector_push(arena, &run->held.by_address, *parameter);
    }
}

static bool read_region(const UnitFinder *finder, const Frame *frame, const Stmt *construct,
                        RegionRun *run) {
    Arena *arena = finder->front->arena;
    RegionSite *site = table_get(&finder->sites, construct->marker->directive);
    if (!site || !read_clauses(arena, construct->marker, run))
        return false;
    vector_each(capture, &site->captures)
        if (capture->allocation) /* it is freed before a launch that is held back would read it */
            return false;
    effects_add_region(arena, &run->host, construct, site);
    effects_merge(arena, &run->held, &run->host);
    run->held.by_address = (Symbols){0};
    vector_each(symbol, &run->host.by_address) {
        Capture *copied = copied_local(frame, site, *symbol);
        if (copied)
            vector_push(arena, &run->locals, copied);
        else
            vector_push(arena, &run->held.by_address, *symbol);
    }
    if (frame)
        read_structs(arena, frame, construct, site, run);
    waits_add_launch(arena, &run->waits);
    return true;
}

static bool only_says_present(const Marker *marker) {
    vector_each(clause, &marker->directive->clauses)
        if (clause->kind != CLAUSE_PRESENT && clause->kind != CLAUSE_DEVICEPTR)
            return false;
    vector_each(item, &marker->items)
        if (!as_variable(item->base)) /* a member would be attached */
            return false;
    return true;
}

/* ---- Expressions ---- */

static bool read_run(const UnitFinder *finder, const Frame *frame, const Stmt *statement,
                     RegionRun *run);

/* A callee's variables end before its regions run, so no pointer to one may get out. */
static bool read_plain(const UnitFinder *finder, const Frame *frame, const Expr *value,
                       RegionRun *run) {
    Arena *arena = finder->front->arena;
    Uses uses = expression_uses(arena, value);
    vector_each(symbol, &uses.symbols)
        if (frame && !(*symbol)->is_global && use_of(&uses, *symbol).is_addressed)
            return false;
    RegionRun next = {0};
    bool is_copy = value && value->type->kind == TYPE_RECORD;
    return (is_copy ? effects_add_copy : effects_add_read)(arena, &next.host, value) &&
           extend_region_run(finder, run, &next);
}

static Frame new_frame(const UnitFinder *finder, const Function *callee, int depth) {
    Arena *arena = finder->front->arena;
    return (Frame){callee, depth, statement_uses(arena, callee->body),
                   effects_of_function(arena, callee, &finder->sites)};
}

/* The host compiler may drop or merge calls of a function that claims to have no effects. */
static bool claims_purity(Reader *reader, const Symbol *symbol) {
    const CXCursor *declaration = table_get(&reader->cursors, symbol);
    CXCursor definition = clang_getCursorDefinition(*declaration);
    return has_attribute(reader, definition, "pure") || has_attribute(reader, definition, "const");
}

bool binds_here(const Front *front, const Symbol *symbol) {
    bool is_shared = false, interposes = true;
    vector_each(flag, &front->input->dialect) {
        if (word_matches(*flag, "-fPIC -fpic -fPIE -fpie -fno-PIC -fno-pic"))
            is_shared = word_matches(*flag, "-fPIC -fpic");
        if (word_matches(*flag, "-fsemantic-interposition -fno-semantic-interposition"))
            interposes = !starts_with(*flag, "-fno-");
    }
    return symbol->is_static ||
           (symbol->function->is_exportable && has_plain_symbol(front->reader, symbol) &&
            (!is_shared || !interposes || is_hidden(front->reader, symbol)));
}

static bool read_call(const UnitFinder *finder, const Frame *frame, const Expr *call,
                      RegionRun *run) {
    const Function *callee = call->symbol->function;
    int depth = frame ? frame->depth + 1 : 1;
    if (!callee->body || (finder->callees && !symbols_have(finder->callees, call->symbol)) ||
        !binds_here(finder->front, call->symbol) || !callee->has_prototype ||
        callee->parameters.count != call->operands.count || depth > DEEPEST_UNIT_CALL ||
        type_is_aggregate(callee->result) || claims_purity(finder->front->reader, call->symbol) ||
        has_errors(finder->front->source, callee->start, callee->end))
        return false;
    for (int k = 0; k < call->operands.count; k++) {
        const Symbol *parameter = callee->parameters.items[k];
        if ((!type_is_scalar(parameter->type) && parameter->type->kind != TYPE_RECORD) ||
            !read_plain(finder, frame, operand(call, k), run))
            return false;
        for (const Type *type = parameter->array ? parameter->array : parameter->type; type;
             type = type->element)
            if (type->extent && type->extent->length &&
                !read_plain(finder, NULL, type->extent->length, run))
                return false;
    }
    Frame inner = new_frame(finder, callee, depth);
    RegionRun body = {0};
    if (!read_run(finder, &inner, callee->body, &body) || !body.waits.awaited.count)
        return false;
    vector_each(parameter, &callee->parameters)
        end_variable(finder, &body, *parameter);
    body.may_return = false;
    return extend_region_run(finder, run, &body);
}

/* A copy of `expr`, with a constant in place of the first call that it surely makes. */
static const Expr *take_call(Arena *arena, const Expr *expr, const Expr **call) {
    bool is_call = expr->kind == EXPR_CALL;
    if (*call || expr->kind == EXPR_CONDITIONAL || expr->kind == EXPR_LOGICAL ||
        (is_call && find_builtin(expr->symbol).kind == BUILTIN_HINT))
        return expr;
    Expr *rest = arena_copy(arena, expr, sizeof *expr);
    if (is_call && !is_pure_builtin(expr->symbol)) {
        *call = expr;
        *rest = (Expr){EXPR_INTEGER, .type = expr->type};
    } else {
        rest->operands = (Exprs){0};
        vector_each(each, &expr->operands)
            vector_push(arena, &rest->operands, take_call(arena, *each, call));
    }
    return rest;
}

/* As in `norm / dot(p, w)`. C may evaluate what stands around the call before it, or after. */
static bool read_value(const UnitFinder *finder, const Frame *frame, const Expr *value,
                       RegionRun *run) {
    const Expr *call = NULL, *rest = take_call(finder->front->arena, value, &call);
    return read_plain(finder, frame, rest, run) &&
           (!call || (read_call(finder, frame, call, run) && read_plain(finder, frame, rest, run)));
}

static bool is_plain_local(const Symbol *symbol) {
    return !symbol->is_global && !symbol->is_static && !symbol->type->is_volatile &&
           type_is_scalar(symbol->type);
}

/* What an assignment reads on its left side; or NULL. */
static const Expr *read_on_left(const Expr *assignment) {
    const Expr *target = operand(assignment, 0);
    if (assignment->kind == EXPR_UPDATE)
        return target;
    while (target->kind == EXPR_MEMBER)
        target = operand(target, 0);
    return as_variable(target)                ? NULL
           : target->kind == EXPR_DEREFERENCE ? operand(target, 0)
                                              : target;
}

/* As in `time += dt;`, `old = u, u = v, v = old;` or `*total += sum;`. */
static bool read_effects(const UnitFinder *finder, const Frame *frame, const Expr *expr,
                         RegionRun *run) {
    if (expr->kind == EXPR_COMMA)
        return read_effects(finder, frame, operand(expr, 0), run) &&
               read_effects(finder, frame, operand(expr, 1), run);
    if (expr->kind != EXPR_ASSIGN && expr->kind != EXPR_UPDATE)
        return read_value(finder, frame, expr, run);
    Symbol *target = as_variable(operand(expr, 0));
    RegionRun store = {0};
    if (target && is_plain_local(target) &&
        !use_of(frame ? &frame->uses : &finder->uses, target).is_addressed)
        symbols_add(finder->front->arena, &store.host.assigned, target);
    else
        store.host.assigns_memory = true;
    return type_is_scalar(expr->type) && read_plain(finder, frame, read_on_left(expr), run) &&
           read_value(finder, frame, operand(expr, 1), run) &&
           extend_region_run(finder, run, &store);
}

/* ---- Statements ---- */

static bool is_constant_table(const Type *type) {
    return type->is_const || (type->kind == TYPE_ARRAY && is_constant_table(type->element));
}

/* Of scalars, as in `int i, last = n - 1;`, or of a callee's static constants. */
static bool read_declaration(const UnitFinder *finder, const Frame *frame, const Stmt *declaration,
                             RegionRun *run) {
    const Source *source = finder->front->source;
    vector_each(child, &declaration->children) {
        const Symbol *symbol = (*child)->kind == STMT_DECLARE ? (*child)->symbol : NULL;
        if (frame && symbol && symbol->is_static && is_constant_table(symbol->type))
            continue;
        if (!symbol || !is_plain_local(symbol) || symbol->type->is_variable ||
            (symbol->initializer && !read_value(finder, frame, symbol->initializer, run)))
            return false;
    }
    return !memmem(source->text + declaration->start, declaration->end - declaration->start,
                   "cleanup", strlen("cleanup"));
}

bool is_declaration(const Stmt *statement) {
    return statement->kind == STMT_BLOCK && statement->is_declaration;
}

static bool read_block(const UnitFinder *finder, const Frame *frame, const Stmt *block,
                       RegionRun *run) {
    const Source *source = finder->front->source;
    unsigned at = block->start;
    vector_each(child, &block->children) {
        RegionRun next = {0};
        if (!is_blank_between(source, at, (*child)->start) ||
            !read_run(finder, frame, *child, &next) || !extend_region_run(finder, run, &next))
            return false;
        at = (*child)->end;
    }
    vector_each(child, &block->children)
        for (int k = 0; is_declaration(*child) && k < (*child)->children.count; k++)
            end_variable(finder, run, (*child)->children.items[k]->symbol);
    return block->children.count && is_blank_between(source, at, block->end);
}

static bool read_return(const UnitFinder *finder, const Frame *frame, const Stmt *statement,
                        RegionRun *run) {
    bool is_plain =
        frame && (!statement->value || read_value(finder, frame, statement->value, run));
    run->may_return = true;
    return is_plain;
}

/* An arm may be NULL. The second is taken to follow the first, which can only add waits. */
static bool read_branch(const UnitFinder *finder, const Frame *frame, const Stmt *branch,
                        RegionRun *run) {
    if (!read_plain(finder, frame, branch->value, run))
        return false;
    for (int k = 0; k < 2; k++) {
        const Stmt *arm = k ? branch->otherwise : branch->body;
        RegionRun next = {0};
        if (arm && (follows_pragma(finder->front->source, arm->start) ||
                    !read_run(finder, frame, arm, &next)))
            return false;
        waits_make_optional(&next.waits);
        if (!extend_region_run(finder, run, &next))
            return false;
    }
    return true;
}

static bool read_inner_loop(const UnitFinder *finder, const Frame *frame, const Stmt *loop,
                            RegionRun *run);

/* Fills the empty `run`, if the statement is one. */
static bool read_run(const UnitFinder *finder, const Frame *frame, const Stmt *statement,
                     RegionRun *run) {
    if (statement->kind == STMT_BLOCK)
        return statement->is_declaration ? read_declaration(finder, frame, statement, run)
                                         : read_block(finder, frame, statement, run);
    if (statement->kind == STMT_EXPRESSION)
        return read_effects(finder, frame, statement->value, run);
    if (statement->kind == STMT_RETURN)
        return read_return(finder, frame, statement, run);
    if (statement->kind == STMT_IF)
        return read_branch(finder, frame, statement, run);
    if (statement->kind == STMT_FOR)
        return read_inner_loop(finder, frame, statement, run);
    if (statement->kind != STMT_DIRECTIVE || !statement->body)
        return false;
    const Marker *marker = statement->marker;
    if (directive_is_compute(marker->directive))
        return read_region(finder, frame, statement, run);
    RegionRun body = {0};
    return marker->directive->kind == DIRECTIVE_DATA && only_says_present(marker) &&
           is_blank_between(finder->front->source, marker->end, statement->body->start) &&
           read_clauses(finder->front->arena, marker, run) &&
           read_run(finder, frame, statement->body, &body) && extend_region_run(finder, run, &body);
}

static bool has_unknown_code(Arena *arena, const Stmt *code) {
    bool found = false;
    each_statement(statement, arena, code)
        found |= (*statement)->kind == STMT_UNSUPPORTED;
    each_expr(expr, arena, code)
        found |= (*expr)->kind == EXPR_UNSUPPORTED || (*expr)->kind == EXPR_STATEMENTS;
    return found;
}

/* The loop's header may change only scalars to which no pointer leads. `steps_differ` is set if its
 * body reads one of them. */
static bool read_laps(const UnitFinder *finder, const Frame *frame, const Stmt *loop,
                      RegionRun *run, bool *steps_differ) {
    Arena *arena = finder->front->arena;
    if (!loop->value || follows_pragma(finder->front->source, loop->body->start) ||
        !read_run(finder, frame, loop->body, run) || !run->waits.awaited.count)
        return false;
    Stmt header = *loop;
    header.body = NULL;
    Uses uses = statement_uses(arena, &header);
    vector_each(symbol, &uses.symbols) {
        if (!may_change(&uses, *symbol))
            continue;
        if (is_exposed(frame ? &frame->uses : &finder->uses, *symbol) ||
            !type_is_scalar((*symbol)->type))
            return false;
        *steps_differ |= symbols_have(&run->host.read, *symbol);
        symbols_add(arena, &run->host.assigned, *symbol);
    }
    if (uses.calls || uses.is_volatile || uses.stores_reals || uses.stores_others ||
        has_unknown_code(arena, &header))
        return false;
    effects_add_read(arena, &run->host, loop->value);
    effects_add_read(arena, &run->host, loop->step);
    make_way(finder, run, &run->host);
    return true;
}

static bool read_inner_loop(const UnitFinder *finder, const Frame *frame, const Stmt *loop,
                            RegionRun *run) {
    RegionRun laps = {0};
    bool steps_differ = false;
    return (!loop->setup || read_run(finder, frame, loop->setup, run)) &&
           read_laps(finder, frame, loop, &laps, &steps_differ) &&
           waits_take_inner_loop(&laps.waits, steps_differ) &&
           extend_region_run(finder, run, &laps);
}

/* OpenMP may have collapsed the loop with one around it. */
bool read_unit_loop(const UnitFinder *finder, const Stmt *loop, RegionRun *run) {
    const char *before = finder->front->source->text + finder->function->start;
    return loop->kind == STMT_FOR && read_laps(finder, NULL, loop, run, &(bool){false}) &&
           !run->waits.is_open &&
           !memmem(before, loop->start - finder->function->start, "collapse", strlen("collapse"));
}

bool may_start_unit(const UnitFinder *finder, const Stmt *statement) {
    const Source *source = finder->front->source;
    return !follows_pragma(source, statement->start) &&
           !has_errors(source, statement->start, statement->end);
}

/* A `return` may end a unit and its block. It waits, since the unit's variables end first. */
bool read_unit_child(const UnitFinder *finder, const Stmt *block, int k, RegionRun *run) {
    const Stmt *child = block->children.items[k];
    if (child->kind != STMT_RETURN)
        return child->kind != STMT_FOR && read_run(finder, NULL, child, run);
    if (k < block->children.count - 1 || !child->value ||
        !read_value(finder, NULL, child->value, run) || !run->waits.awaited.count)
        return false;
    await_held(run);
    return true;
}

bool is_made_of_regions(const UnitFinder *finder) {
    RegionRun run = {0};
    Frame frame = new_frame(finder, finder->function, 1);
    return read_run(finder, &frame, finder->function->body, &run) && run.waits.awaited.count;
}
