/* Accesses are combined wherever they stand: behind a loaded pointer, in a team's loop, through a
 * pointer that a branch chooses, and in a long recurrence. */
// RUN: env HEDDLE_NVRTC=none %heddle explain -O2 %s --emit ir:combine-accesses | FileCheck %s
// RUN: %heddlecc -O2 %s -o %t && %watched %t
// RUN: %if sm_90 %{ %sm_90 %t %}
#include "../../check.h"

enum { N = 300, NEIGHBOURS = 40 };
typedef struct {
    float x, y, z, w;
} Point;
typedef struct {
    Point *points;
} Cloud;

// CHECK-LABEL: kernel behind_pointer
// CHECK: if (eq.i32 (and.u64
// CHECK-NEXT: load_wide {{.*}} width=4
// CHECK: else
// CHECK-COUNT-4: load.f32
// CHECK: if (eq.i32 (and.u64
// CHECK-NEXT: store
// CHECK-NEXT: else
// CHECK-COUNT-4: store
static void behind_pointer(Cloud *cloud, int which) {
#pragma heddle coarsen(1)
#pragma acc parallel loop present(cloud[0 : 1])
    for (int i = 0; i < N; i++) {
        cloud[which].points[i].x += 1;
        cloud[which].points[i].y += 2;
        cloud[which].points[i].z += 3;
        cloud[which].points[i].w += 4;
    }
}

// CHECK-LABEL: kernel in_team
// CHECK-NOT: load.f32
// CHECK: load_wide {{.*}} width=4
// CHECK-NOT: load.f32
// CHECK: shuffle
static void in_team(const Point *restrict points, float *restrict out) {
#pragma heddle lanes(8)
#pragma acc parallel loop gang copyin(points[0 : N]) copyout(out[0 : N])
    for (int i = 0; i < N; i++) {
        float sum = 0;
#pragma acc loop vector reduction(+ : sum)
        for (int k = 0; k < NEIGHBOURS; k++) {
            const Point *other = &points[k];
            if (i % 2)
                other += NEIGHBOURS;
            sum += other->x + other->y + other->z + other->w;
        }
        out[i] = sum;
    }
}

// Each element is loaded and stored once in a trip.
// CHECK-LABEL: kernel recurrence
// CHECK: for %k
// CHECK-COUNT-4: load.f32
// CHECK-NOT: load.f32
// CHECK-COUNT-2: store
// CHECK-NOT: store
static void recurrence(float u[2][4][N]) {
#pragma heddle coarsen(1) inner_unroll(1)
#pragma acc parallel loop copy(u[0 : 2])
    for (int i = 0; i < N; i++)
        for (int k = 1; k < 4; k++) {
            u[0][k][i] -= u[0][k - 1][i];
            u[1][k][i] -= u[0][k][i];
            u[0][k][i] -= u[1][k - 1][i];
            u[1][k][i] += u[0][k][i];
        }
}

int main(void) {
    static float words[4 * N + 1], out[N], u[2][4][N];
#pragma acc data copy(words)
    for (int shift = 0; shift < 2; shift++) { /* the second is not aligned */
        Cloud cloud = {(Point *)(words + shift)};
#pragma acc data copyin(cloud) copy(cloud.points[0 : N])
        behind_pointer(&cloud, 0);
    }
    for (int k = 0; k <= 4 * N; k++)
        CHECK_AT(k, words[k], (k < 4 * N ? k % 4 + 1 : 0) + (k ? (k - 1) % 4 + 1 : 0));
    in_team((Point *)words, out);
    for (int i = 0; i < N; i++) {
        CHECK_AT(i, out[i], 20 * NEIGHBOURS - (i % 2 ? 0 : 4));
        u[0][0][i] = u[1][0][i] = (float)i;
    }
    recurrence(u);
    for (int i = 0; i < N; i++)
        CHECK_AT(i, u[0][3][i] + 10 * u[1][3][i], -4 * i - 10 * i);
    return 0;
}
