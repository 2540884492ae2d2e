/* Heat spreads over a plate that MPI ranks share by rows, each rank on a GPU of its own.
 *
 *   OMPI_CC=heddlecc mpicc -O2 halo.c -o halo && mpirun -n 4 ./halo [POINTS_PER_SIDE]
 *
 * The rows at a rank's edges travel through host memory, which any MPI can do. With a CUDA-aware
 * MPI, -DGPU_AWARE_MPI hands it device addresses instead. Any number of ranks gives the same
 * answer. */
#include <mpi.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 50, LARGEST_SIDE = 40000 };

/* A rank holds rows 1 to `rows`, and a copy of its neighbours' nearest in rows 0 and rows + 1. */
typedef struct {
    int width, rows;
    int above, below; /* ranks; MPI_PROC_NULL at the plate's edge */
} Strip;

/* The ranks of a node take its GPUs in turn. */
static int choose_device(void) {
    MPI_Comm node;
    int local_rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    MPI_Comm_free(&node);
    acc_device_t type = acc_get_device_type();
    acc_set_device_num(local_rank % acc_get_num_devices(type), type);
    return acc_get_device_num(type);
}

static void swap_edges(Strip strip, double *plate) {
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): the directives read it */
    int width = strip.width, last = strip.rows * width;
    MPI_Sendrecv(plate + width, width, MPI_DOUBLE, strip.above, 0, plate + last + width, width,
                 MPI_DOUBLE, strip.below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(plate + last, width, MPI_DOUBLE, strip.below, 1, plate, width, MPI_DOUBLE,
                 strip.above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange(Strip strip, double *plate) {
#ifdef GPU_AWARE_MPI
#pragma acc host_data use_device(plate)
    swap_edges(strip, plate);
#else
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): the directives read it */
    int width = strip.width, last = strip.rows * width;
#pragma acc update self(plate[width : width], plate[last : width])
    swap_edges(strip, plate);
#pragma acc update device(plate[0 : width], plate[last + width : width])
#endif
}

static void relax(int width, int rows, const double *from, double *to) {
#pragma acc parallel loop collapse(2) default(present)
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j < width - 1; j++)
            to[i * width + j] = 0.25 * (from[(i - 1) * width + j] + from[(i + 1) * width + j] +
                                        from[i * width + j - 1] + from[i * width + j + 1]);
}

/* The heat in this rank's rows at the end. The plate's top edge is held at 100 degrees. */
static double simulate(Strip strip) {
    int width = strip.width, count = (strip.rows + 2) * width;
    double *a = calloc(count, sizeof *a), *b = calloc(count, sizeof *b), heat = 0;
    if (!a || !b) {
        fprintf(stderr, "halo: out of memory\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
    for (int j = 0; j < width && strip.above == MPI_PROC_NULL; j++)
        a[j] = b[j] = 100;
#pragma acc data copyin(a[0 : count], b[0 : count])
    {
        for (int step = 0; step < STEPS; step += 2) {
            exchange(strip, a);
            relax(width, strip.rows, a, b);
            exchange(strip, b);
            relax(width, strip.rows, b, a);
        }
#pragma acc parallel loop reduction(+ : heat)
        for (int k = width; k < count - width; k++)
            heat += a[k];
    }
    free(a);
    free(b);
    return heat;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 1024;
    if (side < ranks || side > LARGEST_SIDE) {
        if (rank == 0)
            fprintf(stderr, "halo: the side must be from %d to %d\n", ranks, LARGEST_SIDE);
        MPI_Finalize();
        return 2;
    }
    Strip strip = {.width = (int)side,
                   .rows = (int)(side / ranks + (rank < side % ranks)),
                   .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                   .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
    printf("rank %d: %d rows on device %d\n", rank, strip.rows, choose_device());
    double heat = simulate(strip), total = 0;
    MPI_Reduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("total heat after %d steps: %.4f\n", STEPS, total);
    MPI_Finalize();
    return 0;
}
