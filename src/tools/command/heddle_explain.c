/* `heddle explain`: gets each file's IR from heddlecc, which alone links libclang, and plans it. */
#include "base/process.h"
#include "base/words.h"
#include "ir/spelling.h"
#include "region/rules.h"
#include "tools/command/heddle_commands.h"
#include "tools/command/heddle_report.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    SHOW_TEXT,
    SHOW_JSON,
    SHOW_IR,
    SHOW_PASS,
    SHOW_CUDA,
    SHOW_C,
    SHOW_SCHEDULE
} ExplainOutput;

typedef struct {
    Arena *arena;
    Words files;
    Words flags; /* for heddlecc */
    ExplainOutput show;
    bool details, all_alternatives;
    Target target;
    ExplainOptions options;
    PassListing listing;
} Explain;

/* ---- Arguments; each reader gives an exit status ---- */

static int read_device(Explain *explain, const char *name) {
    if (target_named(name)) {
        explain->target = *target_named(name);
        return STATUS_SUCCESS;
    }
    if (strcmp(name, "host") == 0) {
        explain->target = *target_host();
        return STATUS_SUCCESS;
    }
    if (strcmp(name, "nvidia") == 0) {
        DeviceError error = NULL;
        GpuAttributes gpu;
        if (device_count(DEVICE_NVIDIA, &error) > 0)
            error = device_attributes(DEVICE_NVIDIA, 0, &gpu);
        if (error)
            return command_error(STATUS_FAILURE, "--device nvidia: %s", error);
        explain->target = target_describe(&gpu);
        return STATUS_SUCCESS;
    }
    Text keys = {.arena = explain->arena};
    for (int k = 0; target_shipped(k); k++)
        text_format(&keys, "%s, ", target_shipped(k)->key);
    return command_error(STATUS_USAGE,
                         "unknown device '%s'; there are %snvidia for this machine's GPU, and host",
                         name, text_string(&keys));
}

static int read_setting(Explain *explain, const char *setting) {
    const char *equals = strchr(setting, '=');
    if (!equals || equals == setting)
        return command_error(STATUS_USAGE, "--set takes NAME=VALUE, not '%s'", setting);
    char *end = NULL;
    errno = 0;
    int64_t value = strtoll(equals + 1, &end, strpbrk(equals, "xX") ? 16 : 10);
    if (end == equals + 1 || *end || errno)
        return command_error(STATUS_USAGE,
                             "--set %s: the value must be an integer that fits 64 bits", setting);
    const char *name = arena_substring(explain->arena, setting, (size_t)(equals - setting));
    vector_each(earlier, &explain->options.settings)
        if (strcmp(earlier->name, name) == 0) {
            earlier->value = value;
            return STATUS_SUCCESS;
        }
    vector_push(explain->arena, &explain->options.settings, (ExplainSetting){name, value});
    return STATUS_SUCCESS;
}

static int choose_show(Explain *explain, ExplainOutput show) {
    if (explain->show != SHOW_TEXT && explain->show != show)
        return command_error(STATUS_USAGE, "give only one of --json and the kinds of --emit");
    explain->show = show;
    return STATUS_SUCCESS;
}

static int read_emit(Explain *explain, const char *what) {
    if (strcmp(what, "schedule") == 0)
        return choose_show(explain, SHOW_SCHEDULE);
    if (starts_with(what, "ir:")) {
        explain->listing = (PassListing){what + strlen("ir:"), .ir.arena = explain->arena};
        explain->options.listing = &explain->listing;
        explain->options.skip_nvrtc = true; /* or a kernel that is planned again shows twice */
        return choose_show(explain, SHOW_PASS);
    }
    if (strcmp(what, "c") == 0)
        return choose_show(explain, SHOW_C);
    if (strcmp(what, "ir") != 0 && strcmp(what, "cuda") != 0)
        return command_error(STATUS_USAGE,
                             "--emit takes 'ir', 'ir:PASS', 'cuda', 'c' or 'schedule', not '%s'",
                             what);
    return choose_show(explain, what[0] == 'i' ? SHOW_IR : SHOW_CUDA);
}

/* Flags whose value is the next word, which could be mistaken for the source. */
static bool takes_next_word(const char *flag) {
    return word_matches(
        flag,
        "-o -I -D -U -L -x -MF -MT -MQ -include -imacros -isystem -iquote -idirafter -J -module");
}

static bool ends_in(const char *file, const char *extension) {
    return strrchr(file, '.') && strcmp(strrchr(file, '.'), extension) == 0;
}

/* Reads one argument, with its value if it has one, and moves past it. */
static int read_argument(Explain *explain, char ***cursor) {
    static const struct {
        const char *name;
        int (*read)(Explain *, const char *);
    } options[] = {{"--device", read_device}, {"--set", read_setting}, {"--emit", read_emit}};
    const char *word = *(*cursor)++;
    size_t length = strcspn(word, "=");
    for (int k = 0; k < COUNT_OF(options); k++) {
        if (strlen(options[k].name) != length || strncmp(word, options[k].name, length) != 0)
            continue;
        if (!word[length] && !**cursor)
            return command_error(STATUS_USAGE, "%s needs a value", word);
        return options[k].read(explain, word[length] ? word + length + 1 : *(*cursor)++);
    }
    if (strcmp(word, "--json") == 0)
        return choose_show(explain, SHOW_JSON);
    if (word_matches(word, "--details --alternatives")) {
        explain->details = true;
        explain->all_alternatives |= strcmp(word, "--alternatives") == 0;
        return STATUS_SUCCESS;
    }
    if (word[0] != '-' && (ends_in(word, ".c") || ends_in(word, ".i") || ends_in(word, ".ir") ||
                           is_fortran_file(word) || is_cxx_file(word))) {
        words_add_once(explain->arena, &explain->files, word);
        return STATUS_SUCCESS;
    }
    vector_push(explain->arena, &explain->flags, word);
    if (takes_next_word(word) && **cursor)
        vector_push(explain->arena, &explain->flags, *(*cursor)++);
    return STATUS_SUCCESS;
}

static bool read_environment(Explain *explain, Diagnostics *diagnostics) {
    const char *path = getenv("HEDDLE_SCHEDULE");
    if (path && *path)
        explain->options.schedule_file = schedule_file_read(explain->arena, path, diagnostics);
    schedule_parse_disabled(getenv("HEDDLE_DISABLE"), &explain->options.disabled, diagnostics);
    return diagnostics->error_count == 0;
}

/* ---- Running ---- */

static const char *sibling_compiler(Arena *arena, const char *file) {
    const char *name = is_fortran_file(file) ? "heddlefc"
                       : is_cxx_file(file)   ? "heddlec++"
                                             : "heddlecc";
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path))
        return name;
    return arena_format(arena, "%s/%s", dirname(path), name);
}

/* heddlecc prints its own messages. */
static bool compile_to_ir(const Explain *explain, const char *file, Text *ir) {
    if (ends_in(file, ".ir"))
        return file_read(file, ir) ||
               !command_error(STATUS_FAILURE, "cannot read %s: %s", file, strerror(errno));
    Words command = {0};
    const char *compiler = sibling_compiler(explain->arena, file);
    /* The flags may name another level. */
    words_add(explain->arena, &command, compiler, "--heddle-emit-ir", "-O2", file);
    if (explain->files.count > 1)
        words_add(explain->arena, &command, "--heddle-callees");
    words_add_all(explain->arena, &command, &explain->flags);
    vector_push(explain->arena, &command, NULL);
    int status = process_run(command.items, (ProcessOutput){.output = ir});
    if (status == PROCESS_FAILED)
        command_error(STATUS_FAILURE, "cannot run %s: %s", compiler, strerror(errno));
    else if (status > 128)
        command_error(STATUS_FAILURE, "%s ended on signal %d", compiler, status - 128);
    return status == 0;
}

static void check_schedule_file(const Explain *explain, const IrModule *module, const char *file,
                                Diagnostics *diagnostics) {
    VECTOR(RegionName) names = {0};
    vector_each(region, &module->regions)
        vector_push(explain->arena, &names,
                    (RegionName){(*region)->at.file, (*region)->function, (*region)->ordinal});
    schedule_file_check(explain->options.schedule_file, names.items, names.count, file,
                        diagnostics);
}

static bool report_listing(const PassListing *listing) {
    Text names = {.arena = listing->ir.arena};
    vector_each(name, &listing->passes_run)
        text_format(&names, " %s", *name);
    if (!listing->ir.length)
        command_error(STATUS_FAILURE, "no pass '%s' has run; these have:%s", listing->pass,
                      text_string(&names));
    fputs(text_string(&listing->ir), stdout);
    return listing->ir.length;
}

/* The generic version shares the names of its passes, so it is listed only if nothing else is. */
static bool list_host_code(const Explain *explain, const IrModules *modules) {
    bool is_listed = explain->listing.ir.length, done = true;
    vector_each(module, modules)
        done = done && (is_listed ||
                        explain_host_module(explain->arena, *module, explain->options.listing));
    return done;
}

static bool plan_and_report(const Explain *explain, const IrModules *modules,
                            Diagnostics *diagnostics) {
    Report report = {.arena = explain->arena,
                     .files = explain->files,
                     .target = &explain->target,
                     .modules = *modules,
                     .details = explain->details,
                     .all_alternatives = explain->all_alternatives};
    if (!explain_modules(explain->arena, modules, &explain->options, &report.kernels, diagnostics))
        return false;
    for (int k = 0; explain->options.schedule_file && k < modules->count; k++)
        check_schedule_file(explain, modules->items[k], explain->files.items[k], diagnostics);
    Diagnostics of_kernels = {.arena = explain->arena};
    vector_each(kernel, &report.kernels)
        vector_each(remark, &kernel->remarks.list)
            vector_push(explain->arena, &of_kernels.list, *remark);
    diagnostics_print(stderr, &of_kernels, true, false);
    if (explain->show == SHOW_PASS)
        return list_host_code(explain, modules) && report_listing(&explain->listing);
    static void (*const printers[])(const Report *) = {[SHOW_TEXT] = report_text,
                                                       [SHOW_JSON] = report_json,
                                                       [SHOW_CUDA] = report_source,
                                                       [SHOW_C] = report_source,
                                                       [SHOW_SCHEDULE] = report_schedule};
    printers[explain->show](&report);
    return true;
}

static bool explain_files(const Explain *explain, Diagnostics *diagnostics) {
    IrModules modules = {0};
    vector_each(file, &explain->files) {
        Text ir = {.arena = explain->arena};
        if (!compile_to_ir(explain, *file, &ir))
            return false;
        if (explain->show == SHOW_IR) {
            fputs(text_string(&ir), stdout);
            continue;
        }
        const IrModule *module = load_module(explain->arena, text_string(&ir), diagnostics);
        if (!module)
            return false;
        vector_push(explain->arena, &modules, module);
    }
    return explain->show == SHOW_IR || plan_and_report(explain, &modules, diagnostics);
}

int command_explain(Arena *arena, char **arguments) {
    Explain explain = {.arena = arena, .target = *target_shipped(0)};
    explain.options.target = &explain.target;
    while (*arguments)
        RETURN_IF_ERROR(read_argument(&explain, &arguments));
    if (!explain.files.count)
        return command_error(STATUS_USAGE,
                             "explain needs a source file, as in 'heddle explain heat.c'");
    if (explain.show == SHOW_IR && explain.options.settings.count)
        return command_error(STATUS_USAGE, "--set has no effect on '--emit ir', the IR as written; "
                                           "'--emit ir:specialize' shows its effect");
    if (explain.show == SHOW_CUDA && target_is_cpu(&explain.target))
        return command_error(STATUS_USAGE, "the host runs no CUDA; '--emit c' prints its kernels");
    if (explain.show == SHOW_C && !target_is_cpu(&explain.target))
        return command_error(STATUS_USAGE,
                             "'--emit c' needs '--device host'; a GPU has '--emit cuda'");

    Diagnostics diagnostics = {.arena = arena};
    diagnostics.listing = explain.options.listing;
    bool done = read_environment(&explain, &diagnostics) && explain_files(&explain, &diagnostics);
    diagnostics_print(stderr, &diagnostics, true, true);
    return done ? STATUS_SUCCESS : STATUS_FAILURE;
}
