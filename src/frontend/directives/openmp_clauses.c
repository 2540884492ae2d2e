/* OpenMP's clauses: where each may stand (OpenMP 5.2), and which of OpenACC's it becomes. */
#include "frontend/directives/openmp.h"

#include "base/words.h"
#include "heddle_abi.h"

#include <string.h>

enum {
    QUEUED = LEAF_TARGET | LEAF_ENTER | LEAF_EXIT | LEAF_UPDATE,
    TEAMS_OR_THREADS = LEAF_TEAMS | LEAF_PARALLEL,
    COPYING = LEAF_TARGET | TEAMS_OR_THREADS | LEAF_DISTRIBUTE | LEAF_FOR,
};

typedef struct {
    DirectiveParser *parser;
    OpenmpConstruct *construct;
    Clause clause; /* of its rule's kind, to begin with */
} ClauseReading;

/* Each of these reads what stands between a clause's parentheses. */
typedef bool ClauseReader(ClauseReading *reading);

static bool keep(ClauseReading *reading) {
    DirectiveParser *parser = reading->parser;
    vector_push(parser->arena, &parser->directive->clauses, reading->clause);
    return true;
}

static bool refuse_word(DirectiveParser *parser, const char *word) {
    return word ? directive_error(parser, word, "'%s' in '%s' is not supported on '%s'", word,
                                  parser->keyword, parser->directive->name)
                : directive_expected(parser, "a name");
}

static bool read_expression(ClauseReading *reading) {
    const char *expression = directive_take_expression(reading->parser);
    if (expression)
        vector_push(reading->parser->arena, &reading->clause.expressions, expression);
    return expression && keep(reading);
}

static bool read_variables(ClauseReading *reading) {
    ClauseKind kind = reading->clause.kind;
    bool are_pointers = kind == CLAUSE_DEVICEPTR || kind == CLAUSE_USE_DEVICE;
    reading->clause.word = kind == CLAUSE_USE_DEVICE ? reading->parser->keyword : NULL;
    return directive_parse_items(reading->parser, are_pointers ? SYNTAX_POINTERS : SYNTAX_VARIABLES,
                                 &reading->clause) &&
           keep(reading);
}

/* All of it, as `word`. */
static bool read_text(ClauseReading *reading) {
    DirectiveParser *parser = reading->parser;
    const char *start = parser->at;
    do
        directive_take_text(parser);
    while (directive_take(parser, ",") || directive_take(parser, ":"));
    reading->clause.word = arena_substring(parser->arena, start, (size_t)(parser->at - start));
    return reading->clause.kind == CLAUSE_HINT || keep(reading);
}

/* ---- Data ---- */

/* Whether words and a colon come before the list. */
static bool has_modifiers(DirectiveParser parser) {
    do
        directive_take_text(&parser);
    while (directive_take(&parser, ","));
    return directive_take(&parser, ":");
}

static bool read_map_word(ClauseReading *reading) {
    enum { ENTERS = LEAF_TARGET | LEAF_DATA | LEAF_ENTER, ANY = ENTERS | LEAF_EXIT };
    static const struct {
        const char *word;
        unsigned leaves;
        int flags;
        bool is_type;
        ClauseKind kind;
    } words[] = {
        {"to", ENTERS, 0, true, CLAUSE_COPYIN},
        {"from", ANY & ~LEAF_ENTER, 0, true, CLAUSE_COPYOUT},
        {"tofrom", LEAF_TARGET | LEAF_DATA, 0, true, CLAUSE_COPY},
        {"alloc", ENTERS, 0, true, CLAUSE_CREATE},
        {"release", LEAF_EXIT, 0, true, CLAUSE_DELETE},
        {"delete", LEAF_EXIT, HEDDLE_FINALIZE, true, CLAUSE_DELETE},
        {"always", ANY, .flags = HEDDLE_ALWAYS},
        {"present", ANY, .flags = HEDDLE_MUST_BE_PRESENT},
        {"close", ANY, .flags = 0},
    };
    const char *word = directive_take_name(reading->parser);
    for (int k = 0; word && k < COUNT_OF(words); k++) {
        if (strcmp(word, words[k].word) != 0 || !(words[k].leaves & reading->construct->leaves))
            continue;
        reading->clause.flags |= words[k].flags;
        reading->clause.kind = words[k].is_type ? words[k].kind : reading->clause.kind;
        return true;
    }
    return refuse_word(reading->parser, word);
}

static bool read_map(ClauseReading *reading) {
    DirectiveParser *parser = reading->parser;
    Clause *clause = &reading->clause;
    unsigned leaves = reading->construct->leaves;
    clause->kind = leaves & LEAF_ENTER  ? CLAUSE_COPYIN
                   : leaves & LEAF_EXIT ? CLAUSE_COPYOUT
                                        : CLAUSE_COPY;
    for (bool has_more = has_modifiers(*parser); has_more;
         has_more = !directive_take(parser, ":")) {
        if (!read_map_word(reading))
            return false;
        directive_take(parser, ",");
    }
    if (clause->flags == HEDDLE_MUST_BE_PRESENT &&
        (clause->kind == CLAUSE_CREATE || clause->kind == CLAUSE_COPYIN))
        *clause = (Clause){.kind = CLAUSE_PRESENT};
    return read_variables(reading);
}

static bool read_motion(ClauseReading *reading) {
    DirectiveParser *parser = reading->parser;
    reading->clause.flags = directive_take_label(parser, "present") ? 0 : HEDDLE_IF_PRESENT;
    return has_modifiers(*parser) ? refuse_word(parser, directive_take_name(parser))
                                  : read_variables(reading);
}

/* `none` only asks for a check. Pointers are translated under each of these. */
static bool read_defaultmap(ClauseReading *reading) {
    DirectiveParser *parser = reading->parser;
    const char *way = directive_take_name(parser);
    const char *category = directive_take(parser, ":") ? directive_take_name(parser) : "all";
    if (!category || !word_matches(category, "scalar aggregate pointer all"))
        return refuse_word(parser, category);
    bool has_aggregates = word_matches(category, "aggregate all");
    bool copies = way && strcmp(way, "firstprivate") == 0 &&
                  word_matches(category, parser->is_fortran ? "scalar" : "scalar pointer");
    if (!way || !(copies || word_matches(way, "tofrom present default none")))
        return refuse_word(parser, way);
    if (copies) {
        reading->clause.kind = CLAUSE_OWN_SCALARS;
        return keep(reading);
    }
    if (word_matches(way, "tofrom present") && word_matches(category, "scalar all"))
        keep(reading);
    reading->clause = (Clause){.kind = CLAUSE_DEFAULT, .word = "present"};
    return !has_aggregates || strcmp(way, "present") != 0 || keep(reading);
}

/* ---- Others ---- */

static bool read_reduction(ClauseReading *reading) {
    return directive_parse_inside(reading->parser, SYNTAX_REDUCTION, &reading->clause) &&
           keep(reading);
}

static bool read_lastprivate(ClauseReading *reading) {
    return has_modifiers(*reading->parser)
               ? refuse_word(reading->parser, directive_take_name(reading->parser))
               : read_variables(reading);
}

/* Code may stand between the loops. */
static bool read_collapse(ClauseReading *reading) {
    reading->clause.word = "force";
    return read_expression(reading);
}

static bool read_if(ClauseReading *reading) {
    DirectiveParser *parser = reading->parser, label = *parser;
    OpenmpConstruct *construct = reading->construct;
    const char *leaf = directive_take_text(&label);
    if (directive_take(&label, ":") && *label.at != ':')
        parser->at = label.at;
    else
        leaf = "";
    if (*leaf && !word_matches(leaf, "target* parallel simd"))
        return refuse_word(parser, leaf);
    construct->has_one_thread |=
        construct->leaves & LEAF_PARALLEL && (!*leaf || strcmp(leaf, "parallel") == 0);
    if (*leaf ? starts_with(leaf, "target") : construct->leaves & (QUEUED | LEAF_DATA))
        return read_expression(reading);
    const char *condition = directive_take_expression(parser);
    reading->clause.kind = CLAUSE_HINT;
    if (condition)
        vector_push(parser->arena, &reading->clause.expressions,
                    arena_format(parser->arena, "!(%s)", condition));
    return condition && keep(reading);
}

static bool read_device(ClauseReading *reading) {
    if (directive_take_label(reading->parser, "ancestor"))
        return refuse_word(reading->parser, "ancestor");
    directive_take_label(reading->parser, "device_num");
    return read_expression(reading);
}

static bool read_teams(ClauseReading *reading) {
    OpenmpConstruct *construct = reading->construct;
    construct->teams = directive_take_expression(reading->parser);
    if (construct->teams && directive_take(reading->parser, ":"))
        construct->teams = directive_take_expression(reading->parser);
    construct->has_one_team |= construct->teams && strcmp(construct->teams, "1") == 0;
    return construct->teams;
}

static bool read_threads(ClauseReading *reading) {
    if (!read_expression(reading))
        return false;
    reading->construct->has_one_thread |= strcmp(reading->clause.expressions.items[0], "1") == 0;
    return true;
}

static bool read_distribution(ClauseReading *reading) {
    DirectiveParser *parser = reading->parser;
    if (!directive_expect(parser, "static"))
        return false;
    reading->construct->chunk = "*";
    if (!directive_take(parser, ","))
        return true;
    if (!read_expression(reading))
        return false;
    reading->construct->chunk = reading->clause.expressions.items[0];
    return true;
}

static bool read_bind(ClauseReading *reading) {
    const char *word = directive_take_name(reading->parser);
    reading->construct->binds_within_team = word && strcmp(word, "teams") != 0;
    return (word && word_matches(word, "teams parallel thread")) ||
           refuse_word(reading->parser, word);
}

/* Of `default` and `device_type`: the words that change nothing. */
static bool read_harmless(ClauseReading *reading) {
    const char *word = directive_take_name(reading->parser);
    return (word && word_matches(word, "shared none any nohost")) ||
           refuse_word(reading->parser, word);
}

/* ---- The table ---- */

static const struct {
    const char *name;
    unsigned leaves;
    ClauseKind kind;
    ClauseReader *read; /* NULL if it has no parentheses */
} rules[] = {
    {"map", LEAF_TARGET | LEAF_DATA | LEAF_ENTER | LEAF_EXIT, CLAUSE_COPY, read_map},
    {"defaultmap", LEAF_TARGET, CLAUSE_MAP_SCALARS, read_defaultmap},
    {"to", LEAF_UPDATE, CLAUSE_UPDATE_DEVICE, read_motion},
    {"from", LEAF_UPDATE, CLAUSE_UPDATE_SELF, read_motion},
    {"use_device_ptr", LEAF_DATA, CLAUSE_USE_DEVICE, read_variables},
    {"use_device_addr", LEAF_DATA, CLAUSE_USE_DEVICE, read_variables},
    {"is_device_ptr", LEAF_TARGET, CLAUSE_DEVICEPTR, read_variables},
    {"has_device_addr", LEAF_TARGET, CLAUSE_DEVICEPTR, read_variables},
    {"to", LEAF_DECLARE, CLAUSE_COPYIN, read_variables},
    {"enter", LEAF_DECLARE, CLAUSE_COPYIN, read_variables},
    {"link", LEAF_DECLARE, CLAUSE_LINK, read_variables},
    {"device_type", LEAF_DECLARE, CLAUSE_HINT, read_harmless},
    {"if", QUEUED | LEAF_DATA | LEAF_PARALLEL | LEAF_SIMD, CLAUSE_IF, read_if},
    {"device", QUEUED | LEAF_DATA, CLAUSE_DEVICE, read_device},
    {"nowait", QUEUED, CLAUSE_NOWAIT, NULL},
    {"nowait", LEAF_FOR | LEAF_TASKWAIT, CLAUSE_HINT, NULL},
    {"depend", QUEUED | LEAF_TASKWAIT, CLAUSE_DEPEND, read_text},
    {"private", COPYING | LEAVES_OF_LOOPS, CLAUSE_PRIVATE, read_variables},
    {"firstprivate", COPYING, CLAUSE_FIRSTPRIVATE, read_variables},
    {"lastprivate", LEAVES_OF_LOOPS, CLAUSE_LASTPRIVATE, read_lastprivate},
    {"reduction", TEAMS_OR_THREADS | LEAF_FOR | LEAF_SIMD | LEAF_LOOP, CLAUSE_REDUCTION,
     read_reduction},
    {"shared", TEAMS_OR_THREADS, CLAUSE_HINT, read_text},
    {"default", TEAMS_OR_THREADS, CLAUSE_HINT, read_harmless},
    {"collapse", LEAVES_OF_LOOPS, CLAUSE_COLLAPSE, read_collapse},
    {"bind", LEAF_LOOP, CLAUSE_HINT, read_bind},
    {"num_teams", LEAF_TEAMS, CLAUSE_HINT, read_teams},
    {"thread_limit", LEAF_TARGET | LEAF_TEAMS, CLAUSE_HINT, read_threads},
    {"num_threads", LEAF_PARALLEL, CLAUSE_HINT, read_threads},
    {"dist_schedule", LEAF_DISTRIBUTE, CLAUSE_HINT, read_distribution},
    {"schedule", LEAF_FOR, CLAUSE_HINT, read_text},
    {"proc_bind", LEAF_PARALLEL, CLAUSE_HINT, read_text},
    {"order", LEAVES_OF_LOOPS, CLAUSE_HINT, read_text},
    {"safelen", LEAF_SIMD, CLAUSE_HINT, read_expression},
    {"simdlen", LEAF_SIMD, CLAUSE_HINT, read_expression},
    {"aligned", LEAF_SIMD, CLAUSE_HINT, read_text},
    {"nontemporal", LEAF_SIMD, CLAUSE_HINT, read_text},
};

static bool parse_clause(DirectiveParser *parser, OpenmpConstruct *construct, const char *name) {
    Suggestion suggestion = {.word = name};
    parser->keyword = name;
    for (int k = 0; k < COUNT_OF(rules); k++) {
        if (!(rules[k].leaves & construct->leaves))
            continue;
        suggestion_consider(&suggestion, rules[k].name);
        if (strcmp(name, rules[k].name) != 0)
            continue;
        ClauseReading reading = {parser, construct, {.kind = rules[k].kind}};
        return rules[k].read ? directive_expect(parser, "(") && rules[k].read(&reading) &&
                                   directive_expect(parser, ")")
                             : keep(&reading);
    }
    return directive_error(parser, name, "'%s' is not supported on '%s'%s", name,
                           parser->directive->name, suggestion_text(parser->arena, &suggestion));
}

bool openmp_parse_clauses(DirectiveParser *parser, OpenmpConstruct *construct) {
    if (construct->leaves == LEAF_DECLARE && !directive_at_end(parser) && *parser->at == '(')
        return parse_clause(parser, construct, "enter") && openmp_parse_clauses(parser, construct);
    while (directive_take(parser, ","), !directive_at_end(parser)) {
        const char *name = directive_take_name(parser);
        if (!name)
            return directive_expected(parser, "a clause");
        if (!parse_clause(parser, construct, name))
            return false;
    }
    return true;
}
