#include "workload.h"

static void ell_spmv_f64(int n, int m, const double *a, const int *at, const double *x,
                         double *out) {
#pragma acc parallel loop present(a[0:n * m], at[0:n * m], x[0:n], out[0:n])
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int k = 0; k < m; k++)
            s += a[k * n + i] * x[at[k * n + i]];
        out[i] = s;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 2097152 : 1009;
    int m = full ? 16 : 5;
    double *a = random_f64(n * m);
    int *at = random_indices(n * m, n);
    double *x = random_f64(n);
    double *out = random_f64(n);
    Timer timer = {0};
#pragma acc data copy(a[0:n * m], at[0:n * m], x[0:n], out[0:n])
    while (timer_next(&timer))
        ell_spmv_f64(n, m, a, at, x, out);
    report("ell_spmv_f64", &timer, checksum_f64(out, n));
    return 0;
}
