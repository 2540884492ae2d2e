/* Equal guesses at a size and its halo leave the loops empty, which must not make a stencil fuse. */
// RUN: env HEDDLE_NVRTC=none %heddle explain --details %s | FileCheck %s

#define INTERIOR                                                                                   \
    _Pragma("acc parallel loop collapse(2) present(u, v)") for (int i = halo; i < n - halo;        \
                                                                i++) for (int j = halo;            \
                                                                          j < m - halo; j++)

// CHECK: not fused {{.*}} reads of 'u'
void stencil(int n, int m, int halo, double *u, double *v) {
    INTERIOR v[i * m + j] = u[i * m + j + 1] + u[(i + 1) * m + j];
    INTERIOR u[i * m + j] = v[i * m + j];
}

// CHECK: remark: fused
void pointwise(int n, int m, int halo, double *u, double *v) {
    INTERIOR v[i * m + j] = u[i * m + j];
    INTERIOR u[i * m + j] += v[i * m + j];
}
