/* A loop whose bound holds a test of overlaps gets no more blocks than it has work for. The kernel
 * that stands by runs only if the test fails. */
// RUN: %heddlecc -O2 %s -o %t
// RUN: %emulated HEDDLE_LOG=launch %t 2>&1 | FileCheck %s
#include "../../check.h"

enum { N = 40 };

typedef struct {
    int *to, *from;
} Pair;

// CHECK-COUNT-2: launch {{.*}} grid({{[12]}}, 1, 1) {{.*}} coarsen(1, 1, 1)
static void add(const Pair *pair, int n) {
#pragma acc kernels present(pair)
    for (int i = 0; i < n; i++)
        pair->to[i] += pair->from[i];
}

int main(void) {
    static int cells[2 * N];
    for (int i = 0; i < 2 * N; i++)
        cells[i] = 1;
#pragma acc data copy(cells)
    for (int distance = N; distance > 0; distance -= N - 1) {
        Pair pair = {cells + distance, cells};
#pragma acc data copyin(pair) copy(pair.to [0:N], pair.from [0:N])
        add(&pair, N);
    }
    for (int i = 0; i < 2 * N; i++)
        CHECK_AT(i, cells[i], i < N ? i + 1 : i == N ? N + 2 : 2);
    return 0;
}
