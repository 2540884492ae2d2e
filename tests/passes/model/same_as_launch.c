/* `explain` plans each kernel as its launch does, for it knows the lengths of arrays too. */
// RUN: %heddlecc -O2 %s -o %t
// RUN: %emulated HEDDLE_LOG=plan %t 2>&1 | grep 'remark: predicted' | sed 's/^.*\.c://' > %t.launch
// DEFINE: %{explain} = %heddle explain --details %s --set n=3000000 --set size=256 --set entries=9000000
// RUN: %{explain} --set 'unmapped[]=256' | grep 'remark: predicted' | sed 's/^.*\.c://' > %t.explain
// RUN: wc -l < %t.launch | grep -x 6
// RUN: diff %t.launch %t.explain
// RUN: %{explain} | grep 'remark: predicted' | sed 's/^.*\.c://' | not diff %t.launch -
#include "../../check.h"

enum { N = 3000000, SIZE = 256 };

static float declared[SIZE], routines[SIZE], *entered;
#pragma acc declare create(routines)

#pragma acc routine seq
static float look_up(int at) {
    return routines[at];
}

static void in_clause(int n, int size, const float *table, const int *at, float *out) {
#pragma acc parallel loop present(table[0 : size], at[0 : n], out[0 : n])
    for (int i = 0; i < n; i++)
        out[i] = table[at[i]];
}

static void around(int n, int size, const float *table, const int *at, float *out) {
    int both = 2 * (size / 2);
#pragma acc data present(table[0 : both])
#pragma acc parallel loop present(table, at[0 : n], out[0 : n])
    for (int i = 0; i < n; i++)
        out[i] += table[at[i]];
}

static void globals(int n, const int *at, float *out) {
#pragma acc parallel loop present(entered, at[0 : n], out[0 : n])
    for (int i = 0; i < n; i++)
        out[i] += declared[at[i]] + entered[at[i]];
}

static void in_routine(int n, const int *at, float *out) {
#pragma acc parallel loop present(at[0 : n], out[0 : n])
    for (int i = 0; i < n; i++)
        out[i] += look_up(at[i]);
}

static void told(int n, const float *unmapped, const int *at, float *out) {
#pragma acc parallel loop present(unmapped, at[0 : n], out[0 : n])
    for (int i = 0; i < n; i++)
        out[i] += unmapped[at[i]];
}

/* The length of `values` gives that of a row. */
static void rows(int n, int entries, const int *start, const char *values, float *out) {
#pragma acc parallel loop copyin(start[0 : n + 1], values[0 : entries]) present(out[0 : n])
    for (int i = 0; i < n; i++)
        for (int k = start[i]; k < start[i + 1]; k++)
            out[i] += (float)values[k];
}

int main(void) {
    static int at[N], start[N + 1];
    static float out[N], table[SIZE];
    static char values[3 * N];
    for (int i = 0; i < N; i++) {
        at[i] = pattern(i);
        start[i + 1] = 3 * (i + 1);
    }
    for (int k = 0; k < SIZE; k++)
        table[k] = declared[k] = routines[k] = (float)k;
    entered = table;
#pragma acc update device(routines)
#pragma acc enter data copyin(entered[0 : SIZE])
#pragma acc data copyin(at) copyout(out)
    {
        in_clause(N, SIZE, table, at, out);
        CHECK(at[0], pattern(0));
        around(N, SIZE, table, at, out);
        CHECK(at[0], pattern(0));
        globals(N, at, out);
        CHECK(at[0], pattern(0));
        in_routine(N, at, out);
        CHECK(at[0], pattern(0));
        told(N, table, at, out);
        rows(N, 3 * N, start, values, out);
    }
    for (int i = 0; i < N; i++)
        CHECK_AT(i, out[i], 6 * pattern(i));
    return 0;
}
