#include "backend/cpu/cpu_pipeline.h"

#include "backend/cpu/vector/vectorize.h"
#include "backend/gpu/pipeline.h"

/* Only vectors with masks gain by it, or can run its rare arm. */
static void separate_interior_for_lanes(PassContext *context) {
    if (!context->target || context->share.order != SUMS_IN_ANY_ORDER)
        return;
    separate_interior(context);
    if (context->kernel->has_interior)
        nest_of_kernel(context->kernel, context->merge_loops).body->items[0]->flags |= IR_LIKELY;
}

const Pass cpu_passes_before_planning[] = {
    {"hide-constants", hide_constants},
    {"specialize", specialize},
    {"expand-copies", expand_copies},
    {"unroll-into-registers", unroll_into_registers},
    {"place-array-updates", place_array_updates},
    {"promote-elements", promote_elements},
    {"unroll-over-tables", unroll_over_tables},
    {"fast-math", apply_fast_math},
    {"hoist-invariants", hoist_invariants},
    {"separate-interior", separate_interior_for_lanes},
    {"share-accesses", share_repeated_accesses},
    {0},
};

const Pass cpu_passes_after_planning[] = {
    {"split-among-threads", split_among_threads},
    {"fix-order", fix_order},
    {"tile", tile_blocks},
    {"jam", jam_loops},
    {"open-sums", open_sums},
    {"hoist-out-of-rows", hoist_out_of_rows},
    {"spread-sums", spread_sums},
    {"pair-gathers", pair_gathers},
    {"stream-stores", stream_stores},
    {"vectorize", vectorize},
    {"prefetch", prefetch_columns},
    {"scout", scout_loops},
    {"mark-simd-loops", mark_simd_loops},
    {0},
};
