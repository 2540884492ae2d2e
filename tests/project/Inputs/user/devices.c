/* Calls the runtime, and has no directive. Exits 0 on an NVIDIA device, real or emulated. */
#include <openacc.h>

int main(void) {
    return acc_get_device_type() != acc_device_nvidia;
}
