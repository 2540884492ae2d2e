/* Support code for the host compiler. Only fast math includes a header, which takes time. */

typedef long hd_i64;
typedef unsigned long hd_u64;
typedef long double hd_f80;
typedef float _Complex hd_c32;
typedef double _Complex hd_c64;
typedef long double _Complex hd_c80;
#define HD_INLINE static inline __attribute__((always_inline))

/* Memory has no types, so any access may alias any other. */
#define HD_IN_MEMORY(type) typedef type __attribute__((may_alias)) type##_in_memory
HD_IN_MEMORY(hd_i8);
HD_IN_MEMORY(hd_u8);
HD_IN_MEMORY(hd_i16);
HD_IN_MEMORY(hd_u16);
HD_IN_MEMORY(hd_i32);
HD_IN_MEMORY(hd_u32);
HD_IN_MEMORY(hd_i64);
HD_IN_MEMORY(hd_u64);
HD_IN_MEMORY(hd_f32);
HD_IN_MEMORY(hd_f64);
HD_IN_MEMORY(hd_f80);
HD_IN_MEMORY(hd_c32);
HD_IN_MEMORY(hd_c64);
HD_IN_MEMORY(hd_c80);
HD_IN_MEMORY(hd_ptr);
#define HD_LOAD(type, address) (*(type##_in_memory *)(address))
#define HD_LOAD_VOLATILE(type, address) (*(volatile type##_in_memory *)(address))
#define HD_STORE(type, address, value) (*(type##_in_memory *)(address) = (value))
#define HD_STORE_VOLATILE(type, address, value) (*(volatile type##_in_memory *)(address) = (value))

typedef hd_u32 __attribute__((vector_size(8), may_alias)) hd_u32x2, hd_u32x2_in_memory;
typedef hd_u32 __attribute__((vector_size(16), may_alias)) hd_u32x4, hd_u32x4_in_memory;
typedef hd_u64 __attribute__((vector_size(16), may_alias)) hd_u64x2, hd_u64x2_in_memory;
#define HD_LOAD_WIDE HD_LOAD
#define HD_STORE_WIDE HD_STORE

#define HD_STRING(name) static const char name[] __attribute__((aligned(16)))

#ifdef __FP_FAST_FMAF
#define hd_f32_fma __builtin_fmaf
#else
#define hd_f32_fma(a, b, c) ((a) * (b) + (c))
#endif

#ifdef __FP_FAST_FMA
#define hd_f64_fma __builtin_fma
#else
#define hd_f64_fma(a, b, c) ((a) * (b) + (c))
#endif

/* With fast math a function is called as the C library declares it, with its vector forms. */
#ifndef __FAST_MATH__
#define __FAST_MATH__ 1
#endif
#include <math.h>
#define HD_FAST(function) function

/* For a value on its way to an integer. With -fno-trapping-math, GCC 12 folds (float)(int)x to
 * truncf(x), which gives -0.0 for an x from 0 down to just above -1. Those lose their sign here;
 * a branch would keep the loop from being vectorized. */
#ifdef __NO_TRAPPING_MATH__
#define HD_NO_MINUS_ZERO(x, copysign, almost_one) copysign(x, (x) + (almost_one))
#else
#define HD_NO_MINUS_ZERO(x, copysign, almost_one) (x)
#endif

HD_INLINE hd_f32 hd_f32_no_minus_zero(hd_f32 x) {
    return HD_NO_MINUS_ZERO(x, __builtin_copysignf, 0x1.fffffep-1F);
}

HD_INLINE hd_f64 hd_f64_no_minus_zero(hd_f64 x) {
    return HD_NO_MINUS_ZERO(x, __builtin_copysign, 0x1.fffffffffffffp-1);
}

HD_INLINE hd_f80 hd_f80_min(hd_f80 a, hd_f80 b) {
    return b < a ? b : a;
}

HD_INLINE hd_f80 hd_f80_max(hd_f80 a, hd_f80 b) {
    return b > a ? b : a;
}

/* Inline, so that loops vectorize, and all versions of a kernel agree on the sign of a zero. */
#define HD_DEFINE_EXTREMUM(type, name, wins)                                                       \
    HD_INLINE type name(type a, type b) {                                                          \
        return wins(a, b) | (b != b) ? a : b;                                                      \
    }

HD_DEFINE_EXTREMUM(hd_f32, hd_fminf, __builtin_isless)
HD_DEFINE_EXTREMUM(hd_f64, hd_fmin, __builtin_isless)
HD_DEFINE_EXTREMUM(hd_f32, hd_fmaxf, __builtin_isgreater)
HD_DEFINE_EXTREMUM(hd_f64, hd_fmax, __builtin_isgreater)

/* Its argument, which the compiler can no longer take for a constant. */
#define HD_DEFINE_HIDDEN(type, name)                                                               \
    HD_INLINE type name(type value) {                                                              \
        __asm__("" : "+g"(value));                                                                 \
        return value;                                                                              \
    }

HD_DEFINE_HIDDEN(hd_f32, hd_hiddenf)
HD_DEFINE_HIDDEN(hd_f64, hd_hidden)

/* To GCC, the type of a load differs from that of a constant. */
#define hd_c32_complex(real, imag) __builtin_complex((float)(real), (float)(imag))
#define hd_c64_complex(real, imag) __builtin_complex((double)(real), (double)(imag))
#define hd_c80_complex(real, imag) __builtin_complex((long double)(real), (long double)(imag))
#define hd_memcpy __builtin_memcpy
#define hd_memset __builtin_memset
#define hd_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define hd_acc_on_device(type) ((type) == 2 /* acc_device_host */)
#define hd_isnan __builtin_isnan
#define hd_isnanf __builtin_isnan
#define hd_isnanl __builtin_isnan
#define hd_isinf __builtin_isinf_sign
#define hd_isinff __builtin_isinf_sign
#define hd_isinfl __builtin_isinf_sign
#define hd_isfinitef __builtin_isfinite
#define hd_isfinitel __builtin_isfinite
#define hd_isnormalf __builtin_isnormal
#define hd_isnormall __builtin_isnormal
#define hd_signbit(x) (__builtin_signbit(x) != 0)
#define hd_signbitf hd_signbit
#define hd_signbitl hd_signbit

/* Not every compiler has builtins for these. */
#define HD_DEFINE_FROM_LIBC(result, name, symbol, ...) result name(__VA_ARGS__) __asm__(#symbol);

HD_DEFINE_FROM_LIBC(void, hd___assert_fail, __assert_fail, hd_ptr, hd_ptr, hd_u32, hd_ptr)
HD_DEFINE_FROM_LIBC(hd_i32, hd_puts, puts, hd_ptr)
HD_DEFINE_FROM_LIBC(hd_i32, hd_putchar, putchar, hd_i32)
HD_DEFINE_FROM_LIBC(void, hd_sincos, sincos, hd_f64, hd_ptr, hd_ptr)
HD_DEFINE_FROM_LIBC(void, hd_sincosf, sincosf, hd_f32, hd_ptr, hd_ptr)
HD_DEFINE_FROM_LIBC(hd_f64, hd_exp10, exp10, hd_f64)
HD_DEFINE_FROM_LIBC(hd_f32, hd_exp10f, exp10f, hd_f32)
HD_DEFINE_FROM_LIBC(hd_f64, hd_j0, j0, hd_f64)
HD_DEFINE_FROM_LIBC(hd_f32, hd_j0f, j0f, hd_f32)
HD_DEFINE_FROM_LIBC(hd_f64, hd_j1, j1, hd_f64)
HD_DEFINE_FROM_LIBC(hd_f32, hd_j1f, j1f, hd_f32)
HD_DEFINE_FROM_LIBC(hd_f64, hd_jn, jn, hd_i32, hd_f64)
HD_DEFINE_FROM_LIBC(hd_f32, hd_jnf, jnf, hd_i32, hd_f32)
HD_DEFINE_FROM_LIBC(hd_f64, hd_y0, y0, hd_f64)
HD_DEFINE_FROM_LIBC(hd_f32, hd_y0f, y0f, hd_f32)
HD_DEFINE_FROM_LIBC(hd_f64, hd_y1, y1, hd_f64)
HD_DEFINE_FROM_LIBC(hd_f32, hd_y1f, y1f, hd_f32)
HD_DEFINE_FROM_LIBC(hd_f64, hd_yn, yn, hd_i32, hd_f64)
HD_DEFINE_FROM_LIBC(hd_f32, hd_ynf, ynf, hd_i32, hd_f32)

/* What launch programs call of heddle_abi.h. */

HD_DEFINE_FROM_LIBC(void, hd_run, heddle_host_run, hd_ptr, hd_ptr, hd_i64, hd_f64, hd_f64)
HD_DEFINE_FROM_LIBC(hd_i32, hd_may_reach, heddle_host_may_reach, hd_ptr, hd_ptr, hd_ptr, hd_i32,
                    hd_i32)
HD_DEFINE_FROM_LIBC(void, hd_check_calls, heddle_check_calls, hd_ptr)
/* Pure, in that a second call for the address does nothing until another kernel is launched. */
extern __attribute__((pure)) hd_ptr hd_settled(hd_ptr) __asm__("heddle_host_settled");

static void hd_check_calls_once(hd_ptr module) {
    static _Atomic int done;
    if (!done) {
        hd_check_calls(module);
        done = 1;
    }
}

/* See IrEffort. GCC before 12 forgets the command line's options under this attribute. */
#define HD_OPTIMIZE(...) __attribute__((optimize(__VA_ARGS__, "fp-contract=off", "no-math-errno")))
#define HD_LEAST_EFFORT HD_OPTIMIZE("Og") /* -O0 would slow a tiny launch by a twentieth */
#define HD_LITTLE_EFFORT __attribute__((noinline)) HD_OPTIMIZE("O1")
#define HD_UNTRACED_EFFORT __attribute__((noinline)) HD_OPTIMIZE("O1", "no-tree-pta")

/* Without the first of these, GCC leaves the upper halves of AVX's registers in use. */
#ifdef __AVX__
#define HD_TIDY_CODE "expensive-optimizations", "peephole2", "caller-saves"
#else
#define HD_TIDY_CODE "peephole2", "caller-saves"
#endif

/* The rest of -O2 is for branches, calls and structs. It leaves these loops as they are, and takes
 * a third of the time. */
#ifdef HD_OPTIMIZES_FULLY
#define HD_LOOP_EFFORT
#else
#define HD_LOOP_EFFORT                                                                             \
    HD_OPTIMIZE("O1", "tree-vectorize", "tree-loop-distribute-patterns", "align-loops",            \
                "align-jumps", "align-functions", HD_TIDY_CODE, "no-thread-jumps", "no-tree-sink", \
                "no-tree-slsr", "no-tree-sra", "no-tree-bit-ccp", "no-tree-dse",                   \
                "no-tree-copy-prop", "no-tree-loop-ivcanon", "no-shrink-wrap", "no-ipa-modref",    \
                "no-ipa-pure-const")
#endif

/* Each kernel finds its share with these, which are quicker to compile than common.h's. */
#define HD_CHOOSE(a, b, wins)                                                                      \
    ({                                                                                             \
        hd_i64 hd_a = (a), hd_b = (b);                                                             \
        hd_b wins hd_a ? hd_b : hd_a;                                                              \
    })
#define hd_i64_min(a, b) HD_CHOOSE(a, b, <)
#define hd_i64_max(a, b) HD_CHOOSE(a, b, >)

/* Clang otherwise takes traps to be masked, and computes what a condition rules out. */
#ifdef __clang__
#define HD_KEEPS_TRAPS _Pragma("clang fp exceptions(maytrap)")
#else
#define HD_KEEPS_TRAPS
#endif

static __attribute__((cold, noreturn)) void hd___heddle_no_memory(hd_ptr message, hd_u64 bytes) {
    extern int hd_dprintf(int, const char *, ...) __asm__("dprintf");
    extern int hd_fflush(void *) __asm__("fflush");
    hd_fflush(0);
    hd_dprintf(2, "%s of %lu bytes\n", message, bytes);
    __builtin__exit(1);
}

#define HD_DEFINE_ATOMIC(type, name, builtin)                                                      \
    HD_INLINE type name(hd_ptr address, type value) {                                              \
        return builtin((type *)address, value, __ATOMIC_SEQ_CST);                                  \
    }

HD_DEFINE_ATOMIC(hd_u32, hd_u32_atomic_add, __atomic_fetch_add)
HD_DEFINE_ATOMIC(hd_u64, hd_u64_atomic_add, __atomic_fetch_add)
HD_DEFINE_ATOMIC(hd_u32, hd_u32_atomic_and, __atomic_fetch_and)
HD_DEFINE_ATOMIC(hd_u64, hd_u64_atomic_and, __atomic_fetch_and)
HD_DEFINE_ATOMIC(hd_u32, hd_u32_atomic_or, __atomic_fetch_or)
HD_DEFINE_ATOMIC(hd_u64, hd_u64_atomic_or, __atomic_fetch_or)
HD_DEFINE_ATOMIC(hd_u32, hd_u32_atomic_xor, __atomic_fetch_xor)
HD_DEFINE_ATOMIC(hd_u64, hd_u64_atomic_xor, __atomic_fetch_xor)
HD_DEFINE_ATOMIC(hd_u32, hd_u32_atomic_exchange, __atomic_exchange_n)
HD_DEFINE_ATOMIC(hd_u64, hd_u64_atomic_exchange, __atomic_exchange_n)

#define HD_DEFINE_SWAP_IF(type, name)                                                              \
    HD_INLINE type name(hd_ptr address, type expected, type value) {                               \
        __atomic_compare_exchange_n((type *)address, &expected, value, 0, __ATOMIC_SEQ_CST,        \
                                    __ATOMIC_SEQ_CST);                                             \
        return expected;                                                                           \
    }

HD_DEFINE_SWAP_IF(hd_u8, hd_u8_atomic_swap_if)
HD_DEFINE_SWAP_IF(hd_u16, hd_u16_atomic_swap_if)
HD_DEFINE_SWAP_IF(hd_u32, hd_u32_atomic_swap_if)
HD_DEFINE_SWAP_IF(hd_u64, hd_u64_atomic_swap_if)

/* Weak, so that all objects of a program share the locks; their number and choice are fixed. */
__attribute__((weak)) char heddle_atomic_locks[64][64];
HD_INLINE char *hd_lock_of(hd_ptr address) {
    return heddle_atomic_locks[(hd_u64)address / 16 % 64];
}
HD_INLINE void hd_lock(hd_ptr address) {
    extern int hd_yield(void) __asm__("sched_yield");
    while (__atomic_test_and_set(hd_lock_of(address), __ATOMIC_ACQUIRE))
        hd_yield();
}
HD_INLINE void hd_unlock(hd_ptr address) {
    __atomic_clear(hd_lock_of(address), __ATOMIC_RELEASE);
}
