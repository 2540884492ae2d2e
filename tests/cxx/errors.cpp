// What cannot run on a device is an error at the user's line, with the calls that lead there.
// RUN: not %heddlecxx -c "%s" -o "%t.o" 2>&1 | FileCheck "%s"
// RUN: not %heddlecxx -DTEXT -c "%s" -o "%t.o" 2>&1 | FileCheck "%s" --check-prefix=TEXT
// RUN: not %heddlecxx -DRETURN -c "%s" -o "%t.o" 2>&1 | FileCheck "%s" --check-prefix=RETURN
#include <array>

struct Shape {
    virtual double area() const;
};
double elsewhere(double);
thread_local int mine;

template <class T> T checked(const std::array<T, 4> &values, int k) {
    // CHECK-DAG: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: device code cannot throw
    return values.at(k);
}

void regions(double *a, int n, Shape *shape, std::array<double, 4> values) {
#pragma acc parallel loop
    for (int i = 0; i < n; ++i)
        // CHECK-DAG: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: note: in 'checked<double>'
        a[i] = checked(values, i);
#pragma acc serial
    // CHECK-DAG: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} virtual function
    a[0] = shape->area();
#pragma acc serial
    // CHECK-DAG: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} 'elsewhere'{{.*}} 'routine'
    a[0] = elsewhere(a[1]);
#pragma acc serial
    // CHECK-DAG: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} 'mine', which is thread-local
    a[0] = mine;
#pragma acc parallel loop
    // CHECK-DAG: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} in parallel: a jump leaves it
    for (int i = 0; i < n; ++i)
        if (a[i]++ < 0)
            break;
#pragma acc parallel loop
    // CHECK-DAG: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} steps more than its index
    for (int i = 0, j = 0; i < n; ++i, j += 2)
        a[i] = j;
#pragma acc serial default(none) copy(a[0 : 1])
    // CHECK-DAG: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: 'n' is in no data clause
    a[0] = n;
    union {
        int whole;
        float real;
    } either = {};
    // CHECK-DAG: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} does not apply to {{.*}} 'either'
#pragma acc parallel loop reduction(+ : either)
    for (int i = 0; i < n; ++i)
        either.whole += i;
#ifdef TEXT
    // TEXT: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} more loops than are tightly nested
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < n; ++i) {
        // TEXT: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: 'atomic' {{.*}} none of the forms
#pragma acc atomic
        a[0] = a[1] + 1;
    }
    struct Cell {
        double t;
        void set(double *a) {
            // TEXT: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: 't' is private {{.*}} 'this->t'
#pragma acc parallel loop private(t)
            for (int i = 0; i < 9; ++i)
                a[i] = this->t = i;
        }
    };
    // TEXT: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: 'bind' {{.*}} not to a lambda
#pragma acc routine seq bind(elsewhere)
    auto half = [](double x) { return x / 2; };
#endif
#ifdef RETURN
#pragma acc serial
    // RETURN: errors.cpp:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}} return
    return;
#endif
}
