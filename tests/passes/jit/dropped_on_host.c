// A launch on the host warns once of an option that `specialize` names, and that it leaves out.
// RUN: %heddlecc -O2 %s -o %t
// RUN: %eager %t 2>&1 | FileCheck %s --implicit-check-not=warning
#include <stdio.h>

enum { N = 100 };
static double a[N];

static void add(int mode) {
#pragma heddle specialize(mode)
#pragma acc parallel loop copy(a)
    for (int i = 0; i < N; i++)
        a[i] += mode > 3 ? 1 : i;
}

int main(void) {
    for (int mode = 0; mode < 20; mode++)
        add(mode);
    // CHECK: warning: specialize(mode) is dropped: {{.*}} as many variants as it may have
    // CHECK: 24
    printf("%g\n", a[2]);
    return 0;
}
