// A flat index whose divisors are members gets the plan of its nest too.
// DEFINE: %{explain} = env HEDDLE_NVRTC=none %heddle explain %s -DPLANS --set 'g->nx=256' \
// DEFINE:     --set 'g->ny=256' --set 'g->nz=256' --set 'g->box->len[0]=256' \
// DEFINE:     --set 'g->box->len[1]=256' --set count=16777216 --set pitch=258
// RUN: %{explain} | sed -n 's/^ *schedule .*:1 //p' | uniq -c | FileCheck %s --check-prefix=GPU
// RUN: %{explain} --device host | sed -n 's/^ *schedule .*:1 //p' | uniq -c \
// RUN:     | FileCheck %s --check-prefix=HOST
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t
// RUN: %eager %t
// RUN: %gpu %t
// RUN: %watched HEDDLE_LOG=plan %t 2>&1 | FileCheck %s --check-prefix=LAUNCH
// GPU: 6 block({{.*}}, {{.*}}) coarsen({{.*}}, {{.*}})
// HOST: 6 {{.*}}vector({{4|8|16}})
// LAUNCH: heddle: plan {{.*}} products block({{[0-9]+}}, {{[0-9]+}}
// LAUNCH: heddle: plan {{.*}} behind_a_pointer block({{[0-9]+}}, {{[0-9]+}}
// LAUNCH: heddle: plan {{.*}} through_a_copy block({{[0-9]+}}, {{[0-9]+}}
// LAUNCH: heddle: plan {{.*}} read_before block({{[0-9]+}}, {{[0-9]+}}
// LAUNCH: heddle: plan {{.*}} axis_by_axis block({{[0-9]+}}, {{[0-9]+}}
#include "flat_stencil.h"

#include <openacc.h>
#include <string.h>

typedef struct {
    int len[3];
} Box;

typedef struct {
    int nx, ny, nz;
    Box *box, origin;
} Grid;

#define PARAMETERS const Grid *g, int count, int pitch, const float *restrict a, float *restrict b

static void nest(PARAMETERS) {
#pragma acc parallel loop collapse(3) present(g, a, b)
    for (int k = 0; k < g->nz; k++)
        for (int j = 0; j < g->ny; j++)
            for (int i = 0; i < g->nx; i++)
                STENCIL(i, j, k);
}

static void products(PARAMETERS) {
#pragma acc parallel loop present(g, a, b)
    for (int n = 0; n < g->nx * g->ny * g->nz; n++)
        STENCIL(n % g->nx, n / g->nx % g->ny, n / (g->nx * g->ny));
}

static void behind_a_pointer(PARAMETERS) {
#pragma acc kernels loop independent present(g, a, b)
    for (long n = 0; n < count; n++) {
        const Box *box = g->box;
        long rest = n / box->len[0];
        int i = (int)(n - rest * box->len[0]), k = (int)(rest / box->len[1]);
        STENCIL(i, (int)(rest % box->len[1]), k);
    }
}

#pragma acc routine seq
static int index_along(Box box, int n, int axis) {
    return axis == 0 ? n % box.len[0] : n / box.len[0];
}

static void through_a_copy(PARAMETERS) {
#pragma acc parallel loop present(g, a, b)
    for (int n = 0; n < count; n++) {
        int i = index_along(*g->box, n, 0), rest = index_along(*g->box, n, 1);
        STENCIL(i, rest % g->ny, rest / g->ny);
    }
}

static void read_before(PARAMETERS) {
#pragma acc parallel present(g, a, b)
    {
        const int nx = g->nx, plane = nx * g->ny;
#pragma acc loop
        for (int n = 0; n < count; n++)
            STENCIL(n % nx, n % plane / nx, n / plane);
    }
}

static void axis_by_axis(PARAMETERS) {
#pragma acc parallel loop present(g, a, b)
    for (size_t n = 0; n < (size_t)count; n++) {
        Box at = g->origin;
        size_t rest = n;
        for (int axis = 0; axis < 2; axis++) {
            at.len[axis] += rest % g->box->len[axis];
            rest /= g->box->len[axis];
        }
        at.len[2] += rest;
        STENCIL(at.len[0], at.len[1], at.len[2]);
    }
}

#ifndef PLANS
enum { PITCH = 43, CELLS = PITCH * PITCH * PITCH, NX = 40, NY = 37, NZ = 35, LENGTH = 4800 };
static float a[CELLS], b[CELLS];
static int parts[LENGTH];

static void check_sweep(void (*sweep)(PARAMETERS), int cells) {
    Grid grid = {NX, NY, NZ, &(Box){{NX, NY, NZ}}};
    memset(b, 0, sizeof b);
#pragma acc data copyin(a, grid, grid.box[0 : 1]) copy(b)
    sweep(&grid, cells, PITCH, a, b);
    check_stencil(NX, NY, cells, PITCH, a, b);
}

static void take_apart(const Grid *g, int count) {
#pragma acc parallel loop present(parts)
    for (int n = 0; n < count; n++)
        parts[n] = n / g->nx * 1000 + n % g->nx;
}

static void check_parts(int nx, int count) {
#pragma acc update self(parts)
    for (int n = 0; n < count; n++)
        CHECK_AT(n, parts[n], n / nx * 1000 + n % nx);
}

static void check_odd_divisors(void) {
    static const int cases[][2] = {{48, LENGTH}, {47, LENGTH}, {-48, LENGTH},       {0, 0},
                                   {48, -48},    {1, 1},       {LENGTH + 1, LENGTH}};
    for (int k = 0; k < COUNT(cases); k++) {
        Grid grid = {cases[k][0]};
#pragma acc data copyin(grid)
        take_apart(&grid, cases[k][1]);
        check_parts(cases[k][0], cases[k][1]);
    }
    take_apart(NULL, 0);
}

static void check_device_copy(void) {
    Grid grid = {48};
#pragma acc data copyin(grid)
    {
        grid.nx = 60;
        take_apart(&grid, LENGTH);
    }
    check_parts(acc_get_device_type() == acc_device_host ? 60 : 48, LENGTH);
}

/* The first loop may still be waiting for its wavefront when the second is launched. */
static void check_earlier_stores(Grid *g, int *words, int length) {
#pragma acc data copyin(g[0 : 1])
    {
#pragma acc parallel loop present(words)
        for (int k = 0; k < 3; k++)
            words[k] = length;
#pragma acc parallel loop present(parts)
        for (int n = 0; n < LENGTH; n++)
            parts[n] = n / g->nx * 1000 + n % g->nx;
        check_parts(length, LENGTH);
#pragma acc kernels present(parts)
        {
            g->nx += 3;
#pragma acc loop independent
            for (int n = 0; n < LENGTH; n++)
                parts[n] = n / g->nx * 1000 + n % g->nx;
        }
        check_parts(length + 3, LENGTH);
    }
}

/* One iteration races with none; nor does a store with what was read before the loop. */
static void check_own_stores(Grid *g, int *width, int one) {
    g->nx = 1;
#pragma acc data copyin(g[0 : 1])
    {
#pragma acc parallel loop present(parts, width)
        for (int n = 9; n < 9 + one; n++) {
            *width = 4;
            parts[0] = n / g->nx * 1000 + n % g->nx;
        }
#pragma acc update self(parts)
        CHECK(parts[0], 2001);
#pragma acc kernels present(parts, width)
        {
            const int nx = g->nx;
#pragma acc loop independent
            for (int n = 0; n < LENGTH; n++) {
                if (n == 0)
                    *width = 7;
                parts[n] = n / nx * 1000 + n % nx;
            }
        }
        check_parts(4, LENGTH);
    }
}

static void check_unread_divisor(const Grid *g, int count) {
#pragma acc parallel loop present(parts)
    for (int n = 0; n < count; n++)
        parts[n] = n < 0 || g ? n / g->nx + n % g->nx : n;
    check_parts(LENGTH, count);
}

int main(void) {
    void (*const sweeps[])(PARAMETERS) = {nest,           products,    behind_a_pointer,
                                          through_a_copy, read_before, axis_by_axis};
    for (int k = 0; k < CELLS; k++)
        a[k] = (float)pattern(k);
    for (int k = 0; k < COUNT(sweeps); k++)
        check_sweep(sweeps[k], NX * NY * NZ);
    for (int k = 2; k < COUNT(sweeps); k++)
        check_sweep(sweeps[k], NX * NY * 2 - 1);
#pragma acc enter data create(parts)
    check_odd_divisors();
    check_device_copy();
    for (int length = 57; length < 61; length += 3) {
        Grid grid = {48};
        check_earlier_stores(&grid, (int *)&grid, length);
    }
    Grid grid = {0};
    check_own_stores(&grid, &grid.nx, 1);
    check_unread_divisor(NULL, LENGTH);
    return 0;
}
#endif
