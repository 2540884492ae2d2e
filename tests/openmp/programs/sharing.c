/* OpenMP's rules for scalars, copies and levels, where they are not OpenACC's. */
#include "../../check.h"

enum { N = 300, TEAMS = 3 };

#pragma omp declare target
static int offset = 7;
static int shifted(int x) {
    return x + offset;
}
#pragma omp end declare target

static int linked = 1;
#pragma omp declare target link(linked)

/* A scalar in no clause is the region's own, even where it is present; and all teams share it. */
static void scalars(void) {
    int present = 1, next = 0, taken[N] = {0}, seen = 0;
#pragma omp target data map(to : present)
    {
        present = 2;
#pragma omp target teams distribute parallel for map(from : seen)
        for (int i = 0; i < N; i++) {
            int own;
#pragma omp atomic capture
            own = next++;
            taken[own] = 1;
            if (i == 0)
                seen = present;
        }
    }
    CHECK(seen, 2);
    CHECK(next, 0);
    for (int i = 0; i < N; i++)
        CHECK_AT(i, taken[i], 1);
}

static void copies(void) {
    int i, j, last = 0, pair[2] = {0}, base = 5, out[N], after[2];
#pragma omp target teams distribute parallel for collapse(2) lastprivate(i, j, last, pair)
    for (i = 0; i < 20; i += 3)
        for (j = 9; j > 0; j -= 2) {
            last = 100 * i + j;
            pair[0] = i, pair[1] = j;
        }
    CHECK(i, 21);
    CHECK(j, -1);
    CHECK(last, 1801);
    CHECK(pair[0] + pair[1], 19);
#pragma omp target map(from : out, after)
    {
#pragma omp parallel for firstprivate(base)
        for (int k = 0; k < N; k++) {
            out[k] = shifted(k) + (base > 0);
            base = k + 1;
        }
#pragma omp simd safelen(4)
        for (i = 4; i < N; i++)
            out[i] = out[i - 4] + 4;
        after[0] = base, after[1] = i;
        linked++;
    }
    CHECK(out[N - 1], N + 7);
    CHECK(after[0], 5);
    CHECK(after[1], N);
    CHECK(linked, 2);
}

/* Each team runs all but a `distribute`. */
static void teams(int is_parallel) {
    int counts[2] = {0}, chain[N] = {0};
    long sum = 0;
#pragma omp target map(tofrom : sum)
#pragma omp teams num_teams(TEAMS) reduction(+ : sum)
    {
#pragma omp parallel for
        for (int i = 0; i < N; i++) {
#pragma omp atomic
            counts[0]++;
        }
#pragma omp distribute
        for (int i = 0; i < N; i++) {
#pragma omp parallel
            {
#pragma omp for reduction(+ : sum)
                for (int j = 0; j < 10; j++)
                    sum += j;
            }
#pragma omp atomic
            counts[1]++;
        }
    }
    CHECK(counts[0], TEAMS * N);
    CHECK(counts[1], N);
    CHECK(sum, 45 * N);
#pragma omp target parallel for if (parallel : is_parallel)
    for (int i = 1; i < N; i++)
        if (i % 2)
            chain[i] = i;
        else
            do
                chain[i] = chain[i - 1] + 1;
            while (0);
#pragma omp parallel
#pragma omp single
    CHECK(chain[N - 2], N - 2);
}

/* Without a clause, a sum of reals is rounded as C rounds it. */
static void sums(void) {
    static float terms[N * N];
    float wanted = 0, got = 0;
    for (int i = 0; i < N * N; i++)
        wanted += terms[i] = 1.0f / (float)pattern(i);
#pragma omp target map(got)
    for (int i = 0; i < N * N; i++)
        got += terms[i];
    CHECK(got, wanted);
}

int main(void) {
    sums();
    scalars();
    copies();
    teams(0);
    return 0;
}
