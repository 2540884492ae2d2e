// Three loops over lambdas follow each other on one queue, and become one launch.
// RUN: %heddlecxx -O2 "%s" -o "%t"
// RUN: %host "%t"
// RUN: %watched HEDDLE_LOG=launch "%t" 2>&1 | FileCheck "%s"
#include "Inputs/loops.hpp"

#include <vector>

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
    // A call of another file's function might be MPI's, so the launch before it is not held back.
    // CHECK-COUNT-11: heddle: launch
    // CHECK-NEXT: between
    // CHECK-NEXT: heddle: launch
    // CHECK-NOT: heddle: launch
    for_each_cell(box, [=](int i, int j, int k) { v(i, j, k) = 1; });
    std::fputs("between\n", stderr);
    for_each_cell(box, [=](int i, int j, int k) { u(i, j, k) += v(i, j, k); });
    fence();
    from_device(first.data(), first.size());
    REQUIRE(first[(3 * n + 2) * n + 1] == 61);
}
