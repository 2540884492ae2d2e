/* The arguments of clauses, and the choice among those that follow `device_type`. */
#include "frontend/directives/directive_parser.h"

#include <string.h>
#include <strings.h>

/* `[first:length]`, or `[first]` without `has_colon`. */
static bool parse_subscript(DirectiveParser *parser, Section *section, bool *has_colon) {
    const char *first = directive_take_text(parser);
    *has_colon = directive_take(parser, ":");
    if (!*has_colon && !*first)
        return directive_expected(parser, "a subscript");
    const char *length = *has_colon ? directive_take_text(parser) : "";
    *section = (Section){.first = *first ? first : NULL, .length = *length ? length : NULL};
    return directive_expect(parser, "]");
}

/* `(*p)` and `*p` stand for what p leads to. */
static bool parse_root(DirectiveParser *parser, ClauseItem *item) {
    if (directive_take(parser, "(")) {
        DirectiveParser inside = *parser;
        while (directive_take(&inside, "(") || directive_take(&inside, "*"))
            continue;
        item->root = directive_take_name(&inside);
        if (!item->root)
            return directive_expected(&inside, "a variable");
        return directive_take_expression(parser) && directive_expect(parser, ")");
    }
    while (directive_take(parser, "*"))
        continue;
    item->root = directive_take_name(parser);
    return item->root || directive_expected(parser, "a variable");
}

/* Subscripts with no colon among them. As counts, a lone `a[0]` is still the element. */
static void read_bare_subscripts(ClauseItem *item, bool as_counts) {
    vector_each(section, &item->sections)
        as_counts &= strcmp(section->first, "0") != 0;
    item->lacks_colon = as_counts && item->sections.count;
    vector_each(section, &item->sections)
        *section = as_counts ? (Section){.length = section->first}
                             : (Section){.first = section->first, .length = "1"};
}

static bool parse_item(DirectiveParser *parser, ClauseSyntax syntax, ClauseItem *item) {
    directive_at_end(parser);
    const char *start = parser->at;
    if (!parse_root(parser, item))
        return false;
    const char *base_end = parser->at, *end = base_end;
    bool has_range = false;
    for (;; end = parser->at) {
        if (directive_take(parser, "[")) {
            Section section = {0};
            bool has_colon = false;
            if (!parse_subscript(parser, &section, &has_colon))
                return false;
            if (has_colon && !has_range) {
                base_end = end;
                item->sections.count = 0;
            } else if (!has_colon && has_range) {
                section.length = "1";
            }
            has_range |= has_colon;
            vector_push(parser->arena, &item->sections, section);
        } else if (directive_take(parser, ".") || directive_take(parser, "->")) {
            if (has_range)
                return directive_error(parser, item->root,
                                       "a member cannot be taken of a section of '%s'", item->root);
            if (!directive_take_name(parser))
                return directive_expected(parser, "a member's name");
            base_end = parser->at;
            item->sections.count = 0;
        } else {
            break;
        }
    }
    if (!has_range && (syntax == SYNTAX_POINTERS || *start == '*')) {
        base_end = end;
        item->sections.count = 0;
    } else if (!has_range) {
        read_bare_subscripts(item, syntax == SYNTAX_DATA);
    }
    item->base = arena_substring(parser->arena, start, (size_t)(base_end - start));
    return true;
}

bool directive_parse_items(DirectiveParser *parser, ClauseSyntax syntax, Clause *clause) {
    do {
        ClauseItem item = {0};
        if (parser->is_fortran ? !(item.base = directive_take_expression(parser))
                               : !parse_item(parser, syntax, &item))
            return false;
        vector_push(parser->arena, &clause->items, item);
    } while (directive_take(parser, ","));
    return true;
}

static bool parse_modifier(DirectiveParser *parser, Clause *clause) {
    const char *start = parser->at, *word = directive_take_name(parser);
    if (!word || !directive_take(parser, ":")) {
        parser->at = start;
        return true;
    }
    clause->word = word;
    bool zeroes = clause->kind == CLAUSE_CREATE || clause->kind == CLAUSE_COPYOUT;
    return (zeroes && strcmp(word, "zero") == 0) ||
           (clause->kind == CLAUSE_COPYIN && strcmp(word, "readonly") == 0) ||
           directive_error(parser, word, "'%s' is not a modifier of '%s'", word, parser->keyword);
}

static bool parse_choice(DirectiveParser *parser, const char *const *choices, const char *what,
                         Clause *clause) {
    for (; *choices; choices++) {
        if (directive_take(parser, *choices)) {
            clause->word = *choices;
            return true;
        }
    }
    return directive_expected(parser, what);
}

static bool parse_expression(DirectiveParser *parser, Clause *clause) {
    const char *expression = directive_take_expression(parser);
    if (!expression)
        return false;
    if (clause->kind == CLAUSE_TILE && strcmp(expression, "*") == 0)
        expression = "0";
    vector_push(parser->arena, &clause->expressions, expression);
    return true;
}

static bool parse_expressions(DirectiveParser *parser, Clause *clause) {
    do {
        if (!parse_expression(parser, clause))
            return false;
    } while (directive_take(parser, ","));
    return clause->kind != CLAUSE_NUM_GANGS || clause->expressions.count <= 3 ||
           directive_error(parser, parser->keyword, "'num_gangs' takes at most 3 arguments");
}

static bool parse_wait(DirectiveParser *parser, Clause *clause) {
    if (directive_take_label(parser, "devnum")) {
        clause->word = directive_take_expression(parser);
        if (!clause->word)
            return false;
        if (!directive_take(parser, ":"))
            return true;
    }
    directive_take_label(parser, "queues");
    return parse_expressions(parser, clause);
}

static bool parse_level(DirectiveParser *parser, Clause *clause) {
    bool is_gang = clause->kind == CLAUSE_GANG;
    do {
        bool is_dimension = is_gang && directive_take_label(parser, "dim");
        if (is_dimension || (is_gang && directive_take_label(parser, "static"))) {
            const char **argument = is_dimension ? &clause->word : &clause->chunk;
            *argument = directive_take_expression(parser);
            if (!*argument)
                return false;
        } else {
            directive_take_label(parser, clause->kind == CLAUSE_VECTOR ? "length" : "num");
            if (!parse_expression(parser, clause))
                return false;
        }
    } while (is_gang && directive_take(parser, ","));
    return clause->expressions.count <= 1 ||
           directive_error(parser, parser->keyword, "'gang' takes one count");
}

static bool parse_bind(DirectiveParser *parser, Clause *clause) {
    bool quoted = directive_take(parser, "\"");
    clause->word = directive_take_name(parser);
    if (!clause->word)
        return directive_expected(parser, "a function's name");
    return !quoted || directive_expect(parser, "\"");
}

/* The names are left in `expressions`, for directive_parse_clauses. */
static bool parse_device_types(DirectiveParser *parser, Clause *clause) {
    do {
        const char *name = directive_take(parser, "*") ? "*" : directive_take_name(parser);
        if (!name)
            return directive_expected(parser, "a device type");
        vector_push(parser->arena, &clause->expressions, name);
    } while (directive_take(parser, ","));
    return true;
}

bool directive_parse_inside(DirectiveParser *parser, ClauseSyntax syntax, Clause *clause) {
    static const char *const operators[] = {"+", "*", "max", "min", "&&", "||",
                                            "&", "|", "^",   "-",   NULL};
    static const char *const defaults[] = {"none", "present", NULL};
    switch (syntax) {
    case SYNTAX_NONE:
        return directive_error(parser, parser->keyword, "'%s' takes no argument", parser->keyword);
    case SYNTAX_EXPRESSION:
    case SYNTAX_OPTIONAL_EXPRESSION:
        return parse_expression(parser, clause);
    case SYNTAX_EXPRESSIONS:
        return parse_expressions(parser, clause);
    case SYNTAX_DATA:
    case SYNTAX_VARIABLES:
    case SYNTAX_POINTERS:
        return parse_modifier(parser, clause) && directive_parse_items(parser, syntax, clause);
    case SYNTAX_REDUCTION:
        if (parser->is_fortran
                ? !(clause->word = directive_take_expression(parser))
                : !parse_choice(parser, operators, "one of + * max min & | ^ && ||", clause))
            return false;
        /* As in OpenMP, the partial results of `-` are added. */
        clause->word = *clause->word == '-' ? "+" : clause->word;
        return directive_expect(parser, ":") &&
               directive_parse_items(parser, SYNTAX_VARIABLES, clause);
    case SYNTAX_DEFAULT:
        return parse_choice(parser, defaults, "'none' or 'present'", clause);
    case SYNTAX_WAIT:
        return parse_wait(parser, clause);
    case SYNTAX_LEVEL:
        return parse_level(parser, clause);
    case SYNTAX_COLLAPSE:
        clause->word = directive_take_label(parser, "force") ? "force" : NULL;
        return parse_expression(parser, clause);
    case SYNTAX_BIND:
        return parse_bind(parser, clause);
    case SYNTAX_DEVICE_TYPE:
        return parse_device_types(parser, clause);
    }
    return false;
}

bool directive_parse_arguments(DirectiveParser *parser, ClauseSyntax syntax, Clause *clause) {
    if (directive_take(parser, "("))
        return directive_parse_inside(parser, syntax, clause) && directive_expect(parser, ")");
    return syntax == SYNTAX_NONE || syntax == SYNTAX_OPTIONAL_EXPRESSION || syntax == SYNTAX_WAIT ||
           syntax == SYNTAX_LEVEL || directive_expected(parser, "'('");
}

typedef VECTOR(Clause) Clauses;

/* The clauses after a `device_type`, by whom they are for. */
typedef struct {
    Clauses nvidia, unnamed, others;
    bool names_nvidia;
} DeviceClauses;

static Clauses *device_group(DeviceClauses *groups, const Clause *device_type) {
    Clauses *group = &groups->others;
    vector_each(name, &device_type->expressions) {
        if (strcasecmp(*name, "nvidia") == 0 || strcmp(*name, "acc_device_nvidia") == 0) {
            groups->names_nvidia = true;
            return &groups->nvidia;
        }
        if (strcmp(*name, "*") == 0)
            group = &groups->unnamed;
    }
    return group;
}

/* Section 2.4: a device's own clause replaces the default one. */
static void override_clauses(DirectiveParser *parser, const Clauses *specific) {
    Directive *directive = parser->directive;
    int kept = 0;
    vector_each(clause, &directive->clauses) {
        bool replaced = false;
        vector_each(other, specific)
            replaced |= other->kind == clause->kind ||
                        clauses_conflict(other->kind, clause->kind) ||
                        (directive->kind == DIRECTIVE_ROUTINE && other->kind <= CLAUSE_SEQ &&
                         clause->kind <= CLAUSE_SEQ);
        if (!replaced)
            directive->clauses.items[kept++] = *clause;
    }
    directive->clauses.count = kept;
    vector_each(clause, specific)
        vector_push(parser->arena, &directive->clauses, *clause);
}

/* Some research compilers number the dimensions of a level: `gang[1]`, `num_workers[0](8)`. */
static bool may_have_dimension(ClauseKind kind) {
    return kind == CLAUSE_GANG || kind == CLAUSE_WORKER || kind == CLAUSE_NUM_GANGS ||
           kind == CLAUSE_NUM_WORKERS;
}

static bool skip_with_dimension(DirectiveParser *parser, const ClauseRule *rule) {
    const char *dimension = directive_take_expression(parser);
    if (!dimension || !directive_expect(parser, "]") ||
        !directive_parse_arguments(parser, rule->syntax, &(Clause){.kind = rule->kind}))
        return false;
    diagnose(parser->diagnostics, SEVERITY_WARNING,
             source_locate(parser->source, parser->directive->at, parser->keyword),
             "'%s[%s]' is not OpenACC, and is ignored; heddle chooses the launch", parser->keyword,
             dimension);
    return true;
}

bool directive_parse_clauses(DirectiveParser *parser) {
    Directive *directive = parser->directive;
    bool controls_devices = directive->kind == DIRECTIVE_INIT ||
                            directive->kind == DIRECTIVE_SHUTDOWN ||
                            directive->kind == DIRECTIVE_SET;
    DeviceClauses groups = {0};
    Clauses *group = NULL;
    while (directive_take(parser, ","), !directive_at_end(parser)) {
        const char *name = directive_take_name(parser);
        if (!name)
            return directive_expected(parser, "a clause");
        parser->keyword = name;
        const ClauseRule *rule = directive_find_rule(parser, name);
        if (!rule)
            return false;
        if (group && !rule->per_device)
            return directive_error(parser, name, "'%s' cannot follow 'device_type'", name);
        if (may_have_dimension(rule->kind) && directive_take(parser, "[")) {
            if (!skip_with_dimension(parser, rule))
                return false;
            continue;
        }
        Clause clause = {.kind = rule->kind};
        if (!directive_parse_arguments(parser, rule->syntax, &clause))
            return false;
        if (clause.kind == CLAUSE_DEVICE_TYPE && controls_devices) {
            vector_each(type, &clause.expressions)
                vector_push(parser->arena, &directive->clauses,
                            (Clause){.kind = CLAUSE_DEVICE_TYPE, .word = *type});
        } else if (clause.kind == CLAUSE_DEVICE_TYPE) {
            group = device_group(&groups, &clause);
        } else if (group) {
            vector_push(parser->arena, group, clause);
        } else {
            vector_push(parser->arena, &directive->clauses, clause);
        }
    }
    override_clauses(parser, groups.names_nvidia ? &groups.nvidia : &groups.unnamed);
    return directive_check(parser);
}
