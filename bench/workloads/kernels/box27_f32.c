#include "workload.h"

static void box27_f32(int n, const float *a, float *out) {
#pragma acc parallel loop present(a[0:n * n * n], out[0:n * n * n]) collapse(3)
    for (int k = 1; k < n - 1; k++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++) {
                float v = (a[((k - 1) * n + i - 1) * n + j - 1] + a[((k - 1) * n + i - 1) * n + j] +
                           a[((k - 1) * n + i - 1) * n + j + 1] + a[((k - 1) * n + i) * n + j - 1] +
                           a[((k - 1) * n + i) * n + j] + a[((k - 1) * n + i) * n + j + 1] +
                           a[((k - 1) * n + i + 1) * n + j - 1] + a[((k - 1) * n + i + 1) * n + j] +
                           a[((k - 1) * n + i + 1) * n + j + 1] + a[(k * n + i - 1) * n + j - 1] +
                           a[(k * n + i - 1) * n + j] + a[(k * n + i - 1) * n + j + 1] +
                           a[(k * n + i) * n + j - 1] + a[(k * n + i) * n + j] +
                           a[(k * n + i) * n + j + 1] + a[(k * n + i + 1) * n + j - 1] +
                           a[(k * n + i + 1) * n + j] + a[(k * n + i + 1) * n + j + 1] +
                           a[((k + 1) * n + i - 1) * n + j - 1] + a[((k + 1) * n + i - 1) * n + j] +
                           a[((k + 1) * n + i - 1) * n + j + 1] + a[((k + 1) * n + i) * n + j - 1] +
                           a[((k + 1) * n + i) * n + j] + a[((k + 1) * n + i) * n + j + 1] +
                           a[((k + 1) * n + i + 1) * n + j - 1] + a[((k + 1) * n + i + 1) * n + j] +
                           a[((k + 1) * n + i + 1) * n + j + 1]) *
                          0.037f;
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
        box27_f32(n, a, out);
    report("box27_f32", &timer, checksum_f32(out, n * n * n));
    return 0;
}
