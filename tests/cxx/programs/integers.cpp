// Tests for overflow, std::div and the halves of a wide product give what they give on the host.
#include "../Inputs/loops.hpp"

#include <cstdint>
#include <limits>
#include <numeric>

constexpr int edges = 10;

template <class T> T edge(int which) {
    using Limits = std::numeric_limits<T>;
    const T root = T(1) << Limits::digits / 2;
    const T all[edges] = {0, 1, T(-1), 2, T(-2), Limits::min(), Limits::max(),
                          T(Limits::max() / 2 + 1), root, T(root + 3)};
    return all[which];
}

template <class T, class F> void check(F operation) {
    std::uint64_t got[edges][edges];
#pragma acc parallel loop collapse(2) copyout(got)
    for (int i = 0; i < edges; ++i)
        for (int j = 0; j < edges; ++j)
            got[i][j] = operation(edge<T>(i), edge<T>(j));
    for (int i = 0; i < edges; ++i)
        for (int j = 0; j < edges; ++j)
            REQUIRE(got[i][j] == std::uint64_t(operation(edge<T>(i), edge<T>(j))));
}

template <class... T> void check_overflows() {
    const auto all_three = [](auto a, auto b) {
        decltype(a) sum, difference, product;
        const int flags = __builtin_add_overflow(a, b, &sum) +
                          2 * __builtin_sub_overflow(a, b, &difference) +
                          4 * __builtin_mul_overflow(a, b, &product);
        return std::uint64_t(sum ^ difference ^ product) * 8 + flags;
    };
    (check<T>(all_three), ...);
}

int main() {
    check_overflows<signed char, unsigned short, int, unsigned, long, unsigned long>();
    check<int>([](int a, int b) { return std::lcm(a % 1000, b % 77); });
    check<int>([](int a, int b) {
        const auto narrow = std::div(a / 2, b | 1);
        const auto wide = std::div(a * 7L, b | 1L);
        return narrow.quot + 3L * narrow.rem + 5 * wide.quot + 11 * wide.rem;
    });
    check<std::uint64_t>([](std::uint64_t a, std::uint64_t b) {
        const auto product = static_cast<unsigned __int128>(a) * b;
        const auto hash = static_cast<unsigned __int128>(a) * 0xD2B74407B1CE6E93U;
        return std::uint64_t(product >> 64) * 3 + std::uint64_t(product) + unsigned(hash >> 64);
    });
}
