/* The stencil that the tests of flat indices run, from `a` to `b`, on a cube with a halo. */
#ifndef FLAT_STENCIL_H
#define FLAT_STENCIL_H

#include "../../check.h"

#include <stddef.h>

#define AT(x, y, z) ((((z) + 1) * (size_t)pitch + (y) + 1) * pitch + (x) + 1)
#define STENCIL(x, y, z)                                                                           \
    b[AT(x, y, z)] = a[AT((x)-1, y, z)] + a[AT((x) + 1, y, z)] + a[AT(x, (y)-1, z)] +              \
                     a[AT(x, (y) + 1, z)] + a[AT(x, y, (z)-1)] + a[AT(x, y, (z) + 1)]

/* Compares `got` with what the first `cells` of rows of `nx` and planes of `ny` rows should give. */
static inline void check_stencil(int nx, int ny, int cells, int pitch, const float *a,
                                 const float *got) {
    int all = pitch * pitch * pitch;
    float *b = calloc((size_t)all, sizeof *b);
    for (int n = 0; n < cells; n++)
        STENCIL(n % nx, n / nx % ny, n / nx / ny);
    for (int k = 0; k < all; k++)
        CHECK_AT(k, got[k], b[k]);
    free(b);
}

#endif
