/* Six short loops over the same fields, as ocean and atmosphere codes are written. */
#include "workload.h"

static void tendencies(int n, const double *temp, const double *salt, double *rho, double *buoy,
                       double *heat, double *mix) {
#pragma acc data present(temp[0:n], salt[0:n], rho[0:n], buoy[0:n], heat[0:n], mix[0:n])
    {
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            rho[i] = 1.0 - 0.2 * temp[i];
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            rho[i] += 0.7 * salt[i];
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            buoy[i] = -9.81 * (rho[i] - 1.0);
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            heat[i] = 3.99 * rho[i] * temp[i];
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            mix[i] = buoy[i] < -5.0 ? 0.1 * heat[i] : 0.001;
#pragma acc parallel loop
        for (int i = 0; i < n; i++)
            heat[i] -= mix[i] * salt[i];
    }
}

int main(int argc, char **argv) {
    int n = wants_full_size(argc, argv) ? 1 << 25 : 10007;
    double *temp = random_f64(n), *salt = random_f64(n), *rho = random_f64(n);
    double *buoy = random_f64(n), *heat = random_f64(n), *mix = random_f64(n);
    Timer timer = {0};
#pragma acc data copyin(temp[0:n], salt[0:n]) copyout(rho[0:n], buoy[0:n], heat[0:n], mix[0:n])
    while (timer_next(&timer))
        tendencies(n, temp, salt, rho, buoy, heat, mix);
    report("fuse_chain", &timer,
           checksum_f64(rho, n) + checksum_f64(buoy, n) + checksum_f64(heat, n) +
               checksum_f64(mix, n));
    return 0;
}
