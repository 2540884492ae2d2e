/* Each longest legal run of links is tried as one kernel. Where that is heavy, it is compared with
 * the best of its two sides of a cut beside its heaviest link. So n links take under 2n trials, and
 * the light ones that are the rule take one. */
#include "jit/partition_parts.h"

#include "ir/walk.h"

#include <math.h>
#include <stdlib.h>

/* Up to here an SM still holds half of its threads. */
enum { LIGHT_REGISTERS = 64 };

typedef struct {
    Arena *arena;
    const PartitionInput *input;
    const Chain *chain;
    Stage *alone;     /* by link: its plain stage, and later its best */
    bool *is_settled; /* by link: that is its best */
} Deciding;

bool fused_situation(const FusedKernel *fused, const Situation *situations, IrValue *values,
                     bool *known, int64_t *extent_bytes, Situation *situation) {
    int count = fused->prepared.parameters.count;
    *situation = (Situation){{values, known, count},
                             extent_bytes,
                             .distinct = true,
                             .is_prediction = situations->is_prediction,
                             .laps = situations->laps};
    for (int k = 0; k < count; k++) {
        known[k] = false;
        values[k].integer = extent_bytes[k] = 0;
    }
    bool holds = true;
    vector_each(source, &fused->sources) {
        const Situation *own = &situations[source->member];
        IrValue value = own->values.values[source->parameter];
        if (!own->values.known[source->parameter]) {
            holds = false;
            continue;
        }
        holds &= !known[source->target] || values[source->target].integer == value.integer;
        values[source->target] = value;
        known[source->target] = true;
        extent_bytes[source->target] = own->extent_bytes ? own->extent_bytes[source->parameter] : 0;
    }
    vector_each(condition, &fused->conditions) {
        IrValue value;
        holds = holds && ir_evaluate(*condition, &situation->values, &value) && value.integer;
    }
    return holds;
}

const char *registers_text(Arena *arena, const Trial *trial) {
    if (!trial->local_bytes)
        return arena_format(arena, "%d registers", trial->registers);
    return arena_format(arena, "%d registers and %d bytes of local memory", trial->registers,
                        trial->local_bytes);
}

static Stage new_stage(const Deciding *state, int first, int count, const PreparedRegion *region,
                       const IrKernel *kernel, const Situation *situation) {
    Arena *arena = state->arena;
    const Schedule *request =
        state->input->members[state->chain->links.items[first].member].request;
    Trial *trial = arena_new(arena, Trial);
    *trial = (Trial){guard_for(arena, region, kernel, request, state->input->disabled, NULL),
                     .situation = *situation};
    Stage stage = {first, count, .is_plain = count == 1, .remarks.arena = arena};
    vector_push(arena, &stage.kernels, (StageKernel){.trial = trial});
    return stage;
}

static Stage fused_stage(const Deciding *state, int first, int count) {
    Arena *arena = state->arena;
    const FusedKernel *fused = fuse_links(arena, state->chain, first, count);
    int parameters = fused->prepared.parameters.count;
    Situation situation;
    fused_situation(fused, state->input->situations, arena_array(arena, IrValue, parameters),
                    arena_array(arena, bool, parameters), arena_array(arena, int64_t, parameters),
                    &situation);
    Stage stage =
        new_stage(state, first, count, &fused->prepared, fused->prepared.kernels.items, &situation);
    stage.fused = fused;
    return stage;
}

static Trial *trial_of(const Stage *stage) {
    return stage->kernels.items[0].trial;
}

static Stage *plain_stage(const Deciding *state, int number) {
    const Link *link = &state->chain->links.items[number];
    if (!state->alone[number].count)
        state->alone[number] =
            new_stage(state, number, 1, state->input->members[link->member].region, link->original,
                      &state->input->situations[link->member]);
    return &state->alone[number];
}

static void try_stages(const Deciding *state, Stage *stages, int count) {
    Trials trials = {0};
    for (int k = 0; k < count; k++)
        if (stages[k].is_plain || stages[k].fused)
            vector_push(state->arena, &trials, trial_of(&stages[k]));
    run_trials(&trials, state->input->target, state->input->measure);
    for (int k = 0; k < count; k++)
        if (stages[k].is_plain || stages[k].fused)
            stages[k].us = trial_of(&stages[k])->us;
}

static Stage best_alone(const Deciding *state, int number) {
    Stage *stage = plain_stage(state, number);
    if (!state->is_settled[number])
        consider_fission(state->arena, state->input, &state->chain->links.items[number], stage);
    state->is_settled[number] = true;
    return *stage;
}

static bool shares_an_array(const FusedKernel *fused) {
    int uses = 0;
    vector_each(range, &fused->ranges)
        vector_each(source, &fused->sources)
            uses += source->target == range->parameter;
    return uses > fused->ranges.count;
}

/* Light loops gain by fusion, unless a mask stands in the way and no traffic is saved. They are not
 * priced apart: the model would find each one's arrays in L2, though the others evict them. */
static bool is_plainly_good(const Deciding *state, const Stage *stage) {
    for (int k = stage->first; k < stage->first + stage->count; k++)
        if (may_be_heavy(state->arena, state->chain->links.items[k].original))
            return false;
    return isfinite(stage->us) && !trial_of(stage)->local_bytes &&
           (!stage->fused->is_masked || shares_an_array(stage->fused));
}

static int registers_of(const Deciding *state, int link) {
    int most = 0;
    vector_each(kernel, &state->alone[link].kernels)
        most = kernel->trial->registers > most ? kernel->trial->registers : most;
    return most;
}

/* The link before which to cut: where registers change most, else near the middle. 0 if the user
 * asked to fuse all. */
static int choose_cut(const Deciding *state, const Stage *stage) {
    int best = 0;
    double most = -INFINITY, middle = stage->first + stage->count / 2.0;
    for (int k = stage->first + 1; k < stage->first + stage->count; k++) {
        int step = abs(registers_of(state, k) - registers_of(state, k - 1)) / (LIGHT_REGISTERS / 2);
        double merit = step * MOST_FUSED_LINKS - fabs(k - middle);
        if (chain_request(state->chain, k) != FUSION_ASKED && merit > most)
            best = k, most = merit;
    }
    return best;
}

static double total_us(const Stage *stages, int count) {
    double us = 0;
    for (int k = 0; k < count; k++)
        us += stages[k].us;
    return us;
}

static void refuse(const Deciding *state, Stage *stage, const char *reason) {
    const Link *link = &state->chain->links.items[stage->first];
    bool was_asked = chain_request(state->chain, stage->first) == FUSION_ASKED;
    diagnose(&stage->remarks, was_asked ? SEVERITY_WARNING : SEVERITY_REMARK, link->original->at,
             "%s with the loop at line %d: %s",
             was_asked ? "'fuse' is dropped; not fused" : "not fused", link[-1].original->at.line,
             reason);
}

static void decide_run(const Deciding *state, int first, int count, Stages *out);

/* `whole` is fused, and has been tried. */
static void decide_fused(const Deciding *state, const Stage *whole, Stages *out) {
    const Trial *trial = trial_of(whole);
    int cut = 0, start = out->count, end = whole->first + whole->count;
    if (!is_plainly_good(state, whole)) {
        for (int k = whole->first; k < end; k++)
            plain_stage(state, k);
        Stage *alone = &state->alone[whole->first];
        try_stages(state, alone, whole->count);
        if (trial->registers > LIGHT_REGISTERS || trial->local_bytes ||
            whole->us > total_us(alone, whole->count))
            cut = choose_cut(state, whole);
    }
    if (cut) {
        decide_run(state, whole->first, cut - whole->first, out);
        int second = out->count;
        decide_run(state, cut, end - cut, out);
        double apart = total_us(out->items + start, out->count - start);
        if (apart < (1 - least_gain) * whole->us) {
            Stage *stage = &out->items[second];
            stage->remarks.list.capacity = stage->remarks.list.count;
            refuse(state, stage,
                   arena_format(state->arena,
                                "one kernel would take %s, where that loop needs %d and this one "
                                "%d; predicted %.1f us, against %.1f apart",
                                registers_text(state->arena, trial), registers_of(state, cut - 1),
                                registers_of(state, cut), whole->us, apart));
            return;
        }
    }
    out->count = start;
    vector_push(state->arena, out, *whole);
}

static void decide_run(const Deciding *state, int first, int count, Stages *out) {
    if (count == 1) {
        vector_push(state->arena, out, best_alone(state, first));
        return;
    }
    Stage whole = fused_stage(state, first, count);
    try_stages(state, &whole, 1);
    decide_fused(state, &whole, out);
}

static void remark_on_fusion(const Deciding *state, Stage *stage) {
    const Link *links = &state->chain->links.items[stage->first];
    Text lines = {.arena = state->arena};
    for (int k = 0; k < stage->count; k++)
        text_format(&lines, "%s%d",
                    k == 0                 ? ""
                    : k + 1 < stage->count ? ", "
                                           : " and ",
                    links[k].original->at.line);
    diagnose(
        &stage->remarks, SEVERITY_REMARK, links->original->at,
        "fused the loops at lines %s (%s)%s; a launch whose arrays overlap runs them one by one",
        text_string(&lines), registers_text(state->arena, trial_of(stage)),
        stage->fused->is_masked ? ", some under a mask" : "");
}

Partition partition_run(Arena *arena, const PartitionInput *input) {
    Partition partition = {.chain = chain_of(arena, input->members, input->count)};
    const Chain *chain = &partition.chain;
    int links = chain->links.count;
    Deciding state = {arena, input, chain, arena_array(arena, Stage, links),
                      arena_array(arena, bool, links)};
    const char **why_not = arena_array(arena, const char *, links + 1); /* by first link */
    Stages longest = {0};
    for (int first = 0, count; first < links; first += count) {
        const char *why = NULL;
        count = input->disabled & OPTIMIZE_FUSE ? 1 : chain_fusible(arena, chain, first, &why);
        why_not[first + count] = why;
        vector_push(arena, &longest,
                    count > 1 ? fused_stage(&state, first, count) : (Stage){first, .count = 1});
    }
    try_stages(&state, longest.items, longest.count);
    vector_each(run, &longest) {
        int start = partition.stages.count;
        if (run->fused)
            decide_fused(&state, run, &partition.stages);
        else
            decide_run(&state, run->first, 1, &partition.stages);
        if (why_not[run->first])
            refuse(&state, &partition.stages.items[start], why_not[run->first]);
    }
    vector_each(stage, &partition.stages)
        if (stage->fused)
            remark_on_fusion(&state, stage);
    return partition;
}

bool has_choices(Arena *arena, const PreparedRegion *region, const Schedule *request,
                 unsigned disabled) {
    if (!chain_member(arena, region, request, NULL, (IrBindings){0}, true).is_straight)
        return request->fissions.count > 0; /* for the warning */
    bool has =
        request->fissions.count || (region->kernels.count > 1 && !(disabled & OPTIMIZE_FUSE));
    vector_each(kernel, &region->kernels)
        has = has || is_open_to_fission(arena, kernel, request, disabled);
    return has;
}
