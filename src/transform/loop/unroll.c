/* Unrolls loops in full where that leaves a private array with constant subscripts, so that it can
 * live in registers, or makes the elements of a const table constants. That is always legal:
 * iterations keep their order. A count that the user asks for is only noted on its loop, and left
 * to the back end, which does that well.
 *
 *     slot t[2]; for k < 2: t[k] = a[k]   ->   t0 = a[0]; t1 = a[1]
 */
#include "transform/passes.h"

#include "analysis/accesses.h"
#include "analysis/effects.h"
#include "analysis/iteration.h"
#include "schedule/profile/code_size.h"
#include "schedule/profile/profile.h"
#include "transform/scalar/private_memory.h"
#include "transform/scalar/simplify.h"

/* An array of more than a thread's 255 registers gains nothing, unless it is only partly used. */
enum { LARGEST_ARRAY_BYTES = 1024, MOST_STATEMENTS = 3000 };
enum { MOST_STATEMENTS_FOR_TABLES = 400, MOST_LIVE_WORDS = 255 };
enum { MOST_ADDED_INSTRUCTIONS = 3000 }; /* NVRTC takes up to half a second over as many */

static bool is_in_order(const IrStmt *statement) {
    return statement->kind == IR_FOR && statement->loop.order != IR_INDEPENDENT;
}

static void remark_on_request(const PassContext *context, const IrStmt *loop) {
    int64_t trips = constant_trips(loop);
    int factor = loop->loop.unroll;
    if (factor > 1)
        diagnose(context->diagnostics, SEVERITY_REMARK, loop->at, "unrolled %d times, as asked",
                 factor);
    else if (factor == IR_UNROLL_FULLY && trips >= 0)
        diagnose(context->diagnostics, SEVERITY_REMARK, loop->at,
                 "unrolled in full (%lld trips), as asked", (long long)trips);
    else if (factor == IR_UNROLL_FULLY)
        diagnose(context->diagnostics, SEVERITY_REMARK, loop->at,
                 "unrolled in full only where the trip count is compiled in, which here it is not");
}

static void apply_requests(const PassContext *context, const IrBlock *all) {
    int directive_line = context->kernel->region->at.line;
    vector_each(item, all) {
        IrStmt *loop = *item;
        if (loop->kind != IR_FOR)
            continue;
        vector_each(request, &context->schedule->unrolls) {
            if (loop->at.line == directive_line + request->line_offset)
                loop->loop.unroll = request->factor;
        }
        if (context->disabled & OPTIMIZE_UNROLL)
            loop->loop.unroll = IR_UNROLL_OPEN;
    }
    limit_unrolling(&context->kernel->body, MOST_UNROLLED_STATEMENTS, context->diagnostics);
    vector_each(loop, all) {
        if (is_in_order(*loop))
            remark_on_request(context, *loop);
    }
    if (!context->schedule->unrolls.count)
        return;
    const IrRegion *region = context->kernel->region;
    IrBlock written = ir_all_statements(context->kernel->scope.arena, &region->body);
    vector_each(request, &context->schedule->unrolls) {
        bool found = false;
        vector_each(statement, &written)
            found |= is_in_order(*statement) &&
                     (*statement)->at.line == directive_line + request->line_offset;
        if (!found)
            diagnose(context->diagnostics, SEVERITY_WARNING, region->at,
                     "unroll(+%d) is dropped: no sequential counted loop of the region starts on "
                     "line %d",
                     request->line_offset, directive_line + request->line_offset);
    }
}

static IrExprs slot_addresses(IrScope scope, const IrBlock *body) {
    AccessList list = accesses_of(&scope, body);
    IrExprs addresses = {0};
    vector_each(access, &list.accesses) {
        const IrVar *root = address_root(access->address);
        if ((access->load || access->statement->kind == IR_STORE) && root && root->bytes > 0 &&
            root->bytes <= LARGEST_ARRAY_BYTES)
            vector_push(scope.arena, &addresses, access->address);
    }
    return addresses;
}

/* The indices that must become constants for the subscripts of some slot all to. */
static VarSet wanted_indices(const IrKernel *kernel, const IrBlock *all) {
    const IrScope *scope = &kernel->scope;
    VarSet unknowable = variables_assigned(scope, &kernel->body), hopeless = set_new(scope);
    vector_each(parameter, &kernel->parameters)
        set_add(unknowable, *parameter);
    vector_each(item, all) {
        const IrStmt *statement = *item;
        bool countable = is_in_order(statement) && statement->loop.unroll != IR_UNROLL_NEVER;
        vector_each(bound, &statement->operands)
            countable = countable && !(*bound)->has_load && !expr_reads_any(*bound, unknowable);
        if (countable || (statement->kind == IR_DECLARE && statement->variable->storage == IR_SLOT))
            set_remove(unknowable, statement->variable);
    }
    IrExprs addresses = slot_addresses(*scope, &kernel->body);
    vector_each(address, &addresses) {
        if ((*address)->has_load || expr_reads_any(*address, unknowable))
            set_add(hopeless, address_root(*address));
    }
    VarSet wanted = set_new(scope);
    vector_each(address, &addresses) {
        if (!set_has(hopeless, address_root(*address)))
            set_add_reads(wanted, *address);
    }
    for (int k = all->count - 1; k >= 0; k--)
        if (all->items[k]->kind == IR_FOR && set_has(wanted, all->items[k]->variable))
            vector_each(bound, &all->items[k]->operands)
                set_add_reads(wanted, *bound);
    return wanted;
}

typedef struct {
    IrRenaming renaming;
    VarSet wanted;
    int budget;
} Unrolling;

static void unroll_wanted(Unrolling *state, const IrBlock *block, IrBlock *out) {
    IrScope *scope = state->renaming.scope;
    for (int k = 0; k < block->count && state->budget > 0; k++) {
        IrStmt *statement = block->items[k];
        bool is_wanted = is_in_order(statement) && set_has(state->wanted, statement->variable);
        int64_t trips = is_wanted ? constant_trips(statement) : -1;
        state->budget--;
        if (trips < 0) {
            IrBlock body = {0}, otherwise = {0};
            unroll_wanted(state, &statement->body, &body);
            unroll_wanted(state, &statement->otherwise, &otherwise);
            statement->body = body;
            statement->otherwise = otherwise;
            vector_push(scope->arena, out, statement);
            continue;
        }
        for (int64_t trip = 0; trip < trips && state->budget-- > 0; trip++) {
            IrBlock copy = {0};
            const IrExpr **index = &state->renaming.values[statement->variable->id];
            *index = index_at(scope, statement, ir_integer(scope, IR_I64, trip));
            ir_clone_into(&state->renaming, &statement->body, &copy);
            *index = NULL;
            unroll_wanted(state, &copy, out);
        }
    }
}

bool unroll_in_place(IrScope *scope, IrBlock *code, VarSet wanted, int most) {
    Unrolling state = {ir_new_renaming(scope, scope->variable_count), wanted,
                       ir_count_statements(code) + most};
    IrBlock unrolled = {0};
    unroll_wanted(&state, code, &unrolled);
    *code = unrolled;
    return state.budget > 0;
}

bool try_unrolling(const IrKernel *kernel, VarSet wanted, int most, IrKernel *trial) {
    if (!sets_meet(wanted, wanted))
        return false;
    *trial = kernel_copy(kernel->scope.arena, kernel);
    if (!unroll_in_place(&trial->scope, &trial->body, wanted, most))
        return false;
    simplify_kernel(trial);
    return true;
}

static Profile profile_of(const PassContext *context, const IrKernel *kernel) {
    Nest nest = nest_of_kernel(kernel, context->merge_loops);
    return profile_kernel(kernel->scope.arena, kernel, context->facts, &nest);
}

/* Values that outnumber the registers go back to memory, and all that is gained is code. */
static bool is_worth_compiling(const PassContext *context, const IrKernel *trial) {
    return code_instructions(&trial->body) - code_instructions(&context->kernel->body) <=
               MOST_ADDED_INSTRUCTIONS &&
           profile_of(context, trial).held_words <= MOST_LIVE_WORDS;
}

void unroll_into_registers(PassContext *context) {
    IrKernel *kernel = context->kernel;
    IrBlock all = ir_all_statements(kernel->scope.arena, &kernel->body);
    apply_requests(context, &all);
    if (context->disabled & OPTIMIZE_UNROLL)
        return;
    IrKernel trial;
    if (!try_unrolling(kernel, wanted_indices(kernel, &all), MOST_STATEMENTS, &trial))
        return;
    expand_small_copies(&trial, context->facts);
    IrVars arrays = split_slots(&trial.scope, &trial.body);
    if (!arrays.count)
        return;
    simplify_kernel(&trial);
    if (!is_worth_compiling(context, &trial))
        return;
    context->unrolled_arrays = arrays;
    *kernel = trial;
}

/* A loop with a branch stays: the interior is split off better before its tests are multiplied. */
static bool is_fixed_and_straight(const IrStmt *statement) {
    if (!is_in_order(statement) || statement->loop.unroll != IR_UNROLL_OPEN ||
        constant_trips(statement) < 0)
        return false;
    vector_each(inner, &statement->body) {
        if (((*inner)->body.count || (*inner)->otherwise.count) && !is_fixed_and_straight(*inner))
            return false;
    }
    return true;
}

/* NVRTC folds no table, even in a loop that it unrolls. */
void unroll_over_tables(PassContext *context) {
    IrKernel *kernel = context->kernel, trial;
    IrScope *scope = &kernel->scope;
    IrExprs offsets = {0};
    ir_each_expr(expr, scope->arena, &kernel->body) {
        if ((*expr)->op == IR_LOOKUP && !(*expr)->has_load)
            vector_push(scope->arena, &offsets, (*expr)->operands[1]);
    }
    if (context->disabled & OPTIMIZE_UNROLL || !offsets.count)
        return;
    VarSet open = variables_read(scope, &kernel->body), wanted = set_new(scope);
    ir_each_statement(statement, scope->arena, &kernel->body) {
        if (is_fixed_and_straight(*statement))
            set_remove(open, (*statement)->variable);
    }
    vector_each(offset, &offsets) {
        if (!expr_reads_any(*offset, open))
            set_add_reads(wanted, *offset);
    }
    if (!try_unrolling(kernel, wanted, MOST_STATEMENTS_FOR_TABLES, &trial) ||
        !is_worth_compiling(context, &trial))
        return;
    *kernel = trial;
    diagnose(context->diagnostics, SEVERITY_REMARK, kernel->at,
             "unrolled loops in full, to compile in the elements of a const table");
}
