/* Only what must move does. HEDDLE_LOG=data shows it. */
// RUN: %heddlecc %s -o %t
// RUN: %emulated HEDDLE_LOG=data %t 2>&1 | FileCheck %s --implicit-check-not=load
#include <stdio.h>

enum { N = 300 };

static int input[N], output[N];

int main(void) {
    // CHECK-DAG: heddle: data {{.*}}log_data.c:[[@LINE+3]]: upload input, 1200 bytes
    // CHECK-DAG: upload output, 1200 bytes
    // CHECK: download output, 1200 bytes
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        output[i] = input[i] + 1;
        // CHECK: upload input, 1200 bytes
#pragma acc enter data copyin(input)
        // Work that nothing waits for is finished at exit.
        // CHECK: last is 7
#pragma acc serial copy(input) async(1)
    printf("last is %d\n", input[N - 1] + 7);
    return 0;
}
