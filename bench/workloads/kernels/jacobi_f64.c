#include "workload.h"

static void jacobi_f64(int n, const double *a, double *out) {
#pragma acc parallel loop present(a[0:n * n], out[0:n * n]) collapse(2)
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            double v = 0.25 * (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] +
                               a[i * n + j + 1]);
            out[i * n + j] = v;
        }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 8192 : 131;
    double *a = random_f64(n * n);
    double *out = random_f64(n * n);
    Timer timer = {0};
#pragma acc data copy(a[0:n * n], out[0:n * n])
    while (timer_next(&timer))
        jacobi_f64(n, a, out);
    report("jacobi_f64", &timer, checksum_f64(out, n * n));
    return 0;
}
