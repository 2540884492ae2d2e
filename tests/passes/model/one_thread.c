// A loop that is marked independent, and runs in one thread, says so.
// RUN: env HEDDLE_NVRTC=none %heddle explain --details %s > %t 2> %t.errors
// RUN: cat %t.errors %t | FileCheck %s --implicit-check-not='runs in one thread'

void alone(int n, float *a) {
#pragma acc serial present(a)
#pragma acc loop independent
    // CHECK: :[[@LINE+1]]:{{.*}} independent, but runs in one thread: its construct has no more
    for (int i = 0; i < n; i++)
        a[i] += 1;
}

void one_lane(int n, float *a) {
#pragma heddle lanes(1)
#pragma acc parallel loop present(a)
    for (int i = 0; i < n; i++) {
        a[i] = 0;
#pragma acc loop independent
        // CHECK: :[[@LINE+1]]:{{.*}} runs in one thread: the schedule has one lane
        for (int j = 1; j < 50; j++)
            a[j * n + i] = 1;
    }
}

void too_deep(int n, float *a, float *b, float *c) {
#pragma heddle lanes(32)
#pragma acc parallel loop present(a, b, c)
    for (int i = 0; i < n; i++) {
        a[i] = 0;
#pragma acc loop independent
        for (int j = 0; j < n; j++) {
            b[i * n + j] = 0;
#pragma acc loop independent
            // CHECK: :[[@LINE+1]]:{{.*}} runs in one thread: the parallel loops around it take all
            for (int k = 0; k < n; k++)
                c[(i * n + j) * n + k] = 0;
        }
    }
}

#pragma acc routine seq
static void halve(int n, float *a) {
#pragma acc loop independent
    // CHECK: :[[@LINE+1]]:{{.*}} runs in one thread: 'halve' recurses
    for (int j = 0; j < n; j++)
        a[j] += 1;
    if (n > 1)
        halve(n / 2, a);
}

void recursive(int n, float *a) {
#pragma acc parallel loop present(a)
    for (int i = 0; i < n; i++)
        halve(n, a + i * n);
}
