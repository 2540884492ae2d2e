/* The software long double gives the bits that the host's x87 gives. */
#include "emit_support.h"

enum { TRIALS = 100000 };

/* Runs of equal bits and exponents near the ends of each format find ties, carries and denormals. */
static long double random_value(unsigned *seed) {
    static const int centres[] = {0,     0,    0,     40,   64,   -16383, 16383,
                                  -8200, 8190, -1050, 1023, -140, 127};
    static const long double specials[] = {0, INFINITY, NAN, 1, 0.5, 2.5, 0x1p-16445L};
    uint64_t bits = random_bits(seed);
    int shape = rand_r(seed) % 4, cut = rand_r(seed) % 64;
    bits = shape == 0 ? bits : shape == 1 ? bits << cut : shape == 2 ? ~(bits >> cut) : bits >> cut;
    int exponent = centres[rand_r(seed) % 13] + (rand_r(seed) % 141 - 70) / (1 + rand_r(seed) % 9);
    long double value = rand_r(seed) % 16 ? ldexpl((long double)(bits | 1ULL << 63), exponent - 63)
                                          : specials[rand_r(seed) % 7];
    return rand_r(seed) % 2 ? value : -value;
}

static void check(const char *what, long double a, long double b, long double got,
                  long double want) {
    if (!(isnan(got) && isnan(want)) && memcmp((char *)&got, (char *)&want, 10) != 0)
        fail_msg("%s with a = %La, b = %La gives %La, not %La", what, a, b, got, want);
}

#define SAME(got, want) check(#want, a, b, got, want)
#define SAME_F80(got, want) check(#want, a, b, native(got), want)

static void arithmetic(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int trial = 0; trial < 3 * TRIALS; trial++) {
        long double a = random_value(&seed), b = random_value(&seed);
        if (trial % 8 == 0)
            b = nextafterl(trial % 16 ? a : -a, trial % 3 ? b : a);
        hd_f80 x = soft(a), y = soft(b);
        SAME_F80(hd_f80_add(x, y), a + b);
        SAME_F80(hd_f80_sub(x, y), a - b);
        SAME_F80(hd_f80_mul(x, y), a * b);
        SAME_F80(hd_f80_div(x, y), a / b);
        SAME_F80(hd_f80_neg(x), -a);
        SAME_F80(hd_f80_min(x, y), b < a ? b : a);
        SAME_F80(hd_f80_max(x, y), b > a ? b : a);
        SAME(hd_f80_eq(x, y), a == b);
        SAME(hd_f80_ne(x, y), a != b);
        SAME(hd_f80_lt(x, y), a < b);
        SAME(hd_f80_ge(x, y), a >= b);
    }
}

static void conversions(void **state) {
    (void)state;
    unsigned seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t bits = random_bits(&seed) >> trial % 64;
        long double a = random_value(&seed), b = (long double)bits;
        SAME(hd_f80_to_f64(soft(a)), (double)a);
        SAME(hd_f80_to_f32(soft(a)), (float)a);
        SAME_F80(hd_f80_from_f64((double)a), (double)a);
        SAME_F80(hd_f80_from_u64(bits), bits);
        SAME_F80(hd_f80_from_i64((int64_t)~bits), (int64_t)~bits);
        if (a > -1 && a < 0x1p64L)
            SAME(hd_f80_to_u64(soft(a)), (uint64_t)a);
        if (fabsl(a) < 0x1p62L) {
            SAME((int64_t)hd_f80_to_u64(soft(a)), (int64_t)a);
            SAME((int64_t)hd_lroundl(soft(a)), lroundl(a));
            SAME((int64_t)hd_lrintl(soft(a)), lrintl(a));
        }
    }
}

static void functions(void **state) {
    (void)state;
    unsigned seed = 3;
    for (int trial = 0; trial < TRIALS; trial++) {
        long double a = random_value(&seed), b = random_value(&seed), whole, soft_whole;
        hd_f80 x = soft(a), y = soft(b);
        int power = trial % 2 ? trial % 200 - 100 : trial - TRIALS / 2, exponent, soft_exponent;
        SAME_F80(hd_sqrtl(x), sqrtl(a));
        SAME_F80(hd_fabsl(x), fabsl(a));
        SAME_F80(hd_copysignl(x, y), copysignl(a, b));
        SAME_F80(hd_floorl(x), floorl(a));
        SAME_F80(hd_ceill(x), ceill(a));
        SAME_F80(hd_truncl(x), truncl(a));
        SAME_F80(hd_roundl(x), roundl(a));
        SAME_F80(hd_rintl(x), rintl(a));
        SAME_F80(hd_fdiml(x, y), fdiml(a, b));
        SAME_F80(hd_logbl(x), logbl(a));
        SAME_F80(hd_ldexpl(x, power), ldexpl(a, power));
        SAME_F80(hd_frexpl(x, (hd_ptr)&soft_exponent), frexpl(a, &exponent));
        SAME(soft_exponent, exponent);
        SAME_F80(hd_modfl(x, (hd_ptr)&soft_whole), modfl(a, &whole));
        SAME(soft_whole, whole);
        SAME(hd_ilogbl(x), ilogbl(a));
        SAME(hd_isinfl(x), __builtin_isinf_sign(a));
        SAME(hd_isnormall(x), isnormal(a));
        SAME(hd_nexttoward((double)a, y), nexttoward((double)a, b));
        SAME(hd_nexttowardf((float)a, y), nexttowardf((float)a, b));
        if (a != 0 || b != 0) { /* C leaves the choice between two zeros open */
            SAME_F80(hd_fminl(x, y), fminl(a, b));
            SAME_F80(hd_fmaxl(x, y), fmaxl(a, b));
        }
        if (trial % 10 == 0)
            SAME_F80(hd_fmodl(x, y), fmodl(a, b));
        long double length = native(hd_hypotl(x, y)), want = hypotl(a, b);
        SAME(nextafterl(length, want), want);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(arithmetic), cmocka_unit_test(conversions),
                                       cmocka_unit_test(functions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
