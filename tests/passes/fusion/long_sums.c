// A long inner sum keeps its lanes rather than share a launch with a loop of another shape.
// RUN: %heddlecc -O2 %s -o %t
// RUN: %emulated HEDDLE_LOG=unit,launch %t 3 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: %emulated HEDDLE_LOG=unit,launch %t 900 2>&1 | FileCheck %s --implicit-check-not=fused
// SHORT: runs fused side by side; loops: 2
// SHORT: 1 6
// CHECK: launch {{.*}} lanes({{[0-9][0-9]+}})
// CHECK: 1 1800
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 40, WIDTH = 900, N = 3000 };
static int table[ROWS][WIDTH], sums[ROWS], other[N];

int main(int count, char **arguments) {
    int width = (int)strtol(arguments[count - 1], NULL, 10);
    for (int j = 0; j < WIDTH; j++)
        table[1][j] = 2;
#pragma acc data copy(table, sums, other)
    {
#pragma acc parallel loop
        for (int i = 0; i < N; i++)
            other[i] += 1;
#pragma acc parallel loop
        for (int i = 0; i < ROWS; i++) {
            int sum = 0;
            for (int j = 0; j < width; j++)
                sum += table[i][j];
            sums[i] = sum;
        }
    }
    printf("%d %d\n", other[1], sums[1]);
    return 0;
}
