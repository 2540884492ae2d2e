/* A long inner sum with no directive gets lanes where its order is free, and else a remark. */
// RUN: %heddlecc -O2 %s -o %t
// RUN: %watched HEDDLE_LOG=plan %t 2>&1 | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: %heddlecc -O2 -ffast-math %s -o %t
// RUN: %watched HEDDLE_LOG=plan %t 2>&1 | FileCheck %s --check-prefixes=CHECK,FAST
#include "../../check.h"

enum { ROWS = 12, COLUMNS = 5000 };
static int m[ROWS][COLUMNS], sums[ROWS], largest[ROWS];
static double real_sums[ROWS];

// CHECK-LABEL: plan {{.*}} integers
// CHECK: lanes share each inner sum
static void integers(void) {
#pragma acc parallel loop
    for (int r = 0; r < ROWS; r++) {
        int most = -1;
        sums[r] = r;
        for (int c = 0; c < COLUMNS; c++)
            sums[r] += m[r][c];
        for (int c = 0; c < COLUMNS; c++)
            if (m[r][c] > most)
                most = m[r][c];
        largest[r] = most;
    }
}

// CHECK-LABEL: plan {{.*}} reals
// FAST: lanes share each inner sum
static void reals(void) {
#pragma acc parallel loop
    for (int r = 0; r < ROWS; r++) {
        double sum = r;
        // EXACT-SAME: lanes(1)
        // EXACT: sums.c:[[@LINE+1]]:{{.*}} after '#pragma acc loop independent reduction(+:sum)'
        for (int c = 0; c < COLUMNS; c++)
            sum += m[r][c];
        real_sums[r] = sum;
    }
}

// CHECK-LABEL: plan {{.*}} in_order
// CHECK-SAME: lanes(1)
// CHECK-NOT: {{inner sum|reduction}}
static void in_order(void) {
#pragma acc parallel loop
    for (int r = 0; r < ROWS; r++) {
        unsigned hash = 0, total = 0;
        for (int c = 0; c < COLUMNS; c++)
            hash = 3 * hash + m[r][c];
#pragma acc loop seq
        for (int c = 0; c < COLUMNS; c++)
            total += m[r][c];
        largest[r] = (int)((hash + total) % 1000);
    }
}

int main(void) {
    for (int k = 0; k < ROWS * COLUMNS; k++)
        m[k / COLUMNS][k % COLUMNS] = pattern(k) + k / COLUMNS;
    integers();
    reals();
    for (int r = 0; r < ROWS; r++)
        CHECK_AT(r, largest[r], 101 + r);
    in_order();
    for (int r = 0; r < ROWS; r++) {
        unsigned hash = 0, total = 0;
        for (int c = 0; c < COLUMNS; c++)
            hash = 3 * hash + m[r][c], total += m[r][c];
        CHECK_AT(r, sums[r], r + total);
        CHECK_AT(r, real_sums[r], r + total);
        CHECK_AT(r, largest[r], (hash + total) % 1000);
    }
    // CHECK: passed
    puts("passed");
    return 0;
}
