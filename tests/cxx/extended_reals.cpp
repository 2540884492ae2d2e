// Long double constants keep all their bits, also beyond a double's range.
// RUN: %heddlecxx -O2 "%s" -o "%t"
// RUN: %host "%t"
#include "Inputs/loops.hpp"

#include <limits>

static long double constant(int which) {
    using Limits = std::numeric_limits<long double>;
    switch (which) {
    case 0: return 1.0L / 3;
    case 1: return -1.1e4000L;
    case 2: return Limits::max();
    case 3: return Limits::denorm_min();
    default: return -Limits::infinity();
    }
}

int main() {
    long double got[5];
#pragma acc parallel loop copyout(got)
    for (int which = 0; which < 5; ++which)
        got[which] = constant(which);
    for (int which = 0; which < 5; ++which)
        REQUIRE(got[which] == constant(which));
}
