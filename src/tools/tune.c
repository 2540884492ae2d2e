/* `heddle tune`: at a region's first launch, tries other schedules on the program's own data. It
 * then restores that, and runs the launch as it came, so the program's results stay the same. */
#include "analysis/nest.h"
#include "tools/measure.h"
#include "tools/records.h"
#include "tools/search.h"
#include "tools/tools.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MANY_REGISTERS = 64,
    MOST_UNROLLED = 16,
    MOST_CUTS = 3,
    SPLIT_CHUNKS = 4,
    MOST_ATTEMPTS = 8
};
static const double least_gain = 0.02;
static const double share_of_budget = 1.0 / 3; /* of what is left, since more regions may come */

typedef struct {
    Arena *arena;
    Bench bench;
    const IrRegion *region;
    double deadline_us;
    Contender model, best;
    Time model_time, best_time;
    int trials, wrong;
} Tuning;

typedef VECTOR(Contender) Contenders;

typedef struct {
    const IrRegion *region;
    int attempts; /* launches at which it had no kernel to tune; MOST_ATTEMPTS once it is done */
} Subject;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena *lasting;
static VECTOR(Subject) subjects;
static double budget_us;
static bool is_hopeless;

static void record_name(Text *text, const char *kind, const IrRegion *region) {
    record_begin(text, kind);
    record_place(text, region->at);
    record_text(text, "function", region->function);
    record_number(text, "ordinal", region->ordinal);
}

/* A later record of a region replaces an earlier one. */
static void record_standing(const Tuning *tuning, const char *excuse) {
    Text text = {.arena = tuning->arena}, model = {.arena = tuning->arena};
    record_name(&text, "region", tuning->region);
    record_text(&text, "excuse", excuse);
    if (!excuse) {
        schedule_print(&model, &tuning->model.heaviest->plan.as_request);
        record_text(&text, "model", text_string(&model));
        record_text(&text, "tuned", tuning->best.clauses);
        record_number(&text, "model_ns", tuning->model_time.us * 1e3);
        record_number(&text, "tuned_ns", tuning->best_time.us * 1e3);
        record_number(&text, "trials", tuning->trials);
        record_number(&text, "wrong", tuning->wrong);
    }
    const ObservedLaunch *launch = tuning->bench.launch;
    for (int k = 1; tuning->best.is_unfused && k < launch->part_count; k++)
        record_name(&text, "unfused", jit_signature(launch->parts[k].region)->ir);
    records_append(&text);
}

static void record_hopeless(const char *reason) {
    Arena *arena = arena_create();
    Text text = {.arena = arena};
    record_begin(&text, "untimed");
    record_text(&text, "reason", reason);
    records_append(&text);
    arena_destroy(arena);
}

static bool may_go_on(const Tuning *tuning) {
    return !tuning->bench.error && tool_now_us() < tuning->deadline_us;
}

static bool beats(Time challenger, Time holder) {
    return challenger.us < holder.us * (1 - fmax(least_gain, challenger.noise + holder.noise));
}

/* Gives its time, which is infinite if it is of no use. */
static double try_contender(Tuning *tuning, const Contender *contender) {
    Bench *bench = &tuning->bench;
    if (!contender->region || contender->was_refused)
        return INFINITY;
    tuning->trials++;
    if (!bench_agrees(bench, contender)) {
        tuning->wrong++;
        return INFINITY;
    }
    Time time = bench_time(bench, contender);
    if (!beats(time, tuning->best_time))
        return time.us;
    /* A GPU's clock drifts as it warms, so a win counts only if it holds side by side. */
    Time holder = bench_time(bench, &tuning->best), again = bench_time(bench, contender);
    if (!tuning->best.clauses)
        tuning->model_time = holder;
    tuning->best_time = holder;
    if (beats(again, holder)) {
        tuning->best = *contender;
        tuning->best_time = again;
        record_standing(tuning, NULL);
    }
    return again.us;
}

static void try_shapes(Tuning *tuning) {
    const Plan *plan = &tuning->model.heaviest->plan;
    int count = plan->alternatives.count;
    Candidate *candidates = arena_array(tuning->arena, Candidate, count + 1);
    for (int k = 0; k < count; k++) {
        bool is_chosen = plan_chose(plan, &plan->alternatives.items[k]);
        candidates[k] = (Candidate){&plan->alternatives.items[k], is_chosen,
                                    is_chosen ? tuning->model_time.us : 0};
    }
    Candidate *batch[SEARCH_BATCH];
    for (int size; may_go_on(tuning) && (size = search_next(candidates, count, batch));) {
        Contender contenders[SEARCH_BATCH];
        for (int k = 0; k < size; k++) {
            Text clauses = {.arena = tuning->arena};
            schedule_print(&clauses, &batch[k]->shape->request);
            contenders[k] = (Contender){text_string(&clauses), .region_steered = tuning->region};
        }
        bench_compile(&tuning->bench, contenders, size);
        for (int k = 0; k < size; k++)
            batch[k]->us = may_go_on(tuning) ? try_contender(tuning, &contenders[k]) : INFINITY;
    }
}

/* ---- The other clauses, each as one change to the best so far ---- */

static void propose(Tuning *tuning, Contenders *list, bool keeps_shape, const char *clause) {
    const char *base = keeps_shape ? tuning->best.clauses : NULL;
    const char *clauses = base ? arena_format(tuning->arena, "%s %s", base, clause) : clause;
    vector_push(tuning->arena, list, (Contender){clauses, .region_steered = tuning->region});
}

static void propose_cuts(Tuning *tuning, Contenders *list, const IrBlock *body) {
    int last = 0;
    for (int k = 1; k <= MOST_CUTS && body->count > 1; k++) {
        int offset =
            body->items[k * body->count / (MOST_CUTS + 1)]->at.line - tuning->region->at.line;
        if (offset > last && body->items[0]->at.line - tuning->region->at.line < offset)
            propose(tuning, list, false, arena_format(tuning->arena, "fission(+%d)", offset));
        last = offset;
    }
}

static Contenders propose_changes(Tuning *tuning) {
    Arena *arena = tuning->arena;
    const Contender *basis = tuning->best.heaviest ? &tuning->best : &tuning->model;
    const Variant *variant = basis->heaviest;
    const Schedule *chosen = &variant->plan.as_request;
    Nest nest = nest_of_kernel(basis->heaviest_kernel, true);
    Contenders list = {0};
    for (int factor = 1; chosen->unroll && factor <= MOST_UNROLLED; factor *= 4)
        if (factor != chosen->unroll)
            propose(tuning, &list, true, arena_format(arena, "inner_unroll(%d)", factor));
    for (int cap = 128, taken = 0; cap >= 32 && taken < 2; cap /= 2)
        if (cap < variant->resources.registers && ++taken)
            propose(tuning, &list, true, arena_format(arena, "registers(%d)", cap));
    const char *inner = nest.depth > 1 ? nest.loops[nest.depth - 1]->variable->name : NULL;
    const char *next = nest.depth > 1 ? nest.loops[nest.depth - 2]->variable->name : NULL;
    if (inner && next) {
        bool is_swapped = chosen->order.count && strcmp(chosen->order.items[0], inner) != 0;
        propose(tuning, &list, false,
                arena_format(arena, "order(%s, %s)", is_swapped ? inner : next,
                             is_swapped ? next : inner));
    }
    if (nest.depth > 2 && next && nest.loops[0]->variable->name)
        propose(tuning, &list, false,
                arena_format(arena, "split(%s: %d, %s: %d)", nest.loops[0]->variable->name,
                             SPLIT_CHUNKS * SPLIT_CHUNKS * SPLIT_CHUNKS, next, SPLIT_CHUNKS));
    if (nest.depth && variant->resources.registers > MANY_REGISTERS)
        propose_cuts(tuning, &list, nest.body);
    const ObservedLaunch *launch = tuning->bench.launch;
    if (tuning->region != jit_signature(launch->parts[0].region)->ir)
        propose(tuning, &list, false, "fuse");
    else if (launch->part_count > 1)
        vector_push(arena, &list, (Contender){"nofuse", tuning->region, .is_unfused = true});
    return list;
}

/* Gives why it could not, or NULL. */
static const char *search(Tuning *tuning) {
    Bench *bench = &tuning->bench;
    bench_run(bench, &tuning->model);
    if (!bench->error)
        bench->error = snapshot_expect(&bench->snapshot);
    if (!bench_agrees(bench, &tuning->model))
        return "its results differ from run to run, so other schedules cannot be checked";
    tuning->best = tuning->model;
    tuning->best_time = tuning->model_time = bench_time(bench, &tuning->model);
    tuning->trials = 1;
    record_standing(tuning, NULL);
    try_shapes(tuning);
    Contenders changes = may_go_on(tuning) ? propose_changes(tuning) : (Contenders){0};
    bench_compile(bench, changes.items, changes.count);
    vector_each(change, &changes)
        if (may_go_on(tuning))
            try_contender(tuning, change);
    return NULL;
}

/* False if there is no kernel of the region's own: it is empty this time, or fused into another. */
static bool tune_with_bench(Tuning *tuning) {
    Bench *bench = &tuning->bench;
    tuning->model.region_steered = tuning->region;
    bench_compile(bench, &tuning->model, 1);
    if (!tuning->model.region || !tuning->model.heaviest)
        return false;
    const char *excuse = "the time budget was spent";
    if (budget_us > 0) {
        fprintf(stderr, "heddle: tuning %s:%d (%.0f s of the budget left)\n",
                tuning->region->at.file, tuning->region->at.line, budget_us / 1e6);
        excuse = snapshot_take(tuning->arena, bench->launch, &bench->snapshot);
    }
    if (!excuse) {
        excuse = search(tuning);
        bench->error = bench->error ? bench->error : snapshot_restore(&bench->snapshot);
    }
    record_standing(tuning, bench->error ? bench->error : excuse);
    return true;
}

/* Tunes one region of a launch, by the time of the whole launch. */
static DeviceError tune(const ObservedLaunch *launch, Subject *subject) {
    double start_us = tool_now_us();
    Tuning tuning = {arena_create(), .region = subject->region,
                     .deadline_us = start_us + budget_us * share_of_budget};
    const char *excuse = bench_open(&tuning.bench, launch);
    if (excuse) {
        is_hopeless = true;
        record_hopeless(excuse);
    } else {
        subject->attempts = tune_with_bench(&tuning) ? MOST_ATTEMPTS : subject->attempts + 1;
    }
    DeviceError error = tuning.bench.error ? arena_string(lasting, tuning.bench.error) : NULL;
    bench_close(&tuning.bench);
    arena_destroy(tuning.arena);
    budget_us -= tool_now_us() - start_us;
    return error;
}

static Subject *subject_of(const IrRegion *region) {
    vector_each(subject, &subjects)
        if (subject->region == region)
            return subject;
    vector_push(lasting, &subjects, (Subject){region, 0});
    return &subjects.items[subjects.count - 1];
}

/* Other threads' launches wait, since they would spoil both the times and the saved data. */
static DeviceError tune_launch(const ObservedLaunch *launch) {
    pthread_mutex_lock(&lock);
    DeviceError error = NULL;
    for (int k = 0; k < launch->part_count && !error && !is_hopeless; k++) {
        Subject *subject = subject_of(jit_signature(launch->parts[k].region)->ir);
        if (subject->attempts < MOST_ATTEMPTS)
            error = tune(launch, subject);
    }
    error = error ? error : plain_launch(launch);
    pthread_mutex_unlock(&lock);
    return error;
}

static void pass_host_region(const ObservedHostRegion *region) {
    static atomic_bool has_said;
    if (!atomic_exchange(&has_said, true)) {
        pthread_mutex_lock(&lock);
        record_hopeless("the host device's code is compiled ahead of time, and has no schedule");
        pthread_mutex_unlock(&lock);
    }
    plain_host_region(region);
}

void tune_install(Observer *steps) {
    lasting = arena_create();
    budget_us = (double)tool_limit() * 1e3;
    steps->launch = tune_launch;
    steps->host_region = pass_host_region;
    steps->kernel = measure_kernel_step;
    steps->withholds = measure_withholds;
}
