/* CUDA's complex support code agrees with the host's arithmetic and library. */
#include "emit_support.h"

#include <complex.h>
#include <float.h>

enum { TRIALS = 20000 };

static const double specials[] = {0, -0.0, 1, -1, 2, -0.5, INFINITY, -INFINITY, NAN};
enum { SPECIALS = sizeof specials / sizeof *specials };

static double random_part(unsigned *seed, int widest_exponent) {
    if (rand_r(seed) % 8 == 0)
        return specials[rand_r(seed) % 6];
    int reach = rand_r(seed) % 4 ? 3 : widest_exponent;
    return ldexp((double)(int64_t)random_bits(seed), rand_r(seed) % (2 * reach + 1) - reach - 63);
}

static bool is_close(long double got, long double want, long double error) {
    if (isnan(want) || isnan(got))
        return isnan(want) && isnan(got);
    return got == want || (isfinite(want) && fabsl(got - want) <= error);
}

/* Each part may be off by `units` of the last place of the larger. */
static void check(const char *what, hd_c64 z, hd_c64 got, double complex want, double units) {
    double size = fmax(fabs(creal(want)), fabs(cimag(want)));
    double error = units ? units * fmax(DBL_EPSILON * size, DBL_TRUE_MIN) : 0;
    if (isnan(creal(want)) && isinf(got.imag)) /* C leaves this sign open */
        got.imag = copysign(got.imag, cimag(want));
    if (!is_close(got.real, creal(want), error) || !is_close(got.imag, cimag(want), error))
        fail_msg("%s of (%a, %a) gives (%a, %a), not (%a, %a)", what, z.real, z.imag, got.real,
                 got.imag, creal(want), cimag(want));
}

static void check_arithmetic(hd_c64 z, hd_c64 w) {
    double complex a = __builtin_complex(z.real, z.imag), b = __builtin_complex(w.real, w.imag);
    check("*", z, hd_c64_mul(z, w), a * b, 0);
    check("/", z, hd_c64_div(z, w), a / b, 0);
    hd_c32 x = hd_c32_from_c64(z), y = hd_c32_from_c64(w);
    check("float *", z, hd_c64_from_c32(hd_c32_mul(x, y)), (float complex)a * (float complex)b, 0);
    /* Older libraries divide floats in another way. */
    check("float /", z, hd_c64_from_c32(hd_c32_div(x, y)), (float complex)a / (float complex)b,
          0x1p31);
    hd_c80 p = hd_c80_from_c64(z), q = hd_c80_from_c64(w);
    hd_c80 product = hd_c80_mul(p, q), quotient = hd_c80_div(p, q);
    long double complex wide = a, times = wide * b, over = wide / b;
    assert_true(is_close(native(product.real), creall(times), 0));
    assert_true(is_close(native(product.imag), cimagl(times), 0));
    assert_true(is_close(native(quotient.real), creall(over), 0));
    assert_true(is_close(native(quotient.imag), cimagl(over), 0));
}

static void arithmetic(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        double parts[4];
        for (int k = 0, rest = trial; k < 4; k++, rest /= SPECIALS)
            parts[k] = trial < TRIALS / 2 ? specials[rest % SPECIALS] : random_part(&seed, 30);
        check_arithmetic(hd_c64_complex(parts[0], parts[1]), hd_c64_complex(parts[2], parts[3]));
    }
    hd_c64 huge = {DBL_MAX, DBL_MAX}, tiny = {DBL_TRUE_MIN, 3 * DBL_TRUE_MIN};
    check("/", huge, hd_c64_div(huge, huge), 1, 0);
    check("/", tiny, hd_c64_div(tiny, tiny), 1, 0);
}

#define CHECK_FUNCTION(name) check(#name, z, hd_##name(z), name(a), 8)

static void check_functions(hd_c64 z) {
    double complex a = __builtin_complex(z.real, z.imag);
    CHECK_FUNCTION(cproj);
    CHECK_FUNCTION(csqrt);
    CHECK_FUNCTION(cexp);
    CHECK_FUNCTION(clog);
    CHECK_FUNCTION(csin);
    CHECK_FUNCTION(ccos);
    CHECK_FUNCTION(ctan);
    CHECK_FUNCTION(csinh);
    CHECK_FUNCTION(ccosh);
    CHECK_FUNCTION(ctanh);
    CHECK_FUNCTION(casin);
    CHECK_FUNCTION(cacos);
    CHECK_FUNCTION(catan);
    CHECK_FUNCTION(casinh);
    CHECK_FUNCTION(cacosh);
    CHECK_FUNCTION(catanh);
}

static void functions(void **state) {
    (void)state;
    unsigned seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        int reach = trial % 2 ? 12 : 1023;
        hd_c64 z = {.real = random_part(&seed, reach)};
        z.imag = random_part(&seed, reach);
        check_functions(z);
        if (reach < 1023)
            check("cpow", z, hd_cpow(z, hd_c64_complex(1.5, -0.5)),
                  cpow(__builtin_complex(z.real, z.imag), 1.5 - 0.5 * I), 64);
    }
}

static void functions_of_infinities_and_nans(void **state) {
    (void)state;
    for (int k = 0; k < SPECIALS * SPECIALS; k++)
        check_functions(hd_c64_complex(specials[k / SPECIALS], specials[k % SPECIALS]));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(arithmetic), cmocka_unit_test(functions),
                                       cmocka_unit_test(functions_of_infinities_and_nans)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
