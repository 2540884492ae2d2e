/* A run-time option picks the scheme. The costly one is never taken, yet it costs registers. */
#include "workload.h"

enum { UPWIND, CENTRED, SPECTRAL };
enum { MODES = 40 };

#pragma acc routine seq
static double spectral_flux(const double *q, int i) {
    double mode[MODES], next[MODES], flux = 0;
    for (int m = 0; m < MODES; m++)
        mode[m] = q[i + m - MODES / 2];
    for (int pass = 0; pass < 3; pass++) {
        for (int m = 0; m < MODES; m++)
            next[m] = mode[(m + 11) % MODES] * mode[(m + 23) % MODES] - mode[m];
        for (int m = 0; m < MODES; m++)
            mode[m] += 0.05 * next[m];
    }
    for (int m = 0; m < MODES; m++)
        flux += mode[m] * mode[m];
    return flux / MODES;
}

void fluxes(int n, int scheme, int limited, const double *q, const double *u, double *flux) {
#pragma acc parallel loop present(q[0:n], u[0:n], flux[0:n])
    for (int i = MODES; i < n - MODES; i++) {
        double face;
        if (scheme == UPWIND)
            face = u[i] > 1.0 ? q[i - 1] : q[i];
        else if (scheme == CENTRED)
            face = 0.5 * (q[i - 1] + q[i]);
        else
            face = spectral_flux(q, i);
        if (limited)
            face = tanh(face);
        flux[i] = u[i] * face;
    }
}

int main(int argc, char **argv) {
    int n = wants_full_size(argc, argv) ? 1 << 26 : 10007;
    int scheme = argc > 2 ? atoi(argv[2]) : CENTRED, limited = argc > 3 ? atoi(argv[3]) : 0;
    double *q = random_f64(n), *u = random_f64(n), *flux = random_f64(n);
    Timer timer = {0};
#pragma acc data copyin(q[0:n], u[0:n]) copy(flux[0:n])
    while (timer_next(&timer))
        fluxes(n, scheme, limited, q, u, flux);
    report("option_flux", &timer, checksum_f64(flux, n));
    return 0;
}
