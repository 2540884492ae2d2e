/* A launch has started before anything that could tell: it is held only where the next directive
 * comes at once, on every path, and never while it needs the host. */
// RUN: %heddlecc -O2 %s %S/Inputs/first.c %S/Inputs/second.c -o %t
// RUN: %host %t
// RUN: %watched HEDDLE_LOG=launch,unit %t 2>&1 | FileCheck %s --implicit-check-not="heddle: launch"
// RUN: %heddlecc -O0 %s %S/Inputs/first.c %S/Inputs/second.c -o %t.0
// RUN: %emulated HEDDLE_LOG=launch,unit %t.0 2>&1 | FileCheck %s --implicit-check-not="heddle: launch"
#include "../../check.h"
#include "Inputs/steps.h"

#include <openacc.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 100 };
static double a[N], b[N], large[1 << 16];
static double expected; /* of a[0] */
static volatile int rare_step = 2, trips = 3;

static void add(double amount) {
    shift(1, N, a, amount);
    expected += 3 + amount;
}

static void finish(const char *next) {
    acc_wait_all();
    acc_update_self(a, sizeof a);
    CHECK(a[0], expected);
    fputs(next, stderr);
}

static void nothing(void) {}
void (*hook)(void) = nothing;
atomic_int flag;

static void host_code(void) {
    // CHECK: heddle: launch
    add(1);
    add(2);
    finish("rare call\n");

    /* No history of steps without the call holds a launch across it. */
    // CHECK-LABEL: rare call
    // CHECK: is not held back, since a call of 'write' may come next
    // CHECK-COUNT-5: heddle: launch
    // CHECK-NEXT: exchange
    // CHECK: heddle: launch
    for (int step = 0; step < trips; step++) {
        add(step);
        if (step == rare_step)
            trips += write(STDERR_FILENO, "exchange\n", 9) < 0;
        add(1);
        acc_wait(1);
    }
    finish("loop\n");

    // CHECK-LABEL: {{^}}loop
    // CHECK-NEXT: is not held back, since a loop may come next
    // CHECK-COUNT-2: heddle: launch
    add(1);
    for (int k = 0; k < trips; k++)
        large[k] += k;
    add(2);
    finish("long copy\n");

    // CHECK-LABEL: long copy
    // CHECK-NEXT: is not held back, since a loop may come next
    // CHECK-COUNT-2: heddle: launch
    add(1);
    memset(large, trips, sizeof large);
    add(large[5] > 0);
    finish("pointer\n");

    // CHECK-LABEL: {{^}}pointer
    // CHECK-NEXT: is not held back, since a jump or call through a pointer may come next
    // CHECK-COUNT-2: heddle: launch
    add(1);
    hook();
    add(2);
    finish("atomic\n");

    // CHECK-LABEL: {{^}}atomic
    // CHECK-NEXT: is not held back, since a system call or an atomic operation may come next
    // CHECK-COUNT-2: heddle: launch
    add(1);
    flag++;
    add(2);
    finish("poll\n");
}

static void calls(void) {
    // CHECK-LABEL: {{^}}poll
    // CHECK-COUNT-2: heddle: launch
    add(1);
    while (!acc_async_test(1))
        continue;
    add(2);
    finish("fork\n");

    // CHECK-LABEL: {{^}}fork
    // CHECK-NEXT: is not held back, since a call of 'fork' may come next
    // CHECK-COUNT-2: heddle: launch
    add(1);
    if (!fork())
        _exit(0);
    add(2);
    wait(NULL);
    finish("absent\n");
}

static void data(void) {
    double local[N];
    for (int i = 0; i < N; i++)
        local[i] = 7;

        /* It joins the launch before it, but does not wait for the next. */
        // CHECK-LABEL: {{^}}absent
        // CHECK: is not held back, since it needs the host's 'local'
        // CHECK-COUNT-2: heddle: launch
#pragma acc parallel loop copyin(local) present(a) async(1)
    for (int i = 0; i < N; i++)
        a[i] += local[i];
    expected += 7;
    add(1);
    finish("data end\n");

    // CHECK-LABEL: data end
    // CHECK-COUNT-2: heddle: launch
#pragma acc data create(local) async(1)
    {
        scale(1, N, local, a, 2);
        scale(1, N, a, local, 1);
    }
    expected *= 2;
    add(1);
    finish("update\n");

    /* A synchronous launch brings what was queued before it. */
    // CHECK-LABEL: {{^}}update
    // CHECK: is not held back, since it waits for asynchronous work
    // CHECK-COUNT-2: heddle: launch
    a[0] = 0;
#pragma acc update self(a) async(2)
    shift(acc_async_sync, N, b, 1);
    double seen = a[0];
    shift(acc_async_sync, N, b, 1);
    CHECK(acc_get_device_type() == acc_device_host || seen == expected, 1);
    a[0] = expected;
    finish("addresses\n");

    // CHECK-LABEL: {{^}}addresses
    // CHECK: is not held back, since it is synchronous, and the program may see its effects
    // CHECK-COUNT-2: heddle: launch
    acc_deviceptr(b);
    shift(acc_async_sync, N, b, 1);
    shift(acc_async_sync, N, b, 1);
    finish("exit\n");
}

int main(void) {
    enter(N, a);
    enter(N, b);
    host_code();
    calls();
    data();

    // CHECK-LABEL: {{^}}exit
    // CHECK: heddle: launch
    add(1);
    if (trips)
        exit(0);
    add(2);
    return 1;
}
