#include <heddle_abi.h>
#if defined HEDDLE_ALSO_AVX2 && defined __x86_64__ && !defined __AVX2__ && \
    !defined __clang__ && !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
#define HEDDLE_GANG __attribute__((target_clones("avx2", "default"), flatten))
#else
#define HEDDLE_GANG
#endif
typedef signed char hd_i8;
typedef unsigned char hd_u8;
typedef short hd_i16;
typedef unsigned short hd_u16;
typedef int hd_i32;
typedef unsigned hd_u32;
typedef float hd_f32;
typedef double hd_f64;
typedef char *hd_ptr;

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

#define HD_DEFINE_MIN_MAX(type, min, max)                                                          \
    HD_INLINE type min(type a, type b) {                                                           \
        return b < a ? b : a;                                                                      \
    }                                                                                              \
    HD_INLINE type max(type a, type b) {                                                           \
        return b > a ? b : a;                                                                      \
    }

HD_DEFINE_MIN_MAX(hd_i64, hd_i64_min, hd_i64_max)
static void f_heddle_region0_kernel0_version0_gang(hd_ptr v0_from, hd_ptr v1_to, hd_i32 v2_arraysapart, hd_i64 v4_gang, hd_i64 v5_gangs, hd_ptr v6_partial, hd_u32 v7_disabled);
static hd_f64 f_heddle_region0_kernel0_version0_work(hd_ptr v0_from, hd_ptr v1_to, hd_i32 v2_arraysapart);
static void f_heddle_region0_kernel1_version0_gang(hd_ptr v0_from, hd_ptr v1_to, hd_i32 v2_arraysapart, hd_i64 v4_gang, hd_i64 v5_gangs, hd_ptr v6_partial, hd_u32 v7_disabled);
static hd_f64 f_heddle_region0_kernel1_version0_work(hd_ptr v0_from, hd_ptr v1_to, hd_i32 v2_arraysapart);
static hd_i32 f_heddle_operand4(hd_ptr v0_from, hd_ptr v1_to, hd_i32 v2_arraysapart);
static void f_heddle_region1_kernel0_version0_gang(hd_ptr v0_list, hd_ptr v1_sum, hd_i32 v2_listn, hd_i32 v3, hd_i64 v7_gang, hd_i64 v8_gangs, hd_ptr v9_partial, hd_u32 v10_disabled);
static hd_f64 f_heddle_region1_kernel0_version0_work(hd_ptr v0_list, hd_ptr v1_sum, hd_i32 v2_listn, hd_i32 v3);
static void f_heddle_region1_kernel0_version0_finish(hd_ptr v0_list, hd_ptr v1_sum, hd_i32 v2_listn, hd_i32 v3, hd_i64 v7_gangs, hd_ptr v8_partials, hd_i64 v9_stride);
static void f_heddle_region2_kernel0_version0_gang(hd_i32 v0_last, hd_ptr v1_values, hd_i64 v3_gang, hd_i64 v4_gangs, hd_ptr v5_partial, hd_u32 v6_disabled);
static hd_f64 f_heddle_region2_kernel0_version0_work(hd_i32 v0_last, hd_ptr v1_values);
hd_i32 heddle_routine_weigh(hd_i32 v0);

#line 13 "program.c"
static void f_heddle_region0_kernel0_version0_gang(hd_ptr v0_from, hd_ptr v1_to, hd_i32 v2_arraysapart, hd_i64 v4_gang, hd_i64 v5_gangs, hd_ptr v6_partial, hd_u32 v7_disabled) {
  hd_i32 v3_i;
  hd_i64 v8;
  hd_i64 v9;
  hd_i32 v10_end;
  hd_i32 v11_first;
#line 14 "program.c"
  v8 = (((36L / v5_gangs) * v4_gang) + hd_i64_min(v4_gang, (36L % v5_gangs)));
#line 14
  v9 = (((36L / v5_gangs) * (v4_gang + 1L)) + hd_i64_min((v4_gang + 1L), (36L % v5_gangs)));
#line 14
  if ((v8 < v9)) {
#line 14
    v10_end = (hd_i32)(1L + v9);
#line 14
    v11_first = (hd_i32)(1L + v8);
#pragma omp simd
#line 14
    for (v3_i = v11_first; v3_i < v10_end; v3_i += 1) {
      HD_STORE(hd_i32, (v1_to + ((hd_i64)v3_i * 4L)), (HD_LOAD(hd_i32, (v0_from + ((hd_i64)(v3_i - 1) * 4L))) + v3_i));
    }
  }
}

#line 13 "program.c"
static hd_f64 f_heddle_region0_kernel0_version0_work(hd_ptr v0_from, hd_ptr v1_to, hd_i32 v2_arraysapart) {
#line 13 "program.c"
  return 0x1.6ep7;
}

#line 13 "program.c"
static void f_heddle_region0_kernel1_version0_gang(hd_ptr v0_from, hd_ptr v1_to, hd_i32 v2_arraysapart, hd_i64 v4_gang, hd_i64 v5_gangs, hd_ptr v6_partial, hd_u32 v7_disabled) {
  hd_i32 v3_i;
#line 14 "program.c"
  for (v3_i = 1; v3_i < 37; v3_i += 1) {
    HD_STORE(hd_i32, (v1_to + ((hd_i64)v3_i * 4L)), (HD_LOAD(hd_i32, (v0_from + ((hd_i64)(v3_i - 1) * 4L))) + v3_i));
  }
}

#line 13 "program.c"
static hd_f64 f_heddle_region0_kernel1_version0_work(hd_ptr v0_from, hd_ptr v1_to, hd_i32 v2_arraysapart) {
#line 13 "program.c"
  return 0x1.6ep7;
}

#line 13 "program.c"
static hd_i32 f_heddle_operand4(hd_ptr v0_from, hd_ptr v1_to, hd_i32 v2_arraysapart) {
#line 13 "program.c"
  return (v2_arraysapart || (((hd_i64)(148UL + (hd_u64)v1_to) <= (hd_i64)(hd_u64)v0_from) || ((hd_i64)(144UL + (hd_u64)v0_from) <= (hd_i64)(4UL + (hd_u64)v1_to))));
}

#line 20 "program.c"
static void f_heddle_region1_kernel0_version0_gang(hd_ptr v0_list, hd_ptr v1_sum, hd_i32 v2_listn, hd_i32 v3, hd_i64 v7_gang, hd_i64 v8_gangs, hd_ptr v9_partial, hd_u32 v10_disabled) {
  hd_i64 v4_sum;
  hd_i32 v5_i;
  hd_i32 v6;
  hd_i32 v11;
  hd_i64 v12;
  hd_i64 v13;
  hd_i64 v14;
  hd_ptr v15;
  hd_i32 v16_end;
#line 20 "program.c"
  v4_sum = 0L;
  v11 = HD_LOAD(hd_i32, v0_list);
#line 21
  v12 = ((0 < v11) ? (hd_i64)v11 : 0L);
#line 21
  v13 = (((v12 / v8_gangs) * v7_gang) + hd_i64_min(v7_gang, (v12 % v8_gangs)));
#line 21
  v14 = (((v12 / v8_gangs) * (v7_gang + 1L)) + hd_i64_min((v7_gang + 1L), (v12 % v8_gangs)));
#line 21
  if ((v13 < v14)) {
    v15 = HD_LOAD(hd_ptr, (v0_list + 16L));
#line 21
    v16_end = (hd_i32)v14;
#line 21
    for (v5_i = (hd_i32)v13; v5_i < v16_end; v5_i += 1) {
      v6 = heddle_routine_weigh(HD_LOAD(hd_i32, (v15 + ((hd_i64)v5_i * 4L))));
#line 22
      v4_sum = (v4_sum + (hd_i64)(v6 + HD_LOAD(hd_i32, ((v0_list + 4L) + ((hd_i64)(v5_i % 2) * 4L)))));
    }
  }
#line 20
  HD_STORE(hd_i64, v9_partial, v4_sum);
}

#line 20 "program.c"
static hd_f64 f_heddle_region1_kernel0_version0_work(hd_ptr v0_list, hd_ptr v1_sum, hd_i32 v2_listn, hd_i32 v3) {
#line 20 "program.c"
  return 0x1.07ac3p20;
}

#line 20 "program.c"
static void f_heddle_region1_kernel0_version0_finish(hd_ptr v0_list, hd_ptr v1_sum, hd_i32 v2_listn, hd_i32 v3, hd_i64 v7_gangs, hd_ptr v8_partials, hd_i64 v9_stride) {
  hd_i64 v10_gang;
  hd_i64 v11_end;
#line 20 "program.c"
  v11_end = v7_gangs;
#line 20
  for (v10_gang = 0L; v10_gang < v11_end; v10_gang += 1L) {
#line 20
    HD_STORE(hd_i64, v1_sum, (HD_LOAD(hd_i64, v1_sum) + HD_LOAD(hd_i64, (v8_partials + (v10_gang * v9_stride)))));
  }
}

#line 28 "program.c"
static void f_heddle_region2_kernel0_version0_gang(hd_i32 v0_last, hd_ptr v1_values, hd_i64 v3_gang, hd_i64 v4_gangs, hd_ptr v5_partial, hd_u32 v6_disabled) {
  hd_i32 v2_i;
  hd_i64 v7;
  hd_i64 v8;
  hd_i32 v9_end;
  hd_i32 v10_first;
#line 32 "program.c"
  v7 = (((37L / v4_gangs) * v3_gang) + hd_i64_min(v3_gang, (37L % v4_gangs)));
#line 32
  v8 = (((37L / v4_gangs) * (v3_gang + 1L)) + hd_i64_min((v3_gang + 1L), (37L % v4_gangs)));
#line 32
  if ((v7 < v8)) {
#line 32
    v9_end = (hd_i32)v8;
#line 32
    v10_first = (hd_i32)v7;
#pragma omp simd
#line 32
    for (v2_i = v10_first; v2_i < v9_end; v2_i += 1) {
      HD_STORE(hd_i32, (v1_values + ((hd_i64)v2_i * 4L)), (HD_LOAD(hd_i32, (v1_values + ((hd_i64)v2_i * 4L))) + 1));
    }
  }
}

#line 28 "program.c"
static hd_f64 f_heddle_region2_kernel0_version0_work(hd_i32 v0_last, hd_ptr v1_values) {
#line 28 "program.c"
  return 0x1.78p7;
}
#pragma weak heddle_check_calls
extern HeddleModule heddle_module_8ee9516da8c3d35c;
static void heddle_check(void) {
    static _Atomic int done;
    if (!done && heddle_check_calls) {
        heddle_check_calls(&heddle_module_8ee9516da8c3d35c);
        done = 1;
    }
}
HEDDLE_GANG static void heddle_region0_kernel0_version0(const HeddleValue *values, long gang, long gangs, void *partial) {
    f_heddle_region0_kernel0_version0_gang((hd_ptr)values[0].pointer, (hd_ptr)values[1].pointer, (hd_i32)values[2].integer, gang, gangs, partial, (unsigned)values[3].integer);
}
HEDDLE_GANG static void heddle_region0_kernel1_version0(const HeddleValue *values, long gang, long gangs, void *partial) {
    f_heddle_region0_kernel1_version0_gang((hd_ptr)values[0].pointer, (hd_ptr)values[1].pointer, (hd_i32)values[2].integer, gang, gangs, partial, (unsigned)values[3].integer);
}
static void heddle_region0(const HeddleValue *arguments, unsigned disabled) {
    heddle_check();
    HeddleValue values[4] = {0};
    values[3].integer = disabled;
    values[0] = arguments[0];
    values[1] = arguments[1];
    if (f_heddle_operand4((hd_ptr)values[0].pointer, (hd_ptr)values[1].pointer, (hd_i32)values[2].integer)) {
    heddle_host_run(heddle_region0_kernel0_version0, 0, values, 0, f_heddle_region0_kernel0_version0_work((hd_ptr)values[0].pointer, (hd_ptr)values[1].pointer, (hd_i32)values[2].integer), 0);
    } else {
    heddle_host_run(heddle_region0_kernel1_version0, 0, values, 1, f_heddle_region0_kernel1_version0_work((hd_ptr)values[0].pointer, (hd_ptr)values[1].pointer, (hd_i32)values[2].integer), 0);
    }
}
HEDDLE_GANG static void heddle_region1_kernel0_version0(const HeddleValue *values, long gang, long gangs, void *partial) {
    f_heddle_region1_kernel0_version0_gang((hd_ptr)values[0].pointer, (hd_ptr)values[1].pointer, (hd_i32)values[2].integer, (hd_i32)values[3].integer, gang, gangs, partial, (unsigned)values[4].integer);
}
static void heddle_region1_kernel0_version0_end(const HeddleValue *values, long gangs, void *partials, long stride) {
    f_heddle_region1_kernel0_version0_finish((hd_ptr)values[0].pointer, (hd_ptr)values[1].pointer, (hd_i32)values[2].integer, (hd_i32)values[3].integer, gangs, partials, stride);
}
static void heddle_region1(const HeddleValue *arguments, unsigned disabled) {
    heddle_check();
    HeddleValue values[5] = {0};
    values[4].integer = disabled;
    values[0] = arguments[0];
    values[1] = arguments[1];
    heddle_host_run(heddle_region1_kernel0_version0, heddle_region1_kernel0_version0_end, values, 0, f_heddle_region1_kernel0_version0_work((hd_ptr)values[0].pointer, (hd_ptr)values[1].pointer, (hd_i32)values[2].integer, (hd_i32)values[3].integer), 32);
}
HEDDLE_GANG static void heddle_region2_kernel0_version0(const HeddleValue *values, long gang, long gangs, void *partial) {
    f_heddle_region2_kernel0_version0_gang((hd_i32)values[0].integer, (hd_ptr)values[1].pointer, gang, gangs, partial, (unsigned)values[2].integer);
}
static void heddle_region2(const HeddleValue *arguments, unsigned disabled) {
    heddle_check();
    HeddleValue values[3] = {0};
    values[2].integer = disabled;
    values[0] = arguments[0];
    values[1] = arguments[1];
    heddle_host_run(heddle_region2_kernel0_version0, 0, values, 0, f_heddle_region2_kernel0_version0_work((hd_i32)values[0].integer, (hd_ptr)values[1].pointer), 0);
}
static HeddleHostUnit *const heddle_units[] = {0};
static HeddleHostRegion *const heddle_regions[] = {heddle_region0, heddle_region1, heddle_region2, 0};
static const char *const heddle_routines[] = {0};
__attribute__((weak, visibility("hidden"))) HeddleModule heddle_module_8ee9516da8c3d35c = {
    HEDDLE_ABI_VERSION,
    "heddle-ir 2\n"
    "module \"program.c\"\n"
    "function \"weigh\" i32 @4:5\n"
    "body &0\n"
    " scalar %0 i32 -\n"
    " parameter %0\n"
    "end\n"
    "region \"named_levels\" 1 - @13:1\n"
    " scalar %0 ptr \"from\"\n"
    " scalar %1 ptr \"to\"\n"
    " scalar %2 i32 \"i\"\n"
    " parameter %0 value shape \"*4\"\n"
    " parameter %1 value shape \"*4\"\n"
    " gangs\n"
    " for %2 i32:1 i32:37 i32:1 independent presumed levels=5 @14:5\n"
    "  store (offset.ptr %1 (mul.i64 (cast.i64 %2) i64:4)) (add.i32 (load.i32 (offset.ptr %0 (mul.i64 (cast.i64 (sub.i32 %2 i32:1)) i64:4))) %2) @15:9\n"
    " end\n"
    "end\n"
    "region \"inferred_sum\" 1 - redundant @20:1\n"
    " scalar %0 ptr \"list\"\n"
    " scalar %1 i64 \"sum\"\n"
    " scalar %2 i32 \"i\"\n"
    " scalar %3 i32 -\n"
    " parameter %0 value shape \"*24{0:n=4,4:steps=8[4],16:values=8,}\"\n"
    " parameter %1 shared\n"
    " gangs\n"
    " for %2 i32:0 (load.i32 %0) i32:1 independent reduce=add %1 inferred @21:5\n"
    "  call %3 &0 (load.i32 (offset.ptr (load.ptr (offset.ptr %0 i64:16)) (mul.i64 (cast.i64 %2) i64:4))) @22:9\n"
    "  set %1 (add.i64 %1 (cast.i64 (add.i32 %3 (load.i32 (offset.ptr (offset.ptr %0 i64:4) (mul.i64 (cast.i64 (rem.i32 %2 i32:2)) i64:4)))))) @22:9\n"
    " end\n"
    "end\n"
    "region \"missed_value\" 1 - redundant @28:1\n"
    " scalar %0 i32 \"last\"\n"
    " scalar %1 ptr \"values\"\n"
    " scalar %2 i32 \"i\"\n"
    " parameter %0 value missed\n"
    " parameter %1 value shape \"*4\"\n"
    " gangs\n"
    " set %0 i32:0 @30:9\n"
    " for %2 i32:0 i32:37 i32:1 independent @32:9\n"
    "  store (offset.ptr %1 (mul.i64 (cast.i64 %2) i64:4)) (add.i32 (load.i32 (offset.ptr %1 (mul.i64 (cast.i64 %2) i64:4))) (add.i32 %0 i32:1)) @33:13\n"
    " end\n"
    "end\n"
    "end\n"
    , heddle_regions, 0, heddle_routines, 0, heddle_units};
__attribute__((constructor(101))) static void heddle_load(void) {
    heddle_register(&heddle_module_8ee9516da8c3d35c);
}
__attribute__((destructor(101))) static void heddle_unload(void) {
    heddle_unregister(&heddle_module_8ee9516da8c3d35c);
}
__attribute__((used)) static const char heddle_call1[] = "heddle: 'weigh' is called at program.c:22:9";
