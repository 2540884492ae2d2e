/* openacc.h defines acc_on_device for the host. Device code keeps its own answer, also in text that
 * no longer says which header that definition came from. */
// RUN: %heddlecc -O2 %s -o %t && %emulated %t
// RUN: %heddlecc -E -P %s -o %t.flat.c && %heddlecc -O2 %t.flat.c -o %t && %emulated %t
#include <openacc.h>

static int is_on_gpu(void) {
    return acc_on_device(acc_device_not_host);
}

int main(void) {
    int (*volatile from_library)(acc_device_t) = acc_on_device;
    int answers = 0;
#pragma acc serial copyout(answers)
    answers = acc_on_device(acc_device_nvidia) + is_on_gpu() + !acc_on_device(acc_device_host);
    return answers != 3 || is_on_gpu() || !from_library(acc_device_host);
}
