/* What the files that parse one directive share: the cursor, and the grammar's tables. */
#ifndef HEDDLE_DIRECTIVE_PARSER_H
#define HEDDLE_DIRECTIVE_PARSER_H

#include "frontend/directives/directive.h"
#include "frontend/directives/directive_lines.h"

/* Every function here that returns false or NULL has reported an error, unless it says otherwise.
 */
typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    SourceCursor *source;
    Directive *directive;
    const char *at;      /* what is left of the pragma */
    const char *keyword; /* the clause or directive being read, as written */
    bool is_fortran;
} DirectiveParser;

/* ---- directive_tokens.c ---- */

/* Reports an error at `word` (or NULL) of the pragma. Returns false. */
bool directive_error(DirectiveParser *parser, const char *word, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool directive_expected(DirectiveParser *parser, const char *what);

/* These four report nothing, and take nothing but spaces unless they succeed. */
bool directive_at_end(DirectiveParser *parser);
const char *directive_take_name(DirectiveParser *parser);
bool directive_take(DirectiveParser *parser, const char *token);
bool directive_take_label(DirectiveParser *parser, const char *name); /* `name:` */

bool directive_expect(DirectiveParser *parser, const char *token);

/* Up to a comma, colon or bracket that is not the expression's own. It may be empty. */
const char *directive_take_text(DirectiveParser *parser);
const char *directive_take_expression(DirectiveParser *parser);

/* Keeps the candidate nearest to a misspelt word. Start with `Suggestion s = {.word = word}`. */
typedef struct {
    const char *word, *best;
    int distance;
} Suggestion;
void suggestion_consider(Suggestion *suggestion, const char *candidate);
/* "; did you mean 'x'?", or "". */
const char *suggestion_text(Arena *arena, const Suggestion *suggestion);

/* ---- directive_table.c ---- */

typedef enum {
    SYNTAX_NONE,
    SYNTAX_EXPRESSION,
    SYNTAX_OPTIONAL_EXPRESSION,
    SYNTAX_EXPRESSIONS,
    SYNTAX_DATA,      /* variables, of which `a[n]` means a[0:n] */
    SYNTAX_VARIABLES, /* variables, of which `a[i]` means a[i:1] */
    SYNTAX_POINTERS,  /* variables, of which `a[i]` is the pointer meant */
    SYNTAX_REDUCTION,
    SYNTAX_DEFAULT,
    SYNTAX_WAIT,
    SYNTAX_LEVEL,
    SYNTAX_COLLAPSE,
    SYNTAX_BIND,
    SYNTAX_DEVICE_TYPE,
} ClauseSyntax;

typedef struct {
    const char *name;
    ClauseKind kind;
    ClauseSyntax syntax;
    unsigned directives; /* bit DIRECTIVE_* is set where it may stand */
    bool repeats;
    bool per_device; /* may follow device_type */
} ClauseRule;

const ClauseRule *directive_find_rule(DirectiveParser *parser, const char *name);

/* Checks the clauses against each other, once all are read. */
bool directive_check(DirectiveParser *parser);

/* Do the two exclude each other, as seq and gang do? */
bool clauses_conflict(ClauseKind first, ClauseKind second);

/* ---- directive_clauses.c ---- */

/* Reads what follows a clause's name. */
bool directive_parse_arguments(DirectiveParser *parser, ClauseSyntax syntax, Clause *clause);

/* The same within its parentheses; and just a list of variables. */
bool directive_parse_inside(DirectiveParser *parser, ClauseSyntax syntax, Clause *clause);
bool directive_parse_items(DirectiveParser *parser, ClauseSyntax syntax, Clause *clause);

/* Reads the rest of the pragma into the directive's clauses. */
bool directive_parse_clauses(DirectiveParser *parser);

#endif
