// RUN: %heddlecc -mp %s -o %t && %host %t | FileCheck %s
// RUN: %heddlecc -mp -S %s -o - | FileCheck %s --check-prefix=ASSEMBLY
// CHECK: count 300000
// ASSEMBLY: {{lock|ldadd|ldxr}}
/* Outside any region, `loop` and `cache` mean nothing, but threads still need `atomic`. */
#include <stdio.h>

static long count;

static void add(int n) {
#pragma acc loop
    for (int i = 0; i < n; i++) {
#pragma acc cache(count)
#pragma acc atomic
        count++;
    }
}

int main(void) {
#pragma omp parallel num_threads(3)
    add(100000);
    printf("count %ld\n", count);
    return 0;
}
