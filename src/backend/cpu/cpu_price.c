/* What scalar and vector code cost, in cycles of a core that is not waiting for memory. The figures
 * are round throughputs of recent x86 cores; only their ratios decide anything. */
#include "backend/cpu/cpu_model.h"

#include "analysis/effects.h"
#include "backend/cpu/cpu_pipeline.h"
#include "backend/cpu/vector/vectorize.h"
#include "ir/library.h"

#include <math.h>

enum { ASSUMED_TRIPS = 16, ASSUMED_ROW = 1000 };
static const struct {
    double operation, load, store, division, call, fast_call;
} scalar = {0.4, 0.6, 1, 5, 32, 28},
  vector = {0.6, 1.2, 2, 10, 22 /* of one lane, beside the others */, 36};
static const double lane_move = 0.7, shuffle = 1, mispredicted_share = 6, trip = 1;
static const double masked_step = 1.6; /* against a whole one */
static const double idle_lanes = 2;    /* a loop that lanes leave one by one is so much longer */

static double price_of_expr(Pricing *pricing, const IrExpr *expr, bool is_address) {
    IrOp op = expr->op;
    bool is_load = op == IR_LOAD || op == IR_LOAD_LANES || op == IR_LOOKUP;
    const __typeof__(scalar) *rates = expr->lanes ? &vector : &scalar;
    double price = 0;
    for (int k = 0; k < expr->operand_count; k++)
        price +=
            price_of_expr(pricing, expr->operands[k], is_load || is_address || op == IR_SPREAD);
    if (expr->lanes && ir_type_bytes(expr->type) > pricing->widest)
        pricing->widest = ir_type_bytes(expr->type);
    if (is_load)
        return price + rates->load;
    if (op == IR_MATH && !is_instruction(expr) && !ir_is_integer(expr->operands[0]->type))
        return price + (expr->flags & IR_FAST              ? rates->fast_call
                        : expr->operands[0]->op == IR_LANE ? vector.call
                                                           : scalar.call);
    const IrExpr *divisor = expr->operands[1];
    if (may_trap(expr) && !(divisor->op == IR_SPREAD && divisor->operands[0]->op == IR_CONSTANT))
        return price + scalar.division * (expr->lanes ? 2 * expr->lanes : 1);
    if (ir_library_role(expr) == LIBRARY_SQUARE_ROOT || op == IR_DIVIDE || op == IR_REMAINDER)
        return price + rates->division / (ir_is_real(expr->type) ? 1 : 2);
    if (op == IR_LANE || op == IR_LANE_BITS)
        return price + lane_move;
    /* The C compiler turns the arithmetic of addresses into a few increments. */
    bool is_free =
        !expr->operand_count || op == IR_SPREAD || (is_address && !ir_is_real(expr->type));
    return is_free ? price : price + rates->operation;
}

static bool depends_on_data(const IrExpr *condition) {
    for (int k = 0; k < condition->operand_count; k++)
        if (depends_on_data(condition->operands[k]))
            return true;
    return condition->op == IR_LOAD || ir_is_real(condition->type);
}

static bool tests_lanes(const IrExpr *condition) {
    return condition->operand_count && condition->operands[0]->op == IR_LANE_BITS;
}

static double price_of_branch(Pricing *pricing, const IrStmt *branch) {
    const IrExpr *condition = branch->operands.items[0];
    double first = price_of_block(pricing, &branch->body);
    if (tests_lanes(condition) || branch->flags & IR_LIKELY)
        return first + trip;
    return (first + price_of_block(pricing, &branch->otherwise)) / 2 +
           (depends_on_data(condition) ? mispredicted_share : trip);
}

double typical_trips_of(const Pricing *pricing, const IrStmt *loop) {
    int64_t trips;
    if (loop->kind == IR_FOR && ir_evaluate_trips(loop, pricing->typical, &trips))
        return (double)trips;
    if (loop->kind == IR_FOR && loop->operands.items[IR_FOR_END]->op == IR_MATH)
        return pricing->target->cpu.vector_bytes /
               (pricing->widest > 4 ? 16.0 : 8.0); /* half the lanes */
    if (loop->kind == IR_FOR && loop->loop.levels & IR_GANG)
        return ASSUMED_ROW;
    vector_each(statement, &loop->body)
        if ((*statement)->kind == IR_IF && tests_lanes((*statement)->operands.items[0]) &&
            (*statement)->operands.items[0]->op == IR_EQUAL)
            return ASSUMED_TRIPS * idle_lanes;
    return ASSUMED_TRIPS;
}

/* The lanes that the C compiler is likely to use, in effect: it takes only the plainest loops, but
 * does well with narrow values and short strides. */
static double compilers_lanes(const Pricing *pricing, const IrStmt *loop) {
    int widest = 1;
    if (!suits_simd_pragma(pricing->scope, loop) || ir_contains(&loop->body, IR_IF))
        return 1;
    ir_each_expr(item, pricing->scope->arena, &loop->body) {
        const IrExpr *expr = *item;
        if (ir_is_lazy(expr->op) || expr->op == IR_LOOKUP || expr->op == IR_REMAINDER ||
            (expr->op == IR_LOAD && expr->operands[0]->has_load) ||
            (expr->op == IR_MATH && !is_instruction(expr)))
            return 1;
        if ((expr->op == IR_LOAD || ir_is_real(expr->type)) && ir_type_bytes(expr->type) > widest)
            widest = ir_type_bytes(expr->type);
    }
    return fmax(1, pricing->target->cpu.vector_bytes / (3.0 * (widest > 1 ? widest : 2)));
}

double price_of_loop(Pricing *pricing, const IrStmt *loop, int lanes) {
    double trips = typical_trips_of(pricing, loop);
    if (lanes == 1) {
        double each = price_of_block(pricing, &loop->body) + trip;
        double together = compilers_lanes(pricing, loop);
        return each * fmin(trips, trips / together + together);
    }
    IrBlock code = vector_trial(pricing->scope, loop, lanes, pricing->target);
    double steps = floor(trips / lanes) + (fmod(trips, lanes) > 0 ? masked_step : 0);
    return steps * (price_of_block(pricing, &code) + trip) +
           loop->loop.reductions.count * lanes * (lane_move + 2);
}

static double price_of_statement(Pricing *pricing, const IrStmt *statement) {
    IrStmtKind kind = statement->kind;
    if (kind == IR_PACK && statement->operands.items[0]->op == IR_LANE)
        return shuffle;
    double price = 0;
    for (int k = 0; k < statement->operands.count; k++)
        price += price_of_expr(pricing, statement->operands.items[k],
                               k == 0 && kind != IR_ASSIGN && kind != IR_IF);
    if (kind == IR_IF)
        return price + price_of_branch(pricing, statement);
    if (ir_is_parallel_loop(statement) && !nest_levels(&statement->body)) {
        bool has_vectors =
            pricing->inner_lanes > 1 && !lockstep_obstacle(pricing->scope, statement);
        return price + price_of_loop(pricing, statement, has_vectors ? pricing->inner_lanes : 1);
    }
    if (kind == IR_FOR || kind == IR_REPEAT)
        return price + typical_trips_of(pricing, statement) *
                           (price_of_block(pricing, &statement->body) + trip);
    if (kind == IR_PACK || kind == IR_SET_LANE)
        return price + lane_move * (kind == IR_PACK ? statement->operands.count : 4);
    if (kind == IR_STORE || kind == IR_STORE_LANES)
        return price + (kind == IR_STORE ? scalar : vector).store;
    return writes_first_operand(statement) || kind == IR_CALL ? price + scalar.call : price;
}

double price_of_block(Pricing *pricing, const IrBlock *block) {
    double price = 0;
    vector_each(statement, block)
        price += price_of_statement(pricing, *statement);
    return price;
}
