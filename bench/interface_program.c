/* The program on which interfaces.py times the tools, the emulator, start-up and exit.
 *
 * Usage: interface_program ELEMENTS STEPS */
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    long n = strtol(argv[1], NULL, 10), steps = strtol(argv[2], NULL, 10);
    double *restrict a = calloc((size_t)n + 2, sizeof *a);
    double *restrict b = calloc((size_t)n + 2, sizeof *b);
    double total = 0;
#pragma acc data copyin(a[0:n + 2], b[0:n + 2])
    for (long step = 0; step < steps; step++) {
#pragma acc parallel loop
        for (long i = 1; i <= n; i++)
            b[i] = (a[i - 1] + a[i + 1]) / 2 + 1;
#pragma acc parallel loop reduction(+:total)
        for (long i = 1; i <= n; i++) {
            total += b[i] - a[i];
            a[i] = b[i];
        }
    }
    free(a);
    free(b);
    return steps > 0 && total <= 0;
}
