// A lambda captures views and a run-time option. The option is compiled in, with no list of values.
#include "../Inputs/loops.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

enum class Scheme { upwind, limited };

int main(int argc, char **) {
    const int n = 24;
    std::vector<double> in(n * n * n), out(n * n * n);
    for (std::size_t c = 0; c < in.size(); ++c)
        in[c] = c % 17;
    View<const double> q{to_device(in.data(), in.size()), n, n};
    View<double> flux{to_device(out.data(), out.size()), n, n};
    const Scheme scheme = argc > 1 ? Scheme::limited : Scheme::upwind;
    for_each_cell({{1, 0, 0}, {n - 1, n - 1, n - 1}}, [=](int i, int j, int k) {
        if (scheme == Scheme::upwind)
            flux(i, j, k) = std::max(q(i - 1, j, k), q(i, j, k));
        else
            flux(i, j, k) = std::pow(std::abs(q(i - 1, j, k)), std::tanh(q(i, j, k)));
    });
    fence();
    from_device(out.data(), out.size());
    for (std::size_t c = 0; c < in.size(); ++c)
        REQUIRE(out[c] == (c % n ? std::max(in[c - 1], in[c]) : 0));
}
