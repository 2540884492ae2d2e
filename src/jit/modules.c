/* The modules of the running program: their IR, parsed when first needed, and their routines. */
#include "jit/jit_region.h"

#include "backend/cpu/cpu_program.h"
#include "backend/cpu/host_work.h"
#include "base/floating.h"
#include "base/log.h"
#include "base/scoped.h"
#include "base/table.h"
#include "jit/host_kernel.h"
#include "jit/observer.h"
#include "jit/partition.h"
#include "prepare/loaded_scalars.h"
#include "region/rules.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct JitModule {
    struct JitModule *next;
    HeddleModule *embedded;          /* NULL while its library is closed */
    int registrations;               /* identical objects in one program share a module */
    uint64_t hash;                   /* of its text, once it has been closed */
    uintptr_t exporters;             /* stands for the modules that its regions were linked with */
    VECTOR(ParameterSource *) links; /* that hold the addresses of its globals */
    Arena *arena;
    const IrModule *ir;
    JitRegion **regions;
    JitUnit **units;
    Table host_regions; /* from a region's number and aliasing to its HostPreparation */
} JitModule;

/* Preparing takes about a millisecond and waits for nothing, so one lock serves. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static JitModule *modules;

static struct {
    Arena *arena;
    unsigned disabled;
    const ScheduleFile *schedule_file;
    bool ready;
} settings;

/* Takes the lock, for work that may have something to say. */
static Diagnostics begin_work(void) {
    pthread_mutex_lock(&lock);
    return (Diagnostics){.arena = arena_create()};
}

static DeviceError end_work(const Diagnostics *diagnostics) {
    pthread_mutex_unlock(&lock);
    DeviceError error = report_diagnostics(diagnostics);
    arena_destroy(diagnostics->arena);
    return error;
}

static uint64_t hash_of(const HeddleModule *embedded) {
    return XXH3_64bits(embedded->ir, strlen(embedded->ir));
}

/* A library that is opened again takes over what was made for it before. */
static JitModule *module_of(HeddleModule *embedded) {
    if (embedded->state)
        return embedded->state;
    JitModule *module = modules;
    for (uint64_t hash = 0; module; module = module->next) {
        hash = hash || module->embedded ? hash : hash_of(embedded);
        if (!module->embedded && module->hash == hash)
            break;
    }
    if (!module) {
        Arena *arena = arena_create();
        module = arena_new(arena, JitModule);
        *module = (JitModule){modules, .arena = arena, .host_regions.arena = arena};
        modules = module;
    }
    module->embedded = embedded;
    vector_each(link, &module->links)
        (*link)->address = embedded->globals[(*link)->global->index].address;
    return embedded->state = module;
}

void jit_register(HeddleModule *embedded) {
    pthread_mutex_lock(&lock);
    module_of(embedded)->registrations++;
    pthread_mutex_unlock(&lock);
}

/* What it made stays: at exit other threads may still be launching, and other modules' kernels hold
 * pieces of its routines. */
void jit_unregister(HeddleModule *embedded) {
    pthread_mutex_lock(&lock);
    JitModule *module = embedded->state;
    if (module && --module->registrations == 0) {
        module->embedded = NULL;
        module->hash = hash_of(embedded);
    }
    pthread_mutex_unlock(&lock);
}

static const IrModule *parsed(JitModule *module, const HeddleModule *embedded,
                              Diagnostics *diagnostics) {
    if (module->ir)
        return module->ir;
    const IrModule *ir = load_module(module->arena, embedded->ir, NULL); /* heddlecc has warned */
    if (!ir)
        return load_module(module->arena, embedded->ir, diagnostics);
    module->regions = arena_array(module->arena, JitRegion *, ir->regions.count);
    module->units = arena_array(module->arena, JitUnit *, ir->units.count);
    return module->ir = ir;
}

static bool exports(const HeddleModule *embedded, const char *name) {
    for (const char *const *routine = embedded->routines; routine && *routine; routine++)
        if (strcmp(*routine, name) == 0)
            return true;
    return false;
}

/* Functions without `routine`, of a file that may not know of OpenACC. */
static bool is_offer(const JitModule *module) {
    return !module->embedded->host_regions;
}

/* As with the host's linker, the routine that was loaded first wins. A function that is only on
 * offer may be a stranger of the same name, so it counts only if it has no rival. */
static JitModule *owner_of(const char *name, Diagnostics *diagnostics) {
    JitModule *routine = NULL, *offer = NULL;
    bool is_contested = false;
    for (JitModule *module = modules; module; module = module->next) {
        if (!module->embedded || !exports(module->embedded, name))
            continue;
        if (!is_offer(module)) {
            routine = module;
            continue;
        }
        is_contested |= offer && strcmp(offer->embedded->ir, module->embedded->ir) != 0;
        offer = module;
    }
    if (routine || !is_contested)
        return routine ? routine : offer;
    diagnose(diagnostics, SEVERITY_ERROR, (Location){0},
             "several files define '%s'; put '#pragma acc routine seq' before the one that device "
             "code calls",
             name);
    return NULL;
}

static const IrFunction *find_routine(const char *name, void *diagnostics) {
    JitModule *owner = owner_of(name, diagnostics);
    const IrModule *ir = owner ? parsed(owner, owner->embedded, diagnostics) : NULL;
    for (int k = 0; ir && k < ir->functions.count; k++)
        if (ir->functions.items[k]->is_exported && strcmp(ir->functions.items[k]->name, name) == 0)
            return ir->functions.items[k];
    return NULL;
}

typedef struct {
    Diagnostics *diagnostics;
    IrFunctions seen[2]; /* outside an offered function, and inside one */
} HostCalls;

/* On the host an offered function is the host compiler's, and so is all that it calls. */
static void check_host_calls(HostCalls *calls, const IrFunction *function,
                             const IrFunction *offered) {
    Arena *arena = calls->diagnostics->arena;
    if (!function->is_defined) {
        const JitModule *owner = owner_of(function->name, NULL);
        function = find_routine(function->name, NULL);
        if (!function)
            return;
        offered = offered || !is_offer(owner) ? offered : function;
    }
    IrFunctions *seen = &calls->seen[offered != NULL];
    vector_each(other, seen)
        if (*other == function)
            return;
    vector_push(arena, seen, function);
    ir_each_statement(statement, arena, &function->body) {
        if ((*statement)->kind == IR_ATOMIC && offered && !calls->diagnostics->error_count)
            diagnose(calls->diagnostics, SEVERITY_ERROR, offered->at,
                     "'%s' reaches the 'atomic' at %s:%d; put '#pragma acc routine seq' before it",
                     offered->name, (*statement)->at.file, (*statement)->at.line);
        if ((*statement)->kind == IR_CALL && (*statement)->callee.function)
            check_host_calls(calls, (*statement)->callee.function, offered);
    }
}

DeviceError jit_check_host_calls(HeddleModule *embedded) {
    Diagnostics diagnostics = begin_work();
    HostCalls calls = {.diagnostics = &diagnostics};
    const IrModule *ir = parsed(module_of(embedded), embedded, &diagnostics);
    for (int k = 0; ir && k < ir->functions.count; k++)
        check_host_calls(&calls, ir->functions.items[k], NULL);
    return end_work(&diagnostics);
}

static void link_global(ParameterSource *source) {
    const IrGlobal *global = source->global;
    for (JitModule *module = modules; module; module = module->next) {
        if (!module->embedded || !module->ir || global->index >= module->ir->globals.count ||
            module->ir->globals.items[global->index] != global)
            continue;
        source->address = module->embedded->globals[global->index].address;
        source->bytes = module->embedded->globals[global->index].bytes;
        vector_push(module->arena, &module->links, source);
    }
}

/* Also gives the parameters their objects in the host's memory. */
static JitSignature signature_of(Arena *arena, const IrRegion *region, PreparedRegion *prepared) {
    static char zeros[IR_LARGEST_SCALAR];
    Parameter *parameters = prepared->parameters.items;
    JitSignature signature = {region->parameters.count, .parameters = parameters, .ir = region,
                              .keeps_to_arguments = true, .stores = &prepared->stores};
    const IrScope *scope = &prepared->program.scope;
    vector_each(parameter, &prepared->parameters) {
        ParameterSource *source = &parameter->source;
        if (source->kind == FROM_GLOBAL)
            link_global(source);
        else if (source->kind == FROM_STATE)
            *source = (ParameterSource){FROM_STATE, .address = zeros, .bytes = sizeof zeros};
        else if (source->kind == FROM_MEMBER)
            vector_push(arena, &signature.members,
                        (WantedMember){source->member, (size_t)ir_type_bytes(parameter->type),
                                       is_safe_from_reals(scope, source->member)});
        signature.count += parameter_is_bound(parameter);
        signature.has_loadable_scalars |= may_be_loaded(parameter);
        signature.has_totals |= parameter->usage.total_bytes > 0;
    }
    vector_each(kernel, &prepared->kernels)
        signature.keeps_to_arguments &= note_holders(kernel, parameters);
    return signature;
}

static void check_schedule_file(Diagnostics *diagnostics) {
    VECTOR(RegionName) names = {0};
    for (JitModule *module = modules; module; module = module->next) {
        const IrModule *ir =
            module->embedded && !is_offer(module) ? parsed(module, module->embedded, NULL) : NULL;
        for (int k = 0; ir && k < ir->regions.count; k++) {
            const IrRegion *region = ir->regions.items[k];
            vector_push(diagnostics->arena, &names,
                        (RegionName){region->at.file, region->function, region->ordinal});
        }
    }
    schedule_file_check(settings.schedule_file, names.items, names.count, NULL, diagnostics);
}

static bool read_settings(Diagnostics *diagnostics) {
    if (settings.ready)
        return true;
    const char *path = getenv("HEDDLE_SCHEDULE");
    if (!schedule_parse_disabled(getenv("HEDDLE_DISABLE"), &settings.disabled, diagnostics))
        return false;
    if (path && *path) {
        settings.arena = settings.arena ? settings.arena : arena_create();
        settings.schedule_file = schedule_file_read(settings.arena, path, diagnostics);
        if (!settings.schedule_file)
            return false;
        check_schedule_file(diagnostics);
    }
    return settings.ready = true;
}

DeviceError jit_read_settings(void) {
    Diagnostics diagnostics = begin_work();
    read_settings(&diagnostics);
    return end_work(&diagnostics);
}

/* Gives a prepared region its request, and no variants yet. */
static void steer(Arena *arena, JitRegion *region, const Schedule *request, unsigned disabled,
                  Diagnostics *diagnostics) {
    const PreparedRegion *prepared = &region->prepared;
    region->request = request;
    region->disabled = disabled;
    region->has_choices = has_choices(arena, prepared, request, disabled);
    region->stagings = NULL;
    region->versions = NULL;
    region->traces = NULL;
    region->dispatchers = arena_array(arena, Dispatcher *, prepared->kernels.count);
    for (int k = 0; k < prepared->kernels.count; k++) {
        Guard guard = guard_for(arena, prepared, &prepared->kernels.items[k], request, disabled,
                                k == 0 ? diagnostics : NULL);
        region->dispatchers[k] = dispatcher_create(&guard);
    }
}

static JitRegion *prepare(Arena *arena, const IrRegion *ir, const Aliasing *aliasing,
                          Diagnostics *diagnostics) {
    DEFAULT_FLOATING_POINT;
    JitRegion *region = arena_new(arena, JitRegion);
    Schedule *request = arena_new(arena, Schedule);
    Diagnostics found = {.arena = diagnostics->arena};
    Linker linker = {find_routine, diagnostics, "callee"};
    bool prepared = prepare_region(arena, ir, aliasing, &linker, true, &region->prepared, &found);
    /* heddlecc has given these warnings already. */
    vector_each(said, &found.list) {
        if (said->severity != SEVERITY_WARNING)
            diagnose_again(diagnostics, said);
    }
    if (!prepared ||
        !schedule_request(arena, ir->request, settings.schedule_file, ir->at, ir->function,
                          ir->ordinal, settings.disabled, request, diagnostics))
        return NULL;
    region->signature = signature_of(arena, ir, &region->prepared);
    region->signature.is_aliased = aliasing != NULL;
    steer(arena, region, request, settings.disabled, diagnostics);
    return region;
}

static JitRegion *region_at(JitModule *module, int index, Diagnostics *diagnostics) {
    JitRegion **region = &module->regions[index];
    if (*region)
        return *region;
    *region = prepare(module->arena, module->ir->regions.items[index], NULL, diagnostics);
    if (*region)
        (*region)->explained_neighbour =
            explain_lone_start(module->ir, index, (*region)->request, true, diagnostics);
    return *region;
}

static JitUnit *unit_at(JitModule *module, int index, Diagnostics *diagnostics) {
    const IrUnit *ir = &module->ir->units.items[index];
    if (module->units[index])
        return module->units[index];
    JitRegion **regions = arena_array(module->arena, JitRegion *, ir->members.count);
    for (int k = 0; k < ir->members.count; k++) {
        regions[k] = region_at(module, ir->members.items[k].region, diagnostics);
        if (!regions[k])
            return NULL;
    }
    return module->units[index] = unit_create(module->arena, ir, regions, diagnostics);
}

/* What a module calls in others may mean something else once libraries have come or gone. */
static void forget_stale_regions(JitModule *module) {
    uintptr_t exporters = 0;
    bool calls_out = false;
    for (const JitModule *other = modules; other; other = other->next)
        if (other->embedded && other->embedded->routines && *other->embedded->routines)
            exporters += (uintptr_t)other * (uintptr_t)other;
    for (int k = 0; exporters != module->exporters && k < module->ir->functions.count; k++)
        calls_out |= !module->ir->functions.items[k]->is_defined;
    module->exporters = exporters;
    if (!calls_out)
        return;
    module->regions = arena_array(module->arena, JitRegion *, module->ir->regions.count);
    module->units = arena_array(module->arena, JitUnit *, module->ir->units.count);
}

/* Sets whichever of `region` and `unit` is given. */
static DeviceError look_up(HeddleModule *embedded, int index, JitRegion **region, JitUnit **unit) {
    Diagnostics diagnostics = begin_work();
    JitModule *module = module_of(embedded);
    const IrModule *ir =
        read_settings(&diagnostics) ? parsed(module, embedded, &diagnostics) : NULL;
    if (ir)
        forget_stale_regions(module);
    if (ir && (index < 0 || index >= (region ? ir->regions.count : ir->units.count)))
        diagnose(&diagnostics, SEVERITY_ERROR, (Location){0},
                 "the object is damaged: its IR has no %s %d", region ? "region" : "unit", index);
    else if (ir && region)
        *region = region_at(module, index, &diagnostics);
    else if (ir && unit)
        *unit = unit_at(module, index, &diagnostics);
    return end_work(&diagnostics);
}

DeviceError jit_region(HeddleModule *embedded, int index, JitRegion **region) {
    return look_up(embedded, index, region, NULL);
}

DeviceError jit_unit(HeddleModule *embedded, int index, JitUnit **unit) {
    return look_up(embedded, index, NULL, unit);
}

typedef struct {
    PreparedRegion prepared;
    Schedule request;
    HostKernel **kernels; /* NULL after an error */
} HostPreparation;

static HostPreparation *prepare_on_host(JitModule *module, const HeddleHostKernel *embedded,
                                        Diagnostics *diagnostics) {
    Arena *arena = module->arena;
    const char *name =
        arena_format(diagnostics->arena, "%d %s", embedded->region, embedded->aliasing);
    void **known = table_place(&module->host_regions, name, strlen(name));
    if (*known)
        return *known;
    HostPreparation *region = *known = arena_new(arena, HostPreparation);
    const IrRegion *ir = module->ir->regions.items[embedded->region];
    Aliasing *aliasing = arena_array(arena, Aliasing, ir->parameters.count);
    for (int k = 0; k < ir->parameters.count; k++)
        aliasing[k] = (Aliasing)(embedded->aliasing[k] - '0');
    Diagnostics unheard = {.arena = diagnostics->arena}; /* heddlecc has said all that */
    if (prepare_for_host(arena, module->ir, embedded->region, aliasing, &region->prepared,
                         &unheard) &&
        schedule_request(arena, ir->request, settings.schedule_file, ir->at, ir->function,
                         ir->ordinal, settings.disabled, &region->request, diagnostics))
        region->kernels = arena_array(arena, HostKernel *, region->prepared.kernels.count);
    return region;
}

HostKernel *jit_host_kernel(const HeddleHostKernel *embedded) {
    Diagnostics diagnostics = begin_work();
    JitModule *module = module_of(embedded->module);
    HostPreparation *region =
        read_settings(&diagnostics) && parsed(module, embedded->module, &diagnostics)
            ? prepare_on_host(module, embedded, &diagnostics)
            : NULL;
    HostKernel *kernel = NULL;
    int number = embedded->number;
    if (region && region->kernels && number < region->prepared.kernels.count &&
        kernel_fingerprint(&region->prepared.kernels.items[number]) == embedded->fingerprint) {
        if (!region->kernels[number]) {
            Guard guard =
                guard_for(module->arena, &region->prepared, &region->prepared.kernels.items[number],
                          &region->request, settings.disabled, number ? NULL : &diagnostics);
            region->kernels[number] = host_kernel_create(&guard);
        }
        kernel = region->kernels[number];
    } else {
        log_line(LOG_JIT,
                 "jit: a kernel keeps its generic version, since another release compiled it");
    }
    end_work(&diagnostics);
    return kernel;
}

bool jit_has_parsed(const HeddleModule *embedded) {
    HOLD(&lock);
    return embedded->state && ((JitModule *)embedded->state)->ir;
}

static JitRegion *prepare_aliased(Arena *arena, const IrRegion *ir, const bool *aliased,
                                  Diagnostics *diagnostics) {
    Aliasing *aliasing = arena_array(arena, Aliasing, ir->parameters.count);
    for (int k = 0; k < ir->parameters.count; k++) {
        aliasing[k] = aliased[k] ? ALIASED_BY_POINTER : NOT_ALIASED;
        if (aliased[k])
            log_line(LOG_PLAN, "plan %s:%d keeps '%s' in memory, since a pointer may lead to it",
                     ir->at.file, ir->at.line, ir->parameters.items[k].variable->name);
    }
    return prepare(arena, ir, aliasing, diagnostics);
}

static JitRegion *prepare_loading(Arena *arena, const JitRegion *region, const bool *loaded) {
    DEFAULT_FLOATING_POINT;
    const IrRegion *ir = region->signature.ir;
    JitRegion *made = arena_new(arena, JitRegion);
    made->prepared = with_loaded_scalars(arena, &region->prepared, loaded);
    made->signature = signature_of(arena, ir, &made->prepared);
    made->signature.is_aliased = region->signature.is_aliased;
    steer(arena, made, region->request, region->disabled, NULL);
    for (int k = 0; k < ir->parameters.count; k++)
        if (loaded[k])
            log_line(LOG_PLAN,
                     "plan %s:%d loads '%s' on the device, since the host lacks its value",
                     ir->at.file, ir->at.line, region->signature.parameters[k].name);
    return made;
}

typedef struct RegionVersion {
    struct RegionVersion *next;
    VersionKind kind;
    const bool *scalars;
    JitRegion *region;
} RegionVersion;

/* Two threads may both make one; the later hides the earlier. */
DeviceError jit_version(JitRegion *region, VersionKind kind, const bool *scalars,
                        JitRegion **version) {
    size_t bytes = (size_t)region->signature.own_count * sizeof *scalars;
    for (const RegionVersion *known = region->versions; known; known = known->next) {
        *version = known->region;
        if (known->kind == kind && memcmp(known->scalars, scalars, bytes) == 0)
            return NULL;
    }
    Arena *arena = lasting_arena();
    Diagnostics diagnostics = begin_work();
    *version = kind == VERSION_LOADING
                   ? prepare_loading(arena, region, scalars)
                   : prepare_aliased(arena, region->signature.ir, scalars, &diagnostics);
    RegionVersion made = {region->versions, kind, arena_copy(arena, scalars, bytes), *version};
    if (*version)
        region->versions = arena_copy(arena, &made, sizeof made);
    return end_work(&diagnostics);
}

const JitSignature *jit_signature(const JitRegion *region) {
    return &region->signature;
}

Arena *lasting_arena(void) {
    static VECTOR(Arena *) arenas;
    Arena *arena = arena_create();
    pthread_mutex_lock(&lock);
    vector_push(arena, &arenas, arena);
    pthread_mutex_unlock(&lock);
    return arena;
}

DeviceError jit_steered(const JitRegion *region, const char *clauses, unsigned disabled,
                        JitRegion **steered) {
    Arena *arena = lasting_arena();
    Diagnostics diagnostics = {.arena = arena};
    const IrRegion *ir = region->signature.ir;
    Schedule *request = arena_new(arena, Schedule);
    disabled |= settings.disabled;
    if (!schedule_request(arena, ir->request, settings.schedule_file, ir->at, ir->function,
                          ir->ordinal, disabled, request, &diagnostics) ||
        !schedule_parse(arena, clauses, ir->at, request, &diagnostics))
        return report_diagnostics(&diagnostics);
    JitRegion *copy = *steered = arena_copy(arena, region, sizeof *region);
    steer(arena, copy, request, disabled, NULL);
    copy->has_choices |= region->parts.count > 0;
    copy->parts.items = arena_array(arena, JitRegion *, region->parts.count);
    DeviceError error = NULL;
    for (int k = 0; !error && k < region->parts.count; k++)
        error =
            jit_steered(region->parts.items[k], k ? "" : clauses, disabled, &copy->parts.items[k]);
    return error;
}

const IrFunction *jit_routine(const char *name) {
    pthread_mutex_lock(&lock);
    const IrFunction *routine = find_routine(name, NULL);
    pthread_mutex_unlock(&lock);
    return routine;
}
