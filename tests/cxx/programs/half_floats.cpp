// _Float16 converts and computes on a device as on the host: each value, and each tie between two.
#include "../../check.h"

#include <cstring>

enum { VALUES = 1 << 16, RESULTS = 8 };
static _Float16 halves[VALUES], got[VALUES][RESULTS];
static float wide[VALUES];

static void compute(_Float16 x, _Float16 next, _Float16 scale, int k, _Float16 *results) {
    double tie = (double(x) + double(next)) / 2;
    results[0] = _Float16(tie);
    results[1] = _Float16(tie * (1 + 0x1p-40));
    results[2] = _Float16(float(tie));
    results[3] = _Float16(float(x) * 1.0004f);
    results[4] = x < next ? x * scale : -x;
    results[5] = _Float16(3 * k - VALUES);
    results[6] = __builtin_fabsf16(x);
    results[7] = x;
    results[7]++;
}

static int bits_of(_Float16 value) {
    unsigned short bits;
    std::memcpy(&bits, &value, sizeof bits);
    return value == value ? bits : -1;
}

int main(int count, char **) {
    for (int k = 0; k < VALUES; k++)
        std::memcpy(&halves[k], &k, sizeof *halves);
    _Float16 scale = _Float16(0.3 * count), wanted[RESULTS];
#pragma acc parallel loop copyin(halves) copyout(got, wide)
    for (int k = 0; k < VALUES; k++) {
        wide[k] = halves[k];
        compute(halves[k], halves[(k + 1) % VALUES], scale, k, got[k]);
    }
    for (int k = 0; k < VALUES; k++) {
        CHECK_AT(k, wide[k] == halves[k], halves[k] == halves[k]);
        compute(halves[k], halves[(k + 1) % VALUES], scale, k, wanted);
        for (int r = 0; r < RESULTS; r++)
            CHECK_AT(k * RESULTS + r, bits_of(got[k][r]), bits_of(wanted[r]));
    }
}
