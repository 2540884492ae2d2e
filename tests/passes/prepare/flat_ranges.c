// A flat loop keeps its trips where its bounds only look like those of whole rows.
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t
// RUN: %emulated %t
#include "../../check.h"

enum { NX = 16, CELLS = 4 * NX };
static long a[CELLS];

__attribute__((noinline)) static void narrowed_end(long from, long count, long nx) {
#pragma acc parallel loop copy(a)
    for (long n = from; n < count + (int)from; n++)
        a[n - from] += (n - from) / nx * 100 + (n - from) % nx;
}

int main(void) {
    narrowed_end(5, CELLS, NX);
    narrowed_end(1L << 32, CELLS, NX);
    narrowed_end(0, -CELLS, -NX);
    narrowed_end(0, 0, 0);
    for (int k = 0; k < CELLS; k++)
        CHECK_AT(k, a[k], k / NX * 100 + k % NX);
    return 0;
}
