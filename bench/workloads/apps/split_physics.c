/* One loop with two jobs: a light update of every cell, and register-hungry chemistry that runs
 * in the few cells that are cloudy. The second sets the register count for both. */
#include "workload.h"

enum { SPECIES = 48, SUBSTEPS = 4 };

#pragma acc routine seq
static double react(double seed) {
    double y[SPECIES], rate[SPECIES], total = 0;
    for (int s = 0; s < SPECIES; s++)
        y[s] = seed + 0.01 * s;
    for (int step = 0; step < SUBSTEPS; step++) {
        for (int s = 0; s < SPECIES; s++)
            rate[s] = y[(s + 7) % SPECIES] * y[(s + 29) % SPECIES] - y[s] * y[(s + 17) % SPECIES];
        for (int s = 0; s < SPECIES; s++)
            y[s] += 0.01 * rate[s];
    }
    for (int s = 0; s < SPECIES; s++)
        total += y[s] * y[s];
    return total;
}

static void physics(int n, const double *wind, const double *source, const unsigned char *cloudy,
                    double *vapour, double *dust, double *rain) {
#pragma acc parallel loop present(wind[0:n], source[0:n], cloudy[0:n], vapour[0:n], \
                                      dust[0:n], rain[0:n])
    for (int i = 0; i < n; i++) {
        vapour[i] = 0.9 * vapour[i] + 0.1 * wind[i];
        dust[i] = 0.8 * dust[i] + 0.2 * source[i];
        if (cloudy[i])
            rain[i] = react(vapour[i]);
    }
}

int main(int argc, char **argv) {
    int n = wants_full_size(argc, argv) ? 1 << 25 : 10007;
    double *wind = random_f64(n), *source = random_f64(n), *vapour = random_f64(n);
    double *dust = random_f64(n), *rain = random_f64(n);
    unsigned char *cloudy = allocate(n);
    for (int i = 0; i < n; i++)
        cloudy[i] = i / 256 % 64 == 3;
    Timer timer = {0};
#pragma acc data copyin(wind[0:n], source[0:n], cloudy[0:n]) copy(vapour[0:n], dust[0:n], rain[0:n])
    while (timer_next(&timer))
        physics(n, wind, source, cloudy, vapour, dust, rain);
    report("split_physics", &timer,
           checksum_f64(vapour, n) + checksum_f64(dust, n) + checksum_f64(rain, n));
    return 0;
}
