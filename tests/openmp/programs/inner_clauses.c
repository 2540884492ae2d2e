/* A clause on a construct inside `target` maps nothing, and copies what the device has. */
#include "../../check.h"

enum { N = 200 };
static long last = 5;

static void add_one(long *total) {
    ++*total;
}

static void results(void) {
    long lost = 5, addressed = 5, mapped = 5, row[2] = {5, 5}, part = -1, copies[N];
#pragma omp target map(mapped, part)
#pragma omp teams num_teams(1) reduction(+ : lost, addressed, mapped, row)
    {
        lost += 2, mapped++, row[1]++;
        add_one(&addressed);
        part = 10 * lost + addressed;
    }
    CHECK(part, 21);
    CHECK(lost, 5);
    CHECK(addressed, 5);
    CHECK(mapped, 6);
    CHECK(row[1], 6);
#pragma omp target parallel map(mapped)
#pragma omp for lastprivate(last, mapped)
    for (int i = 0; i < N; i++) {
        last = mapped = i;
        copies[i] = last;
    }
    CHECK(last, 5);
    CHECK(mapped, N - 1);
    CHECK(copies[7], 7);
}

static void originals(void) {
    int table[2] = {1, 1}, seen = 0, count = 3, counts[N], i = -1;
#pragma omp target data map(to : table)
    {
#pragma omp target
        table[1] = 4;
#pragma omp target map(from : seen)
#pragma omp teams firstprivate(table) num_teams(1)
        seen = ++table[1];
#pragma omp target update from(table)
    }
    CHECK(seen, 5);
    CHECK(table[1], 4);
#pragma omp target map(count)
#pragma omp parallel for num_threads(1) firstprivate(count)
    for (int k = 0; k < N; k++)
        counts[k] = count++;
    CHECK(counts[9], 12);
    CHECK(count, 3);
#pragma omp target simd map(i)
    for (i = 0; i < N; i++)
        counts[i] = 0;
    CHECK(i, N);
}

static void first_and_last(void) {
    int kept = 7, row[2] = {3, 4}, other = 0, i = 0, seen[N];
#pragma omp target parallel for firstprivate(kept, row) lastprivate(kept, row, other, i)
    for (i = 0; i < N - 1; i++) {
        other = seen[i] = kept + row[0];
        if (i == N - 2)
            kept++, row[1]++;
    }
    CHECK(seen[9], 10);
    CHECK(kept, 8);
    CHECK(10 * row[0] + row[1], 35);
    CHECK(other, 10);
    CHECK(i, N - 1);
}

int main(void) {
    first_and_last();
    results();
    originals();
    return 0;
}
