/* Keeps NVRTC from unrolling in full a loop that it would take seconds over. It does so wherever
 * the trips are few and compiled in, however long the body is.
 *
 *     for k < 40: t[k] = pow(a[k], x) + sin(a[k])    ->    for k < 40, unroll=1: the same
 *
 * A long body hides the loop's own cost, and has work enough of its own to overlap. */
#include "transform/passes.h"

#include "analysis/iteration.h"
#include "ir/spelling.h"
#include "schedule/profile/code_size.h"
#include "schedule/profile/profile.h"

enum { LONG_BODY_INSTRUCTIONS = 200 };

/* Gives the instructions that the block may unroll to. */
static double keep_rolled(const IrBlock *block, Diagnostics *diagnostics) {
    double total = 0;
    vector_each(item, block) {
        IrStmt *statement = *item;
        double inside = keep_rolled(&statement->body, diagnostics);
        bool is_open = statement->kind == IR_FOR && statement->loop.unroll == IR_UNROLL_OPEN;
        double trips = is_open ? (double)constant_trips(statement) : 1;
        trips = trips > 1 && trips <= FULL_UNROLL_COPIES ? trips : 1;
        if (trips > 1 && inside >= LONG_BODY_INSTRUCTIONS && !repays_compiling(trips * inside, 0)) {
            diagnose(diagnostics, SEVERITY_REMARK, statement->at,
                     "not unrolled in full, which would take over a second to compile; "
                     "'%s' asks for that",
                     is_fortran_file(statement->at.file) ? "!$heddle unroll" : "#pragma unroll");
            statement->loop.unroll = IR_UNROLL_NEVER;
            trips = 1;
        }
        total += statement_instructions(statement) + trips * inside +
                 keep_rolled(&statement->otherwise, diagnostics);
    }
    return total;
}

void keep_long_loops_rolled(PassContext *context) {
    if (!(context->disabled & OPTIMIZE_UNROLL))
        keep_rolled(&context->kernel->body, context->diagnostics);
}
