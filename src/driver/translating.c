/* What surrounds a front end, whatever its language: its settings, its messages, and the planner's
 * remarks. */
#include "driver/compile.h"

#include "jit/explain.h"
#include "region/rules.h"

#include <inttypes.h>
#include <stdlib.h>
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

static void add_gist(Diagnostics *diagnostics, Table *said, const Diagnostic *remark) {
    const char *gist = diagnostic_gist(diagnostics->arena, remark);
    if (*gist && diagnostic_is_news(said, remark))
        diagnose(diagnostics, remark->severity == SEVERITY_NOTE ? SEVERITY_NOTE : SEVERITY_REMARK,
                 remark->at, "%s", gist);
}

/* Its schedule stands for what the planner says of the kernel as a whole. */
static void add_kernel(Diagnostics *diagnostics, Table *said, const ExplainedKernel *kernel) {
    const Diagnostics *remarks = &kernel->remarks;
    bool is_sequential = kernel->grid_known;
    for (int axis = 0; axis < 3; axis++)
        is_sequential &= kernel->grid[axis] == 1 && kernel->plan.schedule.block[axis] == 1;
    if (is_sequential)
        diagnose(diagnostics, SEVERITY_REMARK, kernel->at, "offloaded, but runs in one thread");
    else
        diagnose(diagnostics, SEVERITY_REMARK, kernel->at, "offloaded; on an H100 as %s",
                 schedule_text(diagnostics->arena, &kernel->plan.as_request));
    for (int k = 0; k < remarks->list.count; k++) {
        const Diagnostic *remark = &remarks->list.items[k];
        if (k < remarks->list.count - kernel->reason_count || remark->at.line != kernel->at.line ||
            remark->severity != SEVERITY_REMARK)
            add_gist(diagnostics, said, remark);
    }
}

/* A message with its notes. */
typedef struct {
    const Diagnostic *first, *end;
} Message;

static int by_place(const void *left, const void *right) {
    const Diagnostic *a = ((const Message *)left)->first, *b = ((const Message *)right)->first;
    int by_file = strcmp(a->at.file ? a->at.file : "", b->at.file ? b->at.file : "");
    return by_file ? by_file : a->at.line != b->at.line ? a->at.line - b->at.line : (int)(a - b);
}

static void sort_by_place(Diagnostics *diagnostics) {
    VECTOR(Message) messages = {0};
    vector_each(said, &diagnostics->list) {
        if (said->severity != SEVERITY_NOTE || !messages.count)
            vector_push(diagnostics->arena, &messages, (Message){.first = said});
        messages.items[messages.count - 1].end = said + 1;
    }
    if (!messages.count)
        return;
    qsort(messages.items, (size_t)messages.count, sizeof(Message), by_place);
    diagnostics->list = (__typeof__(diagnostics->list)){0};
    vector_each(message, &messages)
        for (const Diagnostic *said = message->first; said < message->end; said++)
            vector_push(diagnostics->arena, &diagnostics->list, *said);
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
    Table said = {.arena = arena};
    vector_each(from_host, &diagnostics->list)
        diagnostic_is_news(&said, from_host);
    vector_each(remark, &planning.list)
        add_gist(diagnostics, &said, remark);
    vector_each(kernel, &kernels)
        add_kernel(diagnostics, &said, kernel);
    sort_by_place(diagnostics);
}

/* Two objects of one program may hold the same regions, from a shared header or from one file
 * compiled twice. Their whole texts differ, or their symbols would clash. */
const char *translation_tag(const Text *source, const char *outcome) {
    uint64_t seed = XXH3_64bits(text_string(source), source->length);
    return arena_format(source->arena, "%016" PRIx64,
                        XXH3_64bits_withSeed(outcome, strlen(outcome), seed));
}
