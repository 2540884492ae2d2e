// On the host, a large block that acc_free gives back serves the next acc_malloc of nearly its size.
// RUN: %heddlecc -O2 %s -o %t && %host %t
// RUN: not %host %t twice 2>&1 | FileCheck %s
// CHECK: has been freed already
#include "../check.h"

#include <openacc.h>
#include <stdint.h>

enum { BYTES = 6 << 20 };

static char *filled(int bytes) {
    char *block = acc_malloc(bytes);
#pragma acc parallel loop deviceptr(block)
    for (int i = 0; i < bytes; i++)
        block[i] = (char)i;
    CHECK(block[bytes - 1], (char)(bytes - 1));
    return block;
}

int main(int argc, char **argv) {
    (void)argv;
    char *first = filled(BYTES);
    uintptr_t place = (uintptr_t)first;
    acc_free(first);
    if (argc > 1)
        acc_free(first);
    char *small = filled(BYTES / 2), *again = filled(BYTES - 1000), *other = filled(BYTES);
    CHECK((uintptr_t)small == place, 0);
    CHECK((uintptr_t)again == place, 1);
    CHECK((uintptr_t)other == place, 0);
    acc_free(small);
    acc_free(again);
    acc_free(other);
    acc_free(filled(2 * BYTES));
    return 0;
}
