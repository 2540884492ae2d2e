#include "workload.h"

static void triad_f32_small(int n, const float *a, const float *b, float *out) {
#pragma acc parallel loop present(a[0:n], b[0:n], out[0:n])
    for (int i = 0; i < n; i++) {
        float v = a[i] + 0.4f * b[i];
        out[i] = v;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 32768 : 10007;
    float *a = random_f32(n);
    float *b = random_f32(n);
    float *out = random_f32(n);
    Timer timer = {0};
#pragma acc data copy(a[0:n], b[0:n], out[0:n])
    while (timer_next(&timer))
        triad_f32_small(n, a, b, out);
    report("triad_f32_small", &timer, checksum_f32(out, n));
    return 0;
}
