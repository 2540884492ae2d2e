// Under fast math, vectors divide by a root through its refined estimate, and keep its limits.
// RUN: %heddlecc -O2 -gpu=fastmath %s -o %t -lm && %eager %t
// RUN: echo 'reciprocal_roots.c:main:1 vector(2)' > %t.two && %eager HEDDLE_SCHEDULE=%t.two %t
// RUN: echo 'reciprocal_roots.c:main:1 vector(8)' > %t.eight && %eager HEDDLE_SCHEDULE=%t.eight %t
// RUN: %heddle explain %s -gpu=fastmath --device host --emit ir:vectorize | grep reciprocal_root
#include "../../check.h"

#include <math.h>

enum { N = 1000 };
static float squares[N], out[N];

int main(void) {
    for (int k = 0; k < N; k++)
        squares[k] = ldexpf(1 + (float)k / N, k % 240 - 120);
    squares[0] = 0, squares[1] = INFINITY, squares[2] = -1;
#pragma heddle vector(4)
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        out[i] = 3 / sqrtf(squares[i]);
    CHECK(out[0] == INFINITY && out[1] == 0 && isnan(out[2]), 1);
    for (int k = 3; k < N; k++)
        CHECK(fabs(out[k] * sqrt((double)squares[k]) - 3) < 2e-6, 1);
    return 0;
}
