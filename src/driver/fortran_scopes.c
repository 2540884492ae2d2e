/* Inside an OpenACC construct, flang 22 looks each name up again from where the directive stands.
 * So a name of an inner `block`, `associate` or `select type` that hides another silently becomes
 * that one. Such names get a `$` for each scope that declares them, which the front end takes off
 * again:
 *
 *     select type (f); type is (t); f%x = 1    ->    select type (f$ => f); type is (t); f$%x = 1
 *
 * That is harmless elsewhere, so it is done from a procedure's first construct on. */
#include "driver/fortran_steps.h"

#include <ctype.h>
#include <string.h>

enum { FIXED_FORM_MARGIN = 6, DEEPEST_PARENTHESIS = 64 };

typedef struct {
    const char *text; /* in lower case: a word, a number, a string, `::`, `=>`, `==` or one byte */
    int line, end;    /* the column of its last byte */
    int depth;        /* of the brackets around it */
    bool is_argument; /* the innermost of them are a call's */
} FortranToken;
typedef VECTOR(FortranToken) FortranTokens;

typedef struct {
    Words names;
    bool is_declaring; /* it is a `block` */
    int definitions;   /* of types and interfaces that are open in it, whose names are their own */
} InnerScope;

typedef struct {
    Arena *arena;
    SourceEdits *edits;
    FortranTokens tokens; /* of the statement at hand */
    bool is_directive, follows_construct;
    char quote;
    int depth, open_use;
    bool is_call[DEEPEST_PARENTHESIS];
    VECTOR(InnerScope) scopes;
} ScopeReader;

/* ---- Statements ---- */

static bool is_token(const ScopeReader *reader, int k, const char *texts) {
    return k >= 0 && k < reader->tokens.count && word_matches(reader->tokens.items[k].text, texts);
}

static bool is_name(const ScopeReader *reader, int k) {
    return k >= 0 && k < reader->tokens.count &&
           isalpha((unsigned char)*reader->tokens.items[k].text);
}

static const char *dollars(const ScopeReader *reader, const char *name) {
    Text marks = {.arena = reader->arena};
    vector_each(scope, &reader->scopes)
        vector_each(own, &scope->names)
            text_add(&marks, strcmp(*own, name) == 0 ? "$" : "");
    return text_string(&marks);
}

static void add_after(const ScopeReader *reader, int k, const char *text) {
    const FortranToken *token = &reader->tokens.items[k];
    if (*text)
        vector_push(reader->arena, reader->edits,
                    (SourceEdit){token->line, token->end + 1, .text = text});
}

/* Components, keywords of arguments and of directives, and operators are no variables. */
static void mark_uses(const ScopeReader *reader) {
    for (int k = 0; reader->scopes.count && k < reader->tokens.count; k++) {
        const FortranToken *token = &reader->tokens.items[k];
        if (is_name(reader, k) && !is_token(reader, k - 1, "%") &&
            !(token->is_argument && is_token(reader, k + 1, "=")) &&
            (token->depth || !reader->is_directive))
            add_after(reader, k, dollars(reader, token->text));
    }
}

/* If the statement that starts at `first` is a declaration, adds its names. */
static void read_declaration(ScopeReader *reader, int first, Words *names) {
    const FortranToken *tokens = reader->tokens.items;
    if (!is_token(reader, first,
                  "integer real double doubleprecision complex logical character dimension "
                  "allocatable pointer target save parameter enumerator") &&
        !(is_token(reader, first, "type class") && is_token(reader, first + 1, "(")))
        return;
    int start = first + 1 + is_token(reader, first + 1, "precision complex");
    bool has_colons = false;
    for (int k = start; k < reader->tokens.count; k++) {
        /* A variable may be called `real`. */
        if (is_token(reader, k, "external") ||
            (!tokens[k].depth && !has_colons && is_token(reader, k, "= =>")))
            return;
        has_colons |= !tokens[k].depth && is_token(reader, k, "::");
        start = !tokens[k].depth && is_token(reader, k, "::") ? k + 1 : start;
    }
    bool is_due = true;
    for (int k = start; k < reader->tokens.count; k++) {
        if (tokens[k].depth != is_token(reader, first, "parameter"))
            continue;
        if (is_due && is_name(reader, k))
            words_add_once(reader->arena, names, tokens[k].text);
        is_due = is_token(reader, k, ",") || (is_due && !is_name(reader, k));
    }
}

/* `use m, only: a, b => c` becomes `use m, only: a$ => a, b$ => c`. */
static void read_use(ScopeReader *reader, int first, Words *names) {
    bool has_list = false;
    for (int k = first + 2; k < reader->tokens.count; k++) {
        has_list |= is_token(reader, k, ":");
        bool is_alone = k + 1 == reader->tokens.count || is_token(reader, k + 1, ",");
        if (!is_name(reader, k) || !is_token(reader, k - 1, ", :") ||
            (!is_alone && !is_token(reader, k + 1, "=>")))
            continue;
        const char *name = reader->tokens.items[k].text;
        words_add_once(reader->arena, names, name);
        add_after(reader, k,
                  arena_format(reader->arena, "%s%s%s", dollars(reader, name),
                               is_alone ? " => " : "", is_alone ? name : ""));
    }
    if (!has_list && !reader->open_use)
        reader->open_use = reader->tokens.items[first].line;
}

/* True if the statement needs no more. */
static bool read_in_block(ScopeReader *reader, int first, bool is_plain, InnerScope *block) {
    if (is_token(reader, first, "use") &&
        (is_plain || is_name(reader, first + 1) || is_token(reader, first + 1, ", ::"))) {
        read_use(reader, first, &block->names);
        return true;
    }
    bool is_end = is_token(reader, first, "end");
    if (is_plain &&
        is_token(reader, first + is_end, is_end ? "type interface" : "endtype endinterface")) {
        block->definitions--;
        return true;
    }
    block->definitions +=
        is_plain && (is_token(reader, first, "interface abstract") ||
                     (is_token(reader, first, "type") && !is_token(reader, first + 1, "(")));
    if (!block->definitions)
        read_declaration(reader, first, &block->names);
    /* An interface's `end` ends no procedure. */
    return block->definitions && is_token(reader, first, "end*");
}

/* The selectors are still the outer scope's. */
static void open_scope(ScopeReader *reader, int first) {
    InnerScope scope = {.is_declaring = is_token(reader, first, "block")};
    int last = reader->tokens.count - 1;
    bool has_names = reader->follows_construct && !is_token(reader, first, "selectcase") &&
                     !is_token(reader, first + 1, "case");
    for (int k = first + 1; has_names && k < last; k++) {
        const char *name = reader->tokens.items[k].text;
        bool is_alone = k == last - 1 && k <= first + 3 && is_token(reader, k - 1, "(");
        if (!is_name(reader, k) || (!is_alone && !is_token(reader, k + 1, "=>")))
            continue;
        words_add(reader->arena, &scope.names, name);
        if (is_alone)
            add_after(reader, k - 1,
                      arena_format(reader->arena, "%s$%s => ", name, dollars(reader, name)));
        else
            add_after(reader, k, "$");
    }
    mark_uses(reader);
    scope.is_declaring &= reader->follows_construct;
    vector_push(reader->arena, &reader->scopes, scope);
}

static void follow_statement(ScopeReader *reader) {
    int first = reader->tokens.count && isdigit((unsigned char)*reader->tokens.items[0].text);
    first += is_name(reader, first) && is_token(reader, first + 1, ":") ? 2 : 0;
    int words = reader->tokens.count - first;
    InnerScope *inner =
        reader->scopes.count ? &reader->scopes.items[reader->scopes.count - 1] : NULL;
    bool is_plain = !reader->is_directive; /* and no assignment */
    vector_each(token, &reader->tokens)
        is_plain &= token->depth || !word_matches(token->text, "= =>");
    bool is_end = is_token(reader, first, "end");
    if (inner && inner->is_declaring && !reader->is_directive &&
        read_in_block(reader, first, is_plain, inner))
        return;
    if (is_plain && ((words == 1 && is_token(reader, first, "block")) ||
                     is_token(reader, first, "associate select selectcase selecttype selectrank")))
        open_scope(reader, first);
    else if (is_plain && inner &&
             is_token(reader, first + is_end,
                      is_end ? "block associate select" : "endblock endassociate endselect"))
        reader->scopes.count--;
    else if (is_plain && ((is_end && words == 1) || is_token(reader, first + is_end,
                                                             is_end ? "subroutine function program"
                                                                    : "endsubroutine endfunction")))
        reader->follows_construct = false;
    else
        mark_uses(reader);
    reader->follows_construct |=
        reader->is_directive &&
        (is_token(reader, 0, "acc")
             ? is_token(reader, 1, "data host_data parallel kernels serial loop")
             : is_token(reader, 1, "target"));
}

static void read_statement(ScopeReader *reader) {
    follow_statement(reader);
    reader->tokens.count = reader->depth = 0;
    reader->quote = 0;
}

/* ---- Lines ---- */

static const char *past_token(const char *at) {
    const char *end = at + 1;
    if (starts_with(at, "::") || starts_with(at, "=>") || starts_with(at, "=="))
        return at + 2;
    while (isalnum((unsigned char)*at) &&
           (isalnum((unsigned char)*end) || *end == '_' || *end == '$'))
        end++;
    /* An operator such as `.eq.`, or a number's `.e5`. */
    while (*at == '.' && isalnum((unsigned char)*end))
        end++;
    return end + (*at == '.' && *end == '.' && isalpha((unsigned char)end[-1]));
}

/* True if it ends in `&`. */
static bool read_tokens(ScopeReader *reader, const char *line, const char *at, int number) {
    bool goes_on = false;
    for (const char *end; *at && (reader->quote || *at != '!'); at = end) {
        end = reader->quote ? at + 1 : past_token(at);
        goes_on = *at == '&' || (goes_on && isspace((unsigned char)*at));
        if (reader->quote ? *at == reader->quote : *at == '"' || *at == '\'')
            reader->quote = (char)(reader->quote ? 0 : *at);
        if (reader->quote || isspace((unsigned char)*at) || *at == '&')
            continue;
        if (*at == ';') {
            read_statement(reader);
            continue;
        }
        reader->depth -= reader->depth && (*at == ')' || *at == ']');
        int last = reader->tokens.count - 1;
        vector_push(reader->arena, &reader->tokens,
                    (FortranToken){arena_substring(reader->arena, at, (size_t)(end - at)), number,
                                   (int)(end - line), reader->depth,
                                   reader->is_call[reader->depth % DEEPEST_PARENTHESIS]});
        if (*at == '(' || *at == '[')
            reader->is_call[++reader->depth % DEEPEST_PARENTHESIS] =
                is_name(reader, last) && !is_token(reader, last, "concurrent forall parameter");
    }
    return goes_on;
}

int scopes_rename(const Text *source, bool is_fixed_form, SourceEdits *edits) {
    ScopeReader reader = {source->arena, .edits = edits};
    char *rest = arena_string(source->arena, text_string(source));
    for (char *at = rest; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    bool goes_on = false;
    int number = 1;
    for (const char *line; (line = strsep(&rest, "\n")); number++) {
        const char *at = line + strspn(line, " \t\r");
        bool is_marked = is_fixed_form && at == line + FIXED_FORM_MARGIN - 1 && *at != '0';
        bool is_comment = is_fixed_form && *line && strchr("c*", *line);
        is_comment |= *at == '!' && !is_marked;
        bool is_directive =
            is_comment && (starts_with(at + 1, "$acc") || starts_with(at + 1, "$omp"));
        if (!*at || *at == '#' || (is_comment && !is_directive && !starts_with(at + 1, "$ ")))
            continue;
        if (is_fixed_form)
            goes_on = is_marked || (is_directive && at[5] && !strchr(" \t0", at[5]));
        if (!goes_on)
            read_statement(&reader);
        reader.is_directive = is_directive;
        at += is_comment ? (goes_on && is_directive ? strlen("!$acc") : strlen("!$")) : 0;
        goes_on = read_tokens(&reader, line, at + (is_fixed_form && goes_on), number);
    }
    read_statement(&reader);
    return reader.open_use;
}

/* ---- Names that only flang knows ---- */

/* Scopes are indented, and each lists `NAME, ATTRIBUTES: DETAILS` before its inner ones. */
const char *scopes_hiding_name(const Text *symbols) {
    Words outer = {0};
    size_t construct = SIZE_MAX; /* the indentation of the outermost one */
    char *rest = arena_string(symbols->arena, text_string(symbols));
    for (const char *line; (line = strsep(&rest, "\n"));) {
        size_t depth = strspn(line, " "), length = strcspn(line + depth, " ,:");
        const char *name = line + depth, *origin = strstr(line, ": Use from ");
        while (outer.count && strspn(outer.items[outer.count - 1], " ") > depth)
            outer.count--;
        if (depth <= construct)
            construct = starts_with(name, "OpenACCConstruct scope:") ? depth : SIZE_MAX;
        for (int k = outer.count - 1; origin && depth > construct && k >= 0; k--) {
            const char *other = outer.items[k] + strspn(outer.items[k], " ");
            if (strncmp(other, name, length) != 0 || !strchr(" ,:", other[length]))
                continue;
            const char *known = strstr(other, ": Use from ");
            if (!known || strcmp(known, origin) != 0)
                return arena_substring(symbols->arena, name, length);
            break;
        }
        if (depth > strlen("  ")) /* global names are hidden by right */
            words_add(symbols->arena, &outer, line);
    }
    return NULL;
}
