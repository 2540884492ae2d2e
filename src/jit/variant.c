#include "jit/variant.h"

#include "analysis/specialization_candidates.h"
#include "backend/cpu/cpu_pipeline.h"
#include "base/clock.h"
#include "base/floating.h"

/* Lowers a copy of the kernel that was `planned` by the variant's plan, and emits and measures it.
 */
static bool generate(PassContext planned, bool compiles, Variant *variant) {
    const Backend *backend = variant->backend;
    IrKernel kernel = kernel_copy(planned.kernel->scope.arena, planned.kernel);
    PassContext context = planned;
    context.kernel = &kernel;
    context.schedule = &variant->plan.schedule;
    if (!run_passes(backend->lowering, &context) || !backend->emit(&context, variant))
        return false;
    variant->launch = context.launch;
    if (!backend->measure)
        return true;
    double start = clock_us();
    DeviceError error = backend->measure(context.target, compiles, variant);
    variant->planning_us -= clock_us() - start;
    variant->compilations += variant->resources.known;
    if (error)
        diagnose(context.diagnostics, SEVERITY_ERROR, kernel.at, "%s", error);
    return !error;
}

static void say_each_once(Diagnostics *diagnostics, const Diagnostics *found) {
    Table said = {.arena = found->arena};
    vector_each(remark, &found->list)
        if (diagnostic_is_news(&said, remark))
            diagnose_again(diagnostics, remark);
}

bool variant_build(Arena *arena, const Guard *guard, const Key *key, const Situation *situation,
                   const Target *target, bool measure, Variant *variant, Diagnostics *diagnostics) {
    DEFAULT_FLOATING_POINT;
    const Backend *backend = target_is_cpu(target) ? &cpu_backend : &gpu_backend;
    double start = clock_us();
    IrKernel kernel = kernel_copy(arena, guard->kernel);
    Key own;
    if (!key) {
        key_of(guard, situation, 0, &own);
        own.has_several = situation->is_prediction;
    }
    Facts facts = facts_of(arena, guard, key ? key : &own, situation);
    PassContext context = {&kernel,
                           &facts,
                           guard->request,
                           guard->disabled,
                           guard->merge_loops,
                           .diagnostics = diagnostics,
                           .target = target};
    if (target_is_cpu(target))
        context.share = (HostShare){.outermost = slowest_index(guard->kernel),
                                    .always_streams = guard->request->stores == STORES_STREAMED,
                                    .order = fixed_order_of(guard->kernel, guard->request)};
    if (!run_passes(backend->before_planning, &context))
        return false;
    facts_follow_nest(guard, &kernel, &facts);

    Diagnostics reasons = {.arena = arena};
    Diagnostics lowering = {arena, .listing = diagnostics ? diagnostics->listing : NULL};
    PlanInput input = {
        arena, &kernel, &facts, target, guard->request, guard->disabled, .diagnostics = &reasons};
    input.has_fixed_order = context.share.order != SUMS_IN_ANY_ORDER;
    Plan first = backend->plan(&input);
    *variant = (Variant){backend, facts.fixed, context.unrolled_arrays, .plan = first};
    context.diagnostics = diagnostics ? &lowering : NULL;
    bool built = generate(context, measure, variant);
    if (built && variant->resources.known) {
        reasons = (Diagnostics){.arena = arena};
        variant->plan = backend->revise(&input, &first, variant->resources.registers,
                                        variant->resources.local_bytes);
        if (strcmp(schedule_text(arena, &first.schedule),
                   schedule_text(arena, &variant->plan.schedule)) != 0) {
            lowering.list.count = 0; /* that was said of the first plan */
            built = generate(context, measure, variant);
        }
    }
    say_each_once(diagnostics, &lowering);
    if (!built)
        return false;
    say_each_once(diagnostics, &reasons);
    variant->planning_us += clock_us() - start;
    return reasons.error_count == 0;
}

static void add_resources(Diagnostics *diagnostics, const Variant *variant, const Variant *before) {
    const KernelResources *now = &variant->resources;
    if (now->known && before)
        diagnose_detail(
            diagnostics,
            " (registers: %d before, %d after; local memory: %d bytes before, %d after)",
            before->resources.registers, now->registers, before->resources.local_bytes,
            now->local_bytes);
    else if (now->known)
        diagnose_detail(diagnostics, " (%d registers, %d bytes of local memory)", now->registers,
                        now->local_bytes);
}

void variant_describe(const Guard *guard, const Variant *variant, const Variant *before,
                      Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    Text values = {.arena = arena}, arrays = {.arena = arena};
    for (int k = 0; k < guard->option_count; k++) {
        const Option *option = &guard->options[k];
        if (variant->fixed.known[option->parameter])
            text_format(&values, "%s%s = %lld, %s", values.length ? "; " : "",
                        guard->region->parameters.items[option->parameter].name,
                        (long long)variant->fixed.values[option->parameter].integer,
                        option->roles ? specialization_roles_text(arena, option->roles)
                                      : "as asked");
    }
    vector_each(array, &variant->unrolled_arrays) {
        const char *quoted = arena_format(arena, "'%s'", (*array)->name ? (*array)->name : "");
        if ((*array)->name && !strstr(text_string(&arrays), quoted))
            text_format(&arrays, "%s%s", arrays.length ? ", " : "", quoted);
    }
    if (values.length) {
        diagnose(diagnostics, SEVERITY_REMARK, guard->kernel->at, "specialized on %s",
                 text_string(&values));
        add_resources(diagnostics, variant, before);
    }
    if (arrays.length) {
        diagnose(diagnostics, SEVERITY_REMARK, guard->kernel->at,
                 "unrolled loops in full, to keep %s in registers", text_string(&arrays));
        add_resources(diagnostics, variant, before);
    }
}
