/* Finding GPUs, and opening them. Each kind of device is a table of driver entry points. */
#include "device/internal.h"

#include "emulator/emulator.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 4096 };

static Driver drivers[DEVICE_EMULATED + 1];

DeviceError device_error(const char *format, ...) {
    static _Thread_local char message[MESSAGE_BYTES];
    char fresh[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh, sizeof fresh, format, arguments);
    va_end(arguments);
    return memcpy(message, fresh, strlen(fresh) + 1);
}

/* What the user can do about an error. */
static const char *advice_for(CUresult result) {
    if (result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
        return "; try smaller blocks, with heddle's clause `block(64)`, or HEDDLE_DISABLE=all";
    if (result == CUDA_ERROR_NO_BINARY_FOR_GPU || result == CUDA_ERROR_INVALID_IMAGE)
        return "; use an NVRTC no newer than the driver (see `heddle devices`)";
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return "; keep less data on the GPU, or give each process its own with ACC_DEVICE_NUM";
    if (result == CUDA_ERROR_NOT_INITIALIZED)
        return "; a child of fork cannot use a GPU once its parent has, so fork before any OpenACC";
    if (result == CUDA_ERROR_DEINITIALIZED)
        return "; do this before main returns, or call acc_init before atexit";
    if (result == CUDA_ERROR_LAUNCH_TIMEOUT)
        return "; a GPU that drives a display stops long kernels, so choose another with "
               "ACC_DEVICE_NUM, or give each region less to do";
    if (result == CUDA_ERROR_ASSERT)
        return "; an assert failed or abort was called, and the driver has printed where";
    if (result == CUDA_ERROR_ILLEGAL_ADDRESS ||
        (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED))
        return "; run a small case with ACC_DEVICE_TYPE=emulated to find the statement";
    return "";
}

static DeviceError describe(const Driver *driver, CUresult result, const char *action) {
    if (result == CUDA_SUCCESS)
        return NULL;
    const char *name = NULL, *text = NULL;
    if (DRIVER_CALL(driver, cuGetErrorName, result, &name) ||
        DRIVER_CALL(driver, cuGetErrorString, result, &text))
        return device_error("%s failed: CUDA error %d", action, (int)result);
    return device_error("%s failed: %s (%s)%s", action, text, name, advice_for(result));
}

APART DeviceError device_result(const Device *device, CUresult result, const char *action) {
    if (result == CUDA_SUCCESS)
        return NULL;
    const char *fault = device->kind == DEVICE_EMULATED ? emulator_fault() : NULL;
    if (fault)
        return device_error("%s", fault);
    return describe(device->driver, result, action);
}

/* `library` is NULL for the emulator. */
static DeviceError start_driver(Driver *driver, void *library) {
    static const struct {
        const char *symbol;
        size_t offset;
    } entries[] = {
#define ENTRY(name, symbol, parameters) {symbol, offsetof(CudaDriver, name)},
        CUDA_ENTRY_POINTS(ENTRY)
#undef ENTRY
    };
    driver->is_logged = log_enabled(LOG_DRIVER);
    driver->failed = true;
    for (int i = 0; i < COUNT_OF(entries); i++) {
        const char *symbol = entries[i].symbol;
        void *address = library ? dlsym(library, symbol) : emulator_symbol(symbol);
        if (!address)
            return device_error("the NVIDIA driver is too old: it lacks %s", symbol);
        memcpy((char *)&driver->entries + entries[i].offset, (const void *)&address,
               sizeof address);
    }
    CUresult result = DRIVER_CALL(driver, cuDriverGetVersion, &driver->version);
    if (!result)
        result = DRIVER_CALL(driver, cuInit, 0);
    if (!result)
        result = DRIVER_CALL(driver, cuDeviceGetCount, &driver->count);
    driver->failed = result && result != CUDA_ERROR_NO_DEVICE && result != CUDA_ERROR_STUB_LIBRARY;
    if (result == CUDA_ERROR_NO_DEVICE || (!result && driver->count == 0))
        return "the NVIDIA driver finds no GPU";
    return describe(driver, result, "starting the NVIDIA driver");
}

static void note_problem(Driver *driver, DeviceError error) {
    if (!error)
        return;
    driver->count = 0;
    snprintf(driver->problem, sizeof driver->problem, "%s", error);
}

static void load_nvidia(void) {
    Driver *driver = &drivers[DEVICE_NVIDIA];
    bool was_only_thread = device_caller_is_only_thread();
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    note_problem(driver, library ? start_driver(driver, library)
                                 : device_error("no NVIDIA driver (%s)", dlerror()));
    recount_driver_threads(was_only_thread);
    if (driver->count)
        nvrtc_limit_to_driver(driver->version);
}

static void load_emulated(void) {
    note_problem(&drivers[DEVICE_EMULATED], start_driver(&drivers[DEVICE_EMULATED], NULL));
}

static const Driver *driver_of(DeviceKind kind) {
    static pthread_once_t once[] = {PTHREAD_ONCE_INIT, PTHREAD_ONCE_INIT};
    pthread_once(&once[kind], kind == DEVICE_NVIDIA ? load_nvidia : load_emulated);
    return &drivers[kind];
}

int device_count(DeviceKind kind, DeviceError *why) {
    const Driver *driver = driver_of(kind);
    if (why)
        *why = driver->count ? NULL : driver->problem;
    return driver->count;
}

bool device_driver_failed(DeviceKind kind) {
    return driver_of(kind)->failed;
}

int device_driver_version(DeviceKind kind) {
    return driver_of(kind)->version;
}

static CUresult read_attributes(const Driver *driver, int number, GpuAttributes *gpu) {
    int major = 0;
    int minor = 0;
    int l2_bytes = 0;
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } wanted[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &gpu->sm_count},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &gpu->clock_mhz},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &gpu->threads_per_sm},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &gpu->blocks_per_sm},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &gpu->registers_per_sm},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &gpu->shared_bytes_per_sm},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &l2_bytes},
        {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, &gpu->memory_clock_mhz},
        {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, &gpu->memory_bus_bits},
        {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, &gpu->fp32_per_fp64},
        {CU_DEVICE_ATTRIBUTE_WARP_SIZE, &gpu->warp_lanes},
    };
    size_t memory_bytes = 0;
    CUdevice handle = 0;
    RETURN_IF_ERROR(DRIVER_CALL(driver, cuDeviceGet, &handle, number));
    RETURN_IF_ERROR(DRIVER_CALL(driver, cuDeviceTotalMem, &memory_bytes, handle));
    RETURN_IF_ERROR(DRIVER_CALL(driver, cuDeviceGetName, gpu->name, sizeof gpu->name - 1, handle));
    for (int i = 0; i < COUNT_OF(wanted); i++)
        RETURN_IF_ERROR(DRIVER_CALL(driver, cuDeviceGetAttribute, wanted[i].value,
                                    wanted[i].attribute, handle));
    gpu->architecture = 10 * major + minor;
    gpu->clock_mhz /= 1000; /* the driver gives kilohertz */
    gpu->memory_clock_mhz /= 1000;
    gpu->l2_bytes = l2_bytes;
    gpu->memory_bytes = (int64_t)memory_bytes;
    return CUDA_SUCCESS;
}

DeviceError device_attributes(DeviceKind kind, int number, GpuAttributes *attributes) {
    const Driver *driver = driver_of(kind);
    *attributes = (GpuAttributes){0};
    if (!driver->count)
        return driver->problem;
    if (number < 0 || number >= driver->count)
        return device_error("there is no GPU %d: they are numbered 0 to %d", number,
                            driver->count - 1);
    return describe(driver, read_attributes(driver, number, attributes), "querying the GPU");
}

DeviceError device_check(DeviceKind kind, int number) {
    GpuAttributes gpu;
    DeviceError error = device_attributes(kind, number, &gpu);
    if (!error && kind == DEVICE_NVIDIA)
        nvrtc_find(gpu.architecture, &error);
    return error;
}

static CUresult open_context(Device *device) {
    const Driver *driver = device->driver;
    RETURN_IF_ERROR(DRIVER_CALL(driver, cuDeviceGet, &device->handle, device->number));
    RETURN_IF_ERROR(DRIVER_CALL(driver, cuDeviceGetAttribute, &device->most_pitch,
                                CU_DEVICE_ATTRIBUTE_MAX_PITCH, device->handle));
    RETURN_IF_ERROR(DRIVER_CALL(driver, cuDeviceGetAttribute, &device->shares_managed,
                                CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, device->handle));
    return DRIVER_CALL(driver, cuDevicePrimaryCtxRetain, &device->context, device->handle);
}

DeviceError device_open(DeviceKind kind, int number, Device **device) {
    static atomic_uint last_serial;
    GpuAttributes gpu;
    RETURN_IF_ERROR(device_attributes(kind, number, &gpu));
    Device *opened = malloc(sizeof *opened);
    if (!opened)
        return "out of memory";
    *opened = (Device){driver_of(kind), kind, .number = number, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool was_only_thread = device_caller_is_only_thread();
    CUresult result = open_context(opened);
    recount_driver_threads(was_only_thread);
    if (result) {
        free(opened);
        return describe(driver_of(kind), result, "opening the GPU");
    }
    opened->target = target_describe(&gpu);
    opened->serial = ++last_serial;
    *device = opened;
    return NULL;
}

void device_close(Device *device) {
    while (device->queues)
        device_queue_close(device->queues);
    for (int i = 0; i < COUNT_OF(device->streams); i++) {
        if (!device->streams[i].handle)
            continue;
        device_wait(device, i);
        device->streams[i].finished = device->streams[i].issued; /* even after a fault */
        pool_reclaim(device, &device->streams[i]);
        (void)DEVICE_CALL(device, cuStreamDestroy, device->streams[i].created);
    }
    while (device->graphs)
        device_graph_destroy(device->graphs);
    staging_close(device);
    slots_close(device);
    pool_close(device);
    while (device->kernels) {
        DeviceKernel *kernel = device->kernels;
        device->kernels = kernel->next;
        free(kernel);
    }
    while (device->modules) {
        DeviceModule *module = device->modules;
        device->modules = module->next;
        (void)DEVICE_CALL(device, cuModuleUnload, module->handle);
        free(module);
    }
    DRIVER_CALL(device->driver, cuCtxSetCurrent, NULL);
    bool was_only_thread = device_caller_is_only_thread();
    DRIVER_CALL(device->driver, cuDevicePrimaryCtxRelease, device->handle);
    recount_driver_threads(was_only_thread);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

CUresult device_enter(const Device *device) {
    CUcontext current = NULL;
    CUresult result = DRIVER_CALL(device->driver, cuCtxGetCurrent, &current);
    if (result || current == device->context)
        return result;
    return DRIVER_CALL(device->driver, cuCtxSetCurrent, device->context);
}

const Target *device_target(const Device *device) {
    return &device->target;
}

int device_number(const Device *device) {
    return device->number;
}

unsigned device_serial(const Device *device) {
    return device->serial;
}

void *device_context_handle(const Device *device) {
    return device->context;
}

int device_handle(const Device *device) {
    return device->handle;
}

bool device_overrun(const Device *device, uintptr_t *allocation, int64_t *offset) {
    EmulatorOverrun overrun =
        device->kind == DEVICE_EMULATED ? emulator_overrun() : (EmulatorOverrun){0};
    *allocation = overrun.allocation;
    *offset = overrun.offset;
    return overrun.allocation != 0;
}
