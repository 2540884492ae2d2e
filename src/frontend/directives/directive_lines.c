/* Follows line markers through preprocessed C, and finds columns in the source files. */
#include "frontend/directives/directive_lines.h"

#include "base/process.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

size_t word_length(const char *at) {
    size_t length = 0;
    while (is_word_byte(at[length]))
        length++;
    return length;
}

bool is_word(const char *at, const char *word) {
    return starts_with(at, word) && word_length(at) == strlen(word);
}

const char *literal_end(const char *at) {
    char quote = *at;
    while (at[1] && at[1] != '\n' && *++at != quote)
        if (*at == '\\' && at[1])
            at++;
    return at;
}

/* Just past R"delimiter(text)delimiter", whose quote is at `at`; NULL if it is none. */
static const char *raw_string_end(const char *at) {
    size_t length = strcspn(at + 1, "() \\\n");
    for (const char *end = at + 1 + length; at[1 + length] == '(' && (end = strchr(end + 1, ')'));)
        if (strncmp(end + 1, at + 1, length) == 0 && end[1 + length] == '"')
            return end + length + 2;
    return NULL;
}

const char *token_end(const char *at) {
    if (*at == '"' || *at == '\'')
        return literal_end(at) + 1;
    if (*at == '#')
        return strchrnul(at, '\n');
    if (!is_word_byte(*at))
        return at + (at[0] == '-' && (at[1] == '>' || at[1] == '-') ? 2 : 1);
    const char *end = at + word_length(at);
    while (isdigit((unsigned char)*at) && *end == '\'' && is_word_byte(end[1]))
        end += 1 + word_length(end + 1);
    const char *raw = *end == '"' && end[-1] == 'R' && end - at <= 3 ? raw_string_end(end) : NULL;
    return raw ? raw : end;
}

static const char *skip_spaces(const char *at) {
    while (isspace((unsigned char)*at))
        at++;
    return at;
}

const char *match_tokens(const char *at, const char *base) {
    for (; *base; base = skip_spaces(token_end(base))) {
        at = skip_spaces(at);
        size_t length = (size_t)(token_end(base) - base);
        if (strncmp(at, base, length) != 0 || token_end(at) != at + length)
            return NULL;
        at += length;
    }
    return at;
}

/* Compilers write only single-letter and octal escapes. */
Text literal_bytes(Arena *arena, const char *at) {
    static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
    Text text = {.arena = arena};
    size_t plain = strcspn(++at, "\"\\\n");
    text_add_bytes(&text, at, plain);
    for (at += plain; *at && *at != '"' && *at != '\n'; at++) {
        char byte = *at;
        if (byte == '\\' && at[1] >= '0' && at[1] <= '7') {
            byte = 0;
            for (int digits = 0; digits < 3 && at[1] >= '0' && at[1] <= '7'; digits++)
                byte = (char)(byte * 8 + (*++at - '0'));
        } else if (byte == '\\' && at[1]) {
            const char *letter = strchr(letters, *++at);
            byte = letter ? controls[letter - letters] : *at;
        }
        text_add_bytes(&text, &byte, 1);
    }
    return text;
}

const char *string_literal(Arena *arena, const char *text) {
    Text literal = {.arena = arena};
    text_add_literal(&literal, text, strlen(text));
    return text_string(&literal);
}

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

/* `# 12 "file" 3`, or `#line 12 "file"`. */
static bool read_marker(LineReader *reader, const char *at, const char *end) {
    if (end - at > 4 && memcmp(at, "line", 4) == 0)
        at = skip_blanks(at + 4, end);
    if (at == end || !isdigit((unsigned char)*at))
        return false;
    long line = 0;
    for (; at < end && isdigit((unsigned char)*at); at++)
        line = line < INT_MAX ? line * 10 + (*at - '0') : line;
    reader->at.line = line < INT_MAX ? (int)line - 1 : INT_MAX;
    at = skip_blanks(at, end);
    if (at < end && *at == '"') {
        Text name = literal_bytes(reader->arena, at);
        reader->at.file = text_string(&name);
        const char *flags = memrchr(at, '"', (size_t)(end - at));
        reader->in_system_header = memchr(flags, '3', (size_t)(end - flags)) != NULL;
    }
    return true;
}

/* A line goes on to the end of a raw string that it opens, since that is only text. */
static const char *line_end(LineReader *reader, const char *start) {
    const char *last = reader->text + reader->length;
    const char *end = memchr(start, '\n', (size_t)(last - start));
    end = end ? end : last;
    const char *quote = memchr(start, '"', (size_t)(end - start));
    if (!quote || !memmem(start, (size_t)(end - start), "R\"", 2))
        return end;
    for (end = start; end < last && *end != '\n';)
        end = *end == '#' ? end + 1 : token_end(end);
    end = end < last ? end : last;
    for (const char *at = start; at < end; at++)
        reader->inner_lines += *at == '\n';
    return end;
}

bool line_next(LineReader *reader) {
    if (reader->next >= reader->length)
        return false;
    const char *start = reader->text + reader->next;
    if (reader->at.line < INT_MAX - reader->inner_lines)
        reader->at.line += 1 + reader->inner_lines;
    reader->inner_lines = 0;
    const char *end = line_end(reader, start);
    reader->start = reader->next;
    reader->end = (size_t)(end - reader->text);
    reader->next = reader->end + 1;

    const char *first = skip_blanks(start, end);
    reader->control = first < end && *first == '#' ? skip_blanks(first + 1, end) : NULL;
    reader->is_marker = reader->control && read_marker(reader, reader->control, end);
    return true;
}

const char *line_pragma(const LineReader *reader) {
    const char *at = reader->control, *end = reader->text + reader->end;
    if (!at || end - at < 7 || memcmp(at, "pragma", 6) != 0 || is_word_byte(at[6]))
        return NULL;
    at = skip_blanks(at + 6, end);
    while (end > at && isspace((unsigned char)end[-1]))
        end--;
    return arena_substring(reader->arena, at, (size_t)(end - at));
}

void line_add_marker(Text *text, Location at, bool in_system_header) {
    if (text->length && text->bytes[text->length - 1] != '\n')
        text_add(text, "\n");
    text_format(text, "# %d %s%s\n", at.line, string_literal(text->arena, at.file ? at.file : ""),
                in_system_header ? " 3" : "");
}

/* Empty unless it is a plain file: a pipe has been drained by the preprocessor already. */
static const char *read_source(Arena *arena, const char *path) {
    Text contents = {.arena = arena};
    const char *text =
        is_plain_file(path) && file_read(path, &contents) ? text_string(&contents) : "";
    return starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
}

static const char *seek_line(SourceCursor *cursor, Location at) {
    bool same_file = cursor->file && strcmp(cursor->file, at.file) == 0;
    if (!same_file) {
        cursor->file = at.file;
        cursor->text = read_source(cursor->arena, at.file);
    }
    if (!same_file || cursor->line > at.line) {
        cursor->line_start = cursor->text;
        cursor->line = 1;
    }
    for (const char *end; cursor->line < at.line && (end = strchr(cursor->line_start, '\n'));) {
        cursor->line_start = end + 1;
        cursor->line++;
    }
    return cursor->line == at.line ? cursor->line_start : "";
}

Location source_locate(SourceCursor *cursor, Location at, const char *word) {
    const char *line = at.file ? seek_line(cursor, at) : "";
    size_t length = word ? strlen(word) : 0;
    at.column = (int)strspn(line, " \t") + 1;
    int line_number = at.line;
    for (const char *here = line; length && *here && *here != '\n'; here++) {
        if (*here == '\\' && here[1 + strspn(here + 1, " \t\r")] == '\n') {
            here = strchr(here, '\n');
            line = here + 1;
            line_number++;
        } else if (strncmp(here, word, length) == 0 && !is_word_byte(here[length]) &&
                   (here == line || !is_word_byte(here[-1]))) {
            return (Location){at.file, line_number, (int)(here - line) + 1};
        }
    }
    return at;
}
