#include "prepare/flat_indices.h"

#include "analysis/iteration.h"
#include "analysis/polynomial.h"
#include "ir/walk.h"
#include "prepare/launch_program.h"
#include "transform/scalar/private_memory.h"
#include "transform/scalar/simplify.h"

#include <stdlib.h>

/* A smaller constant picks a component or a colour, and dividing by it costs little. */
enum { SHORTEST_ROW = 8 };

typedef struct {
    IrScope *scope;
    VarSet parameters;
    IrExprs assumed;
    const char *name; /* of the flat index */
    int depth, added; /* loops of the nest */
} Unflattening;

/* One loop as two: its dividends are `row * length + column`. */
typedef struct {
    Unflattening *nest;
    IrScope *scope;
    const IrStmt *loop;
    const IrExpr *start, *length; /* the first dividend, and the divisor */
    const IrVar *row, *column;
    IrRenaming flat; /* gives the old index in the new ones */
} IndexSplit;

/* ---- Integers ---- */

/* The value as an I64 or I32, for one that is known to fit both. */
static const IrExpr *as_type(IrScope *scope, IrType type, const IrExpr *value) {
    while (value->op == IR_CAST && ir_is_integer(value->operands[0]->type) &&
           (value->flags & IR_EXACT || ir_type_bytes(value->type) == 8))
        value = value->operands[0];
    return exact_cast(scope, type, value);
}

static const IrExpr *wide(IrScope *scope, const IrExpr *value) {
    return ir_cast(scope, IR_I64, value);
}

/* An I64 that has the same low 32 bits, and no operation that hides a sum from polynomial_of. */
static const IrExpr *low_bits(IrScope *scope, const IrExpr *value) {
    const IrExpr *const *of = value->operands;
    if (ir_type_bytes(value->type) < 4)
        return wide(scope, value);
    if (value->op == IR_CAST && ir_is_integer(of[0]->type))
        return low_bits(scope, of[0]);
    if (value->op == IR_ADD || value->op == IR_SUBTRACT || value->op == IR_MULTIPLY)
        return ir_binary(scope, value->op, low_bits(scope, of[0]), low_bits(scope, of[1]));
    return value->op == IR_CONSTANT ? wide(scope, ir_cast(scope, IR_I32, value))
                                    : wide(scope, value);
}

/* Equal to the value, modulo the range of its type. */
static Polynomial residue_of(IrScope *scope, const IrExpr *value) {
    return polynomial_of(scope->arena,
                         ir_type_bytes(value->type) == 8 ? value : low_bits(scope, value));
}

static bool look_alike(IrScope *scope, const IrExpr *a, const IrExpr *b) {
    return polynomials_equal(polynomial_of(scope->arena, low_bits(scope, a)),
                             polynomial_of(scope->arena, low_bits(scope, b)));
}

static void list_factors(Arena *arena, const IrExpr *value, IrExprs *factors) {
    bool is_cast = value->op == IR_CAST && ir_is_integer(value->operands[0]->type);
    for (int k = 0; (is_cast || value->op == IR_MULTIPLY) && k < value->operand_count; k++)
        list_factors(arena, value->operands[k], factors);
    if (!is_cast && value->op != IR_MULTIPLY)
        vector_push(arena, factors, value);
}

/* Whether `divisor` looks like a factor of `value`; `rest` gets the others. */
static bool cancel_factors(IrScope *scope, const IrExpr *value, const IrExpr *divisor,
                           IrExprs *rest) {
    IrExprs wanted = {0};
    list_factors(scope->arena, value, rest);
    list_factors(scope->arena, divisor, &wanted);
    vector_each(factor, &wanted) {
        const IrExpr **own = rest->items, **end = own + rest->count;
        bool is_number = (*factor)->op == IR_CONSTANT && (*factor)->constant.integer > 0;
        while (own < end && !look_alike(scope, *own, *factor) &&
               !(is_number && (*own)->op == IR_CONSTANT &&
                 (*own)->constant.integer % (*factor)->constant.integer == 0))
            own++;
        if (own == end)
            return false;
        *own = ir_integer(scope, IR_I64,
                          is_number && (*own)->op == IR_CONSTANT
                              ? (*own)->constant.integer / (*factor)->constant.integer
                              : 1);
    }
    return true;
}

static bool has_factor(IrScope *scope, const IrExpr *value, const IrExpr *divisor) {
    return cancel_factors(scope, value, divisor, &(IrExprs){0});
}

/* ---- What the launch tests ---- */

static void assume(Unflattening *nest, IrOp comparison, const IrExpr *a, const IrExpr *b) {
    const IrExpr *holds =
        ir_binary(nest->scope, comparison, wide(nest->scope, a), wide(nest->scope, b));
    bool is_known = ir_is_constant(holds, 1) || (comparison != IR_LESS && ir_expr_equal(a, b));
    vector_each(earlier, &nest->assumed)
        is_known |= ir_expr_equal(*earlier, holds);
    if (!is_known)
        vector_push(nest->scope->arena, &nest->assumed, holds);
}

/* Gives it as an I32. */
static const IrExpr *assume_small(Unflattening *nest, int least, const IrExpr *value) {
    IrScope *scope = nest->scope;
    assume(nest, IR_LESS_EQUAL, ir_integer(scope, IR_I64, least), value);
    if (value->type != IR_I32)
        assume(nest, IR_LESS_EQUAL, value, ir_integer(scope, IR_I64, INT32_MAX));
    return as_type(scope, IR_I32, value);
}

/* An I32. It is made of the program's own factors where it can be, as a nest's bounds would be. */
static const IrExpr *assume_quotient(Unflattening *nest, const IrExpr *value,
                                     const IrExpr *divisor) {
    IrScope *scope = nest->scope;
    IrExprs factors = {0};
    const IrExpr *length = wide(scope, assume_small(nest, 1, divisor));
    if (!cancel_factors(scope, value, divisor, &factors)) {
        factors = (IrExprs){0};
        /* It cannot trap, so tests of dependences may evaluate it. */
        vector_push(scope->arena, &factors,
                    ir_binary(scope, IR_DIVIDE, wide(scope, value),
                              ir_binary_with(scope, IR_MAX, length, 1)));
    }
    const IrExpr *quotient = ir_integer(scope, IR_I32, 1), *whole = wide(scope, quotient);
    vector_each(factor, &factors) {
        const IrExpr *small = assume_small(nest, 0, *factor);
        whole = ir_binary(scope, IR_MULTIPLY, whole, wide(scope, *factor));
        assume_small(nest, 0, whole);
        quotient = ir_binary(scope, IR_MULTIPLY, quotient, small);
    }
    assume(nest, IR_EQUAL, ir_binary(scope, IR_MULTIPLY, whole, length), value);
    return quotient;
}

static const IrExpr *span_of_loop(IrScope *scope, const IrStmt *loop) {
    const IrExpr *first = loop->operands.items[IR_FOR_FIRST],
                 *end = loop->operands.items[IR_FOR_END];
    /* As `do n = 1, count` ends at `count + 1`. */
    if (end->op == IR_ADD && ir_is_signed(end->type) &&
        polynomials_equal(residue_of(scope, end->operands[1]), residue_of(scope, first)))
        return wide(scope, end->operands[0]);
    return ir_binary(scope, IR_SUBTRACT, wide(scope, end), wide(scope, first));
}

/* ---- Divisions ---- */

bool is_long_quotient(const IrExpr *expr) {
    const IrExpr *divisor = expr->operands[1];
    return expr->op == IR_DIVIDE && ir_is_integer(expr->type) &&
           (divisor->op != IR_CONSTANT || divisor->constant.integer >= SHORTEST_ROW);
}

static bool is_division(const Unflattening *nest, const IrExpr *expr) {
    return (expr->op == IR_DIVIDE || expr->op == IR_REMAINDER) && ir_is_integer(expr->type) &&
           ir_type_bytes(expr->type) >= 4 &&
           is_known_at_launch(expr->operands[1], nest->parameters);
}

/* The first value of a division's dividend, if that goes in step with the loop's index; or NULL. */
static const IrExpr *first_dividend(const Unflattening *nest, const IrStmt *loop,
                                    const IrExpr *expr) {
    IrScope *scope = nest->scope;
    if (!is_division(nest, expr) || !ir_mentions(expr->operands[0], loop->variable))
        return NULL;
    Polynomial dividend = residue_of(scope, expr->operands[0]);
    IrRenaming at_first = ir_new_renaming(scope, scope->variable_count);
    at_first.values[loop->variable->id] = loop->operands.items[IR_FOR_FIRST];
    const IrExpr *start = ir_substitute(&at_first, expr->operands[0]);
    int64_t slope;
    if (!polynomial_slope(&dividend, loop->variable, &slope) || slope != 1 ||
        !is_known_at_launch(start, nest->parameters))
        return NULL;
    return is_zero(residue_of(scope, start)) ? ir_integer(scope, start->type, 0) : start;
}

static const IrExpr *without_casts(const IrExpr *value) {
    while (value->op == IR_CAST && ir_is_integer(value->operands[0]->type) &&
           ir_is_integer(value->type) && ir_type_bytes(value->type) >= 4)
        value = value->operands[0];
    return value;
}

/* Of the index's quotients, the one that looks outermost: its divisor is a multiple of the others,
 * or else it is not divided further. NULL if there is none. */
static const IrExpr *outermost_quotient(const Unflattening *nest, const IrStmt *loop,
                                        const IrExprs *all) {
    const IrExpr *best = NULL;
    bool best_is_divided = false;
    vector_each(item, all) {
        const IrExpr *divisor = (*item)->operands[1];
        if (!is_long_quotient(*item) || !first_dividend(nest, loop, *item))
            continue;
        bool is_divided = false;
        vector_each(other, all)
            is_divided |= is_division(nest, *other) &&
                          ir_expr_equal(without_casts((*other)->operands[0]), *item);
        if (!best || (!has_factor(nest->scope, best->operands[1], divisor) &&
                      (has_factor(nest->scope, divisor, best->operands[1]) ||
                       best_is_divided > is_divided))) {
            best = *item;
            best_is_divided = is_divided;
        }
    }
    return best;
}

/* ---- Rewriting a body ---- */

/* Whether the division's dividend is the split's, and its divisor goes into the length. */
static bool divides_rows(const IndexSplit *split, const IrExpr *division) {
    IrScope *scope = split->scope;
    const IrExpr *start = first_dividend(split->nest, split->loop, division);
    const IrExpr *divisor = division->operands[1];
    if (!start || !look_alike(scope, start, split->start) ||
        (!has_factor(scope, split->length, divisor) &&
         (divisor->op == IR_CONSTANT || has_factor(scope, divisor, split->length))))
        return false;
    assume(split->nest, IR_EQUAL, start, split->start);
    if (ir_type_bytes(division->type) < 8)
        assume_small(
            split->nest, 0,
            ir_binary(scope, IR_ADD, wide(scope, start), span_of_loop(scope, split->loop)));
    return true;
}

/* `x / nx` and `x % nx`, where `nx` goes into the length. */
static const IrExpr *split_division(const IndexSplit *split, const IrExpr *division) {
    IrScope *scope = split->scope;
    const IrExpr *row = ir_use(scope, split->row), *column = ir_use(scope, split->column);
    const IrExpr *times = assume_quotient(split->nest, split->length, division->operands[1]);
    IrType type = division->type;
    if (ir_is_constant(times, 1))
        return exact_cast(scope, type, division->op == IR_DIVIDE ? row : column);
    const IrExpr *within = exact_cast(
        scope, type,
        ir_binary(scope, division->op, column, as_type(scope, IR_I32, division->operands[1])));
    if (division->op == IR_REMAINDER)
        return within;
    return ir_binary(
        scope, IR_ADD,
        ir_binary(scope, IR_MULTIPLY, exact_cast(scope, type, row), exact_cast(scope, type, times)),
        within);
}

/* `x / nx % ny`, where rows are longer than `nx`; or NULL. */
static const IrExpr *split_middle_index(const IndexSplit *split, const IrExpr *expr) {
    IrScope *scope = split->scope;
    const IrExpr *inner =
        expr->op == IR_REMAINDER && is_division(split->nest, expr) ? expr->operands[0] : NULL;
    if (!inner || inner->op != IR_DIVIDE || look_alike(scope, inner->operands[1], split->length) ||
        !divides_rows(split, inner))
        return NULL;
    const IrExpr *divisor = inner->operands[1], *modulus = expr->operands[1];
    assume_quotient(split->nest, assume_quotient(split->nest, split->length, divisor), modulus);
    const IrExpr *quotient =
        ir_binary(scope, IR_DIVIDE, ir_use(scope, split->column), as_type(scope, IR_I32, divisor));
    return exact_cast(scope, expr->type,
                      ir_binary(scope, IR_REMAINDER, quotient, as_type(scope, IR_I32, modulus)));
}

/* `n - row * nx`, without the row; or itself. */
static const IrExpr *cancel_row(const IndexSplit *split, const IrExpr *sum) {
    IrScope *scope = split->scope;
    if (!ir_is_integer(sum->type) || ir_type_bytes(sum->type) < 4 || sum->has_load ||
        !ir_mentions(sum, split->row) || !ir_mentions(sum, split->loop->variable))
        return sum;
    Polynomial rest = residue_of(scope, ir_substitute(&split->flat, sum));
    const IrExpr *total = ir_integer(scope, sum->type, rest.constant);
    vector_each(term, &rest.terms) {
        const IrExpr *product = ir_integer(scope, sum->type, llabs(term->coefficient));
        for (int k = 0; k < term->degree; k++)
            product = ir_binary(scope, IR_MULTIPLY, product,
                                ir_is_variable(term->atoms[k], split->column)
                                    ? exact_cast(scope, sum->type, term->atoms[k])
                                    : ir_cast(scope, sum->type, term->atoms[k]));
        total = ir_binary(scope, term->coefficient < 0 ? IR_SUBTRACT : IR_ADD, total, product);
    }
    return ir_mentions(total, split->row) ? sum : total;
}

/* `(int)(long)row`, or `(long)(unsigned)row`, with one cast. */
static const IrExpr *drop_casts(const IndexSplit *split, const IrExpr *expr) {
    const IrExpr *index = without_casts(expr);
    return ir_is_variable(index, split->row) || ir_is_variable(index, split->column)
               ? exact_cast(split->scope, expr->type, index)
               : expr;
}

static const IrExpr *split_expr(const IndexSplit *split, const IrExpr *expr) {
    if (!expr->operand_count || !ir_mentions(expr, split->loop->variable))
        return expr;
    const IrExpr *middle = split_middle_index(split, expr), *operands[IR_MAX_OPERANDS];
    if (middle || divides_rows(split, expr))
        return middle ? middle : split_division(split, expr);
    for (int k = 0; k < expr->operand_count; k++)
        operands[k] = split_expr(split, expr->operands[k]);
    expr = drop_casts(split, ir_with_operands(split->scope, expr, operands));
    return expr->op == IR_ADD || expr->op == IR_SUBTRACT ? cancel_row(split, expr) : expr;
}

/* ---- Loops ---- */

/* The old index. It is as far from its first value as the dividend is from `start`. */
static const IrExpr *flat_index(const IndexSplit *split, const IrExpr *length) {
    IrScope *scope = split->scope;
    const IrExpr *first = split->loop->operands.items[IR_FOR_FIRST],
                 *start = wide(scope, split->start);
    IrType type = ir_type_bytes(first->type) == 8 ? IR_I64 : IR_I32;
    const IrExpr *index =
        ir_binary(scope, IR_ADD,
                  ir_binary(scope, IR_MULTIPLY, exact_cast(scope, type, ir_use(scope, split->row)),
                            as_type(scope, type, length)),
                  exact_cast(scope, type, ir_use(scope, split->column)));
    assume(split->nest, IR_LESS_EQUAL, ir_integer(scope, IR_I64, 0), first);
    if (type == IR_I32) {
        assume_small(split->nest, 0, split->loop->operands.items[IR_FOR_END]);
        assume_small(split->nest, 0,
                     ir_binary(scope, IR_ADD, start, span_of_loop(scope, split->loop)));
    }
    if (!ir_expr_equal(wide(scope, first), start))
        index = ir_binary(scope, IR_ADD, index,
                          ir_binary(scope, IR_SUBTRACT, as_type(scope, type, first),
                                    as_type(scope, type, start)));
    return exact_cast(scope, first->type, index);
}

static void set_range(IrScope *scope, IrStmt *loop, const IrVar *index, const IrExpr *first,
                      const IrExpr *count) {
    loop->variable = index;
    loop->operands.items[IR_FOR_FIRST] = first;
    loop->operands.items[IR_FOR_END] = ir_binary(scope, IR_ADD, first, count);
    loop->operands.items[IR_FOR_STEP] = ir_integer(scope, IR_I32, 1);
}

/* Makes the loop that of the rows, and gives that of the columns. NULL, with nothing changed,
 * unless the body uses both. */
static IrStmt *split_loop(Unflattening *nest, IrStmt *loop, const IrExpr *quotient) {
    IrScope *scope = nest->scope;
    Arena *arena = scope->arena;
    int assumed = nest->assumed.count;
    const char *name = arena_format(arena, "%s_%d", nest->name, nest->added + 1);
    IndexSplit split = {nest,
                        scope,
                        loop,
                        first_dividend(nest, loop, quotient),
                        quotient->operands[1],
                        ir_new_scalar(scope, name, IR_I32),
                        ir_new_scalar(scope, loop->variable->name, IR_I32),
                        ir_new_renaming(scope, scope->variable_count)};
    const IrExpr *count = assume_quotient(nest, span_of_loop(scope, loop), split.length);
    const IrExpr *first = ir_is_constant(split.start, 0)
                              ? ir_integer(scope, IR_I32, 0)
                              : assume_quotient(nest, split.start, split.length);
    const IrExpr *length = as_type(scope, IR_I32, split.length);
    if (!ir_is_constant(first, 0))
        assume_small(nest, 0, ir_binary(scope, IR_ADD, wide(scope, first), wide(scope, count)));
    split.flat.values[loop->variable->id] = flat_index(&split, split.length);
    IrBlock body = ir_clone(scope, &loop->body);
    ir_each_statement(statement, arena, &body)
        vector_each(operand, &(*statement)->operands)
            *operand = split_expr(&split, *operand);
    if (!block_reads(&body, split.column)) {
        nest->assumed.count = assumed;
        return NULL;
    }
    IrStmt *inner = ir_clone_head(&(IrRenaming){.scope = scope}, loop);
    ir_clone_into(&split.flat, &body, &inner->body);
    propagate(scope, &inner->body);
    inner->loop.collapsed = true;
    inner->loop.reductions = (IrReductions){0};
    set_range(scope, inner, split.column, ir_integer(scope, IR_I32, 0), length);
    set_range(scope, loop, split.row, first, count);
    loop->body = (IrBlock){0};
    vector_push(arena, &loop->body, inner);
    nest->added++;
    return inner;
}

typedef struct {
    Unflattening *nest;
    const IrStmt *loop;
} NewLoop;

/* Programs write `n / nx % ny` also where `ny` rows are all that there are. */
static const IrExpr *drop_modulus(const IrExpr *expr, void *context) {
    const NewLoop *rows = context;
    if (expr->op != IR_REMAINDER || !is_division(rows->nest, expr) ||
        !ir_is_variable(without_casts(expr->operands[0]), rows->loop->variable))
        return expr;
    const IrExpr *end = rows->loop->operands.items[IR_FOR_END], *modulus = expr->operands[1];
    bool is_guess = modulus->op != IR_CONSTANT && without_casts(end)->op == IR_DIVIDE;
    if (!is_guess && !look_alike(rows->nest->scope, end, modulus))
        return expr;
    assume(rows->nest, IR_LESS_EQUAL, end, modulus);
    return expr->operands[0];
}

/* `(int)((size_t)i + low)` as `i + low`, which subscripts can be compared by. */
static const IrExpr *narrow_index(const IrExpr *expr, void *context) {
    const NewLoop *own = context;
    IrScope *scope = own->nest->scope;
    const IrVar *index = own->loop->variable;
    if (expr->op != IR_CAST || expr->type != IR_I32 || !ir_is_integer(expr->operands[0]->type) ||
        expr->has_load || !ir_mentions(expr, index))
        return expr;
    Polynomial sum = residue_of(scope, expr);
    IrRenaming at_zero = ir_new_renaming(scope, scope->variable_count);
    at_zero.values[index->id] = ir_integer(scope, IR_I32, 0);
    const IrExpr *offset = ir_substitute(&at_zero, expr);
    int64_t slope;
    if (!polynomial_slope(&sum, index, &slope) || slope != 1 ||
        !is_known_at_launch(offset, own->nest->parameters))
        return expr;
    offset = without_casts(offset)->type == IR_I32 ? without_casts(offset) : offset;
    assume(own->nest, IR_LESS_EQUAL,
           ir_binary(scope, IR_ADD, wide(scope, offset),
                     wide(scope, own->loop->operands.items[IR_FOR_END])),
           ir_integer(scope, IR_I64, INT32_MAX));
    return ir_binary(scope, IR_ADD, ir_use(scope, index), offset);
}

typedef enum { AS_WRITTEN, OF_ROWS, OF_COLUMNS } LoopOrigin;

static void split_fully(Unflattening *nest, IrStmt *loop, LoopOrigin origin) {
    IrExprs all = ir_all_exprs(nest->scope->arena, &loop->body);
    const IrExpr *quotient =
        nest->depth + nest->added < NEST_MAX_DEPTH ? outermost_quotient(nest, loop, &all) : NULL;
    IrStmt *inner = quotient ? split_loop(nest, loop, quotient) : NULL;
    if (inner) {
        split_fully(nest, inner, OF_COLUMNS);
        split_fully(nest, loop, OF_ROWS);
        return;
    }
    if (origin == OF_ROWS)
        ir_map_block(nest->scope, &loop->body, drop_modulus, &(NewLoop){nest, loop});
    if (origin != AS_WRITTEN)
        ir_map_block(nest->scope, &loop->body, narrow_index, &(NewLoop){nest, loop});
}

static bool may_split(const Unflattening *nest, const IrStmt *loop) {
    IrExprs all = ir_all_exprs(nest->scope->arena, &loop->body);
    return counts_up_by_one(loop) && !loop->loop.chunk && !loop->loop.is_tiled &&
           is_known_at_launch(loop->operands.items[IR_FOR_FIRST], nest->parameters) &&
           is_known_at_launch(loop->operands.items[IR_FOR_END], nest->parameters) &&
           outermost_quotient(nest, loop, &all);
}

NestVersion split_nest(IrScope *scope, IrStmt *root, VarSet known) {
    Nest written = nest_at(root, true);
    Unflattening nest = {scope, known, .depth = written.depth};
    IrBlock one = ir_block_of(&root), copy = {0};
    for (int k = written.depth - 1; k >= 0; k--) {
        if (!may_split(&nest, written.loops[k]))
            continue;
        copy = copy.count ? copy : clone_with_own_slots(scope, &one);
        IrStmt *loop = nest_at(copy.items[0], true).loops[k];
        nest.name = loop->variable->name ? loop->variable->name : "index";
        split_fully(&nest, loop, AS_WRITTEN);
    }
    const IrExpr *condition = ir_integer(scope, IR_I32, 1);
    vector_each(assumed, &nest.assumed) {
        if (ir_is_constant(*assumed, 0))
            return (NestVersion){0};
        condition = ir_binary(scope, IR_LOGICAL_AND, condition, always_defined(scope, *assumed));
    }
    return (NestVersion){copy, condition, nest.name, nest.depth + nest.added, nest.added};
}
