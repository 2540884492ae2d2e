/* A small linear system per cell, its order known only at run time. Until the loops are unrolled
 * the private matrix lives in memory rather than in registers. */
#include "workload.h"

enum { MAX_ORDER = 8 };

void solve_cells(int n, int order, const double *state, double *out) {
#pragma acc parallel loop present(state[0:n * order], out[0:n * order])
    for (int i = 0; i < n; i++) {
        double m[MAX_ORDER][MAX_ORDER], x[MAX_ORDER];
        for (int r = 0; r < order; r++)
            x[r] = state[r * n + i];
        for (int r = 0; r < order; r++)
            for (int c = 0; c < order; c++)
                m[r][c] = r == c ? 10.0 + x[r] : 0.1 * x[r] * x[c];
        for (int p = 0; p < order; p++) {
            double inverse = 1.0 / m[p][p];
            for (int r = 0; r < order; r++) {
                if (r == p)
                    continue;
                double factor = m[r][p] * inverse;
                for (int c = p; c < order; c++)
                    m[r][c] -= factor * m[p][c];
                x[r] -= factor * x[p];
            }
        }
        for (int r = 0; r < order; r++)
            out[r * n + i] = x[r] / m[r][r];
    }
}

int main(int argc, char **argv) {
    int n = wants_full_size(argc, argv) ? 1 << 23 : 1009;
    int order = argc > 2 ? atoi(argv[2]) : 5;
    double *state = random_f64(n * order), *out = random_f64(n * order);
    Timer timer = {0};
#pragma acc data copyin(state[0:n * order]) copyout(out[0:n * order])
    while (timer_next(&timer))
        solve_cells(n, order, state, out);
    report("small_solve", &timer, checksum_f64(out, n * order));
    return 0;
}
