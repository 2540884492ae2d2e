/* Preprocessing by the host compiler, with the macros in directives expanded.
 *
 * No compiler expands macros in all of heddle's pragmas: gcc only in the directives that it knows,
 * and clang in none. The rest go through the preprocessor again, as ordinary lines among the
 * definitions that were in force. */
#include "driver/compile.h"

#include "base/table.h"
#include "frontend/directives/openmp.h"

#include <string.h>

int preprocess_run(Toolchain *toolchain, const Words *flags, Text *output, Text *errors) {
    Arena *arena = toolchain->arena;
    /* Asking a compiler what it is would cost every compile a process. Clang refuses these. */
    if (!toolchain->is_clang) {
        Words command = toolchain_host_command(toolchain, &(Words){0});
        words_add(arena, &command, "-fopenacc", "-ftrack-macro-expansion=0");
        words_add_all(arena, &command, flags);
        Text messages = {.arena = arena};
        int status = toolchain_run(toolchain, &command, output, &messages);
        toolchain->is_clang =
            status && strstr(text_string(&messages), "argument: '-ftrack-macro-expansion=0'");
        if (!toolchain->is_clang) {
            text_add(errors, text_string(&messages));
            return status;
        }
    }
    Words command = toolchain_host_command(toolchain, flags);
    words_add(arena, &command, "-Qunused-arguments");
    return toolchain_run(toolchain, &command, output, errors);
}

static LineReader read_lines(const Text *text) {
    return (LineReader){.arena = text->arena, .text = text_string(text), .length = text->length};
}

/* Just past the word at `*at` and its spaces, if it is one of `words`. */
static bool take_word(Arena *arena, const char **at, const char *words) {
    size_t length = word_length(*at);
    if (!word_matches(arena_substring(arena, *at, length), words))
        return false;
    *at += length + strspn(*at + length, " \t");
    return true;
}

bool preprocess_has_directives(const Text *text, bool with_openmp) {
    for (LineReader line = read_lines(text); line_next(&line);) {
        const char *pragma = line_pragma(&line);
        if (pragma && take_word(text->arena, &pragma, "acc heddle"))
            return true;
        if (pragma && with_openmp && take_word(text->arena, &pragma, "omp") &&
            openmp_concerns_devices(pragma))
            return true;
    }
    return false;
}

/* The part of a pragma whose macros are yet to be expanded, or NULL. */
static const char *unexpanded_part(Arena *arena, bool is_clangs, const char *at) {
    if (take_word(arena, &at, "acc"))
        return take_word(arena, &at, "set init shutdown") || is_clangs ? at : NULL;
    if (take_word(arena, &at, "heddle"))
        return at;
    take_word(arena, &at, "GCC");
    return take_word(arena, &at, "unroll") ? at : NULL;
}

static bool is_definition(const LineReader *line) {
    return line->control &&
           (starts_with(line->control, "define ") || starts_with(line->control, "undef "));
}

static Table macro_names(const Text *text) {
    Table names = {.arena = text->arena};
    *table_place(&names, "__LINE__", strlen("__LINE__")) = text->bytes;
    for (LineReader line = read_lines(text); line_next(&line);) {
        char *name = is_definition(&line) ? strchr(line.control, ' ') + 1 : NULL;
        if (name)
            *table_place(&names, name, word_length(name)) = name;
    }
    return names;
}

static bool names_macro(const char *at, const Table *names) {
    for (size_t length; *at; at += length ? length : 1) {
        length = word_length(at);
        if (length && table_find(names, at, length))
            return true;
    }
    return false;
}

typedef struct {
    size_t line_start;
    const char *head; /* the pragma up to the part that is expanded */
} Pending;
typedef VECTOR(Pending) Pendings;

#define SEPARATOR "heddle_pragma_separator"

static Text second_pass_input(bool is_clangs, const Text *text, Pendings *pendings) {
    Arena *arena = text->arena;
    Text input = {.arena = arena};
    Table names = {0};
    for (LineReader line = read_lines(text); line_next(&line);) {
        if (is_definition(&line))
            text_add_bytes(&input, line.text + line.start, line.end + 1 - line.start);
        const char *pragma = line_pragma(&line);
        const char *part = pragma ? unexpanded_part(arena, is_clangs, pragma) : NULL;
        if (part && !names.count)
            names = macro_names(text);
        if (!part || !names_macro(part, &names))
            continue;
        line_add_marker(&input, line.at, false);
        text_format(&input, SEPARATOR " %s\n", part);
        vector_push(arena, pendings,
                    (Pending){line.start, arena_substring(arena, pragma, (size_t)(part - pragma))});
    }
    return input;
}

static bool run_second_pass(Toolchain *toolchain, const Text *input, Text *expanded) {
    const char *path = toolchain_temporary(toolchain, "pragmas.c");
    if (!toolchain_write(path, input))
        return false;
    Words command = toolchain_host_command(toolchain, &(Words){0});
    words_add(toolchain->arena, &command, "-E", "-P", "-w", "-undef", "-nostdinc", path);
    return toolchain_run(toolchain, &command, expanded, NULL) == 0;
}

/* Adds what follows the next separator, up to the one after it, as one line. */
static void add_expansion(Text *result, const char **expanded) {
    const char *start = strstr(*expanded, SEPARATOR);
    start = start ? start + strlen(SEPARATOR) : *expanded;
    const char *end = strstr(start, SEPARATOR);
    *expanded = end ? end : start + strlen(start);
    for (; start < *expanded; start++)
        text_add_bytes(result, *start == '\n' ? " " : start, 1);
}

/* Does the marker leave the line before it for an earlier one, or for a file that no #include
 * enters or leaves? */
static bool points_away(const LineReader *before, const LineReader *marker) {
    if (!marker->is_marker || before->is_marker || !before->at.file)
        return false;
    if (strcmp(before->at.file, marker->at.file) == 0)
        return marker->at.line + 1 < before->at.line;
    const char *start = marker->text + marker->start;
    const char *quote = memrchr(start, '"', marker->end - marker->start);
    return quote && !starts_with(quote, "\" 1") && !starts_with(quote, "\" 2");
}

/* gcc places a _Pragma at the definition of its macro. This moves it to where the macro is used,
 * which is the line before that marker. */
static Text place_macro_pragmas(const Text *text) {
    Text result = {.arena = text->arena};
    LineReader line = read_lines(text), marker = line, before = line;
    for (; line_next(&line); before = marker, marker = line) {
        bool moved = points_away(&before, &marker) && line_pragma(&line);
        if (moved)
            line_add_marker(&result, before.at, before.in_system_header);
        text_add_bytes(&result, line.text + line.start, line.end - line.start);
        text_add(&result, "\n");
        if (moved)
            line_add_marker(&result, (Location){line.at.file, line.at.line + 1, 0},
                            line.in_system_header);
    }
    return result;
}

bool preprocess_finish(Toolchain *toolchain, Text *text, bool is_clangs) {
    *text = place_macro_pragmas(text);
    Pendings pendings = {0};
    Text input = second_pass_input(is_clangs, text, &pendings);
    Text expanded = {.arena = text->arena}, result = {.arena = text->arena};
    if (pendings.count && !run_second_pass(toolchain, &input, &expanded))
        return false;
    const char *rest = text_string(&expanded);
    int next = 0;
    for (LineReader line = read_lines(text); line_next(&line); text_add(&result, "\n")) {
        if (next < pendings.count && pendings.items[next].line_start == line.start) {
            text_format(&result, "#pragma %s", pendings.items[next++].head);
            add_expansion(&result, &rest);
        } else if (!is_definition(&line)) {
            text_add_bytes(&result, line.text + line.start, line.end - line.start);
        }
    }
    *text = result;
    return true;
}
