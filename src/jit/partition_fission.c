/* Where to cut one kernel: where the user says, or else around the statement that needs the
 * registers. A part that is one rare, heavy branch has its conditions gathered. */
#include "jit/partition_parts.h"

#include "analysis/effects.h"
#include "jit/cut_sites.h"
#include "schedule/profile/code_size.h"
#include "transform/fission/fission.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    REGISTER_CAP = 128, /* lets an SM hold 512 threads */
    REGISTER_STEP = 8,  /* a thread is given a multiple of this many */
    LEAST_GATHERED = 2,
    GATHERED_BLOCKS_PER_SM = 8,
};
static const double shortest_light_us = 8, least_gain_by_cap = 0.15;
static const double nearly_all = 0.9; /* of the code; a part with so much frees no registers */

typedef struct {
    Arena *arena;
    const PartitionInput *input;
    const FusionCandidate *candidate;
    const GroupMember *member;
    const Situation *own; /* the member's */
    const Guard *uncut;

    /* What is cut has one more parameter, for scratch memory. */
    IrKernel whole;
    const PreparedRegion *region;
    Situation situation;
} Cutting;

bool may_be_heavy(Arena *arena, const IrKernel *kernel) {
    Nest nest = nest_of_kernel(kernel, true);
    return weight_of(arena, nest.depth ? nest.body : &kernel->body) >= HEAVY_WEIGHT;
}

static bool may_gather(const Schedule *request, unsigned disabled) {
    return !(disabled & OPTIMIZE_COARSEN) && !request->coarsen[0] && !request->block[0] &&
           !request->order.count && !request->splits.count && !request->flattened.count &&
           !request->lanes;
}

bool is_open_to_fission(Arena *arena, const IrKernel *kernel, const Schedule *request,
                        unsigned disabled) {
    Nest nest = nest_of_kernel(kernel, true);
    if (disabled & OPTIMIZE_FISSION || request->registers || request->coarsen[0] ||
        request->block[0] || request->splits.count || nest_obstacle(kernel, &nest) ||
        !may_be_heavy(arena, kernel))
        return false;
    return list_cut_sites(arena, kernel).count ||
           (sole_branch(&nest) && may_gather(request, disabled));
}

/* Carrying and gathering compute with the nest's bounds, which makes no options of those. */
static void keep_options_of(Guard *guard, const Guard *uncut) {
    int kept = 0;
    for (int k = 0; k < guard->option_count; k++)
        for (int own = 0; own < uncut->option_count; own++)
            if (guard->options[k].parameter == uncut->options[own].parameter)
                guard->options[kept++] = guard->options[k];
    guard->option_count = kept;
}

static Trial *new_trial(const Cutting *state, const IrKernel *kernel, const Schedule *request) {
    Arena *arena = state->arena;
    Trial *trial = arena_new(arena, Trial);
    bool is_part = kernel->parameters.count > state->member->region->parameters.count;
    *trial = (Trial){guard_for(arena, is_part ? state->region : state->member->region,
                               arena_copy(arena, kernel, sizeof *kernel), request,
                               state->input->disabled, NULL),
                     .situation = is_part ? state->situation : *state->own};
    keep_options_of(&trial->guard, state->uncut);
    return trial;
}

static void try_stage(const Cutting *state, Stage *stage) {
    Trials trials = {0};
    vector_each(kernel, &stage->kernels)
        vector_push(state->arena, &trials, kernel->trial);
    run_trials(&trials, state->input->target, state->input->measure);
    stage->us = 0;
    vector_each(trial, &trials)
        stage->us += (*trial)->us;
}

/* As many as fill a row, and still leave blocks for every SM. */
static int gathering_factor(const Cutting *state, const Nest *nest) {
    const IrBindings *values = &state->own->values;
    double iterations = 1;
    int64_t trips = 0;
    for (int k = 0; k < nest->depth; k++) {
        if (!ir_evaluate_trips(nest->loops[k], values, &trips))
            trips = state->input->situations->is_prediction ? 1 << 28 / nest->depth : 0;
        iterations *= (double)trips;
    }
    double blocks = (double)state->input->target->gpu.sm_count * GATHERED_BLOCKS_PER_SM;
    int factor = MOST_GATHERED;
    while (factor >= LEAST_GATHERED && (trips < (int64_t)factor * GATHERED_THREADS ||
                                        iterations < blocks * factor * GATHERED_THREADS))
        factor /= 2;
    return factor >= LEAST_GATHERED ? factor : 0;
}

/* How often a branch is taken is not known. Gathering costs little if it always is, and saves most
 * of the kernel's time if it seldom is, so it needs no price. */
static void gather_if_heavy(const Cutting *state, Stage *stage, StageKernel *part) {
    const IrKernel *kernel = part->trial->guard.kernel;
    Nest nest = nest_of_kernel(kernel, true);
    if (part->trial->registers <= HEAVY_REGISTERS || !sole_branch(&nest) ||
        !may_gather(state->member->request, state->input->disabled))
        return;
    int factor = gathering_factor(state, &nest);
    if (!factor || !repays_compiling(part->trial->instructions, part->trial->us))
        return;
    Schedule *request = arena_copy(state->arena, state->member->request, sizeof *request);
    request->block[0] = GATHERED_THREADS;
    request->block[1] = request->block[2] = 1;
    request->coarsen[0] = request->coarsen[1] = request->coarsen[2] = 1;
    IrKernel gathered = gather_conditions(state->arena, kernel, factor);
    Trial *trial = new_trial(state, &gathered, request);
    run_trials(&(Trials){&trial, 1, 1}, state->input->target, state->input->measure);
    if (!isfinite(trial->us) || trial->local_bytes > part->trial->local_bytes + GATHERED_THREADS)
        return;
    *part = (StageKernel){trial, .gathered = factor};
    stage->is_plain = false;
    diagnose(&stage->remarks, SEVERITY_REMARK, kernel->at,
             "each thread tests %d iterations at once, and runs the branch (%s) only for those "
             "that take it",
             factor, registers_text(state->arena, trial));
}

/* Spills may cost less than the threads that the registers take. */
static void cap_if_it_pays(const Cutting *state, Stage *stage, StageKernel *part) {
    const Trial *uncapped = part->trial;
    if (part->gathered || uncapped->registers <= REGISTER_CAP || state->member->request->registers)
        return;
    Schedule *request = arena_copy(state->arena, state->member->request, sizeof *request);
    request->registers = REGISTER_CAP;
    Trial *trial = new_trial(state, uncapped->guard.kernel, request);
    double wanted_us = (1 - least_gain_by_cap) * uncapped->us;
    /* It is compiled only if it would pay with no spills at all. */
    run_trials(&(Trials){&trial, 1, 1}, state->input->target, false);
    if (trial->us > wanted_us || !repays_compiling(trial->instructions, uncapped->us - trial->us))
        return;
    run_trials(&(Trials){&trial, 1, 1}, state->input->target, state->input->measure);
    if (trial->us > wanted_us)
        return;
    part->trial = trial;
    stage->us += trial->us - uncapped->us;
    stage->is_plain = false;
    diagnose(&stage->remarks, SEVERITY_REMARK, trial->guard.kernel->at,
             "capped at %s, in place of %d", registers_text(state->arena, trial),
             uncapped->registers);
}

static void make_room_for_scratch(Cutting *state) {
    Arena *arena = state->arena;
    PreparedRegion *region = arena_copy(arena, state->member->region, sizeof *region);
    int count = region->parameters.count;
    IrKernel chosen =
        with_mirrors(arena, region, state->candidate->original, state->own->mirrors_hold);
    Nest nest = nest_of_kernel(&chosen, true);
    state->whole = nest_obstacle(&chosen, &nest) ? chosen : with_scratch(arena, &chosen);
    region->parameters.capacity = count;
    vector_push(arena, &region->parameters,
                (Parameter){"carried", IR_POINTER, .usage = {.used = true, .written = true}});
    state->region = region;
    state->situation = situation_new(arena, count + 1);
    situation_copy(&state->situation, state->own);
}

static const IrKernel *last_kernel(const Cutting *state, const Stage *stage) {
    return stage->cut.is_cut ? stage->kernels.items[stage->kernels.count - 1].trial->guard.kernel
                             : &state->whole;
}

static const char *carried_text(Arena *arena, const Fission *fission, int64_t before) {
    if (!fission->carried.count)
        return "";
    Text text = {.arena = arena};
    int unnamed = 0;
    vector_each(variable, &fission->carried) {
        const char *quoted = arena_format(arena, "'%s'", ir_name_of(*variable));
        if ((*variable)->name && !strstr(text_string(&text), quoted))
            text_format(&text, "%s%s", text.length ? ", " : "", quoted);
        unnamed += !(*variable)->name;
    }
    if (unnamed)
        text_format(&text, "%s%d unnamed", text.length ? " and " : "", unnamed);
    return arena_format(arena, "; scratch memory carries %s, %lld bytes an iteration",
                        text_string(&text), (long long)(fission->row_bytes - before));
}

/* The number of the statement before which `kernel` is to be cut, once that is rewritten so that
 * there is one; or 0. */
static int open_site(Arena *arena, IrKernel *kernel, const IrStmt *start) {
    IrKernel written = *kernel;
    Nest nest = nest_of_kernel(kernel, true);
    if (nest_obstacle(kernel, &nest))
        return 0;
    written.scope.arena = arena;
    const bool *crossed = boundaries_crossed(&written.scope, nest.body);
    for (int k = 0; k < nest.body->count; k++)
        if (nest.body->items[k] == start && !crossed[k])
            return k;
    if (!start)
        *kernel = with_heavy_arm_last(arena, &written);
    else if (!with_tail_last(arena, &written, start, kernel))
        return 0;
    return nest_of_kernel(kernel, true).body->count - 1;
}

/* Cuts the stage's last kernel, and sets `carried` to the end of a remark. `site` may be NULL. */
static const char *cut_last(const Cutting *state, Stage *stage, const CutSite *site,
                            const char **carried) {
    IrKernel kernel = *last_kernel(state, stage);
    int at = site ? open_site(state->arena, &kernel, site->start) : 0;
    Fission fission = {!state->situation.distinct, .row_bytes = stage->cut.row_bytes,
                       .rows = stage->cut.rows};
    const char *obstacle = cut_kernel(state->arena, &kernel, at, &fission);
    if (obstacle)
        return obstacle;
    *carried = carried_text(state->arena, &fission, stage->cut.row_bytes);
    stage->cut = (StageCut){true, stage->cut.needs_distinct || fission.needs_distinct,
                            state->situation.mirrors_hold, fission.row_bytes, fission.rows};
    stage->kernels.capacity = --stage->kernels.count; /* a copy of the stage keeps its own */
    for (int k = 0; k < 2; k++)
        vector_push(
            state->arena, &stage->kernels,
            (StageKernel){.trial = new_trial(state, &fission.parts[k], state->member->request)});
    stage->is_plain = false;
    return NULL;
}

/* Whether no other kernel of the launch starts between the candidate's and `line`. */
static bool spans_line(const Cutting *state, int line) {
    const PreparedRegion *region = state->member->region;
    int owner = -1;
    for (int k = 0; k < region->kernels.count; k++)
        if (state->member->path.runs[k] && (owner < 0 || region->kernels.items[k].at.line <= line))
            owner = k;
    return owner == state->candidate->number;
}

static void cut_as_asked(const Cutting *state, Stage *stage) {
    vector_each(offset, &state->member->request->fissions) {
        Location at = state->candidate->original->region->at;
        at.line += *offset;
        if (!spans_line(state, at.line))
            continue;
        Nest nest = nest_of_kernel(last_kernel(state, stage), true);
        const char *carried = "";
        CutSite site = {.start =
                            nest.depth ? statement_at(state->arena, nest.body, at.line) : NULL};
        const char *obstacle = cut_last(state, stage, site.start ? &site : NULL, &carried);
        if (obstacle)
            diagnose(&stage->remarks, SEVERITY_WARNING, at, "'fission' is dropped: %s", obstacle);
        else
            diagnose(&stage->remarks, SEVERITY_REMARK, at, "the kernel is cut here, as asked%s",
                     carried);
    }
    try_stage(state, stage);
}

/* The model cannot know how often a branch is taken. If a heavy one is rare, the light work beside
 * it runs far below the memory's speed for lack of threads; if not, a cut costs at most that work's
 * time, which is then small beside the branch's. */
static bool frees_light_part(const Stage *cut, const Trial *whole) {
    bool has_light = false, has_branch = false;
    vector_each(part, &cut->kernels) {
        const Trial *trial = part->trial;
        Nest nest = nest_of_kernel(trial->guard.kernel, true);
        if (2 * trial->registers <= roundup(whole->registers, REGISTER_STEP))
            has_light = trial->us >= shortest_light_us && trial->us <= whole->us / 2;
        else
            has_branch = sole_branch(&nest) && trial->us <= (1 + least_gain) * whole->us;
    }
    return has_light && has_branch;
}

/* Adds the parts of a cut to those that will be compiled, or else says why not. At best they take
 * few registers; and if one is a rare branch, the light part's time is saved. */
static const char *admit_cut(const Cutting *state, const Stage *cut, bool may_be_rare,
                             const Trial *whole, Trials *admitted) {
    Trial *parts[] = {cut->kernels.items[0].trial, cut->kernels.items[1].trial};
    run_trials(&(Trials){parts, 2, 2}, state->input->target, false);
    double best_us = parts[0]->unhindered_us + parts[1]->unhindered_us, gain = whole->us - best_us;
    double instructions = parts[0]->instructions + parts[1]->instructions;
    bool is_lopsided =
        fmax(parts[0]->instructions / parts[0]->copies, parts[1]->instructions / parts[1]->copies) >
        nearly_all * whole->instructions / whole->copies;
    gain = is_lopsided ? 0 : gain;
    for (int k = 0; k < 2; k++) {
        Nest nest = nest_of_kernel(parts[k]->guard.kernel, true);
        if (may_be_rare && sole_branch(&nest) && whole->us >= 2 * shortest_light_us)
            gain = fmax(gain, fmin(parts[!k]->us, whole->us / 2));
    }
    if (gain < least_gain * whole->us && is_lopsided)
        return "one part would have nearly all of its code";
    if (gain < least_gain * whole->us)
        return arena_format(state->arena,
                            "even with few registers, its parts are predicted %.1f us, against "
                            "%.1f whole",
                            best_us, whole->us);
    double so_far = 0;
    vector_each(trial, admitted)
        so_far += (*trial)->instructions;
    if (!repays_compiling(so_far + instructions, gain))
        return arena_format(state->arena,
                            "a cut would save at most %.1f us a launch, and take about %.1f s to "
                            "compile",
                            gain, instructions / INSTRUCTIONS_COMPILED_A_SECOND);
    for (int k = 0; k < 2; k++)
        vector_push(state->arena, admitted, parts[k]);
    return NULL;
}

static void cut_where_it_pays(const Cutting *state, Stage *stage) {
    const Trial *whole = stage->kernels.items[0].trial;
    CutSites sites = list_cut_sites(state->arena, &state->whole);
    int count = sites.count;
    Stage *tried = arena_array(state->arena, Stage, count);
    const char **carried = arena_array(state->arena, const char *, count);
    const char *obstacle = NULL, *chosen = "";
    Trials trials = {0};
    for (int k = 0; k < count; k++) {
        /* A launch whose threads all run at once has none for a cut to free. */
        sites.items[k].may_be_rare &= whole->overfills;
        tried[k] = *stage;
        const char *why = cut_last(state, &tried[k], &sites.items[k], &carried[k]);
        why = why ? why : admit_cut(state, &tried[k], sites.items[k].may_be_rare, whole, &trials);
        obstacle = why ? why : obstacle;
        tried[k].cut.is_cut = !why;
    }
    run_trials(&trials, state->input->target, state->input->measure);
    for (Stage *cut = tried; cut < tried + count; cut++) {
        if (!cut->cut.is_cut)
            continue;
        try_stage(state, cut);
        if (cut->us < (1 - least_gain) * stage->us ||
            (stage->is_plain && sites.items[cut - tried].may_be_rare &&
             frees_light_part(cut, whole))) {
            *stage = *cut;
            chosen = carried[cut - tried];
        } else {
            obstacle = arena_format(
                state->arena,
                "its parts would take %d and %d; predicted %.1f us, against %.1f whole",
                cut->kernels.items[0].trial->registers, cut->kernels.items[1].trial->registers,
                cut->us, whole->us);
        }
    }
    const char *registers = registers_text(state->arena, whole);
    if (!stage->is_plain)
        diagnose(&stage->remarks, SEVERITY_REMARK, stage->kernels.items[1].trial->guard.kernel->at,
                 "the kernel is cut here: whole it takes %s, its parts %d and %d%s", registers,
                 stage->kernels.items[0].trial->registers, stage->kernels.items[1].trial->registers,
                 chosen);
    else if (obstacle)
        diagnose(&stage->remarks, SEVERITY_REMARK, state->candidate->original->at,
                 "not cut in two, though it takes %s: %s", registers, obstacle);
}

static bool opens_its_member(const GroupMember *member, const FusionCandidate *candidate) {
    return !memchr(member->path.runs, true, (size_t)candidate->number);
}

void consider_fission(Arena *arena, const PartitionInput *input, const FusionCandidate *candidate,
                      Stage *stage) {
    Cutting state = {arena,
                     input,
                     candidate,
                     &input->members[candidate->member],
                     .own = &input->situations[candidate->member],
                     &stage->kernels.items[0].trial->guard};
    const Schedule *request = state.member->request;
    if (!state.member->path.is_straight) {
        if (request->fissions.count && opens_its_member(state.member, candidate))
            diagnose(&stage->remarks, SEVERITY_WARNING, candidate->original->at,
                     "'fission' is dropped: %s", candidate->obstacle);
        return;
    }
    if (request->fissions.count) {
        make_room_for_scratch(&state);
        cut_as_asked(&state, stage);
    } else if (is_open_to_fission(arena, candidate->original, request, input->disabled)) {
        try_stage(&state, stage);
        const Trial *whole = stage->kernels.items[0].trial;
        if (whole->registers > HEAVY_REGISTERS) {
            make_room_for_scratch(&state);
            cut_where_it_pays(&state, stage);
        }
    } else {
        return;
    }
    vector_each(part, &stage->kernels) {
        gather_if_heavy(&state, stage, part);
        cap_if_it_pays(&state, stage, part);
    }
}
