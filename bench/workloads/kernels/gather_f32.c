#include "workload.h"

static void gather_f32(int n, const float *a, const int *at, float *out) {
#pragma acc parallel loop present(a[0:n], at[0:n], out[0:n])
    for (int i = 0; i < n; i++) {
        float v = a[at[i]];
        out[i] = v;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 33554432 : 10007;
    float *a = random_f32(n);
    int *at = random_indices(n, n);
    float *out = random_f32(n);
    Timer timer = {0};
#pragma acc data copy(a[0:n], at[0:n], out[0:n])
    while (timer_next(&timer))
        gather_f32(n, a, at, out);
    report("gather_f32", &timer, checksum_f32(out, n));
    return 0;
}
