// OpenACC and OpenMP share a present table; the flags and settings that choose who runs `target`.
// ASan's allocator leaves no room for the managed heap.
// RUN: %heddlecc -mp=gpu -DUNIFIED -c %s -o %t.o
// RUN: %heddlecc -mp=gpu %if sanitizers %{ %s %} %else %{ %t.o %} -o %t
// RUN: %emulated %t | grep '^on the GPU$'
// RUN: %emulated OMP_TARGET_OFFLOAD=disabled %t | grep '^on the host$'
// RUN: %host OMP_TARGET_OFFLOAD=mandatory not %t 2>&1 | grep 'OMP_TARGET_OFFLOAD asks for a GPU'
// RUN: %emulated OMP_DEFAULT_DEVICE=70 not %t 2>&1 | grep 'OMP_DEFAULT_DEVICE asks for GPU 70'
// RUN: not %heddlecc -fopenmp %t.o -o %t 2>&1 | grep heddle_link_with_gpu_managed
// RUN: %heddlecc -fopenmp -fopenmp-targets=nvptx64 %s -o %t && %emulated %t | grep '^on the GPU$'
// RUN: %heddlecc -noacc -fopenmp -foffload=nvptx-none -E %s | grep heddle_omp_get_num_devices
#include "../check.h"

#include <omp.h>

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

enum { N = 100 };

int main(void) {
    static int a[N];
    int on_host = 0, ready = 0;
#pragma acc data copyout(a)
    {
#pragma acc parallel loop
        for (int i = 0; i < N; i++)
            a[i] = i;
#pragma omp parallel num_threads(2)
#pragma omp single
        {
#pragma omp task depend(out : ready) shared(ready)
            ready = 1;
#pragma omp target map(from : on_host) map(to : ready) nowait depend(in : ready)
            {
                a[9] += ready;
                on_host = omp_is_initial_device();
            }
        }
    }
    CHECK(a[9], 10);
    CHECK(on_host, !omp_get_num_devices());
#ifdef UNIFIED
    int **table = malloc(sizeof *table);
    *table = calloc(N, sizeof **table);
#pragma omp target teams loop
    for (int i = 0; i < N; i++)
        table[0][i] = i;
    CHECK(table[0][N - 1], N - 1);
    int *own = omp_target_alloc(sizeof *own, omp_get_default_device());
    *own = 3;
#pragma omp target is_device_ptr(own)
    ++*own;
    CHECK(*own, 4);
    omp_target_free(own, omp_get_default_device());
    free(*table);
    free((void *)table);
#endif
    puts(on_host ? "on the host" : "on the GPU");
    return 0;
}
