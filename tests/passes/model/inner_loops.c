/* How many lanes share an inner parallel loop, and when a sequential one is unrolled. */
// DEFINE: %{explain} = %heddle explain --details %s --set rows=4000000 --set n=8192
// RUN: %{explain} | FileCheck %s
// RUN: env HEDDLE_DISABLE=split,unroll %{explain} | FileCheck %s --check-prefix=WITHOUT

// CHECK: sparse:1 {{.*}} lanes({{[48]}})
// CHECK: remark: {{[48]}} lanes share each inner parallel loop, of an estimated 24 iterations
// WITHOUT: sparse:1 block([[THREADS:[0-9]+]]) {{.*}} lanes([[THREADS]])
void sparse(int rows, const int *start, const int *column, const double *x, double *y) {
#pragma acc parallel loop deviceptr(start, column, x, y)
    for (int row = 0; row < rows; row++) {
        double sum = 0;
#pragma acc loop reduction(+ : sum)
        for (int e = start[row]; e < start[row + 1]; e++)
            sum += x[column[e]];
        y[row] = sum;
    }
}

// CHECK: long_rows:1 {{.*}} lanes({{32|64|128|256|512}})
void long_rows(int n, const double *a, const double *x, double *y) {
#pragma acc parallel loop deviceptr(a, x, y)
    for (int i = 0; i < n; i++) {
        double sum = 0;
#pragma acc loop reduction(+ : sum)
        for (int j = 0; j < n; j++)
            sum += a[i * n + j] * x[j];
        y[i] = sum;
    }
}

/* Too few threads to hide memory's latency, so each must keep many loads in flight. */
// CHECK: columns:1 block(32) coarsen(1) {{.*}} inner_unroll({{16|32}})
// CHECK: remark: inner loops unrolled {{16|32}} times, loads first
// WITHOUT: columns:1 {{.*}} inner_unroll(1)
void columns(int n, const double *a, const double *x, double *y) {
#pragma acc parallel loop deviceptr(a, x, y)
    for (int i = 0; i < n; i++) {
        double sum = 0;
#pragma acc loop seq
        for (int k = 0; k < n; k++)
            sum += a[k * n + i] * x[k];
        y[i] = sum;
    }
}
