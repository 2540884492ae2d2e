// The default device belongs to a task: threads and tasks inherit it, and their own ends with them.
// RUN: %heddlecc -mp=gpu %s -o %t && %emulated HEDDLE_EMULATED_DEVICES=3 %t
// RUN: %heddlecxx -mp=gpu -x c++ %s -o %t && %emulated HEDDLE_EMULATED_DEVICES=3 %t
#include "../check.h"

#include <omp.h>

static void expect(int device) {
    int own = 0;
    CHECK(omp_get_default_device(), device);
#pragma omp target data map(alloc : own)
    for (int k = 0; k < omp_get_num_devices(); k++)
        CHECK_AT(k, omp_target_is_present(&own, k), k == device);
}

static void scatter(int before) {
#pragma omp parallel num_threads(3)
    {
        expect(before);
        omp_set_default_device(2 - omp_get_thread_num());
        expect(2 - omp_get_thread_num());
    }
    expect(before);
}

int main(void) {
    scatter(0);
    scatter(0);
    omp_set_default_device(1);
    scatter(1);
    omp_set_default_device(omp_get_initial_device());
    scatter(3);
#pragma omp task
    omp_set_default_device(0);
#pragma omp taskwait
    expect(3);
    return 0;
}
