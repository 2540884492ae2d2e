// The host's threads leave the program its signals, its children and its `threadprivate` variables.
// RUN: %heddlecc -O2 -pthread %s -o %t && %host HEDDLE_DISABLE=all OMP_NUM_THREADS=2 %t
// RUN: %heddlecc -O2 -mp %s -o %t.omp && %host HEDDLE_DISABLE=all OMP_NUM_THREADS=2 %t.omp
#include "../check.h"

#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { N = 500000 };
static int a[N];

static void *add(void *unused) {
    int before = a[N - 1];
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
        a[i] += i;
    CHECK(a[N - 1], before + N - 1);
    return unused;
}

static void wait_for_signal(void) {
    sigset_t wanted;
    int number;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    kill(getpid(), SIGUSR1);
    add(NULL);
    CHECK(sigwait(&wanted, &number), 0);
}

// It ends only when all of its threads have.
static void run_child(void) {
    int status;
    if (fork() == 0) {
        pthread_t thread;
        alarm(60);
        CHECK(pthread_create(&thread, NULL, add, NULL), 0);
        pthread_exit(NULL);
    }
    wait(&status);
    CHECK(status, 0);
}

#ifdef _OPENMP
static int own;
#pragma omp threadprivate(own)

static int count_threads(void) {
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int)tasks.st_nlink - 2 : 0;
}

static void keep_own_variables(void) {
    int kept = 0;
#pragma omp parallel num_threads(4)
    own = 1;
    add(NULL);
#pragma omp parallel num_threads(4) reduction(+ : kept)
    kept += own;
    CHECK(kept, 4);
    int before = count_threads();
    omp_set_num_threads(5);
    add(NULL);
    CHECK(count_threads() >= before + 3, 1);
}
#endif

int main(void) {
    add(NULL);
    wait_for_signal();
    run_child();
#ifdef _OPENMP
    keep_own_variables();
#endif
    return 0;
}
