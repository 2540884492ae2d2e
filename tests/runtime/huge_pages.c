/* On the host, an array that constructs name again and again is advised to take huge pages once.
 * After long kernels it is advised again, since it may be a new one at the old address. */
// RUN: %heddlecc -O2 -rdynamic %s -o %t
// RUN: %host %t
#include "../check.h"

#include <stdint.h>
#include <sys/mman.h>

enum { N = 1 << 21 };
static double field[N];
static int advised;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): it stands in for libc's */
int madvise(void *start, size_t bytes, int advice) {
    (void)bytes;
    advised += advice == MADV_HUGEPAGE && (uintptr_t)start - (uintptr_t)field < sizeof field;
    return 0;
}

static void fill(int count) {
#pragma acc data copy(field)
#pragma acc parallel loop
    for (int i = 0; i < count; i++)
        field[i] += i;
}

int main(void) {
    for (int call = 0; call < 100; call++)
        fill(2);
    CHECK(advised, 1);
    fill(N);
    fill(2);
    CHECK(advised, 2);
    return 0;
}
