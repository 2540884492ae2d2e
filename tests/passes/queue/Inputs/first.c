#include "steps.h"

static const double weights[2] = {1, 2};

static double weighted(double value, int i) {
    return value * weights[i % 2];
}

/* Unlike acc_copyin, it gives the program no device address. */
void enter(int n, double *values) {
#pragma acc enter data copyin(values[0:n])
}

void scale(int queue, int n, double *to, const double *from, double factor) {
#pragma acc parallel loop present(to[0:n], from[0:n]) async(queue)
    for (int i = 0; i < n; i++)
        to[i] = factor * weighted(from[i], i);
}

void smooth(int queue, int n, double *to, const double *from) {
#pragma acc parallel loop async(queue)
    for (int i = 0; i < n; i++)
        to[i] = from[(i + 1) % n] + 1;
}
