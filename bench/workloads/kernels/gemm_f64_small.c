#include "workload.h"

static void gemm_f64_small(int n, const double *a, const double *b, double *out) {
#pragma acc parallel loop present(a[0:n * n], b[0:n * n], out[0:n * n]) collapse(2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double s = 0;
            for (int k = 0; k < n; k++)
                s += a[i * n + k] * b[k * n + j];
            out[i * n + j] = s;
        }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 256 : 67;
    double *a = random_f64(n * n);
    double *b = random_f64(n * n);
    double *out = random_f64(n * n);
    Timer timer = {0};
#pragma acc data copy(a[0:n * n], b[0:n * n], out[0:n * n])
    while (timer_next(&timer))
        gemm_f64_small(n, a, b, out);
    report("gemm_f64_small", &timer, checksum_f64(out, n * n));
    return 0;
}
