/* A stand-in for libcuda.so.1 and NVRTC that does nothing, so that only heddle's own time is left.
 * It poses as an H100. It counts allocations of device memory and, with COUNT_MALLOC, of host
 * memory. */
#include "device/nvrtc_api.h"
#include "target/cuda_api.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-unused-parameters):
 * the names and parameters are those of other libraries. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#ifndef GPUS
#define GPUS 1
#endif
#ifndef GENERATION
#define GENERATION 9
#endif
#ifndef ARCHITECTURE
#define ARCHITECTURE 90
#endif

static atomic_long allocations, launches;

long stand_in_allocations(void) {
    return allocations;
}

long stand_in_launches(void) {
    return launches;
}

/* ---- The C library ---- */

#ifdef COUNT_MALLOC
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *memory, size_t bytes);

void *malloc(size_t bytes) {
    allocations++;
    return __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes) {
    allocations++;
    return __libc_calloc(count, bytes);
}

void *realloc(void *memory, size_t bytes) {
    allocations++;
    return __libc_realloc(memory, bytes);
}
#endif

/* ---- The driver ---- */

/* launch_cost_defaults.c has the entry points that only need to succeed. */

static CUresult give(int *value, int answer) {
    *value = answer;
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    return give(version, 13000);
}

CUresult cuDeviceGetCount(int *count) {
    return give(count, GPUS);
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
    snprintf(name, (size_t)length, "NVIDIA H100 80GB HBM3");
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    *bytes = 80UL << 30;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    static const int values[256] = {
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = GENERATION,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1980000,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = 32,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = 65536,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 233472,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 50 << 20,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 2619000,
        [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 5120,
        [CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO] = 2,
    };
    return give(value, values[attribute]);
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
    static _Atomic CUdeviceptr next = 1ULL << 44;
    allocations++;
    *address = atomic_fetch_add(&next, (bytes + 511) / 512 * 512);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void **pointer, size_t bytes) {
    *pointer = calloc(1, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
    *address = (CUdeviceptr)calloc(1, bytes);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    *stream = (CUstream)&launches;
    return CUDA_SUCCESS;
}

#ifdef KERNEL_ERROR
CUresult cuStreamSynchronize(CUstream stream) {
    return launches ? KERNEL_ERROR : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = "the stand-in's error";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    return cuGetErrorName(error, text);
}
#endif

CUresult cuLaunchKernel(void) {
    atomic_store_explicit(&launches, launches + 1, memory_order_relaxed);
    return CUDA_SUCCESS;
}

/* ---- NVRTC ---- */

nvrtcResult nvrtcVersion(int *major, int *minor) {
    *major = 13;
    *minor = 99; /* no real one, so that its empty cubins share no cache entry */
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    *count = 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *architectures) {
    architectures[0] = ARCHITECTURE;
    return NVRTC_SUCCESS;
}

/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-unused-parameters) */
