// What a variant learns of a function's argument stays hidden, so that the C library computes it.
// RUN: %heddle explain %s --device host --set n=1000 --set order=3 --emit ir:hide-constants \
// RUN:     | FileCheck %s
#include <math.h>

// CHECK-LABEL: kernel powers
// CHECK: pow (load{{.*}} (math.f64 hidden (cast.f64 %k
void powers(int n, int order, const double *x, double *y) {
#pragma acc parallel loop
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int k = 0; k < order; k++)
            sum += pow(x[i], k);
        y[i] = sum;
    }
}

// CHECK-LABEL: kernel stored
// CHECK: exp (math.f64 hidden (load
void stored(int n, double *x, double *y, double *z) {
#pragma acc parallel loop
    for (int i = 0; i < n; i++) {
        x[i] = 2.5;
        z[i] = y[i];
        y[i] = exp(x[i]);
    }
}
