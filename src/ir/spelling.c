#include "ir/spelling.h"

#include "base/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_suffix(const char *file, const char *suffixes) {
    const char *dot = file ? strrchr(file, '.') : NULL;
    char suffix[8];
    return dot && snprintf(suffix, sizeof suffix, "%.*s", (int)strcspn(dot, ":"), dot) > 0 &&
           word_matches(suffix, suffixes);
}

bool is_fortran_file(const char *file) {
    return has_suffix(file, FORTRAN_SUFFIXES);
}

bool is_cxx_file(const char *file) {
    return has_suffix(file, CXX_SUFFIXES);
}

const char *directive_sentinel(const char *file) {
    return is_fortran_file(file) ? "!$" : "#pragma ";
}

const char *spell_place(Arena *arena, const char *place, const char *file) {
    Text text = {.arena = arena};
    if (!place || !is_fortran_file(file))
        return place;
    for (char *at = (char *)place; *at; at++) {
        if (*at == '[')
            text_format(&text, "(element %lld)", strtoll(at + 1, &at, 10) + 1);
        else if (!starts_with(at, ".%"))
            text_add_bytes(&text, at, 1);
    }
    return text_string(&text);
}

const char *ir_no_device_code(Arena *arena, const char *function, const char *file) {
    return arena_format(arena, "no device code for '%s': %s", function,
                        is_fortran_file(file)
                            ? "put '!$acc routine seq' in its definition, and compile that with "
                              "heddlefc"
                            : "compile the file that defines it with heddlecc -acc; if that is "
                              "done, put '#pragma acc routine seq' before its definition, which "
                              "shows what a device cannot run");
}
