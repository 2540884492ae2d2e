/* What surrounds a front end, whatever its language: its settings, its messages, and the planner's
 * remarks. */
#include "driver/compile.h"

#include "jit/explain.h"
#include "region/rules.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

TranslatorSettings translator_settings(Arena *arena, const Words *flags) {
    TranslatorSettings settings = {0};
    const struct {
        const char *name;
        bool *value;
    } switches[] = {
        {"--emit-ir", &settings.for_explain},
        {"--callees", &settings.keeps_callees},
        {"--plain", &settings.is_plain},
        {"--no-warnings", &settings.no_warnings},
        {"--warnings-are-errors", &settings.warnings_are_errors},
        {"--remarks", &settings.remarks},
        {"--no-fma", &settings.no_fma},
        {"--fast-math", &settings.fast_math},
        {"--wrap-signed", &settings.wrap_signed},
        {"--openmp", &settings.openmp},
        {"--offload-openmp", &settings.dialects.offloads_openmp},
        {"--ignore-openacc", &settings.dialects.ignores_openacc},
        {"--prefer-host", &settings.prefer_host},
        {"--stdpar", &settings.stdpar},
    };
    vector_each(flag, flags) {
        int k = 0;
        while (k < COUNT_OF(switches) && strcmp(*flag, switches[k].name) != 0)
            k++;
        if (k < COUNT_OF(switches))
            *switches[k].value = true;
        else
            vector_push(arena, &settings.dialect, *flag);
    }
    return settings;
}

bool translation_report(Diagnostics *diagnostics, const TranslatorSettings *settings) {
    vector_each(diagnostic, &diagnostics->list) {
        if (diagnostic->severity == SEVERITY_WARNING && settings->warnings_are_errors &&
            !settings->no_warnings) {
            diagnostic->severity = SEVERITY_ERROR;
            diagnostic->message =
                arena_format(diagnostics->arena, "%s [-Werror]", diagnostic->message);
            diagnostics->error_count++;
        }
    }
    diagnostics_print(stderr, diagnostics, !settings->no_warnings, settings->remarks);
    return diagnostics->error_count == 0;
}

static bool was_said(const Diagnostics *diagnostics, int count, const Diagnostic *remark) {
    for (int k = 0; k < count; k++) {
        const Diagnostic *said = &diagnostics->list.items[k];
        if (said->at.line == remark->at.line && strcmp(said->message, remark->message) == 0)
            return true;
    }
    return false;
}

/* The first `from_host` diagnostics came of preparing the same regions for the host. */
static void add_remarks(Diagnostics *diagnostics, int from_host, const Diagnostics *found) {
    vector_each(remark, &found->list) {
        if (!was_said(diagnostics, from_host, remark))
            diagnose(diagnostics,
                     remark->severity == SEVERITY_NOTE ? SEVERITY_NOTE : SEVERITY_REMARK,
                     remark->at, "%s", remark->message);
    }
}

void translation_remark_on_plans(const char *ir, Diagnostics *diagnostics) {
    Arena *arena = diagnostics->arena;
    Diagnostics planning = {.arena = arena};
    const IrModule *module = load_module(arena, ir, NULL);
    if (!module)
        return;
    ExplainOptions options = {.target = target_named("h100"), .skip_nvrtc = true};
    ExplainedKernels kernels = {0};
    explain_modules(arena, &(IrModules){&module, 1, 1}, &options, &kernels, &planning);
    int from_host = diagnostics->list.count;
    add_remarks(diagnostics, from_host, &planning);
    vector_each(kernel, &kernels)
        add_remarks(diagnostics, from_host, &kernel->remarks);
}

/* Two objects of one program may hold the same regions, from a shared header or from one file
 * compiled twice. Their whole texts differ, or their symbols would clash. */
const char *translation_tag(const Text *source, const char *outcome) {
    uint64_t seed = XXH3_64bits(text_string(source), source->length);
    return arena_format(source->arena, "%016" PRIx64,
                        XXH3_64bits_withSeed(outcome, strlen(outcome), seed));
}
