/* Each mistake stops the program, with the line and the variable. */
// NO-TIDY: wrong on purpose
// RUN: %heddlecc %s -o %t
// RUN: %emulated not %t partly 2>&1 | FileCheck %s --check-prefix=PARTLY
// RUN: %emulated not %t pointer 2>&1 | FileCheck %s --check-prefix=POINTER
// RUN: %emulated not %t update 2>&1 | FileCheck %s --check-prefix=UPDATE
// RUN: %emulated not %t negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: %emulated not %t huge 2>&1 | FileCheck %s --check-prefix=HUGE
// RUN: %emulated not %t default 2>&1 | FileCheck %s --check-prefix=DEFAULT
// RUN: %emulated not %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: %emulated not %t unawaited 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: %gpu not %t huge 2>&1 | grep 'errors.c:.*out of device memory'
// RUN: %emulated not %t queue 2>&1 | FileCheck %s --check-prefix=QUEUE
// RUN: %emulated not %t free 2>&1 | FileCheck %s --check-prefix=FREE
// RUN: %emulated %t shutdown 2>&1 | FileCheck %s --check-prefix=SHUTDOWN
#include <openacc.h>
#include <string.h>

static double field[100];

/* How far it reaches cannot be known beforehand. */
static void follow(double *target) {
    // POINTER: errors.c:[[@LINE+1]]: error: 'target' points to {{.*}} add copy(target[0:LENGTH])
#pragma acc serial
    for (; *target != 0; target += (int)*target)
        target[1] = 0;
}

static void fill(double *target, int n) {
    // FAULT: errors.c:[[@LINE+2]]: error: in this region, an access is outside the section of 'field'
    // FAULT-SAME: errors.c:[[@LINE+3]]: store of 8 bytes at offset 400
#pragma acc parallel loop async(1)
    for (int i = 0; i < n; i++)
        target[i] = i;
}

int main(int argc, char **argv) {
    const char *mistake = argv[argc - 1];
    double other[8];
    double *pointer = other + !strcmp(mistake, "huge");
    long length = !strcmp(mistake, "negative") ? -3 : !strcmp(mistake, "huge") ? 1L << 40 : 8;
    // FAULT: errors.c:[[@LINE+1]]: note: 'field' was made present here; its section must be longer
#pragma acc enter data create(field[0:50])
    if (!strcmp(mistake, "partly")) {
        // PARTLY: errors.c:[[@LINE+2]]: error: 'field' (160 bytes at {{.*}}) is only partly present
        // PARTLY: errors.c:[[@LINE-3]]: note: 'field' (400 bytes at {{.*}}) was made present here
#pragma acc enter data copyin(field[40:20])
    }
    if (!strcmp(mistake, "pointer"))
        follow(other);
    if (!strcmp(mistake, "update")) {
        // UPDATE: errors.c:[[@LINE+1]]: error: 'other' (64 bytes {{.*}} cannot be updated
#pragma acc update self(other)
    }
    if (!strcmp(mistake, "default")) {
        // DEFAULT: errors.c:[[@LINE+1]]: error: 'other' {{.*}} default(present)
#pragma acc parallel loop default(present)
        for (int i = 0; i < 8; i++)
            other[i] = i;
    }
    // A copy is as aligned as the host's data, so the huge section starts at an odd element.
    // NEGATIVE: errors.c:[[@LINE+2]]: error: the section of 'pointer' has the negative length -3
    // HUGE: errors.c:[[@LINE+1]]: error: 'pointer': out of device memory: 879609302{{[0-9]+}} bytes
#pragma acc enter data create(pointer[0:length])
    if (!strcmp(mistake, "fault") || !strcmp(mistake, "unawaited"))
        fill(field, 51);
    if (!strcmp(mistake, "fault"))
        acc_wait_all();
    // QUEUE: acc_wait: error: -7 is not the number of a queue
    if (!strcmp(mistake, "queue"))
        acc_wait(-7);
    // FREE: acc_free: error: {{.*}} did not come from acc_malloc
    if (!strcmp(mistake, "free"))
        acc_free(other);
    if (!strcmp(mistake, "shutdown")) {
        // SHUTDOWN: errors.c:[[@LINE+1]]: warning: {{.*}} shut down {{.*}} 'other' is not copied back
#pragma acc data copyout(other)
        acc_shutdown(acc_device_nvidia);
    }
    return 0;
}
