#include "ir/spelling.h"

#include "base/words.h"

#include <stdio.h>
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

const char *ir_no_device_code(Arena *arena, const char *function, const char *file) {
    return arena_format(arena, "no device code for '%s': %s", function,
                        is_fortran_file(file)
                            ? "put '!$acc routine seq' in its definition, and compile that with "
                              "heddlefc"
                            : "compile the file that defines it with heddlecc -acc; if that is "
                              "done, put '#pragma acc routine seq' before its definition, which "
                              "shows what a device cannot run");
}
