/* Habits of old codes that other compilers accept and flang does not. flang's own errors tell where
 * they stand, with the types known, and it then reads a copy of the source that is respelled:
 *
 *     p .eq. q        of logicals                   ->    (p .eqv. q)
 *     p .eq. 1        of a logical and an integer   ->    merge(1, 0, p) .eq. 1
 *     call f(x)       of a function of this file    ->    block; external f; call f(x); end block
 *     real a(n)       after `common /c/ a(n)`       ->    real a
 *     integer acc_get_num_devices   beside `use openacc`:  another name is declared
 */
#include "driver/fortran_steps.h"

#include "driver/language.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* What an error underlines, in bytes from the start of its line. */
typedef struct {
    Arena *arena;
    SourceEdits *edits;
    const char *source, *line;
    int number, start, end;
} Complaint;

/* Whether the words up to `end` are those of `end loop` or of a combined construct's end. */
static bool ends_loop(const char *at, const char *end) {
    char words[sizeof "endparallelloop" + 1] = "";
    for (size_t length = 0; at < end && *at != '!' && length < sizeof words - 1; at++)
        if (!isspace((unsigned char)*at))
            words[length++] = (char)tolower((unsigned char)*at);
    return word_matches(words, "endloop endparallelloop endkernelsloop endserialloop");
}

/* flang lacks `reduction(-:x)`, which adds as `+` does. After a labelled `do` it refuses an
 * `end parallel loop`, which says nothing, and so becomes a comment. */
bool habits_respell_directives(char *text) {
    bool found = false;
    for (char *line = text, *end; *line; line = end + (*end != '\0')) {
        end = line + strcspn(line, "\n");
        char *at = line + strspn(line, " \t");
        if (at + 5 > end || strncasecmp(at + 1, "$acc", 4) != 0)
            continue;
        if (ends_loop(at + strlen("!$acc"), end))
            found = (at[1] = ' ');
        for (; (at = memchr(at, '(', (size_t)(end - at))); at++) {
            char *sign = at + 1 + strspn(at + 1, " \t");
            if (*sign == '-' && sign[1 + strspn(sign + 1, " \t")] == ':')
                found = (*sign = '+');
        }
    }
    return found;
}

/* ---- Edits for errors ---- */

static void add_edit(const Complaint *at, int start, int dropped, const char *text) {
    vector_push(at->arena, at->edits, (SourceEdit){at->number, start + 1, dropped, text});
}

/* The first byte from `start` on that lies outside strings and parentheses and starts one of the
 * two words; or -1. */
static int find_outside(const char *line, int start, int end, const char *word, const char *other) {
    char quote = 0;
    for (int k = start, depth = 0; k < end && line[k]; k++) {
        if (!quote && !depth &&
            (strncasecmp(line + k, word, strlen(word)) == 0 ||
             strncasecmp(line + k, other, strlen(other)) == 0))
            return k;
        if (quote)
            quote = (char)(line[k] == quote ? 0 : quote);
        else if (line[k] == '"' || line[k] == '\'')
            quote = line[k];
        else
            depth += (line[k] == '(') - (line[k] == ')');
    }
    return -1;
}

/* `.eqv.` binds less tightly than `.and.`, so it gets parentheses. */
static void mend_comparison(const Complaint *at, bool left_is_logical, bool right_is_logical) {
    int equal = find_outside(at->line, at->start, at->end, ".eq.", "==");
    int place = equal >= 0 ? equal : find_outside(at->line, at->start, at->end, ".ne.", "/=");
    int length = place >= 0 && at->line[place] == '.' ? 4 : 2;
    if (place < 0 || place + length >= at->end || at->line[at->end - 1] == '&')
        return;
    if (left_is_logical && right_is_logical) {
        add_edit(at, at->start, 0, "(");
        add_edit(at, place, length, equal >= 0 ? ".eqv." : ".neqv.");
    } else {
        add_edit(at, left_is_logical ? at->start : place + length, 0, " merge(1, 0, ");
    }
    add_edit(at, right_is_logical ? at->end : place, 0, ")");
}

/* flang checks no procedure that is declared `external` against its definition. */
static void mend_call(const Complaint *at) {
    int start = (int)strspn(at->line, " \t");
    int open = at->end + (int)strspn(at->line + at->end, " \t");
    int close = at->line[open] == '(' ? find_outside(at->line, open + 1, INT32_MAX, ")", ")") : -1;
    if (strncasecmp(at->line + start, "call", strlen("call")) != 0 || close < 0)
        return;
    add_edit(at, start, 0,
             arena_format(at->arena, "block; external %.*s; ", at->end - at->start,
                          at->line + at->start));
    add_edit(at, close + 1, 0, "; end block");
}

/* Only where the file has the very same declarator twice. */
static void mend_dimensions(const Complaint *at) {
    int close =
        at->line[at->end] == '(' ? find_outside(at->line, at->end + 1, INT32_MAX, ")", ")") : -1;
    if (close < 0)
        return;
    const char *declarator =
        arena_substring(at->arena, at->line + at->start, (size_t)(close + 1 - at->start));
    const char *first = strcasestr(at->source, declarator);
    if (first && strcasestr(first + 1, declarator))
        add_edit(at, at->end, close + 1 - at->end,
                 arena_format(at->arena, "%*s", close + 1 - at->end, ""));
}

static void mend(const Complaint *at, const char *message) {
    const char *types = strstr(message, "must have comparable types; have ");
    if (strstr(message, "LOGICAL operands must be compared using"))
        mend_comparison(at, true, true);
    else if (types && strstr(types, "LOGICAL(") && strstr(types, "INTEGER("))
        mend_comparison(at, strstr(types, "have LOGICAL"), strstr(types, "and LOGICAL"));
    else if (strstr(message, "Cannot call function") && strstr(message, "like a subroutine"))
        mend_call(at);
    else if (strstr(message, "The dimensions of") && strstr(message, "already been declared"))
        mend_dimensions(at);
    else if (strncasecmp(at->line + at->start, "acc_", strlen("acc_")) == 0 &&
             (strstr(message, "from module 'openacc' and cannot be re-declared") ||
              strstr(message, "EXTERNAL attribute not allowed on")))
        add_edit(at, at->start, 0, "heddle_");
}

/* After `FILE:LINE:COLUMN: error:` come the line and its underlining, each indented by two. A line
 * is known by its number and its text, as often as it is included. */
void habits_find(const Text *source, const Text *messages, SourceEdits *edits) {
    WrittenLines lines = written_lines(source, ""), said = written_lines(messages, "");
    Words heard = {0};
    bool *is_edited = arena_array(source->arena, bool, lines.count + 2); /* each only once */
    vector_each(edit, edits)
        is_edited[edit->line] |= edit->column > 0;
    for (int k = 0; k + 2 < said.count; k++) {
        const char *head = said.items[k].text, *message = strstr(head, ": error: ");
        const char *column = message ? memrchr(head, ':', (size_t)(message - head)) : NULL;
        const char *row = column ? memrchr(head, ':', (size_t)(column - head)) : NULL;
        const char *echo = said.items[k + 1].text, *marks = said.items[k + 2].text,
                   *first = strchr(marks, '^');
        long written = row ? strtol(row + 1, NULL, 10) : 0;
        if (written < 1 || !first || first < marks + 2 || !starts_with(echo, "  ") ||
            strlen(marks) > strlen(echo) ||
            !words_add_once(source->arena, &heard,
                            arena_format(source->arena, "%s%s", head, marks)))
            continue;
        const char *file = base_name(arena_substring(source->arena, head, (size_t)(row - head)));
        Complaint at = {source->arena, edits, text_string(source),
                        .start = (int)(first - marks) - 2, .end = (int)strlen(marks) - 2};
        vector_each(line, &lines) {
            at.line = line->text;
            at.number = (int)(line - lines.items) + 1;
            if (line->at.line == written && !is_edited[at.number] &&
                strcmp(base_name(line->at.file), file) == 0 &&
                strncmp(at.line, echo + 2, (size_t)at.end) == 0)
                mend(&at, message);
        }
    }
}

/* ---- The copy ---- */

/* An edit of whole lines that ends a construct comes before one that starts the next. */
static int compare_edits(const void *first, const void *second) {
    const SourceEdit *a = first, *b = second;
    return a->line != b->line       ? a->line - b->line
           : a->column != b->column ? a->column - b->column
                                    : strcmp(a->text, b->text);
}

/* In fixed form an edit that does not fit gets a line of its own, and what follows keeps its
 * columns. */
Text habits_respell(const Text *source, bool is_fixed_form, SourceEdits *edits) {
    Text copy = {.arena = source->arena};
    WrittenLines lines = written_lines(source, "");
    if (edits->count)
        qsort(edits->items, (size_t)edits->count, sizeof *edits->items, compare_edits);
    for (int number = 1, next = 0; number <= lines.count; number++) {
        const char *line = lines.items[number - 1].text;
        Location at = lines.items[number - 1].at;
        int copied = 0;
        size_t length = strlen(line);
        for (int k = next; k < edits->count && edits->items[k].line == number; k++)
            length += strlen(edits->items[k].text);
        for (; next < edits->count && edits->items[next].line == number; next++) {
            const SourceEdit *edit = &edits->items[next];
            if (edit->column > copied) {
                text_add_bytes(&copy, line + copied, (size_t)(edit->column - 1 - copied));
                copied = edit->column - 1 + edit->dropped;
            }
            bool is_continued = is_fixed_form && edit->column && length > LAST_FIXED_COLUMN;
            bool is_first = edit->column - 1 == (int)strspn(line, " \t");
            text_format(&copy, "%s%s", is_continued && !is_first ? "\n     &" : "", edit->text);
            if (is_continued || !edit->column) {
                text_add(&copy, "\n");
                add_place(&copy, at);
            }
            if (is_continued)
                text_format(&copy, "     &%*s", copied > 6 ? copied - 6 : 0, "");
        }
        text_format(&copy, "%s\n", line + copied);
        if (is_cpp_line(line, "e"))
            add_place(&copy, (Location){at.file, at.line + 1, 0}); /* `#if` may have hidden one */
    }
    return copy;
}
