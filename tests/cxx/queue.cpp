// Three loops over lambdas follow each other on one queue, and become one launch.
// RUN: %heddlecxx -O2 "%s" -o "%t"
// RUN: %host "%t"
// RUN: %watched HEDDLE_LOG=launch "%t" 2>&1 | FileCheck "%s"
// RUN: %heddlecxx -O0 "%s" -o "%t.0"
// RUN: %emulated HEDDLE_LOG=launch "%t.0" 2>&1 | FileCheck "%s"
#include "Inputs/loops.hpp"

#include <vector>

template <class F> void for_each(int count, F body) {
#pragma acc parallel loop
    for (int i = 0; i < count; ++i)
        body(i);
}

// Regions that wait fuse too, where only directives can reach their data.
static void synchronous(double *a, int count) {
    double sum = 0;
#pragma acc data copy(a[0:count])
    {
        for_each(count, [=](int i) { a[i] = i; });
#pragma acc parallel loop
        for (int i = 0; i < count; ++i)
            a[i] *= 2;
#pragma acc parallel loop reduction(+:sum)
        for (int i = 0; i < count; ++i)
            sum += a[i];
    }
    REQUIRE(sum == count * (count - 1));
}

int main() {
    const int n = 32;
    std::vector<float> first(n * n * n), second(n * n * n);
    View<float> u{to_device(first.data(), first.size()), n, n};
    View<float> v{to_device(second.data(), second.size()), n, n};
    const Box box{{0, 0, 0}, {n - 1, n - 1, n - 1}};
    for (int step = 0; step < 10; ++step) {
        for_each_cell(box, [=](int i, int j, int k) { v(i, j, k) = u(i, j, k) + i; });
        for_each_cell(box, [=](int i, int j, int k) { v(i, j, k) += j; });
        for_each_cell(box, [=](int i, int j, int k) { u(i, j, k) = v(i, j, k) + k; });
        fence();
    }
    // The launch before a library's call is not held back: it might be MPI's.
    // CHECK-COUNT-11: heddle: launch
    // CHECK-NEXT: between
    // CHECK-NEXT: heddle: launch
    // CHECK-NEXT: synchronous
    // CHECK-NEXT: heddle: launch
    // CHECK-NOT: heddle: launch
    for_each_cell(box, [=](int i, int j, int k) { v(i, j, k) = 1; });
    std::fputs("between\n", stderr);
    for_each_cell(box, [=](int i, int j, int k) { u(i, j, k) += v(i, j, k); });
    fence();
    from_device(first.data(), first.size());
    REQUIRE(first[(3 * n + 2) * n + 1] == 61);
    std::fputs("synchronous\n", stderr);
    double values[100];
    synchronous(values, 100);
}
