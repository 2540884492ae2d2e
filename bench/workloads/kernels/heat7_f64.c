#include "workload.h"

static void heat7_f64(int n, const double *a, double *out) {
#pragma acc parallel loop present(a[0:n * n * n], out[0:n * n * n]) collapse(3)
    for (int k = 1; k < n - 1; k++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++) {
                double v = 0.4 * a[(k * n + i) * n + j] +
                           0.1 * (a[((k - 1) * n + i) * n + j] + a[((k + 1) * n + i) * n + j] +
                                  a[(k * n + i - 1) * n + j] + a[(k * n + i + 1) * n + j] +
                                  a[(k * n + i) * n + j - 1] + a[(k * n + i) * n + j + 1]);
                out[(k * n + i) * n + j] = v;
            }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 384 : 37;
    double *a = random_f64(n * n * n);
    double *out = random_f64(n * n * n);
    Timer timer = {0};
#pragma acc data copy(a[0:n * n * n], out[0:n * n * n])
    while (timer_next(&timer))
        heat7_f64(n, a, out);
    report("heat7_f64", &timer, checksum_f64(out, n * n * n));
    return 0;
}
