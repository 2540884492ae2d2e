// What C takes: members in private clauses, reduced structs, constants in clauses, and `bind`.
#include "../Inputs/loops.hpp"

#include <complex>

constexpr int n = 60;
static double a[n][n];

namespace work {
double spare[2] = {1, 2};
}

static void private_members() {
    struct {
        double t = 4, row[3] = {}, start = 2;
    } s, *p = &s;
#pragma acc parallel loop gang private(s.row, work::spare) firstprivate(p->start)
    for (int j = 0; j < n; ++j) {
        s.row[j % 3] = work::spare[j % 2] = j + p->start;
#pragma acc loop vector private(s.t)
        for (int i = 0; i < n; ++i) {
            s.t = s.row[j % 3] + work::spare[j % 2] + i;
            a[j][i] = s.t;
        }
    }
    REQUIRE(a[5][7] == 21 && s.t == 4 && s.row[1] == 0 && work::spare[1] == 2);
}

struct Moments {
    double mass, moment[2];
};
struct Census : Moments {
    static const int kinds = 2;
    int count;
    bool is_any;
};

static void reduced_structs() {
    Moments sum = {1, {2, 3}};
    Census census[2] = {};
#pragma acc parallel loop reduction(+ : sum, census)
    for (int i = 0; i < n; ++i) {
        sum.mass += 1;
        sum.moment[i % 2] += i;
        census[i % 2].mass += 0.5;
        census[i % 2].count++;
        census[i % 2].is_any += i == 3;
    }
    REQUIRE(sum.mass == n + 1 && sum.moment[1] == 903 && census[0].mass == 15);
    REQUIRE(census[1].count == 30 && census[1].is_any && !census[0].is_any);
}

template <int depth> void nest() {
    double carried[2];
#pragma acc parallel loop collapse(depth) gang(dim : depth) private(carried)
    for (int j = 0; j < n; ++j)
        for (int i = 0; i < n; ++i) {
            carried[j % 2] = depth == 1 && i ? carried[j % 2] + 1 : i + j;
            a[j][i] = carried[j % 2] + depth;
        }
    REQUIRE(a[5][7] == 12 + depth);
}

constexpr int sum_to(int last) {
    int sum = 0;
#pragma acc loop seq reduction(+ : sum)
    for (int k = 0; k <= last; ++k)
        sum += k;
    return sum;
}
static_assert(sum_to(4) == 10, "a directive does not hinder a constant");

#pragma acc routine seq bind(on_device)
int on_host(int x) { return x; }
int on_device(int x) { return -x; }

struct Pair {
    long previous;
    double current;
};
static Pair fibonacci(int k) {
    if (!k)
        return {0, 1};
    Pair before = fibonacci(k - 1);
    return {long(before.current), before.previous + before.current};
}
static std::complex<float> power(std::complex<float> z, int k) {
    return k ? power(z, k - 1) * z : 1;
}

#pragma acc routine vector
static void number(double *row) {
#pragma acc data present(row[0 : n])
#pragma acc loop vector
    for (int k = 0; k < n; k++)
        row[k] = k;
}

static void routines() {
#pragma acc parallel loop gang
    for (int i = 0; i < n; ++i) {
#pragma acc declare present(a)
        number(a[i]);
    }
    REQUIRE(a[3][4] == 4);
#pragma acc parallel loop
    for (int i = 0; i < 12; ++i) {
        a[0][i] = on_host(i);
        a[1][i] = fibonacci(i).previous;
        a[2][i] = power({1, 1}, i).imag();
    }
    REQUIRE(a[0][3] == -on_host(3) && a[1][10] == 55 && a[2][2] == 2 && a[2][7] == -8);
}

#pragma acc routine gang
static long sum_below(int last) {
    long sum = 0;
#pragma acc loop gang reduction(+ : sum)
    for (int i = 0; i < last; i++)
        sum += i;
    return sum;
}

static double *filled(double *row) {
    double *end = row;
#pragma acc kernels copy(row[0 : n])
    while (end < row + n)
        *end++ = 1;
    return end;
}

static void loops() {
    long sum = 0;
#pragma acc parallel copy(sum)
    sum = sum_below(50000);
    REQUIRE(sum == 1249975000 && filled(a[0]) == a[1]);
#pragma acc parallel loop
    for (long i = 0; i < n; ++i) {
        double *room = new double[i + 1];
        room[i] = i;
        a[0][i] = room[i] + (int(i) > 0 ? int(i) - 1 : 0);
        delete[] room;
    }
    REQUIRE(a[0][9] == 17);
}

static void bounds(unsigned long count, double limit) {
    int hits[n] = {};
#pragma heddle nofuse
#pragma acc parallel loop
    for (unsigned long i = 0; i + 1 < count; ++i)
        hits[i] += 1;
#pragma acc kernels
    for (int i = n - 1; int(count) <= i - 2; --i)
        hits[i] += 10;
#pragma acc parallel loop
    for (int i = 0; i < limit; ++i)
        hits[i] += 100;
#pragma heddle fuse
#pragma acc parallel loop
    for (unsigned i = n - 1; i > limit; --i)
        hits[i] += 1000;
    for (int i = 0; i < n; ++i)
        REQUIRE(hits[i] == (i + 1U < count) + 10 * (int(count) <= i - 2) + 100 * (i < limit) + 1000 * (i > limit));
}

static void reduced_sections() {
    long room[4] = {1, 0, 3, 4}, *values = room;
#pragma acc parallel loop reduction(+ : values[0 : 1]) copyin(values[2 : 2])
    for (int i = 0; i < n; i++)
        values[0] += values[2 + i % 2];
    long *device = to_device(room, 4);
#pragma acc data deviceptr(device)
#pragma acc parallel loop reduction(+ : device[1 : 1])
    for (int i = 0; i < n; i++)
        device[1] += 2;
    from_device(room, 4);
    REQUIRE(room[0] == 1 + n / 2 * 7 && room[1] == 2 * n);
}

struct alignas(16) Quad {
    float x, y, z, w;
};
struct alignas(16) Lanes {
    float v[4];
};

// The device's block starts at element 1, so its structs are less aligned than the host's.
template <class T> void over_aligned() {
    alignas(16) static float in[4 * n], out[4 * n];
    float *from = in, *to = out;
    in[9] = 3;
#pragma acc parallel loop copyin(from[1 : 4 * n - 1]) copy(to[1 : 4 * n - 1])
    for (int i = 1; i < n; ++i)
        reinterpret_cast<T *>(to)[i] = reinterpret_cast<T *>(from)[i];
    REQUIRE(out[9] == 3);
}

int main() {
    private_members();
    reduced_structs();
    nest<1>();
    nest<2>();
    routines();
    loops();
    bounds(0, 7);
    bounds(9, 7.5);
    reduced_sections();
    over_aligned<Quad>();
    over_aligned<Lanes>();
}
