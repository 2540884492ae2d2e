// A program with OpenMP lends its threads. Any other gets a crew, which sleeps while there is no
// work, and ends with the thread that it serves.
// RUN: %heddlecc -O2 -pthread %s -o %t && %heddlecc -O2 -mp %s -o %t.omp
// RUN: %host HEDDLE_DISABLE=all OMP_WAIT_POLICY=active timeout 60 %t.omp 3
// RUN: %host HEDDLE_DISABLE=all timeout 60 %t 4
// RUN: %host HEDDLE_DISABLE=all OMP_WAIT_POLICY=active timeout 60 %t 4
// RUN: %host HEDDLE_DISABLE=all OMP_WAIT_POLICY=active OMP_THREAD_LIMIT=2 timeout 60 %t 3
// RUN: %host HEDDLE_DISABLE=all OMP_WAIT_POLICY=active OMP_PROC_BIND=true timeout 60 %t 4
#include "../check.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static int count_threads(void) {
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int)tasks.st_nlink - 2 : 0;
}

// Its launches want one thread, two and all; now and then the others fall asleep.
static void *count_up(void *unused) {
    enum { N = 60000, STEPS = 300 };
    int *a = calloc(N, sizeof *a);
    long expected = 0;
    for (int step = 1; step <= STEPS; step++) {
        int n = N * step / STEPS;
        long sum = 0;
#pragma acc parallel loop reduction(+ : sum) copy(a[0 : n])
        for (int i = 0; i < n; i++)
            sum += ++a[i];
        expected += n;
        CHECK(sum, expected);
        if (step % 100 == 50)
            usleep(5000);
    }
    free(a);
    return unused;
}

int main(int argc, char **argv) {
    int threads = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0, joined = 0;
    count_up(NULL);
#pragma omp parallel reduction(+ : joined)
    joined++;
    CHECK(joined == 1 || joined == threads, 1);
    CHECK(count_threads(), threads);
    pthread_t others[2];
    for (int k = 0; k < 2; k++)
        CHECK(pthread_create(&others[k], NULL, count_up, NULL), 0);
    for (int k = 0; k < 2; k++)
        pthread_join(others[k], NULL);
    while (count_threads() != threads)
        usleep(1000);
    pthread_exit(NULL);
}
