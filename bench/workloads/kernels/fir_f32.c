#include "workload.h"

static void fir_f32(int n, int m, const float *a, const float *w, float *out) {
#pragma acc parallel loop present(a[0:n + m], w[0:m], out[0:n])
    for (int i = 0; i < n; i++) {
        float s = 0;
        for (int k = 0; k < m; k++)
            s += w[k] * a[i + k];
        out[i] = s;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 33554432 : 1009;
    int m = full ? 32 : 13;
    float *a = random_f32(n + m);
    float *w = random_f32(m);
    float *out = random_f32(n);
    Timer timer = {0};
#pragma acc data copy(a[0:n + m], w[0:m], out[0:n])
    while (timer_next(&timer))
        fir_f32(n, m, a, w, out);
    report("fir_f32", &timer, checksum_f32(out, n));
    return 0;
}
