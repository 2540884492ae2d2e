#include "workload.h"

static void fill_f32(int n, float *out) {
#pragma acc parallel loop present(out[0:n])
    for (int i = 0; i < n; i++) {
        float v = 1.5f;
        out[i] = v;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 134217728 : 10007;
    float *out = random_f32(n);
    Timer timer = {0};
#pragma acc data copy(out[0:n])
    while (timer_next(&timer))
        fill_f32(n, out);
    report("fill_f32", &timer, checksum_f32(out, n));
    return 0;
}
