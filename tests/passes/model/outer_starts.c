// An outer loop that goes along rows gets wide accesses only at launches where it starts aligned.
// RUN: %heddle explain %s --set n=8192 --set low=32 | FileCheck %s
// RUN: %heddle explain %s --set n=8192 --set low=1 | not grep -F '16-byte accesses'
// RUN: %heddlecc -O2 %s -o %t
// RUN: %emulated %t
// RUN: %sm_90 %t
#include <stdlib.h>

// CHECK: 16-byte accesses
static void transpose(int n, int low, const float *a, float *out) {
#pragma acc parallel loop collapse(2) copyin(a[0 : n * n]) copy(out[0 : n * n])
    for (int i = low; i < n; i++)
        for (int j = 0; j < n; j++)
            out[i * n + j] = a[j * n + i];
}

enum { SIDE = 64 };
static float a[SIDE * SIDE], out[SIDE * SIDE];

int main(void) {
    static const int lows[] = {0, 1, 16, 2, 0, 7};
    for (int turn = 0; turn < 6; turn++) {
        for (int k = 0; k < SIDE * SIDE; k++)
            a[k] = (float)(k + turn), out[k] = -1;
        transpose(SIDE, lows[turn], a, out);
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                if (out[i * SIDE + j] != (i < lows[turn] ? -1 : a[j * SIDE + i]))
                    abort();
    }
    return 0;
}
