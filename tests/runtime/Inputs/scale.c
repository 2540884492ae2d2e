/* One region, run twice. It prints where it ran, and its result. */
#include <openacc.h>
#include <stdio.h>

enum { N = 1000 };

int main(void) {
    static int values[N];
    for (int round = 0; round < 2; round++) {
#pragma acc parallel loop copy(values)
        for (int i = 0; i < N; i++)
            values[i] += i;
    }
    acc_device_t type = acc_get_device_type();
    printf("%s %d: %d\n", type == acc_device_nvidia ? "gpu" : "host", acc_get_device_num(type),
           values[N - 1]);
    return 0;
}
