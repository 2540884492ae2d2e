// A region calls routines of a C++ file and of a C file. Dependencies, remarks and nvc++'s name work.
// RUN: %heddlecc -c "%S/Inputs/library.c" -o "%t.c.o"
// RUN: %heddlecxx -g -MD -MF "%t.d" -c "%S/Inputs/library.cpp" -o "%t.o"
// RUN: grep library.cpp "%t.d"
// RUN: readelf --debug-dump=info "%t.o" | grep 'AT_name.*/library.cpp$'
// RUN: %build/libexec/heddle/nvc/nvc++ -acc -Minfo=accel --c++17 --restrict -Wall -Werror "%s" "%t.o" "%t.c.o" -o "%t" 2>&1 | FileCheck "%s"
// RUN: %host "%t"
// RUN: %emulated "%t"
#include "Inputs/loops.hpp"

namespace physics {
#pragma acc routine seq
double weight(double mass, bool is_doubled);
struct Vector {
    float x, y, z;
};
#pragma acc routine seq
Vector turned(Vector v);
} // namespace physics

#pragma acc routine seq
extern "C" int squared(int x);
struct Halves {
    int low, high;
};
#pragma acc routine seq
extern "C" Halves halves(unsigned long whole);

void under_nvcs_flag(double *restrict values);

int main() {
    double a[64];
    // CHECK: files.cpp:[[@LINE+1]]:{{[0-9]+}}: remark:
#pragma acc parallel loop
    for (int i = 0; i < 64; ++i)
        a[i] = physics::weight(squared(i), i % 2);
    REQUIRE(a[2] == 40 && a[3] == 180);
#pragma acc parallel loop
    for (int i = 0; i < 64; ++i)
        a[i] = physics::turned({1, float(i), 3}).x + physics::turned({7, 0, 0}).z + halves(i).high;
    REQUIRE(a[10] == 22);
}
