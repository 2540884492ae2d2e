/* A reference to a scalar may be another scalar of the region, a member or an element. Each
 * function is called with such a one, and with one that stands apart. */
#include "../Inputs/loops.hpp"

#include <vector>

constexpr int N = 64;
static double table[N];
static long counter;

struct Pair {
    long first, second;
};

static void mix(long &x, long &y) {
#pragma acc kernels
    {
        x = 1;
        y += 2;
        x *= y;
    }
}

static void mix_in_serial(long &x, long &y) {
#pragma acc serial copy(x, y)
    {
        x = 1;
        y += 2;
        x *= y;
    }
}

static void add(long *to, long amount) {
    *to += amount;
}

static void mix_by_address(long &x, const long &y) {
#pragma acc kernels
    {
        add(&x, y);
        add(&x, y);
    }
}

static void mix_with_global(long &x) {
#pragma acc kernels
    {
        counter = 1;
        x += 2;
        counter *= x;
    }
}

static void mix_with_member(Pair &both, long &x) {
#pragma acc kernels
    {
        x = 1;
        both.second += 2;
        x *= 3;
    }
}

static void count_down(long &limit, long &left, long &trips) {
#pragma acc kernels
    for (long i = 0; i < limit; i++) {
        left--;
        trips++;
    }
}

static void divide(int n, double *values, const double &divisor) {
#pragma acc kernels copy(values[0:n])
    for (int i = 0; i < n; i++)
        values[i] /= divisor;
}

static void divide_without_clause(int n, double *values, double &divisor) {
#pragma acc kernels
    for (int i = 0; i < n; i++)
        values[i] /= divisor;
}

static void add_up_table(double &sum) {
#pragma acc kernels
    for (int i = 0; i < N; i++)
        sum += table[i];
}

static void fill_then_copy(int n, double *values, double *to, double &element) {
#pragma acc data copy(values[0:n], to[0:n])
    {
#pragma acc kernels async
        for (int i = 0; i < n; i++)
            values[i] = i + 100;
#pragma acc kernels async
        for (int i = 0; i < n; i++)
            to[i] = element;
#pragma acc wait
    }
}

static void scalars() {
    for (auto *function : {mix, mix_in_serial}) {
        long one = 5, other = 5;
        function(one, one);
        REQUIRE(one == 9);
        function(one, other);
        REQUIRE(one == 7 && other == 7);
    }
    long one = 1, other = 1;
    mix_by_address(one, one);
    REQUIRE(one == 4);
    mix_by_address(one, other);
    REQUIRE(one == 6);
    mix_with_global(counter);
    REQUIRE(counter == 9);
    mix_with_global(one);
    REQUIRE(counter == 8 && one == 8);
    Pair both = {};
    mix_with_member(both, both.second);
    REQUIRE(both.second == 9);
    mix_with_member(both, one);
    REQUIRE(both.second == 11 && one == 3);
    long limit = 10, trips = 0;
    count_down(limit, limit, trips);
    REQUIRE(limit == 5 && trips == 5);
    count_down(limit, one, trips);
    REQUIRE(one == -2 && trips == 10);
}

static void elements() {
    for (int at : {0, 9}) {
        std::vector<double> values(N, 4), more(N, 4);
        divide(N, values.data(), values[at]);
        divide_without_clause(N, more.data(), more[at]);
        for (int i = 0; i < N; i++)
            REQUIRE(values[i] == (i <= at ? 1 : 4) && more[i] == values[i]);
        double two = 2;
        divide(N, values.data(), two);
        REQUIRE(values[N - 1] == 2);
        fill_then_copy(N, values.data(), more.data(), values[at]);
        REQUIRE(more[0] == at + 100 && more[N - 1] == at + 100);
    }
    for (double &each : table)
        each = 1;
    double sum = 0;
    add_up_table(sum);
    add_up_table(table[3]);
    REQUIRE(sum == N && table[3] == 8 + N - 4);
}

int main() {
    scalars();
    elements();
    return 0;
}
