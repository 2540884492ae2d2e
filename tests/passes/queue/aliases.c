/* A launch may take the host's values from an array that another of its clauses finds present. */
// RUN: %heddlecc -O2 %s %S/Inputs/first.c %S/Inputs/second.c -o %t
// RUN: %host %t
// RUN: %emulated %t
#include "../../check.h"
#include "Inputs/steps.h"

#include <openacc.h>

enum { N = 100 };
static double a[N];

static void add_terms(double *values, const double *terms) {
#pragma acc parallel loop present(values[0:N]) firstprivate(terms[0:3]) async(1)
    for (int i = 0; i < N; i++)
        values[i] += terms[i % 3];
}

int main(void) {
    for (int i = 0; i < N; i++)
        a[i] = i;
    enter(N, a);
    add_terms(a, a);
    shift(1, N, a, 0);
    acc_wait_all();
    acc_update_self(a, sizeof a);
    for (int i = 0; i < N; i++)
        CHECK_AT(i, a[i], i + i % 3 + (i % 2 ? 5 : 3));
    return 0;
}
