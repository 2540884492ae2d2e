// What C++ has inside a region gives what it gives outside one.
#include "../Inputs/loops.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdint>
#include <span>
#include <tuple>

struct Cell {
    int i, j, k;
    Cell operator+(Cell other) const { return {i + other.i, j + other.j, k + other.k}; }
};

struct Pair {
    float x, y;
};

struct __attribute__((packed)) Tight {
    char tag;
    double value;
};

struct Counted {
    int &count;
    explicit Counted(int &count) : count(count) { count += 1; }
    ~Counted() { count += 10; }
};

namespace physics {
constexpr double weights[] = {0.5, 0.25, 0.125};
int bias = 3;
} // namespace physics

static Pair turned(Pair p) { return {-p.y, p.x}; }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int apply(int (*function)(int), int x) { return function(x); }

static int find(std::span<const int> values, int wanted) {
    for (std::size_t k = 0; k < values.size(); ++k)
        if (values[k] == wanted)
            return int(k);
    return -1;
}

static double evaluate(int which, int i, const int *table, const Tight *tight) {
    switch (which) {
    case 0: {
        Cell cell = Cell{i, -i, 2} + Cell{table[i % 8], 1, i};
        return cell.i * 100 + cell.j * 10 + cell.k;
    }
    case 1:
        return turned(turned({float(i), 2})).x + turned({1, float(i)}).x;
    case 2: {
        int count = 0;
        for (int k = 0; k < i % 5; ++k) {
            Counted guard(count);
            if (k == 1)
                continue;
            if (k == 3)
                break;
            count += 100;
        }
        return count;
    }
    case 3:
        return std::clamp(i, 3, 9) + std::min({i, table[i % 8], 7}) + std::max(table[1], table[i % 8]);
    case 4: {
        std::array<int, 4> values = {i % 7, 3, i % 3, 5};
        std::swap(values[0], values[i % 4]);
        int digits = 0;
        for (int value : values)
            digits = digits * 10 + value;
        return digits;
    }
    case 5:
        return physics::weights[i % 3] * physics::bias + fibonacci(i % 9);
    case 6: {
        auto z = std::complex<double>(i, 2) * std::complex<double>(1, -i) / std::complex<double>(0, 2);
        auto w = std::complex<float>(3, 4) * std::complex<float>(float(i), 1);
        return z.real() + z.imag() + w.imag() + std::abs(std::complex<float>(3.f * i, 4.f * i));
    }
    case 7: {
        std::uint32_t hash = 2654435761U * unsigned(i + 1);
        hash = std::rotl(hash, i) ^ (hash >> 7);
        return hash % 1000 + std::popcount(hash) + std::countl_zero(unsigned(i)) + (hash < 1U << 31) +
               std::int8_t(hash) + std::uint16_t(hash);
    }
    case 8: {
        auto [quotient, rest] = std::tuple(-i / 3, -i % 3);
        return quotient * 10 + rest + apply([](int x) { return x * x; }, i);
    }
    case 9:
        return find({table, 8}, i) + tight[i % 2].value;
    case 10: {
        double x = i % 3 ? std::sqrt(4.0 * i * i) : i % 2 ? NAN : -INFINITY;
        assert(i >= 0);
        return std::isnan(x) * 1000 + std::isinf(x) * 100 + (std::isfinite(x) ? std::floor(x / 3) : 0) +
               std::bit_cast<std::uint32_t>(float(i)) % 7;
    }
    default: {
        int k, sum = 0;
        for (k = i; k >= 0; k -= 3)
            sum += k;
        unsigned left = i;
        while (left-- > 2)
            sum += left & 1;
        double whole, fraction = std::modf(i * -0.75, &whole);
        return sum * 10 + k + whole * fraction;
    }
    }
}

int main() {
    constexpr int kinds = 12, n = 20;
    int table[8] = {4, 9, 2, 7, 1, 8, 3, 6};
    Tight tight[2] = {{'a', 1.5}, {'b', -2.25}};
    double results[kinds][n];
#pragma acc parallel loop collapse(2) copyout(results)
    for (int which = 0; which < kinds; ++which)
        for (int i = 0; i < n; ++i)
            results[which][i] = evaluate(which, i, table, tight);
    for (int which = 0; which < kinds; ++which)
        for (int i = 0; i < n; ++i)
            REQUIRE(std::abs(results[which][i] - evaluate(which, i, table, tight)) < 1e-4 ||
                    !std::printf("kind %d at %d\n", which, i));
}
