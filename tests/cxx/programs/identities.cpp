// A variable is known by what it is, and not by its spelling.
#include "../Inputs/loops.hpp"

#include <array>
#include <cstring>
#include <numeric>

constexpr int n = 1000;
static double a[n];

double t = -1;
#pragma acc declare copyin(t)

static bool counts_up() {
    for (int i = 0; i < n; ++i)
        if (a[i] != i)
            return false;
    return true;
}

static void local_hides_declared_global() {
    double t = 7;
#pragma acc parallel loop
    for (int i = 0; i < n; ++i) {
        t = i;
        a[i] = t;
    }
    REQUIRE(counts_up() && t == 7);
}

static void local_hides_mapped_local() {
    double s = 1;
#pragma acc data copy(s)
    {
        double s = 7;
#pragma acc parallel loop
        for (int i = 0; i < n; ++i) {
            s = i;
            a[i] = s;
        }
        REQUIRE(counts_up() && s == 7);
    }
}

struct Tally {
    double total = 0, scratch = 5, factor = 2;
    void through_this() {
#pragma acc parallel loop reduction(+ : total)
        for (int i = 0; i < n; ++i)
            this->total += i;
    }
    void both_ways() {
#pragma acc parallel loop reduction(+ : this->total) private(this->scratch) firstprivate(factor)
        for (int i = 0; i < n; ++i) {
            this->scratch = factor * i;
            total += this->scratch;
        }
    }
    void privately() {
#pragma acc parallel loop private(scratch)
        for (int i = 0; i < n; ++i) {
            scratch = i;
            a[i] = scratch;
        }
    }
};

static void members() {
    Tally tally;
    tally.through_this();
    REQUIRE(tally.total == 499500);
    tally.both_ways();
    tally.privately();
    REQUIRE(tally.total == 3 * 499500 && tally.scratch == 5 && counts_up());
}

template <class Derived> struct Sweep {
    void run() {
#pragma acc parallel loop
        for (int i = 0; i < n; ++i)
            a[i] = static_cast<Derived *>(this)->value(i);
    }
};
struct Ramp : Sweep<Ramp> {
    double steps[40] = {}, slope = 1;
    double value(int i) const { return slope * i + steps[i % 40]; }
};

static void derived_object() {
    Ramp().run();
    REQUIRE(counts_up());
}

static void exchange(int &x, int *p, int *before) {
#pragma acc serial copy(x, before[0 : 1]) present(p[0 : 1])
    {
        const int old = x;
        *p = 5;
        *before = old;
    }
}

static void scalar_behind_pointer() {
    int x = 3, before = 0;
#pragma acc data copy(x)
    exchange(x, &x, &before);
    REQUIRE(x == 5 && before == 3);
}

static void doubled(const double (&in)[n], double (&out)[n]) {
#pragma acc parallel loop
    for (int i = 0; i < n; ++i)
        out[i] = in[i] + in[i];
}

static void two_references_to_one_array() {
    std::iota(a, a + n, 0);
    doubled(a, a);
    REQUIRE(a[9] == 18);
}

struct Row {
    double v[8];
};
static double bumped(Row row, int k) {
    row.v[k] += 1;
    return row.v[7 - k] + row.v[k];
}
struct Triple {
    int v[3];
};
static Triple triple(int i) {
    Triple made = {};
    made.v[i % 3] = i;
    return made;
}

// Clang marks no life for the copy of an argument.
static void temporaries() {
    static Row rows[n];
    for (int i = 0; i < n; ++i)
        rows[i].v[i % 8] = i - 1;
#pragma acc parallel loop gang vector
    for (int i = 0; i < n; ++i)
        a[i] = bumped(rows[i], i % 8) + triple(i).v[(i + 1) % 3];
    REQUIRE(counts_up());
}

static void text() {
    const char *source = R"x(
#define N 4
#pragma acc parallel loop
# 7 "other.c" )"
)x";
    REQUIRE(std::strcmp(source, "\n#define N 4\n#pragma acc parallel loop\n# 7 \"other.c\" )\"\n") == 0);
    char first = 0;
#pragma acc serial copyout(first)
    first = __func__[0] + 1'000 * 0;
    REQUIRE(first == 't');
}

int main() {
    void (*const checks[])() = {local_hides_declared_global, local_hides_mapped_local, members,
                                derived_object, scalar_behind_pointer, two_references_to_one_array,
                                temporaries, text};
    for (auto check : checks) {
        std::memset(a, 0, sizeof a);
        check();
    }
}
