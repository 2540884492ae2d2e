#include "workload.h"

static void wave25_f32(int n, const float *a, float *out) {
#pragma acc parallel loop present(a[0:n * n * n], out[0:n * n * n]) collapse(3)
    for (int k = 4; k < n - 4; k++)
        for (int i = 4; i < n - 4; i++)
            for (int j = 4; j < n - 4; j++) {
                float v = -2.8f * a[(k * n + i) * n + j] +
                          1.6f * (a[((k - 1) * n + i) * n + j] + a[((k + 1) * n + i) * n + j] +
                                  a[(k * n + i - 1) * n + j] + a[(k * n + i + 1) * n + j] +
                                  a[(k * n + i) * n + j - 1] + a[(k * n + i) * n + j + 1]) +
                          0.2f * (a[((k - 2) * n + i) * n + j] + a[((k + 2) * n + i) * n + j] +
                                  a[(k * n + i - 2) * n + j] + a[(k * n + i + 2) * n + j] +
                                  a[(k * n + i) * n + j - 2] + a[(k * n + i) * n + j + 2]) +
                          0.025f * (a[((k - 3) * n + i) * n + j] + a[((k + 3) * n + i) * n + j] +
                                    a[(k * n + i - 3) * n + j] + a[(k * n + i + 3) * n + j] +
                                    a[(k * n + i) * n + j - 3] + a[(k * n + i) * n + j + 3]) +
                          0.0018f * (a[((k - 4) * n + i) * n + j] + a[((k + 4) * n + i) * n + j] +
                                     a[(k * n + i - 4) * n + j] + a[(k * n + i + 4) * n + j] +
                                     a[(k * n + i) * n + j - 4] + a[(k * n + i) * n + j + 4]);
                out[(k * n + i) * n + j] = v;
            }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 512 : 37;
    float *a = random_f32(n * n * n);
    float *out = random_f32(n * n * n);
    Timer timer = {0};
#pragma acc data copy(a[0:n * n * n], out[0:n * n * n])
    while (timer_next(&timer))
        wave25_f32(n, a, out);
    report("wave25_f32", &timer, checksum_f32(out, n * n * n));
    return 0;
}
