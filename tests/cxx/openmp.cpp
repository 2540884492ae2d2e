// OpenMP's target constructs take lambdas too.
// RUN: %heddlecxx -O2 -mp=gpu "%s" -o "%t"
// RUN: %host "%t"
// RUN: %emulated HEDDLE_LOG=launch "%t" 2>&1 | grep "^heddle: launch"
#include "Inputs/loops.hpp"

#include <vector>

#pragma omp declare target
double halved(double x) {
    return x / 2;
}
#pragma omp end declare target

template <class F> void forall(int count, F body) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; ++i)
        body(i);
}

int main() {
    std::vector<double> values(100);
    double *a = values.data(), sum = 0;
#pragma omp target data map(from : a[0 : 100])
    {
        forall(100, [=](int i) { a[i] = halved(i); });
#pragma omp target teams distribute parallel for reduction(+ : sum)
        for (int i = 0; i < 100; ++i)
            sum += a[i];
    }
    REQUIRE(values[9] == 4.5 && sum == 2475);
}
