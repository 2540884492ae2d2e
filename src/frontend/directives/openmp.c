/* Which OpenMP pragmas are heddle's, and which directive each becomes. Those inside a `target` are
 * all heddle's; of the others, only the few that concern devices. */
#include "frontend/directives/openmp.h"

#include "base/words.h"

#include <string.h>

/* ---- Names ---- */

/* Takes all of the words, or none. */
static bool take_words(DirectiveParser *parser, const char *words) {
    const char *start = parser->at;
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = word_length(words);
        if (directive_at_end(parser) || word_length(parser->at) != length ||
            strncmp(parser->at, words, length) != 0) {
            parser->at = start;
            return false;
        }
        parser->at += length;
    }
    return true;
}

static unsigned take_leaves(DirectiveParser *parser) {
    static const char *const leaves[] = {"target", "teams", "distribute", "parallel",
                                         "for",    "simd",  "loop"};
    unsigned found = 0;
    for (int k = 0; k < COUNT_OF(leaves); k++)
        found |= (unsigned)directive_take(parser, leaves[k]) << k;
    return found;
}

/* These, and the end of their constructs, may wait for a `nowait` without a `taskwait`. */
static bool awaits_tasks(DirectiveParser parser) {
    static const char *const words[] = {
        "task",     "taskloop", "taskgroup", "barrier", "single",          "workshare",      "for",
        "sections", "scope",    "loop",      "teams",   "master taskloop", "masked taskloop"};
    for (int k = 0; k < COUNT_OF(words); k++)
        if (take_words(&parser, words[k]))
            return true;
    return false;
}

static const struct {
    const char *name;
    DirectiveKind kind;
    unsigned leaf;
} simple[] = {
    {"target data", DIRECTIVE_DATA, LEAF_DATA},
    {"target enter data", DIRECTIVE_ENTER_DATA, LEAF_ENTER},
    {"target exit data", DIRECTIVE_EXIT_DATA, LEAF_EXIT},
    {"target update", DIRECTIVE_UPDATE, LEAF_UPDATE},
    {"taskwait", DIRECTIVE_WAIT, LEAF_TASKWAIT},
    {"declare target", DIRECTIVE_DECLARE, LEAF_DECLARE},
    {"begin declare target", DIRECTIVE_DECLARE, LEAF_DECLARE},
    {"end declare target", DIRECTIVE_DECLARE, 0},
};

bool openmp_concerns_devices(const char *at) {
    DirectiveParser parser = {.at = at};
    return strstr(at, "target") || awaits_tasks(parser) || take_words(&parser, "taskwait") ||
           take_words(&parser, "requires") || take_words(&parser, "declare mapper");
}

const char *openmp_foreign_pragma(Arena *arena, const char *text, size_t length, size_t *offset) {
    for (LineReader line = {.arena = arena, .text = text, .length = length}; line_next(&line);) {
        DirectiveParser parser = {.arena = arena, .at = line_pragma(&line)};
        if (!parser.at || !directive_take(&parser, "omp"))
            continue;
        /* One thread may run such a loop as it is written, unless a clause makes a copy, or
         * shares the loop among teams. */
        unsigned leaves = take_leaves(&parser);
        bool is_optional = leaves & LEAVES_OF_LOOPS && !(leaves & (LEAF_TEAMS | LEAF_DISTRIBUTE)) &&
                           !strstr(parser.at, "private") && !strstr(parser.at, "inscan") &&
                           !(leaves & LEAF_LOOP && strstr(parser.at, "teams"));
        *offset = line.start;
        if (!is_optional)
            return line_pragma(&line);
    }
    return NULL;
}

/* ---- Directives without device code ---- */

static bool parse_simple(DirectiveParser *parser, int row) {
    Directive *directive = parser->directive;
    unsigned leaf = simple[row].leaf;
    directive->kind = simple[row].kind;
    parser->keyword = directive->name = simple[row].name;
    if (!openmp_parse_clauses(parser, &(OpenmpConstruct){.leaves = leaf}))
        return false;
    bool has_items = false;
    vector_each(clause, &directive->clauses)
        has_items |= clause->items.count > 0;
    if (directive->kind == DIRECTIVE_DECLARE) {
        directive->nesting = has_items ? 0 : leaf ? 1 : -1;
        return true;
    }
    if (leaf == LEAF_TASKWAIT && !directive_clause(directive, CLAUSE_DEPEND))
        vector_push(parser->arena, &directive->clauses, (Clause){.kind = CLAUSE_DEPEND});
    return has_items || leaf == LEAF_TASKWAIT ||
           directive_error(parser, NULL, "'%s' needs a %s clause", directive->name,
                           leaf == LEAF_UPDATE ? "'to' or 'from'" : "'map'");
}

static bool parse_requires(DirectiveParser *parser, Dialects *dialects) {
    parser->keyword = "requires";
    parser->directive->kind = DIRECTIVE_CACHE;
    while (directive_take(parser, ","), !directive_at_end(parser)) {
        const char *word = directive_take_name(parser);
        if (!word)
            return directive_expected(parser, "a clause");
        if (!word_matches(word, "unified_shared_memory unified_address"))
            return directive_error(parser, word, "'requires %s' is not supported", word);
        dialects->is_unified |= strcmp(word, "unified_shared_memory") == 0;
    }
    return true;
}

/* ---- Constructs with device code ---- */

/* The leaves of the pragma that is all of the construct's statement, or 0. `inner` follows them. */
static unsigned sole_inner(const DirectiveParser *parser, const OpenmpScan *scan, size_t end,
                           DirectiveParser *inner, size_t *line) {
    const char *at = text_past_blanks(scan->text + parser->directive->end, "{");
    *inner = *parser;
    inner->at = arena_substring(parser->arena, at, strcspn(at, "\n"));
    if (!directive_take(inner, "#") || !take_words(inner, "pragma omp") ||
        text_past_blanks(text_past_statement(parser->arena, at), "}") < scan->text + end)
        return 0;
    *line = (size_t)(at - scan->text);
    return take_leaves(inner);
}

bool openmp_asks_for_teams(const char *text, size_t length) {
    static const char *const names[] = {"omp_get_team_num", "omp_get_num_teams"};
    for (int k = 0; k < COUNT_OF(names); k++)
        if (memmem(text, length, names[k], strlen(names[k])))
            return true;
    return false;
}

/* A copy that is made inside the `target` starts from the device's value, which only an object in
 * no other clause can give. */
static bool check_inner_copies(DirectiveParser *parser) {
    const Directive *directive = parser->directive;
    vector_each(clause, &directive->clauses)
        vector_each(item, &clause->items)
            if (clause->is_inner && clause->kind == CLAUSE_FIRSTPRIVATE &&
                clause_naming(directive, CLAUSE_COPY, CLAUSE_PRESENT, item->base))
                return directive_error(parser, item->base,
                                       "'%s' cannot be both mapped here and 'firstprivate' on the "
                                       "construct inside; drop the 'map'",
                                       item->base);
    return true;
}

/* `target` and then `teams`, or `parallel` and then `for`, are read as one. So are `target` and any
 * construct with `teams`, if those are to be numbered. */
static bool join_inner(DirectiveParser *parser, OpenmpScan *scan, OpenmpConstruct *construct) {
    bool is_bare = construct->leaves & LEAF_PARALLEL && !(construct->leaves & LEAVES_OF_LOOPS);
    if (!is_bare && construct->leaves != LEAF_TARGET)
        return true;
    DirectiveParser inner;
    size_t line = 0;
    unsigned leaves = sole_inner(parser, scan, construct->end, &inner, &line);
    if (is_bare ? (leaves & ~(unsigned)LEAF_SIMD) != LEAF_FOR && leaves != LEAF_LOOP
                : leaves != LEAF_TEAMS && !(construct->asks_for_teams && leaves & LEAF_TEAMS &&
                                            leaves & LEAVES_OF_LOOPS && !(leaves & LEAF_TARGET)))
        return !is_bare ||
               directive_error(parser, "parallel",
                               "'parallel' is not supported on a device, unless it holds just one "
                               "loop construct");
    scan->joined = line;
    unsigned outer = construct->leaves;
    construct->leaves = leaves;
    Directive *directive = parser->directive;
    int own = directive->clauses.count;
    bool is_read = openmp_parse_clauses(&inner, construct);
    construct->leaves |= outer;
    for (int k = own; outer & LEAF_TARGET && k < directive->clauses.count; k++)
        directive->clauses.items[k].is_inner = true;
    return is_read && check_inner_copies(parser);
}

static bool has_first_of_last(const Directive *directive) {
    vector_each(clause, &directive->clauses)
        vector_each(item, &clause->items)
            if (clause->kind == CLAUSE_FIRSTPRIVATE &&
                clause_naming(directive, CLAUSE_LASTPRIVATE, CLAUSE_LASTPRIVATE, item->base))
                return true;
    return false;
}

/* A loop that works on the variable itself starts from its value anyway. */
static void drop_first_of_last(Directive *directive) {
    vector_each(clause, &directive->clauses) {
        int kept = 0;
        vector_each(item, &clause->items)
            if (clause->kind != CLAUSE_FIRSTPRIVATE ||
                !clause_naming(directive, CLAUSE_LASTPRIVATE, CLAUSE_LASTPRIVATE, item->base))
                clause->items.items[kept++] = *item;
        clause->items.count = kept;
    }
}

static void add_word(DirectiveParser *parser, ClauseKind kind) {
    vector_push(parser->arena, &parser->directive->clauses, (Clause){.kind = kind});
}

/* Levels are left open, but where each team runs the code around the loop, or has a number.
 * `around` is NULL for a `target`. */
static bool describe_loop(DirectiveParser *parser, OpenmpConstruct *construct,
                          const OpenmpConstruct *around, const Dialects *dialects) {
    unsigned leaves = construct->leaves, all = leaves | (around ? around->leaves : 0);
    bool over_teams =
        all & LEAF_TEAMS &&
        (leaves & LEAF_DISTRIBUTE ||
         (leaves & LEAF_LOOP && !(leaves & LEAF_PARALLEL) && !construct->binds_within_team));
    bool over_threads =
        leaves & LEAF_LOOP || (leaves & LEAF_PARALLEL && !construct->has_one_thread);
    bool is_repeated = around && around->leaves & LEAF_TEAMS && !around->is_parallel;
    bool is_promised = (over_teams && !construct->has_one_team) || over_threads;
    parser->directive->shares_last_values =
        directive_clause(parser->directive, CLAUSE_LASTPRIVATE) &&
        (dialects->shares_last_values || has_first_of_last(parser->directive));
    if (parser->directive->shares_last_values) {
        if (is_repeated && over_teams)
            return directive_error(parser, "lastprivate",
                                   "'lastprivate' needs '%s' to be combined with its 'teams'",
                                   parser->directive->name);
        is_promised = false;
        drop_first_of_last(parser->directive);
    }
    construct->is_parallel |= is_promised;
    parser->directive->keeps_indices = leaves & (LEAF_SIMD | LEAF_LOOP);
    add_word(parser, is_promised ? CLAUSE_INDEPENDENT : CLAUSE_AUTO);
    bool is_numbered = construct->asks_for_teams && over_teams && !construct->has_one_team;
    if (is_numbered && construct->chunk && strcmp(construct->chunk, "*") == 0)
        return directive_error(parser, "dist_schedule",
                               "'dist_schedule' needs a chunk size where code asks about its team");
    /* A team then runs its trips in turn, as only a loop that is dealt out does. */
    if (is_numbered && !over_threads && !construct->chunk)
        construct->chunk = "1";
    bool shows_teams = is_repeated || (is_numbered && is_promised);
    if (over_teams && is_promised && (shows_teams || !over_threads))
        vector_push(parser->arena, &parser->directive->clauses,
                    (Clause){.kind = CLAUSE_GANG, .chunk = shows_teams ? construct->chunk : NULL});
    if (shows_teams && (over_threads || !over_teams))
        add_word(parser, CLAUSE_VECTOR);
    return true;
}

static bool describe_construct(DirectiveParser *parser, OpenmpConstruct *construct,
                               const OpenmpConstruct *around, const Dialects *dialects) {
    Directive *directive = parser->directive;
    bool has_loop = construct->leaves & LEAVES_OF_LOOPS;
    if (around && (!has_loop || (construct->leaves & LEAF_TEAMS &&
                                 (around->leaves != LEAF_TARGET || around->asks_for_teams))))
        return directive_error(parser, NULL, "'%s' must be all that its 'target' holds",
                               directive->name);
    if (has_loop && !describe_loop(parser, construct, around, dialects))
        return false;
    bool has_gangs = has_loop ? construct->is_parallel : construct->leaves & LEAF_TEAMS;
    directive->kind = around ? DIRECTIVE_LOOP : has_gangs ? DIRECTIVE_PARALLEL : DIRECTIVE_KERNELS;
    directive->has_loop = has_loop && !around;
    if (!around && construct->asks_for_teams) {
        bool is_one = !(construct->leaves & LEAF_TEAMS) || construct->has_one_team ||
                      (!has_gangs && !construct->teams);
        directive->teams = is_one ? TEAMS_ONE : has_gangs ? TEAMS_NUMBERED : TEAMS_UNNUMBERED;
    }
    /* Each team repeats the code outside loops, so their number may show. */
    if (construct->teams) {
        bool binds = !has_loop || directive->teams == TEAMS_NUMBERED;
        Clause count = {.kind = binds ? CLAUSE_NUM_GANGS : CLAUSE_HINT};
        vector_push(parser->arena, &count.expressions, construct->teams);
        vector_push(parser->arena, &directive->clauses, count);
    }
    construct->leaves |= around ? around->leaves & LEAF_TEAMS : 0;
    if (!has_gangs && (!around || around->leaves == LEAF_TARGET))
        construct->leaves &= ~(unsigned)LEAF_TEAMS; /* there is just one */
    return true;
}

/* Whether the statement of an `atomic` between `at` and `end` has that word. */
static bool is_used_atomically(Arena *arena, const char *at, const char *end, const char *name) {
    while ((at = strstr(at, "omp atomic")) && at < end && (at = strchr(at, '\n')))
        for (const char *stop = text_past_statement(arena, at); at < stop;) {
            size_t length = word_length(at);
            if (is_word(at, name))
                return true;
            at += length ? length : 1;
        }
    return false;
}

/* All teams would share the copy that a `target` by itself makes, and here each has its own. */
static bool check_target_copies(DirectiveParser *parser, const char *text, size_t end) {
    const Directive *directive = parser->directive;
    vector_each(clause, &directive->clauses)
        for (int k = 0; clause->kind == CLAUSE_FIRSTPRIVATE && k < clause->items.count; k++) {
            const char *name = clause->items.items[k].root;
            if (is_used_atomically(parser->arena, text + directive->end, text + end, name))
                return directive_error(parser, name,
                                       "'%s' cannot be both 'firstprivate' on 'target' and in an "
                                       "'atomic'; write 'map(to: %s)'",
                                       name, name);
        }
    return true;
}

static bool parse_construct(DirectiveParser *parser, OpenmpScan *scan) {
    Directive *directive = parser->directive;
    const OpenmpConstruct *around =
        scan->open.count ? &scan->open.items[scan->open.count - 1] : NULL;
    directive_at_end(parser);
    const char *start = parser->at;
    OpenmpConstruct construct = {.leaves = take_leaves(parser)};
    if (around && (!construct.leaves || construct.leaves & LEAF_TARGET)) {
        const char *word = construct.leaves ? "target" : directive_take_name(parser);
        return directive_error(parser, word, "'%s' is not supported inside 'target'",
                               word ? word : "omp");
    }
    if (!around && !(construct.leaves & LEAF_TARGET))
        return false;
    while (parser->at[-1] == ' ')
        parser->at--;
    parser->keyword = directive->name =
        arena_substring(parser->arena, start, (size_t)(parser->at - start));
    directive->statement_end = construct.end =
        (size_t)(text_past_statement(parser->arena, scan->text + directive->end) - scan->text);
    construct.asks_for_teams =
        around ? around->asks_for_teams
               : openmp_asks_for_teams(scan->text + directive->end, construct.end - directive->end);
    if (around) {
        construct.has_one_team = around->has_one_team;
        construct.has_one_thread = around->has_one_thread;
        construct.is_parallel = around->is_parallel;
    }
    bool is_valid = openmp_parse_clauses(parser, &construct) &&
                    (construct.leaves != LEAF_TARGET ||
                     check_target_copies(parser, scan->text, construct.end)) &&
                    join_inner(parser, scan, &construct) &&
                    describe_construct(parser, &construct, around, scan->dialects);
    vector_push(parser->arena, &scan->open, construct);
    return is_valid;
}

bool openmp_is_in_target(OpenmpScan *scan, const Directive *directive) {
    while (scan->open.count && scan->open.items[scan->open.count - 1].end <= directive->start)
        scan->open.count--;
    return scan->open.count;
}

/* The host compiler would choose among these for the host alone. */
static bool check_choice(DirectiveParser parser) {
    static const char *const names[] = {"metadirective", "declare variant"};
    static const char *const traits[] = {"target", "teams", "kind", "arch"};
    take_words(&parser, "begin");
    for (int k = 0; k < COUNT_OF(names); k++) {
        const char *selectors = take_words(&parser, names[k]) ? parser.at : "";
        selectors = strstr(selectors, "match") ? strstr(selectors, "match") : selectors;
        for (int trait = 0; trait < COUNT_OF(traits); trait++)
            if (strstr(selectors, traits[trait]))
                return directive_error(&parser, NULL, "'%s' with '%s' is not supported", names[k],
                                       traits[trait]);
    }
    return true;
}

bool openmp_parse(DirectiveParser *parser, OpenmpScan *scan) {
    Directive *directive = parser->directive;
    directive->is_openmp = true;
    if (scan->joined && directive->start <= scan->joined && scan->joined < directive->end) {
        directive->kind = DIRECTIVE_CACHE;
        return true;
    }
    if (openmp_is_in_target(scan, directive))
        return parse_construct(parser, scan);
    for (int row = 0; row < COUNT_OF(simple); row++)
        if (take_words(parser, simple[row].name))
            return parse_simple(parser, row);
    if (take_words(parser, "requires"))
        return parse_requires(parser, scan->dialects);
    if (take_words(parser, "declare mapper"))
        return directive_error(parser, "mapper", "'declare mapper' is not supported");
    if (!scan->in_system_header && !check_choice(*parser))
        return false;
    scan->dialects->has_tasks |= awaits_tasks(*parser);
    return parse_construct(parser, scan);
}
