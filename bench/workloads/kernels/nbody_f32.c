#include "workload.h"

static void nbody_f32(int n, int m, const float *x, const float *y, const float *z, float *out) {
#pragma acc parallel loop present(x[0:n], y[0:n], z[0:n], out[0:n])
    for (int i = 0; i < n; i++) {
        float s = 0;
        for (int k = 0; k < m; k++) {
            float dx = x[k] - x[i], dy = y[k] - y[i], dz = z[k] - z[i];
            s += 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        }
        out[i] = s;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 262144 : 1009;
    int m = full ? 4096 : 101;
    float *x = random_f32(n);
    float *y = random_f32(n);
    float *z = random_f32(n);
    float *out = random_f32(n);
    Timer timer = {0};
#pragma acc data copy(x[0:n], y[0:n], z[0:n], out[0:n])
    while (timer_next(&timer))
        nbody_f32(n, m, x, y, z, out);
    report("nbody_f32", &timer, checksum_f32(out, n));
    return 0;
}
