/* A kernel that does next to none of a short run's work is not planned at the others' expense. */
// RUN: %heddlecc -O2 %s -o %t
// RUN: %host HEDDLE_VARIANTS= HEDDLE_HOST_CC=false HEDDLE_LOG=plan %t 0 2>&1 | grep 'plan .* small'
// RUN: %host HEDDLE_VARIANTS= HEDDLE_HOST_CC=false HEDDLE_LOG=plan %t 600 2> %t.log
// RUN: grep 'plan .* large' %t.log && not grep 'plan .* small' %t.log
#include "../check.h"

#include <stdlib.h>

enum { N = 4096, STEPS = 1000 };
static int counts[N], totals[N];

static void small(void) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        counts[i] += i % 2;
}

static void large(int rounds) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
        int total = 0;
        for (int k = 0; k < rounds; k++)
            total += counts[k];
        totals[i] = total;
    }
}

int main(int argc, char **argv) {
    int rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    for (int step = 1; step <= STEPS; step++) {
        small();
        if (rounds)
            large(rounds);
#pragma acc wait /* so that the two form no wavefront */
    }
    CHECK(counts[1], STEPS);
    CHECK(totals[0], rounds / 2 * STEPS);
    return 0;
}
