#include "base/diagnostic.h"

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

/* A routine is looked at once for each call, and draws the same words each time. */
static bool is_repeat(const Diagnostics *diagnostics, const Diagnostic *diagnostic) {
    Location at = diagnostic->at;
    for (const Diagnostic *said = diagnostics->list.items; said < diagnostic; said++)
        if (said->at.line == at.line && said->at.column == at.column &&
            said->severity == diagnostic->severity && said->at.file && at.file &&
            strcmp(said->at.file, at.file) == 0 && strcmp(said->message, diagnostic->message) == 0)
            return true;
    return false;
}

void diagnostics_print(FILE *stream, const Diagnostics *diagnostics, bool warnings, bool remarks) {
    bool shown = true;
    vector_each(diagnostic, &diagnostics->list) {
        Severity severity = diagnostic->severity;
        if (severity != SEVERITY_NOTE)
            shown = severity == SEVERITY_ERROR ||
                    ((severity == SEVERITY_WARNING ? warnings : remarks) &&
                     !is_repeat(diagnostics, diagnostic));
        if (shown)
            diagnostic_print(stream, diagnostic);
    }
}
