/* heddle-translate: the part of heddlecc that needs libclang, whose loading takes longer than
 * compiling a small file. Only heddlecc runs it.
 *
 *   heddle-translate SOURCE FOLDER/ INCLUDE_DIRECTORY [FLAG]...
 *
 * It is started early, and waits for a byte from the socket that is its standard input. Then it
 * reads FOLDER/source.i, writes FOLDER/host.i and, without --plain, FOLDER/module.c, and answers
 * with one byte: the number of that module's parts. Unloading libclang takes a while too, so it
 * stays until the socket is closed. Flags with one dash name the dialect of C. */
#include "driver/compile.h"
#include "frontend/c/front.h"
#include "ir/ir_text.h"
#include "region/rules.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

enum { FIRST_FLAG = 4 };

typedef struct {
    FrontInput input;
    const char *folder;
    TranslatorSettings chosen;
} Settings;

static bool read_flags(Arena *arena, const Words *flags, Settings *settings) {
    const TranslatorSettings *chosen = &settings->chosen;
    FrontInput *input = &settings->input;
    settings->chosen = translator_settings(arena, flags);
    input->for_explain = chosen->for_explain;
    input->keeps_callees = chosen->keeps_callees;
    input->no_fma = chosen->no_fma;
    input->fast_math = chosen->fast_math;
    input->wrap_signed = chosen->wrap_signed;
    input->openmp = chosen->openmp;
    input->dialects = chosen->dialects;
    input->prefer_host = chosen->prefer_host;
    vector_each(flag, &chosen->dialect) {
        if (word_matches(*flag, "-fexec-charset=UTF-8 -fexec-charset=utf-8"))
            continue;
        if (word_matches(*flag, UNSUPPORTED_FLAGS))
            return toolchain_error("'%s' is not supported for '%s', which has OpenACC directives",
                                   *flag, input->file);
        vector_push(arena, &input->dialect, *flag);
    }
    return true;
}

/* The IR's text; NULL after an error. */
static const char *translate(const FrontInput *input, Translation *translation,
                             Diagnostics *diagnostics) {
    Text ir = {.arena = diagnostics->arena};
    if (!front_translate(input, translation, diagnostics))
        return NULL;
    ir_print_module(&ir, translation->module);
    return text_string(&ir);
}

/* Asking for remarks changes neither the object nor whether the compile succeeds, so the planner
 * gets a translation of its own. */
static void remark_on_plans(FrontInput input, Diagnostics *diagnostics) {
    input.for_explain = true;
    const char *ir =
        translate(&input, &(Translation){0}, &(Diagnostics){.arena = diagnostics->arena});
    if (ir)
        translation_remark_on_plans(ir, diagnostics);
}

static const Captures *captures_by_region(Arena *arena, const Translation *translation) {
    Captures *all = arena_array(arena, Captures, translation->sites.count);
    for (int k = 0; k < translation->sites.count; k++)
        all[k] = translation->sites.items[k].captures;
    return all;
}

static bool write_output(const Settings *settings, const char *name, const Text *text) {
    return toolchain_write(arena_format(text->arena, "%s%s", settings->folder, name), text);
}

static bool answer(int part_count) {
    char byte = (char)part_count;
    return write(STDIN_FILENO, &byte, 1) == 1 && read(STDIN_FILENO, &byte, 1) == 0;
}

static bool translate_source(const Settings *settings, Diagnostics *diagnostics) {
    const FrontInput *input = &settings->input;
    Text host = {.arena = diagnostics->arena};
    ModuleText host_module = {.text = host};
    Translation translation;
    const char *ir = translate(input, &translation, diagnostics);
    if (input->for_explain) {
        text_add(&host, ir ? ir : "");
        return translation_report(diagnostics, &settings->chosen) && ir &&
               toolchain_publish("-", &host);
    }
    /* The host device gets its regions from the text, as any other does. */
    const IrModule *module = ir ? load_module(host.arena, ir, diagnostics) : NULL;
    const char *tag = module ? translation_tag(&input->text, ir) : NULL;
    bool is_written =
        module && rewrite_host_text(&host, input, &translation, tag, diagnostics) &&
        host_module_write(&host_module, module, captures_by_region(host.arena, &translation), tag,
                          diagnostics);
    if (is_written && settings->chosen.remarks)
        remark_on_plans(*input, diagnostics);
    return translation_report(diagnostics, &settings->chosen) && is_written &&
           write_output(settings, "host.i", &host) &&
           write_output(settings, "module.c", &host_module.text) && answer(host_module.part_count);
}

/* A file without directives gets the functions that it offers at its end. False if it has none. */
static bool translate_plain(const Settings *settings, Diagnostics *dropped) {
    Translation translation;
    Text host = settings->input.text;
    if (!front_translate(&settings->input, &translation, dropped) || !translation.offer)
        return false;
    text_add(&host, translation.offer);
    return write_output(settings, "host.i", &host) && answer(0);
}

static bool run(Arena *arena, int count, char **arguments) {
    if (count < FIRST_FLAG)
        return toolchain_error("heddle-translate is a step of heddlecc; run heddlecc instead");
    Settings settings = {{arguments[1], {.arena = arena}, .abi.arena = arena},
                         .folder = arguments[2]};
    const char *source = arena_format(arena, "%ssource.i", settings.folder);
    if (read(STDIN_FILENO, &(char){0}, 1) != 1)
        return false;
    Words flags = {0};
    for (int i = FIRST_FLAG; i < count; i++)
        words_add(arena, &flags, arguments[i]);
    if (!read_flags(arena, &flags, &settings))
        return false;
    Diagnostics diagnostics = {.arena = arena};
    return toolchain_read(source, &settings.input.text) &&
           toolchain_read(arena_format(arena, "%s/heddle_abi.h", arguments[3]),
                          &settings.input.abi) &&
           (settings.chosen.is_plain ? translate_plain : translate_source)(&settings, &diagnostics);
}

int main(int count, char **arguments) {
    program_invocation_short_name = "heddlecc";
    mallopt(M_TOP_PAD, 16 << 20); /* or else the reader's thread asks for each page by itself */
    Arena *arena = arena_create();
    bool succeeded = run(arena, count, arguments);
    arena_destroy(arena);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
