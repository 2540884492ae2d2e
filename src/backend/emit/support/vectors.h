/* Support code for vectors of HD_LANES lanes. Macros take each argument once, so that they nest.
 * The builtins are those that GCC and Clang share; their headers would take longer than a kernel.
 */

#define HD_VECTOR(type) type __attribute__((vector_size(sizeof(type) * HD_LANES)))
#define HD_DEFINE_VECTOR(type, name)                                                               \
    typedef HD_VECTOR(type) name;                                                                  \
    typedef name __attribute__((aligned(1), may_alias)) name##_in_memory;

HD_DEFINE_VECTOR(hd_i8, hd_i8v)
HD_DEFINE_VECTOR(hd_u8, hd_u8v)
HD_DEFINE_VECTOR(hd_i16, hd_i16v)
HD_DEFINE_VECTOR(hd_u16, hd_u16v)
HD_DEFINE_VECTOR(hd_i32, hd_i32v)
HD_DEFINE_VECTOR(hd_u32, hd_u32v)
HD_DEFINE_VECTOR(hd_i64, hd_i64v)
HD_DEFINE_VECTOR(hd_u64, hd_u64v)
HD_DEFINE_VECTOR(hd_f32, hd_f32v)
HD_DEFINE_VECTOR(hd_f64, hd_f64v)

#define HD_LANES_AT(type, address) (*(type##_in_memory *)(address))

#if HD_LANES == 2
#define HD_RAMP 0, 1
#elif HD_LANES == 4
#define HD_RAMP 0, 1, 2, 3
#elif HD_LANES == 8
#define HD_RAMP 0, 1, 2, 3, 4, 5, 6, 7
#else
#define HD_RAMP 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#endif

#define HD_BLEND(type, mask, inside, outside)                                                      \
    ({                                                                                             \
        type chosen = (mask);                                                                      \
        (chosen & (type)(inside)) | (~chosen & (type)(outside));                                   \
    })

/* Adds a zero that the compiler cannot see; see hd_f32_no_minus_zero. */
#define HD_UNSEEN(type, vector)                                                                    \
    ({                                                                                             \
        type zero = 0;                                                                             \
        __asm__("" : "+r"(zero));                                                                  \
        (vector) + zero;                                                                           \
    })

#define HD_BITS_BY_LANES(type, mask)                                                               \
    ({                                                                                             \
        type chosen = (mask);                                                                      \
        hd_u32 bits = 0;                                                                           \
        for (int lane = 0; lane < HD_LANES; lane++)                                                \
            bits |= (hd_u32)(chosen[lane] & 1) << lane;                                            \
        bits;                                                                                      \
    })
#define HD_LOAD_BY_LANES(type, address, mask)                                                      \
    ({                                                                                             \
        type chosen = (mask), loaded = {0};                                                        \
        __typeof__(chosen[0]) *first = (void *)(address);                                          \
        for (int lane = 0; lane < HD_LANES; lane++)                                                \
            if (chosen[lane])                                                                      \
                loaded[lane] = first[lane];                                                        \
        loaded;                                                                                    \
    })
#define HD_STORE_BY_LANES(type, address, value, mask)                                              \
    ({                                                                                             \
        type chosen = (mask), stored = (value);                                                    \
        __typeof__(chosen[0]) *first = (void *)(address);                                          \
        for (int lane = 0; lane < HD_LANES; lane++)                                                \
            if (chosen[lane])                                                                      \
                first[lane] = stored[lane];                                                        \
    })

#define HD_LANE_BITS_1(mask) HD_BITS_BY_LANES(hd_i8v, mask)
#define HD_LOAD_MASKED_1(address, mask) HD_LOAD_BY_LANES(hd_i8v, address, mask)
#define HD_STORE_MASKED_1(address, value, mask) HD_STORE_BY_LANES(hd_i8v, address, value, mask)

#define HD_LANE_BITS_2(mask) HD_BITS_BY_LANES(hd_i16v, mask)
#define HD_LOAD_MASKED_2(address, mask) HD_LOAD_BY_LANES(hd_i16v, address, mask)
#define HD_STORE_MASKED_2(address, value, mask) HD_STORE_BY_LANES(hd_i16v, address, value, mask)

#if HD_LANES * 4 == 64 && defined __AVX512DQ__
#define HD_LANE_BITS_4(mask) (hd_u32) __builtin_ia32_cvtd2mask512((HD_VECTOR(int))(mask))
#define HD_LOAD_MASKED_4(address, mask)                                                            \
    __builtin_ia32_loadups512_mask((void *)(address), (hd_f32v){0}, HD_LANE_BITS_4(mask))
#define HD_STORE_MASKED_4(address, value, mask)                                                    \
    __builtin_ia32_storeups512_mask((void *)(address), (hd_f32v)(value), HD_LANE_BITS_4(mask))
#elif HD_LANES * 4 == 32 && defined __AVX__
#define HD_LANE_BITS_4(mask) (hd_u32) __builtin_ia32_movmskps256((hd_f32v)(mask))
#define HD_LOAD_MASKED_4(address, mask)                                                            \
    __builtin_ia32_maskloadps256((void *)(address), (HD_VECTOR(int))(mask))
#define HD_STORE_MASKED_4(address, value, mask)                                                    \
    __builtin_ia32_maskstoreps256((void *)(address), (HD_VECTOR(int))(mask), (hd_f32v)(value))
#elif HD_LANES == 4 && defined __AVX__
#define HD_LANE_BITS_4(mask) (hd_u32) __builtin_ia32_movmskps((hd_f32v)(mask))
#define HD_LOAD_MASKED_4(address, mask) __builtin_ia32_maskloadps((void *)(address), mask)
#define HD_STORE_MASKED_4(address, value, mask)                                                    \
    __builtin_ia32_maskstoreps((void *)(address), mask, (hd_f32v)(value))
#else
#define HD_LANE_BITS_4(mask) HD_BITS_BY_LANES(hd_i32v, mask)
#define HD_LOAD_MASKED_4(address, mask) HD_LOAD_BY_LANES(hd_i32v, address, mask)
#define HD_STORE_MASKED_4(address, value, mask) HD_STORE_BY_LANES(hd_i32v, address, value, mask)
#endif

#if HD_LANES * 8 == 64 && defined __AVX512DQ__
#define HD_LANE_BITS_8(mask) (hd_u32) __builtin_ia32_cvtq2mask512((HD_VECTOR(long long))(mask))
#define HD_LOAD_MASKED_8(address, mask)                                                            \
    __builtin_ia32_loadupd512_mask((void *)(address), (hd_f64v){0}, HD_LANE_BITS_8(mask))
#define HD_STORE_MASKED_8(address, value, mask)                                                    \
    __builtin_ia32_storeupd512_mask((void *)(address), (hd_f64v)(value), HD_LANE_BITS_8(mask))
#elif HD_LANES * 8 == 32 && defined __AVX__
#define HD_LANE_BITS_8(mask) (hd_u32) __builtin_ia32_movmskpd256((hd_f64v)(mask))
#define HD_LOAD_MASKED_8(address, mask)                                                            \
    __builtin_ia32_maskloadpd256((void *)(address), (HD_VECTOR(long long))(mask))
#define HD_STORE_MASKED_8(address, value, mask)                                                    \
    __builtin_ia32_maskstorepd256((void *)(address), (HD_VECTOR(long long))(mask), (hd_f64v)(value))
#else
#define HD_LANE_BITS_8(mask) HD_BITS_BY_LANES(hd_i64v, mask)
#define HD_LOAD_MASKED_8(address, mask) HD_LOAD_BY_LANES(hd_i64v, address, mask)
#define HD_STORE_MASKED_8(address, value, mask) HD_STORE_BY_LANES(hd_i64v, address, value, mask)
#endif

/* An estimate and a step of Newton's method. The minimum drops the NaN of 0 and of infinity. */
#if (HD_LANES == 16 && defined __AVX512F__) || ((HD_LANES == 4 || HD_LANES == 8) && defined __AVX__)
#define HD_RECIPROCAL_ROOT(vector)                                                                 \
    ({                                                                                             \
        hd_f32v square = (vector), estimate, step;                                                 \
        __asm__(".if %c2 == 16; vrsqrt14ps %1, %0; .else; vrsqrtps %1, %0; .endif"                 \
                : "=x"(estimate)                                                                   \
                : "x"(square), "i"(HD_LANES));                                                     \
        __asm__("vminps %2, %1, %0"                                                                \
                : "=x"(step)                                                                       \
                : "x"(square * estimate * estimate - 3), "x"((hd_f32v){0} - 1));                   \
        -0.5F * estimate *step;                                                                    \
    })
#else
#define HD_RECIPROCAL_ROOT(vector)                                                                 \
    ({                                                                                             \
        hd_f32v each = (vector);                                                                   \
        for (int lane = 0; lane < HD_LANES; lane++)                                                \
            each[lane] = 1 / __builtin_sqrtf(each[lane]);                                          \
        each;                                                                                      \
    })
#endif

/* Stores an aligned vector past the caches. */
#if defined __AVX__
#define HD_STREAM(type, address, value)                                                            \
    __asm__("vmovntdq %1, %0" : "=m"(HD_LANES_AT(type, address)) : "x"(value))
#elif defined __SSE2__
#define HD_STREAM(type, address, value)                                                            \
    __asm__("movntdq %1, %0" : "=m"(HD_LANES_AT(type, address)) : "x"(value))
#else
#define HD_STREAM(type, address, value) (HD_LANES_AT(type, address) = (value))
#endif

#define hd_prefetch(address) __builtin_prefetch(address, 0, 2)
