/* Sparse matrix times vector with short, uneven rows: a whole team per row is mostly idle. */
#include "workload.h"

static void multiply(int n, int entries, const int *start, const int *column, const double *value,
                     const double *x, double *y) {
#pragma acc parallel loop present(start[0:n + 1], column[0:entries], value[0:entries], \
                                      x[0:n], y[0:n])
    for (int row = 0; row < n; row++) {
        double sum = 0;
#pragma acc loop reduction(+:sum)
        for (int e = start[row]; e < start[row + 1]; e++)
            sum += value[e] * x[column[e]];
        y[row] = sum;
    }
}

int main(int argc, char **argv) {
    int n = wants_full_size(argc, argv) ? 1 << 22 : 1009;
    int *start = allocate((n + 1) * sizeof *start);
    start[0] = 0;
    for (int row = 0; row < n; row++)
        start[row + 1] = start[row] + 4 + next_random() % 24;
    int entries = start[n];
    int *column = allocate(entries * sizeof *column);
    for (int row = 0; row < n; row++)
        for (int e = start[row]; e < start[row + 1]; e++)
            column[e] = (row + 3 * (e - start[row])) % n;
    double *value = random_f64(entries), *x = random_f64(n), *y = random_f64(n);
    Timer timer = {0};
#pragma acc data copyin(start[0:n + 1], column[0:entries], value[0:entries], x[0:n]) copyout(y[0:n])
    while (timer_next(&timer))
        multiply(n, entries, start, column, value, x, y);
    report("csr_rows", &timer, checksum_f64(y, n));
    return 0;
}
