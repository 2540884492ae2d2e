#include "workload.h"

static void triad_f64(int n, const double *a, const double *b, double *out) {
#pragma acc parallel loop present(a[0:n], b[0:n], out[0:n])
    for (int i = 0; i < n; i++) {
        double v = a[i] + 0.4 * b[i];
        out[i] = v;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 67108864 : 10007;
    double *a = random_f64(n);
    double *b = random_f64(n);
    double *out = random_f64(n);
    Timer timer = {0};
#pragma acc data copy(a[0:n], b[0:n], out[0:n])
    while (timer_next(&timer))
        triad_f64(n, a, b, out);
    report("triad_f64", &timer, checksum_f64(out, n));
    return 0;
}
