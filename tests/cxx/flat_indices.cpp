// The flat loops of mesh frameworks are planned as nests, and fuse.
// RUN: %heddlecxx -O2 "%s" -o "%t"
// RUN: %host "%t"
// RUN: %watched HEDDLE_LOG=plan,launch "%t" 2>&1 | FileCheck "%s"
// CHECK-COUNT-2: planned as a nest of 3 loops
// CHECK: fused the loops
// CHECK: heddle: launch
// CHECK-NOT: heddle: launch
// CHECK: planned as a nest of 2 loops
// CHECK-COUNT-3: heddle: plan {{.*}} block({{[0-9]+}}, {{[0-9]+}}
#include "Inputs/loops.hpp"

#include <vector>

template <class F> void for_each_by_subtracting(const Box &box, F body) {
    const int x = box.low[0], y = box.low[1], z = box.low[2];
    const int width = box.high[0] - x + 1, plane = width * (box.high[1] - y + 1);
    const long cells = long(plane) * (box.high[2] - z + 1);
#pragma acc parallel loop firstprivate(body) async(1)
    for (long cell = 0; cell < cells; ++cell) {
        int k = cell / plane, j = (cell - k * plane) / width, i = (cell - k * plane) - j * width;
        body(i + x, j + y, k + z);
    }
}

template <class F> void for_each_by_remainders(const Box &box, F body) {
    const int x = box.low[0], y = box.low[1], z = box.low[2];
    const int width = box.high[0] - x + 1, plane = width * (box.high[1] - y + 1);
    const int cells = plane * (box.high[2] - z + 1);
#pragma acc parallel loop firstprivate(body) async(1)
    for (int cell = 0; cell < cells; ++cell)
        body(cell % width + x, cell % plane / width + y, cell / plane + z);
}

template <class F> void for_each_index(long count, const F &body) {
#pragma acc parallel loop
    for (long n = 0; n < count; ++n)
        body(n);
}

/* Its sizes are reached through `this`, and through references. */
struct Sheet {
    int width, height, *cells;

    void number() {
        for_each_index(width * height, [this](long n) { cells[n] = n / width * 100 + n % width; });
    }

    void add(const Box &box) {
#pragma acc parallel loop
        for (int n = 0; n < box.high[0] * box.high[1]; ++n)
            cells[n] += n / box.high[0] + n % box.high[0];
    }
};

static void check_members() {
    int width = 96, height = 80;
    std::vector<int> values(width * height);
    Sheet sheet{width, height, to_device(values.data(), values.size())};
    sheet.number();
    sheet.add({{}, {width, height}});
    int *cells = sheet.cells;
    for_each_index(width * height, [&width, cells](long n) { cells[n] -= n / width + 2 * (n % width); });
    from_device(values.data(), values.size());
    for (int n = 0; n < width * height; ++n)
        REQUIRE(values[n] == n / width * 100);
}

int main() {
    const int n = 24;
    std::vector<int> values(n * n * n);
    View<int> u{to_device(values.data(), values.size()), n, n};
    const Box box{{1, 2, 3}, {20, 21, 22}};
    for_each_by_subtracting(box, [=](int i, int j, int k) { u(i, j, k) = i + 100 * j; });
    for_each_by_remainders(box, [=](int i, int j, int k) { u(i, j, k) += 10000 * k; });
    fence();
    from_device(values.data(), values.size());
    for (int at = 0; at < n * n * n; ++at) {
        const int i = at % n, j = at / n % n, k = at / n / n;
        const bool is_inside = i >= 1 && i <= 20 && j >= 2 && j <= 21 && k >= 3 && k <= 22;
        REQUIRE(values[at] == (is_inside ? i + 100 * j + 10000 * k : 0));
    }
    check_members();
}
