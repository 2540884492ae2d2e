// A unit's host code is recorded as IR, with its time loop; and fusion follows a swap through it.
// RUN: %heddle explain %s --emit ir | FileCheck %s
// RUN: env HEDDLE_NVRTC=none %heddle explain --details %s --set n=1000000 | FileCheck %s --check-prefix=FUSED

// CHECK: {{^}}unit
// CHECK: set [[STEP:%[0-9]+]] i32:0
// CHECK-NEXT: repeat
// CHECK-NEXT: if {{.*}}[[STEP]]
// CHECK-NEXT: goto 0
// CHECK-NEXT: end
// CHECK-NEXT: set [[TO:%[0-9]+]] [[V:%[0-9]+]]
// CHECK-NEXT: set [[FROM:%[0-9]+]] [[U:%[0-9]+]]
// CHECK-NEXT: set [[SIZE:%[0-9]+]] (load.i32 (offset.ptr %{{[0-9]+}} i64:4))
// CHECK-NEXT: launch 0 [[SIZE]] [[FROM]] [[TO]]
// CHECK-NEXT: set [[OLD:%[0-9]+]] [[U]]
// CHECK-NEXT: set [[U]] [[V]]
// CHECK-NEXT: set [[V]] [[OLD]]
// CHECK: launch 0
// CHECK-NEXT: set [[STEP]] (add.i32 [[STEP]] i32:1)

// FUSED: fused
// FUSED-NOT: not fused
typedef struct {
    int steps, size;
} Options;

static void scale(double *to, const double *from, int n) {
#pragma acc parallel loop present(to, from)
    for (int i = 0; i < n; i++)
        to[i] = 0.5 * from[i];
}

void run(double *u, double *v, Options options) {
    for (int step = 0; step < options.steps; step++) {
        scale(v, u, options.size);
        double *old = u;
        u = v;
        v = old;
        scale(v, u, options.size);
    }
}
