/*     !$omp target             #pragma omp target
 *     !$omp loop                {
 *     do 10 i = 1, n      ->    #pragma omp loop
 *     10 a(i) = 0               for (;;) { ; }
 *     !$omp end target          }
 */
#include "frontend/fortran/openmp/openmp_source.h"

#include "base/words.h"
#include "frontend/directives/openmp.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* ---- Lines ---- */

static const char *lower_case(Arena *arena, const char *at) {
    Text text = {.arena = arena};
    for (char quote = 0; *at; at++) {
        if (*at == quote || (!quote && strchr("'\"", *at)))
            quote = quote ? '\0' : *at;
        text_add_bytes(&text, &(char){(char)(quote ? *at : tolower((unsigned char)*at))}, 1);
    }
    return text_string(&text);
}

/* Blanks between these are optional. */
static const char *as_in_c(Arena *arena, const char *at) {
    static const char *const words[] = {"end",  "target", "teams",   "distribute", "parallel",
                                        "do",   "simd",   "loop",    "enter",      "exit",
                                        "data", "update", "declare", "atomic"};
    Text text = {.arena = arena};
    for (int k = 0; k < COUNT_OF(words); k++) {
        at += strspn(at, " \t");
        if (strncasecmp(at, words[k], strlen(words[k])) != 0 ||
            strncasecmp(at, "simdlen", strlen("simdlen")) == 0)
            continue;
        text_format(&text, "%s ", strcmp(words[k], "do") == 0 ? "for" : words[k]);
        at += strlen(words[k]);
        k = -1;
    }
    text_add(&text, lower_case(arena, at));
    return text_string(&text);
}

/* `#line "FILE" N`, or `#line N`. */
static void read_place(Arena *arena, const char *line, Location *next) {
    const char *first = strchr(line, '"'), *last = strrchr(line, '"');
    if (first != last) {
        first += starts_with(first, "\"./") ? strlen("\"./") : 1;
        next->file = arena_substring(arena, first, (size_t)(last - first));
    }
    next->line = (int)strtol(last ? last + 1 : line + strlen("#line"), NULL, 10);
}

SourceLines source_lines(Arena *arena, const char *preprocessed) {
    SourceLines lines = {0};
    Location next = {"", 1, 1};
    char *rest = arena_string(arena, preprocessed);
    for (const char *part; (part = strsep(&rest, "\n"));) {
        if (starts_with(part, "#line")) {
            read_place(arena, part, &next);
            continue;
        }
        SourceLine line = {.at = next};
        Text text = {.arena = arena};
        for (text_add(&text, part), next.line++;
             text.length && text.bytes[text.length - 1] == '&' && rest &&
             rest[strcspn(rest, "&\n")] == '&';
             next.line++) {
            text.length--;
            text_add(&text, strchr(strsep(&rest, "\n"), '&') + 1);
        }
        line.text = text_string(&text);
        if (strncasecmp(line.text, "!$omp ", strlen("!$omp ")) == 0)
            line.openmp = as_in_c(arena, line.text + strlen("!$omp "));
        if (text.length)
            vector_push(arena, &lines, line);
    }
    return lines;
}

/* ---- Statements ---- */

typedef struct {
    Text text;
    VECTOR(long) loops; /* the label that ends each open one, or 0 */
} SourceOutline;

/* In lower case, without blanks, strings or what parentheses hold. */
static const char *next_statement(Arena *arena, const char **cursor) {
    Text text = {.arena = arena};
    const char *at = *cursor;
    for (int depth = 0; *at && *at != ';'; at++) {
        const char *end = strchr("'\"", *at) ? strchr(at + 1, *at) : NULL;
        if (!end && !depth && !isspace((unsigned char)*at))
            text_format(&text, "%c", tolower((unsigned char)*at));
        depth += (*at == '(') - (*at == ')');
        at = end ? end : at;
    }
    *cursor = at + (*at == ';');
    return text_string(&text);
}

static long take_label(const char **at) {
    size_t length = strspn(*at, "0123456789");
    long label = length ? strtol(*at, NULL, 10) : 0;
    *at += length;
    return label;
}

/* `at` follows `do` and its label. */
static bool is_loop_control(const char *at) {
    at += *at == ',';
    const char *after = at + word_length(at);
    return *after == '=' ? strchr(after, ',') != NULL
                         : !*at || (!strchr(at, '=') && word_matches(at, "while(* concurrent(*"));
}

static void outline_statement(SourceOutline *outline, const char *at) {
    long label = take_label(&at);
    const char *after = at + word_length(at);
    at = after[0] == ':' && after[1] != ':' ? after + 1 : at;
    const char *control = at + (starts_with(at, "do") ? strlen("do") : 0);
    long last = take_label(&control);
    if (starts_with(at, "do") && is_loop_control(control)) {
        text_add(&outline->text, "for (;;) {");
        vector_push(outline->text.arena, &outline->loops, last);
        return;
    }
    text_add(&outline->text, ";");
    bool ends_loop = starts_with(at, "enddo") && !at[word_length(at)];
    for (; outline->loops.count &&
           (ends_loop || (label && outline->loops.items[outline->loops.count - 1] == label));
         ends_loop = false) {
        text_add(&outline->text, "}");
        outline->loops.count--;
    }
}

bool opens_block(const char *openmp) {
    while (word_matches(openmp, "target* teams* parallel*")) {
        openmp += word_length(openmp) + 1;
        if (!word_matches(openmp, "target* teams* parallel*"))
            return !word_matches(openmp, "distribute* for* simd* loop* enter* exit* update* "
                                         "master* masked*");
    }
    return false;
}

Text source_outline(Arena *arena, const SourceLines *lines) {
    SourceOutline outline = {.text.arena = arena};
    vector_each(line, lines) {
        const char *at = line->text, *openmp = line->openmp;
        bool ends = openmp && starts_with(openmp, "end ");
        if (openmp && !ends)
            line_add_marker(&outline.text, line->at, false);
        line->offset = outline.text.length;
        if (ends)
            text_add(&outline.text, opens_block(openmp + strlen("end ")) ? "}" : " ");
        else if (openmp && !starts_with(openmp, "declare target"))
            text_format(&outline.text, "#pragma omp %s\n%s", openmp,
                        opens_block(openmp) ? "{" : "");
        at += starts_with(at, "!$ ") ? strlen("!$ ") : 0;
        const char *code = *at == '!' ? "" : lower_case(arena, at);
        while (*at && *at != '!')
            outline_statement(&outline, next_statement(arena, &at));
        if (openmp_asks_for_teams(code, strlen(code)))
            text_add(&outline.text, "omp_get_team_num;");
    }
    return outline.text;
}
