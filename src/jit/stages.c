/* Launches a region or run as its partition says, wherever this launch's guards allow. */
#include "jit/jit_region.h"

#include "base/clock.h"
#include "base/floating.h"
#include "base/log.h"
#include "base/scoped.h"
#include "ir/build.h"
#include "jit/equal_arguments.h"
#include "jit/partition.h"

#include <stdatomic.h>
#include <string.h>

/* Of one run, for one device and size. Each may cost a compilation. */
enum { MOST_STAGINGS = 8 };

/* A cut kernel that would take more than this share of the GPU's memory as scratch runs whole. */
enum { SCRATCH_SHARE = 16, SCRATCH_ALIGNMENT = 256 };

/* A partition for one device, and for small or large launches. */
struct Staging {
    Staging *next;
    int device;
    bool is_large;
    const int *classes; /* of the arguments, if their values tell which are one; or NULL */
    Partition partition;
};

static PartitionInput *input_of(Arena *arena, const JitRegion *region, const StagedLaunch *launch,
                                const int *classes, const Target *target) {
    const IrUnitMember *in_unit =
        classes ? members_by_class(arena, launch, classes) : region->members;
    GroupMember *members = arena_array(arena, GroupMember, launch->count);
    Situation *situations = arena_array(arena, Situation, launch->count);
    for (int k = 0; k < launch->count; k++) {
        situations[k] = situation_new(arena, launch->situations[k].values.count);
        situation_copy(&situations[k], &launch->situations[k]);
        members[k] = fusion_member(arena, &launch->parts[k]->prepared, launch->parts[k]->request,
                                   in_unit ? &in_unit[k] : NULL, situations[k].values,
                                   situations[k].mirrors_hold);
    }
    PartitionInput *input = arena_new(arena, PartitionInput);
    *input = (PartitionInput){members, situations, launch->count, target, region->disabled, true};
    return input;
}

/* NULL where the unit's program tells which arguments are one. It cannot where one function takes
 * an array, and another finds it in a struct. */
static const int *classes_for(Arena *arena, const JitRegion *region, const StagedLaunch *launch,
                              const int *earlier) {
    if (!region->parts.count)
        return NULL;
    if (!region->is_traced) {
        SCRATCH_ARENA(scratch);
        FusionGroup group = fusion_group(
            scratch, input_of(scratch, region, launch, NULL, NULL)->members, launch->count);
        if (!has_equal_pointers(&group))
            return NULL;
    }
    return classify_arguments(arena, launch, earlier);
}

static Staging *make_staging(const JitRegion *region, const StagedLaunch *launch,
                             const Staging *latest, Device *device) {
    DEFAULT_FLOATING_POINT;
    Arena *arena = lasting_arena();
    Staging *staging = arena_new(arena, Staging);
    long start_us = clock_whole_us();
    unsigned compiled = device_compilations();
    staging->device = device_number(device);
    staging->classes = classes_for(arena, region, launch, latest ? latest->classes : NULL);
    staging->partition = partition_run(
        arena, input_of(arena, region, launch, staging->classes, device_target(device)));
    vector_each(stage, &staging->partition.stages) {
        const FusionCandidate *first = &staging->partition.group.candidates.items[stage->first];
        vector_each(kernel, &stage->kernels)
            kernel->dispatcher = stage->is_plain
                                     ? launch->parts[first->member]->dispatchers[first->number]
                                     : dispatcher_create(&kernel->trial->guard);
        report_diagnostics(&stage->remarks);
    }
    Location at = launch->parts[0]->signature.ir->at;
    if (device_compilations() != compiled)
        log_line(LOG_JIT, "jit %s:%d: fusion and fission decided in %ld ms, trials included",
                 at.file, at.line, (clock_whole_us() - start_us) / 1000);
    return staging;
}

static bool is_large(const StagedLaunch *launch) {
    const JitRegion *first = launch->parts[0];
    for (int k = 0; k < first->prepared.kernels.count; k++)
        if (dispatcher_iterations(first->dispatchers[k], launch->situations) >= LARGE_ITERATIONS)
            return true;
    return false;
}

/* Two threads may both make one; the later hides the earlier. */
static const Staging *staging_for(JitRegion *region, const StagedLaunch *launch, Device *device) {
    bool large = is_large(launch);
    const Staging *latest = NULL;
    int count = 0;
    for (const Staging *known = region->stagings; known; known = known->next) {
        if (known->device != device_number(device) || known->is_large != large)
            continue;
        if (!known->classes || classes_hold(launch, known->classes))
            return known;
        latest = count++ ? latest : known;
    }
    if (count >= MOST_STAGINGS)
        return latest;
    Staging *staging = make_staging(region, launch, latest, device);
    staging->is_large = large;
    staging->next = region->stagings;
    while (!atomic_compare_exchange_weak(&region->stagings, &staging->next, staging))
        continue;
    return staging;
}

/* ---- Guards ---- */

/* Whether the launch comes to the very kernels that the partition was made for. */
static bool follows_group(const StagedLaunch *launch, const FusionGroup *group) {
    for (int k = 0; k < launch->count; k++) {
        const LaunchPath *path = &group->members[k].path;
        if (!path->is_straight || !ir_holds(path->condition, &launch->situations[k].values))
            return false;
    }
    return true;
}

static bool locate_range(const FusedRange *range, const IrBindings *values, IrValue bytes[2]) {
    return ir_holds(range->bytes.assumes, values) &&
           ir_evaluate(range->bytes.start, values, &bytes[0]) &&
           ir_evaluate(range->bytes.end, values, &bytes[1]);
}

/* Sets `pair` to two parameters whose ranges may meet, if there are any. */
static bool find_overlap(const FusedKernel *fused, const IrBindings *values,
                         const uintptr_t *allocations, int pair[2]) {
    vector_each(a, &fused->ranges)
        for (const FusedRange *b = fused->ranges.items; b < a; b++) {
            uintptr_t one = allocations[a->parameter], other = allocations[b->parameter];
            IrValue mine[2], theirs[2];
            if ((!a->written && !b->written) || (one && other && one != other))
                continue;
            if (!locate_range(a, values, mine) || !locate_range(b, values, theirs) ||
                (mine[0].integer < theirs[1].integer && theirs[0].integer < mine[1].integer)) {
                pair[0] = b->parameter;
                pair[1] = a->parameter;
                return true;
            }
        }
    return false;
}

/* ---- Saying what a launch declines ---- */

/* Of each pair of the stage's loops. */
static void decline_fusion(const Partition *partition, const Stage *stage, const char *reason) {
    const FusionCandidate *candidates = partition->group.candidates.items;
    for (int k = stage->first + 1; k < stage->first + stage->count; k++)
        report_unfused(fusion_request(&partition->group, k) == FUSION_ASKED,
                       candidates[k].original->at, candidates[k - 1].original->at.line, reason);
}

static void decline_fission(const Partition *partition, const Stage *stage, const char *reason) {
    const FusionCandidate *candidate = &partition->group.candidates.items[stage->first];
    bool was_asked = partition->group.members[candidate->member].request->fissions.count;
    report_refusal(was_asked, candidate->original->at, "%snot cut in two: at this launch, %s",
                   was_asked ? "'fission' is dropped; " : "", reason);
}

static bool is_heard(const Partition *partition, const Stage *stage) {
    bool was_asked = false;
    for (int k = stage->first + 1; k < stage->first + stage->count; k++)
        was_asked |= fusion_request(&partition->group, k) == FUSION_ASKED;
    return is_refusal_heard(was_asked);
}

/* `overlap` is NULL where situation_of_fused has refused. */
static void explain_failed_check(const Partition *partition, const Stage *stage,
                                 const IrBindings *values, const int *overlap) {
    const FusedKernel *fused = stage->fused;
    const Parameter *parameters = fused->prepared.parameters.items, *unread = NULL;
    char reason[256];
    vector_each(source, &fused->sources)
        if (!unread && !values->known[source->target])
            unread = &parameters[source->target];
    if (overlap)
        snprintf(reason, sizeof reason, "'%s' and '%s' may overlap", parameters[overlap[0]].name,
                 parameters[overlap[1]].name);
    else if (unread)
        snprintf(reason, sizeof reason, "the host cannot tell what the device holds in '%s'",
                 unread->name);
    else
        snprintf(reason, sizeof reason, "%s",
                 ir_holds(fused->condition, values)
                     ? "an argument that they should share differs between them"
                 : fused->is_horizontal ? "one of them is large, or may reach what another writes"
                                        : "their bounds do not match, or their rows overlap");
    decline_fusion(partition, stage, reason);
}

static void explain_other_path(const Partition *partition) {
    static const char reason[] = "a test of its arrays or sizes chose other kernels";
    vector_each(stage, &partition->stages)
        if (stage->fused)
            decline_fusion(partition, stage, reason);
        else if (stage->cut.is_cut)
            decline_fission(partition, stage, reason);
}

/* ---- Launching ---- */

static void log_stage(const FusionCandidate *candidate, const char *how, int count) {
    log_line(LOG_UNIT, "unit %s:%d %s %d", candidate->original->at.file,
             candidate->original->at.line, how, count);
}

static DeviceError launch_candidates(const Launcher *launcher, const StagedLaunch *launch,
                                     const FusionCandidate *candidates, int count) {
    DeviceError error = NULL;
    for (const FusionCandidate *candidate = candidates; !error && candidate < candidates + count;
         candidate++)
        error = launch_kernel(launcher,
                              launch->parts[candidate->member]->dispatchers[candidate->number],
                              &launch->situations[candidate->member]);
    return error;
}

static DeviceError launch_fused(const Launcher *launcher, const StagedLaunch *launch,
                                const Partition *partition, const Stage *stage) {
    const FusionCandidate *candidates = &partition->group.candidates.items[stage->first];
    const FusedKernel *fused = stage->fused;
    int count = fused->prepared.parameters.count;
    Situation situation = situation_on_stack(count);
    int overlap[2];
    bool holds = situation_of_fused(&situation, fused, launch->situations);
    if (holds && !find_overlap(fused, &situation.values, situation.allocations, overlap)) {
        log_stage(candidates,
                  fused->is_horizontal ? "runs fused side by side; loops:" : "runs fused; loops:",
                  stage->count);
        return launch_kernel(launcher, stage->kernels.items->dispatcher, &situation);
    }
    log_stage(candidates, "fails a check of its fusion; loops:", stage->count);
    if (is_heard(partition, stage))
        explain_failed_check(partition, stage, &situation.values, holds ? overlap : NULL);
    return launch_candidates(launcher, launch, candidates, stage->count);
}

/* The address of the values that the parts carry. It lies after the scratch memory that they need
 * for themselves. NULL if there is no room. */
static char *find_room(const Launcher *launcher, const StageCut *cut,
                       const LoadedVariant *const *parts, int count, const IrBindings *values) {
    size_t own_bytes = SCRATCH_HEADER_BYTES;
    for (int k = 0; k < count; k++) {
        unsigned grid[3];
        size_t bytes;
        if (!parts[k]->variant.backend->size_grid(&parts[k]->variant, values, grid, &bytes))
            return NULL;
        own_bytes = bytes > own_bytes ? bytes : own_bytes;
    }
    own_bytes += -own_bytes % SCRATCH_ALIGNMENT;
    uint64_t most = (uint64_t)device_target(launcher->device)->gpu.memory_bytes / SCRATCH_SHARE;
    IrValue rows;
    void *scratch = NULL;
    if (!ir_evaluate(cut->rows, values, &rows) ||
        (uint64_t)rows.integer > most / (uint64_t)cut->row_bytes)
        return NULL;
    size_t bytes = own_bytes + (size_t)(rows.integer * cut->row_bytes);
    if (launcher->recording)
        record_scratch(launcher->recording);
    return device_scratch(launcher->queue, bytes, &scratch) ? NULL : (char *)scratch + own_bytes;
}

static DeviceError launch_cut(const Launcher *launcher, const StagedLaunch *launch,
                              const Partition *partition, const Stage *stage) {
    const FusionCandidate *candidate = &partition->group.candidates.items[stage->first];
    const Situation *own = &launch->situations[candidate->member];
    const StageCut *cut = &stage->cut;
    int count = stage->kernels.count, last = own->values.count;
    Situation situation = situation_on_stack(last + 1);
    situation_copy(&situation, own);
    const LoadedVariant *parts[count];
    const char *obstacle = cut->needs_distinct && !own->distinct ? "its arrays may overlap"
                           : cut->needs_mirrors && !own->mirrors_hold
                               ? "the host cannot tell what the device holds in its structs"
                               : NULL;
    DeviceError error = NULL;
    for (int k = 0; !obstacle && !error && k < count; k++)
        error =
            dispatch(stage->kernels.items[k].dispatcher, launcher->device, &situation, &parts[k]);
    if (!obstacle && !error && cut->row_bytes) {
        char *room = find_room(launcher, cut, parts, count, &situation.values);
        situation_set(&situation, last, (IrValue){(intptr_t)room});
        obstacle = room ? NULL : "there is no room for the values that its parts would carry";
    }
    log_stage(candidate,
              obstacle ? "fails a check of its fission; parts:" : "runs cut; parts:", count);
    if (obstacle) {
        decline_fission(partition, stage, obstacle);
        return launch_candidates(launcher, launch, candidate, 1);
    }
    for (int k = 0; !error && k < count; k++)
        error = launch_variant(launcher, parts[k], &situation.values);
    return error;
}

static DeviceError launch_stage(const Launcher *launcher, const StagedLaunch *launch,
                                const Partition *partition, const Stage *stage) {
    const FusionCandidate *candidate = &partition->group.candidates.items[stage->first];
    if (stage->fused)
        return launch_fused(launcher, launch, partition, stage);
    if (stage->cut.is_cut)
        return launch_cut(launcher, launch, partition, stage);
    return launch_kernel(launcher, stage->kernels.items->dispatcher,
                         &launch->situations[candidate->member]);
}

static StagedLaunch launch_of(JitRegion *const *region) {
    bool is_run = (*region)->parts.count > 0;
    return (StagedLaunch){is_run ? (*region)->parts.items : region,
                          .count = is_run ? (*region)->parts.count : 1};
}

/* Fills the parts' new situations. */
static void describe_parts(const StagedLaunch *launch, const Argument *arguments, int laps) {
    for (int k = 0; k < launch->count; k++) {
        situation_of_region(&launch->situations[k], &launch->parts[k]->prepared, arguments);
        launch->situations[k].laps = laps;
        arguments += launch->parts[k]->signature.count;
    }
}

DeviceError launch_in_stages(const Launcher *launcher, JitRegion *region,
                             const Argument *arguments) {
    StagedLaunch launch = launch_of(&region);
    Situation situations[launch.count];
    for (int k = 0; k < launch.count; k++)
        situations[k] = situation_on_stack(launch.parts[k]->prepared.parameters.count);
    launch.situations = situations;
    describe_parts(&launch, arguments, launcher->laps);
    const Partition *partition = &staging_for(region, &launch, launcher->device)->partition;
    DeviceError error = NULL;
    bool follows = follows_group(&launch, &partition->group);
    for (int k = 0; !error && follows && k < partition->stages.count; k++)
        error = launch_stage(launcher, &launch, partition, &partition->stages.items[k]);
    if (!follows)
        explain_other_path(partition);
    for (int k = 0; !error && !follows && k < launch.count; k++)
        error = launch_plainly(launcher, launch.parts[k], &situations[k]);
    return error;
}

Trials foresee_kernels(Arena *arena, BoundRegion bound, const Target *target, unsigned disabled) {
    StagedLaunch launch = launch_of(&bound.region);
    launch.situations = arena_array(arena, Situation, launch.count);
    for (int k = 0; k < launch.count; k++)
        launch.situations[k] = situation_new(arena, launch.parts[k]->prepared.parameters.count);
    describe_parts(&launch, bound.arguments, 1);
    const int *classes = classes_for(arena, bound.region, &launch, NULL);
    PartitionInput *input = input_of(arena, bound.region, &launch, classes, target);
    input->disabled |= disabled;
    Partition partition = partition_run(arena, input);
    return kernels_of(arena, &partition);
}
