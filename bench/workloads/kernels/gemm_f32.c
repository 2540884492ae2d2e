#include "workload.h"

static void gemm_f32(int n, const float *a, const float *b, float *out) {
#pragma acc parallel loop present(a[0:n * n], b[0:n * n], out[0:n * n]) collapse(2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float s = 0;
            for (int k = 0; k < n; k++)
                s += a[i * n + k] * b[k * n + j];
            out[i * n + j] = s;
        }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 2048 : 67;
    float *a = random_f32(n * n);
    float *b = random_f32(n * n);
    float *out = random_f32(n * n);
    Timer timer = {0};
#pragma acc data copy(a[0:n * n], b[0:n * n], out[0:n * n])
    while (timer_next(&timer))
        gemm_f32(n, a, b, out);
    report("gemm_f32", &timer, checksum_f32(out, n * n));
    return 0;
}
