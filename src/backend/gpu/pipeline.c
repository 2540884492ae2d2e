#include "backend/gpu/pipeline.h"

#include "ir/verify.h"

const Pass passes_before_planning[] = {
    {"specialize", specialize}, /* first: it exposes trip counts */
    {"expand-copies", expand_copies},
    {"unroll-into-registers", unroll_into_registers},
    {"place-array-updates", place_array_updates},
    {"promote-elements", promote_elements},
    {"unroll-over-tables", unroll_over_tables}, /* after promoting, which needs the loops */
    {"fast-math", apply_fast_math},
    {"perfect-nest", tighten_nest},
    {"split-indices", split_indices},
    {"separate-interior", separate_interior}, /* the planner relies on its shape */
    {"share-sums", share_sums},               /* last: the others leave parallel loops alone */
    {0},
};

static void verify(PassContext *context) {
    const IrKernel *kernel = context->kernel;
    context->failed =
        !ir_verify_body(&kernel->scope, &kernel->body, "lowering", context->diagnostics);
}

const Pass passes_after_planning[] = {
    {"map-to-threads", map_to_threads},
    {"coarsen", coarsen},
    {"unroll-inner-loops", unroll_inner_loops}, /* after jamming, so that it sees all copies */
    {"keep-rolled", keep_long_loops_rolled},
    {"combine-accesses", combine_accesses},
    {"align-copies", align_copies},
    {"mark-read-only", mark_read_only},
    {"verify", verify},
    {0},
};
