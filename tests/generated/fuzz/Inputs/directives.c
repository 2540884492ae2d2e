/* Fuzzes the scanner of directives. It fails only with a message, and what it finds lies in the
 * text, in order. */
#include "target.h"

#include "frontend/directives/directive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_create();
    Diagnostics diagnostics = {.arena = arena};
    Directives directives = {0};
    const char *text = arena_substring(arena, (const char *)data, size);
    bool scanned = directives_scan(arena, text, size, &(Dialects){.offloads_openmp = true},
                                   &directives, &diagnostics);
    REQUIRE(scanned == (diagnostics.error_count == 0));
    size_t last = 0;
    vector_each(directive, &directives) {
        REQUIRE(last <= directive->start && directive->start <= directive->end);
        REQUIRE(directive->end <= size && directive_name(directive));
        last = directive->end;
    }
    arena_destroy(arena);
    return 0;
}
