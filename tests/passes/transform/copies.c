/* The assignment of a struct is compiled once, for its alignment, and takes few registers. */
// REQUIRES: nvrtc
// DEFINE: %{explain} = %heddle explain --details %s --set n=1000000
// RUN: %{explain} --json | FileCheck %s --check-prefix=FEW
// RUN: %{explain} --emit cuda | %python %root/tests/passes/emit/Inputs/nvrtc.py \
// RUN:     | FileCheck %s --implicit-check-not=.local --implicit-check-not=.u8
// RUN: env HEDDLE_DISABLE=all %{explain} --emit cuda | %python %root/tests/passes/emit/Inputs/nvrtc.py > %t
// RUN: not grep "\.u8" %t
#include <math.h>

typedef struct {
    double v[24];
} Cell;
typedef struct {
    float x, y, z, mass;
} Body;
typedef struct {
    int v[200];
} Large;

// FEW-LABEL: "function": "doubled"
// FEW: "registers": {{([12]?[0-9]|3[0-2])}},
// CHECK-LABEL: .entry doubled_
// CHECK-COUNT-12: ld.global.nc.v2.{{[ufb]}}64
// CHECK-NOT: ld.global
void doubled(int n, const Cell *a, Cell *b) {
#pragma heddle block(128)
#pragma acc parallel loop present(a, b)
    for (int i = 0; i < n; i++) {
        Cell cell = a[i];
        cell.v[3] *= 2;
        b[i] = cell;
    }
}

// FEW-LABEL: "function": "pulled"
// FEW: "registers": {{([12]?[0-9]|3[0-2])}},
// CHECK-LABEL: .entry pulled_
// CHECK: ld.global.nc.v4.{{[ufb]}}32
void pulled(int n, const Body *bodies, float *pull) {
#pragma heddle coarsen(1) inner_unroll(1)
#pragma acc parallel loop present(bodies, pull)
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++) {
            Body other = bodies[j];
            float dx = other.x - bodies[i].x, dy = other.y - bodies[i].y;
            sum += other.mass / sqrtf(dx * dx + dy * dy + other.z);
        }
        pull[i] = sum;
    }
}

/* Only the type says how rows that are loaded are aligned. */
// FEW-LABEL: "function": "rows"
// FEW: "registers": {{([12]?[0-9]|3[0-2])}},
// CHECK-LABEL: .entry rows_
// CHECK: ld.global.u32
void rows(int n, Large **from, Large **to) {
#pragma acc parallel loop present(from, to)
    for (int i = 0; i < n; i++)
        *to[i] = *from[i];
}
