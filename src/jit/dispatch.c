#include "jit/dispatch.h"

#include "base/log.h"
#include "base/table.h"
#include "jit/jit_region.h"
#include "jit/observer.h"

#include <pthread.h>

enum {
    MOST_EARNED_VARIANTS = 16,
    MOST_REQUESTED_VARIANTS = 256,
    MOST_KEYS = 1024,
};
static const double compilation_us = 100e3;

typedef struct {
    const LoadedVariant *runs;
    bool is_own;    /* `runs` was made for this key */
    double owed_us; /* time spent on another's variant */
} KnownKey;

typedef struct DeviceVariants {
    struct DeviceVariants *next;
    int device;
    Table keys; /* from a key's first key_bytes to its KnownKey */
    VECTOR(const LoadedVariant *) variants;
    const LoadedVariant *generic;
    int earned, requested;
    OptionHistory history;
} DeviceVariants;

struct Dispatcher {
    pthread_mutex_t lock;
    Arena *arena;
    Guard guard;
    DeviceVariants *tables;
    OptionSet requested;
};

Dispatcher *dispatcher_create(const Guard *guard) {
    Arena *arena = arena_create();
    Dispatcher *dispatcher = arena_new(arena, Dispatcher);
    *dispatcher = (Dispatcher){PTHREAD_MUTEX_INITIALIZER, arena, .guard = *guard};
    for (int k = 0; k < guard->option_count; k++)
        dispatcher->requested |= (OptionSet)(guard->options[k].requested != NULL) << k;
    return dispatcher;
}

double dispatcher_iterations(const Dispatcher *dispatcher, const Situation *situation) {
    Key key;
    return key_of(&dispatcher->guard, situation, 0, &key);
}

static DeviceVariants *table_for(Dispatcher *dispatcher, int device) {
    DeviceVariants *table = dispatcher->tables;
    while (table && table->device != device)
        table = table->next;
    if (table)
        return table;
    table = arena_new(dispatcher->arena, DeviceVariants);
    *table = (DeviceVariants){dispatcher->tables, device, .keys.arena = dispatcher->arena};
    return dispatcher->tables = table;
}

static void remember(Dispatcher *dispatcher, DeviceVariants *table, const Key *key,
                     const LoadedVariant *runs, bool is_own) {
    size_t bytes = key_bytes(&dispatcher->guard);
    KnownKey *entry = table_find(&table->keys, key, bytes);
    if (!entry && table->keys.count == MOST_KEYS)
        return;
    if (!entry)
        *table_place(&table->keys, key, bytes) = entry = arena_new(dispatcher->arena, KnownKey);
    entry->runs = runs;
    entry->is_own = is_own;
}

/* An existing variant that serves `key` and has all of `options` compiled in; the generic last. */
static const LoadedVariant *stand_in(const Guard *guard, const DeviceVariants *table,
                                     const Key *key, OptionSet options) {
    vector_each(loaded, &table->variants) {
        const Key *assumed = &(*loaded)->key;
        if (*loaded != table->generic && !(options & ~assumed->fixed) &&
            key_serves(guard, assumed, key))
            return *loaded;
    }
    return !options && table->generic && key_serves(guard, &table->generic->key, key)
               ? table->generic
               : NULL;
}

typedef enum { COMPILE_NOTHING, COMPILE_OWN, COMPILE_GENERIC } DispatchNeed;

static DispatchNeed decide(Dispatcher *dispatcher, DeviceVariants *table,
                           const Situation *situation, Key *key, double *iterations,
                           const LoadedVariant **chosen) {
    const Guard *guard = &dispatcher->guard;
    KnownKey *entry;
    do {
        *iterations = key_of(guard, situation, table->history.unsteady, key);
        entry = table_find(&table->keys, key, key_bytes(guard));
    } while (!entry && note_option_values(dispatcher->arena, guard, &table->history, key));
    if (entry) {
        *chosen = entry->runs;
        if (entry->is_own || table->earned == MOST_EARNED_VARIANTS)
            return COMPILE_NOTHING;
        entry->owed_us +=
            *iterations * entry->runs->us_per_iteration * (situation->laps ? situation->laps : 1);
        if (entry->owed_us < compilation_us)
            return COMPILE_NOTHING;
        entry->is_own = true; /* other threads go on with the stand-in meanwhile */
        table->earned++;
        return COMPILE_OWN;
    }
    if (!table->variants.count)
        return COMPILE_OWN;
    OptionSet asked =
        table->requested < MOST_REQUESTED_VARIANTS ? key->fixed & dispatcher->requested : 0;
    *chosen = stand_in(guard, table, key, asked);
    if (*chosen) {
        remember(dispatcher, table, key, *chosen, false);
        return COMPILE_NOTHING;
    }
    table->requested += asked != 0;
    return asked ? COMPILE_OWN : COMPILE_GENERIC;
}

static DeviceError load(Device *device, LoadedVariant *loaded) {
    Variant *variant = &loaded->variant;
    DeviceError error = variant->backend->load(device, &variant->source, &loaded->kernel);
    loaded->loaded_on = error ? 0 : device_serial(device);
    return error;
}

static DeviceError compile(const Guard *guard, Device *device, const Key *key,
                           const Situation *situation, double iterations, OptionSet unsteady,
                           LoadedVariant **result) {
    Arena *arena = arena_create();
    LoadedVariant *loaded = arena_new(arena, LoadedVariant);
    Diagnostics diagnostics = {.arena = arena};
    Variant *variant = &loaded->variant;
    if (observer && observer->compilation_begins)
        observer->compilation_begins();
    bool built = variant_build(arena, guard, key, situation, device_target(device), true, variant,
                               &diagnostics);
    if (built && log_enabled(LOG_PLAN)) {
        log_line(LOG_PLAN, "plan %s %s %s", variant->source.label, guard->kernel->region->function,
                 schedule_text(arena, &variant->plan.schedule));
        variant_describe(guard, variant, NULL, &diagnostics);
        explain_open_options(guard, situation, unsteady, key, &diagnostics);
    }
    DeviceError error = built ? load(device, loaded) : NULL;
    if (observer && observer->compilation_ends)
        observer->compilation_ends(guard, built && !error ? variant : NULL, &diagnostics);
    if (!error)
        error = report_diagnostics(&diagnostics);
    if (error) {
        arena_destroy(arena);
        return error;
    }
    loaded->ir = guard->kernel;
    for (int axis = 0; axis < 3; axis++)
        loaded->block[axis] = (unsigned)variant->plan.schedule.block[axis];
    memcpy(&loaded->key, key, key_bytes(guard));
    loaded->us_per_iteration = variant->plan.predicted_us / (iterations > 1 ? iterations : 1);
    *result = loaded;
    return NULL;
}

DeviceError dispatch(Dispatcher *dispatcher, Device *device, const Situation *situation,
                     const LoadedVariant **chosen) {
    Key key;
    double iterations;
    pthread_mutex_lock(&dispatcher->lock);
    DeviceVariants *table = table_for(dispatcher, device_number(device));
    DispatchNeed need = decide(dispatcher, table, situation, &key, &iterations, chosen);
    OptionSet unsteady = table->history.unsteady;
    report_dropped_options(dispatcher->arena, &dispatcher->guard, situation, &table->history,
                           need == COMPILE_NOTHING ? (*chosen)->key.fixed
                           : need == COMPILE_OWN   ? key.fixed
                                                   : 0);
    bool has_generic = table->generic != NULL;
    bool is_unloaded = need == COMPILE_NOTHING && (*chosen)->loaded_on != device_serial(device);
    DeviceError error = is_unloaded ? load(device, (LoadedVariant *)*chosen) : NULL;
    pthread_mutex_unlock(&dispatcher->lock);
    if (need == COMPILE_NOTHING)
        return error;

    LoadedVariant *loaded = NULL;
    /* The first generic variant still takes the members, without which it could not size its grid.
     */
    Key generic_key = {.members = has_generic ? 0 : key.members};
    error = compile(&dispatcher->guard, device, need == COMPILE_OWN ? &key : &generic_key,
                    situation, iterations, unsteady, &loaded);
    if (error)
        return error;
    pthread_mutex_lock(&dispatcher->lock);
    vector_push(dispatcher->arena, &table->variants, loaded);
    if (need == COMPILE_GENERIC)
        table->generic = loaded;
    remember(dispatcher, table, &key, loaded, need == COMPILE_OWN);
    pthread_mutex_unlock(&dispatcher->lock);
    *chosen = loaded;
    return NULL;
}
