// A routine's `atomic` is atomic among the host's threads too. A constant whose address a region
// passes on is never copied back, since it lies in read-only memory.
// RUN: %heddlecxx -O2 -pthread "%s" -o "%t" && %host "%t" && %emulated "%t"
#include <cmath>
#include <thread>

static const int steps[] = {3, 1, 4, 1, 5};

#pragma acc routine seq
static void count(volatile long *total) {
#pragma acc atomic
    *total += 1;
}

#pragma acc routine seq
static int sum_of(const int *first, int length) {
    return length ? sum_of(first + 1, length - 1) + sum_of(first, 0) + *first : 0;
}

int main() {
    static long total;
    auto work = [] {
        for (int k = 0; k < 1000000; k++)
            count(&total);
    };
    std::thread other(work);
    work();
    other.join();

    double sums[5];
#pragma acc parallel loop copyout(sums)
    for (int i = 0; i < 5; i++)
        sums[i] = i ? sum_of(steps, i + 1) : std::nan("");
    return !(total == 2000000 && sums[4] == 14 && std::isnan(sums[0]));
}
