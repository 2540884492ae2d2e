#include "workload.h"

static void conv3_f32(int n, const float *a, float *out) {
#pragma acc parallel loop present(a[0:n * n], out[0:n * n]) collapse(2)
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            float v = 0.03f * a[(i - 1) * n + j - 1] + 0.04f * a[(i - 1) * n + j] +
                      0.05f * a[(i - 1) * n + j + 1] + 0.06f * a[i * n + j - 1] +
                      0.07f * a[i * n + j] + 0.08f * a[i * n + j + 1] +
                      0.09f * a[(i + 1) * n + j - 1] + 0.10f * a[(i + 1) * n + j] +
                      0.11f * a[(i + 1) * n + j + 1];
            out[i * n + j] = v;
        }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 8192 : 131;
    float *a = random_f32(n * n);
    float *out = random_f32(n * n);
    Timer timer = {0};
#pragma acc data copy(a[0:n * n], out[0:n * n])
    while (timer_next(&timer))
        conv3_f32(n, a, out);
    report("conv3_f32", &timer, checksum_f32(out, n * n));
    return 0;
}
