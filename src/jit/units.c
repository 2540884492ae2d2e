/* Launch units: which of their regions are launched together, as one run. */
#include "jit/jit_region.h"

#include "base/floating.h"
#include "ir/build.h"
#include "jit/partition.h"

#include <stdatomic.h>
#include <string.h>

/* Each may cost a compilation. */
enum { MOST_TRACES = 64 };

typedef struct KnownRun {
    struct KnownRun *next;
    JitRegion run;
} KnownRun;

/* Sizes are not known yet, so this is only the most that a launch can fuse. */
static void find_spans(JitUnit *unit, Diagnostics *diagnostics) {
    int count = unit->ir->members.count;
    Arena *arena = arena_create();
    GroupMember *members = arena_array(arena, GroupMember, count);
    for (int k = 0; k < count; k++)
        members[k] = fusion_member(arena, &unit->regions[k]->prepared, unit->regions[k]->request,
                                   &unit->ir->members.items[k], (IrBindings){0}, true);
    FusionGroup group = fusion_group(arena, members, count);
    bool *joins = arena_array(arena, bool, count + 1);
    const char *why_not = NULL;
    for (int first = 0, length; first < group.candidates.count; first += length) {
        const char *why_apart = why_not;
        length = count_fusible(arena, &group, first, &why_not);
        const FusionCandidate *candidates = &group.candidates.items[first];
        for (int member = candidates->member + 1; member <= candidates[length - 1].member; member++)
            joins[member] = true;
        /* So that the partition can say why not. */
        joins[candidates->member] |= fusion_request(&group, first) == FUSION_ASKED;
        /* A launch may find that a flat loop's `size` is the `n * m` of the nest beside it. */
        joins[candidates->member] |=
            first && !candidates->obstacle && !candidates[-1].obstacle &&
            (candidates->nest.depth == 1) != (candidates[-1].nest.depth == 1) &&
            candidates->member != candidates[-1].member;
        if (why_apart && !joins[candidates->member] && candidates->member != candidates[-1].member)
            joins[candidates->member] = may_fuse_at_launch(arena, &group, first);
        /* No partition will see this pair. */
        if (why_apart && !joins[candidates->member] && candidates->member != candidates[-1].member)
            refuse_fusion(&group, first, why_apart, diagnostics);
    }
    for (int k = count - 1; k >= 0; k--)
        unit->spans[k] = joins[k + 1] ? unit->spans[k + 1] + 1 : 1;
    arena_destroy(arena);
}

JitUnit *unit_create(Arena *arena, const IrUnit *ir, JitRegion **regions,
                     Diagnostics *diagnostics) {
    int count = ir->members.count;
    JitUnit *unit = arena_new(arena, JitUnit);
    *unit = (JitUnit){ir, regions, arena_array(arena, int, count),
                      .runs = arena_allocate(arena, (size_t)count * sizeof *unit->runs)};
    if (count > 1 && !(regions[0]->disabled & OPTIMIZE_FUSE))
        find_spans(unit, diagnostics);
    return unit;
}

/* Two threads may both make one; the later hides the earlier. */
JitUnit *jit_unit_version(JitUnit *unit, JitRegion *const *members) {
    size_t bytes = (size_t)unit->ir->members.count * sizeof(JitRegion *);
    for (JitUnit *known = unit; known; known = known->next_version)
        if (memcmp((const void *)known->regions, (const void *)members, bytes) == 0)
            return known;
    Arena *arena = lasting_arena();
    JitUnit *version = unit_create(arena, unit->ir, arena_copy(arena, members, bytes), NULL);
    JitUnit *next = unit->next_version;
    do
        version->next_version = next;
    while (!atomic_compare_exchange_weak(&unit->next_version, &next, version));
    return version;
}

static const IrUnit *traced_program(Arena *arena, JitRegion *const *regions, int count) {
    IrUnit *ir = arena_new(arena, IrUnit);
    *ir = (IrUnit){.scope.arena = arena, .is_traced = true};
    for (int k = 0; k < count; k++) {
        IrUnitMember member = {0};
        vector_each(parameter, &regions[k]->prepared.parameters)
            vector_push(arena, &member.arguments,
                        ir_use(&ir->scope, ir_new_scalar(&ir->scope, NULL, parameter->type)));
        vector_push(arena, &ir->members, member);
    }
    return ir;
}

JitUnit *jit_traced_unit(JitRegion *const *regions, int count) {
    size_t bytes = (size_t)count * sizeof(JitRegion *);
    JitUnit *unit = regions[0]->traces;
    int traces = 0;
    for (; unit; unit = unit->next_trace, traces++)
        if (unit->ir->members.count == count &&
            memcmp((const void *)unit->regions, (const void *)regions, bytes) == 0)
            return unit;
    if (traces >= MOST_TRACES && count > 1)
        return NULL;
    DEFAULT_FLOATING_POINT;
    Arena *arena = lasting_arena();
    Diagnostics diagnostics = {.arena = arena};
    unit = unit_create(arena, traced_program(arena, regions, count),
                       arena_copy(arena, regions, bytes), &diagnostics);
    report_diagnostics(&diagnostics);
    while (!atomic_compare_exchange_weak(&regions[0]->traces, &unit->next_trace, unit))
        continue;
    return unit;
}

bool jit_has_started_trace(const JitRegion *region) {
    return region->traces;
}

static int within_lap(const JitUnit *unit, int member) {
    return member < unit->ir->members.count ? member : member % unit->ir->members.count;
}

int jit_member_count(const JitUnit *unit) {
    return unit->ir->members.count;
}

JitRegion *jit_member(const JitUnit *unit, int member) {
    return unit->regions[within_lap(unit, member)];
}

unsigned jit_disabled(const JitRegion *region) {
    return region->disabled;
}

int jit_span(const JitUnit *unit, int first) {
    int span = unit->spans[within_lap(unit, first)];
    return span ? span : 1;
}

void jit_note_order(const JitUnit *unit, int member, const JitRegion *region) {
    static _Thread_local const IrRegion *last;
    const IrRegion *before = last;
    last = region->signature.ir;
    member = unit ? within_lap(unit, member) : 0;
    if (!before || before == last || before == region->explained_neighbour ||
        region->disabled & OPTIMIZE_FUSE ||
        (member && !unit->ir->members.items[member - 1].is_awaited))
        return;
    report_refusal(false, last->at, "not fused with the region at %s:%d: %s", before->at.file,
                   before->at.line,
                   member ? "the host must wait for that one first"
                          : "a wait, the end of a step, or code that no unit holds comes between");
}

void jit_note_first(const JitRegion *region) {
    if (region->explained_neighbour == region->signature.ir && !(region->disabled & OPTIMIZE_FUSE))
        report_refusal(true, region->signature.ir->at,
                       "'fuse' is dropped: at this launch, no region is held before this one");
}

void jit_stays_apart(const JitUnit *unit, int member, const char *moved, const char *otherwise) {
    member = within_lap(unit, member);
    if (!member || jit_span(unit, member - 1) == 1)
        return;
    const JitRegion *const *own = (const JitRegion *const *)&unit->regions[member];
    bool was_asked = (*own)->request->fusion == FUSION_ASKED;
    char reason[256];
    if (!is_refusal_heard(was_asked))
        return;
    if (moved)
        snprintf(reason, sizeof reason, "'%s' must move between the host and the device", moved);
    report_unfused(was_asked, (*own)->signature.ir->at, own[-1]->signature.ir->at.line,
                   moved ? reason : otherwise);
}

static KnownRun *make_run(const JitUnit *unit, int first, int count) {
    Arena *arena = lasting_arena();
    KnownRun *known = arena_new(arena, KnownRun);
    Parameters parameters = {0};
    for (int k = first; k < first + count; k++)
        for (int i = 0; i < unit->regions[k]->signature.count; i++)
            vector_push(arena, &parameters, unit->regions[k]->signature.parameters[i]);
    const JitRegion *leader = unit->regions[first];
    known->run = (JitRegion){
        .signature = {parameters.count, parameters.count, parameters.items, leader->signature.ir},
        .disabled = leader->disabled,
        .parts = {unit->regions + first, count, count},
        .members = &unit->ir->members.items[first],
        .is_traced = unit->ir->is_traced,
        .has_choices = true};
    return known;
}

JitRegion *jit_run(JitUnit *unit, int first, int *count) {
    first = within_lap(unit, first);
    *count = *count < unit->spans[first] ? *count : unit->spans[first];
    if (*count <= 1) {
        *count = 1;
        return unit->regions[first];
    }
    KnownRun *known = unit->runs[first];
    while (known && known->run.parts.count != *count)
        known = known->next;
    if (known)
        return &known->run;
    known = make_run(unit, first, *count);
    known->next = unit->runs[first];
    while (!atomic_compare_exchange_weak(&unit->runs[first], &known->next, known))
        continue;
    return &known->run;
}
