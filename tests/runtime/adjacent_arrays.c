/* An absent array that starts where present data ends is not taken for that end, which on a GPU
 * would lead into whatever follows the copy. A pointer that is used as an end still is one. */
// RUN: %heddlecc -O2 %s -o %t && %emulated %t
// RUN: %emulated not %t gather 2>&1 | FileCheck %s
// RUN: %emulated not %t from_one 2>&1 | FileCheck %s
// RUN: %emulated not %t walk 2>&1 | FileCheck %s
// RUN: %emulated not %t rows 2>&1 | FileCheck %s
// RUN: %emulated not %t up_to 2>&1 | FileCheck %s
// RUN: %emulated not %t named 2>&1 | FileCheck %s
// CHECK: error: 'x' points to {{.*}}, which is not present on the device; add copy(x[0:LENGTH])
#include "../check.h"

#include <string.h>

enum { N = 8 };

static int both[2 * N] = {1, 2, 3, 4, 5, 6, 7, 8, 10, 20, 30}, order[N] = {2, 1, 1};
static int rows[] = {0, 0, 2, 3}, no_rows[COUNT(rows)];

static int by_rows(const int *first, const int *x) {
    int sum = 0;
#pragma acc parallel loop reduction(+ : sum) copyin(first[0 : 4])
    for (int i = 0; i < 3; i++)
        for (int k = first[i]; k < first[i + 1]; k++)
            sum += x[order[k]];
    return sum;
}

static int up_to(const int *x, const int *end) {
    int sum = 0;
#pragma acc serial copy(sum)
    for (const int *at = x; at != end; at++)
        sum += *at;
    return sum;
}

static int as_start(const char *way, const int *x) {
    int sum = 0;
    if (strcmp(way, "gather") == 0) {
#pragma acc parallel loop reduction(+ : sum)
        for (int i = 0; i < 3; i++)
            sum += x[order[i]];
    } else if (strcmp(way, "from_one") == 0) {
#pragma acc parallel loop reduction(+ : sum)
        for (int i = 0; i < 3; i++)
            sum += *(x + order[i] - 1);
    } else if (strcmp(way, "walk") == 0) {
#pragma acc serial copy(sum)
        for (const int *at = x; *at; at++)
            sum += *at;
    } else if (strcmp(way, "rows") == 0) {
        sum = by_rows(rows, x);
    } else if (strcmp(way, "up_to") == 0) {
#pragma acc data copyin(both[N + 2 : 2])
        sum = up_to(x, x + 3);
    } else {
#pragma acc parallel loop reduction(+ : sum) present(x)
        for (int i = 0; i < 3; i++)
            sum += x[i];
    }
    return sum;
}

static void as_end(const int *begin, const int *end) {
    int sum = 0;
#pragma acc serial copy(sum)
    for (const int *at = begin; at != end; at++)
        sum += *at + begin[(end - at) / 2];
    CHECK(sum, 36 + 24);
#pragma acc serial copy(sum)
    for (const int *at = end; at != begin;)
        sum -= *--at;
#pragma acc serial copy(sum)
    for (const int *at = end - 2; *at != 8; at++)
        sum += *at - 7;
    CHECK(sum, 24);
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < 3; i++)
        sum += end[-order[i]] + end[-1 - order[i]] + end[i - N];
    CHECK(sum, 24 + 23 + 20 + 6);
#pragma acc parallel loop reduction(+ : sum) present(end[-N : N])
    for (int i = 0; i < 3; i++)
        sum += end[order[i] - N];
    CHECK(sum, 73 + 7);
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < 3; i++)
        sum += end[order[i] - N] + end[1 - 2 * order[i]];
    CHECK(sum, 80 + 7 + 22);
}

/* What a search gives is the end only where it is not used. */
static void as_not_found(const int *begin, const int *end) {
    int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < 3; i++) {
        const int *low = begin, *high = end, *best = end;
        while (low < high) {
            const int *middle = low + (high - low) / 2;
            if (*middle < 5 * order[i])
                low = middle + 1;
            else
                high = middle;
        }
        for (const int *at = begin; at != end; at++)
            best = at == begin || *at > *best ? at : best;
        sum += (high == end ? 0 : *high) + *best;
    }
    CHECK(sum, 10 + 24);
}

/* Such as the ghost cells of a process that has no neighbours. */
static void as_empty_array(const int *x, int count, double limit) {
    int sum = by_rows(no_rows, x) + up_to(x, x);
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < 3; i++) {
        if (order[i] < count || i > limit)
            sum += x[order[i]];
        for (int k = -2; k < 9; k++) {
            if (k >= count)
                break;
            sum += x[k];
        }
    }
    CHECK(sum, 3 * 15);
}

/* To find what `x` reaches, the launch may not follow an index that the region leaves alone. */
static void check_wild_index(const int *x, const int *table, const long *index, double limit) {
    int sum = 0;
#pragma acc parallel loop reduction(+ : sum) copyin(table[0 : N], index[0 : 2])
    for (int i = 0; i < 2; i++)
        sum += x[i] + (i < limit ? table[index[i]] : 0);
    CHECK(sum, 30 + 2);
}

int main(int argc, char **argv) {
#pragma acc enter data copyin(both[0 : N])
    if (argc > 1)
        as_start(argv[1], both + N);
    as_end(both, both + N);
    as_not_found(both, both + N);
    as_empty_array(both + N, 0, 3);
    check_wild_index(both + N, order, (long[]){0, 1L << 50}, 0.5);
    return 0;
}
