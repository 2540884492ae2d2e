/* What the compiling of any language ends with: the host module is compiled beside the host's own
 * code, and the two become one product. */
#include "driver/compile.h"

#include "frontend/directives/directive_lines.h"

#include <stdio.h>
#include <string.h>

const char *compilation_file(const Compilation *job, const char *name) {
    return arena_format(job->toolchain->arena, "%s%s", job->folder, name);
}

void compilation_print(const Text *messages) {
    (void)fputs(text_string(messages), stderr);
}

bool compilation_publish(const Compilation *job, const char *name, const char *path) {
    Text contents = {.arena = job->toolchain->arena};
    return toolchain_read(compilation_file(job, name), &contents) &&
           toolchain_publish(path, &contents);
}

void compilation_add_product(const Compilation *job, Words *command, const char *name) {
    Arena *arena = job->toolchain->arena;
    if (job->options->product == PRODUCT_NOTHING)
        words_add(arena, command, "-fsyntax-only");
    else
        words_add(arena, command, job->options->product == PRODUCT_ASSEMBLY ? "-S" : "-c", "-o",
                  compilation_file(job, name));
    if (job->toolchain->is_clang)
        words_add(arena, command, "-Qunused-arguments", "-Wno-gnu-line-marker",
                  "-Wno-unknown-warning-option");
}

static const char *part_name(const Compilation *job, int part) {
    return arena_format(job->toolchain->arena, "module%d.out", part);
}

static Words module_command(const Compilation *job, int part) {
    Toolchain *toolchain = job->toolchain;
    Arena *arena = toolchain->arena;
    Words command = toolchain_host_command(toolchain, &job->options->module_flags);
    words_add(arena, &command, "-std=gnu11", "-w", "-fopenmp-simd", "-ffp-contract=off",
              "-fno-strict-aliasing", "-fno-math-errno", "-pipe", "-isystem",
              toolchain->include_directory);
    /* Not -ffast-math, under which no value is infinite or NaN, not even a reduction's first. */
    if (job->options->fast_math)
        words_add(arena, &command, "-funsafe-math-optimizations",
                  toolchain->is_clang ? "-fveclib=libmvec" : "-fvect-cost-model=dynamic");
    /* Several of GCC's loop passes compare each access of a loop with each other. */
    if (!toolchain->is_clang)
        words_add(arena, &command, "--param=loop-max-datarefs-for-datadeps=160");
    /* One assembly file has room for one unit of debugging information, and one of local symbols.
     */
    words_add(arena, &command,
              job->options->product == PRODUCT_ASSEMBLY
                  ? "-g0"
                  : arena_format(arena, "-DHD_PART=%d", part + 1));
    compilation_add_product(job, &command, part_name(job, part));
    words_add(arena, &command, "-x", "c", "-");
    return command;
}

void compilation_start_parts(Compilation *job, int count) {
    Product product = job->options->product;
    count = product == PRODUCT_OBJECT ? count : product == PRODUCT_ASSEMBLY;
    job->parts.messages.arena = job->toolchain->arena;
    for (; job->parts.count < count; job->parts.count++) {
        Words command = module_command(job, job->parts.count);
        toolchain_start(job->toolchain, &job->parts.compilers[job->parts.count], &command,
                        (ProcessOutput){.errors = &job->parts.messages, .is_fed = true});
    }
}

bool compilation_finish_parts(Compilation *job) {
    bool succeeded = true;
    for (int part = 0; part < job->parts.count; part++)
        succeeded &= toolchain_finish(job->toolchain, &job->parts.compilers[part]) == 0;
    return succeeded;
}

/* Both files number their local labels from the start, so the host module's are renamed. */
static bool join_assembly(const Compilation *job) {
    Text joined = {.arena = job->toolchain->arena}, host_module = joined;
    if (!toolchain_read(compilation_file(job, "host.out"), &joined) ||
        !toolchain_read(compilation_file(job, part_name(job, 0)), &host_module))
        return false;
    for (const char *at = text_string(&host_module), *end; *at; at = end) {
        end = *at == '"' ? literal_end(at) + 1 : at + (starts_with(at, ".L") ? 2 : 1);
        text_add_bytes(&joined, at, (size_t)(end - at));
        if (starts_with(at, ".L"))
            text_add(&joined, "heddle_");
    }
    return toolchain_publish(job->source->output, &joined);
}

/* Under -mcmodel=medium, GNU ld's -r leaves an empty section named LARGE_COMMON, and the final link
 * then gives all large common variables one address. If it has, `command` is run again. */
static bool keep_large_commons_apart(const Compilation *job, Words *command) {
    static const char section[] = "LARGE_COMMON";
    Text joined = {.arena = job->toolchain->arena}, script = joined;
    if (!toolchain_read(compilation_file(job, "joined.o"), &joined))
        return false;
    if (!memmem(joined.bytes, joined.length, section, sizeof section))
        return true;
    text_format(&script, "SECTIONS { .lbss 0 : { *(%s) } } INSERT AFTER .bss;\n", section);
    words_add(job->toolchain->arena, command, "-T", compilation_file(job, "commons.ld"));
    return toolchain_write(compilation_file(job, "commons.ld"), &script) &&
           toolchain_run(job->toolchain, command, NULL, NULL) == 0;
}

/* The linker of the host's compiler, which would take longer to run it than it takes to join. NULL
 * after an error. */
static const char *find_linker(const Compilation *job) {
    Words command = toolchain_host_command(job->toolchain, &(Words){0});
    Text name = {.arena = job->toolchain->arena};
    vector_each(flag, &job->options->module_flags)
        if (word_matches(*flag, "--target=* --sysroot=*"))
            words_add(name.arena, &command, *flag);
    words_add(name.arena, &command, "-print-prog-name=ld");
    if (toolchain_run(job->toolchain, &command, &name, NULL) != 0)
        return NULL;
    return arena_substring(name.arena, text_string(&name), strcspn(text_string(&name), "\n"));
}

static bool join_objects(const Compilation *job, const char *linker) {
    Words command = {0};
    words_add(job->toolchain->arena, &command, linker, "-r", "-o",
              compilation_file(job, "joined.o"), compilation_file(job, "host.out"));
    for (int part = 0; part < job->parts.count; part++)
        words_add(job->toolchain->arena, &command, compilation_file(job, part_name(job, part)));
    return toolchain_run(job->toolchain, &command, NULL, NULL) == 0 &&
           keep_large_commons_apart(job, &command) &&
           compilation_publish(job, "joined.o", job->source->output);
}

bool compile_with_module(Compilation *job, const ModuleText *module, HostHalf *compile_host,
                         void *context) {
    if (job->options->product == PRODUCT_NOTHING)
        return compile_host(context);
    compilation_start_parts(job, module->part_count);
    for (int part = 0; part < job->parts.count; part++)
        process_feed(&job->parts.compilers[part], &module->text);
    bool has_host = compile_host(context), is_object = job->options->product == PRODUCT_OBJECT;
    const char *linker = has_host && is_object ? find_linker(job) : NULL;
    bool has_module = compilation_finish_parts(job);
    if (has_host && !has_module && !job->toolchain->signal_number) {
        compilation_print(&job->parts.messages);
        toolchain_error("the host compiler failed on the code generated for '%s'",
                        job->source->path);
    }
    if (!has_host || !has_module)
        return false;
    return is_object ? linker && join_objects(job, linker) : join_assembly(job);
}
