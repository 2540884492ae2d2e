/* Times each data directive and library call, for interfaces.py, which builds this with heddlecc
 * and with GCC. It prints nanoseconds, a tab and a name for each.
 *
 * Usage: interface_calls ARRAYS BYTES QUEUES [NAME]
 * That many arrays are present throughout, and the calls meet them in a scattered order. */
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { BATCHES = 7, CALLS = 2000, STEP = 7919, MESSAGE_BYTES = 64 };

enum { ON_HOST = 1, ON_GPUS = 2, ANYWHERE = ON_HOST | ON_GPUS };

/* GCC builds this without code for a GPU. */
#ifndef KERNELS
#define KERNELS ANYWHERE
#endif

typedef struct {
    char *present, *absent;
    char *device; /* the copy of `present` */
    char **link;  /* a pointer to `present`, itself on the device */
    int queue;
} Subject;

static size_t bytes;
static acc_device_t type;
static char message[MESSAGE_BYTES], *block;
static volatile size_t sink;

#define ACC(words) _Pragma(#words)

/* Calls that undo one another are timed together. */
#define DIRECTIVES(CASE)                                                                           \
    CASE(data_present, ACC(acc data present(p[0:n])) sink = 0)                                     \
    CASE(data_copy_of_present, ACC(acc data copy(p[0:n])) sink = 0)                                \
    CASE(data_copy, ACC(acc data copy(q[0:n])) sink = 0)                                           \
    CASE(data_create, ACC(acc data create(q[0:n])) sink = 0)                                       \
    CASE(enter_exit_data, ACC(acc enter data copyin(q[0:n])) ACC(acc exit data copyout(q[0:n])))   \
    CASE(enter_exit_data_async, ACC(acc enter data copyin(q[0:n]) async(queue))                    \
                                    ACC(acc exit data copyout(q[0:n]) async(queue)))               \
    CASE(update_device, ACC(acc update device(p[0:n])))                                            \
    CASE(update_self, ACC(acc update self(p[0:n])))                                                \
    CASE(update_async, ACC(acc update device(p[0:n]) async(queue)))                                \
    CASE(host_data, ACC(acc host_data use_device(p)) sink = (size_t)p)                             \
    CASE(host_data_of_absent, ACC(acc host_data use_device(q) if_present) sink = (size_t)q)        \
    CASE(wait_all, ACC(acc wait))                                                                  \
    CASE(wait_one, ACC(acc wait(queue)))

#define DATA_CALLS(CASE)                                                                           \
    CASE(acc_copyin_copyout, acc_copyin(q, n); acc_copyout(q, n))                                  \
    CASE(acc_copyin_copyout_async, acc_copyin_async(q, n, queue); acc_copyout_async(q, n, queue))  \
    CASE(acc_create_delete, acc_create(q, n); acc_delete(q, n))                                    \
    CASE(acc_create_delete_finalize, acc_create(q, n); acc_delete_finalize(q, n))                  \
    CASE(acc_copyin_delete_of_present, acc_copyin(p, n); acc_delete(p, n))                         \
    CASE(acc_update_device, acc_update_device(p, n))                                               \
    CASE(acc_update_self, acc_update_self(p, n))                                                   \
    CASE(acc_update_self_async, acc_update_self_async(p, n, queue))                                \
    CASE(acc_attach_detach, acc_attach((void **)s->link); acc_detach((void **)s->link))            \
    CASE(acc_is_present, sink = (size_t)acc_is_present(p, n))                                      \
    CASE(acc_is_present_of_absent, sink = (size_t)acc_is_present(q, n))                            \
    CASE(acc_deviceptr, sink = (size_t)acc_deviceptr(p))                                           \
    CASE(acc_hostptr, sink = (size_t)acc_hostptr(s->device))                                       \
    CASE(acc_malloc_free, acc_free(acc_malloc(n)))                                                 \
    CASE(acc_memcpy_to_device, acc_memcpy_to_device(block, message, MESSAGE_BYTES))                \
    CASE(acc_memcpy_from_device, acc_memcpy_from_device(message, block, MESSAGE_BYTES))

#define OTHER_CALLS(CASE)                                                                          \
    CASE(acc_wait, acc_wait(queue))                                                                \
    CASE(acc_wait_all, acc_wait_all())                                                             \
    CASE(acc_wait_async, acc_wait_async(queue, 0))                                                 \
    CASE(acc_wait_all_async, acc_wait_all_async(queue))                                            \
    CASE(acc_async_test, sink = (size_t)acc_async_test(queue))                                     \
    CASE(acc_async_test_all, sink = (size_t)acc_async_test_all())                                  \
    CASE(acc_get_cuda_stream, sink = (size_t)acc_get_cuda_stream(queue))                           \
    CASE(acc_get_num_devices, sink = (size_t)acc_get_num_devices(type))                            \
    CASE(acc_get_device_type, sink = (size_t)acc_get_device_type())                                \
    CASE(acc_get_device_num, sink = (size_t)acc_get_device_num(type))                              \
    CASE(acc_set_device_type, acc_set_device_type(type))                                           \
    CASE(acc_set_device_num, acc_set_device_num(0, type))                                          \
    CASE(acc_get_property, sink = acc_get_property(0, type, acc_property_memory))                  \
    CASE(acc_get_property_string,                                                                  \
         sink = (size_t)acc_get_property_string(0, type, acc_property_name))                       \
    CASE(acc_on_device, sink = (size_t)acc_on_device(type))

#define LAUNCHES(CASE)                                                                             \
    CASE(launch, ACC(acc serial present(p[0:n])) if (n == 1) p[0] = 0)                             \
    CASE(launch_deviceptr, char *own = block; ACC(acc serial deviceptr(own)) own[0] = 0)

/* libgomp refuses this one on the host. */
#define GPU_CALLS(CASE)                                                                            \
    CASE(acc_map_unmap_data, acc_map_data(q, block, MESSAGE_BYTES); acc_unmap_data(q))

#define DEFINE(name, ...)                                                                          \
    static void time_##name(const Subject *s) {                                                    \
        char *p = s->present, *q = s->absent;                                                      \
        size_t n = bytes;                                                                          \
        int queue = s->queue;                                                                      \
        (void)p, (void)q, (void)n, (void)queue;                                                    \
        __VA_ARGS__;                                                                               \
    }
#define FOR_ALL(name, ...) {#name, time_##name, ANYWHERE},
#define FOR_GPUS(name, ...) {#name, time_##name, ON_GPUS},
#define WITH_KERNEL(name, ...) {#name, time_##name, KERNELS},

DIRECTIVES(DEFINE)
DATA_CALLS(DEFINE)
OTHER_CALLS(DEFINE)
GPU_CALLS(DEFINE)
LAUNCHES(DEFINE)

static const struct {
    const char *name;
    void (*run)(const Subject *);
    int where;
} cases[] = {DIRECTIVES(FOR_ALL) DATA_CALLS(FOR_ALL) OTHER_CALLS(FOR_ALL) GPU_CALLS(FOR_GPUS)
                 LAUNCHES(WITH_KERNEL)};

/* Of this thread's own running, so that other work on the machine counts for little. */
static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static double best_time(void (*run)(const Subject *), const Subject *subjects, long count) {
    double best = 0, spent = 0;
    long next = 0;
    for (int batch = 0; batch < BATCHES && spent < 5e7; batch++) {
        double start = nanoseconds();
        for (int call = 0; call < CALLS; call++) {
            run(&subjects[next]);
            next = next + 1 < count ? next + 1 : 0;
        }
        double took = nanoseconds() - start;
        best = batch && best < took ? best : took;
        spent += took;
        acc_wait_all();
    }
    return best / CALLS;
}

int main(int argc, char **argv) {
    if (argc < 4)
        return 2;
    long count = strtol(argv[1], NULL, 10), queues = strtol(argv[3], NULL, 10);
    bytes = strtoul(argv[2], NULL, 10);
    /* Nothing touches large arrays, so they take no memory. */
    char *memory = mmap(NULL, 4 * (size_t)count * bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return 1;
    Subject *subjects = calloc((size_t)count, sizeof *subjects);
    char **links = (char **)calloc((size_t)count, sizeof *links);
    type = acc_get_device_type();
    block = acc_malloc(MESSAGE_BYTES);
    for (long i = 0; i < count; i++) {
        char *array = links[i] = memory + (size_t)(i * STEP % count) * 4 * bytes;
        subjects[i] = (Subject){array, array + 2 * bytes, acc_copyin(array, bytes), links + i,
                                (int)(i % queues)};
        acc_update_device_async(array, bytes, subjects[i].queue);
    }
    acc_copyin((void *)links, (size_t)count * sizeof *links);
    acc_wait_all();
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        if ((argc < 5 || strcmp(argv[4], cases[k].name) == 0) &&
            cases[k].where & (type == acc_device_host ? ON_HOST : ON_GPUS))
            printf("%.1f\t%s\n", best_time(cases[k].run, subjects, count), cases[k].name);
    free(subjects);
    free((void *)links);
    return 0;
}
