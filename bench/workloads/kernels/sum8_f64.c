#include "workload.h"

static void sum8_f64(int n, const double *a, const double *b, const double *c, const double *d,
                     const double *e, const double *f, const double *g, const double *h,
                     double *out) {
#pragma acc parallel loop present(a[0:n], b[0:n], c[0:n], d[0:n], e[0:n], f[0:n], g[0:n], h[0:n], out[0:n])
    for (int i = 0; i < n; i++) {
        double v = a[i] + b[i] * c[i] + d[i] * e[i] + f[i] * g[i] + h[i];
        out[i] = v;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 16777216 : 10007;
    double *a = random_f64(n);
    double *b = random_f64(n);
    double *c = random_f64(n);
    double *d = random_f64(n);
    double *e = random_f64(n);
    double *f = random_f64(n);
    double *g = random_f64(n);
    double *h = random_f64(n);
    double *out = random_f64(n);
    Timer timer = {0};
#pragma acc data copy(a[0:n], b[0:n], c[0:n], d[0:n], e[0:n], f[0:n], g[0:n], h[0:n], out[0:n])
    while (timer_next(&timer))
        sum8_f64(n, a, b, c, d, e, f, g, h, out);
    report("sum8_f64", &timer, checksum_f64(out, n));
    return 0;
}
