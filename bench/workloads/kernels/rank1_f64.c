#include "workload.h"

static void rank1_f64(int n, const double *a, const double *u, const double *w, double *out) {
#pragma acc parallel loop present(a[0:n * n], u[0:n], w[0:n], out[0:n * n]) collapse(2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double v = a[i * n + j] + u[i] * w[j];
            out[i * n + j] = v;
        }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 8192 : 131;
    double *a = random_f64(n * n);
    double *u = random_f64(n);
    double *w = random_f64(n);
    double *out = random_f64(n * n);
    Timer timer = {0};
#pragma acc data copy(a[0:n * n], u[0:n], w[0:n], out[0:n * n])
    while (timer_next(&timer))
        rank1_f64(n, a, u, w, out);
    report("rank1_f64", &timer, checksum_f64(out, n * n));
    return 0;
}
