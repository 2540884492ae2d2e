/* An extremum that takes NaNs stays parallel if its loop can run twice. */
// RUN: %heddle explain --details %s | FileCheck %s
// RUN: %heddle explain --details %s -ffast-math | not grep 'runs in order'
// RUN: %heddle explain %s --emit ir:parallelize | FileCheck %s --check-prefix=IR

void residual(int n, const double *restrict old, double *restrict new, double *out) {
    double most = 0;
#pragma acc kernels present(old, new)
    // CHECK: :[[@LINE+1]]:{{.*}} runs in parallel with reduction(max:most)
    for (int i = 0; i < n; i++) {
        new[i] = old[i] / 2;
        most = most > new[i] ? most : new[i];
    }
    *out = most;
}
// IR: for {{.*}} independent
// IR: (select
// IR: if
// IR-NOT: independent
// IR: for
// IR-NOT: (select
// IR: end

void in_place(int n, double *values, double *out) {
    double most = 0;
#pragma acc kernels present(values)
    // CHECK: :[[@LINE+1]]:{{.*}} runs in order: 'most' takes a NaN
    for (int i = 0; i < n; i++) {
        values[i] /= 2;
        most = most > values[i] ? most : values[i];
    }
    *out = most;
}

void with_clause(int n, double *values, double *out) {
    double most = 0;
#pragma acc kernels loop gang present(values) reduction(max : most)
    // CHECK: :[[@LINE+1]]:{{.*}} runs in parallel with reduction(max:most)
    for (int i = 0; i < n; i++) {
        values[i] /= 2;
        most = most > values[i] ? most : values[i];
    }
    *out = most;
}
