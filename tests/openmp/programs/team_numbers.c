/* Once code asks for a team's number or their count, `num_teams` and `dist_schedule` bind. */
#include "../../check.h"

#include <omp.h>

enum { N = 700, CHUNK = 9 };
static int owner[N], count[N];

static void dealt(int teams) {
    long sum = 0;
#pragma omp target teams distribute parallel for num_teams(teams) dist_schedule(static, CHUNK)     \
    reduction(+ : sum)
    for (int i = 0; i < N; i++) {
        owner[i] = omp_get_team_num();
        count[i] = omp_get_num_teams();
        sum += i;
    }
    CHECK(sum, N * (N - 1) / 2);
    for (int i = 0; i < N; i++) {
        CHECK_AT(i, owner[i], i / CHUNK % teams);
        CHECK_AT(i, count[i], teams);
    }
}

/* No two teams may have one number, or they would lose each other's sums. */
static void partial_sums(int teams) {
    int sums[8] = {0}, total = 0;
#pragma omp target
#pragma omp teams distribute num_teams(teams)
    for (int i = 0; i < N; i++)
        sums[omp_get_team_num()] += i;
    for (int k = 0; k < teams; k++)
        total += sums[k];
    CHECK(total, N * (N - 1) / 2);
}

static void outside_loops(void) {
    int teams = 0;
#pragma omp target teams map(from : teams)
    {
        int own = omp_get_team_num();
        if (own == 0)
            teams = omp_get_num_teams();
        count[own] = own;
#pragma omp distribute parallel for dist_schedule(static, 2)
        for (int i = 0; i < N; i++)
            owner[i] = own;
    }
    for (int i = 0; i < N; i++)
        CHECK_AT(i, owner[i], i / 2 % teams);
    CHECK(count[teams - 1], teams - 1);
#pragma omp target parallel for
    for (int i = 0; i < N; i++)
        owner[i] = 10 * omp_get_num_teams() + omp_get_team_num();
    CHECK(owner[N - 1], 10);
}

int main(void) {
    dealt(1);
    dealt(5);
    partial_sums(7);
    outside_loops();
    return 0;
}
