/* One reference count, the modifiers of `map`, tasks, and the device routines of omp.h. */
#include "../../check.h"

#include <omp.h>

enum { N = 500 };
static int a[N], b[N];

static void add(int *p, const int *absent, int amount) {
#pragma omp target teams loop nowait depend(inout : p[0])
    for (int i = 0; i < N; i++)
        p[i] += amount ? amount : absent[i];
}

static void counts(int device, int has_gpu) {
#pragma omp target data map(to : a) map(alloc : a [0:2], a [5:2])
    {
        add(a, b, 1);
        add(a, b, 2);
#pragma omp target exit data map(from : a) depend(in : a)
        CHECK(a[N - 1], 3);
        CHECK(omp_target_is_present(a, device), !has_gpu);
#pragma omp target update from(a)
    }
#pragma omp target enter data map(alloc : a)
#pragma omp target enter data map(always, to : a)
    for (int step = 0; step < 3; step++) {
#pragma omp target teams loop map(always, present, tofrom : a)
        for (int i = 0; i < N; i++)
            a[i] *= 2;
    }
    CHECK(a[1], 24);
    add(a, b, 1);
#pragma omp target update from(a [1:1]) nowait depend(in : a)
#pragma omp taskwait
    CHECK(a[1], 25);
#pragma omp target exit data map(release : a)
    CHECK(omp_target_is_present(a, device), 1);
#pragma omp target enter data map(to : a)
#pragma omp target exit data map(delete : a)
    CHECK(omp_target_is_present(a, device), !has_gpu);
}

static void addresses(int device, int host) {
    int *own = omp_target_alloc(sizeof a, device), *mapped = b, on_host = -1;
    for (int i = 0; i < N; i++)
        a[i] = i;
    CHECK(omp_target_memcpy(own, a, sizeof a, 0, 0, device, host), 0);
    omp_set_default_device(host);
#pragma omp target data map(from : mapped [0:N]) use_device_ptr(mapped) device(device)
    for (int step = 1; step <= 2; step++) {
#pragma omp target teams loop is_device_ptr(own, mapped) device(device)
        for (int i = 0; i < N; i++)
            mapped[i] = own[i] + step;
    }
    CHECK(b[N - 1], N + 1);
    omp_set_default_device(device);
    size_t volume[] = {2, 3}, to[] = {0, 0}, from[] = {4, 5}, small[] = {2, 3}, large[] = {50, 10};
    CHECK(
        omp_target_memcpy_rect(b, own, sizeof *b, 2, volume, to, from, small, large, host, device),
        0);
    CHECK(b[5], 57);
    omp_target_free(own, device);
#pragma omp target map(from : on_host) device(host)
    on_host = omp_is_initial_device();
    CHECK(on_host, 1);
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
    CHECK(on_host, device == host);
}

int main(void) {
    counts(omp_get_default_device(), omp_get_num_devices() > 0);
    addresses(omp_get_default_device(), omp_get_initial_device());
    return 0;
}
