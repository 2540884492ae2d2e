/* flang drops directives that it does not know, and the `declare`s of other files' modules. Both
 * are read from the lines that its locations name. */
#include "frontend/fortran/fortran_front.h"

#include "base/process.h"
#include "frontend/directives/directive_lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text;    /* in lower case, from its first column */
    const char *clauses; /* if it is an `!$heddle` line */
    bool is_taken;
} FortranLine;

typedef struct {
    VECTOR(FortranLine) lines;
    bool has_conditions; /* so a line may be one that the preprocessor dropped */
} FortranSource;

static const char *past_blanks(const char *at) {
    return at + strspn(at, " \t");
}

/* What follows the sentinel of either source form; or NULL. */
static const char *past_sentinel(const char *line, const char *word) {
    const char *at = *line == 'c' || *line == '*' ? line : past_blanks(line);
    bool is_comment = *at == '!' || (at == line && (*at == 'c' || *at == '*'));
    return is_comment && at[1] == '$' && starts_with(at + 2, word) ? at + 2 + strlen(word) : NULL;
}

static FortranSource *source_of(FortranFront *front, const char *path) {
    path = path ? path : "";
    FortranSource **known = (FortranSource **)table_place(&front->sources, path, strlen(path));
    if (*known)
        return *known;
    FortranSource *source = *known = arena_new(front->arena, FortranSource);
    Text contents = {.arena = front->arena};
    if (front->input->reads_no_files || !is_plain_file(path) || !file_read(path, &contents))
        return source;
    words_add(front->arena, &front->read_paths, path);
    char *rest = arena_string(front->arena, text_string(&contents));
    rest += starts_with(rest, "\xEF\xBB\xBF") ? 3 : 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        line[strcspn(line, "\r")] = '\0';
        for (char *at = line; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        const char *clauses = past_sentinel(line, "heddle");
        if (clauses) {
            clauses += strspn(clauses, " \t&");
            size_t length = strcspn(clauses, "!&");
            while (length && isspace((unsigned char)clauses[length - 1]))
                length--;
            clauses = arena_substring(front->arena, clauses, length);
        }
        source->has_conditions |= *line == '#' && starts_with(past_blanks(line + 1), "if");
        vector_push(front->arena, &source->lines, (FortranLine){line, .clauses = clauses});
    }
    return source;
}

static FortranLine *line_at(const FortranSource *source, int number) {
    return number >= 1 && number <= source->lines.count ? &source->lines.items[number - 1] : NULL;
}

/* The `!$heddle` line before that of this number, past blank lines and plain comments; or 0. */
static int steering_before(const FortranSource *source, int number) {
    for (const FortranLine *line; (line = line_at(source, --number));) {
        const char *text = past_blanks(line->text);
        if (line->clauses)
            return number;
        if (*text && (*text != '!' || text[1] == '$'))
            break;
    }
    return 0;
}

static bool is_unroll(const FortranLine *line) {
    return word_matches(line->clauses, "unroll unroll(* nounroll") ||
           starts_with(line->clauses, "unroll ");
}

const char *steering_request(FortranFront *front, Location at, int last_line) {
    const FortranSource *source = source_of(front, at.file);
    Text request = {.arena = front->arena};
    int first = at.line;
    for (int before; (before = steering_before(source, first));)
        first = before;
    for (int number = first; number <= last_line && line_at(source, number); number++) {
        FortranLine *line = line_at(source, number);
        if (!line->clauses || is_unroll(line) ||
            (strcmp(line->clauses, "fission") == 0) != (number > at.line))
            continue;
        text_format(&request, "%s%s", request.length ? " " : "", line->clauses);
        if (number > at.line)
            text_format(&request, "(+%d)", number - at.line);
        line->is_taken = true;
    }
    return request.length ? text_string(&request) : NULL;
}

int steering_unroll(FortranFront *front, Location at) {
    const FortranSource *source = source_of(front, at.file);
    int number = steering_before(source, at.line);
    const FortranLine *line = line_at(source, number);
    if (!line || !is_unroll(line))
        return IR_UNROLL_OPEN;
    if (starts_with(line->clauses, "no"))
        return IR_UNROLL_NEVER;
    const char *digits = line->clauses + strlen("unroll");
    digits += strspn(digits, " \t(");
    char *end = NULL;
    long count = strtol(digits, &end, 10);
    if (end[strspn(end, " \t)")] || count < 0 || count > UINT16_MAX)
        diagnose(front->diagnostics, SEVERITY_ERROR, (Location){at.file, number, 1},
                 "unroll needs a constant from 0 to 65535");
    return !*digits ? IR_UNROLL_FULLY : count > 1 ? (int)(count & UINT16_MAX) : IR_UNROLL_NEVER;
}

void steering_check(FortranFront *front) {
    source_of(front, front->input->file);
    vector_each(path, &front->read_paths) {
        const FortranSource *source = source_of(front, *path);
        vector_each(line, &source->lines) {
            if (!line->clauses || line->is_taken || is_unroll(line) || source->has_conditions)
                continue;
            diagnose(front->diagnostics, SEVERITY_ERROR,
                     (Location){*path, (int)(line - source->lines.items) + 1,
                                (int)strspn(line->text, " \t") + 1},
                     strcmp(line->clauses, "fission") == 0
                         ? "'fission' must stand inside a compute construct"
                         : "'!$heddle' must stand before a compute directive");
        }
    }
}

/* Without its blanks, its comment and the name of its construct. */
static const char *statement_at(FortranFront *front, Location at) {
    const FortranLine *line = line_at(source_of(front, at.file), at.line);
    Text statement = {.arena = front->arena};
    for (const char *byte = line ? line->text : ""; *byte && *byte != '!'; byte++)
        if (!isspace((unsigned char)*byte))
            text_add_bytes(&statement, byte, 1);
    const char *text = text_string(&statement), *past_name = text + word_length(text);
    return *past_name == ':' ? past_name + 1 : text;
}

bool is_concurrent_at(FortranFront *front, Location at) {
    return starts_with(statement_at(front, at), "doconcurrent(");
}

/* `dot = f(a, b)` has no comma outside its parentheses, and `do 10 ...` ends at its label. */
static bool opens_loop(const char *statement) {
    if (!starts_with(statement, "do") || isdigit((unsigned char)statement[2]))
        return false;
    int depth = 0;
    for (const char *at = statement; *at && (depth || *at != ','); at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (!at[1])
            return word_matches(statement, "do dowhile(* doconcurrent(*");
    }
    return true;
}

int loop_end_line(FortranFront *front, Location at) {
    for (int depth = 0; line_at(source_of(front, at.file), at.line); at.line++) {
        const char *statement = statement_at(front, at);
        depth +=
            opens_loop(statement) - (starts_with(statement, "enddo") && !strchr(statement, '='));
        if (!depth)
            return at.line;
    }
    return 0;
}

const char *declared_clause(FortranFront *front, const FortranVariable *variable) {
    const MlirOp *marked =
        mlir_has(variable->declare, "acc.declare") ? variable->declare : variable->global;
    if (mlir_has(marked, "acc.declare")) {
        MlirSpan clause = mlir_attribute(marked, "acc.declare");
        return span_has_word(clause, "acc_deviceptr") ? "acc_deviceptr"
               : span_has_word(clause, "acc_present") ? "acc_present"
                                                      : "acc_create";
    }
    if (variable->global && is_declared_target(variable->global))
        return "acc_create";
    if (!variable->global || !variable->name)
        return NULL;
    /* A module file has it on the line after the variable's own. */
    Location at = mlir_location(variable->global, 0);
    const char *suffix = at.file ? strrchr(at.file, '.') : NULL;
    const FortranLine *next = suffix && strcmp(suffix, ".mod") == 0
                                  ? line_at(source_of(front, at.file), at.line + 1)
                                  : NULL;
    if (!next || !starts_with(next->text, "!$acc declare "))
        return NULL;
    return strstr(next->text, " deviceptr(") ? "acc_deviceptr" : "acc_create";
}
