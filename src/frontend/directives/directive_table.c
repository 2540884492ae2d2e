/* Which clause may stand on which directive, and with which others (OpenACC 3.3, chapter 2). */
#include "frontend/directives/directive_parser.h"

#include <string.h>

enum {
    PARALLEL = 1 << DIRECTIVE_PARALLEL,
    SERIAL = 1 << DIRECTIVE_SERIAL,
    KERNELS = 1 << DIRECTIVE_KERNELS,
    LOOP = 1 << DIRECTIVE_LOOP,
    ATOMIC = 1 << DIRECTIVE_ATOMIC,
    DATA = 1 << DIRECTIVE_DATA,
    HOST_DATA = 1 << DIRECTIVE_HOST_DATA,
    ENTER = 1 << DIRECTIVE_ENTER_DATA,
    EXIT = 1 << DIRECTIVE_EXIT_DATA,
    UPDATE = 1 << DIRECTIVE_UPDATE,
    WAIT = 1 << DIRECTIVE_WAIT,
    SET = 1 << DIRECTIVE_SET,
    ROUTINE = 1 << DIRECTIVE_ROUTINE,
    DECLARE = 1 << DIRECTIVE_DECLARE,
    COMPUTE = PARALLEL | SERIAL | KERNELS,
    STRUCTURED = COMPUTE | DATA | DECLARE,
    QUEUED = COMPUTE | DATA | ENTER | EXIT | UPDATE,
    DEVICE_CONTROL = 1 << DIRECTIVE_INIT | 1 << DIRECTIVE_SHUTDOWN | SET,
};

/* A kind's first row has the name that messages use. Programs written for nvc also put `private`,
 * `firstprivate` and `reduction` on `kernels`. */
static const ClauseRule rules[] = {
    {"copy", CLAUSE_COPY, SYNTAX_DATA, STRUCTURED, true, false},
    {"copyin", CLAUSE_COPYIN, SYNTAX_DATA, STRUCTURED | ENTER, true, false},
    {"copyout", CLAUSE_COPYOUT, SYNTAX_DATA, STRUCTURED | EXIT, true, false},
    {"create", CLAUSE_CREATE, SYNTAX_DATA, STRUCTURED | ENTER, true, false},
    {"present", CLAUSE_PRESENT, SYNTAX_DATA, STRUCTURED, true, false},
    {"no_create", CLAUSE_NO_CREATE, SYNTAX_DATA, COMPUTE | DATA, true, false},
    {"delete", CLAUSE_DELETE, SYNTAX_DATA, EXIT, true, false},
    {"attach", CLAUSE_ATTACH, SYNTAX_POINTERS, COMPUTE | DATA | ENTER, true, false},
    {"detach", CLAUSE_DETACH, SYNTAX_POINTERS, EXIT, true, false},
    {"deviceptr", CLAUSE_DEVICEPTR, SYNTAX_POINTERS, STRUCTURED, true, false},
    {"device_resident", CLAUSE_DEVICE_RESIDENT, SYNTAX_DATA, DECLARE, true, false},
    {"link", CLAUSE_LINK, SYNTAX_DATA, DECLARE, true, false},
    {"use_device", CLAUSE_USE_DEVICE, SYNTAX_POINTERS, HOST_DATA, true, false},
    {"self", CLAUSE_UPDATE_SELF, SYNTAX_VARIABLES, UPDATE, true, false},
    {"host", CLAUSE_UPDATE_SELF, SYNTAX_VARIABLES, UPDATE, true, false},
    {"device", CLAUSE_UPDATE_DEVICE, SYNTAX_VARIABLES, UPDATE, true, false},
    {"private", CLAUSE_PRIVATE, SYNTAX_DATA, COMPUTE | LOOP, true, false},
    {"firstprivate", CLAUSE_FIRSTPRIVATE, SYNTAX_DATA, COMPUTE, true, false},
    {"reduction", CLAUSE_REDUCTION, SYNTAX_REDUCTION, COMPUTE | LOOP, true, false},
    {"default", CLAUSE_DEFAULT, SYNTAX_DEFAULT, COMPUTE | DATA, false, false},
    {"if", CLAUSE_IF, SYNTAX_EXPRESSION, QUEUED | HOST_DATA | WAIT | DEVICE_CONTROL | ATOMIC, false,
     false},
    {"self", CLAUSE_SELF, SYNTAX_OPTIONAL_EXPRESSION, COMPUTE, false, false},
    {"if_present", CLAUSE_IF_PRESENT, SYNTAX_NONE, HOST_DATA | UPDATE, false, false},
    {"finalize", CLAUSE_FINALIZE, SYNTAX_NONE, EXIT, false, false},
    {"async", CLAUSE_ASYNC, SYNTAX_OPTIONAL_EXPRESSION, QUEUED | WAIT, false, true},
    {"wait", CLAUSE_WAIT, SYNTAX_WAIT, QUEUED, true, true},
    {"num_gangs", CLAUSE_NUM_GANGS, SYNTAX_EXPRESSIONS, PARALLEL | KERNELS, false, true},
    {"num_workers", CLAUSE_NUM_WORKERS, SYNTAX_EXPRESSION, PARALLEL | KERNELS, false, true},
    {"vector_length", CLAUSE_VECTOR_LENGTH, SYNTAX_EXPRESSION, PARALLEL | KERNELS, false, true},
    {"gang", CLAUSE_GANG, SYNTAX_LEVEL, LOOP | ROUTINE, false, true},
    {"worker", CLAUSE_WORKER, SYNTAX_LEVEL, LOOP | ROUTINE, false, true},
    {"vector", CLAUSE_VECTOR, SYNTAX_LEVEL, LOOP | ROUTINE, false, true},
    {"seq", CLAUSE_SEQ, SYNTAX_NONE, LOOP | ROUTINE, false, true},
    {"independent", CLAUSE_INDEPENDENT, SYNTAX_NONE, LOOP, true, true},
    {"auto", CLAUSE_AUTO, SYNTAX_NONE, LOOP, false, true},
    {"collapse", CLAUSE_COLLAPSE, SYNTAX_COLLAPSE, LOOP, false, true},
    {"tile", CLAUSE_TILE, SYNTAX_EXPRESSIONS, LOOP, false, true},
    {"shortloop", CLAUSE_SHORTLOOP, SYNTAX_NONE, LOOP, false, true},
    {"read", CLAUSE_READ, SYNTAX_NONE, ATOMIC, false, false},
    {"write", CLAUSE_WRITE, SYNTAX_NONE, ATOMIC, false, false},
    {"update", CLAUSE_UPDATE, SYNTAX_NONE, ATOMIC, false, false},
    {"capture", CLAUSE_CAPTURE, SYNTAX_NONE, ATOMIC, false, false},
    {"bind", CLAUSE_BIND, SYNTAX_BIND, ROUTINE, false, true},
    {"nohost", CLAUSE_NOHOST, SYNTAX_NONE, ROUTINE, false, false},
    {"device_type", CLAUSE_DEVICE_TYPE, SYNTAX_DEVICE_TYPE,
     COMPUTE | DATA | LOOP | UPDATE | ROUTINE | DEVICE_CONTROL, true, true},
    {"device_num", CLAUSE_DEVICE_NUM, SYNTAX_EXPRESSION, DEVICE_CONTROL, false, false},
    {"default_async", CLAUSE_DEFAULT_ASYNC, SYNTAX_EXPRESSION, SET, false, false},
};

static const char *current_spelling(const char *name) {
    static const char *const spellings[][2] = {
        {"pcopy", "copy"},        {"present_or_copy", "copy"},
        {"pcopyin", "copyin"},    {"present_or_copyin", "copyin"},
        {"pcopyout", "copyout"},  {"present_or_copyout", "copyout"},
        {"pcreate", "create"},    {"present_or_create", "create"},
        {"dtype", "device_type"},
    };
    for (int i = 0; i < COUNT_OF(spellings); i++)
        if (strcmp(name, spellings[i][0]) == 0)
            return spellings[i][1];
    return name;
}

static const ClauseRule *rule_of(ClauseKind kind) {
    const ClauseRule *rule = rules;
    while (rule->kind != kind)
        rule++;
    return rule;
}

const ClauseRule *directive_find_rule(DirectiveParser *parser, const char *name) {
    const Directive *directive = parser->directive;
    unsigned place = 1U << directive->kind | (directive->has_loop ? LOOP : 0);
    const char *spelling = current_spelling(name);
    Suggestion suggestion = {.word = name};
    bool known = false;
    for (const ClauseRule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        bool named = strcmp(rule->name, spelling) == 0;
        if (named && rule->directives & place)
            return rule;
        if (rule->directives & place)
            suggestion_consider(&suggestion, rule->name);
        known |= named;
    }
    if (known)
        directive_error(parser, name, "clause '%s' is not allowed on '%s'", name,
                        directive_name(directive));
    else
        directive_error(parser, name, "unknown clause '%s' on '%s'%s", name,
                        directive_name(directive), suggestion_text(parser->arena, &suggestion));
    return NULL;
}

const char *clause_suggestion(Arena *arena, const char *word) {
    Suggestion suggestion = {.word = current_spelling(word)};
    for (const ClauseRule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        suggestion_consider(&suggestion, rule->name);
    return suggestion.distance ? suggestion_text(arena, &suggestion) : "";
}

static bool is_between(ClauseKind kind, ClauseKind first, ClauseKind last) {
    return kind >= first && kind <= last;
}

static bool both_between(ClauseKind a, ClauseKind b, ClauseKind first, ClauseKind last) {
    return is_between(a, first, last) && is_between(b, first, last);
}

bool clauses_conflict(ClauseKind first, ClauseKind second) {
    if (first == second)
        return false;
    if (both_between(first, second, CLAUSE_GANG, CLAUSE_SEQ))
        return first == CLAUSE_SEQ || second == CLAUSE_SEQ;
    return both_between(first, second, CLAUSE_SEQ, CLAUSE_AUTO) ||
           both_between(first, second, CLAUSE_READ, CLAUSE_CAPTURE);
}

/* The clauses of which a directive needs one, for a message; NULL if it has one or needs none. */
static const char *missing_clause(const Directive *directive) {
    vector_each(clause, &directive->clauses)
        if (clause->items.count ||
            is_between(clause->kind, CLAUSE_DEVICE_TYPE, CLAUSE_DEFAULT_ASYNC))
            return NULL;
    static const char *const needed[DIRECTIVE_UNROLL + 1] = {
        [DIRECTIVE_HOST_DATA] = "'use_device'",
        [DIRECTIVE_ENTER_DATA] = "'copyin', 'create' or 'attach'",
        [DIRECTIVE_EXIT_DATA] = "'copyout', 'delete' or 'detach'",
        [DIRECTIVE_UPDATE] = "'self', 'host' or 'device'",
        [DIRECTIVE_SET] = "'default_async', 'device_num' or 'device_type'",
        [DIRECTIVE_DECLARE] = "data",
    };
    return needed[directive->kind];
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Of two clauses without variables. */
static bool say_the_same(const Clause *a, const Clause *b) {
    bool same = same_text(a->word, b->word) && same_text(a->chunk, b->chunk) &&
                a->expressions.count == b->expressions.count;
    for (int k = 0; same && k < a->expressions.count; k++)
        same = same_text(a->expressions.items[k], b->expressions.items[k]);
    return same;
}

bool directive_check(DirectiveParser *parser) {
    const Directive *directive = parser->directive;
    bool seen[CLAUSE_DEFAULT_ASYNC + 1] = {false};
    vector_each(clause, &directive->clauses) {
        const ClauseRule *rule = rule_of(clause->kind);
        bool repeats = rule->repeats && directive->kind != DIRECTIVE_SET;
        if (seen[clause->kind] && !repeats) {
            if (say_the_same(clause, directive_clause(directive, clause->kind)))
                continue;
            return directive_error(parser, rule->name, "'%s' is given twice", rule->name);
        }
        for (ClauseKind other = 0; other <= CLAUSE_DEFAULT_ASYNC; other++) {
            bool two_levels = directive->kind == DIRECTIVE_ROUTINE &&
                              both_between(other, clause->kind, CLAUSE_GANG, CLAUSE_SEQ);
            if (seen[other] && (two_levels || clauses_conflict(other, clause->kind)))
                return directive_error(parser, rule->name, "'%s' cannot be combined with '%s'",
                                       rule->name, rule_of(other)->name);
        }
        seen[clause->kind] = true;
    }
    const char *missing = missing_clause(directive);
    return !missing || directive_error(parser, NULL, "'%s' needs a %s clause",
                                       directive_name(directive), missing);
}
