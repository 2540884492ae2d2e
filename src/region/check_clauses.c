/* Warnings about a region's scalars, where it is valid code that no program means.
 *
 *     for i, independent reduce=max s: s += a[i]       the clause has the wrong operator
 *     for i, independent: if (bad[i]) failed = 1       the host never sees the gang's copy
 */
#include "analysis/reductions.h"
#include "region/region_passes.h"
#include "region/scalar_roles.h"

static bool is_arithmetic(IrReducer op) {
    return op == IR_REDUCE_ADD || op == IR_REDUCE_MULTIPLY || op == IR_REDUCE_MIN ||
           op == IR_REDUCE_MAX;
}

/* An inner loop inherits the clause, so only the outermost is looked at. */
static void check_operators(PassContext *context, const IrBlock *block,
                            const IrReductions *around) {
    vector_each(item, block) {
        const IrStmt *statement = *item;
        bool reduces = ir_is_parallel_loop(statement) && statement->loop.reductions.count;
        const IrReductions *own = reduces ? &statement->loop.reductions : around;
        vector_each(reduction, own) {
            const IrVar *variable = reduction->variable;
            if (reduction->bytes || !variable->name || reduction_of(around, variable))
                continue;
            IrReducer used = reduction_in(&statement->body, variable);
            if (used != reduction->op && is_arithmetic(used) && is_arithmetic(reduction->op))
                diagnose(context->diagnostics, SEVERITY_WARNING, statement->at,
                         "the clause reduces '%s' with '%s', but the loop does with '%s'",
                         variable->name, reduction_symbol(reduction->op), reduction_symbol(used));
        }
        check_operators(context, &statement->body, own);
        check_operators(context, &statement->otherwise, around);
    }
}

void check_clauses(PassContext *context) {
    IrKernel *kernel = context->kernel;
    const Dialect *dialect = dialect_of(context->region);
    check_operators(context, &kernel->body, &(IrReductions){0});
    vector_each(parameter, &context->region->parameters) {
        LostValue lost = find_lost_value(kernel, parameter);
        const char *name = parameter->variable->name;
        if (lost.loop && !dialect->reduction_copies &&
            reduction_of(&lost.loop->loop.reductions, parameter->variable))
            diagnose(context->diagnostics, SEVERITY_WARNING, lost.loop->at,
                     "the result of this reduction is lost; add %s(%s) to the construct",
                     dialect->copy, name);
        else if (lost.loop && lost.op != IR_NO_REDUCER)
            diagnose(context->diagnostics, SEVERITY_WARNING, lost.loop->at,
                     "each %s accumulates into its own copy of '%s', and the result is lost; add "
                     "reduction(%s:%s)",
                     dialect->gang, name, reduction_symbol(lost.op), name);
        else if (lost.assignment && lost.op == IR_NO_REDUCER && !parameter->is_global)
            diagnose(context->diagnostics, SEVERITY_WARNING, lost.assignment->at,
                     "the value given to '%s' is lost, since each %s has its own copy; name it in "
                     "'reduction' or '%s'",
                     name, dialect->gang, dialect->copy);
    }
}
