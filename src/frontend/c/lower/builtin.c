/* The table of builtins. */
#include "frontend/c/lower/builtin.h"

#include "base/words.h"
#include "ir/library.h"

#include <string.h>

enum {
    PREFIXED = 1, /* it exists only with "__builtin_" */
    SUFFIXED = 2, /* also with "f" or "l" at its end */
};

static const struct {
    const char *name;
    unsigned spelling;
    Builtin builtin;
} builtins[] = {
    {"isnan", SUFFIXED, {BUILTIN_CLASSIFY, .arguments = 1, .name = "isnan"}},
    {"isinf", SUFFIXED, {BUILTIN_CLASSIFY, .arguments = 1, .name = "isinf"}},
    {"isinf_sign", PREFIXED, {BUILTIN_CLASSIFY, .arguments = 1, .name = "isinf"}},
    {"isfinite", PREFIXED, {BUILTIN_CLASSIFY, .arguments = 1, .name = "isfinite"}},
    {"finite", SUFFIXED, {BUILTIN_CLASSIFY, .arguments = 1, .name = "isfinite"}},
    {"isnormal", PREFIXED, {BUILTIN_CLASSIFY, .arguments = 1, .name = "isnormal"}},
    {"signbit", PREFIXED | SUFFIXED, {BUILTIN_CLASSIFY, .arguments = 1, .name = "signbit"}},
    {"fpclassify", PREFIXED, {BUILTIN_FPCLASSIFY, .arguments = 6}},
    {"isgreater", PREFIXED, {BUILTIN_COMPARE, .arguments = 2, .op = IR_GREATER}},
    {"isgreaterequal", PREFIXED, {BUILTIN_COMPARE, .arguments = 2, .op = IR_GREATER_EQUAL}},
    {"isless", PREFIXED, {BUILTIN_COMPARE, .arguments = 2, .op = IR_LESS}},
    {"islessequal", PREFIXED, {BUILTIN_COMPARE, .arguments = 2, .op = IR_LESS_EQUAL}},
    {"islessgreater", PREFIXED, {BUILTIN_LESS_GREATER, .arguments = 2}},
    {"isunordered", PREFIXED, {BUILTIN_UNORDERED, .arguments = 2}},
    {"huge_val", PREFIXED | SUFFIXED, {BUILTIN_INFINITY, .arguments = 0}},
    {"inf", PREFIXED | SUFFIXED, {BUILTIN_INFINITY, .arguments = 0}},
    {"nan", PREFIXED | SUFFIXED, {BUILTIN_NAN, .arguments = 1}},
    {"creal", SUFFIXED, {BUILTIN_OPERATOR, .arguments = 1, .op = IR_REAL}},
    {"cimag", SUFFIXED, {BUILTIN_OPERATOR, .arguments = 1, .op = IR_IMAGINARY}},
    {"complex", PREFIXED, {BUILTIN_OPERATOR, .arguments = 2, .op = IR_COMPLEX}},
    {"conj", SUFFIXED, {BUILTIN_CONJUGATE, .arguments = 1}},
    {"expect", PREFIXED, {BUILTIN_FIRST_ARGUMENT, .arguments = 1}},
    {"expect_with_probability", PREFIXED, {BUILTIN_FIRST_ARGUMENT, .arguments = 1}},
    {"assume_aligned", PREFIXED, {BUILTIN_FIRST_ARGUMENT, .arguments = 1}},
    {"constant_p", PREFIXED, {BUILTIN_HINT, .arguments = 0}},
    {"prefetch", PREFIXED, {BUILTIN_HINT, .arguments = 0}},
    {"unreachable", PREFIXED, {BUILTIN_HINT, .arguments = 0}},
    {"omp_is_initial_device", 0, {BUILTIN_IS_HOST, .arguments = 0}},
    {"memcpy", 0, {BUILTIN_COPY, .arguments = 3}},
};

static bool is_spelled(const char *name, const char *stem, unsigned spelling) {
    size_t length = strlen(stem);
    if (strncmp(name, stem, length) != 0)
        return false;
    return !name[length] ||
           ((spelling & SUFFIXED) && strchr("fl", name[length]) && !name[length + 1]);
}

Builtin find_builtin(const Symbol *function) {
    static const char prefix[] = "__builtin_";
    const Builtin none = {.kind = BUILTIN_NONE};
    if (function->function->is_defined && !function->function->is_from_system)
        return none;
    bool has_prefix = starts_with(function->name, prefix);
    const char *name = function->name + (has_prefix ? sizeof prefix - 1 : 0);
    for (int k = 0; k < COUNT_OF(builtins); k++)
        if ((has_prefix || !(builtins[k].spelling & PREFIXED)) &&
            is_spelled(name, builtins[k].name, builtins[k].spelling))
            return builtins[k].builtin;
    /* These plain names are the user's to take. */
    if (!has_prefix && word_matches(name, "popcount* parity* clz* ctz* bswap*"))
        return none;
    const IrLibraryFunction *library =
        ir_library_find(has_prefix && strcmp(name, "trap") == 0 ? "abort" : name);
    if (!library)
        return none;
    return (Builtin){BUILTIN_LIBRARY, ir_library_parameter_count(library), .library = library};
}

bool is_pure_builtin(const Symbol *function) {
    Builtin builtin = find_builtin(function);
    if (builtin.kind == BUILTIN_LIBRARY)
        return builtin.library->is_pure;
    return builtin.kind != BUILTIN_NONE && builtin.kind != BUILTIN_COPY;
}
