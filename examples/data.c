/* The ways to put data on a device that docs/guide/data.md shows. Exits 0 if each one works. */
#include <stdio.h>

enum { N = 64, ROWS = 4, STEPS = 3 };

typedef struct {
    int n;
    double *u;
} Grid;

static void add(int n, const double *x, double *y) {
#pragma acc parallel loop copyin(x[0:n]) copy(y[0:n])
    for (int i = 0; i < n; i++)
        y[i] += 2 * x[i];
}

static void add_often(int n, const double *x, double *y) {
#pragma acc data copyin(x[0:n]) copy(y[0:n])
    for (int step = 0; step < STEPS; step++) {
        add(n, x, y);
#pragma acc update self(y[0:1])
        printf("%g\n", y[0]);
    }
}

static void gather(int n, int m, const int *index, const double *x, double *y) {
#pragma acc parallel loop copyin(x[0:m])
    for (int i = 0; i < n; i++)
        y[i] = x[index[i]];
}

static void halve(Grid *grid) {
#pragma acc enter data copyin(grid[0:1], grid->u[0:grid->n])
#pragma acc parallel loop present(grid)
    for (int i = 0; i < grid->n; i++)
        grid->u[i] /= 2;
#pragma acc exit data copyout(grid->u[0:grid->n]) delete(grid[0:1])
}

static void double_rows(int n, int m, double **rows) {
#pragma acc parallel loop collapse(2) copy(rows[0:n][0:m])
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)
            rows[i][j] *= 2;
}

static double total(int n, const double *y) {
    double sum = 0;
#pragma acc data copy(sum) copyin(y[0:n])
    {
#pragma acc parallel loop reduction(+:sum) async
        for (int i = 0; i < n; i++)
            sum += y[i];
#pragma acc wait
    }
    return sum;
}

int main(void) {
    double x[N], y[N], z[N + 1], *rows[ROWS];
    int index[N];
    for (int i = 0; i < N; i++) {
        x[i] = y[i] = 1;
        index[i] = N - 1 - i;
    }
    for (int i = 0; i < ROWS; i++)
        rows[i] = &z[i * N / ROWS];
    add_often(N, x, y);
    gather(N, N, index, y, z);
    halve(&(Grid){N, z});
    double_rows(ROWS, N / ROWS, rows);
    return total(N, z) != (1 + 2 * STEPS) * N;
}
