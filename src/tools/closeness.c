#include "tools/closeness.h"

#include "ir/evaluate.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const double single_tolerance = 1e-4, double_tolerance = 1e-9;
static const double input_roundings = 16, most_summing_error = 0.1;

IrType element_type(IrType type) {
    return ir_is_complex(type) ? ir_part_type(type) : type;
}

static long double real_at(IrType type, const void *bytes) {
    union {
        float single;
        double plain;
        long double extended;
    } value = {.extended = 0};
    if (type == IR_F32)
        memcpy(&value, bytes, sizeof value.single);
    else if (type == IR_F64)
        memcpy(&value, bytes, sizeof value.plain);
    else
        memcpy(&value, bytes, sizeof value.extended);
    return type == IR_F32 ? value.single : type == IR_F64 ? value.plain : value.extended;
}

double magnitude_of(IrType type, const void *value) {
    if (ir_is_complex(type)) {
        IrType part = ir_part_type(type);
        return fmax(magnitude_of(part, value),
                    magnitude_of(part, (const char *)value + ir_type_bytes(part)));
    }
    double size = ir_is_real(type) ? fabs((double)real_at(type, value)) : 0;
    /* The very largest are what searches for a minimum start from. */
    return size < (type == IR_F32 ? 1e30 : 1e300) ? size : 0;
}

bool values_agree(IrType type, const void *expected, const void *actual, Allowance allowance) {
    if (!ir_is_real(type))
        return memcmp(expected, actual, (size_t)ir_type_bytes(type)) == 0;
    long double a = real_at(type, expected), b = real_at(type, actual);
    if (!isfinite(a) || !isfinite(b))
        return a == b || (isnan(a) && isnan(b));
    long double size = fmaxl(fmaxl(fabsl(a), fabsl(b)), allowance.scale);
    if (allowance.tolerance >= 0)
        return fabsl(a - b) <= allowance.tolerance * size;
    double rounding = type == IR_F32 ? FLT_EPSILON : DBL_EPSILON;
    double tolerance = (type == IR_F32 ? single_tolerance : double_tolerance) +
                       fmin(rounding * allowance.terms, most_summing_error);
    return fabsl(a - b) <= tolerance * size + (input_roundings + sqrt(allowance.terms)) * rounding *
                                                  allowance.input;
}

/* Integers and pointers read as subnormal numbers, so they must be equal. */
static bool agree_as(IrType type, const char *expected, const char *actual, double tolerance) {
    return fabsl(real_at(type, expected)) >= (type == IR_F32 ? FLT_MIN : DBL_MIN) &&
           values_agree(type, expected, actual, (Allowance){.tolerance = tolerance});
}

bool bytes_agree(const void *expected, const void *actual, size_t bytes, double tolerance) {
    if (bytes == sizeof(double) && agree_as(IR_F64, expected, actual, tolerance))
        return true;
    for (size_t at = 0; at < bytes; at += sizeof(float)) {
        const char *a = (const char *)expected + at, *b = (const char *)actual + at;
        size_t count = bytes - at < sizeof(float) ? bytes - at : sizeof(float);
        if (memcmp(a, b, count) != 0 &&
            (count < sizeof(float) || !agree_as(IR_F32, a, b, tolerance)))
            return false;
    }
    return true;
}

const char *value_text(Arena *arena, IrType type, const void *value) {
    if (ir_is_real(type))
        return arena_format(arena, "%.*Lg", type == IR_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
                            real_at(type, value));
    int64_t bits = 0;
    memcpy(&bits, value, (size_t)ir_type_bytes(type));
    if (ir_is_signed(type))
        return arena_format(arena, "%lld", (long long)ir_wrap(type, bits));
    return arena_format(arena, type == IR_POINTER ? "0x%llx" : "%llu", (unsigned long long)bits);
}
