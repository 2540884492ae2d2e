// A flat index that is taken apart gets the plan of its nest, on a GPU and on the host. A launch
// without whole rows runs the loop as written.
// DEFINE: %{explain} = env HEDDLE_NVRTC=none %heddle explain %s --set nx=256 --set ny=256 \
// DEFINE:     --set nz=256 --set plane=65536 --set count=16777216 --set pitch=258
// RUN: %{explain} | sed -n 's/^ *schedule .*:1 //p' | uniq -c | FileCheck %s --check-prefix=GPU
// RUN: %{explain} --device host | sed -n 's/^ *schedule .*:1 //p' | uniq -c \
// RUN:     | FileCheck %s --check-prefix=HOST
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t
// RUN: %eager %t
// RUN: %gpu %t
// RUN: %watched %t
// GPU: 7 block({{.*}}, {{.*}}) coarsen({{.*}}, {{.*}})
// HOST: 7 {{.*}}vector({{4|8|16}})
#include "flat_stencil.h"

#include <string.h>

#define PARAMETERS                                                                                 \
    int nx, int ny, int nz, int plane, long count, int pitch, const float *restrict a,             \
        float *restrict b

static void nest(PARAMETERS) {
#pragma acc parallel loop collapse(3) present(a, b)
    for (int k = 0; k < nz; k++)
        for (int j = 0; j < ny; j++)
            for (int i = 0; i < nx; i++)
                STENCIL(i, j, k);
}

static void subtracted(PARAMETERS) {
#pragma acc parallel loop present(a, b)
    for (long n = 0; n < count; n++) {
        int k = (int)(n / plane), j = (int)((n - (long)k * plane) / nx);
        int i = (int)(n - (long)k * plane - (long)j * nx);
        STENCIL(i, j, k);
    }
}

static void products(PARAMETERS) {
#pragma acc parallel loop present(a, b)
    for (int n = 0; n < nx * ny * nz; n++) {
        int k = n / (nx * ny), j = (n - k * nx * ny) / nx, i = n - j * nx - k * nx * ny;
        STENCIL(i, j, k);
    }
}

static void nested_remainders(PARAMETERS) {
#pragma acc parallel loop present(a, b)
    for (int n = 0; n < count; n++)
        STENCIL(n % nx, n % plane / nx, n / plane);
}

static void remainders(PARAMETERS) {
#pragma acc parallel loop present(a, b)
    for (size_t n = 0; n < (size_t)count; n++) {
        int i = (int)(n % nx), j = (int)(n / nx % ny), k = (int)(n / plane % nz);
        STENCIL(i, j, k);
    }
}

static void chained(PARAMETERS) {
#pragma acc kernels loop independent present(a, b)
    for (unsigned n = 1; n <= count; n++) {
        unsigned rest = (n - 1) / nx;
        int i = (int)((n - 1) % nx), j = (int)(rest % ny), k = (int)(rest / ny);
        STENCIL(i, j, k);
    }
}

static void from_second_plane(PARAMETERS) {
#pragma acc parallel loop present(a, b)
    for (long n = plane; n < count + plane; n++)
        STENCIL(n % nx, n % plane / nx, n / plane - 1);
}

enum { PITCH = 21, CELLS = PITCH * PITCH * PITCH, NX = 19, NY = 7, NZ = 5 };
static float a[CELLS], b[CELLS];

static void check(void (*sweep)(PARAMETERS), int cells) {
    memset(b, 0, sizeof b);
#pragma acc data copyin(a) copy(b)
    sweep(NX, NY, NZ, NX * NY, cells, PITCH, a, b);
    check_stencil(NX, NY, cells, PITCH, a, b);
}

int main(void) {
    void (*const sweeps[])(PARAMETERS) = {nest,       products, subtracted,       nested_remainders,
                                          remainders, chained,  from_second_plane};
    for (int k = 0; k < CELLS; k++)
        a[k] = (float)pattern(k);
    for (int k = 0; k < COUNT(sweeps); k++)
        check(sweeps[k], NX * NY * NZ);
    for (int k = 2; k < COUNT(sweeps); k++) {
        check(sweeps[k], NX * NY * NZ - 1);
        check(sweeps[k], NX * NY * NZ - NX);
        check(sweeps[k], 0);
    }
    return 0;
}
