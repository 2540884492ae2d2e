/* A link fails on heddle_routine_NAME where a region calls a function that has no device code. The
 * linker does not know the line of the call, so the host module carries that as a string. */
#include "driver/compile.h"

#include "frontend/directives/directive_lines.h"
#include "ir/ir_text.h"
#include "ir/spelling.h"
#include "ir/walk.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define SYMBOL_PREFIX "heddle_routine_"
#define MARK "heddle: '%s' is called at "

static void mark_calls(Text *host_module, const IrBlock *body, Words *marked) {
    Arena *arena = host_module->arena;
    ir_each_statement(statement, arena, body) {
        const IrFunction *callee =
            (*statement)->kind == IR_CALL ? (*statement)->callee.function : NULL;
        Location at = (*statement)->at;
        if (!callee || callee->is_defined || !words_add_once(arena, marked, callee->name))
            continue;
        const char *mark =
            arena_format(arena, MARK "%s:%d:%d", callee->name, at.file, at.line, at.column);
        text_format(host_module, "__attribute__((used)) static const char heddle_call%d[] = %s;\n",
                    marked->count, string_literal(arena, mark));
    }
}

void missing_routines_mark(Text *host_module, const IrModule *module) {
    Words marked = {0};
    vector_each(region, &module->regions)
        mark_calls(host_module, &(*region)->body, &marked);
    vector_each(function, &module->functions)
        mark_calls(host_module, &(*function)->body, &marked);
}

static Words missing_names(const Text *messages) {
    Arena *arena = messages->arena;
    Words names = {0};
    char *rest = arena_string(arena, text_string(messages));
    for (const char *line; (line = strsep(&rest, "\n"));) {
        const char *complaint = strstr(line, "undefined ");
        const char *name = complaint ? strstr(complaint, SYMBOL_PREFIX) : NULL;
        if (!name)
            continue;
        name += strlen(SYMBOL_PREFIX);
        words_add_once(arena, &names, arena_substring(arena, name, word_length(name)));
    }
    return names;
}

/* Those of the command, and the libraries that the linker found and names. */
static Words files_of(const Words *link, const Text *messages) {
    Arena *arena = messages->arena;
    Words words = {0}, files = {0};
    char *rest = arena_string(arena, text_string(messages));
    for (const char *word; (word = strsep(&rest, " :(\n"));)
        words_add(arena, &words, word);
    words_add_all(arena, &words, link);
    vector_each(word, &words)
        if (is_plain_file(*word))
            words_add_once(arena, &files, *word);
    return files;
}

/* An object of another version may name functions that libheddle no longer has. */
static void name_old_objects(const Text *contents) {
    const char *at = text_string(contents), *end = at + contents->length;
    for (; (at = memmem(at, (size_t)(end - at), "heddle-ir ", strlen("heddle-ir "))); at++) {
        IrHeading heading = ir_read_heading(contents->arena, at);
        if (heading.file && heading.version != IR_TEXT_VERSION)
            (void)fprintf(stderr, "%s: error: " IR_RECOMPILE "\n", heading.file);
    }
}

void missing_routines_explain(Toolchain *toolchain, const Words *link) {
    Arena *arena = toolchain->arena;
    Text output = {.arena = arena}, messages = output;
    toolchain_run(toolchain, link, &output, &messages);
    Words names = missing_names(&messages);
    Words files = files_of(link, &messages);
    const char **places = arena_array(arena, const char *, names.count);
    vector_each(file, &files) {
        Arena *own = arena_create();
        Text contents = {.arena = own};
        bool is_read = file_read(*file, &contents);
        name_old_objects(&contents);
        for (int k = 0; is_read && k < names.count; k++) {
            const char *mark = arena_format(own, MARK, names.items[k]);
            const char *found =
                places[k] ? NULL
                          : memmem(text_string(&contents), contents.length, mark, strlen(mark));
            if (found)
                places[k] = arena_string(arena, found + strlen(mark));
        }
        arena_destroy(own);
    }
    for (int k = 0; k < names.count; k++)
        (void)fprintf(stderr, "%s: error: %s\n",
                      places[k] ? places[k] : program_invocation_short_name,
                      ir_no_device_code(arena, names.items[k], places[k]));
}
