/* OpenMP's devices and tasks. The device routines of omp.h have heddle_ before their names, which
 * the driver arranges, so that the host's OpenMP library keeps its own.
 *
 * Devices are the GPUs, and then the host. The default one is OpenACC's current device. */
#include "heddle_abi.h"
#include "openacc.h"
#include "runtime/launch/launch.h"

#include <errno.h>
#include <limits.h>
#include <omp.h>
#include <stdlib.h>

enum { INITIAL_DEVICE = -1, TASK_QUEUE = 0, MOST_DIMENSIONS = 15 };

/* ---- Devices ---- */

int heddle_omp_get_num_devices(void) {
    gpu_obey_openmp();
    return gpu_offered_count();
}

int heddle_omp_get_initial_device(void) {
    return heddle_omp_get_num_devices();
}

int heddle_omp_get_device_num(void) {
    return heddle_omp_get_num_devices();
}

static bool is_device(int number) {
    int count = heddle_omp_get_num_devices();
    return !count || (number >= INITIAL_DEVICE && number <= count);
}

/* NULL for the host, which stands in for any device where there is no GPU. */
static Gpu *device_numbered(HeddleSite site, int number) {
    int count = heddle_omp_get_num_devices();
    if (!is_device(number))
        fail(site, "there is no device %d; the GPUs are numbered from 0, and %d is the host",
             number, count);
    return number >= 0 && number < count ? gpu_numbered(site, number) : NULL;
}

int heddle_omp_get_default_device(void) {
    int count = heddle_omp_get_num_devices();
    return gpu_current() ? gpu_current()->number : count;
}

void heddle_omp_set_default_device(int number) {
    gpu_select_for_task(device_numbered((HeddleSite){"omp_set_default_device", 0}, number));
}

/* For Fortran that declares them `external`. */
#define EXTERNAL(name) int heddle_##name##_(void) __attribute__((alias("heddle_" #name)))
EXTERNAL(omp_get_num_devices);
EXTERNAL(omp_get_initial_device);
EXTERNAL(omp_get_device_num);
EXTERNAL(omp_get_default_device);

void heddle_omp_set_default_device_(const int *number) {
    heddle_omp_set_default_device(*number);
}

void heddle_choose_device(HeddleDirective *directive, int number) {
    Gpu *gpu = directive->enabled ? device_numbered(directive->site, number) : NULL;
    directive->enabled &= gpu == gpu_current();
    directive->other_gpu = gpu && gpu != gpu_current() ? gpu->number + 1 : 0;
}

/* ---- Tasks ---- */

static atomic_bool has_host_tasks, has_unified_memory;
static _Thread_local Gpu *deferred_on;

void heddle_openmp(int has_tasks, int is_unified) {
    gpu_obey_openmp();
    if (has_tasks)
        has_host_tasks = true;
    if (is_unified)
        has_unified_memory = true;
}

void heddle_await_host_tasks(void) {
    if (has_host_tasks) {
#pragma omp taskwait
    }
}

/* One queue keeps any dependences. Work is deferred only where nothing but `taskwait` and other
 * target tasks can wait for it. */
void heddle_order_task(HeddleDirective *directive, int may_defer) {
    Gpu *gpu = gpu_of(directive);
    bool defers = may_defer && gpu && !has_host_tasks && omp_get_level() == 0;
    if (deferred_on && deferred_on->device && deferred_on != gpu) {
        queue_flush();
        Work work = work_begin(directive->site, deferred_on, acc_async_sync);
        work_after(&work, 1, &(int){TASK_QUEUE});
    }
    static const int queue = TASK_QUEUE;
    if (defers) {
        directive->queue = queue;
        deferred_on = gpu;
    } else if (deferred_on) {
        directive->waits = &queue;
        directive->wait_count = 1;
    }
}

/* ---- Memory ---- */

/* Makes the device current until the end of the block. */
static void restore_device(Gpu *const *before) {
    gpu_exchange(*before);
}
#define ON_DEVICE(number)                                                                          \
    Gpu *const before __attribute__((cleanup(restore_device), unused)) =                           \
        gpu_exchange(device_numbered((HeddleSite){__func__ + sizeof "heddle", 0}, number))

void *heddle_omp_target_alloc(size_t bytes, int device) {
    if (!is_device(device))
        return NULL;
    ON_DEVICE(device);
    /* Under unified memory the host may use it too. */
    return has_unified_memory && bytes ? heddle_managed_malloc(bytes) : acc_malloc(bytes);
}

void heddle_omp_target_free(void *memory, int device) {
    ON_DEVICE(device);
    (has_unified_memory ? heddle_managed_free : acc_free)(memory);
}

int heddle_omp_target_is_present(const void *host, int device) {
    ON_DEVICE(device);
    return acc_is_present((void *)host, 1);
}

void *heddle_omp_get_mapped_ptr(const void *host, int device) {
    ON_DEVICE(device);
    return acc_deviceptr((void *)host);
}

int heddle_omp_target_associate_ptr(const void *host, const void *memory, size_t bytes,
                                    size_t offset, int device) {
    ON_DEVICE(device);
    char *copy = (char *)memory + offset;
    if (!gpu_current() || acc_is_present((void *)host, 1))
        return acc_deviceptr((void *)host) == copy ? 0 : EINVAL;
    acc_map_data((void *)host, copy, bytes);
    return 0;
}

int heddle_omp_target_disassociate_ptr(const void *host, int device) {
    ON_DEVICE(device);
    if (!gpu_current() || !acc_is_present((void *)host, 1))
        return EINVAL;
    acc_unmap_data((void *)host);
    return 0;
}

typedef void Memcpy(void *to, void *from, size_t bytes);

static void copy_on(int device, Memcpy *copy, void *to, const void *from, size_t bytes) {
    ON_DEVICE(device);
    copy(to, (void *)from, bytes);
}

int heddle_omp_target_memcpy(void *to, const void *from, size_t bytes, size_t to_offset,
                             size_t from_offset, int to_device, int from_device) {
    if (!is_device(to_device) || !is_device(from_device) || (bytes && (!to || !from)))
        return EINVAL;
    if (!bytes)
        return 0;
    const Gpu *target = device_numbered(CALL_SITE, to_device);
    const Gpu *source = device_numbered(CALL_SITE, from_device);
    to = (char *)to + to_offset;
    from = (const char *)from + from_offset;
    if (target == source) {
        copy_on(to_device, acc_memcpy_device, to, from, bytes);
    } else if (!source) {
        copy_on(to_device, acc_memcpy_to_device, to, from, bytes);
    } else if (!target) {
        copy_on(from_device, acc_memcpy_from_device, to, from, bytes);
    } else {
        void *staged = resize(NULL, bytes);
        copy_on(from_device, acc_memcpy_from_device, staged, from, bytes);
        copy_on(to_device, acc_memcpy_to_device, to, staged, bytes);
        free(staged);
    }
    return 0;
}

int heddle_omp_target_memcpy_rect(void *to, const void *from, size_t element, int rank,
                                  const size_t *volume, const size_t *to_offsets,
                                  const size_t *from_offsets, const size_t *to_extents,
                                  const size_t *from_extents, int to_device, int from_device) {
    if (!to && !from)
        return MOST_DIMENSIONS;
    if (!to || !from || rank < 1 || rank > MOST_DIMENSIONS)
        return EINVAL;
    if (rank == 1)
        return heddle_omp_target_memcpy(to, from, *volume * element, *to_offsets * element,
                                        *from_offsets * element, to_device, from_device);
    size_t to_stride = element, from_stride = element;
    for (int k = 1; k < rank; k++) {
        to_stride *= to_extents[k];
        from_stride *= from_extents[k];
    }
    int error = 0;
    for (size_t k = 0; k < *volume && !error; k++)
        error = heddle_omp_target_memcpy_rect(
            (char *)to + (*to_offsets + k) * to_stride,
            (const char *)from + (*from_offsets + k) * from_stride, element, rank - 1, volume + 1,
            to_offsets + 1, from_offsets + 1, to_extents + 1, from_extents + 1, to_device,
            from_device);
    return error;
}
