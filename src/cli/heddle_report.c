/* Prints plans for people and, as JSON, for programs. */
#include "cli/heddle_report.h"

#include <jansson.h>
#include <libgen.h>
#include <math.h>
#include <string.h>

static const char *schedule_text(Arena *arena, const ExplainedKernel *kernel) {
    Text text = {.arena = arena};
    schedule_print(&text, &kernel->plan.as_request);
    return text_string(&text);
}

/* ---- Text ---- */

static void print_kernel(const Report *report, const ExplainedKernel *kernel) {
    const IrRegion *region = kernel->region;
    const int *block = kernel->plan.schedule.block;
    const char *file = region->at.file ? region->at.file : report->file;
    printf("\n%s:%d: in %s\n", file, kernel->at.line, region->function);
    printf("  schedule   %s:%s:%d %s\n", basename(arena_string(report->arena, file)),
           region->function, region->ordinal, schedule_text(report->arena, kernel));
    int threads = block[0] * block[1] * block[2];
    if (kernel->grid_known)
        printf("  launch     %u x %u x %u blocks of %d thread%s\n", kernel->grid[0],
               kernel->grid[1], kernel->grid[2], threads, threads == 1 ? "" : "s");
    else
        printf("  launch     blocks of %d thread%s; --set the sizes to see how many\n", threads,
               threads == 1 ? "" : "s");
    if (kernel->resources.known)
        printf("  registers  %d, and %d bytes of local memory\n", kernel->resources.registers,
               kernel->resources.local_bytes);
    else
        printf("  registers  about %d (an estimate, without NVRTC)\n", kernel->plan.registers);
    printf("  predicted  %.1f us\n", kernel->plan.predicted_us);
    vector_each(remark, &kernel->remarks.list)
        if (remark->severity != SEVERITY_WARNING)
            diagnostic_print(stdout, remark);
}

void report_text(const Report *report) {
    printf("%s: %d kernel%s, planned for %s (%s)\n", report->file, report->kernels.count,
           report->kernels.count == 1 ? "" : "s", report->target->gpu.name,
           target_origin_name(report->target->origin));
    vector_each(kernel, &report->kernels)
        print_kernel(report, kernel);
}

void report_cuda(const Report *report) {
    vector_each(kernel, &report->kernels)
        printf("%s// %s, line %d: %s\n%s", kernel == report->kernels.items ? "" : "\n",
               kernel->region->function, kernel->at.line, schedule_text(report->arena, kernel),
               kernel->cuda);
}

/* ---- JSON ---- */

/* JSON holds only Unicode, so bytes that are not UTF-8 are read as Latin-1. */
static json_t *string_of(Arena *arena, const char *bytes) {
    json_t *string = json_string(bytes);
    if (string)
        return string;
    Text text = {.arena = arena};
    for (const unsigned char *byte = (const unsigned char *)bytes; *byte; byte++)
        if (*byte < 0x80)
            text_format(&text, "%c", *byte);
        else
            text_format(&text, "%c%c", 0xc0 | *byte >> 6, 0x80 | (*byte & 0x3f));
    return json_string(text_string(&text));
}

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
                            remark->at.line, "message", string_of(arena, remark->message)));
    return list;
}

static json_t *lines_of(const ExplainedKernel *kernel) {
    json_t *list = json_array();
    vector_each(line, &kernel->lines)
        json_array_append_new(list, json_integer(*line));
    return list;
}

static json_t *kernel_object(const Report *report, const ExplainedKernel *kernel) {
    Arena *arena = report->arena;
    const IrRegion *region = kernel->region;
    const Schedule *schedule = &kernel->plan.schedule;
    const KernelResources *resources = &kernel->resources;
    const unsigned *grid = kernel->grid;
    const struct {
        const char *name;
        json_t *value;
    } fields[] = {
        {"function", string_of(arena, region->function)},
        {"file", string_of(arena, region->at.file ? region->at.file : report->file)},
        {"ordinal", json_integer(region->ordinal)},
        {"lines", lines_of(kernel)},
        {"grid", kernel->grid_known ? triple(grid[0], grid[1], grid[2]) : json_null()},
        {"block", triple(schedule->block[0], schedule->block[1], schedule->block[2])},
        {"coarsen", triple(kernel->gathered ? kernel->gathered : schedule->coarsen[0],
                           schedule->coarsen[1], schedule->coarsen[2])},
        {"layout", json_string(schedule_layout_name(schedule->layout))},
        {"lanes", json_integer(schedule->lanes)},
        {"inner_unroll", json_integer(schedule->unroll)},
        {"schedule", string_of(arena, schedule_text(arena, kernel))},
        {"registers", resources->known ? json_integer(resources->registers) : json_null()},
        {"local_bytes", resources->known ? json_integer(resources->local_bytes) : json_null()},
        {"predicted_us", microseconds(kernel->plan.predicted_us)},
        {"compilations", json_integer(kernel->compilations)},
        {"planning_us", microseconds(kernel->planning_us)},
        {"remarks", remarks_of(arena, &kernel->remarks)},
    };
    json_t *object = json_object();
    for (int k = 0; k < COUNT_OF(fields); k++)
        json_object_set_new(object, fields[k].name, fields[k].value);
    return object;
}

void report_json(const Report *report) {
    json_t *kernels = json_array();
    vector_each(kernel, &report->kernels)
        json_array_append_new(kernels, kernel_object(report, kernel));
    json_t *root = json_pack("{s:o, s:s, s:o}", "file", string_of(report->arena, report->file),
                             "device", report->target->key, "kernels", kernels);
    json_dumpf(root, stdout, JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(root);
}
