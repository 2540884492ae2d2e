/* Under OMP_PROC_BIND, libgomp binds the main thread to its first place as it is loaded, and new
 * threads inherit that. So the cores are the caller's and those of OpenMP's places. */
#include "base/cores.h"

#include <sched.h>

/* The commands have no OpenMP. */
extern int count_places(void) __asm__("omp_get_num_places") __attribute__((weak));
extern int size_of_place(int place) __asm__("omp_get_place_num_procs") __attribute__((weak));
extern void list_place(int place, int *cores) __asm__("omp_get_place_proc_ids")
    __attribute__((weak));

enum { MOST_CORES = 8 * CPU_SETSIZE };

typedef struct {
    cpu_set_t bits[MOST_CORES / CPU_SETSIZE];
} Cores;

static Cores find_cores(void) {
    Cores cores = {0};
    (void)sched_getaffinity(0, sizeof cores, cores.bits);
    for (int place = 0; count_places && place < count_places(); place++) {
        int size = size_of_place(place), members[size + 1];
        list_place(place, members);
        for (int k = 0; k < size; k++)
            CPU_SET_S(members[k], sizeof cores, cores.bits);
    }
    return cores;
}

int count_cores(void) {
    Cores cores = find_cores();
    int count = CPU_COUNT_S(sizeof cores, cores.bits);
    return count ? count : 1;
}

int call_on_any_core(int (*call)(void *), void *argument) {
    Cores all = find_cores(), own = {0};
    bool is_bound = sched_getaffinity(0, sizeof own, own.bits) == 0 &&
                    !CPU_EQUAL_S(sizeof own, own.bits, all.bits);
    if (is_bound)
        (void)sched_setaffinity(0, sizeof all, all.bits);
    int result = call(argument);
    if (is_bound)
        (void)sched_setaffinity(0, sizeof own, own.bits);
    return result;
}

bool start_on_any_core(pthread_t *thread, size_t stack_bytes, void *(*run)(void *),
                       void *argument) {
    Cores cores = find_cores();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes)
        pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_attr_setaffinity_np(&attributes, sizeof cores, cores.bits);
    int failure = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return !failure;
}
