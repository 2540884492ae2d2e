#include "workload.h"

static void widen_u8(int n, const unsigned char *a, float *out) {
#pragma acc parallel loop present(a[0:n], out[0:n])
    for (int i = 0; i < n; i++) {
        float v = a[i] * (1.0f / 255);
        out[i] = v;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 134217728 : 10007;
    unsigned char *a = random_u8(n);
    float *out = random_f32(n);
    Timer timer = {0};
#pragma acc data copy(a[0:n], out[0:n])
    while (timer_next(&timer))
        widen_u8(n, a, out);
    report("widen_u8", &timer, checksum_f32(out, n));
    return 0;
}
