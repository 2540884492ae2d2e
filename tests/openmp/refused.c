// What is not loop-shaped is an error that names the construct; on the host it is left alone.
// RUN: %heddlecc -mp=gpu -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LOST
// RUN: not %heddlecc -mp=gpu -DSYNTAX -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: not %heddlecc -mp=gpu -DCALLS -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CALLS
#include <omp.h>

static void guarded(int *a) {
#pragma omp critical
    a[0]++;
}

static void ordering(int *a) {
#pragma omp atomic capture seq_cst
    a[1] = a[0]++;
}

static void dealt(int *a) {
#pragma omp loop bind(teams)
    for (int i = 0; i < 9; i++)
        a[i]++;
}

void run(int *a, int j) {
#pragma omp target map(a [0:9])
    a[0] = j;
#pragma omp parallel
    {
#pragma omp barrier
        guarded(a);
        ordering(a);
    }
#ifdef SYNTAX
    // SYNTAX: refused.c:[[#@LINE+1]]:{{.*}} error: 'parallel' is not supported on a device
#pragma omp target parallel
    {
        // SYNTAX: refused.c:[[#@LINE+1]]:{{.*}} error: 'barrier' is not supported inside 'target'
#pragma omp barrier
        // SYNTAX: refused.c:[[#@LINE+1]]:{{.*}} error: 'task' is not supported inside 'target'
#pragma omp task
        a[0]++;
    }
    // SYNTAX: refused.c:[[#@LINE+1]]:{{.*}} error: 'linear' is not supported on 'target simd'
#pragma omp target simd linear(j)
    for (int i = 0; i < 9; i++)
        a[j++] = i;
        // SYNTAX: refused.c:[[#@LINE+1]]:{{.*}} error: 'from' in 'map' is not supported
#pragma omp target enter data map(from : j)
        // SYNTAX: refused.c:[[#@LINE+1]]:{{.*}} error: 'j' cannot be both 'firstprivate' on 'target'
#pragma omp target firstprivate(j) map(a [0:9])
#pragma omp teams distribute parallel for
    for (int i = 0; i < 9; i++) {
#pragma omp atomic capture
        a[i] = j++;
    }
    // SYNTAX: refused.c:[[#@LINE+1]]:{{.*}} error: 'j' cannot be both mapped here and 'firstprivate'
#pragma omp target map(j)
#pragma omp teams firstprivate(j)
    {
        // SYNTAX: refused.c:[[#@LINE+1]]:{{.*}} error: 'atomic release' is not supported inside
#pragma omp atomic write release
        a[0] = j;
    }
    // SYNTAX: refused.c:[[#@LINE+1]]:{{.*}} error: 'dist_schedule' needs a chunk size
#pragma omp target teams distribute dist_schedule(static)
    for (int i = 0; i < 9; i++)
        a[i] = omp_get_team_num();
        // SYNTAX: refused.c:[[#@LINE+1]]:{{.*}} error: 'declare variant' with 'kind' is not
#pragma omp declare variant(guarded) match(device = {kind(nohost)})
    void plain(int *a);
#endif
#ifdef CALLS
#pragma omp target teams loop map(a [0:9])
    for (int i = 0; i < 9; i++) {
        // CALLS: refused.c:[[#@LINE+1]]:{{.*}} error: device code cannot call 'omp_get_thread_num'
        a[i] = omp_get_thread_num();
        // CALLS-DAG: refused.c:8:{{.*}} error: 'omp critical' is not supported in a function that
        guarded(a);
    }
    // CALLS-DAG: refused.c:{{13|14}}:{{.*}} error: 'atomic seq_cst' is not supported in device code
#pragma omp target map(a [0:9])
    ordering(a);
    // CALLS-DAG: refused.c:18:{{.*}} error: 'omp loop bind(teams)' is not supported in a function
#pragma omp target teams map(a [0:9])
    dealt(a);
#endif
    // LOST: refused.c:[[#@LINE+3]]:{{.*}} warning: the result of this reduction is lost; add map(j)
#pragma omp target
#pragma omp teams distribute reduction(+ : j)
    for (int i = 0; i < 9; i++)
        j += i;
}
