/* What libgomp's NVIDIA plugin needs of a driver beyond launch_cost_driver.c, so that both runtimes
 * can be timed against the same one. Like that, it does nothing. */
#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(readability-identifier-naming,misc-unused-parameters): the names are CUDA's. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define SUCCEED(name)                                                                              \
    int name(void) {                                                                               \
        return 0;                                                                                  \
    }

SUCCEED(cuCtxDestroy_v2)
SUCCEED(cuCtxPopCurrent_v2)
SUCCEED(cuCtxPushCurrent_v2)
SUCCEED(cuFuncGetAttribute)
SUCCEED(cuLinkAddData)
SUCCEED(cuLinkComplete)
SUCCEED(cuLinkCreate)
SUCCEED(cuLinkDestroy)
SUCCEED(cuMemcpy)
SUCCEED(cuMemHostGetDevicePointer_v2)
SUCCEED(cuModuleGetGlobal_v2)
SUCCEED(cuModuleLoad)

int cuCtxCreate_v2(void **context, unsigned flags, int device) {
    static char only;
    *context = &only;
    return 0;
}

int cuDeviceGet(int *device, int number) {
    *device = number;
    return 0;
}

int cuCtxGetDevice(int *device) {
    return cuDeviceGet(device, 0);
}

int cuMemGetAddressRange_v2(uintptr_t *start, size_t *bytes, uintptr_t address) {
    *start = address;
    *bytes = (size_t)1 << 40;
    return 0;
}

int cuStreamAddCallback(void *stream, void (*callback)(void *, int, void *), void *data,
                        unsigned flags) {
    callback(stream, 0, data);
    return 0;
}

/* NOLINTEND(readability-identifier-naming,misc-unused-parameters) */
