#include "backend/cpu/host_work.h"

#include "analysis/effects.h"
#include "analysis/fast_math.h"
#include "analysis/iteration.h"
#include "analysis/liveness.h"
#include "backend/cpu/cpu_pipeline.h"
#include "backend/cpu/vector/vectorize.h"
#include "base/scoped.h"
#include "ir/ir_text.h"

#define XXH_INLINE_ALL
#include <sys/param.h>
#include <xxhash.h>

enum {
    ASSUMED_TRIPS = 100,  /* where a launch cannot know them */
    CALL_OPERATIONS = 20, /* of a mathematical function */
    SCALAR_SLOWNESS = 4,  /* the operations of vector code that take as long as an instruction */
    LATENCY = 16,         /* and as one that the next must wait for */
    LONG_ARM_STATEMENTS = 32,
};

static int64_t operations_in(const IrExpr *expr) {
    int64_t operations = expr->op == IR_MATH ? 4 * CALL_OPERATIONS : 1;
    for (int k = 0; k < expr->operand_count; k++)
        operations += operations_in(expr->operands[k]);
    return operations;
}

/* As scalar code, in which addresses are nearly free. */
static int64_t instructions_in(const IrExpr *expr) {
    int64_t instructions =
        expr->op == IR_MATH && !is_instruction(expr) ? CALL_OPERATIONS : expr->operand_count > 0;
    for (int k = 0; k < expr->operand_count; k++)
        if ((expr->op != IR_LOAD || expr->operands[k]->has_load) && (!ir_is_lazy(expr->op) || !k))
            instructions += instructions_in(expr->operands[k]);
    return instructions;
}

/* Whether the C compiler may run the trips of a loop in vectors. It keeps the order of a real. */
static bool may_get_vectors(IrScope *scope, const IrStmt *loop) {
    const IrBlock *body = &loop->body;
    if (ir_is_parallel_loop(loop))
        return suits_simd_pragma(scope, loop) ||
               gains_by_jamming(scope, &(Nest){1, {(IrStmt *)loop}, (IrBlock *)body});
    if (ir_contains(body, IR_FOR) || ir_contains(body, IR_REPEAT) ||
        count_written_accesses(scope->arena, body) > MOST_SIMD_ACCESSES)
        return false;
    VarSet carried = live_before(scope, body, set_new(scope), NULL, NULL);
    IrVars assigned = list_assigned(scope, body);
    vector_each(variable, &assigned)
        if (set_has(carried, *variable) && ir_is_real((*variable)->type))
            return uses_fast_math(scope->arena, body);
    return true;
}

static int64_t depth_of(const IrExpr *expr, const int64_t *depths) {
    int64_t depth = expr->op == IR_VARIABLE ? depths[expr->variable->id] : 0;
    for (int k = 0; k < expr->operand_count && (!ir_is_lazy(expr->op) || !k); k++)
        depth = MAX(depth, depth_of(expr->operands[k], depths) + ir_is_real(expr->type));
    return depth;
}

/* The operations on reals of one trip that wait for each other, and for those of the last trip. */
static int64_t recurrence_length(IrScope *scope, const IrStmt *loop) {
    int64_t *depths = arena_array(scope->arena, int64_t, scope->variable_count), deepest[2] = {0};
    for (int trip = 0; trip < 2 && !ir_is_parallel_loop(loop); trip++)
        vector_each(statement, &loop->body) {
            if ((*statement)->kind != IR_ASSIGN)
                continue;
            int64_t depth = depth_of((*statement)->operands.items[0], depths);
            depths[(*statement)->variable->id] = depth;
            deepest[trip] = MAX(deepest[trip], depth);
        }
    return MAX(deepest[1] - deepest[0], 0);
}

/* Only the kernel's own nest is sure to have passed the test that makes its loads steady. */
static bool launch_can_count(const IrKernel *kernel, const IrStmt *loop, const IrExpr *trips) {
    if (!trips->has_load)
        return is_function_of_first(trips, kernel->parameters.count);
    if (!is_known_at_launch(trips, parameter_set(&kernel->scope, &kernel->parameters)))
        return false;
    Nest nest = nest_of_kernel(kernel, true);
    return is_nest_index(&nest, loop->variable);
}

static const IrExpr *work_of(IrScope *scope, const IrKernel *kernel, const IrBlock *block,
                             WorkEstimate estimate, bool is_scalar) {
    int64_t operations = 0, assumed = estimate == SURE_WORK ? 1 : ASSUMED_TRIPS;
    const IrExpr *in_loops = NULL;
    IrBlock rest = ir_slice(block, 0, block->count);
    for (int k = 0; k < rest.count; k++) {
        IrStmt *statement = rest.items[k];
        vector_each(operand, &statement->operands) {
            bool is_address = statement->kind == IR_STORE && operand == statement->operands.items;
            operations += is_scalar ? SCALAR_SLOWNESS * (is_address ? 1 : instructions_in(*operand))
                                    : operations_in(*operand) / 4 + 1;
        }
        operations += statement->kind == IR_CALL ? assumed : 0;
        if (statement->kind != IR_FOR && statement->kind != IR_REPEAT) {
            if (estimate == LIKELY_WORK)
                ir_append_all(scope->arena, &rest, &statement->body);
            continue;
        }
        const IrExpr *trips =
            statement->kind == IR_FOR ? trip_count(scope, statement, IR_I64) : NULL;
        if (!trips || !launch_can_count(kernel, statement, trips) ||
            (estimate == SURE_WORK && has_exit(scope, &statement->body)))
            trips = ir_integer(scope, IR_I64,
                               ir_is_parallel_loop(statement) ? assumed * assumed : assumed);
        bool stays_scalar = is_scalar && !may_get_vectors(scope, statement);
        const IrExpr *trip = work_of(scope, kernel, &statement->body, estimate, stays_scalar);
        int64_t waiting = stays_scalar ? recurrence_length(scope, statement) * LATENCY : 0;
        if (trip->op == IR_CONSTANT && trip->constant.real < (double)waiting)
            trip = ir_integer(scope, IR_F64, waiting);
        const IrExpr *work = ir_binary(scope, IR_MULTIPLY,
                                       ir_cast(scope, IR_F64, always_defined(scope, trips)), trip);
        in_loops = in_loops ? ir_binary(scope, IR_ADD, in_loops, work) : work;
    }
    const IrExpr *own = ir_integer(scope, IR_F64, operations);
    return in_loops ? ir_binary(scope, IR_ADD, in_loops, own) : own;
}

const IrExpr *host_work(IrScope *scope, const IrKernel *kernel, WorkEstimate estimate) {
    return work_of(scope, kernel, &kernel->body, estimate, estimate == SURE_WORK);
}

bool may_split_finely(const IrKernel *kernel) {
    Nest nest = nest_of_kernel(kernel, true);
    if (!nest.depth || nest.loops[0]->loop.keeps_gang_state || kernel->array_results.count)
        return false;
    IrBlock before = ir_slice(&kernel->body, 0, kernel->body.count - 1); /* each gang runs this */
    return !has_effects(&before, true) && !ir_contains(&before, IR_FOR) &&
           !ir_contains(&before, IR_REPEAT);
}

bool depends_on_its_kernels(Arena *arena, const PreparedRegion *region) {
    vector_each(parameter, &region->parameters)
        if (parameter->source.kind == FROM_STATE)
            return true;
    ir_each_expr(expr, arena, &region->program.body)
        if ((*expr)->op == IR_LOAD && !((*expr)->flags & IR_STEADY))
            return true;
    return false;
}

bool is_uneven(const IrKernel *kernel) {
    Nest nest = nest_of_kernel(kernel, true);
    if (!nest.depth)
        return false;
    const IrScope *scope = &kernel->scope;
    VarSet varying = variables_assigned(scope, (IrBlock[]){ir_block_of(&nest.loops[0])});
    ir_each_statement(loop, scope->arena, nest.body) /* what follows from an inner index is alike */
        if ((*loop)->kind == IR_FOR && !bounds_read_any(*loop, varying))
            set_remove(varying, (*loop)->variable);
    ir_each_statement(item, scope->arena, nest.body) {
        IrStmt *statement = *item;
        IrBlock one = ir_block_of(item);
        bool is_long = ir_contains(&one, IR_FOR) || ir_contains(&one, IR_GOTO) ||
                       ir_count_statements(&one) > LONG_ARM_STATEMENTS;
        if (statement->kind == IR_REPEAT || (is_long && bounds_read_any(statement, varying)))
            return true;
    }
    return false;
}

bool has_ordered_results(const IrKernel *kernel) {
    ir_each_statement(loop, kernel->scope.arena, &kernel->body) {
        if ((*loop)->kind != IR_FOR)
            continue;
        vector_each(reduction, &(*loop)->loop.reductions)
            if (!ir_is_integer(reduction->bytes ? reduction->element : reduction->variable->type))
                return true;
    }
    return false;
}

uint64_t kernel_fingerprint(const IrKernel *kernel) {
    SCRATCH_ARENA(arena);
    Text text = {.arena = arena};
    ir_print_kernel(&text, kernel);
    return XXH3_64bits(text_string(&text), text.length);
}
