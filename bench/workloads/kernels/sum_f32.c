#include "workload.h"

static double sum_f32(int n, const float *a) {
    double total = 0;
#pragma acc parallel loop present(a[0:n]) reduction(+:total)
    for (int i = 0; i < n; i++) {
        float v = a[i];
        total += v;
    }
    return total;
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 134217728 : 10007;
    float *a = random_f32(n);
    double result = 0;
    Timer timer = {0};
#pragma acc data copy(a[0:n])
    while (timer_next(&timer))
        result = sum_f32(n, a);
    report("sum_f32", &timer, result);
    return 0;
}
