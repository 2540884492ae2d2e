#include "workload.h"

static void colsum_f64(int n, const double *a, const double *x, double *out) {
#pragma acc parallel loop present(a[0:n * n], x[0:n], out[0:n])
    for (int i = 0; i < n; i++) {
        double s = 0;
        for (int k = 0; k < n; k++)
            s += a[k * n + i] * x[k];
        out[i] = s;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 8192 : 131;
    double *a = random_f64(n * n);
    double *x = random_f64(n);
    double *out = random_f64(n);
    Timer timer = {0};
#pragma acc data copy(a[0:n * n], x[0:n], out[0:n])
    while (timer_next(&timer))
        colsum_f64(n, a, x, out);
    report("colsum_f64", &timer, checksum_f64(out, n));
    return 0;
}
