// Loops fuse through pointers that they load from a struct, if the launch can read those too.
// RUN: %cc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t | diff - %t.expected
// RUN: %eager HEDDLE_LOG=unit %t 2> %t.log | diff - %t.expected
// RUN: FileCheck %s --check-prefix=HOST --input-file=%t.log
// RUN: %emulated HEDDLE_NVRTC=none HEDDLE_LOG=unit,plan %t 2> %t.log | diff - %t.expected
// RUN: grep "fused;\|fails a\|not fused\|apart" %t.log | grep -v "at this launch\|comes between" | FileCheck %s
#include <stdio.h>

enum { N = 300 };
typedef struct {
    int n;
    double dt;
    double *u, *v, *w;
    int *next;
} Grid;

static void scale(int count, double *x) {
#pragma acc parallel loop present(x[0 : count])
    for (int i = 0; i < count; i++)
        x[i] *= 3;
}

// HOST: wavefront of 3 sweeps
static void advance(const Grid *grid) {
#pragma acc parallel loop present(grid[0 : 1])
    for (int i = 0; i < grid->n; i++)
        grid->v[i] += grid->dt * grid->u[i];
}

static void add(const Grid *mesh) {
    const int cells = mesh->n;
    double *w = mesh->w;
#pragma acc parallel loop present(mesh[0 : 1], w[0 : cells])
    for (int i = 0; i < cells; i++)
        w[i] += mesh->v[i];
}

// With the arrays apart, with `v` and `w` swapped, and with `w` one ahead of `u`.
// CHECK: runs fused; loops: 3
// CHECK-NEXT: runs fused; loops: 3
// CHECK-NEXT: fails a check of its fusion; loops: 3
static void step(const Grid *g) {
    advance(g);
    add(g);
    scale(g->n, g->w);
}

// Only its allocation tells what a gather may reach.
// CHECK-NEXT: not fused {{.*}} what line [[@LINE+8]] writes of 'g->w', line [[@LINE+12]] may read
// CHECK-NEXT: runs fused; loops: 2
static void gather(const Grid *g) {
#pragma acc parallel loop present(g[0 : 1])
    for (int i = 0; i < g->n; i++)
        g->v[i] += g->u[g->next[i]];
#pragma acc parallel loop present(g[0 : 1])
    for (int i = 0; i < g->n; i++)
        g->w[i] += g->v[i];
#pragma heddle fuse
#pragma acc parallel loop present(g[0 : 1])
    for (int i = 0; i < g->n; i++)
        g->v[i] += g->w[g->next[i]];
}

// Each region copies the struct and the table in for itself, and only reads them.
// CHECK-NEXT: runs fused; loops: 2
static void by_value(Grid g) {
    double weights[3] = {1, 2, 4};
    int n = g.n;
#pragma acc parallel loop present(g.u[0 : n], g.v[0 : n])
    for (int i = 0; i < n; i++)
        g.v[i] += weights[i % 2] * g.u[i];
#pragma acc parallel loop present(g.v[0 : n], g.w[0 : n])
    for (int i = 0; i < n; i++)
        g.w[i] += weights[i % 3] * g.v[i];
}

// Here the table changes, so the second region needs a new copy.
// CHECK-NEXT: stays apart from the region before, since 'table' must move
static void through_table(const Grid *g) {
    double table[N] = {0};
#pragma acc parallel loop present(g[0 : 1])
    for (int i = 0; i < g->n; i++)
        table[i] = g->v[i];
#pragma acc parallel loop present(g[0 : 1])
    for (int i = 0; i < g->n; i++)
        g->w[i] += table[i];
}

static void swap_on_device(Grid *g) {
#pragma acc serial present(g[0 : 1])
    {
        double *kept = g->u;
        g->u = g->v;
        g->v = kept;
    }
}

// With no iterations the struct is never read, so the host's guard must not read it either.
static void nothing(int n, const Grid *g) {
#pragma acc parallel loop deviceptr(g)
    for (int i = 0; i < n; i++)
        g->v[i] = 1;
#pragma acc parallel loop deviceptr(g)
    for (int i = 0; i < n; i++)
        g->w[i] = g->v[i];
}

int main(int count, char **arguments) {
    (void)arguments;
    static double u[N + 1], v[N], w[N];
    static int next[N];
    for (int i = 0; i < N; i++) {
        u[i] = i % 7;
        next[i] = (5 * i + 1) % N;
    }
    Grid grids[] = {{N, 0.5, u, v, w, next}, {N, 2, u, w, v, next}, {N, 1, u, v, u + 1, next}};
#pragma acc data copy(u, v, w, next)
    for (int k = 0; k < 4; k++) {
        Grid g = grids[k % 3];
#pragma acc data copyin(g) attach(g.u, g.v, g.w, g.next)
        if (k < 3) {
            step(&g);
        } else {
            gather(&g);
            by_value(g);
            through_table(&g);
            swap_on_device(&g);
            fflush(stdout);
            // What a kernel has written is read back.
            // CHECK: runs fused; loops: 2
            advance(&g);
            advance(&g);
            Grid *volatile on_device;
#pragma acc host_data use_device(g)
            on_device = &g;
            // CHECK: not fused {{.*}} the host cannot tell what the device holds in 'grid->n'
            advance(&g);
            advance(&g);
        }
    }
    nothing(count - 1, NULL);
    for (int i = 0; i < N; i++)
        printf("%g %g %g\n", u[i], v[i], w[i]);
    return 0;
}
