/* Stands in for NVIDIA's libnvToolsExt. */
#include <stdio.h>

int nvtxRangePushA(const char *name) {
    return printf("push %s\n", name);
}

int nvtxRangePop(void) {
    return puts("pop");
}
