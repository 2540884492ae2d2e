/* Settles lanes, then the block, then the factors; each must fit those before it. */
#include "backend/gpu/model/search.h"

#include <string.h>

enum {
    PLAIN_THREADS = 128,
    MOST_PRIVATE_BYTES_CHOSEN = 128, /* with more in its slots, only a request coarsens a kernel */
    MOST_PRIVATE_BYTES_COPIED = 4096,
};

static void drop(const PlanInput *input, const char *clause, const char *reason) {
    diagnose(input->diagnostics, SEVERITY_WARNING, input->kernel->at, "'%s' is ignored: %s", clause,
             reason);
}

static void set_shape(int shape[TILED_AXES], int x) {
    memcpy(shape, (int[]){x, 1, 1}, sizeof(int) * TILED_AXES);
}

/* Adjacent iterations that are asked for mean one thread's, unless the user has a loop for lanes.
 */
static bool wants_one_lane(const Schedule *request, const Profile *profile) {
    vector_each(scope, &profile->scopes)
        if (scope->independent && !scope->optional)
            return false;
    return !request->lanes && request->layout == LAYOUT_ADJACENT && request->coarsen[0] > 1;
}

static void settle_lanes(const PlanInput *input, const Profile *profile, Constraints *settled) {
    bool may_split = !(input->disabled & OPTIMIZE_SPLIT);
    int asked = may_split ? input->request->lanes : 0, warp = input->target->gpu.warp_lanes;
    if (!profile->has_shared_loops || wants_one_lane(input->request, profile)) {
        settled->lanes = 1;
        if (asked > 1)
            drop(input, "lanes", "the region has no inner parallel loop for them to share");
    } else if (profile->depth == 0 && asked > 0 && asked < warp) {
        settled->whole_block = true;
        drop(input, "lanes", "this region's gangs are fixed, and each takes a whole block");
    } else {
        settled->whole_block = profile->depth == 0 || !may_split;
        settled->lanes = asked < warp || asked % warp == 0 ? asked : 0;
        if (settled->lanes != asked)
            drop(input, "lanes", "more than a warp must be whole warps");
    }
}

static const char *block_refusal(const Profile *profile, const Constraints *settled,
                                 const int block[TILED_AXES], int warp) {
    bool flat = block[1] * block[2] == 1;
    bool whole_warps = volume_of(block) % warp == 0;
    if ((block[1] > 1 && profile->depth < 2) || (block[2] > 1 && profile->depth < 3))
        return "it has more dimensions than the parallel nest has loops";
    if ((block[1] > 1 && settled->flattened > 0) || (block[2] > 1 && settled->flattened > 1))
        return "loops that are split by '*' count as one, and only the first number is theirs";
    if (profile->reduces && !whole_warps)
        return "a reduction needs whole warps";
    if ((settled->lanes > 1 || settled->whole_block) && !(flat && whole_warps))
        return "threads that share an inner loop need one dimension, of whole warps";
    if (settled->lanes > (settled->whole_block ? 0 : warp) && settled->lanes != block[0])
        return "these lanes must be the whole block";
    return NULL;
}

static void settle_block(const PlanInput *input, const Profile *profile, Constraints *settled) {
    const int *asked = input->request->block;
    if (input->kernel->gangs == IR_ONE_GANG && !profile->has_shared_loops) {
        set_shape(settled->block, 1);
        if (volume_of(asked) > 1)
            drop(input, "block", "the region runs on one thread");
    } else if ((input->disabled & OPTIMIZE_COARSEN) && (input->disabled & OPTIMIZE_SPLIT)) {
        set_shape(settled->block, PLAIN_THREADS);
    } else if (asked[0]) {
        const char *refusal = block_refusal(profile, settled, asked, input->target->gpu.warp_lanes);
        if (refusal)
            drop(input, "block", refusal);
        else
            memcpy(settled->block, asked, sizeof settled->block);
    }
}

static const char *coarsening_refusal(const Profile *profile) {
    if (profile->depth == 0)
        return "the region is not one nest of parallel loops over any number of gangs";
    if (profile->keeps_gang_state)
        return "a gang's iterations share private data, so they must run one after another";
    if (profile->private_bytes > MOST_PRIVATE_BYTES_COPIED)
        return "each iteration has over 4 KiB of private arrays, or one of variable length";
    return NULL;
}

static void settle_factors(const PlanInput *input, const Profile *profile, Constraints *settled) {
    const int *asked = input->request->coarsen;
    const char *refusal = coarsening_refusal(profile);
    bool disabled = input->disabled & OPTIMIZE_COARSEN;
    settled->layout = disabled ? LAYOUT_STRIDED : input->request->layout;
    if (disabled || refusal || (!asked[0] && profile->private_bytes > MOST_PRIVATE_BYTES_CHOSEN)) {
        set_shape(settled->coarsen, 1);
        if (!disabled && refusal && volume_of(asked) > 1)
            drop(input, "coarsen", refusal);
        return;
    }
    for (int axis = 0; asked[0] && axis < TILED_AXES; axis++)
        settled->coarsen[axis] = axis < profile->depth && asked[axis] ? asked[axis] : 1;
    /* The loops that are numbered as one have one factor. */
    for (int axis = 1; asked[0] && axis < TILED_AXES && axis <= settled->flattened; axis++) {
        settled->coarsen[0] *= settled->coarsen[axis];
        settled->coarsen[axis] = 1;
    }
    if ((settled->lanes > 1 || settled->whole_block) &&
        settled->coarsen[1] * settled->coarsen[2] > 1) {
        diagnose(input->diagnostics, SEVERITY_WARNING, input->kernel->at,
                 "'coarsen' keeps only its first factor: threads that share an inner loop are laid "
                 "along one loop of the nest");
        set_shape(settled->coarsen, asked[0]);
    }
}

static bool has_loop_to_unroll(const Profile *profile) {
    vector_each(scope, &profile->scopes)
        if (scope->may_unroll)
            return true;
    return false;
}

Constraints constraints_of(const PlanInput *input, const Profile *profile, int flattened_loops) {
    Constraints settled = {.register_cap = input->request->registers,
                           .unroll = input->request->unroll,
                           .flattened = flattened_loops ? flattened_loops - 1 : 0};
    settle_lanes(input, profile, &settled);
    settle_block(input, profile, &settled);
    settle_factors(input, profile, &settled);
    /* A block or factors that were asked for mean the loops as they are. */
    settled.may_flatten = !(input->disabled & OPTIMIZE_SPLIT) && !flattened_loops &&
                          !settled.block[0] && !input->request->coarsen[0] &&
                          !input->request->splits.count;
    if (settled.unroll > 1 && profile->scopes.count == 1 && !(input->disabled & OPTIMIZE_UNROLL))
        drop(input, "inner_unroll", "the kernel has no sequential loop left to unroll");
    if ((input->disabled & OPTIMIZE_UNROLL) || (!settled.unroll && !has_loop_to_unroll(profile)))
        settled.unroll = 1;
    return settled;
}
