// A time loop whose laps repeat after a few is replayed as a graph.
// RUN: %cc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t | diff - %t.expected
// RUN: %emulated HEDDLE_LOG=launch %t 2> %t.log | diff - %t.expected
// RUN: grep -v "^heddle: launch" %t.log | FileCheck %s
#include <stdio.h>

enum { N = 50, STEPS = 103 };
static unsigned grids[7][N];

void advance(unsigned *to, const unsigned *from) {
#pragma acc parallel loop present(to[0 : N], from[0 : N])
    for (int i = 0; i < N; i++)
        to[i] += 3 * from[(i + 1) % N] + 1;
}

static void cycle(int period, int from_step) {
    fprintf(stderr, "period %d\n", period);
    for (int step = 0; step < STEPS; step++) {
        int turn = step < from_step ? 0 : step;
        advance(grids[(turn + 1) % period], grids[turn % period]);
    }
}

int main(void) {
#pragma acc data copy(grids)
    {
        // CHECK:      period 2
        // CHECK-NEXT: graph of the last 32 launches, new
        // CHECK-NEXT: graph of the last 32 launches, replayed
        cycle(2, 0);
        // CHECK-NEXT: period 3
        // CHECK-NEXT: graph of the last 30 launches, new
        // CHECK-NEXT: graph of the last 30 launches, replayed
        cycle(3, 0);
        // CHECK-NEXT: period 6
        // CHECK-NEXT: graph of the last 30 launches, new
        cycle(6, 5);
        // CHECK:      period 7
        // CHECK-NOT:  graph
        cycle(7, 0);
    }
    for (int i = 0; i < 7 * N; i++)
        printf("%u\n", grids[i / N][i % N]);
    return 0;
}
