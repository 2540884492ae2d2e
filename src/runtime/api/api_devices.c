/* The library routines that choose, describe, start and stop devices. */
#include "openacc.h"

#include "jit/observer.h"
#include "runtime/data/mapping.h"
#include "runtime/scope.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* acc_device_host, acc_device_nvidia, or a type of which there is no device. */
static acc_device_t resolve(acc_device_t type) {
    if (type == acc_device_current)
        return acc_get_device_type();
    if (type == acc_device_default)
        return gpu_default() ? acc_device_nvidia : acc_device_host;
    return type == acc_device_not_host ? acc_device_nvidia : type;
}

/* NULL for the host. A negative number keeps the thread's own. */
static Gpu *device_of(HeddleSite site, acc_device_t type, int number) {
    acc_device_t resolved = resolve(type == acc_device_none ? acc_device_current : type);
    if (resolved == acc_device_nvidia)
        return gpu_numbered(site, number);
    if (resolved != acc_device_host)
        fail(site, "there is no device of type %d", (int)type);
    return NULL;
}

/* A number without a type holds for every type. */
static Gpu *choose(HeddleSite site, acc_device_t type, int number) {
    Gpu *gpu = device_of(site, type, number);
    gpu_select(gpu, type == acc_device_none ? number : -1);
    return gpu;
}

int acc_get_num_devices(acc_device_t type) {
    acc_device_t resolved = resolve(type);
    return resolved == acc_device_nvidia ? gpu_count() : resolved == acc_device_host;
}

void acc_set_device_type(acc_device_t type) {
    choose(CALL_SITE, type, -1);
}

acc_device_t acc_get_device_type(void) {
    return gpu_current() ? acc_device_nvidia : acc_device_host;
}

void acc_set_device_num(int number, acc_device_t type) {
    if (number < 0) /* back to the default */
        number = gpu_default() ? gpu_default()->number : 0;
    choose(CALL_SITE, type, number);
}

int acc_get_device_num(acc_device_t type) {
    acc_device_t resolved = resolve(type);
    if (resolved == acc_device_host)
        return 0;
    return resolved == acc_device_nvidia && gpu_count() ? gpu_current_number() : -1;
}

int acc_on_device(acc_device_t type) {
    return type == acc_device_host;
}

void *acc_get_current_cuda_device(void) {
    Gpu *gpu = gpu_current();
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenACC returns the integer as a pointer */
    return gpu ? (void *)(intptr_t)device_handle(gpu_open(CALL_SITE, gpu)) : NULL;
}

void *acc_get_current_cuda_context(void) {
    Gpu *gpu = gpu_current();
    return gpu ? device_context_handle(gpu_open(CALL_SITE, gpu)) : NULL;
}

/* ---- Properties ---- */

/* The number of the device that is meant, or -1 if there is none. */
static int queried_number(acc_device_t type, int number) {
    if (type == acc_device_current)
        return acc_get_device_num(type);
    return number >= 0 && number < acc_get_num_devices(type) ? number : -1;
}

static size_t host_property(acc_device_property_t property) {
    static atomic_size_t memory;
    if (property == acc_property_memory && !memory)
        memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    if (property == acc_property_memory)
        return memory;
    /* Free memory is left unknown: acc_malloc is malloc here, which takes none until touched. */
    return property == acc_property_shared_memory_support;
}

static const GpuAttributes *attributes_of(HeddleSite site, int number) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static GpuAttributes described[MOST_GPUS];
    HOLD(&lock);
    if (!described[number].name[0])
        fail_on(site, device_attributes(gpu_kind(), number, &described[number]));
    return &described[number];
}

size_t acc_get_property(int number, acc_device_t type, acc_device_property_t property) {
    number = queried_number(type, number);
    if (number < 0)
        return 0;
    if (resolve(type) == acc_device_host)
        return host_property(property);
    if (property == acc_property_memory)
        return (size_t)attributes_of(CALL_SITE, number)->memory_bytes;
    size_t bytes = 0;
    if (property == acc_property_free_memory) {
        Work work = work_begin_declared(CALL_SITE, gpu_numbered(CALL_SITE, number), acc_async_sync);
        work_check(&work, NULL, device_free_memory(work.device, &bytes));
    }
    return bytes;
}

const char *acc_get_property_string(int number, acc_device_t type, acc_device_property_t property) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char driver[64];
    bool is_string = property == acc_property_name || property == acc_property_vendor ||
                     property == acc_property_driver;
    number = queried_number(type, number);
    if (!is_string || number < 0)
        return NULL;
    if (resolve(type) == acc_device_host)
        return property == acc_property_name ? "host" : "heddle " HEDDLE_VERSION;
    if (property == acc_property_vendor)
        return "NVIDIA";
    if (property == acc_property_name)
        return attributes_of(CALL_SITE, number)->name;
    int version = device_driver_version(gpu_kind());
    HOLD(&lock);
    if (!driver[0])
        snprintf(driver, sizeof driver, "CUDA %d.%d%s", version / 1000, version % 1000 / 10,
                 gpu_kind() == DEVICE_EMULATED ? " (emulated)" : "");
    return driver;
}

/* ---- Starting and stopping ---- */

static void start(HeddleSite site, acc_device_t type, int number) {
    Gpu *gpu = choose(site, type, number);
    if (!gpu)
        return;
    /* Opening a queue makes the context current, which the program's own CUDA calls then share. */
    Work work = work_begin_declared(site, gpu, acc_async_sync);
    work_queue(&work);
    work_end(&work);
}

void acc_init(acc_device_t type) {
    start(CALL_SITE, type, -1);
}

void acc_init_device(int number, acc_device_t type) {
    start(CALL_SITE, type, number);
}

static void shut_down(HeddleSite site, Gpu *gpu) {
    if (!gpu || !gpu->device)
        return;
    work_seat(site, gpu);
    HOLD(&gpu->opening);
    if (gpu->device) {
        Work work = work_begin(site, gpu, acc_async_sync);
        work_queue(&work); /* waits for all other queues */
        pthread_mutex_lock(&gpu->lock);
        mappings_clear(&work);
        pthread_mutex_unlock(&gpu->lock);
        work_end(&work);
        if (observer && observer->device_closes)
            observer->device_closes(work.device);
        gpu->device = NULL;
        gpu->declared = 0;
        device_close(work.device);
    }
}

void acc_shutdown(acc_device_t type) {
    if (resolve(type) == acc_device_nvidia)
        for (Gpu *gpu = gpu_next_open(NULL); gpu; gpu = gpu_next_open(gpu))
            shut_down(CALL_SITE, gpu);
}

void acc_shutdown_device(int number, acc_device_t type) {
    shut_down(CALL_SITE, device_of(CALL_SITE, type, number));
}
