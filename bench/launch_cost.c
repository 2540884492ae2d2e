/* What a launch costs on the host once its kernel is compiled. launch_cost.py runs it against a
 * driver that does nothing, so the kernels never run and the time is all heddle's.
 * It prints the median and the best of its batches. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { N = 1 << 16, BATCHES = 41, OTHER_ARRAYS = 200 };

long stand_in_allocations(void);
long stand_in_launches(void);

static void triad(int n, double *a, const double *b, const double *c) {
#pragma acc parallel loop present(a[0:n], b[0:n], c[0:n])
    for (int i = 0; i < n; i++)
        a[i] = b[i] + 3 * c[i];
}

static void queued_triad(int n, double *a, const double *b, const double *c) {
#pragma acc parallel loop present(a[0:n], b[0:n], c[0:n]) async(1)
    for (int i = 0; i < n; i++)
        a[i] = b[i] + 3 * c[i];
}

static void dot(int n, double *a, const double *b, const double *c) {
    double sum = 0;
#pragma acc parallel loop present(b[0:n], c[0:n]) reduction(+:sum)
    for (int i = 0; i < n; i++)
        sum += b[i] * c[i];
    a[0] = sum;
}

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const char *name, void (*region)(int, double *, const double *, const double *),
                    int calls, double **arrays) {
    double times[BATCHES];
    for (int call = 0; call < 100; call++) /* until no more variants appear */
        region(N, arrays[0], arrays[1], arrays[2]);
    long allocations = stand_in_allocations();
    long launches = stand_in_launches();
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = nanoseconds();
        for (int call = 0; call < calls; call++)
            region(N, arrays[0], arrays[1], arrays[2]);
        times[batch] = (nanoseconds() - start) / calls;
    }
    allocations = stand_in_allocations() - allocations;
    launches = stand_in_launches() - launches;
    qsort(times, BATCHES, sizeof *times, compare);
    printf("%-10s %5.0f ns a launch (best %4.0f), %ld allocations in %ld launches\n", name,
           times[BATCHES / 2], times[0], allocations, launches);
}

int main(int argc, char **argv) {
    int calls = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2000;
    /* A real code's present table holds more than the arrays of one region. */
    static double *arrays[3 + OTHER_ARRAYS];
    for (int i = 0; i < 3 + OTHER_ARRAYS; i++) {
        double *array = malloc(N * sizeof *array);
#pragma acc enter data create(array[0:N])
        arrays[i] = array;
    }
    measure("present", triad, calls, arrays);
    measure("async", queued_triad, calls, arrays);
    measure("reduction", dot, calls, arrays);
    return 0;
}
