/* A scalar that lives on the device makes no `async` region wait. */
// RUN: %heddlecc %s -o %t
// RUN: %gpu %t
// RUN: %host %t
// RUN: %unoptimized %t
// RUN: %count_calls %t | FileCheck %s --match-full-lines
// RUN: %emulated HEDDLE_LOG=plan,unit %t 2>&1 | FileCheck %s --check-prefix=LOG
// RUN: %emulated %heddle verify -- %t
#include "../check.h"

enum { N = 4000, STEPS = 50 };

static long x[N], y[N], sum, shift;
static int length, is_on;
static struct {
    int length;
    long shift;
} options;

static void phase(const char *name) {
#pragma acc wait
    fprintf(stderr, "phase %s\n", name);
}

static void expect(long first, long last) {
    phase("check");
#pragma acc update self(x)
    CHECK(x[0], first);
    CHECK(x[N - 1], last);
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        x[i] = 0;
}

static void solve(void) {
    for (int step = 0; step < STEPS; step++) {
#pragma acc serial async(1) present(sum)
        sum = 0;
#pragma acc parallel loop async(1) present(sum) reduction(+:sum)
        for (int i = 0; i < N; i++)
            sum += x[i];
#pragma acc serial async(1) present(sum, shift)
        shift = sum / N % 2 + 1;
        // LOG: calls_scalars.c:[[@LINE+1]] loads 'shift' on the device
#pragma acc parallel loop async(1) present(shift)
        for (int i = 0; i < N; i++)
            x[i] += shift;
    }
}

static void steer(void) {
    for (int step = 0; step < STEPS; step++) {
#pragma acc serial async(1) present(length, is_on, options)
        {
            options.length = length = N - step;
            options.shift = is_on = step % 2;
        }
#pragma acc parallel loop async(1) present(length, is_on)
        for (int i = 0; i < length; i++)
            if (is_on)
                x[i]++;
#pragma acc kernels async(1)
        for (int i = 0; i < length; i++)
            x[i] += is_on;
#pragma acc parallel loop async(1) present(options)
        for (int i = 0; i < options.length; i++)
            x[i] += options.shift;
    }
}

static void repeat(void) {
    for (int step = 0; step < 96; step++) {
        // LOG: calls_scalars.c:[[@LINE+1]] runs fused
#pragma acc parallel loop present(shift)
        for (int i = 0; i < N; i++)
            y[i] = x[i] + shift;
#pragma acc parallel loop present(shift)
        for (int i = 0; i < N; i++)
            x[i] = y[i] + shift;
    }
}

/* The second region changes what the first has to see unchanged. */
static void read_then_write(void) {
#pragma acc parallel loop present(shift)
    for (int i = 0; i < N; i++)
        x[i] += shift;
#pragma acc parallel loop present(shift) reduction(+:shift)
    for (int i = 0; i < N; i++)
        shift += x[i];
}

static void add_up_to_length(void) {
#pragma acc parallel loop present(length)
    for (int i = 0; i < length; i++)
        x[i]++;
}

static void sweep_length_times(void) {
#pragma acc kernels async(1)
    for (int sweep = 0; sweep < length; sweep++) {
        for (int i = 0; i < N; i++)
            y[i] = x[N - 1 - i];
        for (int i = 0; i < N; i++)
            x[i] = y[i] + 1;
    }
}

int main(void) {
#pragma acc enter data copyin(x, y, sum, shift, length, is_on, options)
    // CHECK: solver: LaunchKernel=200 {{(MemAlloc=1 )?}}StreamSynchronize=1
    phase("solver");
    solve();
    expect(2 * STEPS - 1, 2 * STEPS - 1);

    // CHECK: bounds and options: LaunchKernel=200 StreamSynchronize=1
    phase("bounds and options");
    steer();
    expect(3 * STEPS / 2, 0);

    // CHECK: graph: GraphLaunch=2 LaunchKernel=32 StreamSynchronize=1
    phase("graph");
    repeat();
    expect(96 * 4, 96 * 4);

    read_then_write();
    read_then_write();
    expect(4 + 2 * N, 4 + 2 * N);

    // CHECK: synchronous bound: LaunchKernel=3 MemcpyDtoH=1 StreamSynchronize=2
    phase("synchronous bound");
    for (int lap = 0; lap < 3; lap++)
        add_up_to_length();
    expect(3, 0);

    // CHECK: launch program: LaunchKernel=7 MemcpyDtoH=1 StreamSynchronize=2
    phase("launch program");
#pragma acc serial async(1) present(length)
    length = 3;
    sweep_length_times();
    expect(3, 3);
    return 0;
}
