// Sums over gathered values go in pairs, in the generic version too, and read nothing past a row.
// RUN: %build_both && %same_with_variants && %check_log
// RUN: %host HEDDLE_DISABLE=all %t | diff %t.expected -
#include "Inputs/arrays.h"

enum { N = 40, LONGEST = 2 * N };
static double a[N * LONGEST], x[N], sums[N];
static float singles[N];
static int column[N * LONGEST], first[N], end[N];

// CHECK: gathered_sums.c:[[@LINE+7]]:{{.*}} the sum takes its gathered values in pairs
static void multiply(int n) {
#pragma heddle vector(1)
#pragma acc parallel loop
    for (int i = 0; i < n; i++) {
        double sum = i;
#pragma acc loop reduction(+ : sum)
        for (int k = first[i]; k < end[i]; k++)
            sum += a[k] * x[column[k]];
        sums[i] = sum;
    }
    SHOW(sums);
}

// CHECK: gathered_sums.c:[[@LINE+7]]:{{.*}} the sum takes its gathered values in pairs
static void two_sums(int n) {
#pragma heddle vector(1)
#pragma acc parallel loop
    for (int i = 0; i < n; i++) {
        float low = 1, high = 2;
#pragma acc loop reduction(+ : low, high)
        for (long k = first[i]; k <= end[i] - 1; k++) {
            int at = column[k];
            low += (float)x[at];
            high -= (float)(k - at);
        }
        singles[i] = low - 2 * high;
    }
    SHOW(singles);
}

int main(void) {
    for (int i = 0; i < N; i++) {
        x[i] = i % 7 - 2;
        first[i] = i * LONGEST + i % 3;
        end[i] = first[i] + i - 2; // the first rows end before they start
        for (int k = i * LONGEST; k < (i + 1) * LONGEST; k++) {
            a[k] = k % 11 * 0.5;
            column[k] = k >= first[i] && k < end[i] ? k * 7 % N : 1 << 30;
        }
    }
    multiply(N);
    two_sums(N);
    return 0;
}
