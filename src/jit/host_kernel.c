/* Prepares, plans and compiles a kernel of the host device, as far as it has earned.
 *
 * A variant that gives the generic version's bits runs at once if the cache has it. One that may
 * reorder a sum waits until its kernel alone has repaid a compilation, even then, so that results
 * do not depend on the cache. Under fast math it does not wait. */
#include "jit/host_kernel.h"

#include "analysis/fast_math.h"
#include "analysis/iteration.h"
#include "backend/cpu/cpu_pipeline.h"
#include "backend/cpu/host_work.h"
#include "backend/emit/emit.h"
#include "base/floating.h"
#include "base/log.h"
#include "base/scoped.h"
#include "base/table.h"
#include "device/host_code.h"
#include "jit/host_members.h"
#include "jit/jit_region.h"
#include "jit/observer.h"
#include "jit/sweep_memory.h"
#include "prepare/members.h"
#include "transform/scalar/simplify.h"

#include <sys/param.h>

enum {
    LEAST_WORK = 1 << 23, /* before a kernel is looked at */
    MOST_VARIANTS = 16,   /* of one kernel */
    MOST_KEYS = 256,
};

typedef struct {
    bool is_planned, is_busy;
    int64_t work; /* of the launches with this key so far */
    VariantOrder order;
    const Variant *variant;
    const Diagnostics *remarks;
    HeddleHostGang *gang; /* NULL where the generic version has to do */
} HostVariant;

struct HostKernel {
    pthread_mutex_t lock;
    Arena *arena;
    Guard guard;
    SweepShape shape;
    SweepMemory *sweeps;
    HostMembers members;
    const IrExpr *work[2][2]; /* by whether the members are known, and by WorkEstimate */
    bool may_vary, is_ordered, is_fast, is_eager;
    Table keys; /* from a key's first key_bytes to its HostVariant */
    OptionHistory history;
    int planned;
};

/* ---- Preparing ---- */

/* A variant is a library of its own, which sees neither the program's functions nor its locks. */
static bool stands_alone(Arena *arena, const IrKernel *kernel) {
    IrBlock reached = ir_reached_statements(arena, &kernel->body);
    vector_each(item, &reached)
        if ((*item)->kind == IR_CALL && (*item)->callee.function &&
            !(*item)->callee.function->is_defined)
            return false;
    return !find_locked_atomic(arena, &(IrFunction){.scope = kernel->scope, .body = kernel->body});
}

const char *host_variant_obstacle(Arena *arena, const IrKernel *kernel) {
    /* The generic version's `finish` serves all, and how it lays out reduced arrays is its own. */
    if (kernel->array_results.count)
        return "it reduces an array";
    return stands_alone(arena, kernel) ? NULL : "it calls into another file, or takes a lock";
}

/* Short loops are unrolled, since they often step from one field of an array to the next. */
SweepShape host_sweep_of(IrKernel *kernel, const IrVar *index) {
    enum { MOST_FIELDS = 27, MOST_STATEMENTS = 400 };
    if (join_updates(&kernel->scope, &kernel->body, true))
        simplify_kernel(kernel);
    VarSet short_loops = set_new(&kernel->scope);
    ir_each_statement(loop, kernel->scope.arena, &kernel->body)
        if ((*loop)->kind == IR_FOR && (uint64_t)constant_trips(*loop) <= MOST_FIELDS)
            set_add(short_loops, (*loop)->variable);
    IrKernel *unrolled = arena_new(kernel->scope.arena, IrKernel);
    return find_sweep(
        try_unrolling(kernel, short_loops, MOST_STATEMENTS, unrolled) ? unrolled : kernel, index);
}

HostKernel *host_kernel_create(const Guard *guard) {
    Arena *arena = arena_create();
    HostKernel *kernel = arena_new(arena, HostKernel);
    *kernel = (HostKernel){PTHREAD_MUTEX_INITIALIZER, arena, *guard, .keys.arena = arena};
    kernel->guard.records = 0;
    for (int hold = 0; hold < 2; hold++) {
        IrKernel copy = with_mirrors(arena, guard->region, guard->kernel, hold);
        kernel->work[hold][LIKELY_WORK] = host_work(&copy.scope, &copy, LIKELY_WORK);
        kernel->work[hold][SURE_WORK] = host_work(&copy.scope, &copy, SURE_WORK);
        if (hold)
            break;
        kernel->members = find_host_members(guard->region, &copy);
        kernel->shape = host_sweep_of(&copy, slowest_index(guard->kernel));
        kernel->sweeps = sweep_memory_create(arena, &copy, &kernel->shape);
    }
    kernel->may_vary = !host_variant_obstacle(arena, guard->kernel);
    kernel->is_fast = uses_fast_math(arena, &guard->kernel->body);
    kernel->is_ordered = has_ordered_results(guard->kernel) && !kernel->is_fast &&
                         fixed_order_of(guard->kernel, guard->request) == SUMS_IN_ANY_ORDER;
    return kernel;
}

const Guard *host_kernel_guard(const HostKernel *kernel) {
    return &kernel->guard;
}

HostKernel *host_kernel_steered(const HostKernel *kernel, const Schedule *request) {
    const Guard *own = &kernel->guard;
    Guard guard =
        guard_for(lasting_arena(), own->region, own->kernel, request, own->disabled, NULL);
    HostKernel *steered = host_kernel_create(&guard);
    steered->is_eager = true;
    return steered;
}

static HostKernel *earned_kernel(const HostLaunch *launch) {
    static HostKernel none;
    HeddleHostKernel *embedded = launch->embedded;
    HostKernel *kernel = __atomic_load_n(&embedded->state, __ATOMIC_ACQUIRE);
    if (kernel)
        return kernel == &none ? NULL : kernel;
    /* A small kernel among large ones matters to their wavefront. */
    int64_t added = launch->wants_sweep || launch->work > LEAST_WORK ? LEAST_WORK : launch->work;
    int64_t work =
        __atomic_add_fetch(&embedded->work, MAX(added, launch->sure_work), __ATOMIC_RELAXED);
    if (work < LEAST_WORK && host_variant_policy() != VARIANTS_EAGER)
        return NULL;
    int64_t bytes = jit_has_parsed(embedded->module) ? 0 : (int64_t)embedded->module->ir_bytes;
    if (!afford_preparing(bytes, embedded->nodes, least_ns(work, launch->threads),
                          launch->wants_sweep))
        return NULL;
    DEFAULT_FLOATING_POINT;
    kernel = jit_host_kernel(embedded);
    __atomic_store_n(&embedded->state, kernel ? kernel : &none, __ATOMIC_RELEASE);
    return kernel;
}

/* ---- Planning and compiling; no lock is held ---- */

static bool plan_variant(const HostKernel *kernel, const Key *key, const Situation *situation,
                         HostVariant *entry) {
    const Guard *guard = &kernel->guard;
    Arena *arena = lasting_arena();
    Diagnostics diagnostics = {.arena = arena};
    Variant *variant = arena_new(arena, Variant);
    Target target = *target_host();
    target.cpu.fuses = key->fuses;
    bool is_planned =
        variant_build(arena, guard, key, situation, &target, false, variant, &diagnostics);
    if (is_planned && (log_enabled(LOG_PLAN) || observer)) {
        log_line(LOG_PLAN, "plan %s %s %s", variant->source.label, guard->kernel->region->function,
                 schedule_text(arena, &variant->plan.as_request));
        variant_describe(guard, variant, NULL, &diagnostics);
    }
    DeviceError error = report_diagnostics(&diagnostics);
    if (error)
        (void)fprintf(stderr, "heddle: warning: the generic version goes on: %s\n", error);
    entry->variant = variant;
    entry->remarks = arena_copy(arena, &diagnostics, sizeof diagnostics);
    entry->order.source = (HostSource){variant->source, kernel->is_fast};
    /* A wavefront counts on the same rows in every version. */
    return is_planned &&
           (variant->share.outermost || !kernel->shape.loop || guard->request->order.count);
}

static HeddleHostGang *compile_variant(const HostKernel *kernel, const HostVariant *entry) {
    SCRATCH_ARENA(arena);
    Text log = {.arena = arena};
    if (observer && observer->compilation_begins)
        observer->compilation_begins();
    void *code = host_code_build(&entry->order.source, &log);
    if (observer && observer->compilation_ends)
        observer->compilation_ends(&kernel->guard, code ? entry->variant : NULL,
                                   &(Diagnostics){.arena = arena});
    if (!code && (log_enabled(LOG_JIT) || host_variant_policy() != VARIANTS_EARNED))
        (void)fprintf(stderr, "heddle: warning: %s keeps its generic version: %s\n",
                      entry->variant->source.label, text_string(&log));
    return (HeddleHostGang *)code;
}

/* Takes a copy of the entry as far as it has earned. */
static void advance_variant(const HostKernel *kernel, const Key *key, const Situation *situation,
                            HostVariant *entry) {
    DEFAULT_FLOATING_POINT;
    VariantOrder *order = &entry->order;
    bool is_new = !entry->is_planned;
    entry->is_planned = true;
    order->is_wanted = false;
    if (is_new && !plan_variant(kernel, key, situation, entry))
        return;
    order->compiling_ns = compiling_ns_of(&order->source);
    if (kernel->is_eager || has_repaid_compiling(order, kernel->is_ordered)) {
        pay_for_compiling(order);
        entry->gang = compile_variant(kernel, entry);
        return;
    }
    if (!kernel->is_ordered)
        entry->gang = (HeddleHostGang *)host_code_from_cache(&order->source);
    order->is_wanted = !entry->gang;
}

static bool is_due(HostKernel *kernel, const HostVariant *entry, int nodes) {
    if (entry->is_busy || entry->is_planned)
        return !entry->is_busy && entry->order.is_wanted &&
               has_repaid_compiling(&entry->order, kernel->is_ordered);
    return kernel->planned < MOST_VARIANTS &&
           (kernel->is_eager ||
            ((entry->work >= LEAST_WORK || host_variant_policy() == VARIANTS_EAGER) &&
             (!kernel->is_ordered || has_repaid_compiling(&entry->order, true)) &&
             afford_planning(nodes, entry->order.sure_ns)));
}

/* ---- Launching ---- */

static int64_t work_for(const IrExpr *work, const IrBindings *values, const IrMemory *memory) {
    IrValue value;
    return ir_evaluate_reading(work, values, memory, &value) ? whole_work(value.real) : 0;
}

void host_key_of(const Guard *guard, const Situation *situation, OptionSet unsteady, Key *key) {
    double iterations = key_of(guard, situation, unsteady, key);
    key->has_several = situation->is_prediction ||
                       (iterations >= 2 && !memchr(key->size_class, 0, (size_t)guard->nest.depth));
    key->aligned = key->round = 0; /* vectors take any address */
}

static HostVariant *entry_for(HostKernel *kernel, const HostLaunch *launch,
                              const Situation *situation, Key *key) {
    const Guard *guard = &kernel->guard;
    HostVariant *entry;
    do {
        host_key_of(guard, situation, kernel->history.unsteady, key);
        key->fuses = launch->embedded->module->flags & HEDDLE_MODULE_FUSES;
        entry = table_find(&kernel->keys, key, key_bytes(guard));
    } while (!entry && note_option_values(kernel->arena, guard, &kernel->history, key));
    if (!entry && kernel->keys.count < MOST_KEYS) {
        entry = arena_new(kernel->arena, HostVariant);
        entry->order.compiling_ns = compiling_ns_of(NULL);
        *table_place(&kernel->keys, key, key_bytes(guard)) = entry;
    }
    return entry;
}

static HostVariant variant_for(HostKernel *kernel, const HostLaunch *launch,
                               const Situation *situation) {
    Key key;
    pthread_mutex_lock(&kernel->lock);
    HostVariant *entry = entry_for(kernel, launch, situation, &key);
    if (entry && (!entry->is_planned || entry->order.is_wanted)) {
        const IrExpr *const *work = kernel->work[situation->mirrors_hold];
        entry->work += entry->work < LEAST_WORK
                           ? work_for(work[LIKELY_WORK], &situation->values, &launch->memory)
                           : 0;
        entry->order.sure_ns += least_ns(
            work_for(work[SURE_WORK], &situation->values, &launch->memory), launch->threads);
    }
    bool has_room =
        entry && (entry->is_planned || entry->is_busy || kernel->planned < MOST_VARIANTS);
    report_dropped_options(kernel->arena, &kernel->guard, situation, &kernel->history,
                           has_room ? key.fixed : 0);
    bool advances = entry && is_due(kernel, entry, launch->embedded->nodes);
    HostVariant copy = entry ? *entry : (HostVariant){0};
    if (advances) {
        kernel->planned += !entry->is_planned;
        entry->is_busy = true; /* other threads go on with the generic version meanwhile */
    }
    pthread_mutex_unlock(&kernel->lock);
    if (!advances)
        return copy;
    bool is_new = !copy.is_planned;
    advance_variant(kernel, &key, situation, &copy);
    if (is_new && copy.order.is_wanted && !kernel->is_ordered)
        order_at_exit(&entry->order);
    HOLD(&kernel->lock);
    *entry = copy;
    return copy;
}

void host_choose(HostLaunch *launch) {
    launch->gang = launch->embedded->generic;
    earn_by_launch(launch->work, launch->sure_work, launch->threads);
    HostKernel *kernel = launch->steered ? launch->steered : earned_kernel(launch);
    if (!kernel)
        return;
    int count = launch->embedded->value_count;
    IrValue *values = (IrValue *)launch->values;
    bool known[count + 1];
    Situation situation = {.values = {values, known, count}};
    const Parameter *parameters = kernel->guard.region->parameters.items;
    for (int k = 0; k < count; k++)
        known[k] = parameters[k].source.kind != FROM_MEMBER;
    launch->request = kernel->guard.request;
    if (launch->wants_sweep)
        recall_sweep(kernel->sweeps, &situation.values, &launch->memory, launch->sweep);
    /* Lanes that a mask rules out compute too, and a variant's constants are rounded to nearest. */
    if (!kernel->may_vary || launch->embedded->module->flags & HEDDLE_MODULE_IS_INSTRUMENTED ||
        !rounds_to_nearest_without_traps())
        return;
    situation.distinct = sweep_is_distinct(launch->sweep);
    read_host_members(&kernel->members, &situation, &launch->memory, launch->sweep);
    HostVariant chosen = variant_for(kernel, launch, &situation);
    if (!chosen.gang)
        return;
    launch->gang = chosen.gang;
    launch->variant = chosen.variant;
    launch->remarks = chosen.remarks;
}
