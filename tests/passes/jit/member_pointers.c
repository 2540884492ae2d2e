// A launch knows the pointers in a struct as it knows arguments: their alignment, and whether they
// overlap. It warns if it cannot know an option that `specialize` names.
// RUN: %cc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t | diff - %t.expected
// RUN: %watched HEDDLE_LOG=launch,unit %t 2> %t.log | diff - %t.expected
// RUN: grep -v "not held back" %t.log | FileCheck %s --implicit-check-not=warning
// RUN: env HEDDLE_NVRTC=none %heddle explain %s -O2 --emit ir:mark-read-only \
// RUN:     --set 'run->grid->mode=0' | FileCheck %s --check-prefix=IR
#include <stdio.h>

enum { N = 4000 };
typedef struct {
    int n, mode;
    float *restrict in, *restrict out, *unmapped;
} Grid;
typedef struct {
    Grid *grid;
} Run;

// IR: kernel twice
// IR: load_wide {{.*}}run->grid->in{{.*}} read_only
static void twice(const Run *run) {
#pragma heddle coarsen(4) layout(adjacent)
#pragma acc parallel loop present(run[0 : 1])
    for (int i = 0; i < run->grid->n; i++)
        run->grid->out[i] = run->grid->mode ? run->grid->unmapped[i] : 2 * run->grid->in[i];
}

// The launch makes the test of overlaps, so no second kernel stands by for its failure.
static void chain(const Grid *grid) {
#pragma acc kernels present(grid[0 : 1])
    {
        for (int i = 0; i < grid->n; i++)
            grid->out[i] += grid->in[i];
        for (int i = 0; i < grid->n; i++)
            grid->in[i] -= grid->out[i];
    }
}

static void steered(const Grid *grid) {
#pragma heddle specialize(grid)
#pragma acc parallel loop present(grid[0 : 1])
    for (int i = 0; i < N; i++)
        grid->out[i] += grid->mode ? 1 : 2;
}

int main(void) {
    static float a[N + 1], b[N + 1], c[1];
    for (int i = 0; i <= N; i++)
        a[i] = (float)(i % 11);
    Grid grid = {N, 0, a, b, c};
    Run run = {&grid};
#pragma acc data copy(a, b) copyin(run, run.grid[0 : 1])
    for (int offset = 0; offset < 2; offset++) {
        grid.in = a + offset;
#pragma acc update device(grid)
#pragma acc enter data attach(grid.in, grid.out)
        // CHECK:      launch {{.*}} twice
        // CHECK-NEXT: runs fused; loops: 2
        // CHECK-NEXT: launch {{.*}} chain
        // CHECK-NEXT: launch {{.*}} twice
        twice(&run);
        fflush(stdout);
        chain(&grid);
        if (offset) {
            Grid *volatile on_device;
#pragma acc host_data use_device(grid)
            on_device = &grid;
            // CHECK: warning: specialize(grid->mode) is dropped: {{.*}} has its device address
            steered(&grid);
        }
#pragma acc exit data detach(grid.in, grid.out)
    }
    for (int i = 0; i <= N; i++)
        printf("%g %g\n", a[i], b[i]);
    return 0;
}
