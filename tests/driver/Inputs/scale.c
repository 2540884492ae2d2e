/* One region, for tests of the files and flags around it. */
#include "scale.h"

void scale(int n, double *values) {
#pragma acc parallel loop copy(values[0 : n])
    for (int i = 0; i < n; i++)
        values[i] *= FACTOR;
}
