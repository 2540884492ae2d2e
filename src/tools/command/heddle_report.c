/* Prints plans for people and, as JSON, for programs. */
#include "tools/command/heddle_report.h"

#include "tools/command/heddle_commands.h"

#include <libgen.h>
#include <math.h>
#include <string.h>

enum { ALTERNATIVES_SHOWN = 4, LONGEST_REASON = 80 };

static const char *file_of(const Report *report, const IrRegion *region) {
    for (int k = 0; !region->at.file && k < report->modules.count; k++)
        vector_each(own, &report->modules.items[k]->regions)
            if (*own == region)
                return report->files.items[k];
    return region->at.file;
}

/* ---- Text ---- */

static const char *listed(Arena *arena, const Words *words) {
    Text text = {.arena = arena};
    vector_each(word, words)
        text_format(&text, "%s%s", text.length ? ", " : "", *word);
    return text_string(&text);
}

/* Whether a better shape differs from this one only in its block. */
static bool has_better_block(const Plan *plan, const Alternative *alternative) {
    const Schedule *own = &alternative->request;
    for (const Alternative *other = plan->alternatives.items; other < alternative; other++)
        if (own->block[0] &&
            memcmp(other->request.coarsen, own->coarsen, sizeof own->coarsen) == 0 &&
            other->request.lanes == own->lanes && other->request.layout == own->layout)
            return true;
    return false;
}

static void add_alternatives(Text *text, const Report *report, const Plan *plan) {
    int shown = 0;
    vector_each(other, &plan->alternatives) {
        if (plan_chose(plan, other) ||
            (!report->all_alternatives &&
             (shown == ALTERNATIVES_SHOWN || has_better_block(plan, other))))
            continue;
        text_format(text, "  %-10s %s: %.1f us; %s\n", shown++ ? "" : "lost",
                    schedule_text(report->arena, &other->request), other->predicted_us,
                    plan_why_lost(report->arena, plan, other));
    }
    if (shown + 1 < plan->alternatives.count)
        text_format(text, "  %-10s %d other shapes, which --alternatives lists\n",
                    shown ? "" : "lost", plan->alternatives.count - shown - 1);
}

static void add_gpu_launch(Text *text, const ExplainedKernel *kernel) {
    const int *block = kernel->plan.schedule.block;
    const KernelResources *resources = &kernel->resources;
    int threads = block[0] * block[1] * block[2];
    text_add(text, "  launch     ");
    if (kernel->grid_known)
        text_format(text, "%u x %u x %u ", kernel->grid[0], kernel->grid[1], kernel->grid[2]);
    text_format(text, "blocks of %d thread%s\n", threads, threads == 1 ? "" : "s");
    if (!resources->known)
        text_format(text, "  registers  about %d (an estimate, without NVRTC)\n",
                    kernel->plan.registers);
    else if (resources->local_bytes)
        text_format(text, "  registers  %d, and %d bytes of local memory\n", resources->registers,
                    resources->local_bytes);
    else
        text_format(text, "  registers  %d\n", resources->registers);
    text_format(text, "  predicted  %.1f us, limited by %s\n", kernel->plan.predicted_us,
                kernel->plan.limit);
}

static void add_host_launch(Text *text, const ExplainedKernel *kernel) {
    text_format(text, "  wavefront  %s\n", kernel->waiting.text);
    if (!kernel->generic_reason)
        text_format(text, "  predicted  %.1f us, if its data is in the cache\n",
                    kernel->plan.predicted_us);
}

/* Then a brief report has it in the kernel's block, and not among the remarks that follow. */
static bool is_reason(const ExplainedKernel *kernel, const Diagnostic *remark) {
    const char *file = remark->at.file;
    return remark >=
               kernel->remarks.list.items + kernel->remarks.list.count - kernel->reason_count &&
           remark->severity == SEVERITY_REMARK && file && kernel->at.file &&
           strcmp(file, kernel->at.file) == 0;
}

/* A long reason is broken after its colon. */
static void add_reasons(Text *text, const ExplainedKernel *kernel) {
    int shown = 0;
    vector_each(remark, &kernel->remarks.list) {
        const char *gist = diagnostic_gist(text->arena, remark);
        if (!*gist || !is_reason(kernel, remark))
            continue;
        text_format(text, "  %-10s ", shown++ ? "" : "why");
        if (remark->at.line != kernel->at.line)
            text_format(text, "line %d: ", remark->at.line);
        const char *colon = strstr(gist, ": ");
        if (colon && strlen(gist) > LONGEST_REASON)
            text_format(text, "%.*s:\n%14s%s\n", (int)(colon - gist), gist, "", colon + 1);
        else
            text_format(text, "%s\n", gist);
    }
}

static const char *block_of(const Report *report, const ExplainedKernel *kernel) {
    Text text = {.arena = report->arena};
    const IrRegion *region = kernel->region;
    if (kernel->generic_reason)
        text_format(&text, "  schedule   none: it keeps its generic version, since %s\n",
                    kernel->generic_reason);
    else
        text_format(&text, "  schedule   %s:%s:%d %s\n",
                    basename(arena_string(report->arena, file_of(report, region))),
                    region->function, region->ordinal,
                    schedule_text(report->arena, &kernel->plan.as_request));
    (target_is_cpu(report->target) ? add_host_launch : add_gpu_launch)(&text, kernel);
    if (kernel->unknown.count)
        text_format(&text, "  unknown    %s; a launch knows, and may plan otherwise (try --set)\n",
                    listed(report->arena, &kernel->unknown));
    if (report->details)
        add_alternatives(&text, report, &kernel->plan);
    else
        add_reasons(&text, kernel);
    return text_string(&text);
}

/* Launches of one kernel that are planned alike. */
typedef struct {
    const char *title, *block;
    VECTOR(const ExplainedKernel *) launches;
} KernelEntry;
typedef VECTOR(KernelEntry *) KernelEntries;

static KernelEntries list_kernels(const Report *report) {
    Arena *arena = report->arena;
    KernelEntries entries = {0};
    Table known = {.arena = arena};
    vector_each(kernel, &report->kernels) {
        KernelEntry own = {.title =
                               arena_format(arena, "%s:%d: in %s", file_of(report, kernel->region),
                                            kernel->at.line, kernel->region->function),
                           .block = block_of(report, kernel)};
        const char *key = arena_format(arena, "%s%s%s", own.title, own.block,
                                       kernel->source ? kernel->source : "");
        void **place = table_place(&known, key, strlen(key));
        if (!*place) {
            *place = arena_copy(arena, &own, sizeof own);
            vector_push(arena, &entries, (KernelEntry *)*place);
        }
        vector_push(arena, &((KernelEntry *)*place)->launches, kernel);
    }
    return entries;
}

static void print_kernel(const Report *report, const KernelEntry *entry) {
    printf("\n%s%s%s", style(stdout, STYLE_BOLD), entry->title, style(stdout, STYLE_PLAIN));
    if (entry->launches.count > 1)
        printf(" (%d launches)", entry->launches.count);
    printf("\n%s", entry->block);
    Table said = {.arena = report->arena};
    vector_each(kernel, &entry->launches)
        vector_each(remark, &(*kernel)->remarks.list) {
            Diagnostic shown = *remark;
            if (!report->details)
                shown.message =
                    is_reason(*kernel, remark) ? "" : diagnostic_gist(report->arena, remark);
            if (*shown.message && shown.severity != SEVERITY_WARNING &&
                diagnostic_is_news(&said, &shown))
                diagnostic_print(stdout, &shown);
        }
}

const char *cpu_text(Arena *arena, const CpuAttributes *cpu) {
    return arena_format(arena,
                        "%d processor%s, vectors of %d bytes, caches of %lld, %lld and %lld KiB "
                        "for each",
                        cpu->cores, cpu->cores == 1 ? "" : "s", cpu->vector_bytes,
                        (long long)cpu->l1_bytes >> 10, (long long)cpu->l2_bytes >> 10,
                        (long long)cpu->l3_bytes >> 10);
}

static const char *target_text(const Report *report) {
    return target_is_cpu(report->target) ? "the host" : report->target->gpu.name;
}

void report_text(const Report *report) {
    const Target *target = report->target;
    KernelEntries kernels = list_kernels(report);
    const char *basis = target_is_cpu(target) ? cpu_text(report->arena, &target->cpu)
                                              : target_origin_name(target->origin);
    printf("%s: %d kernel%s, planned for %s%s\n", listed(report->arena, &report->files),
           kernels.count, kernels.count == 1 ? "" : "s", target_text(report),
           report->details ? arena_format(report->arena, " (%s)", basis) : "");
    vector_each(kernel, &kernels)
        print_kernel(report, *kernel);
}

void report_source(const Report *report) {
    vector_each(kernel, &report->kernels)
        printf("%s// %s, line %d: %s\n%s", kernel == report->kernels.items ? "" : "\n",
               kernel->region->function, kernel->at.line,
               kernel->generic_reason ? "only the generic version, which is in the object"
                                      : schedule_text(report->arena, &kernel->plan.as_request),
               kernel->generic_reason ? "" : kernel->source);
}

/* ---- A schedule file ---- */

/* A line asks the same of all its region's kernels, so where they differ it leaves them to the
 * model, which chooses the same again. So it does with a cut of the model's, which a shape that is
 * asked for would rule out. */
static const char *region_clauses(const Report *report, const IrRegion *region) {
    const char *clauses = NULL, *before = NULL;
    bool agree = true, follows = false;
    vector_each(kernel, &report->kernels) {
        for (int k = 1; k < kernel->lines.count; k++)
            follows |= kernel->lines.items[k] == region->at.line;
        if (kernel->region != region || kernel->generic_reason)
            continue;
        Schedule request = kernel->plan.as_request;
        request.stores = kernel->streams_by_size ? STORES_OPEN : request.stores;
        const char *own = schedule_text(report->arena, &request);
        if (!clauses && kernel->is_apart && kernel->plan.as_request.fusion == FUSION_OPEN)
            before = schedule_text(report->arena, &kernel[-1].plan.as_request);
        agree &= !kernel->gathered && (!clauses || strcmp(clauses, own) == 0) &&
                 (!kernel->is_part || kernel->plan.as_request.fissions.count);
        clauses = own;
    }
    if (!clauses)
        return follows ? " fuse" : "";
    /* A schedule that differs from its neighbour's keeps a region apart by itself. */
    if (agree && !follows)
        return arena_format(report->arena, " %s%s", clauses,
                            before && strcmp(before, clauses) == 0 ? " nofuse" : "");
    return before && !follows ? " nofuse # its kernels are left to the model"
                              : " # its kernels are left to the model";
}

void report_schedule(const Report *report) {
    Text version = {.arena = report->arena};
    schedule_print_version(&version);
    printf("%s# The model's choices for %s\n", text_string(&version), target_text(report));
    vector_each(module, &report->modules)
        vector_each(item, &(*module)->regions) {
            const IrRegion *region = *item;
            printf("%s%s\n",
                   region_name(report->arena, file_of(report, region), region->function,
                               region->ordinal),
                   region_clauses(report, region));
        }
}

/* ---- JSON ---- */

static json_t *triple(json_int_t x, json_int_t y, json_int_t z) {
    return json_pack("[III]", x, y, z);
}

static json_t *microseconds(double us) {
    return isfinite(us) ? json_real(round(us * 100) / 100) : json_null();
}

static json_t *remarks_of(Arena *arena, const Diagnostics *remarks) {
    json_t *list = json_array();
    vector_each(remark, &remarks->list)
        json_array_append_new(
            list, json_pack("{s:s, s:i, s:o}", "severity", severity_name(remark->severity), "line",
                            remark->at.line, "message", json_text(arena, remark->message)));
    return list;
}

static json_t *alternatives_of(const Report *report, const Plan *plan) {
    json_t *list = json_array();
    vector_each(other, &plan->alternatives) {
        const Schedule *shape = &other->request;
        bool is_chosen = plan_chose(plan, other);
        json_t *object = json_pack(
            "{s:s, s:f, s:f, s:b, s:s?}", "schedule", schedule_text(report->arena, shape),
            "predicted_us", other->predicted_us, "score", other->score, "chosen", is_chosen,
            "reason", is_chosen ? NULL : plan_why_lost(report->arena, plan, other));
        if (!target_is_cpu(report->target))
            json_object_update_new(
                object,
                json_pack("{s:o, s:o, s:s}", "block",
                          triple(shape->block[0], shape->block[1], shape->block[2]), "coarsen",
                          triple(shape->coarsen[0], shape->coarsen[1], shape->coarsen[2]), "layout",
                          schedule_layout_name(shape->layout)));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *lines_of(const ExplainedKernel *kernel) {
    json_t *list = json_array();
    vector_each(line, &kernel->lines)
        json_array_append_new(list, json_integer(*line));
    return list;
}

static json_t *texts_of(Arena *arena, const Words *words) {
    json_t *list = json_array();
    vector_each(word, words)
        json_array_append_new(list, json_text(arena, *word));
    return list;
}

static json_t *kernel_object(const Report *report, const ExplainedKernel *kernel) {
    Arena *arena = report->arena;
    const IrRegion *region = kernel->region;
    const Schedule *schedule = &kernel->plan.schedule;
    const KernelResources *resources = &kernel->resources;
    const unsigned *grid = kernel->grid;
    bool on_host = target_is_cpu(report->target), is_planned = !kernel->generic_reason;
    enum { ANYWHERE, ON_GPU, ON_HOST, IF_PLANNED, IF_PLANNED_ON_HOST };
    const bool is_shown[] = {true, !on_host, on_host, is_planned, is_planned && on_host};
    const struct {
        const char *name;
        json_t *value;
        int where;
    } fields[] = {
        {"function", json_text(arena, region->function), ANYWHERE},
        {"file", json_text(arena, file_of(report, region)), ANYWHERE},
        {"ordinal", json_integer(region->ordinal), ANYWHERE},
        {"lines", lines_of(kernel), ANYWHERE},
        {"grid", kernel->grid_known ? triple(grid[0], grid[1], grid[2]) : json_null(), ON_GPU},
        {"block", triple(schedule->block[0], schedule->block[1], schedule->block[2]), ON_GPU},
        {"coarsen",
         triple(kernel->gathered ? kernel->gathered : schedule->coarsen[0], schedule->coarsen[1],
                schedule->coarsen[2]),
         IF_PLANNED},
        {"layout", json_string(schedule_layout_name(schedule->layout)), ON_GPU},
        {"lanes", json_integer(schedule->lanes), IF_PLANNED},
        {"inner_unroll", json_integer(schedule->unroll), ON_GPU},
        {"vector", json_integer(schedule->vector), IF_PLANNED_ON_HOST},
        {"tile",
         schedule->tile[0] ? json_pack("[ii]", schedule->tile[0], schedule->tile[1]) : json_null(),
         IF_PLANNED_ON_HOST},
        {"stream", json_boolean(schedule->stores == STORES_STREAMED), IF_PLANNED_ON_HOST},
        {"generic_reason", json_pack("s?", kernel->generic_reason), ON_HOST},
        {"wavefront",
         json_pack("{s:b, s:s?}", "joins", kernel->waiting.joins, "text", kernel->waiting.text),
         ON_HOST},
        {"fast_math", json_boolean(kernel->fast_math), IF_PLANNED},
        {"schedule", json_text(arena, schedule_text(arena, &kernel->plan.as_request)), IF_PLANNED},
        {"registers", resources->known ? json_integer(resources->registers) : json_null(), ON_GPU},
        {"local_bytes", resources->known ? json_integer(resources->local_bytes) : json_null(),
         ON_GPU},
        {"predicted_us", microseconds(kernel->plan.predicted_us), IF_PLANNED},
        {"compilations", json_integer(kernel->compilations), ON_GPU},
        {"planning_us", microseconds(kernel->planning_us), IF_PLANNED},
        {"unknown", texts_of(arena, &kernel->unknown), IF_PLANNED},
        {"remarks", remarks_of(arena, &kernel->remarks), ANYWHERE},
    };
    json_t *object = json_object();
    for (int k = 0; k < COUNT_OF(fields); k++)
        if (is_shown[fields[k].where])
            json_object_set_new(object, fields[k].name, fields[k].value);
        else
            json_decref(fields[k].value);
    if (report->all_alternatives)
        json_object_set_new(object, "alternatives", alternatives_of(report, &kernel->plan));
    return object;
}

void report_json(const Report *report) {
    json_t *kernels = json_array();
    vector_each(kernel, &report->kernels)
        json_array_append_new(kernels, kernel_object(report, kernel));
    json_t *root =
        json_pack("{s:o, s:s, s:o}", "file", json_text(report->arena, report->files.items[0]),
                  "device", report->target->key, "kernels", kernels);
    json_dumpf(root, stdout, JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(root);
}
