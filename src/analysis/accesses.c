#include "analysis/accesses.h"

#include "analysis/effects.h"
#include "analysis/reductions.h"
#include "base/table.h"
#include "ir/build.h"
#include "ir/library.h"
#include "ir/walk.h"

/* Larger definitions stay in their variables, so that trees cannot multiply. */
enum { LARGEST_DEFINITION = 64 };

typedef struct {
    AccessList *list;
    const Pointers *pointers;
    VarSet read;        /* anywhere in the code, but by the atomic update that assigns it */
    VarSet reassigned;  /* by more than one statement */
    Table *definitions; /* by variable, of those that hold here */
    const IrStmt *statement;
    IrBlock rest;
    LoopLevel *level, *bound_of;
    bool is_certain;
} AccessWalk;

bool is_within(const LoopLevel *inner, const LoopLevel *level) {
    while (inner && inner != level)
        inner = inner->outer;
    return inner != NULL;
}

const LoopLevel *level_around(const Access *access, const IrStmt *loop) {
    const LoopLevel *level = access->level;
    while (level && level->loop != loop)
        level = level->outer;
    return level;
}

const char *access_name(Arena *arena, const Access *access) {
    const IrExpr *base = address_base(access->address), *root = base;
    while (root->op == IR_LOAD)
        root = address_base(root->operands[0]);
    const IrVar *named =
        root->op == IR_VARIABLE && root->variable->name ? root->variable : access->origin;
    if (!named || !named->name)
        return "memory";
    return arena_format(arena, base == root ? "'%s'" : "what a pointer in '%s' leads to",
                        named->name);
}

/* ---- Definitions ---- */

static const IrExpr *definition_of(const IrExpr *expr, void *context) {
    const AccessWalk *walk = context;
    const IrExpr *value =
        expr->op == IR_VARIABLE ? table_get(walk->definitions, expr->variable) : NULL;
    return value ? value : expr;
}

/* Whether its variables keep their values for the rest of this iteration of the walk's level. */
static bool is_settled(const AccessWalk *walk, const IrExpr *expr) {
    for (int k = 0; k < expr->operand_count; k++)
        if (!is_settled(walk, expr->operands[k]))
            return false;
    if (expr->op != IR_VARIABLE)
        return true;
    const LoopLevel *level = walk->level;
    while (level && level->loop->variable != expr->variable)
        level = level->outer;
    return level || !set_has(walk->list->varying, expr->variable);
}

/* As in `double *row = rows[i];`. It holds to the end of the block. */
static void note_definition(AccessWalk *walk, const IrStmt *statement) {
    const IrVar *variable = statement->variable;
    if (statement->kind != IR_ASSIGN || set_has(walk->reassigned, variable) ||
        (!ir_is_integer(variable->type) && variable->type != IR_POINTER) ||
        statement->operands.items[0]->size > LARGEST_DEFINITION)
        return;
    const IrExpr *value =
        ir_map(walk->list->scope, statement->operands.items[0], definition_of, walk);
    if (value->size <= LARGEST_DEFINITION && is_settled(walk, value))
        table_set(walk->definitions, variable, (void *)value);
}

/* ---- The walk ---- */

void note_obstacle(AccessList *list, LoopLevel *level, const IrStmt *statement) {
    for (; level && !level->obstacle; level = level->outer)
        level->obstacle = statement;
    list->obstacle = list->obstacle ? list->obstacle : statement;
}

static Access *add_access(AccessWalk *walk, const IrExpr *address, IrType type, bool writes) {
    AccessList *list = walk->list;
    const IrExpr *base = address_base(address), *row = definition_of(base, walk);
    Access access = {address,
                     walk->definitions->count ? ir_map(list->scope, address, definition_of, walk)
                                              : address,
                     pointers_base(walk->pointers, address),
                     type,
                     type == IR_VOID ? UNKNOWN_BYTES : ir_type_bytes(type),
                     walk->statement,
                     walk->rest,
                     walk->level,
                     walk->bound_of,
                     .writes = writes,
                     .is_certain = walk->is_certain};
    if (row->op == IR_LOAD && (row == base || !row->operands[0]->has_load))
        access.row = row;
    vector_push(list->arena, &list->accesses, access);
    return &list->accesses.items[list->accesses.count - 1];
}

static void walk_expr(AccessWalk *walk, const IrExpr *expr) {
    bool was_certain = walk->is_certain;
    for (int k = 0; k < expr->operand_count; k++) {
        walk_expr(walk, expr->operands[k]);
        walk->is_certain &= !ir_is_lazy(expr->op);
    }
    walk->is_certain = was_certain;
    if (expr->flags & IR_VOLATILE)
        note_obstacle(walk->list, walk->level, walk->statement);
    if (expr->op == IR_LOAD)
        add_access(walk, expr->operands[0], expr->type, false)->load = expr;
    if (was_certain && !ir_is_real(expr->type) && (may_trap(expr) || may_raise(expr)))
        vector_push(walk->list->arena, &walk->list->certain_values,
                    (CertainValue){expr, walk->level});
}

static void walk_atomic(AccessWalk *walk, const IrStmt *atomic) {
    const IrVar *old = atomic->variable;
    const IrExpr *value = atomic->operands.count > 1 ? atomic->operands.items[1] : NULL;
    IrReducer op =
        value && old && !set_has(walk->read, old) ? folding_of(value, old) : IR_NO_REDUCER;
    for (int writes = !old; writes <= (value != NULL); writes++)
        add_access(walk, atomic->operands.items[0], value ? value->type : old->type, writes)
            ->atomic_op = op;
}

static void walk_call(AccessWalk *walk, const IrStmt *call) {
    const IrLibraryFunction *library = call->callee.library;
    IrType stored = library ? library->stored : IR_VOID;
    if (stored == IR_VOID)
        note_obstacle(walk->list, walk->level, walk->statement);
    for (int writes = stored != IR_VOID; writes < 2; writes++) {
        if (!library)
            add_access(walk, ir_integer(walk->list->scope, IR_POINTER, 0), IR_VOID, writes);
        vector_each(argument, &call->operands) {
            if (library && (*argument)->type == IR_POINTER && (*argument)->op != IR_STRING)
                add_access(walk, *argument, stored, writes);
        }
    }
}

static void walk_block(AccessWalk walk, const IrBlock *block);

static void walk_statement(AccessWalk walk, IrStmt *statement) {
    AccessList *list = walk.list;
    const IrExpr *const *operands = statement->operands.items;
    IrStmtKind kind = statement->kind;
    walk.statement = statement;
    if (kind == IR_FOR) {
        walk.bound_of = arena_new(list->arena, LoopLevel);
        *walk.bound_of = (LoopLevel){.loop = statement, .outer = walk.level};
        vector_push(list->arena, &list->levels, walk.bound_of);
    }
    vector_each(operand, &statement->operands)
        walk_expr(&walk, *operand);
    if (statement->flags & IR_VOLATILE)
        note_obstacle(list, walk.level, statement);
    if (kind == IR_STORE)
        add_access(&walk, operands[0], operands[1]->type, true);
    if (kind == IR_ATOMIC)
        walk_atomic(&walk, statement);
    if (kind == IR_CALL)
        walk_call(&walk, statement);
    for (int side = kind == IR_COPY; side >= 0 && (kind == IR_COPY || kind == IR_ZERO); side--) {
        const IrExpr *size = operands[statement->operands.count - 1];
        add_access(&walk, operands[side], IR_VOID, side == 0)->bytes =
            size->op == IR_CONSTANT ? size->constant.integer : UNKNOWN_BYTES;
    }
    walk.level = kind == IR_FOR ? walk.bound_of : walk.level;
    walk.bound_of = NULL;
    walk.is_certain &= kind == IR_FOR;
    walk_block(walk, &statement->body);
    walk_block(walk, &statement->otherwise);
}

static void walk_block(AccessWalk walk, const IrBlock *block) {
    for (int k = 0; k < block->count; k++) {
        IrBlock one = ir_slice(block, k, 1);
        /* What a jump skips inside a branch, or in a loop that runs as a whole, is found there. */
        IrStmtKind kind = block->items[k]->kind;
        bool starts = kind == IR_IF || (kind == IR_FOR && !walk.level) ||
                      ir_is_parallel_loop(block->items[k]);
        bool jumps = walk.is_certain && (ir_contains(&one, IR_GOTO) || ir_contains(&one, IR_CALL));
        walk.is_certain &= !jumps || starts;
        walk.rest = ir_slice(block, k + 1, block->count - k - 1);
        walk_statement(walk, block->items[k]);
        walk.is_certain &= !jumps;
        note_definition(&walk, block->items[k]);
    }
    vector_each(statement, block)
        if ((*statement)->kind == IR_ASSIGN && table_get(walk.definitions, (*statement)->variable))
            table_set(walk.definitions, (*statement)->variable, NULL);
}

AccessList list_accesses(IrScope *scope, Arena *arena, const Pointers *pointers,
                         const IrBlock *code) {
    IrScope sets = {arena, .variable_count = scope->variable_count};
    AccessList list = {scope, arena, .varying = variables_assigned(&sets, code)};
    AccessWalk walk = {&list,
                       pointers,
                       set_new(&sets),
                       variables_reassigned(&sets, code),
                       &(Table){.arena = arena},
                       .is_certain = true};
    ir_each_statement(statement, arena, code) {
        const IrVar *own = (*statement)->kind == IR_ATOMIC ? (*statement)->variable : NULL;
        bool was_read = own && set_has(walk.read, own);
        vector_each(operand, &(*statement)->operands)
            set_add_reads(walk.read, *operand);
        if (own && !was_read)
            set_remove(walk.read, own);
    }
    walk_block(walk, code);
    return list;
}

AccessList accesses_of(IrScope *scope, const IrBlock *body) {
    Pointers pointers = pointers_trace(scope, body);
    return list_accesses(scope, scope->arena, &pointers, body);
}
