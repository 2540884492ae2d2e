#include "base/diagnostic.h"

#include <string.h>

void diagnose(Diagnostics *diagnostics, Severity severity, Location at, const char *format, ...) {
    if (!diagnostics)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(diagnostics->arena, format, arguments);
    va_end(arguments);
    vector_push(diagnostics->arena, &diagnostics->list,
                (Diagnostic){severity, at, .message = message});
    diagnostics->error_count += severity == SEVERITY_ERROR;
}

void diagnose_detail(Diagnostics *diagnostics, const char *format, ...) {
    if (!diagnostics)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *detail = arena_vformat(diagnostics->arena, format, arguments);
    va_end(arguments);
    Diagnostic *last = &diagnostics->list.items[diagnostics->list.count - 1];
    last->message = arena_format(diagnostics->arena, "%s%s", last->message, detail);
    last->detail_bytes += strlen(detail);
}

void diagnose_again(Diagnostics *diagnostics, const Diagnostic *said) {
    if (!diagnostics)
        return;
    diagnose(diagnostics, said->severity, said->at, "%s", said->message);
    diagnostics->list.items[diagnostics->list.count - 1].detail_bytes = said->detail_bytes;
}

const char *diagnostic_gist(Arena *arena, const Diagnostic *diagnostic) {
    return arena_substring(arena, diagnostic->message,
                           strlen(diagnostic->message) - diagnostic->detail_bytes);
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

bool diagnostic_is_news(Table *said, const Diagnostic *diagnostic) {
    Location at = diagnostic->at;
    if (!at.file)
        return true;
    Text key = {.arena = said->arena};
    text_format(&key, "%s:%d:%d:%s", at.file, at.line, at.column, diagnostic->message);
    size_t count = said->count;
    table_place(said, key.bytes, key.length);
    return said->count > count;
}

void diagnostics_print(FILE *stream, const Diagnostics *diagnostics, bool warnings, bool remarks) {
    bool shown = true;
    Table said = {.arena = arena_create()};
    vector_each(diagnostic, &diagnostics->list) {
        Severity severity = diagnostic->severity;
        if (severity != SEVERITY_NOTE)
            shown = severity == SEVERITY_ERROR ||
                    ((severity == SEVERITY_WARNING ? warnings : remarks) &&
                     diagnostic_is_news(&said, diagnostic));
        if (shown)
            diagnostic_print(stream, diagnostic);
    }
    arena_destroy(said.arena);
}
