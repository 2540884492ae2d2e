// Each clause, on the kinds of variable that C++ has.
#include "../Inputs/loops.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <openacc.h>
#include <stdexcept>
#include <vector>

namespace grid {
constexpr int n = 100;
double scale = 2;
#pragma acc declare copyin(scale)
} // namespace grid
using grid::n;

static double scaled(double x) { return grid::scale * x; }

template <class F> void forall(int count, F body) {
#pragma acc parallel loop
    for (int i = 0; i < count; ++i)
        body(i);
}

template <class T, class F> T total(int count, F body) {
    T sum{};
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < count; ++i)
        body(i, sum);
    return sum;
}

#pragma acc routine vector
template <class T> T row_sum(const T *row, int count) {
    T sum = 0;
#pragma acc loop vector reduction(+ : sum)
    for (int k = 0; k < count; ++k)
        sum += row[k];
    return sum;
}

struct Solver {
    double *a, largest = 0, factor = 3;
    void run() {
        double t;
#pragma acc parallel loop present(a[0 : grid::n]) reduction(max : largest) firstprivate(factor) private(t)
        for (int i = 0; i < n; ++i) {
            t = factor * a[i];
            largest = std::max(largest, t);
        }
    }
};

static void reductions(double *a) {
    REQUIRE(total<double>(n, [=](int i, double &sum) { sum += a[i]; }) == 4950);
    using Complex = std::complex<double>;
    REQUIRE(total<Complex>(n, [=](int i, Complex &sum) { sum += Complex(a[i], 1); }) == Complex(4950, n));
    Solver solver{a};
    solver.run();
    REQUIRE(solver.largest == 297);

    std::array<int, 4> bins{};
    std::vector<long> more(3);
    long *counts = more.data();
    bool all = true;
    unsigned least = ~0U;
#pragma acc parallel loop reduction(+ : bins, counts[1 : 2]) reduction(&& : all) reduction(min : least)
    for (int i = 0; i < n; ++i) {
        bins[i % 4]++;
        counts[1 + i % 2] += 2;
        all = all && a[i] < n;
        least = std::min(least, 0x7fffffd0U + i);
    }
    REQUIRE(bins[3] == 25 && more[0] == 0 && more[2] == 100 && all && least == 0x7fffffd0U);

    double rows[10], sum = 0;
#pragma acc parallel loop gang
    for (int row = 0; row < 10; ++row)
        rows[row] = row_sum(a + 10 * row, 10);
    int i;
#pragma acc kernels
    for (i = 0; i < n; ++i)
        sum += scaled(a[i]);
    REQUIRE(rows[9] == 945 && sum == 9900 && i == n);
}

static void privates(const double *a, int width) {
    std::vector<double> store(width, 1);
    double *work = store.data(), out[n], fixed[2] = {5, 6};
    int i, k;
#pragma acc parallel loop gang private(work[0 : width], k, i) firstprivate(fixed)
    for (i = 0; i < n; ++i) {
#pragma acc loop vector
        for (k = 0; k < width; ++k)
            work[k] = a[i] + k;
        fixed[0] = work[width - 1];
        out[i] = fixed[0] + fixed[1];
    }
    REQUIRE(out[7] == 7 + width - 1 + 6 && store[0] == 1 && fixed[0] == 5);
#pragma acc parallel loop firstprivate(work[1 : 2])
    for (double &each : out)
        each = work[2];
    REQUIRE(out[n - 1] == 1);
}

static void atomics(const double *a) {
    int next = 0, order[n], counts[2] = {};
    double sum = 0;
#pragma acc parallel loop copy(next, sum)
    for (int i = 0; i < n; ++i) {
        int place;
#pragma acc atomic capture
        place = next++;
        order[place] = 1;
#pragma acc atomic
        sum = sum + (i % 2 ? a[i] : 0);
#pragma acc atomic update
        ++counts[i % 2];
        __atomic_fetch_add(&counts[0], 2, __ATOMIC_RELAXED);
    }
    REQUIRE(next == n && std::count(order, order + n, 1) == n && sum == 2500 && counts[0] == 250);
}

static int version() {
    if constexpr (acc_on_device(acc_device_host))
        throw 1;
    return 2;
}

static void captures(double *a) {
    double out[n], offset = 4;
    std::array<double, 3> terms = {1, 2, 3};
    forall(n, [&](int i) { out[i] = a[i] + offset + terms[i % 3]; });
    REQUIRE(out[5] == 12);
    forall(n, [=](int i) { a[i] = terms[i % 3] + version() * offset / 2; });
#pragma acc update self(a[ : n])
    REQUIRE(a[4] == 6);
}

int main() {
    std::vector<double> values(n);
    double *a = values.data();
    for (int i = 0; i < n; ++i)
        a[i] = i;
    try {
#pragma acc data copyin(a[0 : n])
        {
            reductions(a);
            privates(a, 5);
            atomics(a);
            captures(a);
            throw std::runtime_error("leaves the construct");
        }
    } catch (const std::runtime_error &) {
    }
    REQUIRE(acc_get_device_type() == acc_device_host || !acc_is_present(a, sizeof *a));
}
