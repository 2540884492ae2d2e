/* Type-generic math (C11 7.25), in terms of _Generic.
 *
 * GCC's own header expands to a builtin that only GCC can type, and heddle reads programs with
 * libclang. */
#ifndef HEDDLE_TGMATH_H
#define HEDDLE_TGMATH_H

#include <complex.h>
#include <math.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses) */
/* clang-format off */

/* A value of the type that the argument counts as: integers count as double. */
#define __tg_kind(x)                                                                               \
    (__extension__ _Generic((x), float: 0.0F, long double: 0.0L,                                   \
                            float _Complex: (float _Complex)0,                                     \
                            double _Complex: (double _Complex)0,                                   \
                            long double _Complex: (long double _Complex)0, default: 0.0))

#define __tg_real(name, kind)                                                                      \
    (__extension__ _Generic((kind), float: name##f, long double: name##l, default: name))

#define __tg_complex(name, kind)                                                                   \
    (__extension__ _Generic((kind), float: name##f, float _Complex: name##f, long double: name##l, \
                            long double _Complex: name##l, default: name))

#define __tg_any(name, complex_name, kind)                                                         \
    (__extension__ _Generic((kind), float: name##f, long double: name##l,                          \
                            float _Complex: complex_name##f, double _Complex: complex_name,        \
                            long double _Complex: complex_name##l, default: name))

/* clang-format on */

#define acos(x) __tg_any(acos, cacos, x)(x)
#define asin(x) __tg_any(asin, casin, x)(x)
#define atan(x) __tg_any(atan, catan, x)(x)
#define acosh(x) __tg_any(acosh, cacosh, x)(x)
#define asinh(x) __tg_any(asinh, casinh, x)(x)
#define atanh(x) __tg_any(atanh, catanh, x)(x)
#define cos(x) __tg_any(cos, ccos, x)(x)
#define sin(x) __tg_any(sin, csin, x)(x)
#define tan(x) __tg_any(tan, ctan, x)(x)
#define cosh(x) __tg_any(cosh, ccosh, x)(x)
#define sinh(x) __tg_any(sinh, csinh, x)(x)
#define tanh(x) __tg_any(tanh, ctanh, x)(x)
#define exp(x) __tg_any(exp, cexp, x)(x)
#define log(x) __tg_any(log, clog, x)(x)
#define sqrt(x) __tg_any(sqrt, csqrt, x)(x)
#define fabs(x) __tg_any(fabs, cabs, x)(x)
#define pow(x, y) __tg_any(pow, cpow, __tg_kind(x) + __tg_kind(y))(x, y)

#define cbrt(x) __tg_real(cbrt, x)(x)
#define ceil(x) __tg_real(ceil, x)(x)
#define erf(x) __tg_real(erf, x)(x)
#define erfc(x) __tg_real(erfc, x)(x)
#define exp2(x) __tg_real(exp2, x)(x)
#define expm1(x) __tg_real(expm1, x)(x)
#define floor(x) __tg_real(floor, x)(x)
#define ilogb(x) __tg_real(ilogb, x)(x)
#define lgamma(x) __tg_real(lgamma, x)(x)
#define llrint(x) __tg_real(llrint, x)(x)
#define llround(x) __tg_real(llround, x)(x)
#define log10(x) __tg_real(log10, x)(x)
#define log1p(x) __tg_real(log1p, x)(x)
#define log2(x) __tg_real(log2, x)(x)
#define logb(x) __tg_real(logb, x)(x)
#define lrint(x) __tg_real(lrint, x)(x)
#define lround(x) __tg_real(lround, x)(x)
#define nearbyint(x) __tg_real(nearbyint, x)(x)
#define rint(x) __tg_real(rint, x)(x)
#define round(x) __tg_real(round, x)(x)
#define tgamma(x) __tg_real(tgamma, x)(x)
#define trunc(x) __tg_real(trunc, x)(x)

#define frexp(x, y) __tg_real(frexp, x)(x, y)
#define ldexp(x, y) __tg_real(ldexp, x)(x, y)
#define nexttoward(x, y) __tg_real(nexttoward, x)(x, y)
#define scalbln(x, y) __tg_real(scalbln, x)(x, y)
#define scalbn(x, y) __tg_real(scalbn, x)(x, y)

#define atan2(x, y) __tg_real(atan2, __tg_kind(x) + __tg_kind(y))(x, y)
#define copysign(x, y) __tg_real(copysign, __tg_kind(x) + __tg_kind(y))(x, y)
#define fdim(x, y) __tg_real(fdim, __tg_kind(x) + __tg_kind(y))(x, y)
#define fmax(x, y) __tg_real(fmax, __tg_kind(x) + __tg_kind(y))(x, y)
#define fmin(x, y) __tg_real(fmin, __tg_kind(x) + __tg_kind(y))(x, y)
#define fmod(x, y) __tg_real(fmod, __tg_kind(x) + __tg_kind(y))(x, y)
#define hypot(x, y) __tg_real(hypot, __tg_kind(x) + __tg_kind(y))(x, y)
#define nextafter(x, y) __tg_real(nextafter, __tg_kind(x) + __tg_kind(y))(x, y)
#define remainder(x, y) __tg_real(remainder, __tg_kind(x) + __tg_kind(y))(x, y)
#define remquo(x, y, z) __tg_real(remquo, __tg_kind(x) + __tg_kind(y))(x, y, z)
#define fma(x, y, z) __tg_real(fma, __tg_kind(x) + __tg_kind(y) + __tg_kind(z))(x, y, z)

#define carg(x) __tg_complex(carg, x)(x)
#define cimag(x) __tg_complex(cimag, x)(x)
#define conj(x) __tg_complex(conj, x)(x)
#define cproj(x) __tg_complex(cproj, x)(x)
#define creal(x) __tg_complex(creal, x)(x)

/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

#endif
