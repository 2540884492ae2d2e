/* A `declare target` variable starts on a device from its initializer, even if the host has changed
 * it before the device's first use. */
#include "../../check.h"

#include <omp.h>
#include <stdlib.h>

enum { N = 3000 };

#pragma omp declare target
int seed = 3;
static long table[N] = {1, 2}, zeros[N];
#ifdef __cplusplus
int computed = atoi("6");
#else
int computed = 6;
#endif
#pragma omp end declare target

int main(void) {
    int is_shared = omp_get_num_devices() == 0;
    long seen = 0;
    seed = computed = 9;
    table[1] = zeros[N - 1] = 9;
#pragma omp target map(from : seen)
    seen = 1000L * seed + 100L * computed + 10 * table[1] + zeros[N - 1];
    CHECK(seen, is_shared ? 9999 : 3620);
#pragma omp target update to(seed)
#pragma omp target map(from : seen)
    seen = seed;
    CHECK(seen, 9);
    return 0;
}
