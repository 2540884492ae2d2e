// OpenMP: the declarations that `declare target` may hold, and `firstprivate` of a last value.
// RUN: %heddlecxx -mp=gpu -DOTHER -c %s -o %t.o && %heddlecxx -mp=gpu %s %t.o -o %t
// RUN: %host %t && %emulated %t
#include "../check.h"

#pragma omp declare target
#include <iostream>
extern int elsewhere;
#ifdef OTHER
int elsewhere = 1;
#else
int braced{1}, enclosed(1);
struct Base {};
struct Other {};
namespace outer {
struct Pair : Base, Other {
    static int shared;
};
int Pair::shared = 1;
namespace {
int hidden = 1;
}
} // namespace outer
extern "C" {
int plain = 1;
}
#endif
#pragma omp end declare target

#ifndef OTHER
int main() {
    int total = 0;
    for (int round = 0; round < 2; round++) {
#pragma omp target map(from : total)
        total =
            ++elsewhere + ++braced + ++enclosed + ++outer::Pair::shared + ++outer::hidden + ++plain;
    }
    CHECK(total, 6 * 3);
#pragma omp target update from(elsewhere, outer::hidden)
    CHECK(elsewhere + outer::hidden, 6);
#pragma omp target teams distribute parallel for firstprivate(total) lastprivate(total)
    for (int i = 0; i < 9; i++)
        if (i == 8)
            total += i;
    CHECK(total, 26);
}
#endif
