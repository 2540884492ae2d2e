/* The text that heddlefc respells: a source with the files that it includes, and the place where
 * each of its lines was written. */
#include "driver/fortran_steps.h"

#include "driver/language.h"
#include "frontend/fortran/openmp/openmp_source.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_INCLUDE = 16, MOST_INCLUDED_BYTES = 1 << 28 }; /* past these, flang includes */

void add_place(Text *text, Location at) {
    text_format(text, "# %d \"%s\"\n", at.line, at.file);
}

/* `# LINE "FILE"`, or the same after `#line`. */
static bool read_marker(Arena *arena, const char *line, Location *next) {
    if (*line != '#')
        return false;
    line += starts_with(line, "#line") ? strlen("#line") : 1;
    char *end = NULL;
    long number = strtol(line, &end, 10);
    if (end == line || number < 0 || number > INT32_MAX / 2)
        return false;
    const char *first = strchr(end, '"'), *last = strrchr(end, '"');
    next->line = (int)number;
    if (first != last)
        next->file = arena_substring(arena, first + 1, (size_t)(last - first - 1));
    return true;
}

WrittenLines written_lines(const Text *text, const char *path) {
    WrittenLines lines = {0};
    Location next = {path, 1, 0};
    char *rest = arena_string(text->arena, text_string(text));
    for (char *line; (line = strsep(&rest, "\n"));) {
        size_t length = strlen(line);
        line[length - (length && line[length - 1] == '\r')] = '\0';
        Location at = next;
        if (read_marker(text->arena, line, &next))
            at.line = 0;
        else
            next.line++;
        vector_push(text->arena, &lines, (WrittenLine){line, at});
    }
    return lines;
}

int line_written_at(const WrittenLines *lines, Location at) {
    for (int k = 0; k < lines->count; k++)
        if (lines->items[k].at.line == at.line && strcmp(lines->items[k].at.file, at.file) == 0)
            return k + 1;
    return 0;
}

bool is_cpp_line(const char *line, const char *start) {
    line += strspn(line, " \t");
    return *line == '#' && starts_with(line + 1 + strspn(line + 1, " \t"), start);
}

bool has_cpp_line(const Text *text, const char *start) {
    for (const char *at = text_string(text); (at = strchr(at, '\n'));)
        if (is_cpp_line(++at, start))
            return true;
    return false;
}

/* ---- Included files ---- */

/* The name in a line that has only this word and a string; or NULL. */
static const char *named_file(const Including *including, const char *line, const char *word) {
    const char *at = line;
    for (; *word; word++, at++) {
        at += strspn(at, " \t");
        if (tolower((unsigned char)*at) != *word)
            return NULL;
    }
    at += strspn(at, " \t");
    const char *close = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
    const char *rest = close ? close + 1 + strspn(close + 1, " \t") : NULL;
    if (!rest ||
        (*rest && *rest != '!' && !(including->is_fixed_form && rest - line >= LAST_FIXED_COLUMN)))
        return NULL;
    return arena_substring(including->text->arena, at + 1, (size_t)(close - at - 1));
}

static const char *file_beside(Arena *arena, const char *path, const char *name) {
    const char *found =
        arena_format(arena, "%.*s%s", *name == '/' ? 0 : (int)(base_name(path) - path), path, name);
    return is_plain_file(found) ? found : NULL;
}

/* In flang's order. */
static const char *find_file(const Including *including, const char *path, const char *name) {
    Arena *arena = including->text->arena;
    const Words *flags = including->flags;
    const char *found = file_beside(arena, path, name);
    found = found ? found : file_beside(arena, "", name);
    for (int k = 0; !found && k < flags->count; k++) {
        if (!starts_with(flags->items[k], "-I"))
            continue;
        bool is_apart = !flags->items[k][2] && k + 1 < flags->count;
        const char *folder = is_apart ? flags->items[k + 1] : flags->items[k] + 2;
        found = file_beside(arena, arena_format(arena, "%s/", folder), name);
    }
    return found;
}

static bool is_open_file(const Including *including, const char *path) {
    int depth = 0;
    for (; including && strcmp(including->path, path) != 0; including = including->outer)
        depth++;
    return including || depth > DEEPEST_INCLUDE;
}

void add_with_includes(const Including *including, const Text *contents) {
    Text *text = including->text, own = {.arena = text->arena};
    const char *start = text_string(contents);
    text_add(&own, start + (starts_with(start, "\xEF\xBB\xBF") ? 3 : 0));
    WrittenLines lines = written_lines(&own, including->path);
    add_place(text, (Location){including->path, 1, 0});
    vector_each(line, &lines) {
        const char *name = named_file(including, line->text, "include");
        const char *header = named_file(including, line->text, "#include");
        Including inner = *including;
        inner.outer = including;
        inner.path = name ? find_file(including, including->path, name) : NULL;
        Text included = {.arena = text->arena};
        /* The text may be read from another folder. */
        header = header ? file_beside(text->arena, including->path, header) : NULL;
        if (inner.path && !is_open_file(including, inner.path) &&
            text->length < MOST_INCLUDED_BYTES && file_read(inner.path, &included)) {
            add_with_includes(&inner, &included);
            add_place(text, (Location){line->at.file, line->at.line + 1, 0});
        } else {
            text_format(text, header ? "#include \"%s\"\n" : "%s\n", header ? header : line->text);
        }
    }
}

Text without_continuations(const Text *preprocessed) {
    Text text = {.arena = preprocessed->arena};
    SourceLines lines = source_lines(text.arena, text_string(preprocessed));
    vector_each(line, &lines) {
        if (line == lines.items || line->at.file != line[-1].at.file ||
            line->at.line != line[-1].at.line + 1)
            add_place(&text, line->at);
        text_format(&text, "%s\n", line->text);
    }
    return text;
}
