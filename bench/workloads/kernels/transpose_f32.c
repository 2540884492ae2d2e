#include "workload.h"

static void transpose_f32(int n, const float *a, float *out) {
#pragma acc parallel loop present(a[0:n * n], out[0:n * n]) collapse(2)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float v = a[j * n + i];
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
        transpose_f32(n, a, out);
    report("transpose_f32", &timer, checksum_f32(out, n * n));
    return 0;
}
