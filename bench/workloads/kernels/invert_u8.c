#include "workload.h"

static void invert_u8(int n, const unsigned char *a, unsigned char *out) {
#pragma acc parallel loop present(a[0:n], out[0:n])
    for (int i = 0; i < n; i++) {
        unsigned char v = 255 - a[i];
        out[i] = v;
    }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int n = full ? 268435456 : 10007;
    unsigned char *a = random_u8(n);
    unsigned char *out = random_u8(n);
    Timer timer = {0};
#pragma acc data copy(a[0:n], out[0:n])
    while (timer_next(&timer))
        invert_u8(n, a, out);
    report("invert_u8", &timer, checksum_u8(out, n));
    return 0;
}
