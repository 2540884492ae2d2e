/* Each longest legal run of candidates is tried as one kernel. Where that takes many registers or
 * seems slow, it is cut into pieces, which are tried in the next round; in the end each run keeps
 * the faster of the two. A round compiles each candidate at most twice, and all of its kernels at
 * once. */
#include "jit/partition_parts.h"

#include "schedule/profile/code_size.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Up to here an SM still holds half of its threads. */
enum { LIGHT_REGISTERS = 64 };

/* A run longer than the first is cut in four. One with more register-hungry candidates than the
 * second is not tried whole: compiling them takes long, and they gain little by each other's
 * company. */
enum { LONGEST_HALVED = 8, MOST_HUNGRY_LINKS = 4 };

/* Consecutive candidates that may fuse. */
typedef struct CandidateRun {
    int first, count;
    Stage whole; /* has no kernel unless it was tried */
    VECTOR(struct CandidateRun *) pieces;
    bool evicts;        /* the longest run around it moves more than L2 holds */
    bool has_long_loop; /* and so it is not tried whole */
} CandidateRun;
typedef VECTOR(CandidateRun *) CandidateRuns;

typedef struct {
    Arena *arena;
    const PartitionInput *input;
    const FusionGroup *group;
    Stage *alone; /* by candidate: its plain stage, once made */
} Deciding;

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
        state->input->members[state->group->candidates.items[first].member].request;
    Trial *trial = arena_new(arena, Trial);
    *trial = (Trial){guard_for(arena, region, kernel, request, state->input->disabled, NULL),
                     .situation = *situation};
    Stage stage = {first, count, .is_plain = count == 1, .remarks.arena = arena};
    vector_push(arena, &stage.kernels, (StageKernel){.trial = trial});
    return stage;
}

static Stage fused_stage(const Deciding *state, int first, int count) {
    Arena *arena = state->arena;
    const FusedKernel *fused = fuse_candidates(arena, state->group, first, count);
    Situation situation = situation_new(arena, fused->prepared.parameters.count);
    situation_of_fused(&situation, fused, state->input->situations);
    Stage stage =
        new_stage(state, first, count, &fused->prepared, fused->prepared.kernels.items, &situation);
    stage.fused = fused;
    return stage;
}

static Trial *trial_of(const Stage *stage) {
    return stage->kernels.items[0].trial;
}

static Stage *plain_stage(const Deciding *state, int number) {
    const FusionCandidate *candidate = &state->group->candidates.items[number];
    if (!state->alone[number].count)
        state->alone[number] =
            new_stage(state, number, 1, state->input->members[candidate->member].region,
                      candidate->original, &state->input->situations[candidate->member]);
    return &state->alone[number];
}

static const FusionCandidate *candidate_at(const Deciding *state, int number) {
    return &state->group->candidates.items[number];
}

static Trial *trial_alone(const Deciding *state, int number) {
    return trial_of(plain_stage(state, number));
}

static bool is_heavy(const Deciding *state, int number) {
    return may_be_heavy(state->arena, candidate_at(state, number)->original);
}

static bool may_be_cut(const Deciding *state, int number) {
    const FusionCandidate *candidate = candidate_at(state, number);
    return is_open_to_fission(state->arena, candidate->original,
                              state->input->members[candidate->member].request,
                              state->input->disabled);
}

static void try_all(const Deciding *state, const Trials *trials, bool measure) {
    run_trials(trials, state->input->target, measure && state->input->measure);
}

/* The model finds a small kernel's arrays in L2, though the rest of its run may evict them. */
static double price(const Deciding *state, const Trial *trial, bool evicts) {
    double least = trial->footprint_bytes * 1e-3 / state->input->target->rates.memory_gb_s;
    return evicts && trial->us < least ? least : trial->us;
}

/* ---- Rounds ---- */

static CandidateRun *add_run(const Deciding *state, CandidateRuns *runs, int first, int count) {
    CandidateRun *run = arena_new(state->arena, CandidateRun);
    *run = (CandidateRun){first, .count = count};
    vector_push(state->arena, runs, run);
    return run;
}

/* Cuts before each candidate that is `wanted`, or as soon after it as the user has not asked to
 * fuse. */
static void cut_run(const Deciding *state, CandidateRun *run, const bool *wanted) {
    CandidateRuns pieces = {0};
    bool is_due = false;
    for (int start = 0, k = 1; k <= run->count; k++) {
        is_due |= k < run->count && wanted[k];
        if (k < run->count ? !is_due || fusion_request(state->group, run->first + k) == FUSION_ASKED
                           : !start)
            continue;
        CandidateRun *piece = add_run(state, &pieces, run->first + start, k - start);
        piece->evicts = run->evicts;
        vector_push(state->arena, &run->pieces, piece);
        start = k;
        is_due = false;
    }
}

/* Where the candidates' registers change much; else into equal pieces. */
static void cut_doubtful(const Deciding *state, CandidateRun *run) {
    bool steps[MOST_FUSED_KERNELS] = {0}, equal[MOST_FUSED_KERNELS] = {0};
    int pieces = run->count > LONGEST_HALVED ? 4 : 2;
    for (int k = 1; k < run->count; k++) {
        int here = run->first + k;
        steps[k] = (is_heavy(state, here) || is_heavy(state, here - 1)) &&
                   abs(trial_alone(state, here)->registers -
                       trial_alone(state, here - 1)->registers) >= LIGHT_REGISTERS / 2;
        equal[k] = k * pieces / run->count != (k - 1) * pieces / run->count;
    }
    cut_run(state, run, steps);
    if (!run->pieces.count)
        cut_run(state, run, equal);
    memset(equal, true, sizeof equal);
    if (!run->pieces.count)
        cut_run(state, run, equal);
}

static void set_hungry_candidates_apart(const Deciding *state, const CandidateRuns *round) {
    Trials trials = {0};
    vector_each(run, round)
        for (int k = 0; (*run)->count > MOST_HUNGRY_LINKS && k < (*run)->count; k++)
            if (is_heavy(state, (*run)->first + k))
                vector_push(state->arena, &trials, trial_alone(state, (*run)->first + k));
    try_all(state, &trials, false);
    vector_each(run, round) {
        bool around[MOST_FUSED_KERNELS + 1] = {0};
        int hungry = 0;
        for (int k = 0; (*run)->count > MOST_HUNGRY_LINKS && k < (*run)->count; k++) {
            int candidate = (*run)->first + k;
            if (!is_heavy(state, candidate) ||
                trial_alone(state, candidate)->registers <= HEAVY_REGISTERS)
                continue;
            around[k] = around[k + 1] = true;
            hungry++;
        }
        if (hungry > MOST_HUNGRY_LINKS)
            cut_run(state, *run, around);
    }
}

/* Fusion saves a loop at most its own time, and may compile it a second time. */
static bool is_too_long(const Deciding *state, int number) {
    if (repays_compiling(code_instructions(&candidate_at(state, number)->original->body), 0))
        return false;
    Trial *trial = trial_alone(state, number);
    try_all(state, &(Trials){&trial, 1, 1}, false);
    return !repays_compiling(trial->instructions, trial->us);
}

static void set_long_candidates_apart(const Deciding *state, CandidateRun *run) {
    bool around[MOST_FUSED_KERNELS + 1] = {0};
    for (int k = 0; k < run->count; k++)
        if (is_too_long(state, run->first + k))
            around[k] = around[k + 1] = true;
    cut_run(state, run, around);
    run->has_long_loop = run->pieces.count > 0;
}

static bool is_light(const Trial *trial) {
    return isfinite(trial->us) && trial->registers <= LIGHT_REGISTERS && !trial->local_bytes;
}

/* Light loops gain by fusion while the kernel stays light, unless they want different orders, or a
 * mask stands in the way and no traffic is saved, or an inner loop might do better with lanes. */
static bool is_plainly_good(const Deciding *state, const CandidateRun *run) {
    const FusedKernel *fused = run->whole.fused;
    for (int k = run->first; k < run->first + run->count; k++)
        if (is_heavy(state, k) || candidate_at(state, k)->has_team)
            return false;
    return is_light(trial_of(&run->whole)) && !fused->has_mixed_orders &&
           (!fused->is_masked || fused->shares_an_array);
}

/* Whether pieces might be faster: the candidates apart are, or one would run with far more threads.
 */
static bool is_doubtful(const Deciding *state, const CandidateRun *run) {
    const Trial *whole = trial_of(&run->whole);
    double apart_us = 0;
    int local_bytes = 0;
    bool is_held_back = false;
    for (int k = run->first; k < run->first + run->count; k++) {
        const Trial *alone = trial_alone(state, k);
        apart_us += price(state, alone, run->evicts);
        local_bytes += alone->local_bytes;
        is_held_back |= 4 * alone->registers < 3 * whole->registers || may_be_cut(state, k);
    }
    return price(state, whole, run->evicts) > apart_us ||
           (!is_light(whole) && (is_held_back || whole->local_bytes > local_bytes));
}

static void try_round(const Deciding *state, const CandidateRuns *round) {
    Trials wholes = {0}, estimated = {0}, measured = {0};
    CandidateRuns open = {0};
    set_hungry_candidates_apart(state, round);
    vector_each(run, round) {
        if ((*run)->count > 1 && !(*run)->pieces.count)
            set_long_candidates_apart(state, *run);
        if ((*run)->count == 1 || (*run)->pieces.count)
            continue;
        (*run)->whole = fused_stage(state, (*run)->first, (*run)->count);
        vector_push(state->arena, &wholes, trial_of(&(*run)->whole));
    }
    try_all(state, &wholes, true);
    vector_each(item, round) {
        CandidateRun *run = *item;
        if (!run->whole.fused || is_plainly_good(state, run))
            continue;
        const Trial *whole = trial_of(&run->whole);
        run->evicts |= whole->footprint_bytes > usable_l2_bytes(state->input->target);
        vector_push(state->arena, &open, run);
        for (int k = run->first; k < run->first + run->count; k++) {
            Trials *list = !is_light(whole) && is_heavy(state, k) ? &measured : &estimated;
            vector_push(state->arena, list, trial_alone(state, k));
        }
    }
    try_all(state, &measured, true);
    try_all(state, &estimated, false);
    vector_each(run, &open)
        if (is_doubtful(state, *run))
            cut_doubtful(state, *run);
}

static void try_runs(const Deciding *state, const CandidateRuns *longest) {
    Trials alone = {0};
    vector_each(run, longest)
        if ((*run)->count == 1 && may_be_cut(state, (*run)->first))
            vector_push(state->arena, &alone, trial_alone(state, (*run)->first));
    for (CandidateRuns round = *longest, next; round.count; round = next) {
        try_round(state, &round);
        next = (CandidateRuns){0};
        vector_each(run, &round)
            vector_each(piece, &(*run)->pieces) {
                if ((*piece)->count == 1)
                    vector_push(state->arena, &alone, trial_alone(state, (*piece)->first));
                else
                    vector_push(state->arena, &next, *piece);
            }
    }
    try_all(state, &alone, true);
}

/* ---- Choosing ---- */

static int registers_of(const Stage *stage) {
    int most = 0;
    vector_each(kernel, &stage->kernels)
        most = kernel->trial->registers > most ? kernel->trial->registers : most;
    return most;
}

void refuse_fusion(const FusionGroup *group, int number, const char *reason,
                   Diagnostics *diagnostics) {
    const FusionCandidate *candidate = &group->candidates.items[number];
    if (candidate[-1].member == candidate->member &&
        !group->members[candidate->member].path.is_straight)
        return; /* its kernels do not follow each other as they are listed */
    bool was_asked = fusion_request(group, number) == FUSION_ASKED;
    diagnose(diagnostics, was_asked ? SEVERITY_WARNING : SEVERITY_REMARK, candidate->original->at,
             "%s with the loop at line %d: %s",
             was_asked ? "'fuse' is dropped; not fused" : "not fused",
             candidate[-1].original->at.line, reason);
}

static void refuse(const Deciding *state, Stage *stage, const char *reason) {
    refuse_fusion(state->group, stage->first, reason, &stage->remarks);
}

/* Says why `stage` stays apart from the one before it, though both lie in `run`. */
static void refuse_by_registers(const Deciding *state, const CandidateRun *run, Stage *stage,
                                double apart_us) {
    Arena *arena = state->arena;
    int before = registers_of(stage - 1), own = registers_of(stage);
    if (run->has_long_loop) {
        refuse(state, stage,
               "one of them takes over a second to compile, which a trial would not repay");
        return;
    }
    if (!run->whole.fused) {
        refuse(state, stage,
               arena_format(arena,
                            "apart they take %d and %d registers, and one kernel is tried with at "
                            "most %d loops that take over %d",
                            before, own, MOST_HUNGRY_LINKS, HEAVY_REGISTERS));
        return;
    }
    const Trial *whole = trial_of(&run->whole);
    refuse(state, stage,
           arena_format(arena,
                        "one kernel would take %s, where apart they take %d and %d; predicted "
                        "%.1f us, against %.1f apart",
                        registers_text(arena, whole), before, own, price(state, whole, run->evicts),
                        apart_us));
}

/* Adds the run's stages, and gives their time. */
static double choose(const Deciding *state, CandidateRun *run, Stages *out) {
    int start = out->count, starts[MOST_FUSED_KERNELS];
    double apart_us = 0;
    for (int k = 0; k < run->pieces.count; k++) {
        starts[k] = out->count;
        apart_us += choose(state, run->pieces.items[k], out);
    }
    if (run->count == 1) {
        run->whole = *plain_stage(state, run->first);
        consider_fission(state->arena, state->input, candidate_at(state, run->first), &run->whole);
    }
    double us = run->whole.kernels.count ? 0 : INFINITY;
    vector_each(kernel, &run->whole.kernels)
        us += price(state, kernel->trial, run->evicts);
    if (run->pieces.count && (!run->whole.fused || apart_us < (1 - least_gain) * us)) {
        for (int k = 1; k < run->pieces.count; k++)
            refuse_by_registers(state, run, &out->items[starts[k]], apart_us);
        return apart_us;
    }
    out->count = start;
    vector_push(state->arena, out, run->whole);
    return us;
}

static void remark_on_fusion(const Deciding *state, Stage *stage) {
    const FusionCandidate *candidates = &state->group->candidates.items[stage->first];
    Text lines = {.arena = state->arena};
    for (int k = 0; k < stage->count; k++)
        text_format(&lines, "%s%d",
                    k == 0                 ? ""
                    : k + 1 < stage->count ? ", "
                                           : " and ",
                    candidates[k].original->at.line);
    diagnose(&stage->remarks, SEVERITY_REMARK, candidates->original->at,
             "fused the loops at lines %s (%s)%s", text_string(&lines),
             registers_text(state->arena, trial_of(stage)),
             stage->fused->is_horizontal ? ", side by side"
             : stage->fused->is_masked   ? ", some under a mask"
                                         : "");
    diagnose_detail(
        &stage->remarks,
        "; a launch whose arrays overlap, or are not yet on the device, runs them one by one");
}

Partition partition_run(Arena *arena, const PartitionInput *input) {
    Partition partition = {.group = fusion_group(arena, input->members, input->count)};
    FusionGroup *group = &partition.group;
    int candidates = group->candidates.count;
    Deciding state = {arena, input, group, arena_array(arena, Stage, candidates)};
    const char **why_not =
        arena_array(arena, const char *, candidates + 1); /* by first candidate */
    CandidateRuns longest = {0};
    for (int first = 0, count; first < candidates; first += count) {
        const char *why = NULL;
        count = input->disabled & OPTIMIZE_FUSE ? 1 : count_fusible(arena, group, first, &why);
        if (why && input->situations->is_prediction &&
            may_fuse_at_launch(arena, group, first + count))
            why = arena_format(arena, "%s, unless a launch finds that their sizes allow it", why);
        why_not[first + count] = why;
        add_run(&state, &longest, first, count);
    }
    try_runs(&state, &longest);
    vector_each(run, &longest) {
        int start = partition.stages.count;
        choose(&state, *run, &partition.stages);
        if (why_not[(*run)->first])
            refuse(&state, &partition.stages.items[start], why_not[(*run)->first]);
    }
    vector_each(stage, &partition.stages)
        if (stage->fused)
            remark_on_fusion(&state, stage);
    return partition;
}

Trials kernels_of(Arena *arena, const Partition *partition) {
    Trials trials = {0};
    vector_each(stage, &partition->stages)
        vector_each(part, &stage->kernels)
            vector_push(arena, &trials, part->trial);
    return trials;
}

bool has_choices(Arena *arena, const PreparedRegion *region, const Schedule *request,
                 unsigned disabled) {
    if (!fusion_member(arena, region, request, NULL, (IrBindings){0}, true).path.is_straight)
        return request->fissions.count > 0; /* for the warning */
    bool has =
        request->fissions.count || (region->kernels.count > 1 && !(disabled & OPTIMIZE_FUSE));
    vector_each(kernel, &region->kernels)
        has = has || is_open_to_fission(arena, kernel, request, disabled);
    return has;
}
