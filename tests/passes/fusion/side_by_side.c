// Small loops that never meet share a launch, whatever their shapes and whichever branches run.
// RUN: %cc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host %t | diff - %t.expected
// RUN: %watched HEDDLE_LOG=unit %t 2> %t.log | diff - %t.expected
// RUN: grep "^case\|fused\|fails a" %t.log | FileCheck %s
#include <stdio.h>

enum { ROWS = 40, WIDTH = 90, SIZE = ROWS * WIDTH, LARGE = 1 << 17 };
static double u[SIZE], v[SIZE], large[LARGE];

void left(int rows, int width, int depth, int margin, double *field) {
#pragma acc kernels loop independent present(field[0 : rows * width])
    for (int y = margin; y < rows - margin; y++)
        for (int k = 0; k < depth; k++)
            field[y * width + depth - 1 - k] = field[y * width + depth + k];
}

void right(int rows, int width, int depth, double *field) {
#pragma acc parallel loop collapse(2) present(field[0 : rows * width])
    for (long k = 0; k < depth; k++)
        for (long y = rows - depth - 1; y >= depth; y -= 2)
            field[y * width + width - depth + k] = field[y * width + width - depth - 1 - k];
}

void top(int width, int depth, int margin, double *field) {
    for (int k = 0; k < depth; k++) {
#pragma acc kernels loop independent present(field[0 : width])
        for (int x = margin; x < width - margin; x++)
            field[(depth - 1 - k) * width + x] = field[(depth + k) * width + x] + 1;
    }
}

void faces(const int *is_outer, int rows, int width, int depth, int margin, double *field) {
    if (is_outer[0])
        left(rows, width, depth, depth, field);
    if (is_outer[1])
        right(rows, width, depth, field);
    if (is_outer[2])
        top(width, depth, margin, field);
}

void exchange(const char *what, const int *is_outer, int margin, double *first, double *second) {
    fprintf(stderr, "case %s\n", what);
    faces(is_outer, ROWS, WIDTH, 2, margin, first);
    if (second)
        faces(is_outer, ROWS, WIDTH, 2, margin, second);
}

static long count_and_fill(int n) {
    fprintf(stderr, "case sum\n");
    long sum = 0;
#pragma acc parallel loop present(large)
    for (int i = 0; i < n; i++)
        large[i] += i % 5;
#pragma acc parallel loop collapse(2) reduction(+ : sum) present(u)
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 7; x++)
            sum += (long)u[y * WIDTH + x];
    return sum;
}

int main(void) {
    static const int all[] = {1, 1, 1}, some[] = {0, 1, 1};
    for (int i = 0; i < SIZE; i++)
        u[i] = i % 23, v[i] = i % 31;
#pragma acc data copy(u, v, large)
    {
        // CHECK:      case two fields
        // CHECK-NEXT: side by side; loops: 8
        exchange("two fields", all, 2, u, v);
        // CHECK-NEXT: case the other way round
        // CHECK-NEXT: side by side; loops: 8
        exchange("the other way round", all, 2, v, u);
        // CHECK-NEXT: case fewer faces
        // CHECK-NEXT: side by side; loops: 3
        exchange("fewer faces", some, 2, u, NULL);
        // The top now reads what the left has written.
        // CHECK-NEXT: case corners
        // CHECK-NOT:  loops: 8
        exchange("corners", all, 0, u, v);
        // CHECK:      case one field twice
        // CHECK-NOT:  loops: 8
        exchange("one field twice", all, 2, u, u);
        // CHECK:      case sum
        // CHECK-NEXT: side by side; loops: 2
        printf("%ld\n", count_and_fill(1000));
        // CHECK-NEXT: case sum
        // CHECK-NOT:  fused
        printf("%ld\n", count_and_fill(LARGE));
    }
    for (int i = 0; i < SIZE; i++)
        printf("%g %g %g\n", u[i], v[i], large[i]);
    return 0;
}
