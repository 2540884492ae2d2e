/* How the compiler's diagnostics reach the user of a running program. */
#include "jit/jit_region.h"

#include "base/log.h"
#include "base/scoped.h"
#include "base/table.h"
#include "jit/observer.h"

#include <pthread.h>
#include <stdarg.h>

DeviceError report_diagnostics(const Diagnostics *diagnostics) {
    static _Thread_local char message[4096];
    vector_each(diagnostic, &diagnostics->list) {
        if (diagnostic->severity != SEVERITY_ERROR)
            continue;
        Location at = diagnostic->at;
        if (at.file)
            snprintf(message, sizeof message, "%s:%d: %s", at.file, at.line, diagnostic->message);
        else
            snprintf(message, sizeof message, "%s", diagnostic->message);
        return message;
    }
    if (!observer || !observer->withholds || !observer->withholds(diagnostics))
        diagnostics_print(stderr, diagnostics, true, log_enabled(LOG_PLAN));
    return NULL;
}

bool is_refusal_heard(bool was_asked) {
    return was_asked || log_enabled(LOG_PLAN);
}

static bool is_news(Location at, const char *message) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Table said;
    char key[1024];
    snprintf(key, sizeof key, "%d %s %s", at.line, message, at.file ? at.file : "");
    HOLD(&lock);
    if (table_find(&said, key, strlen(key)))
        return false;
    said.arena = said.arena ? said.arena : arena_create();
    *table_place(&said, key, strlen(key)) = &said;
    return true;
}

void report_refusal(bool was_asked, Location at, const char *format, ...) {
    if (!is_refusal_heard(was_asked))
        return;
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    Diagnostic refusal = {was_asked ? SEVERITY_WARNING : SEVERITY_REMARK, at, .message = message};
    if (is_news(at, message))
        report_diagnostics(&(Diagnostics){.list = {&refusal, 1, 1}});
}

void report_unfused(bool was_asked, Location at, int line, const char *reason) {
    report_refusal(was_asked, at, "%snot fused with the loop at line %d: at this launch, %s",
                   was_asked ? "'fuse' is dropped; " : "", line, reason);
}

void report_dropped_options(Arena *arena, const Guard *guard, const Situation *situation,
                            OptionHistory *history, OptionSet fixed) {
    for (int k = 0; k < guard->option_count; k++) {
        if (!guard->options[k].requested || (fixed | history->dropped) >> k & 1)
            continue;
        const char *reason = why_request_is_open(arena, guard, situation, history->unsteady, k);
        if (!reason)
            continue;
        history->dropped |= (OptionSet)1 << k;
        report_refusal(true, guard->kernel->at, "specialize(%s) is dropped: at this launch, %s",
                       guard->region->parameters.items[guard->options[k].parameter].name, reason);
    }
}
