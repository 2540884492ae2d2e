/* Refuses statements that nest too deep before libclang sees them, since its time, and that of the
 * passes over loops, grows with the square of the depth. Each `else if` is one level. */
#include "frontend/c/clang/read.h"

#include <string.h>

enum { MAX_LOOP_DEPTH = 256 };

/* Counted from the top of the file. */
typedef struct {
    int statements, loops;
} Depth;

/* What is open within one pair of brackets. */
typedef struct {
    Depth base, depth;
    Depth last_if; /* where an `else` goes on */
} BracketLevel;

typedef VECTOR(BracketLevel) Levels;

/* Gives the depth after the token. */
static Depth follow_token(Arena *arena, Levels *levels, const char *start) {
    if (*start == '{' || *start == '(') {
        Depth depth = levels->items[levels->count - 1].depth;
        vector_push(arena, levels, (BracketLevel){depth, depth, depth});
    } else if ((*start == '}' || *start == ')') && levels->count > 1) {
        levels->count--;
    }
    BracketLevel *level = &levels->items[levels->count - 1];
    if (*start == ';' || *start == '}') {
        level->depth = level->base;
    } else if (is_word(start, "if")) {
        level->depth.statements++;
        level->last_if = level->depth;
    } else if (is_word(start, "else")) {
        level->depth = level->last_if;
    } else if (is_word(start, "for") || is_word(start, "while")) {
        level->depth.statements++;
        level->depth.loops++;
    }
    return level->depth;
}

bool check_nesting(const Text *preprocessed, Diagnostics *diagnostics) {
    Arena *arena = preprocessed->arena;
    const char *text = text_string(preprocessed);
    Levels levels = {0};
    vector_push(arena, &levels, (BracketLevel){.base = {0}});
    LineReader line = {.arena = arena, .text = text, .length = preprocessed->length};
    while (line_next(&line)) {
        for (const char *at = text + line.start, *end; !line.control && at < text + line.end;
             at = end) {
            end = token_end(at);
            Depth depth = follow_token(arena, &levels, at);
            bool of_loops = depth.loops > MAX_LOOP_DEPTH;
            if (!of_loops && depth.statements <= MAX_TREE_DEPTH)
                continue;
            line.at.column = (int)(at - (text + line.start)) + 1;
            diagnose(diagnostics, SEVERITY_ERROR, line.at,
                     "%s nested more than %d deep are not supported in a file with directives%s",
                     of_loops ? "loops" : "statements", of_loops ? MAX_LOOP_DEPTH : MAX_TREE_DEPTH,
                     of_loops ? "" : "; for a long chain of 'else if', use a switch or a table");
            return false;
        }
    }
    return true;
}
