#include "workload.h"

static double dot_f64(int n, const double *a, const double *b) {
    double total = 0;
#pragma acc parallel loop present(a[0:n], b[0:n]) reduction(+:total)
    for (int i = 0; i < n; i++) {
        double v = a[i] * b[i];
        total += v;
    }
    return total;
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 67108864 : 10007;
    double *a = random_f64(n);
    double *b = random_f64(n);
    double result = 0;
    Timer timer = {0};
#pragma acc data copy(a[0:n], b[0:n])
    while (timer_next(&timer))
        result = dot_f64(n, a, b);
    report("dot_f64", &timer, result);
    return 0;
}
