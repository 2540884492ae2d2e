/* Says why the shapes that were priced and not chosen lost. */
#include "backend/gpu/model/plan.h"

#include <math.h>
#include <string.h>

static const double clearly_slower = 0.005, clearly_faster = 0.05, noticeably_idle = 0.05;

bool plan_chose(const Plan *plan, const Alternative *alternative) {
    const Schedule *own = &plan->as_request, *other = &alternative->request;
    if (!own->block[0]) /* a CPU's alternatives differ only in their lanes */
        return own->vector == other->vector && own->lanes == other->lanes;
    return memcmp(own->block, other->block, sizeof own->block) == 0 &&
           memcmp(own->coarsen, other->coarsen, sizeof own->coarsen) == 0 &&
           own->flattened.count == other->flattened.count && own->lanes == other->lanes &&
           (own->coarsen[0] == 1 || own->layout == other->layout);
}

/* `excess` is over the plan's own time, which is the one that the user sees beside it. */
static const char *reason_for(Arena *arena, const Plan *plan, const Alternative *chosen,
                              const Alternative *alternative) {
    double excess = alternative->predicted_us / plan->predicted_us - 1;
    if (excess >= clearly_slower)
        return arena_format(arena, "%.0f%% slower, limited by %s", 100 * excess + 0.001,
                            alternative->limit);
    const char *gain = excess > -clearly_slower ? "no faster"
                       : excess > -clearly_faster
                           ? "barely faster"
                           : arena_format(arena, "%.0f%% faster", -100 * excess);
    if (alternative->score < chosen->score)
        return arena_format(arena, "%s, which would not repay a second compilation", gain);
    if (!plan->as_request.block[0])
        return arena_format(arena, "%s, and vectors take longer to compile", gain);
    if (alternative->busy < chosen->busy - noticeably_idle)
        return arena_format(arena, "%s, with %.0f%% of its lanes idle", gain,
                            100 * (1 - alternative->busy));
    if (volume_of(alternative->request.coarsen) > volume_of(chosen->request.coarsen))
        return arena_format(arena, "%s, for more iterations a thread, where the model errs most",
                            gain);
    if (alternative->registers > chosen->registers)
        return arena_format(arena, "%s, for more registers", gain);
    if (excess > 0)
        return "slower, by under 1%";
    return alternative->score == chosen->score
               ? "a tie, which the first priced wins"
               : arena_format(arena, "%s, with a less usual block or more tiles to combine", gain);
}

const char *plan_why_lost(Arena *arena, const Plan *plan, const Alternative *alternative) {
    const Alternative *chosen = plan->alternatives.items;
    vector_each(other, &plan->alternatives)
        if (plan_chose(plan, other))
            chosen = other;
    const char *reason = reason_for(arena, plan, chosen, alternative);
    /* Unrolling, tiles and real registers are priced only for the shape that has won. */
    if (fabs(chosen->predicted_us / plan->predicted_us - 1) < clearly_slower)
        return reason;
    return arena_format(arena, "%s; the chosen shape won at %.1f us, before it was refined", reason,
                        chosen->predicted_us);
}
