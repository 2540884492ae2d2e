/* Loops are unrolled in full only where their arrays then fit in registers, in little code. */
// DEFINE: %{explain} = env HEDDLE_NVRTC=none %heddle explain --details %s
// RUN: %{explain} -DLEVELS=20 '-DF(x)=(x)' | grep "to keep 'upper', 'right' in registers"
// RUN: %{explain} -DLEVELS=80 '-DF(x)=(x)' > %t && not grep 'unrolled loops in full' %t
// RUN: %{explain} -DLEVELS=20 '-DF(x)=pow(x, x)' > %t && not grep 'unrolled loops in full' %t
// NO-TIDY: LEVELS and F come from the command line
#include <math.h>

void solve(int n, const double *mixing, double *field) {
#pragma acc parallel loop present(mixing, field)
    for (int i = 0; i < n; i++) {
        double upper[LEVELS], right[LEVELS];
        upper[0] = right[0] = 0;
        for (int k = 1; k < LEVELS; k++) {
            double m = F(mixing[k * n + i]), pivot = 1 / (1 + m * upper[k - 1]);
            upper[k] = -m * pivot;
            right[k] = (field[k * n + i] + m * right[k - 1]) * pivot;
        }
        double below = 0;
        for (int k = LEVELS - 1; k >= 0; k--)
            field[k * n + i] = below = right[k] - upper[k] * below;
    }
}
