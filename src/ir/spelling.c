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

/* The last name before the types in a mangled one, as in _ZN4mesh4fluxEd. */
static const char *demangled(Arena *arena, const char *symbol) {
    const char *name = symbol, *at = symbol + 2;
    bool is_nested = *at == 'N';
    for (at += strspn(at, "NKLRO"), at += starts_with(at, "St") ? 2 : 0;
         *at >= '1' && *at <= '9';) {
        size_t length = 0;
        for (; *at >= '0' && *at <= '9'; at++)
            length = length * 10 + (size_t)(*at - '0');
        length = strnlen(at, length);
        name = arena_substring(arena, at, length);
        at += length;
        if (!is_nested)
            break;
    }
    return is_nested && *at >= 'a' && *at <= 'z' ? "operator" : name;
}

const char *spell_symbol(Arena *arena, const char *symbol, const char *file) {
    if (starts_with(symbol, "_Z"))
        return demangled(arena, symbol);
    if (!is_fortran_file(file))
        return arena_string(arena, symbol);
    const char *name = symbol;
    for (const char *scope; (scope = strstr(name, "_MOD_"));)
        name = scope + strlen("_MOD_");
    size_t length = strlen(name);
    bool is_external = name == symbol && length > 1 && name[length - 1] == '_';
    return arena_substring(arena, name, length - is_external);
}

const char *ir_no_device_code(Arena *arena, const char *function, const char *file) {
    const char *advice =
        is_fortran_file(file)
            ? "put '!$acc routine seq' in its definition, and compile that with heddlefc"
        : starts_with(function, "_Z")
            ? "put '#pragma acc routine seq' before its definition, and compile that with heddlec++"
            : "compile the file that defines it with heddlecc -acc; if that is "
              "done, put '#pragma acc routine seq' before its definition, which "
              "shows what a device cannot run";
    return arena_format(arena, "no device code for '%s': %s", spell_symbol(arena, function, file),
                        advice);
}
