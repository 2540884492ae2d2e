/* An absent array that starts where present data ends is not taken for that end, which on a GPU
 * would lead into whatever follows the copy. A pointer that is used as an end still is one. */
// RUN: %heddlecc -O2 %s -o %t && %emulated %t
// RUN: %emulated not %t gather 2>&1 | FileCheck %s
// RUN: %emulated not %t from_one 2>&1 | FileCheck %s
// RUN: %emulated not %t walk 2>&1 | FileCheck %s
// RUN: %emulated not %t named 2>&1 | FileCheck %s
// CHECK: error: 'x' points to {{.*}}, which is not present on the device; add copy(x[0:LENGTH])
#include "../check.h"

#include <string.h>

enum { N = 8 };

static int both[2 * N] = {1, 2, 3, 4, 5, 6, 7, 8, 10, 20, 30}, order[N] = {2, 1, 1};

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
}

int main(int argc, char **argv) {
#pragma acc enter data copyin(both[0 : N])
    if (argc > 1)
        as_start(argv[1], both + N);
    as_end(both, both + N);
    return 0;
}
