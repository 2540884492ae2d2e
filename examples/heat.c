/* Heat spreads into a square plate from its top edge, by Jacobi iteration.
 *
 * This is plain OpenACC, with nothing in it for heddle's sake. Usage: heat [POINTS_PER_SIDE] */
#include <math.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 100 };

/* Each inner point becomes the mean of its four neighbours. */
static void relax(int n, const float *from, float *to) {
#pragma acc parallel loop collapse(2) present(from[0:n * n], to[0:n * n])
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            to[i * n + j] = 0.25f * (from[(i - 1) * n + j] + from[(i + 1) * n + j] +
                                     from[i * n + j - 1] + from[i * n + j + 1]);
}

static float largest_change(int n, const float *before, const float *after) {
    float change = 0;
#pragma acc parallel loop reduction(max:change) present(before[0:n * n], after[0:n * n])
    for (int i = 0; i < n * n; i++)
        change = fmaxf(change, fabsf(after[i] - before[i]));
    return change;
}

static const char *device_name(void) {
    acc_device_t type = acc_get_device_type();
    if (type == acc_device_host)
        return "the host's cores";
    return acc_get_property_string(acc_get_device_num(type), type, acc_property_name);
}

int main(int argc, char **argv) {
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 2048;
    if (side < 16 || side > 32768) {
        fprintf(stderr, "usage: heat [POINTS_PER_SIDE, from 16 to 32768]\n");
        return 2;
    }
    int n = (int)side;
    float *plate = calloc(2 * (size_t)n * n, sizeof *plate);
    if (!plate) {
        perror("heat");
        return 1;
    }
    float *spare = plate + n * n;
    for (int j = 0; j < n; j++)
        plate[j] = spare[j] = 100;

    printf("%d x %d points on %s\n", n, n, device_name());
#pragma acc data copy(plate[0:n * n]) copyin(spare[0:n * n])
    for (int step = 2; step <= STEPS; step += 2) {
        relax(n, plate, spare);
        relax(n, spare, plate);
        if (step % 20 == 0)
            printf("step %3d: largest change %.4f\n", step, largest_change(n, spare, plate));
    }
    printf("5 points below the middle of the hot edge: %.3f degrees\n", plate[5 * n + n / 2]);
    free(plate);
    return 0;
}
