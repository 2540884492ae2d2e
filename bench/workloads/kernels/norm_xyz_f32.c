#include "workload.h"

static void norm_xyz_f32(int n, const float *p, float *out) {
#pragma acc parallel loop present(p[0:3 * n], out[0:n])
    for (int i = 0; i < n; i++) {
        float v =
            sqrtf(p[3 * i] * p[3 * i] + p[3 * i + 1] * p[3 * i + 1] + p[3 * i + 2] * p[3 * i + 2]);
        out[i] = v;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 67108864 : 10007;
    float *p = random_f32(3 * n);
    float *out = random_f32(n);
    Timer timer = {0};
#pragma acc data copy(p[0:3 * n], out[0:n])
    while (timer_next(&timer))
        norm_xyz_f32(n, p, out);
    report("norm_xyz_f32", &timer, checksum_f32(out, n));
    return 0;
}
