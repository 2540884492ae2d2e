/* The process's cores, where OpenMP has bound the calling thread to one of them. */
#include "base/cores.h"
#include "base/process.h"
#include "base/scoped.h"

#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* In place of libgomp: one place, with the cores that the test started on. */
static cpu_set_t place_cores;
static int places;

int omp_get_num_places(void);
int omp_get_place_num_procs(int place);
void omp_get_place_proc_ids(int place, int *cores);

int omp_get_num_places(void) {
    return places;
}

int omp_get_place_num_procs(int place) {
    return place ? 0 : CPU_COUNT(&place_cores);
}

void omp_get_place_proc_ids(int place, int *cores) {
    for (int core = 0; !place && core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &place_cores))
            *cores++ = core;
}

static void *read_own_cores(void *cores) {
    sched_getaffinity(0, sizeof(cpu_set_t), cores);
    return NULL;
}

static void check_cores_of_child(int expected) {
    SCRATCH_ARENA(arena);
    Text said = {.arena = arena};
    cpu_set_t before = {0}, after = {0};
    read_own_cores(&before);
    assert_int_equal(
        process_run((const char *[]){"env", "-i", "nproc", NULL}, (ProcessOutput){.output = &said}),
        0);
    assert_int_equal(strtol(text_string(&said), NULL, 10), expected);
    read_own_cores(&after);
    assert_true(CPU_EQUAL(&before, &after));
}

static void check_cores(const cpu_set_t *expected) {
    cpu_set_t found = {0};
    pthread_t helper;
    assert_int_equal(count_cores(), CPU_COUNT(expected));
    assert_true(start_on_any_core(&helper, 0, read_own_cores, &found));
    pthread_join(helper, NULL);
    assert_true(CPU_EQUAL(&found, expected));
    check_cores_of_child(CPU_COUNT(expected));
}

static void helpers_leave_a_bound_core_only_for_places(void **state) {
    (void)state;
    cpu_set_t one = {0};
    read_own_cores(&place_cores);
    check_cores(&place_cores);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    check_cores(&one);
    places = 1;
    check_cores(&place_cores);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(helpers_leave_a_bound_core_only_for_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
