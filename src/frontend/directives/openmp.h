/* OpenMP's offloading, as the directives of OpenACC that mean the same:
 *
 *     target                   kernels: its code runs once
 *     target teams             parallel: each team runs its code
 *     distribute, for, loop    loop independent
 *     simd alone               loop auto
 *
 * What is left of the difference is in region/dialect.c. */
#ifndef HEDDLE_OPENMP_H
#define HEDDLE_OPENMP_H

#include "frontend/directives/directive_parser.h"

/* A combined construct is a set of leaves. The other directives are one each. */
enum {
    LEAF_TARGET = 1 << 0,
    LEAF_TEAMS = 1 << 1,
    LEAF_DISTRIBUTE = 1 << 2,
    LEAF_PARALLEL = 1 << 3,
    LEAF_FOR = 1 << 4,
    LEAF_SIMD = 1 << 5,
    LEAF_LOOP = 1 << 6,
    LEAF_DATA = 1 << 7,
    LEAF_ENTER = 1 << 8,
    LEAF_EXIT = 1 << 9,
    LEAF_UPDATE = 1 << 10,
    LEAF_TASKWAIT = 1 << 11,
    LEAF_DECLARE = 1 << 12,
    LEAVES_OF_LOOPS = LEAF_DISTRIBUTE | LEAF_FOR | LEAF_SIMD | LEAF_LOOP,
};

/* What a construct says beyond the clauses that it gives its Directive. */
typedef struct {
    unsigned leaves;
    bool has_one_team, has_one_thread; /* the latter: or it may have, by an `if` */
    bool asks_for_teams;               /* the code of its `target` does */
    bool binds_within_team;            /* a `loop` */
    const char *teams, *chunk;         /* of `num_teams` and `dist_schedule`, or NULL */
    size_t end;                        /* of its statement */
    bool is_parallel;                  /* it, or one around it, promises independence */
} OpenmpConstruct;

/* Zero but for `text` and `dialects` at the start of a text. */
typedef struct {
    const char *text;
    Dialects *dialects;
    VECTOR(OpenmpConstruct) open; /* from a `target` inwards */
    size_t joined;                /* the line of a pragma that was read with the one before it */
    bool in_system_header;
} OpenmpScan;

bool openmp_is_in_target(OpenmpScan *scan, const Directive *directive);

/* Whether the text names omp_get_team_num or omp_get_num_teams. */
bool openmp_asks_for_teams(const char *text, size_t length);

/* After `omp`. False if the pragma is the host compiler's, or after an error. */
bool openmp_parse(DirectiveParser *parser, OpenmpScan *scan);

/* Whether a file is heddle's for having this pragma; `at` follows `omp`. */
bool openmp_concerns_devices(const char *at);

/* The first pragma of a function's text that device code cannot simply leave out; or NULL. */
const char *openmp_foreign_pragma(Arena *arena, const char *text, size_t length, size_t *offset);

/* ---- openmp_clauses.c ---- */

bool openmp_parse_clauses(DirectiveParser *parser, OpenmpConstruct *construct);

/* ---- statement_text.c ---- */

/* Just past the statement that follows `at`, in preprocessed C or C++. */
const char *text_past_statement(Arena *arena, const char *at);

/* Past spaces, line markers and any of `braces`. */
const char *text_past_blanks(const char *at, const char *braces);

#endif
