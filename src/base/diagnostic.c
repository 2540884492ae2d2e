#include "base/diagnostic.h"

#include <search.h>
#include <string.h>

void diagnose(Diagnostics *diagnostics, Severity severity, Location at, const char *format, ...) {
    if (!diagnostics)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(diagnostics->arena, format, arguments);
    va_end(arguments);
    vector_push(diagnostics->arena, &diagnostics->list, (Diagnostic){severity, at, message});
    diagnostics->error_count += severity == SEVERITY_ERROR;
}

const char *severity_name(Severity severity) {
    static const char *const names[] = {[SEVERITY_ERROR] = "error",
                                        [SEVERITY_WARNING] = "warning",
                                        [SEVERITY_NOTE] = "note",
                                        [SEVERITY_REMARK] = "remark"};
    return names[severity];
}

void diagnostic_print(FILE *stream, const Diagnostic *diagnostic) {
    Location at = diagnostic->at;
    char position[32] = "";
    if (at.line && at.column)
        snprintf(position, sizeof position, ":%d:%d", at.line, at.column);
    else if (at.line)
        snprintf(position, sizeof position, ":%d", at.line);
    fprintf(stream, "%s%s: %s: %s\n", at.file ? at.file : "heddle", position,
            severity_name(diagnostic->severity), diagnostic->message);
}

static int compare_diagnostics(const void *left, const void *right) {
    const Diagnostic *a = left, *b = right;
    int order = a->at.line - b->at.line;
    order = order ? order : a->at.column - b->at.column;
    order = order ? order : (int)a->severity - (int)b->severity;
    order = order ? order : strcmp(a->at.file, b->at.file);
    return order ? order : strcmp(a->message, b->message);
}

/* A routine is looked at once for each call, and draws the same words each time. */
static bool is_repeat(void **said, const Diagnostic *diagnostic) {
    const Diagnostic **first =
        diagnostic->at.file ? tsearch(diagnostic, said, compare_diagnostics) : NULL;
    return first && *first != diagnostic;
}

static void leave_in_arena(void *diagnostic) {
    (void)diagnostic;
}

void diagnostics_print(FILE *stream, const Diagnostics *diagnostics, bool warnings, bool remarks) {
    bool shown = true;
    void *said = NULL;
    vector_each(diagnostic, &diagnostics->list) {
        Severity severity = diagnostic->severity;
        if (severity != SEVERITY_NOTE)
            shown = severity == SEVERITY_ERROR ||
                    ((severity == SEVERITY_WARNING ? warnings : remarks) &&
                     !is_repeat(&said, diagnostic));
        if (shown)
            diagnostic_print(stream, diagnostic);
    }
    tdestroy(said, leave_in_arena);
}
