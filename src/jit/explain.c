#include "jit/explain.h"

#include "analysis/dependence/row_bits.h"
#include "analysis/fast_math.h"
#include "analysis/specialization_candidates.h"
#include "ir/shape.h"
#include "jit/host_kernel.h"
#include "jit/partition.h"

#include <string.h>

/* Showing what a kernel would take unoptimized costs a compilation, so only the first few do. */
enum { FEWEST_COMPILED_AHEAD = 4, MOST_COMPARED = 16 };

typedef __typeof__(((ExplainOptions *)0)->settings) Settings;

static const ExplainSetting *setting_of(const Settings *settings, const char *name) {
    for (int k = settings->count - 1; k >= 0 && name && settings->items; k--)
        if (strcmp(settings->items[k].name, name) == 0)
            return &settings->items[k];
    return NULL;
}

/* What the user set, and what the host function computes from that. */
static Settings follow_origins(Arena *arena, const IrRegion *region, const Settings *given) {
    Settings settings = {given->items, given->count, given->count};
    IrValue *values = arena_array(arena, IrValue, region->scope.variable_count);
    bool *known = arena_array(arena, bool, region->scope.variable_count);
    vector_each(origin, &region->notes) {
        if (origin->kind != IR_NOTE_ORIGIN)
            continue;
        IrStmt *reading = &(IrStmt){.operands = {&origin->value, 1, 1}};
        IrBlock one = ir_block_of(&reading);
        ir_each_expr(expr, arena, &one) {
            const ExplainSetting *input =
                (*expr)->op == IR_VARIABLE ? setting_of(&settings, (*expr)->variable->name) : NULL;
            if (!input || !ir_is_integer((*expr)->type))
                continue;
            values[(*expr)->variable->id].integer = ir_wrap((*expr)->type, input->value);
            known[(*expr)->variable->id] = true;
        }
        IrValue value;
        if (origin->variable->name && !setting_of(given, origin->variable->name) &&
            ir_evaluate(origin->value, &(IrBindings){values, known, region->scope.variable_count},
                        &value))
            vector_push(arena, &settings, (ExplainSetting){origin->variable->name, value.integer});
    }
    return settings;
}

/* What a launch will find mapped behind a pointer: a section, or else a whole object. */
static int64_t predict_extent(Arena *arena, const IrRegion *region, const Parameter *parameter,
                              int number, const Settings *settings) {
    const ExplainSetting *section =
        setting_of(settings, arena_format(arena, "sizeof %s", parameter->name));
    if (parameter->source.kind == FROM_GLOBAL)
        return ir_shape_bytes(parameter->source.global->shape);
    if (parameter->source.kind != FROM_ARGUMENT || number >= region->parameters.count)
        return 0;
    int64_t bytes =
        section ? section->value : ir_shape_bytes(region->parameters.items[number].shape);
    return bytes > 0 ? bytes : 0;
}

static Situation predict_situation(Arena *arena, const IrRegion *region,
                                   const PreparedRegion *prepared, const IrUnitMember *in_unit,
                                   const Settings *given_settings) {
    Settings followed = follow_origins(arena, region, given_settings), *settings = &followed;
    int count = prepared->parameters.count;
    const Parameter *parameters = prepared->parameters.items;
    Situation situation = situation_new(arena, count);
    situation.distinct = situation.is_prediction = true;
    situation.mirrors_hold = count && parameters[count - 1].source.kind == FROM_MEMBERS_KNOWN;
    for (int k = 0; k < count; k++) {
        const ParameterSource *source = &parameters[k].source;
        const ExplainSetting *setting = setting_of(settings, parameters[k].name);
        if (!setting && source->kind == FROM_MEMBER && !source->member.offset)
            setting = setting_of(settings, parameters[source->member.holder].name);
        const IrExpr *given = k < in_unit->arguments.count ? in_unit->arguments.items[k] : NULL;
        while (given && given->op == IR_CAST)
            given = given->operands[0];
        if (!setting && given && given->op == IR_VARIABLE && given->variable->name)
            setting = setting_of(settings, given->variable->name);
        situation_set_extent(&situation, k,
                             predict_extent(arena, region, &parameters[k], k, settings));
        if (source->kind == FROM_DISTINCT || source->kind == FROM_ROWS)
            situation_set(&situation, k, (IrValue){source->kind == FROM_ROWS ? ALL_ROWS : 1});
        else if (source->kind == FROM_MEMBERS_KNOWN)
            situation_set(&situation, k, (IrValue){-1});
        else if (setting && ir_is_integer(parameters[k].type) &&
                 (source->kind != FROM_MEMBER || situation.mirrors_hold))
            situation_set(&situation, k, (IrValue){ir_wrap(parameters[k].type, setting->value)});
    }
    return situation;
}

static bool changes_the_code(const Guard *guard, const Variant *variant) {
    for (int k = 0; k < guard->option_count; k++)
        if (variant->fixed.known[guard->options[k].parameter] &&
            guard->options[k].roles & DECIDES_BRANCH)
            return true;
    return variant->unrolled_arrays.count > 0;
}

static Guard unoptimized(Arena *arena, const Guard *guard) {
    return guard_for(arena, guard->region, guard->kernel, arena_new(arena, Schedule), OPTIMIZE_ALL,
                     NULL);
}

/* The same kernel with no optimization, for its registers; NULL where those are of no interest. */
static const Variant *build_plain(Arena *arena, const Guard *guard, const Variant *variant,
                                  const Situation *situation, const Target *target) {
    if (!variant->resources.known || !changes_the_code(guard, variant))
        return NULL;
    Guard plain = unoptimized(arena, guard);
    Variant *before = arena_new(arena, Variant);
    return variant_build(arena, &plain, NULL, situation, target, true, before, NULL) ? before
                                                                                     : NULL;
}

static void remark_on_open_options(const Guard *guard, const Situation *situation,
                                   Diagnostics *remarks) {
    Text open = {.arena = remarks->arena};
    for (int k = 0; k < guard->option_count && !(guard->disabled & OPTIMIZE_SPECIALIZE); k++) {
        const Option *option = &guard->options[k];
        if (!situation->values.known[option->parameter] && option->roles)
            text_format(&open, "%s%s, %s", open.length ? "; " : "",
                        guard->region->parameters.items[option->parameter].name,
                        specialization_roles_text(remarks->arena, option->roles));
    }
    if (open.length)
        diagnose(remarks, SEVERITY_REMARK, guard->kernel->at, "a launch will specialize on %s",
                 text_string(&open));
}

static Words list_unknown(Arena *arena, const Guard *guard, const Situation *situation) {
    Words names = {0};
    for (int k = 0; k < situation->values.count; k++) {
        const Parameter *parameter = &guard->region->parameters.items[k];
        bool matters = false;
        for (int option = 0; option < guard->option_count; option++)
            matters |= guard->options[option].parameter == k;
        for (int loop = 0; loop < guard->nest.depth; loop++)
            matters |= ir_reads(guard->nest.loops[loop], guard->kernel->parameters.items[k]);
        if (matters && !situation->values.known[k] && ir_is_integer(parameter->type) &&
            (parameter_is_bound(parameter) || parameter->source.kind == FROM_MEMBER))
            words_add_once(arena, &names, parameter->name);
    }
    return names;
}

static bool explain_kernel(Arena *arena, const Guard *guard, const Situation *situation,
                           const ExplainOptions *options, bool compares,
                           ExplainedKernel *explained) {
    bool on_host = target_is_cpu(options->target);
    Variant variant;
    Key key;
    int earlier_remarks = explained->remarks.list.count;
    if (on_host)
        host_key_of(guard, situation, 0, &key);
    if (!variant_build(arena, guard, on_host ? &key : NULL, situation, options->target,
                       !options->skip_nvrtc, &variant, &explained->remarks))
        return false;
    variant_describe(guard, &variant,
                     compares ? build_plain(arena, guard, &variant, situation, options->target)
                              : NULL,
                     &explained->remarks);
    remark_on_open_options(guard, situation, &explained->remarks);
    explained->reason_count = explained->remarks.list.count - earlier_remarks;
    explained->unknown = list_unknown(arena, guard, situation);
    size_t scratch_bytes;
    explained->grid_known = !on_host && variant.backend->size_grid(&variant, &situation->values,
                                                                   explained->grid, &scratch_bytes);
    explained->streams_by_size = variant.plan.schedule.stores != guard->request->stores;
    explained->fast_math = uses_fast_math(arena, &guard->kernel->body);
    explained->plan = variant.plan;
    explained->resources = variant.resources;
    explained->source = variant.source.text;
    explained->compilations = variant.compilations;
    explained->planning_us = variant.planning_us;
    return true;
}

/* One run of regions. */
typedef struct {
    Arena *arena;
    const IrModules *modules;
    const IrModule *module;
    const ExplainOptions *options;
    const HostModule *host; /* NULL for a GPU */
    const IrUnit *unit;
    GroupMember *members;
    Situation *situations;
    Diagnostics *remarks; /* by member, until one of its kernels takes them */
} Explaining;
typedef VECTOR(Explaining) Explainings;

static void move_remarks(Diagnostics *to, Diagnostics *from) {
    vector_each(said, &from->list)
        diagnose_again(to, said);
    from->list.count = 0;
}

static bool prepare_member(const Explaining *state, const IrUnitMember *in_unit, int number) {
    Arena *arena = state->arena;
    const ExplainOptions *options = state->options;
    const IrRegion *region = state->module->regions.items[in_unit->region];
    Diagnostics *remarks = &state->remarks[number];
    Linker linker = linker_over(state->modules);
    PreparedRegion *prepared = arena_new(arena, PreparedRegion);
    Schedule *request = arena_new(arena, Schedule);
    *remarks = (Diagnostics){arena, .listing = options->listing};
    if (!schedule_request(arena, region->request, options->schedule_file, region->at,
                          region->function, region->ordinal, options->disabled, request, remarks) ||
        !(state->host
              ? prepare_for_host(arena, state->module, in_unit->region,
                                 state->host->regions[in_unit->region].aliasing, prepared, remarks)
              : prepare_region(arena, region, NULL, &linker, true, prepared, remarks)))
        return false;
    if (!state->host) {
        remark_on_unseen_routines(state->modules, region, remarks);
        explain_lone_start(state->module, in_unit->region, request, false, remarks);
    }
    if (prepared->kernels.count)
        guard_for(arena, prepared, prepared->kernels.items, request, options->disabled, remarks);
    Situation situation = predict_situation(arena, region, prepared, in_unit, &options->settings);
    state->situations[number] = situation;
    if (state->host) {
        state->members[number] = (GroupMember){.region = prepared, .request = request};
        return true;
    }
    state->members[number] =
        fusion_member(arena, prepared, request, in_unit, situation.values, situation.mirrors_hold);
    return true;
}

static bool explain_stage(const Explaining *state, const FusionCandidate *candidates, Stage *stage,
                          ExplainedKernels *kernels) {
    vector_each(part, &stage->kernels) {
        const Guard *guard = &part->trial->guard;
        ExplainedKernel explained = {guard->kernel->region, guard->kernel->at,
                                     .gathered = part->gathered,
                                     .remarks = {state->arena, .listing = state->options->listing}};
        list_kernel("partition", guard->kernel, &explained.remarks);
        explained.is_part = stage->kernels.count > 1;
        explained.is_apart = stage->first && candidates[-1].member != candidates->member;
        for (const FusionCandidate *candidate = candidates; candidate < candidates + stage->count;
             candidate++) {
            if (candidate == candidates || candidate[-1].member != candidate->member)
                vector_push(state->arena, &explained.lines, candidate->original->region->at.line);
            move_remarks(&explained.remarks, &state->remarks[candidate->member]);
        }
        move_remarks(&explained.remarks, &stage->remarks);
        if (!explain_kernel(state->arena, guard, &part->trial->situation, state->options,
                            kernels->count < MOST_COMPARED, &explained)) {
            move_remarks(&state->remarks[candidates->member], &explained.remarks);
            return false;
        }
        vector_push(state->arena, kernels, explained);
    }
    return true;
}

/* Compiles many kernels side by side, so that each finds its own in the cache. The first `compared`
 * may be wanted unoptimized too. */
static void compile_ahead(const Explaining *state, const Partition *partition, int compared) {
    Arena *arena = state->arena;
    const Target *target = state->options->target;
    Trials trials = kernels_of(arena, partition), plain = {0};
    if (trials.count < FEWEST_COMPILED_AHEAD || state->options->skip_nvrtc)
        return;
    for (int k = 0; k < trials.count && k < compared; k++) {
        const Trial *trial = trials.items[k];
        Variant variant;
        if (!variant_build(arena, &trial->guard, NULL, &trial->situation, target, false, &variant,
                           NULL) ||
            !changes_the_code(&trial->guard, &variant))
            continue;
        Trial before = {unoptimized(arena, &trial->guard), .situation = trial->situation};
        vector_push(arena, &plain, (Trial *)arena_copy(arena, &before, sizeof before));
    }
    run_trials(&trials, target, true);
    run_trials(&plain, target, true);
}

/* The host neither fuses nor cuts kernels. */
static bool explain_on_host(const Explaining *state, int member, ExplainedKernels *kernels) {
    Arena *arena = state->arena;
    const PreparedRegion *prepared = state->members[member].region;
    LaunchPath path = predict_launches(arena, &prepared->program.body, prepared->kernels.count,
                                       &state->situations[member].values);
    for (int k = 0; k < prepared->kernels.count; k++) {
        if (!path.runs[k])
            continue;
        const IrKernel *kernel = &prepared->kernels.items[k];
        Guard guard = guard_for(arena, prepared, kernel, state->members[member].request,
                                state->options->disabled, NULL);
        guard.records = 0;
        ExplainedKernel explained = {
            kernel->region, kernel->at, .remarks = {arena, .listing = state->options->listing},
            .generic_reason = guard.disabled == OPTIMIZE_ALL ? "HEDDLE_DISABLE says so"
                                                             : host_variant_obstacle(arena, kernel),
            .waiting = explain_waiting(state->host, state->unit, member, k, &guard)};
        vector_push(arena, &explained.lines, kernel->region->at.line);
        move_remarks(&explained.remarks, &state->remarks[member]);
        if (!explained.generic_reason && !explain_kernel(arena, &guard, &state->situations[member],
                                                         state->options, false, &explained)) {
            move_remarks(&state->remarks[member], &explained.remarks);
            return false;
        }
        vector_push(arena, kernels, explained);
    }
    return true;
}

static void give_up_remarks(const Explaining *state, Diagnostics *diagnostics) {
    for (int k = 0; k < state->unit->members.count; k++)
        move_remarks(diagnostics, &state->remarks[k]);
}

static bool explain_unit(const Explaining *state, ExplainedKernels *kernels,
                         Diagnostics *diagnostics) {
    const ExplainOptions *options = state->options;
    int count = state->unit->members.count;
    bool done = true;
    for (int k = 0; done && state->host && k < count; k++)
        done = explain_on_host(state, k, kernels);
    if (!state->host) {
        PartitionInput input = {
            state->members,  state->situations, count,
            options->target, options->disabled, .measure = !options->skip_nvrtc};
        Partition partition = partition_run(state->arena, &input);
        compile_ahead(state, &partition, MOST_COMPARED - kernels->count);
        vector_each(stage, &partition.stages)
            done = done && explain_stage(state, &partition.group.candidates.items[stage->first],
                                         stage, kernels);
    }
    give_up_remarks(state, diagnostics);
    return done;
}

/* By region: the longest unit that holds it, or NULL. A caller's unit thus stands for its callees'.
 */
static const IrUnit **longest_units(Arena *arena, const IrModule *module) {
    const IrUnit **longest = arena_array(arena, const IrUnit *, module->regions.count);
    vector_each(unit, &module->units)
        vector_each(member, &unit->members) {
            const IrUnit **known = &longest[member->region];
            if (!*known || (*known)->members.count < unit->members.count)
                *known = unit;
        }
    return longest;
}

const HostModule *explain_host_module(Arena *arena, const IrModule *module, PassListing *listing) {
    Diagnostics *unheard = arena_new(arena, Diagnostics);
    *unheard = (Diagnostics){arena, .listing = listing};
    HostModule host = {arena,
                       module,
                       "module",
                       "globals",
                       arena_array(arena, HostRegion, module->regions.count),
                       .diagnostics = unheard};
    return lower_module_for_host(&host) ? arena_copy(arena, &host, sizeof host) : NULL;
}

/* Adds the runs of `state.module`, with their members prepared. */
static bool prepare_module(Explaining state, Explainings *runs, Diagnostics *diagnostics) {
    Arena *arena = state.arena;
    const IrModule *module = state.module;
    if (target_is_cpu(state.options->target) &&
        !(state.host = explain_host_module(arena, module, NULL))) {
        diagnose(diagnostics, SEVERITY_ERROR, (Location){.file = module->file},
                 "this cannot be compiled for the host; heddlecc says why");
        return false;
    }
    const IrUnit **longest = longest_units(arena, module);
    bool *is_shown = arena_array(arena, bool, module->regions.count);
    for (int k = 0; k < module->regions.count; k++) {
        if (is_shown[k])
            continue;
        IrUnit *alone = arena_new(arena, IrUnit);
        vector_push(arena, &alone->members, (IrUnitMember){.region = k});
        state.unit = longest[k] ? longest[k] : alone;
        int count = state.unit->members.count;
        state.members = arena_array(arena, GroupMember, count);
        state.situations = arena_array(arena, Situation, count);
        state.remarks = arena_array(arena, Diagnostics, count);
        for (int member = 0; member < count; member++) {
            is_shown[state.unit->members.items[member].region] = true;
            if (!prepare_member(&state, &state.unit->members.items[member], member)) {
                give_up_remarks(&state, diagnostics);
                return false;
            }
        }
        vector_push(arena, runs, state);
    }
    return true;
}

/* ---- Settings that change nothing ---- */

/* Whether some region would be planned from other facts, given `settings`. */
static bool changes_a_situation(const Explainings *runs, const Settings *settings) {
    vector_each(run, runs)
        for (int k = 0; k < run->unit->members.count; k++) {
            const IrUnitMember *member = &run->unit->members.items[k];
            const Situation *own = &run->situations[k];
            Situation other =
                predict_situation(run->arena, run->module->regions.items[member->region],
                                  run->members[k].region, member, settings);
            for (int i = 0; i < own->values.count; i++)
                if (own->values.known[i] != other.values.known[i] ||
                    own->values.values[i].integer != other.values.values[i].integer ||
                    own->extent_bytes[i] != other.extent_bytes[i])
                    return true;
        }
    return false;
}

/* Left out, a setting may follow from the others; changed, it may round to the same. */
static bool has_effect(Arena *arena, const Explainings *runs, const Settings *given, int number) {
    Settings without = {0}, changed = {0};
    for (int k = 0; k < given->count; k++) {
        if (k != number)
            vector_push(arena, &without, given->items[k]);
        vector_push(arena, &changed, given->items[k]);
    }
    changed.items[number].value ^= 1;
    return changes_a_situation(runs, &without) || changes_a_situation(runs, &changed);
}

static bool names_a_variable(Arena *arena, const IrModules *modules, const char *name) {
    const char *whole = arena_substring(arena, name, strcspn(name, ".-["));
    vector_each(module, modules)
        vector_each(known, &(*module)->variable_names)
            if (strcmp(*known, whole) == 0)
                return true;
    return false;
}

static bool check_settings(Arena *arena, const IrModules *modules, const Explainings *runs,
                           const Settings *given, Diagnostics *diagnostics) {
    int errors = diagnostics->error_count;
    for (int k = 0; k < given->count; k++) {
        const char *name = given->items[k].name;
        if (!has_effect(arena, runs, given, k))
            diagnose(diagnostics, SEVERITY_ERROR, (Location){.file = modules->items[0]->file},
                     "--set %s: %s", name,
                     names_a_variable(arena, modules, name)
                         ? "it has no effect, since no kernel takes an integer or an array's "
                           "length that follows from it; without it, each kernel lists what is "
                           "unknown"
                         : "no function with a compute region has a variable of that name");
    }
    return diagnostics->error_count == errors;
}

bool explain_modules(Arena *arena, const IrModules *modules, const ExplainOptions *options,
                     ExplainedKernels *kernels, Diagnostics *diagnostics) {
    Explainings runs = {0};
    vector_each(module, modules)
        if (!prepare_module((Explaining){arena, modules, *module, .options = options}, &runs,
                            diagnostics))
            return false;
    if (!check_settings(arena, modules, &runs, &options->settings, diagnostics))
        return false;
    vector_each(run, &runs)
        if (!explain_unit(run, kernels, diagnostics))
            return false;
    return true;
}
