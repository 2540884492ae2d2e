/* Most of a small file's preprocessed text is the prototypes of its headers, and so is most of
 * libclang's time. One whose name stands nowhere else cannot matter, and is blanked. */
#include "frontend/c/clang/source.h"

#include "base/table.h"

#include <ctype.h>
#include <string.h>

/* These stand before a parenthesis without being a function's name. */
static const char keywords[] =
    "__attribute__ __attribute typeof __typeof __typeof__ typeof_unqual __typeof_unqual__ _Atomic "
    "_Alignas alignas _BitInt __asm__ __asm asm void char short int long float double signed "
    "unsigned _Bool bool _Complex const volatile restrict __restrict";

typedef struct {
    char *start, *end;
    const char *name;
} Prototype;

/* `extern`, words and stars, a name, and then only parentheses and words, on lines of code. Its
 * `end` is NULL if something else starts here. */
static Prototype read_prototype(char *start) {
    Prototype prototype = {.start = start};
    const char *word = NULL;
    int depth = 0;
    for (char *at = start; *at && !strchr("#{}", *at); at += token_end(at) - at) {
        if (*at == '(' && !prototype.name)
            prototype.name = word;
        depth += (*at == '(') - (*at == ')');
        if (is_word_byte(*at)) {
            word = at;
        } else if (!depth && *at != ')' && *at != '*' && !isspace((unsigned char)*at)) {
            prototype.end = *at == ';' && prototype.name ? at + 1 : NULL;
            break;
        }
    }
    return prototype;
}

/* Leaves nothing to blank of those whose names stand elsewhere, in `text`. */
static void keep_mentioned(const Table *by_name, const char *text) {
    for (size_t length; *text; text += length ? length : 1) {
        length = word_length(text);
        Prototype *prototype = length ? table_find(by_name, text, length) : NULL;
        if (prototype && prototype->name != text)
            prototype->end = prototype->start;
    }
}

void blank_unused_prototypes(Text *text, size_t end) {
    Arena *arena = text->arena;
    VECTOR(Prototype *) prototypes = {0};
    Table by_name = {.arena = arena};
    char previous = ';';
    for (char *at = text->bytes; at < text->bytes + end;) {
        Prototype found =
            previous == ';' && is_word(at, "extern") ? read_prototype(at) : (Prototype){0};
        if (found.end && found.end <= text->bytes + end) {
            void **first = table_place(&by_name, found.name, word_length(found.name));
            if (!*first)
                vector_push(arena, &prototypes, *first = arena_copy(arena, &found, sizeof found));
            at = found.end;
            continue;
        }
        if (!isspace((unsigned char)*at) && *at != '#')
            previous = *at;
        at += token_end(at) - at;
    }
    keep_mentioned(&by_name, keywords);
    keep_mentioned(&by_name, text->bytes);
    vector_each(prototype, &prototypes)
        for (char *at = (*prototype)->start; at < (*prototype)->end; at++)
            *at = *at == '\n' ? '\n' : ' ';
}
