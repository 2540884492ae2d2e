/* A stencil over many small mesh blocks with ghost cells. As written, the inner level of
 * parallelism is one short row, which leaves most of a team idle. */
#include "workload.h"

enum { GHOST = 2 };

void smooth(int blocks, int cells, const double *u, double *out) {
    int w = cells + 2 * GHOST, size = blocks * w * w * w;
#pragma acc parallel loop gang collapse(3) present(u[0:size], out[0:size])
    for (int b = 0; b < blocks; b++)
        for (int k = GHOST; k < cells + GHOST; k++)
            for (int j = GHOST; j < cells + GHOST; j++) {
#pragma acc loop vector
                for (int i = GHOST; i < cells + GHOST; i++) {
                    int at = ((b * w + k) * w + j) * w + i;
                    out[at] = 0.4 * u[at] + 0.1 * (u[at - 1] + u[at + 1] + u[at - w] + u[at + w] +
                                                   u[at - w * w] + u[at + w * w]);
                }
            }
}

int main(int argc, char **argv) {
    int full = wants_full_size(argc, argv);
    int blocks = full ? 8192 : 5, cells = full ? 16 : 7, w = cells + 2 * GHOST;
    int size = blocks * w * w * w;
    double *u = random_f64(size), *out = random_f64(size);
    Timer timer = {0};
#pragma acc data copyin(u[0:size]) copy(out[0:size])
    while (timer_next(&timer))
        smooth(blocks, cells, u, out);
    report("mesh_blocks", &timer, checksum_f64(out, size));
    return 0;
}
