// Gangs hold their copies of a reduced array in turn, however many `num_gangs` asks for.
// UNSUPPORTED: sanitizers
// RUN: %heddlecc -O2 %s -o %t && %host OMP_NUM_THREADS=3 %t
#include "../check.h"

#include <sys/resource.h>

enum { GANGS = 4099, BINS = 10000, EACH = 30 };
static long bins[BINS];

int main(void) {
    long gangs = 0;
#pragma acc parallel num_gangs(GANGS) reduction(+ : bins, gangs)
    {
        gangs++;
#pragma acc loop gang reduction(+ : bins)
        for (int i = 0; i < BINS * EACH; i++)
            bins[i % BINS] += i / BINS;
    }
    CHECK(gangs, GANGS);
    for (int k = 0; k < BINS; k++)
        CHECK_AT(k, bins[k], EACH * (EACH - 1) / 2);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    CHECK(usage.ru_maxrss * 1024 < GANGS * (long)sizeof bins / 2, 1);
    return 0;
}
