#include "steps.h"

/* The other file has the same names for other things. */
static const double weights[2] = {3, 5};

static double weighted(double value, int i) {
    return value + weights[i % 2];
}

/* `kernels` reads the scalars by their addresses, which end with the call. */
void shift(int queue, int n, double *values, double amount) {
#pragma acc data present(values[0:n])
#pragma acc kernels loop independent async(queue)
    for (int i = 0; i < n; i++)
        values[i] = weighted(values[i], i) + amount;
}

/* A unit of its own. */
void square_twice(int queue, int n, double *to, const double *from) {
#pragma acc parallel loop async(queue)
    for (int i = 0; i < n; i++)
        to[i] = from[i] * from[i];
#pragma acc parallel loop async(queue)
    for (int i = 0; i < n; i++)
        to[i] *= to[i];
}
