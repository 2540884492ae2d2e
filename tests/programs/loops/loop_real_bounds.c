/* A real bound ends a loop where the comparison fails, also if no integer is near it. */
#include "../../check.h"

#include <math.h>

enum { N = 40 };

static void count_trips(double above, double below) {
    int hits[N] = {0};
#pragma acc parallel loop copy(hits)
    for (int i = 0; i < above; i++)
        hits[i] += 1;
#pragma acc parallel loop copy(hits)
    for (long i = 0; i <= (float)above; i++)
        hits[i] += 10;
#pragma acc parallel loop copy(hits)
    for (int i = N - 1; i > below; i--)
        hits[i] += 100;
#pragma acc parallel loop copy(hits)
    for (long i = N - 1; i >= below; i--)
        hits[i] += 1000;
    for (int i = 0; i < N; i++)
        CHECK_AT(i, hits[i],
                 (i < above) + 10 * (i <= above) + 100 * (i > below) + 1000 * (i >= below));
}

int main(void) {
    count_trips(7, 7);
    count_trips(7.5, 7.5);
    count_trips(-0.5, -0.5);
    count_trips(-1e30, 1e30);
    count_trips(-INFINITY, INFINITY);
    count_trips(NAN, NAN);
    return 0;
}
